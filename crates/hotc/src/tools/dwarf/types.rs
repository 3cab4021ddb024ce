//! C's types. A record's members wait in a list, so a long chain of records takes no stack.

use gimli::write::{AttributeValue as Value, Expression, UnitEntryId};
use gimli::{DwAte, DwTag};
use hotc_front::names::Name;
use hotc_front::types::{Length, Qualifiers, TypeId, TypeKind};

use super::{Describer, string};

const QUALIFIERS: [(Qualifiers, DwTag); 4] = [
    (Qualifiers::CONST, gimli::DW_TAG_const_type),
    (Qualifiers::VOLATILE, gimli::DW_TAG_volatile_type),
    (Qualifiers::RESTRICT, gimli::DW_TAG_restrict_type),
    (Qualifiers::ATOMIC, gimli::DW_TAG_atomic_type),
];

impl Describer<'_> {
    pub(super) fn set_type(&mut self, entry: UnitEntryId, ty: TypeId) {
        let described = self.describe_type(ty);
        self.refer(entry, described);
    }

    /// For an array whose length the expression computes.
    pub(super) fn set_variable_array(&mut self, entry: UnitEntryId, ty: TypeId, count: Expression) {
        if let TypeKind::Array { element, .. } = self.object.unit.types[ty].kind {
            let array = self.array(element, Some(Value::Exprloc(count)));
            self.refer(entry, Some(array));
        }
    }

    pub(super) fn finish_types(&mut self) {
        let types = &self.object.unit.types;
        while let Some((ty, entry)) = self.unfinished.pop() {
            let fields = types.record(ty).into_iter().flat_map(|record| &record.fields);
            for field in fields.filter(|field| !field.is_padding()) {
                let member = self.named(entry, gimli::DW_TAG_member, field.name);
                self.set_type(member, field.ty);
                let Some(bits) = field.bits else {
                    self.set(member, gimli::DW_AT_data_member_location, Value::Udata(field.offset));
                    continue;
                };
                let start = 8 * field.offset + u64::from(bits.start);
                self.set(member, gimli::DW_AT_data_bit_offset, Value::Udata(start));
                self.set(member, gimli::DW_AT_bit_size, Value::Udata(bits.width.into()));
            }
        }
    }

    /// `void` has no entry.
    fn describe_type(&mut self, ty: TypeId) -> Option<UnitEntryId> {
        if let Some(&entry) = self.types.get(&ty) {
            return Some(entry);
        }
        let mut entry =
            if ty == ty.plain() { self.plain_type(ty) } else { self.describe_type(ty.plain()) };
        for (_, tag) in QUALIFIERS.into_iter().filter(|&(qualifier, _)| ty.is(qualifier)) {
            let qualified = self.add_type(tag, None);
            self.refer(qualified, entry.replace(qualified));
        }
        self.types.extend(entry.map(|entry| (ty, entry)));
        entry
    }

    fn plain_type(&mut self, ty: TypeId) -> Option<UnitEntryId> {
        let types = &self.object.unit.types;
        let info = &types[ty];
        let entry = match info.kind {
            TypeKind::Error | TypeKind::Void => return None,
            TypeKind::Integer | TypeKind::BitInt { .. } => {
                let encoding = match (info.size, info.is_signed) {
                    _ if ty == TypeId::BOOL => gimli::DW_ATE_boolean,
                    (1, true) => gimli::DW_ATE_signed_char,
                    (1, false) => gimli::DW_ATE_unsigned_char,
                    (_, true) => gimli::DW_ATE_signed,
                    (_, false) => gimli::DW_ATE_unsigned,
                };
                self.base_type(ty, encoding)
            }
            TypeKind::Float => self.base_type(ty, gimli::DW_ATE_float),
            TypeKind::Complex(_) => self.base_type(ty, gimli::DW_ATE_complex_float),
            TypeKind::NullPointer => self.add_type(gimli::DW_TAG_pointer_type, None),
            TypeKind::Pointer(pointee) => {
                let pointer = self.add_type(gimli::DW_TAG_pointer_type, None);
                self.set_type(pointer, pointee);
                pointer
            }
            TypeKind::Array { element, length } => {
                let count = if let Length::Fixed(count) = length { Some(count) } else { None };
                return Some(self.array(element, count.map(Value::Udata)));
            }
            TypeKind::Vector { lane, count } => {
                let vector = self.array(lane, Some(Value::Udata(count.into())));
                self.set(vector, gimli::DW_AT_GNU_vector, Value::FlagPresent);
                vector
            }
            TypeKind::Function(signature) => {
                let function = self.add_type(gimli::DW_TAG_subroutine_type, None);
                self.set_type(function, signature.result);
                self.set(function, gimli::DW_AT_prototyped, Value::Flag(signature.has_prototype));
                for &param in types.params(signature) {
                    let entry = self.dwarf.unit.add(function, gimli::DW_TAG_formal_parameter);
                    self.set_type(entry, param);
                }
                if signature.is_variadic {
                    self.dwarf.unit.add(function, gimli::DW_TAG_unspecified_parameters);
                }
                return Some(function);
            }
            TypeKind::Enum(id) => {
                let definition = &types.enums[id];
                let entry = self.add_type(gimli::DW_TAG_enumeration_type, definition.tag);
                self.set_type(entry, definition.underlying);
                for &(name, value) in &definition.enumerators {
                    let enumerator = self.named(entry, gimli::DW_TAG_enumerator, Some(name));
                    let value =
                        u64::try_from(value).map_or(Value::Sdata(value as i64), Value::Udata);
                    self.set(enumerator, gimli::DW_AT_const_value, value);
                }
                entry
            }
            TypeKind::Record(id) => {
                let record = &types.records[id];
                let tag = if record.is_union {
                    gimli::DW_TAG_union_type
                } else {
                    gimli::DW_TAG_structure_type
                };
                let entry = self.add_type(tag, record.tag);
                self.unfinished.push((ty, entry));
                entry
            }
        };
        match info.is_complete {
            true => self.set(entry, gimli::DW_AT_byte_size, Value::Udata(info.size)),
            false => self.set(entry, gimli::DW_AT_declaration, Value::FlagPresent),
        }
        let Some(name) = types.record(ty).and_then(|record| record.typedef) else {
            return Some(entry);
        };
        let typedef = self.add_type(gimli::DW_TAG_typedef, Some(name));
        self.refer(typedef, Some(entry));
        Some(typedef)
    }

    fn base_type(&mut self, ty: TypeId, encoding: DwAte) -> UnitEntryId {
        let (entry, unit) = (self.add_type(gimli::DW_TAG_base_type, None), &self.object.unit);
        self.set(entry, gimli::DW_AT_name, string(unit.types.display(ty, &unit.names)));
        self.set(entry, gimli::DW_AT_encoding, Value::Encoding(encoding));
        entry
    }

    fn array(&mut self, element: TypeId, count: Option<Value>) -> UnitEntryId {
        let array = self.add_type(gimli::DW_TAG_array_type, None);
        self.set_type(array, element);
        let range = self.dwarf.unit.add(array, gimli::DW_TAG_subrange_type);
        if let Some(count) = count {
            self.set(range, gimli::DW_AT_count, count);
        }
        array
    }

    fn add_type(&mut self, tag: DwTag, name: Option<Name>) -> UnitEntryId {
        self.named(self.dwarf.unit.root(), tag, name)
    }

    fn named(&mut self, parent: UnitEntryId, tag: DwTag, name: Option<Name>) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        if let Some(name) = name {
            self.set(entry, gimli::DW_AT_name, string(self.object.unit.names.bytes(name)));
        }
        entry
    }

    fn refer(&mut self, entry: UnitEntryId, ty: Option<UnitEntryId>) {
        if let Some(ty) = ty {
            self.set(entry, gimli::DW_AT_type, Value::UnitRef(ty));
        }
    }
}
