//! Writes a type as C spells it.

use super::{BASIC_NAMES, Length, Qualifiers, TypeId, TypeKind, Types};
use crate::names::{Name, Names};

/// A parameter list is cut short once this much has been written: typedefs can double a type's
/// spelling with every line.
const MAX_PARAMS_SHOWN: usize = 200;

impl Types {
    pub fn display(&self, ty: TypeId, names: &Names) -> String {
        self.spell(ty, String::new(), names, &mut { MAX_PARAMS_SHOWN })
    }

    /// Spells the declaration that gives `declarator` the type `ty`.
    fn spell(&self, ty: TypeId, declarator: String, names: &Names, budget: &mut usize) -> String {
        let tagged = |keyword: &str, tag: Option<Name>| match tag {
            Some(tag) => format!("{keyword} {}", names.text(tag)),
            None => format!("{keyword} <anonymous>"),
        };
        let grouped = || match declarator.starts_with('*') {
            true => format!("({declarator})"),
            false => declarator.clone(),
        };
        let base = match self[ty].kind {
            TypeKind::Pointer(pointee) => {
                let declarator = format!("*{}{declarator}", qualifier_words(ty.qualifiers()));
                return self.spell(pointee, declarator.trim_end().to_owned(), names, budget);
            }
            TypeKind::Array { element, length } => {
                let length = match length {
                    Length::Fixed(count) => count.to_string(),
                    Length::Unknown => String::new(),
                    Length::Variable(_) => "*".to_owned(),
                };
                return self.spell(element, format!("{}[{length}]", grouped()), names, budget);
            }
            TypeKind::Function(signature) => {
                let mut params = Vec::new();
                for &param in self.params(signature) {
                    let Some(rest) = budget.checked_sub(1) else {
                        params.push("…".to_owned());
                        break;
                    };
                    *budget = rest;
                    params.push(self.spell(param, String::new(), names, budget));
                }
                if signature.is_variadic {
                    params.push("...".to_owned());
                } else if signature.has_prototype && params.is_empty() {
                    params.push("void".to_owned());
                }
                let declarator = format!("{}({})", grouped(), params.join(", "));
                return self.spell(signature.result, declarator, names, budget);
            }
            TypeKind::BitInt { bits, is_signed } => {
                format!("{}_BitInt({bits})", if is_signed { "" } else { "unsigned " })
            }
            TypeKind::Complex(part) => format!("_Complex {}", self.display(part, names)),
            TypeKind::Vector { lane, count } => {
                format!("vector of {count} {}", self.display(lane, names))
            }
            TypeKind::Enum(id) => tagged("enum", self.enums[id].tag),
            TypeKind::Record(id) => match &self.records[id] {
                &super::Record { typedef: Some(name), .. } => names.text(name).into_owned(),
                record => tagged(if record.is_union { "union" } else { "struct" }, record.tag),
            },
            _ => BASIC_NAMES[ty.index()].to_owned(),
        };
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{}{base}{gap}{declarator}", qualifier_words(ty.qualifiers()))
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
