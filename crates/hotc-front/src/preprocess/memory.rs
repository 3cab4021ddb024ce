//! What the preprocessor knows at a pause, from which a later compilation can go on.
//!
//! It goes on with the rest of another main file that starts with the same includes, or, after
//! taking back the macro changes since some place, with new text for that place.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hotc_ir::Position;

use super::include::{OpenFile, Progress};
use super::macros::{MacroChange, Macros};
use super::search::{File, Headers, Opened};
use super::{Preprocessor, dynamic, pragma};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::lexer::Lexer;
use crate::names::{Name, Names};
use crate::options::Options;
use crate::source::{Files, Origin, SourceMap, Text};
use crate::token::{Location, Token, TokenKind};

#[derive(Clone)]
pub struct Memory {
    pub(super) macros: Macros,
    pub(super) opened: Opened,
    pub(super) reading: Progress,
    pub(super) pragmas: pragma::Pragmas,
    pub(super) dynamic: dynamic::State,
    pub(super) diagnostics: Diagnostics,
    pub events: Vec<(Location, Event)>,
    /// Past every location so far.
    pub end: Location,
}

/// Something that ties a piece of text to more than the macros in force.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Its line number matters.
    Line,
    /// The same, as one token that no macro has had a chance to copy.
    BareLine,
    /// The same, as a value that the code works out when it runs.
    MovableLine,
    /// It affects what follows, or reads another file.
    Effect,
    /// It declares the name again, and says more of it than was known.
    Amendment(Name),
    /// No later compilation may build on this one, as when it has read the clock.
    Unrepeatable,
}

/// A `#define` by the text of its line, or an `#undef`.
pub type MacroEdit = (Name, Option<Vec<u8>>);

impl Event {
    pub fn is_line(self) -> bool {
        matches!(self, Self::Line | Self::BareLine | Self::MovableLine)
    }
}

impl Memory {
    pub fn is_reusable(&self) -> bool {
        self.events.iter().all(|&(_, event)| event != Event::Unrepeatable)
    }

    pub fn main_text(&self) -> Option<Arc<Text>> {
        Some(self.opened.files[self.reading.main?].text.clone())
    }

    /// The text of a file that was entered exactly once.
    pub fn text_read_once(&self, path: &Path) -> Option<&Arc<Text>> {
        let is_at_path = |file: &&File| file.path.as_os_str() == path.as_os_str();
        let mut files = self.opened.files.iter().filter(is_at_path);
        let file = files.next().filter(|file| file.times_entered == 1)?;
        files.next().is_none().then_some(&file.text)
    }
}

impl<'a> Preprocessor<'a> {
    /// A preprocessor that is at the end of its input.
    pub(crate) fn recall(
        memory: Memory,
        names: Names,
        sources: SourceMap,
        options: &'a Options,
        files: &'a dyn Files,
    ) -> Self {
        let Memory { macros, opened, reading, pragmas, dynamic, diagnostics, events, end } = memory;
        let mut this = Self::at_end(names, sources, macros, end, options, files);
        this.headers = Headers::new(options, files, opened);
        Self { reading, pragmas, dynamic, diagnostics, events, ..this }
    }

    /// Like [`Self::finish`], and keeps what it takes to go on.
    pub(crate) fn pause(self) -> (Names, SourceMap, Vec<Diagnostic>, Memory) {
        let end = self.next_free_location();
        let Self { names, sources, macros, headers, reading, pragmas, dynamic, events, .. } = self;
        let (opened, diagnostics) = (headers.opened, self.diagnostics.without_reports());
        let reports = self.diagnostics.finish(&sources);
        let memory = Memory { macros, opened, reading, pragmas, dynamic, diagnostics, events, end };
        (names, sources, reports, memory)
    }

    /// Makes `text` the main file, and goes on after its leading directives, which lie at
    /// `directives`. Their like lay at `earlier` in the text that has been read in their place.
    pub(crate) fn go_on_with(
        &mut self,
        path: &Path,
        text: Arc<Text>,
        directives: &[Range<usize>],
        earlier: &[Range<usize>],
    ) {
        let Some(main) = self.reading.main else { return };
        let (start, file) = (self.next_free_location(), &mut self.headers[main]);
        let old_text = std::mem::replace(&mut file.text, text.clone());
        file.path = path.into();
        let origin = Origin {
            name: file.path.clone(),
            line_shift: 0,
            included_from: Location::default(),
            is_system: false,
        };
        self.diagnostics.set_system(start, false);
        self.sources.begin(start, text.clone(), 0, origin.clone());

        // Messages must point to these directives, and not to the earlier ones.
        let moved = |sources: &SourceMap, location: Location| {
            let (_, offset) =
                sources.written_at(location).filter(|(text, _)| Arc::ptr_eq(text, &old_text))?;
            let index = earlier.iter().position(|range| range.contains(&offset))?;
            Some(Position(
                start.0 + (directives[index].start + offset - earlier[index].start) as u32,
            ))
        };
        self.sources.move_includers(&old_text, moved);
        self.macros.move_definitions(&old_text, &self.sources, moved);

        let offset = directives.last().map_or(0, |last| last.end);
        self.lexer = Lexer::new(text, offset, Position(start.0 + offset as u32), self.syntax);
        self.file = OpenFile::listed(main, origin);
    }

    /// Takes back the macro changes from `range.start` on, and returns those that were in `range`.
    pub(crate) fn rewind(&mut self, range: Range<Location>) -> Vec<MacroEdit> {
        let undone = self.macros.undo_from(range.start);
        let edit = |change: MacroChange| {
            let definition = change.after.map(|id| self.macros[id]).and_then(|definition| {
                let (text, offset) = self.sources.written_at(definition.start)?;
                Some(
                    text.bytes()
                        .get(offset..offset + (definition.end.0 - definition.start.0) as usize)?
                        .to_vec(),
                )
            });
            (change.name, definition)
        };
        undone.into_iter().filter(|change| change.location < range.end).map(edit).collect()
    }

    /// The tokens of `text` from `offset` on, as if it stood at `place`, and its locations.
    pub(crate) fn tokens_of(
        &mut self,
        text: Arc<Text>,
        offset: usize,
        origin: Origin,
        place: Location,
    ) -> (Vec<Token>, Range<Location>) {
        let start = self.next_free_location();
        self.diagnostics.continue_from(place, start);
        self.lexer = Lexer::new(text, offset, start, self.syntax);
        self.file = OpenFile::unlisted(origin);
        self.begin_segment();
        let mut tokens = Vec::new();
        while tokens.pop_if(|last: &mut Token| last.kind == TokenKind::End).is_none() {
            self.fill(&mut tokens);
        }
        (tokens, start..self.next_free_location())
    }
}
