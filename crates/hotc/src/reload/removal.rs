//! Checks that nobody can still reach what a reload takes away.

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Definition, Linkage, SymbolId};

use super::{Change, labels, refusal};
use crate::link::{Holder, Linked, Plan, Program};
use crate::{Diagnostic, Severity};

/// Lists the removed definitions in `changes`, and returns the refusals.
pub fn check(
    program: &Program,
    plan: &Plan,
    changes: &mut Vec<(String, Change)>,
) -> Vec<Diagnostic> {
    let surviving: HashSet<_> =
        plan.modules.iter().flat_map(|(_, new)| meanings(new)).map(|(_, key)| key).collect();
    let mut lost_globals = HashMap::new();
    let mut refusals = Vec::new();
    for (module, new) in &plan.modules {
        let old = &program.modules[*module];
        let names: HashSet<_> = new.definitions().map(|(_, name)| name).collect();
        let label_tables = labels::tables(&old.object);
        let is_static = |id| new.object.module.symbols[id].linkage == Linkage::Local;
        let is_hidden = |&(id, (name, _)): &_| is_static(id) && program.globals.contains_key(name);
        lost_globals.extend(meanings(new).filter(is_hidden).map(|(_, key)| (key, "became static")));
        for (id, (name, address)) in meanings(old).filter(|(_, key)| !surviving.contains(key)) {
            let what = if names.contains(name) { "became something else" } else { "was removed" };
            if !names.contains(name) {
                changes.push((name.to_owned(), Change::Removed));
            }
            let symbol = &old.object.module.symbols[id];
            let is_constant =
                matches!(symbol.definition, Definition::Data(data) if data.is_constant);
            let reason = match program.holders.get(&address) {
                Some(Holder::Exit) => Some("it is registered as a destructor"),
                Some(Holder::Host) => Some("the host has looked it up"),
                Some(Holder::Script) if !is_constant && !label_tables.contains(&id) => {
                    Some("the old code took its address, which may be stored anywhere")
                }
                _ => None,
            };
            if let Some(reason) = reason {
                refusals.push(still_reached(old, id, what, reason));
            } else if symbol.linkage != Linkage::Local {
                lost_globals.insert((name, address), what);
            }
        }
    }
    if !lost_globals.is_empty() {
        let replaced: HashSet<_> = plan.modules.iter().map(|&(module, _)| module).collect();
        let staying =
            program.modules.iter().enumerate().filter(|(index, _)| !replaced.contains(index));
        for user in staying.flat_map(|(_, linked)| linked.parts()) {
            for (id, binding) in user.bindings.entries() {
                if let Some(what) =
                    lost_globals.get(&(user.object.module.name(id), binding.address))
                {
                    refusals.push(still_reached(
                        user,
                        id,
                        what,
                        "this file uses it, and has not changed",
                    ));
                }
            }
        }
    }
    refusals
}

/// Each definition, with its name and the address that the name stands for.
fn meanings(linked: &Linked) -> impl Iterator<Item = (SymbolId, (&str, usize))> {
    linked.definitions().map(|(id, name)| (id, (name, linked.bindings[id].address)))
}

fn still_reached(linked: &Linked, id: SymbolId, what: &str, reason: &str) -> Diagnostic {
    let cause = format!("'{}' {what}, but may still be reached", linked.object.module.name(id));
    let place = |message| linked.object.report_on(Severity::Error, id, message);
    refusal(place, cause, reason.to_owned())
}
