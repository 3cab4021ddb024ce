//! Keeps inlined calls right in code that can be reloaded.
//!
//! A function is replaced whenever anything that it has inlined is, so a frame only has to ask
//! whether its own function has been. The answer is no on entry, and can only be seen to change in
//! a loop, a call or an access that other threads see. Inlined calls below such a point are grouped
//! into *regions* that hold none, and each region is there twice:
//!
//! ```text
//!       if is_replaced goto slow
//!       the region, with its calls inlined
//!       goto end
//! slow: the region, with real calls
//! end:
//! ```
//!
//! The slow copy keeps away from the fast one's slots, so that those can still be split.

use std::ops::RangeInclusive;

use hotc_ir::{AbiType, Access, Argument, Builder, CallId, Condition, Function, Index, Inst};
use hotc_ir::{InstId, Label, Operand, OperandKind, Param, Slot, Table, Type, Var};

use crate::flow::{self, Flow};
use crate::rewrite::{Renaming, Values};

/// Copying more instructions than this costs more than another guard.
const MAX_GAP: u32 = 48;
/// How far a region may go on past its last call.
const MAX_TAIL: usize = 8;

/// What an instruction is to the forming of regions.
#[derive(Clone, Copy)]
pub struct Role {
    pub needs_guard: bool,
    pub may_see_reload: bool,
}

#[derive(Default)]
pub struct Guards {
    /// The last comes first.
    regions: Vec<RangeInclusive<InstId>>,
    last_uses: Table<InstId, InstId>,
    slot_uses: Table<Slot, Option<SlotUse>>,
    /// The current region's values that are used below it, in order.
    results: Vec<(InstId, Var)>,
    slow: Label,
    /// The slow copies' names for things.
    labels: Table<Label, Label>,
    slots: Table<Slot, Slot>,
    values: Vec<Operand>,
}

#[derive(Clone, Copy)]
struct SlotUse {
    first: InstId,
    last: InstId,
    /// Its first mention overwrites it all, and its address goes nowhere.
    is_scratch: bool,
}

/// The renaming from a function to the slow copy of its current region.
pub struct SlowNames<'a> {
    guards: &'a Guards,
    first: InstId,
    outer: &'a Values,
}

/// Whether a thread that runs `inst` may learn of a reload by it.
pub fn may_see_reload(inst: &Inst, flow: &Flow) -> bool {
    use Inst::*;
    match *inst {
        Label(label) => flow.is_loop_head(label),
        Load { access, .. } | Store { access, .. } => access != Access::Plain,
        Call { .. } | Asm(_) | Atomic { .. } | CompareExchange { .. } | Fence => true,
        _ => false,
    }
}

impl Guards {
    pub fn find_regions(
        &mut self,
        function: &Function,
        flow: &Flow,
        mut role_of: impl FnMut(InstId) -> Role,
    ) {
        self.regions.clear();
        let (mut is_surely_current, mut is_open) = (true, false);
        for (id, inst) in function.insts.entries() {
            let role = role_of(id);
            let open = self.regions.last_mut().filter(|_| is_open);
            if role.needs_guard && !is_surely_current {
                match open.filter(|region| id.0 - region.end().0 <= MAX_GAP) {
                    Some(region) => *region = *region.start()..=id,
                    None => self.regions.push(id..=id),
                }
                is_open = true;
            } else if let (Inst::Label(label), Some(region)) = (*inst, open) {
                is_open = flow.first_jump_to(label) > *region.start();
            }
            if role.may_see_reload {
                (is_surely_current, is_open) = (false, false);
            }
        }
        if self.regions.is_empty() {
            return;
        }
        flow::find_last_uses(function, &mut self.last_uses);
        self.find_slot_uses(function);
        self.regions.reverse();
        let mut next_start = function.insts.next_id();
        for index in 0..self.regions.len() {
            let region = self.regions[index].clone();
            let is_passable = |&id: &InstId| {
                let inst = &function.insts[id];
                !matches!(inst, Inst::Label(_)) && !may_see_reload(inst, flow)
            };
            let below = (region.end().0 + 1..next_start.0).map(InstId).take(MAX_TAIL);
            let tail = below
                .take_while(is_passable)
                .filter(|&id| self.ends_use(function, id, *region.start()));
            self.regions[index] = *region.start()..=tail.last().unwrap_or(*region.end());
            next_start = *region.start();
        }
        self.labels.clear();
        self.labels.extend((0..function.label_count).map(Label));
        self.slots.clear();
        self.slots.extend((0..function.slots.len()).map(Slot::new));
    }

