//! What a debugger needs to know of each function beyond its positions. Only `-g` gathers it.

use std::path::PathBuf;

use hashbrown::HashMap;
use hotc_ir::{Slot, SymbolId};

use crate::names::Name;
use crate::token::Location;
use crate::types::TypeId;

#[derive(Clone, Default)]
pub struct DebugInfo {
    /// The main file.
    pub file: PathBuf,
    pub functions: HashMap<SymbolId, Function>,
}

#[derive(Clone)]
pub struct Function {
    pub start: Location,
    pub end: Location,
    pub params: Vec<Variable>,
    /// In the order of their starts.
    pub scopes: Vec<Scope>,
}

/// A block that declares variables, from the first of those to its end.
#[derive(Clone)]
pub struct Scope {
    pub start: Location,
    pub end: Location,
    pub variables: Vec<Variable>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    pub ty: TypeId,
    pub location: Location,
    /// `None` if it is kept in a register that the source names.
    pub slot: Option<Slot>,
    /// The slot holds the variable's address.
    pub is_indirect: bool,
    /// Where the length of a variable-length array is.
    pub length: Option<Slot>,
}
