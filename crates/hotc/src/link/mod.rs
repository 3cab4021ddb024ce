//! The linker: turns objects into running code, in three steps.
//!
//! 1. [`Program::plan`] gives every symbol an address, and finds every mistake. It changes nothing.
//! 2. [`Program::write`] fills fresh memory, which nothing can reach yet.
//! 3. [`Program::commit`] makes the new code part of the program. It cannot fail.
//!
//! A *slot* is a pointer in the arena. Code reaches what lies outside the arena through one. In a
//! reloadable program each function has one too: calls by name go through it, and the function's
//! address is a stub that reads the [cell](crate::os::Cell) which the slot is part of. So changing
//! the cell sends every caller to a new body.

mod commit;
mod imports;
mod lasting;
#[cfg(feature = "objects")]
mod native;
mod patch;
mod plan;
mod thunks;
mod tracking;
mod write;

use std::sync::Arc;
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Definition, Hook, Linkage, Pointee, SymbolId, SymbolKind, Table};

pub use plan::Plan;

use crate::Options;
use crate::compile::Object;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Heap;
use crate::live::{Collector, Listing, Live, Pause};
use crate::os::{Arena, Arguments, Handlers, ThreadLocal};
use crate::tools::Tools;
use imports::Imports;
use lasting::Lasting;

/// All the code and data of a context. Its fields are dropped in an order that keeps what the
/// script's exit handlers need alive while they run.
pub struct Program {
    pub handlers: Handlers,
    pub modules: Vec<Linked>,
    /// The definition that each external name means.
    pub globals: HashMap<Box<str>, SymbolRef>,
    /// The addresses that somebody may be holding on to.
    pub holders: HashMap<usize, Holder>,
    /// The modules whose constructors have yet to run.
    unstarted: Vec<usize>,
    constructed: HashSet<usize>,
    is_reloadable: bool,
    /// By the address of the descriptor.
    thread_locals: HashMap<usize, Arc<ThreadLocal>>,
    /// The script may keep pointers into any that it was given.
    arguments: Vec<Arguments>,
    lasting: Lasting,
    collector: Collector,
    tools: Tools,
    /// Both come with the first link.
    live: Option<Listing>,
    pub arena: Option<Arena>,
    pub imports: Imports,
    /// Only if reloadable.
    pub heap: Option<Arc<Heap>>,
}

/// An object whose symbols have addresses.
pub struct Linked {
    pub object: Arc<Object>,
    /// Where each of the module's own definitions is.
    pub homes: Table<SymbolId, Binding>,
    /// What each symbol means. This differs from its home for an import, and for a weak definition
    /// that lost. An import that nothing refers to is left empty.
    pub bindings: Table<SymbolId, Binding>,
    /// Newer bodies for some of its functions, with types and facts of their own.
    pub patch: Option<Box<Linked>>,
}

/// An object on its way in.
pub struct Arrival {
    /// Its place among the program's modules: past the end, or that of the one that it replaces.
    pub module: usize,
    pub object: Object,
    /// Empty if all definitions are new.
    pub inherited: HashMap<SymbolId, Inherited>,
}

/// The home that a definition takes over from the module that it replaces.
#[derive(Clone, Copy)]
pub struct Inherited {
    pub home: Binding,
    /// The variable is left as it is. Otherwise it takes its new initializer.
    pub keeps_value: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    /// For a thread-local variable, that of its descriptor.
    pub address: usize,
    /// Zero if there is none.
    pub slot: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolRef {
    pub module: usize,
    pub symbol: SymbolId,
}

/// Who may have an address, from the least certain to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Script,
    Host,
    /// It is registered as a destructor.
    Exit,
}

