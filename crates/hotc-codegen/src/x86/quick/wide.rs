//! `I128`, which lives in memory and is worked on in halves.

use hotc_ir::{BinaryOp, Condition, Conversion, Type, UnaryOp};

use super::Emitter;
use super::compare::integer_cc;
use super::values::Place;
use crate::Helper;
use crate::register::{Reg, RegSet};
use crate::x86::encoder::{Alu, Cc, IMUL, Mem, Opcode, Shift, Unary};
use crate::x86::registers::*;

const HALF: Type = Type::I64;

impl Emitter<'_> {
    pub fn load_pair(&mut self, low: Reg, high: Reg, from: Mem) {
        self.asm.load(HALF, low, from);
        self.asm.load(HALF, high, from.plus(8));
    }

    /// Makes two registers the result.
    pub fn define_pair(&mut self, low: Reg, high: Reg) {
        let to = self.wide_result(Type::I128);
        self.asm.store(HALF, to, low);
        self.asm.store(HALF, to.plus(8), high);
    }

    fn scratch_pair(&mut self, from: Mem) -> (Reg, Reg) {
        let (low, high) = (self.scratch(HALF), self.scratch(HALF));
        self.load_pair(low, high, from);
        (low, high)
    }

    pub fn extend_to_wide(&mut self, conversion: Conversion, from: Type, value: Place) {
        let (low, high) = (self.scratch(HALF), self.scratch(HALF));
        self.extend(conversion, from, HALF, low, value);
        match conversion {
            Conversion::SignExtend => self.shift_to(Shift::Sar, HALF, high, Place::Reg(low), 63),
            _ => self.asm.zero(high),
        }
        self.define_pair(low, high);
    }

    pub fn wide_unary(&mut self, op: UnaryOp, value: Place) {
        let (low, high) = self.scratch_pair(value.wide());
        self.asm.unary(Unary::Not, HALF, low);
        self.asm.unary(Unary::Not, HALF, high);
        if op == UnaryOp::Negate {
            self.asm.alu_immediate(Alu::Add, HALF, low, 1);
            self.asm.alu_immediate(Alu::Adc, HALF, high, 0);
        }
        self.define_pair(low, high);
    }

    pub fn wide_binary(&mut self, op: BinaryOp, a: Place, b: Place) {
        let helper = match op {
            BinaryOp::Add => return self.wide_arithmetic(Alu::Add, Alu::Adc, a, b),
            BinaryOp::Sub => return self.wide_arithmetic(Alu::Sub, Alu::Sbb, a, b),
            BinaryOp::And => return self.wide_arithmetic(Alu::And, Alu::And, a, b),
            BinaryOp::Or => return self.wide_arithmetic(Alu::Or, Alu::Or, a, b),
            BinaryOp::Xor => return self.wide_arithmetic(Alu::Xor, Alu::Xor, a, b),
            BinaryOp::Mul => return self.wide_multiply(a.wide(), b.wide()),
            BinaryOp::ShiftLeft | BinaryOp::RotateLeft => {
                return self.wide_shift(Shift::Shl, a.wide(), b);
            }
            BinaryOp::ShiftRight => return self.wide_shift(Shift::Sar, a.wide(), b),
            BinaryOp::UnsignedShiftRight => return self.wide_shift(Shift::Shr, a.wide(), b),
            BinaryOp::Div => Helper::DivI128,
            BinaryOp::UnsignedDiv => Helper::DivU128,
            BinaryOp::Rem => Helper::RemI128,
            BinaryOp::UnsignedRem => Helper::RemU128,
        };
        self.call_helper(helper, &[(Type::I128, a), (Type::I128, b)]);
        self.receive_scalar(Type::I128);
    }

    fn wide_arithmetic(&mut self, first: Alu, second: Alu, a: Place, b: Place) {
        let (low, high) = self.scratch_pair(a.wide());
        self.asm.alu(first, HALF, low, b.wide());
        self.asm.alu(second, HALF, high, b.wide().plus(8));
        self.define_pair(low, high);
    }

    fn wide_multiply(&mut self, a: Mem, b: Mem) {
        self.multiply_to_pair(Unary::Mul, HALF, Place::Mem(a), Place::Mem(b));
        let cross = self.scratch(HALF);
        for (low, high) in [(a, b.plus(8)), (b, a.plus(8))] {
            self.asm.load(HALF, cross, low);
            self.asm.op(IMUL, HALF, cross, high);
            self.asm.alu(Alu::Add, HALF, RDX, cross);
        }
        self.define_pair(RAX, RDX);
    }

    fn wide_shift(&mut self, op: Shift, value: Mem, count: Place) {
        self.clobber(RegSet::of(&[RAX, RDX, RCX]));
        // Bits move from one half into the other.
        let (from, into, double) = match op {
            Shift::Shl => (RAX, RDX, const { Opcode::new(0x0f_a4) }),
            _ => (RDX, RAX, const { Opcode::new(0x0f_ac) }),
        };
        let constant = count.immediate().map(|count| count as u32 & 127);
        if constant.is_none() {
            self.move_to(Type::I32, RCX, count);
        }
        self.load_pair(RAX, RDX, value);
        let done = self.asm.new_label();
        if let Some(count) = constant {
            if count < 64 {
                self.asm.op(double, HALF, from, into);
                self.asm.immediate(count as i32, 1);
            }
            self.asm.shift(op, HALF, from, count % 64);
        } else {
            self.asm.op(double.plus(1), HALF, from, into);
            self.asm.shift_by_cl(op, HALF, from);
            self.asm.test_immediate(Type::U8, RCX, 64);
            self.asm.jump_if(Cc::EQUAL, done);
        }
        if constant.is_none_or(|count| count >= 64) {
            self.asm.copy(HALF, into, from);
            match op {
                Shift::Sar => self.asm.shift(op, HALF, from, 63),
                _ => self.asm.zero(from),
            }
        }
        self.asm.bind(done);
        self.define_pair(RAX, RDX);
    }

    pub fn compare_wide(&mut self, mut condition: Condition, mut a: Mem, mut b: Mem) -> Cc {
        use Condition::*;
        // A subtraction with a borrow leaves no zero flag for the whole.
        if matches!(condition, Greater | LessEqual | Above | BelowEqual) {
            (a, b, condition) = (b, a, condition.swapped());
        }
        let (low, high) = self.scratch_pair(a);
        self.asm.alu(Alu::Sub, HALF, low, b);
        self.asm.alu(Alu::Sbb, HALF, high, b.plus(8));
        if matches!(condition, Equal | NotEqual) {
            self.asm.alu(Alu::Or, HALF, low, high);
        }
        integer_cc(condition, true)
    }
}
