//! Which instructions lie on every path to which others.
//!
//! This is Lengauer and Tarjan's algorithm with path compression, written without recursion, so
//! a function of any shape takes O(n log n) time and no stack.

use crate::{Function, Index, Inst, InstId, Label, Table};

const NONE: usize = usize::MAX;

pub struct Dominance {
    block_of: Table<InstId, usize>,
    /// For each reachable block, the preorder numbers of its subtree in the dominator tree.
    subtree: Vec<Option<(usize, usize)>>,
}

impl Function {
    /// Calls `visit` with each label that `inst` names as a place to jump to.
    #[inline]
    pub fn for_each_target(&self, inst: &Inst, mut visit: impl FnMut(Label)) {
        match *inst {
            Inst::Jump(target) | Inst::Branch { target, .. } => visit(target),
            Inst::Switch { table, .. } => {
                self.cases_of(table).iter().for_each(|case| visit(case.target));
                visit(self.switches[table].default);
            }
            Inst::Asm(asm) => self.asms[asm].labels.iter().for_each(|&(_, label)| visit(label)),
            _ => {}
        }
    }
}

impl Dominance {
    /// `places` says where each label is. Every label that is jumped to must have a place.
    pub fn new(function: &Function, places: &Table<Label, Option<InstId>>) -> Self {
        let mut block_of = Table::<InstId, usize>::default();
        let mut edges = Vec::new();
        let (mut block, mut has_jumped, mut falls_through) = (0, false, true);
        for inst in function.insts.iter() {
            if has_jumped || !falls_through || matches!(inst, Inst::Label(_)) {
                edges.extend(falls_through.then_some((block, block + 1)));
                block += 1;
            }
            block_of.push(block);
            (has_jumped, falls_through) = (false, !inst.ends_flow());
            function.for_each_target(inst, |_| has_jumped = true);
        }

        // All indirect jumps go through one extra block, which keeps the edges linear.
        let dispatch = block + 1;
        let edge = |from, label| places[label].map(|place: InstId| (from, block_of[place]));
        edges.extend(function.label_symbols.iter().filter_map(|&(to, _)| edge(dispatch, to)));
        for (id, inst) in function.insts.entries() {
            function.for_each_target(inst, |label| edges.extend(edge(block_of[id], label)));
            if let Inst::JumpIndirect(_) = inst {
                edges.push((block_of[id], dispatch));
            }
        }
        Self { block_of, subtree: dominator_subtrees(dispatch + 1, edges) }
    }

    /// Whether every path from the entry to `later` passes `earlier` first.
    pub fn dominates(&self, earlier: InstId, later: InstId) -> bool {
        let (above, below) = (self.block_of[earlier], self.block_of[later]);
        match (self.subtree[above], self.subtree[below]) {
            _ if above == below => earlier.index() < later.index(),
            (Some((start, end)), Some((inner, _))) => (start..end).contains(&inner),
            (_, reached) => reached.is_none(),
        }
    }
}

fn dominator_subtrees(count: usize, mut edges: Vec<(usize, usize)>) -> Vec<Option<(usize, usize)>> {
    edges.sort_unstable();
    let mut number = vec![NONE; count];
    let mut parent = Vec::new();
    let mut pending = vec![(0, 0)];
    while let Some((block, from)) = pending.pop() {
        if number[block] == NONE {
            number[block] = parent.len();
            parent.push(from);
            pending.extend(leaving(&edges, block).map(|to| (to, number[block])));
        }
    }

    // From here on a block goes by its depth-first number.
    edges.retain(|&(from, _)| number[from] != NONE);
    edges.iter_mut().for_each(|edge| *edge = (number[edge.1], number[edge.0]));
    edges.sort_unstable();
    let dominator = immediate_dominators(&parent, &edges);

    let mut size = vec![1; parent.len()];
    (1..parent.len()).rev().for_each(|block| size[dominator[block]] += size[block]);
    let (mut start, mut next_child) = (vec![0; parent.len()], vec![1; parent.len()]);
    for block in 1..parent.len() {
        start[block] = next_child[dominator[block]];
        next_child[dominator[block]] += size[block];
        next_child[block] = start[block] + 1;
    }
    number.iter().map(|&n| (n != NONE).then(|| (start[n], start[n] + size[n]))).collect()
}

/// The other ends of those of the sorted `edges` that start at `block`.
fn leaving(edges: &[(usize, usize)], block: usize) -> impl Iterator<Item = usize> {
    let start = edges.partition_point(|edge| edge.0 < block);
    edges[start..].iter().take_while(move |edge| edge.0 == block).map(|edge| edge.1)
}

fn immediate_dominators(parent: &[usize], reversed_edges: &[(usize, usize)]) -> Vec<usize> {
    let count = parent.len();
    let mut semi: Vec<usize> = (0..count).collect();
    let mut forest = Forest { ancestor: vec![NONE; count], best: semi.clone(), path: Vec::new() };
    let mut dominator = vec![0; count];
    let (mut bucket, mut next_in_bucket) = (vec![NONE; count], vec![NONE; count]);
    for block in (1..count).rev() {
        for predecessor in leaving(reversed_edges, block) {
            semi[block] = semi[block].min(semi[forest.lowest(predecessor, &semi)]);
        }
        next_in_bucket[block] = std::mem::replace(&mut bucket[semi[block]], block);
        forest.ancestor[block] = parent[block];
        let mut waiting = std::mem::replace(&mut bucket[parent[block]], NONE);
        while waiting != NONE {
            let lowest = forest.lowest(waiting, &semi);
            dominator[waiting] = if semi[lowest] < semi[waiting] { lowest } else { parent[block] };
            waiting = next_in_bucket[waiting];
        }
    }
    for block in 1..count {
        if dominator[block] != semi[block] {
            dominator[block] = dominator[dominator[block]];
        }
    }
    dominator
}

/// The part of the depth-first tree that has been handled so far.
struct Forest {
    ancestor: Vec<usize>,
    best: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The block with the lowest semidominator between `block` and the root of its tree.
    fn lowest(&mut self, block: usize, semi: &[usize]) -> usize {
        let mut step = block;
        while self.ancestor[step] != NONE && self.ancestor[self.ancestor[step]] != NONE {
            self.path.push(step);
            step = self.ancestor[step];
        }
        while let Some(step) = self.path.pop() {
            let above = self.ancestor[step];
            if semi[self.best[above]] < semi[self.best[step]] {
                self.best[step] = self.best[above];
            }
            self.ancestor[step] = self.ancestor[above];
        }
        self.best[block]
    }
}
