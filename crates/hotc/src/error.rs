//! How the library fails: always with an [`Error`] that holds diagnostics, and never by panicking.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use hotc_front::limits::Excess;
use hotc_front::source::SourceMap;
use hotc_ir::Position;

use crate::{Diagnostic, Fault, Severity};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something was not done. The context is as it was before.
///
/// It displays as a compiler's output does, with source lines and carets.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    fault: Option<Box<Fault>>,
}

/// The step that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A source has a mistake, or cannot be read.
    Compile,
    /// The host [cancelled](crate::Cancellation) the compilation.
    Cancelled,
    /// The compilation would have passed its [limit](crate::Options::memory_limit).
    MemoryLimit,
    /// A symbol is missing or defined twice, a library cannot be loaded, or memory ran out.
    Link,
    /// The new source is correct, but a reload could not carry the program's state over to it.
    Refused,
    /// A reload has to move data, and script code did not stop for it in time. It may work later.
    Busy,
    /// A script [crashed](Error::fault), or was interrupted.
    Fault,
    /// The context has nothing by that name.
    NotFound,
    /// A look-up asked for another type than the function or the variable has.
    Mismatch,
    /// The system cannot watch the sources.
    Watch,
    /// A flag or another argument makes no sense.
    Usage,
    /// A bug in hotc.
    Internal,
}

impl Error {
    /// The step that failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// At least one error, and the warnings that came up as well.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The cause and the backtrace, if the kind is [`ErrorKind::Fault`].
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_deref()
    }

    pub(crate) fn from_fault(fault: Fault, report: Diagnostic) -> Self {
        Self { kind: ErrorKind::Fault, diagnostics: vec![report], fault: Some(Box::new(fault)) }
    }

    pub(crate) fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        let kind = match diagnostics.iter().find_map(Excess::of) {
            Some(Excess::Cancelled) => ErrorKind::Cancelled,
            Some(Excess::Memory) => ErrorKind::MemoryLimit,
            None => kind,
        };
        Self { kind, diagnostics, fault: None }
    }

    /// An error with one diagnostic, which has no place.
    pub fn message(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::new(kind, vec![unplaced(Severity::Error, message)])
    }

    /// Fails unless `errors` is empty.
    pub(crate) fn check(kind: ErrorKind, errors: Vec<Diagnostic>) -> Result<()> {
        if errors.is_empty() { Ok(()) } else { Err(Self::new(kind, errors)) }
    }

    pub(crate) fn after(mut self, warnings: &[Diagnostic]) -> Self {
        self.diagnostics.splice(..0, warnings.iter().cloned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rendered: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        formatter.write_str(&rendered.join("\n"))
    }
}

/// Readable, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}\n{self}", self.kind)
    }
}

impl std::error::Error for Error {}

pub(crate) fn unplaced(severity: Severity, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(severity, message, &SourceMap::default(), Position::default())
}

/// Turns a panic in `work` into an error. Work changes a context only in its last step, which
/// cannot fail, so the context stays usable.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Error::message(ErrorKind::Internal, format!("internal compiler error: {text}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = catch_panic::<()>(|| panic!("slot {} is missing", 7)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert_eq!(error.to_string(), "error: internal compiler error: slot 7 is missing");
    }
}
