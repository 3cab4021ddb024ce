//! Objects: where they are, and how they are read, written and initialized.

use hotc_ir::{Access, Address, BinaryOp, Index, Inst, Operand, Slot, Span, SymbolKind, Type, Var};

use super::Lowering;
use crate::objects::GlobalId;
use crate::tree::{Expr, ExprId, ExprKind, LocalId, Part};
use crate::types::{BitRange, Qualifiers, TypeId, TypeKind};

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Var(Var),
    Memory(Address),
    Bits(Address, BitRange),
}

#[inline]
pub fn access_of(ty: TypeId) -> Access {
    if ty.is(Qualifiers::VOLATILE) { Access::Volatile } else { Access::Plain }
}

impl Lowering<'_> {
    #[inline]
    pub fn home(&mut self, local: LocalId) -> Place {
        self.homes[local.index()].unwrap_or_else(|| self.allocate(local))
    }

    fn allocate(&mut self, id: LocalId) -> Place {
        let local = &self.tree.locals[id];
        let needs_memory = local.is_addressed
            || local.ty.is(Qualifiers::VOLATILE)
            || local.ty.is(Qualifiers::ATOMIC);
        let home = match self.types[local.ty].machine {
            Some(machine) if !needs_memory => {
                Place::Var(self.ir.var_from(machine, self.block_start))
            }
            _ => Place::Memory(Address::at(Operand::slot(self.slot_for(local.ty, local.align)))),
        };
        *self.homes[id.index()].insert(home)
    }

    pub fn slot_for(&mut self, ty: TypeId, align: u32) -> Slot {
        let size = self.size32(ty);
        // The ABI promises vector alignment for large arrays.
        let array_align = if self.types[ty].is_array() && size >= 16 { 16 } else { 1 };
        self.ir.slot(size, self.types.align_of(ty).max(align).max(array_align))
    }

    /// The address of new memory for an object.
    pub fn temporary(&mut self, ty: TypeId) -> Operand {
        Operand::slot(self.slot_for(ty, 0))
    }

    /// The address of a copy of a value.
    pub fn spill(&mut self, value: Operand, ty: TypeId) -> Operand {
        let copy = self.temporary(ty);
        self.write(Place::Memory(Address::at(copy)), ty.plain(), value);
        copy
    }

    /// The object that an expression designates. A value that is in none is put in a temporary.
    #[inline]
    pub fn place(&mut self, expr: ExprId) -> Place {
        if let ExprKind::Local(local) = self.tree.exprs[expr].kind {
            return self.home(local);
        }
        let stack = self.stack;
        stack.with_room(|| self.computed_place(expr))
    }

    fn computed_place(&mut self, expr: ExprId) -> Place {
        let Expr { kind, ty, location } = self.tree.exprs[expr];
        Place::Memory(match kind {
            ExprKind::Global(id) => Address::at(self.global_address(id, location)),
            ExprKind::Deref(pointer) => self.pointee(pointer),
            ExprKind::Member { base, offset } => {
                let base = self.address_of(base);
                self.displace(base, offset as i64)
            }
            ExprKind::BitField { base, offset, bits } => {
                let base = self.address_of(base);
                return Place::Bits(self.displace(base, offset as i64), bits);
            }
            ExprKind::String(bytes) => {
                Address::at(self.constant_bytes(bytes.of(&self.tree.string_bytes), ty))
            }
            ExprKind::CompoundLiteral { local, parts } => {
                self.initialize(local, parts);
                return self.home(local);
            }
            _ => {
                let value = self.value(expr);
                Address::at(if self.types[ty].machine.is_some() {
                    self.spill(value, ty)
                } else {
                    value
                })
            }
        })
    }

    pub fn constant_bytes(&mut self, bytes: &[u8], ty: TypeId) -> Operand {
        Operand::near_symbol(self.objects.add_string(bytes, self.types.align_of(ty), self.location))
    }

    fn global_address(&mut self, id: GlobalId, location: crate::token::Location) -> Operand {
        if !self.ir.is_reachable() {
            return Operand::ZERO;
        }
        let symbol = self.objects.refer_to(id, location);
        let global = &self.objects.globals[id];
        match global.kind {
            SymbolKind::ThreadLocal => self.ir.push(Inst::ThreadLocal(symbol)),
            _ if global.is_near() => Operand::near_symbol(symbol),
            _ => Operand::symbol(symbol),
        }
    }

    #[inline]
    pub fn address_of(&mut self, expr: ExprId) -> Address {
        match self.place(expr) {
            Place::Memory(address) | Place::Bits(address, _) => address,
            Place::Var(var) => Address::at(self.spill(Operand::var(var), self.type_of(expr))),
        }
    }

    /// What a pointer points to, with its arithmetic folded into the address.
    pub fn pointee(&mut self, pointer: ExprId) -> Address {
        let stack = self.stack;
        match self.tree.exprs[pointer].kind {
            ExprKind::AddressOf(object) => self.address_of(object),
            ExprKind::Convert(inner) if self.info_of(inner).is_pointer() => {
                stack.with_room(|| self.pointee(inner))
            }
            ExprKind::Offset { pointer, index, scale } => {
                let base = stack.with_room(|| self.pointee(pointer));
                self.index(base, index, scale)
            }
            _ => Address::at(self.value(pointer)),
        }
    }

    fn index(&mut self, mut base: Address, index: ExprId, scale: i64) -> Address {
        if let Some(index) = self.tree.constant(index) {
            return self.displace(base, (index as i64).wrapping_mul(scale));
        }
        if !base.index.is_none() {
            base = Address::at(self.ir.address(base));
        }
        let mut index = self.value(index);
        if matches!(scale, 1 | 2 | 4 | 8) {
            return Address { index, shift: scale.trailing_zeros() as u8, ..base };
        }
        let magnitude = scale.unsigned_abs();
        if !magnitude.is_power_of_two() {
            let factor = self.ir.constant(Type::I64, magnitude.into());
            index = self.ir.binary(BinaryOp::Mul, Type::I64, index, factor);
        } else if magnitude > 1 {
            let count = Operand::small(magnitude.trailing_zeros() as i32);
            index = self.ir.binary(BinaryOp::ShiftLeft, Type::I64, index, count);
        }
        if scale > 0 {
            Address { index, ..base }
        } else {
            Address { base: self.ir.binary(BinaryOp::Sub, Type::I64, base.base, index), ..base }
        }
    }

    #[inline]
    pub fn displace(&mut self, address: Address, bytes: i64) -> Address {
        // Far enough from the limits that a back end can add a frame's size.
        const NEAR: std::ops::Range<i64> = -(1 << 24)..1 << 24;
        let offset = i64::from(address.offset).wrapping_add(bytes);
        if NEAR.contains(&offset) {
            return Address { offset: offset as i32, ..address };
        }
        let offset = self.ir.constant(Type::I64, offset.into());
        Address {
            base: self.ir.binary(BinaryOp::Add, Type::I64, address.base, offset),
            offset: 0,
            ..address
        }
    }

    #[inline]
    pub fn read(&mut self, place: Place, ty: TypeId) -> Operand {
        match place {
            Place::Var(var) => Operand::var(var),
            Place::Memory(address) => self.load(address, ty),
            Place::Bits(address, bits) => self.load_bits(address, bits, ty),
        }
    }

    #[inline]
    pub fn load(&mut self, address: Address, ty: TypeId) -> Operand {
        let info = &self.types[ty];
        match info.machine {
            _ if ty.is(Qualifiers::ATOMIC) && info.is_complete => {
                let address = self.ir.address(address);
                self.atomic_load(address, ty, Access::Sequential)
            }
            Some(machine) => {
                let value =
                    self.ir.push(Inst::Load { ty: machine, access: access_of(ty), address });
                // The ABI leaves the spare bits of a `_BitInt` unspecified.
                if matches!(info.kind, TypeKind::BitInt { .. }) {
                    self.wrap(value, info)
                } else {
                    value
                }
            }
            None => self.ir.address(address),
        }
    }

    /// Returns what the object holds afterwards.
    #[inline]
    pub fn write(&mut self, place: Place, ty: TypeId, value: Operand) -> Operand {
        match (place, self.types[ty].machine) {
            (Place::Var(var), _) => {
                self.ir.set(var, value);
                return Operand::var(var);
            }
            (Place::Bits(address, bits), _) => return self.store_bits(address, bits, ty, value),
            (Place::Memory(address), _) if ty.is(Qualifiers::ATOMIC) => {
                let address = self.ir.address(address);
                self.atomic_store(address, ty, value, Access::Sequential);
            }
            (Place::Memory(address), Some(machine)) => {
                self.ir.push(Inst::Store { ty: machine, access: access_of(ty), address, value });
            }
            (Place::Memory(address), None) => {
                let size = self.size32(ty);
                self.copy(address, Address::at(value), size);
            }
        }
        value
    }

    fn without_index(&mut self, address: Address) -> (Operand, i32) {
        if address.index.is_none() {
            (address.base, address.offset)
        } else {
            (self.ir.address(address), 0)
        }
    }

    pub fn copy(&mut self, to: Address, from: Address, size: u32) {
        let ((from, from_offset), (to, to_offset)) =
            (self.without_index(from), self.without_index(to));
        self.ir.push(Inst::CopyMemory { to, to_offset, from, from_offset, size });
    }

    pub fn zero(&mut self, address: Address, size: u32) {
        let (to, offset) = self.without_index(address);
        self.ir.push(Inst::ZeroMemory { to, offset, size });
    }

    pub fn initialize(&mut self, local: LocalId, parts: Span) {
        let (home, whole) = (self.home(local), &self.tree.locals[local]);
        let volatile =
            if whole.ty.is(Qualifiers::VOLATILE) { Qualifiers::VOLATILE } else { Qualifiers::NONE };
        let info = &self.types[whole.ty];
        // Even an indeterminate value must lie in its type's range, since code relies on that.
        if let (Place::Var(var), 0, 1..=31 | 33..=63 | 65..=127) = (home, parts.len, info.bits) {
            self.ir.set(var, Operand::ZERO);
        }
        for &part in parts.of(&self.tree.parts) {
            match (part, home) {
                (Part::Effect(expr), _) => self.effect(expr),
                (Part::Zero { offset, size }, Place::Memory(address)) => {
                    let address = self.displace(address, offset as i64);
                    self.zero(address, size as u32);
                }
                (Part::Value { offset, bits, value }, Place::Memory(address)) => {
                    let address = self.displace(address, offset as i64);
                    let ty = self.type_of(value).plain().with(volatile);
                    match bits {
                        None if self.types[ty].machine.is_none() => {
                            self.build_at(address, value, !whole.is_addressed && parts.len == 1)
                        }
                        _ => {
                            let value = self.value(value);
                            self.write(
                                bits.map_or(Place::Memory(address), |bits| {
                                    Place::Bits(address, bits)
                                }),
                                ty,
                                value,
                            );
                        }
                    }
                }
                (Part::Zero { .. }, _) => _ = self.write(home, whole.ty, Operand::ZERO),
                (Part::Value { value, .. }, _) => {
                    let value = self.value(value);
                    self.write(home, whole.ty, value);
                }
            }
        }
    }

    /// Puts an aggregate's value at an address. If nothing else can see that memory, a call
    /// leaves its result there directly.
    fn build_at(&mut self, address: Address, value: ExprId, is_private: bool) {
        if let ExprKind::Call { callee, arguments } = self.tree.exprs[value].kind
            && is_private
        {
            let into = self.ir.address(address);
            self.call(value, callee, arguments, Some(into));
            return;
        }
        let (from, size) = (self.aggregate(value), self.size32(self.type_of(value)));
        self.copy(address, from, size);
    }

    /// Where the value of an aggregate is.
    pub fn aggregate(&mut self, expr: ExprId) -> Address {
        if self.type_of(expr).is(Qualifiers::ATOMIC) {
            Address::at(self.value(expr))
        } else {
            self.address_of(expr)
        }
    }
}
