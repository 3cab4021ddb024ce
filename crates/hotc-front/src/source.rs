//! Source text, and the map from a [`Location`] back to a file, a line and a macro.
//!
//! Locations are handed out in reading order. Each stretch of a file between includes is a
//! *segment* with one location per byte. Each macro expansion inserts a run of locations where the
//! reader stands, one for each byte of the macro's definition. So comparing two locations tells
//! which came first, and a token's location costs one addition.

use std::borrow::Cow;
use std::fmt;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crate::limits::weight;
use crate::token::Location;

/// Where the preprocessor gets its files.
pub trait Files: Sync {
    /// The file's bytes. [`SPARE_CAPACITY`] more in the vector spares a copy.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Up to `limit` bytes from the start of the file, which may be an endless device.
    fn read_prefix(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = self.read(path)?;
        bytes.truncate(limit);
        Ok(bytes)
    }

    /// False says that nothing is under `path`, which spares looking there for each header.
    fn may_have_folder(&self, _path: &Path) -> bool {
        true
    }

    /// A folder of the host's own headers, which is searched before any other.
    fn first_folder(&self) -> Option<&Path> {
        None
    }

    /// Whether two paths with equal contents are one file, for `#pragma once`.
    fn is_same_file(&self, _first: &Path, _second: &Path) -> bool {
        true
    }
}

/// The main file of a compilation.
#[derive(Clone, Debug)]
pub enum Source {
    File(PathBuf),
    Text { name: PathBuf, bytes: Vec<u8> },
}

/// Lines and columns count from 1. Columns count bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Default)]
pub struct SourceMap {
    segments: Vec<Segment>,
    expansions: Vec<Expansion>,
    paths_read: Vec<PathBuf>,
    /// Shared with the clones.
    line_moves: Arc<RwLock<Vec<LineMove>>>,
}

/// How much of a [`SourceMap`] a copy on another thread has.
pub(crate) struct Progress {
    segments: usize,
    expansions: usize,
    paths_read: usize,
}

/// What that copy lacks.
#[derive(Default)]
pub(crate) struct Additions {
    segments: Vec<Segment>,
    expansions: Vec<Expansion>,
    paths_read: Vec<PathBuf>,
}

/// An edit since the text was read has moved what is past an offset down by some lines.
pub(crate) struct LineMove {
    pub text: Arc<Text>,
    pub after: usize,
    pub lines: i32,
}

/// How many bytes the preprocessor appends to a file that it has read.
pub const SPARE_CAPACITY: usize = PADDING + 1;

/// The zeros after a text, which let the lexer read whole vectors without watching for the end.
pub(crate) const PADDING: usize = 64;

/// A file of this crate, followed by [`PADDING`].
macro_rules! padded_file {
    ($($path:literal),*) => {
        concat!(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $($path),*)),
            "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
            "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        )
        .as_bytes()
    };
}
pub(crate) use padded_file;

/// The bytes of one file: a last line that ends in a newline, then [`PADDING`].
pub(crate) struct Text {
    padded: Cow<'static, [u8]>,
    /// The line at the start of each [`LINE_BLOCK`] bytes.
    lines: OnceLock<Vec<Line>>,
}

const LINE_BLOCK: usize = 1024;

#[derive(Clone, Copy)]
struct Line {
    number: u32,
    start: usize,
}

/// How a stretch of a file presents itself. `#line` and `#pragma GCC system_header` change it.
#[derive(Clone, PartialEq)]
pub(crate) struct Origin {
    pub name: Arc<Path>,
    /// Added to the true line number, wrapping.
    pub line_shift: u32,
    pub included_from: Location,
    pub is_system: bool,
}

#[derive(Clone)]
struct Segment {
    start: Location,
    /// The offset in the text of `start`, plus the locations that expansions inserted before it,
    /// minus `start`, wrapping.
    shift: u32,
    text: Arc<Text>,
    origin: Origin,
}

#[derive(Clone, Copy)]
struct Expansion {
    start: Location,
    /// How many locations this expansion and all before it inserted.
    inserted: u32,
    invocation: Location,
    /// The macro's name in its `#define`, which `start` stands for.
    definition: Location,
}

/// Past these, a macro's tokens take the location of its use, and messages lose the macro trail.
const MAX_EXPANSIONS: usize = 1 << 22;
const MAX_INSERTED: u32 = 1 << 30;

/// One step of a macro trail.
pub(crate) struct MacroUse {
    pub invocation: Location,
    pub definition: Location,
    /// Where the token stands in the definition.
    pub spelling: Location,
}

/// A location resolved to its line.
pub(crate) struct Spot<'a> {
    pub origin: &'a Origin,
    pub line: u32,
    pub text: &'a Text,
    pub line_start: usize,
    pub offset: usize,
}

