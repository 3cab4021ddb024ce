//! Arithmetic on `I32` and `I64`, apart from division. The upper half of an `I32`'s register may
//! hold anything.

use hotc_ir::{BinaryOp, Inst, Type, UnaryOp};

use super::Emitter;
use super::compare::Flags;
use super::values::Place;
use crate::register::{Reg, RegSet};
use crate::x86::encoder::{Alu, Cc, IMUL, Mem, Opcode, Rm, Shift, Unary, digit};
use crate::x86::registers::*;

#[inline]
pub fn alu_for(op: BinaryOp) -> Option<Alu> {
    match op {
        BinaryOp::Add => Some(Alu::Add),
        BinaryOp::Sub => Some(Alu::Sub),
        BinaryOp::And => Some(Alu::And),
        BinaryOp::Or => Some(Alu::Or),
        BinaryOp::Xor => Some(Alu::Xor),
        _ => None,
    }
}

#[inline]
pub fn width(ty: Type) -> u32 {
    if ty == Type::I64 { 64 } else { 32 }
}

impl Emitter<'_> {
    /// An operation on scalars of any type.
    pub fn binary(&mut self, op: BinaryOp, ty: Type, mut a: Place, mut b: Place) {
        match ty {
            Type::I32 | Type::I64 => {}
            Type::I128 => return self.wide_binary(op, a, b),
            Type::F80 => return self.x87_binary(op, a.wide(), b.wide()),
            _ => return self.float_binary(op, ty, a, b),
        }
        if matches!(a, Place::Imm(_)) && op.is_commutative() {
            (a, b) = (b, a);
        }
        match (op, alu_for(op)) {
            (_, Some(alu)) => self.arithmetic(alu, ty, a, b),
            (BinaryOp::Mul, _) => self.multiply(ty, a, b),
            (BinaryOp::ShiftLeft, _) => self.shift(Shift::Shl, ty, a, b),
            (BinaryOp::ShiftRight, _) => self.shift(Shift::Sar, ty, a, b),
            (BinaryOp::UnsignedShiftRight, _) => self.shift(Shift::Shr, ty, a, b),
            (BinaryOp::RotateLeft, _) => self.shift(Shift::Rol, ty, a, b),
            _ => self.divide(op, ty, a, b),
        }
    }

    #[inline(always)]
    fn arithmetic(&mut self, op: Alu, ty: Type, a: Place, b: Place) {
        if op == Alu::And
            && let Some((if_zero, target)) = self.zero_branch(0)
        {
            self.test_bits(ty, a, b);
            self.absorb_next();
            return self
                .branch(Flags::When(if if_zero { Cc::EQUAL } else { Cc::NOT_EQUAL }), target);
        }
        if let Place::Mem(memory) = a
            && self.is_stored_back(memory)
        {
            self.update_memory(op, ty, memory, b);
            return self.absorb_next();
        }
        if let Some(value) = b.immediate() {
            let to = self.result_over(ty, a.registers());
            return self.arithmetic_immediate(op, ty, to, a, value);
        }
        if let (Alu::Add, Place::Reg(a), Place::Reg(b)) = (op, a, b) {
            return match self.result_over(ty, a.set() | b.set()) {
                to if to == a => self.asm.alu(op, ty, to, b),
                to if to == b => self.asm.alu(op, ty, to, a),
                to => self.asm.lea(ty, to, Mem::at(a, 0).indexed(b, 0)),
            };
        }
        let (to, b) = self.two_address(ty, op != Alu::Sub, a, b);
        self.asm.alu(op, ty, to, b);
    }

    /// Whether the result only goes to the variable whose home is `memory`.
    fn is_stored_back(&self, memory: Mem) -> bool {
        let Some(&Inst::Set { var, .. }) = self.only_user(0) else { return false };
        let home = self.analysis.variables[var.0 as usize].home;
        home.register().is_none() && Mem::frame(home.offset()) == memory
    }

    fn arithmetic_immediate(&mut self, op: Alu, ty: Type, to: Reg, a: Place, value: i32) {
        match (op, a, value) {
            (Alu::Add, Place::Reg(a), _) if a != to => self.asm.lea(ty, to, Mem::at(a, value)),
            (Alu::Sub, Place::Reg(a), _) if a != to && value != i32::MIN => {
                self.asm.lea(ty, to, Mem::at(a, -value))
            }
            (Alu::And, Place::Reg(_) | Place::Mem(_), 0xff) => self.move_to(Type::U8, to, a),
            (Alu::And, Place::Reg(_) | Place::Mem(_), 0xffff) => self.move_to(Type::U16, to, a),
            _ => {
                self.move_to(ty, to, a);
                self.asm.alu_immediate(
                    op,
                    if op == Alu::And && value >= 0 { Type::I32 } else { ty },
                    to,
                    value,
                );
            }
        }
    }

    fn test_bits(&mut self, ty: Type, a: Place, b: Place) {
        let a = self.in_rm(ty, a);
        match b.immediate() {
            Some(mask @ 0..=0xff) => self.asm.test_immediate(Type::U8, a, mask),
            Some(mask) => self.asm.test_immediate(ty, a, mask),
            None => {
                let b = self.in_register(ty, b);
                self.asm.test(ty, a, b);
            }
        }
    }

    /// Prepares `result op= other`: the result's register holds one operand, and the other is
    /// returned with it.
    pub fn two_address(
        &mut self,
        ty: Type,
        is_commutative: bool,
        mut a: Place,
        b: Place,
    ) -> (Reg, Rm) {
        let mut b = self.in_rm(ty, b);
        let to = match a {
            Place::Reg(_) | Place::Mem(_) if is_commutative => {
                self.result_over(ty, a.registers() | b.registers())
            }
            Place::Reg(first) => self.result_where(ty, first.set(), b.registers() - first.set()),
            _ => self.result_where(ty, a.registers(), b.registers()),
        };
        if a != Place::Reg(to) && b.registers().contains(to) {
            (a, b) = (b.into(), self.in_rm(ty, a));
        }
        self.move_to(ty, to, a);
        (to, b)
    }

    fn multiply(&mut self, ty: Type, a: Place, b: Place) {
        match b.immediate() {
            Some(factor @ 1..) if factor.count_ones() == 1 => {
                self.shift(Shift::Shl, ty, a, Place::Imm(factor.ilog2().into()))
            }
            Some(factor) => {
                let a = self.in_rm(ty, a);
                let to = self.result_over(ty, a.registers());
                self.multiply_by(ty, to, a, factor);
            }
            None => {
                let (to, b) = self.two_address(ty, true, a, b);
                self.asm.op(IMUL, ty, to, b);
            }
        }
    }

    pub fn multiply_by(&mut self, ty: Type, to: Reg, a: Rm, factor: i32) {
        match (a, factor) {
            (Rm::Reg(a), 3 | 5 | 9) => {
                self.asm.lea(ty, to, Mem::at(a, 0).indexed(a, factor.ilog2() as u8))
            }
            _ => self.asm.multiply_immediate(ty, to, a, factor),
        }
    }

    /// Leaves the whole product in `rdx:rax`.
    pub fn multiply_to_pair(&mut self, op: Unary, ty: Type, a: Place, b: Place) {
        let b = self.use_rax_and_rdx(ty, b, a);
        self.move_to(ty, RAX, a);
        self.asm.unary(op, ty, b);
    }

    /// Lets the instruction overwrite `rax` and `rdx`, and returns `operand` somewhere else. The
    /// `other` operand stays readable until then.
    pub fn use_rax_and_rdx(&mut self, ty: Type, operand: Place, other: Place) -> Rm {
        const PAIR: RegSet = RegSet::of(&[RAX, RDX]);
        self.clobber(PAIR);
        self.locked |= PAIR | other.registers();
        match operand.registers().meets(PAIR) {
            true => Rm::Reg(self.copy_to_scratch(ty, operand)),
            false => self.in_rm(ty, operand),
        }
    }

    pub fn shift(&mut self, op: Shift, ty: Type, value: Place, count: Place) {
        if let Place::Imm(count) = count {
            let count = count as u32 & (width(ty) - 1);
            let to = self.result_over(ty, value.registers());
            return self.shift_to(op, ty, to, value, count);
        }
        if self.cpu.bmi && op != Shift::Rol {
            let opcode = match op {
                Shift::Shl => const { Opcode::new(0x66_0f_38_f7) },
                Shift::Sar => const { Opcode::new(0xf3_0f_38_f7) },
                _ => const { Opcode::new(0xf2_0f_38_f7) },
            };
            let (value, count) = (self.in_rm(ty, value), self.in_register(Type::I32, count));
            let to = self.result_over(ty, value.registers() | count.set());
            return self.asm.vex(opcode.wide_if(ty == Type::I64), false, to, count, value);
        }
        if count != Place::Reg(RCX) {
            self.clobber(RCX.set());
        }
        self.locked |= RCX.set();
        let to = self.result_where(ty, value.registers(), RCX.set() | count.registers());
        self.move_to(ty, to, value);
        self.move_to(Type::I32, RCX, count);
        self.asm.shift_by_cl(op, ty, to);
    }

    /// Sets `to` to a value shifted by a constant.
    pub fn shift_to(&mut self, op: Shift, ty: Type, to: Reg, value: Place, count: u32) {
        match (op, value, count) {
            (Shift::Shl, Place::Reg(from), 1) => {
                self.asm.lea(ty, to, Mem::at(from, 0).indexed(from, 0))
            }
            (Shift::Rol, Place::Reg(from), 1..) if self.cpu.bmi && from != to => {
                let rorx = const { Opcode::new(0xf2_0f_3a_f0) }.wide_if(ty == Type::I64);
                self.asm.vex(rorx, false, to, digit(0), from);
                self.asm.immediate((width(ty) - count) as i32, 1);
            }
            _ => {
                self.move_to(ty, to, value);
                self.asm.shift(op, ty, to, count);
            }
        }
    }

    pub fn integer_unary(&mut self, op: UnaryOp, ty: Type, value: Place) {
        let to = self.result_over(ty, value.registers());
        self.move_to(ty, to, value);
        let bits = i64::from(width(ty));
        match op {
            UnaryOp::Not => self.asm.unary(Unary::Not, ty, to),
            UnaryOp::ByteSwap => self.asm.op_with_register(const { Opcode::new(0x0f_c8) }, ty, to),
            UnaryOp::CountOnes if self.cpu.popcnt => {
                self.asm.op(const { Opcode::new(0xf3_0f_b8) }, ty, to, to)
            }
            UnaryOp::CountOnes => self.count_ones(ty, to),
            UnaryOp::TrailingZeros if self.cpu.bmi => {
                self.asm.op(const { Opcode::new(0xf3_0f_bc) }, ty, to, to)
            }
            UnaryOp::TrailingZeros => self.scan_bits(const { Opcode::new(0x0f_bc) }, ty, to, bits),
            UnaryOp::LeadingZeros if self.cpu.lzcnt => {
                self.asm.op(const { Opcode::new(0xf3_0f_bd) }, ty, to, to)
            }
            UnaryOp::LeadingZeros => {
                self.scan_bits(const { Opcode::new(0x0f_bd) }, ty, to, 2 * bits - 1);
                self.asm.alu_immediate(Alu::Xor, ty, to, bits as i32 - 1);
            }
            UnaryOp::Negate | UnaryOp::Abs | UnaryOp::SquareRoot => {
                debug_assert_eq!(op, UnaryOp::Negate);
                self.asm.unary(Unary::Neg, ty, to)
            }
        }
    }

    /// `bsf` or `bsr`, with the answer that a zero is to get.
    fn scan_bits(&mut self, opcode: Opcode, ty: Type, register: Reg, for_zero: i64) {
        let for_zero = self.copy_to_scratch(ty, Place::Imm(for_zero));
        self.asm.op(opcode, ty, register, register);
        self.asm.move_if(Cc::EQUAL, ty, register, for_zero);
    }

    /// Adds up neighbouring bits, then pairs, then nibbles, and then all the bytes at once.
    fn count_ones(&mut self, ty: Type, register: Reg) {
        let other = self.scratch(ty);
        for (distance, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            let mask = self.asm.constant(&[mask; 8]);
            self.shift_to(Shift::Shr, ty, other, Place::Reg(register), distance);
            self.asm.alu(Alu::And, ty, other, mask);
            self.asm.alu(Alu::And, ty, register, mask);
            self.asm.alu(Alu::Add, ty, register, other);
        }
        let ones = self.asm.constant(&[1; 8]);
        self.asm.op(IMUL, ty, register, ones);
        self.asm.shift(Shift::Shr, ty, register, width(ty) - 8);
    }
}
