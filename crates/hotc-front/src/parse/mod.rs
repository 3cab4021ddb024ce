//! A recursive-descent parser. It knows the grammar, and leaves meaning to the [`Checker`].
//!
//! A syntax error unwinds to the enclosing statement or external declaration, which skips ahead
//! and goes on.

mod asm;
mod attribute;
mod builtin;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod specifier;
mod statement;
mod tag;

use hotc_ir::Function;

use crate::Unit;
use crate::check::{Binding, Checker, Entry};
use crate::keyword::{KEYWORDS, Keyword, Reserved};
use crate::lower;
use crate::names::Name;
use crate::options::Standard;
use crate::token::{Location, Token, TokenKind};
use crate::tree::LocalId;

/// How deeply expressions, statements, declarators and initializers may nest together.
const MAX_NESTING: u32 = 10_000;

/// A syntax error, which has been reported.
pub struct Abort;

type Result<T> = std::result::Result<T, Abort>;

pub struct Parser<'a> {
    pub check: Checker<'a>,
    token: Token,
    /// Where the token before the current one is.
    previous: Location,
    /// `tokens[next]` always exists, and follows the current token.
    tokens: Vec<Token>,
    next: usize,
    /// The tokens are a body that was skipped earlier, and the input ends with them.
    is_replaying: bool,
    /// What each of [`KEYWORDS`] is in this dialect.
    keyword_kinds: [TokenKind; KEYWORDS.len()],
    nesting: u32,
    open_braces: u32,
    last_closing_brace: Location,
    /// From `#pragma pack`, or 0.
    pub max_field_align: u32,

    derivations: Vec<declarator::Derivation>,
    /// The last `[*]` that no parameter list has claimed.
    star: Option<Location>,
    /// The parameters of this external declaration's function declarators, and all that their
    /// lists declared. A definition needs both again.
    params: Vec<LocalId>,
    param_entries: Vec<Entry>,

    lowering: lower::Buffers,
    emit: &'a mut dyn FnMut(&mut Function),
}

/// The state that an abandoned construct may leave changed.
#[derive(Clone, Copy)]
struct Checkpoint {
    scope_depth: usize,
    open_braces: u32,
    open_exprs: usize,
    derivations: usize,
    setup: usize,
    switches: usize,
    in_static_initializer: bool,
}

impl<'a> Parser<'a> {
    pub fn new(check: Checker<'a>, emit: &'a mut dyn FnMut(&mut Function)) -> Self {
        let dialect = check.options.dialect;
        let is_c23 = dialect.standard == Some(Standard::C23);
        let keyword_kinds = std::array::from_fn(|index| {
            let (_, keyword, reserved) = KEYWORDS[index];
            let is_reserved = match reserved {
                Reserved::Always => true,
                Reserved::Never => false,
                Reserved::Gnu => !dialect.is_strict,
                Reserved::C99 => dialect.has(Standard::C99),
                Reserved::C99OrGnu => dialect.has(Standard::C99) || !dialect.is_strict,
                Reserved::C23 => is_c23,
                Reserved::C23OrGnu => is_c23 || !dialect.is_strict,
            };
            if is_reserved { TokenKind::Keyword(keyword) } else { TokenKind::Identifier }
        });
        let mut parser = Self {
            check,
            token: Token {
                kind: TokenKind::End,
                flags: 0,
                value: 0,
                location: Location::default(),
            },
            previous: Location::default(),
            tokens: Vec::new(),
            next: 0,
            is_replaying: false,
            keyword_kinds,
            nesting: 0,
            open_braces: 0,
            last_closing_brace: Location::default(),
            max_field_align: 0,
            derivations: Vec::new(),
            star: None,
            params: Vec::new(),
            param_entries: Vec::new(),
            lowering: lower::Buffers::default(),
            emit,
        };
        parser.refill();
        parser.advance();
        parser
    }

    pub fn translation_unit(mut self) -> Unit {
        self.declarations();
        self.check.resolve_definitions();
        self.emit_referenced();
        self.check.report_missing_definitions();
        let remembers = self.check.options.is_reloadable;
        self.check.into_unit(remembers)
    }

    /// Reads to the end of the input.
    pub fn declarations(&mut self) {
        while self.next_declaration() {}
    }

    /// False at the end of the input.
    pub fn next_declaration(&mut self) -> bool {
        if self.at(TokenKind::End) {
            return false;
        }
        let checkpoint = self.checkpoint();
        if self.external_declaration().is_err() {
            self.recover(checkpoint);
            self.eat(TokenKind::RightBrace);
            self.check.function.global = None;
        }
        self.emit_referenced();
        true
    }

    /// Returns the token that was current.
    #[inline]
    fn advance(&mut self) -> Token {
        let token = std::mem::replace(&mut self.token, self.tokens[self.next]);
        self.previous = token.location;
        self.next += 1;
        if self.next == self.tokens.len() {
            self.refill();
        }
        token
    }

    #[inline(never)]
    fn refill(&mut self) {
        self.tokens.clear();
        self.next = 0;
        if self.is_replaying {
            return self.tokens.push(Token { kind: TokenKind::End, ..self.token });
        }
        self.check.input.fill(&mut self.tokens);
        self.check.charge_tokens(&self.tokens);
        self.find_keywords();
    }

    fn find_keywords(&mut self) {
        for token in &mut self.tokens {
            if matches!(token.kind, TokenKind::Identifier)
                && let Some(&kind) = self.keyword_kinds.get(token.value as usize)
            {
                token.kind = kind;
            }
        }
    }

