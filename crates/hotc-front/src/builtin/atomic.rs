//! The `__atomic` and `__sync` builtins. Where an order makes no difference to the code, or is
//! not constant, the strongest is used.

use hotc_ir::{Access, BinaryOp, UnaryOp};

use super::{Function, Kind, Outcome};
use crate::check::{Checker, Operation, Purpose};
use crate::token::{Location, TokenKind};
use crate::tree::{ExprId, ExprKind, Intrinsic};
use crate::types::{Qualifiers, TypeId, Types};

/// `__ATOMIC_RELAXED` and `__ATOMIC_SEQ_CST`.
const RELAXED: i128 = 0;
const SEQUENTIAL: i128 = 5;

#[derive(Clone, Copy)]
pub enum Atomic {
    /// With `by_address`, values are given and returned through pointers.
    Load {
        by_address: bool,
    },
    Store {
        by_address: bool,
    },
    Exchange {
        by_address: bool,
    },
    CompareExchange {
        by_address: bool,
    },
    /// The old value is the result with `yields_old`, and otherwise whether it stored.
    CompareAndSwap {
        yields_old: bool,
    },
    /// No operation means `nand`.
    Modify {
        op: Option<BinaryOp>,
        yields_old: bool,
    },
    TestAndSet,
    Clear,
    Release,
    Fence,
    IsLockFree,
}

pub fn find(name: &str) -> Option<Function> {
    use Atomic::*;
    // The `__sync` functions take any number of further arguments, and ignore them.
    let (atomic, counts) = if let Some(name) = name.strip_prefix("__sync_") {
        let name = ["_1", "_2", "_4", "_8", "_16"]
            .iter()
            .find_map(|size| name.strip_suffix(size))
            .unwrap_or(name);
        let (atomic, least) = match name {
            "bool_compare_and_swap" => (CompareAndSwap { yields_old: false }, 3),
            "val_compare_and_swap" => (CompareAndSwap { yields_old: true }, 3),
            "lock_test_and_set" => (Exchange { by_address: false }, 2),
            "lock_release" => (Release, 1),
            "synchronize" => (Fence, 0),
            _ => (modify(name, "fetch_and_", "_and_fetch")?, 2),
        };
        (atomic, least..=u8::MAX)
    } else {
        let (atomic, count) = match name.strip_prefix("__atomic_")? {
            "load_n" => (Load { by_address: false }, 2),
            "load" => (Load { by_address: true }, 3),
            "store_n" => (Store { by_address: false }, 3),
            "store" => (Store { by_address: true }, 3),
            "exchange_n" => (Exchange { by_address: false }, 3),
            "exchange" => (Exchange { by_address: true }, 4),
            "compare_exchange_n" => (CompareExchange { by_address: false }, 6),
            "compare_exchange" => (CompareExchange { by_address: true }, 6),
            "test_and_set" => (TestAndSet, 2),
            "clear" => (Clear, 2),
            "thread_fence" | "signal_fence" => (Fence, 1),
            "always_lock_free" | "is_lock_free" => (IsLockFree, 2),
            name => (modify(name, "fetch_", "_fetch")?, 3),
        };
        (atomic, count..=count)
    };
    Some(Function::new(Kind::Atomic(atomic), counts))
}

fn modify(name: &str, prefix: &str, suffix: &str) -> Option<Atomic> {
    let op = match name.strip_prefix(prefix).or(name.strip_suffix(suffix))? {
        "add" => Some(BinaryOp::Add),
        "sub" => Some(BinaryOp::Sub),
        "and" => Some(BinaryOp::And),
        "or" => Some(BinaryOp::Or),
        "xor" => Some(BinaryOp::Xor),
        "nand" => None,
        _ => return None,
    };
    Some(Atomic::Modify { op, yields_old: name.starts_with(prefix) })
}

