//! The stack frame: what is where, and the code that builds it and takes it down.
//!
//! Below the frame pointer come the callee-saved registers, and then everything else in the order
//! in which it is first needed. Slots that need more alignment than the stack has are in an area
//! of their own at the bottom, with a register that points at it.

use std::ops::Range;

use hotc_ir::{Function, Operand, Slot, Type};

use super::values::Place;
use super::{Emitter, Refusal};
use crate::analysis::Home;
use crate::register::{Reg, RegSet};
use crate::x86::encoder::{Alu, Mem, Opcode};
use crate::x86::registers::*;
use crate::x86::sysv::{CALLEE_SAVED, STACK_ALIGN};
use crate::x86::unwind::{BOOKMARK, BOOKMARK_SIZE};
use crate::{Code, SlotPlace};

const ALIGNED_BASE: Reg = R15;
/// The stack grows by no more than this without being touched, so no guard page is skipped.
pub const PAGE: i32 = 4096;
const MAX_SIZE: u64 = i32::MAX as u64 - PAGE as u64;
const UNPLACED: i32 = i32::MIN;

#[derive(Default)]
pub struct Frame {
    /// Whether the function must set up the frame pointer even if its frame is empty.
    pub is_needed: bool,
    /// Where the address for a result in memory is kept.
    pub result_address: i32,
    /// What `va_start` needs, once a variadic function has received its named parameters.
    pub varargs: super::varargs::Varargs,
    saved: RegSet,
    size: u64,
    aligned_size: u64,
    aligned_align: u32,
    /// Whether the stack pointer moves after the prologue, and stays moved.
    is_dynamic: bool,
    /// Whether memory that has been used may be used again.
    can_reuse: bool,
    slots: Vec<i32>,
    /// By register, or zero.
    shadows: [i32; 32],
    temporaries: Vec<Temporary>,
}

struct Temporary {
    offset: i32,
    size: u32,
    /// It is free from this instruction on.
    end: usize,
}

pub fn reserved_registers(function: &Function) -> RegSet {
    let is_over_aligned = function.slots.iter().any(|slot| slot.align > STACK_ALIGN);
    if is_over_aligned { ALIGNED_BASE.set() } else { RegSet::EMPTY }
}

fn size_of_saved(saved: RegSet) -> u64 {
    8 * u64::from(saved.0.count_ones())
}

fn bookmark_size(function: &Function) -> i32 {
    if function.calls_returns_twice { BOOKMARK_SIZE as i32 } else { 0 }
}

impl Frame {
    pub fn start(&mut self, function: &Function, saved: RegSet) {
        self.is_needed = false;
        self.saved = saved;
        let may_be_saved = if function.asms.is_empty() { saved } else { CALLEE_SAVED };
        self.size = size_of_saved(may_be_saved) + bookmark_size(function) as u64;
        (self.aligned_size, self.aligned_align) = (0, 0);
        self.is_dynamic = false;
        self.can_reuse = !function.calls_returns_twice;
        self.slots.clear();
        self.slots.resize(function.slots.len(), UNPLACED);
        self.shadows = [0; 32];
        self.temporaries.clear();
    }

    /// The prologue saves what assembly uses, since that is where an unwinder looks.
    pub fn lend_to_asm(&mut self, registers: RegSet) {
        self.saved |= registers & CALLEE_SAVED;
    }

    /// The offset of new memory, padded to a multiple of eight bytes. Past the greatest frame
    /// size it is meaningless, and the function is refused at its end.
    pub fn allocate(&mut self, size: u32, align: u32) -> i32 {
        let align = u64::from(align.clamp(8, STACK_ALIGN));
        self.size = (self.size + u64::from(size.max(1)) + align - 1) & !(align - 1);
        -(self.size.min(MAX_SIZE & !15) as i32)
    }

