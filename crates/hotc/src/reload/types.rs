//! Whether memory and calls of an old type are still right under a new one.
//!
//! Types are compared by structure and by the names of their members, through pointers too. Tags,
//! typedef names and qualifiers do not matter, and an enum may gain enumerators. The walk keeps its
//! own stack, since a chain of structs may be long, and visits each pair once, since it may loop.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use hotc_front::Unit;
use hotc_front::types::{Field, Length, Record, TypeId, TypeKind};
use hotc_ir::SymbolId;

use super::refusal;
use crate::compile::Object;
use crate::{Diagnostic, Severity};

/// Compares types of an old and a new version of a module. A difference comes as a sentence.
pub struct Comparison<'a> {
    old: &'a Unit,
    new: &'a Unit,
    /// Pairs that are alike, or are being compared.
    seen: HashSet<(TypeId, TypeId)>,
    pending: Vec<Pair>,
}

#[derive(Clone, Copy)]
struct Pair {
    old: TypeId,
    new: TypeId,
    /// The nearest struct member through which the walk came: its struct and its index.
    within: Option<(TypeId, usize)>,
}

/// The named structs that earlier versions of a module used and its current one does not. Objects
/// with their layouts may still be on the heap.
#[derive(Default)]
pub struct Layouts(Vec<(Arc<Unit>, TypeId)>);

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Unit, new: &'a Unit) -> Self {
        Self { old, new, seen: HashSet::new(), pending: Vec::new() }
    }

    pub fn symbols(&mut self, old: SymbolId, new: SymbolId) -> Result<(), String> {
        match (self.old.symbol_types[old], self.new.symbol_types[new]) {
            (Some(old), Some(new)) => self.types(old, new),
            _ => Ok(()),
        }
    }

    fn types(&mut self, old: TypeId, new: TypeId) -> Result<(), String> {
        let mut visited = Vec::new();
        self.pending.push(Pair { old, new, within: None });
        while let Some(pair) = self.pending.pop() {
            let key = (pair.old.plain(), pair.new.plain());
            if !self.seen.insert(key) {
                continue;
            }
            visited.push(key);
            if let Err(difference) = self.step(pair) {
                self.pending.clear();
                visited.iter().for_each(|key| _ = self.seen.remove(key));
                return Err(difference);
            }
        }
        Ok(())
    }

    /// Compares the outermost layer, and queues the types inside it.
    fn step(&mut self, pair: Pair) -> Result<(), String> {
        use TypeKind::*;
        let (before, after) = (&self.old.types, &self.new.types);
        let mut queue = |old, new| self.pending.push(Pair { old, new, ..pair });
        let is_alike = match (before[pair.old].kind, after[pair.new].kind) {
            (Pointer(old), Pointer(new)) | (Complex(old), Complex(new)) => {
                queue(old, new);
                true
            }
            (Array { element: old, length: was }, Array { element: new, length: is }) => {
                queue(old, new);
                was == is || matches!((was, is), (Length::Variable(_), Length::Variable(_)))
            }
            (Vector { lane: old, count: was }, Vector { lane: new, count: is }) => {
                queue(old, new);
                was == is
            }
            (Function(old), Function(new)) => {
                let (was, is) = (before.params(old), after.params(new));
                queue(old.result, new.result);
                was.iter().zip(is).for_each(|(&old, &new)| queue(old, new));
                was.len() == is.len() && old.is_variadic == new.is_variadic
            }
            // Code that sees only the name of a type can only pass pointers to it along.
            (Record(_), Record(_)) | (Enum(_), Enum(_))
                if !before[pair.old].is_complete || !after[pair.new].is_complete =>
            {
                true
            }
            (Record(old), Record(new)) => {
                return self.records(pair, &before.records[old], &after.records[new]);
            }
            (Enum(old), Enum(new)) => {
                let (old, new) = (&before.enums[old].enumerators, &after.enums[new].enumerators);
                let values: HashMap<_, _> =
                    new.iter().map(|&(name, value)| (self.new.names.bytes(name), value)).collect();
                for &(name, was) in old {
                    let shown = self.old.names.text(name);
                    match values.get(self.old.names.bytes(name)) {
                        None => return Err(format!("enumerator '{shown}' was removed")),
                        Some(&is) if is != was => {
                            return Err(format!("enumerator '{shown}' was {was}, and is now {is}"));
                        }
                        Some(_) => {}
                    }
                }
                before[pair.old].size == after[pair.new].size
            }
            (Integer, Integer) | (Float, Float) => pair.old.plain() == pair.new.plain(),
            (old @ (Void | NullPointer | BitInt { .. }), new) => old == new,
            _ => false,
        };
        if is_alike {
            return Ok(());
        }
        let change =
            format!("'{}' became '{}'", show(self.old, pair.old), show(self.new, pair.new));
        Err(
            match pair.within.and_then(|(ty, index)| Some((ty, before.record(ty)?.fields[index]))) {
                Some((ty, field)) => {
                    format!("in {} of '{}', {change}", member(self.old, &field), show(self.old, ty))
                }
                None => change,
            },
        )
    }

    fn records(&mut self, pair: Pair, old: &Record, new: &Record) -> Result<(), String> {
        let (before, after) = (self.old, self.new);
        let differ = |what: String| Err(format!("'{}' {what}", show(before, pair.old.plain())));
        if old.is_union != new.is_union {
            return differ(format!("became a {}", if new.is_union { "union" } else { "struct" }));
        }
        let mut is_moved = before.types[pair.old].size != after.types[pair.new].size
            || before.types.align_of(pair.old.plain()) != after.types.align_of(pair.new.plain());
        for index in 0..old.fields.len().max(new.fields.len()) {
            let (was, is) = match (old.fields.get(index), new.fields.get(index)) {
                (Some(was), Some(is)) => (was, is),
                (Some(was), None) => return differ(format!("lost {}", member(before, was))),
                (None, is) => {
                    return differ(format!("gained {}", member(after, is.expect("one has it"))));
                }
            };
            if was.name.map(|name| before.names.bytes(name))
                != is.name.map(|name| after.names.bytes(name))
            {
                return differ(format!(
                    "has {} in place of {}",
                    member(after, is),
                    member(before, was)
                ));
            }
            // A member's new type explains a move better than the move does.
            let is_resized = before.types[was.ty].size != after.types[is.ty].size;
            let inner = Pair { old: was.ty, new: is.ty, within: Some((pair.old.plain(), index)) };
            self.pending.push(inner);
            if is_resized
                && !matches!(
                    before.types[was.ty].kind,
                    TypeKind::Record(_) | TypeKind::Array { .. }
                )
            {
                self.step(inner)?;
            }
            is_moved |= (was.offset, was.bits) != (is.offset, is.bits);
        }
        if is_moved { differ("changed its layout".to_owned()) } else { Ok(()) }
    }
}

