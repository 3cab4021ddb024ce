//! Turns hotc's IR into machine code.
//!
//! A [`QuickCompiler`] compiles one function at a time and appends it to a [`Code`]. It never sees
//! the module, so it may run on any thread. What it cannot know it leaves to the linker as
//! [`Relocation`]s, and [`patch`] holds all that a linker needs to know about instructions.

mod analysis;
mod code;
mod register;
mod x86;

use std::fmt;

use hotc_ir::Position;

pub use code::{
    Code, FunctionCode, Helper, LabelCode, Relocation, RelocationKind, SlotPlace, Target,
};
#[cfg(feature = "assembly")]
pub use x86::disassemble::disassemble;
pub use x86::{Cpu, QuickCompiler, frame_table, patch, unwind};

/// Why a function cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub position: Position,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
