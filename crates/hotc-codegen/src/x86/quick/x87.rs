//! `F80`, which lives in memory. The x87's stack is empty between instructions.

use hotc_ir::{BinaryOp, Conversion, Type, UnaryOp};

use super::Emitter;
use super::values::Place;
use crate::x86::encoder::{Alu, Cc, Mem, Opcode, digit};

/// The bits of the control word that make it round towards zero.
const TRUNCATE: i32 = 0xc00;

impl Emitter<'_> {
    /// An x87 instruction with a memory operand.
    fn x87(&mut self, (code, number): (u8, u8), memory: Mem) {
        self.asm.op(Opcode::new(code.into()), Type::I32, digit(number), memory);
    }

    /// Pushes a float or an `I64`.
    pub fn x87_push(&mut self, ty: Type, from: Mem) {
        let load = match ty {
            Type::F32 => (0xd9, 0),
            Type::F64 => (0xdd, 0),
            Type::F80 => (0xdb, 5),
            _ => (0xdf, 5),
        };
        self.x87(load, from);
    }

    pub fn x87_push_zero(&mut self) {
        self.asm.raw(&[0xd9, 0xee]);
    }

    /// Pops a float or an `I64`.
    pub fn x87_pop(&mut self, ty: Type, to: Mem) {
        let store = match ty {
            Type::F32 => (0xd9, 3),
            Type::F64 => (0xdd, 3),
            Type::F80 => (0xdb, 7),
            _ => (0xdf, 7),
        };
        self.x87(store, to);
    }

    /// Pops the result.
    pub fn x87_define(&mut self) {
        let to = self.wide_result(Type::F80);
        self.x87_pop(Type::F80, to);
    }

    pub fn x87_unary(&mut self, op: UnaryOp, value: Place) {
        self.x87_push(Type::F80, value.wide());
        self.asm.raw(&[0xd9, if op == UnaryOp::Abs { 0xe1 } else { 0xe0 }]); // fabs or fchs
        self.x87_define();
    }

    pub fn x87_binary(&mut self, op: BinaryOp, a: Mem, b: Mem) {
        self.x87_push(Type::F80, a);
        self.x87_push(Type::F80, b);
        let code = match op {
            BinaryOp::Add => 0xc1,
            BinaryOp::Mul => 0xc9,
            BinaryOp::Sub => 0xe9,
            _ => 0xf9,
        };
        self.asm.raw(&[0xde, code]);
        self.x87_define();
    }

    /// Sets the flags as `ucomisd` would.
    pub fn x87_compare(&mut self, a: Mem, b: Mem) {
        self.x87_push(Type::F80, b);
        self.x87_push(Type::F80, a);
        self.asm.raw(&[0xdf, 0xe9, 0xdd, 0xd8]); // fucomip st(1); fstp st(0)
    }

    pub fn convert_to_x87(&mut self, conversion: Conversion, from: Type, value: Place) {
        let memory = self.scratch_memory(Type::I64);
        if from.is_float() {
            self.store_to(from, memory, value);
            self.x87_push(from, memory);
            return self.x87_define();
        }
        let is_signed = conversion == Conversion::SignedToFloat;
        let extension = if is_signed { Conversion::SignExtend } else { Conversion::ZeroExtend };
        let register = self.scratch(Type::I64);
        self.extend(extension, from, Type::I64, register, value);
        self.asm.store(Type::I64, memory, register);
        self.x87_push(Type::I64, memory);
        if !is_signed && from == Type::I64 {
            let done = self.asm.new_label();
            self.asm.test(from, register, register);
            self.asm.jump_if(Cc::SIGN.negated(), done);
            self.x87_add(2f32.powi(64));
            self.asm.bind(done);
        }
        self.x87_define();
    }

    fn x87_add(&mut self, value: f32) {
        let value = self.asm.constant(&value.to_le_bytes());
        self.x87((0xd8, 0), value);
    }

    pub fn convert_from_x87(&mut self, conversion: Conversion, to: Type, value: Mem) {
        let memory = self.scratch_memory(Type::I64);
        self.x87_push(Type::F80, value);
        if to.is_float() {
            self.x87_pop(to, memory);
            return self.copy_value(to, Place::Mem(memory));
        }
        let (control, rest) = (self.scratch_memory(Type::I64), self.scratch_memory(Type::I64));
        let (save_control, load_control) = ((0xd9, 7), (0xd9, 5));
        self.x87(save_control, control);
        self.x87(save_control, control.plus(2));
        self.asm.alu_immediate(Alu::Or, Type::U8, control.plus(3), TRUNCATE >> 8);
        self.x87(load_control, control.plus(2));
        let is_signed = conversion == Conversion::FloatToSigned;
        if is_signed && to == Type::I32 {
            self.x87((0xdb, 3), memory);
        } else {
            self.x87_pop(Type::I64, memory);
        }
        let has_top_bit = !is_signed && to == Type::I64;
        if has_top_bit {
            self.x87_push(Type::F80, value);
            self.x87_add(-(2f32.powi(63)));
            self.x87_pop(Type::I64, rest);
        }
        self.x87(load_control, control);
        let register = self.result(to);
        self.asm.load(to, register, memory);
        if has_top_bit {
            self.add_rest_if_overflowed(register, rest.into());
        }
    }
}
