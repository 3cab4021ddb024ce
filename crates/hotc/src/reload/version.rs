//! The types of a program before and after a reload, and which of them change.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::conversion::Conversions;
use super::hooks::Hook;
use super::ledger::{Analysis, Ledger};
use super::pairing::{self, Pairs};
use super::types::{Key, Schema, Succession, Type, check_agreement};
use crate::compile::Object;
use crate::error::Result;
use crate::link::Program;

/// By module. One that is not reloaded has the same schema in both.
pub struct Version {
    pub before: Vec<Arc<Schema>>,
    pub after: Vec<Arc<Schema>>,
}

/// A module, and the old and the new name of one of its records.
pub type Renaming = (usize, Key, Key);

impl Version {
    /// Also returns the facts of each object. Fails if the files disagree about a type.
    pub fn new(
        program: &Program,
        ledger: &Ledger,
        objects: &[(usize, Object)],
    ) -> Result<(Self, Vec<Analysis>)> {
        let mut before = ledger.schemas.clone();
        before.resize_with(program.modules.len(), Arc::default);
        let (mut after, mut analyses) = (before.clone(), Vec::new());
        let mut parties: Vec<_> =
            program.modules.iter().map(|linked| (&*linked.object, false)).collect();
        for (module, object) in objects {
            let (analysis, mut schema) = Analysis::with_schema(*module, object);
            schema.remember(&before[*module]);
            (after[*module], parties[*module]) = (Arc::new(schema), (object, true));
            analyses.push(analysis);
        }
        check_agreement(
            parties.into_iter().zip(&after).map(|((object, is_new), it)| (object, &**it, is_new)),
        )?;
        Ok((Self { before, after }, analyses))
    }

    pub fn pair(
        &self,
        program: &Program,
        objects: &[(usize, Object)],
        restarts: bool,
    ) -> Result<Vec<Pairs>> {
        let mut pairs = pairing::pair(program, objects);
        for (&(module, ref object), pairs) in objects.iter().zip(&mut pairs).filter(|_| !restarts) {
            let old = (&*program.modules[module].object, &*self.before[module]);
            pairing::pair_namesakes(module, old, (object, &self.after[module]), pairs)?;
        }
        Ok(pairs)
    }

    /// Where two apply, the later one counts.
    pub fn hooks(&self, ledger: &Ledger, objects: &[(usize, Object)]) -> Result<Vec<Hook>> {
        let find = |hook| {
            self.after.iter().enumerate().find_map(|(at, schema)| Hook::of_host(hook, at, schema))
        };
        let mut hooks: Vec<_> = ledger.hooks.iter().filter_map(find).collect();
        for (module, object) in objects {
            hooks.extend(Hook::all_in(*module, object, &self.after[*module])?);
        }
        Ok(hooks)
    }

    pub fn successions(
        &self,
        ledger: &Ledger,
        objects: &[(usize, Object)],
        pairs: &[Pairs],
        analyses: &[Analysis],
    ) -> Vec<Succession<'_>> {
        let mut successions: Vec<_> =
            self.before.iter().map(|it| Succession::unchanged(it)).collect();
        for ((&(module, _), pairs), analysis) in objects.iter().zip(pairs).zip(analyses) {
            let (before, after) = (&*self.before[module], &*self.after[module]);
            let symbols = pairs.iter().filter_map(|&(new, old)| {
                Some((self.before[old?.module].symbol(old?.symbol)?, after.symbol(new)?))
            });
            let allocated: HashMap<_, _> =
                analysis.sites.iter().map(|site| (site.origin, &site.ty)).collect();
            let old_sites = ledger.sites.all().iter().filter(|site| site.module == module);
            let sites = old_sites.filter_map(|site| {
                Some((site.ty.as_ref()?, allocated.get(&site.origin)?.as_ref()?))
            });
            let both = sites.chain(symbols).filter(|(old, new)| old != new);
            successions[module] = Succession::new(
                before,
                after,
                both.map(|(old, new)| (old.clone(), new.clone())).collect(),
            );
        }
        successions
    }

    pub fn into_schemas(mut self, renamed: Vec<Renaming>) -> Vec<Arc<Schema>> {
        for (module, old, new) in renamed {
            Arc::make_mut(&mut self.after[module]).rename(old, new);
        }
        self.after
    }
}

/// The old structs and unions whose bytes would be misread. An enum counts only if it is the type
/// of something, since many are just lists of constants.
pub fn changed_types(ledger: &Ledger, conversions: &mut Conversions) -> HashMap<Key, Type> {
    let mut changed = HashMap::new();
    for module in 0..conversions.successions.len() {
        let Succession { before, .. } = conversions.successions[module];
        if !conversions.successions[module].is_reloaded() {
            continue;
        }
        let renamed = conversions.successions[module].renamed.values().map(|(old, _)| old.clone());
        let named = before.records.values().chain(before.former.values()).chain(&before.enums);
        let candidates: Vec<_> = named.cloned().chain(renamed).collect();
        let mut stored = None;
        for old in candidates {
            let new = conversions.successions[module].successor(&old);
            if conversions.is_same(module, &old, &new) {
                continue;
            }
            let all_stored = || {
                let sites = ledger.sites.all().iter().filter_map(|site| site.ty.as_ref());
                let types =
                    before.symbols.iter().flatten().chain(before.records.values()).chain(sites);
                let closure = Schema::closure(&[], types.chain(ledger.flows.views.values()));
                closure.iter().map(|ty| ty.key).collect::<HashSet<_>>()
            };
            if old.is_record() || stored.get_or_insert_with(all_stored).contains(&old.key) {
                changed.insert(old.key, old);
            }
        }
    }
    changed
}
