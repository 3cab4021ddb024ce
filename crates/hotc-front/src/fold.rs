//! Arithmetic on constants, exactly as the target does it.
//!
//! An integer is held as its value, where an `unsigned __int128` may wrap, and a float as its
//! representation.

use std::cmp::Ordering;

use hotc_ir::{BinaryOp, Condition, Type, UnaryOp};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use crate::types::{TypeId, TypeInfo, Types};

/// Evaluates `$body` with `$format` naming the software float for a type.
macro_rules! with_format {
    ($info:expr, $format:ident => $body:expr) => {
        match $info.machine {
            Some(Type::F32) => {
                type $format = Single;
                $body
            }
            Some(Type::F64) => {
                type $format = Double;
                $body
            }
            Some(Type::F80) => {
                type $format = X87DoubleExtended;
                $body
            }
            _ => {
                type $format = Quad;
                $body
            }
        }
    };
}

/// Whether an operation that would raise a floating-point exception, or shift too far, is folded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It can be left to run.
    Optional,
    Required,
}

/// Reduces a value to the range of an integer or pointer type.
#[inline]
pub fn wrap(info: &TypeInfo, value: i128) -> i128 {
    wrap_to(info.bits, info.is_signed, value)
}

#[inline]
pub fn wrap_to(bits: u8, is_signed: bool, value: i128) -> i128 {
    let unused = (128 - u32::from(bits)) % 128;
    if is_signed {
        value << unused >> unused
    } else {
        ((value << unused) as u128 >> unused) as i128
    }
}

#[inline]
pub fn is_true(info: &TypeInfo, value: i128) -> bool {
    if info.is_float() { value & !sign_bit(info) != 0 } else { value != 0 }
}

pub fn sign_bit(info: &TypeInfo) -> i128 {
    with_format!(info, F => 1 << (F::BITS - 1))
}

pub fn infinity(info: &TypeInfo) -> i128 {
    with_format!(info, F => F::INFINITY.to_bits() as i128)
}

pub fn smallest_normal(info: &TypeInfo) -> i128 {
    with_format!(info, F => F::smallest_normalized().to_bits() as i128)
}

pub fn nan(info: &TypeInfo, payload: u128, is_signaling: bool) -> i128 {
    let payload = Some(payload).filter(|&payload| payload != 0);
    with_format!(info, F => if is_signaling { F::snan(payload) } else { F::qnan(payload) }.to_bits() as i128)
}

pub fn parse_float(info: &TypeInfo, digits: &str) -> Option<i128> {
    // The standard library is much the faster, and rounds correctly too.
    match info.machine {
        Some(Type::F32) if let Ok(value) = digits.parse::<f32>() => Some(value.to_bits().into()),
        Some(Type::F64) if let Ok(value) = digits.parse::<f64>() => Some(value.to_bits().into()),
        _ => with_format!(info, F => {
            Some(F::from_str_r(digits, Round::NearestTiesToEven).ok()?.value.to_bits() as i128)
        }),
    }
}

pub fn unary(op: UnaryOp, info: &TypeInfo, value: i128) -> Option<i128> {
    let unused = 128 - u32::from(info.bits);
    let unsigned = wrap_to(info.bits, false, value);
    let result = match op {
        UnaryOp::Negate if info.is_float() => return Some(value ^ sign_bit(info)),
        UnaryOp::Abs => return Some(value & !sign_bit(info)),
        UnaryOp::SquareRoot if value & sign_bit(info) != 0 => return None,
        UnaryOp::SquareRoot if info.size == 4 => {
            return Some(f32::from_bits(value as u32).sqrt().to_bits().into());
        }
        UnaryOp::SquareRoot => return Some(f64::from_bits(value as u64).sqrt().to_bits().into()),
        UnaryOp::Negate => value.wrapping_neg(),
        UnaryOp::Not => !value,
        UnaryOp::LeadingZeros => (unsigned.leading_zeros() - unused).into(),
        UnaryOp::TrailingZeros => unsigned.trailing_zeros().min(info.bits.into()).into(),
        UnaryOp::CountOnes => unsigned.count_ones().into(),
        UnaryOp::ByteSwap => unsigned.swap_bytes() >> unused,
    };
    Some(wrap(info, result))
}

