//! Division and remainder of `I32`s and `I64`s. A constant divisor becomes a multiplication by
//! its scaled reciprocal, after Granlund and Montgomery.

use hotc_ir::{BinaryOp, Type};

use super::Emitter;
use super::integer::width;
use super::values::Place;
use crate::x86::encoder::{Alu, IMUL, Rm, Shift, Unary};
use crate::x86::registers::*;

impl Emitter<'_> {
    pub fn divide(&mut self, op: BinaryOp, ty: Type, a: Place, b: Place) {
        let is_signed = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        let is_remainder = matches!(op, BinaryOp::Rem | BinaryOp::UnsignedRem);
        // An unsigned divisor with its top bit set is rare, and is left to the processor.
        if let Place::Imm(divisor) = b
            && (divisor > 0 || is_signed && divisor < 0)
        {
            return self.divide_by_constant(is_signed, is_remainder, ty, a, divisor);
        }
        let b = self.use_rax_and_rdx(ty, b, a);
        self.move_to(ty, RAX, a);
        if is_signed {
            self.asm.raw(if ty == Type::I64 { &[0x48, 0x99] } else { &[0x99] }); // cqo or cdq
        } else {
            self.asm.zero(RDX);
        }
        self.asm.unary(if is_signed { Unary::Idiv } else { Unary::Div }, ty, b);
        self.define(ty, if is_remainder { RDX } else { RAX });
    }

    fn divide_by_constant(
        &mut self,
        is_signed: bool,
        is_remainder: bool,
        ty: Type,
        a: Place,
        divisor: i64,
    ) {
        let magnitude = divisor.unsigned_abs();
        if !is_signed && magnitude.is_power_of_two() {
            return match is_remainder {
                true => self.binary(BinaryOp::And, ty, a, Place::Imm(divisor - 1)),
                false => self.shift(Shift::Shr, ty, a, Place::Imm(magnitude.ilog2().into())),
            };
        }
        // Each way leaves the quotient by the magnitude in `rdx`.
        let a = self.use_rax_and_rdx(ty, a, a);
        match (is_signed, magnitude.is_power_of_two()) {
            (true, true) => self.signed_shift_quotient(ty, a, magnitude.ilog2()),
            (true, false) => self.signed_quotient(ty, a, magnitude),
            (false, _) => self.unsigned_quotient(ty, a, magnitude),
        }
        if is_remainder {
            self.multiply_rdx(ty, magnitude);
            let to = self.result_where(ty, a.registers() | RAX.set(), RDX.set());
            self.asm.load(ty, to, a);
            return self.asm.alu(Alu::Sub, ty, to, RDX);
        }
        if divisor < 0 {
            self.asm.unary(Unary::Neg, ty, RDX);
        }
        self.define(ty, RDX);
    }

    /// Multiplies `rdx` by a constant, and may spoil `rax`.
    fn multiply_rdx(&mut self, ty: Type, factor: u64) {
        match i32::try_from(factor) {
            _ if factor.is_power_of_two() => self.asm.shift(Shift::Shl, ty, RDX, factor.ilog2()),
            Ok(factor) => self.multiply_by(ty, RDX, Rm::Reg(RDX), factor),
            Err(_) => {
                self.asm.load_immediate(Type::I64, RAX, factor as i64);
                self.asm.op(IMUL, ty, RDX, RAX);
            }
        }
    }

    /// A shift rounds down, so a negative dividend first gains the divisor less one.
    fn signed_shift_quotient(&mut self, ty: Type, a: Rm, log: u32) {
        self.asm.load(ty, RDX, a);
        if log != 0 {
            self.asm.shift(Shift::Sar, ty, RDX, if log == 1 { 0 } else { width(ty) - 1 });
            self.asm.shift(Shift::Shr, ty, RDX, width(ty) - log);
            self.asm.alu(Alu::Add, ty, RDX, a);
            self.asm.shift(Shift::Sar, ty, RDX, log);
        }
    }

    fn signed_quotient(&mut self, ty: Type, a: Rm, divisor: u64) {
        let log = divisor.ilog2();
        let factor = reciprocal(divisor, width(ty) + log) as u64;
        if ty == Type::I32 {
            self.asm.extend(Type::I32, Type::I64, RDX, a);
            self.multiply_rdx(Type::I64, factor);
            self.asm.shift(Shift::Sar, Type::I64, RDX, 32 + log);
        } else {
            // The factor has its top bit set, so `imul` takes it for 2^64 less than it is.
            self.asm.load_immediate(ty, RAX, factor as i64);
            self.asm.unary(Unary::Imul, ty, a);
            self.asm.alu(Alu::Add, ty, RDX, a);
            self.asm.shift(Shift::Sar, ty, RDX, log);
        }
        self.shift_to(Shift::Sar, ty, RAX, a.into(), width(ty) - 1);
        self.asm.alu(Alu::Sub, ty, RDX, RAX);
    }

    fn unsigned_quotient(&mut self, ty: Type, a: Rm, divisor: u64) {
        let log = divisor.ilog2();
        let scale = width(ty) + log;
        let factor = reciprocal(divisor, scale);
        if factor * u128::from(divisor) - (1 << scale) <= 1 << log {
            return self.high_product(ty, a, factor as u64, log);
        }
        // The factor needs one more bit than a register has. That bit adds the dividend itself.
        let factor = reciprocal(divisor, scale + 1) - (1 << width(ty));
        self.high_product(ty, a, factor as u64, 0);
        self.asm.load(ty, RAX, a);
        self.asm.alu(Alu::Sub, ty, RAX, RDX);
        self.asm.shift(Shift::Shr, ty, RAX, 1);
        self.asm.alu(Alu::Add, ty, RDX, RAX);
        self.asm.shift(Shift::Shr, ty, RDX, log);
    }

    /// Sets `rdx` to the upper half of an unsigned product, shifted right.
    fn high_product(&mut self, ty: Type, a: Rm, factor: u64, shift: u32) {
        if ty == Type::I32 {
            self.asm.load(ty, RDX, a);
            self.multiply_rdx(Type::I64, factor);
            self.asm.shift(Shift::Shr, Type::I64, RDX, 32 + shift);
        } else {
            self.asm.load_immediate(ty, RAX, factor as i64);
            self.asm.unary(Unary::Mul, ty, a);
            self.asm.shift(Shift::Shr, ty, RDX, shift);
        }
    }
}

/// `2^scale / divisor`, rounded up.
fn reciprocal(divisor: u64, scale: u32) -> u128 {
    (1u128 << scale).div_ceil(divisor.into())
}
