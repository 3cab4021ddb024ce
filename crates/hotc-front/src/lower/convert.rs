//! Conversions between scalars. An integer narrower than its operand is always held extended.

use hotc_ir::{Address, BinaryOp, Condition, Conversion, Operand, Type};

use super::{Lowering, value_type};
use crate::fold;
use crate::tree::ExprId;
use crate::types::{TypeId, TypeInfo};

impl Lowering<'_> {
    pub fn convert(&mut self, operand: ExprId, to: TypeId) -> Operand {
        let (source, target) = (self.info_of(operand), &self.types[to]);
        if to.is_void() {
            self.effect(operand);
            return Operand::ZERO;
        }
        let value = self.value(operand);
        let (from_type, to_type) = (value_type(source), value_type(target));
        if self.type_of(operand).plain() == to.plain() {
            return value;
        }
        if self.types.underlying(to) == TypeId::BOOL {
            return self.ir.compare(Condition::NotEqual, from_type, value, Operand::ZERO);
        }
        // A narrow unsigned number fits the signed conversions, which are the cheap ones.
        let fills = |info: &TypeInfo| {
            !info.is_signed && u32::from(info.bits) == value_type(info).size() * 8
        };
        match (source.is_float(), target.is_float()) {
            (true, true) if from_type == to_type => value,
            (true, true) => self.ir.convert(Conversion::FloatToFloat, from_type, to_type, value),
            (false, true) => {
                let conversion = if fills(source) {
                    Conversion::UnsignedToFloat
                } else {
                    Conversion::SignedToFloat
                };
                self.ir.convert(conversion, from_type, to_type, value)
            }
            (true, false) => {
                let conversion = if fills(target) {
                    Conversion::FloatToUnsigned
                } else {
                    Conversion::FloatToSigned
                };
                let value = self.ir.convert(conversion, from_type, to_type, value);
                self.wrap(value, target)
            }
            (false, false) => {
                let value = self.resize(value, from_type, to_type, source.is_signed);
                if keeps_values(source, target) { value } else { self.wrap(value, target) }
            }
        }
    }

    /// The same bytes as another type of that size.
    pub fn reinterpret(&mut self, value: Operand, from: TypeId, to: TypeId) -> Operand {
        match (self.types[from].machine, self.types[to].machine) {
            (Some(from), Some(to)) if from.is_vector() && to.is_vector() => value,
            (Some(from), Some(to)) if from.size() <= 8 && from.is_float() != to.is_float() => {
                self.ir.convert(Conversion::Bits, from, to, value)
            }
            (Some(from), Some(to_type)) if from.is_integer() && to_type.is_integer() => {
                self.wrap(value, &self.types[to])
            }
            (machine, _) => {
                let address = if machine.is_some() { self.spill(value, from) } else { value };
                self.load(Address::at(address), to.plain())
            }
        }
    }

    #[inline]
    pub fn resize(&mut self, value: Operand, from: Type, to: Type, is_signed: bool) -> Operand {
        let conversion = match from.size().cmp(&to.size()) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Greater => Conversion::Truncate,
            std::cmp::Ordering::Less if is_signed => Conversion::SignExtend,
            std::cmp::Ordering::Less => Conversion::ZeroExtend,
        };
        match self.ir.function.constant(value) {
            Some(bits) => {
                self.ir.constant(to, fold::wrap_to(from.size() as u8 * 8, is_signed, bits))
            }
            None => self.ir.convert(conversion, from, to, value),
        }
    }

    /// Reduces a value to the range of an integer type. Other types are left alone.
    #[inline]
    pub fn wrap(&mut self, value: Operand, info: &TypeInfo) -> Operand {
        if info.bits == 0 {
            value
        } else {
            self.wrap_bits(value, value_type(info), info.bits.into(), info.is_signed)
        }
    }

    #[inline]
    pub fn wrap_bits(&mut self, value: Operand, ty: Type, width: u32, is_signed: bool) -> Operand {
        if width == ty.size() * 8 {
            value
        } else {
            self.extend_low_bits(value, ty, width, is_signed)
        }
    }

    fn extend_low_bits(
        &mut self,
        value: Operand,
        ty: Type,
        width: u32,
        is_signed: bool,
    ) -> Operand {
        let spare = ty.size() * 8 - width;
        match (width, is_signed, ty) {
            _ if let Some(bits) = self.ir.function.constant(value) => {
                self.ir.constant(ty, fold::wrap_to(width as u8, is_signed, bits))
            }
            (8, true, Type::I32) => self.ir.convert(Conversion::SignExtend, Type::I8, ty, value),
            (8, false, Type::I32) => self.ir.convert(Conversion::ZeroExtend, Type::U8, ty, value),
            (16, true, Type::I32) => self.ir.convert(Conversion::SignExtend, Type::I16, ty, value),
            (16, false, Type::I32) => self.ir.convert(Conversion::ZeroExtend, Type::U16, ty, value),
            (_, true, _) => {
                let high = self.shift(BinaryOp::ShiftLeft, ty, value, spare);
                self.shift(BinaryOp::ShiftRight, ty, high, spare)
            }
            (_, false, _) => {
                let mask = self.ir.constant(ty, fold::wrap_to(width as u8, false, -1));
                self.ir.binary(BinaryOp::And, ty, value, mask)
            }
        }
    }

    pub fn shift(&mut self, op: BinaryOp, ty: Type, value: Operand, count: u32) -> Operand {
        match self.ir.function.constant(value) {
            _ if count == 0 => value,
            Some(bits) if op == BinaryOp::ShiftLeft => self.ir.constant(ty, bits << count),
            _ => self.ir.binary(op, ty, value, Operand::small(count as i32)),
        }
    }
}

/// Whether every value of one integer or pointer type is a value of the other.
#[inline]
pub fn keeps_values(source: &TypeInfo, target: &TypeInfo) -> bool {
    match (source.is_signed, target.is_signed) {
        (true, false) => false,
        (false, true) => source.bits < target.bits,
        _ => source.bits <= target.bits,
    }
}
