//! What the order of a function's labels and jumps tells about its control flow.

use std::ops::RangeInclusive;

use hotc_ir::{Function, Inst, InstId, Label, OperandKind, Table};

/// How many labels [`Flow::is_only_entry`] looks at before it gives up.
const LABELS_EXAMINED: usize = 64;

#[derive(Default)]
pub struct Flow {
    labels: Table<Label, Jumps>,
    /// The placed labels, in order.
    placed: Vec<Label>,
    /// The stretches that backward jumps span, merged where they overlap, in order.
    loops: Vec<RangeInclusive<InstId>>,
}

/// Where a label is, and the first and last instructions that jump to it.
#[derive(Clone, Copy)]
struct Jumps {
    place: InstId,
    first: InstId,
    last: InstId,
}

impl Flow {
    pub fn analyze(&mut self, function: &Function) {
        let nowhere = InstId(u32::MAX);
        let unused = Jumps { place: nowhere, first: nowhere, last: InstId(0) };
        self.labels.clear();
        self.labels.resize(function.label_count as usize, unused);
        self.placed.clear();
        self.loops.clear();
        for (id, inst) in function.insts.entries() {
            if let Inst::Label(label) = *inst {
                self.labels[label].place = id;
                self.placed.push(label);
            }
            function.for_each_target(inst, |label| self.note_jump(id, label));
        }
        // A label whose address is taken counts as a target of both ends of the function.
        for &(label, _) in &function.label_symbols {
            self.labels[label].first = InstId(0);
            self.note_jump(function.insts.next_id(), label);
        }
    }

    #[inline]
    fn note_jump(&mut self, from: InstId, label: Label) {
        let jumps = &mut self.labels[label];
        (jumps.first, jumps.last) = (jumps.first.min(from), from);
        let mut start = jumps.place;
        if start < from {
            while let Some(inner) = self.loops.pop_if(|last| *last.end() >= start) {
                start = start.min(*inner.start());
            }
            self.loops.push(start..=from);
        }
    }

    /// Whether something below the label jumps to it.
    #[inline]
    pub fn is_loop_head(&self, label: Label) -> bool {
        self.labels[label].last > self.labels[label].place
    }

    pub fn first_jump_to(&self, label: Label) -> InstId {
        self.labels[label].first
    }

    /// The highest place that control can get back to from `inst`, if it is in a loop.
    pub fn loop_start(&self, inst: InstId) -> Option<InstId> {
        let around = self.loops.get(self.loops.partition_point(|range| *range.end() < inst))?;
        around.contains(&inst).then_some(*around.start())
    }

    /// Whether control is known to pass `first` on every way from above it into `first..=last`.
    pub fn is_only_entry(&self, first: InstId, mut last: InstId) -> bool {
        let below = self.placed.partition_point(|&label| self.labels[label].place <= first);
        for (count, &label) in self.placed[below..].iter().enumerate() {
            let jumps = self.labels[label];
            if jumps.place > last {
                break;
            }
            if jumps.first < first || count == LABELS_EXAMINED {
                return false;
            }
            last = last.max(jumps.last);
        }
        true
    }
}

/// Gives each instruction the last one that uses its result, or else itself.
pub fn find_last_uses(function: &Function, last_uses: &mut Table<InstId, InstId>) {
    last_uses.clear();
    for (id, inst) in function.insts.entries() {
        last_uses.push(id);
        function.for_each_operand(inst, |operand| {
            if let OperandKind::Value(value) = operand.kind() {
                last_uses[value] = id;
            }
        });
    }
}
