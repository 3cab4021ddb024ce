//! Hot reload: replaces modules of a running program, completely or not at all.
//!
//! The changed sources are compiled again. Each new definition then inherits the home of the old
//! one with its name ([`inherit`]), unless its type has changed ([`types`]). Once the linker has
//! planned the new program, whatever it lacks must be out of reach ([`removal`]). Only then is
//! anything written. Old code and data stay mapped, so running frames finish their old bodies, and
//! pointers to string literals stay good.

mod inherit;
mod labels;
mod removal;
mod report;
mod types;

use std::path::PathBuf;

use hashbrown::HashMap;

pub use report::{Change, Reload};

use crate::compile::{self, Object, Survey};
use crate::error::{Error, ErrorKind, Result, unplaced};
use crate::link::Program;
use crate::{Diagnostic, Options, Severity, Source};
use types::Layouts;

/// What reloads remember of the versions before a module's current one.
#[derive(Default)]
pub struct History(HashMap<usize, Layouts>);

/// Reloads the modules whose files have changed, and the one that `replacement` names.
pub fn reload(
    program: &mut Program,
    history: &mut History,
    options: &Options,
    replacement: Option<&Source>,
) -> Result<Reload> {
    if !options.front.is_reloadable {
        return Err(Error::message(ErrorKind::Refused, "this context was made not reloadable"));
    }
    let inputs = program.modules.iter().filter_map(|linked| linked.object.inputs.as_ref());
    let inputs: Vec<_> = inputs.collect();
    let find = |new: &Source| {
        let found = inputs.iter().rposition(|old| old.source.name() == new.name());
        let missing = || format!("no source named '{}' was compiled", new.name().display());
        found.ok_or_else(|| Error::message(ErrorKind::NotFound, missing()))
    };
    let replaced = replacement.map(find).transpose()?;

    let (mut survey, mut modules, mut jobs) = (Survey::default(), Vec::new(), Vec::new());
    for (module, inputs) in inputs.into_iter().enumerate() {
        let replacement = replacement.filter(|_| replaced == Some(module));
        if replacement.is_some() || survey.has_changed(inputs) {
            modules.push(module);
            jobs.push((replacement.unwrap_or(&inputs.source), inputs.file_system()));
        }
    }
    if jobs.is_empty() {
        return Ok(Reload::default());
    }
    let sources: Vec<PathBuf> = jobs.iter().map(|(source, _)| source.name().into()).collect();
    let (objects, warnings) = compile::compile_all(options, &jobs)?;
    let changes = replace(program, history, modules.into_iter().zip(objects).collect());
    Ok(Reload { sources, changes: changes.map_err(|error| error.after(&warnings))?, warnings })
}

fn replace(
    program: &mut Program,
    history: &mut History,
    objects: Vec<(usize, Object)>,
) -> Result<Vec<(String, Change)>> {
    let (mut changes, mut refusals) = (Vec::new(), Vec::new());
    let arrivals = inherit::match_definitions(program, objects, &mut changes, &mut refusals);
    // A variable's refusal says more than that of the struct in it.
    refuse_if_any(refusals)?;

    let (mut layouts, mut refusals) = (Vec::new(), Vec::new());
    for arrival in &arrivals {
        let (old, earlier) =
            (&program.modules[arrival.module].object, history.0.get(&arrival.module));
        layouts
            .push((arrival.module, Layouts::carry(earlier, old, &arrival.object, &mut refusals)));
    }
    refuse_if_any(refusals)?;

    let plan = program.plan(arrivals)?;
    refuse_if_any(removal::check(program, &plan, &mut changes))?;
    program.install(plan)?;
    history.0.extend(layouts);
    Ok(changes)
}

fn refuse_if_any(refusals: Vec<Diagnostic>) -> Result<()> {
    Error::check(ErrorKind::Refused, refusals)
}

/// Words a refusal. `place` puts a message where the cause is.
fn refusal(place: impl FnOnce(String) -> Diagnostic, cause: String, detail: String) -> Diagnostic {
    let mut refusal = place(format!("cannot reload: {cause}"));
    refusal.notes.push(unplaced(Severity::Note, detail));
    refusal.notes.push(unplaced(Severity::Help, "undo this edit, or restart the program"));
    refusal
}
