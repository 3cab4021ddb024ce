//! The instruction set.
//!
//! Integer arithmetic wraps, and floating-point arithmetic is IEEE 754's, one rounding an
//! operation. Memory may be unaligned unless the access is atomic. Vectors of one size are
//! interchangeable: each instruction says how it reads the lanes.

use crate::{AbiType, AsmId, CallId, Label, Operand, SwitchId, SymbolId, TextId, Type, Var};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inst {
    /// Starts a block. Control falls into it from the instruction above.
    Label(Label),
    Jump(Label),
    /// Jumps if the scalar comparison holds, and falls through if not.
    Branch {
        condition: Condition,
        ty: Type,
        a: Operand,
        b: Operand,
        target: Label,
    },
    /// Jumps on an `I32` or `I64`. It never falls through.
    Switch {
        ty: Type,
        value: Operand,
        table: SwitchId,
    },
    /// Jumps to the address of one of [`Function::label_symbols`](crate::Function::label_symbols).
    JumpIndirect(Operand),
    /// Returns a scalar, the aggregate at an address, or with no operand nothing in particular.
    Return(Operand),
    /// Stops the program with an illegal instruction.
    Trap,

    Set {
        var: Var,
        value: Operand,
    },
    /// The operand as it is now, whatever happens to a variable later.
    Copy {
        ty: Type,
        value: Operand,
    },
    Unary {
        op: UnaryOp,
        ty: Type,
        value: Operand,
    },
    Binary {
        op: BinaryOp,
        ty: Type,
        a: Operand,
        b: Operand,
    },
    /// An `I32` that is 0 or 1. For vectors, a vector whose lanes are 0 or all ones.
    Compare {
        condition: Condition,
        ty: Type,
        a: Operand,
        b: Operand,
    },
    /// An `I32` that is 1 if `Add`, `Sub` or `Mul` overflows an `I32` or `I64`, else 0.
    Overflows {
        op: BinaryOp,
        signed: bool,
        ty: Type,
        a: Operand,
        b: Operand,
    },
    /// One of two `ty`s, by a comparison of two `compared`s. Both types are `I32` or `I64`.
    Select {
        condition: Condition,
        compared: Type,
        ty: Type,
        a: Operand,
        b: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    Convert {
        conversion: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    },
    /// A vector with `value` in every lane.
    Splat {
        ty: Type,
        value: Operand,
    },

    /// The address itself, as an `I64`.
    Address(Address),
    Load {
        ty: Type,
        access: Access,
        address: Address,
    },
    Store {
        ty: Type,
        access: Access,
        address: Address,
        value: Operand,
    },
    /// The two ranges are the same or do not overlap.
    CopyMemory {
        to: Operand,
        to_offset: i32,
        from: Operand,
        from_offset: i32,
        size: u32,
    },
    ZeroMemory {
        to: Operand,
        offset: i32,
        size: u32,
    },
    /// Updates an integer of up to 8 bytes, sequentially consistent. The result is the old one.
    Atomic {
        op: AtomicOp,
        ty: Type,
        address: Operand,
        value: Operand,
    },
    /// Stores `new` if the integer is `expected`, sequentially consistent. The result is the old
    /// one. This is the only atomic operation on an `I128`.
    CompareExchange {
        ty: Type,
        address: Operand,
        expected: Operand,
        new: Operand,
    },
    /// A sequentially consistent fence.
    Fence,
    /// The address of this thread's copy of a thread-local symbol.
    ThreadLocal(SymbolId),

    Call {
        callee: Operand,
        site: CallId,
    },
    /// Initializes the platform's `va_list` at an address.
    VaStart(Operand),
    /// Takes the next argument. A scalar is the result, and an aggregate is copied to `into`.
    VaArg {
        ty: AbiType,
        list: Operand,
        into: Operand,
    },
    /// The address of `size` (an `I64`) new bytes of stack.
    StackAlloc {
        size: Operand,
        align: u32,
    },
    /// A mark, as an `I64`, for `StackRestore`.
    StackSave,
    /// Frees what `StackAlloc` has allocated since the mark.
    StackRestore(Operand),
    /// The address of this frame's record: the caller's frame address, then the return address.
    FrameAddress,
    /// An `I32` that is 1 if calls of this function no longer lead to this body, else 0. It is
    /// only for code that can be reloaded, and is taken to be 0 nearly always.
    IsReplaced,

    /// One instruction of the target, as its back end spells it, used like a function. It may
    /// read and write memory through its arguments.
    Machine {
        encoding: TextId,
        site: CallId,
    },
    Asm(AsmId),
}

/// `base + (index << shift) + offset`. The index is an `I64` or absent, and the shift at most 3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub base: Operand,
    pub index: Operand,
    pub offset: i32,
    pub shift: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Plain,
    /// Happens exactly once, at its full width, even if the result is unused.
    Volatile,
    /// An atomic load that acquires, or an atomic store that releases, of up to 8 bytes.
    AcquireRelease,
    /// An atomic access of up to 8 bytes, sequentially consistent.
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// For scalars. On floats it flips the sign bit.
    Negate,
    /// For scalar integers.
    Not,
    /// For `I32` and `I64`, like the next three. The result has the operand's type, and is the
    /// type's width for zero.
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    ByteSwap,
    /// For scalar floats: clears the sign bit.
    Abs,
    /// For `F32` and `F64`.
    SquareRoot,
}

