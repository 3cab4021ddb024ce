//! Inline assembly: moves operands to the places that the plan gives them, and back.
//!
//! All the statement's registers are claimed first, so no move overwrites what another reads.
//! A value that is not simply in a register of its own class passes through a copy in the frame.

use hotc_ir::{AsmOperand, AsmValue, InlineAsm, Label, Operand, OperandKind, Type};

use super::values::Place;
use super::{Emitter, Refusal};
use crate::register::{Class, Reg};
use crate::x86::assembler::{self, Reference, Usage};
use crate::x86::encoder::Mem;
use crate::x86::inline_asm::{self, Outside, Place as Planned, Placed, Plan, Planner, Shown};
use crate::x86::registers::is_vector;
use crate::x86::sysv::STACK_ALIGN;
use crate::{Relocation, RelocationKind, Target};

/// An operand, with all that has been decided about it.
#[derive(Clone, Copy)]
struct Bound<'a> {
    operand: &'a AsmOperand,
    placed: Placed,
    /// What goes into its place: its value, or the address of its memory.
    source: Operand,
    ty: Type,
    copy: Option<Mem>,
}

impl Emitter<'_> {
    pub fn inline_asm(&mut self, asm: &InlineAsm) -> Result<(), Refusal> {
        let function = self.function;
        let is_direct = |address| {
            inline_asm::base_and_offset(function, address).is_some_and(|(base, _)| {
                match base.kind() {
                    OperandKind::Slot(slot) => function.slots[slot].align <= STACK_ALIGN,
                    kind => matches!(kind, OperandKind::NearSymbol(_)),
                }
            })
        };
        let (preferred, has_wide_vectors) = (self.usable - self.live, self.cpu.avx2);
        let plan =
            Planner { function, asm, is_direct: &is_direct, preferred, has_wide_vectors }.plan()?;
        let operands = asm.operands.iter().zip(&plan.places);
        let operands: Vec<Bound> =
            operands.map(|(operand, &placed)| self.bind(operand, placed)).collect();
        self.load_asm_inputs(&operands, &plan);

        let mut exits = vec![None; asm.labels.len()];
        if !asm.template.trim_ascii().is_empty() {
            let shown: Vec<Shown> = operands.iter().map(|operand| self.shown(operand)).collect();
            self.assemble(&inline_asm::expand(asm, &shown, self.here as u32)?, &mut exits)?;
        }

        // Each way out starts from the same state.
        let state = (self.parked, self.to_restore, self.locked);
        self.store_asm_outputs(&operands, &plan);
        if exits.iter().any(Option::is_some) {
            let end = self.asm.new_label();
            self.asm.jump(end);
            for (exit, &(_, target)) in exits.into_iter().zip(&asm.labels) {
                let Some(exit) = exit else { continue };
                self.asm.bind(exit);
                (self.parked, self.to_restore, self.locked) = state;
                self.store_asm_outputs(&operands, &plan);
                self.asm.jump(target);
            }
            self.asm.bind(end);
        }
        Ok(())
    }

    /// Makes the operand's copy in the frame if it needs one, while there are registers to spare.
    fn bind<'a>(&mut self, operand: &'a AsmOperand, placed: Placed) -> Bound<'a> {
        let (source, ty) = match (operand.value, operand.ty.unwrap_or(Type::I64)) {
            (AsmValue::Input(value), ty) => (value, ty),
            (AsmValue::Output(var), ty) => (Operand::var(var), ty),
            (AsmValue::Memory(address), _) => (address, Type::I64),
        };
        let needs_copy = match placed.place {
            Planned::Register(register) => Class::of(ty) != Some(class_of(register)),
            place => matches!(place, Planned::Pair(..) | Planned::Stack(_) | Planned::Copy),
        };
        let copy = needs_copy.then(|| self.scratch_memory(ty));
        if let Some(copy) = copy.filter(|_| placed.is_read) {
            let value = self.place(ty, source);
            self.store_to(ty.widened(), copy, value);
            self.end_instruction();
        }
        Bound { operand, placed, source, ty, copy }
    }

    fn load_asm_inputs(&mut self, operands: &[Bound], plan: &Plan) {
        let is_loaded =
            |it: &&Bound| it.placed.is_read || matches!(it.placed.place, Planned::Indirect(_));
        // A slot may be reached through a register that is about to be claimed. So the addresses
        // of slots come first, and last of those the one that goes in that very register.
        let mut slots = Vec::new();
        let mut others = Vec::new();
        for input in operands.iter().filter(is_loaded) {
            match (input.placed.place, input.source.kind(), input.copy) {
                (Planned::Register(to) | Planned::Indirect(to), OperandKind::Slot(slot), None) => {
                    slots.push((to, self.slot(slot)));
                }
                _ => others.push(input),
            }
        }
        slots.sort_by_key(|&(to, slot)| slot.registers().contains(to));
        self.claim(plan.registers);
        self.frame.lend_to_asm(plan.registers);
        slots.into_iter().for_each(|(to, slot)| self.asm.lea(Type::I64, to, slot));

        others.sort_by_key(|input| std::cmp::Reverse(stack_depth(input)));
        for &Bound { placed, source, ty, copy, .. } in others {
            match (placed.place, copy) {
                (Planned::Register(to) | Planned::Indirect(to), None) => {
                    let value = self.place(ty, source);
                    self.move_to(ty.widened(), to, value);
                }
                (Planned::Register(to), Some(copy)) => self.asm.load(bits_in(to, ty), to, copy),
                (Planned::Pair(low, high), Some(copy)) => self.load_pair(low, high, copy),
                (Planned::Stack(_), Some(copy)) => self.x87_push(ty, copy),
                _ => {}
            }
        }
    }

    fn shown(&mut self, operand: &Bound) -> Shown {
        let fixed = inline_asm::base_and_offset(self.function, operand.source);
        match (
            operand.placed.place,
            operand.copy,
            fixed.map(|(base, offset)| (base.kind(), offset)),
        ) {
            (Planned::Register(register) | Planned::Pair(register, _), ..) => {
                Shown::Register(register)
            }
            (Planned::Stack(depth), ..) => Shown::Stack(depth),
            (Planned::Constant(value), ..) => Shown::Constant(value),
            (Planned::Symbol(symbol, offset), ..) => Shown::Symbol(symbol, offset),
            (Planned::Indirect(base), ..) => Shown::Memory(Mem::at(base, 0)),
            (Planned::Flag(..), ..) => Shown::Flag,
            (_, Some(copy), _) => Shown::Memory(copy),
            (_, _, Some((OperandKind::Slot(slot), offset))) => {
                Shown::Memory(self.slot(slot).plus(offset))
            }
            (_, _, Some((OperandKind::NearSymbol(symbol), offset))) => {
                Shown::AtSymbol(symbol, offset)
            }
            _ => unreachable!("other memory is reached through a register"),
        }
    }

    /// Appends the code for `text`, and makes a label for each of the `exits` that it takes.
    fn assemble(&mut self, text: &str, exits: &mut [Option<Label>]) -> Result<(), Refusal> {
        let mut assembly = assembler::assemble(text)?;
        if assembly.align_power > 0 {
            self.asm.align_exactly(assembly.align_power);
        }
        let start = self.asm.offset();
        for &Reference { offset, ref name, usage, addend } in &assembly.references {
            match (Outside::named(name), usage) {
                (Some(Outside::Label(index)), Usage::Direct | Usage::Address)
                    if index < exits.len() =>
                {
                    let exit = *exits[index].get_or_insert_with(|| self.asm.new_label());
                    self.asm.label_field(offset, exit, addend);
                }
                (Some(Outside::Symbol(symbol)), _) if self.mentions(symbol) => {
                    let kind = match usage {
                        Usage::Direct => RelocationKind::Near,
                        Usage::Call => RelocationKind::Call,
                        Usage::Address => {
                            assembly.bytes[offset as usize - 2] = 0x8b; // `mov` in place of `lea`
                            RelocationKind::LoadAddress
                        }
                    };
                    self.frame.is_needed |= usage == Usage::Call;
                    let (offset, target) = (start + offset, Target::Symbol(symbol));
                    self.asm.relocations.push(Relocation { offset, kind, target, addend });
                }
                (Some(_), _) => {
                    return Err("the assembly cannot use this label or symbol so".into());
                }
                (None, _) => {
                    return Err(format!(
                        "`{name}` is not defined in this `asm` statement: \
                         pass a function, a variable or a label to it as an operand"
                    ));
                }
            }
        }
        self.asm.raw(&assembly.bytes);
        Ok(())
    }

    /// Whether the current instruction has the symbol in an operand.
    fn mentions(&self, symbol: hotc_ir::SymbolId) -> bool {
        let mut is_found = false;
        self.function.for_each_operand(&self.insts[self.here], |operand| {
            is_found |=
                inline_asm::base_and_offset(self.function, operand).is_some_and(|(base, _)| {
                    base == Operand::symbol(symbol) || base == Operand::near_symbol(symbol)
                });
        });
        is_found
    }

    fn store_asm_outputs(&mut self, operands: &[Bound], plan: &Plan) {
        let output = |bound: &Bound| match bound.operand.value {
            AsmValue::Output(var) => Some((var, bound.placed.place, bound.ty, bound.copy)),
            _ => None,
        };
        let mut outputs: Vec<&Bound> = operands.iter().collect();
        outputs.sort_by_key(|bound| stack_depth(bound));
        // None of this changes the flags.
        for (var, place, ty, copy) in outputs.iter().copied().filter_map(output) {
            match (place, copy) {
                (Planned::Flag(cc, register), _) => {
                    self.asm.set_if(cc, register);
                    self.asm.load(Type::U8, register, register);
                    self.set_variable(var, Place::Reg(register));
                }
                (Planned::Register(register), None) => {
                    self.asm.load(ty, register, register);
                    self.set_variable(var, Place::Reg(register));
                }
                (Planned::Register(from), Some(copy)) => {
                    self.asm.store(bits_in(from, ty), copy, from)
                }
                (Planned::Pair(low, high), Some(copy)) => {
                    self.asm.store(Type::I64, copy, low);
                    self.asm.store(Type::I64, copy.plus(8), high);
                }
                (Planned::Stack(_), Some(copy)) => self.x87_pop(ty, copy),
                _ => {}
            }
        }
        for _ in 0..plan.stack_leftovers {
            self.asm.raw(&[0xdd, 0xd8]); // fstp st(0)
        }
        self.end_instruction();

        for (var, _, ty, copy) in operands.iter().filter_map(output) {
            let Some(copy) = copy.map(Place::Mem) else { continue };
            let value =
                if ty.is_narrow() { Place::Reg(self.copy_to_scratch(ty, copy)) } else { copy };
            self.set_variable(var, value);
            self.end_instruction();
        }
    }
}

fn class_of(register: Reg) -> Class {
    if is_vector(register) { Class::Vector } else { Class::General }
}

/// The type that moves the bits of a `ty` to or from a register of the other class.
fn bits_in(register: Reg, ty: Type) -> Type {
    match (class_of(register), ty.widened().size()) {
        (Class::General, 4) => Type::I32,
        (Class::General, _) => Type::I64,
        (Class::Vector, 4) => Type::F32,
        (Class::Vector, 8) => Type::F64,
        (Class::Vector, _) => Type::F32x4,
    }
}

fn stack_depth(operand: &Bound) -> Option<u8> {
    if let Planned::Stack(depth) = operand.placed.place { Some(depth) } else { None }
}
