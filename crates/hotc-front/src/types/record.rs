//! Structs and unions, laid out as the System V ABI and gcc do it.

use std::sync::OnceLock;

use super::shape::Scalars;
use super::{Qualifiers, RecordId, TypeId, TypeInfo, TypeKind, Types};
use crate::names::Name;
use crate::token::Location;

#[derive(Clone, Debug)]
pub struct Record {
    pub ty: TypeId,
    pub tag: Option<Name>,
    /// Its first typedef, which is what people call a record that has no tag.
    pub typedef: Option<Name>,
    /// In a reloadable unit, what tells a function's own record from its namesakes.
    pub local_name: Option<Name>,
    /// Known only in a reloadable unit.
    pub is_from_system: bool,
    pub is_union: bool,
    pub fields: Vec<Field>,
    pub location: Location,
    /// Where it got its fields.
    pub(crate) defined_at: Location,
    /// The first record that it is compatible with, which may be itself.
    pub(super) twin: RecordId,
    pub(super) earlier_with_tag: Option<RecordId>,
    pub(crate) is_transparent: bool,
    pub(crate) has_const_field: bool,
    pub(crate) is_being_defined: bool,
    pub(super) scalars: OnceLock<Scalars>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// An anonymous struct or union has none, and so has a bit-field that only pads.
    pub name: Option<Name>,
    pub ty: TypeId,
    /// For a bit-field, the byte that holds its lowest bit.
    pub offset: u64,
    pub align: u32,
    pub bits: Option<BitRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitRange {
    /// Below 8.
    pub start: u8,
    pub width: u8,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldDeclaration {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub width: Option<u8>,
    /// From `_Alignas` or an attribute, or 0.
    pub align: u32,
    pub is_packed: bool,
    pub location: Location,
}

/// What the source asks of a whole record's layout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packing {
    pub is_packed: bool,
    /// From an attribute, or 0.
    pub align: u32,
    /// From `#pragma pack`, or 0.
    pub max_field_align: u32,
}

impl Field {
    /// Whether it only pads, and so takes no initializer.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }
}

impl BitRange {
    /// How many bytes it touches.
    pub fn byte_count(self) -> u32 {
        (u32::from(self.start) + u32::from(self.width)).div_ceil(8)
    }
}

impl Types {
    pub(crate) fn new_record(&mut self, tag: Option<Name>, is_union: bool, at: Location) -> TypeId {
        let id = self.records.next_id();
        let ty = self.add(TypeInfo::incomplete(TypeKind::Record(id)));
        self.records.push(Record {
            ty,
            tag,
            typedef: None,
            local_name: None,
            is_from_system: false,
            is_union,
            fields: Vec::new(),
            location: at,
            defined_at: Location::default(),
            twin: id,
            earlier_with_tag: None,
            is_transparent: false,
            has_const_field: false,
            is_being_defined: false,
            scalars: OnceLock::new(),
        });
        ty
    }

    /// The index of the field called `name`, or of the anonymous field that contains it.
    #[inline]
    pub fn field_index(&self, record: RecordId, name: Name) -> Option<usize> {
        self.field_indices.get(&(record, name)).map(|&index| index as usize)
    }

    /// The names that a member access can use, those inside anonymous fields included.
    pub fn field_names(&self, ty: TypeId) -> Vec<Name> {
        let fields = self.record(ty).map_or(&[][..], |record| &record.fields);
        let names =
            |field: &Field| field.name.map_or_else(|| self.field_names(field.ty), |n| vec![n]);
        fields.iter().flat_map(names).collect()
    }

