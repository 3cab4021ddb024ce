//! The symbols and types of a context's scripts, as data.
//!
//! ```
//! let mut context = hotc::Context::new();
//! context.compile_str("ship.c", "struct Ship { char id; float speed; } ship = {1, 2.5f};")?;
//!
//! let ship = context.symbol("ship")?;
//! let speed = ship.ty.field("speed").unwrap();
//! assert_eq!((speed.offset, speed.ty.to_string()), (4, "float".to_owned()));
//! assert_eq!(unsafe { *ship.address.byte_add(speed.offset).cast::<f32>() }, 2.5);
//! # Ok::<(), hotc::Error>(())
//! ```
//!
//! All of it describes the program as it was when asked. Ask again after a reload.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use hotc_ir::{Definition, Linkage, SymbolId};

use crate::error::{Error, ErrorKind, Result};
use crate::link::SymbolRef;
use crate::reload::types::{self, Importer, Kind, Number, Schema};
use crate::{Context, Place, os};

/// A function or a variable that a script defines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// That of a static local is `function.name`.
    pub name: String,
    /// Whether it is a function or a variable.
    pub kind: SymbolKind,
    /// Its type, without qualifiers.
    pub ty: Type,
    /// What a function's definition calls its parameters. One without a name has an empty one.
    pub parameter_names: Vec<String>,
    /// For a thread-local variable, that of the calling thread's copy. Unlike a
    /// [look-up](Context::variable), this runs no constructor, and is good only until the next reload.
    pub address: *mut c_void,
    /// Whether other files cannot name it.
    pub is_static: bool,
    /// Whether it is a variable that must not be written.
    pub is_const: bool,
    /// Where it is defined.
    pub place: Option<Place>,
}

/// What a [`Symbol`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A function.
    Function,
    /// A variable that all threads share.
    Variable,
    /// A variable of which each thread has its own.
    ThreadLocal,
}

/// A C type. It displays as C spells it. Two are equal if their structure and names are.
#[derive(Clone)]
pub struct Type {
    ty: types::Type,
    /// Explains the structs behind its pointers.
    schema: Arc<Schema>,
}

/// What sort of [`Type`] something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// `void`.
    Void,
    /// `bool`.
    Bool,
    /// A signed integer of [some size](Type::size). `char` is one.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// `float`, `double` or `_Float128`, by its size.
    Float,
    /// `long double`: the x87's 80 bits, in 16 bytes.
    LongDouble,
    /// It has [enumerators](Type::enumerators), and is stored as its [target](Type::target).
    Enum,
    /// It points to its [target](Type::target).
    Pointer,
    /// [So many](Type::length) of its [target](Type::target). Complex numbers and vectors are too.
    Array,
    /// It takes [parameters](Type::parameters), and returns its [target](Type::target).
    Function,
    /// It has [fields](Type::fields).
    Struct,
    /// It has [fields](Type::fields) that overlap.
    Union,
    /// A struct or a union that the file declares and does not define.
    Opaque,
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// It is empty for an anonymous struct or union.
    pub name: String,
    /// For a bit-field, the type that it is declared with.
    pub ty: Type,
    /// In bytes, from the start of the struct.
    pub offset: usize,
    /// The bits of a bit-field, counted from the lowest of the byte at `offset`.
    pub bits: Option<std::ops::Range<u32>>,
}

impl Context {
    /// All that the scripts define, static or not, file by file.
    pub fn symbols(&self) -> Vec<Symbol> {
        let in_module = |(module, linked): (usize, &crate::link::Linked)| {
            let schema = self.schema(module);
            let symbols = linked.definitions().map(|(symbol, _)| SymbolRef { module, symbol });
            symbols.filter_map(|at| self.describe(at, &schema)).collect::<Vec<_>>()
        };
        self.program.modules.iter().enumerate().flat_map(in_module).collect()
    }

    /// The external symbol of that name, or else the first static one.
    pub fn symbol(&self, name: &str) -> Result<Symbol> {
        let is_named = |it: &(SymbolId, &str)| it.1 == name;
        let found = self.program.globals.get(name).copied().or_else(|| {
            let mut modules = self.program.modules.iter().enumerate();
            modules.find_map(|(module, it)| {
                Some(SymbolRef { module, symbol: it.definitions().find(is_named)?.0 })
            })
        });
        let missing = || Error::message(ErrorKind::NotFound, format!("no script defines '{name}'"));
        found.and_then(|at| self.describe(at, &self.schema(at.module))).ok_or_else(missing)
    }

    /// The structs and unions that have a name, and the enums, sorted by their spelling. Only those
    /// are listed that a script's symbols lead to or, in a reloadable context, that its code uses.
    pub fn types(&self) -> Vec<Type> {
        let (mut all, mut seen) = (Vec::new(), hashbrown::HashSet::new());
        for schema in (0..self.program.modules.len()).map(|module| self.schema(module)) {
            let named = schema.records.values().chain(&schema.enums);
            all.extend(
                named.filter(|&ty| seen.insert(ty.clone())).map(|ty| Type::new(ty, &schema)),
            );
        }
        all.sort_by_cached_key(Type::to_string);
        all
    }

    /// One of the [types](Context::types), named as in C, with or without `struct`, or by the
    /// first typedef of a struct or union.
    pub fn find_type(&self, name: &str) -> Result<Type> {
        let mut schemas = (0..self.program.modules.len()).map(|module| self.schema(module));
        let missing =
            || Error::message(ErrorKind::NotFound, format!("no script uses a type named '{name}'"));
        schemas.find_map(|schema| Some(Type::new(schema.find(name)?, &schema))).ok_or_else(missing)
    }

