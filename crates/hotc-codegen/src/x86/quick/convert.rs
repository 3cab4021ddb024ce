//! Conversions between scalar types.

use hotc_ir::{BinaryOp, Conversion, Inst, Operand, OperandKind, Type};

use super::Emitter;
use super::float::scalar_opcode;
use super::values::Place;
use crate::Helper;
use crate::register::Reg;
use crate::x86::encoder::{Alu, Cc, MOV, MOVD, MOVD_TO, Rm, Shift};

/// The helper that does a conversion which the processor cannot.
fn helper_for(conversion: Conversion, from: Type, to: Type) -> Option<Helper> {
    use Helper::*;
    use Type::*;
    let [signed, unsigned] = match (from, to) {
        (I128, F32) => [I128ToF32, U128ToF32],
        (I128, F64) => [I128ToF64, U128ToF64],
        (I128, F80) => [I128ToF80, U128ToF80],
        (I128, F128) => [I128ToF128, U128ToF128],
        (F32, I128) => [F32ToI128, F32ToU128],
        (F64, I128) => [F64ToI128, F64ToU128],
        (F80, I128) => [F80ToI128, F80ToU128],
        (F128, I128) => [F128ToI128, F128ToU128],
        (I32, F128) => [I32ToF128, U32ToF128],
        (I64, F128) => [I64ToF128, U64ToF128],
        (F128, I32) => [F128ToI32, F128ToU32],
        (F128, I64) => [F128ToI64, F128ToU64],
        (F32, F128) => [F32ToF128; 2],
        (F64, F128) => [F64ToF128; 2],
        (F80, F128) => [F80ToF128; 2],
        (F128, F32) => [F128ToF32; 2],
        (F128, F64) => [F128ToF64; 2],
        (F128, F80) => [F128ToF80; 2],
        _ => return None,
    };
    let is_unsigned =
        matches!(conversion, Conversion::UnsignedToFloat | Conversion::FloatToUnsigned);
    Some(if is_unsigned { unsigned } else { signed })
}

