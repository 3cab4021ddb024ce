//! Compiles what has changed. This needs only a snapshot of the program, so it can run on any
//! thread.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;
use hotc_ir::{DataRelocation, Definition, Pointee, Symbol, SymbolId};

use super::backend::Backend;
use super::inputs::{Edit, Inputs, Readings, Survey};
use super::{Cores, pipeline};
use super::{Object, assemble, compile_all};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::link::Program;
use crate::{Diagnostic, Options, Source};

/// The modules of a program that were compiled from source.
pub struct Snapshot(Vec<Version>);

struct Version {
    module: usize,
    whole: Arc<Object>,
    /// Its patch, or else the whole again.
    latest: Arc<Object>,
}

/// How much is compiled again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The bodies that have changed, if nothing else has.
    Bodies,
    Modules,
    /// Every module, for a restart.
    Everything,
}

pub struct Recompiled {
    pub scope: Scope,
    /// The sources that have changed.
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    pub outcome: Outcome,
}

/// Each object comes with the place of the module that it is for.
pub enum Outcome {
    Unchanged,
    Patches(Vec<(usize, Patch)>),
    Modules(Vec<(usize, Object)>),
}

/// New bodies for some of a module's functions. It replaces the module's earlier patch.
pub struct Patch {
    pub object: Object,
    /// Its symbols that stand for one of the module's, each with that one.
    pub shared: Vec<(SymbolId, SymbolId)>,
    /// The module's function whose text has changed.
    pub edited: SymbolId,
}

impl Snapshot {
    pub fn of(program: &Program) -> Self {
        let versions = versions(program).map(|(module, whole, latest)| Version {
            module,
            whole: whole.clone(),
            latest: latest.clone(),
        });
        Self(versions.collect())
    }

    /// Compiles the modules whose files have changed, and those that `replacements` name. What a
    /// whole compilation reads is added to `readings`, even if it fails.
    pub fn recompile(
        &self,
        options: &Options,
        replacements: &[Source],
        scope: Scope,
        readings: &mut Readings,
    ) -> Result<Recompiled> {
        catch_panic(|| {
            let mut survey = Survey::default();
            let changed = self.changed(replacements, scope, &mut survey)?;
            let sources = changed.iter().map(|(old, _)| old.inputs().source.name().into());
            let finish = |outcome, warnings| {
                Ok(Recompiled { scope, sources: sources.collect(), warnings, outcome })
            };
            if changed.is_empty() {
                return finish(Outcome::Unchanged, Vec::new());
            }
            let patch = |&(old, new): &(&Version, _)| {
                Some((old.module, old.patch(options, survey.only_edit(old.inputs(), new)?)?))
            };
            // A debugger could not follow the lines that a patch moves.
            if scope == Scope::Bodies
                && !options.front.has_debug_info
                && let Some(patches) = changed.iter().map(patch).collect()
            {
                return finish(Outcome::Patches(patches), Vec::new());
            }
            let jobs = changed.iter().map(|&(old, new)| {
                (new.unwrap_or(&old.inputs().source), old.inputs().file_system())
            });
            let jobs: Vec<_> = jobs.collect();
            let compiled = compile_all(options, &jobs);
            readings.extend(jobs.iter().flat_map(|(_, files)| files.readings()));
            let (objects, warnings) = compiled?;
            let modules = changed.iter().map(|(old, _)| old.module).zip(objects);
            finish(Outcome::Modules(modules.collect()), warnings)
        })
    }

