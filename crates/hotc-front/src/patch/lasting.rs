//! Makes sure that a patch changes nothing that outlasts a call, and ties it to its whole module.
//!
//! A body's own types may describe blocks on the heap, and its static locals hold state. Both must
//! be as they were, which a table of label addresses never is.

use hotc_ir::{Data, Definition, Index, Module, Pointee, SymbolId};

use super::{Counts, Recall, Site};
use crate::check::Checker;
use crate::objects::{Global, GlobalId, Visibility};
use crate::types::{EnumId, RecordId, TypeId, TypeKind, Types};

type Shared = Vec<(SymbolId, SymbolId)>;

/// Pairs what the body just compiled has declared, since `before`, with what `site` did.
pub fn match_up(
    check: &mut Checker,
    site: &Site,
    before: Counts,
    recall: &Recall,
    whole: &Module,
) -> Option<Shared> {
    let after = check.sites.last()?.after;
    let pairing = Pairing { types: &check.types, old: site.before, new: before };
    let (records, enums) =
        (site.after.records - site.before.records, site.after.enums - site.before.enums);
    if (records, enums) != (after.records - before.records, after.enums - before.enums)
        || !(0..records).all(|index| pairing.records_match(index))
        || !(0..enums).all(|index| pairing.enums_match(index))
    {
        return None;
    }

    let is_static_local =
        |global: &Global| global.visibility == Visibility::Private && global.name.is_some();
    let old_globals = &recall.knowledge.objects.globals;
    let mut old_statics = old_globals
        .iter()
        .take(site.after.globals)
        .skip(site.before.globals)
        .filter(|old| is_static_local(old));
    let mut shared = Vec::new();
    for new in check
        .objects
        .globals
        .iter()
        .take(after.globals)
        .skip(before.globals)
        .filter(|new| is_static_local(new))
    {
        let old = old_statics.next().filter(|old| {
            (old.link_name, old.kind, old.flags) == (new.link_name, new.kind, new.flags)
        })?;
        let (was, is) = (Defined::of(whole, old)?, Defined::of(&check.objects.module, new)?);
        if !pairing.types_match(old.ty, new.ty) || !was.is_like(&is, check, recall) {
            return None;
        }
        shared.push((new.symbol?, old.symbol?));
    }
    if old_statics.next().is_some() {
        return None;
    }
    for &(symbol, _) in &shared {
        check.objects.module.symbols[symbol].definition = Definition::Import;
    }
    Some(shared)
}

/// Pairs the file's own functions and variables that the patch mentions.
pub fn share_globals(check: &mut Checker, recall: &Recall, whole: &Module) -> Option<Shared> {
    let old_globals = &recall.knowledge.objects.globals;
    let mut shared = Vec::new();
    for index in 0..check.objects.globals.len() {
        let global = &mut check.objects.globals[GlobalId::new(index)];
        let Some(symbol) = global.symbol else { continue };
        let Some(old) = old_globals.get(index) else { continue };
        let is_defined_here = check.objects.module.symbols[symbol].definition != Definition::Import;
        match old.symbol.filter(|&old| whole.symbols[old].definition != Definition::Import) {
            // Its value is needed as a constant, and is in the other module.
            _ if global.is_constexpr => return None,
            // The patch has a copy of its own of a system header's inline function.
            _ if is_defined_here && global.held_body.is_some() => {
                global.visibility = Visibility::Internal
            }
            Some(old) => shared.push((symbol, old)),
            // An inline function that the module has not needed so far.
            None if is_defined_here || old.held_body.is_some() => return None,
            None => {}
        }
    }
    Some(shared)
}

/// The types of an old body and of a new one, which correspond in the order of their declaration.
struct Pairing<'a> {
    types: &'a Types,
    old: Counts,
    new: Counts,
}