impl SourceMap {
    /// For the memory limit.
    pub(crate) fn weight(&self) -> usize {
        weight(&self.segments) + weight(&self.expansions)
    }

    /// Whether the location was reached while reading a system header.
    #[inline]
    pub fn is_system(&self, location: Location) -> bool {
        self.segment(location).is_some_and(|segment| segment.origin.is_system)
    }

    /// Where the token stands, or the outermost macro use that made it.
    pub fn place(&self, location: Location) -> Option<Place> {
        self.spot(location).map(|spot| spot.place())
    }

    /// The paths of the files that were read, in order. Bundled headers are not among them.
    pub fn files(&self) -> &[PathBuf] {
        &self.paths_read
    }

    pub(crate) fn note_read(&mut self, path: PathBuf) {
        self.paths_read.push(path);
    }

    /// Makes `start`, which is past every location so far, stand for `offset` in `text`.
    pub(crate) fn begin(&mut self, start: Location, text: Arc<Text>, offset: u32, origin: Origin) {
        let shift = offset.wrapping_add(self.inserted(self.expansions.len())).wrapping_sub(start.0);
        self.segments.push(Segment { start, shift, text, origin });
    }

    /// Inserts a location at `start` for each of `definition`. False if there is no room.
    #[inline]
    pub(crate) fn insert_expansion(
        &mut self,
        start: Location,
        invocation: Location,
        definition: Range<Location>,
    ) -> bool {
        let len = definition.end.0 - definition.start.0;
        let inserted = self.inserted(self.expansions.len()).saturating_add(len);
        let has_room = inserted < MAX_INSERTED && self.expansions.len() < MAX_EXPANSIONS;
        if has_room {
            let definition = definition.start;
            self.expansions.push(Expansion { start, inserted, invocation, definition });
        }
        has_room
    }

    /// The macro uses that made a token, innermost first.
    pub(crate) fn macro_trail(&self, location: Location) -> impl Iterator<Item = MacroUse> {
        std::iter::successors(self.macro_use(location), |inner| self.macro_use(inner.invocation))
    }

