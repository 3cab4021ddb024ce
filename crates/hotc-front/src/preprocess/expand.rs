//! Recognizes a macro's use, gathers its arguments, and starts its replacement.

use hotc_ir::{Position, Span};

use super::limits::WORK_BETWEEN_CHECKS;
use super::macros::{Form, Macro, MacroId, Macros};
use super::substitute::{Call, Placement};
use super::{MAX_EXPANSION_TOKENS, Preprocessor, mark, move_plain_tokens};
use crate::token::{Token, TokenKind, flag};

/// Both spans are in `argument_tokens`.
#[derive(Clone, Copy)]
pub struct Argument {
    pub raw: Span,
    /// Made when it is first needed, unless it has no macro to expand.
    expanded: Option<Span>,
    /// The spacing before it, which its first token has given up.
    pub space: u16,
}

/// The state of the argument being gathered.
struct Scan {
    start: usize,
    depth: usize,
    has_macro: bool,
}

impl Scan {
    /// Notes a token that is part of the argument. False for one that may end it.
    #[inline(always)]
    fn passes(&mut self, token: &mut Token, macros: &Macros) -> bool {
        match token.kind {
            TokenKind::Identifier if !macros.may_expand(token) => {}
            TokenKind::Identifier if macros.is_active(token.name()) => token.flags |= flag::PAINTED,
            TokenKind::Identifier => self.has_macro = true,
            TokenKind::LeftParen => self.depth += 1,
            TokenKind::RightParen | TokenKind::Comma if self.depth == 0 => return false,
            TokenKind::RightParen => self.depth -= 1,
            TokenKind::End => return false,
            _ => {}
        }
        true
    }
}

