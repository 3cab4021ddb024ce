//! What numbers, character constants and string literals mean. `#if` and the parser share it.

use std::borrow::Cow;

pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number<'a> {
    Integer {
        value: u128,
        is_decimal: bool,
        is_unsigned: bool,
        length: IntegerSuffix,
        is_imaginary: bool,
    },
    Float {
        /// Decimal or hexadecimal, with its exponent, and with no suffix or separators.
        digits: Cow<'a, str>,
        suffix: FloatSuffix,
        is_imaginary: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerSuffix {
    None,
    Long,
    LongLong,
    BitInt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    Long,
    F32,
    F64,
    F128,
    F32x,
    F64x,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    /// The encoding that a literal's prefix asks for.
    #[inline]
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    /// The bytes in a code unit.
    #[inline]
    pub fn unit_size(self) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }
}

pub fn parse_number(spelling: &[u8]) -> Result<Number<'_>> {
    let (radix, start) = match spelling {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let end = digits_end(spelling, start, radix == 16);
    match (spelling.get(end), radix) {
        (Some(b'.' | b'e' | b'E'), 8 | 10) | (Some(b'.' | b'p' | b'P'), 16) => {
            parse_float(spelling, end, radix == 16)
        }
        _ => parse_integer(&spelling[start..end], radix, &spelling[end..]),
    }
}

/// The end of a run of digits, which may have separators between them.
fn digits_end(spelling: &[u8], start: usize, is_hex: bool) -> usize {
    let radix = if is_hex { 16 } else { 10 };
    let is_digit = |at: usize| spelling.get(at).is_some_and(|&c| char::from(c).is_digit(radix));
    let mut end = start;
    while is_digit(end) || (end > start && spelling.get(end) == Some(&b'\'') && is_digit(end + 1)) {
        end += 1;
    }
    end
}

fn parse_integer(digits: &[u8], radix: u32, suffix: &[u8]) -> Result<Number<'static>> {
    let mut value = 0u128;
    for digit in digits.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)) {
        let Some(digit) = digit.to_digit(radix) else {
            let base = if radix == 8 { "octal" } else { "binary" };
            return Err(format!("invalid digit '{digit}' in {base} constant"));
        };
        let next = value.checked_mul(radix.into()).and_then(|high| high.checked_add(digit.into()));
        value = next.ok_or("integer constant is too large for any type")?;
    }
    let (mut is_unsigned, mut length, mut is_imaginary) = (false, IntegerSuffix::None, false);
    let mut rest = suffix;
    while !rest.is_empty() {
        let is_plain = length == IntegerSuffix::None;
        match rest {
            [b'u' | b'U', after @ ..] if !is_unsigned => (is_unsigned, rest) = (true, after),
            [b'i' | b'I' | b'j' | b'J', after @ ..] if !is_imaginary => {
                (is_imaginary, rest) = (true, after);
            }
            [b'l', b'l', after @ ..] | [b'L', b'L', after @ ..] if is_plain => {
                (length, rest) = (IntegerSuffix::LongLong, after);
            }
            [b'l' | b'L', after @ ..] if is_plain => (length, rest) = (IntegerSuffix::Long, after),
            [b'w', b'b', after @ ..] | [b'W', b'B', after @ ..] if is_plain => {
                (length, rest) = (IntegerSuffix::BitInt, after);
            }
            _ => return Err(invalid_suffix(suffix, "integer")),
        }
    }
    Ok(Number::Integer { value, is_decimal: radix == 10, is_unsigned, length, is_imaginary })
}

/// `end` is where the digits before the point or the exponent stop.
fn parse_float(spelling: &[u8], mut end: usize, is_hex: bool) -> Result<Number<'_>> {
    if spelling[end] == b'.' {
        end = digits_end(spelling, end + 1, is_hex);
    }
    if is_hex && spelling[2..end] == *b"." {
        return Err("hexadecimal floating constant has no digits".into());
    }
    let exponent_mark = if is_hex { b'p' } else { b'e' };
    if spelling.get(end).is_some_and(|byte| byte.eq_ignore_ascii_case(&exponent_mark)) {
        let start = end + 1 + usize::from(matches!(spelling.get(end + 1), Some(b'+' | b'-')));
        end = digits_end(spelling, start, false);
        if end == start {
            return Err("exponent has no digits".into());
        }
    } else if is_hex {
        return Err("hexadecimal floating constant requires an exponent".into());
    }
    let (is_imaginary, letters) = match &spelling[end..] {
        [b'i' | b'I' | b'j' | b'J', rest @ ..] | [rest @ .., b'i' | b'I' | b'j' | b'J'] => {
            (true, rest)
        }
        rest => (false, rest),
    };
    let suffix = match letters {
        b"" | b"d" | b"D" => FloatSuffix::None,
        b"f" | b"F" => FloatSuffix::Float,
        b"l" | b"L" | b"w" | b"W" => FloatSuffix::Long,
        b"f32" | b"F32" => FloatSuffix::F32,
        b"f64" | b"F64" => FloatSuffix::F64,
        b"f128" | b"F128" | b"q" | b"Q" => FloatSuffix::F128,
        b"f32x" | b"F32x" => FloatSuffix::F32x,
        b"f64x" | b"F64x" => FloatSuffix::F64x,
        b"f16" | b"F16" => return Err("_Float16 constants are not supported".into()),
        b"df" | b"dd" | b"dl" | b"DF" | b"DD" | b"DL" => {
            return Err("decimal floating constants are not supported".into());
        }
        _ => return Err(invalid_suffix(&spelling[end..], "floating")),
    };
    let mut digits = String::from_utf8_lossy(&spelling[..end]);
    if digits.contains('\'') {
        digits = digits.replace('\'', "").into();
    }
    Ok(Number::Float { digits, suffix, is_imaginary })
}

