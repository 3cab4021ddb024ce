//! The state after a file's leading includes, so that the next file with the same ones, or the
//! next version of this one, does not read those headers again.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hotc_ir::Function;

use crate::Unit;
use crate::check::{Checker, Knowledge};
use crate::names::Names;
use crate::options::Options;
use crate::parse::Parser;
use crate::preprocess::{self, Memory, Preprocessor};
use crate::source::{Files, Source, SourceMap, Text};
use crate::types::Types;

/// Copying the state for this many names takes several times as long as compiling a byte.
const NAMES_PER_BYTE: usize = 8;

/// A main file that starts with includes.
pub struct Opening {
    path: PathBuf,
    text: Arc<Text>,
    /// Where its leading directives are, each with its newline.
    directives: Vec<Range<usize>>,
}

/// It is good for as long as the options, and the files that were read for it, stay as they are.
pub struct Prelude {
    /// The file that it was made from, cut off after the directives.
    opening: Opening,
    names: Names,
    sources: SourceMap,
    memory: Memory,
    types: Types,
    knowledge: Knowledge,
    functions: Vec<Function>,
}

impl Opening {
    /// Gives the bytes back if they do not start with includes.
    pub fn of(path: &Path, bytes: Vec<u8>, options: &Options) -> Result<Self, Vec<u8>> {
        if leading_directives(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).is_empty() {
            return Err(bytes);
        }
        let text = Arc::new(
            preprocess::text_of(bytes, options).expect("text that has a directive is not UTF-16"),
        );
        Ok(Self { path: path.into(), directives: leading_directives(text.bytes()), text })
    }

    pub fn into_source(self) -> Source {
        Source::Text { name: self.path, bytes: self.text.bytes().to_vec() }
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.directives.iter().map(|range| self.text.bytes()[range.clone()].trim_ascii_end())
    }
}

impl Prelude {
    /// Reads the headers. If there is anything to say about them, or they stop in the middle of a
    /// declaration, the file has to be compiled in one go.
    pub fn new(opening: &Opening, options: &Options, files: &dyn Files) -> Option<Self> {
        let bytes = opening.text.bytes()[..opening.directives.last()?.end].to_vec();
        let source = Source::Text { name: opening.path.clone(), bytes };
        let mut functions = Vec::new();
        let mut keep = |function: &mut Function| functions.push(function.clone());
        let mut parser = Parser::new(
            Checker::new(Preprocessor::new(source, options, files), options),
            &mut keep,
        );
        parser.declarations();
        let is_unpacked = parser.max_field_align == 0;
        let (input, types, knowledge) = parser.check.into_parts();
        let (names, sources, diagnostics, memory) = input.pause();
        let is_usable = is_unpacked && diagnostics.is_empty() && memory.is_reusable();
        let opening = Opening {
            path: opening.path.clone(),
            text: memory.main_text()?,
            directives: opening.directives.clone(),
        };
        is_usable.then_some(Self { opening, names, sources, memory, types, knowledge, functions })
    }

    /// Whether the file starts as this one did.
    pub fn fits(&self, opening: &Opening) -> bool {
        let looks_beside = self.opening.lines().any(|line| line.contains(&b'"'));
        self.opening.lines().eq(opening.lines())
            && (!looks_beside || self.opening.path.parent() == opening.path.parent())
    }

    /// Like [`compile`](crate::compile), for a file that [fits](Self::fits).
    pub fn compile(
        &self,
        opening: Opening,
        options: &Options,
        files: &dyn Files,
        emit: &mut dyn FnMut(&mut Function),
    ) -> Unit {
        self.functions.iter().for_each(|function| emit(&mut function.clone()));
        let mut input = Preprocessor::recall(
            self.memory.clone(),
            self.names.clone(),
            self.sources.detached(),
            options,
            files,
        );
        input.go_on_with(
            &opening.path,
            opening.text,
            &opening.directives,
            &self.opening.directives,
        );
        let check = Checker::recall(input, options, self.types.clone(), self.knowledge.clone());
        let mut unit = Parser::new(check, emit).translation_unit();
        // A patch starts by copying the same state, so for a short file it would save nothing.
        unit.recall.take_if(|recall| {
            let own_bytes = (recall.memory.end.0 - self.memory.end.0) as usize;
            own_bytes < self.names.len() / NAMES_PER_BYTE && self.knowledge.sites.is_empty()
        });
        unit
    }
}

/// The plain one-line includes and defines at the start of a text, among comments, up to the last
/// include in angle brackets. The project's own headers change too often to be worth keeping,
/// unless they are all there is.
fn leading_directives(text: &[u8]) -> Vec<Range<usize>> {
    let (mut directives, mut at) = (Vec::new(), 0);
    let (mut system_count, mut header_count) = (0, 0);
    loop {
        at = text.len() - text[at..].trim_ascii_start().len();
        let rest = &text[at..];
        if let Some(comment) = rest.strip_prefix(b"/*") {
            match memchr::memmem::find(comment, b"*/")
                .filter(|&end| !comment[..end].contains(&b'\\'))
            {
                Some(end) => at += end + 4,
                None => break,
            }
            continue;
        }
        let Some(line) = memchr::memchr(b'\n', rest).map(|end| &rest[..=end]) else { break };
        let is_odd = |pair: &[u8]| matches!(pair, b"??" | [b'\\', _] | [b'\r', ..=9 | 11..]);
        let code =
            memchr::memmem::find(line, b"/*").map_or(line, |start| &line[..start]).trim_ascii_end();
        let ends_in_comment = code.len() < line.trim_ascii_end().len()
            && !line.trim_ascii_end()[code.len() + 2..].ends_with(b"*/");
        if line.windows(2).any(is_odd) || ends_in_comment {
            break;
        }
        if !(line.starts_with(b"//") || at == 0 && line.starts_with(b"#!")) {
            let Some(directive) = code.strip_prefix(b"#").map(<[u8]>::trim_ascii_start) else {
                break;
            };
            directives.push(at..at + line.len());
            match directive.strip_prefix(b"include").map(<[u8]>::trim_ascii_start) {
                Some([b'<', ..]) => system_count = directives.len(),
                Some([b'"', .., b'.', b'h', b'"']) => header_count = directives.len(),
                None if directive.starts_with(b"define") => {}
                _ => break,
            }
        }
        at += line.len();
    }
    directives.truncate(if system_count > 0 { system_count } else { header_count });
    directives
}
