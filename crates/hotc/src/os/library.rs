//! Shared libraries: finding the file that `-lNAME` means, and looking symbols up.

use std::error::Error;
use std::ffi::{OsStr, c_void};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use libloading::os::unix;

use super::address_of;

/// Where the system's linker looks, after the user's folders.
const LIBRARY_PATHS: [&str; 8] = [
    "/usr/local/lib/x86_64-linux-gnu",
    "/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/local/lib64",
    "/lib64",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/lib",
];

/// Parts of the C library, which every context has without asking.
const BUILT_IN: [&str; 8] = ["c", "m", "pthread", "dl", "rt", "util", "gcc", "gcc_s"];

/// Opened one by one, and only when the process lacks a symbol.
const ON_DEMAND: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libatomic.so.1"];

/// Linker scripts that name one another more deeply than this are taken to be a cycle.
const MAX_SCRIPT_DEPTH: u32 = 16;

#[derive(Clone)]
pub struct Library(Arc<unix::Library>);

/// The libraries that one context sees. Other contexts do not see those that it has added.
pub struct Libraries {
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
            process: Library(Arc::new(unix::Library::this())),
            added: Vec::new(),
            libc: OnceLock::new(),
            on_demand: Default::default(),
        }
    }

    /// The symbol's address, and the library in which it was found.
    pub fn find(&self, name: &str, is_function: bool) -> Option<(usize, &Library)> {
        let found = |library| Some((Library::find(library, name)?, library));
        let in_added = || self.added.iter().find_map(found);
        // An added library's own function goes before one of the same name in the process. For
        // anything else the process decides, as it does for the libraries themselves: it may
        // have replaced `malloc`, or hold the live copy of `stdout`.
        if is_function && let Some((address, library)) = in_added() {
            let libc = self.libc.get_or_init(|| Library::system("libc.so.6"));
            if libc.as_ref().and_then(|libc| libc.find(name)) != Some(address) {
                return Some((address, library));
            }
        }
        found(&self.process).or_else(in_added).or_else(|| {
            let mut libraries = self.on_demand.iter().zip(ON_DEMAND);
            libraries.find_map(|(cell, file)| {
                found(cell.get_or_init(|| Library::system(file)).as_ref()?)
            })
        })
    }

    /// Adds what `-lNAME` means to the system's linker.
    ///
    /// # Safety
    ///
    /// The library's initializers run.
    pub unsafe fn add_named(&mut self, name: &str, folders: &[PathBuf]) -> Result<(), String> {
        let mut files = Vec::new();
        resolve_name(name, folders, 0, &mut files)?;
        // SAFETY: the caller vouches for the library.
        unsafe { self.add_all(&files) }
    }

    /// Adds a shared library, or those that a linker script lists.
    ///
    /// # Safety
    ///
    /// The library's initializers run.
    pub unsafe fn add_file(&mut self, path: &Path, folders: &[PathBuf]) -> Result<(), String> {
        let mut files = Vec::new();
        resolve_file(path, folders, 0, &mut files)?;
        // SAFETY: the caller vouches for the library.
        unsafe { self.add_all(&files) }
    }

    unsafe fn add_all(&mut self, files: &[PathBuf]) -> Result<(), String> {
        let open = |file: &PathBuf| {
            // Without a slash in the path, the loader would search for it.
            let path = Path::new(".").join(file);
            // SAFETY: the caller vouches for the library.
            unsafe { Library::open(path.as_os_str()) }
        };
        let libraries: Vec<_> = files.iter().map(open).collect::<Result<_, _>>()?;
        self.added.extend(libraries);
        Ok(())
    }
}

fn search(file: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let folders = folders.iter().map(PathBuf::as_path).chain(LIBRARY_PATHS.map(Path::new));
    folders.map(|folder| folder.join(file)).find(|path| path.is_file())
}

fn resolve_name(
    name: &str,
    folders: &[PathBuf],
    depth: u32,
    files: &mut Vec<PathBuf>,
) -> Result<(), String> {
    if BUILT_IN.contains(&name) {
        return Ok(());
    }
    let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.so"), str::to_owned);
    match search(&file, folders).or_else(|| search(&format!("lib{name}.a"), folders)) {
        Some(path) => resolve_file(&path, folders, depth, files),
        None => Err(format!("cannot find library '{name}': no library folder has {file}")),
    }
}

/// Appends the shared libraries that the file stands for.
fn resolve_file(
    path: &Path,
    folders: &[PathBuf],
    depth: u32,
    files: &mut Vec<PathBuf>,
) -> Result<(), String> {
    const LONGEST_SCRIPT: u64 = 4096;
    let shown = path.display();
    let mut start = Vec::with_capacity(LONGEST_SCRIPT as usize);
    File::open(path)
        .and_then(|file| file.take(LONGEST_SCRIPT).read_to_end(&mut start))
        .map_err(|error| format!("cannot read library '{shown}': {error}"))?;
    if start.starts_with(b"\x7fELF") {
        files.push(path.to_owned());
        return Ok(());
    }
    if start.starts_with(b"!<arch>") {
        return Err(format!("'{shown}' is a static library, and hotc loads only shared ones"));
    }
    let inputs = script_inputs(&String::from_utf8_lossy(&start));
    if inputs.is_empty() || depth == MAX_SCRIPT_DEPTH {
        return Err(format!("'{shown}' is neither a shared library nor a script that names one"));
    }
    // An archive in a script holds only odds and ends that go with the shared library.
    for input in inputs.iter().filter(|input| !input.ends_with(".a")) {
        if let Some(name) = input.strip_prefix("-l") {
            resolve_name(name, folders, depth + 1, files)?;
            continue;
        }
        let beside = Some(path.with_file_name(input)).filter(|path| path.is_file());
        let found = beside.or_else(|| search(input, folders));
        let found = found.ok_or_else(|| format!("cannot find '{input}', which '{shown}' names"))?;
        resolve_file(&found, folders, depth + 1, files)?;
    }
    Ok(())
}

/// The files in a linker script's `INPUT` and `GROUP` commands.
fn script_inputs(script: &str) -> Vec<String> {
    let mut pieces = script.split("/*");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    text.extend(
        pieces.flat_map(|piece| [" ", piece.split_once("*/").map_or("", |(_, rest)| rest)]),
    );
    let text = text.replace('(', " ( ").replace(')', " ) ").replace([',', '"'], " ");

    let (mut inputs, mut command, mut depth) = (Vec::new(), "", 0);
    for word in text.split_whitespace() {
        match word {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ if depth == 0 => command = word,
            "AS_NEEDED" => {}
            _ if matches!(command, "INPUT" | "GROUP") => inputs.push(word.to_owned()),
            _ => {}
        }
    }
    inputs
}
