//! The preprocessor: a stream of fully expanded tokens, handed out in batches.
//!
//! Tokens come from the lexer, unless some are *pending*. `pending` is one stack with the next
//! token on top: expanding a macro pushes its replacement in reverse, over a mark that says
//! where the macro stops being active. Arguments live on two more stacks, so expansion
//! allocates nothing once the three have grown.

mod ahead;
mod bundled;
mod condition;
mod conditional;
mod define;
mod directive;
mod dynamic;
mod embed;
mod expand;
mod include;
mod limits;
mod macros;
mod memory;
mod pragma;
pub(crate) mod predefined;
mod print;
mod search;
mod spell;
mod substitute;

use std::path::Path;
use std::sync::Arc;

pub use ahead::Reader;
pub(crate) use memory::{Event, Memory};
pub use print::preprocess_to_text;
pub(crate) use search::text_of;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::lexer::{Lexer, Syntax};
use crate::limits::Charges;
use crate::names::Names;
use crate::options::Options;
use crate::source::{Files, Origin, Source, SourceMap, Text};
use crate::stack::Stack;
use crate::token::{Location, Token, TokenKind, flag};

/// How deep `#include` may nest.
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// How many times one compilation may enter a file.
pub const MAX_INCLUDES: usize = 1 << 20;
/// How many bytes one compilation may read, counting a file each time that it is entered.
pub const MAX_SOURCE_BYTES: usize = 1 << 31;
/// How many bytes one `#embed` may give.
pub const MAX_EMBED_BYTES: usize = 1 << 28;
/// How deep macro calls may nest in each other's arguments, and operators in an `#if`.
pub const MAX_NESTING: usize = 2048;
/// How many tokens the expansion of one macro use may handle, those of inner macros included.
pub const MAX_EXPANSION_TOKENS: usize = 1 << 24;
/// The same for all macro uses of a compilation together.
pub const MAX_TOTAL_EXPANSION_TOKENS: usize = 1 << 28;

/// Few enough tokens to stay in the first-level cache until the parser reads them.
const BATCH: usize = 320;

