//! The unary, binary, conditional and assignment operators (C23 6.5.4 to 6.5.18).

use hotc_ir::{BinaryOp, Condition, UnaryOp};

use super::{Checker, Purpose};
use crate::fold::{self, Need};
use crate::token::{Location, TokenKind};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Qualifiers, TypeId, TypeKind};

/// What a binary operator does to signed numbers.
#[derive(Clone, Copy)]
pub enum Operation {
    Arithmetic(BinaryOp),
    Comparison(Condition),
}

impl Operation {
    #[inline]
    pub fn of(operator: TokenKind) -> Option<Self> {
        use {Operation::*, TokenKind::*};
        Some(match operator {
            Plus | PlusEqual | PlusPlus => Arithmetic(BinaryOp::Add),
            Minus | MinusEqual | MinusMinus => Arithmetic(BinaryOp::Sub),
            Star | StarEqual => Arithmetic(BinaryOp::Mul),
            Slash | SlashEqual => Arithmetic(BinaryOp::Div),
            Percent | PercentEqual => Arithmetic(BinaryOp::Rem),
            Amp | AmpEqual => Arithmetic(BinaryOp::And),
            Pipe | PipeEqual => Arithmetic(BinaryOp::Or),
            Caret | CaretEqual => Arithmetic(BinaryOp::Xor),
            ShiftLeft | ShiftLeftEqual => Arithmetic(BinaryOp::ShiftLeft),
            ShiftRight | ShiftRightEqual => Arithmetic(BinaryOp::ShiftRight),
            EqualEqual => Comparison(Condition::Equal),
            BangEqual => Comparison(Condition::NotEqual),
            Less => Comparison(Condition::Less),
            LessEqual => Comparison(Condition::LessEqual),
            Greater => Comparison(Condition::Greater),
            GreaterEqual => Comparison(Condition::GreaterEqual),
            _ => return None,
        })
    }

    pub fn needs_integers(self) -> bool {
        use BinaryOp::*;
        matches!(self, Self::Arithmetic(op) if !matches!(op, Add | Sub | Mul | Div))
    }
}

/// The operation that means the same for unsigned numbers.
pub fn unsigned_op(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Div => BinaryOp::UnsignedDiv,
        BinaryOp::Rem => BinaryOp::UnsignedRem,
        BinaryOp::ShiftRight => BinaryOp::UnsignedShiftRight,
        other => other,
    }
}

