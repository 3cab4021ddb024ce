//! What a context compiles.

use std::path::{Path, PathBuf};

use hotc_front::source;

/// One translation unit: a file, or text in memory.
#[derive(Clone, Debug)]
pub struct Source(pub(crate) source::Source);

impl Source {
    /// A file, which is read when it is compiled and again when it is reloaded.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(source::Source::File(path.into()))
    }

    /// Text that stands in for the file `name`: diagnostics and `__FILE__` show that name, and
    /// `#include "…"` looks in its folder.
    pub fn text(name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self(source::Source::Text { name: name.into(), bytes: text.into() })
    }

    /// The same text under another name, or the file of that name.
    pub fn renamed(&self, name: impl Into<PathBuf>) -> Self {
        match &self.0 {
            source::Source::File(_) => Self::file(name),
            source::Source::Text { bytes, .. } => Self::text(name, bytes.clone()),
        }
    }

    /// The file's path, or the name that the text was given.
    pub fn name(&self) -> &Path {
        let (source::Source::File(name) | source::Source::Text { name, .. }) = &self.0;
        name
    }
}