    /// A context that is not reloadable works its types out only when asked.
    fn schema(&self, module: usize) -> Arc<Schema> {
        self.ledger.schemas.get(module).cloned().unwrap_or_else(|| {
            let object = &self.program.modules[module].object;
            Arc::new(Schema::new(object, &mut Importer::new(&object.unit)))
        })
    }

    fn describe(
        &self,
        SymbolRef { module, symbol }: SymbolRef,
        schema: &Arc<Schema>,
    ) -> Option<Symbol> {
        let linked = &self.program.modules[module];
        let (definition, home) =
            (&linked.object.module.symbols[symbol], linked.homes[symbol].address);
        let (kind, address) = match definition.kind {
            hotc_ir::SymbolKind::Function => (SymbolKind::Function, home),
            hotc_ir::SymbolKind::Data => (SymbolKind::Variable, home),
            hotc_ir::SymbolKind::ThreadLocal => {
                (SymbolKind::ThreadLocal, self.program.thread_local(home).address())
            }
            hotc_ir::SymbolKind::Label => return None,
        };
        let unit = &linked.object.unit;
        let spelling =
            |name: &Option<_>| name.map(|it| unit.names.text(it).into()).unwrap_or_default();
        Some(Symbol {
            name: linked.object.module.name(symbol).to_owned(),
            kind,
            ty: Type::new(schema.symbol(symbol)?, schema),
            parameter_names: unit.parameter_names.of(symbol).iter().map(spelling).collect(),
            address: os::pointer_to(address),
            is_static: definition.linkage == Linkage::Local,
            is_const: matches!(definition.definition, Definition::Data(data) if data.is_constant),
            place: unit.sources.place(definition.position),
        })
    }
}

impl Type {
    pub(crate) fn new(ty: &types::Type, schema: &Arc<Schema>) -> Self {
        Self { ty: schema.resolve(ty), schema: schema.clone() }
    }

    /// What sort of type it is.
    pub fn kind(&self) -> TypeKind {
        match self.ty.kind {
            Kind::Void => TypeKind::Void,
            Kind::Number(Number::Bool) => TypeKind::Bool,
            Kind::Number(Number::Integer { is_signed: true, .. }) => TypeKind::Signed,
            Kind::Number(Number::Integer { .. }) => TypeKind::Unsigned,
            Kind::Number(Number::F80) => TypeKind::LongDouble,
            Kind::Number(_) => TypeKind::Float,
            Kind::Enum(..) => TypeKind::Enum,
            Kind::Pointer(_) => TypeKind::Pointer,
            Kind::Array(..) => TypeKind::Array,
            Kind::Function { .. } => TypeKind::Function,
            Kind::Record { is_union: false, .. } => TypeKind::Struct,
            Kind::Record { .. } => TypeKind::Union,
            Kind::Named => TypeKind::Opaque,
        }
    }

    /// In bytes. It is zero for `void`, a function and an opaque type.
    pub fn size(&self) -> usize {
        self.ty.size
    }

    /// In bytes.
    pub fn align(&self) -> usize {
        self.ty.align
    }

    /// What a pointer points to, an array holds, a function returns, or an enum is stored as.
    pub fn target(&self) -> Option<Self> {
        match self.ty.kind {
            Kind::Enum(number, _) => Some(self.beside(&types::Type::integer(number, self.ty.size))),
            Kind::Record { .. } => None,
            _ => self.ty.parts().next().map(|ty| self.beside(ty)),
        }
    }

    /// How many elements an array has. One of unknown length has none.
    pub fn length(&self) -> Option<usize> {
        if let Kind::Array(_, length) = self.ty.kind { Some(length) } else { None }
    }

    /// The members of a struct or a union, in their order.
    pub fn fields(&self) -> Vec<Field> {
        let describe = |field: &types::Field| Field {
            name: field.name.as_deref().unwrap_or_default().to_owned(),
            ty: self.beside(&field.ty),
            offset: field.offset,
            bits: field.bits.map(|it| it.start.into()..u32::from(it.start) + u32::from(it.width)),
        };
        self.ty.fields().iter().map(describe).collect()
    }

    /// The member of that name, which may be within an anonymous one.
    pub fn field(&self, name: &str) -> Option<Field> {
        self.fields().into_iter().find_map(|field| match field.name.is_empty() {
            true => field
                .ty
                .field(name)
                .map(|inner| Field { offset: field.offset + inner.offset, ..inner }),
            false => (field.name == name).then_some(field),
        })
    }

    /// The names and values of an enum, in their order.
    pub fn enumerators(&self) -> Vec<(&str, i128)> {
        let Kind::Enum(_, list) = &self.ty.kind else { return Vec::new() };
        list.iter().map(|(name, value)| (&**name, *value)).collect()
    }

    /// The types of a function's parameters.
    pub fn parameters(&self) -> Vec<Self> {
        let Kind::Function { params, .. } = &self.ty.kind else { return Vec::new() };
        params.iter().flatten().map(|ty| self.beside(ty)).collect()
    }

    /// Whether a function takes more arguments than its parameters.
    pub fn is_variadic(&self) -> bool {
        matches!(self.ty.kind, Kind::Function { is_variadic: true, .. })
    }

    /// A key for walking types that lead back to themselves. Two keys are equal only if all that the
    /// types point to is the same too, which `==` does not say of types from different files.
    pub fn identity(&self) -> impl std::hash::Hash + Eq + use<> {
        (self.ty.clone(), Arc::as_ptr(&self.schema).addr())
    }

    fn beside(&self, ty: &types::Type) -> Self {
        Self::new(ty, &self.schema)
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
    }
}

impl Eq for Type {}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.ty.fmt(formatter)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Type({self})")
    }
}
