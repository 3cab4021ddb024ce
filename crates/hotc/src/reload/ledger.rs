//! What a context remembers of its program for the sake of later reloads.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use hotc_ir::Linkage;

use super::flows::Flows;
use super::hooks::HostHook;
use super::inherit::LostFunction;
use super::sites::{Site, Sites};
use super::types::{Importer, Schema, Succession, Type, check_agreement};
use super::version::Renaming;
use crate::compile::{Object, Patch};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Heap;
use crate::link::{Linked, Program};
use crate::os;

pub struct Ledger {
    /// By module.
    pub(crate) schemas: Vec<Arc<Schema>>,
    pub(super) sites: Sites,
    pub(super) flows: Flows,
    /// Objects in the arena that have no name, by address: compound literals and removed constants.
    pub(super) literals: BTreeMap<usize, Literal>,
    /// The types of the functions that were removed, by address.
    pub(super) removed: HashMap<usize, Type>,
    pub(super) hooks: Vec<HostHook>,
    /// The foreign functions that keep no pointer, as the host says.
    pub(super) borrowers: HashSet<Box<str>>,
    pub(super) pause_timeout: Duration,
}

#[derive(Clone)]
pub struct Literal {
    pub module: usize,
    pub ty: Type,
}

/// The facts of one object, apart from its compilation.
pub struct Analysis {
    pub sites: Vec<Site>,
    pub flows: Flows,
}

impl Default for Ledger {
    fn default() -> Self {
        let (schemas, sites, flows, literals, removed, hooks, borrowers) = Default::default();
        let pause_timeout = Duration::from_secs(1);
        Self { schemas, sites, flows, literals, removed, hooks, borrowers, pause_timeout }
    }
}

impl Analysis {
    pub fn with_schema(module: usize, object: &Object) -> (Self, Schema) {
        let mut importer = Importer::new(&object.unit);
        (Self::new(module, object, &mut importer), Schema::new(object, &mut importer))
    }

    fn new(module: usize, object: &Object, importer: &mut Importer) -> Self {
        Self { sites: Site::all_of(module, object, importer), flows: Flows::of(object, importer) }
    }
}

impl Ledger {
    /// Adds modules to the program, and their facts to the ledger.
    pub fn link(&mut self, program: &mut Program, mut objects: Vec<Object>) -> Result<()> {
        let Some(heap) = program.heap.clone() else { return program.add(objects) };
        let first = program.modules.len();
        self.schemas.resize_with(first, Arc::default);
        let analyses = objects.iter().zip(first..).map(|(it, at)| Analysis::with_schema(at, it));
        let (analyses, schemas): (Vec<_>, Vec<_>) = analyses.unzip();
        // Only these can disagree with a newcomer, since nothing that is linked is bound again.
        let imports = schemas.iter().flat_map(|schema| schema.imports.keys());
        let definers: HashSet<_> =
            imports.filter_map(|name| Some(program.globals.get(name)?.module)).collect();
        let old = definers
            .into_iter()
            .map(|at| (&*program.modules[at].object, &*self.schemas[at], false));
        let new = objects.iter().zip(&schemas).map(|(object, schema)| (object, schema, true));
        check_agreement(old.chain(new))?;

        let own = own_allocators(program, objects.iter());
        let mut flows = Vec::new();
        for (object, analysis) in objects.iter_mut().zip(analyses) {
            self.sites.bind(object, analysis.sites, &heap, |name| own.contains(&name));
            flows.push(analysis.flows);
        }
        program.add(objects)?;
        flows.into_iter().for_each(|flows| self.flows.absorb(flows));
        self.schemas.extend(schemas.into_iter().map(Arc::new));
        for (module, linked) in program.modules.iter().enumerate().skip(first) {
            self.add_literals(module, linked);
        }
        Ok(())
    }

