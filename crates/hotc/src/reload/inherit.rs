//! Pairs each new definition with the old one of its name, and decides what it takes over.

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Data, DataRelocation, Definition, Linkage, Module, Pointee, SymbolId, SymbolKind};

use super::labels::{self, Labels};
use super::types::Comparison;
use super::{Change, refusal};
use crate::compile::Object;
use crate::link::{Arrival, Inherited, Linked, Program, SymbolRef};
use crate::{Diagnostic, Severity};

/// One version of a module, with its tables of label addresses.
struct Version<'a> {
    object: &'a Object,
    label_tables: HashSet<SymbolId>,
}

/// A definition in some version of a module.
type Defined<'a> = (&'a Version<'a>, SymbolId);

/// Why an old definition cannot be carried over: what happened to it, and the particulars.
type Obstacle = (&'static str, String);

pub fn match_definitions(
    program: &Program,
    objects: Vec<(usize, Object)>,
    changes: &mut Vec<(String, Change)>,
    refusals: &mut Vec<Diagnostic>,
) -> Vec<Arrival> {
    let old_modules = || objects.iter().map(|&(module, _)| (module, &program.modules[module]));
    let versions: HashMap<_, _> =
        old_modules().map(|(module, linked)| (module, Version::new(&linked.object))).collect();
    let labels = Labels::of(old_modules().map(|(_, linked)| linked));

    let mut inheritances = Vec::new();
    for ((_, object), pairs) in objects.iter().zip(pair(program, &objects)) {
        let version = Version::new(object);
        let (mut inherited, mut comparisons) = (HashMap::new(), HashMap::new());
        for (symbol, predecessor) in pairs {
            let name = object.module.name(symbol);
            let Some(SymbolRef { module, symbol: old }) = predecessor else {
                changes.push((name.to_owned(), Change::Added));
                continue;
            };
            let linked = &program.modules[module];
            let comparison = comparisons
                .entry(module)
                .or_insert_with(|| Comparison::new(&linked.object.unit, &object.unit));
            let change = decide(linked, (&versions[&module], old), (&version, symbol), comparison);
            let keeps_value = matches!(change, Ok(Change::Kept | Change::InitializerIgnored));
            let change = match keeps_value && labels.are_in(program, linked, old) {
                true => Err((
                    "holds the address of a label",
                    "that label is in the old body of its function".to_owned(),
                )),
                false => change,
            };
            match change {
                Ok(change) => {
                    if change != Change::Renewed {
                        inherited
                            .insert(symbol, Inherited { home: linked.homes[old], keeps_value });
                    }
                    changes.push((name.to_owned(), change));
                }
                Err((what, detail)) => {
                    let place = |message| object.report_on(Severity::Error, symbol, message);
                    refusals.push(refusal(place, format!("'{name}' {what}"), detail));
                }
            }
        }
        inheritances.push(inherited);
    }
    let arrivals = objects.into_iter().zip(inheritances);
    arrivals.map(|((module, object), inherited)| Arrival { module, object, inherited }).collect()
}

/// For each object, its definitions with their predecessors. One is looked for in the same module,
/// and then among the other replaced ones, since an external definition may move between files.
fn pair(program: &Program, objects: &[(usize, Object)]) -> Vec<Vec<(SymbolId, Option<SymbolRef>)>> {
    let mut old_definitions = HashMap::new();
    for &(module, _) in objects {
        let old = &program.modules[module].object;
        old_definitions.extend(
            with_homes(old).map(|(symbol, key)| ((module, key), SymbolRef { module, symbol })),
        );
    }
    let in_same_module = |(module, object): &'_ (usize, Object)| -> Vec<_> {
        let claim = |(symbol, key)| (symbol, old_definitions.get(&(*module, key)).copied());
        with_homes(object).map(claim).collect()
    };
    let mut pairs: Vec<_> = objects.iter().map(in_same_module).collect();
    let mut claimed: HashSet<_> = pairs.iter().flatten().filter_map(|pair| pair.1).collect();
    for ((_, object), pairs) in objects.iter().zip(&mut pairs) {
        for (id, predecessor) in pairs {
            let (name, symbol) = (object.module.name(*id), &object.module.symbols[*id]);
            if predecessor.is_none() && symbol.linkage != Linkage::Local {
                let home = program.globals.get(name).map(|global| global.module);
                let old = home
                    .and_then(|module| old_definitions.get(&(module, (name, symbol.kind as u8))));
                *predecessor = old.copied().filter(|&old| claimed.insert(old));
            }
        }
    }
    pairs
}