#[inline]
pub fn binary(op: BinaryOp, info: &TypeInfo, a: i128, b: i128, need: Need) -> Option<i128> {
    use BinaryOp::*;
    if info.is_float() {
        return float_binary(op, info, a, b, need);
    }
    let is_too_far = op.is_shift() && !(0..i128::from(info.bits)).contains(&b);
    let result = match op {
        _ if is_too_far && need == Need::Optional => return None,
        ShiftRight if is_too_far => a >> 127,
        _ if is_too_far => 0,
        Div | Rem | UnsignedDiv | UnsignedRem if b == 0 => return None,
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div => a.wrapping_div(b),
        Rem => a.wrapping_rem(b),
        UnsignedDiv => (a as u128 / b as u128) as i128,
        UnsignedRem => (a as u128 % b as u128) as i128,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft => a << b,
        ShiftRight => a >> b,
        UnsignedShiftRight => (a as u128 >> b) as i128,
        RotateLeft => return None,
    };
    Some(wrap(info, result))
}

fn float_binary(op: BinaryOp, info: &TypeInfo, a: i128, b: i128, need: Need) -> Option<i128> {
    with_format!(info, F => {
        let (a, b) = (F::from_bits(a as u128), F::from_bits(b as u128));
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            _ => a / b,
        };
        let raises = result.status.intersects(Status::INVALID_OP | Status::DIV_BY_ZERO | Status::OVERFLOW);
        (need == Need::Required || !raises).then(|| result.value.to_bits() as i128)
    })
}

pub fn is_infinite(info: &TypeInfo, value: i128) -> bool {
    with_format!(info, F => F::from_bits(value as u128).is_infinite())
}

/// A function of <math.h>, without its suffix, where its result is exact and so the same everywhere.
pub fn math(name: &str, info: &TypeInfo, arguments: &[i128]) -> Option<i128> {
    const MAX_EXPONENT: u128 = 1 << 15;
    with_format!(info, F => {
        let argument = |index: usize| Some(F::from_bits(*arguments.get(index)? as u128));
        let (x, exact) = (argument(0)?, |it: StatusAnd<F>| (it.status == Status::OK).then_some(it.value));
        let result = match name {
            "floor" => x.round_to_integral(Round::TowardNegative).value,
            "ceil" => x.round_to_integral(Round::TowardPositive).value,
            "trunc" => x.round_to_integral(Round::TowardZero).value,
            "round" => x.round_to_integral(Round::NearestTiesToAway).value,
            "fmin" => x.min(argument(1)?),
            "fmax" => x.max(argument(1)?),
            "fmod" => exact(x.c_fmod(argument(1)?))?,
            "pow" => {
                let (exponent, one) = (argument(1)?.to_i128(32), F::from_u128(1).value);
                let count = exponent.value.unsigned_abs();
                (exponent.status == Status::OK && count <= MAX_EXPONENT).then_some(())?;
                let power = (0..count).try_fold(one, |power, _| exact(power * x))?;
                if exponent.value < 0 { (one / power).value } else { power }
            }
            _ => return None,
        };
        Some(result.to_bits() as i128)
    })
}

pub fn compare(condition: Condition, info: &TypeInfo, a: i128, b: i128) -> bool {
    if !info.is_float() {
        return condition.holds(a, b);
    }
    let order =
        with_format!(info, F => F::from_bits(a as u128).partial_cmp(&F::from_bits(b as u128)));
    match order {
        // As unsigned numbers too, 0, 1 and 2 are in order.
        Some(order) => condition.holds(order as i128 + 1, Ordering::Equal as i128 + 1),
        None => condition == Condition::NotEqual || condition as u8 >= Condition::Below as u8,
    }
}

#[inline]
pub fn convert(types: &Types, from: TypeId, to: TypeId, value: i128) -> i128 {
    let (source, target) = (&types[from], &types[to]);
    if types.underlying(to) == TypeId::BOOL {
        is_true(source, value).into()
    } else if source.is_float() || target.is_float() {
        convert_float(source, target, value)
    } else {
        wrap(target, value)
    }
}

fn convert_float(source: &TypeInfo, target: &TypeInfo, value: i128) -> i128 {
    if !source.is_float() {
        return with_format!(target, F => {
            if source.is_signed { F::from_i128(value) } else { F::from_u128(value as u128) }.value.to_bits() as i128
        });
    }
    if source.machine == target.machine {
        return value;
    }
    with_format!(source, F => {
        let value = F::from_bits(value as u128);
        if target.is_float() {
            with_format!(target, G => FloatConvert::<G>::convert(value, &mut false).value.to_bits() as i128)
        } else if target.is_signed {
            value.to_i128(target.bits.into()).value
        } else {
            value.to_u128(target.bits.into()).value as i128
        }
    })
}