fn invalid_suffix(suffix: &[u8], kind: &str) -> String {
    format!("invalid suffix '{}' on {kind} constant", String::from_utf8_lossy(suffix))
}

/// Appends a literal's little-endian code units, with no terminator.
pub fn decode_string(spelling: &[u8], as_encoding: Encoding, out: &mut Vec<u8>) -> Result<()> {
    let size = as_encoding.unit_size();
    let open = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = spelling.get(open + 1..spelling.len().saturating_sub(1)).unwrap_or_default();
    loop {
        let (text, escape) = rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len()));
        if size == 1 {
            out.extend_from_slice(text);
        } else {
            let text = str::from_utf8(text).map_err(|_| "wide literal is not valid UTF-8")?;
            text.chars().for_each(|character| push_character(character, size, out));
        }
        rest = match escape {
            [] => return Ok(()),
            [_, b'u' | b'U', ..] => {
                let (character, len) = universal_character(escape)?;
                push_character(character, size, out);
                &escape[len..]
            }
            [_, after @ ..] if after.first().is_some_and(u8::is_ascii) => {
                let (unit, len) = escaped_unit(after)?;
                out.extend_from_slice(&unit.to_le_bytes()[..size]);
                &after[len..]
            }
            [_, after @ ..] => after,
        };
    }
}

/// What is wrong with the first escape that is unknown or does not fit a code unit.
pub fn dubious_escape(mut rest: &[u8], encoding: Encoding) -> Option<String> {
    loop {
        rest = &rest[memchr::memchr(b'\\', rest)? + 1..];
        let (unit, len) = escaped_unit(rest).ok()?;
        let problem = if u64::from(unit) >> (8 * encoding.unit_size()) != 0 {
            "is out of range"
        } else if unit == rest[0].into() && len == 1 && !b"'\"?\\uU%([{".contains(&rest[0]) {
            "is unknown"
        } else {
            rest = &rest[len..];
            continue;
        };
        return Some(format!("the escape '\\{}' {problem}", rest[..len].escape_ascii()));
    }
}

/// The value and length of what follows a backslash. As in gcc, a value too large for its code
/// unit keeps its low bits, and an unknown escape is the character itself.
fn escaped_unit(text: &[u8]) -> Result<(u32, usize)> {
    let unit = match text[0] {
        b'0'..=b'7' => return Ok(leading_digits(text, 8, 3)),
        b'x' => {
            return match leading_digits(&text[1..], 16, usize::MAX) {
                (_, 0) => Err("\\x used with no following hex digits".into()),
                (value, len) => Ok((value, len + 1)),
            };
        }
        b'a' => 7,
        b'b' => 8,
        b'e' | b'E' => 27,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 11,
        other => other,
    };
    Ok((unit.into(), 1))
}

/// The wrapped value of up to `limit` digits, and how many there were.
fn leading_digits(text: &[u8], radix: u32, limit: usize) -> (u32, usize) {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, len), digit| (value.wrapping_mul(radix) | digit, len + 1))
}

/// The character that `\uXXXX` or `\UXXXXXXXX` at the start of `text` names, and its length.
pub(crate) fn universal_character(text: &[u8]) -> Result<(char, usize)> {
    let wanted = if text[1] == b'u' { 4 } else { 8 };
    let (value, len) = leading_digits(&text[2..], 16, wanted);
    let name = || String::from_utf8_lossy(&text[..2 + len]);
    if len < wanted {
        return Err(format!("incomplete universal character name {}", name()));
    }
    let character = char::from_u32(value).map(|character| (character, 2 + len));
    character.ok_or_else(|| format!("{} is not a valid universal character", name()))
}

fn push_character(character: char, unit_size: usize, out: &mut Vec<u8>) {
    match unit_size {
        1 => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        2 => out.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|u| u.to_le_bytes())),
        _ => out.extend_from_slice(&u32::from(character).to_le_bytes()),
    }
}

/// A character constant's value. Several plain characters fill an `int`, the last one lowest.
pub fn parse_character(spelling: &[u8]) -> Result<(i64, Encoding)> {
    if let [b'\'', byte, b'\''] = *spelling {
        return Ok(((byte as i8).into(), Encoding::Plain));
    }
    let encoding = Encoding::of(spelling);
    let mut units = Vec::new();
    decode_string(spelling, encoding, &mut units)?;
    let value = match (encoding, &units[..]) {
        (_, []) => return Err("empty character constant".into()),
        (Encoding::Plain, &[byte]) => (byte as i8).into(),
        (Encoding::Plain, bytes) => {
            bytes.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)).into()
        }
        (Encoding::Utf8, &[byte]) => byte.into(),
        (Encoding::Utf16, &[a, b]) => u16::from_le_bytes([a, b]).into(),
        (Encoding::Utf32, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
        (Encoding::Wide, &[.., a, b, c, d]) => i32::from_le_bytes([a, b, c, d]).into(),
        _ => return Err("character constant is too long for its type".into()),
    };
    Ok((value, encoding))
}
