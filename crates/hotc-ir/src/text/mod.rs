//! The IR as text, for people to read and for tests to be written in. docs/ir.md has the grammar.
//!
//! Each construct is described once, by a [`Syntax`] that can both print and parse it, so the two
//! directions cannot drift apart. Source positions are not part of the text.

/// Prints a sequence of fields and fixed words.
macro_rules! print_parts {
    ($out:ident, $($part:tt)*) => { $(print_part!($out, $part);)* };
}

macro_rules! print_part {
    ($out:ident, $word:literal) => {
        $out.word($word)
    };
    ($out:ident, $field:ident) => {
        $field.print($out)
    };
}

/// Parses what `print_parts` prints, into a local variable for each field.
macro_rules! parse_parts {
    ($input:ident, $($part:tt)*) => { $(parse_part!($input, $part);)* };
}

macro_rules! parse_part {
    ($input:ident, $word:literal) => {
        $input.expect($word)?
    };
    ($input:ident, $field:ident) => {
        let $field = Syntax::parse($input)?;
    };
}

/// Gives an enum its syntax: for each variant, a keyword and what follows it.
macro_rules! variants {
    ($type:ident, $what:literal, $(
        $variant:ident $(($($item:ident),*))? $({$($field:ident),*})? = $keyword:literal $([$($rest:tt)*])?,
    )*) => {
        impl Syntax for $type {
            fn print(&self, out: &mut Writer) {
                match self {$(
                    Self::$variant $(($($item),*))? $({$($field),*})? => {
                        print_parts!(out, $keyword $($($rest)*)?);
                    }
                )*}
            }

            fn parse(input: &mut Reader) -> Parsed<Self> {
                $(if input.eat($keyword) {
                    parse_parts!(input, $($($rest)*)?);
                    return Ok(Self::$variant $(($($item),*))? $({$($field),*})?);
                })*
                input.expected($what)
            }
        }
    };
}

/// Gives a struct its syntax.
macro_rules! fields {
    ($type:ident {$($field:ident),*} = $($part:tt)*) => {
        impl Syntax for $type {
            fn print(&self, out: &mut Writer) {
                let Self { $($field),* } = self;
                print_parts!(out, $($part)*);
            }

            fn parse(input: &mut Reader) -> Parsed<Self> {
                parse_parts!(input, $($part)*);
                Ok(Self { $($field),* })
            }
        }
    };
}

mod items;
mod reader;
mod syntax;
mod writer;

use std::collections::HashSet;
use std::fmt;

use crate::{Function, Module};
use reader::Reader;
use writer::Writer;

/// Prints a module and its functions. The module's text followed by theirs is what [`parse`] reads.
pub struct Printer<'a> {
    module: &'a Module,
    /// The names that do not tell one symbol from all others.
    ambiguous: HashSet<&'a str>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut seen = HashSet::from([""]);
        let names = module.symbols.entries().map(|(symbol, _)| module.name(symbol));
        Self { module, ambiguous: names.filter(|name| !seen.insert(name)).collect() }
    }

    /// The module's symbols, data, constructors and destructors.
    pub fn module(&self) -> String {
        let function = Function::default();
        let mut out = Writer::new(self, &function);
        items::print_module(&mut out);
        out.text
    }

    pub fn function(&self, function: &Function) -> String {
        let mut out = Writer::new(self, function);
        items::print_function(&mut out);
        out.text
    }
}

/// Reads a module and its functions, without verifying them. A symbol that is never declared is a
/// global function.
pub fn parse(text: &str) -> Result<(Module, Vec<Function>), ParseError> {
    items::parse_all(Reader::new(text)?)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

type Parsed<T> = Result<T, ParseError>;

trait Syntax: Sized {
    fn print(&self, out: &mut Writer);
    fn parse(input: &mut Reader) -> Parsed<Self>;
}

/// Whether `byte` can be part of a keyword, a number or an unquoted name.
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte)
}