    /// Gives functions new bodies. A patch may use types and symbols that its module did not.
    pub fn link_patches(
        &mut self,
        program: &mut Program,
        mut patches: Vec<(usize, Patch)>,
    ) -> Result<()> {
        let heap = program.heap.clone().expect("only a reloadable program is patched");
        let own = own_allocators(program, [].into_iter());
        let (mut flows, mut schemas) = (Vec::new(), Vec::new());
        for (module, Patch { object, .. }) in &mut patches {
            let (analysis, schema) = Analysis::with_schema(*module, object);
            if analysis.sites.iter().any(|site| self.sites.has_new_count(site)) {
                return Err(Error::message(ErrorKind::Refused, "a patch cannot move data"));
            }
            self.sites.bind(object, analysis.sites, &heap, |name| own.contains(&name));
            flows.push(analysis.flows);
            schemas.push((*module, schema));
        }
        let is_news = |(module, schema): &(usize, Schema)| {
            schema.imports.iter().any(|(name, ty)| {
                program.globals.get(name).is_some_and(|definition| definition.module != *module)
                    && self.schemas[*module].imports.get(name) != Some(ty)
            })
        };
        if schemas.iter().any(is_news) {
            let old = program.modules.iter().zip(&self.schemas);
            let old = old.map(|(linked, schema)| (&*linked.object, &**schema, false));
            let new = patches
                .iter()
                .zip(&schemas)
                .map(|((_, it), (_, schema))| (&it.object, schema, true));
            check_agreement(new.chain(old))?;
        }
        program.add_patches(patches)?;
        flows.into_iter().for_each(|flows| self.flows.absorb(flows));
        for (module, schema) in schemas {
            Arc::make_mut(&mut self.schemas[module]).absorb(schema);
            if let Some(patch) = &program.modules[module].patch {
                self.add_literals(module, patch);
            }
        }
        Ok(())
    }

    /// Gives what the ledger holds the types of a new version, and returns the new names.
    pub(super) fn follow(&mut self, successions: &[Succession]) -> Vec<Renaming> {
        for literal in self.literals.values_mut() {
            literal.ty = successions[literal.module].successor(&literal.ty);
        }
        let mut renamed = Vec::new();
        for (module, succession) in successions.iter().enumerate() {
            for (old, new) in succession.renamed.values() {
                self.flows.rename(old.key, new);
                renamed.push((module, old.key, new.key));
            }
        }
        renamed
    }

    pub(super) fn note_removed(&mut self, program: &Program, lost: HashMap<usize, LostFunction>) {
        let removed = lost.into_iter().filter(|(_, lost)| lost.new.is_none());
        self.removed.extend(removed.map(|(address, lost)| (address, lost.old)));
        if !self.removed.is_empty() {
            let homes = program.modules.iter().flat_map(|linked| linked.homes.iter());
            homes.for_each(|home| _ = self.removed.remove(&home.address));
        }
    }

    /// For a restart. Only the host's roots stay registered.
    pub(super) fn forget_state(&mut self, program: &mut Program, heap: &Heap) {
        (self.flows, self.literals) = Default::default();
        self.schemas.iter_mut().for_each(|schema| Arc::make_mut(schema).former.clear());
        heap.forget_blocks();
        heap.registry().regions.retain(|&slot, region| {
            let is_hosts_root =
                region.room.is_none() && self.sites.all()[region.site].origin.is_none();
            if is_hosts_root {
                // SAFETY: the host has promised that a reload may write the slot.
                unsafe { os::pointer_to(slot).cast::<usize>().write_unaligned(0) };
            }
            is_hosts_root
        });
        program.forget_constructors();
    }

    pub(super) fn add_literals(&mut self, module: usize, linked: &Linked) {
        let mut importer = Importer::new(&linked.object.unit);
        for &(symbol, ty) in &linked.object.unit.facts.literals {
            let literal = Literal { module, ty: importer.import(ty) };
            self.literals.insert(linked.homes[symbol].address, literal);
        }
    }
}

/// The allocators of the C library that scripts define for themselves.
pub fn own_allocators<'a>(
    program: &Program,
    arrivals: impl Iterator<Item = &'a Object>,
) -> Vec<&'static str> {
    let mut own: Vec<_> =
        Heap::replaced().filter(|&name| program.globals.contains_key(name)).collect();
    for object in arrivals {
        let external = object
            .definitions()
            .filter(|&(id, _)| object.module.symbols[id].linkage != Linkage::Local);
        own.extend(external.filter_map(|(_, name)| Heap::replaced().find(|&known| known == name)));
    }
    own
}
