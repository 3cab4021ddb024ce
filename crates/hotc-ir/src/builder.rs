//! Appends instructions to a function, leaving out those that control cannot reach.

use crate::{AbiType, InstId, SymbolId, Type, UnaryOp, Var, VarInfo};
use crate::{Access, Address, Argument, BinaryOp, CallId, CallSite, Case, Condition, Conversion};
use crate::{Function, Inst, Label, Operand, Position, Slot, SlotInfo, Span, SwitchTable, Table};

/// Builds one function after another in the same memory.
#[derive(Default)]
pub struct Builder {
    pub function: Function,
    is_target: Table<Label, bool>,
    is_reachable: bool,
}

impl Builder {
    /// Discards the current function and starts the one that defines `symbol`.
    pub fn start(&mut self, symbol: SymbolId) {
        self.function.clear();
        self.function.symbol = symbol;
        self.is_target.clear();
        self.is_reachable = true;
    }

    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// The place of the next instruction.
    #[inline]
    pub fn here(&self) -> InstId {
        self.function.insts.next_id()
    }

    #[inline]
    pub fn set_position(&mut self, position: Position) {
        let here = self.here();
        match self.function.positions.last_mut() {
            Some(last) if last.0 == here => last.1 = position,
            _ => self.function.positions.push((here, position)),
        }
    }

    /// Appends an instruction that has no label in it, and returns its result.
    #[inline(always)]
    pub fn push(&mut self, inst: Inst) -> Operand {
        if !self.is_reachable {
            return Operand::ZERO;
        }
        self.is_reachable = !inst.ends_flow();
        Operand::value(self.function.insts.add(inst))
    }

    /// A constant of an integer type, wrapped to it, or the bits of a float.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: i128) -> Operand {
        let bits = match ty.widened().size() {
            4 => (bits as i32).into(),
            8 => (bits as i64).into(),
            _ => bits,
        };
        if bits.unsigned_abs() < Operand::LIMIT.into() {
            return Operand::small(bits as i32);
        }
        self.function.constants.push(bits);
        Operand::constant(self.function.constants.len() as u32 - 1)
    }

    /// A variable whose scope starts here.
    #[inline]
    pub fn var(&mut self, ty: Type) -> Var {
        self.var_from(ty, self.here())
    }

    #[inline]
    pub fn var_from(&mut self, ty: Type, scope_start: InstId) -> Var {
        self.function.vars.add(VarInfo { ty: ty.widened(), scope_start })
    }

    #[inline]
    pub fn slot(&mut self, size: u32, align: u32) -> Slot {
        self.function.slots.add(SlotInfo { size, align })
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.function.label_count += 1;
        self.is_target.add(false)
    }

    /// Whether any instruction so far jumps to `label`.
    #[inline]
    pub fn is_target(&self, label: Label) -> bool {
        self.is_target[label]
    }

    /// Places a label that only earlier instructions jump to.
    #[inline]
    pub fn place(&mut self, label: Label) {
        if !self.is_target[label] {
            return;
        }
        self.function.insts.pop_if(|last| *last == Inst::Jump(label));
        self.place_loop_head(label);
    }

    /// Places a label that later instructions may jump to as well.
    #[inline]
    pub fn place_loop_head(&mut self, label: Label) {
        self.is_reachable = true;
        self.function.insts.push(Inst::Label(label));
    }

    /// Notes that the instruction about to be appended can jump to `label`.
    #[inline]
    pub fn target(&mut self, label: Label) -> Label {
        self.is_target[label] |= self.is_reachable;
        label
    }

    #[inline]
    pub fn jump(&mut self, label: Label) {
        let label = self.target(label);
        self.push(Inst::Jump(label));
    }

    #[inline]
    pub fn branch(&mut self, condition: Condition, ty: Type, a: Operand, b: Operand, to: Label) {
        if let (Some(a), Some(b)) = (self.function.constant(a), self.function.constant(b))
            && ty.is_integer()
        {
            if condition.holds(a, b) {
                self.jump(to);
            }
            return;
        }
        let target = self.target(to);
        self.push(Inst::Branch { condition, ty, a, b, target });
    }

    /// The cases must be disjoint, and may come in any order.
    pub fn switch(
        &mut self,
        ty: Type,
        value: Operand,
        cases: impl IntoIterator<Item = Case>,
        default: Label,
    ) {
        let cases = Span::append(&mut self.function.cases, cases);
        self.function.cases[cases.range()].sort_unstable_by_key(|case| case.low);
        for index in cases.range() {
            self.target(self.function.cases[index].target);
        }
        let default = self.target(default);
        let table = self.function.switches.add(SwitchTable { cases, default });
        self.push(Inst::Switch { ty, value, table });
    }

    #[inline]
    pub fn set(&mut self, var: Var, value: Operand) {
        self.push(Inst::Set { var, value });
    }

    #[inline]
    pub fn unary(&mut self, op: UnaryOp, ty: Type, value: Operand) -> Operand {
        self.push(Inst::Unary { op, ty, value })
    }

    #[inline]
    pub fn binary(&mut self, op: BinaryOp, ty: Type, a: Operand, b: Operand) -> Operand {
        self.push(Inst::Binary { op, ty, a, b })
    }

    #[inline]
    pub fn compare(&mut self, condition: Condition, ty: Type, a: Operand, b: Operand) -> Operand {
        self.push(Inst::Compare { condition, ty, a, b })
    }

    #[inline]
    pub fn convert(&mut self, how: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        self.push(Inst::Convert { conversion: how, from, to, value })
    }

    /// The address as one operand.
    #[inline]
    pub fn address(&mut self, address: Address) -> Operand {
        if address.offset == 0 && address.index.is_none() {
            return address.base;
        }
        self.push(Inst::Address(address))
    }

    #[inline]
    pub fn load(&mut self, ty: Type, address: Address) -> Operand {
        self.push(Inst::Load { ty, access: Access::Plain, address })
    }

    #[inline]
    pub fn store(&mut self, ty: Type, address: Address, value: Operand) {
        self.push(Inst::Store { ty, access: Access::Plain, address, value });
    }

    /// Describes a call, for an [`Inst::Call`] or an [`Inst::Machine`].
    #[inline]
    pub fn call_site(
        &mut self,
        arguments: &[Argument],
        named_count: Option<u32>,
        result: AbiType,
        result_address: Operand,
    ) -> CallId {
        let arguments = Span::append(&mut self.function.arguments, arguments.iter().copied());
        self.function.calls.add(CallSite { arguments, named_count, result, result_address })
    }
}
