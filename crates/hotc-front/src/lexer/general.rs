//! The whole token grammar, for what the lexer's inline cases leave, and for `##`.

use std::borrow::Cow;

use super::{Syntax, is_word_byte, skip, vector};
use crate::literal::universal_character;
use crate::names::Names;
use crate::source::PADDING;
use crate::token::{Location, Token, TokenKind, flag};

/// How far past a token the grammar may look to see that it has ended: one `\UXXXXXXXX`.
const LOOKAHEAD: usize = 10;

/// The token at `start`, with no location, and its end.
#[inline(never)]
pub fn scan(text: &[u8], start: usize, syntax: Syntax, names: &mut Names) -> (Token, usize) {
    let (kind, len) = measure(&text[start..], syntax);
    let end = start + len;
    // A splice inside a literal makes it look unterminated.
    let is_whole = matches!(kind, TokenKind::String | TokenKind::Character);
    if is_whole || !text[end..end + 4].contains(&b'\\') && kind != TokenKind::Stray {
        return (token_for(kind, &text[start..end], names), end);
    }
    let mut reach = 4 * LOOKAHEAD;
    loop {
        let line = || skip::logical_line(text, start);
        let mut joined: Vec<u8> = line().take(reach).map(|(_, byte)| byte).collect();
        let is_whole_line = joined.len() < reach;
        joined.resize(joined.len() + PADDING, 0);
        let (kind, len) = measure(&joined, syntax);
        if is_whole_line || len + LOOKAHEAD < reach {
            let end = line().take(len).last().map_or(start, |(offset, _)| offset) + 1;
            return (token_for(kind, &joined[..len], names), end);
        }
        reach *= 4;
    }
}

/// The kind and length of the token that starts `text`, which is padded and has no splices.
pub fn measure(text: &[u8], syntax: Syntax) -> (TokenKind, usize) {
    use TokenKind::*;
    let has_digraphs = !syntax.is_strict_c89;
    match *vector::window::<4>(text, 0) {
        [b'"' | b'\'', ..] => literal(text, 0),
        [b'L', b'"' | b'\'', ..] => literal(text, 1),
        [b'u' | b'U', b'"' | b'\'', ..] if syntax.has_utf_literals => literal(text, 1),
        [b'u', b'8', b'"', _] if syntax.has_utf_literals => literal(text, 2),
        [b'u', b'8', b'\'', _] if syntax.has_c23_literals => literal(text, 2),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Number, number_len(text, syntax)),
        [b'%', b':', b'%', b':'] if has_digraphs => (HashHash, 4),
        [b'%', b':', ..] if has_digraphs => (Hash, 2),
        [b'<', b':', ..] if has_digraphs => (LeftBracket, 2),
        [b':', b'>', ..] if has_digraphs => (RightBracket, 2),
        [b'<', b'%', ..] if has_digraphs => (LeftBrace, 2),
        [b'%', b'>', ..] if has_digraphs => (RightBrace, 2),
        [first, second, third, _] => {
            let mut len = vector::long_word_len(text);
            while let Some(more) = word_character_len(&text[len..]) {
                len += more;
            }
            match len {
                0 if first.is_ascii() => punctuator([first, second, third]),
                0 => (Stray, utf8_character(text).map_or(1, char::len_utf8)),
                _ => (Identifier, len),
            }
        }
    }
}

/// Makes the token, with no location, that [`measure`] found.
pub fn token_for(mut kind: TokenKind, spelling: &[u8], names: &mut Names) -> Token {
    let (mut flags, mut value) = (0, 0);
    match kind {
        TokenKind::Number if let Some(number) = small_integer(spelling) => {
            (kind, value) = (TokenKind::SmallInteger, number);
        }
        TokenKind::Identifier => value = names.intern(&with_utf8_for_escapes(spelling)).0,
        TokenKind::Number | TokenKind::String | TokenKind::Character | TokenKind::Stray => {
            value = names.intern(spelling).0;
        }
        _ if spelling.len() != kind.spelling().len() => flags = flag::DIGRAPH,
        _ => {}
    }
    Token { kind, flags, value, location: Location::default() }
}

fn small_integer(spelling: &[u8]) -> Option<u32> {
    if spelling.len() > 1 && spelling[0] == b'0' {
        return None;
    }
    let value = spelling.iter().try_fold(0i32, |value, &byte| {
        value.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)? as i32)
    });
    value.map(|value| value as u32)
}

