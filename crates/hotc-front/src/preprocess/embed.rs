//! `#embed` and `__has_embed`. A resource's bytes become tokens a few at a time.

use super::include::HeaderName;
use super::{MAX_EMBED_BYTES, Preprocessor, mark};
use crate::token::{Token, TokenKind};

/// The value of the mark that stands for the bytes that are not yet tokens.
pub const MORE_BYTES: u32 = u32::MAX;

const BYTES_AT_A_TIME: usize = 256;

#[derive(Default)]
pub struct Embedded {
    bytes: Vec<u8>,
    taken: usize,
}

#[derive(Default)]
struct Parameters {
    limit: Option<usize>,
    prefix: Option<Vec<Token>>,
    suffix: Option<Vec<Token>>,
    if_empty: Option<Vec<Token>>,
    unknown: Option<(Token, String)>,
}

impl Preprocessor<'_> {
    pub(super) fn embed_directive(&mut self) {
        let operands = self.embed_operands(TokenKind::End);
        self.leave_directive();
        let Some((name, parameters)) = operands else { return };
        if let Some((token, text)) = parameters.unknown {
            let message = format!("unknown #embed parameter '{text}'");
            return self.diagnostics.error(token.location, message);
        }
        let limit = parameters.limit.unwrap_or(usize::MAX).min(MAX_EMBED_BYTES + 1);
        let bytes = match self.find_resource(&name, limit) {
            Ok(Some(bytes)) if bytes.len() <= MAX_EMBED_BYTES => bytes,
            Ok(Some(_)) => {
                let message = format!("#embed of more than {MAX_EMBED_BYTES} bytes");
                return self.diagnostics.fatal(name.location, message);
            }
            failure => return self.diagnostics.fatal(name.location, name.failure(failure.err())),
        };
        let reversed = |tokens: Option<Vec<Token>>| tokens.into_iter().flatten().rev();
        if bytes.is_empty() {
            return self.pending.extend(reversed(parameters.if_empty));
        }
        self.pending.extend(reversed(parameters.suffix));
        self.pending.push(Token { location: name.location, ..mark(MORE_BYTES, 0) });
        self.pending.extend(reversed(parameters.prefix));
        self.embedded = Embedded { bytes, taken: 0 };
    }

    /// Reads past the closing parenthesis. Gives one of the `__STDC_EMBED_…__` values.
    pub(super) fn has_embed(&mut self) -> Option<u32> {
        let (name, parameters) = self.embed_operands(TokenKind::RightParen)?;
        Some(match self.find_resource(&name, parameters.limit.unwrap_or(1).min(1)) {
            Ok(Some(bytes)) if parameters.unknown.is_none() => 1 + u32::from(bytes.is_empty()),
            _ => 0,
        })
    }

    #[cold]
    pub(super) fn push_embedded_bytes(&mut self, mark: Token) {
        let Embedded { bytes, taken } = &mut self.embedded;
        let (start, end) = (*taken, bytes.len().min(*taken + BYTES_AT_A_TIME));
        *taken = end;
        if end < bytes.len() {
            self.pending.push(mark);
        }
        for index in (start..end).rev() {
            let byte = bytes[index].into();
            self.pending.push(Token::new(TokenKind::SmallInteger, byte, mark.location));
            if index > 0 {
                self.pending.push(Token::new(TokenKind::Comma, 0, mark.location));
            }
        }
    }

    fn find_resource(
        &mut self,
        name: &HeaderName,
        limit: usize,
    ) -> std::io::Result<Option<Vec<u8>>> {
        let includer = self.current_path();
        self.headers.find_bytes(&name.request(includer.as_deref()), limit, &mut self.sources)
    }

    fn embed_operands(&mut self, end: TokenKind) -> Option<(HeaderName, Parameters)> {
        let header = self.header_name()?;
        let mut parameters = Parameters::default();
        let mut next = self.next_expanded();
        while next.kind != end {
            let first = next;
            let name;
            (name, next) = self.scoped_name(first)?;
            let is_known = matches!(&name[..], "limit" | "prefix" | "suffix" | "if_empty");
            if !is_known {
                parameters.unknown.get_or_insert((first, name.clone()));
            }
            if next.kind != TokenKind::LeftParen {
                if is_known {
                    self.diagnostics.error(next.location, format!("expected '(' after '{name}'"));
                    return None;
                }
                continue;
            }
            let is_repeated = match &name[..] {
                "limit" => parameters.limit.replace(self.embed_limit(first)?).is_some(),
                "prefix" => parameters.prefix.replace(self.balanced_tokens(next)?).is_some(),
                "suffix" => parameters.suffix.replace(self.balanced_tokens(next)?).is_some(),
                "if_empty" => parameters.if_empty.replace(self.balanced_tokens(next)?).is_some(),
                _ => self.balanced_tokens(next).map(|_| false)?,
            };
            if is_repeated {
                let message = format!("duplicate #embed parameter '{name}'");
                self.diagnostics.error(first.location, message);
                return None;
            }
            next = self.next_expanded();
        }
        Some((header, parameters))
    }

    fn embed_limit(&mut self, name: Token) -> Option<usize> {
        let value = self.expression_until(TokenKind::RightParen)?;
        if value.bits < 0 && !value.is_unsigned {
            self.diagnostics.error(name.location, "the limit of #embed is negative");
            return None;
        }
        Some(usize::try_from(value.bits as u64).unwrap_or(usize::MAX))
    }

    /// The expanded tokens up to the parenthesis that closes `open`.
    fn balanced_tokens(&mut self, open: Token) -> Option<Vec<Token>> {
        let (mut tokens, mut depth) = (Vec::new(), 0usize);
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth == 0 => return Some(tokens),
                TokenKind::RightParen => depth -= 1,
                TokenKind::End => {
                    self.diagnostics.error(open.location, "this '(' is not closed");
                    return None;
                }
                _ => {}
            }
            tokens.push(token);
        }
    }
}
