//! Builtins that make, classify and compare floating-point numbers.

use hotc_ir::{BinaryOp, Condition, Type, UnaryOp};

use super::{Function, Kind, Outcome};
use crate::check::{Checker, Operation};
use crate::fold;
use crate::literal::{self, Number};
use crate::token::{Location, TokenKind};
use crate::tree::{ExprId, ExprKind};
use crate::types::{TypeId, Types};

#[derive(Clone, Copy)]
pub enum Float {
    Infinity(TypeId),
    Nan { ty: TypeId, is_signaling: bool },
    Test(Test),
    Classify,
    Compare(Condition),
    LessOrGreater,
    Unordered,
    MakeComplex,
}

#[derive(Clone, Copy)]
pub enum Test {
    Nan,
    Infinite,
    /// Like the last, and -1 for negative infinity.
    InfiniteSign,
    Finite,
    Normal,
    SignBit,
}

/// The suffixes that name a floating type in a function's name, longest first.
pub const SUFFIXES: [(&str, TypeId); 9] = [
    ("f128", TypeId::FLOAT128),
    ("f32x", TypeId::FLOAT32X),
    ("f64x", TypeId::FLOAT64X),
    ("f32", TypeId::FLOAT32),
    ("f64", TypeId::FLOAT64),
    ("f", TypeId::FLOAT),
    ("l", TypeId::LONG_DOUBLE),
    ("q", TypeId::FLOAT128),
    ("", TypeId::DOUBLE),
];

pub fn find(name: &str) -> Option<Function> {
    SUFFIXES.iter().find_map(|&(suffix, ty)| {
        let (float, count) = match name.strip_suffix(suffix)? {
            "inf" | "huge_val" => (Float::Infinity(ty), 0),
            "nan" => (Float::Nan { ty, is_signaling: false }, 1),
            "nans" => (Float::Nan { ty, is_signaling: true }, 1),
            "isnan" => (Float::Test(Test::Nan), 1),
            "isinf" => (Float::Test(Test::Infinite), 1),
            "isinf_sign" => (Float::Test(Test::InfiniteSign), 1),
            "isfinite" | "finite" => (Float::Test(Test::Finite), 1),
            "isnormal" => (Float::Test(Test::Normal), 1),
            "signbit" => (Float::Test(Test::SignBit), 1),
            "fpclassify" => (Float::Classify, 6),
            "isgreater" => (Float::Compare(Condition::Greater), 2),
            "isgreaterequal" => (Float::Compare(Condition::GreaterEqual), 2),
            "isless" => (Float::Compare(Condition::Less), 2),
            "islessequal" => (Float::Compare(Condition::LessEqual), 2),
            "islessgreater" => (Float::LessOrGreater, 2),
            "isunordered" => (Float::Unordered, 2),
            "complex" => (Float::MakeComplex, 2),
            _ => return None,
        };
        Some(Function::new(Kind::Float(float), count..=count))
    })
}