/// As in gcc, an unterminated literal is one stray token up to the end of the line.
fn literal(text: &[u8], open: usize) -> (TokenKind, usize) {
    let quote = text[open];
    let mut at = open + 1;
    loop {
        at = vector::find(text, at, [quote, b'\\', b'\n', 0]);
        match text[at] {
            b'"' => return (TokenKind::String, at + 1),
            b'\'' => return (TokenKind::Character, at + 1),
            byte if byte == b'\n' || skip::is_end(text, at) => return (TokenKind::Stray, at),
            b'\\' if text[at + 1] == quote || text[at + 1] == b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn number_len(text: &[u8], syntax: Syntax) -> usize {
    let mut len = 1;
    loop {
        len += match *vector::window::<2>(text, len) {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] => 2,
            [b'.', _] => 1,
            [b'\'', next] if syntax.has_c23_literals && is_word_byte(next) => 2,
            _ => match word_character_len(&text[len..]) {
                Some(more) => more,
                None => return len,
            },
        };
    }
}

/// The length of the character that starts `text`, if an identifier may have it.
#[inline]
fn word_character_len(text: &[u8]) -> Option<usize> {
    let (character, len) = match text[0] {
        byte if is_word_byte(byte) => return Some(1),
        b'\\' if matches!(text[1], b'u' | b'U') => universal_character(text).ok()?,
        0x80.. => utf8_character(text).map(|character| (character, character.len_utf8()))?,
        _ => return None,
    };
    is_identifier_character(character).then_some(len)
}

fn utf8_character(text: &[u8]) -> Option<char> {
    text[..4].utf8_chunks().next()?.valid().chars().next()
}

/// C11 annex D.1, and the dollar sign.
fn is_identifier_character(character: char) -> bool {
    match u32::from(character) {
        0x24 | 0xa8 | 0xaa | 0xad | 0xaf | 0xb2..=0xb5 | 0xb7..=0xba | 0xbc..=0xbe => true,
        0xd7 | 0xf7 | 0x1680 | 0x180e => false,
        0xc0..=0x1fff | 0x200b..=0x200d | 0x202a..=0x202e | 0x203f..=0x2040 | 0x2054 => true,
        0x2060..=0x218f | 0x2460..=0x24ff | 0x2776..=0x2793 | 0x2c00..=0x2dff => true,
        0x2e80..=0x2fff | 0x3004..=0x3007 | 0x3021..=0x302f | 0x3031..=0xd7ff => true,
        0xf900..=0xfd3d | 0xfd40..=0xfdcf | 0xfdf0..=0xfe44 | 0xfe47..=0xfffd => true,
        value @ 0x1_0000..=0xe_fffd => value & 0xffff <= 0xfffd,
        _ => false,
    }
}

fn with_utf8_for_escapes(mut spelling: &[u8]) -> Cow<'_, [u8]> {
    let mut decoded = Vec::new();
    while let Some(escape) = memchr::memchr(b'\\', spelling)
        && let Ok((character, len)) = universal_character(&spelling[escape..])
    {
        decoded.extend_from_slice(&spelling[..escape]);
        decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        spelling = &spelling[escape + len..];
    }
    if decoded.is_empty() {
        return spelling.into();
    }
    decoded.extend_from_slice(spelling);
    decoded.into()
}

/// The longest punctuator that is not a digraph, and its length.
pub const fn punctuator(bytes: [u8; 3]) -> (TokenKind, usize) {
    use TokenKind::*;
    match bytes {
        [b'.', b'.', b'.'] => (Ellipsis, 3),
        [b'<', b'<', b'='] => (ShiftLeftEqual, 3),
        [b'>', b'>', b'='] => (ShiftRightEqual, 3),
        [b'-', b'>', _] => (Arrow, 2),
        [b'+', b'+', _] => (PlusPlus, 2),
        [b'-', b'-', _] => (MinusMinus, 2),
        [b'<', b'<', _] => (ShiftLeft, 2),
        [b'>', b'>', _] => (ShiftRight, 2),
        [b'&', b'&', _] => (AmpAmp, 2),
        [b'|', b'|', _] => (PipePipe, 2),
        [b'#', b'#', _] => (HashHash, 2),
        [b'<', b'=', _] => (LessEqual, 2),
        [b'>', b'=', _] => (GreaterEqual, 2),
        [b'=', b'=', _] => (EqualEqual, 2),
        [b'!', b'=', _] => (BangEqual, 2),
        [b'+', b'=', _] => (PlusEqual, 2),
        [b'-', b'=', _] => (MinusEqual, 2),
        [b'*', b'=', _] => (StarEqual, 2),
        [b'/', b'=', _] => (SlashEqual, 2),
        [b'%', b'=', _] => (PercentEqual, 2),
        [b'&', b'=', _] => (AmpEqual, 2),
        [b'|', b'=', _] => (PipeEqual, 2),
        [b'^', b'=', _] => (CaretEqual, 2),
        [b'(', ..] => (LeftParen, 1),
        [b')', ..] => (RightParen, 1),
        [b'[', ..] => (LeftBracket, 1),
        [b']', ..] => (RightBracket, 1),
        [b'{', ..] => (LeftBrace, 1),
        [b'}', ..] => (RightBrace, 1),
        [b'.', ..] => (Dot, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b':', ..] => (Colon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'!', ..] => (Bang, 1),
        [b'+', ..] => (Plus, 1),
        [b'-', ..] => (Minus, 1),
        [b'*', ..] => (Star, 1),
        [b'/', ..] => (Slash, 1),
        [b'%', ..] => (Percent, 1),
        [b'&', ..] => (Amp, 1),
        [b'|', ..] => (Pipe, 1),
        [b'^', ..] => (Caret, 1),
        [b'<', ..] => (Less, 1),
        [b'>', ..] => (Greater, 1),
        [b'=', ..] => (Equal, 1),
        [b'#', ..] => (Hash, 1),
        _ => (Stray, 1),
    }
}
