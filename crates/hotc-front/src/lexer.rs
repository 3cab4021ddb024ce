//! Bytes to preprocessing tokens.
//!
//! Nearly every token is a short ASCII word, a small number or punctuation, and [`Cursor::scan`]
//! takes those inline. The rest, and whatever touches a backslash, goes to [`general`].

mod general;
mod skip;
mod vector;

use std::sync::Arc;

pub use general::{measure, token_for};

use crate::names::Names;
use crate::options::{Dialect, Standard};
use crate::source::Text;
use crate::token::{Location, Token, TokenKind, flag};

#[derive(Clone)]
pub struct Lexer {
    text: Arc<Text>,
    cursor: Cursor,
}

/// The parts of the token grammar that depend on the dialect.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// Strict C89 has no digraphs, and reads `//*` as a division and a comment.
    is_strict_c89: bool,
    has_utf_literals: bool,
    /// Digit separators and `u8` characters.
    has_c23_literals: bool,
}

#[derive(Clone, Copy)]
struct Cursor {
    offset: usize,
    /// The location that offset 0 would have, wrapping.
    base: u32,
    /// The spacing seen since the last token.
    flags: u16,
    /// A newline gives `End` and is not passed.
    in_directive: bool,
    syntax: Syntax,
    unterminated_comment: Option<Location>,
}

impl Syntax {
    pub fn of(dialect: Dialect) -> Self {
        let first_with_utf = if dialect.is_strict { Standard::C11 } else { Standard::C99 };
        Self {
            is_strict_c89: dialect.is_strict && !dialect.has(Standard::C99),
            has_utf_literals: dialect.has(first_with_utf),
            has_c23_literals: dialect.has(Standard::C23),
        }
    }
}

impl Lexer {
    /// A lexer at the start of a line, at `offset`, which has the location `start`.
    pub fn new(text: Arc<Text>, offset: usize, start: Location, syntax: Syntax) -> Self {
        let cursor = Cursor {
            offset,
            base: start.0.wrapping_sub(offset as u32),
            flags: flag::LINE_START,
            in_directive: false,
            syntax,
            unterminated_comment: None,
        };
        Self { text, cursor }
    }

    pub fn next(&mut self, names: &mut Names) -> Token {
        self.cursor.scan(self.text.padded(), names)
    }

    /// Appends tokens until `out` has `goal` of them, or up to one that the preprocessor must
    /// look at: a macro's name, a `#` or the end. That one is returned.
    #[inline(always)]
    pub fn run(
        &mut self,
        names: &mut Names,
        is_macro: impl Fn(u32) -> bool,
        out: &mut Vec<Token>,
        goal: usize,
    ) -> Option<Token> {
        let text = self.text.padded();
        let mut cursor = Cursor { in_directive: false, ..self.cursor };
        let stop = loop {
            if out.len() >= goal {
                break None;
            }
            let token = cursor.scan(text, names);
            match token.kind {
                TokenKind::Identifier if is_macro(token.value) => break Some(token),
                TokenKind::Hash | TokenKind::End => break Some(token),
                _ => out.push(token),
            }
        };
        self.cursor = cursor;
        stop
    }

    /// The next token, which stays next. What comes before it is passed for good.
    pub fn peek(&mut self, names: &mut Names) -> Token {
        let token = self.next(names);
        self.unread(token);
        token
    }

    /// Takes the next token if it is of this kind.
    pub fn take(&mut self, kind: TokenKind, names: &mut Names) -> bool {
        let token = self.next(names);
        if token.kind != kind {
            self.unread(token);
        }
        token.kind == kind
    }

    fn unread(&mut self, token: Token) {
        self.cursor.offset = token.location.0.wrapping_sub(self.cursor.base) as usize;
        self.cursor.flags = token.flags & (flag::SPACE | flag::LINE_START);
    }

