//! The backward pass: finds dead code, last uses, the gaps where each variable is live, and the
//! registers that would save moves.

use hotc_ir::{AbiType, Access, Function, Inst, Operand, OperandKind, Param, Type};

use super::blocks::ONCE;
use super::{Analysis, NONE, Segment, Value, Wish};
use crate::register::{Class, RegSet, RegisterFile};

const LANES: usize = u64::BITS as usize;

struct Walk<'a> {
    analysis: &'a mut Analysis,
    function: &'a Function,
    registers: &'a RegisterFile,
    here: u32,
    frequency: u64,
    /// The total frequency of the calls below.
    calls: u64,
    live: u64,
    owners: [u32; LANES],
    /// For each live lane: the gap after its segment, and `calls` at that point.
    open: [(u32, u64); LANES],
}

impl Analysis {
    pub(super) fn find_ranges(&mut self, function: &Function, registers: &RegisterFile) {
        self.segments.clear();
        self.occupied.clear();
        self.occupied.resize(function.insts.len() + 1, RegSet::EMPTY);
        let mut owners = std::array::from_fn(|lane| lane as u32);
        for handover in &self.handovers {
            owners[usize::from(handover.lane)] = handover.owner;
        }
        let open = [(0, 0); LANES];
        let (here, frequency, calls, live) = (0, 0, 0, 0);
        Walk { analysis: self, function, registers, here, frequency, calls, live, owners, open }
            .run();
    }
}

