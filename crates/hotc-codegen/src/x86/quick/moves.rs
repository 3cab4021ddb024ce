//! Sets several registers at once, as a call, a return and a function's entry must.

use hotc_ir::Type;

use super::Emitter;
use super::values::Place;
use crate::register::{Reg, RegSet};
use crate::x86::encoder::{Mem, Opcode};
use crate::x86::registers::*;
use crate::x86::sysv::CALLER_SAVED;

#[derive(Clone, Copy)]
pub struct Move {
    pub ty: Type,
    pub to: Reg,
    pub from: Place,
    /// It reads two `F32`s from memory. Reading each alone lets the processor take them straight
    /// from the stores that have just written them.
    pub is_float_pair: bool,
}

impl Emitter<'_> {
    /// Notes a move for [`Self::make_moves`].
    #[inline]
    pub fn plan_move(&mut self, ty: Type, to: Reg, from: Place) {
        if from != Place::Reg(to) || ty.is_narrow() {
            self.moves.push(Move { ty, to, from, is_float_pair: false });
        }
    }

    /// Makes the planned moves as if all at once. Every caller-saved register is free for it,
    /// except those that the moves name and those that are `kept`.
    #[inline]
    pub fn make_moves(&mut self, mut kept: RegSet) {
        while !self.moves.is_empty() {
            // A move can be made once no other still reads its register.
            let read = self
                .moves
                .iter()
                .fold(RegSet::EMPTY, |read, it| read | (it.from.registers() - it.to.set()));
            let mut waiting = 0;
            for index in 0..self.moves.len() {
                let planned = self.moves[index];
                kept |= planned.to.set();
                if read.contains(planned.to) {
                    self.moves[waiting] = planned;
                    waiting += 1;
                } else {
                    self.make_move(planned);
                }
            }
            if waiting == self.moves.len() {
                self.break_cycle(kept | read);
            }
            self.moves.truncate(waiting);
        }
    }

    #[inline]
    fn make_move(&mut self, Move { ty, to, from, is_float_pair }: Move) {
        match from {
            Place::Mem(pair) if is_float_pair => {
                self.asm.load(Type::F32, to, pair);
                self.asm.sse3(
                    const { Opcode::new(0x66_0f_3a_21) },
                    Type::F32,
                    to,
                    to,
                    pair.plus(4),
                );
                self.asm.immediate(0x10, 1); // insertps into the second lane
            }
            _ => self.move_to(ty, to, from),
        }
    }

    /// Moves the contents of the first move's register aside.
    #[cold]
    fn break_cycle(&mut self, in_use: RegSet) {
        let blocked = self.moves[0].to;
        let class = if is_vector(blocked) { VECTOR } else { GENERAL };
        let spare = ((class & CALLER_SAVED) - in_use).first().expect("arguments leave a register");
        self.asm.copy(self.whole(blocked), spare, blocked);
        let renamed = |register| if register == blocked { spare } else { register };
        let rebased = |memory: Mem| match memory.base() {
            Some(base) => Mem::at(renamed(base), memory.offset),
            None => memory,
        };
        for planned in self.moves.iter_mut() {
            planned.from = match planned.from {
                Place::Reg(register) => Place::Reg(renamed(register)),
                Place::Mem(memory) => Place::Mem(rebased(memory)),
                Place::Address(memory) => Place::Address(rebased(memory)),
                constant => constant,
            };
        }
    }
}
