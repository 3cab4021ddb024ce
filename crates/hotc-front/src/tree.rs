//! The checked, typed tree of one external declaration, in tables that are reused for the next.
//!
//! The checker has made every conversion explicit and spelled out complex arithmetic, most
//! builtins and the vector operations that the IR lacks, so lowering has few cases. Reading an
//! lvalue has no node: it is read wherever a value is needed. A node may have several parents.

use hotc_ir::{Access, BinaryOp, Condition, Span, SymbolId, Table, UnaryOp, index_type};

use crate::names::Name;
use crate::objects::GlobalId;
use crate::token::Location;
use crate::types::{BitRange, TypeId};

index_type!(pub ExprId);
index_type!(pub StmtId);
index_type!(pub LocalId);
index_type!(pub LabelId);
index_type!(pub GuardId);
index_type!(pub AsmId);

#[derive(Default)]
pub struct Tree {
    pub exprs: Table<ExprId, Expr>,
    pub stmts: Table<StmtId, Stmt>,
    pub locals: Table<LocalId, Local>,
    pub labels: Table<LabelId, Label>,
    pub guards: Table<GuardId, Guard>,
    pub asms: Table<AsmId, Asm>,
    pub expr_lists: Vec<ExprId>,
    pub stmt_lists: Vec<StmtId>,
    pub parts: Vec<Part>,
    pub cases: Vec<Case>,
    pub string_bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Already reported.
    Error,
    Constant(Bits),

    /// In [`Tree::string_bytes`], with its terminator.
    String(Span),
    Local(LocalId),
    Global(GlobalId),
    /// Initializes the local from [`Tree::parts`], and designates it.
    CompoundLiteral {
        local: LocalId,
        parts: Span,
    },
    Deref(ExprId),
    /// A field, or a part of a complex number or a vector.
    Member {
        base: ExprId,
        offset: u64,
    },
    /// Its type is the one that the field promotes to.
    BitField {
        base: ExprId,
        offset: u64,
        bits: BitRange,
    },

    AddressOf(ExprId),
    LabelAddress(LabelId),
    /// To the node's type: between scalars, to `void`, or to the operand's own type.
    Convert(ExprId),
    /// The same bytes as another type.
    Reinterpret(ExprId),
    /// A complex number or a vector, from its parts in [`Tree::expr_lists`].
    Compose(Span),
    Splat(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Compare(Condition, ExprId, ExprId),
    Overflows(BinaryOp, ExprId, ExprId),
    /// `pointer + index * scale`, in bytes. The index has 64 bits.
    Offset {
        pointer: ExprId,
        index: ExprId,
        scale: i64,
    },
    Not(ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// Evaluates `operand`, then stores `value` in `target` in one step. `value` is written in
    /// terms of the next two kinds.
    Update {
        target: ExprId,
        operand: Option<ExprId>,
        value: ExprId,
        yields_old: bool,
    },
    UpdateTarget,
    UpdateOperand,
    /// The callee is a pointer, and the arguments are in [`Tree::expr_lists`].
    Call {
        callee: ExprId,
        arguments: Span,
    },
    Intrinsic(Intrinsic, Span),
    /// A statement expression, which leaves its value in `result`.
    Block {
        body: StmtId,
        result: Option<LocalId>,
    },
}

/// An integer's value, or a float's representation. It is split so that nodes need no padding.
#[derive(Clone, Copy, Debug)]
pub struct Bits(u64, u64);

/// An operation that C has no syntax for. The arguments follow each name.
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    Trap,
    /// The list's address.
    VaStart,
    /// The list's address.
    VaArg,
    /// The size.
    StackAlloc {
        align: u32,
    },
    StackSave,
    /// The mark.
    StackRestore,
    FrameAddress,
    /// Both addresses, and a constant size. The result is the destination.
    CopyMemory,
    /// The address, and a constant size. The result is the address.
    ZeroMemory,
    Fence,
    /// The address.
    AtomicLoad(Access),
    /// The address and the value, as for the next two.
    AtomicStore(Access),
    AtomicExchange,
    AtomicAdd,
    /// The address, the address of the expected value, and the new value.
    AtomicCompareExchange,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub location: Location,
    /// Control can enter in the middle, so it matters even where its start is unreachable.
    pub has_label: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Expr(ExprId),
    /// In [`Tree::stmt_lists`].
    Block(Span),
    /// The initializer, if there is one, is in [`Tree::parts`].
    Declare {
        local: LocalId,
        parts: Span,
    },
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `next` is where `continue` goes, and the label after it is where `break` goes.
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        next: LabelId,
        tests_first: bool,
    },
    /// The cases are in [`Tree::cases`]. Without a `default` label, `default` is `end`.
    Switch {
        value: ExprId,
        body: StmtId,
        cases: Span,
        default: LabelId,
        end: LabelId,
    },
    Label(LabelId),
    Goto {
        label: LabelId,
        from: Guards,
    },
    GotoIndirect(ExprId),
    Return {
        value: Option<ExprId>,
        from: Guards,
    },
    /// Leaves a block at its end.
    Leave {
        from: Guards,
        to: Guards,
    },
    Asm(AsmId),
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub location: Location,
    /// From `_Alignas` or an attribute, or 0.
    pub align: u32,
    pub is_addressed: bool,
    pub is_register: bool,
    /// From `asm("rax")`.
    pub register_name: Option<Name>,
    /// For a variable-length array, the hidden local that points to its elements.
    pub elements: Option<LocalId>,
    /// The value of a const scalar, which gcc lets static initializers use.
    pub constant: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub name: Option<Name>,
    /// Where it is defined, or until then where it was first used.
    pub location: Location,
    pub is_defined: bool,
    pub is_used: bool,
    /// Code that is lowered after the label may jump to it.
    pub is_loop_head: bool,
    pub guards: Guards,
    /// Set if its address is taken.
    pub symbol: Option<SymbolId>,
}

