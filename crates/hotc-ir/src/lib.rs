//! The intermediate representation that every front end produces and every back end consumes.
//!
//! A [`Function`] is a flat list of [`Inst`]s with labels in it. It stands alone: a back end can
//! compile it on another thread while the [`Module`] around it is still being built.
//!
//! An instruction's result is a *value*, defined once and named by the instruction's [`InstId`].
//! A [`Var`] is a mutable scalar with no address, and a [`Slot`] is memory in the frame. An
//! [`Operand`] names any of these, a constant or a symbol, so reading them takes no instruction.

mod asm;
mod builder;
mod dominance;
mod function;
mod index;
mod inst;
mod module;
mod operand;
mod signature;
pub mod text;
mod types;
mod verify;

pub use asm::{AsmOperand, AsmValue, InlineAsm};
pub use builder::Builder;
pub use function::{AsmId, CallId, Case, Function, InstId, Label, Position, Slot, SlotInfo};
pub use function::{Inlining, SwitchId, SwitchTable, TextId, Var, VarInfo};
pub use index::{Index, Span, Table};
pub use inst::{Access, Address, AtomicOp, BinaryOp, Condition, Conversion, Inst, UnaryOp};
pub use module::{Data, DataRelocation, Definition, Hook, Linkage, Module, Symbol, SymbolId};
pub use module::{Pointee, SymbolKind};
pub use operand::{Operand, OperandKind};
pub use signature::{AbiType, Argument, CallSite, Param, Shape, ShapeId};
pub use types::Type;
pub use verify::{VerifyError, verify};
