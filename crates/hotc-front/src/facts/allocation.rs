//! Finds what each allocation is for, and rewrites the call so that it tells the runtime.
//!
//! `malloc(n)` becomes `hotc.malloc(n, &site)`. The site travels with the call, so it survives
//! inlining and outlives the code. Any other call that seems to allocate, such as
//! `xmalloc(sizeof *p)`, is followed by `hotc.typed(result, size, size, &site)`, which gives the
//! block its type if the sizes show that the result is a whole block.

use hashbrown::HashMap;
use hotc_ir::{BinaryOp, Span, SymbolKind};
use memchr::memmem;

use super::{Allocation, Carrier, Role};
use crate::check::Checker;
use crate::names::Name;
use crate::objects::{Global, State, Visibility};
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Length, TypeId, TypeKind};

/// The names of the imports that the runtime supplies start with this, as no C name can.
pub const RUNTIME_PREFIX: &str = "hotc.";

/// The functions that take a site after their own arguments, and how many those are.
pub const TRACKED_FUNCTIONS: [(&str, usize); 12] = [
    ("malloc", 1),
    ("free", 1),
    ("calloc", 2),
    ("realloc", 2),
    ("reallocarray", 3),
    ("aligned_alloc", 2),
    ("memalign", 2),
    ("posix_memalign", 3),
    ("getline", 3),
    ("getdelim", 4),
    ("hotc_add_root", 1),
    ("hotc_add_region", 3),
];

pub(super) struct Allocating {
    pub call: ExprId,
    /// `None` for a function that only seems to allocate.
    pub tracked: Option<&'static str>,
    pub origin: Carrier,
    pub ty: Option<TypeId>,
    has_tail: bool,
    is_measured: bool,
    count: Option<u64>,
}

