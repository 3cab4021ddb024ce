//! Reads a number as one type and writes it as another, as a cast does.

use hashbrown::HashMap;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::types::{BitRange, Kind, Number, Type};

/// How a number is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Encoding {
    number: Number,
    size: usize,
    bits: Option<BitRange>,
}

pub struct Cast {
    from: Encoding,
    to: Encoding,
    /// The enumerators whose values have changed, by rising old value.
    renumbered: Vec<(i128, i128)>,
}

/// Each holds its source exactly, so a cast rounds once.
#[derive(Clone, Copy)]
enum Value {
    Signed(i128),
    Unsigned(u128),
    Double(f64),
    Quad(Quad),
}

impl Cast {
    /// `None` unless both are numbers.
    pub fn new(old: (&Type, Option<BitRange>), new: (&Type, Option<BitRange>)) -> Option<Self> {
        let encoding =
            |(ty, bits): (&Type, _)| Some(Encoding { number: ty.number()?, size: ty.size, bits });
        let (from, to, mut renumbered) = (encoding(old)?, encoding(new)?, Vec::new());
        if let (Kind::Enum(_, before), Kind::Enum(_, after)) = (&old.0.kind, &new.0.kind) {
            let values: HashMap<_, _> = after.iter().map(|(name, value)| (name, *value)).collect();
            let mut before: Vec<_> = before.iter().collect();
            before.sort_by_key(|(_, value)| *value);
            for namesakes in before.chunk_by(|a, b| a.1 == b.1) {
                if let [(name, was)] = namesakes {
                    renumbered
                        .extend(values.get(name).filter(|&is| is != was).map(|&is| (*was, is)));
                }
            }
        }
        Some(Self { from, to, renumbered })
    }

    /// Whether every value keeps its bits.
    pub fn is_idle(&self) -> bool {
        self.from == self.to && self.renumbered.is_empty()
    }

    /// Each slice starts at its number.
    pub fn apply(&self, from: &[u8], to: &mut [u8]) {
        let mut value = self.from.read(from);
        let integer = match value {
            Value::Signed(value) => Some(value),
            Value::Unsigned(value) => Some(value as i128),
            _ => None,
        };
        if let Some(Ok(index)) =
            integer.map(|old| self.renumbered.binary_search_by_key(&old, |it| it.0))
        {
            value = Value::Signed(self.renumbered[index].1);
        }
        self.to.write(value, to);
    }
}

impl Encoding {
    fn read(self, bytes: &[u8]) -> Value {
        let raw = match self.bits {
            Some(bits) => (0..bits.width).fold(0, |raw, bit| {
                let at = usize::from(bits.start) + usize::from(bit);
                raw | u128::from(bytes[at / 8] >> (at % 8) & 1) << bit
            }),
            None => {
                bytes[..self.size].iter().rev().fold(0, |raw, &byte| raw << 8 | u128::from(byte))
            }
        };
        match self.number {
            Number::Bool => Value::Unsigned(raw),
            Number::Integer { bits, is_signed } => self.narrow(raw, bits, is_signed),
            Number::F32 => Value::Double(f32::from_bits(raw as u32).into()),
            Number::F64 => Value::Double(f64::from_bits(raw as u64)),
            Number::F80 => {
                Value::Quad(convert(X87DoubleExtended::from_bits(raw & ((1 << 80) - 1))))
            }
            Number::F128 => Value::Quad(Quad::from_bits(raw)),
        }
    }

    fn narrow(self, raw: u128, bits: u8, is_signed: bool) -> Value {
        let unused = 128 - u32::from(self.bits.map_or(bits, |bits| bits.width));
        match is_signed {
            true => Value::Signed((raw << unused) as i128 >> unused),
            false => Value::Unsigned(raw << unused >> unused),
        }
    }

    fn write(self, value: Value, bytes: &mut [u8]) {
        let raw = match (self.number, value) {
            (Number::Bool, Value::Double(value)) => (value != 0.0).into(),
            (Number::Bool, Value::Quad(value)) => (!value.is_zero()).into(),
            (Number::Bool, _) => (value.truncated() != 0).into(),
            (Number::Integer { bits, is_signed }, _) => {
                self.narrow(value.truncated(), bits, is_signed).truncated()
            }
            (Number::F32, Value::Double(value)) => (value as f32).to_bits().into(),
            (Number::F32, Value::Signed(value)) => (value as f32).to_bits().into(),
            (Number::F64, Value::Double(value)) => value.to_bits().into(),
            (Number::F64, Value::Signed(value)) => (value as f64).to_bits().into(),
            (Number::F32, _) => value.rounded::<Single>(),
            (Number::F64, _) => value.rounded::<Double>(),
            (Number::F80, _) => value.rounded::<X87DoubleExtended>(),
            (Number::F128, _) => value.rounded::<Quad>(),
        };
        let Some(bits) = self.bits else {
            return bytes[..self.size].copy_from_slice(&raw.to_le_bytes()[..self.size]);
        };
        for bit in 0..bits.width {
            let at = usize::from(bits.start) + usize::from(bit);
            bytes[at / 8] = bytes[at / 8] & !(1 << (at % 8)) | ((raw >> bit) as u8 & 1) << (at % 8);
        }
    }
}

impl Value {
    fn truncated(self) -> u128 {
        match self {
            Self::Signed(value) => value as u128,
            Self::Unsigned(value) => value,
            Self::Double(value) if value < 0.0 => value as i128 as u128,
            Self::Double(value) => value as u128,
            Self::Quad(value) if value.is_negative() => value.to_i128(128).value as u128,
            Self::Quad(value) => value.to_u128(128).value,
        }
    }

    fn rounded<F: Float>(self) -> u128
    where
        Quad: FloatConvert<F>,
    {
        let rounded: F = match self {
            Self::Signed(value) => F::from_i128(value).value,
            Self::Unsigned(value) => F::from_u128(value).value,
            Self::Double(value) => {
                convert(convert::<Double, Quad>(Double::from_bits(value.to_bits().into())))
            }
            Self::Quad(value) => convert(value),
        };
        rounded.to_bits()
    }
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}
