//! A fault as the host sees it: as data, and in words.

use std::fmt;
use std::sync::Arc;

use hotc_ir::SymbolId;

use crate::error::{Error, unplaced};
use crate::live::{CodeUnit, Step};
use crate::{Place, Severity};

/// How a script crashed, and where. [`Error::fault`] gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub cause: Cause,
    /// The script's calls that were in progress, innermost first.
    pub backtrace: Vec<Call>,
    /// How many outer calls a long backtrace leaves out.
    pub omitted: usize,
}

/// What stopped a script. It displays as a short phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It read, wrote or called through a null pointer.
    NullPointer,
    /// It used memory that is not there, or in a way that is not allowed. The address is unknown
    /// if it is malformed, or misaligned for a vector.
    BadAddress(Option<usize>),
    /// It ran out of stack.
    StackOverflow,
    /// It divided an integer by zero, or the most negative one by -1.
    Division,
    /// It raised a floating-point exception that it had unmasked.
    FloatingPoint,
    /// It reached `__builtin_trap`, `unreachable()` or an illegal instruction.
    Trap,
    /// It called `abort`.
    Abort,
    /// An `assert` of this expression failed.
    Assertion(String),
    /// It called `exit`, `_Exit`, `_exit`, `quick_exit`, `thrd_exit` or `pthread_exit` with this status.
    Exit(i32),
    /// This function was called through a pointer after a reload had removed it.
    RemovedFunction(String),
    /// An [`Interrupter`](crate::Interrupter) stopped it.
    Interrupted,
}

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The function that was running.
    pub function: String,
    /// How far it had got.
    pub place: Option<Place>,
    /// More than 1 if the function had called itself from this place.
    pub count: usize,
}

/// A backtrace while it is being taken.
#[derive(Default)]
pub struct Trace {
    /// Each function with an address in it, and a count.
    calls: Vec<(Arc<CodeUnit>, SymbolId, usize, usize)>,
    omitted: usize,
}

const MAX_CALLS: usize = 64;

impl Trace {
    pub fn add(&mut self, step: &Step) {
        let is_full = self.calls.len() == MAX_CALLS;
        match self.calls.last_mut() {
            Some((.., address, count)) if *address == step.address && self.omitted == 0 => {
                *count += 1
            }
            _ if is_full => self.omitted += 1,
            _ => self.calls.push((step.unit.clone(), step.function, step.address, 1)),
        }
    }

    pub fn into_error(self, cause: Cause) -> Error {
        let mut backtrace = Vec::new();
        for (unit, function, address, count) in &self.calls {
            backtrace.extend(unit.calls_at(*function, *address).into_iter().map(
                |(function, position)| Call {
                    function: unit.object.module.name(function).to_owned(),
                    place: unit.object.unit.sources.place(position),
                    count: *count,
                },
            ));
        }
        let innermost = self.calls.first().and_then(|(unit, function, address, _)| {
            let (_, position) = *unit.calls_at(*function, *address).first()?;
            Some(unit.object.report(Severity::Error, position, cause.to_string()))
        });
        let mut report = innermost.unwrap_or_else(|| unplaced(Severity::Error, cause.to_string()));
        report.include_trail.clear();
        report
            .notes
            .extend(backtrace.iter().map(|call| unplaced(Severity::Note, call.to_string())));
        if self.omitted > 0 {
            report.notes.push(unplaced(Severity::Note, format!("and {} more calls", self.omitted)));
        }
        Error::from_fault(Fault { cause, backtrace, omitted: self.omitted }, report)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NullPointer => write!(formatter, "null pointer dereference"),
            Self::BadAddress(None) => write!(formatter, "invalid memory access"),
            Self::BadAddress(Some(at)) => write!(formatter, "invalid memory access at {at:#x}"),
            Self::StackOverflow => write!(formatter, "stack overflow"),
            Self::Division => write!(formatter, "division by zero, or a quotient that overflows"),
            Self::FloatingPoint => write!(formatter, "floating-point exception"),
            Self::Trap => write!(formatter, "trap, or illegal instruction"),
            Self::Abort => write!(formatter, "aborted"),
            Self::Assertion(expression) => write!(formatter, "assertion failed: {expression}"),
            Self::Exit(status) => write!(formatter, "exit with status {status}"),
            Self::RemovedFunction(name) => {
                write!(formatter, "call to '{name}', which a reload has removed")
            }
            Self::Interrupted => write!(formatter, "interrupted"),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "in {}", self.function)?;
        if let Some(place) = &self.place {
            write!(formatter, " at {}:{}", place.file.display(), place.line)?;
        }
        if self.count > 1 {
            write!(formatter, " ({} times)", self.count)?;
        }
        Ok(())
    }
}
