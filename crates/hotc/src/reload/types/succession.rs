//! What each type of a module's old version has become in its new one.
//!
//! A struct is succeeded by the one of its name. If its name is gone, or it had none, it is
//! succeeded by the newcomer that stands where it stood: in a variable, a field, a signature or an
//! allocation. An enum is succeeded by the one that has its enumerators.

use hashbrown::{HashMap, HashSet};

use super::{Key, Kind, Schema, Type};

pub struct Succession<'a> {
    pub before: &'a Schema,
    /// The same as `before` in a module that is not reloaded.
    pub after: &'a Schema,
    /// Old records that their names do not lead on from, each with its successor.
    pub renamed: HashMap<Key, (Type, Type)>,
}

impl<'a> Succession<'a> {
    pub fn unchanged(schema: &'a Schema) -> Self {
        Self { before: schema, after: schema, renamed: HashMap::new() }
    }

    /// `pairs` are the old and new types of things that are in both versions.
    pub fn new(before: &'a Schema, after: &'a Schema, mut pairs: Vec<(Type, Type)>) -> Self {
        let mut succession = Self { before, after, renamed: HashMap::new() };
        let namesakes = before.records.values().chain(before.former.values());
        pairs.extend(
            namesakes.filter_map(|old| Some((old.clone(), after.records.get(&old.key)?.clone()))),
        );
        succession.follow(pairs);

        // What is left is known only by its members' names.
        let outline = |ty: &Type| ty.fields().iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        let taken: HashSet<_> = succession.renamed.values().map(|(_, new)| new.key).collect();
        let mut newcomers = HashMap::new();
        for new in after.records.values() {
            if before.record(new.key).is_none() && !taken.contains(&new.key) {
                newcomers.entry(outline(new)).and_modify(|it| *it = None).or_insert(Some(new));
            }
        }
        let vanished = before.records.values().filter(|old| !after.records.contains_key(&old.key));
        let alike = |old: &Type| Some((old.clone(), (*newcomers.get(&outline(old))?)?.clone()));
        succession.follow(vanished.filter_map(alike).collect());
        succession
    }

    fn follow(&mut self, mut pairs: Vec<(Type, Type)>) {
        let mut seen = HashSet::new();
        while let Some((old, new)) = pairs.pop() {
            if old == new || !seen.insert((old.clone(), new.clone())) {
                continue;
            }
            if !old.is_record() || !new.is_record() {
                if std::mem::discriminant(&old.kind) == std::mem::discriminant(&new.kind) {
                    pairs.extend(old.parts().cloned().zip(new.parts().cloned()));
                }
                continue;
            }
            let (old, new) = (self.before.resolve(&old), self.after.resolve(&new));
            if old.key != new.key
                && !self.after.records.contains_key(&old.key)
                && !self.before.records.contains_key(&new.key)
            {
                self.renamed.entry(old.key).or_insert_with(|| (old.clone(), new.clone()));
            }
            let by_name: HashMap<_, _> = named_members(&new).into_iter().collect();
            let both = |(name, ty): (_, &Type)| Some((ty.clone(), (*by_name.get(name)?).clone()));
            pairs.extend(named_members(&old).into_iter().filter_map(both));
        }
    }

    pub fn is_reloaded(&self) -> bool {
        !std::ptr::eq(self.before, self.after)
    }

    /// A type that the new version does not know stays as it is.
    pub fn successor(&self, old: &Type) -> Type {
        match &old.kind {
            _ if !self.is_reloaded() => None,
            Kind::Named => self.record(old.key).map(Type::by_name),
            Kind::Record { .. } => {
                self.record(old.key).filter(|it| it.size > 0 || !it.fields().is_empty()).cloned()
            }
            Kind::Enum(_, enumerators) if !self.after.enums.contains(old) => {
                enumerators.iter().find_map(|(name, _)| self.after.enumerators.get(name)).cloned()
            }
            Kind::Pointer(pointee) => Some(self.successor(pointee).by_name().pointer()),
            Kind::Array(element, length) => Some(self.successor(element).array(*length)),
            _ => None,
        }
        .unwrap_or_else(|| old.clone())
    }

    fn record(&self, key: Key) -> Option<&Type> {
        let direct =
            |key| self.after.records.get(&key).or_else(|| Some(&self.renamed.get(&key)?.1));
        direct(key).or_else(|| direct(*self.before.aliases.get(&key)?))
    }

    /// Whether a pointer to `old` that becomes one to `new` still means the same thing, whatever
    /// happens to that thing.
    pub fn corresponds(&self, old: &Type, new: &Type) -> bool {
        match (&old.kind, &new.kind) {
            _ if old == new => true,
            (Kind::Void, _) | (_, Kind::Void) => true,
            (Kind::Pointer(old), Kind::Pointer(new)) => self.corresponds(old, new),
            (Kind::Array(old, was), Kind::Array(new, is)) => {
                was == is && self.corresponds(old, new)
            }
            (Kind::Function { .. }, Kind::Function { .. }) => same_call(old, new, |old, new| {
                old.is_void() == new.is_void() && self.corresponds(old, new)
            }),
            _ if old.is_byte() && new.is_byte() => true,
            _ => old.key == new.key || self.successor(old).key == new.key,
        }
    }
}

/// Whether two function types have as many parameters, and each pair of types `is_same`.
pub fn same_call(old: &Type, new: &Type, mut is_same: impl FnMut(&Type, &Type) -> bool) -> bool {
    let outline = |ty: &Type| {
        (ty.parts().count(), matches!(ty.kind, Kind::Function { is_variadic: true, .. }))
    };
    outline(old) == outline(new) && old.parts().zip(new.parts()).all(|(old, new)| is_same(old, new))
}

/// With those of anonymous members.
fn named_members(record: &Type) -> Vec<(&str, &Type)> {
    let members = record.fields().iter().flat_map(|field| match &field.name {
        Some(name) => vec![(&**name, &field.ty)],
        None => named_members(&field.ty),
    });
    members.collect()
}
