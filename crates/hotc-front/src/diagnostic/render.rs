//! Turns a diagnostic into text for a terminal.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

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
            group = quote(group, place, excerpt, self.severity, groups);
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
            let group = Group::with_title(title);
            let group = quote(group, &step.place, &step.excerpt, Severity::Note, groups);
            groups.push(group);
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

/// Adds a place and its line to `group`, and returns the group that now comes last.
fn quote<'a>(
    group: Group<'a>,
    place: &'a Place,
    excerpt: &'a Excerpt,
    severity: Severity,
    groups: &mut Vec<Group<'a>>,
) -> Group<'a> {
    let (path, line, column) =
        (place.file.to_string_lossy(), place.line as usize, place.column as usize);
    let caret = AnnotationKind::Primary.span(excerpt.span.clone());
    let snippet = Snippet::source(&excerpt.line).line_start(line).annotation(caret);
    if column == excerpt.span.start + 1 {
        return group.element(snippet.path(path));
    }
    // The renderer would count the column in the excerpt, which here is not the true line.
    groups.push(group.element(Origin::path(path).line(line).char_column(column)));
    Group::with_level(level(severity)).element(snippet)
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Help => Level::HELP,
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    }
}
