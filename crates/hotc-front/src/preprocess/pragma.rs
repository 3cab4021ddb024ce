//! `#pragma` and `_Pragma`. One that hotc does not know is ignored, unless that would change
//! what the program means.

use std::sync::Arc;

use super::macros::{Form, Macro, MacroId};
use super::{Preprocessor, spell};
use crate::lexer::Lexer;
use crate::literal::{self, Number};
use crate::names::Name;
use crate::options::WarningLevel;
use crate::source::Text;
use crate::token::{Location, Token, TokenKind, flag};

#[derive(Clone, Default)]
pub struct Pragmas {
    /// For `-E`: a pragma that is meant for the compiler comes out as one token of text.
    pub are_printed: bool,
    packing: u32,
    /// Each with its label.
    pushed_packings: Vec<(Option<Name>, u32)>,
    pushed_macros: Vec<(Name, Option<MacroId>)>,
}

impl Preprocessor<'_> {
    pub(super) fn pragma_directive(&mut self, name: Token) {
        let tokens = self.rest_of_line();
        self.leave_directive();
        let token = self.pragma(&tokens, name.location);
        self.pending.extend(token);
    }

    pub(super) fn pragma_operator(&mut self, name: Token) -> Option<Token> {
        let mut operand = name;
        for kind in [TokenKind::LeftParen, TokenKind::String, TokenKind::RightParen] {
            let token = self.next_expanded();
            self.require(token, kind, name)?;
            if kind == TokenKind::String {
                operand = token;
            }
        }
        self.spend(spell::weight(operand, &self.names), name.location);
        let text = Arc::new(Text::new(destringize(self.names.bytes(operand.name()))));
        let mut lexer = Lexer::new(text, 0, Location::default(), self.syntax);
        let tokens: Vec<Token> = std::iter::repeat_with(|| lexer.next(&mut self.names))
            .take_while(|token| token.kind != TokenKind::End)
            .map(|token| Token { location: name.location, ..token })
            .collect();
        self.pragma(&tokens, name.location)
    }

    /// Obeys a pragma, and returns the token that tells the parser of it.
    fn pragma(&mut self, tokens: &[Token], location: Location) -> Option<Token> {
        let word = |index: usize| tokens.get(index).map(|&it| self.shown(it)).unwrap_or_default();
        match (&word(0)[..], &word(1)[..]) {
            ("once", _) => self.headers.set_once_only(self.file.id?),
            ("push_macro", _) => {
                let name = self.quoted_macro_name(tokens)?;
                self.pragmas.pushed_macros.push((name, self.macros.get(name)));
            }
            ("pop_macro", _) => {
                let name = self.quoted_macro_name(tokens)?;
                let pushed = &mut self.pragmas.pushed_macros;
                let index = pushed.iter().rposition(|&(other, _)| other == name)?;
                self.macros.set(name, pushed.remove(index).1);
            }
            ("GCC", "poison") => self.poison(&tokens[2..]),
            ("GCC", "system_header") if self.includers.is_empty() => {
                self.ignore_pragma(location, "#pragma system_header is ignored outside a header");
            }
            ("GCC", "system_header") => {
                self.file.origin.is_system = true;
                self.begin_segment();
            }
            ("GCC", "error") => {
                let message = self.pragma_message(tokens);
                self.diagnostics.error(location, message);
            }
            ("GCC", "warning") => {
                let message = self.pragma_message(tokens);
                self.diagnostics.warning("cpp", location, message);
            }
            _ if self.pragmas.are_printed => {
                let text = [b"#pragma ", &spell::text(tokens, &self.names)[..]].concat();
                let token = Token::new(TokenKind::Stray, self.names.intern(&text).0, location);
                return Some(Token { flags: flag::PRAGMA, ..token });
            }
            ("GCC", "diagnostic") => self.diagnostic_pragma(&tokens[2..], location),
            ("message", _) => {
                let message = format!("#pragma message: {}", self.pragma_message(tokens));
                self.diagnostics.remark(location, message);
            }
            ("pack", _) => return self.pack(&tokens[1..], location),
            ("weak", _) => match tokens[1..] {
                [name @ Token { kind: TokenKind::Identifier, .. }] => {
                    return Some(Token::new(TokenKind::PragmaWeak, name.value, name.location));
                }
                [_, Token { kind: TokenKind::Equal, .. }, _] => {
                    self.diagnostics.error(location, "#pragma weak with an alias is not supported");
                    self.diagnostics.help("declare it with __attribute__((weak, alias(\"name\")))");
                }
                _ => self.ignore_pragma(location, "malformed #pragma weak is ignored"),
            },
            (name @ "redefine_extname", _) | (name @ "scalar_storage_order", "big") => {
                self.diagnostics.error(location, format!("#pragma {name} is not supported"));
            }
            _ => {}
        }
        None
    }

    fn ignore_pragma(&mut self, location: Location, message: &str) {
        self.diagnostics.warning("pragmas", location, message);
    }

    /// The operand of `push_macro("NAME")`.
    fn quoted_macro_name(&mut self, tokens: &[Token]) -> Option<Name> {
        if let [_, open, name, close] = *tokens
            && (open.kind, close.kind) == (TokenKind::LeftParen, TokenKind::RightParen)
            && let Some(name) = self.plain_string(name)
        {
            return Some(self.names.intern(&name));
        }
        let message = format!("expected (\"NAME\") after #pragma {}", self.shown(tokens[0]));
        self.diagnostics.error(tokens[0].location, message);
        None
    }

    /// The strings among the tokens, joined.
    fn pragma_message(&self, tokens: &[Token]) -> String {
        let strings = tokens.iter().filter_map(|&token| self.plain_string(token));
        String::from_utf8_lossy(&strings.flatten().collect::<Vec<u8>>()).into_owned()
    }

    fn poison(&mut self, names: &[Token]) {
        for name in names {
            if name.kind != TokenKind::Identifier {
                return self.diagnostics.error(name.location, "only identifiers can be poisoned");
            }
            self.macros.define(name.name(), Macro { form: Form::Poisoned, ..Macro::default() });
        }
    }

    fn diagnostic_pragma(&mut self, tokens: &[Token], location: Location) {
        let action = tokens.first().map(|&token| self.shown(token)).unwrap_or_default();
        let level = match &action[..] {
            "push" => return self.diagnostics.push_levels(),
            "pop" => return self.diagnostics.pop_levels(location),
            "ignored" => Some(WarningLevel::Off),
            "warning" => Some(WarningLevel::Warning),
            "error" => Some(WarningLevel::Error),
            _ => None,
        };
        let option = tokens.get(1).and_then(|&token| self.plain_string(token));
        match (level, option.as_deref().and_then(|option| option.strip_prefix(b"-W"))) {
            (Some(level), Some(warning)) => self.diagnostics.set_level(location, warning, level),
            _ => self.ignore_pragma(location, "malformed #pragma GCC diagnostic is ignored"),
        }
    }

    fn pack(&mut self, tokens: &[Token], location: Location) -> Option<Token> {
        if let Err(problem) = self.change_packing(tokens) {
            self.ignore_pragma(location, problem);
            return None;
        }
        Some(Token::new(TokenKind::PragmaPack, self.pragmas.packing, location))
    }

    /// `()`, `(N)`, `(push[, label][, N])` or `(pop[, label])`. As in gcc, macros do not expand.
    fn change_packing(&mut self, tokens: &[Token]) -> Result<(), &'static str> {
        const MALFORMED: &str = "malformed #pragma pack is ignored";
        let inside = match tokens {
            [open, inside @ .., close]
                if (open.kind, close.kind) == (TokenKind::LeftParen, TokenKind::RightParen) =>
            {
                inside
            }
            _ => return Err(MALFORMED),
        };
        let (mut action, mut label, mut limit) = (None, None, inside.is_empty().then_some(0));
        let parts =
            inside.split(|token| token.kind == TokenKind::Comma).filter(|_| !inside.is_empty());
        for (index, part) in parts.enumerate() {
            let &[token] = part else { return Err(MALFORMED) };
            match token.kind {
                TokenKind::Identifier if index == 0 => action = Some(self.shown(token)),
                TokenKind::Identifier if label.is_none() => label = Some(token.name()),
                TokenKind::SmallInteger | TokenKind::Number if limit.is_none() => {
                    limit = match literal::parse_number(self.shown(token).as_bytes()) {
                        Ok(Number::Integer { value: value @ (0 | 1 | 2 | 4 | 8 | 16), .. }) => {
                            Some(value as u32)
                        }
                        _ => return Err("#pragma pack is ignored: it takes 1, 2, 4, 8 or 16"),
                    };
                }
                _ => return Err(MALFORMED),
            }
        }
        let Pragmas { packing, pushed_packings: pushed, .. } = &mut self.pragmas;
        match (action.as_deref(), limit) {
            (None, _) if label.is_none() => {}
            (Some("push"), _) => pushed.push((label, *packing)),
            (Some("pop"), None) => {
                let labelled = label.and_then(|_| pushed.iter().rposition(|it| it.0 == label));
                pushed.truncate(labelled.map_or(pushed.len(), |index| index + 1));
                *packing = pushed.pop().ok_or("#pragma pack(pop) has no matching push")?.1;
            }
            _ => return Err(MALFORMED),
        }
        *packing = limit.unwrap_or(*packing);
        Ok(())
    }
}

/// The text between a string's quotes, with `\"` and `\\` undone.
fn destringize(spelling: &[u8]) -> Vec<u8> {
    let inside = spelling[..spelling.len() - 1].iter().skip_while(|&&byte| byte != b'"').skip(1);
    let mut bytes = inside.copied().peekable();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\'));
        text.push(escaped.unwrap_or(byte));
    }
    text
}
