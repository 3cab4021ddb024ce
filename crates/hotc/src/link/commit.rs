//! The linker's last step: switch the program over to what was written, and free what is old.

use std::sync::Arc;

use hashbrown::HashSet;
use hotc_ir::{Definition, SymbolKind};

use super::plan::{Layout, Plan};
use super::write::Update;
use super::{Binding, Holder, Linked, Program, SymbolRef, note_holder};
use crate::live::{CodeUnit, Live};

impl Program {
    pub(super) fn commit(&mut self, plan: Plan, updates: Vec<Update>) {
        let live = self.live().clone();
        let Plan { modules, globals, layout, .. } = self.enter(plan, updates);

        let homes = modules.iter().flat_map(|(_, linked)| linked.functions());
        let replaces = modules.iter().any(|&(index, _)| index < self.modules.len());
        let surviving: HashSet<_> = homes.take_while(|_| replaces).map(|it| it.1.slot).collect();
        for (index, linked) in modules {
            self.unstarted.push(index);
            let Some(place) = self.modules.get_mut(index) else {
                self.modules.push(linked);
                continue;
            };
            let old = std::mem::replace(place, linked);
            old.line_shifts().inspect(|&(address, size)| self.release_data(address, size));
            for (symbol, name) in old.definitions() {
                if self.globals.get(name) == Some(&SymbolRef { module: index, symbol }) {
                    self.globals.remove(name);
                }
            }
            for (name, home) in old.functions().filter(|(_, home)| !surviving.contains(&home.slot))
            {
                self.remove_function(&live, index, name, home);
            }
        }
        self.globals.extend(globals);
        self.finish(&live, layout);
    }

    /// Lets the planned code run.
    pub(super) fn enter(&mut self, mut plan: Plan, updates: Vec<Update>) -> Plan {
        #[cfg(feature = "objects")]
        self.commit_natives();
        let live = self.live().clone();
        self.thread_locals.extend(plan.thread_locals.drain(..));
        for (&(module, ref linked), placement) in plan.modules.iter().zip(&plan.placements) {
            let bindings =
                if self.is_reloadable { linked.bindings.clone() } else { Default::default() };
            let unit =
                CodeUnit { module, object: linked.object.clone(), bindings, base: placement.code };
            self.collector.add(&live, unit);
            if self.is_reloadable {
                for symbol in linked.exposed_symbols() {
                    note_holder(&mut self.holders, linked.bindings[symbol].address, Holder::Script);
                }
            }
        }
        self.switch_over(&live, &plan.layout, updates);
        plan
    }

    pub(super) fn finish(&mut self, live: &Live, layout: Layout) {
        if self.is_reloadable {
            self.keep(layout);
            self.collector.finish_commit(live);
            self.collect(live);
        }
    }

    /// The home of a function that a reload has removed. A function that inherits it takes over
    /// the old one's address.
    pub fn removed_function(&self, module: usize, name: &str) -> Option<Binding> {
        self.lasting.removed.get(&(module, name.into())).copied()
    }

    /// Gives up the old home of a variable to which nothing points. It is used again once all code
    /// that names it is gone.
    pub fn release_data(&mut self, address: usize, size: usize) {
        self.holders.remove(&address);
        self.collector.release_data(address..address + size + super::plan::GAP as usize);
    }

    fn switch_over(&mut self, live: &Arc<Live>, layout: &Layout, updates: Vec<Update>) {
        let arena = self.arena.as_ref().expect("planning made the arena");
        let mut lead = |&(cell, body): &(usize, usize)| {
            self.collector.redirect(live, arena.cell(cell), body);
        };
        // Nothing leads to a new function yet, and whatever is changed next may.
        layout.bodies.iter().for_each(&mut lead);
        for update in updates {
            match update {
                Update::Store { address, bytes } => arena.store(address, &bytes),
                Update::Initializer { descriptor, bytes, resets } => {
                    self.thread_locals[&descriptor].initialize(bytes, resets);
                }
            }
        }
        let has_revivals = layout.redirects.iter().any(|&(cell, _)| arena.cell(cell).is_removed());
        // These go last, so that new code finds the new constants.
        layout.redirects.iter().for_each(lead);
        if has_revivals {
            self.lasting.removed.retain(|_, home| arena.cell(home.slot).is_removed());
        }
    }

    fn remove_function(&mut self, live: &Live, module: usize, name: &str, home: Binding) {
        let arena = self.arena.as_ref().expect("planning made the arena");
        self.collector.remove(live, arena.cell(home.slot), name);
        self.lasting.removed.insert((module, name.into()), home);
    }

    fn keep(&mut self, layout: Layout) {
        let lasting = &mut self.lasting;
        lasting.functions.extend(layout.functions);
        lasting.spare_stubs = layout.spare_stubs;
        lasting.slots.extend(layout.slots.into_iter().map(|(slot, address)| (address, slot)));
        lasting.thunks.extend(layout.thunks.into_iter().map(|(address, code)| (code, address)));
    }

    fn collect(&mut self, live: &Live) {
        let arena = self.arena.as_mut().expect("planning made the arena");
        let functions = self.lasting.functions.iter().map(|it| (it.address, arena.cell(it.slot)));
        let garbage = self.collector.collect(live, functions);
        for code in garbage.code {
            self.tools.remove(&code);
            // perf takes an address to mean one function for the whole run.
            arena.free_code(code, !self.tools.has_perf_map);
        }
        garbage.data.into_iter().for_each(|data| arena.free_data(data));
    }
}

impl Linked {
    /// The functions that it defines, with their homes.
    pub(super) fn functions(&self) -> impl Iterator<Item = (&str, Binding)> {
        self.definitions().filter_map(|(id, name)| {
            let symbol = &self.object.module.symbols[id];
            let is_function =
                symbol.kind == SymbolKind::Function && symbol.definition == Definition::Code;
            is_function.then(|| (name, self.homes[id]))
        })
    }
}
