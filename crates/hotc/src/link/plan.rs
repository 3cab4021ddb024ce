//! The linker's first step: lay the new modules out, and decide what each symbol means.
//!
//! An external name means, in this order: a script's definition (a strong one before a weak one),
//! what the host has defined, what hotc supplies in glibc's place, and a library's symbol.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use hotc_codegen::{Code, Helper, Target, patch};
use hotc_ir::{Data, Definition, Index, Linkage, Pointee, SymbolId, SymbolKind, Table};

use super::imports::Import;
use super::{Arrival, Binding, Inherited, Linked, Program, SymbolRef};
use crate::compile::Object;
use crate::error::{Error, ErrorKind, Result, unplaced};
use crate::os::{self, Arena, Extent, ThreadLocal};
use crate::{Diagnostic, Severity};

/// Where everything will go. Dropping a plan leaves the program as it was.
pub struct Plan {
    /// Each with its place among the program's modules.
    pub modules: Vec<(usize, Linked)>,
    pub(super) placements: Vec<Placement>,
    pub(super) globals: HashMap<Box<str>, SymbolRef>,
    pub(super) helpers: Vec<Binding>,
    pub(super) thread_locals: Vec<(usize, Arc<ThreadLocal>)>,
    pub(super) layout: Layout,
    /// Past this, data is mostly zeros and is left untouched.
    pub(super) filled_end: usize,
}

/// What writing needs to know about a module beyond its bindings.
pub(super) struct Placement {
    pub code: usize,
    pub inherited: HashMap<SymbolId, Inherited>,
}

/// The memory that is planned so far, and the linker's own additions to it.
pub(super) struct Layout {
    pub extent: Extent,
    /// New slots, each with the address that it starts with.
    pub slots: Vec<(usize, usize)>,
    /// Old slots, each with the body that it is to lead to.
    pub redirects: Vec<(usize, usize)>,
    pub stubs: Vec<Binding>,
    pub thunks: Vec<(usize, Vec<u8>)>,
}

/// Data with more zeros than this at its end is placed after all the rest.
const SPARSE_ZEROS: u64 = 1024;

/// A definition among the arrivals: the arrival's number, and the symbol.
type Winners<'a> = HashMap<&'a str, (usize, SymbolId)>;

struct Planner<'a> {
    program: &'a Program,
    arrivals: &'a [Arrival],
    replaced: HashSet<usize>,
    layout: Layout,
    thread_locals: Vec<(usize, Arc<ThreadLocal>)>,
    /// What was found outside the scripts, by name and by whether it is thread-local.
    foreign: HashMap<(&'a str, bool), Option<Binding>>,
    helpers: Vec<Binding>,
    errors: Vec<Diagnostic>,
}

impl Program {
    pub fn plan(&mut self, arrivals: Vec<Arrival>) -> Result<Plan> {
        let extent = match &mut self.arena {
            Some(arena) => arena.extent(),
            empty => empty.insert(Arena::new().map_err(super::write::no_memory)?).extent(),
        };
        let (slots, redirects, stubs, thunks) = Default::default();
        let mut planner = Planner {
            program: self,
            arrivals: &arrivals,
            replaced: arrivals.iter().map(|arrival| arrival.module).collect(),
            layout: Layout { extent, slots, redirects, stubs, thunks },
            thread_locals: Vec::new(),
            foreign: HashMap::new(),
            helpers: vec![Binding::default(); Helper::ALL.len()],
            errors: Vec::new(),
        };
        let winners = planner.choose_definitions();
        let (code, mut homes): (Vec<_>, Vec<_>) =
            arrivals.iter().map(|arrival| planner.place(arrival)).unzip();
        let filled_end = planner.layout.extent.data_end();
        for (arrival, homes) in arrivals.iter().zip(&mut homes) {
            planner.place_data(arrival, homes, true);
            place_aliases(&arrival.object, homes);
        }
        let bindings: Vec<_> =
            (0..arrivals.len()).map(|arrival| planner.bind(arrival, &winners, &homes)).collect();

        let globals = winners.into_iter().map(|(name, (arrival, symbol))| {
            (name.into(), SymbolRef { module: arrivals[arrival].module, symbol })
        });
        let globals = globals.collect();
        let Planner { layout, thread_locals, helpers, errors, .. } = { planner };
        Error::check(ErrorKind::Link, errors)?;
        let parts = arrivals.into_iter().zip(code).zip(homes.into_iter().zip(bindings));
        let (modules, placements) = parts
            .map(|((Arrival { module, object, inherited }, code), (homes, bindings))| {
                ((module, Linked { object, homes, bindings }), Placement { code, inherited })
            })
            .unzip();
        Ok(Plan { modules, placements, globals, helpers, thread_locals, layout, filled_end })
    }
}

