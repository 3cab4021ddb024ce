//! Encodes instructions.
//!
//! An instruction is an [`Opcode`], a register, and a register or memory operand. Its size is
//! given as an IR type. An immediate follows in a call of its own.

use hotc_ir::{SymbolId, Type};

pub use super::instructions::*;
use super::layout::Assembler;
use super::registers::{RBP, RSP};
use crate::register::{Reg, RegSet};
use crate::{Relocation, RelocationKind, Target};

/// An opcode, with its escape bytes and its mandatory prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode {
    code: u8,
    /// As VEX numbers them: none, 0F, 0F38, 0F3A.
    map: u8,
    /// As VEX numbers them: none, 66, F3, F2.
    prefix: u8,
    flags: u8,
}

/// A memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    pub offset: i32,
    symbol: SymbolId,
    base: u8,
    index: u8,
    shift: u8,
}

/// A register or a memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rm {
    Reg(Reg),
    Mem(Mem),
}

/// A condition of the flags, by its hardware number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cc(pub u8);

/// What stands in the register field of an instruction that the manual writes as `/number`, and
/// as `digit(0)` in a VEX prefix's register field when that is unused.
pub const fn digit(number: u8) -> Reg {
    Reg(16 + number)
}

const WIDE: u8 = 1;
const BYTE_RM: u8 = 2;

impl Opcode {
    /// From the bytes as the manual lists them, such as `0x66_0f_38_40`.
    pub const fn new(bytes: u32) -> Self {
        let (map, prefix) = match bytes >> 8 {
            escape if escape & 0xffff == 0x0f38 => (2, escape >> 16),
            escape if escape & 0xffff == 0x0f3a => (3, escape >> 16),
            escape if escape & 0xff == 0x0f => (1, escape >> 8),
            prefix => (0, prefix),
        };
        let prefix = match prefix {
            0x66 => 1,
            0xf3 => 2,
            0xf2 => 3,
            _ => 0,
        };
        Self { code: bytes as u8, map, prefix, flags: 0 }
    }

    /// With the W bit of REX or VEX set, if `is_wide`.
    #[inline]
    pub const fn wide_if(self, is_wide: bool) -> Self {
        Self { flags: self.flags | if is_wide { WIDE } else { 0 }, ..self }
    }

    /// Its second operand is a byte, whatever the size of the first.
    pub const fn with_byte_operand(self) -> Self {
        Self { flags: self.flags | BYTE_RM, ..self }
    }

    /// Whether it is one byte and no more.
    #[inline(always)]
    fn is_plain(self) -> bool {
        self.map | self.prefix | self.flags == 0
    }

    /// The opcode that is `distance` further on in its map.
    #[inline]
    pub const fn plus(self, distance: u8) -> Self {
        Self { code: self.code + distance, ..self }
    }
}

impl Mem {
    // These are in no set of registers, and lack the bit that goes in a REX prefix.
    const ABSENT: u8 = 0x40;
    const SYMBOL: u8 = 0x41;
    const POOL: u8 = 0x42;

    #[inline]
    const fn new(base: u8, offset: i32) -> Self {
        Self { offset, symbol: SymbolId(0), base, index: Self::ABSENT, shift: 0 }
    }

    #[inline]
    pub const fn at(base: Reg, offset: i32) -> Self {
        Self::new(base.0, offset)
    }

    #[inline]
    pub const fn frame(offset: i32) -> Self {
        Self::at(RBP, offset)
    }

    /// With no base.
    #[inline]
    pub const fn absolute(address: i32) -> Self {
        Self::new(Self::ABSENT, address)
    }

    /// At a symbol that is close to the code.
    #[inline]
    pub const fn near(symbol: SymbolId) -> Self {
        Self { symbol, ..Self::new(Self::SYMBOL, 0) }
    }

    /// In the constants that follow the function.
    pub(super) const fn pool(offset: i32) -> Self {
        Self::new(Self::POOL, offset)
    }

    /// Adds an index to an operand that has none and [is not relative](Self::is_relative).
    #[inline]
    pub fn indexed(self, index: Reg, shift: u8) -> Self {
        debug_assert!(!self.is_relative() && self.index().is_none() && index != RSP);
        Self { index: index.0, shift, ..self }
    }

    /// Adds a gather's vector of indices.
    pub fn gathered(self, indices: Reg, shift: u8) -> Self {
        Self { index: indices.0 & 15, shift, ..self }
    }

    #[inline]
    pub const fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }

    /// Whether it is relative to the instruction pointer.
    #[inline]
    pub fn is_relative(self) -> bool {
        matches!(self.base, Self::SYMBOL | Self::POOL)
    }

    #[inline]
    pub fn base(self) -> Option<Reg> {
        (self.base < 16).then_some(Reg(self.base))
    }

    /// The index and its shift.
    #[inline]
    pub fn index(self) -> Option<(Reg, u8)> {
        (self.index < 16).then_some((Reg(self.index), self.shift))
    }

    #[inline]
    pub fn registers(self) -> RegSet {
        RegSet(1u32.unbounded_shl(self.base.into()) | 1u32.unbounded_shl(self.index.into()))
    }

    /// The X and B bits of a REX prefix.
    #[inline]
    fn extension(self) -> u8 {
        (self.index >> 2 & 2) | (self.base >> 3 & 1)
    }
}