impl Emitter<'_> {
    pub fn convert(&mut self, conversion: Conversion, from: Type, to: Type, value: Place) {
        use Conversion::*;
        match conversion {
            SignExtend | ZeroExtend if to == Type::I128 => {
                self.extend_to_wide(conversion, from, value)
            }
            SignExtend | ZeroExtend => {
                let register = self.result_over(to.widened(), value.registers());
                self.extend(conversion, from, to.widened(), register, value);
            }
            Truncate => match value {
                Place::Imm(value) => self.copy_value(to, Place::Imm((value as i32).into())),
                _ => self.copy_value(to, value),
            },
            Bits => self.reinterpret(from, to, value),
            _ if from == to => self.copy_value(to, value),
            _ if let Some(helper) = helper_for(conversion, from, to) => {
                self.call_helper(helper, &[(from, value)]);
                self.receive_scalar(to);
            }
            _ if to == Type::F80 => self.convert_to_x87(conversion, from, value),
            _ if from == Type::F80 => self.convert_from_x87(conversion, to, value.wide()),
            SignedToFloat | UnsignedToFloat => {
                self.integer_to_float(conversion == SignedToFloat, from, to, value)
            }
            FloatToSigned | FloatToUnsigned => {
                self.float_to_integer(conversion == FloatToSigned, from, to, value)
            }
            FloatToFloat => {
                let register = self.result_over(to, value.registers());
                let source = if let Place::Reg(source) = value {
                    source
                } else {
                    self.move_to(from, register, value);
                    register
                };
                self.asm.sse3(scalar_opcode(from, 0x5a), to, register, source, source);
            }
        }
    }

    /// Whether this widens an `I32` whose register already holds the result. An instruction that
    /// computes 32 bits clears the upper half.
    #[inline]
    pub fn is_extended(
        &self,
        conversion: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> bool {
        use BinaryOp::*;
        let (Type::I32, Type::I64, OperandKind::Value(value)) = (from, to, value.kind()) else {
            return false;
        };
        let constant = |operand| self.function.constant(operand).unwrap_or(i128::MIN);
        match self.function.insts[value] {
            Inst::Load { ty: Type::U8 | Type::U16, .. } => true,
            Inst::Binary { op: And, b, .. } if constant(b) >= 0 => true,
            Inst::Binary { op: UnsignedShiftRight, b, .. } => (1..32).contains(&constant(b)),
            Inst::Binary { op: Add | Sub | And | Or | Xor, .. } => {
                conversion == Conversion::ZeroExtend
            }
            _ => false,
        }
    }

    /// Sets a register to the low bits of `value` that `from` names, extended.
    pub fn extend(
        &mut self,
        conversion: Conversion,
        from: Type,
        to: Type,
        register: Reg,
        value: Place,
    ) {
        let value = match value {
            Place::Reg(value) => Rm::Reg(value),
            Place::Mem(value) => Rm::Mem(value),
            _ => {
                self.move_to(from.widened(), register, value);
                Rm::Reg(register)
            }
        };
        let from = match (from.size(), conversion == Conversion::SignExtend) {
            (1, true) => Type::I8,
            (1, false) => Type::U8,
            (2, true) => Type::I16,
            (2, false) => Type::U16,
            (4, true) => Type::I32,
            _ => return self.asm.op(MOV, from, register, value),
        };
        self.asm.extend(from, to, register, value);
    }

    fn reinterpret(&mut self, from: Type, to: Type, value: Place) {
        if matches!(value, Place::Mem(_) | Place::Imm(0)) {
            return self.copy_value(to, value);
        }
        let value = self.in_register(from, value);
        let register = self.result(to);
        let is_wide = to.size() == 8;
        match to.is_float() {
            true => self.asm.sse(MOVD.wide_if(is_wide), to, register, value),
            false => self.asm.sse(MOVD_TO.wide_if(is_wide), from, value, register),
        }
    }

    fn integer_to_float(&mut self, is_signed: bool, from: Type, to: Type, value: Place) {
        let convert = scalar_opcode(to, 0x2a).wide_if(from == Type::I64 || !is_signed);
        let value = if is_signed {
            self.in_rm(from, value)
        } else {
            let copy = self.scratch(Type::I64);
            self.extend(Conversion::ZeroExtend, from, Type::I64, copy, value);
            Rm::Reg(copy)
        };
        let register = self.result(to);
        // The instruction keeps the rest of the register, and so would wait for it.
        self.asm.zero(register);
        self.asm.sse3(convert, to, register, register, value);
        if let (false, Type::I64, Rm::Reg(value)) = (is_signed, from, value) {
            // Half of a large number fits. Keeping its last bit keeps the rounding right.
            let (half, done) = (self.scratch(from), self.asm.new_label());
            self.asm.test(from, value, value);
            self.asm.jump_if(Cc::SIGN.negated(), done);
            self.shift_to(Shift::Shr, from, half, Place::Reg(value), 1);
            self.asm.alu_immediate(Alu::And, Type::I32, value, 1);
            self.asm.alu(Alu::Or, from, half, value);
            self.asm.sse3(convert, to, register, register, half);
            self.asm.sse3(scalar_opcode(to, 0x58), to, register, register, register);
            self.asm.bind(done);
        }
    }

    fn float_to_integer(&mut self, is_signed: bool, from: Type, to: Type, value: Place) {
        let truncate = scalar_opcode(from, 0x2c).wide_if(to == Type::I64 || !is_signed);
        if is_signed || to == Type::I32 {
            let value = self.in_rm(from, value);
            let register = self.result(to);
            return self.asm.sse(truncate, from, register, value);
        }
        let value = self.copy_to_scratch(from, value);
        let (register, rest) = (self.result(to), self.scratch(to));
        let top: i128 = if from == Type::F32 {
            2f32.powi(63).to_bits().into()
        } else {
            2f64.powi(63).to_bits().into()
        };
        let top = self.constant(from, top);
        self.asm.sse(truncate, from, register, value);
        self.asm.sse3(scalar_opcode(from, 0x5c), from, value, value, top);
        self.asm.sse(truncate, from, rest, value);
        self.add_rest_if_overflowed(register, rest.into());
    }

    /// Finishes a conversion to an unsigned `I64`, given the signed conversions of the number and
    /// of the number less 2^63. The first is 2^63 if it overflowed.
    pub fn add_rest_if_overflowed(&mut self, register: Reg, rest: Rm) {
        let mask = self.scratch(Type::I64);
        self.shift_to(Shift::Sar, Type::I64, mask, Place::Reg(register), 63);
        self.asm.alu(Alu::And, Type::I64, mask, rest);
        self.asm.alu(Alu::Or, Type::I64, register, mask);
    }
}
