//! C's types as reloads see them: apart from any one compilation, and equal when their structure
//! and names are.
//!
//! Behind a pointer a struct is only its name, which a module's [`Schema`] explains. So no type
//! contains itself, each is freed with its last user, and comparing two takes one instruction.

mod agreement;
mod schema;
mod succession;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

pub use agreement::check_agreement;
pub use hotc_front::types::BitRange;
pub use schema::{Importer, Schema};
pub use succession::{Succession, same_call};

pub type Name = Arc<str>;

#[derive(Clone)]
pub struct Type(Arc<Info>);

pub struct Info {
    pub kind: Kind,
    pub size: usize,
    pub align: usize,
    /// What the type is known by. It ignores the members of a named struct or enum.
    pub key: Key,
    fingerprint: u64,
    /// For a struct whose flexible array has been given a length, the struct as it was declared.
    declared: Option<Type>,
    /// Only for the kinds that are not built from others.
    spelling: Box<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub u64);

#[derive(Hash)]
pub enum Kind {
    Void,
    Number(Number),
    Enum(Number, Vec<(Name, i128)>),
    Pointer(Type),
    /// Also a complex number or a vector. One of unknown length has none.
    Array(Type, usize),
    /// Without a prototype there are no parameters.
    Function {
        result: Type,
        params: Option<Vec<Type>>,
        is_variadic: bool,
    },
    Record {
        is_named: bool,
        is_union: bool,
        fields: Vec<Field>,
    },
    /// A struct or a union of which only the name is known here.
    Named,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Bool,
    Integer { bits: u8, is_signed: bool },
    F32,
    F64,
    F80,
    F128,
}

#[derive(Clone)]
pub struct Field {
    /// An anonymous struct or union has none.
    pub name: Option<Name>,
    pub ty: Type,
    pub offset: usize,
    pub bits: Option<BitRange>,
}

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Key {
    pub fn of_name(name: &[u8], is_tag: bool) -> Self {
        Self(hash((name, is_tag)))
    }
}

impl Type {
    /// Without a `key`, the type is known by its structure.
    fn new(kind: Kind, size: usize, align: usize, key: Option<Key>, spelling: &str) -> Self {
        let fingerprint = hash((&kind, size, align, key));
        let key = key.unwrap_or(Key(match &kind {
            Kind::Pointer(pointee) => hash(pointee.key),
            Kind::Array(element, length) => hash((element.key, length)),
            _ => fingerprint,
        }));
        let (declared, spelling) = (None, spelling.into());
        Self(Arc::new(Info { kind, size, align, key, fingerprint, declared, spelling }))
    }

    pub fn void() -> Self {
        Self::new(Kind::Void, 0, 1, None, "void")
    }

    pub fn byte() -> Self {
        Self::new(Kind::Number(Number::Integer { bits: 8, is_signed: true }), 1, 1, None, "char")
    }

    pub fn integer(number: Number, size: usize) -> Self {
        let name = match size {
            1 => "char",
            2 => "short",
            4 => "int",
            8 => "long",
            _ => "__int128",
        };
        let spelling = match number {
            Number::Bool => "_Bool".to_owned(),
            Number::Integer { is_signed: false, .. } => format!("unsigned {name}"),
            _ => name.to_owned(),
        };
        Self::new(Kind::Number(number), size, size, None, &spelling)
    }

    pub fn pointer(&self) -> Self {
        let size = size_of::<usize>();
        Self::new(Kind::Pointer(self.clone()), size, size, None, "")
    }

    pub fn array(&self, length: usize) -> Self {
        let size = self.size.saturating_mul(length);
        Self::new(Kind::Array(self.clone(), length), size, self.align, None, "")
    }

    /// As it appears behind a pointer.
    pub fn by_name(&self) -> Self {
        match &self.kind {
            Kind::Record { is_named: true, .. } => {
                Self::new(Kind::Named, 0, 1, Some(self.key), &self.spelling)
            }
            Kind::Array(element, length) => element.by_name().array(*length),
            _ => self.clone(),
        }
    }

    /// One object of this type, followed by bytes of no known type.
    pub fn with_tail(&self, len: usize) -> Self {
        let field =
            |name: &str, ty, offset| Field { name: Some(name.into()), ty, offset, bits: None };
        let fields =
            vec![field("", self.clone(), 0), field("…", Self::byte().array(len), self.size)];
        let kind = Kind::Record { is_named: false, is_union: false, fields };
        Self::new(kind, self.size + len, self.align, None, &self.to_string())
    }