impl Rm {
    #[inline]
    pub fn registers(self) -> RegSet {
        match self {
            Self::Reg(register) => register.set(),
            Self::Mem(memory) => memory.registers(),
        }
    }
}

impl From<Reg> for Rm {
    #[inline]
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

impl From<Mem> for Rm {
    #[inline]
    fn from(memory: Mem) -> Self {
        Self::Mem(memory)
    }
}

impl Cc {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const ABOVE_EQUAL: Self = Self(3);
    pub const EQUAL: Self = Self(4);
    pub const NOT_EQUAL: Self = Self(5);
    pub const BELOW_EQUAL: Self = Self(6);
    pub const ABOVE: Self = Self(7);
    pub const SIGN: Self = Self(8);
    pub const PARITY: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const GREATER_EQUAL: Self = Self(13);
    pub const LESS_EQUAL: Self = Self(14);
    pub const GREATER: Self = Self(15);

    #[inline]
    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Up to eight bytes of an instruction, the first in the low bits.
#[derive(Clone, Copy)]
struct Bytes {
    bits: u64,
    len: usize,
}

impl Bytes {
    #[inline(always)]
    fn one(byte: u8) -> Self {
        Self { bits: byte.into(), len: 1 }
    }

    #[inline(always)]
    fn after(self, byte: u8) -> Self {
        Self { bits: self.bits << 8 | u64::from(byte), len: self.len + 1 }
    }

    #[inline(always)]
    fn then(self, byte: u8) -> Self {
        Self { bits: self.bits | u64::from(byte) << (self.len * 8), len: self.len + 1 }
    }
}

/// An instruction up to its opcode. `extension` is the X and B bits, or 0x40 to force a REX prefix.
#[inline(always)]
fn legacy_head(opcode: Opcode, ty: Type, reg: Reg, extension: u8) -> Bytes {
    let mut rex = extension | (reg.0 & 8) >> 1;
    if opcode.is_plain() && matches!(ty, Type::I32 | Type::I64) {
        rex |= u8::from(ty == Type::I64) << 3;
        let head = Bytes::one(opcode.code);
        return if rex == 0 { head } else { head.after(0x40 | rex) };
    }
    rex |= u8::from(ty == Type::I64 || opcode.flags & WIDE != 0) << 3;
    let mut head = Bytes::one(opcode.code);
    if matches!(ty, Type::I8 | Type::U8) {
        head.bits &= !1;
        rex |= forced_for_byte(reg);
    }
    if opcode.map != 0 {
        if opcode.map > 1 {
            head = head.after(0x34 + 2 * opcode.map);
        }
        head = head.after(0x0f);
    }
    if rex != 0 {
        head = head.after(0x40 | rex);
    }
    if opcode.prefix != 0 {
        head = head.after([0, 0x66, 0xf3, 0xf2][usize::from(opcode.prefix & 3)]);
    }
    if matches!(ty, Type::I16 | Type::U16) {
        head = head.after(0x66);
    }
    head
}

/// Without a REX prefix, the byte registers 4 to 7 are `ah` and its kin.
#[inline(always)]
fn forced_for_byte(register: Reg) -> u8 {
    if register.0 >> 2 == 1 { 0x40 } else { 0 }
}

#[inline(always)]
fn vex_head(opcode: Opcode, is_256: bool, reg: Reg, other: Reg, extension: u8) -> Bytes {
    let tail = (!other.0 & 15) << 3 | u8::from(is_256) << 2 | opcode.prefix;
    let is_wide = opcode.flags & WIDE != 0;
    let head = Bytes::one(opcode.code);
    if opcode.map == 1 && extension == 0 && !is_wide {
        return head.after((!reg.0 & 8) << 4 | tail).after(0xc5);
    }
    let selectors = !((reg.0 & 8) >> 1 | extension) << 5 | opcode.map;
    head.after(u8::from(is_wide) << 7 | tail).after(selectors).after(0xc4)
}

impl Assembler {
    /// An instruction with no VEX prefix. `ty` is its size if it is an integer type; for a byte,
    /// the opcode loses its low bit. `reg` may be a [`digit`].
    #[inline(always)]
    pub fn op(&mut self, opcode: Opcode, ty: Type, reg: Reg, rm: impl Into<Rm>) {
        match rm.into() {
            Rm::Reg(rm) => self.op_register(opcode, ty, reg, rm),
            Rm::Mem(rm) => self.op_memory(opcode, ty, reg, rm),
        }
    }

    #[inline]
    pub(super) fn op_register(&mut self, opcode: Opcode, ty: Type, reg: Reg, rm: Reg) {
        let is_byte = matches!(ty, Type::I8 | Type::U8) || opcode.flags & BYTE_RM != 0;
        let extension = rm.0 >> 3 & 1 | if is_byte { forced_for_byte(rm) } else { 0 };
        self.end_with_register(legacy_head(opcode, ty, reg, extension), reg, rm);
    }

