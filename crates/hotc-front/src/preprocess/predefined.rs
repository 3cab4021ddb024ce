//! The macros that exist before the first line.
//!
//! Those of predefined.h are indexed when hotc itself is compiled, and a definition is read only
//! if it is used. Those that depend on the options are a few lines of generated text.

use std::fmt::Write;
use std::ops::Range;

use hotc_ir::Position;

use super::dynamic::DYNAMIC_MACROS;
use super::macros::{Form, Macro};
use crate::keyword::KEYWORDS;
use crate::names::Name;
use crate::options::{Options, Standard};
use crate::source::padded_file;
use crate::token::Location;

pub const TEXT: &[u8] = padded_file!("src/preprocess/predefined.h");
/// The location of the text's first byte.
pub const START: Location = Position(1);

/// The names of the dynamic macros and then of those in the text. They follow the keywords.
pub const NAMES: Range<usize> = KEYWORDS.len()..KEYWORDS.len() + DYNAMIC_MACROS.len() + COUNT;

/// Offsets in the text.
#[derive(Clone, Copy)]
struct Line {
    name: u16,
    name_end: u16,
    end: u16,
}

const COUNT: usize = index_lines(&mut []);

static LINES: [Line; COUNT] = {
    let mut lines = [Line { name: 0, name_end: 0, end: 0 }; COUNT];
    index_lines(&mut lines);
    lines
};

/// Finds the `#define` lines, stores as many as fit, and counts them.
const fn index_lines(lines: &mut [Line]) -> usize {
    assert!(TEXT.len() <= u16::MAX as usize);
    let (mut count, mut at) = (0, 0);
    while TEXT[at] != 0 {
        let (is_definition, name) = (TEXT[at] == b'#', at + "#define ".len());
        while !matches!(TEXT[at], b'\n') && (at < name || !matches!(TEXT[at], b' ' | b'(')) {
            at += 1;
        }
        let name_end = at as u16;
        while TEXT[at] != b'\n' {
            at += 1;
        }
        if is_definition && count < lines.len() {
            lines[count] = Line { name: name as u16, name_end, end: at as u16 };
        }
        count += is_definition as usize;
        at += 1;
    }
    count
}

/// The spelling of one of [`NAMES`].
pub const fn spelling(name: usize) -> &'static [u8] {
    let index = name - NAMES.start;
    if index < DYNAMIC_MACROS.len() {
        return DYNAMIC_MACROS[index].0.as_bytes();
    }
    let line = LINES[index - DYNAMIC_MACROS.len()];
    TEXT.split_at(line.name_end as usize).0.split_at(line.name as usize).1
}

#[cold]
pub(super) fn definition(name: Name) -> Macro {
    let index = name.0 as usize - NAMES.start;
    if let Some(&(_, dynamic)) = DYNAMIC_MACROS.get(index) {
        return Macro { form: Form::Dynamic(dynamic), ..Macro::default() };
    }
    let line = LINES[index - DYNAMIC_MACROS.len()];
    let location = |offset: u16| Position(START.0 + u32::from(offset));
    Macro { start: location(line.name), end: location(line.end), ..Macro::default() }
}

/// The directives that the dialect, the target's features, `-D` and `-U` stand for.
pub(super) fn command_line(options: &Options) -> Vec<u8> {
    let mut text = String::new();
    text += match options.dialect.standard {
        Some(Standard::C89) => {
            "#undef __STDC_VERSION__\n#undef __GNUC_STDC_INLINE__\n#define __GNUC_GNU_INLINE__ 1\n"
        }
        Some(Standard::C99) => "#undef __STDC_VERSION__\n#define __STDC_VERSION__ 199901L\n",
        Some(Standard::C11) => "#undef __STDC_VERSION__\n#define __STDC_VERSION__ 201112L\n",
        Some(Standard::C17) => "#undef __STDC_VERSION__\n#define __STDC_VERSION__ 201710L\n",
        Some(Standard::C23) => "#undef __STDC_VERSION__\n#define __STDC_VERSION__ 202311L\n",
        None => "",
    };
    if !options.dialect.has(Standard::C23) {
        text += "#undef __HOTC_C23__\n";
    }
    if options.dialect.is_strict {
        text += "#define __STRICT_ANSI__ 1\n#undef linux\n#undef unix\n";
    }
    if options.passes_wide_vectors {
        for feature in ["SSE3", "SSSE3", "SSE4_1", "SSE4_2", "POPCNT", "AVX"] {
            _ = writeln!(text, "#define __{feature}__ 1");
        }
    }
    fn first_line(text: &str) -> &str {
        text.lines().next().unwrap_or_default()
    }
    for (name, body) in &options.macros {
        // The empty comment keeps a last backslash from joining the next line.
        _ = match body.as_deref().map(first_line) {
            Some(body) if body.trim_end().ends_with('\\') => {
                writeln!(text, "#define {} {body}/**/", first_line(name))
            }
            Some(body) => writeln!(text, "#define {} {body}", first_line(name)),
            None => writeln!(text, "#undef {}", first_line(name)),
        };
    }
    text.into_bytes()
}
