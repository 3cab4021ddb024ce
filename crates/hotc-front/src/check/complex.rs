//! Complex arithmetic, spelled out in terms of the two parts (C23 6.3.1.6 and annex G).

use hotc_ir::{BinaryOp, Condition, Type, UnaryOp};
use smallvec::SmallVec;

use super::Checker;
use super::operator::Operation;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind};
use crate::types::TypeId;

impl Checker<'_> {
    /// Evaluates a complex number or a vector once, as part of the setup, and returns its parts.
    pub fn split(&mut self, value: ExprId) -> SmallVec<ExprId, 16> {
        let at = self.location_of(value);
        if let ExprKind::Compose(parts) = self.expr(value).kind {
            return parts.range().map(|index| self.save(self.tree.expr_lists[index])).collect();
        }
        let (part, count) = self.types.lanes(self.type_of(value)).unwrap_or((TypeId::ERROR, 2));
        let (base, size) = (self.save(value), self.types[part].size);
        self.mark_addressed(base);
        let offsets = (0..u64::from(count)).map(|index| index * size);
        offsets.map(|offset| self.node(ExprKind::Member { base, offset }, part, at)).collect()
    }

    /// A complex number or a vector of type `ty`, from parts that are converted to fit.
    pub fn compose(&mut self, parts: &[ExprId], ty: TypeId, at: Location) -> ExprId {
        let part_type = self.types.lanes(ty).map_or(TypeId::ERROR, |(part, _)| part);
        let parts: SmallVec<_, 16> =
            parts.iter().map(|&part| self.convert(part, part_type)).collect();
        let parts = self.list(&parts);
        self.node(ExprKind::Compose(parts), ty, at)
    }

    /// The real and, for a complex number, the imaginary part, as the type `part`.
    fn parts_as(&mut self, value: ExprId, part: TypeId) -> (ExprId, Option<ExprId>) {
        if !self.info_of(value).is_complex() {
            let real = self.convert(value, part);
            return (self.save(real), None);
        }
        let parts = self.split(value);
        (self.convert(parts[0], part), Some(self.convert(parts[1], part)))
    }

    fn part_type(&self, ty: TypeId) -> TypeId {
        self.types.lanes(ty).map_or(ty, |(part, _)| part)
    }

    /// The usual arithmetic conversions, C23 6.3.1.8.
    pub fn common_arithmetic(&mut self, a: TypeId, b: TypeId) -> TypeId {
        if a == b && self.types[a].is_complex() {
            return a;
        }
        let real = self.types.common_real(self.part_type(a), self.part_type(b));
        if self.types[a].is_complex() || self.types[b].is_complex() {
            self.types.complex(real)
        } else {
            real
        }
    }

    /// A conversion from or to a complex type.
    pub(super) fn convert_complex(&mut self, value: ExprId, to: TypeId) -> ExprId {
        let at = self.location_of(value);
        self.with_setup(|check| {
            let (real, imaginary) = check.parts_as(value, check.part_type(check.type_of(value)));
            let imaginary = imaginary.unwrap_or_else(|| check.int(0, at));
            if check.types[to].is_complex() {
                return check.compose(&[real, imaginary], to, at);
            }
            let real =
                if to == TypeId::BOOL { check.logical(false, real, imaginary, at) } else { real };
            let real = check.convert(real, to);
            check.rvalue(real, to)
        })
    }

    /// `__real__` or `__imag__`.
    pub fn complex_part(&mut self, operand: ExprId, is_imaginary: bool, at: Location) -> ExprId {
        let ty = self.expr(operand).ty;
        if self.types[ty].is_real() {
            let zero = self.constant(0, ty.plain(), at);
            return if is_imaginary { self.sequence(operand, zero) } else { operand };
        }
        if !self.types[ty].is_complex() {
            return self.fail_with_type(at, "{} has no real or imaginary part", ty);
        }
        if matches!(self.expr(operand).kind, ExprKind::Compose(_)) {
            return self.with_setup(|check| check.split(operand)[usize::from(is_imaginary)]);
        }
        let part = self.part_type(ty);
        let offset = if is_imaginary { self.types[part].size } else { 0 };
        self.node(ExprKind::Member { base: operand, offset }, part.with(ty.qualifiers()), at)
    }

    /// The negation, or without `negates_real` the conjugate.
    pub fn negate_complex(&mut self, value: ExprId, negates_real: bool, at: Location) -> ExprId {
        self.with_setup(|check| {
            let mut parts = check.split(value);
            for part in &mut parts[usize::from(!negates_real)..] {
                *part = check.promoted_unary(UnaryOp::Negate, *part, at);
            }
            check.compose(&parts, check.type_of(value), at)
        })
    }

    pub(super) fn complex_binary(
        &mut self,
        operation: Operation,
        a: ExprId,
        b: ExprId,
        at: Location,
    ) -> Option<ExprId> {
        let is_ordering = matches!(operation, Operation::Comparison(condition)
            if !matches!(condition, Condition::Equal | Condition::NotEqual));
        if is_ordering || operation.needs_integers() {
            return None;
        }
        let ty = self.common_arithmetic(self.type_of(a), self.type_of(b));
        let part = self.types.promoted(self.part_type(ty));
        Some(self.with_setup(|check| {
            let (a, b) = (check.parts_as(a, part), check.parts_as(b, part));
            let zero = check.constant(0, part, at);
            match operation {
                Operation::Arithmetic(op) => check.complex_arithmetic(op, a, b, ty, at),
                Operation::Comparison(condition) => {
                    let reals = check.comparison(condition, a.0, b.0, at);
                    let imaginaries =
                        check.comparison(condition, a.1.unwrap_or(zero), b.1.unwrap_or(zero), at);
                    check.logical(condition == Condition::Equal, reals, imaginaries, at)
                }
            }
        }))
    }

    /// A real operand has no imaginary part, not a zero one: that keeps signs and infinities.
    fn complex_arithmetic(
        &mut self,
        op: BinaryOp,
        (a, b): (ExprId, Option<ExprId>),
        (c, d): (ExprId, Option<ExprId>),
        ty: TypeId,
        at: Location,
    ) -> ExprId {
        use BinaryOp::{Add, Div, Mul, Sub};
        let zero = self.constant(0, self.type_of(a), at);
        let imaginary = match (op, b, d) {
            (Add | Sub, Some(b), Some(d)) => self.arithmetic(op, b, d, at),
            (Add | Sub, Some(only), None) | (Add, None, Some(only)) => only,
            (Sub, None, Some(d)) => self.promoted_unary(UnaryOp::Negate, d, at),
            (Mul | Div, Some(b), None) => self.arithmetic(op, b, c, at),
            (Mul, None, Some(d)) => self.arithmetic(op, a, d, at),
            _ => {
                return self.complex_product(
                    op,
                    [a, b.unwrap_or(zero), c, d.unwrap_or(zero)],
                    ty,
                    at,
                );
            }
        };
        let real = self.arithmetic(op, a, c, at);
        self.compose(&[real, imaginary], ty, at)
    }

    /// Multiplies or divides `a + bi` and `c + di`.
    fn complex_product(
        &mut self,
        op: BinaryOp,
        parts: [ExprId; 4],
        ty: TypeId,
        at: Location,
    ) -> ExprId {
        use BinaryOp::{Add, Div, Mul, Sub};
        let [a, b, c, d] = parts;
        let format = match self.info_of(a).machine {
            _ if self.in_static_initializer => None,
            Some(Type::F32) => Some('s'),
            Some(Type::F64) => Some('d'),
            Some(Type::F80) => Some('x'),
            Some(Type::F128) => Some('t'),
            _ => None,
        };
        if let Some(format) = format {
            // The runtime's functions recover infinities from NaNs, and scale to avoid overflow.
            let name = format!("__{}{format}c3", if op == Mul { "mul" } else { "div" });
            return self.call_runtime(&name, &parts, ty, at);
        }
        let mut products = |op, [w, x, y, z]: [ExprId; 4]| {
            let (first, second) = (self.arithmetic(Mul, w, x, at), self.arithmetic(Mul, y, z, at));
            self.arithmetic(op, first, second, at)
        };
        let result = if op == Mul {
            [products(Sub, [a, c, b, d]), products(Add, [a, d, b, c])]
        } else {
            let norm = products(Add, [c, c, d, d]);
            [products(Add, [a, c, b, d]), products(Sub, [b, c, a, d])]
                .map(|part| self.arithmetic(Div, part, norm, at))
        };
        self.compose(&result, ty, at)
    }
}
