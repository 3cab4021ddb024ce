//! Lowering with `-g`: every variable lives in a slot, where a debugger finds it at any time.

use hotc_ir::{Index, Inlining, OperandKind};

use super::Buffers;
use super::place::Place;
use crate::check::{Body, Checker};
use crate::debug_info::{Function, Scope, Variable};
use crate::tree::{ExprKind, LocalId, StmtKind};
use crate::types::{Length, TypeKind};

#[cold]
pub fn function(check: &mut Checker, body: &Body, buffers: &mut Buffers) {
    // An intrinsic's constant arguments must stay constants.
    if body.inlining == Inlining::Intrinsic {
        return super::function(check, body, buffers);
    }
    for local in check.tree.locals.iter_mut() {
        local.is_addressed |= local.register_name.is_none();
    }
    super::function(check, body, buffers);
    buffers.builder.function.keeps_slots = true;

    let tree = &check.tree;
    let slot = |local: LocalId| match buffers.homes[local.index()]? {
        Place::Memory(address) if let OperandKind::Slot(slot) = address.base.kind() => Some(slot),
        _ => None,
    };
    let variable = |id: LocalId| {
        let local = &tree.locals[id];
        let length = match check.types[local.ty].kind {
            TypeKind::Array { length: Length::Variable(length), .. } => slot(length),
            _ => None,
        };
        Some(Variable {
            name: local.name?,
            ty: local.ty,
            location: local.location,
            slot: slot(local.elements.unwrap_or(id)),
            is_indirect: local.elements.is_some(),
            length,
        })
    };
    // What declares an array of variable length is the statement that allocates it.
    let arrays = tree.locals.entries().filter_map(|(id, local)| Some((local.elements?, id)));
    let arrays: hashbrown::HashMap<_, _> = arrays.collect();
    let scopes = tree.stmts.iter().filter_map(|block| {
        let StmtKind::Block(list) = block.kind else { return None };
        let declared =
            list.of(&tree.stmt_lists).iter().filter_map(|&id| match tree.stmts[id].kind {
                StmtKind::Declare { local, .. } => variable(local),
                StmtKind::Expr(expr)
                    if let ExprKind::Assign(target, _) = tree.exprs[expr].kind
                        && let ExprKind::Local(elements) = tree.exprs[target].kind =>
                {
                    variable(*arrays.get(&elements)?)
                }
                _ => None,
            });
        let variables: Vec<_> = declared.collect();
        let start = variables.first()?.location.min(block.location);
        Some(Scope { start, end: block.location, variables })
    });
    let mut scopes: Vec<_> = scopes.collect();
    scopes.sort_by_key(|scope| scope.start);
    let params = body.params.iter().filter_map(|&param| variable(param)).collect();
    let start = check.objects.globals[body.global].location.min(body.end);
    let function = Function { start, end: body.end, params, scopes };
    check.objects.debug_info.functions.insert(buffers.builder.function.symbol, function);
}