    #[inline]
    fn peek(&self) -> Token {
        self.tokens[self.next]
    }

    #[inline(always)]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline(always)]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.eat(TokenKind::Keyword(keyword))
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { self.missing(kind) }
    }

    #[cold]
    fn starts_line(&self) -> bool {
        let line = |location| {
            self.check.input.sources.place(location).map(|place| (place.file, place.line))
        };
        line(self.previous) != line(self.token.location)
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Result<()> {
        if kind == TokenKind::Semicolon && self.starts_line() {
            // A forgotten one at the end of a line: go on as if it were there.
            self.check.error(self.previous, "expected ';' after this");
            return Ok(());
        }
        Err(self.expected(&format!("'{}'", kind.spelling())))
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Abort {
        let Token { kind, location, .. } = self.token;
        let (location, message) = match kind {
            TokenKind::End => {
                (self.previous, format!("expected {what}, but the file ends after this"))
            }
            TokenKind::Stray => (location, self.describe_stray()),
            TokenKind::Identifier | TokenKind::Keyword(_) => (
                location,
                format!("expected {what}, found {}", self.check.quote(self.token.name())),
            ),
            _ => (location, format!("expected {what}")),
        };
        self.check.error(location, message);
        Abort
    }

    fn describe_stray(&self) -> String {
        let spelling = self.check.input.names.bytes(self.token.name());
        match spelling.iter().find(|byte| b"'\"".contains(byte)) {
            Some(&quote) => format!("missing terminating {} character", char::from(quote)),
            None => format!(
                "stray '{}' in the program",
                str::from_utf8(spelling).map_or_else(
                    |_| spelling.escape_ascii().to_string(),
                    |text| text.escape_debug().to_string()
                )
            ),
        }
    }

    #[cold]
    fn abort(&mut self, location: Location, message: impl Into<String>) -> Abort {
        self.check.error(location, message);
        Abort
    }

    #[inline]
    fn identifier(&mut self) -> Result<Name> {
        if self.at(TokenKind::Identifier) {
            Ok(self.advance().name())
        } else {
            Err(self.expected("a name"))
        }
    }

    /// The keyword that a token is, counting those that the program could have declared as names
    /// of its own and has not.
    #[inline]
    fn keyword_of(&self, token: Token) -> Option<Keyword> {
        match token.kind {
            TokenKind::Keyword(keyword) => Some(keyword),
            TokenKind::Identifier
                if let Binding::Keyword(keyword) = self.check.scopes.lookup(token.name()) =>
            {
                Some(keyword)
            }
            _ => None,
        }
    }

    #[inline]
    fn open_brace(&mut self) -> Result<()> {
        self.expect(TokenKind::LeftBrace)?;
        self.open_braces += 1;
        Ok(())
    }

    #[inline]
    fn close_brace(&mut self) -> Result<()> {
        self.expect(TokenKind::RightBrace)?;
        self.open_braces -= 1;
        self.last_closing_brace = self.previous;
        Ok(())
    }

    #[inline]
    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(TokenKind::LeftParen)?;
        let inside = parse(self)?;
        self.expect(TokenKind::RightParen)?;
        Ok(inside)
    }

    /// Every cycle of the grammar passes through here.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let stack = self.check.stack;
        let result = stack.with_room(|| parse(self));
        self.nesting -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Abort {
        let message = format!("the code is nested more than {MAX_NESTING} levels deep");
        self.check.input.diagnostics.fatal(self.token.location, message);
        Abort
    }

    /// Takes a pragma, where a declaration or a statement could start.
    #[inline]
    fn pragma(&mut self) -> bool {
        match self.token.kind {
            TokenKind::PragmaPack => self.max_field_align = self.token.value,
            TokenKind::PragmaWeak => self.check.pragma_weak(self.token.name()),
            _ => return false,
        }
        self.advance();
        true
    }

    #[inline]
    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            scope_depth: self.check.scopes.depth(),
            open_braces: self.open_braces,
            open_exprs: self.check.open_exprs.len(),
            derivations: self.derivations.len(),
            setup: self.check.setup.len(),
            switches: self.check.function.jumps.switches.len(),
            in_static_initializer: self.check.in_static_initializer,
        }
    }

    /// Skips the rest of the statement or declaration that began at the checkpoint.
    #[cold]
    fn recover(&mut self, checkpoint: Checkpoint) {
        self.check.scopes.leave_to(checkpoint.scope_depth);
        self.check.open_exprs.truncate(checkpoint.open_exprs);
        self.derivations.truncate(checkpoint.derivations);
        self.check.setup.truncate(checkpoint.setup);
        self.check.function.jumps.switches.truncate(checkpoint.switches);
        self.check.in_static_initializer = checkpoint.in_static_initializer;
        let mut depth = std::mem::replace(&mut self.open_braces, checkpoint.open_braces)
            - checkpoint.open_braces;
        // Braces that were already open belong to an initializer or a type, which a ';' follows.
        let ends_with_braces = depth == 0;
        while !(self.at(TokenKind::End) || self.at(TokenKind::RightBrace) && depth == 0) {
            match self.advance().kind {
                TokenKind::Semicolon if depth == 0 => return,
                TokenKind::LeftBrace => depth += 1,
                TokenKind::RightBrace if depth == 1 && ends_with_braces => return,
                TokenKind::RightBrace => depth -= 1,
                _ => {}
            }
        }
    }
}
