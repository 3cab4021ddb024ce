//! The forward pass: finds blocks and loops, and guesses how often each block runs.

use hotc_ir::{Function, Inst, Label, Operand, OperandKind};

use super::{Analysis, Block, Home, LabelInfo, NONE, OpenLoop, Value, Variable, Wish};

/// A value that lives longer counts as a variable, which bounds the work of placing a temporary.
const MAX_TEMPORARY_LIFE: u32 = 64;

/// The frequency of code that runs once in each call.
pub(super) const ONCE: u32 = 256;
/// How many rounds a loop is taken to make.
const ROUNDS: f32 = 6.0;
/// Deeper loops count no more, which keeps sums of frequencies in range.
const MAX_DEPTH: usize = 6;
/// A long chain of conditions says little about the code at its end.
const MIN_CHANCE: f32 = 1.0 / 128.0;

impl Analysis {
    pub(super) fn find_blocks(&mut self, function: &Function) {
        let value = Value { end: 0, variable: NONE, wish: Wish::NONE, home: Home::NONE };
        self.values.clear();
        self.values.resize(function.insts.len(), value);
        let label = LabelInfo { is_inner_loop: false, block: NONE, loop_end: NONE, chance: 0.0 };
        self.labels.clear();
        self.labels.resize(function.label_count as usize, label);
        self.variables.clear();
        let variables = function.vars.iter().map(|var| Variable::new(var.ty, var.scope_start.0));
        self.variables.extend(variables);
        self.blocks.clear();
        self.mentions.clear();
        self.has_loops = false;

        let mut start = 0;
        let mut last_label = 0u32;
        let mut last_indirect_jump = NONE;
        for (inst, here) in function.insts.iter().zip(0u32..) {
            let first_temporary = last_label.max(here.saturating_sub(MAX_TEMPORARY_LIFE));
            let mut mention = |operand| self.mention(function, operand, first_temporary);
            // The commonest instructions have arms of their own, so that one jump tells all.
            match *inst {
                Inst::Load { address, .. } | Inst::Address(address) => {
                    mention(address.base);
                    mention(address.index);
                    continue;
                }
                Inst::Binary { a, b, .. } => {
                    mention(a);
                    mention(b);
                    continue;
                }
                Inst::Set { var, value } => {
                    mention(value);
                    self.mentions.push(var.0 << 1 | 1);
                    continue;
                }
                Inst::Branch { a, b, target, .. } => {
                    mention(a);
                    mention(b);
                    self.note_jump(target);
                }
                Inst::Jump(target) => self.note_jump(target),
                Inst::Label(label) => {
                    if start < here {
                        self.end_block(start, here);
                    }
                    (start, last_label) = (here, here);
                    self.labels[label.0 as usize].block = self.blocks.len() as u32;
                    continue;
                }
                _ => {
                    function.for_each_operand(inst, mention);
                    if !inst.ends_flow() && !matches!(inst, Inst::Asm(_)) {
                        continue;
                    }
                    for_each_target(function, inst, |target| self.note_jump(target));
                    if matches!(inst, Inst::JumpIndirect(_)) {
                        last_indirect_jump = self.blocks.len() as u32;
                    }
                }
            }
            self.end_block(start, here + 1);
            start = here + 1;
        }
        if start < function.insts.len() as u32 {
            self.end_block(start, function.insts.len() as u32);
        }
        self.has_loops |= last_indirect_jump != NONE;
        for &(label, _) in &function.label_symbols {
            let label = &mut self.labels[label.0 as usize];
            if last_indirect_jump != NONE && label.block <= last_indirect_jump {
                let direct = if label.loop_end == NONE { 0 } else { label.loop_end };
                label.loop_end = direct.max(last_indirect_jump);
            }
        }
    }

