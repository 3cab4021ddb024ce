//! Changes to C source, from those that keep it valid to those that make it noise.

use std::ops::Range;

use fastrand::Rng;

use super::tokens::{self, FAMILIES, NUMBERS};
use super::worker::{Input, MODES};

const MOST_BYTES: usize = 256 << 10;

/// A random one of `originals`, with a few changes.
pub(super) fn mutant(rng: &mut Rng, originals: &[Input]) -> Input {
    let original = pick(rng, originals);
    let mut text = original.text.clone();
    let changes = if rng.bool() { 1 } else { rng.usize(2..=6) };
    for _ in 0..changes {
        if text.is_empty() {
            break;
        }
        text = match rng.u32(..10) {
            0 => change_bytes(rng, text),
            1 => {
                let donor = pick(rng, originals);
                splice_lines(rng, &text, &donor.text)
            }
            _ => change_tokens(rng, &tokens::split(&text)),
        };
        text.truncate(MOST_BYTES);
    }
    // The last mode rejects most of the originals.
    let mode = if rng.u32(..10) == 0 { MODES.len() - 1 } else { rng.usize(..MODES.len() - 1) };
    Input { path: original.path.clone(), text, mode }
}

fn change_bytes(rng: &mut Rng, mut text: Vec<u8>) -> Vec<u8> {
    const ODD: &[&[u8]] = &[
        b"\0",
        b"\r",
        b"\r\n",
        b"\x0c",
        b"\\\n",
        b"\\u",
        b"\xef\xbb\xbf",
        b"\xff\xfe",
        b"\xe2\x82",
        b"??/",
    ];
    let at = rng.usize(..text.len());
    match rng.u32(..5) {
        0 => text[at] = rng.u8(..),
        1 => text[at] ^= 1 << rng.u32(..8),
        2 => drop(text.splice(at..at, pick(rng, ODD).iter().copied())),
        3 => drop(text.drain(span(rng, text.len(), 8))),
        _ => text.truncate(at),
    }
    text
}

fn splice_lines(rng: &mut Rng, text: &[u8], donor: &[u8]) -> Vec<u8> {
    let lines = |text| <[u8]>::split(text, |&byte| byte == b'\n').collect::<Vec<_>>();
    let donor = lines(if rng.bool() { text } else { donor });
    let mut lines = lines(text);
    let at = rng.usize(..lines.len());
    lines.splice(at..at + rng.usize(..=1), donor[span(rng, donor.len(), 6)].iter().copied());
    lines.join(&b'\n')
}

fn change_tokens(rng: &mut Rng, tokens: &[&[u8]]) -> Vec<u8> {
    let Range { start, end } = span(rng, tokens.len(), 6);
    let replace = |range: Range<usize>, new: &[u8]| {
        [&tokens[..range.start].concat(), new, &tokens[range.end..].concat()].concat()
    };
    match rng.u32(..12) {
        0 => replace(start..end, b""),
        1 => replace(start..end, &tokens[span(rng, tokens.len(), 12)].concat()),
        2 => {
            let family = pick(rng, FAMILIES);
            replace(start..start + rng.usize(..=1), &word_of(rng, family))
        }
        3 => replace(start..end, &tokens[start..end].concat().repeat(1 << rng.u32(1..14))),
        4 => replace(start..start + 1, &nested(rng, tokens[start])),
        _ => {
            let relative =
                (start..tokens.len()).find_map(|at| Some((at, relative_of(rng, tokens, at)?)));
            relative.map_or_else(|| tokens.concat(), |(at, word)| replace(at..at + 1, &word))
        }
    }
}

/// `token` inside many levels of something.
fn nested(rng: &mut Rng, token: &[u8]) -> Vec<u8> {
    const LEVELS: &[(&str, &str)] = &[
        ("(", ")"),
        ("{", "}"),
        ("({", ";})"),
        ("- ", ""),
        ("*", ""),
        ("", "[0]"),
        ("", "+1"),
        ("1?", ":0"),
        ("(int)", ""),
        ("if(1)", ""),
        ("typeof(", ")"),
        ("struct{", " x;}"),
        ("CHECK(", ")"),
        ("\n#if 1\n", "\n#endif\n"),
    ];
    let (open, close) = pick(rng, LEVELS);
    let depth = 1 << rng.u32(..14);
    [open.repeat(depth).as_bytes(), token, close.repeat(depth).as_bytes()].concat()
}

/// Something that may well be valid where the token `at` is.
fn relative_of(rng: &mut Rng, tokens: &[&[u8]], at: usize) -> Option<Vec<u8>> {
    let family_of = |token: &[u8]| {
        let token = token.trim_ascii();
        FAMILIES.iter().find(|family| family.split(' ').any(|word| word.as_bytes() == token))
    };
    let is_name = |token: &[u8]| token[0].is_ascii_lowercase() && family_of(token).is_none();
    match tokens[at] {
        [b'0'..=b'9', ..] => Some(word_of(rng, NUMBERS)),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b';' | b',' | b'#', ..] => None,
        name if is_name(name) => {
            let nearby = &tokens[at.saturating_sub(60)..=at];
            let names: Vec<_> = nearby.iter().copied().filter(|token| is_name(token)).collect();
            Some([*pick(rng, &names), b" "].concat())
        }
        token => family_of(token).map(|family| word_of(rng, family)),
    }
}

fn word_of(rng: &mut Rng, family: &str) -> Vec<u8> {
    let words: Vec<_> = family.split(' ').collect();
    format!(" {} ", pick(rng, &words)).into()
}

/// At least one and at most `longest` of `length` places.
fn span(rng: &mut Rng, length: usize, longest: usize) -> Range<usize> {
    let start = rng.usize(..length);
    start..length.min(start + rng.usize(1..=longest))
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}
