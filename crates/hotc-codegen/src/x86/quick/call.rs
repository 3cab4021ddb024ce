//! Calls, returns and parameters: moves things to and from where `sysv` says that they go.

use hotc_ir::{AbiType, Address, CallId, Operand, OperandKind, Param, ShapeId, Slot};
use hotc_ir::{SymbolId, Type, Var};

use super::Emitter;
use super::moves::Move;
use super::values::Place;
use crate::analysis::Home;
use crate::register::{Class, Reg, RegSet};
use crate::x86::encoder::{Alu, Mem, Opcode, Shift, digit};
use crate::x86::registers::*;
use crate::x86::sysv::{ArgumentPlace, CALLER_SAVED, Part, Parts, Placer, ResultPlace};
use crate::x86::sysv::{STACK_ALIGN, STACK_ARGUMENTS};
use crate::{Helper, Target};

const CALLEE: Reg = super::REGISTERS.callee;

/// How to put the stack pointer back after a call.
#[derive(Clone, Copy)]
enum StackArguments {
    Size(i32),
    /// The stack was realigned, and its pointer kept here.
    Realigned(Mem),
}

/// The type in which a part of at least a whole register's worth of memory moves.
fn part_type(part: Part) -> Type {
    match (is_vector(part.register), part.size) {
        (false, size) => Type::integer(size.next_power_of_two().into()).unwrap_or(Type::I64),
        (true, ..8) => Type::F32,
        (true, 8) => Type::F64,
        (true, 16) => Type::F32x4,
        (true, _) => Type::F32x8,
    }
}

