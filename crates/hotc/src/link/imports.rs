//! Finds what no script defines: the host's symbols, hotc's own, and those of libraries.

use std::ffi::c_void;

use hashbrown::HashMap;
use hotc_codegen::Helper;
use hotc_ir::SymbolKind;

use super::Program;
#[cfg(feature = "objects")]
use super::native::{NativeFiles, Natives};
use super::thunks::{self, append_argument};
use crate::error::{Error, ErrorKind, Result};
use crate::fault;
use crate::os::{self, Handlers, Libraries, LibraryFiles, ThreadLocal};

type Resolver = dyn Fn(&str) -> Option<*mut c_void> + Send + Sync;

pub struct Imports {
    pub host: HashMap<Box<str>, usize>,
    pub resolver: Option<Box<Resolver>>,
    #[cfg(feature = "objects")]
    pub natives: Natives,
    pub libraries: Libraries,
}

pub enum Import {
    Address(usize),
    /// A function that must be placed in the arena. It needs no relocation.
    Code(Vec<u8>),
    ThreadLocal(ThreadLocal),
}

impl Imports {
    pub fn new() -> Self {
        Self {
            host: HashMap::new(),
            resolver: None,
            #[cfg(feature = "objects")]
            natives: Natives::default(),
            libraries: Libraries::new(),
        }
    }

    /// Adds all of the files, or none.
    ///
    /// # Safety
    ///
    /// The initializers of shared libraries run.
    pub unsafe fn add(&mut self, files: LibraryFiles) -> Result<()> {
        let fail = |message| Error::message(ErrorKind::Link, message);
        #[cfg(feature = "objects")]
        let natives = NativeFiles::read(&files.natives)?;
        #[cfg(not(feature = "objects"))]
        if let Some(path) = files.natives.first() {
            return Err(fail(format!("'{}' needs hotc's feature 'objects'", path.display())));
        }
        // SAFETY: as the caller promises.
        unsafe { self.libraries.add(&files) }.map_err(fail)?;
        #[cfg(feature = "objects")]
        self.natives.add(natives);
        Ok(())
    }

    /// What the host has supplied for `name`, in one way or another.
    fn find_supplied(&self, name: &str) -> Option<usize> {
        let address = self.host.get(name).copied();
        #[cfg(feature = "objects")]
        let address = address.or_else(|| self.natives.find_planned(name));
        address.or_else(|| Some(os::address_of(self.resolver.as_ref()?(name)?)))
    }

    /// Whether scripts may have hotc's or a library's symbol of that name.
    fn is_visible(&self, name: &str) -> bool {
        let name = Handlers::registrar(name).map_or(name, |_| "__cxa_atexit");
        // The front end calls these for complex numbers and large atomics.
        let is_helper = name.starts_with("__atomic_")
            || ["__mul", "__div"].iter().any(|stem| name.starts_with(stem)) && name.ends_with("c3");
        is_helper
            || self.libraries.is_visible(name)
            || name.starts_with("hotc_")
            || name == "__dso_handle"
    }

    pub fn find(&self, name: &str, kind: SymbolKind, program: &Program) -> Option<Import> {
        let handlers = &program.handlers;
        if kind == SymbolKind::ThreadLocal {
            let library =
                self.libraries.find(name, false).filter(|_| self.is_visible(name))?.1.clone();
            return Some(Import::ThreadLocal(ThreadLocal::Foreign { library, name: name.into() }));
        }
        if let Some(address) = self.find_supplied(name) {
            return Some(Import::Address(address));
        }
        if !self.is_visible(name) {
            return None;
        }
        if let Some(import) = thunks::for_reloads(name, program) {
            return Some(import);
        }
        if let Some((function, count)) = Handlers::registrar(name) {
            return Some(Import::Code(append_argument(function, count, handlers.handle())));
        }
        let address = match name {
            "__dso_handle" => handlers.handle(),
            _ => self.libraries.find(name, kind == SymbolKind::Function)?.0,
        };
        Some(Import::Address(fault::stand_in(name).unwrap_or(address)))
    }

    /// Neither a script nor the host can replace a helper, whose calls the source does not show.
    pub fn find_helper(&self, helper: Helper) -> Option<usize> {
        match helper {
            Helper::ThreadLocal => Some(os::address_of(os::thread_local_address as *const ())),
            _ => Some(self.libraries.find(helper.name(), false)?.0),
        }
    }
}
