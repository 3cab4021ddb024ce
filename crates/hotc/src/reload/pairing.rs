//! Pairs each new definition with the old one that it follows.

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Data, DataRelocation, Definition, Linkage, Module, Pointee, SymbolId};

use super::refusal::Spot;
use super::types::Schema;
use crate::compile::Object;
use crate::error::Result;
use crate::link::{Program, SymbolRef};

/// The definitions of one new object, each with its predecessor.
pub type Pairs = Vec<(SymbolId, Option<SymbolRef>)>;

/// A predecessor is looked for in the same module, and then among the other replaced ones, since
/// an external definition may move between files.
pub fn pair(program: &Program, objects: &[(usize, Object)]) -> Vec<Pairs> {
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
pub fn with_homes(object: &Object) -> impl Iterator<Item = (SymbolId, (&str, u8))> {
    object.definitions().filter_map(|(id, name)| {
        let symbol = &object.module.symbols[id];
        (!matches!(symbol.definition, Definition::Alias(_)))
            .then_some((id, (name, symbol.kind as u8)))
    })
}

/// Static locals of one name in one function are numbered in their order, which shifts when one
/// comes or goes. Then they are told apart by their types and initializers.
pub fn pair_namesakes(
    module: usize,
    (old, before): (&Object, &Schema),
    (new, after): (&Object, &Schema),
    pairs: &mut Pairs,
) -> Result<()> {
    fn groups(object: &Object) -> HashMap<&str, Vec<(SymbolId, Data)>> {
        let mut groups = HashMap::<_, Vec<_>>::new();
        for (id, name) in object.definitions().filter(|(_, name)| name.contains('.')) {
            let numbered = name.rsplit_once('.').filter(|it| it.1.parse::<u32>().is_ok());
            if let Definition::Data(data) = object.module.symbols[id].definition {
                groups.entry(numbered.map_or(name, |it| it.0)).or_default().push((id, data));
            }
        }
        groups
    }
    let (old_groups, mut found) = (groups(old), HashMap::new());
    for (name, news) in groups(new) {
        let Some(olds) = old_groups.get(name).filter(|olds| olds.len() != news.len()) else {
            continue;
        };
        let is_alike = |was: &(SymbolId, Data), is: &(SymbolId, Data)| {
            before.symbols[was.0] == after.symbols[is.0]
                && old.module.symbols[was.0].kind == new.module.symbols[is.0].kind
                && is_same_initializer((&old.module, was.1), (&new.module, is.1))
        };
        let twins = news.iter().filter_map(|is| {
            let was = olds.iter().find(|was| is_alike(was, is))?;
            let is_sole = olds.iter().filter(|was| is_alike(was, is)).count() == 1
                && news.iter().filter(|is| is_alike(was, is)).count() == 1;
            is_sole.then_some((is.0, Some(SymbolRef { module, symbol: was.0 })))
        });
        let twins: Vec<_> = twins.collect();
        let has_state = news.iter().any(|&(id, _)| !new.unit.facts.is_hotswap(id));
        if has_state && twins.len() < olds.len().min(news.len()) {
            return Err(Spot::of_symbol(new, news[0].0).refuse(
                format!("there were {} static locals '{name}' and now there are {}, and they cannot be told apart", olds.len(), news.len()),
                "give them different names, mark them 'hotswap'",
            ));
        }
        found.extend(news.iter().map(|&(id, _)| (id, None)).chain(twins));
    }
    for (id, predecessor) in pairs {
        *predecessor = found.get(id).copied().unwrap_or(*predecessor);
    }
    Ok(())
}

pub fn is_same_initializer((before, was): (&Module, Data), (after, is): (&Module, Data)) -> bool {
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