impl Emitter<'_> {
    pub fn call(&mut self, callee: Operand, site: CallId) {
        let call = self.function.calls[site];
        self.clobber(CALLER_SAVED);
        let mut placer = Placer::new(self.function, self.cpu);
        let result = match call.result {
            AbiType::Scalar(Type::F80) | AbiType::Aggregate(_) => Some(placer.result(call.result)),
            _ => None,
        };
        let start = placer;
        let named_count = call.named_count.unwrap_or(u32::MAX);
        let mut passes_ymm = false;
        for (argument, index) in self.function.arguments_of(site).iter().zip(0..) {
            if let AbiType::Scalar(ty) = argument.ty
                && let Some(register) = placer.simple_argument(ty)
            {
                let value = self.place(ty, argument.value);
                self.plan_move(ty.widened(), register, value);
            } else if let ArgumentPlace::Registers(parts) =
                placer.argument(argument.ty, index < named_count)
            {
                passes_ymm |= parts.iter().any(|part| part.size == 32);
                self.plan_parts(argument.ty, argument.value, parts);
            }
        }
        let stack = (placer.stack_size != 0).then(|| self.pass_on_stack(site, start, placer));

        let result_address = match result {
            Some(result) if call.result != AbiType::Scalar(Type::F80) => {
                Some(self.prepare_aggregate_result(result, call.result_address))
            }
            _ => None,
        };
        let target = if let OperandKind::Symbol(symbol) = callee.kind() {
            Some(Target::Symbol(symbol))
        } else {
            let callee = self.place(Type::I64, callee);
            self.plan_move(Type::I64, CALLEE, callee);
            None
        };
        self.make_call_moves(placer, CALLEE.set());
        if call.named_count.is_some() {
            self.move_to(Type::I32, RAX, Place::Imm(placer.vector_count.into()));
        }
        self.call_instruction(target, passes_ymm);
        match stack {
            Some(StackArguments::Size(size)) => {
                self.asm.alu_immediate(Alu::Add, Type::I64, RSP, size)
            }
            Some(StackArguments::Realigned(pointer)) => self.asm.load(Type::I64, RSP, pointer),
            None => {}
        }

        match (call.result, result, result_address) {
            (AbiType::Scalar(ty), ..) => self.receive_scalar(ty),
            (_, Some(result), Some(address)) => self.receive_aggregate(result, address),
            _ => {}
        }
    }

    /// Makes the planned moves, and leaves alone the arguments that are already in place.
    fn make_call_moves(&mut self, placer: Placer, also_kept: RegSet) {
        const GENERAL_ARGUMENTS: RegSet = RegSet::of(&crate::x86::sysv::GENERAL_ARGUMENTS);
        let vectors = RegSet(((1 << placer.vector_count) - 1) << xmm(0).0);
        self.make_moves(GENERAL_ARGUMENTS | vectors | also_kept);
    }

    fn call_instruction(&mut self, target: Option<Target>, passes_ymm: bool) {
        self.frame.is_needed = true;
        self.uses_ymm |= passes_ymm;
        if !passes_ymm {
            self.clear_upper_halves();
        }
        match target {
            Some(target) => self.asm.call(target),
            None => self.asm.op(const { Opcode::new(0xff) }, Type::I32, digit(2), CALLEE),
        }
    }

    /// Code without VEX prefixes runs slowly while the upper halves are in use.
    fn clear_upper_halves(&mut self) {
        if self.uses_ymm {
            self.asm.raw(&[0xc5, 0xf8, 0x77]);
        }
    }

    /// Calls a helper with scalar arguments, of which only a sole `F80` goes on the stack. Its
    /// result is left where it arrives.
    pub fn call_helper(&mut self, helper: Helper, arguments: &[(Type, Place)]) {
        self.clobber(CALLER_SAVED);
        let mut placer = Placer::new(self.function, self.cpu);
        for &(ty, value) in arguments {
            match placer.argument(AbiType::Scalar(ty), true) {
                ArgumentPlace::Registers(parts) => self.plan_scalar(ty, value, parts),
                ArgumentPlace::Stack(_) => {
                    self.asm.alu_immediate(Alu::Sub, Type::I64, RSP, 16);
                    self.store_to(ty, Mem::at(RSP, 0), value);
                }
            }
        }
        self.make_call_moves(placer, RegSet::EMPTY);
        self.call_instruction(Some(Target::Helper(helper)), false);
        if placer.stack_size != 0 {
            self.asm.alu_immediate(Alu::Add, Type::I64, RSP, 16);
        }
    }

    pub fn thread_local(&mut self, symbol: SymbolId) {
        self.call_helper(Helper::ThreadLocal, &[(Type::I64, Place::Far(symbol))]);
        self.receive_scalar(Type::I64);
    }

    /// Makes what a call has just returned the result.
    pub fn receive_scalar(&mut self, ty: Type) {
        match ty {
            Type::F80 => self.x87_define(),
            _ if !self.is_result_used() => self.uses_ymm |= ty.size() == 32,
            Type::I128 => self.define_pair(RAX, RDX),
            _ if ty.is_narrow() => {
                let to = self.result_over(Type::I32, RAX.set());
                self.asm.load(ty, to, RAX);
            }
            _ => self.define(ty, if ty.is_integer() { RAX } else { xmm(0) }),
        }
    }

    /// Passes the address of a result in memory. Otherwise returns where that address will be
    /// after the call.
    fn prepare_aggregate_result(&mut self, result: ResultPlace, address: Operand) -> Place {
        let address = self.place(Type::I64, address);
        match address {
            _ if result == ResultPlace::Memory => self.plan_move(Type::I64, RDI, address),
            Place::Reg(register) if CALLER_SAVED.contains(register) => {
                self.mirror(register);
                return Place::Mem(self.shadow(register));
            }
            _ => {}
        }
        address
    }

    fn receive_aggregate(&mut self, result: ResultPlace, address: Place) {
        let to = match address {
            _ if result == ResultPlace::Memory => return,
            Place::Address(memory) => memory,
            _ => {
                self.move_to(Type::I64, RCX, address);
                Mem::at(RCX, 0)
            }
        };
        match result {
            ResultPlace::Registers(parts) => {
                parts.iter().for_each(|&part| self.store_part(to, part))
            }
            ResultPlace::X87(count) => {
                (0..count.into()).for_each(|n| self.x87_pop(Type::F80, to.plus(16 * n)))
            }
            ResultPlace::Memory => {}
        }
    }

    /// Stores no more than the part's own bytes, and may spoil its register.
    fn store_part(&mut self, object: Mem, part: Part) {
        let (mut to, mut size) = (object.plus(part.offset.into()), u32::from(part.size));
        self.uses_ymm |= size == 32;
        if is_vector(part.register) {
            return self.asm.store(part_type(part), to, part.register);
        }
        while size != 0 {
            let piece = 1 << size.ilog2();
            self.asm.store(part_type(Part { size: piece as u8, ..part }), to, part.register);
            (to, size) = (to.plus(piece as i32), size - piece);
            if size != 0 {
                self.asm.shift(Shift::Shr, Type::I64, part.register, 8 * piece);
            }
        }
    }

    /// Plans the moves of an argument or a result to its registers.
    fn plan_parts(&mut self, ty: AbiType, value: Operand, parts: Parts) {
        match ty {
            AbiType::Scalar(ty) => {
                let value = self.place(ty, value);
                self.plan_scalar(ty, value, parts);
            }
            AbiType::Aggregate(shape) if !parts.is_empty() => {
                self.plan_aggregate(shape, value, parts)
            }
            _ => {}
        }
    }

    fn plan_scalar(&mut self, ty: Type, value: Place, parts: Parts) {
        match *parts {
            [low, high] => {
                self.plan_move(Type::I64, low.register, Place::Mem(value.wide()));
                self.plan_move(Type::I64, high.register, Place::Mem(value.wide().plus(8)));
            }
            _ => self.plan_move(ty.widened(), parts[0].register, value),
        }
    }

    fn plan_aggregate(&mut self, shape: ShapeId, address: Operand, parts: Parts) {
        let shape = &self.function.shapes[shape];
        let has_whole_parts = parts.iter().all(|part| part.size.is_power_of_two());
        let object = match self.place(Type::I64, address) {
            Place::Reg(base) if has_whole_parts => Mem::at(base, 0),
            // Slots are padded, so reading a little more of one does no harm.
            Place::Address(object) if has_whole_parts || !object.is_relative() => object,
            _ => {
                self.release();
                let from = self.memory(Address::at(address));
                let copy = self.scratch_memory(Type::F32x8);
                self.copy_bytes(copy, from, shape.size);
                self.release();
                copy
            }
        };
        for &part in parts.iter() {
            let second_float = (u32::from(part.offset) + 4, Type::F32);
            let is_float_pair = part_type(part) == Type::F64
                && self.cpu.sse4
                && shape.scalars.as_ref().is_some_and(|scalars| scalars.contains(&second_float));
            let from = Place::Mem(object.plus(part.offset.into()));
            self.moves.push(Move { ty: part_type(part), to: part.register, from, is_float_pair });
        }
    }

    /// Writes the arguments that go on the stack. The placers are before and after all arguments.
    #[inline(never)]
    fn pass_on_stack(&mut self, site: CallId, mut placer: Placer, all: Placer) -> StackArguments {
        // More than this cannot be passed, and makes the frame too large as well.
        const MOST: u64 = 1 << 30;
        if all.stack_size > MOST {
            self.frame.allocate(u32::MAX, STACK_ALIGN);
        }
        let size = all.stack_size.min(MOST).next_multiple_of(STACK_ALIGN.into()) as i32;
        let mut undo = StackArguments::Size(size);
        self.release();
        if all.stack_align > STACK_ALIGN {
            let pointer = self.scratch_memory(Type::I64);
            self.asm.store(Type::I64, pointer, RSP);
            undo = StackArguments::Realigned(pointer);
        }
        let spare = if size >= super::frame::PAGE { self.scratch(Type::I64) } else { RAX };
        self.grow_stack(size, spare);
        if all.stack_align > STACK_ALIGN {
            self.asm.alu_immediate(Alu::And, Type::I64, RSP, all.stack_align.wrapping_neg() as i32);
        }

        let named_count = self.function.calls[site].named_count.unwrap_or(u32::MAX);
        for (argument, index) in self.function.arguments_of(site).iter().zip(0..) {
            let ArgumentPlace::Stack(offset) = placer.argument(argument.ty, index < named_count)
            else {
                continue;
            };
            let to = Mem::at(RSP, offset as i32);
            self.release();
            if let AbiType::Scalar(ty) = argument.ty {
                let value = self.place(ty, argument.value);
                self.store_to(ty.widened(), to, value);
            } else {
                let from = self.memory(Address::at(argument.value));
                self.copy_bytes(to, from, placer.layout(argument.ty).0);
            }
        }
        self.release();
        undo
    }

    pub fn return_value(&mut self, value: Operand) {
        let ty = self.function.result;
        let mut returns_ymm = false;
        match ty {
            AbiType::Void => {}
            AbiType::Scalar(ty) if Class::of(ty).is_some() => {
                returns_ymm = ty.size() == 32;
                if !value.is_none() {
                    let value = self.place(ty, value);
                    self.move_to(ty.widened(), if ty.is_integer() { RAX } else { xmm(0) }, value);
                }
            }
            _ => returns_ymm = self.return_in_parts(ty, value),
        }
        self.uses_ymm |= returns_ymm;
        if !returns_ymm {
            self.clear_upper_halves();
        }
        self.asm.epilogue();
    }

    /// Tells whether the result takes a 32-byte register.
    fn return_in_parts(&mut self, ty: AbiType, value: Operand) -> bool {
        let mut placer = Placer::new(self.function, self.cpu);
        match placer.result(ty) {
            ResultPlace::Registers(parts) => {
                if !value.is_none() {
                    self.plan_parts(ty, value, parts);
                    self.make_moves(RegSet::of(&[RAX, RDX, xmm(0), xmm(1)]));
                }
                return parts.iter().any(|part| part.size == 32);
            }
            // The caller pops these, so there must be something to pop.
            ResultPlace::X87(count) if value.is_none() => {
                (0..count).for_each(|_| self.x87_push_zero())
            }
            ResultPlace::X87(count) => {
                let object = match ty {
                    AbiType::Scalar(ty) => self.place(ty, value).wide(),
                    _ => self.memory(Address::at(value)),
                };
                (0..count.into()).rev().for_each(|n| self.x87_push(Type::F80, object.plus(16 * n)));
            }
            ResultPlace::Memory => {
                let address = Place::Mem(Mem::frame(self.frame.result_address));
                if !value.is_none() {
                    let from = self.memory(Address::at(value));
                    let to = self.copy_to_scratch(Type::I64, address);
                    self.copy_bytes(Mem::at(to, 0), from, placer.layout(ty).0);
                }
                self.move_to(Type::I64, RAX, address);
            }
        }
        // Nothing is live after a return.
        self.to_restore = RegSet::EMPTY;
        self.parked = RegSet::EMPTY;
        false
    }

    /// Moves the parameters from where the caller has put them to their homes.
    pub fn receive_parameters(&mut self) {
        let mut placer = Placer::new(self.function, self.cpu);
        if matches!(self.function.result, AbiType::Aggregate(_))
            && placer.result(self.function.result) == ResultPlace::Memory
        {
            self.frame.result_address = self.frame.allocate(8, 8);
            self.asm.store(Type::I64, Mem::frame(self.frame.result_address), RDI);
        }
        // No scratch register may be one that holds a parameter, or the count in `rax`.
        self.live = CALLER_SAVED - RegSet::of(&[R10, R11, xmm(14), xmm(15)]);
        let mut kept = RegSet::EMPTY;
        for &param in &self.function.params {
            match param {
                Param::Scalar(ty, var) => {
                    match placer.simple_argument(ty) {
                        Some(register) => self.receive_variable(ty, var, Place::Reg(register)),
                        None => self.receive_unusual(ty, var, placer.argument(param.ty(), true)),
                    }
                    let variable = &self.analysis.variables[var.0 as usize];
                    if let (true, Some(register)) = (variable.is_received, variable.home.register())
                    {
                        kept |= register.set();
                    }
                }
                Param::Aggregate(shape, slot) => {
                    self.receive_slot(shape, slot, placer.argument(param.ty(), true))
                }
            }
            self.locked = RegSet::EMPTY;
        }
        if self.function.is_variadic {
            self.save_variadic_registers(placer);
        }
        self.make_moves(kept);
        let mirrored = self.analysis.mirrored.first().copied().unwrap_or_default();
        (mirrored & kept).iter().for_each(|register| self.mirror(register));
    }

    #[inline]
    fn receive_variable(&mut self, ty: Type, var: Var, from: Place) {
        let variable = &self.analysis.variables[var.0 as usize];
        let home = variable.home;
        match home.register() {
            _ if !variable.is_received => {}
            Some(register) => self.plan_move(ty, register, from),
            None => {
                let from =
                    if ty.is_narrow() { Place::Reg(self.copy_to_scratch(ty, from)) } else { from };
                self.store_to(ty.widened(), Mem::frame(home.offset()), from);
            }
        }
    }

    fn receive_unusual(&mut self, ty: Type, var: Var, place: ArgumentPlace) {
        let variable = &mut self.analysis.variables[var.0 as usize];
        match place {
            _ if !variable.is_received => {}
            ArgumentPlace::Stack(offset) => {
                let offset = STACK_ARGUMENTS.wrapping_add(offset as i32);
                self.frame.is_needed = true;
                if variable.home.register().is_none() && !ty.is_narrow() {
                    variable.home = Home::in_frame(offset);
                } else {
                    self.receive_variable(ty, var, Place::Mem(Mem::frame(offset)));
                }
            }
            ArgumentPlace::Registers(parts) if ty == Type::I128 => {
                let home = Mem::frame(variable.home.offset());
                parts.iter().for_each(|&part| self.store_part(home, part));
            }
            ArgumentPlace::Registers(parts) => {
                self.receive_variable(ty, var, Place::Reg(parts[0].register))
            }
        }
    }

    fn receive_slot(&mut self, shape: ShapeId, slot: Slot, place: ArgumentPlace) {
        let (shape, info) = (&self.function.shapes[shape], self.function.slots[slot]);
        match place {
            ArgumentPlace::Registers(parts) => {
                let object = self.slot(slot);
                for &part in parts.iter() {
                    self.store_part(object, Part { size: part.size.next_power_of_two(), ..part });
                }
            }
            ArgumentPlace::Stack(offset) => {
                let offset = STACK_ARGUMENTS.wrapping_add(offset as i32);
                if info.align <= shape.align.clamp(8, STACK_ALIGN) && info.size <= shape.size {
                    return self.frame.alias(slot, offset);
                }
                let object = self.slot(slot);
                self.copy_bytes(object, Mem::frame(offset), shape.size);
            }
        }
    }
}
