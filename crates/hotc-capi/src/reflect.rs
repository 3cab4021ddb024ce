//! Reflection, as a graph of plain structs that is made in one go.

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;

use hotc::{Error, ErrorKind, reflect};

use crate::boundary::{Owned, Pool, Text, required};
use crate::context::Context;
use crate::report::{self, Place, ReportSlot};

#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one name space for all enumerators")]
pub enum TypeKind {
    TypeVoid,
    TypeBool,
    TypeSigned,
    TypeUnsigned,
    TypeFloat,
    TypeLongDouble,
    TypeEnum,
    TypePointer,
    TypeArray,
    TypeFunction,
    TypeStruct,
    TypeUnion,
    TypeOpaque,
}

#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one name space for all enumerators")]
pub enum SymbolKind {
    SymbolFunction,
    SymbolVariable,
    SymbolThreadLocal,
}

#[repr(C)]
pub struct Field {
    name: *const c_char,
    r#type: *const Type,
    offset: usize,
    first_bit: c_uint,
    bit_count: c_uint,
}

#[repr(C)]
pub struct Enumerator {
    name: *const c_char,
    value: i64,
}

#[repr(C)]
pub struct Type {
    kind: TypeKind,
    spelling: *const c_char,
    size: usize,
    align: usize,
    target: *const Type,
    length: usize,
    fields: *const Field,
    field_count: usize,
    enumerators: *const Enumerator,
    enumerator_count: usize,
    parameters: *const *const Type,
    parameter_count: usize,
    is_variadic: c_int,
}

#[repr(C)]
pub struct Symbol {
    name: *const c_char,
    kind: SymbolKind,
    r#type: *const Type,
    address: *mut c_void,
    is_static: c_int,
    is_const: c_int,
    parameter_names: *const *const c_char,
    place: Place,
}

