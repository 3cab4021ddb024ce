//! Atomic objects of any type.
//!
//! One with the size of an integer is handled as that integer. Any other goes to libatomic, whose
//! locks it must share with code that other compilers built.

use hotc_ir::{AbiType, Access, Address, AtomicOp, Condition, Inst, Operand, Type};

use super::Lowering;
use crate::tree::ExprId;
use crate::types::{TypeId, Types};

/// `memory_order_seq_cst`.
const SEQUENTIAL: Operand = Operand::small(5);

impl Lowering<'_> {
    /// The integer that has the type's size, as a C type and as an IR type.
    fn atomic_unit(&self, ty: TypeId) -> Option<(TypeId, Type)> {
        let size = self.types[ty].size;
        Type::integer(size).map(|machine| (Types::integer(size, false), machine))
    }

    /// Calls libatomic's generic function for an object of type `ty`.
    fn call_libatomic(
        &mut self,
        name: &str,
        ty: TypeId,
        rest: &[Operand],
        result: AbiType,
    ) -> Operand {
        let size = self.ir.constant(Type::I64, self.types[ty].size.into());
        self.call_library(name, &[&[size], rest].concat(), result)
    }

    pub fn atomic_load(&mut self, address: Operand, ty: TypeId, access: Access) -> Operand {
        let Some((unit, machine)) = self.atomic_unit(ty) else {
            let copy = self.temporary(ty);
            self.call_libatomic("__atomic_load", ty, &[address, copy, SEQUENTIAL], AbiType::Void);
            return copy;
        };
        let bits = self.ir.push(match machine {
            Type::I128 => Inst::CompareExchange {
                ty: machine,
                address,
                expected: Operand::ZERO,
                new: Operand::ZERO,
            },
            _ => Inst::Load { ty: machine, access, address: Address::at(address) },
        });
        self.reinterpret(bits, unit, ty)
    }

    pub fn atomic_store(&mut self, address: Operand, ty: TypeId, value: Operand, access: Access) {
        match self.atomic_unit(ty) {
            Some((unit, machine)) if machine != Type::I128 => {
                let value = self.reinterpret(value, ty, unit);
                self.ir.push(Inst::Store {
                    ty: machine,
                    access,
                    address: Address::at(address),
                    value,
                });
            }
            _ => _ = self.atomic_exchange(address, ty, value),
        }
    }

    pub fn atomic_exchange(&mut self, address: Operand, ty: TypeId, value: Operand) -> Operand {
        match self.atomic_unit(ty) {
            Some((unit, machine)) if machine != Type::I128 => {
                let value = self.reinterpret(value, ty, unit);
                let old = self.ir.push(Inst::Atomic {
                    op: AtomicOp::Exchange,
                    ty: machine,
                    address,
                    value,
                });
                self.reinterpret(old, unit, ty)
            }
            _ => self.retry(address, ty, |_, _| value).0,
        }
    }

    /// For an integer or a pointer of up to 8 bytes.
    pub fn atomic_add(&mut self, address: Operand, ty: TypeId, value: Operand) -> Operand {
        let ty = self.types[ty].machine.unwrap_or(Type::I64);
        self.ir.push(Inst::Atomic { op: AtomicOp::Add, ty, address, value })
    }

    /// Returns whether it stored. If it did not, the object's value is at `expected`.
    pub fn atomic_compare_exchange(
        &mut self,
        address: Operand,
        ty: TypeId,
        expected: Operand,
        new: Operand,
    ) -> Operand {
        let Some((unit, machine)) = self.atomic_unit(ty) else {
            let rest = [address, expected, new, SEQUENTIAL, SEQUENTIAL];
            return self.call_libatomic(
                "__atomic_compare_exchange",
                ty,
                &rest,
                AbiType::Scalar(Type::U8),
            );
        };
        let new = self.reinterpret(new, ty, unit);
        let guess = self.ir.load(machine, Address::at(expected));
        let old =
            self.ir.push(Inst::CompareExchange { ty: machine, address, expected: guess, new });
        // After a success `expected` may already belong to another thread.
        let done = self.ir.label();
        self.ir.branch(Condition::Equal, machine.widened(), old, guess, done);
        self.ir.store(machine, Address::at(expected), old);
        self.ir.place(done);
        self.ir.compare(Condition::Equal, machine.widened(), old, guess)
    }

    pub fn atomic_update(
        &mut self,
        address: Operand,
        ty: TypeId,
        operand: Operand,
        value: ExprId,
        yields_old: bool,
    ) -> Operand {
        let (old, new) = self.retry(address, ty, |lower, old| {
            lower.update = (old, operand);
            lower.value(value)
        });
        if yields_old { old } else { new }
    }

    /// Replaces the object's value until no other thread interferes. Returns the old and the new.
    fn retry(
        &mut self,
        address: Operand,
        ty: TypeId,
        new_value: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> (Operand, Operand) {
        let first = self.atomic_load(address, ty, Access::Sequential);
        let (expected, again) = (self.spill(first, ty), self.ir.label());
        if self.ir.is_reachable() {
            self.ir.place_loop_head(again);
        }
        let old = self.load(Address::at(expected), ty.plain());
        let new = new_value(self, old);
        let has_stored = self.atomic_compare_exchange(address, ty, expected, new);
        self.ir.branch(Condition::Equal, Type::I32, has_stored, Operand::ZERO, again);
        (old, new)
    }
}
