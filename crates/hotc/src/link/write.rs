//! The linker's second step: copy code and data into fresh memory, and fill in the addresses.

use std::io;
use std::ops::Range;

use hotc_codegen::{RelocationKind, Target, patch};
use hotc_ir::{Data, Definition, Module, Pointee, SymbolId, SymbolKind, Table};

use super::plan::{Placement, Plan};
use super::{Binding, Linked, Program};
use crate::error::{Error, ErrorKind, Result};
use crate::os::Fresh;

/// A change to memory that running code can see, which therefore waits for the commit.
pub enum Update {
    Store { address: usize, bytes: Vec<u8> },
    Initializer { descriptor: usize, bytes: Vec<u8>, resets: bool },
}

impl Program {
    pub(super) fn write(&mut self, plan: &Plan) -> Result<Vec<Update>> {
        let arena = self.arena.as_mut().expect("planning made the arena");
        let near = arena.addresses();
        let mut fresh =
            arena.grow(plan.layout.extent.clone(), plan.filled_end).map_err(no_memory)?;
        let mut updates = Vec::new();
        for ((_, linked), placement) in plan.modules.iter().zip(&plan.placements) {
            let bytes = fresh.code(placement.code, linked.object.code.bytes.len());
            write_code(bytes, placement.code, linked, &plan.helpers, &near)?;
            write_data(&mut fresh, linked, placement, &mut updates);
        }
        for &(slot, address) in &plan.layout.slots {
            fresh.data(slot, size_of::<usize>()).copy_from_slice(&address.to_ne_bytes());
        }
        for &Binding { address, slot } in &plan.layout.stubs {
            let stub = patch::stub(address, slot).expect("the whole arena is within reach");
            fresh.code(address, stub.len()).copy_from_slice(&stub);
        }
        for (address, bytes) in &plan.layout.thunks {
            fresh.code(*address, bytes.len()).copy_from_slice(bytes);
        }
        fresh.seal().map_err(no_memory)?;
        let (lowest, live) = (arena.lowest_code(), self.live().clone());
        let modules = plan.modules.iter().zip(&plan.placements);
        let modules = modules.map(|((_, linked), placement)| (linked, placement.code));
        self.tools.announce(&live, modules, lowest, self.imports.libraries.has_added())?;
        Ok(updates)
    }
}

fn write_code(
    bytes: &mut [u8],
    base: usize,
    Linked { object, homes, bindings, .. }: &Linked,
    helpers: &[Binding],
    near: &Range<usize>,
) -> Result<()> {
    bytes.copy_from_slice(&object.code.bytes);
    for relocation in &object.code.relocations {
        let Binding { address, slot } = match relocation.target {
            Target::Symbol(symbol) => bindings[symbol],
            Target::Helper(helper) => helpers[helper as usize],
        };
        let fits = match relocation.kind {
            RelocationKind::Body => {
                let own = object.code.function_at(relocation.offset).expect("it is in one");
                patch::body(
                    bytes,
                    base,
                    relocation,
                    homes[own.symbol].slot,
                    base + own.offset as usize,
                )
            }
            RelocationKind::Call if slot != 0 => patch::through_slot(bytes, base, relocation, slot),
            RelocationKind::LoadAddress if !near.contains(&address) => {
                patch::through_slot(bytes, base, relocation, slot)
            }
            _ => patch::direct(bytes, base, relocation, address),
        };
        if !fits {
            let position = object.code.position_at(relocation.offset).unwrap_or_default();
            let message = "this refers to an address that is more than 2 GiB away".to_owned();
            let error = object.report(crate::Severity::Error, position, message);
            return Err(Error::new(ErrorKind::Link, vec![error]));
        }
    }
    Ok(())
}

fn write_data(
    fresh: &mut Fresh,
    linked: &Linked,
    placement: &Placement,
    updates: &mut Vec<Update>,
) {
    let (module, bindings) = (&linked.object.module, &linked.bindings);
    for (id, symbol) in module.symbols.entries() {
        let Definition::Data(data) = &symbol.definition else { continue };
        let (address, len) = (linked.homes[id].address, data.bytes.len as usize);
        let keeps_value = placement.inherited.get(&id).map(|inherited| inherited.keeps_value);
        match (symbol.kind, keeps_value) {
            (SymbolKind::ThreadLocal, _) => {
                let (mut bytes, resets) = (vec![0; len], keeps_value == Some(false));
                initialize(&mut bytes, module, bindings, data);
                updates.push(Update::Initializer { descriptor: address, bytes, resets });
            }
            (_, None) => initialize(fresh.data(address, len), module, bindings, data),
            (_, Some(false)) => {
                updates.push(Update::Store { address, bytes: image(module, bindings, data) })
            }
            (_, Some(true)) => {}
        }
    }
}

impl Linked {
    /// What a data definition starts as, at its full size. Empty for any other symbol.
    pub fn image(&self, symbol: SymbolId) -> Vec<u8> {
        match &self.object.module.symbols[symbol].definition {
            Definition::Data(data) => image(&self.object.module, &self.bindings, data),
            _ => Vec::new(),
        }
    }
}

pub(super) fn image(module: &Module, bindings: &Table<SymbolId, Binding>, data: &Data) -> Vec<u8> {
    let mut bytes = vec![0; data.size as usize];
    initialize(&mut bytes[..data.bytes.len as usize], module, bindings, data);
    bytes
}

fn initialize(bytes: &mut [u8], module: &Module, bindings: &Table<SymbolId, Binding>, data: &Data) {
    bytes.copy_from_slice(data.bytes.of(&module.bytes));
    for relocation in data.relocations.of(&module.relocations) {
        let (value, size) = match relocation.pointee {
            Pointee::Symbol(symbol) => (bindings[symbol].address, size_of::<usize>()),
            Pointee::Distance { to, from, size } => {
                (bindings[to].address.wrapping_sub(bindings[from].address), size.into())
            }
        };
        let value = value.wrapping_add_signed(relocation.addend as isize);
        bytes[relocation.offset as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
}

pub(super) fn no_memory(error: io::Error) -> Error {
    Error::message(ErrorKind::Link, format!("cannot get memory for the program: {error}"))
}