impl Program {
    pub fn new(options: &Options) -> Self {
        Self {
            handlers: Handlers::new(),
            modules: Vec::new(),
            globals: HashMap::new(),
            holders: HashMap::new(),
            unstarted: Vec::new(),
            constructed: HashSet::new(),
            is_reloadable: options.front.is_reloadable,
            thread_locals: HashMap::new(),
            arguments: Vec::new(),
            lasting: Lasting::default(),
            collector: Collector::default(),
            tools: Tools::new(options),
            arena: None,
            live: None,
            imports: Imports::new(),
            heap: options.front.is_reloadable.then(Heap::new),
        }
    }

    /// Adds modules that may refer to one another, and to those that are there.
    pub fn add(&mut self, objects: Vec<Object>) -> Result<()> {
        let arrivals = objects.into_iter().zip(self.modules.len()..);
        let arrivals =
            arrivals.map(|(object, module)| Arrival { module, object, inherited: HashMap::new() });
        let plan = self.plan(arrivals.collect())?;
        self.install(plan)
    }

    pub fn install(&mut self, plan: Plan) -> Result<()> {
        let updates = self.write(&plan)?;
        self.commit(plan, updates);
        Ok(())
    }

    /// The code that may be running. Something must have been linked, or planned.
    pub fn live(&self) -> &Arc<Live> {
        &self.live.as_ref().expect("planning made the registry").0
    }

    /// Waits until every thread is outside script code or at a reload point, and keeps them there.
    pub fn pause(&self, timeout: Duration) -> Result<Pause> {
        Pause::new(self.live(), timeout)
    }

    /// The address of a function, or of a variable as the calling thread sees it.
    pub fn look_up(&mut self, name: &str, is_function: bool) -> Result<usize> {
        let wanted = if is_function { "function" } else { "variable" };
        let not_found = |reason: &str| {
            Error::message(ErrorKind::NotFound, format!("no {wanted} named '{name}'{reason}"))
        };
        let Some(&SymbolRef { module, symbol }) = self.globals.get(name) else {
            #[cfg(feature = "objects")]
            if let Some(address) = self.imports.natives.find(name) {
                return Ok(address);
            }
            let is_static = self.modules.iter().map(|linked| &linked.object.module).any(|module| {
                let mut symbols = module.symbols.entries();
                symbols
                    .any(|(id, symbol)| symbol.linkage == Linkage::Local && module.name(id) == name)
            });
            return Err(not_found(if is_static {
                " is visible: it is static"
            } else {
                " is defined"
            }));
        };
        let linked = &self.modules[module];
        if is_function != (linked.object.module.symbols[symbol].kind == SymbolKind::Function) {
            let actual = if is_function { "variable" } else { "function" };
            return Err(not_found(&format!(" is defined: it is a {actual}")));
        }
        let address = linked.bindings[symbol].address;
        note_holder(&mut self.holders, address, Holder::Host);
        Ok(self.thread_locals.get(&address).map_or(address, ThreadLocal::address))
    }

    /// Like [`Self::look_up`], for whichever kind the name is.
    pub fn look_up_any(&mut self, name: &str) -> Result<usize> {
        let kind = |at: &SymbolRef| self.modules[at.module].object.module.symbols[at.symbol].kind;
        let is_function = self.globals.get(name).is_none_or(|at| kind(at) == SymbolKind::Function);
        self.look_up(name, is_function)
    }

    pub fn thread_local(&self, descriptor: usize) -> &Arc<ThreadLocal> {
        &self.thread_locals[&descriptor]
    }

    /// Whether anybody may have a pointer to the function or variable.
    pub fn is_exposed(&self, address: usize) -> bool {
        self.holders.contains_key(&address)
    }

    /// Lets the constructors of the modules that have just been linked run once more.
    pub fn forget_constructors(&mut self) {
        self.constructed.clear();
    }

    /// Whether script code has been allowed to run.
    pub fn is_started(&self) -> bool {
        !self.arguments.is_empty()
    }

