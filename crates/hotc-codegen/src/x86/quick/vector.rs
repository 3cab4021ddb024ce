//! Arithmetic and comparisons on vectors, and filling one with a scalar.

use hotc_ir::{AbiType, Argument, BinaryOp, Condition, Operand, Type};

use super::values::Place;
use super::{Emitter, Refusal};
use crate::register::Reg;
use crate::x86::encoder::{MOVD, Opcode, Rm};
use crate::x86::registers::is_vector;

pub const PCMPEQD: Opcode = Opcode::new(0x66_0f_76);
const PMULLD: Opcode = Opcode::new(0x66_0f_38_40);
const PMULUDQ: Opcode = Opcode::new(0x66_0f_f4);
const PSHUFD: Opcode = Opcode::new(0x66_0f_70);
const PUNPCKLBW: Opcode = Opcode::new(0x66_0f_60);
const PUNPCKLWD: Opcode = Opcode::new(0x66_0f_61);
const PUNPCKLDQ: Opcode = Opcode::new(0x66_0f_62);
const PXOR: Opcode = Opcode::new(0x66_0f_ef);

/// The instruction with this last opcode byte, for the lanes of `ty`.
fn packed(ty: Type, code: u8) -> Opcode {
    let is_single = ty.lane() == Type::F32;
    if is_single { const { Opcode::new(0x0f_00) } } else { const { Opcode::new(0x66_0f_00) } }
        .plus(code)
}

/// 0 for lanes of one byte, up to 3 for lanes of eight.
fn lane_rank(ty: Type) -> usize {
    ty.lane().size().ilog2() as usize
}