#[repr(C)]
pub struct Reflection {
    symbols: *const Symbol,
    symbol_count: usize,
    types: *const *const Type,
    type_count: usize,
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reflect(context: Option<&Context>) -> Option<Box<Owned<Reflection>>> {
    report::found(None, || {
        let context = &required(context)?.inner;
        Ok(reflection(&context.symbols(), &context.types()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reflect_symbol(
    context: Option<&Context>,
    name: Text,
    report: ReportSlot,
) -> Option<Box<Owned<Reflection>>> {
    report::found(report, || Ok(reflection(&[required(context)?.inner.symbol(name.str()?)?], &[])))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reflect_type(
    context: Option<&Context>,
    name: Text,
    report: ReportSlot,
) -> Option<Box<Owned<Reflection>>> {
    report::found(report, || {
        Ok(reflection(&[], &[required(context)?.inner.find_type(name.str()?)?]))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reflection_free(_reflection: Option<Box<Owned<Reflection>>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_get_checked(
    context: Option<&mut Context>,
    name: Text,
    spelling: Text,
    report: ReportSlot,
) -> *mut c_void {
    let found = report::found(report, || {
        let (context, name, expected) =
            (&mut required(context)?.inner, name.str()?, spelling.str()?);
        let actual = context.symbol(name)?.ty.to_string();
        if actual.replace(' ', "") != expected.replace(' ', "") {
            let message = format!("'{name}' has the type '{actual}', not '{expected}'");
            return Err(Error::message(ErrorKind::Mismatch, message));
        }
        // SAFETY: the host vouches for the scripts.
        unsafe { context.address(name) }
    });
    found.unwrap_or(ptr::null_mut())
}

pub fn reflection(symbols: &[reflect::Symbol], named: &[reflect::Type]) -> Box<Owned<Reflection>> {
    // First every type gets a place, since they point to one another in circles.
    let (mut all, mut places) = (Vec::new(), HashMap::new());
    let mut waiting: Vec<_> =
        symbols.iter().map(|symbol| &symbol.ty).chain(named).cloned().collect();
    while let Some(ty) = waiting.pop() {
        places.entry(ty.identity()).or_insert_with(|| {
            let fields = ty.fields().into_iter().map(|field| field.ty);
            waiting.extend(fields.chain(ty.target()).chain(ty.parameters()));
            all.push(ty);
            all.len() - 1
        });
    }
    let mut types = Vec::<Type>::with_capacity(all.len());
    let start = types.as_ptr();
    let pointer = |ty: &reflect::Type| start.wrapping_add(places[&ty.identity()]);

    Owned::new(|pool| {
        types.extend(all.iter().map(|ty| Type::new(pool, ty, &pointer)));
        pool.array(types);
        let (types, type_count) = pool.list(named, |_, ty| pointer(ty));
        let (symbols, symbol_count) = pool.list(symbols, |pool, symbol| Symbol {
            name: pool.string(&symbol.name),
            kind: match symbol.kind {
                reflect::SymbolKind::Function => SymbolKind::SymbolFunction,
                reflect::SymbolKind::Variable => SymbolKind::SymbolVariable,
                reflect::SymbolKind::ThreadLocal => SymbolKind::SymbolThreadLocal,
            },
            r#type: pointer(&symbol.ty),
            address: symbol.address,
            is_static: symbol.is_static.into(),
            is_const: symbol.is_const.into(),
            parameter_names: pool
                .list(0..symbol.ty.parameters().len(), |pool, index| {
                    pool.string(symbol.parameter_names.get(index).map_or("", String::as_str))
                })
                .0,
            place: Place::new(pool, symbol.place.as_ref()),
        });
        Reflection { symbols, symbol_count, types, type_count }
    })
}

impl Type {
    fn new(
        pool: &mut Pool,
        ty: &reflect::Type,
        pointer: &dyn Fn(&reflect::Type) -> *const Self,
    ) -> Self {
        let (fields, field_count) = pool.list(ty.fields(), |pool, field| {
            let bits = field.bits.unwrap_or_default();
            Field {
                name: pool.string(field.name),
                r#type: pointer(&field.ty),
                offset: field.offset,
                first_bit: bits.start,
                bit_count: bits.end - bits.start,
            }
        });
        let (enumerators, enumerator_count) = pool.list(ty.enumerators(), |pool, (name, value)| {
            Enumerator { name: pool.string(name), value: value as i64 }
        });
        let (parameters, parameter_count) = pool.list(&ty.parameters(), |_, ty| pointer(ty));
        Self {
            kind: TypeKind::of(ty.kind()),
            spelling: pool.string(ty.to_string()),
            size: ty.size(),
            align: ty.align(),
            target: ty.target().map_or(ptr::null(), |ty| pointer(&ty)),
            length: ty.length().unwrap_or(0),
            fields,
            field_count,
            enumerators,
            enumerator_count,
            parameters,
            parameter_count,
            is_variadic: ty.is_variadic().into(),
        }
    }
}

impl TypeKind {
    fn of(kind: reflect::TypeKind) -> Self {
        match kind {
            reflect::TypeKind::Void => Self::TypeVoid,
            reflect::TypeKind::Bool => Self::TypeBool,
            reflect::TypeKind::Signed => Self::TypeSigned,
            reflect::TypeKind::Unsigned => Self::TypeUnsigned,
            reflect::TypeKind::Float => Self::TypeFloat,
            reflect::TypeKind::LongDouble => Self::TypeLongDouble,
            reflect::TypeKind::Enum => Self::TypeEnum,
            reflect::TypeKind::Pointer => Self::TypePointer,
            reflect::TypeKind::Array => Self::TypeArray,
            reflect::TypeKind::Function => Self::TypeFunction,
            reflect::TypeKind::Struct => Self::TypeStruct,
            reflect::TypeKind::Union => Self::TypeUnion,
            _ => Self::TypeOpaque,
        }
    }
}
