//! Collects the reports of one compilation, and applies the warning flags and pragmas to them.
//!
//! The preprocessor runs ahead of the parser, so what is in force is kept by location.

use super::{Diagnostic, Severity};
use crate::limits::weight;
use crate::options::{Options, WarningLevel, WarningOptions};
use crate::source::SourceMap;
use crate::token::Location;

const MAX_ERRORS: usize = 1000;
/// Later warnings are dropped.
const MAX_WARNINGS: usize = 10_000;
/// Longer words get no suggestion, since comparing them takes quadratic time.
const MAX_COMPARED_LENGTH: usize = 64;

#[derive(Clone)]
pub struct Diagnostics {
    options: WarningOptions,
    is_permissive: bool,
    reports: Vec<Report>,
    errors: usize,
    is_fatal: bool,
    /// The last report was kept, so notes have something to attach to.
    takes_notes: bool,
    /// In order. Each holds from its location up to the next one's.
    regions: Vec<(Location, Region)>,
    pragmas: Vec<Pragma>,
    pushed_pragmas: Vec<Option<usize>>,
}

/// How much of the [`Diagnostics`] a copy on another thread has.
pub(crate) struct Progress {
    regions: usize,
    pragmas: usize,
}

/// What that copy lacks.
#[derive(Default)]
pub(crate) struct Additions {
    regions: Vec<(Location, Region)>,
    pragmas: Vec<Pragma>,
    reports: Vec<Report>,
    is_fatal: bool,
}