impl Checker<'_> {
    /// `+`, `-`, `~` or `!`.
    pub fn unary(&mut self, operator: TokenKind, operand: ExprId, at: Location) -> ExprId {
        let value = self.value(operand);
        let (ty, info) = (self.type_of(value), self.info_of(value));
        match operator {
            TokenKind::Bang if info.is_scalar() => {
                let condition = self.condition(value);
                match self.truth(condition) {
                    Some(truth) => self.int(!truth, at),
                    None => self.node(ExprKind::Not(condition), TypeId::INT, at),
                }
            }
            TokenKind::Plus if info.is_arithmetic() || info.is_vector() => {
                let promoted = self.promote(value);
                self.rvalue(promoted, self.type_of(promoted))
            }
            TokenKind::Minus if info.is_real() => self.promoted_unary(UnaryOp::Negate, value, at),
            TokenKind::Tilde if info.is_integer() => self.promoted_unary(UnaryOp::Not, value, at),
            TokenKind::Minus | TokenKind::Tilde if info.is_complex() => {
                self.negate_complex(value, operator == TokenKind::Minus, at)
            }
            _ => self.vector_unary(operator, value, at).unwrap_or_else(|| {
                let message =
                    format!("invalid operand of type {{}} to unary '{}'", operator.spelling());
                self.fail_with_type(at, &message, ty)
            }),
        }
    }

    pub fn promoted_unary(&mut self, op: UnaryOp, value: ExprId, at: Location) -> ExprId {
        let value = self.promote(value);
        let ty = self.type_of(value);
        match self.tree.constant(value).and_then(|value| fold::unary(op, &self.types[ty], value)) {
            Some(result) => self.constant(result, ty, at),
            None => self.node(ExprKind::Unary(op, value), ty, at),
        }
    }

    pub fn binary(&mut self, operator: TokenKind, a: ExprId, b: ExprId, at: Location) -> ExprId {
        let Some(operation) = Operation::of(operator) else {
            return self.logical(operator == TokenKind::AmpAmp, a, b, at);
        };
        let (a, b) = (self.value(a), self.value(b));
        let (left, right) = (self.info_of(a), self.info_of(b));
        let result = if left.is_real() && right.is_real() {
            let has_float = left.is_float() || right.is_float();
            (!has_float || !operation.needs_integers())
                .then(|| self.real_binary(operation, a, b, at))
        } else if left.is_pointer() || right.is_pointer() {
            self.pointer_binary(operation, a, b, at)
        } else if left.is_arithmetic() && right.is_arithmetic() {
            self.complex_binary(operation, a, b, at)
        } else {
            self.vector_binary(operation, a, b, at)
        };
        result.unwrap_or_else(|| self.invalid_operands(operator.spelling(), a, b, at))
    }

    #[cold]
    fn invalid_operands(&mut self, operator: &str, a: ExprId, b: ExprId, at: Location) -> ExprId {
        let (a, b) = (self.type_of(a), self.type_of(b));
        if a.is_error() || b.is_error() {
            return self.error_node(at);
        }
        self.fail(
            at,
            format!("invalid operands to '{operator}': {} and {}", self.show(a), self.show(b)),
        )
    }

    /// Applies the usual conversions to two real numbers, and then the operation.
    #[inline]
    pub fn real_binary(
        &mut self,
        operation: Operation,
        a: ExprId,
        b: ExprId,
        at: Location,
    ) -> ExprId {
        if let Operation::Arithmetic(op) = operation
            && op.is_shift()
        {
            let (a, count) = (self.promote(a), self.convert(b, TypeId::INT));
            return self.arithmetic(op, a, count, at);
        }
        let ty = self.types.common_real(self.type_of(a), self.type_of(b));
        let (a, b) = (self.convert(a, ty), self.convert(b, ty));
        match operation {
            Operation::Arithmetic(op) => self.arithmetic(op, a, b, at),
            Operation::Comparison(condition) => self.comparison(condition, a, b, at),
        }
    }

    /// An operation in the promoted type of `a`, which `b` has too unless it is a count.
    #[inline]
    pub fn arithmetic(&mut self, op: BinaryOp, a: ExprId, b: ExprId, at: Location) -> ExprId {
        let ty = self.type_of(a);
        let info = &self.types[ty];
        let op = if info.is_signed { op } else { unsigned_op(op) };
        let operands = self.tree.constant(b).and_then(|b| Some((self.tree.constant(a)?, b)));
        match operands.and_then(|(a, b)| fold::binary(op, info, a, b, Need::Optional)) {
            Some(result) => self.constant(result, ty, at),
            None => self.node(ExprKind::Binary(op, a, b), ty, at),
        }
    }

    /// Compares two values of one type.
    #[inline]
    pub fn comparison(
        &mut self,
        condition: Condition,
        a: ExprId,
        b: ExprId,
        at: Location,
    ) -> ExprId {
        let info = self.info_of(a);
        let condition = match condition {
            _ if info.is_signed => condition,
            Condition::Less => Condition::Below,
            Condition::LessEqual => Condition::BelowEqual,
            Condition::Greater => Condition::Above,
            Condition::GreaterEqual => Condition::AboveEqual,
            _ => condition,
        };
        match (self.tree.constant(a), self.tree.constant(b)) {
            (Some(a), Some(b)) => self.int(fold::compare(condition, info, a, b), at),
            _ => self.node(ExprKind::Compare(condition, a, b), TypeId::INT, at),
        }
    }

    pub fn logical(&mut self, is_and: bool, a: ExprId, b: ExprId, at: Location) -> ExprId {
        let (a, b) = (self.condition(a), self.condition(b));
        match (self.truth(a), self.truth(b)) {
            _ if self.type_of(a).is_error() || self.type_of(b).is_error() => self.error_node(at),
            (Some(first), _) if first != is_and => self.int(first, at),
            (Some(_), Some(second)) => self.int(second, at),
            _ if is_and => self.node(ExprKind::And(a, b), TypeId::INT, at),
            _ => self.node(ExprKind::Or(a, b), TypeId::INT, at),
        }
    }

    fn pointer_binary(
        &mut self,
        operation: Operation,
        a: ExprId,
        b: ExprId,
        at: Location,
    ) -> Option<ExprId> {
        use Operation::*;
        let (left, right) = (self.type_of(a), self.type_of(b));
        let (a_is_integer, b_is_integer) =
            (self.types[left].is_integer(), self.types[right].is_integer());
        Some(match (operation, self.types.pointee(left), self.types.pointee(right)) {
            (Arithmetic(BinaryOp::Add), Some(_), _) if b_is_integer => {
                self.offset_pointer(a, b, 1, at)
            }
            (Arithmetic(BinaryOp::Add), _, Some(_)) if a_is_integer => {
                self.offset_pointer(b, a, 1, at)
            }
            (Arithmetic(BinaryOp::Sub), Some(_), _) if b_is_integer => {
                self.offset_pointer(a, b, -1, at)
            }
            (Arithmetic(BinaryOp::Sub), Some(pointee), Some(other))
                if self.types.match_unqualified(pointee, other) =>
            {
                self.pointer_difference(a, b, pointee, at)
            }
            (Comparison(condition), Some(pointee), Some(other)) => {
                if !(pointee.is_void()
                    || other.is_void()
                    || self.types.match_unqualified(pointee, other))
                {
                    let (left, right) = (self.show(left), self.show(right));
                    let message =
                        format!("comparison of distinct pointer types {left} and {right}");
                    self.warning("compare-distinct-pointer-types", at, message);
                }
                self.comparison(condition, a, b, at)
            }
            (Comparison(condition), ..)
                if [left, right].contains(&TypeId::NULLPTR)
                    && !matches!(condition, Condition::Equal | Condition::NotEqual) =>
            {
                return None;
            }
            (Comparison(condition), ..) => {
                let (pointer, other) =
                    if self.types[left].is_pointer() { (left, b) } else { (right, a) };
                if !self.info_of(other).is_integer() && !self.info_of(other).is_pointer() {
                    return None;
                }
                if self.info_of(other).is_integer() && !self.is_null_constant(other) {
                    self.warning(
                        "pointer-integer-compare",
                        at,
                        "comparison between a pointer and an integer",
                    );
                }
                let (a, b) = (self.convert(a, pointer), self.convert(b, pointer));
                self.comparison(condition, a, b, at)
            }
            _ => return None,
        })
    }

    /// The distance between neighbouring objects of a type, as a `ptrdiff_t`.
    #[inline]
    fn stride(&mut self, pointee: TypeId, at: Location) -> ExprId {
        let info = &self.types[pointee];
        if !(info.is_complete || pointee.is_void() || info.is_function()) {
            return self.fail_with_type(
                at,
                "arithmetic on a pointer to incomplete type {}",
                pointee,
            );
        }
        let size = self.size_of(pointee, at);
        self.convert(size, TypeId::PTRDIFF)
    }

    /// `pointer + direction * index`.
    pub fn offset_pointer(
        &mut self,
        pointer: ExprId,
        index: ExprId,
        direction: i64,
        at: Location,
    ) -> ExprId {
        let ty = self.type_of(pointer);
        let pointee = self.types.pointee(ty).unwrap_or(TypeId::ERROR);
        let mut index = self.convert(index, TypeId::PTRDIFF);
        let mut scale = direction.wrapping_mul(self.types[pointee].size as i64);
        if scale == 0 {
            let stride = self.stride(pointee, at);
            (index, scale) = (self.arithmetic(BinaryOp::Mul, index, stride, at), direction);
        }
        self.node(ExprKind::Offset { pointer, index, scale }, ty, at)
    }

    fn pointer_difference(
        &mut self,
        a: ExprId,
        b: ExprId,
        pointee: TypeId,
        at: Location,
    ) -> ExprId {
        let (a, b) = (self.convert(a, TypeId::PTRDIFF), self.convert(b, TypeId::PTRDIFF));
        let bytes = self.arithmetic(BinaryOp::Sub, a, b, at);
        let stride = self.stride(pointee, at);
        match self.tree.constant(stride).map(|stride| stride as u64) {
            Some(0) => self.fail_with_type(
                at,
                "subtraction of pointers to {}, which has size zero",
                pointee,
            ),
            Some(1) => bytes,
            // The division is exact, so a shift does it.
            Some(stride) if stride.is_power_of_two() => {
                let count = self.int(stride.trailing_zeros(), at);
                self.arithmetic(BinaryOp::ShiftRight, bytes, count, at)
            }
            _ => self.arithmetic(BinaryOp::Div, bytes, stride, at),
        }
    }

    /// `condition ? a : b`, or without `a` GNU's `condition ?: b`.
    pub fn conditional(
        &mut self,
        condition: ExprId,
        a: Option<ExprId>,
        b: ExprId,
        at: Location,
    ) -> ExprId {
        let Some(a) = a else {
            return self.with_setup(|check| {
                let value = check.value(condition);
                let value = check.save(value);
                check.conditional(value, Some(value), b, at)
            });
        };
        let (condition, a, b) = (self.condition(condition), self.value(a), self.value(b));
        let Some(ty) = self.conditional_type(a, b, at) else {
            return self.invalid_operands("?:", a, b, at);
        };
        let mut arm =
            |value| if ty.is_void() { self.rvalue(value, ty) } else { self.convert(value, ty) };
        let (a, b) = (arm(a), arm(b));
        match self.truth(condition) {
            _ if self.type_of(condition).is_error() => condition,
            Some(truth) => self.rvalue(if truth { a } else { b }, ty),
            None => self.node(ExprKind::Conditional(condition, a, b), ty, at),
        }
    }

    fn conditional_type(&mut self, a: ExprId, b: ExprId, at: Location) -> Option<TypeId> {
        let (left, right) = (self.type_of(a), self.type_of(b));
        let (a_info, b_info) = (self.types[left], self.types[right]);
        let mismatch = |check: &Self| {
            format!("type mismatch in '?:': {} and {}", check.show(left), check.show(right))
        };
        Some(match (a_info.kind, b_info.kind) {
            (TypeKind::Error, _) | (_, TypeKind::Error) => return None,
            _ if a_info.is_arithmetic() && b_info.is_arithmetic() => {
                self.common_arithmetic(left, right)
            }
            _ if left == right || a_info.is_record() && self.types.are_compatible(left, right) => {
                left
            }
            (TypeKind::Void, _) | (_, TypeKind::Void) => TypeId::VOID,
            (TypeKind::Pointer(_), _) if self.is_null_constant(b) => left,
            (_, TypeKind::Pointer(_)) if self.is_null_constant(a) => right,
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => {
                let qualifiers = self.types.qualifiers(a).and(self.types.qualifiers(b));
                let pointee = if self.types.match_unqualified(a, b) {
                    self.types.composite(a, b)
                } else {
                    if !a.is_void() && !b.is_void() {
                        self.permissive_error("incompatible-pointer-types", at, mismatch(self));
                    }
                    TypeId::VOID
                };
                let pointee = self.types.qualify(pointee, qualifiers.without(Qualifiers::ATOMIC));
                self.types.pointer(pointee)
            }
            (TypeKind::Pointer(_), _) | (_, TypeKind::Pointer(_))
                if a_info.is_integer() || b_info.is_integer() =>
            {
                self.permissive_error("int-conversion", at, mismatch(self));
                if a_info.is_integer() { right } else { left }
            }
            _ => return None,
        })
    }

    pub fn comma(&mut self, first: ExprId, second: ExprId) -> ExprId {
        let (first, second) = (self.discarded(first), self.value(second));
        self.sequence(first, second)
    }

    /// Whether the expression may be assigned to. If not, that has been reported.
    #[inline]
    pub fn require_modifiable(&mut self, target: ExprId, at: Location) -> bool {
        let ty = self.tree.exprs[target].ty;
        let info = &self.types[ty];
        let message = if info.is_array() {
            "cannot assign to an array of type {}"
        } else if !self.is_lvalue(target) || info.is_function() {
            "the expression of type {} is not assignable"
        } else if self.types.is_read_only(ty) {
            match ty.is(Qualifiers::CONST) {
                true => "cannot assign to a read-only object of type {}",
                false => "cannot assign to {}, which has a const member",
            }
        } else if !info.is_complete {
            "cannot assign to an object of incomplete type {}"
        } else {
            return true;
        };
        self.error_with_type(at, message, ty);
        false
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, at: Location) -> ExprId {
        if !self.require_modifiable(target, at) {
            return self.error_node(at);
        }
        let ty = self.type_of(target);
        let value = self.convert_for(Purpose::Assign, value, ty);
        self.node(ExprKind::Assign(target, value), ty, at)
    }

    /// A compound assignment, or with `operand` 1 an increment or a decrement.
    pub fn modify(
        &mut self,
        operator: TokenKind,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
        at: Location,
    ) -> ExprId {
        self.update(target, operand, yields_old, at, |check, old, operand| {
            check.binary(operator, old, operand, at)
        })
    }

    /// Replaces the value of `target` by what `combine` makes of it and `operand`.
    #[inline]
    pub fn update(
        &mut self,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
        at: Location,
        combine: impl FnOnce(&mut Self, ExprId, ExprId) -> ExprId,
    ) -> ExprId {
        if !self.require_modifiable(target, at) {
            return self.error_node(at);
        }
        let (ty, operand) = (self.type_of(target), self.value(operand));
        let old = self.node(ExprKind::UpdateTarget, ty, at);
        let (operand, stand_in) = match self.tree.constant(operand) {
            Some(_) => (None, operand),
            None => (Some(operand), self.node(ExprKind::UpdateOperand, self.type_of(operand), at)),
        };
        let value = combine(self, old, stand_in);
        let value = self.convert_for(Purpose::Assign, value, ty);
        self.node(ExprKind::Update { target, operand, value, yields_old }, ty, at)
    }
}
