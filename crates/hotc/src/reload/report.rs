//! What a reload tells its caller.

use std::fmt;
use std::path::PathBuf;

use crate::Diagnostic;

/// What a successful reload did. It displays as a short summary, one line for each kind of change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reload {
    /// The sources that were compiled again. It is empty if nothing had changed.
    pub sources: Vec<PathBuf>,
    /// What became of each of their functions and variables. A static local is `function.name`.
    pub changes: Vec<(String, Change)>,
    /// The compiler's warnings.
    pub warnings: Vec<Diagnostic>,
}

/// What became of a function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The function has its new body, at its old address.
    Replaced,
    /// The variable has its old address and value.
    Kept,
    /// The variable has its old address and value, so the edit to its initializer had no effect.
    InitializerIgnored,
    /// The variable has its old address and its initializer's value. It is a constant, or it
    /// became `static` or stopped being so.
    Reset,
    /// The new code has its own copy, and old pointers see the old one. It is a table of label
    /// addresses, or a constant whose type changed.
    Renewed,
    /// It is new.
    Added,
    /// It is gone.
    Removed,
}

impl Reload {
    /// Whether there was nothing to reload.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// The functions and variables that underwent `change`.
    pub fn names(&self, change: Change) -> impl Iterator<Item = &str> {
        self.changes.iter().filter(move |entry| entry.1 == change).map(|entry| entry.0.as_str())
    }
}

impl fmt::Display for Reload {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const MAX_SHOWN: usize = 8;
        if self.is_empty() {
            return formatter.write_str("nothing changed");
        }
        let sources: Vec<_> = self.sources.iter().map(|path| path.to_string_lossy()).collect();
        write!(formatter, "reloaded {}", sources.join(", "))?;
        for (change, label) in [
            (Change::Replaced, "replaced"),
            (Change::Kept, "kept"),
            (Change::InitializerIgnored, "kept, despite a new initializer"),
            (Change::Reset, "reset"),
            (Change::Renewed, "renewed"),
            (Change::Added, "added"),
            (Change::Removed, "removed"),
        ] {
            let names: Vec<_> = self.names(change).collect();
            let (shown, rest) = names.split_at(names.len().min(MAX_SHOWN));
            if !shown.is_empty() {
                write!(formatter, "\n  {label}: {}", shown.join(", "))?;
            }
            if !rest.is_empty() {
                write!(formatter, " and {} more", rest.len())?;
            }
        }
        Ok(())
    }
}
