//! Switches: a binary search over the cases, in which each dense run is a jump table.

use std::iter::repeat_n;

use hotc_ir::{Case, Condition, Label, Operand, SwitchId, Type};

use super::Emitter;
use super::values::Place;
use crate::register::Reg;
use crate::x86::encoder::{Alu, Cc, Mem};
use crate::x86::registers::*;

/// Fewer cases than this are found as quickly by comparing.
const MIN_TABLE_CASES: usize = 5;
/// A table has at most this many entries for each of its cases.
const MAX_ENTRIES_PER_CASE: u64 = 8;
/// Up to this many clusters are tried one after another.
const MAX_IN_A_ROW: usize = 3;

/// A run of cases: a table if there are several.
#[derive(Clone, Copy)]
pub struct Cluster {
    start: usize,
    end: usize,
}

struct Search<'a> {
    ty: Type,
    value: Reg,
    /// Two registers that may be written.
    spare: [Reg; 2],
    cases: &'a [Case],
    default: Label,
}

impl Emitter<'_> {
    pub fn switch(&mut self, ty: Type, value: Operand, table: SwitchId) {
        let cases = self.function.cases_of(table);
        self.find_clusters(cases);
        // No temporary outlives a switch, so the three registers without variables are free.
        let value = self.operand_register(ty, value);
        let spare = match value {
            RAX => [RCX, RDX],
            RCX => [RAX, RDX],
            _ => [RAX, RCX],
        };
        let search =
            Search { ty, value, spare, cases, default: self.function.switches[table].default };
        self.search(&search, 0, self.clusters.len());
    }

    fn find_clusters(&mut self, cases: &[Case]) {
        let is_dense = |run: &[Case]| {
            run[run.len() - 1].high.abs_diff(run[0].low) < MAX_ENTRIES_PER_CASE * run.len() as u64
        };
        self.clusters.clear();
        let mut start = 0;
        while start < cases.len() {
            let rest = &cases[start..];
            let dense = match is_dense(rest) {
                true => rest.len(),
                false => (2..=rest.len()).take_while(|&len| is_dense(&rest[..len])).count() + 1,
            };
            let end = start + if dense >= MIN_TABLE_CASES { dense } else { 1 };
            self.clusters.push(Cluster { start, end });
            start = end;
        }
    }

    /// Jumps to the case among the clusters from `start` to `end`, or to the default.
    fn search(&mut self, search: &Search, start: usize, end: usize) {
        if end - start > MAX_IN_A_ROW {
            let (middle, upper) = (start.midpoint(end), self.asm.new_label());
            let pivot = search.cases[self.clusters[middle].start].low;
            let cc = self.compare_case(search, Condition::GreaterEqual, search.value, pivot);
            self.asm.jump_if(cc, upper);
            self.search(search, start, middle);
            self.asm.bind(upper);
            return self.search(search, middle, end);
        }
        for index in start..end {
            let cluster = self.clusters[index];
            match &search.cases[cluster.start..cluster.end] {
                [case] if case.low == case.high => {
                    let cc = self.compare_case(search, Condition::Equal, search.value, case.low);
                    self.asm.jump_if(cc, case.target);
                }
                [case] => {
                    self.check_range(search, case.low, case.high);
                    self.asm.jump_if(Cc::BELOW_EQUAL, case.target);
                }
                cases if index + 1 == end => {
                    return self.jump_by_table(search, cases, search.default);
                }
                cases => {
                    let next = self.asm.new_label();
                    self.jump_by_table(search, cases, next);
                    self.asm.bind(next);
                }
            }
        }
        self.asm.jump(search.default);
    }

    fn compare_case(&mut self, search: &Search, condition: Condition, value: Reg, with: i64) -> Cc {
        let with = self.case_constant(search, with);
        self.compare_integers(condition, search.ty, Place::Reg(value), with)
    }

    /// A constant as an immediate, or else in the second spare register.
    fn case_constant(&mut self, search: &Search, value: i64) -> Place {
        if search.ty == Type::I32 || i32::try_from(value).is_ok() {
            return Place::Imm((value as i32).into());
        }
        self.asm.load_immediate(Type::I64, search.spare[1], value);
        Place::Reg(search.spare[1])
    }

    /// Puts the value less `low` in the first spare register, and compares it with `high - low`.
    fn check_range(&mut self, search: &Search, low: i64, high: i64) {
        let [index, _] = search.spare;
        match self.case_constant(search, low.wrapping_neg()) {
            Place::Imm(0) => self.asm.copy(search.ty, index, search.value),
            Place::Imm(offset) => {
                self.asm.lea(search.ty, index, Mem::at(search.value, offset as i32))
            }
            _ => {
                self.asm.lea(search.ty, index, Mem::at(search.value, 0).indexed(search.spare[1], 0))
            }
        }
        self.compare_case(search, Condition::Above, index, high.wrapping_sub(low));
    }

    fn jump_by_table(&mut self, search: &Search, cases: &[Case], outside: Label) {
        let [index, base] = search.spare;
        let (low, high) = (cases[0].low, cases[cases.len() - 1].high);
        self.check_range(search, low, high);
        self.asm.jump_if(Cc::ABOVE, outside);
        let mut next = low;
        let table = self.asm.jump_table(cases.iter().flat_map(|case| {
            let gap = repeat_n(search.default, case.low.abs_diff(next) as usize);
            next = case.high.wrapping_add(1);
            gap.chain(repeat_n(case.target, case.high.abs_diff(case.low) as usize + 1))
        }));
        self.asm.lea(Type::I64, base, table);
        self.asm.extend(Type::I32, Type::I64, index, Mem::at(base, 0).indexed(index, 2).into());
        self.asm.alu(Alu::Add, Type::I64, index, base);
        self.jump_to_address(index);
    }
}
