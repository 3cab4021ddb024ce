//! `-E`: the token stream as text that compiles to the same program, with gcc's line markers.

use std::io::Write;

use super::{Preprocessor, spell};
use crate::diagnostic::Diagnostic;
use crate::lexer::{self, Syntax};
use crate::options::Options;
use crate::source::{Files, Origin, PADDING, Source, Spot};
use crate::token::{Token, TokenKind, flag};

/// A longer gap gets a line marker.
const MAX_BLANK_LINES: u32 = 8;

pub fn preprocess_to_text(
    source: Source,
    options: &Options,
    files: &dyn Files,
) -> (Vec<u8>, Vec<Diagnostic>) {
    let mut preprocessor = Preprocessor::new(source, options, files);
    preprocessor.pragmas.are_printed = true;
    let mut printer = Printer::default();
    let mut tokens = Vec::<Token>::new();
    while tokens.last().is_none_or(|last| last.kind != TokenKind::End) {
        tokens.clear();
        preprocessor.fill(&mut tokens);
        for &token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
            printer.print(token, &preprocessor);
        }
    }
    printer.end_line();
    (printer.out, preprocessor.finish().2)
}

#[derive(Default)]
struct Printer {
    out: Vec<u8>,
    origin: Option<Origin>,
    /// The source line that a reader of the output would take it to be on.
    line: u32,
    /// Where the last token on this line starts in `out`.
    last_token: Option<usize>,
    joined: Vec<u8>,
}

impl Printer {
    fn print(&mut self, token: Token, preprocessor: &Preprocessor) {
        let is_pragma = token.flags & flag::PRAGMA != 0;
        if is_pragma {
            self.end_line();
        }
        if let Some(spot) = preprocessor.sources.spot(token.location) {
            self.move_to(&spot);
        }
        let start = self.out.len();
        spell::write_token(token, &preprocessor.names, &mut self.out);
        let needs_space = self.last_token.is_some_and(|last| {
            token.flags & flag::SPACE != 0 || self.would_join(last, start, preprocessor.syntax)
        });
        if needs_space {
            self.out.insert(start, b' ');
        }
        self.last_token = Some(start + usize::from(needs_space));
        if is_pragma {
            self.end_line();
        }
    }

    /// A macro's body can follow an argument from a later line, so a line never steps back.
    fn move_to(&mut self, spot: &Spot) {
        let is_same_file = self.origin.as_ref() == Some(spot.origin);
        if is_same_file && spot.line <= self.line && self.last_token.is_some() {
            return;
        }
        self.end_line();
        match spot.line.checked_sub(self.line) {
            Some(gap @ ..=MAX_BLANK_LINES) if is_same_file => {
                self.out.extend((0..gap).map(|_| b'\n'));
            }
            _ => {
                _ = write!(self.out, "# {} ", spot.line);
                self.out.extend(spell::quoted(spot.origin.name.as_os_str().as_encoded_bytes()));
                self.out.extend_from_slice(if spot.origin.is_system { b" 3\n" } else { b"\n" });
                self.origin = Some(spot.origin.clone());
            }
        }
        self.line = spot.line;
    }

    fn end_line(&mut self) {
        if self.last_token.take().is_some() {
            self.out.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    /// Whether the last two tokens of the output would read as something else.
    fn would_join(&mut self, first: usize, second: usize, syntax: Syntax) -> bool {
        self.joined.clear();
        self.joined.extend_from_slice(&self.out[first..]);
        self.joined.extend_from_slice(&[0; PADDING]);
        matches!(
            self.joined[..],
            [b'/', b'/' | b'*', ..] | [b'.', b'.', ..] | [b'%', b':', b'%', ..]
        ) || lexer::measure(&self.joined, syntax).1 != second - first
    }
}
