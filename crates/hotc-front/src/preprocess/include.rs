//! `#include`, and the stack of files being read.

use std::path::Path;
use std::sync::Arc;

use hotc_ir::Position;

use super::directive::Directive;
use super::search::{FileId, Found, Request};
use super::{MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_SOURCE_BYTES, Preprocessor, predefined, spell};
use crate::lexer::Lexer;
use crate::source::{Origin, Source, Text};
use crate::token::{Location, TokenKind, flag};

pub struct OpenFile {
    /// None for the predefined macros and the command line.
    pub id: Option<FileId>,
    pub origin: Origin,
    /// Where `#include_next` goes on.
    next_folder: usize,
    /// How many conditionals were open when it was entered.
    pub outer_conditionals: usize,
    pub first_token: Location,
}

#[derive(Clone, Default)]
pub struct Progress {
    pub main: Option<FileId>,
    /// How many of the `-include` files have been entered.
    forced_includes: usize,
    files: usize,
    pub bytes: usize,
}

/// The operand of `#include`, `#embed` or one of their tests.
pub struct HeaderName {
    bytes: Vec<u8>,
    has_angles: bool,
    pub location: Location,
}

impl OpenFile {
    pub fn listed(id: FileId, origin: Origin) -> Self {
        Self { id: Some(id), ..Self::unlisted(origin) }
    }

    pub fn unlisted(origin: Origin) -> Self {
        let first_token = Location::default();
        Self { id: None, origin, next_folder: 0, outer_conditionals: 0, first_token }
    }
}

impl HeaderName {
    pub fn request<'r>(&'r self, includer: Option<&'r Path>) -> Request<'r> {
        Request {
            name: &self.bytes,
            beside: includer.filter(|_| !self.has_angles),
            first_folder: 0,
        }
    }

    /// The message for a failed search.
    pub fn failure(&self, error: Option<std::io::Error>) -> String {
        let name = String::from_utf8_lossy(&self.bytes);
        match error {
            Some(error) => format!("cannot read '{name}': {error}"),
            None => format!("'{name}' file not found"),
        }
    }
}