impl<'a> Planner<'a> {
    /// The arrivals' definitions that external names are to mean.
    fn choose_definitions(&mut self) -> Winners<'a> {
        let mut winners = Winners::new();
        for (index, Arrival { object, .. }) in self.arrivals.iter().enumerate() {
            for (symbol, name) in object.definitions() {
                let linkage = object.module.symbols[symbol].linkage;
                if linkage == Linkage::Local {
                    continue;
                }
                let linked = self.linked_definition(name).map(|(linked, id)| (&linked.object, id));
                let arrived = || winners.get(name).map(|&(at, id)| (&self.arrivals[at].object, id));
                let Some((rival, rival_symbol)) = linked.or_else(arrived) else {
                    winners.insert(name, (index, symbol));
                    continue;
                };
                let is_rival_weak = rival.module.symbols[rival_symbol].linkage == Linkage::Weak;
                let note = match (linkage, is_rival_weak, linked) {
                    (Linkage::Weak, ..) => continue,
                    (_, true, None) => {
                        winners.insert(name, (index, symbol));
                        continue;
                    }
                    (_, true, Some(_)) => "this weak definition is already linked, and in use",
                    (_, false, _) => "the first definition is here",
                };
                let message = format!("duplicate definition of '{name}'");
                let mut error = object.report_on(Severity::Error, symbol, message);
                error.notes.push(rival.report_on(Severity::Note, rival_symbol, note.to_owned()));
                self.errors.push(error);
            }
        }
        winners
    }

    /// The definition of `name` in a module that stays.
    fn linked_definition(&self, name: &str) -> Option<(&'a Linked, SymbolId)> {
        let found = self.program.globals.get(name)?;
        let stays = !self.replaced.contains(&found.module);
        stays.then(|| (&self.program.modules[found.module], found.symbol))
    }

    /// Places the code, and the data that is not sparse.
    fn place(&mut self, arrival: &Arrival) -> (usize, Table<SymbolId, Binding>) {
        let Object { module, code, .. } = &arrival.object;
        let mut homes = Table::default();
        homes.resize(module.symbols.len(), Binding::default());
        let base = self.layout.extent.allocate_code(code.bytes.len(), Code::ALIGN);
        for label in &code.labels {
            homes[label.symbol] = Binding::direct(base + label.offset as usize);
        }
        for function in &code.functions {
            let body = base + function.offset as usize;
            homes[function.symbol] = match arrival.inherited.get(&function.symbol) {
                Some(&Inherited { home, .. }) => {
                    self.layout.redirects.push((home.slot, body));
                    home
                }
                None if self.program.is_reloadable => self.layout.add_stub(body),
                None => Binding::direct(body),
            };
        }
        self.place_data(arrival, &mut homes, false);
        (base, homes)
    }

    fn place_data(
        &mut self,
        arrival: &Arrival,
        homes: &mut Table<SymbolId, Binding>,
        sparse: bool,
    ) {
        for (id, symbol) in arrival.object.module.symbols.entries() {
            let Definition::Data(Data { size, align, bytes, .. }) = symbol.definition else {
                continue;
            };
            if sparse != (size - u64::from(bytes.len) > SPARSE_ZEROS) {
                continue;
            }
            homes[id] = if let Some(inherited) = arrival.inherited.get(&id) {
                inherited.home
            } else if symbol.kind != SymbolKind::ThreadLocal {
                Binding::direct(self.layout.extent.allocate_data(size, align as usize))
            } else if let Some(variable) = ThreadLocal::new(size, align) {
                self.add_thread_local(variable)
            } else {
                let message = format!("'{}' is too large", arrival.object.module.name(id));
                self.errors.push(arrival.object.report_on(Severity::Error, id, message));
                continue;
            };
        }
    }

    fn add_thread_local(&mut self, variable: ThreadLocal) -> Binding {
        let variable = Arc::new(variable);
        let descriptor = os::address_of(Arc::as_ptr(&variable));
        self.thread_locals.push((descriptor, variable));
        self.layout.add_far(descriptor)
    }

    fn bind(
        &mut self,
        arrival: usize,
        winners: &Winners,
        homes: &[Table<SymbolId, Binding>],
    ) -> Table<SymbolId, Binding> {
        let object = &self.arrivals[arrival].object;
        let is_referenced = self.find_references(object);
        let mut bindings = homes[arrival].clone();
        for (id, symbol) in object.module.symbols.entries() {
            let is_import = matches!(symbol.definition, Definition::Import);
            let is_needed =
                if is_import { is_referenced[id.index()] } else { symbol.linkage == Linkage::Weak };
            if !is_needed {
                continue;
            }
            let name = object.module.name(id);
            let arrived =
                winners.get(name).map(|&(at, id)| (&self.arrivals[at].object, id, homes[at][id]));
            let linked =
                || self.linked_definition(name).map(|(at, id)| (&at.object, id, at.homes[id]));
            bindings[id] = match arrived.or_else(linked) {
                _ if symbol.linkage == Linkage::Local => self.undefined(object, id),
                Some((definer, definition, home)) => {
                    self.check_kinds((object, id), (definer, definition));
                    home
                }
                None => match self.find_foreign(name, symbol.kind) {
                    Some(binding) => binding,
                    None if symbol.linkage == Linkage::Weak
                        && symbol.kind != SymbolKind::ThreadLocal =>
                    {
                        self.layout.add_far(0)
                    }
                    None => self.undefined(object, id),
                },
            };
        }
        bindings
    }

    /// Which symbols code or data refers to. It also finds the helpers that the code calls.
    fn find_references(&mut self, object: &Object) -> Vec<bool> {
        let mut is_referenced = vec![false; object.module.symbols.len()];
        for relocation in &object.code.relocations {
            match relocation.target {
                Target::Symbol(symbol) => is_referenced[symbol.index()] = true,
                Target::Helper(helper) if self.helpers[helper as usize].slot != 0 => {}
                Target::Helper(helper) => {
                    let address = self.program.imports.find_helper(helper);
                    self.helpers[helper as usize] = self.layout.add_far(address.unwrap_or(0));
                    if address.is_none() {
                        let position =
                            object.code.position_at(relocation.offset).unwrap_or_default();
                        let message =
                            format!("this needs '{}', which no library has", helper.name());
                        self.errors.push(object.report(Severity::Error, position, message));
                    }
                }
            }
        }
        for relocation in &object.module.relocations {
            if let Pointee::Symbol(symbol) = relocation.pointee {
                is_referenced[symbol.index()] = true;
            }
        }
        for hook in object.module.constructors.iter().chain(&object.module.destructors) {
            is_referenced[hook.function.index()] = true;
        }
        is_referenced
    }

    fn find_foreign(&mut self, name: &'a str, kind: SymbolKind) -> Option<Binding> {
        let key = (name, kind == SymbolKind::ThreadLocal);
        if let Some(&known) = self.foreign.get(&key) {
            return known;
        }
        let import = self.program.imports.find(name, kind, &self.program.handlers);
        let binding = import.map(|import| match import {
            Import::Address(address) => self.layout.add_far(address),
            Import::ThreadLocal(variable) => self.add_thread_local(variable),
            Import::Code(bytes) => {
                let address = self.layout.extent.allocate_code(bytes.len(), Code::ALIGN);
                self.layout.thunks.push((address, bytes));
                Binding::direct(address)
            }
        });
        self.foreign.insert(key, binding);
        binding
    }

    /// A descriptor taken for a variable, or the reverse, would corrupt memory.
    fn check_kinds(&mut self, user: (&Object, SymbolId), definer: (&Object, SymbolId)) {
        let describe = |(object, id): (&Object, SymbolId)| match object.module.symbols[id].kind {
            SymbolKind::ThreadLocal => "thread-local",
            _ => "not thread-local",
        };
        let (used_as, defined_as) = (describe(user), describe(definer));
        if used_as != defined_as {
            let name = user.0.module.name(user.1);
            let message = format!("'{name}' is {used_as} here, but its definition is {defined_as}");
            let mut error = user.0.report_on(Severity::Error, user.1, message);
            let note = "the definition is here".to_owned();
            error.notes.push(definer.0.report_on(Severity::Note, definer.1, note));
            self.errors.push(error);
        }
    }

    fn undefined(&mut self, object: &Object, symbol: SymbolId) -> Binding {
        let message = format!("undefined symbol '{}'", object.module.name(symbol));
        let mut error = object.report_on(Severity::Error, symbol, message);
        let help = match object.module.symbols[symbol].linkage {
            Linkage::Local => "it is static, so this file must define it",
            _ => "no source or library defines it",
        };
        error.notes.push(unplaced(Severity::Note, help));
        self.errors.push(error);
        Binding::default()
    }
}

fn place_aliases(object: &Object, homes: &mut Table<SymbolId, Binding>) {
    for (id, symbol) in object.module.symbols.entries() {
        if let Definition::Alias(target) = symbol.definition {
            homes[id] = homes[target];
        }
    }
}

impl Layout {
    /// The binding of something that may lie outside the arena.
    fn add_far(&mut self, address: usize) -> Binding {
        let slot = self.extent.allocate_data(size_of::<usize>() as u64, align_of::<usize>());
        self.slots.push((slot, address));
        Binding { address, slot }
    }

    /// The binding of a function whose body can be replaced.
    fn add_stub(&mut self, body: usize) -> Binding {
        let address = self.extent.allocate_code(patch::STUB_SIZE, patch::STUB_SIZE);
        let stub = Binding { address, ..self.add_far(body) };
        self.stubs.push(stub);
        stub
    }
}

impl Binding {
    fn direct(address: usize) -> Self {
        Self { address, slot: 0 }
    }
}
