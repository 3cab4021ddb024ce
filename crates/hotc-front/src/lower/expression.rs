//! Expressions, for their value or only for their effects.

use hotc_ir::{Address, BinaryOp, Condition, Inst, Operand, OperandKind, Span, Type};

use super::place::Place;
use super::{Lowering, value_type};
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Qualifiers, TypeId};

impl Lowering<'_> {
    #[inline]
    pub fn value(&mut self, expr: ExprId) -> Operand {
        let Expr { ref kind, ty, .. } = self.tree.exprs[expr];
        match *kind {
            ExprKind::Constant(bits) => self.ir.constant(value_type(&self.types[ty]), bits.get()),
            ExprKind::Local(local) if let Some(Place::Var(var)) = self.homes[local.0 as usize] => {
                Operand::var(var)
            }
            _ => {
                let stack = self.stack;
                stack.with_room(|| self.computed_value(expr))
            }
        }
    }

    fn computed_value(&mut self, expr: ExprId) -> Operand {
        use ExprKind::*;
        let Expr { kind, ty, .. } = self.tree.exprs[expr];
        let info = &self.types[ty];
        match kind {
            Error | Constant(_) => Operand::ZERO,
            String(_)
            | Local(_)
            | Global(_)
            | CompoundLiteral { .. }
            | Deref(_)
            | Member { .. }
            | BitField { .. } => {
                let place = self.place(expr);
                self.read(place, ty)
            }
            AddressOf(_) | Offset { .. } => {
                let address = self.pointee(expr);
                self.ir.address(address)
            }
            LabelAddress(label) => {
                self.tree.labels[label].symbol.map_or(Operand::ZERO, Operand::symbol)
            }
            Convert(operand) => self.convert(operand, ty),
            Reinterpret(operand) => {
                let value = self.value(operand);
                self.reinterpret(value, self.type_of(operand), ty)
            }
            Compose(parts) => self.compose(parts, ty),
            Splat(operand) => {
                let value = self.value(operand);
                self.ir.push(Inst::Splat { ty: value_type(info), value })
            }
            Unary(op, operand) => {
                let value = self.value(operand);
                let result = self.ir.unary(op, value_type(info), value);
                self.wrap(result, info)
            }
            Binary(op, a, b) => {
                let (op, a, b) = self.as_rotation(op, a, b).unwrap_or((op, a, b));
                self.check_right_operand(op, expr, b);
                let (a, b) = (self.value(a), self.value(b));
                let result = self.ir.binary(op, value_type(info), a, b);
                self.wrap(result, info)
            }
            Compare(condition, a, b) => {
                let (ty, a, b) = (value_type(self.info_of(a)), self.value(a), self.value(b));
                self.ir.compare(condition, ty, a, b)
            }
            Overflows(op, a, b) => {
                let (info, a, b) = (self.info_of(a), self.value(a), self.value(b));
                self.ir.push(Inst::Overflows {
                    op,
                    signed: info.is_signed,
                    ty: value_type(info),
                    a,
                    b,
                })
            }
            Not(operand) => {
                let (ty, value) = (value_type(self.info_of(operand)), self.value(operand));
                self.ir.compare(Condition::Equal, ty, value, Operand::ZERO)
            }
            And(..) | Or(..) => self.logical_value(expr),
            Conditional(condition, a, b) => self.conditional_value(condition, a, b, ty),
            Comma(first, second) => {
                self.effect(first);
                self.value(second)
            }
            Assign(target, value) => self.assign(target, value, true),
            Update { target, operand, value, yields_old } => {
                self.update(target, operand, value, Some(yields_old))
            }
            UpdateTarget => self.update.0,
            UpdateOperand => self.update.1,
            Call { callee, arguments } => self.call(expr, callee, arguments, None),
            Intrinsic(intrinsic, arguments) => {
                self.intrinsic(intrinsic, arguments.of(&self.tree.expr_lists), ty)
            }
            Block { body, result } => {
                // The result outlives the block, so it gets its home first.
                let outer_start = std::mem::replace(&mut self.block_start, self.ir.here());
                let home = result.map(|local| self.home(local));
                let (location, update) = (self.location, self.update);
                self.statement(body);
                (self.block_start, self.update) = (outer_start, update);
                self.set_location(location);
                home.map_or(Operand::ZERO, |home| self.read(home, ty))
            }
        }
    }

    pub fn effect(&mut self, expr: ExprId) {
        use ExprKind::*;
        let (Expr { kind, ty, .. }, stack) = (self.tree.exprs[expr], self.stack);
        match kind {
            Constant(_) | String(_) => {}
            Assign(target, value) => _ = self.assign(target, value, false),
            Update { target, operand, value, .. } => _ = self.update(target, operand, value, None),
            Convert(operand) => stack.with_room(|| self.effect(operand)),
            Comma(first, second) => stack.with_room(|| {
                self.effect(first);
                self.effect(second);
            }),
            And(condition, then) | Or(condition, then) => stack.with_room(|| {
                let end = self.ir.label();
                self.branch(condition, matches!(kind, Or(..)), end);
                self.effect(then);
                self.ir.place(end);
            }),
            Conditional(condition, a, b) => {
                stack.with_room(|| {
                    self.choose(condition, |lower| lower.effect(a), |lower| lower.effect(b))
                });
            }
            Local(_) | Global(_) | Deref(_) | Member { .. } | BitField { .. }
                if !ty.is(Qualifiers::VOLATILE) && !ty.is(Qualifiers::ATOMIC) =>
            {
                self.place(expr);
            }
            _ => {
                // An aggregate's value is its address, which reads nothing.
                let (value, info) = (self.value(expr), &self.types[ty]);
                if ty.is(Qualifiers::VOLATILE)
                    && (info.is_complex() || info.is_record() && info.is_complete)
                {
                    self.spill(value, ty);
                }
            }
        }
    }

    /// The value as it is now, whatever happens to the object that it was read from.
    pub fn snapshot(&mut self, value: Operand, ty: TypeId) -> Operand {
        match (self.types[ty].machine, value.kind()) {
            (None, _) => self.spill(value, ty),
            (Some(machine), OperandKind::Var(_)) => {
                self.ir.push(Inst::Copy { ty: machine.widened(), value })
            }
            _ => value,
        }
    }

    /// The value comes first, so that the target's address does not live across its calls.
    fn assign(&mut self, target: ExprId, value: ExprId, is_result_used: bool) -> Operand {
        let ty = self.type_of(target);
        if self.types[ty].machine.is_none() && !ty.is(Qualifiers::ATOMIC) {
            let (from, to, size) =
                (self.aggregate(value), self.address_of(target), self.size32(ty));
            self.copy(to, from, size);
            return if is_result_used { self.ir.address(to) } else { Operand::ZERO };
        }
        let value = if is_result_used { value } else { self.without_narrowing(target, value) };
        let (value, place) = (self.value(value), self.place(target));
        self.write(place, ty, value)
    }

    /// Leaves out a conversion to a narrow integer that a store to `target` does anyway.
    #[inline]
    fn without_narrowing(&self, target: ExprId, value: ExprId) -> ExprId {
        let Expr { kind, ty, .. } = self.tree.exprs[target];
        match (kind, self.tree.exprs[value].kind) {
            (
                ExprKind::Deref(_) | ExprKind::Member { .. } | ExprKind::Global(_),
                ExprKind::Convert(inner),
            ) if self.info_of(inner).machine == Some(Type::I32)
                && self.types[ty].machine.is_some_and(Type::is_narrow)
                && self.types.underlying(ty) != TypeId::BOOL
                && !ty.is(Qualifiers::ATOMIC) =>
            {
                inner
            }
            _ => value,
        }
    }

    /// `yields_old` is `None` if the result is not used.
    fn update(
        &mut self,
        target: ExprId,
        operand: Option<ExprId>,
        value: ExprId,
        yields_old: Option<bool>,
    ) -> Operand {
        let operand = operand.map_or(Operand::NONE, |operand| self.value(operand));
        let (ty, place) = (self.type_of(target), self.place(target));
        if let (Place::Memory(address), true) = (place, ty.is(Qualifiers::ATOMIC)) {
            let address = self.ir.address(address);
            return self.atomic_update(address, ty, operand, value, yields_old == Some(true));
        }
        let mut old = self.read(place, ty);
        if yields_old == Some(true) {
            old = self.snapshot(old, ty);
        }
        self.update = (old, operand);
        let new = self.value(if yields_old == Some(false) {
            value
        } else {
            self.without_narrowing(target, value)
        });
        let new = self.write(place, ty, new);
        if yields_old == Some(true) { old } else { new }
    }

    fn compose(&mut self, parts: Span, ty: TypeId) -> Operand {
        let parts = parts.of(&self.tree.expr_lists);
        let part_size = self.types[ty].size as usize / parts.len();
        let constants: Option<Vec<i128>> =
            parts.iter().map(|&part| self.tree.constant(part)).collect();
        let address = match constants {
            Some(constants)
                if self.types[ty].machine.is_some() && constants.iter().all(|&bits| bits == 0) =>
            {
                return Operand::ZERO;
            }
            Some(constants) => {
                let bytes = constants
                    .iter()
                    .flat_map(|bits| bits.to_le_bytes().into_iter().take(part_size));
                self.constant_bytes(&bytes.collect::<Vec<u8>>(), ty)
            }
            None => {
                let address = self.temporary(ty);
                for (index, &part) in parts.iter().enumerate() {
                    let (value, place) =
                        (self.value(part), Address::offset(address, (index * part_size) as i32));
                    self.write(Place::Memory(place), self.type_of(part).plain(), value);
                }
                address
            }
        };
        self.load(Address::at(address), ty)
    }

    /// This is said here because only now is it known whether the code can be reached.
    #[inline]
    fn check_right_operand(&mut self, op: BinaryOp, expr: ExprId, right: ExprId) {
        use BinaryOp::*;
        let Some(value) = self.tree.constant(right).filter(|_| self.ir.is_reachable()) else {
            return;
        };
        let (Expr { ty, location, .. }, bits) =
            (self.tree.exprs[expr], i128::from(self.info_of(expr).bits));
        if bits > 0 && value == 0 && matches!(op, Div | UnsignedDiv | Rem | UnsignedRem) {
            self.diagnostics.warning("div-by-zero", location, "division by zero");
        } else if bits > 0 && op.is_shift() && !(0..bits).contains(&value) {
            let message = format!(
                "the shift count is not below the width of '{}'",
                self.types.display(ty, self.names)
            );
            self.diagnostics.warning("shift-count-overflow", location, message);
        }
    }

    /// Recognizes `x << n | x >> (width - n)` for a variable `x` and a constant `n`.
    #[inline]
    fn as_rotation(
        &self,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
    ) -> Option<(BinaryOp, ExprId, ExprId)> {
        use BinaryOp::{RotateLeft, ShiftLeft, UnsignedShiftRight};
        use ExprKind::{Binary, Local};
        if op != BinaryOp::Or {
            return None;
        }
        let kind = |expr: ExprId| self.tree.exprs[expr].kind;
        let ((Binary(ShiftLeft, x, left), Binary(UnsignedShiftRight, y, right))
        | (Binary(UnsignedShiftRight, y, right), Binary(ShiftLeft, x, left))) = (kind(a), kind(b))
        else {
            return None;
        };
        let (Local(first), Local(second)) = (kind(x), kind(y)) else { return None };
        let (info, counts) =
            (self.info_of(x), [self.tree.constant(left)?, self.tree.constant(right)?]);
        let is_rotation = first == second
            && matches!(self.homes[first.0 as usize], Some(Place::Var(_)))
            && matches!(info.bits, 32 | 64)
            && counts.iter().all(|&count| count > 0)
            && counts[0] + counts[1] == info.bits.into();
        is_rotation.then_some((RotateLeft, x, left))
    }
}
