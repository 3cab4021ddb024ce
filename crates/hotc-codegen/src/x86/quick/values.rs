//! The register allocator, as the translation of one instruction sees it.
//!
//! Every variable and value has one *home* for its whole life, a register or a place in the
//! frame. A temporary gets its home when it is defined. An instruction is translated so:
//!
//! - [`Emitter::place`] tells where an operand is, and [`Emitter::in_register`] loads it. Such a
//!   register must not be written.
//! - [`Emitter::scratch`] lends a register until the instruction ends.
//! - [`Emitter::result`] gives the register to compute the result in. **It may be any register
//!   obtained earlier** that nothing needs afterwards, and is none obtained later.
//! - [`Emitter::claim`] frees particular registers.
//!
//! None of these can fail or changes the flags, except that loading an integer zero does. When a
//! register is needed that is in use, its contents are *parked* in the register's *shadow* in the
//! frame until the instruction ends. Calls use the same shadows.

use hotc_ir::{Inst, Operand, OperandKind, SymbolId, Type, Var};

use super::Emitter;
use crate::analysis::Home;
use crate::register::{Class, Reg, RegSet};
use crate::x86::encoder::{Mem, Rm};
use crate::x86::registers::*;
use crate::x86::sysv::CALLEE_SAVED;

/// Where an operand is, or what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg(Reg),
    Mem(Mem),
    /// An integer. For a float or a vector, only zero.
    Imm(i64),
    /// The address of a memory operand.
    Address(Mem),
    /// The address of a symbol that may be anywhere.
    Far(SymbolId),
}

impl Place {
    /// The registers that it is read from or through.
    #[inline]
    pub fn registers(self) -> RegSet {
        match self {
            Self::Reg(register) => register.set(),
            Self::Mem(memory) | Self::Address(memory) => memory.registers(),
            Self::Imm(_) | Self::Far(_) => RegSet::EMPTY,
        }
    }

    /// Its value, if an instruction can hold it.
    #[inline]
    pub fn immediate(self) -> Option<i32> {
        if let Self::Imm(value) = self { value.try_into().ok() } else { None }
    }

    /// The memory of an `I128` or an `F80`, which is never anywhere else.
    pub fn wide(self) -> Mem {
        let Self::Mem(memory) = self else { unreachable!("{self:?} is not a wide operand") };
        memory
    }
}

impl From<Rm> for Place {
    #[inline]
    fn from(rm: Rm) -> Self {
        match rm {
            Rm::Reg(register) => Self::Reg(register),
            Rm::Mem(memory) => Self::Mem(memory),
        }
    }
}

#[inline]
fn registers_for(ty: Type) -> RegSet {
    if ty as u8 <= Type::I64 as u8 { GENERAL } else { VECTOR }
}

/// Of the `free` registers, the one that arguments and variables are least likely to want.
#[inline]
fn least_wanted(free: RegSet) -> Option<Reg> {
    if free.meets(GENERAL) { (free.preferring(free - CALLEE_SAVED)).first() } else { free.last() }
}