    /// Gives a record its fields, and returns the names that occur twice. A size that does not
    /// fit comes out above [`Types::MAX_SIZE`].
    pub(crate) fn complete_record(
        &mut self,
        ty: TypeId,
        id: RecordId,
        declarations: &[FieldDeclaration],
        packing: Packing,
    ) -> Vec<(Name, Location)> {
        let is_union = self.records[id].is_union;
        let mut fields = Vec::with_capacity(declarations.len());
        let mut duplicates = Vec::new();
        let (mut end_bit, mut align, mut depth) = (0u128, packing.align.max(1), 0);
        for (index, declaration) in declarations.iter().enumerate() {
            let (field, field_end) =
                self.place_field(declaration, if is_union { 0 } else { end_bit }, packing);
            end_bit = end_bit.max(field_end);
            align = align.max(field.align);
            depth = depth.max(self[field.ty].depth + 1);
            let inner_names =
                if field.name.is_none() { self.field_names(field.ty) } else { vec![] };
            for name in field.name.into_iter().chain(inner_names) {
                if self.field_indices.insert((id, name), index as u32).is_some() {
                    duplicates.push((name, declaration.location));
                }
            }
            fields.push(field);
        }
        self.records[id].has_const_field = fields.iter().any(|field| self.is_read_only(field.ty));
        self.records[id].fields = fields;
        let size = end_bit.div_ceil(8).next_multiple_of(align.into());
        let size = u64::try_from(size).unwrap_or(u64::MAX);
        let info = &mut self.infos[ty.index()];
        *info = TypeInfo { size, align, depth, is_complete: true, ..*info };
        duplicates
    }

    /// Makes the records that were defined after `location` incomplete, until they are revealed.
    pub(crate) fn hide_records_after(&mut self, location: Location) -> Vec<(TypeId, u64)> {
        let later = self.records.iter().filter(|record| record.defined_at > location);
        let hide = |record: &Record| {
            let info = &mut self.infos[record.ty.index()];
            info.is_complete = false;
            (record.ty, std::mem::take(&mut info.size))
        };
        later.map(hide).collect()
    }

    pub(crate) fn reveal(&mut self, hidden: Vec<(TypeId, u64)>) {
        for (ty, size) in hidden {
            let info = &mut self.infos[ty.index()];
            (info.size, info.is_complete) = (size, true);
        }
    }

    /// Whether an object of this type, or any part of one, is const.
    #[inline]
    pub(crate) fn is_read_only(&self, ty: TypeId) -> bool {
        let ty = self.innermost(ty);
        ty.is(Qualifiers::CONST) || self.record(ty).is_some_and(|record| record.has_const_field)
    }

    /// Places a field at or after `first_bit`, and returns it with the bit after its end.
    fn place_field(
        &self,
        declaration: &FieldDeclaration,
        first_bit: u128,
        packing: Packing,
    ) -> (Field, u128) {
        let &FieldDeclaration { name, ty, width, .. } = declaration;
        let is_packed = declaration.is_packed || packing.is_packed;
        let has_limit = packing.max_field_align != 0;
        let limit = |align: u32| if has_limit { align.min(packing.max_field_align) } else { align };
        let round_up = |bit: u128, align: u32| bit.next_multiple_of(u128::from(align) * 8);
        let type_align = self.align_of(ty);
        let type_bits = u128::from(self[ty].size) * 8;

        let Some(width) = width else {
            let align = limit(declaration.align.max(if is_packed { 1 } else { type_align }));
            let bit = round_up(first_bit, align);
            return (
                Field { name, ty, offset: (bit / 8) as u64, align, bits: None },
                bit + type_bits,
            );
        };
        let mut bit = first_bit;
        if declaration.align != 0 {
            bit = round_up(bit, limit(declaration.align));
        }
        let unit = u128::from(type_align) * 8;
        let straddles = (bit % unit + u128::from(width)).div_ceil(unit) > type_bits / unit;
        if width == 0 || straddles && !is_packed && !has_limit {
            bit = round_up(bit, type_align);
        }
        let align = match name {
            None => 1,
            Some(_) if is_packed && !has_limit => declaration.align.max(1),
            Some(_) => limit(declaration.align.max(type_align)),
        };
        let bits = Some(BitRange { start: (bit % 8) as u8, width, is_signed: self[ty].is_signed });
        (Field { name, ty, offset: (bit / 8) as u64, align, bits }, bit + u128::from(width))
    }
}
