//! The common instructions by name, each in its shortest encoding.

use hotc_ir::{SymbolId, Type};

use super::encoder::{Cc, Mem, Opcode, Rm, digit};
use super::layout::Assembler;
use super::registers::is_vector;
use crate::register::Reg;
use crate::{RelocationKind, Target};

/// The operations that share the encodings of `add`, by their hardware numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add,
    Or,
    Adc,
    Sbb,
    And,
    Sub,
    Xor,
    Cmp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Rol = 0,
    Shl = 4,
    Shr = 5,
    Sar = 7,
}

/// The operations with one explicit operand, by their hardware numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not = 2,
    Neg,
    Mul,
    Imul,
    Div,
    Idiv,
}

impl Assembler {
    /// An immediate for an operation of type `ty`.
    #[inline]
    fn full_immediate(&mut self, ty: Type, value: i32) {
        self.immediate(value, ty.size().min(4) as usize);
    }

    /// Copies between two registers of one class, unless they are the same.
    #[inline]
    pub fn copy(&mut self, ty: Type, to: Reg, from: Reg) {
        if to == from {
        } else if is_vector(to) {
            self.sse(MOVAPS, ty, to, from);
        } else {
            self.op_register(MOV, if ty == Type::I64 { ty } else { Type::I32 }, to, from);
        }
    }

    /// Reads a `ty` from memory or from a register of the same class, and extends a narrow one.
    #[inline]
    pub fn load(&mut self, ty: Type, to: Reg, from: impl Into<Rm>) {
        match (ty, from.into()) {
            (Type::I32 | Type::I64, Rm::Mem(from)) => self.op_memory(MOV, ty, to, from),
            (_, from) if ty.is_narrow() => self.extend(ty, Type::I32, to, from),
            (_, Rm::Reg(from)) => self.copy(ty, to, from),
            (_, from) => self.sse(vector_move(ty), ty, to, from),
        }
    }

    #[inline]
    pub fn store(&mut self, ty: Type, to: Mem, from: Reg) {
        if is_vector(from) {
            self.sse(vector_move(ty).plus(1), ty, from, to);
        } else {
            self.op_memory(MOV_TO, ty, from, to);
        }
    }

    #[inline]
    pub fn store_immediate(&mut self, ty: Type, to: Mem, value: i32) {
        self.op_memory(const { Opcode::new(0xc7) }, ty, digit(0), to);
        self.full_immediate(ty, value);
    }

    /// Extends a narrow integer as its type says, or an `I32` with its sign.
    pub fn extend(&mut self, from_type: Type, to_type: Type, to: Reg, from: Rm) {
        let (opcode, ty) = match from_type {
            Type::U8 => (const { Opcode::new(0x0f_b6).with_byte_operand() }, Type::I32),
            Type::I8 => (const { Opcode::new(0x0f_be).with_byte_operand() }, to_type),
            Type::U16 => (const { Opcode::new(0x0f_b7) }, Type::I32),
            Type::I16 => (const { Opcode::new(0x0f_bf) }, to_type),
            _ => (const { Opcode::new(0x63) }, to_type),
        };
        self.op(opcode, ty, to, from);
    }

    /// Sets a general register, and leaves the flags alone.
    #[inline]
    pub fn load_immediate(&mut self, ty: Type, to: Reg, value: i64) {
        const MOV_IMMEDIATE: Opcode = Opcode::new(0xb8);
        if ty != Type::I64 || u32::try_from(value).is_ok() {
            self.op_with_register(MOV_IMMEDIATE, Type::I32, to);
            self.put(value as u64, 4);
        } else if let Ok(value) = i32::try_from(value) {
            self.op_register(const { Opcode::new(0xc7) }, ty, digit(0), to);
            self.put(value as u64, 4);
        } else {
            self.op_with_register(MOV_IMMEDIATE, ty, to);
            self.put(value as u64, 8);
        }
    }

    /// Clears any register. For a general one this changes the flags.
    #[inline]
    pub fn zero(&mut self, register: Reg) {
        if is_vector(register) {
            self.sse3(XORPS, Type::F32, register, register, register);
        } else {
            self.alu(Alu::Xor, Type::I32, register, register);
        }
    }

    #[inline]
    pub fn lea(&mut self, ty: Type, to: Reg, address: Mem) {
        self.op_memory(const { Opcode::new(0x8d) }, ty, to, address);
    }

    /// Sets a register to the address of a symbol that may be anywhere.
    pub fn load_address(&mut self, to: Reg, symbol: SymbolId) {
        self.raw(&[0x48 | (to.0 & 8) >> 1, 0x8b, (to.0 & 7) << 3 | 5]);
        self.relocated_field(RelocationKind::LoadAddress, Target::Symbol(symbol), 0);
    }

