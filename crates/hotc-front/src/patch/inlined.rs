//! The bodies that join a patch because of what the whole module has inlined.

use hashbrown::{HashMap, HashSet};
use hotc_ir::SymbolId;

use super::Recall;

/// A function, and another whose body is in it.
pub type Inlined = (SymbolId, SymbolId);

pub struct Inlinings<'a> {
    pairs: &'a [Inlined],
    recall: &'a Recall,
    sites: HashMap<SymbolId, usize>,
}

impl<'a> Inlinings<'a> {
    pub fn new(recall: &'a Recall, pairs: &'a [Inlined]) -> Self {
        let (sites, globals) = (&recall.knowledge.sites, &recall.knowledge.objects.globals);
        let sites = sites.iter().enumerate();
        let sites = sites.filter_map(|(index, site)| Some((globals[site.function].symbol?, index)));
        Self { pairs, recall, sites: sites.collect() }
    }

    /// The bodies that hold a copy of one of these. `None` if one cannot be compiled alone.
    pub fn callers(&self, bodies: &[usize]) -> Option<Vec<usize>> {
        // A function is inlined only into those that come after it.
        let reached =
            self.reach(bodies, self.pairs.iter().map(|&(caller, callee)| (callee, caller)));
        reached.iter().map(|symbol| self.sites.get(symbol).copied()).collect()
    }

    /// The bodies that these hold a copy of, without which a patch would make them slower.
    pub fn callees(&self, bodies: &[usize]) -> Vec<usize> {
        let reached = self.reach(bodies, self.pairs.iter().rev().copied());
        reached.iter().filter_map(|symbol| self.sites.get(symbol).copied()).collect()
    }

    fn reach(&self, bodies: &[usize], edges: impl Iterator<Item = Inlined>) -> HashSet<SymbolId> {
        let (sites, globals) =
            (&self.recall.knowledge.sites, &self.recall.knowledge.objects.globals);
        let mut reached: HashSet<_> =
            bodies.iter().filter_map(|&index| globals[sites[index].function].symbol).collect();
        for (from, to) in edges {
            if reached.contains(&from) {
                reached.insert(to);
            }
        }
        reached
    }
}