    /// Reads `<name>` or `"name"`, in which nothing is special, and says if it had angles.
    pub fn header_name(&mut self, names: &mut Names) -> Option<(Vec<u8>, bool, Location)> {
        let location = self.peek(names).location;
        let (text, start) = (self.text.padded(), self.cursor.offset);
        let close = match text[start] {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let mut name = Vec::with_capacity(32);
        for (offset, byte) in skip::logical_line(text, start + 1) {
            if byte == close {
                (self.cursor.offset, self.cursor.flags) = (offset + 1, 0);
                return Some((name, close == b'>', location));
            }
            name.push(byte);
        }
        None
    }

    /// Moves to the newline that ends the logical line, without making tokens.
    pub fn skip_line(&mut self) {
        self.cursor.skip_line(self.text.padded());
    }

    /// Moves past the next `#` that starts a line. False at the end of the file.
    pub fn skip_to_directive(&mut self) -> bool {
        self.cursor.skip_to_directive(self.text.padded())
    }

    #[inline]
    pub fn location(&self) -> Location {
        self.cursor.location(self.cursor.offset)
    }

    /// Gives the current offset a later location.
    #[inline]
    pub fn relocate(&mut self, location: Location) {
        self.cursor.base = location.0.wrapping_sub(self.cursor.offset as u32);
    }

    pub fn text(&self) -> &Arc<Text> {
        &self.text
    }

    pub fn offset(&self) -> usize {
        self.cursor.offset
    }

    #[inline]
    pub fn add_flags(&mut self, flags: u16) {
        self.cursor.flags |= flags;
    }

    #[inline]
    pub fn in_directive(&self) -> bool {
        self.cursor.in_directive
    }

    #[inline]
    pub fn set_in_directive(&mut self, in_directive: bool) {
        self.cursor.flags = 0;
        self.cursor.in_directive = in_directive;
    }

    pub fn take_unterminated_comment(&mut self) -> Option<Location> {
        self.cursor.unterminated_comment.take()
    }
}

/// What a token's first byte says.
#[derive(Clone, Copy)]
enum Class {
    Word,
    Digit,
    /// Punctuation that starts nothing longer.
    Single,
    Operator,
    Slash,
    Blank,
    Newline,
    Other,
}

static CLASSES: [(Class, TokenKind); 256] = {
    let mut classes = [(Class::Other, TokenKind::Stray); 256];
    let mut index = 0;
    while index < 256 {
        let class = match index as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => Class::Word,
            b'0'..=b'9' => Class::Digit,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => Class::Single,
            b'+' | b'-' | b'*' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!' => Class::Operator,
            b'.' | b':' | b'%' | b'#' => Class::Operator,
            b'/' => Class::Slash,
            b'\n' => Class::Newline,
            byte if skip::is_blank(byte) => Class::Blank,
            _ => Class::Other,
        };
        classes[index] = (class, punctuator([index as u8, 0, 0]).0);
        index += 1;
    }
    classes
};

impl Cursor {
    #[inline(always)]
    fn location(&self, offset: usize) -> Location {
        hotc_ir::Position(self.base.wrapping_add(offset as u32))
    }

    #[inline(always)]
    fn scan(&mut self, text: &[u8], names: &mut Names) -> Token {
        let mut flags = std::mem::take(&mut self.flags);
        let mut start = self.offset;
        let (kind, value, len) = loop {
            // One space is too common and too random to be worth a branch.
            let is_space = text[start] == b' ';
            start += usize::from(is_space);
            flags |= u16::from(is_space) * flag::SPACE;

            let window: &[u8; 40] = vector::window(text, start);
            let (class, single) = CLASSES[window[0] as usize];
            match class {
                Class::Word => {
                    let len = vector::word_len(window);
                    if !may_extend_token(window[len]) {
                        break (TokenKind::Identifier, names.intern_prefix(window, len).0, len);
                    }
                }
                Class::Single => break (single, 0, 1),
                Class::Operator => {
                    let (kind, len) = punctuator([window[0], window[1], window[2]]);
                    if window[len] != b'\\' && !needs_general_rule(window[0], window[1]) {
                        break (kind, 0, len);
                    }
                }
                Class::Digit => {
                    if let Some((value, len)) = short_decimal(window) {
                        break (TokenKind::SmallInteger, value, len);
                    }
                }
                Class::Newline if self.in_directive => break (TokenKind::End, 0, 0),
                Class::Newline | Class::Blank => {
                    flags |= flag::SPACE | (u16::from(window[0] == b'\n') * flag::LINE_START);
                    start += 1 + vector::indent_len(vector::window(window, 1));
                    continue;
                }
                Class::Slash => {
                    if let Some(end) = self.comment_end(text, start) {
                        flags |= flag::SPACE;
                        start = end;
                        continue;
                    }
                }
                Class::Other => {
                    if skip::is_end(text, start) {
                        break (TokenKind::End, 0, 0);
                    }
                    if let Some(end) = skip::splice_end(text, start) {
                        start = end;
                        continue;
                    }
                    if window[0] == 0 {
                        flags |= flag::SPACE;
                        start += 1;
                        continue;
                    }
                }
            }
            let (token, end) = general::scan(text, start, self.syntax, names);
            flags |= token.flags;
            break (token.kind, token.value, end - start);
        };
        self.offset = start + len;
        Token { kind, flags, value, location: self.location(start) }
    }
}

