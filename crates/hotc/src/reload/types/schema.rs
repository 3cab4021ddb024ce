//! The types that one version of a module uses, taken over from the front end.

use hashbrown::{HashMap, HashSet};
use hotc_front::Unit;
use hotc_front::types::{Length, Record, TypeId, TypeKind};
use hotc_ir::{Definition, Index, Linkage, SymbolId, Table};

use super::{Field, Key, Kind, Name, Number, Type};
use crate::compile::Object;

/// Headers declare thousands of types. Only those that a symbol or a function leads to are here.
#[derive(Clone, Default)]
pub struct Schema {
    pub symbols: Table<SymbolId, Option<Type>>,
    /// The names that the module and its patches take from elsewhere, or might.
    pub imports: HashMap<Box<str>, Type>,
    pub records: HashMap<Key, Type>,
    pub enums: HashSet<Type>,
    pub enumerators: HashMap<Name, Type>,
    /// The first typedef of each record.
    typedefs: HashMap<Name, Key>,
    /// Records that an earlier version had, and that objects may still have.
    pub former: HashMap<Key, Type>,
    /// What the records of earlier versions have been renamed to.
    pub aliases: HashMap<Key, Key>,
}

pub struct Importer<'a> {
    unit: &'a Unit,
    /// By type, and by whether it is behind a pointer.
    known: HashMap<(TypeId, bool), Type>,
    /// Records that were met behind a pointer.
    pending: Vec<TypeId>,
    typedefs: HashMap<Name, Key>,
}

impl Schema {
    /// It also takes in whatever `importer` has imported before.
    pub fn new(object: &Object, importer: &mut Importer) -> Self {
        let (facts, mut schema) = (&object.unit.facts, Self::default());
        for (id, symbol) in object.module.symbols.entries() {
            let ty = object.unit.symbol_types[id].map(|ty| importer.import(ty));
            if let Some(ty) = &ty
                && (symbol.definition == Definition::Import || symbol.linkage == Linkage::Weak)
                && symbol.linkage != Linkage::Local
            {
                schema.imports.insert(object.module.name(id).into(), ty.clone());
            }
            schema.symbols.push(ty);
        }
        let allocated = facts.allocations.iter().filter_map(|allocation| allocation.ty);
        let literals = facts.literals.iter().map(|&(_, ty)| ty);
        for ty in facts.used_types.iter().copied().chain(allocated).chain(literals) {
            importer.import(ty);
        }
        while let Some(record) = importer.pending.pop() {
            importer.import(record);
        }
        for ty in importer.known.values() {
            match &ty.kind {
                Kind::Record { is_named: true, .. } => {
                    schema.records.entry(ty.key).or_insert_with(|| ty.clone());
                }
                Kind::Enum(_, enumerators) if schema.enums.insert(ty.clone()) => {
                    let names = enumerators.iter().map(|(name, _)| (name.clone(), ty.clone()));
                    schema.enumerators.extend(names);
                }
                _ => {}
            }
        }
        schema.typedefs = std::mem::take(&mut importer.typedefs);
        schema
    }

    /// Adds what a patch of this module uses.
    pub fn absorb(&mut self, patch: Self) {
        self.imports.extend(patch.imports);
        self.enums.extend(patch.enums);
        self.enumerators.extend(patch.enumerators);
        self.typedefs.extend(patch.typedefs);
        for (key, record) in patch.records {
            self.records.entry(key).or_insert(record);
        }
    }

    /// Keeps the records that the module's earlier versions had.
    pub fn remember(&mut self, earlier: &Self) {
        let all = earlier.former.iter().chain(&earlier.records);
        let gone = all.filter(|(key, _)| !self.records.contains_key(*key));
        self.former = gone.map(|(&key, record)| (key, record.clone())).collect();
        self.aliases = earlier.aliases.clone();
    }

    pub fn rename(&mut self, old: Key, new: Key) {
        self.former.remove(&old);
        self.aliases.values_mut().filter(|alias| **alias == old).for_each(|alias| *alias = new);
        self.aliases.insert(old, new);
    }

    pub fn symbol(&self, symbol: SymbolId) -> Option<&Type> {
        self.symbols.get(symbol.index())?.as_ref()
    }

    /// A struct, a union or an enum by its typedef or its tag, with or without the keyword.
    pub fn find(&self, name: &str) -> Option<&Type> {
        let tag = ["struct ", "union ", "enum "].iter().find_map(|it| name.strip_prefix(it));
        let by_tag = Key::of_name(tag.unwrap_or(name).trim().as_bytes(), true);
        let by_typedef = self.typedefs.get(name).and_then(|key| self.records.get(key));
        by_typedef.or_else(|| {
            self.records.get(&by_tag).or_else(|| self.enums.iter().find(|it| it.key == by_tag))
        })
    }

    /// What a type from behind a pointer means here. An unknown name stays as it is.
    pub fn resolve(&self, ty: &Type) -> Type {
        match &ty.kind {
            Kind::Named => self.record(ty.key).unwrap_or(ty).clone(),
            Kind::Array(element, length) => self.resolve(element).array(*length),
            _ => ty.clone(),
        }
    }