    /// Whether `id` is the last to use a value or a scratch slot that came about from `start` on.
    /// What a region takes in to the end need not be merged from its two copies.
    fn ends_use(&self, function: &Function, id: InstId, start: InstId) -> bool {
        let mut is_last = false;
        function.for_each_operand(&function.insts[id], |operand| {
            is_last |= match operand.kind() {
                OperandKind::Value(value) => value >= start && self.last_uses[value] == id,
                OperandKind::Slot(slot) => self.slot_uses[slot]
                    .is_some_and(|uses| uses.is_scratch && uses.first >= start && uses.last == id),
                _ => false,
            }
        });
        is_last
    }

    fn find_slot_uses(&mut self, function: &Function) {
        self.slot_uses.clear();
        self.slot_uses.resize(function.slots.len(), None);
        // `written` is how many bytes from the start are overwritten, if the address is not kept.
        let mut note = |id, operand: Operand, written: Option<u32>| {
            let OperandKind::Slot(slot) = operand.kind() else { return };
            let is_scratch = written == Some(function.slots[slot].size);
            let known =
                self.slot_uses[slot].get_or_insert(SlotUse { first: id, last: id, is_scratch });
            known.last = id;
            known.is_scratch &= written.is_some();
        };
        for param in &function.params {
            if let Param::Aggregate(_, slot) = *param {
                note(InstId(0), Operand::slot(slot), None);
            }
        }
        for (id, inst) in function.insts.entries() {
            let from_start = |offset, size| Some(if offset == 0 { size } else { 0 });
            match *inst {
                Inst::Load { address, .. } => note(id, address.base, Some(0)),
                Inst::Store { address, value, .. } => {
                    note(id, value, None);
                    note(id, address.base, Some(0));
                }
                Inst::CopyMemory { to, to_offset, from, size, .. } => {
                    note(id, from, Some(0));
                    note(id, to, from_start(to_offset, size));
                }
                Inst::ZeroMemory { to, offset, size } => note(id, to, from_start(offset, size)),
                Inst::Call { site, .. } => {
                    for argument in function.arguments_of(site) {
                        let is_copied = matches!(argument.ty, AbiType::Aggregate(_));
                        note(id, argument.value, is_copied.then_some(0));
                    }
                    if let AbiType::Aggregate(shape) = function.calls[site].result {
                        let size = function.shapes[shape].size;
                        note(id, function.calls[site].result_address, Some(size));
                    }
                }
                _ => function.for_each_operand(inst, |operand| note(id, operand, None)),
            }
        }
    }

    /// Appends the guard, if a region starts at `id`.
    pub fn enter(&mut self, out: &mut Builder, function: &Function, id: InstId) {
        let Some(region) = self.regions.last().filter(|region| *region.start() == id) else {
            return;
        };
        self.results.clear();
        for value in ids(region).filter(|&value| self.last_uses[value] > *region.end()) {
            let ty = function.result_type(&function.insts[value]).expect("an operand has a type");
            self.results.push((value, out.var(ty)));
        }
        self.slow = out.label();
        let is_replaced = out.push(Inst::IsReplaced);
        out.branch(Condition::NotEqual, Type::I32, is_replaced, Operand::ZERO, self.slow);
    }

    /// What stands for the `value` that either copy has just computed for `id`.
    pub fn share(&self, out: &mut Builder, id: InstId, value: Operand) -> Operand {
        let Ok(index) = self.results.binary_search_by_key(&id, |&(id, _)| id) else { return value };
        let (_, var) = self.results[index];
        out.set(var, value);
        Operand::var(var)
    }