    /// The modules to compile again, each with the text that replaces its source, if any.
    fn changed<'a>(
        &'a self,
        replacements: &'a [Source],
        scope: Scope,
        survey: &mut Survey,
    ) -> Result<Vec<(&'a Version, Option<&'a Source>)>> {
        let find = |new: &'a Source| {
            let found = self.0.iter().rfind(|old| old.inputs().source.name() == new.name());
            let missing = || format!("no source named '{}' was compiled", new.name().display());
            let found = found.ok_or_else(|| Error::message(ErrorKind::NotFound, missing()));
            found.map(|old| (old.module, new))
        };
        let replaced: HashMap<_, _> = replacements.iter().map(find).collect::<Result<_>>()?;
        let all = self.0.iter().map(|old| (old, replaced.get(&old.module).copied()));
        let is_due = |(old, new): &(&Version, Option<_>)| {
            scope == Scope::Everything || new.is_some() || survey.has_changed(old.inputs())
        };
        Ok(all.filter(is_due).collect())
    }

    pub fn is_of(&self, program: &Program) -> bool {
        let own = self.0.iter().map(|version| (version.module, Arc::as_ptr(&version.latest)));
        own.eq(versions(program).map(|(module, _, latest)| (module, Arc::as_ptr(latest))))
    }

    #[cfg(feature = "watch")]
    pub fn readings(&self) -> Readings {
        self.0.iter().flat_map(|version| version.inputs().readings.iter().cloned()).collect()
    }
}

fn versions(program: &Program) -> impl Iterator<Item = (usize, &Arc<Object>, &Arc<Object>)> {
    let modules = program.modules.iter().enumerate();
    modules.filter(|(_, linked)| linked.object.inputs.is_some()).map(|(module, linked)| {
        (module, &linked.object, &linked.patch.as_deref().unwrap_or(linked).object)
    })
}

impl Version {
    fn inputs(&self) -> &Inputs {
        self.latest.inputs.as_ref().expect("a snapshot has only modules with inputs")
    }

    fn patch(&self, options: &Options, Edit { name, bytes, inputs }: Edit) -> Option<Patch> {
        let (whole, files) = (&*self.whole, inputs.file_system());
        let (patch, backend) =
            pipeline::run(Backend::new(options, true), &Cores::default(), &mut |_| {}, |emit| {
                let (module, revision) =
                    ((&whole.module, &whole.inlined.pairs[..]), &inputs.revision);
                whole.unit.patch(module, revision, (&name, bytes), &options.front, &files, emit)
            });
        let hotc_front::patch::Patch { unit, shared, edited, revision } = patch?;
        let object = assemble(unit, backend, Some(Inputs { revision, ..inputs })).0?;
        let patch = Patch { object, shared, edited };
        (!patch.has_lasting_addresses(whole) && !whole.resets_literals()).then_some(patch)
    }
}

impl Patch {
    /// The module's functions that it replaces.
    pub fn replaced(&self) -> impl Iterator<Item = SymbolId> {
        let symbols = &self.object.module.symbols;
        let defined =
            self.shared.iter().filter(|&&(own, _)| symbols[own].definition == Definition::Code);
        defined.map(|&(_, original)| original)
    }

    /// Whether the program could keep an address that is good for one body alone: that of a label,
    /// or of a function that only the patch has. A whole reload looks after those.
    fn has_lasting_addresses(&self, whole: &Object) -> bool {
        let Object { module, code, exposed, .. } = &self.object;
        let is_private = |&symbol: &SymbolId| {
            module.symbols[symbol].definition == Definition::Code
                && self.shared.iter().all(|&(own, _)| own != symbol)
        };
        let functions = &whole.code.functions;
        let mut labelled = whole.code.labels.iter().map(|label| {
            functions[functions.partition_point(|it| it.offset <= label.offset) - 1].symbol
        });
        !code.labels.is_empty()
            || exposed.iter().any(is_private)
            || labelled.any(|function| self.replaced().any(|replaced| replaced == function))
    }
}

impl Object {
    /// Whether a `hotswap` variable points to a mutable literal, which a reload must make anew.
    fn resets_literals(&self) -> bool {
        let module = &self.module;
        let is_mutable_literal = |relocation: &DataRelocation| {
            let Pointee::Symbol(to) = relocation.pointee else { return false };
            let Symbol { name, definition, .. } = module.symbols[to];
            name.len == 0 && matches!(definition, Definition::Data(data) if !data.is_constant)
        };
        module.symbols.entries().any(|(id, symbol)| {
            let Definition::Data(data) = symbol.definition else { return false };
            data.relocations.of(&module.relocations).iter().any(is_mutable_literal)
                && self.unit.facts.is_hotswap(id)
        })
    }
}