/// The innermost guard in force at some point, which leads to the others.
pub type Guards = Option<GuardId>;

/// A part of a function that jumps cannot cross freely.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub outer: Guards,
    /// Runs whenever control leaves.
    pub on_exit: Option<ExprId>,
    /// If nothing may jump in, what to call this part in the error.
    pub forbids_entry: Option<&'static str>,
    pub location: Location,
}

/// One step of initializing an automatic object. Later steps overwrite earlier ones.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Zero {
        offset: u64,
        size: u64,
    },
    Value {
        offset: u64,
        bits: Option<BitRange>,
        value: ExprId,
    },
    /// Only evaluates the expression.
    Effect(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: Bits,
    pub high: Bits,
    pub label: LabelId,
}

#[derive(Debug, Default)]
pub struct Asm {
    pub template: String,
    pub is_extended: bool,
    /// Outputs first.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub labels: Vec<(String, LabelId)>,
}

#[derive(Debug)]
pub struct AsmOperand {
    pub name: String,
    pub constraint: String,
    pub value: ExprId,
    pub is_output: bool,
    pub is_in_memory: bool,
}

impl Tree {
    pub fn clear(&mut self) {
        self.exprs.clear();
        self.stmts.clear();
        self.locals.clear();
        self.labels.clear();
        self.guards.clear();
        self.asms.clear();
        self.expr_lists.clear();
        self.stmt_lists.clear();
        self.parts.clear();
        self.cases.clear();
        self.string_bytes.clear();
    }

    #[inline]
    pub fn constant(&self, expr: ExprId) -> Option<i128> {
        if let ExprKind::Constant(bits) = self.exprs[expr].kind { Some(bits.get()) } else { None }
    }

    /// The guards in force at `inner` and not at `outer`, innermost first.
    pub fn guards_between(&self, inner: Guards, outer: Guards) -> impl Iterator<Item = &Guard> {
        // A guard is made after those around it, so the higher of two is never the outer one.
        let (mut inner, mut outer) = (inner, outer);
        std::iter::from_fn(move || {
            while outer > inner {
                outer = self.guards[outer?].outer;
            }
            let guard = &self.guards[inner.filter(|_| inner != outer)?];
            inner = guard.outer;
            Some(guard)
        })
    }
}

impl Bits {
    #[inline]
    pub fn new(value: i128) -> Self {
        Self(value as u64, (value >> 64) as u64)
    }

    #[inline]
    pub fn get(self) -> i128 {
        i128::from(self.1 as i64) << 64 | i128::from(self.0)
    }
}

impl Local {
    #[inline]
    pub fn new(name: Option<Name>, ty: TypeId, location: Location) -> Self {
        Self {
            name,
            ty,
            location,
            align: 0,
            is_addressed: false,
            is_register: false,
            register_name: None,
            elements: None,
            constant: None,
        }
    }
}
