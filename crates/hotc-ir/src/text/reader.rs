//! Splits IR text into tokens, and keeps what has been built from them so far.

use std::collections::HashMap;

use super::{ParseError, Parsed, Syntax, is_word_byte};
use crate::{Function, InstId, Module, SymbolId};

#[derive(Default)]
pub struct Reader<'a> {
    /// Each token, with its line.
    tokens: Vec<(&'a str, usize)>,
    pub next: usize,
    pub module: Module,
    pub symbols: HashMap<(String, Option<u32>), SymbolId>,
    pub function: Function,
    pub values: HashMap<&'a str, InstId>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        let mut tokens = Vec::new();
        for (mut rest, line) in text.lines().map(str::trim_start).zip(1..) {
            while let Some(first) = rest.chars().next().filter(|&first| first != ';') {
                let word =
                    |from| from + rest.bytes().skip(from).take_while(|&b| is_word_byte(b)).count();
                let len = match first {
                    '"' => string_len(rest).ok_or_else(|| ParseError {
                        line,
                        message: "the string has no end".into(),
                    })?,
                    '%' => word(1),
                    _ if rest.starts_with("->") || rest.starts_with("<<") => 2,
                    _ => word(0).max(first.len_utf8()),
                };
                tokens.push((&rest[..len], line));
                rest = rest[len..].trim_start();
            }
        }
        Ok(Self { tokens, ..Self::default() })
    }

    /// The token `ahead` places on. It is empty past the end.
    pub fn peek_at(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| token.0)
    }

    pub fn peek(&self) -> &'a str {
        self.peek_at(0)
    }

    /// Whether the previous token was the last of its line.
    pub fn is_at_line_start(&self) -> bool {
        let line = |index: usize| self.tokens.get(index).map(|token| token.1);
        self.next == 0 || line(self.next - 1) != line(self.next)
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        read(self.peek()).inspect(|_| self.next += 1)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.take(|token| (token == word).then_some(())).is_some()
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// Parses a `T` if `word` announces one.
    pub fn after<T: Syntax>(&mut self, word: &str) -> Parsed<Option<T>> {
        self.eat(word).then(|| T::parse(self)).transpose()
    }

    pub fn list<T: Syntax>(&mut self) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(T::parse(self)?);
        }
        Ok(items)
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        self.take(unescape).map_or_else(|| self.expected("a string"), Ok)
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let line = self.tokens.get(self.next).or(self.tokens.last()).map_or(1, |token| token.1);
        let message = match self.peek() {
            "" => format!("expected {what}, found the end"),
            token => format!("expected {what}, found `{}`", token.escape_debug()),
        };
        Err(ParseError { line, message })
    }

    /// An error in what has just been read.
    pub fn reject<T>(&self, message: &str) -> Parsed<T> {
        Err(ParseError { line: self.tokens[self.next - 1].1, message: message.into() })
    }
}

fn string_len(text: &str) -> Option<usize> {
    let mut index = 1;
    loop {
        match text.as_bytes().get(index)? {
            b'"' => return Some(index + 1),
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
}

fn unescape(token: &str) -> Option<Vec<u8>> {
    let mut rest = token.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let digit = |byte| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        bytes.push(match byte {
            b'\\' => match rest.next()? {
                b'n' => b'\n',
                b't' => b'\t',
                escaped @ (b'"' | b'\\') => escaped,
                high => digit(high)? << 4 | digit(rest.next()?)?,
            },
            _ => byte,
        });
    }
    Some(bytes)
}