    /// Memory for a `ty` from the instruction `here` up to `end`.
    #[inline(never)]
    pub fn temporary(&mut self, ty: Type, here: usize, end: usize) -> i32 {
        let size = ty.size().max(8);
        if let Some(free) = self.temporaries.iter_mut().find(|it| it.size == size && it.end <= here)
        {
            free.end = end;
            return free.offset;
        }
        let offset = self.allocate(size, size);
        if self.can_reuse {
            self.temporaries.push(Temporary { offset, size, end });
        }
        offset
    }

    /// Tells where the slots of the function that was added last are.
    #[cold]
    pub fn list_slots(&self, function: &Function, code: &mut Code) {
        let start = code.functions.last().map_or(0, |function| function.offset);
        for ((slot, info), &offset) in function.slots.entries().zip(&self.slots) {
            let place =
                if info.align <= STACK_ALIGN { SlotPlace::InFrame } else { SlotPlace::Aligned };
            code.slots.extend((offset != UNPLACED).then(|| ((start, slot), place(offset))));
        }
    }

    /// Makes a slot stand for memory that the caller has provided.
    pub fn alias(&mut self, slot: Slot, offset: i32) {
        self.slots[slot.0 as usize] = offset;
        self.is_needed = true;
    }
}

impl Emitter<'_> {
    /// Gives memory to the variables that have no register.
    pub fn place_variables(&mut self) {
        for variable in &mut self.analysis.variables {
            self.uses_ymm |= variable.ty.size() == 32;
            if variable.home == Home::NONE && variable.weight != 0 {
                let size = variable.ty.size();
                variable.home = Home::in_frame(self.frame.allocate(size, size));
            }
        }
    }

    pub fn slot(&mut self, slot: Slot) -> Mem {
        let info = self.function.slots[slot];
        let frame = &mut *self.frame;
        let is_placed = frame.slots[slot.0 as usize] != UNPLACED;
        if info.align <= STACK_ALIGN {
            if !is_placed {
                frame.slots[slot.0 as usize] = frame.allocate(info.size, info.align);
            }
            return Mem::frame(frame.slots[slot.0 as usize]);
        }
        if !is_placed {
            let offset = frame.aligned_size.next_multiple_of(info.align.into());
            frame.slots[slot.0 as usize] = offset.min(MAX_SIZE) as i32;
            frame.aligned_size = offset + u64::from(info.size).next_multiple_of(8);
            frame.aligned_align = frame.aligned_align.max(info.align);
        }
        let offset = frame.slots[slot.0 as usize];
        if self.parked.contains(ALIGNED_BASE) {
            let base = Place::Mem(self.shadow(ALIGNED_BASE));
            return Mem::at(self.copy_to_scratch(Type::I64, base), offset);
        }
        Mem::at(ALIGNED_BASE, offset)
    }

    /// Where a register's contents wait while it is used for something else.
    #[inline(never)]
    pub fn shadow(&mut self, register: Reg) -> Mem {
        let index = usize::from(register.0 & 31);
        if self.frame.shadows[index] == 0 {
            let size = if !is_vector(register) {
                8
            } else if self.cpu.avx2 {
                32
            } else {
                16
            };
            self.frame.shadows[index] = self.frame.allocate(size, size);
        }
        Mem::frame(self.frame.shadows[index])
    }

    /// Memory for a `ty` until the instruction ends.
    pub fn scratch_memory(&mut self, ty: Type) -> Mem {
        Mem::frame(self.frame.temporary(ty, self.here, self.here + 1))
    }

    /// Emits both after the body, now that the frame is known, and tells where they are.
    pub fn prologue_and_epilogue(&mut self) -> Result<(Range<u32>, Range<u32>), Refusal> {
        let Frame { saved, aligned_size, aligned_align, is_needed, is_dynamic, .. } = *self.frame;
        let size = self.frame.size + aligned_size + u64::from(aligned_align);
        let size = size.next_multiple_of(STACK_ALIGN.into());
        if size > MAX_SIZE {
            return Err("the function's stack frame is larger than 2 GiB".into());
        }
        let saved_size = size_of_saved(saved) as i32;
        let has_locals = size as i32 > saved_size;
        let has_frame = is_needed || size != 0;
        let (push, pop) = const { (Opcode::new(0x50), Opcode::new(0x58)) };

        let start = self.asm.offset();
        if has_frame {
            self.asm.raw(&[0x55, 0x48, 0x89, 0xe5]); // push rbp; mov rbp, rsp
        }
        saved.iter().for_each(|register| self.asm.op_with_register(push, Type::I32, register));
        if self.function.calls_returns_twice {
            self.asm.raw(&BOOKMARK);
        }
        self.grow_stack(size as i32 - saved_size - bookmark_size(self.function), R11);
        if aligned_align != 0 {
            self.asm.lea(Type::I64, ALIGNED_BASE, Mem::at(RSP, aligned_align as i32 - 1));
            self.asm.alu_immediate(Alu::And, Type::I64, ALIGNED_BASE, -(aligned_align as i32));
        }

        let middle = self.asm.offset();
        if saved.is_empty() && (has_locals || is_dynamic) {
            self.asm.raw(&[0xc9]); // leave
        } else if has_frame {
            if is_dynamic {
                self.asm.lea(Type::I64, RSP, Mem::frame(-saved_size));
            } else if has_locals {
                self.asm.alu_immediate(Alu::Add, Type::I64, RSP, size as i32 - saved_size);
            }
            let mut rest = saved;
            while let Some(register) = rest.last() {
                self.asm.op_with_register(pop, Type::I32, register);
                rest = rest - register.set();
            }
            self.asm.op_with_register(pop, Type::I32, RBP);
        }
        self.asm.raw(&[0xc3]);
        Ok((start..middle, middle..self.asm.offset()))
    }

    /// Lowers the stack pointer. It needs the `spare` register if that takes more than a page.
    pub fn grow_stack(&mut self, size: i32, spare: Reg) {
        if size >= PAGE {
            self.asm.lea(Type::I64, spare, Mem::at(RSP, -size));
            self.probe_down_to(spare);
        } else if size != 0 {
            self.asm.alu_immediate(Alu::Sub, Type::I64, RSP, size);
        }
    }

    /// Lowers the stack pointer to `bottom`, touching each page on the way. Its jumps are written
    /// out, because a prologue has no labels.
    fn probe_down_to(&mut self, bottom: Reg) {
        const TOUCH: [u8; 3] = [0x85, 0x04, 0x24]; // test [rsp], eax
        let again = self.asm.offset();
        self.asm.raw(&TOUCH);
        self.asm.alu_immediate(Alu::Sub, Type::I64, RSP, PAGE);
        self.asm.alu(Alu::Cmp, Type::I64, RSP, bottom);
        self.asm.raw(&[0x77, again.wrapping_sub(self.asm.offset() + 2) as u8]); // ja
        self.asm.copy(Type::I64, RSP, bottom);
        self.asm.raw(&TOUCH);
    }

    pub fn stack_alloc(&mut self, size: Operand, align: u32) {
        (self.frame.is_needed, self.frame.is_dynamic) = (true, true);
        let size = self.operand_rm(Type::I64, size);
        let bottom = self.result_apart(Type::I64);
        self.asm.copy(Type::I64, bottom, RSP);
        self.asm.alu(Alu::Sub, Type::I64, bottom, size);
        // A size that wraps around runs into the end of the stack, like any that is too large.
        let fits = self.asm.new_label();
        self.asm.jump_if(crate::x86::encoder::Cc::ABOVE_EQUAL, fits);
        self.asm.zero(bottom);
        self.asm.bind(fits);
        self.asm.alu_immediate(
            Alu::And,
            Type::I64,
            bottom,
            align.max(STACK_ALIGN).wrapping_neg() as i32,
        );
        self.probe_down_to(bottom);
    }

    pub fn stack_restore(&mut self, mark: Operand) {
        let mark = self.place(Type::I64, mark);
        self.move_to(Type::I64, RSP, mark);
    }

    /// Makes the stack pointer or the frame pointer the result.
    pub fn read_frame_register(&mut self, register: Reg) {
        self.frame.is_needed = true;
        self.define(Type::I64, register);
    }
}