impl Checker<'_> {
    pub(super) fn float_builtin(
        &mut self,
        float: Float,
        arguments: &[ExprId],
        at: Location,
    ) -> Outcome {
        Ok(match float {
            Float::Infinity(ty) => self.constant(fold::infinity(&self.types[ty]), ty, at),
            Float::Nan { ty, is_signaling } => {
                let payload = match self.literal_text(arguments[0]).ok_or("a string literal")? {
                    b"" => 0,
                    text if let Ok(Number::Integer { value, .. }) = literal::parse_number(text) => {
                        value
                    }
                    _ => return Err("an integer in its string"),
                };
                self.constant(fold::nan(&self.types[ty], payload, is_signaling), ty, at)
            }
            Float::Test(test) => {
                let value = self.saved_float(arguments[0])?;
                self.test_float(test, value, at)
            }
            Float::Classify => {
                let value = self.saved_float(arguments[5])?;
                let mut result = self.conditional(value, Some(arguments[3]), arguments[4], at);
                for (test, class) in [(Test::Normal, 2), (Test::Infinite, 1), (Test::Nan, 0)] {
                    let holds = self.test_float(test, value, at);
                    result = self.conditional(holds, Some(arguments[class]), result, at);
                }
                result
            }
            _ if !arguments.iter().all(|&argument| self.info_of(argument).is_real()) => {
                return Err("real numbers");
            }
            Float::Compare(condition) => {
                self.real_binary(Operation::Comparison(condition), arguments[0], arguments[1], at)
            }
            Float::LessOrGreater | Float::Unordered => {
                let (a, b) = (self.save(arguments[0]), self.save(arguments[1]));
                let (operator, pairs) = match float {
                    Float::Unordered => (TokenKind::BangEqual, [(a, a), (b, b)]),
                    _ => (TokenKind::Less, [(a, b), (b, a)]),
                };
                let [first, second] =
                    pairs.map(|(left, right)| self.binary(operator, left, right, at));
                self.logical(false, first, second, at)
            }
            Float::MakeComplex => {
                let part = self.type_of(arguments[0]);
                if !self.types[part].is_float() || part != self.type_of(arguments[1]) {
                    return Err("two floating-point numbers of one type");
                }
                let ty = self.types.complex(part);
                self.compose(arguments, ty, at)
            }
        })
    }

    fn saved_float(&mut self, argument: ExprId) -> Outcome {
        if self.info_of(argument).is_float() {
            Ok(self.save(argument))
        } else {
            Err("a floating-point number")
        }
    }

    fn test_float(&mut self, test: Test, value: ExprId, at: Location) -> ExprId {
        let (ty, info) = (self.type_of(value), *self.info_of(value));
        let magnitude = self.promoted_unary(UnaryOp::Abs, value, at);
        let infinity = self.constant(fold::infinity(&info), ty, at);
        match test {
            Test::Nan => self.comparison(Condition::NotEqual, value, value, at),
            Test::Infinite => self.comparison(Condition::Equal, magnitude, infinity, at),
            Test::Finite => self.comparison(Condition::Less, magnitude, infinity, at),
            Test::InfiniteSign => {
                let negative = self.promoted_unary(UnaryOp::Negate, infinity, at);
                let [above, below] = [infinity, negative]
                    .map(|bound| self.comparison(Condition::Equal, value, bound, at));
                self.arithmetic(BinaryOp::Sub, above, below, at)
            }
            Test::Normal => {
                let smallest = self.constant(fold::smallest_normal(&info), ty, at);
                let is_large = self.comparison(Condition::GreaterEqual, magnitude, smallest, at);
                let is_finite = self.test_float(Test::Finite, value, at);
                self.logical(true, is_large, is_finite, at)
            }
            Test::SignBit => {
                if let Some(bits) = self.known_bits(value) {
                    return self.int(bits & fold::sign_bit(&info) != 0, at);
                }
                let top = match info.machine {
                    Some(Type::F80) => {
                        self.node(ExprKind::Member { base: value, offset: 8 }, TypeId::SHORT, at)
                    }
                    _ => {
                        self.node(ExprKind::Reinterpret(value), Types::integer(info.size, true), at)
                    }
                };
                let zero = self.int(0, at);
                self.binary(TokenKind::Less, top, zero, at)
            }
        }
    }

    /// `copysign`, for two values of one floating type.
    pub(super) fn copy_sign(&mut self, magnitude: ExprId, sign: ExprId, at: Location) -> ExprId {
        self.with_setup(|check| {
            let positive = check.promoted_unary(UnaryOp::Abs, magnitude, at);
            let (positive, sign) = (check.save(positive), check.save(sign));
            let negative = check.promoted_unary(UnaryOp::Negate, positive, at);
            let is_negative = check.test_float(Test::SignBit, sign, at);
            check.conditional(is_negative, Some(negative), positive, at)
        })
    }
}
