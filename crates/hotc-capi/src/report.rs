//! Errors and warnings as plain structs.

use std::ffi::{c_char, c_uint};
use std::mem::MaybeUninit;
use std::ptr;

use hotc::{Error, ErrorKind, Reload, Result};

use crate::boundary::{Owned, Pool, contained};
use crate::fault::Fault;
use crate::reload::Summary;

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    ErrorCompile,
    ErrorCancelled,
    ErrorMemoryLimit,
    ErrorLink,
    ErrorRefused,
    ErrorBusy,
    ErrorNotFound,
    ErrorMismatch,
    ErrorWatch,
    ErrorFault,
    ErrorUsage,
    ErrorInternal,
}

#[repr(C)]
pub enum Severity {
    Help,
    Note,
    Warning,
    Error,
}

#[repr(C)]
pub struct Place {
    file: *const c_char,
    line: c_uint,
    column: c_uint,
}

#[repr(C)]
pub struct MacroStep {
    name: *const c_char,
    place: Place,
}

#[repr(C)]
pub struct Diagnostic {
    severity: Severity,
    message: *const c_char,
    warning: *const c_char,
    place: Place,
    excerpt: *const c_char,
    token_start: usize,
    token_end: usize,
    notes: *const Diagnostic,
    note_count: usize,
    includes: *const Place,
    include_count: usize,
    macros: *const MacroStep,
    macro_count: usize,
}

#[repr(C)]
pub struct Report {
    status: Status,
    text: *const c_char,
    diagnostics: *const Diagnostic,
    diagnostic_count: usize,
    summary: *const Summary,
    fault: *const Fault,
}

/// Where the caller wants a report, if anywhere.
pub type ReportSlot<'a> = Option<&'a mut MaybeUninit<Option<Box<Owned<Report>>>>>;

pub type Warnings = Vec<hotc::Diagnostic>;

#[unsafe(no_mangle)]
extern "C" fn hotc_report_free(_report: Option<Box<Owned<Report>>>) {}

/// Runs work that gives a value and warnings, and reports on it.
pub fn value<T>(
    slot: ReportSlot,
    work: impl FnOnce() -> Result<(T, Warnings)>,
) -> Result<T, Status> {
    run(slot, work, |(_, warnings)| {
        (!warnings.is_empty()).then(|| Owned::new(|pool| Report::new(pool, Status::Ok, warnings)))
    })
    .map(|(value, _)| value)
}

/// The same for work that may have reloaded, which is then always reported.
pub fn reload(slot: ReportSlot, work: impl FnOnce() -> Result<Option<Reload>>) -> Status {
    let describe = |reload: &Reload| {
        Owned::new(|pool| Report {
            summary: pool.list([reload], Summary::new).0,
            ..Report::new(pool, Status::Ok, &reload.warnings)
        })
    };
    run(slot, work, |reload| reload.as_ref().map(describe)).err().unwrap_or(Status::Ok)
}

fn run<T>(
    slot: ReportSlot,
    work: impl FnOnce() -> Result<T>,
    describe: impl FnOnce(&T) -> Option<Box<Owned<Report>>>,
) -> Result<T, Status> {
    let result = contained(work);
    if let Some(slot) = slot {
        let report = contained(|| match &result {
            Ok(value) => Ok(describe(value)),
            Err(error) => Ok(Some(Report::of_error(error))),
        });
        slot.write(report.ok().flatten());
    }
    result.map_err(|error| Status::of(error.kind()))
}

/// The same for work that gives only warnings.
pub fn status(slot: ReportSlot, work: impl FnOnce() -> Result<Warnings>) -> Status {
    value(slot, || Ok(((), work()?))).err().unwrap_or(Status::Ok)
}

/// The same for work that has no warnings.
pub fn plain<T>(slot: ReportSlot, work: impl FnOnce() -> Result<T>) -> Status {
    status(slot, || work().map(|_| Warnings::new()))
}

/// The same for a function that returns what the work gives, or null.
pub fn found<T>(slot: ReportSlot, work: impl FnOnce() -> Result<T>) -> Option<T> {
    value(slot, || Ok((work()?, Warnings::new()))).ok()
}

/// The diagnostics as a compiler prints them.
pub fn render(diagnostics: &[hotc::Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| diagnostic.render(false) + "\n").collect()
}

impl Status {
    fn of(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Compile => Self::ErrorCompile,
            ErrorKind::Cancelled => Self::ErrorCancelled,
            ErrorKind::MemoryLimit => Self::ErrorMemoryLimit,
            ErrorKind::Link => Self::ErrorLink,
            ErrorKind::Refused => Self::ErrorRefused,
            ErrorKind::Busy => Self::ErrorBusy,
            ErrorKind::NotFound => Self::ErrorNotFound,
            ErrorKind::Mismatch => Self::ErrorMismatch,
            ErrorKind::Watch => Self::ErrorWatch,
            ErrorKind::Fault => Self::ErrorFault,
            ErrorKind::Usage => Self::ErrorUsage,
            _ => Self::ErrorInternal,
        }
    }
}

impl Report {
    pub fn of_error(error: &Error) -> Box<Owned<Self>> {
        Owned::new(|pool| Self {
            fault: pool.list(error.fault(), Fault::new).0,
            ..Self::new(pool, Status::of(error.kind()), error.diagnostics())
        })
    }

    fn new(pool: &mut Pool, status: Status, all: &[hotc::Diagnostic]) -> Self {
        let (diagnostics, diagnostic_count) = pool.list(all, Diagnostic::new);
        let (text, summary, fault) = (pool.string(render(all)), ptr::null(), ptr::null());
        Self { status, text, diagnostics, diagnostic_count, summary, fault }
    }
}

impl Diagnostic {
    fn new(pool: &mut Pool, from: &hotc::Diagnostic) -> Self {
        let (notes, note_count) = pool.list(&from.notes, Self::new);
        let (includes, include_count) = pool.list(from.include_trail.iter().map(Some), Place::new);
        let (macros, macro_count) = pool.list(&from.macro_trail, |pool, step| MacroStep {
            name: pool.string(&step.name),
            place: Place::new(pool, Some(&step.place)),
        });
        let token = from.excerpt.as_ref().map_or(0..0, |excerpt| excerpt.span.clone());
        Self {
            severity: match from.severity {
                hotc::Severity::Help => Severity::Help,
                hotc::Severity::Note => Severity::Note,
                hotc::Severity::Warning => Severity::Warning,
                hotc::Severity::Error => Severity::Error,
            },
            message: pool.string(&from.message),
            warning: pool.optional_string(from.warning),
            place: Place::new(pool, from.place.as_ref()),
            excerpt: pool.optional_string(from.excerpt.as_ref().map(|excerpt| &excerpt.line)),
            token_start: token.start,
            token_end: token.end,
            notes,
            note_count,
            includes,
            include_count,
            macros,
            macro_count,
        }
    }
}

impl Place {
    pub fn new(pool: &mut Pool, from: Option<&hotc::Place>) -> Self {
        let (line, column) = from.map_or((0, 0), |place| (place.line, place.column));
        Self { file: pool.optional_string(from.map(|place| &place.file)), line, column }
    }
}
