//! Checks the Rust type of a look-up against the C type of what it finds.
//!
//! Any Rust type may stand in a signature, with no trait to implement. Numbers and pointers are
//! known by their names. Of any other type only the size and the alignment can be compared.

use hotc_front::types::{TypeId, TypeKind, Types};
use hotc_ir::Type;

use crate::error::{Error, ErrorKind, Result, unplaced};
use crate::link::{Program, SymbolRef};
use crate::{FunctionPointer, Severity};

/// What can be found out about any Rust type.
#[derive(Clone, Copy)]
pub struct RustType {
    name: &'static str,
    size: usize,
    align: usize,
}

impl RustType {
    pub fn of<T>() -> Self {
        Self { name: std::any::type_name::<T>(), size: size_of::<T>(), align: align_of::<T>() }
    }

    fn fits(self, types: &Types, ty: TypeId) -> bool {
        let layout = (types[ty].size as usize, types.align_of(ty) as usize);
        is_named_like(self.name, types, ty).unwrap_or_else(|| match ty.is_void() {
            true => self.size == 0,
            false => (self.size, self.align) == layout,
        })
    }
}

impl Program {
    /// Passes if there is no such function.
    pub fn check_function<F: FunctionPointer>(&self, name: &str) -> Result<()> {
        self.check::<F>(name, |types, ty| {
            let signature = types.signature(ty)?;
            // The x87's numbers travel as no Rust type does.
            let fits = |rust: RustType, ty: TypeId| {
                rust.fits(types, ty) && types[ty].machine != Some(Type::F80)
            };
            let (declared, wanted) = (types.params(signature), F::parameters());
            let mut pairs = wanted.iter().zip(declared);
            if !fits(F::result(), signature.result) {
                Some("their results differ".to_owned())
            } else if !signature.has_prototype {
                None
            } else if (wanted.len(), F::IS_VARIADIC) != (declared.len(), signature.is_variadic) {
                Some("they differ in their number of parameters".to_owned())
            } else {
                let index = pairs.position(|(&rust, &ty)| !fits(rust, ty))?;
                Some(format!("they differ in parameter {}", index + 1))
            }
        })
    }

    /// An array also passes for its element, and any variable for `c_void`.
    pub fn check_variable<T>(&self, name: &str) -> Result<()> {
        let wanted = RustType::of::<T>();
        self.check::<T>(name, |types, ty| {
            let element = |&ty: &TypeId| match types[ty].kind {
                TypeKind::Array { element, .. } => Some(element),
                _ => None,
            };
            let fits = types[ty].is_function()
                || is_untyped(wanted.name)
                || std::iter::successors(Some(ty), element).any(|ty| wanted.fits(types, ty));
            (!fits).then(|| format!("they have {} and {} bytes", types[ty].size, wanted.size))
        })
    }

    fn check<T>(
        &self,
        name: &str,
        difference: impl FnOnce(&Types, TypeId) -> Option<String>,
    ) -> Result<()> {
        let Some(&SymbolRef { module, symbol }) = self.globals.get(name) else { return Ok(()) };
        let object = &self.modules[module].object;
        let (unit, Some(ty)) = (&object.unit, object.unit.symbol_types[symbol]) else {
            return Ok(());
        };
        let Some(difference) = difference(&unit.types, ty) else { return Ok(()) };
        let (actual, wanted) = (unit.types.display(ty, &unit.names), std::any::type_name::<T>());
        let message = format!("'{name}' has type '{actual}', and is looked up as `{wanted}`");
        let mut error = object.report_on(Severity::Error, symbol, message);
        error.notes.push(unplaced(Severity::Note, difference));
        Err(Error::new(ErrorKind::Mismatch, vec![error]))
    }
}

/// `None` if the name is not that of a number or a pointer.
fn is_named_like(name: &str, types: &Types, ty: TypeId) -> Option<bool> {
    let info = &types[ty];
    let is_bool = info.is_integer() && types.underlying(ty) == TypeId::BOOL;
    // Whether plain `char` and an enum are signed is the platform's choice.
    let has_any_sign = ty.plain() == TypeId::CHAR || matches!(info.kind, TypeKind::Enum(_));
    let integer = |sign: &str, bits: &str| {
        let bits = if bits == "size" { usize::BITS.into() } else { bits.parse::<u64>().ok()? };
        let has_sign = has_any_sign || info.is_signed == (sign == "i");
        Some(info.is_integer() && !is_bool && info.size * 8 == bits && has_sign)
    };
    if let Some(target) =
        ["*const ", "*mut ", "&mut ", "&"].iter().find_map(|it| name.strip_prefix(it))
    {
        let is_loose = |pointee: TypeId| pointee.is_void() || is_untyped(target);
        let agrees = |pointee| {
            is_loose(pointee)
                || is_named_like(target, types, types.innermost(pointee)) != Some(false)
        };
        return Some(types.pointee(ty).is_some_and(agrees));
    }
    match name {
        "bool" => Some(is_bool),
        "f32" => Some(info.kind == TypeKind::Float && info.machine == Some(Type::F32)),
        "f64" => Some(info.kind == TypeKind::Float && info.machine == Some(Type::F64)),
        _ if name.starts_with("extern ") || name.starts_with("unsafe extern ") => {
            Some(info.is_pointer())
        }
        _ => name
            .split_at_checked(1)
            .filter(|it| matches!(it.0, "i" | "u"))
            .and_then(|it| integer(it.0, it.1)),
    }
}

fn is_untyped(name: &str) -> bool {
    name == "()" || name == std::any::type_name::<std::ffi::c_void>()
}