impl Checker<'_> {
    pub(super) fn atomic_builtin(
        &mut self,
        atomic: Atomic,
        arguments: &[ExprId],
        at: Location,
    ) -> Outcome {
        use Atomic::*;
        let order = arguments.last().and_then(|&order| self.tree.constant(order));
        let access = if order.is_some_and(|order| order < SEQUENTIAL) {
            Access::AcquireRelease
        } else {
            Access::Sequential
        };
        let operand_count = match atomic {
            Fence => 0,
            Load { by_address: false } | TestAndSet | Clear | Release | IsLockFree => 1,
            Load { .. } | Store { .. } | Exchange { by_address: false } | Modify { .. } => 2,
            Exchange { .. } | CompareExchange { .. } | CompareAndSwap { .. } => 3,
        };
        if let IsLockFree = atomic {
            let size = self.known_bits(arguments[0]).ok_or("a constant size")?;
            return Ok(self.constant(matches!(size, 1 | 2 | 4 | 8).into(), TypeId::BOOL, at));
        }
        self.discard(&arguments[operand_count..]);
        let zero = self.int(0, at);
        if let Fence = atomic {
            let is_needed = order != Some(RELAXED);
            return Ok(if is_needed {
                self.intrinsic(Intrinsic::Fence, &[], TypeId::VOID, at)
            } else {
                self.rvalue(zero, TypeId::VOID)
            });
        }

        let address = self.value(arguments[0]);
        let object =
            self.types.pointee(self.type_of(address)).ok_or("a pointer as its first argument")?;
        let ty = if matches!(atomic, TestAndSet | Clear) {
            TypeId::UNSIGNED_CHAR
        } else {
            object.plain()
        };
        if self.types[ty].size == 0 || self.types[ty].is_array() {
            return Err("a pointer to a complete object that is not an array");
        }
        Ok(match atomic {
            Load { by_address } => {
                let value = self.intrinsic(Intrinsic::AtomicLoad(access), &[address], ty, at);
                if by_address { self.store_through(arguments[1], value, at) } else { value }
            }
            Store { .. } | Clear | Release => {
                let (value, access) = match atomic {
                    Store { by_address } => {
                        (self.atomic_operand(arguments[1], by_address, ty, at), access)
                    }
                    _ => (
                        self.cast(zero, ty, at),
                        if matches!(atomic, Release) { Access::AcquireRelease } else { access },
                    ),
                };
                self.intrinsic(Intrinsic::AtomicStore(access), &[address, value], TypeId::VOID, at)
            }
            Exchange { by_address } => {
                let value = self.atomic_operand(arguments[1], by_address, ty, at);
                let old = self.intrinsic(Intrinsic::AtomicExchange, &[address, value], ty, at);
                if by_address { self.store_through(arguments[2], old, at) } else { old }
            }
            TestAndSet => {
                let one = self.constant(1, ty, at);
                let old = self.intrinsic(Intrinsic::AtomicExchange, &[address, one], ty, at);
                self.convert(old, TypeId::BOOL)
            }
            CompareExchange { by_address } => {
                let expected = self.pointer_as(arguments[1], ty, at);
                let new = self.atomic_operand(arguments[2], by_address, ty, at);
                self.intrinsic(
                    Intrinsic::AtomicCompareExchange,
                    &[address, expected, new],
                    TypeId::BOOL,
                    at,
                )
            }
            CompareAndSwap { yields_old } => {
                let (guess, new) = (
                    self.atomic_operand(arguments[1], false, ty, at),
                    self.atomic_operand(arguments[2], false, ty, at),
                );
                let (_, old) = self.temporary(ty, at);
                let assignment = self.node(ExprKind::Assign(old, guess), ty, at);
                self.setup.push(assignment);
                let expected = self.pointer_to(old, ty);
                let swap = self.intrinsic(
                    Intrinsic::AtomicCompareExchange,
                    &[address, expected, new],
                    TypeId::BOOL,
                    at,
                );
                if yields_old { self.sequence(swap, old) } else { swap }
            }
            Modify { op, yields_old } => {
                self.atomic_modify(address, object, op, arguments[1], yields_old, at)?
            }
            Fence | IsLockFree => zero,
        })
    }

    /// A pointer to an object that has the size of `ty`, as a pointer to `ty`.
    fn pointer_as(&mut self, argument: ExprId, ty: TypeId, at: Location) -> ExprId {
        let (value, pointer) = (self.value(argument), self.types.pointer(ty));
        match self.types.pointee(self.type_of(value)) {
            Some(pointee)
                if pointee.is_void() || self.types[pointee].size == self.types[ty].size =>
            {
                self.convert(value, pointer)
            }
            _ => self.fail_with_type(at, "expected a pointer to an object with the size of {}", ty),
        }
    }

    fn atomic_operand(
        &mut self,
        argument: ExprId,
        by_address: bool,
        ty: TypeId,
        at: Location,
    ) -> ExprId {
        if by_address {
            let pointer = self.pointer_as(argument, ty, at);
            return self.dereference(pointer, at);
        }
        // gcc mixes integers and pointers freely here.
        if self.types[ty].is_scalar() {
            self.cast(argument, ty, at)
        } else {
            self.convert_for(Purpose::Pass, argument, ty)
        }
    }

    fn store_through(&mut self, pointer: ExprId, value: ExprId, at: Location) -> ExprId {
        let pointer = self.pointer_as(pointer, self.type_of(value), at);
        let target = self.dereference(pointer, at);
        let assignment = self.assign(target, value, at);
        self.rvalue(assignment, TypeId::VOID)
    }

    fn atomic_modify(
        &mut self,
        address: ExprId,
        object: TypeId,
        op: Option<BinaryOp>,
        operand: ExprId,
        yields_old: bool,
        at: Location,
    ) -> Outcome {
        let info = self.types[object];
        if !info.is_integer() && !info.is_pointer() || object.plain() == TypeId::BOOL {
            return Err("a pointer to an integer or to a pointer");
        }
        let ty = if info.is_pointer() { Types::integer(info.size, false) } else { object.plain() };
        let mut operand = self.cast(operand, ty, at);
        // ISO C counts in elements for an `_Atomic` pointer. For any other, gcc counts in bytes.
        if let Some(pointee) = self.types.pointee(object).filter(|_| object.is(Qualifiers::ATOMIC))
        {
            let stride = self.size_of(pointee, at);
            operand = self.binary(TokenKind::Star, operand, stride, at);
        }
        let result = match op {
            Some(op @ (BinaryOp::Add | BinaryOp::Sub))
                if info.size <= 8 && u64::from(info.bits) == info.size * 8 =>
            {
                let amount = if op == BinaryOp::Add {
                    operand
                } else {
                    self.promoted_unary(UnaryOp::Negate, operand, at)
                };
                let amount = self.convert(amount, ty);
                let amount = self.save(amount);
                let old = self.intrinsic(Intrinsic::AtomicAdd, &[address, amount], ty, at);
                if yields_old {
                    old
                } else {
                    self.real_binary(Operation::Arithmetic(BinaryOp::Add), old, amount, at)
                }
            }
            _ => {
                let target = self.node(ExprKind::Deref(address), ty.with(Qualifiers::ATOMIC), at);
                self.update(target, operand, yields_old, at, |check, old, operand| {
                    let operation = Operation::Arithmetic(op.unwrap_or(BinaryOp::And));
                    let value = check.real_binary(operation, old, operand, at);
                    if op.is_some() { value } else { check.promoted_unary(UnaryOp::Not, value, at) }
                })
            }
        };
        let result = self.convert(result, ty);
        Ok(self.convert(result, object))
    }
}
