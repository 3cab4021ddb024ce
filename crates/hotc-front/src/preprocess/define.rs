//! `#define` and `#undef`. A definition is checked, and stored with its operators folded into
//! flags on their operands, so that expansion has nothing left to recognize.

use hotc_ir::{Position, Span};

use super::Preprocessor;
use super::macros::{Form, Macro, MacroId};
use crate::lexer::Lexer;
use crate::token::{Location, Token, TokenKind, flag};

/// More would make finding a parameter by name slow.
const MAX_PARAMETERS: usize = 4096;

type Result<T> = std::result::Result<T, (Location, String)>;

fn fail<T>(token: Token, message: impl Into<String>) -> Result<T> {
    Err((token.location, message.into()))
}

impl Preprocessor<'_> {
    pub(super) fn define_directive(&mut self) {
        let Some(name) = self.changeable_macro_name() else { return };
        if self.file.origin.is_system {
            self.lexer.skip_line();
            let (start, end) = (name.location, self.lexer.location());
            self.macros.define(name.name(), Macro { start, end, ..Macro::default() });
        } else if let Some(definition) = self.read_definition(name) {
            if let Some(old) = self.macros.get(name.name()) {
                self.check_redefinition(name, old, definition);
            }
            self.macros.define(name.name(), definition);
        }
    }

    pub(super) fn undef_directive(&mut self) {
        if let Some(name) = self.changeable_macro_name() {
            self.macros.set(name.name(), None);
            self.expect_line_end("undef");
        }
    }

    /// Reads a definition of which only the place was kept.
    #[inline(never)]
    pub(super) fn read_unread(&mut self, id: MacroId) {
        let start = self.macros[id].start;
        let (text, offset) = self.sources.text_at(start);
        let mut lexer = Lexer::new(text, offset, start, self.syntax);
        lexer.set_in_directive(true);
        let reader = std::mem::replace(&mut self.lexer, lexer);
        let name = self.lex();
        let empty = Macro { form: Form::Object, ..self.macros[id] };
        self.macros[id] = self.read_definition(name).unwrap_or(empty);
        self.lexer = reader;
    }

    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.lex();
        match name.kind {
            TokenKind::Identifier => return Some(name),
            TokenKind::End => self.diagnostics.error(name.location, "macro name is missing"),
            _ => self.diagnostics.error(name.location, "macro names must be identifiers"),
        }
        None
    }

    fn changeable_macro_name(&mut self) -> Option<Token> {
        let name = self.macro_name()?;
        if name.name() == self.macros.defined {
            self.diagnostics.error(name.location, "'defined' cannot be used as a macro name");
            return None;
        }
        if self.macros.get(name.name()).is_some_and(|id| self.macros[id].form == Form::Poisoned) {
            self.report_poisoned(name);
            return None;
        }
        Some(name)
    }

    fn check_redefinition(&mut self, name: Token, old: MacroId, new: Macro) {
        if self.macros[old].form == Form::Unread {
            self.read_unread(old);
        }
        let old = self.macros[old];
        let shape = |definition: Macro| {
            let tokens = self.macros.tokens[definition.all_tokens()].iter();
            tokens.map(|token| (token.kind, token.flags, token.value))
        };
        let head = |it: Macro| (it.form, it.parameters, it.is_variadic);
        if head(old) != head(new) || !shape(old).eq(shape(new)) {
            let message = format!("'{}' redefined", self.names.text(name.name()));
            self.diagnostics.warning("macro-redefined", name.location, message);
            if !matches!(old.form, Form::Dynamic(_)) {
                self.diagnostics.note(old.start, "the previous definition is here");
            }
        }
    }

    /// Reads what follows the macro's name.
    fn read_definition(&mut self, name: Token) -> Option<Macro> {
        let first = self.macros.tokens.len();
        let mut definition = Macro { form: Form::Object, start: name.location, ..Macro::default() };
        if let Err((location, message)) = self.read_parameters_and_body(&mut definition) {
            self.diagnostics.error(location, message);
            self.macros.tokens.truncate(first);
            return None;
        }
        definition.end = self.lexer.location();
        definition.body =
            Span::from(first + definition.parameters as usize..self.macros.tokens.len());
        for token in &mut self.macros.tokens[first..] {
            token.location = Position(token.location.0 - name.location.0);
        }
        Some(definition)
    }

    fn read_parameters_and_body(&mut self, definition: &mut Macro) -> Result<()> {
        let mut token = self.lex();
        if token.kind == TokenKind::LeftParen && token.flags & flag::SPACE == 0 {
            definition.form = Form::Function;
            self.read_parameters(definition)?;
            token = self.lex();
        }
        token.flags &= !flag::SPACE;
        let parameters = self.macros.tokens.len() - definition.parameters as usize;
        self.read_replacement(definition, parameters, token, None)
    }

    fn read_parameters(&mut self, definition: &mut Macro) -> Result<()> {
        let first = self.macros.tokens.len();
        loop {
            let mut parameter = self.lex();
            let mut next = match parameter.kind {
                TokenKind::RightParen if definition.parameters == 0 => return Ok(()),
                TokenKind::Identifier => self.lex(),
                TokenKind::Ellipsis => {
                    parameter.value = self.macros.va_args.0;
                    parameter
                }
                _ => return fail(parameter, "expected a parameter name"),
            };
            if self.macros.tokens[first..].iter().any(|other| other.value == parameter.value) {
                let name = self.names.text(parameter.name());
                return fail(parameter, format!("duplicate macro parameter '{name}'"));
            }
            if definition.parameters as usize == MAX_PARAMETERS {
                return fail(parameter, format!("more than {MAX_PARAMETERS} macro parameters"));
            }
            self.macros.tokens.push(Token { flags: 0, ..parameter });
            definition.parameters += 1;
            if next.kind == TokenKind::Ellipsis {
                definition.is_variadic = true;
                next = self.lex();
            }
            match next.kind {
                TokenKind::RightParen => return Ok(()),
                _ if definition.is_variadic => return fail(next, "expected ')' after '...'"),
                TokenKind::Comma => {}
                _ => return fail(next, "expected ',' or ')' in the macro's parameter list"),
            }
        }
    }

    /// Reads from `token` to the end of the line, or to the parenthesis that closes `va_opt`.
    fn read_replacement(
        &mut self,
        definition: &mut Macro,
        parameters: usize,
        mut token: Token,
        va_opt: Option<Token>,
    ) -> Result<()> {
        const PASTE_AT_EDGE: &str = "'##' cannot appear at either end of a macro's replacement";
        let (mut previous, mut paste, mut depth) = (None::<usize>, None, 0usize);
        loop {
            match (token.kind, va_opt) {
                (TokenKind::End, Some(open)) => return fail(open, "unterminated __VA_OPT__"),
                (TokenKind::End, None) => break,
                (TokenKind::RightParen, Some(_)) if depth == 0 => break,
                (TokenKind::RightParen, Some(_)) => depth -= 1,
                (TokenKind::LeftParen, _) => depth += 1,
                (TokenKind::HashHash, _) => {
                    let Some(left) = previous else { return fail(token, PASTE_AT_EDGE) };
                    self.macros.tokens[left].flags |= flag::UNEXPANDED;
                    (definition.pastes, paste) = (true, Some(token));
                    token = self.lex();
                    continue;
                }
                _ => {}
            }
            let mut item = token;
            let stringifies = token.kind == TokenKind::Hash && definition.form == Form::Function;
            if stringifies {
                let flags = flag::STRINGIFY | (token.flags & flag::SPACE);
                item = Token { flags, location: token.location, ..self.lex() };
            }
            if item.kind == TokenKind::Identifier {
                self.classify_identifier(&mut item, definition, parameters);
            }
            definition.reads_arguments |= item.flags & (flag::PARAMETER | flag::VA_OPT) != 0;
            if stringifies && item.flags & (flag::PARAMETER | flag::VA_OPT) == 0 {
                return fail(token, "'#' is not followed by a macro parameter");
            }
            if paste.take().is_some() {
                item.flags |= flag::PASTE | flag::UNEXPANDED;
            }
            let index = self.macros.tokens.len();
            previous = Some(index);
            self.macros.tokens.push(item);
            if item.flags & flag::VA_OPT != 0 {
                if va_opt.is_some() {
                    return fail(item, "__VA_OPT__ cannot appear inside __VA_OPT__");
                }
                if self.lex().kind != TokenKind::LeftParen {
                    return fail(item, "__VA_OPT__ must be followed by '('");
                }
                let mut first = self.lex();
                first.flags &= !flag::SPACE;
                self.read_replacement(definition, parameters, first, Some(item))?;
                self.macros.tokens[index].value = (self.macros.tokens.len() - index - 1) as u32;
            }
            token = self.lex();
        }
        paste.map_or(Ok(()), |paste| fail(paste, PASTE_AT_EDGE))
    }

    fn classify_identifier(&mut self, item: &mut Token, definition: &Macro, parameters: usize) {
        let parameters = &self.macros.tokens[parameters..][..definition.parameters as usize];
        if let Some(index) = parameters.iter().position(|it| it.value == item.value) {
            item.flags |= flag::PARAMETER;
            item.value = index as u32;
        } else if item.name() == self.macros.va_opt && definition.is_variadic {
            item.flags |= flag::VA_OPT;
        } else if item.name() == self.macros.va_opt || item.name() == self.macros.va_args {
            let name = self.names.text(item.name());
            let message =
                format!("{name} can only appear in a macro whose parameters end in '...'");
            self.diagnostics.warning("variadic-macros", item.location, message);
        }
    }
}
