//! Which types a running frame of a function depends on.

use hashbrown::HashSet;
use hotc_ir::{Span, SymbolId};

use super::Usage;
use crate::check::Checker;
use crate::objects::GlobalId;
use crate::tree::{ExprId, ExprKind, Tree};
use crate::types::{TypeId, TypeKind, Types};

/// Types in the order of their first mention.
#[derive(Default)]
struct TypeList {
    list: Vec<TypeId>,
    /// Only once the list is too long to search.
    set: HashSet<TypeId>,
}

impl TypeList {
    #[inline]
    fn add(&mut self, ty: TypeId) {
        const MAX_SEARCHED: usize = 32;
        let ty = ty.plain();
        let is_early = self.list[..self.list.len().min(MAX_SEARCHED)].contains(&ty);
        if !is_early && (self.list.len() < MAX_SEARCHED || self.set.insert(ty)) {
            self.list.push(ty);
        }
    }

    #[inline]
    fn add_layout(&mut self, ty: TypeId, types: &Types) {
        let ty = types.innermost(ty);
        if matches!(types[ty].kind, TypeKind::Record(_) | TypeKind::Enum(_)) {
            self.add(ty);
        }
    }
}

impl Checker<'_> {
    pub(super) fn note_usage(&mut self, function: SymbolId) {
        use ExprKind::*;
        let (tree, types, folded) = (&self.tree, &self.types, &self.function.folded);
        let (mut layouts, mut held) = (TypeList::default(), TypeList::default());
        for local in tree.locals.iter() {
            layouts.add_layout(local.ty, types);
            if !types[types.innermost(local.ty)].is_arithmetic() {
                held.add(types.innermost(local.ty));
            }
        }
        let mut globals = Vec::new();
        for expr in tree.exprs.iter() {
            if let Global(id) = expr.kind {
                globals.push(id);
            }
            layouts.add_layout(expr.ty, types);
            let pointee = |expr: ExprId| types.pointee(tree.exprs[expr].ty);
            let implied = match expr.kind {
                Offset { pointer, .. } => pointee(pointer),
                // The difference of two pointers is divided by a size.
                Convert(pointer) if expr.ty == TypeId::PTRDIFF => pointee(pointer),
                _ => None,
            };
            implied.inspect(|&ty| layouts.add_layout(ty, types));
            if let Call { callee, .. } = expr.kind
                && tree.direct_callee(callee).is_none()
            {
                pointee(callee).inspect(|&ty| layouts.add(ty));
            }
            let is_fetched =
                matches!(expr.kind, Global(_) | Member { .. } | Deref(_) | Call { .. });
            let is_returned = matches!(expr.kind, Call { .. }) && types[expr.ty].is_record();
            if is_fetched && types[expr.ty].is_pointer() || is_returned {
                held.add(expr.ty);
            }
        }
        let measured = folded.measured.iter().map(|&(_, ty)| ty);
        measured.chain(folded.enums.iter().copied()).for_each(|ty| layouts.add_layout(ty, types));

        let facts = &mut self.objects.facts;
        let layouts = Span::append(&mut facts.used_types, layouts.list);
        let held = Span::append(&mut facts.used_types, held.list);
        globals.sort_unstable();
        globals.dedup();
        let symbols = Span::append(&mut facts.used_globals, globals);
        facts.usages.push(Usage { function, layouts, held, symbols });
    }
}

impl Tree {
    /// The function that a call names, unless it goes through a pointer.
    pub(crate) fn direct_callee(&self, callee: ExprId) -> Option<GlobalId> {
        let ExprKind::AddressOf(function) = self.exprs[callee].kind else { return None };
        if let ExprKind::Global(id) = self.exprs[function].kind { Some(id) } else { None }
    }
}
