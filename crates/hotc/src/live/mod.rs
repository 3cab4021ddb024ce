//! The code that may be running: what lies at an address, who is running it, and when it can go.
//!
//! [`Live`] maps addresses to [`CodeUnit`]s, for any thread and for signal handlers. Calls from
//! outside are recorded at the [door](crate::os::Door). From these two, [`walk`] finds the frames
//! on a stack, [`pause`] stops a program at a place where its data may move, and [`collect`] finds
//! the old code that nothing runs any more.

mod collect;
mod index;
mod pause;
mod walk;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use hotc_codegen::{FunctionCode, RelocationKind, Target, patch};
use hotc_ir::{Position, SymbolId, Table};

pub use collect::Collector;
pub use index::{Listing, is_index_readable, program_at, program_below};
pub use pause::{Frame, Pause};
pub use walk::{Step, Walk};

use crate::compile::Object;
use crate::link::Binding;
use crate::os::{self, Door};

/// The part of a program that other threads see. The door comes first, so that it leads here.
#[repr(C)]
pub struct Live {
    pub door: Door,
    marks: collect::Marks,
    registry: RwLock<Registry>,
    pub is_reloadable: bool,
}

#[derive(Default)]
pub struct Registry {
    /// By base.
    units: BTreeMap<usize, Arc<CodeUnit>>,
    /// The names of the functions that were removed, by their cells.
    pub removed: BTreeMap<usize, Box<str>>,
}

/// Code that was linked in one piece, with all that explains it.
pub struct CodeUnit {
    pub module: usize,
    pub object: Arc<Object>,
    /// What each symbol meant when it was linked. Only if reloadable.
    pub bindings: Table<SymbolId, Binding>,
    pub base: usize,
}

impl Live {
    pub fn new(code: Range<usize>, is_reloadable: bool) -> Self {
        let door = Door::new(code, collect::checkpoint);
        Self {
            door: if is_reloadable { door.for_calls() } else { door },
            marks: collect::Marks::default(),
            registry: RwLock::default(),
            is_reloadable,
        }
    }

    pub fn unit_at(&self, address: usize) -> Option<Arc<CodeUnit>> {
        self.read().unit_at(address).cloned()
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Registry> {
        self.registry.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Registry> {
        self.registry.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.door.forget_entries();
    }
}

impl Registry {
    pub fn units(&self) -> impl Iterator<Item = &Arc<CodeUnit>> {
        self.units.values()
    }

    pub fn unit_at(&self, address: usize) -> Option<&Arc<CodeUnit>> {
        let (_, unit) = self.units.range(..=address).next_back()?;
        unit.addresses().contains(&address).then_some(unit)
    }
}

impl CodeUnit {
    pub fn addresses(&self) -> Range<usize> {
        self.base..self.base + self.object.code.bytes.len()
    }

    pub fn function_at(&self, address: usize) -> Option<SymbolId> {
        self.code_at(address).map(|function| function.symbol)
    }

    /// The calls that the instruction of `function` at `address` is in, the innermost first. All
    /// but the last are inlined.
    pub fn calls_at(&self, function: SymbolId, address: usize) -> Vec<(SymbolId, Position)> {
        let position = self.object.code.position_at((address - self.base) as u32);
        let mut calls: Vec<_> =
            self.object.inlined.frames(function, position.unwrap_or_default()).collect();
        calls.reverse();
        calls
    }

    /// Those of the whole function, as they were before linking.
    pub fn instructions_at(&self, address: usize) -> Option<&[u8]> {
        let FunctionCode { offset, size, .. } = self.code_at(address)?;
        Some(&self.object.code.bytes[offset as usize..][..size as usize])
    }

    /// What the call that returns to `pc` names, and its address, if it goes through a slot.
    pub fn call_before(&self, pc: usize) -> Option<(Target, usize)> {
        let code = &self.object.code;
        let mut calls = code.relocations.iter().filter(|it| it.kind == RelocationKind::Call);
        let call = calls.find(|call| self.base + call.offset as usize + size_of::<u32>() == pc)?;
        // SAFETY: a unit's code is mapped while it is running, and a slot is a word of data.
        unsafe {
            let bytes =
                std::slice::from_raw_parts(os::pointer_to(self.base).cast(), pc - self.base);
            Some((call.target, os::read_word(patch::slot_of(bytes, self.base, call)?)))
        }
    }

    fn code_at(&self, address: usize) -> Option<FunctionCode> {
        self.object.code.function_at((address - self.base) as u32)
    }
}
