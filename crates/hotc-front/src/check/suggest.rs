//! Hints for a name that means nothing: the header that declares it, or a similar name.

use super::{Binding, Checker};
use crate::builtin::library;
use crate::names::Name;

/// Longer names are not compared, since that takes quadratic time.
const MAX_COMPARED_LENGTH: usize = 64;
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
        let entries = self.scopes.all_entries().iter().rev().take(MAX_CANDIDATES);
        let candidates =
            entries.filter(|entry| is_candidate(entry.binding)).map(|entry| entry.name);
        self.suggest_among(name, candidates.collect());
    }

    /// Of equally close candidates, the first wins.
    pub fn suggest_among(&mut self, name: Name, candidates: Vec<Name>) {
        let names = &self.input.names;
        let text = names.text(name).to_lowercase();
        let tolerance = if text.len() <= MAX_COMPARED_LENGTH { text.len() / 3 } else { return };
        let closest = candidates
            .into_iter()
            .filter(|&other| {
                other != name && names.bytes(other).len().abs_diff(text.len()) <= tolerance
            })
            .map(|other| (strsim::osa_distance(&text, &names.text(other).to_lowercase()), other))
            .min_by_key(|&(distance, _)| distance);
        if let Some((_, closest)) = closest.filter(|&(distance, _)| distance <= tolerance) {
            self.input.diagnostics.help(format!("did you mean {}?", self.quote(closest)));
        }
    }
}
