//! What a host can impose on a compilation: that it stop now, and that it stay within some memory.
//!
//! A library cannot replace the allocator, so memory is reckoned from the lengths of the tables
//! that grow with the input, with weights that err on the high side. That is done for each batch of
//! tokens, each directive and every few thousand steps of macro expansion, and before the steps
//! that make much from little. Passing a limit is a fatal error like any other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::check::Checker;
use crate::diagnostic::Diagnostic;
use crate::token::{Location, Token, TokenKind};

#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub is_cancelled: Option<Arc<AtomicBool>>,
    /// In bytes.
    pub memory: Option<usize>,
}

/// The limit that ended a compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Cancelled,
    Memory,
}

/// What the preprocessor cannot see in its own tables.
#[derive(Default)]
pub struct Charges {
    /// Declarations, types, data and machine code.
    lasting: usize,
    /// The largest function so far, and its IR. Their buffers are reused.
    function: usize,
}

/// What a token can leave behind in types, symbols and code.
const BYTES_PER_TOKEN: usize = 96;
/// What a node of the tree can take, with the IR and the back end's tables for it.
const BYTES_PER_NODE: usize = 384;
/// A byte of data stands in an image and in the module, and each grows by doubling.
const COPIES_OF_DATA: usize = 4;

impl Limits {
    #[inline]
    pub(crate) fn are_set(&self) -> bool {
        self.is_cancelled.is_some() || self.memory.is_some()
    }

    pub(crate) fn excess(&self, memory: usize) -> Option<Excess> {
        if self.is_cancelled.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            return Some(Excess::Cancelled);
        }
        self.memory.is_some_and(|limit| memory > limit).then_some(Excess::Memory)
    }
}

impl Excess {
    pub fn message(self) -> &'static str {
        match self {
            Self::Cancelled => "the compilation was cancelled",
            Self::Memory => "the compilation would pass its memory limit",
        }
    }

    /// The one that a diagnostic reports.
    pub fn of(diagnostic: &Diagnostic) -> Option<Self> {
        let is_reported = |excess: &Self| diagnostic.message.ends_with(excess.message());
        [Self::Cancelled, Self::Memory].into_iter().find(is_reported)
    }
}

impl Charges {
    pub(crate) fn total(&self) -> usize {
        self.lasting.saturating_add(self.function)
    }
}

impl Checker<'_> {
    /// Accounts for a batch of tokens, and for what those before it have built.
    #[inline]
    pub(crate) fn charge_tokens(&mut self, tokens: &[Token]) {
        if !self.options.limits.are_set() {
            return;
        }
        let tree = &self.tree;
        let nodes = tree.exprs.len() + tree.stmts.len() + tree.parts.len() + tree.locals.len();
        self.input.charges.function = self.input.charges.function.max(nodes * BYTES_PER_NODE);
        // A static initializer leaves only its data, but the pieces of a string pile up first.
        let is_kept =
            |token: &&Token| !self.in_static_initializer || token.kind == TokenKind::String;
        self.charge(tokens.iter().filter(is_kept).count() * BYTES_PER_TOKEN, tokens[0].location);
    }

    /// Asks before `bytes` more are taken for good. False is past a limit.
    #[inline]
    fn charge(&mut self, bytes: usize, at: Location) -> bool {
        self.input.charges.lasting = self.input.charges.lasting.saturating_add(bytes);
        self.input.is_within_limits(0, at)
    }

    /// Asks before string tokens become a literal whose characters have this size.
    #[inline]
    pub(crate) fn charge_string(&mut self, pieces: &[Token], unit: u64) -> bool {
        let lengths = pieces.iter().map(|piece| self.input.names.bytes(piece.name()).len());
        !self.options.limits.are_set()
            || self
                .charge(lengths.sum::<usize>() * unit as usize * COPIES_OF_DATA, pieces[0].location)
    }

    /// Asks before an initializer grows by `bytes` of data and `parts` addresses or stores.
    #[inline]
    pub(crate) fn charge_initializer(&mut self, bytes: u64, parts: usize, at: Location) -> bool {
        self.charge(bytes as usize * COPIES_OF_DATA + parts * BYTES_PER_NODE, at)
    }
}

/// The most that a table takes before it is looked at again: it is copied when it doubles.
pub(crate) fn weight<T>(table: &[T]) -> usize {
    3 * size_of_val(table)
}
