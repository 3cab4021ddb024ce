//! How a refusal is worded: the cause, at its place in the source, and the ways on.

use std::sync::{Arc, Weak};

use hotc_front::Unit;
use hotc_ir::{Position, SymbolId};

use crate::compile::Object;
use crate::error::{Error, ErrorKind, unplaced};
use crate::{Diagnostic, Severity};

/// A place in some version of a source. It does not keep that version alive.
#[derive(Clone, Default)]
pub struct Spot(Weak<Unit>, Position);

impl Spot {
    pub fn new(object: &Object, position: Position) -> Self {
        Self(Arc::downgrade(&object.unit), position)
    }

    pub fn of_symbol(object: &Object, symbol: SymbolId) -> Self {
        Self::new(object, object.module.symbols[symbol].position)
    }

    /// `ways` are what the user can do, short of a restart.
    pub fn refuse(&self, cause: impl AsRef<str>, ways: &str) -> Error {
        let message = format!("cannot reload: {}", cause.as_ref());
        let mut error = self.report(Severity::Error, message);
        error.notes.push(unplaced(Severity::Help, format!("{ways}, or restart the program")));
        Error::new(ErrorKind::Refused, vec![error])
    }

    pub fn refuse_restart(&self, function: &str) -> Error {
        let message = format!("cannot restart: '{function}' has not returned");
        Error::new(ErrorKind::Refused, vec![self.report(Severity::Error, message)])
    }

    fn report(&self, severity: Severity, message: String) -> Diagnostic {
        match self.0.upgrade() {
            Some(unit) => Diagnostic::new(severity, message, &unit.sources, self.1),
            None => unplaced(severity, message),
        }
    }
}
