//! Registers and sets of them, as the target-neutral passes see them.

use std::ops;

use hotc_ir::Type;

/// A machine register, by its number in a [`RegSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u32);

/// The kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    General,
    /// For floats and vectors.
    Vector,
}

/// What register allocation needs to know of a target. Arrays are indexed by [`Class`].
pub struct RegisterFile {
    /// The registers that may hold variables. The others are left to intermediate values.
    pub for_variables: [RegSet; 2],
    pub callee_saved: RegSet,
    /// The registers that the first arguments usually take, in order.
    pub arguments: [&'static [Reg]; 2],
    pub result: [Reg; 2],
    /// Holds the address of a function that is called indirectly.
    pub callee: Reg,
    /// Never allocated, so that its bit in a set of registers in use can mark a call.
    pub stack_pointer: Reg,
    /// Memory operations up to this size are not calls.
    pub max_inline_bytes: u32,
}

impl Class {
    /// The class that holds `ty`, or `None` if it lives in memory.
    #[inline]
    pub fn of(ty: Type) -> Option<Self> {
        match ty {
            _ if ty as u8 <= Type::I64 as u8 => Some(Self::General),
            Type::I128 | Type::F80 => None,
            _ => Some(Self::Vector),
        }
    }
}

impl Reg {
    #[inline]
    pub const fn set(self) -> RegSet {
        RegSet(1 << (self.0 & 31))
    }
}

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub const fn of(mut registers: &[Reg]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = registers {
            bits |= first.set().0;
            registers = rest;
        }
        Self(bits)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn contains(self, register: Reg) -> bool {
        self.meets(register.set())
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub fn last(self) -> Option<Reg> {
        self.0.checked_ilog2().map(|number| Reg(number as u8))
    }

    /// Those of the set that are `wanted`, or the whole set if none is.
    #[inline]
    pub fn preferring(self, wanted: Self) -> Self {
        if self.meets(wanted) { self & wanted } else { self }
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let first = self.first()?;
            self.0 &= self.0 - 1;
            Some(first)
        })
    }
}

impl ops::BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl ops::BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl ops::BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl ops::Sub for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
