//! The constant expressions of `#if`, in which every integer has 64 bits.

use super::Preprocessor;
use super::conditional::Verdict;
use crate::literal::{self, Encoding, Number};
use crate::names::Name;
use crate::options::Standard;
use crate::token::{Token, TokenKind};

#[derive(Clone, Copy)]
pub struct Value {
    pub bits: i64,
    pub is_unsigned: bool,
    /// The expression is just `defined NAME`, or with true, `!defined NAME`.
    tested_name: Option<(Name, bool)>,
}

impl Value {
    fn new(bits: i64, is_unsigned: bool) -> Self {
        Self { bits, is_unsigned, tested_name: None }
    }

    fn truth(is_true: bool) -> Self {
        Self::new(is_true.into(), false)
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }
}

/// The parser's state: the next token. Every method gives `None` once it has reported an error.
struct Reader {
    next: Token,
    /// The value is used, so dividing by zero is an error.
    is_live: bool,
}

const COMMA: u8 = 1;
const CHOICE: u8 = 2;
const UNARY: u8 = 13;

fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Comma => COMMA,
        Question => CHOICE,
        _ if kind.precedence() > 0 => CHOICE + kind.precedence(),
        _ => 0,
    }
}

impl Preprocessor<'_> {
    /// Evaluates the rest of the line. An error makes it false.
    pub(super) fn condition(&mut self) -> Verdict {
        let work = self.work;
        let Some(value) = self.expression_until(TokenKind::End) else { return (false, None) };
        // A macro in the line may mean something else the next time.
        let undefined =
            value.tested_name.filter(|&(_, is_negated)| is_negated && work == self.work);
        (value.is_true(), undefined.map(|(name, _)| name))
    }

    /// Evaluates the coming tokens, and takes the one that must end them.
    pub(super) fn expression_until(&mut self, end: TokenKind) -> Option<Value> {
        let mut reader = Reader { next: self.next_expanded(), is_live: true };
        let value = self.operators(&mut reader, COMMA)?;
        if reader.next.kind == end {
            return Some(value);
        }
        self.unexpected(reader.next, "an operator")
    }

    #[cold]
    fn unexpected<T>(&mut self, token: Token, expected: &str) -> Option<T> {
        let found = match token.kind {
            TokenKind::End => "the end of the line".into(),
            _ => format!("'{}'", self.shown(token)),
        };
        let message = format!("expected {expected} in a preprocessor expression, found {found}");
        self.diagnostics.error(token.location, message);
        None
    }

    fn advance(&mut self, reader: &mut Reader) -> Token {
        std::mem::replace(&mut reader.next, self.next_expanded())
    }

    fn expect(&mut self, reader: &mut Reader, kind: TokenKind) -> Option<Token> {
        if reader.next.kind != kind {
            return self.unexpected(reader.next, &format!("'{}'", kind.spelling()));
        }
        Some(self.advance(reader))
    }

    /// A part of the expression, whose value matters only if `is_used`.
    fn operand(&mut self, reader: &mut Reader, lowest: u8, is_used: bool) -> Option<Value> {
        let was_live = reader.is_live;
        reader.is_live &= is_used;
        let value = self.nested(reader.next.location, |this| this.operators(reader, lowest))?;
        reader.is_live = was_live;
        value
    }

    /// An expression whose operators bind at least as tightly as `lowest`.
    fn operators(&mut self, reader: &mut Reader, lowest: u8) -> Option<Value> {
        let mut left = self.unary(reader)?;
        while precedence(reader.next.kind) >= lowest {
            let operator = self.advance(reader);
            let tighter = precedence(operator.kind) + 1;
            let is_true = left.is_true();
            left = match operator.kind {
                TokenKind::Question => {
                    let first = self.operand(reader, COMMA, is_true)?;
                    self.expect(reader, TokenKind::Colon)?;
                    let second = self.operand(reader, CHOICE, !is_true)?;
                    let bits = if is_true { first.bits } else { second.bits };
                    Value::new(bits, first.is_unsigned || second.is_unsigned)
                }
                TokenKind::AmpAmp => {
                    Value::truth(self.operand(reader, tighter, is_true)?.is_true() && is_true)
                }
                TokenKind::PipePipe => {
                    Value::truth(self.operand(reader, tighter, !is_true)?.is_true() || is_true)
                }
                kind => {
                    let right = self.operand(reader, tighter, true)?;
                    let divides = matches!(kind, TokenKind::Slash | TokenKind::Percent);
                    if divides && right.bits == 0 && reader.is_live {
                        let message = "division by zero in a preprocessor expression";
                        self.diagnostics.error(operator.location, message);
                        return None;
                    }
                    binary(kind, left, right)
                }
            };
        }
        Some(left)
    }

    fn unary(&mut self, reader: &mut Reader) -> Option<Value> {
        use TokenKind::*;
        let token = reader.next;
        let value = match token.kind {
            Plus | Minus | Tilde | Bang => {
                self.advance(reader);
                let value = self.operand(reader, UNARY, true)?;
                return Some(match token.kind {
                    Plus => Value::new(value.bits, value.is_unsigned),
                    Minus => Value::new(value.bits.wrapping_neg(), value.is_unsigned),
                    Tilde => Value::new(!value.bits, value.is_unsigned),
                    _ => Value {
                        tested_name: value.tested_name.map(|(name, negated)| (name, !negated)),
                        ..Value::truth(!value.is_true())
                    },
                });
            }
            LeftParen => {
                self.advance(reader);
                let value = self.operand(reader, COMMA, true)?;
                self.expect(reader, RightParen)?;
                return Some(value);
            }
            Identifier if token.name() == self.macros.defined => self.defined_operator()?,
            Identifier => Value::truth(
                self.names.bytes(token.name()) == b"true"
                    && self.options.dialect.has(Standard::C23),
            ),
            SmallInteger => Value::new(token.value.into(), false),
            Number | Character => match literal_value(token.kind, self.names.bytes(token.name())) {
                Ok(value) => value,
                Err(message) => {
                    self.diagnostics.error(token.location, message);
                    return None;
                }
            },
            _ => return self.unexpected(token, "a value"),
        };
        self.advance(reader);
        Some(value)
    }

    fn defined_operator(&mut self) -> Option<Value> {
        let first = self.next_raw();
        let has_parentheses = first.kind == TokenKind::LeftParen;
        let name = if has_parentheses { self.next_raw() } else { first };
        if name.kind != TokenKind::Identifier {
            return self.unexpected(name, "a name after 'defined'");
        }
        if has_parentheses {
            let close = self.next_raw();
            if close.kind != TokenKind::RightParen {
                return self.unexpected(close, "')'");
            }
        }
        let value = Value::truth(self.macros.is_defined(name.name()));
        Some(Value { tested_name: Some((name.name(), false)), ..value })
    }
}

