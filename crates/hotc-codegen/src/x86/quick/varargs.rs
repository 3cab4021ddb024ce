//! Variadic definitions: saving the argument registers, `va_start` and `va_arg`.

use hotc_ir::{AbiType, Address, Operand, Type};

use super::Emitter;
use super::values::Place;
use crate::register::Reg;
use crate::x86::encoder::{Alu, Cc, Mem};
use crate::x86::registers::*;
use crate::x86::sysv::va_list::*;
use crate::x86::sysv::{ArgumentPlace, GENERAL_ARGUMENTS, Parts, Placer};
use crate::x86::sysv::{STACK_ARGUMENTS, VECTOR_ARGUMENTS};

/// A fresh `va_list`, with its pointers as offsets from the frame pointer.
#[derive(Clone, Copy, Default)]
pub struct Varargs {
    general_offset: i32,
    vector_offset: i32,
    stack_area: i32,
    save_area: i32,
}

impl Emitter<'_> {
    /// Stores the registers that the `named` parameters have left over.
    pub fn save_variadic_registers(&mut self, named: Placer) {
        let varargs = Varargs {
            general_offset: 8 * i32::from(named.general_count),
            vector_offset: GENERAL_END + 16 * i32::from(named.vector_count),
            stack_area: STACK_ARGUMENTS.wrapping_add(named.stack_size as i32),
            save_area: self.frame.allocate(VECTOR_END as u32, 16),
        };
        self.frame.varargs = varargs;
        let area = Mem::frame(varargs.save_area);
        for (&register, n) in GENERAL_ARGUMENTS.iter().zip(0..).skip(named.general_count.into()) {
            self.asm.store(Type::I64, area.plus(8 * n), register);
        }
        let saved = self.asm.new_label();
        self.asm.test(Type::U8, RAX, RAX);
        self.asm.jump_if(Cc::EQUAL, saved);
        for (&register, n) in VECTOR_ARGUMENTS.iter().zip(0..).skip(named.vector_count.into()) {
            self.asm.store(Type::F32x4, area.plus(GENERAL_END + 16 * n), register);
        }
        self.asm.bind(saved);
    }

    pub fn va_start(&mut self, list: Operand) {
        let varargs = self.frame.varargs;
        let list = self.memory(Address::at(list));
        self.asm.store_immediate(Type::I32, list.plus(GENERAL_OFFSET), varargs.general_offset);
        self.asm.store_immediate(Type::I32, list.plus(VECTOR_OFFSET), varargs.vector_offset);
        let pointer = self.scratch(Type::I64);
        for (field, area) in [(STACK_AREA, varargs.stack_area), (SAVE_AREA, varargs.save_area)] {
            self.asm.lea(Type::I64, pointer, Mem::frame(area));
            self.asm.store(Type::I64, list.plus(field), pointer);
        }
    }

    pub fn va_arg(&mut self, ty: AbiType, list: Operand, into: Operand) {
        let mut placer = Placer::new(self.function, self.cpu);
        let (size, align) = placer.layout(ty);
        if size == 0 {
            return;
        }
        let list = self.memory(Address::at(list));
        let (pointer, spare) = (self.scratch(Type::I64), self.scratch(Type::I64));
        let found = self.asm.new_label();
        if let ArgumentPlace::Registers(parts) = placer.argument(ty, false) {
            let on_stack = self.asm.new_label();
            let general = (GENERAL_OFFSET, GENERAL_END, 8 * i32::from(placer.general_count));
            let vector = (VECTOR_OFFSET, VECTOR_END, 16 * i32::from(placer.vector_count));
            for (field, end, needed) in [general, vector] {
                if needed != 0 {
                    self.asm.alu_immediate(Alu::Cmp, Type::I32, list.plus(field), end - needed);
                    self.asm.jump_if(Cc::ABOVE, on_stack);
                }
            }
            self.take_saved_parts(parts, list, pointer, spare);
            self.asm.jump(found);
            self.asm.bind(on_stack);
        }
        self.asm.load(Type::I64, pointer, list.plus(STACK_AREA));
        if align > 8 {
            self.asm.alu_immediate(Alu::Add, Type::I64, pointer, align as i32 - 1);
            self.asm.alu_immediate(Alu::And, Type::I64, pointer, align.wrapping_neg() as i32);
        }
        self.asm.lea(Type::I64, spare, Mem::at(pointer, (size.wrapping_add(7) & !7) as i32));
        self.asm.store(Type::I64, list.plus(STACK_AREA), spare);
        self.asm.bind(found);

        if let AbiType::Scalar(ty) = ty {
            return self.copy_value(ty, Place::Mem(Mem::at(pointer, 0)));
        }
        let into = self.memory(Address::at(into));
        self.copy_bytes(into, Mem::at(pointer, 0), size);
    }

    /// Takes an argument from the saved registers, and leaves `pointer` pointing at it.
    fn take_saved_parts(&mut self, parts: Parts, list: Mem, pointer: Reg, spare: Reg) {
        let is_in_one_piece = matches!(*parts, [only] if only.offset == 0);
        let whole = (!is_in_one_piece).then(|| self.scratch_memory(Type::I128));
        for part in parts.iter() {
            let (field, step) =
                if is_vector(part.register) { (VECTOR_OFFSET, 16) } else { (GENERAL_OFFSET, 8) };
            self.asm.load(Type::I32, pointer, list.plus(field));
            self.asm.lea(Type::I32, spare, Mem::at(pointer, step));
            self.asm.store(Type::I32, list.plus(field), spare);
            self.asm.alu(Alu::Add, Type::I64, pointer, list.plus(SAVE_AREA));
            if let Some(whole) = whole {
                self.asm.load(Type::I64, spare, Mem::at(pointer, 0));
                self.asm.store(Type::I64, whole.plus(part.offset.into()), spare);
            }
        }
        if let Some(whole) = whole {
            self.asm.lea(Type::I64, pointer, whole);
        }
    }
}
