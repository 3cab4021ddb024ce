//! The C front end: source in, IR and diagnostics out.
//!
//! The preprocessor streams tokens to the parser, which has the checker build a typed tree of one
//! function at a time. That is lowered to IR and handed on, and its memory is used for the next.

mod attribute;
mod builtin;
mod check;
mod compilation;
pub mod debug_info;
pub mod diagnostic;
pub mod facts;
mod fold;
pub mod keyword;
mod lexer;
pub mod limits;
pub mod literal;
mod lower;
pub mod names;
mod objects;
pub mod options;
mod parameters;
mod parse;
pub mod patch;
pub mod prelude;
pub mod preprocess;
pub mod source;
mod stack;
pub mod token;
mod tree;
pub mod types;

use hotc_ir::{Function, Module, SymbolId, Table};

pub use compilation::Compilation;
pub use preprocess::preprocess_to_text;

use diagnostic::Diagnostic;
use names::Names;
use options::Options;
use source::{Files, Source, SourceMap};
use types::{TypeId, Types};

/// All that is known of a compiled file, apart from its code.
pub struct Unit {
    /// `None` if there were errors, in which case the functions are worthless too.
    pub module: Option<Module>,
    pub diagnostics: Vec<Diagnostic>,
    /// Explains the positions in the IR.
    pub sources: SourceMap,
    pub names: Names,
    pub types: Types,
    /// Literals and labels have none.
    pub symbol_types: Table<SymbolId, Option<TypeId>>,
    pub parameter_names: parameters::ParameterNames,
    /// Empty unless the unit is reloadable.
    pub facts: facts::Facts,
    /// Empty without `-g`.
    pub debug_info: debug_info::DebugInfo,
    /// The table that tells the code by how many lines a patch has moved it.
    pub line_shifts: Option<SymbolId>,
    recall: Option<patch::Recall>,
}

/// Compiles one translation unit.
///
/// Each function goes to `emit` as soon as it is done, an inline one before its first caller.
/// `emit` can keep it by swapping in one whose memory may be reused.
pub fn compile(
    source: Source,
    options: &Options,
    files: &dyn Files,
    emit: &mut dyn FnMut(&mut Function),
) -> Unit {
    Compilation::new(source, options, files, emit).finish()
}
