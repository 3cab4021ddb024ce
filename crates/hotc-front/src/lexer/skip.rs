//! Passes over text without making tokens: splices, comments, the rest of a line, unused
//! arguments, and the groups that `#if` leaves out.

use std::ops::RangeInclusive;

use super::{Lexer, Syntax, is_word_byte, vector};
use crate::source::PADDING;

#[inline(always)]
pub const fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c)
}

#[inline(always)]
pub fn is_end(text: &[u8], offset: usize) -> bool {
    offset >= text.len() - PADDING
}

/// The end of the splice at `offset`. As in gcc, blanks may follow its backslash.
#[inline]
pub fn splice_end(text: &[u8], offset: usize) -> Option<usize> {
    if text[offset] != b'\\' {
        return None;
    }
    let newline = offset + 1 + text[offset + 1..].iter().position(|&byte| !is_blank(byte))?;
    (text[newline] == b'\n').then_some(newline + 1)
}

/// The start of the splice that ends just before `end`.
#[inline]
fn splice_start(text: &[u8], end: usize) -> Option<usize> {
    let line = text[..end].strip_suffix(b"\n")?;
    line.iter().rposition(|&byte| !is_blank(byte)).filter(|&last| line[last] == b'\\')
}

#[inline]
fn after_splices(text: &[u8], mut offset: usize) -> usize {
    while let Some(end) = splice_end(text, offset) {
        offset = end;
    }
    offset
}

/// The bytes from `offset` up to the end of the logical line, each with its offset.
pub fn logical_line(text: &[u8], mut offset: usize) -> impl Iterator<Item = (usize, u8)> {
    std::iter::from_fn(move || {
        let at = after_splices(text, offset);
        offset = at + 1;
        (text[at] != b'\n' && !is_end(text, at)).then(|| (at, text[at]))
    })
}

/// The end of the comment that starts at `slash`, if one does. Since a text ends in a newline,
/// only an unterminated comment ends where the text does.
#[inline(always)]
pub fn comment_end(text: &[u8], slash: usize, syntax: Syntax) -> Option<usize> {
    let second = after_splices(text, slash + 1);
    match text[second] {
        b'*' => Some(block_comment_end(text, second + 1).unwrap_or(text.len() - PADDING)),
        b'/' if syntax.is_strict_c89 && text[second + 1] == b'*' => None,
        b'/' => Some(line_comment_end(text, second + 1)),
        _ => None,
    }
}

impl Lexer {
    /// Moves to the newline that ends the logical line.
    #[inline]
    pub fn skip_line(&mut self) {
        if self.text.padded()[self.cursor.offset] != b'\n' {
            self.skip_tokens_of_line();
        }
    }

    fn skip_tokens_of_line(&mut self) {
        let (text, mut at) = (self.text.padded(), self.cursor.offset);
        loop {
            at = vector::find(text, at, *b"\n/\"'\0");
            at = match text[at] {
                b'\n' if splice_start(text, at + 1).is_none() => break,
                0 if is_end(text, at) => break,
                b'/' => {
                    let end = comment_end(text, at, self.syntax).unwrap_or(at + 1);
                    if is_end(text, end) {
                        self.unterminated_comment = Some(self.cursor.location(at));
                    }
                    end
                }
                b'"' | b'\'' => quoted_end(text, at, self.syntax),
                _ => at + 1,
            };
        }
        self.cursor.offset = at;
    }

    /// Moves past the parenthesis that closes a macro's arguments, if the commas between them
    /// number one of `commas`. False, with no move, for that or for anything unusual.
    pub fn skip_arguments(&mut self, commas: RangeInclusive<usize>) -> bool {
        let (text, mut at) = (self.text.padded(), self.cursor.offset);
        let (mut depth, mut count) = (0usize, 0);
        loop {
            let found = vector::find(text, at, *b"(),/\"'#%\0");
            at = found + 1;
            match text[found] {
                b'(' => depth += 1,
                b')' if depth == 0 => break,
                b')' => depth -= 1,
                b',' => count += usize::from(depth == 0),
                b'/' => at = comment_end(text, found, self.syntax).unwrap_or(at),
                b'"' | b'\'' => at = quoted_end(text, found, self.syntax),
                b'%' if hash_end(text, found, self.syntax).is_none() => {}
                _ => return false,
            }
        }
        if commas.contains(&count) {
            self.cursor.offset = at;
        }
        commas.contains(&count)
    }

