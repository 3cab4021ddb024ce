//! One compilation, in steps between which a second thread can join in.

use hotc_ir::Function;

use crate::Unit;
use crate::check::Checker;
use crate::options::Options;
use crate::parse::Parser;
use crate::preprocess::{Preprocessor, Reader};
use crate::source::{Files, Source};

/// A thread pays for its start if this much of the open files is still to be read.
const BYTES_AHEAD: usize = 96 << 10;
/// A source that has read this much is likely to have more to include.
const BYTES_ENTERED: usize = 768 << 10;

/// What [`compile`](crate::compile) does, for a caller that has threads to offer.
pub struct Compilation<'a>(Parser<'a>);

impl<'a> Compilation<'a> {
    pub fn new(
        source: Source,
        options: &'a Options,
        files: &'a dyn Files,
        emit: &'a mut dyn FnMut(&mut Function),
    ) -> Self {
        Self(Parser::new(Checker::new(Preprocessor::new(source, options, files), options), emit))
    }

    /// Compiles a declaration at file scope. False if there are no more.
    pub fn step(&mut self) -> bool {
        self.0.next_declaration()
    }

    /// Whether to [split](Self::split) it now. A reloadable unit needs its preprocessor at the end,
    /// and limits are reckoned over both halves.
    pub fn is_worth_splitting(&self) -> bool {
        let Checker { input, options, .. } = &self.0.check;
        (input.bytes_ahead() >= BYTES_AHEAD || input.bytes_entered() >= BYTES_ENTERED)
            && !options.is_reloadable
            && !options.limits.are_set()
    }

    /// Takes the preprocessor out. The rest of the compilation waits for another thread to run it.
    pub fn split(&mut self) -> Reader<'a> {
        self.0.check.input.split()
    }

    pub fn finish(self) -> Unit {
        self.0.translation_unit()
    }
}
