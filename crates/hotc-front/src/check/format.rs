//! Warns where the arguments of a `printf` do not fit its format (C23 7.23.6.1).

use hotc_ir::Span;

use super::Checker;
use crate::attribute::Format;
use crate::token::Location;
use crate::types::{TypeId, TypeKind};

/// What a conversion takes.
#[derive(Clone, Copy)]
enum Expected {
    /// An integer of this type's size, or a float of its format.
    Number(TypeId),
    /// A pointer to integers of this type's size.
    PointerTo(TypeId),
    AnyPointer,
}

impl Checker<'_> {
    pub(super) fn check_format(&mut self, format: Format, arguments: Span, at: Location) {
        let arguments = arguments.of(&self.tree.expr_lists);
        let text =
            arguments.get(usize::from(format.string)).and_then(|&string| self.literal_text(string));
        let Some(conversions) = text.and_then(conversions) else { return };
        let mut values = arguments.iter().skip(format.first_value.into());
        let mut problems = Vec::new();
        for (spelling, expected) in conversions {
            let spelling = String::from_utf8_lossy(spelling);
            match values.next() {
                None => {
                    problems.push((at, format!("format '{spelling}' has no matching argument")))
                }
                Some(&value) if !self.fits_conversion(self.type_of(value), expected) => {
                    let wanted = match expected {
                        Expected::Number(ty) => self.show(ty),
                        Expected::PointerTo(ty) => format!("a pointer to {}", self.show(ty)),
                        Expected::AnyPointer => "a pointer".to_owned(),
                    };
                    let given = self.show(self.type_of(value));
                    let message = format!(
                        "format '{spelling}' expects {wanted}, but the argument has type {given}"
                    );
                    problems.push((self.location_of(value), message));
                }
                Some(_) => {}
            }
        }
        if let Some(&extra) = values.next() {
            problems.push((
                self.location_of(extra),
                "the format does not use this argument".to_owned(),
            ));
        }
        for (location, message) in problems {
            self.warning("format", location, message);
        }
    }

    fn fits_conversion(&self, ty: TypeId, expected: Expected) -> bool {
        let info = &self.types[ty];
        match (expected, info.kind) {
            (_, TypeKind::Error) => true,
            (Expected::Number(wanted), _) => {
                info.is_real() && info.machine == self.types[wanted].machine
            }
            (Expected::PointerTo(wanted), TypeKind::Pointer(pointee)) => {
                let pointee_info = &self.types[pointee];
                pointee.is_void()
                    || pointee_info.is_integer() && pointee_info.size == self.types[wanted].size
            }
            (Expected::PointerTo(_), _) => false,
            (Expected::AnyPointer, _) => info.is_pointer(),
        }
    }
}

/// Each conversion's spelling and argument. `None` for a format that numbers its arguments or
/// has conversions that a program may have registered itself.
fn conversions(mut rest: &[u8]) -> Option<Vec<(&[u8], Expected)>> {
    let mut found = Vec::new();
    while let Some(start) = memchr::memchr(b'%', rest) {
        let span = |from: usize, set: &[u8]| {
            from + rest[from..].iter().take_while(|byte| set.contains(byte)).count()
        };
        let length_start = span(start + 1, b"-+ #0'I123456789.*");
        let end = span(length_start, b"hlLqjzZt");
        let (spelling, length) = (rest.get(start..=end)?, &rest[length_start..end]);
        let integer = match length {
            b"hh" if rest[end] == b'n' => TypeId::CHAR,
            b"h" if rest[end] == b'n' => TypeId::SHORT,
            b"" | b"h" | b"hh" => TypeId::INT,
            b"l" | b"j" | b"t" => TypeId::LONG,
            b"z" | b"Z" => TypeId::SIZE,
            _ => TypeId::LONG_LONG,
        };
        let stars = spelling.iter().filter(|&&byte| byte == b'*');
        found.extend(stars.map(|_| (spelling, Expected::Number(TypeId::INT))));
        let expected = match rest[end] {
            b'%' | b'm' => None,
            b'c' | b'C' => Some(Expected::Number(TypeId::INT)),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => {
                Some(Expected::Number(integer))
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                Some(Expected::Number(if length == b"L" {
                    TypeId::LONG_DOUBLE
                } else {
                    TypeId::DOUBLE
                }))
            }
            b's' => {
                Some(Expected::PointerTo(if length == b"l" { TypeId::INT } else { TypeId::CHAR }))
            }
            b'n' => Some(Expected::PointerTo(integer)),
            b'p' => Some(Expected::AnyPointer),
            _ => return None,
        };
        found.extend(expected.map(|expected| (spelling, expected)));
        rest = &rest[end + 1..];
    }
    Some(found)
}
