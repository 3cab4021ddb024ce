//! What an instruction reads, packed into 32 bits.

use std::fmt;

use crate::{InstId, Slot, SymbolId, Var};

/// An input of an instruction. Any kind may stand wherever its type fits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Operand(u32);

/// An unpacked [`Operand`].
///
/// Constants are untyped bits, and the instruction says how to read them. An integer constant is
/// sign-extended from the type that it is used as. The only vector constant is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    None,
    /// The result of an instruction that comes earlier in the list and dominates this one.
    Value(InstId),
    /// What the variable holds at the moment when the reading instruction runs.
    Var(Var),
    /// A constant small enough to be stored in place.
    Small(i32),
    /// An entry of [`Function::constants`](crate::Function::constants).
    Constant(u32),
    /// The address of a stack slot.
    Slot(Slot),
    /// The address of data that this module defines, which is therefore close to the code.
    NearSymbol(SymbolId),
    /// The address of a function, a label, or data that may be anywhere.
    Symbol(SymbolId),
}

const TAG_BITS: u32 = 3;

impl Operand {
    pub const NONE: Self = Self(0);
    pub const ZERO: Self = Self::small(0);
    pub const ONE: Self = Self::small(1);
    /// Indices, and the magnitudes of small constants, are below this.
    pub const LIMIT: u32 = 1 << (31 - TAG_BITS);

    #[inline]
    const fn pack(tag: u32, payload: u32) -> Self {
        Self(payload << TAG_BITS | tag)
    }

    #[inline]
    pub const fn value(inst: InstId) -> Self {
        Self::pack(1, inst.0)
    }

    #[inline]
    pub const fn var(var: Var) -> Self {
        Self::pack(2, var.0)
    }

    #[inline]
    pub const fn small(value: i32) -> Self {
        debug_assert!(value.unsigned_abs() < Self::LIMIT);
        Self::pack(3, value as u32)
    }

    #[inline]
    pub const fn constant(index: u32) -> Self {
        Self::pack(4, index)
    }

    #[inline]
    pub const fn slot(slot: Slot) -> Self {
        Self::pack(5, slot.0)
    }

    #[inline]
    pub const fn near_symbol(symbol: SymbolId) -> Self {
        Self::pack(6, symbol.0)
    }

    #[inline]
    pub const fn symbol(symbol: SymbolId) -> Self {
        Self::pack(7, symbol.0)
    }

    #[inline]
    pub const fn kind(self) -> OperandKind {
        let payload = self.0 >> TAG_BITS;
        match self.0 & ((1 << TAG_BITS) - 1) {
            0 => OperandKind::None,
            1 => OperandKind::Value(InstId(payload)),
            2 => OperandKind::Var(Var(payload)),
            3 => OperandKind::Small(self.0 as i32 >> TAG_BITS),
            4 => OperandKind::Constant(payload),
            5 => OperandKind::Slot(Slot(payload)),
            6 => OperandKind::NearSymbol(SymbolId(payload)),
            _ => OperandKind::Symbol(SymbolId(payload)),
        }
    }

    #[inline]
    pub const fn is_none(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.kind().fmt(formatter)
    }
}
