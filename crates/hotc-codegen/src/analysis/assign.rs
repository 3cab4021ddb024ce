//! Gives registers to variables, the most used first, each for all the gaps where it is live.

use hotc_ir::{Function, Param};

use super::blocks::ONCE;
use super::{Analysis, Home, NONE, Segment};
use crate::register::{Class, Reg, RegSet, RegisterFile};

/// The cost of saving and restoring one more callee-saved register, in weight.
const SAVE_COST: u64 = 2 * ONCE as u64;

impl Analysis {
    pub(super) fn assign_registers(
        &mut self,
        function: &Function,
        registers: &RegisterFile,
        reserved: RegSet,
    ) {
        self.callee_saved = RegSet::EMPTY;
        self.mirrored.clear();
        self.order.clear();
        for (variable, index) in self.variables.iter().zip(0..) {
            if variable.segments != NONE {
                // The bits of positive floats sort as their values do.
                let weight = (variable.weight as i64 as f32).to_bits();
                self.order.push(u64::from(!weight) << 32 | index);
            }
        }
        self.order.sort_unstable();

        // Other variables leave alone the registers in which parameters would like to stay.
        let mut incoming = RegSet::EMPTY;
        for param in &function.params {
            if let Param::Scalar(_, var) = *param {
                incoming |= self.wished(self.variables[var.0 as usize].wish);
            }
        }
        for position in 0..self.order.len() {
            let index = self.order[position] as u32 as usize;
            let can_mirror = index < function.vars.len();
            if let Some(register) = self.choose(index, registers, reserved, incoming, can_mirror) {
                self.callee_saved |= register.set() & registers.callee_saved;
                self.occupy(index, register);
            }
        }
    }

    /// The cheapest register that is free wherever the variable lives, unless memory is cheaper.
    fn choose(
        &mut self,
        index: usize,
        registers: &RegisterFile,
        reserved: RegSet,
        incoming: RegSet,
        can_mirror: bool,
    ) -> Option<Reg> {
        let variable = self.variables[index];
        let mut free = registers.for_variables[Class::of(variable.ty)? as usize] - reserved;
        for gaps in segments(&self.segments, variable.segments) {
            free = free - self.occupied[gaps].iter().fold(RegSet::EMPTY, |all, &set| all | set);
        }
        let wished = self.wished(variable.wish);
        let pick = |set: RegSet| set.preferring(wished).preferring(set - incoming).first();
        let caller_saved = free - registers.callee_saved;
        let paid_for = free & self.callee_saved;
        if variable.call_weight == 0 && !caller_saved.is_empty() {
            return pick(caller_saved | paid_for & wished);
        }
        if !paid_for.is_empty() {
            return pick(paid_for);
        }

        let is_mirrored = can_mirror && variable.write_weight < variable.call_weight;
        let stores = if is_mirrored { variable.write_weight } else { variable.call_weight };
        let around_calls =
            if caller_saved.is_empty() { u64::MAX } else { stores + variable.call_weight };
        if free.meets(registers.callee_saved) && SAVE_COST < variable.weight.min(around_calls) {
            return pick(free & registers.callee_saved);
        }
        if around_calls >= variable.weight {
            return None;
        }
        self.variables[index].is_mirrored = is_mirrored;
        pick(caller_saved)
    }

    fn occupy(&mut self, index: usize, register: Reg) {
        let variable = &mut self.variables[index];
        variable.home = Home::in_register(register);
        if variable.is_mirrored {
            self.mirrored.resize(self.occupied.len(), RegSet::EMPTY);
        }
        for gaps in segments(&self.segments, variable.segments) {
            if variable.is_mirrored {
                self.mirrored[gaps.clone()].iter_mut().for_each(|set| *set |= register.set());
            }
            self.occupied[gaps].iter_mut().for_each(|set| *set |= register.set());
        }
    }
}

#[inline]
fn segments(all: &[Segment], mut next: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
    std::iter::from_fn(move || {
        let segment = all.get(next as usize)?;
        next = segment.next;
        Some(segment.start as usize..segment.end as usize)
    })
}