impl Emitter<'_> {
    pub fn vector_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Operand,
        b: Operand,
    ) -> Result<(), Refusal> {
        use BinaryOp::*;
        if !op.applies_to(ty) {
            return Err(format!("{ty:?} has no operation {op:?}"));
        }
        if op.is_shift() {
            return self.vector_shift(op, ty, a, b);
        }
        let (a, b) = (self.place(ty, a), self.place(ty, b));
        let opcode = match (op, ty.lane().is_float()) {
            (Add, true) => packed(ty, 0x58),
            (Sub, true) => packed(ty, 0x5c),
            (Mul, true) => packed(ty, 0x59),
            (And, true) => packed(ty, 0x54),
            (Or, true) => packed(ty, 0x56),
            (Xor, true) => packed(ty, 0x57),
            (_, true) => packed(ty, 0x5e),
            (Add, _) => packed(ty, [0xfc, 0xfd, 0xfe, 0xd4][lane_rank(ty)]),
            (Sub, _) => packed(ty, [0xf8, 0xf9, 0xfa, 0xfb][lane_rank(ty)]),
            (And, _) => packed(ty, 0xdb),
            (Or, _) => packed(ty, 0xeb),
            (Xor, _) => PXOR,
            _ if ty.lane() == Type::I16 => packed(ty, 0xd5),
            _ if self.cpu.sse4 || self.cpu.avx2 => PMULLD,
            _ => {
                self.multiply_in_pairs(ty, a, b);
                return Ok(());
            }
        };
        self.sse_binary(opcode, ty, op.is_commutative(), a, b);
        Ok(())
    }

    fn vector_shift(
        &mut self,
        op: BinaryOp,
        ty: Type,
        value: Operand,
        count: Operand,
    ) -> Result<(), Refusal> {
        let text = match (op, ty.lane()) {
            (BinaryOp::ShiftLeft, Type::I16) => "66 0F 71 /6 v=m,i | 66 0F F1 r=v,n",
            (BinaryOp::ShiftLeft, Type::I32) => "66 0F 72 /6 v=m,i | 66 0F F2 r=v,n",
            (BinaryOp::ShiftLeft, _) => "66 0F 73 /6 v=m,i | 66 0F F3 r=v,n",
            (BinaryOp::ShiftRight, Type::I16) => "66 0F 71 /4 v=m,i | 66 0F E1 r=v,n",
            (BinaryOp::ShiftRight, _) => "66 0F 72 /4 v=m,i | 66 0F E2 r=v,n",
            (_, Type::I16) => "66 0F 71 /2 v=m,i | 66 0F D1 r=v,n",
            (_, Type::I32) => "66 0F 72 /2 v=m,i | 66 0F D2 r=v,n",
            _ => "66 0F 73 /2 v=m,i | 66 0F D3 r=v,n",
        };
        let arguments = [(ty, value), (Type::I32, count)];
        let arguments = arguments.map(|(ty, value)| Argument { ty: AbiType::Scalar(ty), value });
        self.machine(text, &arguments, AbiType::Scalar(ty))
    }

    /// SSE2 multiplies only the even 32-bit lanes, so the odd ones take a turn there.
    fn multiply_in_pairs(&mut self, ty: Type, a: Place, b: Place) {
        let (even, other) = (self.copy_to_scratch(ty, a), self.copy_to_scratch(ty, b));
        let odd = self.scratch(ty);
        self.shuffle(odd, even, [1, 1, 3, 3]);
        self.asm.sse3(PMULUDQ, ty, even, even, other);
        self.shuffle(other, other, [1, 1, 3, 3]);
        self.asm.sse3(PMULUDQ, ty, odd, odd, other);
        self.shuffle(even, even, [0, 2, 0, 2]);
        self.shuffle(odd, odd, [0, 2, 0, 2]);
        self.asm.sse3(PUNPCKLDQ, ty, even, even, odd);
        self.define(ty, even);
    }

    fn shuffle(&mut self, to: Reg, from: impl Into<Rm>, [a, b, c, d]: [i32; 4]) {
        self.asm.sse(PSHUFD, Type::I32x4, to, from);
        self.asm.immediate(a | b << 2 | c << 4 | d << 6, 1);
    }

    pub fn vector_compare(
        &mut self,
        mut condition: Condition,
        ty: Type,
        a: Operand,
        b: Operand,
    ) -> Result<(), Refusal> {
        use Condition::*;
        if !condition.applies_to(ty) {
            return Err(format!("{ty:?} has no comparison {condition:?}"));
        }
        let (mut a, mut b) = (self.place(ty, a), self.place(ty, b));
        let is_float = ty.lane().is_float();
        // Floats have "less" and "less or equal". Integers have "greater", and so its opposite.
        if condition == GreaterEqual || condition == if is_float { Greater } else { Less } {
            (a, b, condition) = (b, a, condition.swapped());
        }
        let is_equality = matches!(condition, Equal | NotEqual);
        if is_float {
            self.sse_binary(packed(ty, 0xc2), ty, is_equality, a, b);
            let predicate = match condition {
                Equal => 0,
                Less => 1,
                LessEqual => 2,
                _ => 4,
            };
            self.asm.immediate(predicate, 1);
            return Ok(());
        }
        let opcode = packed(ty, if is_equality { 0x74 } else { 0x64 }).plus(lane_rank(ty) as u8);
        if matches!(condition, Equal | Greater) {
            self.sse_binary(opcode, ty, is_equality, a, b);
        } else {
            let (to, b) = self.two_address(ty, is_equality, a, b);
            self.asm.sse3(opcode, ty, to, to, b);
            let ones = self.asm.constant(&[0xff; 32][..ty.size() as usize]);
            self.asm.sse3(PXOR, ty, to, to, ones);
        }
        Ok(())
    }

    pub fn splat(&mut self, ty: Type, value: Operand) {
        let lane = ty.lane();
        if let Some(bits) = self.function.constant(value) {
            let bytes: [u8; 32] =
                std::array::from_fn(|at| bits.to_le_bytes()[at % lane.size() as usize]);
            let bytes = &bytes[..ty.size() as usize];
            let vector =
                if bits == 0 { Place::Imm(0) } else { Place::Mem(self.asm.constant(bytes)) };
            return self.copy_value(ty, vector);
        }

        let mut from = self.operand_rm(lane.widened(), value);
        let to = self.result_over(ty, from.registers());
        let is_ready = match from {
            Rm::Reg(register) => is_vector(register),
            Rm::Mem(_) => self.cpu.avx2,
        };
        if !is_ready {
            self.asm.sse(MOVD.wide_if(lane.size() == 8), Type::I32x4, to, from);
            from = to.into();
        }
        if self.cpu.avx2 {
            let broadcast =
                const { Opcode::new(0x66_0f_38_00) }.plus([0x78, 0x79, 0x58, 0x59][lane_rank(ty)]);
            return self.asm.sse(broadcast, ty, to, from);
        }
        for &doubling in [PUNPCKLBW, PUNPCKLWD].iter().skip(lane_rank(ty)) {
            self.asm.sse3(doubling, ty, to, to, to);
        }
        self.shuffle(to, from, if lane.size() == 8 { [0, 1, 0, 1] } else { [0; 4] });
    }
}
