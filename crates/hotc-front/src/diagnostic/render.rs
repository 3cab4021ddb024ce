//! Turns a diagnostic into text for a terminal.

use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Excerpt, Severity};
use crate::source::Place;

/// An include trail is cut short after this many steps.
const MAX_INCLUDES_SHOWN: usize = 12;

impl Diagnostic {
    /// The message, its place, the line with a caret, the trails and the notes.
    pub fn render(&self, color: bool) -> String {
        let mut groups = Vec::new();
        self.add_groups(&mut groups);
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&groups)
    }

    fn add_groups<'a>(&'a self, groups: &mut Vec<Group<'a>>) {
        let title = match self.warning {
            Some(name) => format!("{} [-W{name}]", self.message),
            None => self.message.clone(),
        };
        let mut group = Group::with_title(level(self.severity).primary_title(title));
        if let (Some(place), Some(excerpt)) = (&self.place, &self.excerpt) {
            group = group.elements(quote(place, excerpt));
        }
        for place in self.include_trail.iter().take(MAX_INCLUDES_SHOWN) {
            let text = format!("included from {}:{}", place.file.display(), place.line);
            group = group.element(Level::NOTE.message(text));
        }
        if let Some(more @ 1..) = self.include_trail.len().checked_sub(MAX_INCLUDES_SHOWN) {
            group = group.element(Level::NOTE.message(format!("and through {more} more includes")));
        }
        let (placed, unplaced): (Vec<_>, Vec<_>) =
            self.notes.iter().partition(|note| note.place.is_some());
        let remarks = unplaced.iter().map(|note| level(note.severity).message(&note.message));
        groups.push(group.elements(remarks));

        for step in &self.macro_trail {
            let title = Level::NOTE.primary_title(format!("expanded from macro '{}'", step.name));
            groups.push(title.elements(quote(&step.place, &step.excerpt)));
        }
        for note in placed {
            note.add_groups(groups);
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

/// The place is given apart from the line, which may be only a part of the true one.
fn quote<'a>(place: &'a Place, excerpt: &'a Excerpt) -> [Element<'a>; 2] {
    let line = place.line as usize;
    let origin =
        Origin::path(place.file.to_string_lossy()).line(line).char_column(place.column as usize);
    let caret = AnnotationKind::Primary.span(excerpt.span.clone());
    [origin.into(), Snippet::source(&excerpt.line).line_start(line).annotation(caret).into()]
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Help => Level::HELP,
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    }
}
