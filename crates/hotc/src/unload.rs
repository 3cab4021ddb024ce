//! Takes a module out of a program. To the rest of the program that is a reload to an empty file.

use std::path::Path;

use crate::compile::{self, FileSystem, Object};
use crate::error::{Error, ErrorKind, Result, catch_panic, unplaced};
use crate::{Context, Options, Severity, Source, reload};

impl Context {
    /// Removes the source that was compiled as `name`, and frees its code and variables. Its
    /// destructors and `atexit` handlers run first. Its names are then free for other sources.
    ///
    /// ```
    /// let mut context = hotc::Context::new();
    /// context.compile_str("level1.c", "int enemies = 3;")?;
    /// context.unload("level1.c")?;
    /// context.compile_str("level2.c", "int enemies = 5;")?;
    /// assert_eq!(unsafe { *context.variable::<i32>("enemies")? }, 5);
    /// # Ok::<(), hotc::Error>(())
    /// ```
    ///
    /// Calls that are running in it finish. A call through a pointer that the host has kept is a
    /// [fault](crate::Cause::RemovedFunction).
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Refused`] if the context is not reloadable, if another source uses one of its
    /// names, or if it has a handler for `fork` or `quick_exit`. Nothing has changed then.
    ///
    /// It is also refused, or [busy](ErrorKind::Busy), where a reload that removes all its
    /// definitions would be: if the program still points into it, for one. That shows only after
    /// its destructors and `atexit` handlers have run, so its constructors then run again.
    pub fn unload(&mut self, name: impl AsRef<Path>) -> Result<()> {
        self.options.require_reloadable()?;
        let name = name.as_ref();
        let module = self.program.modules.iter().rposition(|linked| {
            linked.object.inputs.as_ref().is_some_and(|inputs| inputs.source.name() == name)
        });
        let missing = || format!("no source named '{}' was compiled", name.display());
        let module = module.ok_or_else(|| Error::message(ErrorKind::NotFound, missing()))?;
        self.check_unused(module)?;

        let Self { program, ledger, options, empty, .. } = self;
        // SAFETY: only a program that was started has handlers, and its starter vouched for them.
        unsafe { program.stop(module) };
        let result = catch_panic(|| {
            reload::replace(program, ledger, options, vec![(module, empty_object(empty)?)], false)
        });
        if result.is_err() && program.is_started() {
            // SAFETY: the same.
            unsafe { program.start(None) };
        }
        result.map(drop)
    }

    fn check_unused(&self, module: usize) -> Result<()> {
        if let Some(name) = self.program.lasting_handler(module) {
            let message = format!("cannot unload: '{name}' is a handler for fork or quick_exit");
            return Err(Error::message(ErrorKind::Refused, message));
        }
        let modules = &self.program.modules;
        let others = modules.iter().enumerate().filter(|&(index, _)| index != module);
        for user in others.flat_map(|(_, linked)| linked.parts()) {
            for (id, binding) in user.bindings.entries() {
                let name = user.object.module.name(id);
                let definition = self.program.globals.get(name).filter(|it| it.module == module);
                if definition.is_some_and(|it| modules[module].bindings[it.symbol] == *binding) {
                    let message = format!("cannot unload: this file uses '{name}'");
                    let mut error = user.object.report_on(Severity::Error, id, message);
                    error.notes.push(unplaced(
                        Severity::Help,
                        "unload this file first, or reload it without that",
                    ));
                    return Err(Error::new(ErrorKind::Refused, vec![error]));
                }
            }
        }
        Ok(())
    }
}

/// What takes the place of every module that is unloaded.
fn empty_object(kept: &mut Option<Object>) -> Result<Object> {
    if let Some(object) = kept {
        return Ok(object.clone());
    }
    let (mut options, source) = (Options::new(), Source::text("", ""));
    options.reloadable(false).system_headers(false);
    let jobs = [(&source, FileSystem::new(&options))];
    Ok(kept.insert(compile::compile_all(&options, &jobs)?.0.remove(0)).clone())
}
