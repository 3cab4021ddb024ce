//! A reload in two calls: one that compiles on any thread, and one that switches over.

use std::fmt;

use crate::compile::{Recompiled, Scope, Snapshot};
use crate::{Context, Options, Reload, Result, Source};

/// A reload that has yet to be compiled. It does not borrow its [`Context`], so it can be
/// [prepared](Self::prepare) on any thread while the program goes on.
///
/// ```
/// use hotc::{Context, Source};
///
/// let mut context = Context::new();
/// context.compile_str("game.c", "int score(void) { return 1; }")?;
/// let score: extern "C" fn() -> i32 = unsafe { context.function("score")? };
///
/// let reloader = context.reloader().replace(Source::text("game.c", "int score(void) { return 2; }"));
/// let prepared = std::thread::spawn(|| reloader.prepare()).join().unwrap()?;
/// assert_eq!(score(), 1);
/// context.commit(prepared)?;
/// assert_eq!(score(), 2);
/// # Ok::<(), hotc::Error>(())
/// ```
#[must_use]
pub struct Reloader {
    snapshot: Snapshot,
    options: Options,
    replacements: Vec<Source>,
    scope: Scope,
}

/// A reload that is compiled, and waits for [`Context::commit`].
#[must_use]
pub struct Prepared {
    reloader: Reloader,
    recompiled: Recompiled,
}

impl Reloader {
    /// Gives new text to the source that was compiled under the same name.
    pub fn replace(mut self, source: Source) -> Self {
        self.replacements.retain(|earlier| earlier.name() != source.name());
        self.replacements.push(source);
        self
    }

    /// Makes it a [restart](Context::restart).
    pub fn restart(self) -> Self {
        Self { scope: Scope::Everything, ..self }
    }

    /// Compiles what has changed.
    pub fn prepare(self) -> Result<Prepared> {
        self.options.require_reloadable()?;
        let Self { snapshot, options, replacements, scope } = &self;
        let recompiled = snapshot.recompile(options, replacements, *scope, &mut Vec::new())?;
        Ok(Prepared { reloader: self, recompiled })
    }
}

impl Context {
    /// Begins a reload of every source whose file or headers have changed.
    pub fn reloader(&self) -> Reloader {
        let (snapshot, options) = (Snapshot::of(&self.program), self.options.clone());
        Reloader { snapshot, options, replacements: Vec::new(), scope: Scope::Bodies }
    }

    /// Finishes a reload as [`Context::reload`] does. If the program has been changed since the
    /// [`Reloader`] was made, its sources are compiled once more.
    pub fn commit(&mut self, prepared: Prepared) -> Result<Reload> {
        let Prepared { reloader: Reloader { snapshot, replacements, mut scope, .. }, recompiled } =
            prepared;
        if snapshot.is_of(&self.program) {
            match self.commit_recompiled(recompiled)? {
                Some(report) => return Ok(report),
                None => scope = Scope::Modules,
            }
        }
        self.commit(Reloader { replacements, scope, ..self.reloader() }.prepare()?)
    }

    /// Compiles all sources again and starts the program's state afresh. This is the way on after
    /// an edit that no reload can follow. No script code may be running.
    ///
    /// Every variable takes its initializer's value, the constructors run again, and the host's
    /// roots become null. Functions keep their addresses. Heap blocks and regions are forgotten,
    /// and not freed, so take back any callback that was handed one.
    pub fn restart(&mut self) -> Result<Reload> {
        self.commit(self.reloader().restart().prepare()?)
    }
}

impl fmt::Debug for Reloader {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Reloader").finish_non_exhaustive()
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sources = &self.recompiled.sources;
        formatter.debug_struct("Prepared").field("sources", sources).finish_non_exhaustive()
    }
}