/// The named definitions that are no aliases, each with the name and the kind that identify it.
fn with_homes(object: &Object) -> impl Iterator<Item = (SymbolId, (&str, u8))> {
    object.definitions().filter_map(|(id, name)| {
        let symbol = &object.module.symbols[id];
        (!matches!(symbol.definition, Definition::Alias(_)))
            .then_some((id, (name, symbol.kind as u8)))
    })
}

fn decide(
    linked: &Linked,
    (before, old): Defined,
    (after, new): Defined,
    comparison: &mut Comparison,
) -> Result<Change, Obstacle> {
    if before.label_tables.contains(&old) || after.label_tables.contains(&new) {
        return Ok(Change::Renewed);
    }
    let types = comparison.symbols(old, new).map_err(|detail| ("changed its type", detail));
    let (old_module, new_module) = (&before.object.module, &after.object.module);
    let (old_symbol, new_symbol) = (&old_module.symbols[old], &new_module.symbols[new]);
    let (Definition::Data(was), Definition::Data(is)) =
        (old_symbol.definition, new_symbol.definition)
    else {
        return types.map(|()| Change::Replaced);
    };
    let is_aligned = is.align <= was.align
        || old_symbol.kind == SymbolKind::Data
            && linked.homes[old].address.is_multiple_of(is.align as usize);
    let fits = types.and_then(|()| match (was.size == is.size, is_aligned) {
        (false, _) => {
            Err(("changed its size", format!("it had {} bytes, and now has {}", was.size, is.size)))
        }
        (_, false) => {
            Err(("changed its alignment", format!("it was {}, and is now {}", was.align, is.align)))
        }
        _ => Ok(()),
    });
    // Like a string literal, an old constant can stay as it is for those who point to it.
    if fits.is_err() && was.is_constant {
        return Ok(Change::Renewed);
    }
    fits?;
    let is_static = |linkage| linkage == Linkage::Local;
    Ok(if is.is_constant || is_static(old_symbol.linkage) != is_static(new_symbol.linkage) {
        Change::Reset
    } else if is_same_initializer((old_module, was), (new_module, is)) {
        Change::Kept
    } else {
        Change::InitializerIgnored
    })
}

fn is_same_initializer((before, was): (&Module, Data), (after, is): (&Module, Data)) -> bool {
    significant_bytes(before, was) == significant_bytes(after, is)
        && pointers(before, was).eq(pointers(after, is))
}

fn significant_bytes(module: &Module, data: Data) -> &[u8] {
    let bytes = data.bytes.of(&module.bytes);
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// The addresses in an initializer. A target is known by its name, and a literal by its bytes.
fn pointers(module: &Module, data: Data) -> impl Iterator<Item = (u32, i64, &[u8])> {
    data.relocations.of(&module.relocations).iter().map(
        |&DataRelocation { offset, pointee, addend }| {
            let (Pointee::Symbol(id) | Pointee::Distance { to: id, .. }) = pointee;
            let target = match (module.name(id), module.symbols[id].definition) {
                ("", Definition::Data(literal)) => significant_bytes(module, literal),
                (name, _) => name.as_bytes(),
            };
            (offset, addend, target)
        },
    )
}

impl<'a> Version<'a> {
    fn new(object: &'a Object) -> Self {
        Self { object, label_tables: labels::tables(object) }
    }
}
