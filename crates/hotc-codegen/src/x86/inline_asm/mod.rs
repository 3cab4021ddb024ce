//! GNU inline assembly, as far as it is the same for every tier.
//!
//! `plan` gives each operand a place that its `constraint` allows. The tier moves the operands
//! there, has `template` write those places into the text, and hands that to the assembler.

mod constraint;
mod plan;
mod template;

use hotc_ir::InlineAsm;

pub use plan::{Place, Placed, Plan, Planner, base_and_offset};
pub use template::{Outside, Shown, expand};

type Result<T> = std::result::Result<T, String>;

fn operand_named(asm: &InlineAsm, name: &str) -> Result<usize> {
    let found = asm.operands.iter().position(|operand| operand.name == name && !name.is_empty());
    found.ok_or_else(|| format!("there is no operand named `{}`", name.escape_debug()))
}
