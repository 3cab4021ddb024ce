//! Bytes to preprocessing tokens.
//!
//! Nearly every token is taken by [`quick`]. Comments, splices and new words are dealt with
//! here, and what is left goes to [`general`], which knows the whole grammar.

mod general;
mod quick;
mod skip;
mod vector;

use std::mem::MaybeUninit;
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
    /// A newline gives `End` and is not passed.
    in_directive: bool,
    syntax: Syntax,
    unterminated_comment: Option<Location>,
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
        let cursor =
            Cursor { offset, base: start.0.wrapping_sub(offset as u32), flags: flag::LINE_START };
        Self { text, cursor, in_directive: false, syntax, unterminated_comment: None }
    }

    pub fn next(&mut self, names: &mut Names) -> Token {
        match self.cursor.quick(self.text.padded(), names, self.in_directive) {
            Some(token) => token,
            None => self.next_with_care(names),
        }
    }

    /// Appends tokens until `out` has `goal` of them, or up to one that the preprocessor must
    /// look at: a macro's name, a `#` or the end. That one is returned.
    #[inline(always)]
    pub fn run(
        &mut self,
        names: &mut Names,
        is_macro: impl Fn(u32) -> bool + Copy,
        out: &mut Vec<Token>,
        goal: usize,
    ) -> Option<Token> {
        let stops = move |token: Token| match token.kind {
            TokenKind::Identifier => is_macro(token.value),
            kind => matches!(kind, TokenKind::Hash | TokenKind::End),
        };
        while let Some(room @ 1..) = goal.checked_sub(out.len()) {
            out.reserve(room);
            let (count, stop) =
                self.run_quickly(names, stops, &mut out.spare_capacity_mut()[..room]);
            // SAFETY: `run_quickly` wrote the first `count` spare elements.
            unsafe { out.set_len(out.len() + count) };
            if stop.is_some() || count == room {
                return stop;
            }
            let token = self.next_with_care(names);
            if stops(token) {
                return Some(token);
            }
            out.push(token);
        }
        None
    }

    /// Writes quick tokens, and returns how many and the one that `stops`, if it met one.
    #[inline(never)]
    fn run_quickly(
        &mut self,
        names: &Names,
        stops: impl Fn(Token) -> bool,
        out: &mut [MaybeUninit<Token>],
    ) -> (usize, Option<Token>) {
        let (text, mut cursor) = (self.text.padded(), self.cursor);
        let (room, mut slots) = (out.len(), out.iter_mut());
        let stop = loop {
            let Some(slot) = slots.next() else {
                self.cursor = cursor;
                return (room, None);
            };
            match cursor.quick(text, names, false) {
                Some(token) if !stops(token) => slot.write(token),
                stop => break stop,
            };
        };
        self.cursor = cursor;
        (room - slots.len() - 1, stop)
    }

    /// Goes on from where [`Cursor::quick`] gave up.
    #[inline(never)]
    fn next_with_care(&mut self, names: &mut Names) -> Token {
        let (text, cursor) = (self.text.padded(), &mut self.cursor);
        loop {
            let start = cursor.offset;
            let first = text[start];
            if first == b'/'
                && let Some(end) = skip::comment_end(text, start, self.syntax)
            {
                if skip::is_end(text, end) {
                    self.unterminated_comment = Some(cursor.location(start));
                }
                (cursor.offset, cursor.flags) = (end, cursor.flags | flag::SPACE);
            } else if let Some(end) = skip::splice_end(text, start) {
                cursor.offset = end;
            } else if skip::is_end(text, start) {
                return cursor.take_token(TokenKind::End, 0, 0);
            } else if first == 0 {
                (cursor.offset, cursor.flags) = (start + 1, cursor.flags | flag::SPACE);
            } else {
                let end = start + vector::long_word_len(&text[start..]);
                if end > start && !first.is_ascii_digit() && !quick::may_extend_token(text[end]) {
                    let name = names.intern(&text[start..end]);
                    return cursor.take_token(TokenKind::Identifier, name.0, end - start);
                }
                let (token, end) = general::scan(text, start, self.syntax, names);
                cursor.flags |= token.flags;
                return cursor.take_token(token.kind, token.value, end - start);
            }
            if let Some(token) = cursor.quick(text, names, self.in_directive) {
                return token;
            }
        }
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
        self.in_directive
    }

    #[inline]
    pub fn set_in_directive(&mut self, in_directive: bool) {
        self.cursor.flags = 0;
        self.in_directive = in_directive;
    }

    pub fn take_unterminated_comment(&mut self) -> Option<Location> {
        self.unterminated_comment.take()
    }
}

impl Cursor {
    #[inline(always)]
    fn location(&self, offset: usize) -> Location {
        hotc_ir::Position(self.base.wrapping_add(offset as u32))
    }

    /// Makes a token of the next `len` bytes.
    #[inline(always)]
    fn take_token(&mut self, kind: TokenKind, value: u32, len: usize) -> Token {
        let location = self.location(self.offset);
        self.offset += len;
        Token { kind, flags: std::mem::take(&mut self.flags), value, location }
    }
}

#[inline(always)]
const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}
