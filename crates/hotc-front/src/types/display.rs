//! Writes a type as C spells it.

use super::{BASIC_NAMES, Length, Qualifiers, Signature, TypeId, TypeKind, Types};
use crate::names::{Name, Names};

/// Parameter lists are cut short after this many in all: typedefs can double a type's spelling
/// with every line.
const MAX_PARAMS_SHOWN: usize = 32;

impl Types {
    pub fn display(&self, ty: TypeId, names: &Names) -> String {
        self.spell(ty, names, &mut { MAX_PARAMS_SHOWN })
    }

    fn spell(&self, mut ty: TypeId, names: &Names, budget: &mut usize) -> String {
        let mut declarator = String::new();
        loop {
            let suffix;
            (suffix, ty) = match self[ty].kind {
                TypeKind::Pointer(pointee) => {
                    declarator = format!("*{}{declarator}", qualifier_words(ty.qualifiers()));
                    declarator.truncate(declarator.trim_end().len());
                    ty = pointee;
                    continue;
                }
                TypeKind::Array { element, length: Length::Fixed(count) } => {
                    (format!("[{count}]"), element)
                }
                TypeKind::Array { element, length: Length::Unknown } => ("[]".to_owned(), element),
                TypeKind::Array { element, .. } => ("[*]".to_owned(), element),
                TypeKind::Function(signature) => {
                    (self.spell_params(signature, names, budget), signature.result)
                }
                _ => break,
            };
            if declarator.starts_with('*') {
                declarator = format!("({declarator})");
            }
            declarator += &suffix;
        }
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!(
            "{}{}{gap}{declarator}",
            qualifier_words(ty.qualifiers()),
            self.specifier(ty, names)
        )
    }

    fn spell_params(&self, signature: Signature, names: &Names, budget: &mut usize) -> String {
        let mut params = Vec::new();
        for &param in self.params(signature) {
            let Some(rest) = budget.checked_sub(1) else {
                params.push("…".to_owned());
                break;
            };
            *budget = rest;
            params.push(self.spell(param, names, budget));
        }
        if signature.is_variadic {
            params.push("...".to_owned());
        } else if signature.has_prototype && params.is_empty() {
            params.push("void".to_owned());
        }
        format!("({})", params.join(", "))
    }

    fn specifier(&self, ty: TypeId, names: &Names) -> String {
        let tagged = |keyword: &str, tag: Option<Name>| match tag {
            Some(tag) => format!("{keyword} {}", names.text(tag)),
            None => format!("{keyword} <anonymous>"),
        };
        match self[ty].kind {
            TypeKind::BitInt { bits, is_signed } => {
                format!("{}_BitInt({bits})", if is_signed { "" } else { "unsigned " })
            }
            TypeKind::Complex(part) => format!("_Complex {}", self.display(part, names)),
            TypeKind::Vector { lane, count } => {
                format!("vector of {count} {}", self.display(lane, names))
            }
            TypeKind::Enum(id) => tagged("enum", self.enums[id].tag),
            TypeKind::Record(id) => match &self.records[id] {
                &super::Record { tag: None, typedef: Some(name), .. } => {
                    names.text(name).into_owned()
                }
                record => tagged(if record.is_union { "union" } else { "struct" }, record.tag),
            },
            _ => BASIC_NAMES[ty.index()].to_owned(),
        }
    }
}

/// Each word is followed by a space.
fn qualifier_words(qualifiers: Qualifiers) -> String {
    let words = [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ];
    words
        .iter()
        .filter(|(qualifier, _)| qualifiers.contains(*qualifier))
        .map(|word| word.1)
        .collect()
}