pub struct Preprocessor<'a> {
    pub names: Names,
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    pub(crate) events: Vec<(Location, Event)>,
    options: &'a Options,
    syntax: Syntax,

    lexer: Lexer,
    file: include::OpenFile,
    /// The files that wait for `file` to end, outermost first.
    includers: Vec<(Lexer, include::OpenFile)>,
    headers: search::Headers<'a>,
    conditionals: Vec<conditional::Conditional>,
    reading: include::Progress,

    macros: macros::Macros,
    pending: Vec<Token>,
    arguments: Vec<expand::Argument>,
    argument_tokens: Vec<Token>,
    /// Where `#` and `##` put spellings together.
    spelling: Vec<u8>,
    nesting: usize,
    stack: Stack,
    /// How many tokens macros have handled, and the count that the current use may not pass.
    work: usize,
    work_limit: usize,
    next_check: usize,
    pub(crate) charges: Charges,

    embedded: embed::Embedded,
    pragmas: pragma::Pragmas,
    dynamic: dynamic::State,
    /// Present if another thread does the work.
    inbox: Option<Box<ahead::Inbox>>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(source: Source, options: &'a Options, files: &'a dyn Files) -> Self {
        // The predefined macros take the first locations, as if their file had just been read.
        let text = Arc::new(Text::from_padded(predefined::TEXT));
        let end = hotc_ir::Position(predefined::START.0 + text.bytes().len() as u32);
        let mut sources = SourceMap::default();
        sources.begin(predefined::START, text, 0, built_in());
        let mut names = Names::new();
        let macros = macros::Macros::new(&mut names);
        let mut preprocessor = Self::at_end(names, sources, macros, end, options, files);
        preprocessor.start(source);
        preprocessor
    }

    /// One that has read all up to `end`, and has no file open.
    fn at_end(
        names: Names,
        sources: SourceMap,
        macros: macros::Macros,
        end: Location,
        options: &'a Options,
        files: &'a dyn Files,
    ) -> Self {
        let syntax = Syntax::of(options.dialect);
        let text = Arc::new(Text::from_padded(predefined::TEXT));
        let len = text.bytes().len();
        Self {
            macros,
            names,
            sources,
            diagnostics: Diagnostics::new(options),
            events: Vec::new(),
            options,
            syntax,
            lexer: Lexer::new(text, len, end, syntax),
            file: include::OpenFile::unlisted(built_in()),
            includers: Vec::new(),
            headers: search::Headers::new(options, files, search::Opened::default()),
            conditionals: Vec::new(),
            reading: include::Progress::default(),
            pending: Vec::new(),
            arguments: Vec::new(),
            argument_tokens: Vec::new(),
            spelling: Vec::new(),
            nesting: 0,
            stack: Stack::here(),
            work: 0,
            work_limit: MAX_EXPANSION_TOKENS,
            next_check: 0,
            charges: Charges::default(),
            embedded: embed::Embedded::default(),
            pragmas: pragma::Pragmas::default(),
            dynamic: dynamic::State::default(),
            inbox: None,
        }
    }

    /// Appends the next few hundred tokens. After the last one, every call appends `End`.
    pub fn fill(&mut self, out: &mut Vec<Token>) {
        if self.inbox.is_some() {
            return self.receive(out);
        }
        let goal = out.len() + BATCH;
        while out.len() < goal {
            if self.diagnostics.is_fatal() {
                return out.push(self.end());
            }
            move_plain_tokens(&mut self.pending, out, &self.macros);
            let token = match self.next_pending() {
                Some(token) => token,
                None => {
                    let is_macro = self.macros.special_names();
                    let Some(token) = self.lexer.run(&mut self.names, is_macro, out, goal) else {
                        return;
                    };
                    self.work_limit =
                        MAX_TOTAL_EXPANSION_TOKENS.min(self.work + MAX_EXPANSION_TOKENS);
                    if starts_directive(token) {
                        self.directive(token);
                        continue;
                    }
                    if token.kind == TokenKind::End {
                        if self.leave_file() {
                            continue;
                        }
                        return out.push(token);
                    }
                    token
                }
            };
            out.extend(self.expand(token));
        }
    }

    pub(crate) fn bytes_entered(&self) -> usize {
        self.reading.bytes
    }

    /// What is left of the open files.
    pub(crate) fn bytes_ahead(&self) -> usize {
        let lexers = self.includers.iter().map(|(lexer, _)| lexer).chain([&self.lexer]);
        lexers.map(|lexer| lexer.text().padded().len() - lexer.offset()).sum()
    }

    /// The diagnostics are in source order.
    pub fn finish(self) -> (Names, SourceMap, Vec<Diagnostic>) {
        let diagnostics = self.diagnostics.finish(&self.sources);
        (self.names, self.sources, diagnostics)
    }

    /// The next token, unexpanded. Directives on the way are obeyed. `End` is the end of the
    /// file, the directive or the argument being expanded, and stays next.
    #[inline(always)]
    fn next_raw(&mut self) -> Token {
        if self.diagnostics.is_fatal() {
            return self.end();
        }
        if let Some(token) = self.next_pending() {
            return token;
        }
        let token = self.lex();
        if starts_directive(token) { self.next_after_directives(token) } else { token }
    }

    #[cold]
    fn next_after_directives(&mut self, hash: Token) -> Token {
        self.directive(hash);
        while !self.diagnostics.is_fatal() {
            if let Some(token) = self.next_pending() {
                return token;
            }
            let token = self.lex();
            if !starts_directive(token) {
                return token;
            }
            self.directive(token);
        }
        self.end()
    }

    fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            if let Some(token) = self.expand(token) {
                return token;
            }
        }
    }

    #[inline(always)]
    fn next_pending(&mut self) -> Option<Token> {
        if self.pending.last()?.kind == TokenKind::End {
            self.pop_marks();
            if let stop @ Token { kind: TokenKind::End, .. } = *self.pending.last()? {
                return Some(stop);
            }
        }
        self.pending.pop()
    }

    /// Pops the marks on top of `pending`. Their spacing goes to the token after them.
    #[inline(always)]
    fn pass_marks(&mut self) {
        if self.pending.last().is_some_and(|token| token.flags & flag::MARK != 0) {
            self.pop_marks();
        }
    }

    fn pop_marks(&mut self) {
        let mut space = 0;
        while let Some(mark) = self.pending.pop_if(|token| token.flags & flag::MARK != 0) {
            space |= mark.flags & flag::SPACE;
            match mark.value {
                0 => {}
                embed::MORE_BYTES => self.push_embedded_bytes(mark),
                id => self.macros[macros::MacroId(id)].is_active = false,
            }
        }
        match self.pending.last_mut() {
            Some(next) => next.flags |= space,
            None => self.lexer.add_flags(space),
        }
    }

    /// The next token of the file itself.
    #[inline]
    fn lex(&mut self) -> Token {
        self.lexer.next(&mut self.names)
    }

    fn end(&self) -> Token {
        Token::new(TokenKind::End, 0, self.lexer.location())
    }

    /// Runs a step that may recurse. `None` is past the limit.
    #[inline]
    fn nested<T>(&mut self, location: Location, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting >= MAX_NESTING {
            let message = format!("macros or operators are nested more than {MAX_NESTING} deep");
            self.diagnostics.fatal(location, message);
            return None;
        }
        self.nesting += 1;
        let result = self.stack.with_room(|| step(self));
        self.nesting -= 1;
        Some(result)
    }
}

/// Moves the pending tokens that need no attention, up to a mark or a macro's name.
#[inline(always)]
fn move_plain_tokens(pending: &mut Vec<Token>, out: &mut Vec<Token>, macros: &macros::Macros) {
    let needs_attention =
        |token: &Token| matches!(token.kind, TokenKind::End) || macros.may_expand(token);
    let start = pending.iter().rposition(needs_attention).map_or(0, |last| last + 1);
    out.extend(pending[start..].iter().rev());
    pending.truncate(start);
}

fn built_in() -> Origin {
    let name = Path::new("<built-in>").into();
    Origin { name, line_shift: 0, included_from: Location::default(), is_system: true }
}

#[inline]
fn starts_directive(token: Token) -> bool {
    token.kind == TokenKind::Hash && token.flags & flag::LINE_START != 0
}

/// An entry of `pending` that is not a token: the end of the macro with this id, or for 0 a
/// placeholder for nothing, which only carries spacing.
#[inline]
fn mark(value: u32, space: u16) -> Token {
    Token { kind: TokenKind::End, flags: flag::MARK | space, value, location: Location::default() }
}