impl Checker<'_> {
    /// In the order of their calls.
    pub(super) fn find_allocations(&self, function: Name) -> Vec<Allocating> {
        let mut found = Vec::new();
        let mut converted = None;
        for (call, expr) in self.tree.exprs.entries() {
            let ExprKind::Call { callee, arguments } = expr.kind else { continue };
            let tracked = self.tracked_function(callee, arguments);
            if tracked.is_none() && !self.is_void_pointer(expr.ty) {
                continue;
            }
            let measured = self.measured_in(callee, call);
            if tracked.is_none() && !self.may_allocate(callee, !measured.is_empty()) {
                continue;
            }
            let converted = converted.get_or_insert_with(|| self.converted_calls());
            let first = arguments.of(&self.tree.expr_lists).first().copied();
            let first_pointee = || self.types.pointee(self.type_of(self.uncast(first?)));
            let wanted = match tracked {
                Some("free") => None,
                Some("getline" | "getdelim") => Some(TypeId::CHAR),
                Some("hotc_add_root" | "hotc_add_region") => {
                    first.and_then(|it| self.last_pointee(it))
                }
                Some("posix_memalign") => first_pointee().and_then(|ty| self.types.pointee(ty)),
                _ => converted.get(&call).copied(),
            };
            let wanted = wanted.filter(|&ty| self.has_known_size(ty));
            let skipped = match tracked {
                Some("posix_memalign") => 2,
                Some("aligned_alloc" | "memalign") => 1,
                _ => 0,
            };
            let sizes = Span::from(arguments.range().start + skipped..arguments.range().end);
            let (ty, has_tail) = match tracked {
                Some("free" | "hotc_add_root" | "hotc_add_region") => (wanted, false),
                Some("calloc") => self.allocated_type(
                    wanted,
                    measured,
                    (arguments, self.count_in(arguments)),
                    call,
                ),
                _ => self.allocated_type(wanted, measured, (sizes, None), call),
            };
            if tracked.is_some() || ty.is_some() {
                let name = self.input.names.bytes(function);
                let origin = Carrier::new(Role::Allocation(found.len()), name);
                let is_measured = measured.iter().any(|it| ty.is_none_or(|ty| it.1.plain() == ty));
                let count = ty
                    .filter(|_| !has_tail)
                    .and_then(|ty| self.constant_count(tracked?, sizes, ty));
                found.push(Allocating { call, tracked, origin, ty, has_tail, is_measured, count });
            }
        }
        found
    }

    pub(super) fn describe_allocations(&mut self, calls: &[Allocating]) {
        for &Allocating { call, tracked, origin, ty, has_tail, is_measured, count } in calls {
            let Expr { kind, ty: result, location } = self.expr(call);
            let ExprKind::Call { arguments, .. } = kind else { continue };
            let site = self.objects.import(&format!("{RUNTIME_PREFIX}site"), location);
            self.objects.module.symbols[site].kind = SymbolKind::Data;
            self.objects.facts.allocations.push(Allocation {
                site,
                origin,
                ty,
                has_tail,
                is_measured,
                count,
                location,
            });
            let global =
                Global::new(None, TypeId::CHAR, SymbolKind::Data, Visibility::Private, location);
            let global = self.objects.globals.add(Global { symbol: Some(site), ..global });
            let site = self.node(ExprKind::Global(global), TypeId::CHAR, location);
            let site = self.pointer_to(site, TypeId::CHAR);

            let replacement = match tracked {
                Some(name) => {
                    let arguments = [arguments.of(&self.tree.expr_lists), &[site]].concat();
                    let name = format!("{RUNTIME_PREFIX}{name}");
                    self.call_runtime(&name, &arguments, result, location)
                }
                None => self.call_and_give_type(call, arguments, site),
            };
            self.tree.exprs[call].kind = self.expr(replacement).kind;
        }
    }

    fn call_and_give_type(&mut self, call: ExprId, arguments: Span, site: ExprId) -> ExprId {
        let Expr { kind, ty, location: at } = self.expr(call);
        let mut sizes = [self.constant(1, TypeId::SIZE, at); 2];
        let is_size = |&index: &usize| {
            let info = self.info_of(self.tree.expr_lists[index]);
            info.kind == TypeKind::Integer && info.size >= 4
        };
        let indices: Vec<_> = arguments.range().filter(is_size).collect();
        for (size, index) in sizes.iter_mut().zip(indices) {
            let argument = self.tree.expr_lists[index];
            let (_, saved) = self.temporary(self.type_of(argument), at);
            self.tree.expr_lists[index] =
                self.node(ExprKind::Assign(saved, argument), self.type_of(argument), at);
            *size = self.convert(saved, TypeId::SIZE);
        }
        let (original, (_, result)) = (self.node(kind, ty, at), self.temporary(ty, at));
        let first = self.node(ExprKind::Assign(result, original), ty, at);
        let name = format!("{RUNTIME_PREFIX}typed");
        let second = self.call_runtime(&name, &[result, sizes[0], sizes[1], site], ty, at);
        self.sequence(first, second)
    }

    fn tracked_function(&self, callee: ExprId, arguments: Span) -> Option<&'static str> {
        let global = &self.objects.globals[self.tree.direct_callee(callee)?];
        if global.state != State::Declared || global.visibility != Visibility::External {
            return None;
        }
        let name = self.input.names.bytes(global.link_name.or(global.name)?);
        let &(name, count) = TRACKED_FUNCTIONS.iter().find(|known| known.0.as_bytes() == name)?;
        let is_plain = |&argument: &ExprId| {
            let info = self.info_of(argument);
            info.is_pointer() || info.is_integer() && (info.size == 8 || name == "getdelim")
        };
        let arguments = arguments.of(&self.tree.expr_lists);
        (arguments.len() == count && arguments.iter().all(is_plain)).then_some(name)
    }

    /// A library's function counts only by its name, since `bsearch` takes a size too.
    fn may_allocate(&self, callee: ExprId, takes_size: bool) -> bool {
        let Some(id) = self.tree.direct_callee(callee) else { return takes_size };
        let Global { name, location, shortcut, .. } = self.objects.globals[id];
        // Such a call may have been replaced, and none of them returns a new heap block.
        if shortcut.flatten().is_some() {
            return false;
        }
        name.is_some_and(|name| memmem::find(self.input.names.bytes(name), b"lloc").is_some())
            || takes_size && !self.input.sources.is_system(location)
    }

    /// For each call that returns `void *`, the type to which the result is made to point.
    fn converted_calls(&self) -> HashMap<ExprId, TypeId> {
        let conversions = self.tree.exprs.iter().filter_map(|expr| {
            let ExprKind::Convert(operand) = expr.kind else { return None };
            let is_call = matches!(self.expr(operand).kind, ExprKind::Call { .. });
            Some((operand, self.types.pointee(expr.ty).filter(|_| is_call)?.plain()))
        });
        conversions.collect()
    }

    /// The operands of `sizeof` among a call's arguments, which are the nodes since its callee's.
    fn measured_in(&self, callee: ExprId, call: ExprId) -> &[(ExprId, TypeId)] {
        let start = match self.expr(callee).kind {
            ExprKind::AddressOf(function) => function,
            _ => callee,
        };
        let all = &self.function.folded.measured;
        let before = |end: ExprId| all.partition_point(|&(next, _)| next <= end);
        &all[before(start)..before(call)]
    }

    /// Weighs the type that the result is converted to against those that the size is made of.
    fn allocated_type(
        &self,
        wanted: Option<TypeId>,
        measured: &[(ExprId, TypeId)],
        (arguments, count): (Span, Option<ExprId>),
        call: ExprId,
    ) -> (Option<TypeId>, bool) {
        let first = measured.first().map(|&(_, ty)| ty.plain());
        let is_sole = |&first: &TypeId| measured.iter().all(|&(_, ty)| ty.plain() == first);
        let sole = first.filter(is_sole).filter(|&ty| self.has_known_size(ty));
        let ty = match (wanted, sole) {
            (Some(wanted), _) if self.has_flexible_member(wanted) => wanted,
            // A pointer to the first member stands for the whole struct.
            (Some(wanted), Some(sole))
                if self.types[wanted].is_record() && self.types[sole].is_record() =>
            {
                sole
            }
            (Some(ty), _) | (None, Some(ty)) => ty,
            (None, None) => return (None, false),
        };
        let (ty, size) = (ty.plain(), i128::from(self.types[ty].size));
        let own: Vec<_> = measured.iter().filter(|&&(_, operand)| operand.plain() == ty).collect();
        let arguments = arguments.of(&self.tree.expr_lists);
        let is_size = |&argument: &ExprId| self.tree.constant(argument) == Some(size);
        let (&[&(since, _)], true) =
            (&own[..], self.types[ty].is_record() && !arguments.iter().any(is_size))
        else {
            return (Some(ty), false);
        };
        let has_tail = arguments.iter().any(|&argument| self.adds_to(size, argument, since, call));
        let is_sum = |&it: &ExprId| {
            matches!(self.expr(self.uncast(it)).kind, ExprKind::Binary(BinaryOp::Add, ..))
        };
        // Several objects with a tail each, or with one between them, fit no type.
        let is_mixed = match has_tail {
            true => count.is_some_and(|count| self.tree.constant(count) != Some(1)),
            false => arguments.iter().any(is_sum) && !self.has_flexible_member(ty),
        };
        ((!is_mixed).then_some(ty), has_tail)
    }

    /// Whether `sum` is `size` and something else. The terms of a constant sum are still among the
    /// nodes between `since` and `call`.
    fn adds_to(&self, size: i128, sum: ExprId, since: ExprId, call: ExprId) -> bool {
        if let Some(total) = self.tree.constant(sum) {
            // A factor may stand just before the `sizeof`, and is converted after it.
            let terms = (since.0..call.0).filter_map(|node| self.tree.constant(ExprId(node)));
            let terms: Vec<_> = terms.collect();
            let is_product = total % size.max(1) == 0 && terms.contains(&(total / size.max(1)));
            let is_added =
                |&term: &i128| term > 0 && size + term <= total && terms.contains(&(size + term));
            return !is_product && terms.iter().any(is_added);
        }
        let mut rest = self.uncast(sum);
        while let ExprKind::Binary(BinaryOp::Add, left, right) = self.expr(rest).kind {
            if [left, right].iter().any(|&term| self.tree.constant(term) == Some(size)) {
                return true;
            }
            rest = left;
        }
        false
    }

    fn constant_count(&self, function: &str, sizes: Span, ty: TypeId) -> Option<u64> {
        let allocates = function.ends_with("align") || function.contains("alloc");
        let is_resized = function.starts_with("realloc");
        let mut sizes = sizes.of(&self.tree.expr_lists).iter().skip(is_resized.into());
        let size = sizes.try_fold(1_u64, |size, &it| {
            size.checked_mul(self.tree.constant(it)?.try_into().ok()?)
        })?;
        size.checked_div(self.types[ty].size).filter(|_| allocates && !self.has_flexible_member(ty))
    }

    /// Either argument of `calloc` may be the count.
    fn count_in(&self, arguments: Span) -> Option<ExprId> {
        let arguments = arguments.of(&self.tree.expr_lists).iter().copied();
        arguments.min_by_key(|&argument| self.tree.constant(argument) != Some(1))
    }

    fn has_flexible_member(&self, ty: TypeId) -> bool {
        let last = self.types.record(ty).and_then(|record| record.fields.last());
        last.is_some_and(|field| {
            matches!(
                self.types[field.ty].kind,
                TypeKind::Array { length: Length::Unknown | Length::Fixed(0), .. }
            )
        })
    }

    fn has_known_size(&self, ty: TypeId) -> bool {
        self.types[ty].size > 0 || self.has_flexible_member(ty)
    }

    pub(super) fn is_void_pointer(&self, ty: TypeId) -> bool {
        self.types.pointee(ty).is_some_and(TypeId::is_void)
    }

    /// What a pointer pointed to before it became a `void *`.
    fn last_pointee(&self, pointer: ExprId) -> Option<TypeId> {
        match self.expr(pointer).kind {
            ExprKind::Convert(operand) if self.is_void_pointer(self.type_of(pointer)) => {
                self.last_pointee(operand)
            }
            _ => self.types.pointee(self.type_of(pointer)),
        }
    }

    pub(super) fn uncast(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Convert(operand) = self.expr(expr).kind {
            expr = operand;
        }
        expr
    }
}