    /// Compares where calls of `function` lead with the body that this is in.
    pub fn compare_body(&mut self, function: SymbolId) {
        self.raw(&[0x81, 0x3d]);
        self.relocated_field(RelocationKind::Body, Target::Symbol(function), 0);
        self.immediate(0, 4);
    }

    pub fn call(&mut self, target: Target) {
        self.raw(&[0xff, 0x15]);
        self.relocated_field(RelocationKind::Call, target, 0);
    }

    #[inline]
    pub fn alu(&mut self, op: Alu, ty: Type, to: Reg, from: impl Into<Rm>) {
        self.op(const { Opcode::new(0x03) }.plus(op as u8 * 8), ty, to, from);
    }

    #[inline]
    pub fn alu_to_memory(&mut self, op: Alu, ty: Type, to: Mem, from: Reg) {
        self.op_memory(const { Opcode::new(0x01) }.plus(op as u8 * 8), ty, from, to);
    }

    #[inline]
    pub fn alu_immediate(&mut self, op: Alu, ty: Type, to: impl Into<Rm>, value: i32) {
        let is_short = i8::try_from(value).is_ok() && ty.size() > 1;
        let opcode = const { Opcode::new(0x81) }.plus(if is_short { 2 } else { 0 });
        self.op(opcode, ty, digit(op as u8), to);
        self.full_immediate(if is_short { Type::I8 } else { ty }, value);
    }

    #[inline]
    pub fn test(&mut self, ty: Type, a: impl Into<Rm>, b: Reg) {
        self.op(const { Opcode::new(0x85) }, ty, b, a);
    }

    pub fn test_immediate(&mut self, ty: Type, a: impl Into<Rm>, mask: i32) {
        self.op(const { Opcode::new(0xf7) }, ty, digit(0), a);
        self.full_immediate(ty, mask);
    }

    pub fn unary(&mut self, op: Unary, ty: Type, operand: impl Into<Rm>) {
        self.op(const { Opcode::new(0xf7) }, ty, digit(op as u8), operand);
    }

    pub fn shift(&mut self, op: Shift, ty: Type, register: Reg, count: u32) {
        if count == 1 {
            self.op(const { Opcode::new(0xd1) }, ty, digit(op as u8), register);
        } else if count != 0 {
            self.op(const { Opcode::new(0xc1) }, ty, digit(op as u8), register);
            self.put(count.into(), 1);
        }
    }

    pub fn shift_by_cl(&mut self, op: Shift, ty: Type, register: Reg) {
        self.op(const { Opcode::new(0xd3) }, ty, digit(op as u8), register);
    }

    pub fn multiply_immediate(&mut self, ty: Type, to: Reg, from: impl Into<Rm>, factor: i32) {
        let is_short = i8::try_from(factor).is_ok();
        self.op(const { Opcode::new(0x69) }.plus(if is_short { 2 } else { 0 }), ty, to, from);
        self.immediate(factor, if is_short { 1 } else { 4 });
    }

    /// Sets the low byte of a register to whether the condition holds.
    pub fn set_if(&mut self, cc: Cc, to: Reg) {
        self.op(
            const { Opcode::new(0x0f_90).with_byte_operand() }.plus(cc.0),
            Type::I32,
            digit(0),
            to,
        );
    }

    pub fn move_if(&mut self, cc: Cc, ty: Type, to: Reg, from: impl Into<Rm>) {
        self.op(const { Opcode::new(0x0f_40) }.plus(cc.0), ty, to, from);
    }
}

pub const MOV: Opcode = Opcode::new(0x8b);
pub const MOV_TO: Opcode = Opcode::new(0x89);
pub const IMUL: Opcode = Opcode::new(0x0f_af);
pub const MOVAPS: Opcode = Opcode::new(0x0f_28);
pub const XORPS: Opcode = Opcode::new(0x0f_57);
/// From a general register to a vector one. With W it moves 64 bits.
pub const MOVD: Opcode = Opcode::new(0x66_0f_6e);
/// The other way, with the vector register in the register field all the same.
pub const MOVD_TO: Opcode = Opcode::new(0x66_0f_7e);

/// The load of a float or a vector, which may be unaligned. The store comes next in the map.
#[inline]
fn vector_move(ty: Type) -> Opcode {
    match ty {
        Type::F32 => const { Opcode::new(0xf3_0f_10) },
        Type::F64 => const { Opcode::new(0xf2_0f_10) },
        _ => const { Opcode::new(0x0f_10) },
    }
}
