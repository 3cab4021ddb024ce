//! The types and values of numbers, characters and strings (C23 6.4.4, 6.4.5).

use hotc_ir::Span;

use super::Checker;
use crate::fold;
use crate::literal::{self, Encoding, FloatSuffix, IntegerSuffix, Number};
use crate::options::Standard;
use crate::token::{Location, Token};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Length, TypeId};

impl Checker<'_> {
    pub fn number(&mut self, token: Token) -> ExprId {
        let at = token.location;
        let (value, ty, is_imaginary) =
            match literal::parse_number(self.input.names.bytes(token.name())) {
                Err(message) => return self.fail(at, message),
                Ok(Number::Integer { value, is_decimal, is_unsigned, length, is_imaginary }) => {
                    let Some(ty) =
                        self.integer_literal_type(value, is_decimal, is_unsigned, length)
                    else {
                        return self.fail(at, "the integer constant is too large for any type");
                    };
                    (value as i128, ty, is_imaginary)
                }
                Ok(Number::Float { digits, suffix, is_imaginary }) => {
                    let ty = match suffix {
                        FloatSuffix::None => TypeId::DOUBLE,
                        FloatSuffix::Float => TypeId::FLOAT,
                        FloatSuffix::Long => TypeId::LONG_DOUBLE,
                        FloatSuffix::F32 => TypeId::FLOAT32,
                        FloatSuffix::F64 => TypeId::FLOAT64,
                        FloatSuffix::F128 => TypeId::FLOAT128,
                        FloatSuffix::F32x => TypeId::FLOAT32X,
                        FloatSuffix::F64x => TypeId::FLOAT64X,
                    };
                    let Some(value) = fold::parse_float(&self.types[ty], &digits) else {
                        return self.fail(at, "malformed floating constant");
                    };
                    if fold::is_infinite(&self.types[ty], value) {
                        self.warning(
                            "overflow",
                            at,
                            format!("the constant is too large for {}", self.show(ty)),
                        );
                    }
                    (value, ty, is_imaginary)
                }
            };
        let number = self.constant(value, ty, at);
        if !is_imaginary {
            return number;
        }
        let (zero, ty) = (self.int(0, at), self.types.complex(ty));
        self.compose(&[zero, number], ty, at)
    }

    fn integer_literal_type(
        &mut self,
        value: u128,
        is_decimal: bool,
        is_unsigned: bool,
        length: IntegerSuffix,
    ) -> Option<TypeId> {
        let bits = (u128::BITS - value.leading_zeros()) as u8;
        let candidates = [
            TypeId::INT,
            TypeId::UNSIGNED,
            TypeId::LONG,
            TypeId::UNSIGNED_LONG,
            TypeId::LONG_LONG,
            TypeId::UNSIGNED_LONG_LONG,
        ];
        let first = match length {
            IntegerSuffix::None => 0,
            IntegerSuffix::Long => 2,
            IntegerSuffix::LongLong => 4,
            IntegerSuffix::BitInt => {
                let bits = bits.max(1) + u8::from(!is_unsigned);
                return (bits <= 128).then(|| self.types.bit_int(bits, !is_unsigned));
            }
        };
        let is_c89 = !self.options.dialect.has(Standard::C99);
        let may_be_unsigned = |ty| is_unsigned || !is_decimal || is_c89 && ty != TypeId::UNSIGNED;
        let fits = |&ty: &TypeId| match self.types[ty].is_signed {
            true => !is_unsigned && bits < self.types[ty].bits,
            false => may_be_unsigned(ty) && bits <= self.types[ty].bits,
        };
        // gcc gives a decimal constant that fits only `unsigned long` the next signed type.
        candidates[first..].iter().copied().find(fits).or((bits <= 64).then_some(TypeId::INT128))
    }

    fn check_escapes(&mut self, token: Token, encoding: Encoding) {
        if let Some(message) =
            literal::dubious_escape(self.input.names.bytes(token.name()), encoding)
        {
            self.warning("escapes", token.location, message);
        }
    }

    pub fn character(&mut self, token: Token) -> ExprId {
        match literal::parse_character(self.input.names.bytes(token.name())) {
            Ok((value, encoding)) => {
                self.check_escapes(token, encoding);
                let ty = match encoding {
                    Encoding::Plain => TypeId::INT,
                    Encoding::Utf8 => TypeId::UNSIGNED_CHAR,
                    _ => self.unit_type(encoding),
                };
                self.constant(fold::wrap(&self.types[ty], value.into()), ty, token.location)
            }
            Err(message) => self.fail(token.location, message),
        }
    }

    fn unit_type(&self, encoding: Encoding) -> TypeId {
        match encoding {
            Encoding::Utf8 if self.options.dialect.standard == Some(Standard::C23) => {
                TypeId::UNSIGNED_CHAR
            }
            Encoding::Plain | Encoding::Utf8 => TypeId::CHAR,
            Encoding::Utf16 => TypeId::UNSIGNED_SHORT,
            Encoding::Utf32 => TypeId::UNSIGNED,
            Encoding::Wide => TypeId::INT,
        }
    }

    /// The literal that one or more neighbouring string tokens make.
    pub fn string(&mut self, pieces: &[Token]) -> ExprId {
        let encodings =
            pieces.iter().map(|piece| Encoding::of(self.input.names.bytes(piece.name())));
        let mut prefixes = encodings.filter(|&encoding| encoding != Encoding::Plain);
        let (encoding, at) = (prefixes.next().unwrap_or(Encoding::Plain), pieces[0].location);
        if prefixes.any(|other| other != encoding) {
            return self.fail(at, "cannot join string literals with different prefixes");
        }
        if !self.charge_string(pieces, self.types[self.unit_type(encoding)].size) {
            return self.string_of(b"", at);
        }
        let start = self.tree.string_bytes.len();
        for piece in pieces {
            self.check_escapes(*piece, encoding);
            let spelling = self.input.names.bytes(piece.name());
            if let Err(message) =
                literal::decode_string(spelling, encoding, &mut self.tree.string_bytes)
            {
                return self.fail(piece.location, message);
            }
        }
        self.string_from(start, self.unit_type(encoding), at)
    }

    pub fn string_of(&mut self, text: &[u8], at: Location) -> ExprId {
        let start = self.tree.string_bytes.len();
        self.tree.string_bytes.extend_from_slice(text);
        self.string_from(start, TypeId::CHAR, at)
    }

    fn string_from(&mut self, start: usize, unit: TypeId, at: Location) -> ExprId {
        let unit_size = self.types[unit].size;
        let end = self.tree.string_bytes.len() + unit_size as usize;
        self.tree.string_bytes.resize(end, 0);
        let ty = self.types.array(unit, Length::Fixed((end - start) as u64 / unit_size));
        self.node(ExprKind::String(Span::from(start..end)), ty, at)
    }

    /// The text before the first null of a narrow string literal, or of a pointer to one.
    pub fn literal_text(&self, mut expr: ExprId) -> Option<&[u8]> {
        while let ExprKind::AddressOf(inner) | ExprKind::Convert(inner) = self.expr(expr).kind {
            expr = inner;
        }
        let ExprKind::String(bytes) = self.expr(expr).kind else { return None };
        let is_narrow = self.types[self.types.innermost(self.type_of(expr))].size == 1;
        bytes.of(&self.tree.string_bytes).split(|&byte| byte == 0).next().filter(|_| is_narrow)
    }
}
