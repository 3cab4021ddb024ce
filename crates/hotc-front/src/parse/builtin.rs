//! Calls to names that are not declared, and the builtins that take more than expressions.

use super::{Parser, Result};
use crate::builtin::{self, Builtin, Form};
use crate::names::Name;
use crate::token::{Location, TokenKind::*};
use crate::tree::{ExprId, ExprKind};

impl Parser<'_> {
    /// With `(` next. Returns the call if the name is a builtin, and the callee if not.
    pub(super) fn undeclared_callee(&mut self, name: Name, at: Location) -> Result<ExprId> {
        match builtin::find(self.check.input.names.bytes(name)) {
            Some(Builtin::Form(form)) => {
                self.nested(|parser| parser.parenthesized(|parser| parser.form(form, at)))
            }
            Some(Builtin::Function(function)) => {
                let first = self.arguments()?;
                Ok(self.check.builtin_call(function, name, first, at))
            }
            None => Ok(self.check.library_builtin(name, at).unwrap_or_else(|| {
                match self.check.input.names.bytes(name).starts_with(b"__builtin_") {
                    true => self.check.fail(
                        at,
                        format!("the builtin {} is not supported", self.check.quote(name)),
                    ),
                    false => self.check.implicit_function(name, at),
                }
            })),
        }
    }

    fn form(&mut self, form: Form, at: Location) -> Result<ExprId> {
        let setup = self.check.setup.len();
        let expr = match form {
            Form::OffsetOf => {
                let ty = self.type_name()?;
                self.expect(Comma)?;
                let pointer = self.check.types.pointer(ty);
                let null = self.check.constant(0, pointer, at);
                let (object, name) =
                    (self.check.node(ExprKind::Deref(null), ty, at), self.identifier()?);
                let member = self.check.member(object, Dot, name, self.previous);
                let member = self.postfix_operators(member)?;
                self.check.offset_of(member, at)
            }
            Form::TypesCompatible => {
                let a = self.type_name()?;
                self.expect(Comma)?;
                let b = self.type_name()?;
                self.check.setup.truncate(setup);
                self.check.int(self.check.types.match_unqualified(a.plain(), b.plain()), at)
            }
            Form::VaArg | Form::ConvertVector => {
                let operand = self.assignment()?;
                self.expect(Comma)?;
                let ty = self.type_name()?;
                match form {
                    Form::VaArg => self.check.va_arg(operand, ty, at),
                    _ => self.check.convert_vector(operand, ty, at),
                }
            }
        };
        Ok(self.check.after_setup(setup, expr))
    }
}