    /// Appends the slow copy, if a region ends at `id`. `copy` appends one instruction of it.
    pub fn leave(
        &mut self,
        out: &mut Builder,
        (function, flow, outer): (&Function, &Flow, &Values),
        id: InstId,
        mut copy: impl FnMut(&mut Builder, &SlowNames, InstId) -> Operand,
    ) {
        let Some(region) = self.regions.pop_if(|region| *region.end() == id) else { return };
        for id in ids(&region) {
            let inst = &function.insts[id];
            if let Inst::Label(label) = *inst {
                self.labels[label] = out.label();
            }
            function.for_each_operand(inst, |operand| {
                if let OperandKind::Slot(slot) = operand.kind()
                    && let Some(SlotUse { first, last, is_scratch: true }) = self.slot_uses[slot]
                    && first == id
                    && last <= *region.end()
                    && flow.is_only_entry(first, last)
                {
                    self.slots[slot] = out.function.slots.add(function.slots[slot]);
                }
            });
        }
        let end = out.label();
        out.jump(end);
        out.place(self.slow);
        self.values.clear();
        for id in ids(&region) {
            out.set_position(function.position_of(id));
            let value = copy(out, &SlowNames { guards: self, first: *region.start(), outer }, id);
            self.share(out, id, value);
            self.values.push(value);
        }
        out.place(end);
        self.results.clear();
    }
}

fn ids(region: &RangeInclusive<InstId>) -> impl Iterator<Item = InstId> + use<> {
    (region.start().0..=region.end().0).map(InstId)
}

impl SlowNames<'_> {
    /// Appends a real call. An aggregate in a slot that the fast copy shares goes by way of another.
    pub fn call(
        &self,
        out: &mut Builder,
        function: &Function,
        callee: Operand,
        site: CallId,
    ) -> Operand {
        let detour = |out: &mut Builder, ty, address: Operand| {
            let AbiType::Aggregate(shape) = ty else { return None };
            let base = match address.kind() {
                OperandKind::Value(value) if let Inst::Address(inner) = function.insts[value] => {
                    inner.base
                }
                _ => address,
            };
            let is_shared =
                matches!(base.kind(), OperandKind::Slot(_)) && self.operand(base) == base;
            let shape = &function.shapes[shape];
            (is_shared && shape.size > 0)
                .then(|| (Operand::slot(out.slot(shape.size, shape.align)), shape.size))
        };
        let copy = |out: &mut Builder, to, from, size| {
            out.push(Inst::CopyMemory { to, to_offset: 0, from, from_offset: 0, size });
        };

        let mut arguments = function.arguments_of(site).to_vec();
        for Argument { ty, value } in &mut arguments {
            let own = detour(out, *ty, *value);
            *value = self.operand(*value);
            if let Some((own, size)) = own {
                copy(out, own, std::mem::replace(value, own), size);
            }
        }
        let site = function.calls[site];
        let (own, home) =
            (detour(out, site.result, site.result_address), self.operand(site.result_address));
        let result_address = own.map_or(home, |(own, _)| own);
        let site = out.call_site(&arguments, site.named_count, site.result, result_address);
        let result = out.push(Inst::Call { callee, site });
        if let Some((own, size)) = own {
            copy(out, home, own, size);
        }
        result
    }
}

impl Renaming for SlowNames<'_> {
    fn operand(&self, operand: Operand) -> Operand {
        match operand.kind() {
            OperandKind::Value(value) if value >= self.first => {
                self.guards.values[value.index() - self.first.index()]
            }
            OperandKind::Slot(slot) => Operand::slot(self.guards.slots[slot]),
            _ => self.outer.operand(operand),
        }
    }

    fn label(&self, label: Label) -> Label {
        self.guards.labels[label]
    }

    fn abi_type(&self, ty: AbiType) -> AbiType {
        ty
    }
}
