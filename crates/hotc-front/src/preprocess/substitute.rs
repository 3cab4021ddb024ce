//! Builds a macro's replacement: arguments for parameters, `#`, `##` and `__VA_OPT__`.
//!
//! The replacement is written forwards on top of `pending` and then reversed in place. An empty
//! operand leaves a mark, which is the standard's placemarker and needs no removing.

use std::ops::Range;

use hotc_ir::{Position, Span};

use super::macros::{Macro, MacroId};
use super::{Preprocessor, mark, spell};
use crate::lexer;
use crate::source::PADDING;
use crate::token::{Token, TokenKind, flag};

/// One use of a macro.
pub struct Call {
    pub name: Token,
    pub definition: Macro,
    pub placement: Placement,
    /// The index of its first argument.
    pub arguments: usize,
    pub lacks_variadic: bool,
}

/// Gives the tokens of a body their locations in one expansion.
#[derive(Clone, Copy)]
pub struct Placement {
    pub base: u32,
    /// Zero puts them all at `base`.
    pub mask: u32,
}

impl Placement {
    #[inline(always)]
    pub fn apply(self, token: Token) -> Token {
        Token { location: Position(self.base + (token.location.0 & self.mask)), ..token }
    }
}

impl Call {
    fn is_variadic_parameter(&self, item: Token) -> bool {
        self.definition.is_variadic
            && item.flags & (flag::PARAMETER | flag::STRINGIFY) == flag::PARAMETER
            && item.value + 1 == self.definition.parameters
    }
}

const OPERATORS: u16 = flag::PARAMETER | flag::VA_OPT | flag::PASTE | flag::UNEXPANDED;

impl Preprocessor<'_> {
    pub(super) fn push_replacement(&mut self, id: MacroId, call: &Call) {
        self.pending.push(mark(id.0, 0));
        let start = self.pending.len();
        if self.spend(call.definition.body.len as usize, call.name.location) {
            self.substitute(call, call.definition.body.range());
        }
        self.pending[start..].reverse();
        self.activate(id, call.name.flags & flag::SPACE);
    }

    fn substitute(&mut self, call: &Call, mut items: Range<usize>) {
        loop {
            let body = &self.macros.tokens[items.clone()];
            let plain = body.iter().take_while(|item| item.flags & OPERATORS == 0).count();
            let placement = call.placement;
            self.pending.extend(body[..plain].iter().map(|&item| placement.apply(item)));
            let Some(index) = items.nth(plain) else { return };
            let item = placement.apply(body[plain]);
            let start = self.pending.len();
            if item.flags & flag::PARAMETER != 0 {
                self.push_argument(call, item);
            } else if item.flags & flag::VA_OPT != 0 {
                items.start += item.value as usize;
                if self.has_variadic_tokens(call) {
                    self.substitute(call, index + 1..items.start);
                }
            } else {
                self.pending.push(Token { flags: item.flags & !OPERATORS, ..item });
            }
            if self.diagnostics.is_fatal() {
                return;
            }
            if item.flags & flag::STRINGIFY != 0 {
                self.stringify(start, item);
            } else if self.pending.len() == start {
                self.pending.push(mark(0, 0));
            }
            if item.flags & flag::PASTE == 0 {
                self.pending[start].flags |= item.flags & flag::SPACE;
            } else if call.is_variadic_parameter(item)
                && self.pending[start - 1].kind == TokenKind::Comma
            {
                // GNU's `, ## __VA_ARGS__` pastes nothing, and may drop the comma.
                self.pending[start].flags |=
                    self.arguments[call.arguments + item.value as usize].space;
                if call.lacks_variadic {
                    self.pending.remove(start - 1);
                }
            } else {
                self.paste(start, item);
            }
        }
    }

    #[inline]
    fn push_argument(&mut self, call: &Call, item: Token) {
        let index = call.arguments + item.value as usize;
        let tokens: Span = match item.flags & (flag::UNEXPANDED | flag::STRINGIFY) {
            0 => self.expanded_argument(index),
            _ => self.arguments[index].raw,
        };
        if self.spend(tokens.len as usize, call.name.location) {
            match tokens.of(&self.argument_tokens) {
                &[only] => self.pending.push(only),
                tokens => self.pending.extend_from_slice(tokens),
            }
        }
    }

    fn has_variadic_tokens(&mut self, call: &Call) -> bool {
        let last = call.arguments + call.definition.parameters as usize - 1;
        let tokens = self.expanded_argument(last).of(&self.argument_tokens);
        tokens.iter().any(|token| token.kind != TokenKind::End)
    }

    /// Replaces the pending tokens from `start` on with a string that spells them.
    #[inline(never)]
    fn stringify(&mut self, start: usize, item: Token) {
        let size = self.pending[start..].iter().map(|&token| spell::weight(token, &self.names));
        if !self.spend(size.sum(), item.location) {
            self.pending.truncate(start);
        }
        self.spelling.clear();
        spell::write_string(&self.pending[start..], &self.names, &mut self.spelling);
        self.pending.truncate(start);
        let name = self.names.intern(&self.spelling);
        self.pending.push(Token::new(TokenKind::String, name.0, item.location));
    }

    /// Joins the pending token at `index` to the one before it.
    #[inline(never)]
    fn paste(&mut self, index: usize, item: Token) {
        let (left, right) = (self.pending[index - 1], self.pending[index]);
        let joined = if right.kind == TokenKind::End {
            left
        } else if left.kind == TokenKind::End {
            Token { flags: right.flags | (left.flags & flag::SPACE), ..right }
        } else {
            self.spelling.clear();
            spell::write_token(left, &self.names, &mut self.spelling);
            let middle = self.spelling.len();
            spell::write_token(right, &self.names, &mut self.spelling);
            let len = self.spelling.len();
            self.spend(len / spell::BYTES_PER_TOKEN, item.location);
            self.spelling.extend_from_slice(&[0; PADDING]);
            let (kind, token_len) = lexer::measure(&self.spelling, self.syntax);
            if token_len != len {
                let [left, right] = [0..middle, middle..len]
                    .map(|part| String::from_utf8_lossy(&self.spelling[part]));
                let message = format!("pasting '{left}' and '{right}' does not give a valid token");
                return self.diagnostics.error(item.location, message);
            }
            let token = lexer::token_for(kind, &self.spelling[..len], &mut self.names);
            let flags = token.flags | (left.flags & flag::SPACE);
            Token { flags, location: item.location, ..token }
        };
        self.pending[index - 1] = joined;
        self.pending.remove(index);
    }
}
