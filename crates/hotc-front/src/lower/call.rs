//! Calls, and the intrinsics that stand in for them.

use hotc_ir::{AbiType, Address, Argument, Inst, Operand, Span, Type};

use super::Lowering;
use crate::attribute::Flags;
use crate::tree::{Expr, ExprId, ExprKind, Intrinsic};
use crate::types::{TypeId, TypeKind};

impl Lowering<'_> {
    /// How a value of the type is passed and returned.
    #[inline]
    pub fn abi_type(&mut self, ty: TypeId) -> AbiType {
        let info = &self.types[ty];
        match info.machine {
            Some(machine) if machine.size() <= 8 => AbiType::Scalar(machine),
            _ if ty.is_void() => AbiType::Void,
            _ => self.wide_abi_type(ty.plain()),
        }
    }

    fn wide_abi_type(&mut self, ty: TypeId) -> AbiType {
        let info = &self.types[ty];
        if let Some(machine) = info.machine
            && (machine.size() <= 16 || self.passes_wide_vectors)
            && !matches!(info.kind, TypeKind::BitInt { .. })
        {
            return AbiType::Scalar(machine);
        }
        self.size32(ty);
        let add = || self.ir.function.shapes.add(self.types.shape(ty, self.passes_wide_vectors));
        AbiType::Aggregate(*self.shapes.entry(ty).or_insert_with(add))
    }

    /// The operand that passes a value as `abi`: some scalars travel as aggregates.
    #[inline]
    pub fn passed(&mut self, value: Operand, abi: AbiType, ty: TypeId) -> Operand {
        match (abi, self.types[ty].machine) {
            (AbiType::Aggregate(_), Some(_)) => self.spill(value, ty),
            _ => value,
        }
    }

    /// The value that an operand passed as `abi` stands for.
    #[inline]
    pub fn received(&mut self, operand: Operand, abi: AbiType, ty: TypeId) -> Operand {
        let info = &self.types[ty];
        match abi {
            AbiType::Aggregate(_) => self.load(Address::at(operand), ty.plain()),
            _ if matches!(info.kind, TypeKind::BitInt { .. }) => self.wrap(operand, info),
            _ => operand,
        }
    }

    /// An aggregate result goes to `into`, or to a temporary.
    pub fn call(
        &mut self,
        expr: ExprId,
        callee: ExprId,
        arguments: Span,
        into: Option<Operand>,
    ) -> Operand {
        let Expr { ty, location, .. } = self.tree.exprs[expr];
        let global = match self.tree.exprs[callee].kind {
            ExprKind::AddressOf(function)
                if let ExprKind::Global(id) = self.tree.exprs[function].kind =>
            {
                Some(&self.objects.globals[id])
            }
            _ => None,
        };
        let (flags, instruction) =
            global.map_or((Flags::default(), None), |global| (global.flags, global.instruction));
        // An instruction takes vectors in registers, whatever the calling convention does.
        let abi_type = |lower: &mut Self, ty: TypeId| match lower.types[ty].machine {
            Some(machine) if instruction.is_some() => AbiType::Scalar(machine),
            _ => lower.abi_type(ty),
        };
        let target = if instruction.is_none() { self.value(callee) } else { Operand::NONE };

        // Last to first, as gcc does it.
        let first = self.arguments.len();
        for &argument in arguments.of(&self.tree.expr_lists).iter().rev() {
            let (ty, value) = (self.type_of(argument), self.value(argument));
            let abi = abi_type(self, ty);
            let value = self.passed(value, abi, ty);
            self.arguments.push(Argument { ty: abi, value });
        }
        self.arguments[first..].reverse();

        let signature =
            self.types.pointee(self.type_of(callee)).and_then(|ty| self.types.signature(ty));
        let named_count = signature.and_then(|signature| match signature.has_prototype {
            true => signature.is_variadic.then(|| self.types.params(signature).len() as u32),
            false => Some(arguments.len),
        });
        let result = abi_type(self, ty);
        let result_address = match result {
            AbiType::Aggregate(_) => into.unwrap_or_else(|| self.temporary(ty)),
            _ => Operand::NONE,
        };
        let site = self.ir.call_site(&self.arguments[first..], named_count, result, result_address);
        self.arguments.truncate(first);
        self.set_location(location);
        let inst = match instruction {
            Some(name) => Inst::Machine {
                encoding: self.ir.function.texts.add(self.names.text(name).into_owned()),
                site,
            },
            None => Inst::Call { callee: target, site },
        };
        let value = self.ir.push(inst);
        self.ir.function.calls_returns_twice |= flags.has(Flags::RETURNS_TWICE);
        if flags.has(Flags::NORETURN) {
            self.ir.push(Inst::Trap);
        }
        match result {
            AbiType::Void => Operand::ZERO,
            AbiType::Scalar(_) => self.received(value, result, ty),
            AbiType::Aggregate(_) => self.received(result_address, result, ty),
        }
    }

    /// Calls a library function whose arguments are all 64-bit integers or pointers.
    pub fn call_library(&mut self, name: &str, values: &[Operand], result: AbiType) -> Operand {
        let callee = Operand::symbol(self.objects.import(name, self.location));
        let arguments: Vec<_> = values
            .iter()
            .map(|&value| Argument { ty: AbiType::Scalar(Type::I64), value })
            .collect();
        let site = self.ir.call_site(&arguments, None, result, Operand::NONE);
        self.ir.push(Inst::Call { callee, site })
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], ty: TypeId) -> Operand {
        use Intrinsic::*;
        if let (CopyMemory | ZeroMemory, &[to, .., size]) = (intrinsic, arguments) {
            let size = self.tree.constant(size).expect("the checker has seen a constant") as u32;
            let from = matches!(intrinsic, CopyMemory).then(|| self.pointee(arguments[1]));
            let to = self.pointee(to);
            match from {
                Some(from) => self.copy(to, from, size),
                None => self.zero(to, size),
            }
            return self.ir.address(to);
        }
        let mut values = [Operand::NONE; 3];
        for (value, &argument) in values.iter_mut().zip(arguments) {
            *value = self.value(argument);
        }
        let [first, second, third] = values;
        let last_type = arguments.last().map_or(ty, |&last| self.type_of(last));
        let inst = match intrinsic {
            Trap | CopyMemory | ZeroMemory => Inst::Trap,
            VaStart => Inst::VaStart(first),
            StackAlloc { align } => Inst::StackAlloc { size: first, align },
            StackSave => Inst::StackSave,
            StackRestore => Inst::StackRestore(first),
            FrameAddress => Inst::FrameAddress,
            Fence => Inst::Fence,
            VaArg => return self.va_arg(first, ty),
            AtomicLoad(access) => return self.atomic_load(first, ty, access),
            AtomicExchange => return self.atomic_exchange(first, ty, second),
            AtomicAdd => return self.atomic_add(first, ty, second),
            AtomicCompareExchange => {
                return self.atomic_compare_exchange(first, last_type, second, third);
            }
            AtomicStore(access) => {
                self.atomic_store(first, last_type, second, access);
                return Operand::ZERO;
            }
        };
        let value = self.ir.push(inst);
        if ty.is_void() { Operand::ZERO } else { value }
    }

    fn va_arg(&mut self, list: Operand, ty: TypeId) -> Operand {
        let abi = self.abi_type(ty);
        let into = if let AbiType::Aggregate(_) = abi { self.temporary(ty) } else { Operand::NONE };
        let value = self.ir.push(Inst::VaArg { ty: abi, list, into });
        self.received(if into.is_none() { value } else { into }, abi, ty)
    }
}