    pub(crate) fn spot(&self, location: Location) -> Option<Spot<'_>> {
        let location = self.macro_trail(location).last().map_or(location, |last| last.invocation);
        let (segment, offset) = self.resolve(location)?;
        // The end of a file is shown at the end of its last line.
        let offset = offset.min(segment.text.bytes().len() - 1);
        let line = segment.text.line_at(offset);
        let moves = self.line_moves.read().unwrap_or_else(PoisonError::into_inner);
        let moves =
            moves.iter().filter(|it| it.after < offset && Arc::ptr_eq(&it.text, &segment.text));
        let moved: i32 = moves.map(|it| it.lines).sum();
        Some(Spot {
            origin: &segment.origin,
            line: line.number.wrapping_add(segment.origin.line_shift).wrapping_add_signed(moved),
            text: &segment.text,
            line_start: line.start,
            offset,
        })
    }

    /// The text and offset of a location that the lexer gave.
    pub(crate) fn text_at(&self, location: Location) -> (Arc<Text>, usize) {
        let (segment, offset) = self.resolve(location).expect("the lexer reads within a segment");
        (segment.text.clone(), offset)
    }

    /// The text and offset of a location, unless it is in a macro's expansion.
    pub(crate) fn written_at(&self, location: Location) -> Option<(&Arc<Text>, usize)> {
        let (segment, offset) =
            self.resolve(location).filter(|_| self.macro_use(location).is_none())?;
        Some((&segment.text, offset))
    }

    /// Whether one of the rising `locations` may lie among the arguments of a macro. Such a macro
    /// is named before the location, and expanded after it.
    pub(crate) fn may_be_in_argument(&self, locations: impl Iterator<Item = Location>) -> bool {
        let locations: Vec<_> = locations.collect();
        let is_around = |expansion: &Expansion| {
            let next = locations.partition_point(|&location| location < expansion.invocation);
            locations.get(next).is_some_and(|&location| location < expansion.start)
        };
        let first = locations.first().map_or(0, |&first| self.expansions_up_to(first));
        self.is_full() || self.expansions[first..].iter().any(is_around)
    }

    /// Whether expansions may have gone unrecorded, so that several tokens share a location.
    pub(crate) fn is_full(&self) -> bool {
        self.expansions.len() == MAX_EXPANSIONS
            || self.inserted(self.expansions.len()) > MAX_INSERTED / 2
    }

    /// The locations of each stretch of a text, apart from the one being read.
    pub(crate) fn ranges_of(&self, text: &Arc<Text>) -> impl Iterator<Item = Range<Location>> {
        let stretches = self.segments.windows(2).filter(|pair| Arc::ptr_eq(&pair[0].text, text));
        stretches.map(|pair| pair[0].start..pair[1].start)
    }

    /// Gives each `#include` in `text` the place that `moved` finds for it, if any.
    pub(crate) fn move_includers(
        &mut self,
        text: &Arc<Text>,
        moved: impl Fn(&Self, Location) -> Option<Location>,
    ) {
        let ranges: Vec<_> = self.ranges_of(text).collect();
        for index in 0..self.segments.len() {
            let includer = self.segments[index].origin.included_from;
            if ranges.iter().any(|range| range.contains(&includer))
                && let Some(location) = moved(self, includer)
            {
                self.segments[index].origin.included_from = location;
            }
        }
    }

    pub(crate) fn set_line_moves(&self, moves: Vec<LineMove>) {
        *self.line_moves.write().unwrap_or_else(PoisonError::into_inner) = moves;
    }

    pub(crate) fn progress(&self) -> Progress {
        let (segments, expansions) = (self.segments.len(), self.expansions.len());
        Progress { segments, expansions, paths_read: self.paths_read.len() }
    }

    pub(crate) fn copy_since(&self, progress: &mut Progress, to: &mut Additions) {
        let before = std::mem::replace(progress, self.progress());
        to.segments.extend_from_slice(&self.segments[before.segments..]);
        to.expansions.extend_from_slice(&self.expansions[before.expansions..]);
        to.paths_read.extend_from_slice(&self.paths_read[before.paths_read..]);
    }

    pub(crate) fn append(&mut self, additions: &mut Additions) {
        self.segments.append(&mut additions.segments);
        self.expansions.append(&mut additions.expansions);
        self.paths_read.append(&mut additions.paths_read);
    }

    /// A clone for another source, whose lines move on their own.
    pub(crate) fn detached(&self) -> Self {
        Self { line_moves: Arc::default(), ..self.clone() }
    }

    fn resolve(&self, location: Location) -> Option<(&Segment, usize)> {
        let segment = self.segment(location)?;
        let inserted = self.inserted(self.expansions_up_to(location));
        Some((segment, location.0.wrapping_add(segment.shift).wrapping_sub(inserted) as usize))
    }

    fn macro_use(&self, location: Location) -> Option<MacroUse> {
        let index = self.expansions_up_to(location).checked_sub(1)?;
        let Expansion { start, inserted, invocation, definition } = self.expansions[index];
        let distance = location.0 - start.0;
        (distance < inserted - self.inserted(index)).then(|| MacroUse {
            invocation,
            definition,
            spelling: hotc_ir::Position(definition.0 + distance),
        })
    }

    #[inline]
    fn segment(&self, location: Location) -> Option<&Segment> {
        let after = self.segments.partition_point(|segment| segment.start <= location);
        self.segments[..after].last()
    }

    fn expansions_up_to(&self, location: Location) -> usize {
        self.expansions.partition_point(|expansion| expansion.start <= location)
    }

    /// How many locations the first `count` expansions inserted.
    #[inline]
    fn inserted(&self, count: usize) -> u32 {
        self.expansions[..count].last().map_or(0, |expansion| expansion.inserted)
    }
}

impl Spot<'_> {
    pub fn place(&self) -> Place {
        let column = (self.offset - self.line_start + 1) as u32;
        Place { file: self.origin.name.to_path_buf(), line: self.line, column }
    }
}

impl Text {
    pub fn new(mut bytes: Vec<u8>) -> Self {
        bytes.reserve_exact(SPARE_CAPACITY);
        if bytes.last() != Some(&b'\n') {
            bytes.push(b'\n');
        }
        bytes.resize(bytes.len() + PADDING, 0);
        Self { padded: Cow::Owned(bytes), lines: OnceLock::new() }
    }

    pub fn from_padded(padded: &'static [u8]) -> Self {
        Self { padded: Cow::Borrowed(padded), lines: OnceLock::new() }
    }

    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.padded
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.padded[..self.padded.len() - PADDING]
    }

    pub fn line_number(&self, offset: usize) -> u32 {
        self.line_at(offset).number
    }

    fn line_at(&self, offset: usize) -> Line {
        let blocks = self.lines.get_or_init(|| {
            let mut line = Line { number: 1, start: 0 };
            let mut blocks = vec![line];
            for block in 0..self.padded.len() / LINE_BLOCK {
                line = self.advance(line, block * LINE_BLOCK..(block + 1) * LINE_BLOCK);
                blocks.push(line);
            }
            blocks
        });
        self.advance(blocks[offset / LINE_BLOCK], offset / LINE_BLOCK * LINE_BLOCK..offset)
    }

    /// The line at the end of `range`, given the one at its start.
    fn advance(&self, line: Line, range: Range<usize>) -> Line {
        let bytes = &self.padded[range.clone()];
        Line {
            number: line.number + memchr::memchr_iter(b'\n', bytes).count() as u32,
            start: memchr::memrchr(b'\n', bytes).map_or(line.start, |last| range.start + last + 1),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}