/// The count of a shift or rotation is an `I32`, taken modulo the width for scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// Signed or floating-point division.
    Div,
    UnsignedDiv,
    Rem,
    UnsignedRem,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Shifts the sign bit in.
    ShiftRight,
    UnsignedShiftRight,
    RotateLeft,
}

/// On integers the first six are signed and the last four unsigned. On floats the first six are
/// false for a NaN, except `NotEqual`, and the last four are true for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Below,
    BelowEqual,
    Above,
    AboveEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// From the low bits that `from` names, which may be narrow, to a wider integer.
    SignExtend,
    ZeroExtend,
    /// From `I64` or `I128` to `I32` or `I64`.
    Truncate,
    /// The integer is an `I32`, `I64` or `I128`, here and in the next three.
    SignedToFloat,
    UnsignedToFloat,
    FloatToSigned,
    FloatToUnsigned,
    FloatToFloat,
    /// Between `I32` and `F32`, or `I64` and `F64`.
    Bits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
}

impl Inst {
    /// Whether control never reaches the next instruction from this one.
    #[inline]
    pub fn ends_flow(&self) -> bool {
        use Inst::*;
        matches!(self, Jump(_) | Switch { .. } | JumpIndirect(_) | Return(_) | Trap)
    }
}

impl Address {
    #[inline]
    pub const fn at(base: Operand) -> Self {
        Self::offset(base, 0)
    }

    #[inline]
    pub const fn offset(base: Operand, offset: i32) -> Self {
        Self { base, index: Operand::NONE, offset, shift: 0 }
    }
}

impl BinaryOp {
    /// Whether the IR has this operation for `ty`. Vectors have those that common processors do
    /// in one instruction, and shift every lane by one count.
    pub fn applies_to(self, ty: Type) -> bool {
        use BinaryOp::*;
        let lane = ty.lane();
        match self {
            _ if ty.is_narrow() => false,
            Add | Sub => true,
            And | Or | Xor => !ty.is_float(),
            Mul | Div if lane.is_float() => true,
            RotateLeft => matches!(ty, Type::I32 | Type::I64),
            _ if ty.is_integer() => true,
            Mul | ShiftRight => matches!(lane, Type::I16 | Type::I32),
            ShiftLeft | UnsignedShiftRight => matches!(lane, Type::I16 | Type::I32 | Type::I64),
            Div | UnsignedDiv | Rem | UnsignedRem => false,
        }
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        use BinaryOp::*;
        matches!(self, ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft)
    }
}

impl Condition {
    /// Whether the IR has this comparison for `ty`. Vectors have the first six, and none for
    /// `I64` lanes.
    pub fn applies_to(self, ty: Type) -> bool {
        let is_plain = (self as u8) < Self::Below as u8;
        !ty.is_narrow() && (!ty.is_vector() || is_plain && ty.lane() != Type::I64)
    }

    /// The condition that holds exactly when this one does not, for operands of type `ty`.
    #[inline]
    pub fn negated(self, ty: Type) -> Self {
        use Condition::*;
        let (integer, float) = match self {
            Equal => (NotEqual, NotEqual),
            NotEqual => (Equal, Equal),
            Less => (GreaterEqual, AboveEqual),
            LessEqual => (Greater, Above),
            Greater => (LessEqual, BelowEqual),
            GreaterEqual => (Less, Below),
            Below => (AboveEqual, GreaterEqual),
            BelowEqual => (Above, Greater),
            Above => (BelowEqual, LessEqual),
            AboveEqual => (Below, Less),
        };
        if ty.is_integer() { integer } else { float }
    }

    /// The same condition with the operands exchanged.
    #[inline]
    pub fn swapped(self) -> Self {
        use Condition::*;
        match self {
            Equal | NotEqual => self,
            Less => Greater,
            LessEqual => GreaterEqual,
            Greater => Less,
            GreaterEqual => LessEqual,
            Below => Above,
            BelowEqual => AboveEqual,
            Above => Below,
            AboveEqual => BelowEqual,
        }
    }

    /// Whether it holds between two integer constants, each sign-extended from its type.
    pub fn holds(self, a: i128, b: i128) -> bool {
        use Condition::*;
        match self {
            Equal => a == b,
            NotEqual => a != b,
            Less => a < b,
            LessEqual => a <= b,
            Below => (a as u128) < b as u128,
            BelowEqual => a as u128 <= b as u128,
            Greater | GreaterEqual | Above | AboveEqual => self.swapped().holds(b, a),
        }
    }
}