impl Pairing<'_> {
    fn records_match(&self, index: usize) -> bool {
        let [old, new] = [self.old, self.new]
            .map(|counts| &self.types.records[RecordId::new(counts.records + index)]);
        let outline =
            |ty: TypeId| (self.types[ty].size, self.types.align_of(ty), self.types[ty].is_complete);
        (old.tag, old.is_union, old.fields.len(), outline(old.ty))
            == (new.tag, new.is_union, new.fields.len(), outline(new.ty))
            && old.fields.iter().zip(&new.fields).all(|(old, new)| {
                (old.name, old.offset, old.bits) == (new.name, new.offset, new.bits)
                    && self.types_match(old.ty, new.ty)
            })
    }

    fn enums_match(&self, index: usize) -> bool {
        let [old, new] =
            [self.old, self.new].map(|counts| &self.types.enums[EnumId::new(counts.enums + index)]);
        (old.tag, old.underlying, &old.enumerators) == (new.tag, new.underlying, &new.enumerators)
    }

    fn types_match(&self, old: TypeId, new: TypeId) -> bool {
        use TypeKind::*;
        let correspond = |old: usize, new: usize, old_start: usize, new_start: usize| {
            old.checked_sub(old_start).is_some_and(|index| new == new_start + index)
        };
        old == new
            || old.qualifiers() == new.qualifiers()
                && match (self.types[old].kind, self.types[new].kind) {
                    (Record(old), Record(new)) => {
                        correspond(old.index(), new.index(), self.old.records, self.new.records)
                    }
                    (Enum(old), Enum(new)) => {
                        correspond(old.index(), new.index(), self.old.enums, self.new.enums)
                    }
                    (Pointer(old), Pointer(new)) => self.types_match(old, new),
                    (Array { element: old, length: was }, Array { element: new, length: is }) => {
                        was == is && self.types_match(old, new)
                    }
                    _ => false,
                }
    }
}

/// Static data in its module.
struct Defined<'a> {
    module: &'a Module,
    data: Data,
}

impl<'a> Defined<'a> {
    fn of(module: &'a Module, global: &Global) -> Option<Self> {
        Self::at(module, global.symbol?)
    }

    fn at(module: &'a Module, symbol: SymbolId) -> Option<Self> {
        if let Definition::Data(data) = module.symbols[symbol].definition {
            Some(Self { module, data })
        } else {
            None
        }
    }

    fn pointers(&self) -> impl Iterator<Item = ((u32, i64), SymbolId)> {
        self.data.relocations.of(&self.module.relocations).iter().map(|relocation| {
            let (Pointee::Symbol(to) | Pointee::Distance { to, .. }) = relocation.pointee;
            ((relocation.offset, relocation.addend), to)
        })
    }

    fn contents(&self) -> impl PartialEq {
        let Data { size, align, is_constant, relocations, bytes } = self.data;
        (size, align, is_constant, relocations.len, bytes.of(&self.module.bytes))
    }

    /// Whether the patch's `new` has the same initial value.
    fn is_like(&self, new: &Defined<'a>, check: &Checker, recall: &Recall) -> bool {
        let same_target = |old_target: SymbolId, new_target: SymbolId| {
            let named = |globals: &[Global], symbol| {
                globals
                    .iter()
                    .find(|global| global.symbol == Some(symbol))
                    .and_then(|global| global.link_name.or(global.name))
            };
            match (Self::at(self.module, old_target), Self::at(new.module, new_target)) {
                (Some(was), Some(is))
                    if self.module.name(old_target).is_empty()
                        && check.objects.symbol_types[new_target].is_none() =>
                {
                    was.data.relocations.len == 0 && was.contents() == is.contents()
                }
                _ => named(&check.objects.globals, new_target).is_some_and(|name| {
                    Some(name) == named(&recall.knowledge.objects.globals, old_target)
                }),
            }
        };
        self.contents() == new.contents()
            && self.pointers().zip(new.pointers()).all(|((was, old_target), (is, new_target))| {
                was == is && same_target(old_target, new_target)
            })
    }
}
