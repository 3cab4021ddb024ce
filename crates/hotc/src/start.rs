//! Running a script's `main`.

use std::ffi::OsStr;

use crate::os::{Arguments, Invocation};
use crate::{Context, Result};

/// A script's `main` with its arguments. It does not borrow the context, so another thread can
/// reload while it runs.
#[derive(Debug)]
pub struct Main(Invocation);

impl Context {
    /// Runs the constructors, and gets `main` ready to run. The first of `arguments` is the
    /// program's name.
    ///
    /// # Safety
    ///
    /// You must [trust](Context#trust) the scripts, and keep the context until `main` has returned.
    pub unsafe fn main(
        &mut self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Main> {
        let main = self.program.look_up("main", true)?;
        // SAFETY: as the caller promises.
        Ok(Main(unsafe { self.program.start(Some(Arguments::new(arguments))) }.for_function(main)))
    }
}

impl Main {
    /// Returns what `main` returns.
    pub fn run(self) -> i32 {
        // SAFETY: whoever made this has vouched for the script, and keeps its context.
        unsafe { self.0.call() }
    }
}