impl Preprocessor<'_> {
    /// Opens the main file, and over it the command line's macros and forced includes.
    pub(super) fn start(&mut self, source: Source) {
        let (path, bytes) = match source {
            Source::Text { name, bytes } => (name, Ok(bytes)),
            Source::File(path) => {
                let bytes = self.headers.disk.read(&path);
                self.sources.note_read(path.clone());
                (path, bytes)
            }
        };
        let nowhere = Location::default();
        let item = match bytes.and_then(|bytes| self.headers.add(&path, bytes)) {
            Ok(id) => id,
            Err(error) => {
                let message = format!("cannot read '{}': {error}", path.display());
                return self.diagnostics.fatal(nowhere, message);
            }
        };
        self.reading.main = Some(item);
        self.enter_found(Found { item, next_folder: 0, is_system: false }, nowhere);
        self.includers.clear();

        let command_line = predefined::command_line(self.options);
        if command_line.is_empty() {
            return self.enter_forced_include();
        }
        let name = Path::new("<command line>").into();
        let origin = Origin { name, line_shift: 0, included_from: nowhere, is_system: false };
        self.enter(Arc::new(Text::new(command_line)), OpenFile::unlisted(origin));
    }

    pub(super) fn include_directive(&mut self, kind: Directive) {
        let name = self.header_name();
        if name.is_some() {
            self.expect_line_end("include");
        }
        self.leave_directive();
        let Some(name) = name else { return };
        let Some(mut found) = self.require_header(&name, kind == Directive::IncludeNext) else {
            return;
        };
        found.is_system |= self.file.origin.is_system;
        let file = &self.headers[found.item];
        let is_empty = file.guard.is_some_and(|guard| self.macros.is_defined(guard))
            || (kind == Directive::Import && file.times_entered > 0);
        if !is_empty && !self.headers.is_spent(found.item) {
            self.enter_found(found, name.location);
        }
        if kind == Directive::Import {
            self.headers.set_once_only(found.item);
        }
    }

    /// Reads `<name>` or `"name"`, which may come from a macro.
    pub(super) fn header_name(&mut self) -> Option<HeaderName> {
        self.pass_marks();
        if self.pending.is_empty()
            && let Some((bytes, has_angles, location)) = self.lexer.header_name(&mut self.names)
        {
            return Some(HeaderName { bytes, has_angles, location });
        }
        let first = self.next_expanded();
        let location = first.location;
        if first.kind == TokenKind::String
            && let [b'"', bytes @ .., b'"'] = self.names.bytes(first.name())
        {
            return Some(HeaderName { bytes: bytes.to_vec(), has_angles: false, location });
        }
        if first.kind == TokenKind::Less
            && let Some(bytes) = self.spell_up_to_greater()
        {
            return Some(HeaderName { bytes, has_angles: true, location });
        }
        self.diagnostics.error(location, "expected \"FILENAME\" or <FILENAME>");
        None
    }

    fn spell_up_to_greater(&mut self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::Greater => return Some(bytes),
                TokenKind::End => return None,
                _ if token.flags & flag::SPACE != 0 => bytes.push(b' '),
                _ => {}
            }
            self.spend(spell::weight(token, &self.names), token.location);
            spell::write_token(token, &self.names, &mut bytes);
        }
    }

    pub(super) fn find_header(
        &mut self,
        name: &HeaderName,
        is_next: bool,
    ) -> std::io::Result<Option<Found<FileId>>> {
        let includer = self.current_path().filter(|_| !is_next);
        let first_folder = if is_next { self.file.next_folder } else { 0 };
        let request = Request { first_folder, ..name.request(includer.as_deref()) };
        self.headers.find(&request, &mut self.sources)
    }

    /// The true path of the file being read, whatever `#line` says.
    pub(super) fn current_path(&self) -> Option<Arc<Path>> {
        self.file.id.map(|id| self.headers[id].path.clone())
    }

    fn require_header(&mut self, name: &HeaderName, is_next: bool) -> Option<Found<FileId>> {
        match self.find_header(name, is_next) {
            Ok(Some(found)) => return Some(found),
            failure => self.diagnostics.fatal(name.location, name.failure(failure.err())),
        }
        if name.has_angles && !self.headers.has_libc() {
            self.diagnostics.help("no system headers are in use, and hotc's own are ISO C's");
        }
        None
    }

    /// Enters the next `-include` file that is not empty by now. They are looked for in the
    /// working folder first.
    fn enter_forced_include(&mut self) {
        while let Some(path) = self.options.forced_includes.get(self.reading.forced_includes) {
            self.reading.forced_includes += 1;
            let bytes = path.as_os_str().as_encoded_bytes().to_vec();
            let name = HeaderName { bytes, has_angles: false, location: Location::default() };
            match self.headers.find(&name.request(Some(Path::new("-"))), &mut self.sources) {
                Ok(Some(found)) if self.headers.is_spent(found.item) => {}
                Ok(Some(found)) => return self.enter_found(found, name.location),
                failure => {
                    return self.diagnostics.fatal(name.location, name.failure(failure.err()));
                }
            }
        }
    }

    fn enter_found(&mut self, found: Found<FileId>, included_from: Location) {
        let Found { item: id, next_folder, is_system } = found;
        let file = &mut self.headers[id];
        file.times_entered += 1;
        let origin = Origin { name: file.path.clone(), line_shift: 0, included_from, is_system };
        let text = file.text.clone();
        self.enter(text, OpenFile { next_folder, ..OpenFile::listed(id, origin) });
    }

    fn enter(&mut self, text: Arc<Text>, mut file: OpenFile) {
        self.reading.files += 1;
        self.reading.bytes += text.bytes().len();
        let excess = if self.includers.len() >= MAX_INCLUDE_DEPTH {
            Some(format!("#include is nested more than {MAX_INCLUDE_DEPTH} deep"))
        } else if self.reading.files > MAX_INCLUDES {
            Some(format!("more than {MAX_INCLUDES} files are included"))
        } else if self.reading.bytes > MAX_SOURCE_BYTES {
            Some(format!("more than {MAX_SOURCE_BYTES} bytes of source are included"))
        } else {
            None
        };
        if let Some(message) = excess {
            return self.diagnostics.fatal(file.origin.included_from, message);
        }
        if !self.is_within_limits(0, file.origin.included_from) {
            return;
        }
        let first_line = text.bytes().strip_prefix(b"#!").and_then(|it| memchr::memchr(b'\n', it));
        let offset = first_line.map_or(0, |len| len + 2);
        let lexer = Lexer::new(text, offset, self.next_free_location(), self.syntax);
        file.outer_conditionals = self.conditionals.len();
        let includer =
            (std::mem::replace(&mut self.lexer, lexer), std::mem::replace(&mut self.file, file));
        self.includers.push(includer);
        self.begin_segment();
        self.file.first_token = self.lexer.peek(&mut self.names).location;
    }

    /// Goes back to the including file. False at the end of the main one.
    pub(super) fn leave_file(&mut self) -> bool {
        if let Some(location) = self.lexer.take_unterminated_comment() {
            self.diagnostics.error(location, "unterminated comment");
        }
        for conditional in self.conditionals.drain(self.file.outer_conditionals..) {
            self.diagnostics.error(conditional.location, "unterminated conditional directive");
        }
        let Some((lexer, file)) = self.includers.pop() else { return false };
        let location = self.next_free_location();
        (self.lexer, self.file) = (lexer, file);
        self.lexer.relocate(location);
        self.begin_segment();
        if self.includers.is_empty() {
            self.enter_forced_include();
        }
        true
    }

    /// Makes the locations from here on stand for the current file, as it now presents itself.
    pub(super) fn begin_segment(&mut self) {
        let (location, origin) = (self.lexer.location(), self.file.origin.clone());
        self.diagnostics.set_system(location, origin.is_system);
        self.sources.begin(location, self.lexer.text().clone(), self.lexer.offset() as u32, origin);
    }

    pub(super) fn next_free_location(&self) -> Location {
        Position(self.lexer.location().0 + 1)
    }
}
