//! The operands of GNU inline assembly: which are values, and which are places in memory.

use super::Checker;
use crate::token::Location;
use crate::tree::{AsmOperand, ExprId, ExprKind};

/// Constraint letters that allow memory, then those that allow only constants, then modifiers.
const MEMORY: &str = "moV<>gX";
const NOT_REGISTER: &str = "moV<>insEFGCIJKLMNOeZ=+&%,?!*# ";

impl Checker<'_> {
    pub fn asm_operand(
        &mut self,
        name: String,
        mut constraint: String,
        expr: ExprId,
        is_output: bool,
        at: Location,
    ) -> AsmOperand {
        if constraint.contains(['=', '+']) != is_output {
            self.error(at, "an output's constraint has '=' or '+', and an input's has neither");
        }
        let is_flag = constraint.contains('@');
        let allows_register =
            is_flag || constraint.chars().any(|letter| !NOT_REGISTER.contains(letter));
        let allows_memory = !is_flag && constraint.contains(|letter| MEMORY.contains(letter));
        let is_memory_array = !allows_register && allows_memory && self.info_of(expr).is_array();
        let mut value = if is_output || is_memory_array { expr } else { self.value(expr) };
        if is_output && !is_memory_array && !self.require_modifiable(value, at) {
            value = self.error_node(at);
        }
        if !is_output && !is_memory_array {
            value = self.folded(value);
        }
        let info = *self.info_of(value);
        let is_immediate =
            !is_output && constraint.contains(['i', 'n']) && self.tree.constant(value).is_some();
        let is_in_memory =
            allows_memory && !is_immediate && (!allows_register || info.machine.is_none());
        if is_in_memory {
            if matches!(self.expr(value).kind, ExprKind::BitField { .. }) {
                self.error(at, "a bit-field cannot be a memory operand");
            }
            self.mark_addressed(value);
        } else if info.machine.is_none() && hotc_ir::Type::integer(info.size).is_none() {
            self.error_with_type(
                at,
                "an operand of type {} does not fit a register",
                self.type_of(value),
            );
        } else if let ExprKind::Local(local) = self.expr(value).kind
            && let Some(register) = self.tree.locals[local].register_name
        {
            let register = self.input.names.text(register).trim_start_matches('%').to_owned();
            if !register
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "()".contains(letter))
            {
                self.error(at, format!("there is no register `{}`", register.escape_debug()));
            }
            constraint.retain(|letter| "=+&".contains(letter));
            constraint += &format!("{{{register}}}");
        }
        AsmOperand { name, constraint, value, is_output, is_in_memory }
    }
}
