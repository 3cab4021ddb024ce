//! The x86-64 registers. General ones have their hardware numbers, and vector ones 16 more.

use crate::register::{Reg, RegSet};

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);
pub const R12: Reg = Reg(12);
pub const R13: Reg = Reg(13);
pub const R14: Reg = Reg(14);
pub const R15: Reg = Reg(15);

/// All but the stack pointer and the frame pointer.
pub const GENERAL: RegSet = RegSet(0xffff & !RegSet::of(&[RSP, RBP]).0);
pub const VECTOR: RegSet = RegSet(0xffff_0000);

pub const fn xmm(number: u8) -> Reg {
    Reg(16 + number)
}

#[inline]
pub fn is_vector(register: Reg) -> bool {
    register.0 >= 16
}
