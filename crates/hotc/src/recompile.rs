//! The way from changed sources to a reload: compile what has changed, and commit that.

use std::path::PathBuf;

use hotc_ir::Definition;

use crate::compile::{Outcome, Patch, Recompiled, Scope};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::{Change, Context, Options, Reload, Source, reload};

impl Context {
    /// Compiles every source again whose file or headers have changed, and switches the program
    /// over. Other threads may be running script code meanwhile, unless the edit moves data: then
    /// this waits until they have left it or are at a reload point.
    ///
    /// Every call that starts afterwards runs the new code, through old pointers too. Variables
    /// and heap blocks keep their values, converted if their types have changed. An edit that would
    /// make the new code misread the program's state is [refused](ErrorKind::Refused). After any
    /// error the old program goes on unchanged.
    pub fn reload(&mut self) -> Result<Reload> {
        self.commit(self.reloader().prepare()?)
    }

    /// Like [`Context::reload`], with new text for the source that was compiled as `name`.
    ///
    /// ```
    /// let mut context = hotc::Context::new();
    /// context.compile_str("count.c", "int count; int next(void) { return count += 1; }")?;
    /// let next: extern "C" fn() -> i32 = unsafe { context.function("next")? };
    /// assert_eq!(next(), 1);
    ///
    /// context.reload_str("count.c", "int count; int next(void) { return count += 10; }")?;
    /// assert_eq!(next(), 11);
    ///
    /// assert!(context.reload_str("count.c", "int next(void) { oops }").is_err());
    /// assert_eq!(next(), 21);
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn reload_str(&mut self, name: impl Into<PathBuf>, text: &str) -> Result<Reload> {
        self.reload_source(&Source::text(name, text))
    }

    /// Like [`Context::reload`], with `source` in place of the one that has its name.
    pub fn reload_source(&mut self, source: &Source) -> Result<Reload> {
        self.commit(self.reloader().replace(source.clone()).prepare()?)
    }

    /// `None` if a patch does not link. Compiling its whole file then finds the words for that.
    pub(crate) fn commit_recompiled(&mut self, recompiled: Recompiled) -> Result<Option<Reload>> {
        let Recompiled { scope, mut sources, mut warnings, outcome } = recompiled;
        let mut report = match outcome {
            Outcome::Unchanged => return Ok(Some(Reload::default())),
            Outcome::Patches(patches) => match catch_panic(|| self.apply_patches(patches)) {
                Ok(changes) => Reload { changes, ..Reload::default() },
                Err(_) => return Ok(None),
            },
            Outcome::Modules(objects) => {
                let Self { program, ledger, options, .. } = self;
                let restarts = scope == Scope::Everything;
                catch_panic(|| reload::replace(program, ledger, options, objects, restarts))
                    .map_err(|error| error.after(&warnings))?
            }
        };
        sources.append(&mut report.sources);
        warnings.append(&mut report.warnings);
        if self.program.is_started() {
            // SAFETY: whoever started the program vouched for its later versions too.
            unsafe { self.run_constructors() };
        }
        Ok(Some(Reload { sources, warnings, ..report }))
    }

    fn apply_patches(&mut self, patches: Vec<(usize, Patch)>) -> Result<Vec<(String, Change)>> {
        let mut changes = Vec::new();
        for (module, patch) in &patches {
            let whole = &self.program.modules[*module].object;
            changes.push((whole.module.name(patch.edited).to_owned(), Change::Replaced));
            let symbols = &whole.module.symbols;
            let is_variable = |id| matches!(symbols[id].definition, Definition::Data(_));
            changes.extend(whole.definitions().filter(|&(id, _)| is_variable(id)).map(
                |(id, name)| {
                    let is_hotswap = whole.unit.facts.is_hotswap(id);
                    (name.to_owned(), if is_hotswap { Change::Reset } else { Change::Kept })
                },
            ));
        }
        self.ledger.link_patches(&mut self.program, patches)?;
        Ok(changes)
    }
}

impl Options {
    pub(crate) fn require_reloadable(&self) -> Result<()> {
        let refusal = || Error::message(ErrorKind::Refused, "this context was made not reloadable");
        self.front.is_reloadable.then_some(()).ok_or_else(refusal)
    }
}
