//! From sources to objects: modules with their machine code, not linked yet.
//!
//! Several sources compile side by side, biggest first. A core that is left over takes the
//! preprocessor and the back end of a large source (see [`pipeline`]). Every thread has ended when the objects are returned.

mod again;
mod backend;
mod cores;
mod exposure;
mod files;
mod inputs;
mod pipeline;
mod preludes;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::{panic, thread};

use hotc_codegen::Code;
use hotc_front::{Compilation, Unit};
use hotc_ir::{Function, Linkage, Module, Position, SymbolId};

pub use again::{Outcome, Patch, Recompiled, Scope, Snapshot};
pub use files::{FileSystem, Origin};
pub use inputs::{Inputs, Readings};
#[cfg(feature = "watch")]
pub use {cores::STACK_SIZE, inputs::Reading, inputs::Survey};

use crate::error::{Error, ErrorKind, Result};
use crate::{Diagnostic, Options, Severity, Source};
use backend::Backend;
use cores::Cores;

/// One compiled source.
#[derive(Clone)]
pub struct Object {
    pub module: Module,
    pub code: Code,
    /// Explains the positions in the code.
    pub inlined: hotc_opt::Record,
    /// The types and the source text. Its module and its diagnostics have been taken out.
    pub unit: Arc<Unit>,
    /// The symbols whose address the code may store or hand on. Only if reloadable.
    pub exposed: Vec<SymbolId>,
    /// What it was made from. Only if reloadable.
    pub inputs: Option<Inputs>,
}

/// What a source costs beyond its own bytes, as a guess at its headers.
const BASE_WEIGHT: u64 = 4 << 10;
/// Sources that weigh less than this together are not worth a thread.
const PARALLEL_WEIGHT: u64 = 16 << 10;

/// The objects, in the order of their sources, and the warnings.
pub fn compile_all(
    options: &Options,
    jobs: &[(&Source, FileSystem)],
) -> Result<(Vec<Object>, Vec<Diagnostic>)> {
    let cores = Cores::default();
    let results: Vec<OnceLock<_>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let weight = |(source, files): &(&Source, FileSystem)| match jobs.len() {
        1 => 0,
        _ => BASE_WEIGHT + files.size_of(source),
    };
    let mut order: Vec<_> = jobs.iter().map(weight).zip(0..).collect();
    order.sort_by_key(|&(weight, _)| Reverse(weight));
    let is_heavy = order.iter().map(|&(weight, _)| weight).sum::<u64>() >= PARALLEL_WEIGHT;

    // The calling thread takes the first job, so that it starts at once.
    let next = AtomicUsize::new(1);
    let work = |mut turn: usize| {
        while let Some(&(_, index)) = order.get(turn) {
            let (source, files) = &jobs[index];
            results[index].get_or_init(|| compile(options, source, files, &cores, &mut |_| {}));
            turn = next.fetch_add(1, Relaxed);
        }
        cores.release();
    };
    thread::scope(|scope| {
        let helpers = (1..jobs.len()).take_while(|_| is_heavy);
        let helpers =
            helpers.map_while(|_| cores.spawn(scope, || work(next.fetch_add(1, Relaxed))));
        let helpers: Vec<_> = helpers.collect();
        work(0);
        helpers.into_iter().for_each(join);
    });

    let (mut objects, mut diagnostics, mut told) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (object, messages) in results.into_iter().filter_map(OnceLock::into_inner) {
        objects.extend(object);
        // Each source that includes a header finds its mistakes, and once is enough.
        let key = |it: &Diagnostic| {
            let place = it.place.as_ref().filter(|_| !it.include_trail.is_empty())?;
            Some(format!("{place}: {:?} {}", it.severity, it.message))
        };
        let first = diagnostics.len();
        let is_new = |it: &Diagnostic| key(it).is_none_or(|key| !told.contains(&key));
        diagnostics.extend(messages.into_iter().filter(is_new));
        told.extend(diagnostics[first..].iter().filter_map(key));
    }
    match objects.len() == jobs.len() {
        true => Ok((objects, diagnostics)),
        false => Err(Error::new(ErrorKind::Compile, diagnostics)),
    }
}

/// Compiles one source on this thread, and shows each function as the code generator got it.
pub fn compile_observed(
    options: &Options,
    source: &Source,
    observe: &mut dyn FnMut(&Function),
) -> Result<(Object, Vec<Diagnostic>)> {
    let cores = Cores::limited_to(NonZero::<usize>::MIN);
    match compile(options, source, &FileSystem::new(options), &cores, observe) {
        (Some(object), warnings) => Ok((object, warnings)),
        (None, diagnostics) => Err(Error::new(ErrorKind::Compile, diagnostics)),
    }
}

/// `observe` sees the functions that stay on this thread.
fn compile(
    options: &Options,
    source: &Source,
    files: &FileSystem,
    cores: &Cores,
    observe: &mut dyn FnMut(&Function),
) -> (Option<Object>, Vec<Diagnostic>) {
    let mut attempt = |may_inline| {
        let backend = Backend::new(options, may_inline);
        let (mut unit, backend) =
            pipeline::run(backend, cores, observe, |emit| match files.preludes() {
                Some(preludes) => preludes.compile(source.0.clone(), options, files, emit),
                None => {
                    let compilation =
                        Compilation::new(source.0.clone(), &options.front, files, emit);
                    pipeline::read_ahead(compilation, cores)
                }
            });
        if options.front.has_debug_info {
            unit.debug_info.file = source.name().into();
        }
        assemble(unit, backend, files.inputs(source))
    };
    match attempt(true) {
        (Some(object), _) if object.has_inlined_weak_function() => attempt(false),
        outcome => outcome,
    }
}

fn assemble(
    mut unit: Unit,
    Backend { inliner, code, errors, exposure, .. }: Backend,
    inputs: Option<Inputs>,
) -> (Option<Object>, Vec<Diagnostic>) {
    let (mut diagnostics, inlined) = (std::mem::take(&mut unit.diagnostics), inliner.into_record());
    let module = unit.module.take().filter(|_| errors.is_empty());
    diagnostics.extend(errors.into_iter().map(|error| {
        let position = inlined.innermost(error.position);
        Diagnostic::new(Severity::Error, error.message, &unit.sources, position)
    }));
    let object = module.map(|module| Object {
        module,
        code,
        inlined,
        unit: Arc::new(unit),
        exposed: exposure.map(|exposure| exposure.symbols()).unwrap_or_default(),
        inputs,
    });
    (object, diagnostics)
}

/// Waits until the thread is gone, which the end of its scope does not.
fn join(thread: thread::ScopedJoinHandle<()>) {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
}

impl Object {
    /// A function can be made weak below its definition, when it has been inlined already.
    fn has_inlined_weak_function(&self) -> bool {
        let mut callees =
            self.inlined.pairs.iter().map(|&(_, callee)| &self.module.symbols[callee]);
        callees.any(|callee| callee.linkage == Linkage::Weak)
    }

    pub fn report(&self, severity: Severity, position: Position, message: String) -> Diagnostic {
        Diagnostic::new(severity, message, &self.unit.sources, self.inlined.innermost(position))
    }

    /// A diagnostic at the place where `symbol` is defined, or else first used.
    pub fn report_on(&self, severity: Severity, symbol: SymbolId, message: String) -> Diagnostic {
        self.report(severity, self.module.symbols[symbol].position, message)
    }
}
