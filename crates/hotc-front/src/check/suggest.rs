//! Hints for a name that means nothing: the header that declares it, or a similar name.

use super::{Binding, Checker};
use crate::builtin::library;
use crate::keyword::KEYWORDS;
use crate::names::Name;

/// Each takes a look at every candidate.
const MAX_SUGGESTIONS: u32 = 50;
/// Only this many of the latest declarations are candidates.
const MAX_CANDIDATES: usize = 20_000;

impl Checker<'_> {
    pub fn suggest_value(&mut self, name: Name) {
        self.suggest(name, |binding| {
            matches!(binding, Binding::Local(_) | Binding::Global(_) | Binding::Constant(_))
        });
    }

    pub fn suggest_type(&mut self, name: Name) {
        if let Binding::Tag(ty) = self.scopes.find(name, super::Namespace::Tag).binding {
            return self.input.diagnostics.help(format!("did you mean {}?", self.show(ty)));
        }
        self.suggest(name, |binding| matches!(binding, Binding::Typedef(_)));
    }

    fn suggest(&mut self, name: Name, is_candidate: impl Fn(Binding) -> bool) {
        if let Some(header) = library::header_of(&self.input.names.text(name)) {
            return self.input.diagnostics.help(format!("include <{header}>, which declares it"));
        }
        let count = if self.suggestion_count < MAX_SUGGESTIONS { MAX_CANDIDATES } else { return };
        let entries = self.scopes.all_entries().iter().rev().take(count);
        let candidates =
            entries.filter(|entry| is_candidate(entry.binding)).map(|entry| entry.name);
        let macros = self.input.macro_names().take(count);
        let keywords = (0..KEYWORDS.len() as u32).map(Name);
        self.suggest_among(name, candidates.chain(keywords).chain(macros).collect());
    }

    pub fn suggest_among(&mut self, name: Name, candidates: Vec<Name>) {
        self.suggestion_count += 1;
        let names = &self.input.names;
        let candidates =
            candidates.into_iter().filter(|&other| other != name).map(|other| names.text(other));
        if self.suggestion_count <= MAX_SUGGESTIONS {
            self.input.diagnostics.suggest(&names.text(name), candidates);
        }
    }
}