/// Whether a word or number may go on at this byte: a longer word, a splice, a universal
/// character, UTF-8, or the quote after a prefix.
#[inline(always)]
fn may_extend_token(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = is_word_byte(byte) || matches!(byte, b'\\' | b'"' | b'\'');
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline(always)]
const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// A digraph, a number that starts with its point, or an ellipsis that a splice may cut.
#[inline(always)]
fn needs_general_rule(first: u8, second: u8) -> bool {
    matches!(
        (first, second),
        (b'.', b'.' | b'0'..=b'9') | (b'<', b':' | b'%') | (b'%', b':' | b'>') | (b':', b'>')
    )
}

/// The value and length of a plain decimal of up to nine digits.
#[inline(always)]
fn short_decimal(window: &[u8; 40]) -> Option<(u32, usize)> {
    let (mut value, mut len) = (u32::from(window[0] - b'0'), 1);
    while len < 9 && value != 0 && window[len].is_ascii_digit() {
        value = value * 10 + u32::from(window[len] - b'0');
        len += 1;
    }
    (window[len] != b'.' && !may_extend_token(window[len])).then_some((value, len))
}

/// The longest punctuator that is not a digraph, and its length.
#[inline(always)]
const fn punctuator(bytes: [u8; 3]) -> (TokenKind, usize) {
    use TokenKind::*;
    match bytes {
        [b'.', b'.', b'.'] => (Ellipsis, 3),
        [b'<', b'<', b'='] => (ShiftLeftEqual, 3),
        [b'>', b'>', b'='] => (ShiftRightEqual, 3),
        [b'-', b'>', _] => (Arrow, 2),
        [b'+', b'+', _] => (PlusPlus, 2),
        [b'-', b'-', _] => (MinusMinus, 2),
        [b'<', b'<', _] => (ShiftLeft, 2),
        [b'>', b'>', _] => (ShiftRight, 2),
        [b'&', b'&', _] => (AmpAmp, 2),
        [b'|', b'|', _] => (PipePipe, 2),
        [b'#', b'#', _] => (HashHash, 2),
        [b'<', b'=', _] => (LessEqual, 2),
        [b'>', b'=', _] => (GreaterEqual, 2),
        [b'=', b'=', _] => (EqualEqual, 2),
        [b'!', b'=', _] => (BangEqual, 2),
        [b'+', b'=', _] => (PlusEqual, 2),
        [b'-', b'=', _] => (MinusEqual, 2),
        [b'*', b'=', _] => (StarEqual, 2),
        [b'/', b'=', _] => (SlashEqual, 2),
        [b'%', b'=', _] => (PercentEqual, 2),
        [b'&', b'=', _] => (AmpEqual, 2),
        [b'|', b'=', _] => (PipeEqual, 2),
        [b'^', b'=', _] => (CaretEqual, 2),
        [b'(', ..] => (LeftParen, 1),
        [b')', ..] => (RightParen, 1),
        [b'[', ..] => (LeftBracket, 1),
        [b']', ..] => (RightBracket, 1),
        [b'{', ..] => (LeftBrace, 1),
        [b'}', ..] => (RightBrace, 1),
        [b'.', ..] => (Dot, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b':', ..] => (Colon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'!', ..] => (Bang, 1),
        [b'+', ..] => (Plus, 1),
        [b'-', ..] => (Minus, 1),
        [b'*', ..] => (Star, 1),
        [b'/', ..] => (Slash, 1),
        [b'%', ..] => (Percent, 1),
        [b'&', ..] => (Amp, 1),
        [b'|', ..] => (Pipe, 1),
        [b'^', ..] => (Caret, 1),
        [b'<', ..] => (Less, 1),
        [b'>', ..] => (Greater, 1),
        [b'=', ..] => (Equal, 1),
        [b'#', ..] => (Hash, 1),
        _ => (Stray, 1),
    }
}
