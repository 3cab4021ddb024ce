//! Turns the checked tree of a function into IR.
//!
//! A scalar whose address is never taken becomes an IR variable. The value of an aggregate is
//! its address.

mod asm;
mod atomic;
mod bit_field;
mod branch;
mod call;
mod convert;
pub mod debug;
mod expression;
mod place;
mod statement;

use hashbrown::HashMap;
use hotc_ir::{Address, Argument, Builder, Inst, InstId, Label, Operand, Param, ShapeId, Type};

use place::Place;

use crate::check::{Body, Checker};
use crate::diagnostic::Diagnostics;
use crate::names::Names;
use crate::objects::Objects;
use crate::stack::Stack;
use crate::token::Location;
use crate::tree::{ExprId, LabelId, LocalId, Tree};
use crate::types::{TypeId, TypeInfo, Types};

/// The memory that lowering reuses from one function to the next.
#[derive(Default)]
pub struct Buffers {
    pub builder: Builder,
    homes: Vec<Option<Place>>,
    arguments: Vec<Argument>,
    shapes: HashMap<TypeId, ShapeId>,
}

struct Lowering<'a> {
    tree: &'a Tree,
    types: &'a Types,
    names: &'a Names,
    objects: &'a mut Objects,
    diagnostics: &'a mut Diagnostics,
    stack: Stack,
    passes_wide_vectors: bool,
    result: TypeId,

    ir: &'a mut Builder,
    /// Where each local lives, once it has been mentioned.
    homes: &'a mut Vec<Option<Place>>,
    /// The arguments of the calls being lowered, innermost last.
    arguments: &'a mut Vec<Argument>,
    shapes: &'a mut HashMap<TypeId, ShapeId>,
    /// Where the innermost block starts, which is where its variables' scope does.
    block_start: InstId,
    /// The old value and the operand of the update being lowered.
    update: (Operand, Operand),
    location: Location,
}

/// Leaves the function in the buffers' builder.
pub fn function(check: &mut Checker, body: &Body, buffers: &mut Buffers) {
    let global = &check.objects.globals[body.global];
    let is_main = global.name.is_some_and(|name| check.input.names.bytes(name) == b"main");
    let (location, align) = (global.location, global.align);
    let Buffers { builder, homes, arguments, shapes } = buffers;
    builder.start(check.objects.symbol_of(body.global, location));
    let names = body.params.iter().map(|&param| check.tree.locals[param].name);
    check.objects.parameter_names.add(builder.function.symbol, names);
    builder.function.inlining = body.inlining;
    builder.function.align = align;
    builder.function.is_variadic = check.function.is_variadic;
    homes.clear();
    homes.resize(check.tree.locals.len(), None);
    shapes.clear();
    let mut lowering = Lowering {
        tree: &check.tree,
        types: &check.types,
        names: &check.input.names,
        objects: &mut check.objects,
        diagnostics: &mut check.input.diagnostics,
        stack: check.stack,
        passes_wide_vectors: check.options.passes_wide_vectors,
        result: check.function.result,
        ir: builder,
        homes,
        arguments,
        shapes,
        block_start: InstId(0),
        update: (Operand::NONE, Operand::NONE),
        location,
    };
    lowering.set_location(location);
    lowering.declare_labels();
    lowering.ir.function.result = lowering.abi_type(lowering.result);
    for &param in &body.params {
        lowering.receive(param);
    }
    lowering.statement(body.statement);
    lowering.fall_off_end(is_main, body.end);
}

impl<'a> Lowering<'a> {
    /// The tree's labels come first, with the same numbers.
    fn declare_labels(&mut self) {
        for label in self.tree.labels.iter() {
            let id = self.ir.label();
            self.ir.function.label_symbols.extend(label.symbol.map(|symbol| (id, symbol)));
        }
    }

    fn receive(&mut self, param: LocalId) {
        use hotc_ir::AbiType::*;
        let ty = self.tree.locals[param].ty;
        let is_plain = !matches!(self.types[ty].kind, crate::types::TypeKind::BitInt { .. });
        match (self.abi_type(ty), self.home(param)) {
            (Scalar(machine), Place::Var(var)) if is_plain => {
                self.ir.function.params.push(Param::Scalar(machine, var))
            }
            (Aggregate(shape), Place::Memory(Address { base, .. }))
                if let hotc_ir::OperandKind::Slot(slot) = base.kind() =>
            {
                self.ir.function.params.push(Param::Aggregate(shape, slot));
            }
            (abi, home) => {
                let (param, operand) = match abi {
                    Aggregate(shape) => {
                        let slot = self.slot_for(ty, 0);
                        (Param::Aggregate(shape, slot), Operand::slot(slot))
                    }
                    _ => {
                        let machine = self.types[ty].machine.unwrap_or(Type::I32);
                        let var = self.ir.var_from(machine, InstId(0));
                        (Param::Scalar(machine, var), Operand::var(var))
                    }
                };
                self.ir.function.params.push(param);
                let value = self.received(operand, abi, ty);
                self.write(home, ty.plain(), value);
            }
        }
    }

    fn fall_off_end(&mut self, is_main: bool, end: Location) {
        if !self.ir.is_reachable() {
            return;
        }
        let returns_zero = is_main && self.result == TypeId::INT;
        if !is_main && !self.result.is_void() {
            self.diagnostics.warning(
                "return-type",
                end,
                "control reaches the end of a function that should return a value",
            );
        }
        self.set_location(end);
        self.ir.push(Inst::Return(if returns_zero { Operand::ZERO } else { Operand::NONE }));
    }

    #[inline]
    fn set_location(&mut self, location: Location) {
        self.location = location;
        self.ir.set_position(location);
    }

    #[inline]
    fn type_of(&self, expr: ExprId) -> TypeId {
        self.tree.exprs[expr].ty
    }

    #[inline]
    fn info_of(&self, expr: ExprId) -> &'a TypeInfo {
        &self.types[self.type_of(expr)]
    }

    /// The size of an object that is copied or kept in the frame.
    fn size32(&mut self, ty: TypeId) -> u32 {
        i32::try_from(self.types[ty].size).map(|size| size as u32).unwrap_or_else(|_| {
            self.diagnostics
                .error(self.location, "an object of 2 GiB or more cannot be used as a value");
            0
        })
    }
}

/// The type of the operand that holds a value.
#[inline]
fn value_type(info: &TypeInfo) -> Type {
    info.machine.map_or(Type::I64, Type::widened)
}

#[inline]
fn ir_label(label: LabelId) -> Label {
    Label(label.0)
}
