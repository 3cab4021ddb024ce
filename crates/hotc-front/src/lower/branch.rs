//! Conditions, which become jumps without ever being values where that can be avoided.

use hotc_ir::{Condition, Inst, Label, Operand, Type};

use super::convert::keeps_values;
use super::place::Place;
use super::{Lowering, value_type};
use crate::fold;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::TypeId;

impl Lowering<'_> {
    /// Jumps to `target` if the condition's truth is `when`, and falls through if not.
    pub fn branch(&mut self, condition: ExprId, when: bool, target: Label) {
        use ExprKind::*;
        let (Expr { kind, ty, .. }, stack) = (self.tree.exprs[condition], self.stack);
        let info = &self.types[ty];
        let keeps_truth = |source: &crate::types::TypeInfo| {
            ty.plain() == TypeId::BOOL
                || source.bits > 0 && (keeps_values(source, info) || source.bits == info.bits)
        };
        match kind {
            Constant(bits) if fold::is_true(info, bits.get()) == when => self.ir.jump(target),
            Constant(_) => {}
            Not(inner) => stack.with_room(|| self.branch(inner, !when, target)),
            Convert(inner) if info.bits > 0 && keeps_truth(self.info_of(inner)) => {
                stack.with_room(|| self.branch(inner, when, target))
            }
            // `__builtin_expect(x != 0, 1)` and the like.
            Compare(test @ (Condition::Equal | Condition::NotEqual), inner, zero)
                if self.tree.constant(zero) == Some(0) =>
            {
                stack.with_room(|| {
                    self.branch(inner, when == (test == Condition::NotEqual), target)
                });
            }
            And(a, b) | Or(a, b) => stack.with_room(|| {
                let decisive = matches!(kind, Or(..));
                let skip = (decisive != when).then(|| self.ir.label());
                self.branch(a, decisive, skip.unwrap_or(target));
                self.branch(b, when, target);
                skip.inspect(|&skip| self.ir.place(skip));
            }),
            Conditional(choice, a, b) => stack.with_room(|| {
                self.choose(
                    choice,
                    |lower| lower.branch(a, when, target),
                    |lower| lower.branch(b, when, target),
                );
            }),
            Comma(first, second) => stack.with_room(|| {
                self.effect(first);
                self.branch(second, when, target);
            }),
            _ => {
                let (test, ty, a, b) = self.comparison(condition);
                self.ir.branch(if when { test } else { test.negated(ty) }, ty, a, b, target);
            }
        }
    }

    #[inline]
    fn comparison(&mut self, condition: ExprId) -> (Condition, Type, Operand, Operand) {
        match self.tree.exprs[condition].kind {
            ExprKind::Compare(test, a, b) => {
                (test, value_type(self.info_of(a)), self.value(a), self.value(b))
            }
            _ => (
                Condition::NotEqual,
                value_type(self.info_of(condition)),
                self.value(condition),
                Operand::ZERO,
            ),
        }
    }

    #[inline]
    pub fn choose(
        &mut self,
        condition: ExprId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (second, end) = (self.ir.label(), self.ir.label());
        self.branch(condition, false, second);
        then(self);
        self.ir.jump(end);
        self.ir.place(second);
        otherwise(self);
        self.ir.place(end);
    }

    /// The 0 or 1 of `&&` and `||`.
    pub fn logical_value(&mut self, condition: ExprId) -> Operand {
        let result = self.ir.var(Type::I32);
        self.choose(
            condition,
            |lower| lower.ir.set(result, Operand::ONE),
            |lower| lower.ir.set(result, Operand::ZERO),
        );
        Operand::var(result)
    }

    pub fn conditional_value(
        &mut self,
        condition: ExprId,
        a: ExprId,
        b: ExprId,
        ty: TypeId,
    ) -> Operand {
        let result_type = value_type(&self.types[ty]);
        if self.is_free(a) && self.is_free(b) && self.is_word_test(condition) {
            let (condition, compared, left, right) = self.comparison(condition);
            let (if_true, if_false) = (self.value(a), self.value(b));
            return self.ir.push(Inst::Select {
                condition,
                compared,
                ty: result_type,
                a: left,
                b: right,
                if_true,
                if_false,
            });
        }
        let result = self.ir.var(result_type);
        let arm = |expr| {
            move |lower: &mut Self| {
                let value = lower.value(expr);
                lower.ir.set(result, value);
            }
        };
        self.choose(condition, arm(a), arm(b));
        Operand::var(result)
    }

    fn is_word(&self, expr: ExprId) -> bool {
        (1..=64).contains(&self.info_of(expr).bits)
    }

    /// Whether it is an integer or a pointer that takes no instruction to evaluate.
    fn is_free(&self, expr: ExprId) -> bool {
        self.is_word(expr)
            && match self.tree.exprs[expr].kind {
                ExprKind::Constant(_) => true,
                ExprKind::Local(local) => {
                    matches!(self.homes[local.0 as usize], Some(Place::Var(_)))
                }
                _ => false,
            }
    }

    fn is_word_test(&self, condition: ExprId) -> bool {
        match self.tree.exprs[condition].kind {
            ExprKind::Compare(_, a, _) => self.is_word(a),
            ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Conditional(..) => false,
            _ => self.is_word(condition),
        }
    }
}