    pub fn record(&self, key: Key) -> Option<&Type> {
        self.records.get(&key).or_else(|| self.former.get(&key))
    }

    /// These types and all that they lead to, through pointers too, each once.
    pub fn closure<'a>(
        schemas: &[&'a Self],
        starts: impl IntoIterator<Item = &'a Type>,
    ) -> Vec<&'a Type> {
        let mut seen = HashSet::new();
        let mut all: Vec<_> = starts.into_iter().filter(|&ty| seen.insert(ty)).collect();
        let mut next = 0;
        while let Some(&ty) = all.get(next) {
            let explaining = if matches!(ty.kind, Kind::Named) { schemas } else { &[] };
            let definitions = explaining.iter().filter_map(|schema| schema.record(ty.key));
            all.extend(ty.parts().chain(definitions).filter(|&part| seen.insert(part)));
            next += 1;
        }
        all
    }
}

impl<'a> Importer<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self { unit, known: HashMap::new(), pending: Vec::new(), typedefs: HashMap::new() }
    }

    pub fn import(&mut self, ty: TypeId) -> Type {
        self.import_at(ty, false)
    }

    fn import_at(&mut self, id: TypeId, is_behind_pointer: bool) -> Type {
        let id = id.plain();
        let can_differ = self.unit.types[self.unit.types.innermost(id)].is_record();
        let key = (id, is_behind_pointer && can_differ);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let ty = self.build(id, key.1);
        self.known.insert(key, ty.clone());
        ty
    }

    fn build(&mut self, id: TypeId, is_behind_pointer: bool) -> Type {
        let Unit { types, names, .. } = self.unit;
        let info = &types[id];
        let new = |kind, key| {
            let align = types.align_of(id) as usize;
            Type::new(kind, info.size as usize, align, key, &types.display(id, names))
        };
        let number = || match info.machine {
            Some(hotc_ir::Type::F32) => Number::F32,
            Some(hotc_ir::Type::F64) => Number::F64,
            Some(hotc_ir::Type::F80) => Number::F80,
            Some(hotc_ir::Type::F128) => Number::F128,
            _ if types.underlying(id) == TypeId::BOOL => Number::Bool,
            _ => Number::Integer { bits: info.bits, is_signed: info.is_signed },
        };
        match info.kind {
            TypeKind::Error | TypeKind::Void => Type::void(),
            TypeKind::NullPointer => Type::void().pointer(),
            TypeKind::Integer | TypeKind::BitInt { .. } | TypeKind::Float => {
                new(Kind::Number(number()), None)
            }
            TypeKind::Enum(id) => {
                let (tag, list) = (types.enums[id].tag, &types.enums[id].enumerators);
                let name = tag.or(list.first().map(|&(name, _)| name));
                let key = name.map(|name| Key::of_name(names.bytes(name), tag.is_some()));
                let list = list.iter().map(|&(name, value)| (names.text(name).into(), value));
                new(Kind::Enum(number(), list.collect()), key)
            }
            TypeKind::Pointer(pointee) => {
                let kind = Kind::Pointer(self.import_at(pointee, true));
                Type::new(
                    kind,
                    size_of::<usize>(),
                    size_of::<usize>(),
                    None,
                    &types.display(id, names),
                )
            }
            TypeKind::Complex(lane) => new(Kind::Array(self.import(lane), 2), None),
            TypeKind::Vector { lane, count } => {
                new(Kind::Array(self.import(lane), count as usize), None)
            }
            TypeKind::Array { element, length } => {
                let length = if let Length::Fixed(count) = length { count as usize } else { 0 };
                self.import_at(element, is_behind_pointer).array(length)
            }
            TypeKind::Function(signature) => {
                let result = self.import_at(signature.result, true);
                let params = types.params(signature).iter().map(|&ty| self.import_at(ty, true));
                let params = signature.has_prototype.then(|| params.collect());
                let kind = Kind::Function { result, params, is_variadic: signature.is_variadic };
                Type::new(kind, 0, 1, None, &types.display(id, names))
            }
            TypeKind::Record(record) => {
                let record = &types.records[record];
                let name = record.local_name.or(record.tag).or(record.typedef);
                let key = name.map(|name| Key::of_name(names.bytes(name), record.tag.is_some()));
                if key.is_some() && (is_behind_pointer || !info.is_complete) {
                    self.pending.extend(info.is_complete.then_some(id));
                    return Type::new(Kind::Named, 0, 1, key, &types.display(id, names));
                }
                if let (Some(name), Some(key)) = (record.typedef, key) {
                    self.typedefs.insert(names.text(name).into(), key);
                }
                let (is_named, is_union) = (key.is_some(), record.is_union);
                new(Kind::Record { is_named, is_union, fields: self.fields(record) }, key)
            }
        }
    }

    fn fields(&mut self, record: &Record) -> Vec<Field> {
        let fields = record.fields.iter().filter(|field| !field.is_padding());
        let fields = fields.map(|field| Field {
            name: field.name.map(|name| self.unit.names.text(name).into()),
            ty: self.import(field.ty),
            offset: field.offset as usize,
            bits: field.bits,
        });
        fields.collect()
    }
}
