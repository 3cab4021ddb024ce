//! Hot reload: replaces modules of a running program, completely or not at all.
//!
//! 1. The old and the new [`types`] are matched, and a [`conversion`] is worked out for each pair.
//! 2. Each new definition is [paired](pairing) with an old one, and [inherits](inherit) its home
//!    or its value.
//! 3. If data moves, the program is paused and the [`migration`] is planned, with what the
//!    [`ledger`] knows of allocations and of pointers that [`escape`].
//! 4. The linker switches the code over, and the migration is carried out.
//!
//! Any of the first three steps may end in a [`refusal`], and none of them changes the program.

mod conversion;
mod escape;
mod flows;
mod hooks;
mod host;
mod inherit;
mod labels;
mod ledger;
mod migration;
mod number;
mod pairing;
mod refusal;
mod removal;
mod report;
mod sites;
mod staged;
pub mod types;
mod version;

use std::cell::LazyCell;
use std::time::Duration;

use hashbrown::HashSet;

pub use hooks::Migration;
pub use host::Allocator;
pub use ledger::Ledger;
pub use report::{Change, Reload};
pub use staged::{Prepared, Reloader};

use crate::Options;
use crate::compile::{self, Object};
use crate::error::Result;
use crate::link::{Arrival, Program};
use crate::live::Pause;
use conversion::Conversions;
use escape::Escapes;
use inherit::{Heirs, Legacy};
use migration::Situation;
use refusal::Spot;
use version::Version;

/// New objects, each with the place of the module that it replaces.
type Objects = Vec<(usize, Object)>;

enum Attempt {
    Done(Reload),
    /// These other modules have the address of a variable that moves built into them.
    Needs(Objects, Vec<usize>),
}

/// With `restarts`, no state is carried over. The report lists only the sources that were
/// compiled besides.
pub fn replace(
    program: &mut Program,
    ledger: &mut Ledger,
    options: &Options,
    mut objects: Objects,
    restarts: bool,
) -> Result<Reload> {
    let mut sources = Vec::new();
    loop {
        let users = match attempt(program, ledger, objects, restarts)? {
            Attempt::Done(report) => return Ok(Reload { sources, ..report }),
            Attempt::Needs(unused, users) => {
                objects = unused;
                users
            }
        };
        let inputs = users
            .iter()
            .filter_map(|&user| program.modules[user].parts().last()?.object.inputs.as_ref());
        let jobs: Vec<_> = inputs.map(|inputs| (&inputs.source, inputs.file_system())).collect();
        sources.extend(jobs.iter().map(|(source, _)| source.name().into()));
        objects.extend(users.iter().copied().zip(compile::compile_all(options, &jobs)?.0));
    }
}

