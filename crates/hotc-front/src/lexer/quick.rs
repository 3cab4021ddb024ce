//! The common tokens, read with few branches and no calls, so that everything stays in registers:
//! a short word that has been seen before, a small number, and most punctuation.

use super::general::punctuator;
use super::{Cursor, is_word_byte, skip, vector};
use crate::names::{HEAD, Names};
use crate::token::{Token, TokenKind, flag};

impl Cursor {
    /// The next token, or `None` with the cursor at something that needs more care.
    #[inline(always)]
    pub(super) fn quick(
        &mut self,
        text: &[u8],
        names: &Names,
        in_directive: bool,
    ) -> Option<Token> {
        let (kind, value, len) = loop {
            // One space is too common and too random to be worth a branch.
            let bytes: &[u8; HEAD + 2] = vector::window(text, self.offset);
            let is_space = bytes[0] == b' ';
            self.offset += usize::from(is_space);
            self.flags |= u16::from(is_space) * flag::SPACE;
            let bytes: &[u8; HEAD + 1] = vector::window(bytes, usize::from(is_space));

            let class = CLASSES[bytes[0] as usize];
            if class < PUNCTUATION_END {
                let second = CLASSES[bytes[1] as usize];
                let (kind, len) = PAIRS[class as usize][second as usize % CLASS_COUNT];
                if len == 0 || (len == 2) & matches!(bytes[2], b'=' | b'\\') {
                    return None;
                }
                break (kind, 0, len.into());
            } else if class == LETTER {
                let len = vector::word_len(vector::window(bytes, 0));
                if may_extend_token(bytes[len]) {
                    return None;
                }
                break (
                    TokenKind::Identifier,
                    names.find_short(vector::window(bytes, 0), len)?.0,
                    len,
                );
            } else if class == DIGIT {
                let (value, len) = short_decimal(bytes)?;
                break (TokenKind::SmallInteger, value, len);
            } else if class == NEWLINE {
                if in_directive {
                    break (TokenKind::End, 0, 0);
                }
                self.flags |= flag::LINE_START;
            } else if class != BLANK {
                return None;
            }
            self.flags |= flag::SPACE;
            self.offset += 1 + vector::indent_len(vector::window(bytes, 1));
        };
        Some(self.take_token(kind, value, len))
    }
}

/// Whether a word or number may go on at this byte: a longer word, a splice, a universal
/// character, UTF-8, or the quote after a prefix.
#[inline(always)]
pub fn may_extend_token(byte: u8) -> bool {
    CLASSES[byte as usize] >= DIGIT
}

/// The value and length of a plain decimal of up to nine digits.
#[inline(always)]
fn short_decimal(bytes: &[u8; HEAD + 1]) -> Option<(u32, usize)> {
    let (mut value, mut len) = (u32::from(bytes[0] - b'0'), 1);
    while len < 9 && value != 0 && bytes[len].is_ascii_digit() {
        value = value * 10 + u32::from(bytes[len] - b'0');
        len += 1;
    }
    (bytes[len] != b'.' && !may_extend_token(bytes[len])).then_some((value, len))
}

/// Each of these bytes is a class of its own, numbered by its place here.
const PUNCTUATION: &[u8] = b"()[]{},;?~+-*/%&|^<>=!.:#";
const PUNCTUATION_END: u8 = PUNCTUATION.len() as u8;
const BLANK: u8 = PUNCTUATION_END;
const NEWLINE: u8 = BLANK + 1;
const DIGIT: u8 = BLANK + 2;
const LETTER: u8 = BLANK + 3;
const BACKSLASH: u8 = BLANK + 4;
const OTHER: u8 = BLANK + 5;
const CLASS_COUNT: usize = 32;

static CLASSES: [u8; 256] = {
    let mut classes = [OTHER; 256];
    let mut index = 0;
    while index < 128 {
        classes[index] = match index as u8 {
            b'0'..=b'9' => DIGIT,
            b'\n' => NEWLINE,
            b'\\' => BACKSLASH,
            byte if is_word_byte(byte) => LETTER,
            byte if skip::is_blank(byte) => BLANK,
            _ => OTHER,
        };
        index += 1;
    }
    index = 0;
    while index < PUNCTUATION.len() {
        classes[PUNCTUATION[index] as usize] = index as u8;
        index += 1;
    }
    classes
};

/// For the classes of two bytes, the punctuator that they start and its length. A length of
/// zero is a comment, a digraph, a number, an ellipsis or a splice.
static PAIRS: [[(TokenKind, u8); CLASS_COUNT]; PUNCTUATION.len()] = {
    let mut pairs = [[(TokenKind::Stray, 0); CLASS_COUNT]; PUNCTUATION.len()];
    let mut index = 0;
    while index < PUNCTUATION.len() * 128 {
        let (class, second) = (index / 128, (index % 128) as u8);
        let (kind, len) = match (PUNCTUATION[class], second) {
            (_, b'\\') | (b'/', b'*' | b'/') | (b'.', b'.' | b'0'..=b'9') => (TokenKind::Stray, 0),
            (b'<', b':' | b'%') | (b'%', b':' | b'>') | (b':', b'>') => (TokenKind::Stray, 0),
            (first, _) => punctuator([first, second, 0]),
        };
        pairs[class][CLASSES[second as usize] as usize] = (kind, len as u8);
        index += 1;
    }
    pairs
};