#[derive(Clone)]
struct Report {
    severity: Severity,
    warning: Option<&'static str>,
    location: Location,
    message: String,
    notes: Vec<(Severity, Location, String)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Region {
    is_system: bool,
    /// The newest pragma in force.
    pragma: Option<usize>,
}

#[derive(Clone)]
struct Pragma {
    warning: Box<[u8]>,
    level: WarningLevel,
    previous: Option<usize>,
}

impl Diagnostics {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.warnings.clone(),
            is_permissive: options.permissive,
            reports: Vec::new(),
            errors: 0,
            is_fatal: false,
            takes_notes: false,
            regions: Vec::new(),
            pragmas: Vec::new(),
            pushed_pragmas: Vec::new(),
        }
    }

    #[cold]
    pub fn error(&mut self, location: Location, message: impl Into<String>) {
        self.report(Some(Severity::Error), None, location, message.into());
    }

    /// An error that ends the token stream. Later reports are dropped.
    #[cold]
    pub fn fatal(&mut self, location: Location, message: impl Into<String>) {
        self.error(location, message);
        self.is_fatal = true;
    }

    /// A warning that is on by default.
    #[cold]
    pub fn warning(&mut self, name: &'static str, location: Location, message: impl Into<String>) {
        let severity = self.severity(name, location, false);
        self.report(severity, Some(name), location, message.into());
    }

    /// An error that `-fpermissive` or `-Wno-error=NAME` makes a warning.
    #[cold]
    pub fn permissive_error(
        &mut self,
        name: &'static str,
        location: Location,
        message: impl Into<String>,
    ) {
        let severity = self.severity(name, location, !self.is_permissive);
        self.report(severity, Some(name), location, message.into());
    }

    /// A note that stands alone.
    pub(crate) fn remark(&mut self, location: Location, message: String) {
        let is_wanted = !self.options.silent && self.reports.len() < MAX_WARNINGS;
        self.report(is_wanted.then_some(Severity::Note), None, location, message);
    }

    /// Adds to the last report, unless that was dropped.
    #[cold]
    pub fn note(&mut self, location: Location, message: impl Into<String>) {
        self.attach(Severity::Note, location, message.into());
    }

    /// Adds advice to the last report, unless that was dropped.
    #[cold]
    pub fn help(&mut self, message: impl Into<String>) {
        self.attach(Severity::Help, Location::default(), message.into());
    }

    /// Adds the candidate that `word` may be a misspelling of. Of equally close ones, the first wins.
    #[cold]
    pub fn suggest<T: AsRef<str>>(&mut self, word: &str, candidates: impl Iterator<Item = T>) {
        let word = word.to_lowercase();
        let tolerance = if word.len() <= MAX_COMPARED_LENGTH { word.len() / 3 } else { return };
        let closest = candidates
            .filter(|other| other.as_ref().len().abs_diff(word.len()) <= tolerance)
            .map(|other| (strsim::osa_distance(&word, &other.as_ref().to_lowercase()), other))
            .min_by_key(|&(distance, _)| distance);
        if let Some((_, closest)) = closest.filter(|&(distance, _)| distance <= tolerance) {
            self.help(format!("did you mean '{}'?", closest.as_ref()));
        }
    }

    #[inline]
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    #[inline]
    pub fn is_fatal(&self) -> bool {
        self.is_fatal
    }

    /// The reports in source order. Those with no place come last.
    pub fn finish(mut self, sources: &SourceMap) -> Vec<Diagnostic> {
        self.reports.sort_by_key(|report| report.location.0.wrapping_sub(1));
        let resolve = |(severity, location, message): (Severity, Location, String)| {
            Diagnostic::new(severity, message, sources, location)
        };
        let diagnostics = self.reports.into_iter().map(|report| Diagnostic {
            warning: report.warning,
            notes: report.notes.into_iter().map(resolve).collect(),
            ..resolve((report.severity, report.location, report.message))
        });
        diagnostics.collect()
    }

    /// For the memory limit. Each report gets its excerpts and trails at the end.
    pub(crate) fn weight(&self) -> usize {
        self.reports.len() * (2 << 10) + weight(&self.regions) + weight(&self.pragmas)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.reports.is_empty()
    }

    pub(crate) fn without_reports(&self) -> Self {
        Self { reports: Vec::new(), ..self.clone() }
    }

    pub(crate) fn progress(&self) -> Progress {
        Progress { regions: self.regions.len(), pragmas: self.pragmas.len() }
    }

    pub(crate) fn copy_since(&self, progress: &mut Progress, to: &mut Additions) {
        let before = std::mem::replace(progress, self.progress());
        to.regions.extend_from_slice(&self.regions[before.regions..]);
        to.pragmas.extend_from_slice(&self.pragmas[before.pragmas..]);
    }

    pub(crate) fn move_reports(&mut self, to: &mut Additions) {
        to.reports.append(&mut self.reports);
        to.is_fatal = self.is_fatal;
    }

    pub(crate) fn append(&mut self, additions: &mut Additions) {
        self.regions.append(&mut additions.regions);
        self.pragmas.append(&mut additions.pragmas);
        for Report { severity, warning, location, message, notes } in additions.reports.drain(..) {
            let has_room = severity == Severity::Error || self.reports.len() < MAX_WARNINGS;
            self.report(has_room.then_some(severity), warning, location, message);
            for (severity, location, message) in notes {
                self.attach(severity, location, message);
            }
        }
        self.is_fatal |= additions.is_fatal;
    }

    /// Puts in force at `location` what was in force at `earlier`.
    pub(crate) fn continue_from(&mut self, earlier: Location, location: Location) {
        self.enter(location, self.region_at(earlier));
    }

    fn region_at(&self, location: Location) -> Region {
        let after = self.regions.partition_point(|&(start, _)| start <= location);
        self.regions[..after].last().map(|&(_, region)| region).unwrap_or_default()
    }

    pub(crate) fn set_system(&mut self, location: Location, is_system: bool) {
        self.enter(location, Region { is_system, ..self.last_region() });
    }

    pub(crate) fn set_level(&mut self, location: Location, warning: &[u8], level: WarningLevel) {
        let region = self.last_region();
        self.enter(location, Region { pragma: Some(self.pragmas.len()), ..region });
        self.pragmas.push(Pragma { warning: warning.into(), level, previous: region.pragma });
    }

    pub(crate) fn push_levels(&mut self) {
        self.pushed_pragmas.push(self.last_region().pragma);
    }

    /// With nothing pushed, goes back to the command line's levels.
    pub(crate) fn pop_levels(&mut self, location: Location) {
        let pragma = self.pushed_pragmas.pop().flatten();
        self.enter(location, Region { pragma, ..self.last_region() });
    }

    fn last_region(&self) -> Region {
        self.regions.last().map(|&(_, region)| region).unwrap_or_default()
    }

    fn enter(&mut self, location: Location, region: Region) {
        if region != self.last_region() {
            // A `_Pragma` in a macro's argument can lie before one in its body.
            let start = self.regions.last().map_or(location, |&(last, _)| location.max(last));
            self.regions.push((start, region));
        }
    }

    fn severity(&self, name: &str, location: Location, is_error: bool) -> Option<Severity> {
        let region = self.region_at(location);
        if region.is_system || (self.options.silent && !is_error) {
            return None;
        }
        let (mut is_on, mut is_error) = (true, is_error || self.options.as_errors);
        let flags = self.options.overrides.iter().filter(|(flag, _)| flag == name);
        let pragma = std::iter::successors(region.pragma, |&index| self.pragmas[index].previous)
            .map(|index| &self.pragmas[index])
            .find(|pragma| *pragma.warning == *name.as_bytes());
        for level in flags.map(|&(_, level)| level).chain(pragma.map(|pragma| pragma.level)) {
            is_on = level != WarningLevel::Off;
            match level {
                WarningLevel::Warning => is_error = false,
                WarningLevel::Error => is_error = true,
                WarningLevel::Off | WarningLevel::On => {}
            }
        }
        match (is_on, is_error) {
            (true, true) => Some(Severity::Error),
            (true, false) if !self.options.silent && self.reports.len() < MAX_WARNINGS => {
                Some(Severity::Warning)
            }
            _ => None,
        }
    }

    fn report(
        &mut self,
        severity: Option<Severity>,
        warning: Option<&'static str>,
        location: Location,
        mut message: String,
    ) {
        self.takes_notes = false;
        let Some(severity) = severity.filter(|_| !self.is_fatal) else { return };
        if severity == Severity::Error {
            self.errors += 1;
        }
        if self.errors > MAX_ERRORS {
            self.is_fatal = true;
            message = format!("too many errors (the limit is {MAX_ERRORS})");
        }
        self.takes_notes = !self.is_fatal;
        self.reports.push(Report { severity, warning, location, message, notes: Vec::new() });
    }

    fn attach(&mut self, severity: Severity, location: Location, message: String) {
        if let Some(report) = self.reports.last_mut().filter(|_| self.takes_notes) {
            report.notes.push((severity, location, message));
        }
    }
}
