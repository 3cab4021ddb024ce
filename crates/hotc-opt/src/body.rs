//! A function that may be inlined, with what is worked out about it once for all its callers.

use hotc_ir::{
    AbiType, Access, AsmValue, Function, Inlining, Inst, Operand, OperandKind, Param, Slot,
};
use hotc_ir::{Table, Var};

use crate::flow::Flow;
use crate::guard;

pub struct Body {
    pub function: Function,
    pub flow: Flow,
    pub vars: Table<Var, Writes>,
    /// The slots that are only read, by instructions that do not keep their addresses.
    pub is_only_read: Table<Slot, bool>,
    /// It may write memory other than its own slots, or let another thread's writes be seen.
    pub has_effects: bool,
    pub has_labels: bool,
    pub may_see_reload: bool,
    /// The slot that every `Return` returns, if it holds nothing else and is no parameter.
    pub returned_slot: Option<Slot>,
}

/// How a variable gets its values. Arriving as a parameter is no write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writes {
    Unmentioned,
    Never,
    /// By one `Set`, above every other mention.
    Once,
    Many,
}

impl Body {
    /// `None` if the function depends on having a frame or an address of its own.
    pub fn new(function: &Function) -> Option<Self> {
        use Inst::*;
        let needs_frame = |inst: &Inst| {
            matches!(inst, StackAlloc { .. } | StackSave | FrameAddress | JumpIndirect(_))
        };
        if function.is_variadic
            || function.calls_returns_twice
            || !function.label_symbols.is_empty()
            || function.insts.iter().any(needs_frame)
        {
            return None;
        }

        let mut body = Self {
            function: function.clone(),
            flow: Flow::default(),
            vars: Table::default(),
            is_only_read: Table::default(),
            has_effects: function.insts.iter().any(has_effects),
            has_labels: function.insts.iter().any(|inst| matches!(inst, Label(_))),
            may_see_reload: false,
            returned_slot: returned_slot(function),
        };
        body.flow.analyze(function);
        body.may_see_reload = function.insts.iter().any(|it| guard::may_see_reload(it, &body.flow));
        body.vars.resize(function.vars.len(), Writes::Unmentioned);
        body.is_only_read.resize(function.slots.len(), true);
        for param in &function.params {
            if let Param::Scalar(_, var) = *param {
                body.vars[var] = Writes::Never;
            }
        }
        function.insts.iter().for_each(|inst| body.note_uses(function, inst));
        Some(body)
    }

    pub fn is_intrinsic(&self) -> bool {
        self.function.inlining == Inlining::Intrinsic
    }

    fn note_uses(&mut self, function: &Function, inst: &Inst) {
        let mut reads = [Operand::NONE, Operand::NONE];
        match *inst {
            Inst::Load { access: Access::Plain, address, .. } => {
                reads = [address.base, address.index]
            }
            Inst::CopyMemory { to, from, .. } => reads = [from, to],
            Inst::Return(value) if matches!(function.result, AbiType::Aggregate(_)) => {
                reads[0] = value
            }
            _ => {}
        }
        // The first of a reading instruction's operands is read through, if it is not also the second.
        let read_through = if reads[0] == reads[1] { Operand::NONE } else { reads[0] };
        function.for_each_operand(inst, |operand| match operand.kind() {
            OperandKind::Slot(slot) if operand != read_through => self.is_only_read[slot] = false,
            OperandKind::Var(var) if self.vars[var] == Writes::Unmentioned => {
                self.vars[var] = Writes::Never;
            }
            _ => {}
        });
        match *inst {
            Inst::Set { var, .. } if self.vars[var] == Writes::Unmentioned => {
                self.vars[var] = Writes::Once;
            }
            Inst::Set { var, .. } => self.vars[var] = Writes::Many,
            Inst::Asm(asm) => {
                for operand in &function.asms[asm].operands {
                    if let AsmValue::Output(var) = operand.value {
                        self.vars[var] = Writes::Many;
                    }
                }
            }
            _ => {}
        }
    }
}

fn has_effects(inst: &Inst) -> bool {
    use Inst::*;
    let is_outside = |address: Operand| !matches!(address.kind(), OperandKind::Slot(_));
    match *inst {
        Load { access, .. } => access != Access::Plain,
        Store { address, .. } => is_outside(address.base),
        CopyMemory { to, .. } | ZeroMemory { to, .. } => is_outside(to),
        Atomic { .. } | CompareExchange { .. } | Fence | VaArg { .. } => true,
        Call { .. } | Machine { .. } | Asm(_) => true,
        _ => false,
    }
}

fn returned_slot(function: &Function) -> Option<Slot> {
    let AbiType::Aggregate(shape) = function.result else { return None };
    let mut returned = function.insts.iter().filter_map(|inst| match *inst {
        Inst::Return(value) if !value.is_none() => Some(value),
        _ => None,
    });
    let first = returned.next()?;
    let OperandKind::Slot(slot) = first.kind() else { return None };
    let is_param =
        function.params.iter().any(|p| matches!(*p, Param::Aggregate(_, s) if s == slot));
    let is_exact = function.slots[slot].size == function.shapes[shape].size;
    (is_exact && !is_param && returned.all(|value| value == first)).then_some(slot)
}
