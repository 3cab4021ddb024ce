//! GNU inline assembly. The IR carries its text, and the back end gives it meaning.

use crate::{Label, Operand, Type, Var};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InlineAsm {
    pub template: String,
    /// False for basic assembly, in which `%` is an ordinary character.
    pub is_extended: bool,
    /// Outputs first, in the order that the template numbers them.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    /// Where an `asm goto` may jump, by name. Outputs are set on those paths too.
    pub labels: Vec<(String, Label)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AsmOperand {
    /// The name in `%[name]`, or empty.
    pub name: String,
    /// As written, with its modifiers. A register variable's letters are replaced by `{name}`.
    pub constraint: String,
    /// The operand's own type, which may be narrow. An aggregate in memory has none.
    pub ty: Option<Type>,
    pub value: AsmValue,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AsmValue {
    /// Goes in a register, or is an immediate if it is constant and the constraint allows that.
    Input(Operand),
    /// Comes out of a register, and for a `+` constraint also goes in. The back end extends a
    /// narrow one.
    Output(Var),
    /// The memory at an address, whether read or written.
    Memory(Operand),
}
