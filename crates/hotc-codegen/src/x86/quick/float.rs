//! Arithmetic on the floats that live in vector registers: `F32`, `F64` and `F128`.

use hotc_ir::{BinaryOp, Type, UnaryOp};

use super::Emitter;
use super::values::Place;
use crate::Helper;
use crate::x86::encoder::{Opcode, XORPS};

const ANDPS: Opcode = Opcode::new(0x0f_54);

/// The scalar instruction with this last opcode byte, for an `F32` or an `F64`.
#[inline]
pub fn scalar_opcode(ty: Type, code: u8) -> Opcode {
    if ty == Type::F32 {
        const { Opcode::new(0xf3_0f_00) }
    } else {
        const { Opcode::new(0xf2_0f_00) }
    }
    .plus(code)
}

impl Emitter<'_> {
    pub fn float_binary(&mut self, op: BinaryOp, ty: Type, a: Place, b: Place) {
        let (code, helper) = match op {
            BinaryOp::Add => (0x58, Helper::AddF128),
            BinaryOp::Sub => (0x5c, Helper::SubF128),
            BinaryOp::Mul => (0x59, Helper::MulF128),
            _ => (0x5e, Helper::DivF128),
        };
        if ty == Type::F128 {
            self.call_helper(helper, &[(ty, a), (ty, b)]);
            return self.receive_scalar(ty);
        }
        self.sse_binary(scalar_opcode(ty, code), ty, op.is_commutative(), a, b);
    }

    /// Makes `a op b` the result, for a float or vector instruction whose operands are all `ty`s.
    pub fn sse_binary(
        &mut self,
        opcode: Opcode,
        ty: Type,
        is_commutative: bool,
        mut a: Place,
        mut b: Place,
    ) {
        if is_commutative && matches!(b, Place::Reg(_)) && !matches!(a, Place::Reg(_)) {
            (a, b) = (b, a);
        }
        if let (true, Place::Reg(a)) = (self.cpu.avx2, a) {
            let b = self.in_rm(ty, b);
            let to = self.result_over(ty, a.set() | b.registers());
            return self.asm.sse3(opcode, ty, to, a, b);
        }
        let (to, b) = self.two_address(ty, is_commutative, a, b);
        self.asm.sse3(opcode, ty, to, to, b);
    }

    pub fn float_unary(&mut self, op: UnaryOp, ty: Type, value: Place) {
        let to = self.result_over(ty, value.registers());
        let from = if let Place::Reg(from) = value {
            from
        } else {
            self.move_to(ty, to, value);
            to
        };
        let sign = 1u128 << (8 * ty.size() - 1);
        let (opcode, mask) = match op {
            UnaryOp::SquareRoot => {
                return self.asm.sse3(scalar_opcode(ty, 0x51), ty, to, from, from);
            }
            UnaryOp::Abs => (ANDPS, sign - 1),
            _ => (XORPS, sign),
        };
        let mask = self.asm.constant(&mask.to_le_bytes());
        self.asm.sse3(opcode, ty, to, from, mask);
    }
}