impl Layouts {
    /// Refuses `new` if it lays out a struct differently from one of that name in the old code:
    /// objects of that type may be anywhere, behind a `void *`. Returns what it must remember.
    pub fn carry(
        earlier: Option<&Self>,
        old: &Object,
        new: &Object,
        refusals: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for (name, record) in named_records(&new.unit) {
            namesakes.entry(name).or_default().push(record);
        }
        let mut comparison = Comparison::new(&old.unit, &new.unit);
        let current = named_records(&old.unit).map(|(_, record)| (old.unit.clone(), record.ty));
        let mut forgotten = Vec::new();
        for (unit, ty) in
            earlier.into_iter().flat_map(|earlier| earlier.0.iter().cloned()).chain(current)
        {
            let name = unit.types.record(ty).and_then(|record| name_of(&unit, record));
            let Some(records) = name.and_then(|name| namesakes.get(name)) else {
                forgotten.push((unit, ty));
                continue;
            };
            let mut compare = |record: &Record| match Arc::ptr_eq(&unit, &old.unit) {
                true => comparison.types(ty, record.ty),
                false => Comparison::new(&unit, &new.unit).types(ty, record.ty),
            };
            // Functions may each have their own struct of one name.
            if let Err(detail) = compare(records[0])
                && !records[1..].iter().any(|record| compare(record).is_ok())
            {
                let cause =
                    format!("'{}' changed, and the program may hold such objects", show(&unit, ty));
                let place = |message| new.report(Severity::Error, records[0].location, message);
                refusals.push(refusal(place, cause, detail));
            }
        }
        Self(forgotten)
    }
}

/// The complete structs and unions that have a tag or a typedef.
fn named_records(unit: &Unit) -> impl Iterator<Item = (&[u8], &Record)> {
    let complete = unit.types.records.iter().filter(|record| unit.types[record.ty].is_complete);
    complete.filter_map(|record| Some((name_of(unit, record)?, record)))
}

fn name_of<'a>(unit: &'a Unit, record: &Record) -> Option<&'a [u8]> {
    Some(unit.names.bytes(record.tag.or(record.typedef)?))
}

fn show(unit: &Unit, ty: TypeId) -> String {
    unit.types.display(ty, &unit.names)
}

fn member(unit: &Unit, field: &Field) -> String {
    match field.name {
        Some(name) => format!("member '{}'", unit.names.text(name)),
        None => "an unnamed member".to_owned(),
    }
}