impl Emitter<'_> {
    /// Where an operand of type `ty` is. That holds until the instruction ends, unless a
    /// register that it is in is then claimed.
    #[inline(always)]
    pub fn place(&mut self, ty: Type, operand: Operand) -> Place {
        let home = match operand.kind() {
            OperandKind::Value(value) => self.analysis.values[value.0 as usize].home,
            OperandKind::Var(var) => self.analysis.variables[var.0 as usize].home,
            OperandKind::Small(value) if ty as u8 <= Type::I64 as u8 => {
                return Place::Imm(value.into());
            }
            _ => return self.constant_place(ty, operand),
        };
        match home.register() {
            Some(register) if self.parked.contains(register) => Place::Mem(self.shadow(register)),
            Some(register) => {
                self.locked |= register.set();
                Place::Reg(register)
            }
            None => Place::Mem(Mem::frame(home.offset())),
        }
    }

    #[inline(never)]
    fn constant_place(&mut self, ty: Type, operand: Operand) -> Place {
        match operand.kind() {
            OperandKind::Slot(slot) => Place::Address(self.slot(slot)),
            OperandKind::NearSymbol(symbol) => Place::Address(Mem::near(symbol)),
            OperandKind::Symbol(symbol) => Place::Far(symbol),
            _ => match (self.function.constant(operand).unwrap_or(0), Class::of(ty)) {
                (bits, Some(Class::General)) | (bits @ 0, Some(_)) => Place::Imm(bits as i64),
                (bits, _) => Place::Mem(self.constant(ty, bits)),
            },
        }
    }

    /// Read-only memory that holds a scalar.
    pub fn constant(&mut self, ty: Type, bits: i128) -> Mem {
        self.asm.constant(&bits.to_le_bytes()[..ty.size().min(16) as usize])
    }

    /// The operand in a register, which must not be written.
    #[inline]
    pub fn operand_register(&mut self, ty: Type, operand: Operand) -> Reg {
        let place = self.place(ty, operand);
        self.in_register(ty, place)
    }

    /// The operand in a register or in memory. Such memory is aligned to its size, or to 16.
    #[inline]
    pub fn operand_rm(&mut self, ty: Type, operand: Operand) -> Rm {
        let place = self.place(ty, operand);
        self.in_rm(ty, place)
    }

    #[inline(always)]
    pub fn in_register(&mut self, ty: Type, place: Place) -> Reg {
        if let Place::Reg(register) = place { register } else { self.copy_to_scratch(ty, place) }
    }

    #[inline(always)]
    pub fn in_rm(&mut self, ty: Type, place: Place) -> Rm {
        match place {
            Place::Mem(memory) => Rm::Mem(memory),
            _ => Rm::Reg(self.in_register(ty, place)),
        }
    }

    /// The operand in a register that may be written.
    #[inline(never)]
    pub fn copy_to_scratch(&mut self, ty: Type, place: Place) -> Reg {
        let register = self.scratch(ty);
        self.move_to(ty, register, place);
        register
    }

    /// Loads an operand into a register of its class, and extends it if `ty` is narrow.
    #[inline]
    pub fn move_to(&mut self, ty: Type, to: Reg, from: Place) {
        match from {
            Place::Reg(from) => self.asm.load(ty, to, from),
            Place::Mem(from) => self.asm.load(ty, to, from),
            Place::Imm(0) => self.asm.zero(to),
            Place::Imm(value) => self.asm.load_immediate(ty, to, value),
            Place::Address(address) => self.asm.lea(Type::I64, to, address),
            Place::Far(symbol) => self.asm.load_address(to, symbol),
        }
    }

    /// Writes an operand of any type to memory.
    pub fn store_to(&mut self, ty: Type, to: Mem, from: Place) {
        match (ty, from, from.immediate()) {
            (_, Place::Reg(from), _) => self.asm.store(ty, to, from),
            (_, _, Some(value)) if ty.size() <= 8 => {
                self.asm.store_immediate(if ty == Type::F64 { Type::I64 } else { ty }, to, value)
            }
            (Type::I128 | Type::F80, ..) => self.copy_wide(ty, to, from.wide()),
            _ => {
                let from = self.copy_to_scratch(ty.widened(), from);
                self.asm.store(ty, to, from);
            }
        }
    }

    /// A register for a `ty`, free until the instruction ends.
    #[inline]
    pub fn scratch(&mut self, ty: Type) -> Reg {
        self.uses_ymm |= ty.size() == 32;
        let candidates = (registers_for(ty) & self.usable) - self.locked;
        let register =
            least_wanted(candidates - self.live).unwrap_or_else(|| self.make_room(candidates));
        self.locked |= register.set();
        register
    }

    #[cold]
    fn make_room(&mut self, candidates: RegSet) -> Reg {
        let register = candidates.last().expect("no instruction needs every register");
        self.claim(register.set());
        register
    }

    /// Frees `registers` until the instruction ends, whatever they hold, callee-saved ones too.
    /// Operands that are looked up afterwards are found in the shadows.
    pub fn claim(&mut self, registers: RegSet) {
        let in_use = (registers & (self.live | (CALLEE_SAVED - self.usable))) - self.parked;
        self.save(in_use);
        self.parked |= in_use;
        self.locked |= registers;
    }

    /// Lets the instruction overwrite `registers`, which must be caller-saved. Unlike
    /// [`Self::claim`], this leaves operands where they are, to be read before that happens.
    #[inline]
    pub fn clobber(&mut self, registers: RegSet) {
        let needed = match self.insts[self.here] {
            Inst::Branch { .. } => self.live,
            _ => self.live & self.analysis.occupied[self.here + 1],
        };
        if needed.meets(registers) {
            self.save(needed & registers);
        }
    }

    fn save(&mut self, registers: RegSet) {
        let mirrored = self.analysis.mirrored.get(self.here).copied().unwrap_or_default();
        for register in (registers - mirrored - self.to_restore).iter() {
            let shadow = self.shadow(register);
            self.asm.store(self.whole(register), shadow, register);
        }
        self.to_restore |= registers;
    }

    /// Emits the reloads of `registers` from their shadows, and notes nothing.
    pub fn reload(&mut self, registers: RegSet) {
        for register in registers.iter() {
            let shadow = self.shadow(register);
            self.asm.load(self.whole(register), register, shadow);
        }
    }

    /// A type that covers whatever the register may hold.
    #[inline]
    pub fn whole(&self, register: Reg) -> Type {
        match (is_vector(register), self.uses_ymm) {
            (false, _) => Type::I64,
            (true, false) => Type::F32x4,
            (true, true) => Type::F32x8,
        }
    }

    /// Gives back all scratch registers, and brings parked ones back to their places.
    pub fn release(&mut self) {
        self.reload(self.parked);
        self.parked = RegSet::EMPTY;
        self.locked = RegSet::EMPTY;
    }

    /// Puts the result and every displaced register in place. It does not change the flags.
    #[inline(always)]
    pub fn end_instruction(&mut self) {
        if self.stray_result.is_some() || !self.to_restore.is_empty() {
            self.tidy_up();
        }
        self.locked = RegSet::EMPTY;
        self.defined = RegSet::EMPTY;
    }

    #[inline(never)]
    fn tidy_up(&mut self) {
        if let Some((ty, register, home)) = self.stray_result.take() {
            self.move_home(ty, home, register);
        }
        self.reload(self.to_restore - self.defined);
        self.to_restore = RegSet::EMPTY;
        self.parked = RegSet::EMPTY;
    }

    /// The next instruction, if only it uses the result of the one `distance` after this one.
    #[inline(always)]
    pub fn only_user(&self, distance: usize) -> Option<&Inst> {
        let at = self.here + distance;
        let value = &self.analysis.values[at];
        (value.end as usize == at + 2 && value.variable == crate::analysis::NONE)
            .then(|| &self.insts[at + 1])
    }

    /// The result of the instruction `distance` after this one.
    #[inline]
    pub fn result_operand(&self, distance: usize) -> Operand {
        Operand::value(hotc_ir::InstId((self.here + distance) as u32))
    }

    /// Makes the next instruction part of this one, which then has no result of its own.
    #[inline]
    pub fn absorb_next(&mut self) {
        self.here += 1;
    }

    /// The register to compute the result in.
    #[inline]
    pub fn result(&mut self, ty: Type) -> Reg {
        self.result_where(ty, RegSet::EMPTY, RegSet::EMPTY)
    }

    /// The same, and by preference one of `inputs`.
    #[inline]
    pub fn result_over(&mut self, ty: Type, inputs: RegSet) -> Reg {
        self.result_where(ty, inputs, RegSet::EMPTY)
    }

    /// The same, but none that has been obtained so far.
    pub fn result_apart(&mut self, ty: Type) -> Reg {
        self.result_where(ty, RegSet::EMPTY, self.locked | self.live)
    }

    /// The same, by preference one of `inputs`, and none of `avoided`.
    #[inline(never)]
    pub fn result_where(&mut self, ty: Type, inputs: RegSet, avoided: RegSet) -> Reg {
        let home = self.choose_home(ty, inputs, avoided);
        match home.register() {
            Some(register) if !avoided.contains(register) => {
                self.locked |= register.set();
                register
            }
            _ => self.stray(ty, home, inputs - avoided, avoided),
        }
    }

    #[cold]
    fn stray(&mut self, ty: Type, home: Home, inputs: RegSet, avoided: RegSet) -> Reg {
        let spent =
            (inputs & registers_for(ty) & self.usable) - self.analysis.occupied[self.here + 1];
        self.locked |= avoided - self.live;
        let register = spent.first().unwrap_or_else(|| self.scratch(ty));
        self.stray_result = Some((ty, register, home));
        register
    }

    /// Makes what is in `register` the result.
    pub fn define(&mut self, ty: Type, register: Reg) {
        let home = self.choose_home(ty, register.set(), RegSet::EMPTY);
        self.move_home(ty, home, register);
    }

    /// The memory for a result of type `I128` or `F80`, apart from every operand.
    pub fn wide_result(&mut self, ty: Type) -> Mem {
        Mem::frame(self.choose_home(ty, RegSet::EMPTY, RegSet(!0)).offset())
    }

    /// Whether anything reads the result.
    #[inline]
    pub fn is_result_used(&self) -> bool {
        self.analysis.values[self.here].end as usize > self.here + 1
    }

    #[inline]
    fn move_home(&mut self, ty: Type, home: Home, from: Reg) {
        match home.register() {
            Some(register) => self.asm.copy(ty, register, from),
            None => self.asm.store(ty, Mem::frame(home.offset()), from),
        }
    }

    /// Finds the result a register that is free for as long as it lives, or else memory.
    #[inline(always)]
    fn choose_home(&mut self, ty: Type, inputs: RegSet, avoided: RegSet) -> Home {
        self.uses_ymm |= ty.size() == 32;
        let value = self.analysis.values[self.here];
        let home = if let Some(variable) = self.analysis.variables.get(value.variable as usize) {
            variable.home
        } else {
            let wished = self.analysis.wished(value.wish);
            let end = (value.end as usize).max(self.here + 2);
            let gaps = &mut self.analysis.occupied[self.here + 1..end];
            let (mut taken, mut crossed) = (avoided, RegSet::EMPTY);
            for &gap in gaps.iter() {
                crossed = taken;
                taken |= gap;
            }
            let mut free = (registers_for(ty) & self.usable) - taken;
            if (crossed - avoided).contains(RSP) {
                free = free & CALLEE_SAVED;
            }
            match least_wanted(free.preferring(wished).preferring(inputs)) {
                Some(register) => {
                    gaps.iter_mut().for_each(|gap| *gap |= register.set());
                    Home::in_register(register)
                }
                None => Home::in_frame(self.frame.temporary(ty, self.here, end)),
            }
        };
        self.analysis.values[self.here].home = home;
        self.defined = home.register().map_or(RegSet::EMPTY, Reg::set);
        home
    }

    /// Makes an operand the result.
    pub fn copy_value(&mut self, ty: Type, value: Place) {
        match value {
            Place::Reg(register) => self.define(ty, register),
            Place::Mem(from) if Class::of(ty).is_none() => {
                let to = self.wide_result(ty);
                self.copy_wide(ty, to, from);
            }
            _ => {
                let to = self.result_over(ty.widened(), value.registers());
                self.move_to(ty, to, value);
            }
        }
    }

    /// Assigns to a variable, even one whose register is parked.
    #[inline]
    pub fn set_variable(&mut self, var: Var, value: Place) {
        let variable = &self.analysis.variables[var.0 as usize];
        let (ty, home, is_mirrored) = (variable.ty, variable.home, variable.is_mirrored);
        let Some(register) = home.register() else {
            return self.store_to(ty, Mem::frame(home.offset()), value);
        };
        if self.parked.contains(register) {
            let shadow = self.shadow(register);
            return self.store_to(ty, shadow, value);
        }
        if value != Place::Reg(register) {
            self.move_to(ty, register, value);
        }
        if is_mirrored {
            self.mirror(register);
        }
    }

    pub fn mirror(&mut self, register: Reg) {
        let shadow = self.shadow(register);
        self.asm.store(self.whole(register), shadow, register);
    }
}
