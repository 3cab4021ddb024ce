//! C's types, interned: two handles name the same type exactly when they are equal.

mod compatible;
mod display;
mod record;
mod shape;

use hashbrown::HashMap;
use hotc_ir::{Span, Table, Type, index_type};

pub use record::{BitRange, Field, Record};
pub(crate) use record::{FieldDeclaration, Packing};

use crate::names::Name;
use crate::tree::LocalId;

index_type!(pub RecordId);
index_type!(pub EnumId);

/// A type with its qualifiers, and the alignment that an attribute may have given it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of something that was already reported. Nothing more is said about it.
    Error,
    Void,
    /// A standard integer type, `bool` or `__int128`: one of [`TypeId`]'s constants.
    Integer,
    BitInt {
        bits: u8,
        is_signed: bool,
    },
    Enum(EnumId),
    /// One of [`TypeId`]'s constants.
    Float,
    Complex(TypeId),
    NullPointer,
    Pointer(TypeId),
    /// The qualifiers of an array are those of its element.
    Array {
        element: TypeId,
        length: Length,
    },
    Vector {
        lane: TypeId,
        count: u32,
    },
    Function(Signature),
    Record(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// Held by a hidden variable of the function that declares the array.
    Variable(LocalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    params: Span,
    pub is_variadic: bool,
    pub has_prototype: bool,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub tag: Option<Name>,
    /// `ERROR` while the type is incomplete.
    pub underlying: TypeId,
    pub is_fixed: bool,
    pub enumerators: Vec<(Name, i128)>,
}

/// What is asked of a type all the time, worked out once.
#[derive(Clone, Copy, Debug)]
pub struct TypeInfo {
    pub kind: TypeKind,
    /// Zero if the type is incomplete or has a variable size.
    pub size: u64,
    align: u32,
    /// The IR type that holds a value. Aggregates have none, and are handled by address.
    pub machine: Option<Type>,
    pub is_complete: bool,
    pub is_signed: bool,
    /// The width of an integer or a pointer, and 0 for other types.
    pub bits: u8,
    /// Orders integer types of one width, and floating types, for the usual conversions.
    pub(crate) rank: u8,
    pub(crate) has_variable_size: bool,
    pub(crate) is_variably_modified: bool,
    /// How deeply other types nest in this one, which bounds every recursion over types.
    pub(crate) depth: u16,
    /// The pointers to this type, plain and const, once they have been made.
    pointers: [TypeId; 2],
}

#[derive(Clone, Debug)]
pub struct Types {
    infos: Vec<TypeInfo>,
    derived: HashMap<TypeKind, TypeId>,
    params: Vec<TypeId>,
    param_lists: hashbrown::HashTable<Span>,
    pub records: Table<RecordId, Record>,
    pub enums: Table<EnumId, Enum>,
    /// The index of the field with a name, or of the anonymous one that contains it.
    field_indices: HashMap<(RecordId, Name), u32>,
    latest_with_tag: HashMap<Name, RecordId>,
}

const QUALIFIER_BITS: u32 = 4;
const ALIGN_BITS: u32 = 5;
const INDEX_SHIFT: u32 = QUALIFIER_BITS + ALIGN_BITS;
const ALIGN_MASK: u32 = ((1 << ALIGN_BITS) - 1) << QUALIFIER_BITS;

/// Declares the basic types, each with its name, kind, IR type, signedness and rank.
macro_rules! basic_types {
    ($($id:ident $name:literal $kind:ident $machine:expr, $signed:literal $rank:literal;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Basic { $($id),* }

        impl TypeId {
            $(pub const $id: Self = Self((Basic::$id as u32) << INDEX_SHIFT);)*
        }

        const BASIC_NAMES: &[&str] = &[$($name),*];
        const BASIC_INFOS: &[TypeInfo] =
            &[$(TypeInfo::scalar(TypeKind::$kind, $machine, $signed, $rank)),*];
    };
}

basic_types! {
    ERROR "<error>" Error Some(Type::I32), true 0;
    VOID "void" Void None, false 0;
    BOOL "_Bool" Integer Some(Type::U8), false 1;
    CHAR "char" Integer Some(Type::I8), true 2;
    SIGNED_CHAR "signed char" Integer Some(Type::I8), true 2;
    UNSIGNED_CHAR "unsigned char" Integer Some(Type::U8), false 2;
    SHORT "short" Integer Some(Type::I16), true 3;
    UNSIGNED_SHORT "unsigned short" Integer Some(Type::U16), false 3;
    INT "int" Integer Some(Type::I32), true 4;
    UNSIGNED "unsigned int" Integer Some(Type::I32), false 4;
    LONG "long" Integer Some(Type::I64), true 5;
    UNSIGNED_LONG "unsigned long" Integer Some(Type::I64), false 5;
    LONG_LONG "long long" Integer Some(Type::I64), true 6;
    UNSIGNED_LONG_LONG "unsigned long long" Integer Some(Type::I64), false 6;
    INT128 "__int128" Integer Some(Type::I128), true 7;
    UNSIGNED_INT128 "unsigned __int128" Integer Some(Type::I128), false 7;
    FLOAT "float" Float Some(Type::F32), true 1;
    FLOAT32 "_Float32" Float Some(Type::F32), true 2;
    FLOAT32X "_Float32x" Float Some(Type::F64), true 3;
    DOUBLE "double" Float Some(Type::F64), true 4;
    FLOAT64 "_Float64" Float Some(Type::F64), true 5;
    FLOAT64X "_Float64x" Float Some(Type::F80), true 6;
    LONG_DOUBLE "long double" Float Some(Type::F80), true 7;
    FLOAT128 "_Float128" Float Some(Type::F128), true 8;
    NULLPTR "nullptr_t" NullPointer Some(Type::I64), false 0;
}

impl TypeId {
    pub const SIZE: Self = Self::UNSIGNED_LONG;
    pub const PTRDIFF: Self = Self::LONG;

    /// Without qualifiers or a changed alignment: the type of a value.
    #[inline]
    pub fn plain(self) -> Self {
        Self(self.0 >> INDEX_SHIFT << INDEX_SHIFT)
    }

    /// For an array, ask [`Types::qualifiers`].
    #[inline]
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers((self.0 & ((1 << QUALIFIER_BITS) - 1)) as u8)
    }

    #[inline]
    pub fn is(self, qualifier: Qualifiers) -> bool {
        self.qualifiers().contains(qualifier)
    }

    #[inline]
    pub fn is_error(self) -> bool {
        self.plain() == Self::ERROR
    }

    #[inline]
    pub fn is_void(self) -> bool {
        self.plain() == Self::VOID
    }

    /// For a type that may be an array, use [`Types::qualify`].
    #[inline]
    pub(crate) fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | u32::from(qualifiers.0))
    }

    pub(crate) fn aligned(self, align: u32) -> Self {
        Self(self.0 & !ALIGN_MASK | (align.trailing_zeros() + 1) << QUALIFIER_BITS)
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 >> INDEX_SHIFT) as usize
    }
}

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl TypeInfo {
    const fn scalar(kind: TypeKind, machine: Option<Type>, is_signed: bool, rank: u8) -> Self {
        let (size, bits) = match machine {
            Some(ty) if ty.is_integer() => (ty.size(), ty.size() * 8),
            Some(ty) => (ty.size(), 0),
            None => (0, 0),
        };
        Self {
            kind,
            size: size as u64,
            align: if size == 0 { 1 } else { size },
            machine,
            is_complete: machine.is_some(),
            is_signed,
            bits: bits as u8,
            rank,
            has_variable_size: false,
            is_variably_modified: false,
            depth: 0,
            pointers: [TypeId::ERROR; 2],
        }
    }

    const fn incomplete(kind: TypeKind) -> Self {
        Self::scalar(kind, None, false, 0)
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        matches!(self.kind, TypeKind::Integer | TypeKind::BitInt { .. } | TypeKind::Enum(_))
    }

    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self.kind, TypeKind::Float)
    }

    #[inline]
    pub fn is_real(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    #[inline]
    pub fn is_complex(&self) -> bool {
        matches!(self.kind, TypeKind::Complex(_))
    }

    #[inline]
    pub fn is_arithmetic(&self) -> bool {
        self.is_real() || self.is_complex()
    }

    /// A pointer or `nullptr_t`.
    #[inline]
    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, TypeKind::Pointer(_) | TypeKind::NullPointer)
    }

    #[inline]
    pub fn is_scalar(&self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        matches!(self.kind, TypeKind::Array { .. })
    }

    #[inline]
    pub fn is_vector(&self) -> bool {
        matches!(self.kind, TypeKind::Vector { .. })
    }

    #[inline]
    pub fn is_function(&self) -> bool {
        matches!(self.kind, TypeKind::Function(_))
    }

    #[inline]
    pub fn is_record(&self) -> bool {
        matches!(self.kind, TypeKind::Record(_))
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, ty: TypeId) -> &TypeInfo {
        &self.infos[ty.index()]
    }
}

