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

use hashbrown::HashMap;

pub use report::{Change, Reload};

use crate::compile::Object;
use crate::error::{Error, ErrorKind, Result, unplaced};
use crate::link::Program;
use crate::{Diagnostic, Severity};
use types::Layouts;

/// What reloads remember of the versions before a module's current one.
#[derive(Default)]
pub struct History(HashMap<usize, Layouts>);

/// Each object comes with the place of the module that it replaces.
pub fn replace(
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
