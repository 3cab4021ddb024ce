//! A function: its instructions, and the tables that they refer to.

use crate::{AbiType, Argument, CallSite, InlineAsm, Inst, Operand, OperandKind, Param, Shape};
use crate::{AsmValue, ShapeId, Span, SymbolId, Table, Type, index_type};

index_type!(pub InstId);
index_type!(pub Var);
index_type!(pub Slot);
index_type!(pub Label);
index_type!(pub CallId);
index_type!(pub SwitchId);
index_type!(pub AsmId);
index_type!(pub TextId);
index_type! {
    /// A place in the source, in whatever numbering the front end uses.
    pub Position
}

/// Control enters at the first instruction and never runs past the last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub symbol: SymbolId,
    pub params: Vec<Param>,
    pub result: AbiType,
    pub is_variadic: bool,
    /// It calls `setjmp` or the like, so control may come back after any later call.
    pub calls_returns_twice: bool,
    /// A debugger looks at its slots, so they must stay in memory.
    pub keeps_slots: bool,
    pub inlining: Inlining,
    /// Its address is a multiple of this power of two, up to [`Function::MAX_ALIGN`]. Zero for any.
    pub align: u32,

    pub insts: Table<InstId, Inst>,
    pub vars: Table<Var, VarInfo>,
    pub slots: Table<Slot, SlotInfo>,
    /// Labels are numbered below this. One that nothing jumps to need not be placed.
    pub label_count: u32,
    /// The labels whose address is taken, each with the symbol that this function defines for it.
    pub label_symbols: Vec<(Label, SymbolId)>,
    pub constants: Vec<i128>,
    pub calls: Table<CallId, CallSite>,
    pub arguments: Vec<Argument>,
    pub shapes: Table<ShapeId, Shape>,
    pub switches: Table<SwitchId, SwitchTable>,
    pub cases: Vec<Case>,
    pub asms: Table<AsmId, InlineAsm>,
    pub texts: Table<TextId, String>,
    /// In order. Each position holds from its instruction up to the next entry's.
    pub positions: Vec<(InstId, Position)>,
}

