//! Constant expressions (C23 6.6), with the further ones that gcc takes.
//!
//! Arithmetic on literals is folded as the tree is built. This evaluates the rest on demand:
//! addresses, and the contents of constant objects.

use hotc_ir::{BinaryOp, Condition, Data, Definition, Pointee, Span, SymbolId, SymbolKind};

use super::Checker;
use crate::attribute::Flags;
use crate::fold::{self, Need};
use crate::objects::State;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{BitRange, TypeId};

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Bits(i128),
    /// Known only after linking: what a relocation can say, plus an addend.
    Linked(Pointee, i64),
}

impl Value {
    fn address(symbol: SymbolId) -> Self {
        Self::Linked(Pointee::Symbol(symbol), 0)
    }

    fn plus(self, offset: i128) -> Self {
        match self {
            Self::Bits(bits) => Self::Bits((bits.wrapping_add(offset) as u64).into()),
            Self::Linked(pointee, addend) => {
                Self::Linked(pointee, addend.wrapping_add(offset as i64))
            }
        }
    }
}

impl Checker<'_> {
    /// The value of what must be an integer constant expression. If it is none, that is reported.
    pub fn integer_constant(&mut self, expr: ExprId) -> Option<i128> {
        let (ty, at) = (self.type_of(expr), self.location_of(expr));
        if !self.types[ty].is_integer() {
            self.error_with_type(at, "expected an integer constant, not a value of type {}", ty);
            return None;
        }
        let value = self.known_bits(expr);
        if value.is_none() {
            self.error(at, "the expression is not an integer constant");
        }
        value
    }

    /// The expression as a constant node, if its value is known.
    pub fn folded(&mut self, expr: ExprId) -> ExprId {
        match self.known_bits(expr) {
            Some(bits) => self.constant(bits, self.type_of(expr), self.location_of(expr)),
            None => expr,
        }
    }

    #[inline]
    pub fn known_bits(&mut self, expr: ExprId) -> Option<i128> {
        self.tree.constant(expr).or_else(|| match self.evaluate(expr)? {
            Value::Bits(bits) => Some(bits),
            Value::Linked(..) => None,
        })
    }

    /// The value of a scalar.
    pub fn evaluate(&mut self, expr: ExprId) -> Option<Value> {
        let stack = self.stack;
        stack.with_room(|| self.evaluate_here(expr))
    }

    fn evaluate_here(&mut self, expr: ExprId) -> Option<Value> {
        use ExprKind::*;
        let Expr { kind, ty, .. } = self.expr(expr);
        if !self.types[ty].is_real() && !self.types[ty].is_pointer() {
            return None;
        }
        let bits = match kind {
            Constant(bits) => bits.get(),
            Local(local) if self.in_static_initializer => {
                return self.evaluate(self.tree.locals[local].constant?);
            }
            Global(_) | Deref(_) | Member { .. } => return self.read(expr, ty, None),
            BitField { bits, .. } => return self.read(expr, ty, Some(bits)),
            AddressOf(object) => return self.locate(object),
            LabelAddress(label) => return self.tree.labels[label].symbol.map(Value::address),
            Convert(operand) => return self.evaluate_conversion(operand, ty),
            Binary(op, a, b) => return self.evaluate_binary(op, a, b, ty),
            Offset { pointer, index, scale } => {
                let offset = self.known_bits(index)?.wrapping_mul(scale.into());
                return Some(self.evaluate(pointer)?.plus(offset));
            }
            Conditional(condition, a, b) => {
                let chosen = if self.evaluate_truth(condition)? { a } else { b };
                return self.evaluate(chosen);
            }
            Unary(op, operand) => {
                let value = self.known_bits(operand)?;
                fold::unary(op, &self.types[ty], value)?
            }
            Compare(condition, a, b) => self.evaluate_comparison(condition, a, b)?.into(),
            Call { callee, arguments } if self.in_static_initializer => {
                self.evaluate_call(callee, arguments, ty)?
            }
            Not(operand) => (!self.evaluate_truth(operand)?).into(),
            And(a, b) => (self.evaluate_truth(a)? && self.evaluate_truth(b)?).into(),
            Or(a, b) => (self.evaluate_truth(a)? || self.evaluate_truth(b)?).into(),
            Reinterpret(operand) if !self.info_of(operand).is_vector() => {
                let bits = self.known_bits(operand)?;
                if self.types[ty].is_float() {
                    fold::wrap_to(self.types[ty].size as u8 * 8, false, bits)
                } else {
                    fold::wrap(&self.types[ty], bits)
                }
            }
            _ => return None,
        };
        Some(Value::Bits(bits))
    }

    fn evaluate_call(&mut self, callee: ExprId, arguments: Span, ty: TypeId) -> Option<i128> {
        let ExprKind::AddressOf(function) = self.expr(callee).kind else { return None };
        let ExprKind::Global(id) = self.expr(function).kind else { return None };
        let global = self.objects.globals[id].clone();
        let name = self.input.names.text(global.name?).into_owned();
        let standard = self.library_type(&name)?;
        let is_standard =
            global.state == State::Declared && self.types.are_compatible(standard, global.ty);
        (is_standard && self.types[ty].is_float()).then_some(())?;
        let values = arguments.range().map(|index| self.known_bits(self.tree.expr_lists[index]));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        let stem =
            if ty.plain() == TypeId::DOUBLE { &name } else { name.strip_suffix(['f', 'l'])? };
        fold::math(stem, &self.types[ty], &values)
    }

    fn evaluate_truth(&mut self, condition: ExprId) -> Option<bool> {
        match self.evaluate(condition)? {
            Value::Bits(bits) => Some(fold::is_true(self.info_of(condition), bits)),
            Value::Linked(Pointee::Symbol(symbol), _) if !self.may_be_null(symbol) => Some(true),
            Value::Linked(..) => None,
        }
    }

    fn may_be_null(&self, symbol: SymbolId) -> bool {
        let is_weak = |flags: Flags| flags.has(Flags::WEAK) || flags.has(Flags::WEAK_REFERENCE);
        self.objects.module.symbols[symbol].definition == Definition::Import
            && self
                .objects
                .globals
                .iter()
                .any(|global| global.symbol == Some(symbol) && is_weak(global.flags))
    }

    fn evaluate_conversion(&mut self, operand: ExprId, to: TypeId) -> Option<Value> {
        if to.plain() == TypeId::BOOL {
            return Some(Value::Bits(self.evaluate_truth(operand)?.into()));
        }
        let (from, target) = (self.type_of(operand), self.types[to]);
        match self.evaluate(operand)? {
            Value::Bits(bits) => Some(Value::Bits(fold::convert(&self.types, from, to, bits))),
            address @ Value::Linked(Pointee::Symbol(_), _) => {
                (target.bits == 64).then_some(address)
            }
            distance => (1..=64).contains(&target.bits).then_some(distance),
        }
    }

    fn evaluate_binary(&mut self, op: BinaryOp, a: ExprId, b: ExprId, ty: TypeId) -> Option<Value> {
        use {Pointee::Symbol, Value::*};
        Some(match (op, self.evaluate(a)?, self.evaluate(b)?) {
            (_, Bits(a), Bits(b)) => Bits(fold::binary(op, &self.types[ty], a, b, Need::Required)?),
            (BinaryOp::Add, linked, Bits(offset)) | (BinaryOp::Add, Bits(offset), linked) => {
                linked.plus(offset)
            }
            (BinaryOp::Sub, linked, Bits(offset)) => linked.plus(offset.wrapping_neg()),
            (BinaryOp::Sub, Linked(Symbol(to), a), Linked(Symbol(from), b)) => {
                let is_label = |symbol: SymbolId| {
                    self.objects.module.symbols[symbol].kind == SymbolKind::Label
                };
                if to == from {
                    Bits(fold::wrap(&self.types[ty], a.wrapping_sub(b).into()))
                } else if is_label(to) && is_label(from) {
                    Linked(Pointee::Distance { to, from, size: 8 }, a.wrapping_sub(b))
                } else {
                    return None;
                }
            }
            _ => return None,
        })
    }

    fn evaluate_comparison(&mut self, condition: Condition, a: ExprId, b: ExprId) -> Option<bool> {
        use {Pointee::Symbol, Value::*};
        let (left, right) = match (self.evaluate(a)?, self.evaluate(b)?) {
            (Bits(a), Bits(b)) => (a, b),
            (Linked(a, a_offset), Linked(b, b_offset)) if a == b => {
                (a_offset.into(), b_offset.into())
            }
            (Linked(Symbol(symbol), _), Bits(0)) if !self.may_be_null(symbol) => (1, 0),
            (Bits(0), Linked(Symbol(symbol), _)) if !self.may_be_null(symbol) => (0, 1),
            _ => return None,
        };
        Some(fold::compare(condition, self.info_of(a), left, right))
    }

    /// The address of an object.
    pub fn locate(&mut self, object: ExprId) -> Option<Value> {
        let Expr { kind, ty, location } = self.expr(object);
        match kind {
            ExprKind::Global(id) if self.objects.globals[id].kind != SymbolKind::ThreadLocal => {
                Some(Value::address(self.objects.refer_to(id, location)))
            }
            ExprKind::String(bytes) => {
                let bytes = bytes.of(&self.tree.string_bytes);
                Some(Value::address(self.objects.add_string(
                    bytes,
                    self.types.align_of(ty),
                    location,
                )))
            }
            ExprKind::Deref(pointer) => self.evaluate(pointer),
            ExprKind::Member { base, offset } | ExprKind::BitField { base, offset, .. } => {
                let stack = self.stack;
                Some(stack.with_room(|| self.locate(base))?.plus(offset.into()))
            }
            _ => None,
        }
    }

    /// The data that holds an object whose value may be used now, and the object's offset in it.
    pub(super) fn constant_data(&mut self, object: ExprId, size: u64) -> Option<(Data, u64)> {
        let is_constexpr = matches!(self.expr(self.whole_object(object)).kind,
            ExprKind::Global(id) if self.objects.globals[id].is_constexpr);
        if !is_constexpr && !self.in_static_initializer {
            return None;
        }
        let Value::Linked(Pointee::Symbol(symbol), offset) = self.locate(object)? else {
            return None;
        };
        let Definition::Data(data) = self.objects.module.symbols[symbol].definition else {
            return None;
        };
        let is_literal = self.objects.symbol_types[symbol].is_none();
        let offset = u64::try_from(offset).ok().filter(|offset| offset + size <= data.size)?;
        (data.is_constant || is_literal).then_some((data, offset))
    }

    fn read(&mut self, object: ExprId, ty: TypeId, bits: Option<BitRange>) -> Option<Value> {
        let info = self.types[ty];
        let size = bits.map_or(info.size, |bits| bits.byte_count().into());
        let (data, offset) = self.constant_data(object, size).filter(|_| size <= 16)?;
        let module = &self.objects.module;
        let relocations = data.relocations.of(&module.relocations);
        let next =
            relocations.partition_point(|relocation| u64::from(relocation.offset) + 8 <= offset);
        if let Some(relocation) =
            relocations.get(next).filter(|next| u64::from(next.offset) < offset + size)
        {
            let is_whole =
                u64::from(relocation.offset) == offset && info.bits == 64 && bits.is_none();
            return is_whole.then_some(Value::Linked(relocation.pointee, relocation.addend));
        }
        let stored = data.bytes.of(&module.bytes).iter().skip(offset as usize).take(size as usize);
        let raw = stored.rev().fold(0, |raw, &byte| raw << 8 | i128::from(byte));
        Some(Value::Bits(match bits {
            Some(bits) => fold::wrap_to(bits.width, bits.is_signed, raw >> bits.start),
            None if info.is_float() => raw,
            None => fold::wrap(&info, raw),
        }))
    }
}
