//! Loads, stores, block copies and atomics, and the folding of a load into what uses it.

use hotc_ir::{Access, Address, AtomicOp, BinaryOp, Condition, Conversion, Inst, Operand, Type};

use super::compare::{Flags, integer_cc};
use super::integer::alu_for;
use super::values::Place;
use super::{Emitter, REGISTERS};
use crate::Helper;
use crate::register::Reg;
use crate::x86::encoder::{Alu, Cc, Mem, Opcode};
use crate::x86::registers::*;

const LOCK: u8 = 0xf0;
/// A larger offset could carry the distance to a symbol out of range.
const MAX_SYMBOL_OFFSET: u32 = 1 << 24;

impl Emitter<'_> {
    /// An address as a memory operand. Its registers must not be written.
    #[inline(always)]
    pub fn memory(&mut self, address: Address) -> Mem {
        match self.place(Type::I64, address.base) {
            Place::Reg(base) if address.index.is_none() => Mem::at(base, address.offset),
            base => self.any_memory(base, address),
        }
    }

    #[inline(never)]
    fn any_memory(&mut self, base: Place, Address { index, offset, shift, .. }: Address) -> Mem {
        let memory = match base {
            Place::Address(memory)
                if offset.unsigned_abs() < MAX_SYMBOL_OFFSET
                    && memory.offset.checked_add(offset).is_some()
                    && (index.is_none() || !memory.is_relative()) =>
            {
                memory.plus(offset)
            }
            Place::Imm(0) => Mem::absolute(offset),
            _ => Mem::at(self.in_register(Type::I64, base), offset),
        };
        if index.is_none() {
            memory
        } else {
            memory.indexed(self.operand_register(Type::I64, index), shift)
        }
    }

    pub fn load(&mut self, ty: Type, access: Access, address: Address) {
        let memory = self.memory(address);
        if access == Access::Plain && self.fold_load(ty, address, memory) {
            return;
        }
        if ty as u8 <= Type::I64 as u8 {
            let to = self.result_over(ty.widened(), memory.registers());
            self.asm.load(ty, to, memory);
        } else {
            self.copy_value(ty, Place::Mem(memory));
        }
    }

    /// Translates the next instruction too, if it can read the memory itself.
    #[inline(always)]
    fn fold_load(&mut self, loaded: Type, address: Address, memory: Mem) -> bool {
        let Some(&user) = self.only_user(0) else { return false };
        let me = self.result_operand(0);
        let is_whole = matches!(loaded, Type::I32 | Type::I64 | Type::F32 | Type::F64);
        match user {
            Inst::Binary { op, ty, a, b } if a != b => {
                let other = if a == me { b } else { a };
                if ty.is_integer()
                    && (a == me || op.is_commutative())
                    && self.fold_update(loaded, address, memory, op, other)
                {
                    return true;
                }
                if op == BinaryOp::And && self.fold_test(loaded, memory, other) {
                    return true;
                }
                if !is_whole
                    || ty != loaded
                    || ty.is_integer() && op != BinaryOp::Mul && alu_for(op).is_none()
                {
                    return false;
                }
                self.absorb_next();
                let (a, b) = self.with_memory(ty, memory, a == me, other);
                self.binary(op, ty, a, b);
            }
            Inst::Branch { condition, ty, a, b, target } if a != b => {
                let other = if a == me { b } else { a };
                let flags = if is_whole {
                    self.absorb_next();
                    let (a, b) = self.with_memory(ty, memory, a == me, other);
                    self.compare(condition, ty, a, b)
                } else if a == me
                    && let Some(cc) = self.compare_narrow(condition, loaded, memory, b)
                {
                    self.absorb_next();
                    Flags::When(cc)
                } else {
                    return false;
                };
                self.branch(flags, target);
            }
            Inst::Convert { conversion, from, to, .. } if to.size() <= 8 => {
                let is_extension =
                    matches!(conversion, Conversion::SignExtend | Conversion::ZeroExtend);
                if is_whole || is_extension && loaded.is_narrow() && from.size() <= loaded.size() {
                    self.absorb_next();
                    self.convert(conversion, from, to, Place::Mem(memory));
                } else if is_extension
                    && from == Type::I32
                    && (conversion == Conversion::SignExtend
                        || matches!(loaded, Type::U8 | Type::U16))
                {
                    self.absorb_next();
                    let register = self.result_over(to, memory.registers());
                    self.asm.extend(loaded, to, register, memory.into());
                } else {
                    return false;
                }
            }
            _ => return false,
        }
        true
    }

    #[inline]
    fn with_memory(
        &mut self,
        ty: Type,
        memory: Mem,
        is_first: bool,
        other: Operand,
    ) -> (Place, Place) {
        let (memory, other) = (Place::Mem(memory), self.place(ty, other));
        if is_first { (memory, other) } else { (other, memory) }
    }

    /// Compares a narrow integer in memory with a constant that its type can hold.
    fn compare_narrow(
        &mut self,
        condition: Condition,
        ty: Type,
        memory: Mem,
        other: Operand,
    ) -> Option<Cc> {
        let value = self.function.constant(other)?;
        let (range, is_signed) = match ty {
            Type::I8 => (-0x80..0x80, true),
            Type::U8 => (0..0x100, false),
            // Longer immediates of 16 bits stall the decoder.
            Type::I16 => (-0x80..0x80, true),
            Type::U16 => (0..0x80, false),
            _ => return None,
        };
        range.contains(&value).then(|| {
            self.asm.alu_immediate(Alu::Cmp, ty, memory, value as i32);
            integer_cc(condition, is_signed)
        })
    }

    /// Translates a load, an operation and a store to the same place as one instruction.
    fn fold_update(
        &mut self,
        ty: Type,
        address: Address,
        memory: Mem,
        op: BinaryOp,
        other: Operand,
    ) -> bool {
        let (Some(op), Some(&Inst::Store { ty: stored, access: Access::Plain, address: to, .. })) =
            (alu_for(op), self.only_user(1))
        else {
            return false;
        };
        if to != address || stored.size() != ty.size() || ty.size() > 8 {
            return false;
        }
        let other = self.place(ty.widened(), other);
        self.update_memory(op, ty, memory, other);
        self.absorb_next();
        self.absorb_next();
        true
    }

    pub fn update_memory(&mut self, op: Alu, ty: Type, memory: Mem, operand: Place) {
        match operand.immediate() {
            Some(value) => self.asm.alu_immediate(op, ty, memory, value),
            None => {
                let operand = self.in_register(ty.widened(), operand);
                self.asm.alu_to_memory(op, ty, memory, operand);
            }
        }
    }

    /// Translates a load, a mask within one of its bytes, and a branch on the outcome.
    fn fold_test(&mut self, ty: Type, memory: Mem, mask: Operand) -> bool {
        let (Some(mask @ 1..), Some((if_zero, target))) =
            (self.function.constant(mask), self.zero_branch(1))
        else {
            return false;
        };
        let byte = mask.trailing_zeros() / 8;
        if mask >> (8 * byte) > 0xff || byte >= ty.size() {
            return false;
        }
        self.asm.test_immediate(Type::U8, memory.plus(byte as i32), (mask >> (8 * byte)) as i32);
        self.absorb_next();
        self.absorb_next();
        self.branch(Flags::When(if if_zero { Cc::EQUAL } else { Cc::NOT_EQUAL }), target);
        true
    }

    pub fn store(&mut self, mut ty: Type, access: Access, address: Address, value: Operand) {
        // A float constant is stored as the integer with its bits.
        if matches!(ty, Type::F32 | Type::F64) && self.function.constant(value).is_some() {
            ty = if ty == Type::F32 { Type::I32 } else { Type::I64 };
        }
        let value = self.place(ty, value);
        let memory = self.memory(address);
        self.store_to(ty, memory, value);
        if access == Access::Sequential {
            self.fence();
        }
    }

    /// A locked instruction orders ordinary memory as `mfence` does, and sooner.
    pub fn fence(&mut self) {
        self.asm.raw(&[LOCK]);
        self.asm.alu_immediate(Alu::Or, Type::I64, Mem::at(RSP, 0), 0);
    }

    pub fn atomic(&mut self, op: AtomicOp, ty: Type, address: Operand, value: Operand) {
        let memory = self.memory(Address::at(address));
        let value = self.place(ty, value);
        let old = self.result_where(ty.widened(), value.registers(), memory.registers());
        self.move_to(ty.widened(), old, value);
        match op {
            AtomicOp::Exchange => self.asm.op(const { Opcode::new(0x87) }, ty, old, memory),
            AtomicOp::Add => {
                self.asm.raw(&[LOCK]);
                self.asm.op(const { Opcode::new(0x0f_c1) }, ty, old, memory);
            }
        }
        self.asm.load(ty, old, old);
    }

    pub fn compare_exchange(
        &mut self,
        ty: Type,
        address: Operand,
        expected: Operand,
        new: Operand,
    ) {
        let is_wide = ty == Type::I128;
        self.claim(if is_wide {
            crate::register::RegSet::of(&[RAX, RDX, RBX, RCX])
        } else {
            RAX.set()
        });
        let memory = self.memory(Address::at(address));
        let (expected, new) = (self.place(ty, expected), self.place(ty, new));
        if is_wide {
            self.load_pair(RAX, RDX, expected.wide());
            self.load_pair(RBX, RCX, new.wide());
            self.asm.raw(&[LOCK]);
            self.asm.op(
                const { Opcode::new(0x0f_c7) },
                Type::I64,
                crate::x86::encoder::digit(1),
                memory,
            );
            return self.define_pair(RAX, RDX);
        }
        let new = self.in_register(ty.widened(), new);
        self.move_to(ty.widened(), RAX, expected);
        self.asm.raw(&[LOCK]);
        self.asm.op(const { Opcode::new(0x0f_b1) }, ty, new, memory);
        self.asm.load(ty, RAX, RAX);
        self.define(ty.widened(), RAX);
    }

    pub fn copy_memory(&mut self, to: (Operand, i32), from: (Operand, i32), size: u32) {
        let to = self.memory(Address::offset(to.0, to.1));
        let from = self.memory(Address::offset(from.0, from.1));
        if size <= REGISTERS.max_inline_bytes {
            return self.copy_bytes(to, from, size);
        }
        let arguments = [Place::Address(to), Place::Address(from), Place::Imm(size.into())];
        self.call_helper(Helper::Memcpy, &arguments.map(|place| (Type::I64, place)));
    }

    pub fn zero_memory(&mut self, to: Operand, offset: i32, size: u32) {
        let to = self.memory(Address::offset(to, offset));
        if size > REGISTERS.max_inline_bytes {
            let arguments = [Place::Address(to), Place::Imm(0), Place::Imm(size.into())];
            return self.call_helper(Helper::Memset, &arguments.map(|place| (Type::I64, place)));
        }
        let zero = if size >= 16 {
            Place::Reg(self.copy_to_scratch(Type::F32x4, Place::Imm(0)))
        } else {
            Place::Imm(0)
        };
        for (offset, ty) in pieces(0, size, 16) {
            self.store_to(ty, to.plus(offset), if ty.is_vector() { zero } else { Place::Imm(0) });
        }
    }

    /// Copies any number of bytes without a call. Neither operand has an index.
    pub fn copy_bytes(&mut self, to: Mem, from: Mem, size: u32) {
        // A load stalls if it spans several stores that are still under way, as those to a small
        // object often are. Its size tells how large its fields can be.
        let widest = match size {
            12 | 20 => 4,
            ..=32 if from.base() == Some(RBP) || !size.is_multiple_of(16) => 8,
            _ => 16,
        };
        let mut start = 0;
        let (mut general, mut vector) = (None, None);
        if size > REGISTERS.max_inline_bytes {
            start = size & !15;
            let carrier = *vector.insert(self.scratch(Type::F32x4));
            self.copy_in_loop(to, from, start, carrier);
        }
        for (offset, ty) in pieces(start, size, widest) {
            let carrier = if ty.is_vector() { &mut vector } else { &mut general };
            let carrier = *carrier.get_or_insert_with(|| self.scratch(ty));
            self.asm.load(ty, carrier, from.plus(offset));
            self.asm.store(ty, to.plus(offset), carrier);
        }
    }

    fn copy_in_loop(&mut self, to: Mem, from: Mem, size: u32, carrier: Reg) {
        let [to, from] = [to, from].map(|memory| match memory.is_relative() {
            true => Mem::at(self.copy_to_scratch(Type::I64, Place::Address(memory)), 0),
            false => memory,
        });
        let left = self.copy_to_scratch(Type::I64, Place::Imm((size - 16).into()));
        let again = self.asm.new_label();
        self.asm.bind(again);
        self.asm.load(Type::F32x4, carrier, from.indexed(left, 0));
        self.asm.store(Type::F32x4, to.indexed(left, 0), carrier);
        self.asm.alu_immediate(Alu::Sub, Type::I64, left, 16);
        self.asm.jump_if(Cc::ABOVE_EQUAL, again);
    }

    /// Copies an `I128` or an `F80`, in the pieces in which it is written.
    pub fn copy_wide(&mut self, ty: Type, to: Mem, from: Mem) {
        let carrier = self.scratch(Type::I64);
        for (offset, ty) in pieces(0, if ty == Type::F80 { 10 } else { 16 }, 8) {
            self.asm.load(ty, carrier, from.plus(offset));
            self.asm.store(ty, to.plus(offset), carrier);
        }
    }
}

/// Cuts the bytes from `start` to `end` into pieces of at most `widest`, each with its offset.
fn pieces(mut start: u32, end: u32, widest: u32) -> impl Iterator<Item = (i32, Type)> {
    std::iter::from_fn(move || {
        let size = widest.min(1 << (end - start).checked_ilog2()?);
        let ty = if size == 16 { Type::F32x4 } else { Type::integer(size.into())? };
        start += size;
        Some(((start - size) as i32, ty))
    })
}
