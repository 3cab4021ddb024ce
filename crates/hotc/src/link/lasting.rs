//! What the linker makes once and then keeps for all later versions of a program, so that a reload
//! which adds nothing new takes no more memory: stubs, slots, thunks and literals.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};
use hotc_ir::{Data, Definition, SymbolId, SymbolKind};

use super::{Binding, Linked};
use crate::compile::Object;
use crate::os::Arena;

#[derive(Default)]
pub struct Lasting {
    /// Every function's stub and cell.
    pub functions: Vec<Binding>,
    /// Stubs are written a page at a time, since a page that may be running cannot be changed.
    pub spare_stubs: Vec<Binding>,
    /// The slots that never change, by what they point to.
    pub slots: HashMap<usize, usize>,
    /// By their code.
    pub thunks: HashMap<Vec<u8>, usize>,
    /// The homes of the functions that were removed, by module and name.
    pub removed: HashMap<(usize, Box<str>), Binding>,
    /// Those of the modules that were replaced.
    literals: HashTable<Literal>,
}

struct Literal {
    hash: u64,
    address: usize,
    size: usize,
}

impl Lasting {
    /// An old literal that holds just these bytes now.
    pub fn find_literal(&self, arena: &Arena, bytes: &[u8], align: u32) -> Option<usize> {
        let is_match = |&Literal { address, size, .. }: &Literal| {
            size == bytes.len()
                && address.is_multiple_of(align as usize)
                && arena.holds(address, bytes)
        };
        self.literals.find(hash(bytes), is_match).map(|literal| literal.address)
    }

    pub fn has_literals(&self) -> bool {
        !self.literals.is_empty()
    }

    /// Offers a module's literals to the versions that follow it.
    pub fn offer_literals(&mut self, linked: &Linked) {
        for (id, _) in literals(&linked.object) {
            let bytes = linked.image(id);
            let (hash, address) = (hash(&bytes), linked.homes[id].address);
            let entry = self.literals.entry(hash, |it| it.address == address, |it| it.hash);
            entry.or_insert(Literal { hash, address, size: bytes.len() });
        }
    }
}

/// The data that has no name, and that a correct program does not change.
pub fn literals(object: &Object) -> impl Iterator<Item = (SymbolId, Data)> {
    object.module.symbols.entries().filter_map(|(id, symbol)| {
        let Definition::Data(data) = symbol.definition else { return None };
        let is_nameless = symbol.name.len == 0 && symbol.kind == SymbolKind::Data;
        (is_nameless && data.is_constant).then_some((id, data))
    })
}

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}