impl Types {
    /// How many types a handle can tell apart, less a margin for the declaration in progress.
    pub(crate) const MAX_COUNT: usize = 1 << (31 - INDEX_SHIFT);
    pub(crate) const MAX_DEPTH: u16 = 256;
    pub(crate) const MAX_SIZE: u64 = i64::MAX as u64;
    pub(crate) const MAX_ALIGN: u32 = 1 << 28;

    pub(crate) fn new() -> Self {
        Self {
            infos: BASIC_INFOS.to_vec(),
            derived: HashMap::default(),
            params: Vec::new(),
            param_lists: hashbrown::HashTable::new(),
            records: Table::default(),
            enums: Table::default(),
            field_indices: HashMap::default(),
            latest_with_tag: HashMap::default(),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.infos.len()
    }

    #[inline]
    pub fn align_of(&self, ty: TypeId) -> u32 {
        let info = &self[ty];
        match (ty.0 & ALIGN_MASK) >> QUALIFIER_BITS {
            0 if ty.is(Qualifiers::ATOMIC) && Type::integer(info.size).is_some() => {
                info.align.max(info.size as u32)
            }
            0 => info.align,
            exponent => 1 << (exponent - 1),
        }
    }

    #[inline]
    pub fn params(&self, signature: Signature) -> &[TypeId] {
        signature.params.of(&self.params)
    }

    #[inline]
    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        if let TypeKind::Pointer(pointee) = self[ty].kind { Some(pointee) } else { None }
    }

