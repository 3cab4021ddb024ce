//! Parameters, arguments and results, described so that any calling convention can place them.

use smallvec::SmallVec;

use crate::{Operand, Slot, Span, Type, Var, index_type};

index_type!(pub ShapeId);

/// The type of an argument or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AbiType {
    #[default]
    Void,
    /// Whoever passes a narrow integer has extended it, and the back end extends it again on
    /// receipt, because foreign code need not have.
    Scalar(Type),
    /// The operand is the object's address, and passing it makes a copy.
    Aggregate(ShapeId),
}

/// What calling conventions need to know of an aggregate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub size: u32,
    pub align: u32,
    /// Every scalar inside, with its offset. Those of a union overlap, those of a packed struct
    /// may be unaligned, and a bit-field is a `U8` for each byte that it touches. `None` for an
    /// aggregate that always travels in memory, as do all above [`Shape::MAX_DESCRIBED`] bytes.
    pub scalars: Option<SmallVec<(u32, Type), 4>>,
    /// A complex number itself, not a struct that holds one.
    pub is_complex: bool,
}

impl Shape {
    /// No convention passes a larger aggregate in registers.
    pub const MAX_DESCRIBED: u32 = 64;
}

/// Where a function finds a parameter on entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Scalar(Type, Var),
    Aggregate(ShapeId, Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub ty: AbiType,
    pub value: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// In [`Function::arguments`](crate::Function::arguments).
    pub arguments: Span,
    /// If the callee may be variadic, how many of the arguments are named parameters.
    pub named_count: Option<u32>,
    pub result: AbiType,
    /// Where an aggregate result goes: an address that the callee cannot otherwise reach. Only
    /// the aggregate's own bytes are written.
    pub result_address: Operand,
}

impl Param {
    #[inline]
    pub fn ty(self) -> AbiType {
        match self {
            Self::Scalar(ty, _) => AbiType::Scalar(ty),
            Self::Aggregate(shape, _) => AbiType::Aggregate(shape),
        }
    }
}
