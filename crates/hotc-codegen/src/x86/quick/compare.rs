//! Comparisons, and what is done with the flags: branches, truth values and selections.

use hotc_ir::{BinaryOp, Condition, Inst, Label, Operand, Type};

use super::Emitter;
use super::values::Place;
use crate::Helper;
use crate::register::RegSet;
use crate::x86::encoder::{Alu, Cc, IMUL, Opcode, Rm, Unary};
use crate::x86::registers::*;

/// How the flags say that a condition holds.
#[derive(Clone, Copy)]
pub enum Flags {
    When(Cc),
    /// Floats are equal if the zero flag is set, unless the parity flag tells of a NaN.
    FloatEqual,
    FloatNotEqual,
}

impl Flags {
    fn negated(self) -> Self {
        match self {
            Self::When(cc) => Self::When(cc.negated()),
            Self::FloatEqual => Self::FloatNotEqual,
            Self::FloatNotEqual => Self::FloatEqual,
        }
    }
}

/// The flags for a comparison of integers. Unless they `can_be_negative`, it is unsigned.
#[inline]
pub fn integer_cc(condition: Condition, can_be_negative: bool) -> Cc {
    const UNSIGNED: [Cc; 4] = [Cc::BELOW, Cc::BELOW_EQUAL, Cc::ABOVE, Cc::ABOVE_EQUAL];
    const SIGNED: [Cc; 4] = [Cc::LESS, Cc::LESS_EQUAL, Cc::GREATER, Cc::GREATER_EQUAL];
    const fn table([a, b, c, d]: [Cc; 4]) -> [Cc; 10] {
        let [e, f, g, h] = UNSIGNED;
        [Cc::EQUAL, Cc::NOT_EQUAL, a, b, c, d, e, f, g, h]
    }
    let table = if can_be_negative { &const { table(SIGNED) } } else { &const { table(UNSIGNED) } };
    table[condition as usize]
}

