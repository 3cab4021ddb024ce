//! Tokens back to text.

use std::io::Write;

use crate::names::Names;
use crate::token::{Token, TokenKind, flag};

/// How many bytes of spelling count as one token toward the limits on expansion.
pub const BYTES_PER_TOKEN: usize = 4;

pub fn write_token(token: Token, names: &Names, out: &mut Vec<u8>) {
    use TokenKind::*;
    let punctuation = match (token.kind, token.flags & flag::DIGRAPH != 0) {
        _ if has_name(token) => return out.extend_from_slice(names.bytes(token.name())),
        (SmallInteger, _) => return write!(out, "{}", token.value).unwrap_or(()),
        (LeftBracket, true) => "<:",
        (RightBracket, true) => ":>",
        (LeftBrace, true) => "<%",
        (RightBrace, true) => "%>",
        (Hash, true) => "%:",
        (HashHash, true) => "%:%:",
        (kind, _) => kind.spelling(),
    };
    out.extend_from_slice(punctuation.as_bytes());
}

/// What spelling the token out costs, in tokens.
pub fn weight(token: Token, names: &Names) -> usize {
    if has_name(token) { names.bytes(token.name()).len() / BYTES_PER_TOKEN } else { 0 }
}

fn has_name(token: Token) -> bool {
    use TokenKind::*;
    matches!(token.kind, Identifier | Number | Character | String | Stray)
}

/// The tokens with one space wherever they had any.
pub fn text(tokens: &[Token], names: &Names) -> Vec<u8> {
    let mut out = Vec::new();
    for_each_spaced(tokens, &mut out, |token, out| write_token(token, names, out));
    out
}

/// The string literal that `#` makes of the tokens.
pub fn write_string(tokens: &[Token], names: &Names, out: &mut Vec<u8>) {
    out.push(b'"');
    for_each_spaced(tokens, out, |token, out| match token.kind {
        TokenKind::String | TokenKind::Character => write_escaped(names.bytes(token.name()), out),
        _ => write_token(token, names, out),
    });
    // As in gcc, a last lone backslash is dropped, since it would escape the quote.
    if out.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
        out.pop();
    }
    out.push(b'"');
}

/// A string literal whose value is `bytes`.
pub fn quoted(bytes: &[u8]) -> Vec<u8> {
    let mut out = vec![b'"'];
    write_escaped(bytes, &mut out);
    out.push(b'"');
    out
}

fn write_escaped(bytes: &[u8], out: &mut Vec<u8>) {
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            _ => out.push(byte),
        }
    }
}

fn for_each_spaced(tokens: &[Token], out: &mut Vec<u8>, write: impl Fn(Token, &mut Vec<u8>)) {
    let (start, mut has_space) = (out.len(), false);
    for &token in tokens {
        has_space |= token.flags & flag::SPACE != 0;
        if token.kind != TokenKind::End {
            if std::mem::take(&mut has_space) && out.len() > start {
                out.push(b' ');
            }
            write(token, out);
        }
    }
}
