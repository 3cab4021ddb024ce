//! Errors and warnings: the plain data that a host receives, and the collector that decides
//! which reports count.

mod collector;
mod render;

use std::ops::Range;

pub use collector::Diagnostics;
pub(crate) use collector::{Additions, Progress};

use crate::lexer::{self, Syntax};
use crate::options::Dialect;
use crate::source::{PADDING, Place, SourceMap, Spot};
use crate::token::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Help,
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The name that `-Wno-NAME` takes.
    pub warning: Option<&'static str>,
    pub place: Option<Place>,
    /// The line at `place`.
    pub excerpt: Option<Excerpt>,
    pub notes: Vec<Diagnostic>,
    /// The `#include` lines that lead to `place`, innermost first.
    pub include_trail: Vec<Place>,
    /// The macros whose expansion made the token, outermost first. A long trail keeps its ends.
    pub macro_trail: Vec<MacroStep>,
}

/// A line of source, or the part of a very long one around the token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub line: String,
    /// The token's bytes in `line`.
    pub span: Range<usize>,
}

/// Where a token stands in a macro's definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroStep {
    pub name: String,
    pub place: Place,
    pub excerpt: Excerpt,
}

/// How many steps are kept at each end of a macro trail.
const TRAIL_END: usize = 4;

/// How many bytes of a line are kept on each side of a token's start.
const EXCERPT_REACH: usize = 200;

impl Diagnostic {
    pub fn new(
        severity: Severity,
        message: impl Into<String>,
        sources: &SourceMap,
        location: Location,
    ) -> Self {
        let spot = sources.spot(location);
        let includer = |spot: &Spot| sources.spot(spot.origin.included_from);
        let includers = std::iter::successors(spot.as_ref().and_then(includer), includer);
        Self {
            severity,
            message: message.into(),
            warning: None,
            place: spot.as_ref().map(Spot::place),
            excerpt: spot.as_ref().map(Excerpt::at),
            notes: Vec::new(),
            include_trail: includers.map(|spot| spot.place()).collect(),
            macro_trail: macro_trail(sources, location),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

fn macro_trail(sources: &SourceMap, location: Location) -> Vec<MacroStep> {
    let mut uses: Vec<_> = sources.macro_trail(location).collect();
    if uses.len() > 2 * TRAIL_END {
        uses.drain(TRAIL_END..uses.len() - TRAIL_END);
    }
    let steps = uses.iter().rev().filter_map(|step| {
        let name = Excerpt::at(&sources.spot(step.definition)?);
        let spot = sources.spot(step.spelling)?;
        let name = name.line[name.span].to_owned();
        Some(MacroStep { name, place: spot.place(), excerpt: Excerpt::at(&spot) })
    });
    steps.collect()
}

impl Excerpt {
    fn at(spot: &Spot) -> Self {
        let bytes = spot.text.bytes();
        let is_inside_character = |at: usize| bytes.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
        let mut start = spot.line_start.max(spot.offset.saturating_sub(EXCERPT_REACH));
        while start > spot.line_start && start < spot.offset && is_inside_character(start) {
            start += 1;
        }
        let rest = &bytes[spot.offset..bytes.len().min(spot.offset + EXCERPT_REACH)];
        let end = spot.offset + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let padded = [&bytes[spot.offset..end], &[0; PADDING]].concat();
        let token_len = lexer::measure(&padded, Syntax::of(Dialect::default())).1;
        let token_end = end.min(spot.offset + token_len);

        let mut line = String::new();
        push_readable(&mut line, &bytes[start..spot.offset]);
        let span_start = line.len();
        push_readable(&mut line, &bytes[spot.offset..token_end]);
        let span = span_start..line.len();
        push_readable(&mut line, &bytes[token_end..end]);
        Self { line, span }
    }
}

/// Appends `bytes`, reading what is not UTF-8 as Latin-1 and blanking control characters.
fn push_readable(line: &mut String, bytes: &[u8]) {
    for chunk in bytes.utf8_chunks() {
        let latin1 = chunk.invalid().iter().map(|&byte| char::from(byte));
        let characters = chunk.valid().chars().chain(latin1);
        line.extend(characters.map(|c| if c.is_control() && c != '\t' { ' ' } else { c }));
    }
}
