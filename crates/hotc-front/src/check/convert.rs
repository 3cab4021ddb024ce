//! Conversions: the implicit ones, those of assignment, and casts (C23 6.3, 6.5.5, 6.5.17).

use hotc_ir::Span;

use super::Checker;
use crate::fold;
use crate::token::Location;
use crate::tree::{Expr, ExprId, ExprKind, Part};
use crate::types::{Qualifiers, TypeId, TypeKind};

const INCOMPLETE_VALUE: &str = "a value of incomplete type {} cannot be used";

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assign,
    Initialize,
    Pass,
    Return,
}

impl Checker<'_> {
    /// The expression as an operand: an array or a function becomes a pointer.
    #[inline]
    pub fn value(&mut self, expr: ExprId) -> ExprId {
        let ty = self.tree.exprs[expr].ty;
        match self.types[ty].kind {
            TypeKind::Array { element, .. } => self.pointer_to(expr, element),
            TypeKind::Function(_) => self.pointer_to(expr, ty),
            _ => expr,
        }
    }

    /// An expression that is evaluated only for its effects. It is still read (C23 6.3.2.1).
    #[inline]
    pub fn discarded(&mut self, expr: ExprId) -> ExprId {
        let (ty, info) = (self.type_of(expr), self.info_of(expr));
        if info.is_complete || !info.is_record() {
            return expr;
        }
        self.fail_with_type(self.location_of(expr), INCOMPLETE_VALUE, ty)
    }

    pub fn pointer_to(&mut self, expr: ExprId, pointee: TypeId) -> ExprId {
        self.mark_addressed(expr);
        let ty = self.types.pointer(pointee);
        self.node(ExprKind::AddressOf(expr), ty, self.location_of(expr))
    }

    /// The type that an object of type `ty` has as a value or as a parameter.
    #[inline]
    pub fn decayed(&mut self, ty: TypeId) -> TypeId {
        match self.types[ty].kind {
            TypeKind::Array { element, .. } => self.types.pointer(element),
            TypeKind::Function(_) => self.types.pointer(ty),
            _ => ty,
        }
    }

    /// Converts a value between scalar types that allow it.
    #[inline]
    pub fn convert(&mut self, value: ExprId, to: TypeId) -> ExprId {
        if self.type_of(value) == to.plain() {
            value
        } else {
            self.convert_changing(value, to.plain())
        }
    }

    fn convert_changing(&mut self, value: ExprId, to: TypeId) -> ExprId {
        let Expr { kind, ty: from, location } = self.expr(value);
        match kind {
            _ if from.is_error() || to.is_error() => self.error_node(location),
            _ if self.types[from].is_complex() || self.types[to].is_complex() => {
                self.convert_complex(value, to)
            }
            _ if self.types[to].is_record() => {
                self.node(ExprKind::Reinterpret(value), to, location)
            }
            ExprKind::Constant(bits) => {
                let converted = fold::convert(&self.types, from, to, bits.get());
                self.constant(converted, to, location)
            }
            _ => self.node(ExprKind::Convert(value), to, location),
        }
    }

    /// The value after the integer promotions.
    #[inline]
    pub fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.types.promoted(self.type_of(value)))
    }

    /// The expression as something to branch on.
    #[inline]
    pub fn condition(&mut self, expr: ExprId) -> ExprId {
        let value = self.value(expr);
        let info = self.info_of(value);
        if info.is_real() || info.is_pointer() {
            value
        } else if info.is_complex() {
            self.convert(value, TypeId::BOOL)
        } else {
            let message = "a condition must be a number or a pointer, not {}";
            self.fail_with_type(self.location_of(value), message, self.type_of(value))
        }
    }

    /// Whether a condition is known to hold or known not to.
    #[inline]
    pub fn truth(&self, condition: ExprId) -> Option<bool> {
        match self.expr(condition).kind {
            ExprKind::Constant(bits) => Some(fold::is_true(self.info_of(condition), bits.get())),
            // As in `assert(!"unreachable")`.
            ExprKind::AddressOf(object) if let ExprKind::String(_) = self.expr(object).kind => {
                Some(true)
            }
            _ => None,
        }
    }

    /// C23 6.3.2.3.
    pub fn is_null_constant(&self, value: ExprId) -> bool {
        let ty = self.type_of(value);
        let may_be_null =
            self.types[ty].is_integer() || self.types.pointee(ty) == Some(TypeId::VOID);
        ty == TypeId::NULLPTR || may_be_null && self.tree.constant(value) == Some(0)
    }

    /// Converts as if by assignment, C23 6.5.17.2.
    #[inline]
    pub fn convert_for(&mut self, purpose: Purpose, expr: ExprId, to: TypeId) -> ExprId {
        let (value, to) = (self.value(expr), to.plain());
        let (source, target) = (self.info_of(value), &self.types[to]);
        if self.type_of(value) == to && target.is_complete {
            value
        } else if source.is_arithmetic() && target.is_arithmetic() {
            self.convert(value, to)
        } else {
            self.convert_unlike(purpose, value, to)
        }
    }

    fn convert_unlike(&mut self, purpose: Purpose, value: ExprId, to: TypeId) -> ExprId {
        let (from, at) = (self.type_of(value), self.location_of(value));
        let (source, target) = (self.types[from], self.types[to]);
        // A `constexpr` zero is a null pointer constant too.
        let value = if source.is_integer() { self.folded(value) } else { value };
        let describe = |check: &Self, what: &str| {
            let (from, to) = (check.show(from), check.show(to));
            match purpose {
                Purpose::Assign => format!("{what} assigning to {to} from {from}"),
                Purpose::Initialize => format!("{what} initializing {to} with {from}"),
                Purpose::Pass => format!("{what} passing {from} to a parameter of type {to}"),
                Purpose::Return => {
                    format!("{what} returning {from} from a function with result type {to}")
                }
            }
        };
        match (source.kind, target.kind) {
            (TypeKind::Error, _) | (_, TypeKind::Error) => return self.error_node(at),
            _ if from == to => {
                return self.fail_with_type(at, INCOMPLETE_VALUE, to);
            }
            _ if target.is_pointer() && self.is_null_constant(value) => {}
            _ if source.is_pointer() && self.types.underlying(to) == TypeId::BOOL => {}
            (TypeKind::Pointer(given), TypeKind::Pointer(wanted)) => {
                let kept = self.types.qualifiers(wanted).and(Qualifiers::ATOMIC);
                if !self.pointees_agree(given, wanted) {
                    let message = describe(self, "incompatible pointer types");
                    self.permissive_error("incompatible-pointer-types", at, message);
                } else if !kept.contains(self.types.qualifiers(given)) {
                    self.warning(
                        "discarded-qualifiers",
                        at,
                        describe(self, "qualifiers are discarded"),
                    );
                }
            }
            (_, TypeKind::Pointer(_)) if source.is_integer() => {
                let message = describe(self, "incompatible integer to pointer conversion");
                self.permissive_error("int-conversion", at, message);
            }
            (TypeKind::Pointer(_), _) if target.is_integer() => {
                let message = describe(self, "incompatible pointer to integer conversion");
                self.permissive_error("int-conversion", at, message);
            }
            _ if source.is_record() && self.types.are_compatible(from, to) => {}
            _ if self.vectors_agree(from, to) => {
                return self.node(ExprKind::Reinterpret(value), to, at);
            }
            _ => return self.fail(at, describe(self, "incompatible types")),
        }
        self.convert(value, to)
    }

    /// Whether pointers to these convert without a cast. Like gcc, this lets signedness differ.
    pub fn pointees_agree(&self, a: TypeId, b: TypeId) -> bool {
        let (a_info, b_info) = (&self.types[a], &self.types[b]);
        let differ_in_sign = a_info.is_integer()
            && b_info.is_integer()
            && (a_info.rank, a_info.bits) == (b_info.rank, b_info.bits)
            && a.is(Qualifiers::ATOMIC) == b.is(Qualifiers::ATOMIC);
        a.is_void() || b.is_void() || differ_in_sign || self.types.match_unqualified(a, b)
    }

    pub fn cast(&mut self, expr: ExprId, to: TypeId, at: Location) -> ExprId {
        let (value, to) = (self.value(expr), to.plain());
        let from = self.type_of(value);
        let (source, target) = (&self.types[from], &self.types[to]);
        let is_allowed = match (source.is_pointer(), target.is_pointer()) {
            _ if to == TypeId::NULLPTR => self.is_null_constant(value),
            (_, false) if from == TypeId::NULLPTR => to == TypeId::BOOL,
            (false, false) => source.is_arithmetic() && target.is_arithmetic(),
            (true, false) => target.is_integer(),
            (false, true) => source.is_integer(),
            (true, true) => true,
        };
        let is_bits = |ty: TypeId| self.types[ty].is_vector() || self.types[ty].is_integer();
        if to.is_void() {
            let value = self.discarded(value);
            self.rvalue(value, to)
        } else if from == to && target.is_complete {
            self.rvalue(value, to)
        } else if is_allowed && target.is_complete {
            self.convert(value, to)
        } else if is_bits(from) && is_bits(to) && source.size == target.size {
            self.node(ExprKind::Reinterpret(value), to, at)
        } else if self.types.record(to).is_some_and(|record| {
            record.is_union && record.fields.iter().any(|field| field.ty.plain() == from)
        }) {
            self.cast_to_union(value, to, at)
        } else if from.is_error() || to.is_error() {
            self.error_node(at)
        } else {
            self.fail(at, format!("cannot cast {} to {}", self.show(from), self.show(to)))
        }
    }

    /// The value with the type `ty`, which is its own or `void`, and no longer an lvalue.
    pub fn rvalue(&mut self, value: ExprId, ty: TypeId) -> ExprId {
        if self.type_of(value) == ty && !self.is_lvalue(value) {
            return value;
        }
        self.node(ExprKind::Convert(value), ty, self.location_of(value))
    }

    fn cast_to_union(&mut self, value: ExprId, ty: TypeId, at: Location) -> ExprId {
        let (local, _) = self.temporary(ty, at);
        let parts = [
            Part::Zero { offset: 0, size: self.types[ty].size },
            Part::Value { offset: 0, bits: None, value },
        ];
        let parts = Span::append(&mut self.tree.parts, parts);
        let literal = self.node(ExprKind::CompoundLiteral { local, parts }, ty, at);
        self.rvalue(literal, ty)
    }
}
