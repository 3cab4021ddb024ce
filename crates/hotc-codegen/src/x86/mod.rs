//! The x86-64 back end, for the System V calling convention.

#[cfg(feature = "assembly")]
mod assembler;
#[cfg(feature = "assembly")]
pub mod disassemble;
mod encoder;
pub mod frame_table;
#[cfg(feature = "assembly")]
mod inline_asm;
mod instructions;
mod layout;
mod notation;
pub mod patch;
mod quick;
mod registers;
mod sysv;
pub mod unwind;

pub use quick::QuickCompiler;

/// The optional instructions that generated code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    /// SSE3, SSSE3, SSE4.1 and SSE4.2.
    pub sse4: bool,
    /// AVX and AVX2. All vector and float instructions then take their VEX encodings.
    pub avx2: bool,
    pub fma: bool,
    /// BMI1 and BMI2.
    pub bmi: bool,
    pub lzcnt: bool,
    pub popcnt: bool,
    pub f16c: bool,
    pub aes: bool,
    pub pclmul: bool,
    pub sha: bool,
}

impl Cpu {
    /// What every x86-64 processor has.
    pub const BASELINE: Self = Self {
        sse4: false,
        avx2: false,
        fma: false,
        bmi: false,
        lzcnt: false,
        popcnt: false,
        f16c: false,
        aes: false,
        pclmul: false,
        sha: false,
    };
}