    /// The last field and its element, if it is an array of at most `max_length` of them.
    pub fn trailing_array(&self, max_length: usize) -> Option<(&Field, &Type)> {
        let Kind::Record { is_union: false, fields, .. } = &self.kind else { return None };
        let last = fields.last()?;
        match &last.ty.kind {
            Kind::Array(element, length) if *length <= max_length && element.size > 0 => {
                Some((last, element))
            }
            _ => None,
        }
    }

    /// This struct in `size` bytes, with as many elements in its trailing array as fit.
    pub fn stretched(&self, size: usize) -> Self {
        let differs = |(last, _): &(&Field, _)| {
            size >= last.offset && (size != self.size || last.ty.size == 0)
        };
        let Some((last, element)) = self.trailing_array(1).filter(differs) else {
            return self.clone();
        };
        let mut fields = self.fields().to_vec();
        let ty = element.array((size - last.offset) / element.size);
        *fields.last_mut().expect("one is the array") = Field { ty, ..last.clone() };
        let is_named = matches!(self.kind, Kind::Record { is_named: true, .. });
        let kind = Kind::Record { is_named, is_union: false, fields };
        let mut stretched = Self::new(kind, size, self.align, Some(self.key), &self.spelling);
        Arc::get_mut(&mut stretched.0).expect("it is new").declared = Some(self.clone());
        stretched
    }

    /// The type of a variable of `size` bytes, whose initializer may fill a flexible array.
    pub fn filling(&self, size: usize) -> Self {
        match self.trailing_array(1) {
            None if size > self.size => self.with_tail(size - self.size),
            _ => self.stretched(size),
        }
    }

    pub fn declared(&self) -> &Self {
        self.0.declared.as_ref().unwrap_or(self)
    }

    pub fn fields(&self) -> &[Field] {
        if let Kind::Record { fields, .. } = &self.kind { fields } else { &[] }
    }

    /// What an array of any rank holds. Any other type is its own.
    pub fn innermost(&self) -> &Self {
        if let Kind::Array(element, _) = &self.kind { element.innermost() } else { self }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    pub fn number(&self) -> Option<Number> {
        if let Kind::Number(number) | Kind::Enum(number, _) = self.kind {
            Some(number)
        } else {
            None
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_byte(&self) -> bool {
        matches!(self.kind, Kind::Number(Number::Integer { bits: 8, .. }))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function { .. })
    }

    pub fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Record { .. } | Kind::Named)
    }

    /// The types that this one is made from, one layer down.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (first, params) = match &self.kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => (Some(inner), None),
            Kind::Function { result, params, .. } => (Some(result), params.as_ref()),
            _ => (None, None),
        };
        let fields = self.fields().iter().map(|field| &field.ty);
        first.into_iter().chain(params.into_iter().flatten()).chain(fields)
    }

    /// This type and those that lie within it, each once.
    pub fn contents(&self) -> Vec<&Self> {
        let mut seen = hashbrown::HashSet::new();
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&ty) = all.get(next) {
            if matches!(ty.kind, Kind::Array(..) | Kind::Record { .. }) {
                all.extend(ty.parts().filter(|part| seen.insert(part.fingerprint)));
            }
            next += 1;
        }
        all
    }

    /// Whether both have the same members in the same places, whatever their pointers point to.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        let is_alike = match (&self.kind, &other.kind) {
            _ if self == other => true,
            (Kind::Pointer(_), Kind::Pointer(_)) => true,
            (Kind::Array(a, _), Kind::Array(b, _)) => a.has_layout_of(b),
            (Kind::Record { fields: a, .. }, Kind::Record { fields: b, .. }) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| {
                        (&a.name, a.offset, a.bits) == (&b.name, b.offset, b.bits)
                            && a.ty.has_layout_of(&b.ty)
                    })
            }
            _ => self.number().is_some() && self.number() == other.number(),
        };
        is_alike && self.size == other.size
    }
}

impl Deref for Type {
    type Target = Info;

    #[inline]
    fn deref(&self) -> &Info {
        &self.0
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bits = self.bits.map(|bits| (bits.start, bits.width));
        (&self.name, &self.ty, self.offset, bits).hash(state);
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            _ if !self.spelling.is_empty() => formatter.write_str(&self.spelling),
            Kind::Pointer(pointee) if pointee.pointee().is_some() => {
                write!(formatter, "{pointee}*")
            }
            Kind::Pointer(pointee) => write!(formatter, "{pointee} *"),
            _ => {
                write!(formatter, "{}", self.innermost())?;
                let mut ty = self;
                while let Kind::Array(element, length) = &ty.kind {
                    write!(formatter, "[{length}]")?;
                    ty = element;
                }
                Ok(())
            }
        }
    }
}
