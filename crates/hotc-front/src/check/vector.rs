//! GNU vectors. An operation that the IR has stays whole, and any other goes lane by lane.

use hotc_ir::{BinaryOp, Condition, UnaryOp};
use smallvec::SmallVec;

use super::Checker;
use super::operator::{Operation, unsigned_op};
use crate::fold;
use crate::token::{Location, TokenKind};
use crate::tree::{ExprId, ExprKind};
use crate::types::{TypeId, TypeKind, Types};

type Lanes = SmallVec<ExprId, 16>;

impl Checker<'_> {
    pub fn vector_type(&mut self, lane: TypeId, count: u32) -> TypeId {
        self.types.vector(self.types.underlying(lane), count, self.options.has_wide_vectors)
    }

    pub fn vector_lanes(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        if let TypeKind::Vector { lane, count } = self.types[ty].kind {
            Some((lane, count))
        } else {
            None
        }
    }

    /// Whether both are vectors that differ at most in the sign or the name of their lanes.
    pub(super) fn vectors_agree(&self, a: TypeId, b: TypeId) -> bool {
        let layout = |ty| {
            self.vector_lanes(ty)
                .map(|(lane, count)| (self.types[lane].size, self.types[lane].is_float(), count))
        };
        layout(a).is_some() && layout(a) == layout(b)
    }

    pub(super) fn vector_subscript(
        &mut self,
        vector: ExprId,
        index: ExprId,
        at: Location,
    ) -> ExprId {
        let ty = self.expr(vector).ty;
        let (lane, count) = self.vector_lanes(ty).unwrap_or((TypeId::ERROR, 0));
        let lane = lane.with(ty.qualifiers());
        self.mark_addressed(vector);
        match self.tree.constant(index) {
            Some(constant)
                if self.info_of(index).is_integer() && (0..count.into()).contains(&constant) =>
            {
                let offset = constant as u64 * self.types[lane].size;
                self.node(ExprKind::Member { base: vector, offset }, lane, at)
            }
            _ => {
                let lanes = self.pointer_to(vector, lane);
                self.subscript(lanes, index, at)
            }
        }
    }

    fn is_native(&self, ty: TypeId) -> bool {
        self.types[ty].machine.is_some() && !self.in_static_initializer
    }

    fn splat(&mut self, scalar: ExprId, ty: TypeId, at: Location) -> Option<ExprId> {
        let (lane, count) = self.vector_lanes(ty)?;
        let info = self.info_of(scalar);
        if !(info.is_integer() || info.is_float() && self.types[lane].is_float()) {
            return None;
        }
        let scalar = self.convert(scalar, lane);
        if self.is_native(ty) && self.tree.constant(scalar).is_none() {
            return Some(self.node(ExprKind::Splat(scalar), ty, at));
        }
        Some(self.with_setup(|check| {
            let lanes: Lanes = std::iter::repeat_n(check.save(scalar), count as usize).collect();
            check.compose(&lanes, ty, at)
        }))
    }

    pub(super) fn vector_unary(
        &mut self,
        operator: TokenKind,
        value: ExprId,
        at: Location,
    ) -> Option<ExprId> {
        let ty = self.type_of(value);
        let (lane, _) = self.vector_lanes(ty)?;
        let info = self.types[lane];
        match operator {
            TokenKind::Tilde if info.is_integer() => {
                let ones = self.int(-1, at);
                self.vector_binary(Operation::Arithmetic(BinaryOp::Xor), value, ones, at)
            }
            TokenKind::Minus if info.is_integer() => {
                let zero = self.int(0, at);
                self.vector_binary(Operation::Arithmetic(BinaryOp::Sub), zero, value, at)
            }
            TokenKind::Minus if self.is_native(ty) => {
                let sign = self.constant(fold::sign_bit(&info), lane, at);
                let signs = self.splat(sign, ty, at)?;
                Some(self.node(ExprKind::Binary(BinaryOp::Xor, value, signs), ty, at))
            }
            TokenKind::Minus => Some(self.with_setup(|check| {
                let lanes = check.split(value).into_iter();
                let lanes: Lanes =
                    lanes.map(|lane| check.promoted_unary(UnaryOp::Negate, lane, at)).collect();
                check.compose(&lanes, ty, at)
            })),
            _ => None,
        }
    }

    pub(super) fn vector_binary(
        &mut self,
        operation: Operation,
        a: ExprId,
        b: ExprId,
        at: Location,
    ) -> Option<ExprId> {
        let ty = self.type_of(if self.info_of(a).is_vector() { a } else { b });
        let (lane, count) = self.vector_lanes(ty)?;
        let info = self.types[lane];
        if info.is_float() && operation.needs_integers() {
            return None;
        }
        let machine = self.types[ty].machine.filter(|_| self.is_native(ty));
        let native_op = |op| {
            let op = if info.is_signed { op } else { unsigned_op(op) };
            machine.is_some_and(|machine| op.applies_to(machine)).then_some(op)
        };
        if let Operation::Arithmetic(op) = operation
            && let Some(op) =
                native_op(op).filter(|op| op.is_shift() && self.info_of(b).is_integer())
        {
            let count = self.convert(b, TypeId::INT);
            return Some(self.node(ExprKind::Binary(op, a, count), ty, at));
        }
        let mut widen = |value| match self.info_of(value).is_vector() {
            true => self.vectors_agree(self.type_of(value), ty).then_some(value),
            false => self.splat(value, ty, at),
        };
        let (a, b) = (widen(a)?, widen(b)?);
        let (whole, result) = match operation {
            Operation::Arithmetic(op) => {
                (native_op(op).filter(|op| !op.is_shift()).map(|op| ExprKind::Binary(op, a, b)), ty)
            }
            Operation::Comparison(condition) => {
                let ignores_sign = matches!(condition, Condition::Equal | Condition::NotEqual);
                let is_whole = machine.is_some_and(|machine| condition.applies_to(machine))
                    && (info.is_signed || ignores_sign);
                let mask = self.vector_type(Types::integer(info.size, true), count);
                (is_whole.then_some(ExprKind::Compare(condition, a, b)), mask)
            }
        };
        Some(match whole {
            Some(kind) => self.node(kind, result, at),
            None => self.lane_by_lane(operation, [a, b], lane, result, at),
        })
    }

    fn lane_by_lane(
        &mut self,
        operation: Operation,
        [a, b]: [ExprId; 2],
        lane: TypeId,
        result: TypeId,
        at: Location,
    ) -> ExprId {
        self.with_setup(|check| {
            let (mut lanes, others) = (check.split(a), check.split(b));
            for (value, other) in lanes.iter_mut().zip(others) {
                let other = check.convert(other, lane);
                *value = check.real_binary(operation, *value, other, at);
                if matches!(operation, Operation::Comparison(_)) {
                    *value = check.promoted_unary(UnaryOp::Negate, *value, at);
                }
            }
            check.compose(&lanes, result, at)
        })
    }

    /// `__builtin_convertvector`.
    pub fn convert_vector(&mut self, value: ExprId, ty: TypeId, at: Location) -> ExprId {
        let count = |ty| self.vector_lanes(ty).map(|(_, count)| count);
        if count(ty).is_none() || count(ty) != count(self.type_of(value)) {
            return self.fail_with_type(
                at,
                "cannot convert {} lane by lane: both types must be vectors of one length",
                self.type_of(value),
            );
        }
        self.with_setup(|check| {
            let lanes = check.split(value);
            check.compose(&lanes, ty.plain(), at)
        })
    }

    /// `__builtin_shufflevector`: lanes of two vectors, chosen by constants.
    pub fn shuffle_by_constants(
        &mut self,
        [a, b]: [ExprId; 2],
        indices: &[ExprId],
        at: Location,
    ) -> ExprId {
        let lane = |value| self.vector_lanes(self.type_of(value)).map(|(lane, _)| lane);
        let Some(lane) =
            lane(a).filter(|&first| Some(first) == lane(b) && indices.len().is_power_of_two())
        else {
            return self.fail(
                at,
                "a shuffle needs two vectors with lanes of one type, and a power of two of indices",
            );
        };
        self.with_setup(|check| {
            let mut sources = check.split(a);
            sources.extend(check.split(b));
            let mut pick = |&index| match check.integer_constant(index) {
                None | Some(-1) => sources[0],
                Some(chosen) if (0..sources.len() as i128).contains(&chosen) => {
                    sources[chosen as usize]
                }
                Some(_) => check.fail(check.location_of(index), "the lane index is out of range"),
            };
            let lanes: Lanes = indices.iter().map(&mut pick).collect();
            let ty = check.vector_type(lane, lanes.len() as u32);
            check.compose(&lanes, ty, at)
        })
    }

    /// `__builtin_shuffle`: lanes of two vectors, or of one, chosen by a vector of indices.
    pub fn shuffle_by_mask(
        &mut self,
        a: ExprId,
        b: Option<ExprId>,
        mask: ExprId,
        at: Location,
    ) -> ExprId {
        let ty = self.type_of(a);
        let count = self.vector_lanes(ty).map(|(_, count)| count);
        let mask_count = self
            .vector_lanes(self.type_of(mask))
            .filter(|&(lane, _)| self.types[lane].is_integer());
        let is_valid =
            count == mask_count.map(|(_, count)| count) && b.is_none_or(|b| self.type_of(b) == ty);
        let Some(count) = count.filter(|_| is_valid) else {
            return self.fail(
                at,
                "a shuffle needs vectors of one type, and an integer mask of the same length",
            );
        };
        self.with_setup(|check| {
            let (a, b) = (check.save(a), b.map(|b| check.save(b)));
            let (last, second) = (check.int(count - 1, at), check.int(count, at));
            let and = Operation::Arithmetic(BinaryOp::And);
            let mut lanes = check.split(mask);
            for lane in &mut lanes {
                let (index, is_from_b) = (
                    check.real_binary(and, *lane, last, at),
                    check.real_binary(and, *lane, second, at),
                );
                *lane = check.vector_subscript(a, index, at);
                if let Some(b) = b {
                    let from_b = check.vector_subscript(b, index, at);
                    *lane = check.conditional(is_from_b, Some(from_b), *lane, at);
                }
            }
            check.compose(&lanes, ty, at)
        })
    }
}