fn attempt(
    program: &mut Program,
    ledger: &mut Ledger,
    mut objects: Objects,
    restarts: bool,
) -> Result<Attempt> {
    let heap = program.heap.clone().expect("the program is reloadable");
    let (version, analyses) = Version::new(program, ledger, &objects)?;
    let pairs = version.pair(program, &objects, restarts)?;
    let hooks = if restarts { Vec::new() } else { version.hooks(ledger, &objects)? };
    let successions = version.successions(ledger, &objects, &pairs, &analyses);
    let mut conversions = Conversions::new(successions, &hooks);
    let changed = version::changed_types(ledger, &mut conversions);
    for hook in &hooks {
        hook.check(program, &version.before[hook.module], &changed)?;
    }
    let escapes = LazyCell::new(|| Escapes::new(program, ledger));
    let is_pinned = &|name: &str, ty: &_| escapes.pins_variable(name, ty);
    let heirs = Heirs {
        program,
        ledger,
        conversions: &mut conversions,
        is_pinned,
        restarts,
        legacy: Legacy::default(),
    };
    let mut legacy = heirs.decide(&objects, &pairs)?;
    let users = users_of_vacated(program, &objects, &legacy);
    if !users.is_empty() {
        return Ok(Attempt::Needs(objects, users));
    }
    let mut sites = ledger.sites.succeeded(&conversions.successions);
    let modules: Vec<_> = objects.iter().map(|&(module, _)| module).collect();
    let new_sites: Vec<_> = analyses.iter().flat_map(|analysis| &analysis.sites).collect();
    let outgrown = sites.outgrown(&modules, &new_sites, &heap);
    sites.outdate(&modules);
    let moves_data =
        !restarts && (legacy.moves_data || !changed.is_empty() || !outgrown.is_empty());
    let escapes = moves_data.then(|| LazyCell::force(&escapes).clone());
    let fields = if restarts { Vec::new() } else { conversions.take_fields() };

    let own = ledger::own_allocators(program, objects.iter().map(|(_, object)| object));
    let mut flows = Vec::new();
    for ((_, object), analysis) in objects.iter_mut().zip(analyses) {
        sites.bind(object, analysis.sites, &heap, |name| own.contains(&name));
        flows.push(analysis.flows);
    }
    let arrivals = objects.into_iter().zip(std::mem::take(&mut legacy.inherited));
    let plan = program.plan(
        arrivals
            .map(|((module, object), inherited)| Arrival { module, object, inherited })
            .collect(),
    )?;
    removal::check(program, &plan)?;

    let pause = (moves_data || restarts)
        .then(|| pause(program, ledger.pause_timeout, restarts))
        .transpose()?;
    let transfer = escapes.as_ref().zip(pause.as_ref()).map(|(escapes, pause)| {
        let has_hooks = conversions.has_hooks();
        let situation = Situation {
            program,
            heap: &heap,
            ledger,
            escapes,
            legacy: &legacy,
            changed: &changed,
            outgrown: &outgrown,
            has_hooks,
        };
        migration::plan(&situation, &mut conversions, pause)
    });
    let transfer = transfer.transpose()?;
    program.install(plan)?;

    // From here on nothing fails.
    sites.publish(&ledger.sites, &heap);
    ledger.sites = sites;
    ledger.literals.extend(legacy.orphans);
    let schemas = (&version.before[..], &version.after[..]);
    let outcome = transfer.map(|transfer| transfer.carry_out(program, ledger, &hooks, schemas));
    let (blocks_migrated, warnings) = outcome.unwrap_or_default();
    let renamed = ledger.follow(&conversions.successions);
    drop(conversions);
    ledger.schemas = version.into_schemas(renamed);
    if restarts {
        ledger.forget_state(program, &heap);
    }
    flows.into_iter().for_each(|flows| ledger.flows.absorb(flows));
    modules.into_iter().for_each(|module| ledger.add_literals(module, &program.modules[module]));
    ledger.note_removed(program, legacy.functions);
    legacy.released.into_iter().for_each(|range| program.release_data(range.start, range.len()));

    let Legacy { changes, moved, .. } = legacy;
    Ok(Attempt::Done(Reload {
        sources: Vec::new(),
        changes,
        fields,
        moved,
        blocks_migrated,
        warnings,
    }))
}

fn pause(program: &Program, timeout: Duration, restarts: bool) -> Result<Pause> {
    let pause = program.pause(timeout)?;
    match pause.frames().last().filter(|_| restarts) {
        Some(frame) => {
            Err(Spot::new(&frame.unit.object, frame.position).refuse_restart(frame.name()))
        }
        None => Ok(pause),
    }
}

/// The modules that stay, and that name a variable which loses its home but not its name.
fn users_of_vacated(program: &Program, objects: &Objects, legacy: &Legacy) -> Vec<usize> {
    if legacy.vacated.is_empty() {
        return Vec::new();
    }
    let names: HashSet<_> =
        objects.iter().flat_map(|(_, it)| it.definitions().map(|(_, name)| name)).collect();
    let uses = |linked: &crate::link::Linked| {
        let mut bindings = linked.bindings.entries();
        bindings.any(|(id, it)| {
            legacy.vacated.contains(&it.address) && names.contains(linked.object.module.name(id))
        })
    };
    let staying =
        program.modules.iter().enumerate().filter(|(at, _)| objects.iter().all(|it| it.0 != *at));
    let compiled = staying.filter(|(_, linked)| linked.object.inputs.is_some());
    compiled.filter(|(_, linked)| linked.parts().any(uses)).map(|(module, _)| module).collect()
}