    #[inline]
    pub(super) fn op_memory(&mut self, opcode: Opcode, ty: Type, reg: Reg, rm: Mem) {
        self.end_with_memory(legacy_head(opcode, ty, reg, rm.extension()), reg, rm);
    }

    /// An instruction with a VEX prefix, whose own register field holds `other`.
    pub fn vex(&mut self, opcode: Opcode, is_256: bool, reg: Reg, other: Reg, rm: impl Into<Rm>) {
        match rm.into() {
            Rm::Reg(rm) => {
                self.end_with_register(vex_head(opcode, is_256, reg, other, rm.0 >> 3 & 1), reg, rm)
            }
            Rm::Mem(rm) => {
                self.end_with_memory(vex_head(opcode, is_256, reg, other, rm.extension()), reg, rm)
            }
        }
    }

    /// A float or vector instruction with two operands, in the encoding that the processor
    /// prefers. It works on 256 bits if `ty` has as many.
    #[inline]
    pub fn sse(&mut self, opcode: Opcode, ty: Type, reg: Reg, rm: impl Into<Rm>) {
        self.sse_either(opcode, ty, reg, digit(0), rm.into());
    }

    /// Like [`Self::sse`], for `to = first op rm`. Without VEX it starts by copying `first`, so
    /// `rm` must not then be `to` unless `first` is too.
    #[inline]
    pub fn sse3(&mut self, opcode: Opcode, ty: Type, to: Reg, first: Reg, rm: impl Into<Rm>) {
        if !self.uses_vex {
            self.copy(ty, to, first);
        }
        self.sse_either(opcode, ty, to, first, rm.into());
    }

    fn sse_either(&mut self, opcode: Opcode, ty: Type, reg: Reg, other: Reg, rm: Rm) {
        if self.uses_vex {
            self.vex(opcode, ty.size() == 32, reg, other, rm);
        } else {
            self.op(opcode, Type::F32, reg, rm);
        }
    }

    #[inline(always)]
    fn end_with_register(&mut self, head: Bytes, reg: Reg, rm: Reg) {
        let bytes = head.then(0xc0 | (reg.0 & 7) << 3 | rm.0 & 7);
        self.put(bytes.bits, bytes.len);
    }

    #[inline(always)]
    fn end_with_memory(&mut self, head: Bytes, reg: Reg, memory: Mem) {
        let field = (reg.0 & 7) << 3;
        let Mem { offset, base, index, shift, .. } = memory;
        if base >= 16 {
            return self.end_without_base(head, field, memory);
        }
        let (mode, offset_size) = match offset {
            0 if base & 7 != RBP.0 => (0x00, 0),
            -128..=127 => (0x40, 1),
            _ => (0x80, 4),
        };
        let bytes = if index == Mem::ABSENT && base & 7 != RSP.0 {
            head.then(mode | field | base & 7)
        } else {
            let index = if index == Mem::ABSENT { RSP.0 } else { index & 7 };
            head.then(mode | field | 4).then(shift << 6 | index << 3 | base & 7)
        };
        self.put_two(bytes.bits, bytes.len, offset, offset_size);
    }

    #[inline(never)]
    fn end_without_base(&mut self, head: Bytes, field: u8, memory: Mem) {
        let Mem { offset, symbol, base, index, shift } = memory;
        if base == Mem::ABSENT {
            let index = if index == Mem::ABSENT { RSP.0 } else { index & 7 };
            let bytes = head.then(field | 4).then(shift << 6 | index << 3 | 5);
            return self.put_two(bytes.bits, bytes.len, offset, 4);
        }
        let bytes = head.then(field | 5);
        self.put(bytes.bits, bytes.len);
        if base == Mem::SYMBOL {
            self.relocated_field(RelocationKind::Near, Target::Symbol(symbol), offset);
        } else {
            self.pool_field(offset);
        }
    }

    /// The four bytes that end an instruction which refers to `target`.
    pub fn relocated_field(&mut self, kind: RelocationKind, target: Target, offset: i32) {
        let addend = offset.wrapping_sub(4);
        self.relocations.push(Relocation { offset: self.offset(), kind, target, addend });
        self.put(0, 4);
        self.relative_end = self.offset();
    }

    /// The immediate of the instruction just encoded: the low `size` bytes of `value`.
    #[inline]
    pub fn immediate(&mut self, value: i32, size: usize) {
        if self.relative_end == self.offset() {
            self.lengthen_relative_instruction(size as i32);
        }
        self.put(value as u64, size);
    }

    /// An instruction, such as `push`, whose opcode holds the register.
    #[inline(always)]
    pub fn op_with_register(&mut self, opcode: Opcode, ty: Type, register: Reg) {
        let head = legacy_head(opcode.plus(register.0 & 7), ty, digit(0), register.0 >> 3);
        self.put(head.bits, head.len);
    }
}
