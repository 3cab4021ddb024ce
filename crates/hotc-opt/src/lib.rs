//! Passes that turn IR into better IR.
//!
//! An [`Inliner`] runs on every function on its way to the quick tier, so it is on the start-up
//! path of every program. Each of its passes first makes a cheap scan, and only if that finds
//! work does it copy the function, once, in order.

mod body;
mod flow;
mod fold;
mod guard;
mod inline;
mod layout;
mod record;
mod rewrite;
mod splice;
mod split;

use hotc_ir::Function;

pub use record::Record;

/// Which functions may replace calls to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// All that allow it and are small enough.
    Everything,
    /// The same, in code that can be reloaded. Whoever replaces a function must also replace those
    /// that have inlined it. Their running frames then go back to real calls.
    Guarded,
    /// Only intrinsics.
    IntrinsicsOnly,
}

/// Inlines small functions into those that come after them, and moves small aggregates out of
/// memory. It serves one module, and keeps its working memory from one function to the next.
pub struct Inliner {
    calls: inline::Calls,
    splitter: split::Splitter,
    rewriter: rewrite::Rewriter,
}

impl Inliner {
    pub fn new(policy: Policy) -> Self {
        Self {
            calls: inline::Calls::new(policy),
            splitter: split::Splitter::default(),
            rewriter: rewrite::Rewriter::default(),
        }
    }

    /// Improves the module's next function, and remembers it if later ones may inline it.
    pub fn run(&mut self, function: &mut Function) {
        self.calls.inline(function, &mut self.rewriter);
        self.splitter.split(function, &mut self.rewriter);
        self.calls.remember(function);
    }

    pub fn into_record(self) -> Record {
        self.calls.record
    }
}
