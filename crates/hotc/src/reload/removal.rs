//! Checks that no file which stays uses a name that a reload takes away.

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Linkage, SymbolId};

use super::refusal::Spot;
use crate::error::Result;
use crate::link::{Linked, Plan, Program};

pub fn check(program: &Program, plan: &Plan) -> Result<()> {
    if plan.modules.len() == program.modules.len() {
        return Ok(());
    }
    let new = || plan.modules.iter().map(|(_, new)| new);
    let surviving: HashSet<_> = new().flat_map(external_meanings).collect();
    let mut lost = HashMap::new();
    for (module, new) in &plan.modules {
        let names: HashMap<_, _> = new.definitions().map(|(id, name)| (name, id)).collect();
        let old = external_meanings(&program.modules[*module]);
        for (name, address) in old.filter(|meaning| !surviving.contains(meaning)) {
            let what = match names.get(name) {
                Some(&id) if is_static(new, id) => "became static",
                Some(_) => "became something else",
                None => "was removed",
            };
            lost.insert((name, address), what);
        }
    }
    let replaced: HashSet<_> = plan.modules.iter().map(|&(module, _)| module).collect();
    let staying = program.modules.iter().enumerate().filter(|(index, _)| !replaced.contains(index));
    for user in staying.filter(|_| !lost.is_empty()).flat_map(|(_, linked)| linked.parts()) {
        for (id, binding) in user.bindings.entries() {
            let name = user.object.module.name(id);
            if let Some(what) = lost.get(&(name, binding.address)) {
                return Err(Spot::of_symbol(&user.object, id).refuse(
                    format!("'{name}' {what}, but this file uses it, and has not changed"),
                    "edit this file too",
                ));
            }
        }
    }
    Ok(())
}

/// Each name that other files can use, with the address that it stands for.
fn external_meanings(linked: &Linked) -> impl Iterator<Item = (&str, usize)> {
    let external = linked.definitions().filter(|&(id, _)| !is_static(linked, id));
    external.map(|(id, name)| (name, linked.bindings[id].address))
}

fn is_static(linked: &Linked, id: SymbolId) -> bool {
    linked.object.module.symbols[id].linkage == Linkage::Local
}
