//! The linker's first step: lay the new modules out, and decide what each symbol means.
//!
//! An external name means, in this order: a script's definition (a strong one before a weak one),
//! what the host has defined, an object file's definition, what the host resolves, what
//! hotc supplies in glibc's place, and a library's symbol.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use hotc_codegen::{Code, Helper, Target, patch};
use hotc_ir::{Data, Definition, Index, Linkage, Pointee, SymbolId, SymbolKind, Table};

use super::imports::Import;
use super::lasting::{self, Lasting};
use super::write::image;
use super::{Arrival, Binding, Inherited, Linked, Program, SymbolRef};
use crate::compile::Object;
use crate::error::{Error, ErrorKind, Result, unplaced};
use crate::live::{Listing, Live};
use crate::os::{self, Arena, Extent, PAGE, ThreadLocal};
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
    /// The literals that are shared with an older version are among them.
    pub inherited: HashMap<SymbolId, Inherited>,
}

/// The memory that is planned so far, and the linker's own additions to it.
pub(super) struct Layout {
    pub extent: Extent,
    /// New slots, each with the address that it starts with.
    pub slots: Vec<(usize, usize)>,
    /// New cells and old ones, each with the body that it is to lead to.
    pub bodies: Vec<(usize, usize)>,
    pub redirects: Vec<(usize, usize)>,
    /// The stubs to write, those that now have a function, and those that are left over.
    pub stubs: Vec<Binding>,
    pub functions: Vec<Binding>,
    pub spare_stubs: Vec<Binding>,
    pub thunks: Vec<(usize, Vec<u8>)>,
}

/// Data with more zeros than this at its end is placed after all the rest.
const SPARSE_ZEROS: u64 = 1024;

/// In a reloadable program this many bytes follow each variable, so that a pointer past its end
/// points to nothing else.
pub(super) const GAP: u64 = 1;

/// A definition among the arrivals: the arrival's number, and the symbol.
type Winners<'a> = HashMap<&'a str, (usize, SymbolId)>;