impl Preprocessor<'_> {
    /// The token that is next in the output, or `None` if it went into a pending replacement.
    #[inline(always)]
    pub(super) fn expand(&mut self, token: Token) -> Option<Token> {
        if self.macros.may_expand(&token) { self.expand_name(token) } else { Some(token) }
    }

    fn expand_name(&mut self, name: Token) -> Option<Token> {
        let Some(id) = self.macros.get(name.name()) else { return Some(name) };
        if self.macros[id].form == Form::Unread {
            self.read_unread(id);
        }
        let definition = self.macros[id];
        match definition.form {
            _ if definition.is_active => Some(Token { flags: name.flags | flag::PAINTED, ..name }),
            Form::Object | Form::Unread => self.expand_object(name, id, definition),
            Form::Function if self.take_left_paren() => {
                if !definition.reads_arguments && self.skip_arguments(definition) {
                    return self.expand_object(name, id, definition);
                }
                self.expand_call(name, id, definition);
                None
            }
            Form::Function => Some(name),
            Form::Dynamic(dynamic) => self.expand_dynamic(name, dynamic),
            Form::Poisoned => {
                // A macro from before the pragma may still use the name.
                if self.sources.macro_trail(name.location).next().is_none() {
                    self.report_poisoned(name);
                }
                Some(Token { flags: name.flags | flag::PAINTED, ..name })
            }
        }
    }

    pub(super) fn report_poisoned(&mut self, name: Token) {
        let message = format!("attempt to use poisoned '{}'", self.names.text(name.name()));
        self.diagnostics.error(name.location, message);
    }

    /// Expands a macro whose replacement is just its body.
    #[inline]
    fn expand_object(&mut self, name: Token, id: MacroId, definition: Macro) -> Option<Token> {
        if !self.spend(definition.body.len as usize + 1, name.location) {
            return None;
        }
        let space = name.flags & flag::SPACE;
        if definition.body.len == 0 {
            self.pending.push(mark(0, space));
            return None;
        }
        let placement = self.place_expansion(name, definition);
        if let &[only] = definition.body.of(&self.macros.tokens)
            && !self.macros.may_expand(&only)
        {
            return Some(Token { flags: only.flags | space, ..placement.apply(only) });
        }
        if definition.pastes {
            let call = Call { name, definition, placement, arguments: 0, lacks_variadic: false };
            self.push_replacement(id, &call);
        } else {
            self.pending.push(mark(id.0, 0));
            let body = definition.body.of(&self.macros.tokens);
            self.pending.extend(body.iter().rev().map(|&token| placement.apply(token)));
            self.activate(id, space);
        }
        None
    }

    /// Follows the pushing of a replacement, whose first token takes the spacing of the name.
    #[inline]
    pub(super) fn activate(&mut self, id: MacroId, space: u16) {
        self.macros[id].is_active = true;
        if let Some(first) = self.pending.last_mut() {
            first.flags |= space;
        }
    }

    /// Finds locations for the tokens of one expansion.
    #[inline]
    fn place_expansion(&mut self, name: Token, definition: Macro) -> Placement {
        let start = self.lexer.location();
        if !self.sources.insert_expansion(start, name.location, definition.start..definition.end) {
            return Placement { base: name.location.0, mask: 0 };
        }
        self.lexer.relocate(Position(start.0 + (definition.end.0 - definition.start.0)));
        Placement { base: start.0, mask: u32::MAX }
    }

    /// As in gcc, the search for the parenthesis stops at a directive and at the end of a file.
    #[inline]
    fn take_left_paren(&mut self) -> bool {
        self.pass_marks();
        if self.pending.is_empty() {
            return self.lexer.take(TokenKind::LeftParen, &mut self.names);
        }
        self.pending.pop_if(|next| next.kind == TokenKind::LeftParen).is_some()
    }

    /// Passes over the arguments as text. Disabled assertions and traces hold much of a program.
    fn skip_arguments(&mut self, definition: Macro) -> bool {
        let commas = match (definition.parameters as usize, definition.is_variadic) {
            (0, _) => return false,
            (count, false) => count - 1..=count - 1,
            (count, true) => count.saturating_sub(2)..=usize::MAX,
        };
        self.pending.is_empty() && !self.lexer.in_directive() && self.lexer.skip_arguments(commas)
    }

    #[inline(never)]
    fn expand_call(&mut self, name: Token, id: MacroId, definition: Macro) {
        let (arguments, tokens) = (self.arguments.len(), self.argument_tokens.len());
        if let Some(lacks_variadic) = self.gather_arguments(name, definition)
            && self.spend(self.argument_tokens.len() - tokens + 1, name.location)
        {
            let placement = self.place_expansion(name, definition);
            let call = Call { name, definition, placement, arguments, lacks_variadic };
            self.push_replacement(id, &call);
        }
        self.arguments.truncate(arguments);
        self.argument_tokens.truncate(tokens);
    }

    /// Reads up to the closing parenthesis and pushes an argument for each parameter. Says
    /// whether the variadic one was left out, which is more than being empty.
    fn gather_arguments(&mut self, name: Token, definition: Macro) -> Option<bool> {
        let first = self.arguments.len();
        let wanted = definition.parameters as usize;
        let last_to_split = if definition.is_variadic { first + wanted - 1 } else { usize::MAX };
        let mut scan = Scan { start: self.argument_tokens.len(), depth: 0, has_macro: false };
        loop {
            self.gather_pending(&mut scan);
            if self.argument_tokens.len() > MAX_EXPANSION_TOKENS {
                self.refuse_expansion(name.location);
            } else if self.argument_tokens.len() >= WORK_BETWEEN_CHECKS {
                self.is_within_limits(0, name.location);
            }
            let mut token = self.next_raw();
            token.flags &= !flag::LINE_START;
            let is_inside = scan.passes(&mut token, &self.macros);
            match token.kind {
                _ if is_inside => {}
                TokenKind::RightParen => break,
                TokenKind::Comma if self.arguments.len() >= last_to_split => {}
                TokenKind::Comma => {
                    self.close_argument(&mut scan);
                    continue;
                }
                _ => {
                    let text = self.names.text(name.name());
                    let message = format!("unterminated argument list invoking macro '{text}'");
                    self.diagnostics.error(name.location, message);
                    return None;
                }
            }
            self.argument_tokens.push(token);
        }
        let is_last_empty = scan.start == self.argument_tokens.len();
        self.close_argument(&mut scan);
        let given = self.arguments.len() - first;
        let has_none = given == 1 && is_last_empty;
        if given == wanted || (wanted == 0 && has_none) {
            return Some(has_none && !self.options.dialect.is_strict);
        }
        if definition.is_variadic && given + 1 == wanted {
            self.close_argument(&mut scan);
            return Some(true);
        }
        self.report_argument_count(name, definition, given);
        None
    }

    /// Takes as much of an argument as lies on top of `pending`, in one go.
    #[inline(always)]
    fn gather_pending(&mut self, scan: &mut Scan) {
        let stop = self.pending.iter_mut().rposition(|token| !scan.passes(token, &self.macros));
        let start = stop.map_or(0, |last| last + 1);
        self.argument_tokens.extend(self.pending[start..].iter().rev());
        self.pending.truncate(start);
    }

    #[inline(always)]
    fn close_argument(&mut self, scan: &mut Scan) {
        let raw = Span::from(scan.start..self.argument_tokens.len());
        let mut space = 0;
        if let Some(first) = self.argument_tokens.get_mut(scan.start) {
            space = first.flags & flag::SPACE;
            first.flags &= !flag::SPACE;
        }
        self.arguments.push(Argument { raw, expanded: (!scan.has_macro).then_some(raw), space });
        *scan = Scan { start: self.argument_tokens.len(), depth: 0, has_macro: false };
    }

    #[cold]
    fn report_argument_count(&mut self, name: Token, definition: Macro, given: usize) {
        let wanted = definition.parameters as usize - usize::from(definition.is_variadic);
        let text = self.names.text(name.name());
        let problem = if given < wanted { "too few" } else { "too many" };
        let bound = if definition.is_variadic { "at least " } else { "" };
        let counts = format!("it takes {bound}{wanted}, and got {given}");
        let message = format!("{problem} arguments to macro '{text}': {counts}");
        self.diagnostics.error(name.location, message);
        self.diagnostics.note(definition.start, format!("'{text}' is defined here"));
    }

    /// The argument with its macros expanded, as if it were the rest of the file.
    #[inline(always)]
    pub(super) fn expanded_argument(&mut self, index: usize) -> Span {
        self.arguments[index].expanded.unwrap_or_else(|| self.expand_argument(index))
    }

    #[inline(never)]
    fn expand_argument(&mut self, index: usize) -> Span {
        let raw = self.arguments[index].raw;
        let location = self.argument_tokens[raw.start as usize].location;
        let expanded = self.nested(location, |this| this.expand_alone(raw));
        *self.arguments[index].expanded.insert(expanded.unwrap_or(raw))
    }

    /// Expands some of `argument_tokens` onto their end.
    fn expand_alone(&mut self, raw: Span) -> Span {
        let (floor, start) = (self.pending.len(), self.argument_tokens.len());
        self.pending.push(self.end());
        self.pending.extend(raw.of(&self.argument_tokens).iter().rev());
        loop {
            move_plain_tokens(&mut self.pending, &mut self.argument_tokens, &self.macros);
            let token = self.next_raw();
            if token.kind != TokenKind::End {
                if let Some(token) = self.expand(token) {
                    self.argument_tokens.push(token);
                }
                continue;
            }
            if token.flags & flag::SPACE != 0 {
                self.argument_tokens.push(mark(0, flag::SPACE));
            }
            self.pending.truncate(floor);
            return Span::from(start..self.argument_tokens.len());
        }
    }
}