impl Emitter<'_> {
    /// Sets the flags by comparing two scalars.
    #[inline(always)]
    pub fn compare(&mut self, condition: Condition, ty: Type, a: Place, b: Place) -> Flags {
        match ty {
            Type::I32 | Type::I64 => Flags::When(self.compare_integers(condition, ty, a, b)),
            Type::I128 => Flags::When(self.compare_wide(condition, a.wide(), b.wide())),
            Type::F128 => Flags::When(self.compare_quads(condition, a, b)),
            _ => self.compare_floats(condition, ty, a, b),
        }
    }

    pub fn compare_integers(
        &mut self,
        mut condition: Condition,
        ty: Type,
        mut a: Place,
        mut b: Place,
    ) -> Cc {
        if matches!(a, Place::Imm(_)) {
            (a, b, condition) = (b, a, condition.swapped());
        }
        match (a, b, b.immediate()) {
            (Place::Reg(a), _, Some(0)) => self.asm.test(ty, a, a),
            (_, _, Some(b)) => {
                let a = self.in_rm(ty, a);
                self.asm.alu_immediate(Alu::Cmp, ty, a, b);
            }
            (Place::Mem(a), Place::Reg(b), _) => self.asm.alu_to_memory(Alu::Cmp, ty, a, b),
            _ => {
                let (a, b) = (self.in_register(ty, a), self.in_rm(ty, b));
                self.asm.alu(Alu::Cmp, ty, a, b);
            }
        }
        integer_cc(condition, true)
    }

    fn compare_floats(
        &mut self,
        mut condition: Condition,
        ty: Type,
        mut a: Place,
        mut b: Place,
    ) -> Flags {
        use Condition::*;
        // A NaN sets the flags as for "below", so the other four orders exchange their operands.
        if matches!(condition, Less | LessEqual | Above | AboveEqual) {
            (a, b, condition) = (b, a, condition.swapped());
        }
        if ty == Type::F80 {
            self.x87_compare(a.wide(), b.wide());
        } else {
            let (a, b) = (self.in_register(ty, a), self.in_rm(ty, b));
            let ucomis = if ty == Type::F32 {
                const { Opcode::new(0x0f_2e) }
            } else {
                const { Opcode::new(0x66_0f_2e) }
            };
            self.asm.sse(ucomis, ty, a, b);
        }
        match condition {
            Equal => Flags::FloatEqual,
            NotEqual => Flags::FloatNotEqual,
            _ => Flags::When(integer_cc(condition, false)),
        }
    }

    /// Each helper returns a number with the sign of `a - b`. They differ in the sign for a NaN.
    fn compare_quads(&mut self, condition: Condition, a: Place, b: Place) -> Cc {
        use Condition::*;
        let (helper, sign) = match condition {
            Equal | NotEqual => (Helper::EqualF128, condition),
            Less | LessEqual => (Helper::LessF128, condition),
            Greater | GreaterEqual => (Helper::GreaterF128, condition),
            Below => (Helper::GreaterF128, Less),
            BelowEqual => (Helper::GreaterF128, LessEqual),
            Above => (Helper::LessF128, Greater),
            AboveEqual => (Helper::LessF128, GreaterEqual),
        };
        // A branch may follow, whose target needs registers that the next instruction does not.
        self.claim(crate::x86::sysv::CALLER_SAVED);
        self.call_helper(helper, &[(Type::F128, a), (Type::F128, b)]);
        self.asm.test(Type::I32, RAX, RAX);
        self.locked = RegSet::EMPTY;
        integer_cc(sign, true)
    }

    /// Ends the instruction with a jump that is taken if the flags say so.
    #[inline]
    pub fn branch(&mut self, flags: Flags, target: Label) {
        self.end_instruction();
        match flags {
            Flags::When(cc) => self.asm.jump_if(cc, target),
            Flags::FloatNotEqual => {
                self.asm.jump_if(Cc::NOT_EQUAL, target);
                self.asm.jump_if(Cc::PARITY, target);
            }
            Flags::FloatEqual => {
                let unordered = self.asm.new_label();
                self.asm.jump_if(Cc::PARITY, unordered);
                self.asm.jump_if(Cc::EQUAL, target);
                self.asm.bind(unordered);
            }
        }
    }

    /// If the result of the instruction `distance` after this one only decides a branch by being
    /// zero or not: whether zero takes the branch, and its target.
    #[inline]
    pub fn zero_branch(&self, distance: usize) -> Option<(bool, Label)> {
        use Condition::{Equal, NotEqual};
        match *self.only_user(distance)? {
            Inst::Branch {
                condition: condition @ (Equal | NotEqual),
                b: Operand::ZERO,
                target,
                ..
            } => Some((condition == Equal, target)),
            _ => None,
        }
    }

    /// Makes the result 1 if the flags say so and else 0, or takes the branch that this decides.
    pub fn define_truth(&mut self, flags: Flags) {
        if let Some((if_zero, target)) = self.zero_branch(0) {
            self.absorb_next();
            return self.branch(if if_zero { flags.negated() } else { flags }, target);
        }
        let to = self.result(Type::I32);
        match flags {
            Flags::When(cc) => self.asm.set_if(cc, to),
            Flags::FloatEqual | Flags::FloatNotEqual => {
                let (zero, parity, op) = match flags {
                    Flags::FloatEqual => (Cc::EQUAL, Cc::PARITY.negated(), Alu::And),
                    _ => (Cc::NOT_EQUAL, Cc::PARITY, Alu::Or),
                };
                let other = self.scratch(Type::I32);
                self.asm.set_if(zero, to);
                self.asm.set_if(parity, other);
                self.asm.alu(op, Type::U8, to, other);
            }
        }
        self.asm.load(Type::U8, to, to);
    }

    pub fn overflows(&mut self, op: BinaryOp, signed: bool, ty: Type, a: Place, b: Place) {
        let mut cc = if signed { Cc::OVERFLOW } else { Cc::BELOW };
        if op == BinaryOp::Mul && !signed {
            self.multiply_to_pair(Unary::Mul, ty, a, b);
            cc = Cc::OVERFLOW;
        } else {
            let (a, b) = (self.copy_to_scratch(ty, a), self.in_rm(ty, b));
            match op {
                BinaryOp::Mul => self.asm.op(IMUL, ty, a, b),
                BinaryOp::Add => self.asm.alu(Alu::Add, ty, a, b),
                _ => self.asm.alu(Alu::Sub, ty, a, b),
            }
        }
        self.define_truth(Flags::When(cc));
    }

    /// Makes one of two operands the result, by the flags.
    pub fn select(&mut self, mut cc: Cc, ty: Type, if_true: Operand, if_false: Operand) {
        let (mut chosen, mut other) = (self.place(ty, if_true), self.place(ty, if_false));
        if matches!(chosen, Place::Imm(_)) {
            (chosen, other, cc) = (other, chosen, cc.negated());
        }
        let mut chosen = match chosen {
            Place::Imm(value) => {
                let register = self.scratch(ty);
                self.asm.load_immediate(ty, register, value);
                Rm::Reg(register)
            }
            _ => self.in_rm(ty, chosen),
        };
        let avoided = if matches!(other, Place::Reg(_) | Place::Mem(_)) {
            RegSet::EMPTY
        } else {
            chosen.registers()
        };
        let to = self.result_where(ty, chosen.registers() | other.registers(), avoided);
        if chosen == Rm::Reg(to) {
            (chosen, other, cc) = (self.in_rm(ty, other), chosen.into(), cc.negated());
        }
        match other {
            Place::Imm(value) => self.asm.load_immediate(ty, to, value),
            _ => self.move_to(ty, to, other),
        }
        self.asm.move_if(cc, ty, to, chosen);
    }
}
