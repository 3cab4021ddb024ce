//! Builtins that count bits, swap bytes and detect overflow.

use hotc_ir::{BinaryOp, Condition, UnaryOp};

use super::{Function, Kind, Outcome};
use crate::check::{Checker, Operation, Purpose};
use crate::token::{Location, TokenKind};
use crate::tree::{ExprId, ExprKind};
use crate::types::{TypeId, TypeKind, Types};

#[derive(Clone, Copy)]
pub enum Integer {
    Count(Count, TypeId),
    SwapBytes(TypeId),
    /// With a type, all three arguments have it.
    Overflow {
        op: BinaryOp,
        ty: Option<TypeId>,
        stores: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Count {
    Plain(UnaryOp),
    Parity,
    FirstSet,
    RedundantSignBits,
}

pub fn find(name: &str) -> Option<Function> {
    let (integer, count) = if let Some(bits) = name.strip_prefix("bswap") {
        let bits: u64 = bits.parse().ok().filter(|bits| [16, 32, 64, 128].contains(bits))?;
        (Integer::SwapBytes(Types::integer(bits / 8, false)), 1)
    } else if let Some((operation, suffix @ ("" | "_p"))) = name.split_once("_overflow") {
        (overflow(operation, suffix.is_empty())?, 3)
    } else {
        let (name, ty) = split_length(name, false);
        let count = match name {
            "clz" => Count::Plain(UnaryOp::LeadingZeros),
            "ctz" => Count::Plain(UnaryOp::TrailingZeros),
            "popcount" => Count::Plain(UnaryOp::CountOnes),
            "parity" => Count::Parity,
            "ffs" => Count::FirstSet,
            "clrsb" => Count::RedundantSignBits,
            _ => return None,
        };
        (Integer::Count(count, ty), 1)
    };
    Some(Function::new(Kind::Integer(integer), count..=count))
}

/// Takes the `l` or `ll` off a name, and gives the type that it stands for.
fn split_length(name: &str, is_signed: bool) -> (&str, TypeId) {
    let stem_length = if name.starts_with("mul") {
        3
    } else {
        name.trim_end_matches('l').len().max(name.len().saturating_sub(2))
    };
    let (stem, suffix) = name.split_at(stem_length);
    let (signed, unsigned) = match suffix {
        "" => (TypeId::INT, TypeId::UNSIGNED),
        "l" => (TypeId::LONG, TypeId::UNSIGNED_LONG),
        "ll" => (TypeId::LONG_LONG, TypeId::UNSIGNED_LONG_LONG),
        _ => return (name, TypeId::ERROR),
    };
    (stem, if is_signed { signed } else { unsigned })
}

fn overflow(name: &str, stores: bool) -> Option<Integer> {
    let (operation, ty) = match name.split_at_checked(1)? {
        _ if name.len() == 3 => (name, None),
        (sign @ ("s" | "u"), rest) if stores => {
            let (operation, ty) = split_length(rest, sign == "s");
            (operation, Some(ty))
        }
        _ => return None,
    };
    let op = match operation {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Sub,
        "mul" => BinaryOp::Mul,
        _ => return None,
    };
    Some(Integer::Overflow { op, ty, stores })
}

impl Checker<'_> {
    pub(super) fn integer_builtin(
        &mut self,
        integer: Integer,
        arguments: &[ExprId],
        at: Location,
    ) -> Outcome {
        match integer {
            Integer::Count(count, ty) => {
                let value = self.convert_for(Purpose::Pass, arguments[0], ty);
                let result = self.count_bits(count, value, at);
                Ok(self.convert(result, TypeId::INT))
            }
            Integer::SwapBytes(ty) => {
                let value = self.convert_for(Purpose::Pass, arguments[0], ty);
                Ok(self.swap_bytes(value, at))
            }
            Integer::Overflow { op, ty, stores } => {
                self.overflow_builtin(op, ty, stores, arguments, at)
            }
        }
    }

    fn with_constant(
        &mut self,
        op: BinaryOp,
        value: ExprId,
        constant: i32,
        at: Location,
    ) -> ExprId {
        let constant = self.int(constant, at);
        self.real_binary(Operation::Arithmetic(op), value, constant, at)
    }

    fn count_bits(&mut self, count: Count, value: ExprId, at: Location) -> ExprId {
        match count {
            Count::Plain(op) => self.promoted_unary(op, value, at),
            Count::Parity => {
                let ones = self.promoted_unary(UnaryOp::CountOnes, value, at);
                self.with_constant(BinaryOp::And, ones, 1, at)
            }
            Count::FirstSet => {
                let value = self.save(value);
                let zeros = self.promoted_unary(UnaryOp::TrailingZeros, value, at);
                let (position, zero) =
                    (self.with_constant(BinaryOp::Add, zeros, 1, at), self.int(0, at));
                self.conditional(value, Some(position), zero, at)
            }
            Count::RedundantSignBits => {
                let info = *self.info_of(value);
                let signed = self.convert(value, Types::integer(info.size, true));
                let signed = self.save(signed);
                let signs =
                    self.with_constant(BinaryOp::ShiftRight, signed, i32::from(info.bits) - 1, at);
                let differing = self.arithmetic(BinaryOp::Xor, signed, signs, at);
                let zeros = self.promoted_unary(UnaryOp::LeadingZeros, differing, at);
                self.with_constant(BinaryOp::Sub, zeros, 1, at)
            }
        }
    }

    fn swap_bytes(&mut self, value: ExprId, at: Location) -> ExprId {
        let ty = self.type_of(value);
        let swapped = match ty {
            TypeId::UNSIGNED_SHORT => {
                let swapped = self.promoted_unary(UnaryOp::ByteSwap, value, at);
                self.with_constant(BinaryOp::ShiftRight, swapped, 16, at)
            }
            TypeId::UNSIGNED_INT128 => {
                let value = self.save(value);
                let high = self.with_constant(BinaryOp::ShiftRight, value, 64, at);
                let [new_high, new_low] = [value, high].map(|half| {
                    let half = self.convert(half, TypeId::UNSIGNED_LONG);
                    let swapped = self.promoted_unary(UnaryOp::ByteSwap, half, at);
                    self.convert(swapped, ty)
                });
                let new_high = self.with_constant(BinaryOp::ShiftLeft, new_high, 64, at);
                self.arithmetic(BinaryOp::Or, new_high, new_low, at)
            }
            _ => self.promoted_unary(UnaryOp::ByteSwap, value, at),
        };
        self.convert(swapped, ty)
    }

    fn overflow_builtin(
        &mut self,
        op: BinaryOp,
        fixed: Option<TypeId>,
        stores: bool,
        arguments: &[ExprId],
        at: Location,
    ) -> Outcome {
        let [mut a, mut b, mut target] = [0, 1, 2].map(|index| self.value(arguments[index]));
        if let Some(ty) = fixed {
            let pointer = self.types.pointer(ty);
            [a, b, target] = [(a, ty), (b, ty), (target, pointer)]
                .map(|(value, ty)| self.convert_for(Purpose::Pass, value, ty));
        }
        let ty = match self.expr(target).kind {
            _ if stores => {
                self.types.pointee(self.type_of(target)).ok_or("a pointer for its result")?.plain()
            }
            ExprKind::BitField { bits, .. } => self.types.bit_int(bits.width, bits.is_signed),
            _ => self.type_of(target),
        };
        if ![self.type_of(a), self.type_of(b), ty].iter().all(|&ty| self.types[ty].is_integer())
            || ty == TypeId::BOOL
        {
            return Err("integers");
        }
        let (a, b) = (self.save(a), self.save(b));
        let (result, overflows) = self.checked(op, a, b, ty, at)?;
        let overflows = self.convert(overflows, TypeId::BOOL);
        if !stores {
            self.discard(&[target]);
            return Ok(overflows);
        }
        let object = self.dereference(target, at);
        let store = self.assign(object, result, at);
        Ok(self.sequence(store, overflows))
    }

    /// The wrapped result of an operation in the type `ty`, and whether it differs from the true one.
    fn checked(
        &mut self,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
        ty: TypeId,
        at: Location,
    ) -> Result<(ExprId, ExprId), &'static str> {
        let info = self.types[ty];
        let fits = |value: ExprId| match (self.tree.constant(value), self.info_of(value)) {
            (Some(constant), own) if own.bits <= 64 => {
                crate::fold::wrap(&info, constant) == constant && (info.is_signed || constant >= 0)
            }
            (_, own) => {
                own.is_signed == info.is_signed && own.bits <= info.bits
                    || !own.is_signed && own.bits < info.bits
            }
        };
        let is_constant = self.tree.constant(a).is_some() && self.tree.constant(b).is_some();
        let is_standard = !matches!(info.kind, TypeKind::BitInt { .. });
        if fits(a)
            && fits(b)
            && is_standard
            && (info.bits == 128 || matches!(info.bits, 32 | 64) && !is_constant)
        {
            let (a, b) = (self.convert(a, ty), self.convert(b, ty));
            let result = self.arithmetic(op, a, b, at);
            if info.bits < 128 {
                return Ok((result, self.node(ExprKind::Overflows(op, a, b), TypeId::INT, at)));
            }
            let result = self.save(result);
            return Ok((result, self.overflowed_widest(op, a, b, result, at)));
        }
        if self.info_of(a).bits > 64 || self.info_of(b).bits > 64 {
            return Err("a result type that holds both operands, where one has more than 64 bits");
        }
        // In 128 bits the result is exact. Only a product of two unsigned numbers needs them all.
        let is_signed =
            op != BinaryOp::Mul || self.info_of(a).is_signed || self.info_of(b).is_signed;
        let wide = Types::integer(16, is_signed);
        let (a, b) = (self.convert(a, wide), self.convert(b, wide));
        let exact = self.arithmetic(op, a, b, at);
        let exact = self.save(exact);
        let result = self.convert(exact, ty);
        let overflows = if info.bits == 128 && info.is_signed != is_signed {
            let (signed, zero) =
                (self.convert(exact, TypeId::INT128), self.constant(0, TypeId::INT128, at));
            self.comparison(Condition::Less, signed, zero, at)
        } else {
            let restored = self.convert(result, wide);
            self.comparison(Condition::NotEqual, restored, exact, at)
        };
        Ok((result, overflows))
    }

    /// Whether `result` has wrapped, in a type that has no wider one.
    fn overflowed_widest(
        &mut self,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
        result: ExprId,
        at: Location,
    ) -> ExprId {
        use TokenKind::*;
        let is_signed = self.info_of(a).is_signed;
        let (zero, minus_one) = (self.int(0, at), self.int(-1, at));
        if op != BinaryOp::Mul {
            let went_wrong_way =
                self.binary(if op == BinaryOp::Add { Less } else { Greater }, result, a, at);
            let is_reversed = self.binary(Less, b, zero, at);
            return self.binary(BangEqual, went_wrong_way, is_reversed, at);
        }
        let quotient = self.binary(Slash, result, a, at);
        let mut is_inexact = self.binary(BangEqual, quotient, b, at);
        if is_signed {
            // Dividing by -1 may overflow itself.
            let is_negation = self.binary(EqualEqual, a, minus_one, at);
            let is_own_negation = self.binary(EqualEqual, result, b, at);
            let is_minimum = self.binary(AmpAmp, b, is_own_negation, at);
            is_inexact = self.conditional(is_negation, Some(is_minimum), is_inexact, at);
        }
        self.binary(AmpAmp, a, is_inexact, at)
    }
}