impl Walk<'_> {
    fn run(&mut self) {
        let function = self.function;
        let insts = function.insts.as_slice();
        let indirect = self.analysis.live_at_taken_labels(function);
        let mut next_handover = self.hand_back(u32::MAX);
        for index in (0..self.analysis.blocks.len()).rev() {
            let block = self.analysis.blocks[index];
            self.frequency = block.frequency.into();
            for here in (block.start..block.end).rev() {
                self.here = here;
                if here < next_handover {
                    next_handover = self.hand_back(here);
                }
                let inst = &insts[here as usize];
                if here + 1 == block.end {
                    let below = self.analysis.blocks.get(index + 1).map_or(0, |it| it.live_in);
                    self.set_live(self.analysis.live_out(function, inst, below, indirect));
                }
                self.visit(inst);
            }
            self.analysis.blocks[index].live_in = self.live;
        }
        self.visit_parameters();
        for lane in lanes(self.live) {
            self.close(lane, 0);
        }
    }

    /// Returns the lanes that change hands below `here` to their earlier owners, and gives the
    /// place of the next handover.
    #[inline(never)]
    fn hand_back(&mut self, here: u32) -> u32 {
        while let Some(handover) = self.analysis.handovers.pop_if(|it| it.at > here) {
            let lane = usize::from(handover.lane);
            if self.live >> lane & 1 != 0 {
                self.close(lane, here + 1);
            }
            self.owners[lane] = handover.previous_owner;
        }
        self.analysis.handovers.last().map_or(0, |handover| handover.at)
    }

    /// Makes `live` the lanes that are live as the current instruction ends.
    #[inline]
    fn set_live(&mut self, live: u64) {
        for lane in lanes(self.live & !live) {
            self.close(lane, self.here + 1);
        }
        for lane in lanes(live & !self.live) {
            self.open[lane] = (self.here + 1, self.calls);
        }
        self.live = live;
    }

    /// Ends the search for a live lane's segment, which starts at the gap `start`.
    fn close(&mut self, lane: usize, start: u32) {
        self.live &= !(1 << lane);
        let Analysis { variables, segments, .. } = &mut *self.analysis;
        let Some(variable) = variables.get_mut(self.owners[lane % LANES] as usize) else { return };
        let (end, calls) = self.open[lane % LANES];
        let start = start.max(variable.scope_start);
        if start < end && usize::from(variable.lane) == lane {
            variable.call_weight += self.calls - calls;
            segments.push(Segment { start, end, next: variable.segments });
            variable.segments = segments.len() as u32 - 1;
        }
    }

    #[inline(always)]
    fn visit(&mut self, inst: &Inst) {
        let here = self.here;
        let value = self.analysis.values[here as usize];
        let mut wish = value.wish;
        if value.end == 0 {
            if is_pure(inst) {
                return;
            }
            if let Inst::Set { var, .. } = *inst {
                if !self.write(var.0) {
                    return;
                }
                wish = Wish::like(var.0);
            }
            // If only dead code made the result a variable, it is an unused temporary after all.
            self.analysis.values[here as usize] = Value { end: here + 1, variable: NONE, ..value };
        } else if value.variable != NONE {
            if !self.write(value.variable) {
                self.keep_for_one_gap(value.variable);
            }
            wish = Wish::like(value.variable);
        }

        match *inst {
            Inst::Set { var, value } => {
                if let OperandKind::Var(source) = value.kind() {
                    self.wish_for_variable(var.0, Wish::like(source.0));
                }
                self.read(value, wish);
            }
            Inst::Copy { value, .. } | Inst::Unary { value, .. } | Inst::Convert { value, .. } => {
                self.read(value, wish)
            }
            Inst::Binary { op, a, b, .. } => {
                // The result is made in the register of one operand.
                let is_second = op.is_commutative() && !self.dies_here(a);
                self.read(a, if is_second { Wish::NONE } else { wish });
                self.read(b, if is_second { wish } else { Wish::NONE });
            }
            Inst::Return(value) => {
                let wish = self.class_of(self.function.result).map(|it| self.registers.result[it]);
                self.read(value, wish.map_or(Wish::NONE, Wish::register));
            }
            Inst::Call { callee, site } => {
                self.note_call();
                let mut next = self.registers.arguments.map(|registers| registers.iter());
                for argument in self.function.arguments_of(site) {
                    let register = self.class_of(argument.ty).and_then(|class| next[class].next());
                    self.read(
                        argument.value,
                        register.map_or(Wish::NONE, |&it| Wish::register(it)),
                    );
                }
                self.read(callee, Wish::register(self.registers.callee));
                self.read(self.function.calls[site].result_address, Wish::NONE);
            }
            Inst::Load { address, .. } | Inst::Address(address) => {
                self.read(address.base, Wish::NONE);
                if !address.index.is_none() {
                    self.read(address.index, Wish::NONE);
                }
            }
            Inst::Store { address, value, .. } => {
                self.read(address.base, Wish::NONE);
                self.read(address.index, Wish::NONE);
                self.read(value, Wish::NONE);
            }
            Inst::Branch { a, b, .. } => {
                self.read(a, Wish::NONE);
                self.read(b, Wish::NONE);
            }
            Inst::Label(_) | Inst::Jump(_) => {}
            _ => self.visit_rare(inst),
        }
    }

    #[inline(never)]
    fn visit_rare(&mut self, inst: &Inst) {
        match *inst {
            Inst::CopyMemory { size, .. } | Inst::ZeroMemory { size, .. }
                if size > self.registers.max_inline_bytes =>
            {
                self.note_call()
            }
            Inst::ThreadLocal(_) => self.note_call(),
            _ => {}
        }
        self.function.for_each_operand(inst, |operand| self.read(operand, Wish::NONE));
    }

    fn visit_parameters(&mut self) {
        let mut next = self.registers.arguments.map(|registers| registers.iter());
        for param in &self.function.params {
            let Param::Scalar(ty, var) = *param else { continue };
            let register = Class::of(ty).and_then(|class| next[class as usize].next());
            let variable = &mut self.analysis.variables[var.0 as usize];
            variable.is_received = variable.weight != 0 && variable.bit() & !self.live == 0;
            if let Some(&register) = register
                && variable.is_received
            {
                variable.wish = Wish::register(register);
                variable.weight += u64::from(ONCE);
                variable.write_weight += u64::from(ONCE);
            }
        }
    }

    fn class_of(&self, ty: AbiType) -> Option<usize> {
        let ty: Type = if let AbiType::Scalar(ty) = ty { ty } else { return None };
        Class::of(ty).map(|class| class as usize)
    }

    fn note_call(&mut self) {
        self.calls += self.frequency;
        self.analysis.occupied[self.here as usize] = self.registers.stack_pointer.set();
    }

    /// Whether nothing below reads the operand's register.
    #[inline]
    fn dies_here(&self, operand: Operand) -> bool {
        match operand.kind() {
            OperandKind::Value(value) => self.analysis.values[value.0 as usize].end == 0,
            OperandKind::Var(var) => self.analysis.variables[var.0 as usize].bit() & self.live == 0,
            _ => false,
        }
    }

    #[inline(always)]
    fn read(&mut self, operand: Operand, wish: Wish) {
        let variable = match operand.kind() {
            OperandKind::Var(var) => var.0,
            OperandKind::Value(value) => {
                let value = &mut self.analysis.values[value.0 as usize];
                if value.end == 0 {
                    (value.end, value.wish) = (self.here + 1, wish);
                }
                value.variable
            }
            _ => return,
        };
        let Some(variable) = self.analysis.variables.get_mut(variable as usize) else { return };
        variable.weight += self.frequency;
        if variable.bit() & !self.live != 0 {
            self.live |= variable.bit();
            self.open[usize::from(variable.lane) % LANES] = (self.here + 1, self.calls);
            if variable.wish == Wish::NONE {
                variable.wish = wish;
            }
        }
    }

    /// Notes an assignment, and tells whether anything may read what it writes.
    #[inline]
    fn write(&mut self, variable: u32) -> bool {
        let variable = &mut self.analysis.variables[variable as usize];
        let (bit, lane) = (variable.bit(), variable.lane);
        if bit & !self.live != 0 {
            return false;
        }
        variable.weight += self.frequency;
        variable.write_weight += self.frequency;
        if bit != 0 {
            self.close(lane.into(), self.here + 1);
        }
        true
    }

    /// Gives a place to a value that only unreachable code reads.
    #[cold]
    fn keep_for_one_gap(&mut self, variable: u32) {
        let lane = usize::from(self.analysis.variables[variable as usize].lane);
        self.open[lane] = (self.here + 2, self.calls);
        self.close(lane, self.here + 1);
    }

    fn wish_for_variable(&mut self, variable: u32, wish: Wish) {
        let variable = &mut self.analysis.variables[variable as usize];
        if variable.wish == Wish::NONE {
            variable.wish = wish;
        }
    }
}

/// Whether the instruction does nothing but compute its result.
#[inline]
fn is_pure(inst: &Inst) -> bool {
    use Inst::*;
    matches!(
        inst,
        Copy { .. }
            | Unary { .. }
            | Binary { .. }
            | Compare { .. }
            | Overflows { .. }
            | Select { .. }
            | Convert { .. }
            | Splat { .. }
            | Address(_)
            | Load { access: Access::Plain, .. }
            | ThreadLocal(_)
            | StackSave
            | FrameAddress
            | IsReplaced
    )
}

#[inline]
fn lanes(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lane)
    })
}
