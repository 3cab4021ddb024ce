//! Finds what no script defines: the host's symbols, hotc's own, and those of libraries.

use hashbrown::HashMap;
use hotc_codegen::Helper;
use hotc_ir::SymbolKind;

use super::Program;
use super::thunks::{self, append_argument};
use crate::os::{self, Handlers, Libraries, ThreadLocal};

pub struct Imports {
    pub host: HashMap<Box<str>, usize>,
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
        Self { host: HashMap::new(), libraries: Libraries::new() }
    }

    pub fn find(&self, name: &str, kind: SymbolKind, program: &Program) -> Option<Import> {
        let handlers = &program.handlers;
        if kind == SymbolKind::ThreadLocal {
            let library = self.libraries.find(name, false)?.1.clone();
            return Some(Import::ThreadLocal(ThreadLocal::Foreign { library, name: name.into() }));
        }
        if let Some(&address) = self.host.get(name) {
            return Some(Import::Address(address));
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
        Some(Import::Address(address))
    }

    /// Neither a script nor the host can replace a helper, whose calls the source does not show.
    pub fn find_helper(&self, helper: Helper) -> Option<usize> {
        match helper {
            Helper::ThreadLocal => Some(os::address_of(os::thread_local_address as *const ())),
            _ => Some(self.libraries.find(helper.name(), false)?.0),
        }
    }
}