    /// Moves past the next `#` that starts a line. False at the end of the file.
    ///
    /// Looks only at `#` and at what could hide one, and then back for the start of its line.
    pub fn skip_to_directive(&mut self) -> bool {
        let (text, mut at) = (self.text.padded(), self.cursor.offset);
        // Where the last comment with nothing before it on its line ends.
        let mut leading_comment_end = 0;
        loop {
            at = vector::find(text, at, *b"#%/\"'\0");
            at = match text[at] {
                b'/' => match comment_end(text, at, self.syntax) {
                    Some(end) => {
                        if is_end(text, end) {
                            self.unterminated_comment = Some(self.cursor.location(at));
                        } else if text[end] != b'\n' && starts_line(text, at, leading_comment_end) {
                            leading_comment_end = end;
                        }
                        end
                    }
                    None => at + 1,
                },
                b'"' | b'\'' => quoted_end(text, at, self.syntax),
                0 if is_end(text, at) => {
                    self.cursor.offset = at;
                    return false;
                }
                _ => match hash_end(text, at, self.syntax) {
                    Some(end) if starts_line(text, at, leading_comment_end) => {
                        self.cursor.offset = end;
                        return true;
                    }
                    _ => at + 1,
                },
            };
        }
    }
}

/// The end of the `#` or `%:` at `offset`.
fn hash_end(text: &[u8], offset: usize, syntax: Syntax) -> Option<usize> {
    match text[offset] {
        b'#' => Some(offset + 1),
        b'%' if !syntax.is_strict_c89 => {
            let second = after_splices(text, offset + 1);
            (text[second] == b':').then_some(second + 1)
        }
        _ => None,
    }
}

fn starts_line(text: &[u8], mut offset: usize, leading_comment_end: usize) -> bool {
    while offset > leading_comment_end {
        offset = match text[offset - 1] {
            b'\n' => match splice_start(text, offset) {
                Some(start) => start,
                None => return true,
            },
            byte if is_blank(byte) => offset - 1,
            _ => return false,
        };
    }
    true
}

/// Searches for the slash, since many comments have stars on every line.
#[inline(never)]
fn block_comment_end(text: &[u8], body: usize) -> Option<usize> {
    let mut slash = body;
    loop {
        slash += memchr::memchr(b'/', &text[slash..])?;
        let mut before = slash;
        while let Some(start) = splice_start(text, before) {
            before = start;
        }
        if before > body && text[before - 1] == b'*' {
            return Some(slash + 1);
        }
        slash += 1;
    }
}

#[inline(never)]
fn line_comment_end(text: &[u8], body: usize) -> usize {
    let mut newlines = memchr::memchr_iter(b'\n', &text[body..]).map(|found| body + found);
    newlines.find(|&at| splice_start(text, at + 1).is_none()).unwrap_or(text.len() - PADDING - 1)
}

/// Passes the literal or digit separator at `quote`. An open literal ends with its line.
fn quoted_end(text: &[u8], quote: usize, syntax: Syntax) -> usize {
    if text[quote] == b'\'' && syntax.has_c23_literals && is_word_byte(text[quote + 1]) {
        let word = text[..quote].rsplit(|&byte| !is_word_byte(byte)).next();
        if word.is_some_and(|word| word.first().is_some_and(u8::is_ascii_digit)) {
            let is_in_number = |byte: &&u8| is_word_byte(**byte) || **byte == b'\'';
            return quote + text[quote..].iter().take_while(is_in_number).count();
        }
    }
    let mut at = quote + 1;
    loop {
        at = vector::find(text, at, [text[quote], b'\\', b'\n', 0]);
        at = match text[at] {
            b'"' | b'\'' => return at + 1,
            byte if byte == b'\n' || is_end(text, at) => return at,
            b'\\' => splice_end(text, at).unwrap_or_else(|| {
                logical_line(text, at + 1).next().map_or(at + 1, |(escaped, _)| escaped + 1)
            }),
            _ => at + 1,
        };
    }
}
