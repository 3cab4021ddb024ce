//! Puts tokens in a line, with the spaces that a person would put between them.

use std::fmt::{Display, Write};

use super::{Printer, Syntax};
use crate::Function;

pub struct Writer<'a> {
    pub printer: &'a Printer<'a>,
    pub function: &'a Function,
    pub text: String,
}

impl<'a> Writer<'a> {
    pub fn new(printer: &'a Printer<'a>, function: &'a Function) -> Self {
        Self { printer, function, text: String::new() }
    }

    pub fn word(&mut self, word: &str) {
        let starts_a_run = self.text.is_empty() || self.text.ends_with([' ', '\n', '(', '[', '@']);
        if !starts_a_run && !matches!(word, "," | ":" | ")" | "]") {
            self.text.push(' ');
        }
        self.text.push_str(word);
    }

    /// A token made of a prefix and a number.
    pub fn numbered(&mut self, prefix: &str, number: impl Display) {
        self.word(prefix);
        self.attach(number);
    }

    /// Appends with no space before.
    pub fn attach(&mut self, text: impl Display) {
        write!(self.text, "{text}").expect("a string takes any text");
    }

    pub fn flag(&mut self, word: &str, is_set: bool) {
        if is_set {
            self.word(word);
        }
    }

    /// A quoted string of printable ASCII, so that no text can pass for IR or control a terminal.
    pub fn string(&mut self, bytes: &[u8]) {
        self.word("\"");
        for &byte in bytes {
            match byte {
                b'\n' => self.attach("\\n"),
                b'\t' => self.attach("\\t"),
                b'"' | b'\\' => self.attach(format_args!("\\{}", byte as char)),
                b' '..=b'~' => self.text.push(byte as char),
                _ => self.attach(format_args!("\\{byte:02x}")),
            }
        }
        self.attach('"');
    }

    pub fn list<T: Syntax>(&mut self, items: &[T]) {
        self.word("(");
        for (index, item) in items.iter().enumerate() {
            self.flag(",", index > 0);
            item.print(self);
        }
        self.word(")");
    }
}
