//! Tells the directives apart, and obeys the small ones: `#line`, `#error` and `#warning`.

use super::conditional::Branch;
use super::{Event, Preprocessor, search, spell};
use crate::literal::{self, Encoding};
use crate::options::Standard;
use crate::token::{Token, TokenKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include,
    IncludeNext,
    Import,
    Embed,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Expression,
    Defined,
    Undefined,
}

impl Directive {
    fn events(self) -> &'static [Event] {
        match self {
            Self::Include | Self::IncludeNext | Self::Import | Self::Embed | Self::Pragma => {
                &[Event::Effect]
            }
            Self::Line => &[Event::Effect, Event::Line],
            _ => &[],
        }
    }
}

impl Preprocessor<'_> {
    /// Obeys the line that `hash` starts, and stops at the newline that ends it.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) {
        self.is_within_limits(0, hash.location);
        self.lexer.set_in_directive(true);
        let name = self.lex();
        let directive = self.directive_named(name);
        self.macros.now = hash.location;
        self.events.extend(
            directive
                .map_or(&[][..], Directive::events)
                .iter()
                .map(|&event| (hash.location, event)),
        );
        match directive {
            Some(Directive::If(test)) => self.if_directive(hash, name, test),
            Some(Directive::Elif(test)) => self.end_taken_group(name, Branch::Elif(test)),
            Some(Directive::Else) => self.end_taken_group(name, Branch::Else),
            Some(Directive::Endif) => self.end_taken_group(name, Branch::Endif),
            Some(Directive::Define) => self.define_directive(),
            Some(Directive::Undef) => self.undef_directive(),
            Some(kind @ (Directive::Include | Directive::IncludeNext | Directive::Import)) => {
                return self.include_directive(kind);
            }
            Some(Directive::Embed) => return self.embed_directive(),
            Some(Directive::Pragma) => return self.pragma_directive(name),
            Some(Directive::Line) => {
                let number = self.next_expanded();
                self.line_directive(number, false);
            }
            Some(Directive::Error) => {
                let message = self.message_of(name);
                self.diagnostics.error(name.location, message);
            }
            Some(Directive::Warning) => {
                let message = self.message_of(name);
                self.diagnostics.warning("cpp", name.location, message);
            }
            Some(Directive::Ident) => {}
            None => match name.kind {
                TokenKind::End => {}
                TokenKind::SmallInteger | TokenKind::Number => {
                    self.events.extend(
                        Directive::Line.events().iter().map(|&event| (hash.location, event)),
                    );
                    self.line_directive(name, true);
                }
                _ => {
                    let message = format!("invalid preprocessing directive #{}", self.shown(name));
                    self.diagnostics.error(name.location, message);
                    let usual =
                        "define undef include ifdef ifndef elif else endif pragma error warning";
                    self.diagnostics.suggest(&self.shown(name), usual.split(' '));
                }
            },
        }
        self.leave_directive();
    }

    pub(super) fn directive_named(&self, name: Token) -> Option<Directive> {
        if name.kind != TokenKind::Identifier {
            return None;
        }
        let dialect = self.options.dialect;
        let has_elifdef = !dialect.is_strict || dialect.has(Standard::C23);
        Some(match self.names.bytes(name.name()) {
            b"if" => Directive::If(Test::Expression),
            b"ifdef" => Directive::If(Test::Defined),
            b"ifndef" => Directive::If(Test::Undefined),
            b"elif" => Directive::Elif(Test::Expression),
            b"elifdef" if has_elifdef => Directive::Elif(Test::Defined),
            b"elifndef" if has_elifdef => Directive::Elif(Test::Undefined),
            b"else" => Directive::Else,
            b"endif" => Directive::Endif,
            b"define" => Directive::Define,
            b"undef" => Directive::Undef,
            b"include" => Directive::Include,
            b"include_next" => Directive::IncludeNext,
            b"import" => Directive::Import,
            b"embed" => Directive::Embed,
            b"line" => Directive::Line,
            b"error" => Directive::Error,
            b"warning" => Directive::Warning,
            b"pragma" => Directive::Pragma,
            b"ident" | b"sccs" => Directive::Ident,
            _ => return None,
        })
    }

    /// Drops what is left of the directive's line, in macros and in the file.
    #[inline]
    pub(super) fn discard_line(&mut self) {
        while !self.pending.is_empty() && !self.diagnostics.is_fatal() {
            self.next_pending();
        }
        self.lexer.skip_line();
    }

    pub(super) fn leave_directive(&mut self) {
        self.discard_line();
        self.lexer.set_in_directive(false);
    }

    pub(super) fn expect_line_end(&mut self, directive: &str) {
        if self.file.origin.is_system {
            return;
        }
        let extra = self.next_raw();
        if extra.kind != TokenKind::End {
            let message = format!("extra tokens at the end of #{directive}");
            let name =
                if matches!(directive, "else" | "endif") { "endif-labels" } else { "extra-tokens" };
            self.diagnostics.warning(name, extra.location, message);
        }
    }

    /// The rest of the line, unexpanded.
    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.lex()).take_while(|it| it.kind != TokenKind::End).collect()
    }

    /// A token as a message shows it.
    pub(super) fn shown(&self, token: Token) -> String {
        String::from_utf8_lossy(&spell::text(&[token], &self.names)).into_owned()
    }

    /// The value of a string literal with no prefix.
    pub(super) fn plain_string(&self, token: Token) -> Option<Vec<u8>> {
        let spelling = (token.kind == TokenKind::String).then(|| self.names.bytes(token.name()))?;
        let mut bytes = Vec::new();
        literal::decode_string(spelling, Encoding::Plain, &mut bytes).ok()?;
        (Encoding::of(spelling) == Encoding::Plain).then_some(bytes)
    }

    fn message_of(&mut self, name: Token) -> String {
        let tokens = [vec![name], self.rest_of_line()].concat();
        format!("#{}", String::from_utf8_lossy(&spell::text(&tokens, &self.names)))
    }

    /// `#line 7 "file"`, or the line marker `# 7 "file" 1 3` of preprocessed text.
    fn line_directive(&mut self, number: Token, is_marker: bool) {
        let digits = self.shown(number).replace('\'', "");
        let Ok(line) = digits.parse::<u32>() else {
            return self.diagnostics.error(number.location, "expected a line number after #line");
        };
        let mut origin = self.file.origin.clone();
        let name = self.next_expanded();
        if let Some(bytes) = self.plain_string(name) {
            origin.name = search::path_from(&bytes).into();
            if is_marker {
                let is_system_flag =
                    |it: &Token| (it.kind, it.value) == (TokenKind::SmallInteger, 3);
                origin.is_system = self.rest_of_line().iter().any(is_system_flag);
            }
            self.expect_line_end("line");
        } else if name.kind != TokenKind::End {
            return self.diagnostics.error(name.location, "expected a file name in a string");
        }
        self.discard_line();
        let next_line = self.lexer.text().line_number(self.lexer.offset()) + 1;
        origin.line_shift = line.wrapping_sub(next_line);
        self.file.origin = origin;
        self.begin_segment();
    }
}