struct Planner<'a> {
    program: &'a Program,
    arrivals: &'a [Arrival],
    /// The arrivals add to their modules, and do not replace them.
    are_patches: bool,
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
        self.plan_as(arrivals, false)
    }

    pub(super) fn plan_as(&mut self, arrivals: Vec<Arrival>, are_patches: bool) -> Result<Plan> {
        #[cfg(feature = "objects")]
        self.gather_natives(&arrivals, are_patches)?;
        let extent = match &mut self.arena {
            Some(arena) => arena.extent(),
            empty => empty.insert(Arena::new().map_err(super::write::no_memory)?).extent(),
        };
        let code_room = self.arena.as_ref().map(Arena::code_room).unwrap_or_default();
        self.live.get_or_insert_with(|| Listing::new(Live::new(code_room, self.is_reloadable)));
        for old in arrivals.iter().filter_map(|arrival| self.modules.get(arrival.module)) {
            // An earlier patch has offered the whole module's.
            self.lasting.offer_literals(old.patch.as_deref().unwrap_or(old));
        }
        let (slots, bodies, redirects, stubs, functions, thunks) = Default::default();
        let spare_stubs = self.lasting.spare_stubs.clone();
        let mut planner = Planner {
            program: self,
            arrivals: &arrivals,
            are_patches,
            replaced: arrivals.iter().filter(|_| !are_patches).map(|it| it.module).collect(),
            layout: Layout {
                extent,
                slots,
                bodies,
                redirects,
                stubs,
                functions,
                spare_stubs,
                thunks,
            },
            thread_locals: Vec::new(),
            foreign: HashMap::new(),
            helpers: vec![Binding::default(); Helper::ALL.len()],
            errors: Vec::new(),
        };
        let winners = if are_patches { Winners::new() } else { planner.choose_definitions() };
        let (code, mut homes): (Vec<_>, Vec<_>) =
            arrivals.iter().map(|arrival| planner.place(arrival)).unzip();
        let filled_end = planner.layout.extent.data_end();
        for (arrival, homes) in arrivals.iter().zip(&mut homes) {
            planner.place_data(arrival, homes, true);
            place_aliases(&arrival.object, homes);
        }
        let mut bindings: Vec<_> =
            (0..arrivals.len()).map(|arrival| planner.bind(arrival, &winners, &homes)).collect();
        let tables = homes.iter_mut().zip(&mut bindings);
        let shared = arrivals
            .iter()
            .zip(tables)
            .map(|(arrival, (homes, bindings))| planner.place_literals(arrival, homes, bindings));
        let shared: Vec<_> = shared.collect();

        let globals = winners.into_iter().map(|(name, (arrival, symbol))| {
            (name.into(), SymbolRef { module: arrivals[arrival].module, symbol })
        });
        let globals = globals.collect();
        let Planner { layout, thread_locals, helpers, errors, .. } = { planner };
        Error::check(ErrorKind::Link, errors)?;
        let parts = arrivals
            .into_iter()
            .zip(code.into_iter().zip(shared))
            .zip(homes.into_iter().zip(bindings));
        let (modules, placements) = parts
            .map(|((arrival, (code, shared)), (homes, bindings))| {
                let Arrival { module, object, mut inherited } = arrival;
                inherited.extend(shared);
                let object = Arc::new(object);
                (
                    (module, Linked { object, homes, bindings, patch: None }),
                    Placement { code, inherited },
                )
            })
            .unzip();
        let plan =
            Plan { modules, placements, globals, helpers, thread_locals, layout, filled_end };
        #[cfg(feature = "objects")]
        self.write_natives(&plan)?;
        Ok(plan)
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
                let linked = self.linked_definition(name).map(|(linked, id)| (&*linked.object, id));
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
        let base = match self.program.is_reloadable {
            true => self.layout.extent.allocate_pages(code.bytes.len()),
            false => self.layout.extent.allocate_code(code.bytes.len(), code.align()),
        };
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
                None if self.program.is_reloadable && !self.are_patches => {
                    self.layout.add_stub(body, function.align.max(1) as usize)
                }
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
        let late: HashSet<_> = self.shareable_literals(arrival).map(|(id, _)| id).collect();
        let gap = if self.program.is_reloadable { GAP } else { 0 };
        for (id, symbol) in arrival.object.module.symbols.entries() {
            let Definition::Data(Data { size, align, bytes, .. }) = symbol.definition else {
                continue;
            };
            if sparse != (size - u64::from(bytes.len) > SPARSE_ZEROS) || late.contains(&id) {
                continue;
            }
            homes[id] = if let Some(inherited) = arrival.inherited.get(&id) {
                inherited.home
            } else if symbol.kind != SymbolKind::ThreadLocal {
                Binding::direct(
                    self.layout.extent.allocate_data(size.saturating_add(gap), align as usize),
                )
            } else if let Some(variable) = ThreadLocal::new(size, align) {
                self.add_thread_local(variable)
            } else {
                let message = format!("'{}' is too large", arrival.object.module.name(id));
                self.errors.push(arrival.object.report_on(Severity::Error, id, message));
                continue;
            };
        }
    }

    fn shareable_literals<'b>(
        &self,
        arrival: &'b Arrival,
    ) -> impl Iterator<Item = (SymbolId, Data)> + use<'b> {
        let has_any = self.program.lasting.has_literals();
        let literals = has_any.then(|| lasting::literals(&arrival.object)).into_iter().flatten();
        literals.filter(|(id, _)| !arrival.inherited.contains_key(id))
    }

    /// Literals stay for good, so each takes the place of an old one with the same bytes if it can.
    /// Those include addresses, which is why this comes last. Returns the ones that did.
    fn place_literals(
        &mut self,
        arrival: &Arrival,
        homes: &mut Table<SymbolId, Binding>,
        bindings: &mut Table<SymbolId, Binding>,
    ) -> Vec<(SymbolId, Inherited)> {
        let (Program { lasting, arena, .. }, module) = (self.program, &arrival.object.module);
        let mut literals: Vec<_> = self.shareable_literals(arrival).collect();
        literals.sort_by_key(|(_, data)| data.relocations.len > 0);
        let mut pending: HashSet<_> = literals.iter().map(|&(id, _)| id).collect();
        let mut shared = Vec::new();
        for (id, data) in literals {
            let is_pending = |to| matches!(to, Pointee::Symbol(to) if pending.contains(&to));
            let relocations = data.relocations.of(&module.relocations);
            let is_complete = !relocations.iter().any(|relocation| is_pending(relocation.pointee));
            let old = arena.as_ref().filter(|_| is_complete).and_then(|arena| {
                lasting.find_literal(arena, &image(module, bindings, &data), data.align)
            });
            let new = || self.layout.extent.allocate_data(data.size + GAP, data.align as usize);
            let home = Binding::direct(old.unwrap_or_else(new));
            shared.extend(old.map(|_| (id, Inherited { home, keeps_value: true })));
            (homes[id], bindings[id]) = (home, home);
            pending.remove(&id);
        }
        shared
    }

    fn add_thread_local(&mut self, variable: ThreadLocal) -> Binding {
        let variable = Arc::new(variable);
        let descriptor = os::address_of(Arc::as_ptr(&variable));
        self.thread_locals.push((descriptor, variable));
        self.layout.add_far(&self.program.lasting, descriptor)
    }

    fn bind(
        &mut self,
        arrival: usize,
        winners: &Winners,
        homes: &[Table<SymbolId, Binding>],
    ) -> Table<SymbolId, Binding> {
        let Arrival { object, inherited, .. } = &self.arrivals[arrival];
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
                || self.linked_definition(name).map(|(at, id)| (&*at.object, id, at.homes[id]));
            bindings[id] = match arrived.or_else(linked) {
                _ if symbol.linkage == Linkage::Local => match inherited.get(&id) {
                    Some(inherited) => inherited.home,
                    None => self.undefined(object, id),
                },
                Some((definer, definition, home)) => {
                    self.check_kinds((object, id), (definer, definition));
                    home
                }
                None => match self.find_foreign(name, symbol.kind) {
                    Some(binding) => binding,
                    None if symbol.linkage == Linkage::Weak
                        && symbol.kind != SymbolKind::ThreadLocal =>
                    {
                        self.layout.add_far(&self.program.lasting, 0)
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
                    self.helpers[helper as usize] =
                        self.layout.add_far(&self.program.lasting, address.unwrap_or(0));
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
        let import = self.program.find_import(name, kind);
        let binding = import.map(|import| match import {
            Import::Address(address) => self.layout.add_far(&self.program.lasting, address),
            Import::ThreadLocal(variable) => self.add_thread_local(variable),
            Import::Code(bytes) => {
                if let Some(&address) = self.program.lasting.thunks.get(&bytes) {
                    return Binding::direct(address);
                }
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
        let name = object.module.name(symbol);
        let name = name.strip_prefix(hotc_front::facts::RUNTIME_PREFIX).unwrap_or(name);
        let message = format!("undefined symbol '{name}'");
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
    fn add_far(&mut self, lasting: &Lasting, address: usize) -> Binding {
        let slot = lasting.slots.get(&address).copied().unwrap_or_else(|| {
            let slot = self.extent.allocate_data(size_of::<usize>() as u64, align_of::<usize>());
            self.slots.push((slot, address));
            slot
        });
        Binding { address, slot }
    }

    /// The binding of a function whose body can be replaced.
    fn add_stub(&mut self, body: usize, align: usize) -> Binding {
        let fitting = self.spare_stubs.iter().rposition(|stub| stub.address.is_multiple_of(align));
        let index = fitting.unwrap_or_else(|| {
            const COUNT: usize = PAGE / patch::STUB_SIZE;
            let code = self.extent.allocate_pages(PAGE);
            let cells =
                self.extent.allocate_data((COUNT * patch::CELL_SIZE) as u64, patch::CELL_SIZE);
            let first_new = self.spare_stubs.len();
            self.spare_stubs.extend((0..COUNT).rev().map(|index| Binding {
                address: code + index * patch::STUB_SIZE,
                slot: cells + index * patch::CELL_SIZE,
            }));
            self.stubs.extend(&self.spare_stubs[first_new..]);
            self.spare_stubs.len() - 1
        });
        let stub = self.spare_stubs.remove(index);
        self.functions.push(stub);
        self.bodies.push((stub.slot, body));
        stub
    }
}

impl Binding {
    fn direct(address: usize) -> Self {
        Self { address, slot: 0 }
    }
}