    /// Runs the constructors that have not run, and registers their modules' destructors.
    ///
    /// # Safety
    ///
    /// Both must be safe to run.
    pub unsafe fn start(&mut self, arguments: Option<Arguments>) -> &mut Arguments {
        let default = || Arguments::new([""; 0]);
        self.arguments.extend(arguments.or_else(|| self.arguments.is_empty().then(default)));
        #[cfg(feature = "objects")]
        // SAFETY: as the caller promises.
        unsafe {
            self.start_natives()
        };
        let modules = std::mem::take(&mut self.unstarted);
        let hooks = |select: fn(&Linked) -> &[Hook]| {
            let modules = modules.iter().map(|&module| &self.modules[module]);
            let hooks = modules.flat_map(|linked| {
                select(linked)
                    .iter()
                    .map(|hook| (hook.priority, linked.bindings[hook.function].address))
            });
            let mut hooks: Vec<_> = hooks.collect();
            hooks.sort_by_key(|&(priority, _)| priority);
            hooks.into_iter().map(|(_, address)| address)
        };
        // Handlers run last first, so these come after any that the script registers.
        for address in hooks(|linked| &linked.object.module.destructors) {
            if self.holders.insert(address, Holder::Exit) != Some(Holder::Exit) {
                // SAFETY: as the caller promises, and the code outlives the handlers.
                unsafe { self.handlers.add_destructor(address) };
            }
        }
        let arguments = self.arguments.last_mut().expect("some were added above");
        for address in hooks(|linked| &linked.object.module.constructors) {
            if self.constructed.insert(address) {
                // SAFETY: as the caller promises.
                unsafe { arguments.for_function(address).call() };
            }
        }
        arguments
    }

    /// The name of a function of the module that is a handler for `fork` or `quick_exit`.
    pub fn lasting_handler(&self, module: usize) -> Option<&str> {
        let mut functions = self.modules[module].functions();
        Some(functions.find(|(_, home)| self.handlers.is_lasting_handler(home.address))?.0)
    }

    /// Runs a module's exit handlers and destructors. The next start constructs it again.
    ///
    /// # Safety
    ///
    /// They must be safe to run.
    pub unsafe fn stop(&mut self, module: usize) {
        let homes = self.modules[module].functions().map(|(_, home)| home.address);
        let functions: HashSet<_> = homes.collect();
        // SAFETY: as the caller promises.
        unsafe { self.handlers.run_early(|function| functions.contains(&function)) };
        for function in functions {
            self.constructed.remove(&function);
            if let Some(holder @ Holder::Exit) = self.holders.get_mut(&function) {
                *holder = Holder::Script;
            }
        }
        self.unstarted.push(module);
    }
}

impl Linked {
    /// What the module defines under a name.
    pub fn definitions(&self) -> impl Iterator<Item = (SymbolId, &str)> {
        self.object.definitions()
    }

    fn exposed_symbols(&self) -> impl Iterator<Item = SymbolId> {
        let relocations = self.object.module.relocations.iter();
        let in_data = relocations.filter_map(|relocation| match relocation.pointee {
            Pointee::Symbol(symbol) => Some(symbol),
            Pointee::Distance { .. } => None,
        });
        let is_named = |&symbol: &SymbolId| self.object.module.symbols[symbol].name.len > 0;
        in_data.chain(self.object.exposed.iter().copied()).filter(is_named)
    }
}

impl Object {
    /// What the module defines under a name.
    pub fn definitions(&self) -> impl Iterator<Item = (SymbolId, &str)> {
        let symbols = self.module.symbols.entries();
        let defined = symbols.filter(|(_, symbol)| {
            symbol.name.len > 0 && !matches!(symbol.definition, Definition::Import)
        });
        defined.map(|(id, _)| (id, self.module.name(id)))
    }
}

fn note_holder(holders: &mut HashMap<usize, Holder>, address: usize, holder: Holder) {
    let known = holders.entry(address).or_insert(holder);
    *known = holder.max(*known);
}
