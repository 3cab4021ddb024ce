//! The x86-64 back end, for the System V calling convention.

pub mod patch;

use hotc_ir::Function;

use crate::{Code, Error};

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
}

impl Cpu {
    /// What every x86-64 processor has.
    pub const BASELINE: Self =
        Self { sse4: false, avx2: false, fma: false, bmi: false, lzcnt: false, popcnt: false };
}

/// The quick tier. It keeps its working memory from one function to the next.
pub struct QuickCompiler {
    cpu: Cpu,
}

impl QuickCompiler {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu }
    }

    /// Appends `function` to `code`, which an error leaves as it was.
    pub fn compile(&mut self, function: &Function, _code: &mut Code) -> Result<(), Error> {
        let position = function.position_of(hotc_ir::InstId(0));
        Err(Error { position, message: format!("cannot generate code for {:?}", self.cpu) })
    }
}
