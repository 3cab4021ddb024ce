//! Files that disagree about a symbol's type would misread it, and are a link error.
//!
//! Real C is full of harmless disagreements, so these pass: a missing prototype or length, a
//! result that the caller ignores, signedness, `void *` or `char *` for any pointer, and pointers
//! to structs of different names.

use hashbrown::HashMap;
use hotc_ir::{Linkage, SymbolId};

use super::{Kind, Number, Schema, Type, same_call};
use crate::Severity;
use crate::compile::Object;
use crate::error::{Error, ErrorKind, Result};

/// A module of the program as it is about to be, and whether it is new.
pub type Party<'a> = (&'a Object, &'a Schema, bool);

pub fn check_agreement<'a>(parties: impl Iterator<Item = Party<'a>>) -> Result<()> {
    let parties: Vec<_> = parties.collect();
    if parties.len() < 2 {
        return Ok(());
    }
    let mut definitions = HashMap::new();
    for (index, (object, ..)) in parties.iter().enumerate() {
        let is_strong =
            |&(id, _): &(SymbolId, _)| object.module.symbols[id].linkage == Linkage::Global;
        definitions
            .extend(object.definitions().filter(is_strong).map(|(id, name)| (name, (index, id))));
    }
    let mut errors = Vec::new();
    for &(user, schema, is_new) in &parties {
        for (name, used) in &schema.imports {
            let Some(&(index, symbol)) = definitions.get(&**name) else { continue };
            let (definer, own_schema, is_new_definition) = parties[index];
            let Some(defined) = own_schema.symbol(symbol) else { continue };
            if !(is_new || is_new_definition) || Sides(schema, own_schema).agree(used, defined) {
                continue;
            }
            let spell = |object: &Object, id| {
                object.unit.symbol_types[id]
                    .map(|ty| object.unit.types.display(ty, &object.unit.names))
            };
            let mut symbols = user.module.symbols.entries().map(|(id, _)| id);
            let import = symbols.find(|&id| user.module.name(id) == &**name);
            let here = import.and_then(|id| spell(user, id)).unwrap_or_else(|| used.to_string());
            let there = spell(definer, symbol).unwrap_or_default();
            let message = match here == there {
                true => format!(
                    "'{name}' has type '{here}' here too, but the files define that differently"
                ),
                false => format!("'{name}' has type '{here}' here, but is defined as '{there}'"),
            };
            let position = import.map(|id| user.module.symbols[id].position).unwrap_or_default();
            let mut error = user.report(Severity::Error, position, message);
            error.notes.push(definer.report_on(
                Severity::Note,
                symbol,
                "the definition is here".to_owned(),
            ));
            errors.push(error);
        }
    }
    errors.sort_by(|a, b| a.message.cmp(&b.message));
    Error::check(ErrorKind::Link, errors)
}

/// The schemas of the file that uses a symbol and of the one that defines it.
struct Sides<'a>(&'a Schema, &'a Schema);

impl Sides<'_> {
    fn agree(&self, used: &Type, defined: &Type) -> bool {
        let (used, defined) = (&self.0.resolve(used), &self.1.resolve(defined));
        match (&used.kind, &defined.kind) {
            (Kind::Void | Kind::Named, _) | (_, Kind::Named) => true,
            (Kind::Function { params: None, .. }, Kind::Function { .. })
            | (Kind::Function { .. }, Kind::Function { params: None, .. }) => true,
            (Kind::Function { .. }, Kind::Function { .. }) => {
                same_call(used, defined, |used, defined| self.agree(used, defined))
            }
            (Kind::Pointer(used), Kind::Pointer(defined)) => {
                let is_loose = |ty: &Type| ty.is_void() || ty.is_byte();
                is_loose(used)
                    || is_loose(defined)
                    || used.is_record() && defined.is_record() && used.key != defined.key
                    || self.agree(used, defined)
            }
            (Kind::Array(element, 0), _) if element.is_byte() => {
                !defined.is_function() && defined.pointee().is_none()
            }
            (Kind::Array(used, was), Kind::Array(defined, is)) => {
                (*was == 0 || was == is) && self.agree(used, defined)
            }
            (Kind::Record { .. }, Kind::Record { .. }) => used.has_layout_of(defined),
            (Kind::Enum(_, used_list), Kind::Enum(_, list)) if used.key == defined.key => {
                let values: HashMap<_, _> = list.iter().cloned().collect();
                used.size == defined.size
                    && used_list
                        .iter()
                        .all(|(name, value)| values.get(name).is_none_or(|it| it == value))
            }
            _ => {
                let class = |ty: &Type| match ty.number()? {
                    Number::Bool | Number::Integer { .. } => Some((Number::Bool, ty.size)),
                    float => Some((float, ty.size)),
                };
                class(used).is_some() && class(used) == class(defined)
            }
        }
    }
}