fn literal_value(kind: TokenKind, spelling: &[u8]) -> literal::Result<Value> {
    if kind == TokenKind::Character {
        let (bits, encoding) = literal::parse_character(spelling)?;
        return Ok(Value::new(bits, !matches!(encoding, Encoding::Plain | Encoding::Wide)));
    }
    match literal::parse_number(spelling)? {
        Number::Integer { value, is_unsigned, is_imaginary: false, .. } => {
            let bits = u64::try_from(value).map_err(|_| "integer constant is too large")? as i64;
            Ok(Value::new(bits, is_unsigned || bits < 0))
        }
        Number::Integer { .. } => Err("imaginary constant in a preprocessor expression".into()),
        Number::Float { .. } => Err("floating constant in a preprocessor expression".into()),
    }
}

/// Overflow wraps. A shift by a negative count goes the other way, as in gcc.
fn binary(operator: TokenKind, left: Value, right: Value) -> Value {
    use TokenKind::*;
    let widen =
        |bits: i64, is_unsigned| if is_unsigned { i128::from(bits as u64) } else { bits.into() };
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (a, b) = (widen(left.bits, is_unsigned), widen(right.bits, is_unsigned));
    let bits = match operator {
        Comma => return Value::new(right.bits, right.is_unsigned),
        EqualEqual => return Value::truth(a == b),
        BangEqual => return Value::truth(a != b),
        Less => return Value::truth(a < b),
        Greater => return Value::truth(a > b),
        LessEqual => return Value::truth(a <= b),
        GreaterEqual => return Value::truth(a >= b),
        ShiftLeft | ShiftRight => {
            let (value, count) =
                (widen(left.bits, left.is_unsigned), widen(right.bits, right.is_unsigned));
            let distance = count.abs().min(64);
            let goes_left = (operator == ShiftLeft) == (count >= 0);
            let bits = if goes_left { value << distance } else { value >> distance };
            return Value::new(bits as i64, left.is_unsigned);
        }
        Pipe => a | b,
        Caret => a ^ b,
        Amp => a & b,
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    };
    Value::new(bits as i64, is_unsigned)
}
