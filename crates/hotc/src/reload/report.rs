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
    /// The members of structs that were added, removed or reset, each as `type.name`.
    pub fields: Vec<(String, Change)>,
    /// The variables that have a new address. A pointer to one that the host kept is stale.
    pub moved: Vec<String>,
    /// How many heap blocks and regions were converted to a new layout.
    pub blocks_migrated: usize,
    /// The compiler's warnings.
    pub warnings: Vec<Diagnostic>,
}

/// What became of a function, a variable or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The function has its new body, at its old address.
    Replaced,
    /// The variable has its old address and value.
    Kept,
    /// The variable has its old address and value, so the edit to its initializer had no effect.
    InitializerIgnored,
    /// The variable's value was converted to its new type.
    Migrated,
    /// It has its initializer's value. It is `hotswap` or a constant, its storage class changed,
    /// or its new type cannot take the old value.
    Reset,
    /// The new code has its own copy, and old pointers see the old one. It is a table of label
    /// addresses, or a constant whose length changed.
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
        named(&self.changes, change)
    }
}

impl fmt::Display for Reload {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            return formatter.write_str("nothing changed");
        }
        let sources: Vec<_> = self.sources.iter().map(|path| path.to_string_lossy()).collect();
        write!(formatter, "reloaded {}", sources.join(", "))?;
        for (change, label) in [
            (Change::Replaced, "replaced"),
            (Change::Kept, "kept"),
            (Change::InitializerIgnored, "kept, despite a new initializer"),
            (Change::Migrated, "migrated"),
            (Change::Reset, "reset"),
            (Change::Renewed, "renewed"),
            (Change::Added, "added"),
            (Change::Removed, "removed"),
        ] {
            write_line(formatter, label, self.names(change))?;
        }
        for (change, label) in [
            (Change::Added, "fields added"),
            (Change::Reset, "fields reset"),
            (Change::Removed, "fields removed"),
        ] {
            write_line(formatter, label, named(&self.fields, change))?;
        }
        write_line(formatter, "moved", self.moved.iter().map(String::as_str))?;
        match self.blocks_migrated {
            0 => Ok(()),
            count => write!(formatter, "\n  heap blocks migrated: {count}"),
        }
    }
}

fn named(list: &[(String, Change)], change: Change) -> impl Iterator<Item = &str> {
    list.iter().filter(move |entry| entry.1 == change).map(|entry| entry.0.as_str())
}

fn write_line<'a>(
    formatter: &mut fmt::Formatter,
    label: &str,
    mut names: impl Iterator<Item = &'a str>,
) -> fmt::Result {
    const MAX_SHOWN: usize = 8;
    let shown: Vec<_> = names.by_ref().take(MAX_SHOWN).collect();
    if !shown.is_empty() {
        write!(formatter, "\n  {label}: {}", shown.join(", "))?;
    }
    match names.count() {
        0 => Ok(()),
        rest => write!(formatter, " and {rest} more"),
    }
}
