//! Label addresses belong to one compiled body. Any other body would crash if it jumped to them.

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Definition, Pointee, SymbolId, SymbolKind};

use crate::compile::Object;
use crate::link::{Linked, Program};

/// The data whose initializer leads to a label, directly or through other data.
pub fn tables(object: &Object) -> HashSet<SymbolId> {
    let module = &object.module;
    let mut pending: Vec<_> = object.code.labels.iter().map(|label| label.symbol).collect();
    let mut tables = HashSet::new();
    if pending.is_empty() {
        return tables;
    }
    let mut referrers = HashMap::<_, Vec<_>>::new();
    for (id, symbol) in module.symbols.entries() {
        let Definition::Data(data) = symbol.definition else { continue };
        for relocation in data.relocations.of(&module.relocations) {
            let (Pointee::Symbol(to) | Pointee::Distance { to, .. }) = relocation.pointee;
            referrers.entry(to).or_default().push(id);
        }
    }
    while let Some(symbol) = pending.pop() {
        let referrers = referrers.remove(&symbol).unwrap_or_default();
        pending.extend(referrers.into_iter().filter(|&referrer| tables.insert(referrer)));
    }
    tables
}

/// The addresses of the labels in the code that is being replaced.
pub struct Labels(HashSet<usize>);

impl Labels {
    pub fn of<'a>(modules: impl Iterator<Item = &'a Linked>) -> Self {
        let addresses = modules.flat_map(|linked| {
            linked.object.code.labels.iter().map(|label| linked.homes[label.symbol].address)
        });
        Self(addresses.collect())
    }

    /// Whether running code has stored one of them in a variable.
    pub fn are_in(&self, program: &Program, linked: &Linked, id: SymbolId) -> bool {
        let symbol = &linked.object.module.symbols[id];
        match (symbol.kind, symbol.definition, &program.arena) {
            (SymbolKind::Data, Definition::Data(data), Some(arena)) if !self.0.is_empty() => {
                let mut words = arena.words(linked.homes[id].address, data.size as usize);
                words.any(|word| word != 0 && self.0.contains(&word))
            }
            _ => false,
        }
    }
}