    /// Values from before `first_temporary` count as variables.
    #[inline(always)]
    fn mention(&mut self, function: &Function, operand: Operand, first_temporary: u32) {
        match operand.kind() {
            OperandKind::Var(var) => self.mentions.push(var.0 << 1),
            OperandKind::Value(value) if value.0 < first_temporary => {
                self.mention_lasting_value(function, value.0)
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn mention_lasting_value(&mut self, function: &Function, value: u32) {
        let variable = &mut self.values[value as usize].variable;
        if *variable == NONE {
            let ty = function.result_type(&function.insts[hotc_ir::InstId(value)]);
            *variable = self.variables.len() as u32;
            self.variables.push(Variable::new(ty.expect("an operand has a type"), value + 1));
        }
        self.mentions.push(*variable << 1);
    }

    #[inline]
    fn end_block(&mut self, start: u32, end: u32) {
        let mentions_end = self.mentions.len() as u32;
        self.blocks.push(Block { start, end, mentions_end, ..Block::default() });
    }

    #[inline]
    fn note_jump(&mut self, target: Label) {
        let label = &mut self.labels[target.0 as usize];
        if label.block != NONE {
            label.loop_end = self.blocks.len() as u32;
            self.has_loops = true;
        }
    }

    /// Follows the chance of reaching each block down the function, as if no loop repeated, and
    /// multiplies it by the rounds of the loops around the block.
    pub(super) fn estimate_frequencies(&mut self, function: &Function) {
        let insts = function.insts.as_slice();
        self.open_loops.clear();
        // The labels that indirect jumps reach are the arms of one loop, not a loop each.
        let arm_chance = 1.0 / function.label_symbols.len().max(1) as f32;
        let mut rounds = ONCE as f32;
        let mut falling = 1.0f32;
        let mut previous = 1.0;
        for index in 0..self.blocks.len() {
            let Block { start, end, .. } = self.blocks[index];
            let mut chance = falling;
            if let Inst::Label(label) = insts[start as usize] {
                let LabelInfo { loop_end, chance: jumping, .. } = self.labels[label.0 as usize];
                chance += jumping;
                if chance == 0.0 {
                    chance = if loop_end == NONE { arm_chance } else { previous };
                }
                if loop_end != NONE {
                    let is_arm = start > 0 && arm_chance < 1.0 && falling + jumping == 0.0;
                    if is_arm {
                        chance = arm_chance;
                    }
                    self.open_loop(label, loop_end, chance, is_arm);
                    rounds = self.rounds();
                }
            }
            chance = chance.clamp(MIN_CHANCE, 1.0);
            previous = chance;
            self.blocks[index].frequency = (chance * rounds) as u32;
            falling = self.share_chance(function, end as usize - 1, chance);

            while let Some(ended) = self.open_loops.pop_if(|it| it.last_block <= index as u32) {
                rounds = self.rounds();
                // Whoever entered the loop leaves it.
                if falling > 0.0 {
                    falling = falling.max(ended.chance * 0.75);
                } else if let Some(&Inst::Label(next)) = insts.get(end as usize) {
                    let next = &mut self.labels[next.0 as usize];
                    next.chance = next.chance.max(ended.chance * 0.75);
                }
            }
        }
    }

    fn open_loop(&mut self, label: Label, last_block: u32, chance: f32, is_arm: bool) {
        if let Some(outer) = self.open_loops.last_mut() {
            // A loop that ends no earlier than the one around it is more of the same loop.
            if is_arm || last_block >= outer.last_block {
                outer.last_block = outer.last_block.max(last_block);
                return;
            }
            self.labels[outer.label as usize].is_inner_loop = false;
        }
        self.labels[label.0 as usize].is_inner_loop = true;
        self.open_loops.push(OpenLoop { label: label.0, last_block, chance });
    }

    fn rounds(&self) -> f32 {
        (0..self.open_loops.len().min(MAX_DEPTH)).fold(ONCE as f32, |rounds, _| rounds * ROUNDS)
    }

    /// Passes a block's chance on to the targets of its `last` instruction, and returns the part
    /// that falls through.
    #[inline]
    fn share_chance(&mut self, function: &Function, last: usize, chance: f32) -> f32 {
        let insts = function.insts.as_slice();
        match insts[last] {
            Inst::Jump(target) => {
                self.labels[target.0 as usize].chance += chance;
                0.0
            }
            Inst::Branch { target, .. }
                if last > 0 && matches!(insts[last - 1], Inst::IsReplaced) =>
            {
                self.labels[target.0 as usize].chance += f32::MIN_POSITIVE;
                chance
            }
            Inst::Branch { target, .. } => {
                let loop_end = self.open_loops.last().map_or(NONE, |it| it.last_block);
                let label = &mut self.labels[target.0 as usize];
                let taken = if label.block > loop_end {
                    0.125
                } else if label.loop_end != NONE && self.blocks[label.block as usize].frequency > 0
                {
                    0.0
                } else {
                    0.5
                };
                label.chance += chance * taken;
                chance * (1.0 - taken)
            }
            Inst::Switch { table, .. } => {
                let share = chance / (function.cases_of(table).len() + 1) as f32;
                for_each_target(function, &insts[last], |target| {
                    self.labels[target.0 as usize].chance += share
                });
                0.0
            }
            ref inst if inst.ends_flow() => 0.0,
            _ => chance,
        }
    }
}

/// Calls `visit` with each label that `inst` names as a place to jump to.
#[inline(always)]
pub(super) fn for_each_target(function: &Function, inst: &Inst, mut visit: impl FnMut(Label)) {
    match *inst {
        Inst::Jump(target) | Inst::Branch { target, .. } => visit(target),
        Inst::Switch { table, .. } => {
            function.cases_of(table).iter().for_each(|case| visit(case.target));
            visit(function.switches[table].default);
        }
        Inst::Asm(asm) => function.asms[asm].labels.iter().for_each(|&(_, label)| visit(label)),
        _ => {}
    }
}
