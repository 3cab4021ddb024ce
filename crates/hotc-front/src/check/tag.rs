//! Declarations of structs, unions and enums (C23 6.7.3).

use super::{Binding, Checker, ConstantId, Namespace};
use crate::attribute::{Attributes, Flags};
use crate::fold;
use crate::names::Name;
use crate::options::Standard;
use crate::token::Location;
use crate::tree::{Bits, ExprId};
use crate::types::{FieldDeclaration, Length, Packing, Qualifiers, TypeId, TypeKind, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagUse {
    Reference,
    /// `struct tag;`, which makes a type of this scope.
    Declaration,
    Definition,
}

/// An enum whose enumerators are being declared.
pub struct EnumBuilder {
    ty: TypeId,
    members: Vec<(Name, ConstantId)>,
    /// C23 lets a definition be repeated. This is the type that the first one made.
    repeats: Option<TypeId>,
}

impl Checker<'_> {
    /// The type that a tag names, or a new one.
    pub fn tagged_type(
        &mut self,
        kind: TagKind,
        tag: Option<Name>,
        usage: TagUse,
        at: Location,
    ) -> TypeId {
        let Some(name) = tag else { return self.new_tagged(kind, None, at) };
        let prior = match usage {
            TagUse::Reference => Some(*self.scopes.find(name, Namespace::Tag)),
            _ => self.scopes.find_here(name, Namespace::Tag),
        };
        if let Some(prior) = prior
            && let Binding::Tag(ty) = prior.binding
        {
            let record = self.types.record(ty);
            let prior_kind = record.map_or(TagKind::Enum, |record| {
                if record.is_union { TagKind::Union } else { TagKind::Struct }
            });
            let problem = match usage {
                _ if prior_kind != kind => "the tag is already used for {}",
                TagUse::Definition if record.is_some_and(|record| record.is_being_defined) => {
                    "nested redefinition of {}"
                }
                _ => return ty,
            };
            self.error_with_type(at, problem, ty);
            self.note(prior.location, "first declared here");
        }
        let ty = self.new_tagged(kind, tag, at);
        self.scopes.declare(name, Binding::Tag(ty), at);
        ty
    }

    fn new_tagged(&mut self, kind: TagKind, tag: Option<Name>, at: Location) -> TypeId {
        match kind {
            TagKind::Enum => self.types.new_enum(tag),
            _ => self.types.new_record(tag, kind == TagKind::Union, at),
        }
    }

    /// At the end of a parameter list, which is where the tags that it has declared end too.
    #[inline]
    pub fn warn_of_hidden_tags(&mut self) {
        let hidden = self.scopes.innermost_entries().iter().find_map(|entry| match entry.binding {
            Binding::Tag(ty) if !self.types[ty].is_complete => Some((ty, entry.location)),
            _ => None,
        });
        if let Some((ty, at)) = hidden {
            let message = format!(
                "{} is declared in a parameter list, and is unknown outside it",
                self.show(ty)
            );
            self.warning("visibility", at, message);
        }
    }

    pub fn start_record(&mut self, ty: TypeId) {
        if let TypeKind::Record(id) = self.types[ty].kind {
            self.types.records[id].is_being_defined = true;
        }
    }

    pub fn field(
        &mut self,
        name: Option<Name>,
        mut ty: TypeId,
        width: Option<ExprId>,
        attributes: &Attributes,
        at: Location,
    ) -> FieldDeclaration {
        let info = &self.types[ty];
        let problem = if info.is_function() {
            Some("a field cannot be a function of type {}")
        } else if info.is_variably_modified {
            Some("a field of variably modified type {} is not supported")
        } else if !info.is_complete && !info.is_array() {
            Some("the field has incomplete type {}")
        } else if width.is_some() && (!info.is_integer() || ty.is(Qualifiers::ATOMIC)) {
            Some("a bit-field cannot have type {}")
        } else {
            None
        };
        if let Some(problem) = problem {
            self.error_with_type(at, problem, ty);
            ty = TypeId::ERROR;
        }
        let width = width
            .filter(|_| !ty.is_error())
            .and_then(|width| self.bit_field_width(width, ty, name.is_some()));
        if attributes.flags.has(Flags::ALIGNAS) {
            self.check_alignas(attributes.align, ty, width.is_none(), at);
        }
        let is_packed = attributes.flags.has(Flags::PACKED);
        FieldDeclaration { name, ty, width, align: attributes.align, is_packed, location: at }
    }

    fn bit_field_width(&mut self, expr: ExprId, ty: TypeId, is_named: bool) -> Option<u8> {
        let widest = if ty.plain() == TypeId::BOOL { 1 } else { self.types[ty].bits };
        let problem = match self.integer_constant(expr)? {
            ..0 => "the width of a bit-field cannot be negative",
            0 if is_named => "a named bit-field cannot have width zero",
            width if width > widest.into() => "the bit-field is wider than its type {}",
            width => return Some(width as u8),
        };
        self.error_with_type(self.location_of(expr), problem, ty);
        None
    }

    pub fn finish_record(
        &mut self,
        ty: TypeId,
        fields: &[FieldDeclaration],
        attributes: &Attributes,
        max_field_align: u32,
        at: Location,
    ) {
        let TypeKind::Record(id) = self.types[ty].kind else { return };
        let record = &mut self.types.records[id];
        record.is_being_defined = false;
        record.is_transparent |= record.is_union && attributes.flags.has(Flags::TRANSPARENT_UNION);
        let (tag, is_union) = (record.tag, record.is_union);
        for (index, field) in fields.iter().enumerate() {
            if !matches!(self.types[field.ty].kind, TypeKind::Array { length: Length::Unknown, .. })
            {
                continue;
            }
            if is_union || index + 1 < fields.len() {
                self.error(
                    field.location,
                    "a flexible array member must be the last field of a struct",
                );
            } else if index == 0 {
                self.error(field.location, "a flexible array member needs another field before it");
            }
        }
        let packing = Packing {
            is_packed: attributes.flags.has(Flags::PACKED),
            align: attributes.align,
            max_field_align,
        };
        let is_repeated = self.types[ty].is_complete;
        let defined = if is_repeated { self.types.new_record(tag, is_union, at) } else { ty };
        self.complete_record(defined, fields, packing, at);
        if self.options.dialect.has(Standard::C23) {
            self.types.find_twin(defined);
        }
        if !self.types.are_compatible(defined, ty) {
            self.error_with_type(at, "redefinition of {}", ty);
            self.note(self.types.records[id].location, "first declared here");
        }
    }

    pub(super) fn complete_record(
        &mut self,
        ty: TypeId,
        fields: &[FieldDeclaration],
        packing: Packing,
        at: Location,
    ) {
        let TypeKind::Record(id) = self.types[ty].kind else { return };
        self.types.records[id].defined_at = at;
        self.types.records[id].is_from_system =
            self.options.is_reloadable && self.input.sources.is_system(at);
        for (name, location) in self.types.complete_record(ty, id, fields, packing) {
            self.error(location, format!("duplicate member {}", self.quote(name)));
        }
        if self.types[ty].size > Types::MAX_SIZE {
            self.input.diagnostics.fatal(at, format!("{} is too large", self.show(ty)));
        }
        self.within_limits(ty, at);
    }

    /// `enum tag : underlying`.
    pub fn fix_enum(&mut self, ty: TypeId, underlying: TypeId, at: Location) {
        let TypeKind::Enum(id) = self.types[ty].kind else { return };
        if self.types[underlying].kind != TypeKind::Integer {
            self.error_with_type(at, "an enum cannot have the underlying type {}", underlying);
        } else if self.types[ty].is_complete && self.types.underlying(ty) != underlying.plain() {
            self.error_with_type(at, "{} was declared with another underlying type", ty);
        } else {
            self.types.enums[id].is_fixed = true;
            self.types.complete_enum(ty, underlying.plain());
        }
    }

    pub fn start_enum(&mut self, ty: TypeId) -> EnumBuilder {
        let is_defined = matches!(self.types[ty].kind, TypeKind::Enum(id) if !self.types.enums[id].enumerators.is_empty());
        EnumBuilder { ty, members: Vec::new(), repeats: is_defined.then_some(ty) }
    }

    pub fn enumerator(
        &mut self,
        builder: &mut EnumBuilder,
        name: Name,
        explicit: Option<ExprId>,
        at: Location,
    ) {
        let previous = builder.members.last().map(|&(_, id)| self.constants[id]);
        let (value, natural) = match (explicit, previous) {
            (Some(expr), _) => match self.integer_constant(expr) {
                Some(value) => (value, self.types.promoted(self.type_of(expr))),
                None => (0, TypeId::INT),
            },
            (None, Some((bits, TypeId::LONG, _))) if bits.get() == i64::MAX.into() => {
                self.error(at, "the enumerator's value does not fit any signed type");
                (0, TypeId::INT)
            }
            (None, Some((bits, ty, _))) => (bits.get().wrapping_add(1), ty),
            (None, None) => (0, TypeId::INT),
        };
        let fits = |ty: &TypeId| fold::convert(&self.types, TypeId::INT128, *ty, value) == value;
        let is_fixed = matches!(self.types[builder.ty].kind, TypeKind::Enum(id) if self.types.enums[id].is_fixed);
        let ty = match is_fixed {
            true => Some(builder.ty).filter(fits),
            false => {
                [TypeId::INT, natural, TypeId::LONG, TypeId::UNSIGNED_LONG].into_iter().find(fits)
            }
        };
        if ty.is_none() {
            self.error_with_type(at, "the enumerator's value does not fit {}", builder.ty);
        }
        let id = self.constants.add((Bits::new(value), ty.unwrap_or(TypeId::ERROR), builder.ty));
        builder.members.push((name, id));
        if builder.repeats.is_none() {
            self.declare_unique(name, Binding::Constant(id), at);
        }
    }

    pub fn finish_enum(&mut self, builder: EnumBuilder, attributes: &Attributes, at: Location) {
        let EnumBuilder { ty, members, repeats } = builder;
        let TypeKind::Enum(id) = self.types[ty].kind else { return };
        // A body has seen it incomplete.
        if self.sites.last().is_some_and(|site| (id.0 as usize) < site.after.enums) {
            self.input.events.push((at, crate::preprocess::Event::Unrepeatable));
        }
        let values: Vec<_> =
            members.iter().map(|&(name, id)| (name, self.constants[id].0.get())).collect();
        if values.is_empty() {
            self.error(at, "an enum needs at least one enumerator");
        }
        if repeats.is_some() {
            if !self.options.dialect.has(Standard::C23)
                || values != self.types.enums[id].enumerators
            {
                self.error_with_type(at, "redefinition of {}", ty);
            }
            return;
        }
        if !self.types.enums[id].is_fixed {
            let is_signed = values.iter().any(|&(_, value)| value < 0);
            let width = |&(_, value): &(Name, i128)| {
                128 - (value ^ value >> 127).leading_zeros() + u32::from(is_signed)
            };
            let needed = values.iter().map(width).max().unwrap_or(0).div_ceil(8);
            let least = if attributes.flags.has(Flags::PACKED) { 1 } else { 4 };
            let mut underlying = Types::integer(needed.max(least).into(), is_signed);
            if let Some(mode) = attributes.mode {
                underlying = self.with_mode(underlying, mode, at);
            }
            self.types.complete_enum(ty, underlying);
            // In C23 one enumerator that is no `int` gives them all the enum's type.
            let has_no_ints = self.options.dialect.standard == Some(Standard::C23)
                && members.iter().any(|&(_, id)| self.constants[id].1 != TypeId::INT);
            for &(_, constant) in &members {
                let (bits, constant_type, _) = &mut self.constants[constant];
                if *constant_type != TypeId::INT || has_no_ints {
                    (*bits, *constant_type) =
                        (Bits::new(fold::wrap(&self.types[ty], bits.get())), ty);
                }
            }
        }
        self.types.enums[id].enumerators = values;
    }
}