    #[inline]
    pub fn signature(&self, ty: TypeId) -> Option<Signature> {
        if let TypeKind::Function(signature) = self[ty].kind { Some(signature) } else { None }
    }

    #[inline]
    pub fn record(&self, ty: TypeId) -> Option<&Record> {
        if let TypeKind::Record(id) = self[ty].kind { Some(&self.records[id]) } else { None }
    }

    /// The type and number of the parts of a complex number or a vector.
    pub fn lanes(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        match self[ty].kind {
            TypeKind::Complex(part) => Some((part, 2)),
            TypeKind::Vector { lane, count } => Some((lane, count)),
            _ => None,
        }
    }

    /// What an array of any rank holds. Any other type is its own.
    #[inline]
    pub fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let TypeKind::Array { element, .. } = self[ty].kind {
            ty = element;
        }
        ty
    }

    #[inline]
    pub fn qualifiers(&self, ty: TypeId) -> Qualifiers {
        self.innermost(ty).qualifiers()
    }

    #[inline]
    pub(crate) fn qualify(&mut self, ty: TypeId, qualifiers: Qualifiers) -> TypeId {
        if qualifiers == Qualifiers::NONE {
            return ty;
        }
        match self[ty].kind {
            TypeKind::Array { element, length } => {
                let element = self.qualify(element, qualifiers);
                TypeId(self.array(element, length).0 | ty.0 & ALIGN_MASK)
            }
            TypeKind::Function(_) => ty,
            _ => ty.with(qualifiers),
        }
    }

    /// Like [`TypeId::plain`], and reaches into arrays.
    pub(crate) fn unqualify(&mut self, ty: TypeId) -> TypeId {
        let TypeKind::Array { element, length } = self[ty].kind else { return ty.plain() };
        let element = self.unqualify(element);
        self.array(element, length)
    }

    #[inline]
    pub(crate) fn pointer(&mut self, pointee: TypeId) -> TypeId {
        let variant = (pointee.0 - pointee.plain().0) as usize;
        match self[pointee].pointers.get(variant) {
            Some(&known) if known != TypeId::ERROR => known,
            _ => self.make_pointer(pointee, variant),
        }
    }

    fn make_pointer(&mut self, pointee: TypeId, variant: usize) -> TypeId {
        let info = TypeInfo::scalar(TypeKind::Pointer(pointee), Some(Type::I64), false, 0);
        let info = self.derived_from(pointee, info);
        if variant >= self[pointee].pointers.len() {
            return self.intern(info);
        }
        let pointer = self.add(info);
        self.infos[pointee.index()].pointers[variant] = pointer;
        pointer
    }

    /// The caller has checked that the size is at most [`Types::MAX_SIZE`].
    pub(crate) fn array(&mut self, element: TypeId, length: Length) -> TypeId {
        let mut info = TypeInfo::incomplete(TypeKind::Array { element, length });
        info.align = self.align_of(element);
        info.is_complete = length != Length::Unknown;
        info.has_variable_size =
            self[element].has_variable_size || matches!(length, Length::Variable(_));
        if let Length::Fixed(count) = length {
            info.size = count.saturating_mul(self[element].size);
        }
        self.intern(self.derived_from(element, info))
    }

    pub(crate) fn complex(&mut self, part: TypeId) -> TypeId {
        let (size, align) = (2 * self[part].size, self[part].align);
        let info = TypeInfo::incomplete(TypeKind::Complex(part));
        self.intern(TypeInfo { size, align, is_complete: true, ..info })
    }

    /// With `has_wide_registers` false, a 32-byte vector is an aggregate like the odd sizes.
    pub(crate) fn vector(&mut self, lane: TypeId, count: u32, has_wide_registers: bool) -> TypeId {
        let size = self[lane].size * u64::from(count);
        let machine = self[lane].machine.and_then(|lane| Type::vector(lane, size));
        self.intern(TypeInfo {
            size,
            align: size.min(Self::MAX_ALIGN.into()) as u32,
            machine: machine.filter(|_| size == 16 || has_wide_registers),
            is_complete: true,
            ..TypeInfo::incomplete(TypeKind::Vector { lane, count })
        })
    }

    pub(crate) fn bit_int(&mut self, bits: u8, is_signed: bool) -> TypeId {
        let size = u64::from(bits).div_ceil(8).next_power_of_two();
        let machine = self[Self::integer(size, is_signed)].machine;
        let info = TypeInfo::scalar(TypeKind::BitInt { bits, is_signed }, machine, is_signed, 0);
        self.intern(TypeInfo { bits, align: info.align.min(8), ..info })
    }

    /// The standard integer type of the lowest rank with at least `size` bytes.
    pub(crate) fn integer(size: u64, is_signed: bool) -> TypeId {
        let (signed, unsigned) = match size {
            0 | 1 => (TypeId::SIGNED_CHAR, TypeId::UNSIGNED_CHAR),
            2 => (TypeId::SHORT, TypeId::UNSIGNED_SHORT),
            3 | 4 => (TypeId::INT, TypeId::UNSIGNED),
            5..=8 => (TypeId::LONG, TypeId::UNSIGNED_LONG),
            _ => (TypeId::INT128, TypeId::UNSIGNED_INT128),
        };
        if is_signed { signed } else { unsigned }
    }

    /// The unsigned type that corresponds to an integer type.
    pub(crate) fn unsigned(&mut self, ty: TypeId) -> TypeId {
        match self[ty].kind {
            TypeKind::BitInt { bits, .. } => self.bit_int(bits, false),
            _ if self[ty].rank == self[TypeId::LONG_LONG].rank => TypeId::UNSIGNED_LONG_LONG,
            _ => Self::integer(self[ty].size, false),
        }
    }

    /// `params` is `None` for a function without a prototype.
    pub(crate) fn function(
        &mut self,
        result: TypeId,
        params: Option<&[TypeId]>,
        is_variadic: bool,
    ) -> TypeId {
        let list = params.unwrap_or_default();
        let has_prototype = params.is_some();
        let signature =
            Signature { result, params: self.intern_params(list), is_variadic, has_prototype };
        let mut info =
            self.derived_from(result, TypeInfo::incomplete(TypeKind::Function(signature)));
        info.depth = list.iter().fold(info.depth, |depth, &ty| depth.max(self[ty].depth + 1));
        self.intern(info)
    }

    fn intern_params(&mut self, list: &[TypeId]) -> Span {
        use std::hash::BuildHasher;
        let Self { params, param_lists, derived, .. } = self;
        let hash = |list: &[TypeId]| derived.hasher().hash_one(list);
        let entry = param_lists.entry(
            hash(list),
            |known| known.of(params) == list,
            |known| hash(known.of(params)),
        );
        *entry.or_insert_with(|| Span::append(params, list.iter().copied())).get()
    }

    pub(crate) fn new_enum(&mut self, tag: Option<Name>) -> TypeId {
        let underlying = TypeId::ERROR;
        let id = self.enums.add(Enum { tag, underlying, is_fixed: false, enumerators: Vec::new() });
        let info = TypeInfo { kind: TypeKind::Enum(id), ..BASIC_INFOS[TypeId::UNSIGNED.index()] };
        self.add(TypeInfo { is_complete: false, ..info })
    }

    pub(crate) fn complete_enum(&mut self, ty: TypeId, underlying: TypeId) {
        let TypeInfo { kind, pointers, .. } = self[ty];
        self.infos[ty.index()] = TypeInfo { kind, pointers, ..self[underlying] };
        if let TypeKind::Enum(id) = kind {
            self.enums[id].underlying = underlying;
        }
    }

    /// The integer type that represents an enum. Any other type is its own.
    #[inline]
    pub fn underlying(&self, ty: TypeId) -> TypeId {
        match self[ty].kind {
            TypeKind::Enum(_) if !self[ty].is_complete => TypeId::UNSIGNED,
            TypeKind::Enum(id) => self.enums[id].underlying,
            _ => ty.plain(),
        }
    }

    fn derived_from(&self, base: TypeId, info: TypeInfo) -> TypeInfo {
        let is_variably_modified = self[base].is_variably_modified || info.has_variable_size;
        // Nothing follows a pointer into a record by recursion.
        let is_opaque = matches!(info.kind, TypeKind::Pointer(_)) && self[base].is_record();
        let depth = if is_opaque { 1 } else { self[base].depth.saturating_add(1) };
        TypeInfo { is_variably_modified, depth, ..info }
    }

    fn intern(&mut self, info: TypeInfo) -> TypeId {
        let Self { derived, infos, .. } = self;
        *derived.entry(info.kind).or_insert_with(|| Self::append(infos, info))
    }

    fn add(&mut self, info: TypeInfo) -> TypeId {
        Self::append(&mut self.infos, info)
    }

    fn append(infos: &mut Vec<TypeInfo>, info: TypeInfo) -> TypeId {
        infos.push(info);
        TypeId((infos.len() as u32 - 1) << INDEX_SHIFT)
    }
}