/// Whether a function's body may replace calls to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// Forbidden, or another definition may win at link time.
    #[default]
    Never,
    Allowed,
    /// The source asks for it.
    Requested,
    /// The source insists on it.
    Always,
    /// It is part of the system, like an intrinsic: always inlined, and never reloaded.
    Intrinsic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarInfo {
    /// Never narrow.
    pub ty: Type,
    /// The variable is mentioned only from here on, and loses its value whenever control is
    /// above here. A loop whose head is above this point does not keep it alive, which gives a
    /// back end tight lifetimes without a data-flow analysis.
    pub scope_start: InstId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotInfo {
    pub size: u32,
    /// Any power of two.
    pub align: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwitchTable {
    /// In [`Function::cases`]: disjoint, and sorted as signed numbers.
    pub cases: Span,
    pub default: Label,
}

/// The values from `low` to `high`, both included, sign-extended from the switch's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub target: Label,
}

impl Function {
    pub const MAX_ALIGN: u32 = 4096;

    /// Empties the function and keeps its memory, so that the next one allocates nothing.
    pub fn clear(&mut self) {
        self.params.clear();
        self.result = AbiType::Void;
        self.is_variadic = false;
        self.calls_returns_twice = false;
        self.keeps_slots = false;
        self.inlining = Inlining::Never;
        self.align = 0;
        self.insts.clear();
        self.vars.clear();
        self.slots.clear();
        self.label_count = 0;
        self.label_symbols.clear();
        self.constants.clear();
        self.calls.clear();
        self.arguments.clear();
        self.shapes.clear();
        self.switches.clear();
        self.cases.clear();
        self.asms.clear();
        self.texts.clear();
        self.positions.clear();
    }

    /// The operand's bits, if it is a constant.
    #[inline]
    pub fn constant(&self, operand: Operand) -> Option<i128> {
        match operand.kind() {
            OperandKind::Small(value) => Some(value.into()),
            OperandKind::Constant(index) => Some(self.constants[index as usize]),
            _ => None,
        }
    }

    #[inline]
    pub fn arguments_of(&self, site: CallId) -> &[Argument] {
        self.calls[site].arguments.of(&self.arguments)
    }

    #[inline]
    pub fn cases_of(&self, table: SwitchId) -> &[Case] {
        self.switches[table].cases.of(&self.cases)
    }

    pub fn position_of(&self, inst: InstId) -> Position {
        let after = self.positions.partition_point(|&(start, _)| start <= inst);
        after.checked_sub(1).map_or(Position::default(), |index| self.positions[index].1)
    }

    /// The type of the value that `inst` defines, if it defines one.
    #[inline]
    pub fn result_type(&self, inst: &Inst) -> Option<Type> {
        use Inst::*;
        let scalar = |ty| if let AbiType::Scalar(ty) = ty { Some(ty) } else { None };
        let ty = match *inst {
            Copy { ty, .. }
            | Unary { ty, .. }
            | Binary { ty, .. }
            | Select { ty, .. }
            | Convert { to: ty, .. }
            | Splat { ty, .. }
            | Load { ty, .. }
            | Atomic { ty, .. }
            | CompareExchange { ty, .. } => ty,
            Compare { ty, .. } if ty.is_vector() => ty,
            Compare { .. } | Overflows { .. } | IsReplaced => Type::I32,
            Address(_) | ThreadLocal(_) | StackAlloc { .. } | StackSave | FrameAddress => Type::I64,
            Call { site, .. } | Machine { site, .. } => scalar(self.calls[site].result)?,
            VaArg { ty, .. } => scalar(ty)?,
            _ => return None,
        };
        Some(ty.widened())
    }

    /// Calls `visit` with each operand of `inst`, absent ones included. The variables that
    /// assembly writes count as operands, and the one that `Set` writes does not.
    #[inline(always)]
    pub fn for_each_operand(&self, inst: &Inst, mut visit: impl FnMut(Operand)) {
        match *inst {
            Inst::Call { site, .. } | Inst::Machine { site, .. } => {
                self.arguments_of(site).iter().for_each(|argument| visit(argument.value));
                visit(self.calls[site].result_address);
            }
            Inst::Asm(asm) => {
                for operand in &self.asms[asm].operands {
                    match operand.value {
                        AsmValue::Input(value) | AsmValue::Memory(value) => visit(value),
                        AsmValue::Output(var) => visit(Operand::var(var)),
                    }
                }
            }
            _ => {}
        }
        { *inst }.for_each_own_operand(|operand| visit(*operand));
    }
}

impl Inst {
    /// Calls `visit` with each operand that is stored in the instruction itself.
    #[inline(always)]
    pub fn for_each_own_operand(&mut self, mut visit: impl FnMut(&mut Operand)) {
        use Inst::*;
        match self {
            Label(_) | Jump(_) | Trap | Fence | ThreadLocal(_) | StackSave | FrameAddress => {}
            IsReplaced | Machine { .. } | Asm(_) => {}
            Switch { value, .. }
            | JumpIndirect(value)
            | Return(value)
            | Set { value, .. }
            | Copy { value, .. }
            | Unary { value, .. }
            | Convert { value, .. }
            | Splat { value, .. }
            | ZeroMemory { to: value, .. }
            | Call { callee: value, .. }
            | VaStart(value)
            | StackAlloc { size: value, .. }
            | StackRestore(value) => visit(value),
            Branch { a, b, .. }
            | Binary { a, b, .. }
            | Compare { a, b, .. }
            | Overflows { a, b, .. }
            | Address(crate::Address { base: a, index: b, .. })
            | Load { address: crate::Address { base: a, index: b, .. }, .. }
            | CopyMemory { to: a, from: b, .. }
            | Atomic { address: a, value: b, .. }
            | VaArg { list: a, into: b, .. } => {
                visit(a);
                visit(b);
            }
            Store { address: crate::Address { base: a, index: b, .. }, value: c, .. }
            | CompareExchange { address: a, expected: b, new: c, .. } => {
                visit(a);
                visit(b);
                visit(c);
            }
            Select { a, b, if_true, if_false, .. } => {
                visit(a);
                visit(b);
                visit(if_true);
                visit(if_false);
            }
        }
    }
}
