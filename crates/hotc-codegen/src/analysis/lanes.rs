//! Gives variables *lanes*, the bits of a `u64`, and finds which lanes are live at each block.
//!
//! With up to 64 variables each has its own lane. With more, those whose scopes are apart share
//! one, and where more than 64 scopes overlap the least used variables get none.

use hotc_ir::{Function, Inst};

use super::blocks::for_each_target;
use super::{Analysis, Handover, NONE};
use crate::register::Class;

/// Liveness settles in about as many rounds as loops are deep. A tangle of jumps that takes more
/// than this gets a coarse answer.
const MAX_ROUNDS: usize = 12;

impl Analysis {
    pub(super) fn assign_lanes(&mut self, function: &Function) {
        self.handovers.clear();
        // Control can come back from any call, so a variable is only safe in memory of its own.
        if function.calls_returns_twice {
            return;
        }
        if self.variables.len() > u64::BITS as usize {
            return self.share_lanes(function);
        }
        for (variable, lane) in self.variables.iter_mut().zip(0..) {
            if Class::of(variable.ty).is_some() {
                variable.lane = lane;
            }
        }
    }

    fn share_lanes(&mut self, function: &Function) {
        self.weigh_mentions();
        self.order.clear();
        for (variable, index) in self.variables.iter().zip(0..) {
            if variable.weight != 0 && Class::of(variable.ty).is_some() {
                self.order.push(u64::from(variable.scope_start) << 32 | index);
            }
        }
        self.order.sort_unstable();
        self.extend_over_loops(function);

        let mut owners = [NONE; u64::BITS as usize];
        let mut ends = [0; u64::BITS as usize];
        for &key in &self.order {
            let index = key as u32;
            let variable = self.variables[index as usize];
            // A value is written by the instruction before its scope.
            let at = variable.scope_start.saturating_sub(1);
            let lane = match ends.iter().position(|&end| end <= at) {
                Some(free) => free,
                None => {
                    let weight = |lane: &usize| self.variables[owners[*lane] as usize].weight;
                    let lightest = (0..owners.len()).min_by_key(weight).unwrap_or_default();
                    if weight(&lightest) >= variable.weight {
                        continue;
                    }
                    self.variables[owners[lightest] as usize].lane = u8::MAX;
                    lightest
                }
            };
            let previous_owner = owners[lane];
            self.handovers.push(Handover { at, lane: lane as u8, previous_owner, owner: index });
            self.variables[index as usize].lane = lane as u8;
            (owners[lane], ends[lane]) = (index, variable.last_mention + 1);
        }
        self.variables.iter_mut().for_each(|variable| variable.weight = 0);
    }

    /// Finds each variable's weight, and the end of the last block that mentions it.
    fn weigh_mentions(&mut self) {
        let mut start = 0;
        for block in &self.blocks {
            for &mention in &self.mentions[start..block.mentions_end as usize] {
                let variable = &mut self.variables[mention as usize >> 1];
                variable.weight += u64::from(block.frequency);
                variable.last_mention = block.end - 1;
            }
            start = block.mentions_end as usize;
        }
    }

    /// Moves each last mention to the end of the loops around it that start within the scope.
    fn extend_over_loops(&mut self, function: &Function) {
        self.loop_spans.clear();
        let mut blocks = self.blocks.iter().rev().peekable();
        for &key in self.order.iter().rev() {
            let variable = &mut self.variables[key as u32 as usize];
            while let Some(block) = blocks.next_if(|block| block.start >= variable.scope_start) {
                if let Inst::Label(label) = function.insts.as_slice()[block.start as usize]
                    && let Some(last) =
                        self.blocks.get(self.labels[label.0 as usize].loop_end as usize)
                {
                    let mut end = last.end - 1;
                    while let Some(inner) = self.loop_spans.pop_if(|span| span.0 <= end) {
                        end = end.max(inner.1);
                    }
                    self.loop_spans.push((block.start, end));
                }
            }
            let around = self.loop_spans.partition_point(|span| span.0 > variable.last_mention);
            if let Some(span) = self.loop_spans.get(around) {
                variable.last_mention = variable.last_mention.max(span.1);
            }
        }
    }

    /// Finds the lanes that are live into each block, at least those that really are.
    pub(super) fn solve_liveness(&mut self, function: &Function) {
        let ever_read = self.summarize_blocks();
        let insts = function.insts.as_slice();
        for round in 0.. {
            let indirect = self.live_at_taken_labels(function);
            let mut is_settled = true;
            let mut below = 0;
            for index in (0..self.blocks.len()).rev() {
                let block = self.blocks[index];
                let out = self.live_out(function, &insts[block.end as usize - 1], below, indirect);
                below = block.live_in | block.reads | out & !block.writes;
                if let Inst::Label(label) = insts[block.start as usize]
                    && self.labels[label.0 as usize].loop_end != NONE
                {
                    if round >= MAX_ROUNDS {
                        below = ever_read;
                    }
                    is_settled &= below == block.live_in;
                }
                self.blocks[index].live_in = below;
            }
            if is_settled && indirect == self.live_at_taken_labels(function) {
                break;
            }
        }
    }

    /// Fills in what each block reads and writes, and returns the lanes that any block reads.
    fn summarize_blocks(&mut self) -> u64 {
        let mut ever_read = 0;
        let mut start = 0;
        for block in &mut self.blocks {
            let (mut reads, mut writes) = (0, 0);
            for &mention in &self.mentions[start..block.mentions_end as usize] {
                let bit = self.variables[mention as usize >> 1].bit();
                writes |= bit & 0u64.wrapping_sub((mention & 1).into());
                reads |= bit & !writes;
            }
            (block.reads, block.writes) = (reads, writes);
            ever_read |= reads;
            start = block.mentions_end as usize;
        }
        // Entering its scope counts as writing a variable, whether or not it is given a value.
        for variable in &self.variables {
            if variable.bit() & ever_read != 0 && variable.scope_start > 0 {
                let block = self.blocks.partition_point(|block| block.end < variable.scope_start);
                self.blocks[block].writes |= variable.bit();
            }
        }
        ever_read
    }

    /// The lanes that are live after a block's `last` instruction, given those live `below` it
    /// and at the labels that an `indirect` jump reaches.
    #[inline(always)]
    pub(super) fn live_out(
        &self,
        function: &Function,
        last: &Inst,
        below: u64,
        indirect: u64,
    ) -> u64 {
        let at = |label: hotc_ir::Label| self.live_at(label);
        match *last {
            Inst::Branch { target, .. } => below | at(target),
            Inst::Jump(target) => at(target),
            Inst::JumpIndirect(_) => indirect,
            Inst::Return(_) | Inst::Trap => 0,
            _ => {
                let mut live = if last.ends_flow() { 0 } else { below };
                for_each_target(function, last, |target| live |= at(target));
                live
            }
        }
    }

    pub(super) fn live_at_taken_labels(&self, function: &Function) -> u64 {
        function.label_symbols.iter().fold(0, |live, &(label, _)| live | self.live_at(label))
    }

    #[inline]
    fn live_at(&self, label: hotc_ir::Label) -> u64 {
        let block = self.labels[label.0 as usize].block;
        self.blocks.get(block as usize).map_or(0, |block| block.live_in)
    }
}
