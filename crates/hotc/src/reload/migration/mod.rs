//! Carries a paused program's state over to new types.
//!
//! The [`inventory`] lists every object that hotc knows, each with its [`shape`]. The [`walk`]
//! follows pointers from the roots, and [`locate`]s what each points to in the new layout. Then
//! [`frames`], [`account`] and [`overlay`] look for anything that would be left behind or misread.
//! None of that changes the program. Only when the new code is linked does [`transfer`] write, and
//! it cannot fail.

mod account;
mod frames;
mod inventory;
mod locate;
mod overlay;
mod path;
mod shape;
mod transfer;
mod walk;

use std::ops::Range;

use hashbrown::HashMap;

pub use transfer::Transfer;

use super::conversion::Conversions;
use super::escape::Escapes;
use super::inherit::Legacy;
use super::ledger::Ledger;
use super::types::{Key, Schema, Type};
use crate::error::Result;
use crate::heap::Heap;
use crate::link::Program;
use crate::live::Pause;
use inventory::Inventory;
use walk::Walk;

/// The old program, and what is to change in it.
pub struct Situation<'a> {
    pub program: &'a Program,
    pub heap: &'a Heap,
    pub ledger: &'a Ledger,
    pub escapes: &'a Escapes,
    pub legacy: &'a Legacy,
    /// The old structs, unions and enums whose objects must be converted.
    pub changed: &'a HashMap<Key, Type>,
    /// By site, the numbers of objects with which a block grows to the range's end.
    pub outgrown: &'a HashMap<usize, Range<usize>>,
    pub has_hooks: bool,
}

/// Finds all that has to be done, and gets the memory for it.
pub fn plan(
    situation: &Situation,
    conversions: &mut Conversions,
    pause: &Pause,
) -> Result<Transfer> {
    let claims = frames::check_code(situation, conversions, pause)?;
    let inventory = Inventory::take(situation, conversions)?;
    let mut walk = Walk::new(situation, conversions, inventory);
    walk.run(&claims)?;
    let vouched = account::check(&walk)?;
    overlay::check(&walk)?;
    walk.mend_the_rest()?;
    Transfer::new(walk, vouched)
}

impl Situation<'_> {
    /// The types that these lead to, through pointers too.
    fn closure<'a>(&'a self, starts: impl IntoIterator<Item = &'a Type>) -> Vec<&'a Type> {
        let schemas: Vec<_> = self.ledger.schemas.iter().map(|schema| &**schema).collect();
        Schema::closure(&schemas, starts)
    }

    /// The changed type that an object of this type is, contains or leads to.
    fn change_behind(&self, ty: &Type) -> Option<&Type> {
        self.closure([ty]).into_iter().find_map(|ty| self.changed.get(&ty.key))
    }
}
