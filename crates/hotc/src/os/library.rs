//! Shared libraries: loading them, and looking symbols up.

use std::error::Error;
use std::ffi::{OsStr, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use libloading::os::unix;

use super::{LibraryFiles, address_of};

const LIBC: &str = "libc.so.6";

/// Opened one by one, and only when the process lacks a symbol.
const ON_DEMAND: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libatomic.so.1"];

#[derive(Clone)]
pub struct Library(Arc<unix::Library>);

/// The libraries that one context sees. Other contexts do not see those that it has added.
pub struct Libraries {
    pub sees_process: bool,
    /// The host has asked for the C library by name.
    has_libc: bool,
    process: Library,
    added: Vec<Library>,
    libc: OnceLock<Option<Library>>,
    on_demand: [OnceLock<Option<Library>>; ON_DEMAND.len()],
}

impl Library {
    /// For a thread-local symbol, this is the address of the calling thread's copy.
    pub fn find(&self, name: &str) -> Option<usize> {
        // SAFETY: the symbol is only used as an address.
        let symbol = unsafe { self.0.get::<*mut c_void>(name) }.ok()?;
        Some(address_of(symbol.into_raw()))
    }

    /// # Safety
    ///
    /// The library's initializers run.
    unsafe fn open(path: &OsStr) -> Result<Self, String> {
        // SAFETY: the caller vouches for the library.
        match unsafe { unix::Library::open(Some(path), unix::RTLD_LAZY | unix::RTLD_LOCAL) } {
            Ok(library) => Ok(Self(Arc::new(library))),
            Err(error) => Err(error.source().unwrap_or(&error).to_string()),
        }
    }

    fn system(name: &str) -> Option<Self> {
        // SAFETY: the C library's own parts are harmless to load.
        unsafe { Self::open(name.as_ref()) }.ok()
    }
}

impl Libraries {
    pub fn new() -> Self {
        Self {
            sees_process: true,
            has_libc: false,
            process: Library(Arc::new(unix::Library::this())),
            added: Vec::new(),
            libc: OnceLock::new(),
            on_demand: Default::default(),
        }
    }

    pub fn has_added(&self) -> bool {
        !self.added.is_empty()
    }

    /// The symbol's address, and the library in which it was found.
    pub fn find(&self, name: &str, is_function: bool) -> Option<(usize, &Library)> {
        let found = |library| Some((Library::find(library, name)?, library));
        let in_added = || self.added.iter().find_map(found);
        // An added library's own function goes before one of the same name in the process. For
        // anything else the process decides, as it does for the libraries themselves: it may
        // have replaced `malloc`, or hold the live copy of `stdout`.
        if is_function
            && let Some((address, library)) = in_added()
            && self.libc().and_then(|libc| libc.find(name)) != Some(address)
        {
            return Some((address, library));
        }
        found(&self.process).or_else(in_added).or_else(|| {
            let mut libraries = self.on_demand.iter().zip(ON_DEMAND);
            libraries.find_map(|(cell, file)| {
                found(cell.get_or_init(|| Library::system(file)).as_ref()?)
            })
        })
    }

    /// Whether scripts may ask for `name`. Looking in a library also finds what the C library has.
    pub fn is_visible(&self, name: &str) -> bool {
        let is_own = |address| self.libc().and_then(|libc| libc.find(name)) != Some(address);
        self.sees_process
            || self.added.iter().any(|library| library.find(name).is_some_and(is_own))
            || self.has_libc && self.libc().is_some_and(|libc| libc.find(name).is_some())
    }

    /// # Safety
    ///
    /// The libraries' initializers run.
    pub unsafe fn add(&mut self, files: &LibraryFiles) -> Result<(), String> {
        // Without a slash in the path, the loader would search for it.
        let shared = files.shared.iter().map(|file| Path::new(".").join(file));
        let built_in = files.built_in.iter().filter(|_| !self.sees_process).map(PathBuf::from);
        // SAFETY: the caller vouches for the library.
        let open = |path: PathBuf| unsafe { Library::open(path.as_os_str()) };
        let libraries: Vec<_> = shared.chain(built_in).map(open).collect::<Result<_, _>>()?;
        self.added.extend(libraries);
        self.has_libc |= files.built_in.contains(&LIBC);
        Ok(())
    }

    fn libc(&self) -> Option<&Library> {
        self.libc.get_or_init(|| Library::system(LIBC)).as_ref()
    }
}
