//! Works out the integer instructions whose operands have become constants.

use hotc_ir::{Address, BinaryOp, Builder, Condition, Conversion, Function, Inst, Operand};
use hotc_ir::{OperandKind, Type, UnaryOp};

/// Appends `inst`, or something simpler that does the same, and returns its result.
#[inline]
pub fn push(out: &mut Builder, inst: Inst) -> Operand {
    let constant = |operand| out.function.constant(operand);
    let bits = match inst {
        Inst::Copy { ty, value } => return snapshot(out, ty, value),
        Inst::Unary { op, ty, value } if is_word(ty) => {
            constant(value).and_then(|value| unary(op, ty, value))
        }
        Inst::Binary { op, ty, a, b } if is_word(ty) => match (constant(a), constant(b)) {
            (Some(a), Some(b)) => binary(op, ty, a, b),
            (None, Some(b)) if is_neutral(op, b) => return snapshot(out, ty, a),
            _ => None,
        },
        Inst::Compare { condition, ty, a, b } => {
            compare(&out.function, condition, ty, a, b).map(i128::from)
        }
        Inst::Select { condition, compared, ty, a, b, if_true, if_false } => {
            match compare(&out.function, condition, compared, a, b) {
                Some(holds) => return snapshot(out, ty, if holds { if_true } else { if_false }),
                None => None,
            }
        }
        Inst::Convert { conversion, from, to, value } if is_word(to) => {
            constant(value).and_then(|value| convert(conversion, from, value))
        }
        _ => None,
    };
    match bits.and_then(|bits| Some((out.function.result_type(&inst)?, bits))) {
        Some((ty, bits)) => out.constant(ty, bits),
        None => out.push(inst),
    }
}

/// An operand that keeps what `value` is now.
#[inline]
pub fn snapshot(out: &mut Builder, ty: Type, value: Operand) -> Operand {
    match value.kind() {
        OperandKind::Var(_) => out.push(Inst::Copy { ty, value }),
        _ => value,
    }
}

/// The outcome of a comparison, if it is known.
#[inline]
pub fn compare(
    function: &Function,
    condition: Condition,
    ty: Type,
    a: Operand,
    b: Operand,
) -> Option<bool> {
    let b = function.constant(b).filter(|_| ty.is_integer())?;
    let is_null_test = b == 0 && matches!(condition, Condition::Equal | Condition::NotEqual);
    match a.kind() {
        OperandKind::Slot(_) if is_null_test => Some(condition == Condition::NotEqual),
        _ => Some(condition.holds(function.constant(a)?, b)),
    }
}

/// Moves a constant index, and the way from a slot to the base, into the offset.
pub fn address(function: &Function, mut address: Address) -> Address {
    let offset_by =
        |address: Address, more: i128| i32::try_from(i128::from(address.offset) + more).ok();
    if let Some(index) = function.constant(address.index)
        && let Some(offset) = offset_by(address, index << address.shift)
    {
        address = Address::offset(address.base, offset);
    }
    if let OperandKind::Value(base) = address.base.kind()
        && let Inst::Address(inner) = function.insts[base]
        && matches!(inner.base.kind(), OperandKind::Slot(_))
        && inner.index.is_none()
        && let Some(offset) = offset_by(address, inner.offset.into())
    {
        address = Address { base: inner.base, offset, ..address };
    }
    address
}

fn is_word(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64)
}

fn is_neutral(op: BinaryOp, b: i128) -> bool {
    match op {
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::UnsignedDiv => b == 1,
        BinaryOp::And => b == -1,
        BinaryOp::Rem | BinaryOp::UnsignedRem => false,
        _ => b == 0,
    }
}

/// The low bits of `value` that `ty` has, as a number with no sign.
fn unsigned(ty: Type, value: i128) -> i128 {
    value & ((1 << (ty.size() * 8)) - 1)
}

fn unary(op: UnaryOp, ty: Type, value: i128) -> Option<i128> {
    let (width, bits) = (ty.size() * 8, unsigned(ty, value) as u64);
    Some(match op {
        UnaryOp::Negate => -value,
        UnaryOp::Not => !value,
        UnaryOp::LeadingZeros => (bits.leading_zeros() - (64 - width)).into(),
        UnaryOp::TrailingZeros => bits.trailing_zeros().min(width).into(),
        UnaryOp::CountOnes => bits.count_ones().into(),
        UnaryOp::ByteSwap => (bits.swap_bytes() >> (64 - width)).into(),
        UnaryOp::Abs | UnaryOp::SquareRoot => return None,
    })
}

/// A division by zero is left for the machine.
fn binary(op: BinaryOp, ty: Type, a: i128, b: i128) -> Option<i128> {
    let width = ty.size() * 8;
    let count = b as u32 % width;
    let bits = unsigned(ty, a);
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::UnsignedDiv => bits.checked_div(unsigned(ty, b))?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::UnsignedRem => bits.checked_rem(unsigned(ty, b))?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << count,
        BinaryOp::ShiftRight => a >> count,
        BinaryOp::UnsignedShiftRight => bits >> count,
        BinaryOp::RotateLeft => bits << count | bits >> (width - count),
    })
}

fn convert(conversion: Conversion, from: Type, value: i128) -> Option<i128> {
    let unused = 128 - from.size() * 8;
    match conversion {
        Conversion::SignExtend => Some(value << unused >> unused),
        Conversion::ZeroExtend => Some(unsigned(from, value)),
        Conversion::Truncate | Conversion::Bits => Some(value),
        _ => None,
    }
}
