//! Keeps a thread's floating-point mode, which a script can change, away from the compiler.

use std::arch::asm;

/// Round to nearest, with denormals, and with every exception masked.
const DEFAULT: u32 = 0x1f80;

/// Holds the thread's own MXCSR, and puts it back when it is dropped.
pub struct DefaultRounding(u32);

impl DefaultRounding {
    pub fn enter() -> Self {
        let mut own = 0;
        // SAFETY: this reads and writes two words, and sets the mode that Rust's code assumes.
        unsafe { asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut own, in(reg) &DEFAULT) };
        Self(own)
    }
}

impl Drop for DefaultRounding {
    fn drop(&mut self) {
        // SAFETY: this is the mode that the thread came with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &self.0) };
    }
}
