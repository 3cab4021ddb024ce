//! Evaluates expressions, whose operators bind as in GNU `as` and not as in C.

use super::{Assembler, Result, Scanner};

const MAX_DEPTH: u32 = 100;

/// Each operator with its strength, the longer before any that it starts with.
const OPERATORS: [(&str, u8); 20] = [
    ("<<", 5),
    (">>", 5),
    ("<=", 2),
    (">=", 2),
    ("<>", 2),
    ("==", 2),
    ("!=", 2),
    ("&&", 1),
    ("||", 0),
    ("*", 5),
    ("/", 5),
    ("%", 5),
    ("|", 4),
    ("&", 4),
    ("^", 4),
    ("!", 4),
    ("+", 3),
    ("-", 3),
    ("<", 2),
    (">", 2),
];
const UNARY_STRENGTH: u8 = 6;

/// A number, plus addresses that are not known until the code is placed.
#[derive(Clone, Copy, Default)]
pub struct Value<'a> {
    pub number: i64,
    /// How many times the address that places count from is added.
    pub places: i32,
    /// A name that the text does not define.
    pub outside: Option<&'a str>,
}

impl<'a> Value<'a> {
    pub fn number(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn place(place: usize) -> Self {
        Self { number: place as i64, places: 1, outside: None }
    }

    pub fn outside(name: &'a str) -> Self {
        Self { outside: Some(name), ..Self::default() }
    }

    pub fn constant(self) -> Result<i64> {
        match self {
            Self { places: 0, outside: None, number } => Ok(number),
            _ => Err("an address is no constant in code that can be loaded anywhere: \
                      use it relative to `%rip`"
                .into()),
        }
    }

    fn combine(self, operator: &str, other: Self) -> Result<Self> {
        let Self { number, places, outside } = self;
        match operator {
            "+" if outside.is_none() || other.outside.is_none() => Ok(Self {
                number: number.wrapping_add(other.number),
                places: places + other.places,
                outside: outside.or(other.outside),
            }),
            "-" if other.outside.is_none() => Ok(Self {
                number: number.wrapping_sub(other.number),
                places: places - other.places,
                outside,
            }),
            _ => arithmetic(self.constant()?, operator, other.constant()?).map(Self::number),
        }
    }
}

fn arithmetic(a: i64, operator: &str, b: i64) -> Result<i64> {
    let count = u32::try_from(b).unwrap_or(u32::MAX);
    Ok(match operator {
        "/" | "%" if b == 0 => return Err("division by zero".into()),
        "*" => a.wrapping_mul(b),
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "<<" => a.unbounded_shl(count),
        ">>" => (a as u64).unbounded_shr(count) as i64,
        "|" => a | b,
        "&" => a & b,
        "^" => a ^ b,
        "!" => a | !b,
        "&&" => i64::from(a != 0 && b != 0),
        "||" => i64::from(a != 0 || b != 0),
        // A comparison that holds is all ones.
        "==" => -i64::from(a == b),
        "<" => -i64::from(a < b),
        ">" => -i64::from(a > b),
        "<=" => -i64::from(a <= b),
        ">=" => -i64::from(a >= b),
        _ => -i64::from(a != b),
    })
}

impl<'a> Assembler<'a> {
    pub(super) fn expression(&mut self, input: &mut Scanner<'a>) -> Result<Value<'a>> {
        self.binary(input, 0, 0)
    }

    pub(super) fn constant(&mut self, input: &mut Scanner<'a>) -> Result<i64> {
        self.expression(input)?.constant()
    }

    fn binary(&mut self, input: &mut Scanner<'a>, weakest: u8, depth: u32) -> Result<Value<'a>> {
        if depth > MAX_DEPTH {
            return Err(format!("the expression is nested more than {MAX_DEPTH} deep"));
        }
        let mut value = self.unary(input, depth + 1)?;
        while let Some(&(operator, strength)) =
            OPERATORS.iter().find(|entry| input.starts_with(entry.0))
            && strength >= weakest
        {
            input.eat(operator);
            value = value.combine(operator, self.binary(input, strength + 1, depth + 1)?)?;
        }
        Ok(value)
    }

    fn unary(&mut self, input: &mut Scanner<'a>, depth: u32) -> Result<Value<'a>> {
        if let Some(operator) =
            ["+", "-", "~", "!"].into_iter().find(|operator| input.eat(operator))
        {
            let value = self.binary(input, UNARY_STRENGTH, depth)?;
            return match operator {
                "~" => Ok(Value::number(!value.constant()?)),
                "!" => Ok(Value::number((value.constant()? == 0).into())),
                _ => Value::number(0).combine(operator, value),
            };
        }
        if input.eat("(") {
            let value = self.binary(input, 0, depth)?;
            return input.expect(")").map(|()| value);
        }
        let word = input.word();
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        match word.bytes().next() {
            None => Err("expected an expression".into()),
            _ if word == "." => Ok(Value::place(self.here())),
            Some(b'0'..=b'9') if !word.strip_suffix(['b', 'f']).is_some_and(is_digits) => {
                number(word)
                    .map(Value::number)
                    .ok_or_else(|| format!("`{word}` is no 64-bit number"))
            }
            _ if input.eat("@") => match input.word() {
                "PLT" | "plt" => self.lookup(word),
                other => Err(format!("the relocation `@{other}` is not supported")),
            },
            _ => self.lookup(word),
        }
    }
}

fn number(word: &str) -> Option<i64> {
    // Macros often bring C's suffixes along.
    let word = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, digits) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &word[2..]),
        [b'0', b'b' | b'B', ..] => (2, &word[2..]),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    u64::from_str_radix(digits, radix).ok().map(|number| number as i64)
}
