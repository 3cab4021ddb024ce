//! Replaces calls with the bodies of small functions that came earlier in the module.
//!
//! A remembered body has had its own calls inlined already, so one pass over a caller is enough.

use hotc_ir::{AbiType, Builder, CallId, Function, Index, Inlining, Inst, InstId, Label, Operand};
use hotc_ir::{OperandKind, Param, ShapeId, Slot, SymbolId, Table, Var};

use crate::body::{Body, Writes};
use crate::flow::Flow;
use crate::rewrite::{self, Renaming, Rewriter, Values};
use crate::{Policy, fold};

/// Inlining adds at most this many instructions to a module, and one for every `GROWTH_DIVISOR`
/// that it had: each costs start-up time. Intrinsics are not counted.
const INITIAL_CREDIT: usize = 10_000;
const GROWTH_DIVISOR: usize = 4;
/// What a call in a body adds to its size. Inlining around a call that remains gains little.
const CALL_SIZE: usize = 24;
/// How many of a caller's instructions are worth copying to get rid of a call, and of a costly one.
const CALL_WORTH: usize = 20;
const COSTLY_CALL_WORTH: usize = 150;

/// How large a function may be and still be inlined.
#[derive(Default)]
struct Limits {
    size: usize,
    /// For a call that costs more: one in a loop, or one that passes or returns an aggregate.
    size_if_costly: usize,
    /// Its slots end up in the frame of a caller that may be recursive.
    slot_bytes: u64,
}

impl Limits {
    fn of(inlining: Inlining, policy: Policy) -> Self {
        let (size, size_if_costly, slot_bytes) = match (inlining, policy) {
            (Inlining::Intrinsic, _) => (10_000, 10_000, u64::MAX),
            (Inlining::Never, _) | (_, Policy::IntrinsicsOnly) => return Self::default(),
            (Inlining::Always, _) => (250, 400, 4096),
            (Inlining::Requested, _) => (32, 72, 256),
            (Inlining::Allowed, _) => (12, 36, 128),
        };
        Self { size, size_if_costly, slot_bytes }
    }
}

fn size_of(function: &Function) -> usize {
    let calls = function.calls.len().saturating_sub(function.texts.len());
    function.insts.len() + CALL_SIZE * calls
}

pub struct Calls {
    policy: Policy,
    bodies: Table<SymbolId, Option<Box<Body>>>,
    credit: usize,
    /// The calls of the current function that are to be inlined, in order.
    chosen: Vec<InstId>,
    flow: Flow,
    names: Names,
}

impl Calls {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            bodies: Table::default(),
            credit: INITIAL_CREDIT,
            chosen: Vec::new(),
            flow: Flow::default(),
            names: Names::default(),
        }
    }

    pub fn remember(&mut self, function: &Function) {
        let limits = Limits::of(function.inlining, self.policy);
        if size_of(function) <= limits.size_if_costly
            && function.slots.iter().map(|slot| u64::from(slot.size)).sum::<u64>()
                <= limits.slot_bytes
        {
            let count = self.bodies.len().max(function.symbol.index() + 1);
            self.bodies.resize_with(count, || None);
            self.bodies[function.symbol] = Body::new(function).map(Box::new);
        }
    }

    pub fn inline(&mut self, function: &mut Function, rewriter: &mut Rewriter) {
        self.credit += function.insts.len() / GROWTH_DIVISOR;
        if function.calls.is_empty() || self.bodies.is_empty() || !self.choose(function) {
            return;
        }
        let mut chosen = self.chosen.iter().peekable();
        rewriter.rewrite(function, &self.flow, |out, caller, values, id| {
            while chosen.next_if(|&&call| call < id).is_some() {}
            chosen.next_if_eq(&&id)?;
            let (body, site) = callee(&self.bodies, &caller.insts[id])?;
            self.names.bind(out, body, caller, values, site);
            Some(self.names.splice(out, body, values.operand(caller.calls[site].result_address)))
        });
    }

    /// Fills `chosen`, and says whether that is worth a rewrite.
    fn choose(&mut self, function: &Function) -> bool {
        let call = |id| callee(&self.bodies, &function.insts[id]);
        self.chosen.clear();
        let mut most_worth = 0usize;
        for (id, inst) in function.insts.entries() {
            if let Some((body, _)) = callee(&self.bodies, inst) {
                most_worth = most_worth.saturating_add(worth(&body.function, true));
                self.chosen.push(id);
            }
        }
        if most_worth < function.insts.len() {
            return false;
        }

        self.flow.analyze(function);
        let (mut total_worth, mut credit) = (0usize, self.credit);
        self.chosen.retain(|&id| {
            let Some((Body { function: callee, .. }, site)) = call(id) else { return false };
            let cost = if callee.inlining == Inlining::Intrinsic { 0 } else { callee.insts.len() };
            let is_costly = !callee.shapes.is_empty() || self.flow.loop_start(id).is_some();
            let is_small =
                is_costly || size_of(callee) <= Limits::of(callee.inlining, self.policy).size;
            let is_chosen = is_small && cost <= credit && agrees(function, site, callee);
            if is_chosen {
                credit -= cost;
                total_worth = total_worth.saturating_add(worth(callee, is_costly));
            }
            is_chosen
        });
        let is_worthwhile = total_worth >= function.insts.len();
        if is_worthwhile {
            self.credit = credit;
        }
        is_worthwhile
    }
}

fn worth(callee: &Function, is_costly: bool) -> usize {
    match callee.inlining {
        Inlining::Always | Inlining::Intrinsic => usize::MAX,
        Inlining::Allowed if !is_costly => CALL_WORTH,
        _ => COSTLY_CALL_WORTH,
    }
}

#[inline]
fn callee<'a>(bodies: &'a [Option<Box<Body>>], inst: &Inst) -> Option<(&'a Body, CallId)> {
    let Inst::Call { callee, site } = *inst else { return None };
    let OperandKind::Symbol(symbol) = callee.kind() else { return None };
    Some((bodies.get(symbol.index())?.as_deref()?, site))
}

/// Whether the call passes and expects what the callee takes and returns. Old C need not.
fn agrees(caller: &Function, site: CallId, callee: &Function) -> bool {
    let is_same = |passed, declared| match (passed, declared) {
        (AbiType::Aggregate(a), AbiType::Aggregate(b)) => caller.shapes[a] == callee.shapes[b],
        _ => passed == declared,
    };
    let arguments = caller.arguments_of(site);
    arguments.len() == callee.params.len()
        && arguments
            .iter()
            .zip(&callee.params)
            .all(|(passed, param)| is_same(passed.ty, param.ty()))
        && is_same(caller.calls[site].result, callee.result)
}

/// The renaming from a callee to its caller. What has no new name yet is [`Operand::NONE`].
#[derive(Default)]
struct Names {
    values: Table<InstId, Operand>,
    vars: Table<Var, Operand>,
    slots: Table<Slot, Operand>,
    /// Where each of the callee's instructions went.
    places: Table<InstId, InstId>,
    /// The callee's variables that are variables of the caller too, apart from parameters.
    locals: Vec<(Var, Var)>,
    first_label: u32,
    first_shape: u32,
    first_constant: u32,
}

impl Renaming for Names {
    #[inline]
    fn operand(&self, operand: Operand) -> Operand {
        match operand.kind() {
            OperandKind::Value(value) => self.values[value],
            OperandKind::Var(var) => self.vars[var],
            OperandKind::Slot(slot) => self.slots[slot],
            OperandKind::Constant(index) => Operand::constant(self.first_constant + index),
            _ => operand,
        }
    }

    fn label(&self, label: Label) -> Label {
        Label(self.first_label + label.0)
    }

    fn abi_type(&self, ty: AbiType) -> AbiType {
        match ty {
            AbiType::Aggregate(shape) => AbiType::Aggregate(ShapeId(self.first_shape + shape.0)),
            _ => ty,
        }
    }
}

impl Names {
    /// Makes room in the caller for what the callee has, and passes the arguments.
    fn bind(
        &mut self,
        out: &mut Builder,
        body: &Body,
        caller: &Function,
        values: &Values,
        site: CallId,
    ) {
        let callee = &body.function;
        self.first_label = out.function.label_count;
        self.first_shape = out.function.shapes.len() as u32;
        self.first_constant = out.function.constants.len() as u32;
        for _ in 0..callee.label_count {
            out.label();
        }
        out.function.shapes.extend_from_slice(&callee.shapes);
        out.function.constants.extend_from_slice(&callee.constants);
        self.vars.clear();
        self.vars.resize(callee.vars.len(), Operand::NONE);
        self.slots.clear();
        self.slots.resize(callee.slots.len(), Operand::NONE);

        let result_address = values.operand(caller.calls[site].result_address);
        let mut may_read_result = false;
        for (param, argument) in callee.params.iter().zip(caller.arguments_of(site)) {
            let value = values.operand(argument.value);
            match *param {
                // The callee cannot change a variable of its caller, so that can stand in as well.
                Param::Scalar(_, var) if body.vars[var] == Writes::Never => {
                    self.vars[var] = value;
                }
                Param::Scalar(ty, var) => {
                    let copy = out.var(ty);
                    out.set(copy, value);
                    self.vars[var] = Operand::var(copy);
                }
                Param::Aggregate(_, slot) if body.is_only_read[slot] && !body.has_effects => {
                    let is_named =
                        !matches!(value.kind(), OperandKind::Value(_) | OperandKind::Var(_));
                    may_read_result |= value == result_address || !is_named;
                    self.slots[slot] = value;
                }
                Param::Aggregate(shape, slot) => {
                    self.slots[slot] = new_slot(out, callee, slot);
                    copy_memory(out, self.slots[slot], value, callee.shapes[shape].size);
                }
            }
        }

        // The callee can build its result in place, unless it is still reading an argument there.
        if let (Some(returned), OperandKind::Slot(home)) =
            (body.returned_slot, result_address.kind())
            && out.function.slots[home].align >= callee.slots[returned].align
            && !may_read_result
        {
            self.slots[returned] = result_address;
        }
        for (slot, _) in callee.slots.entries() {
            if self.slots[slot].is_none() {
                self.slots[slot] = new_slot(out, callee, slot);
            }
        }
        self.locals.clear();
        for (var, info) in callee.vars.entries() {
            if self.vars[var].is_none() && body.vars[var] != Writes::Unmentioned {
                let local = out.var(info.ty);
                self.vars[var] = Operand::var(local);
                self.locals.push((var, local));
            }
        }
    }

    /// Appends the callee's instructions, and returns its scalar result.
    fn splice(&mut self, out: &mut Builder, body: &Body, result_address: Operand) -> Operand {
        let callee = &body.function;
        self.values.clear();
        self.places.clear();
        let (start, end) = (out.here(), out.label());
        let (mut result, mut result_var) = (Operand::ZERO, None);
        for (id, &inst) in callee.insts.entries() {
            self.places.push(out.here());
            let mut value = Operand::ZERO;
            match inst {
                Inst::Return(returned) if out.is_reachable() => {
                    let returned = self.operand(returned);
                    let is_last = !self.is_reentered_below(out, body, id);
                    match callee.result {
                        _ if returned.is_none() => {}
                        AbiType::Scalar(ty) if is_last && !out.is_target(end) => {
                            result = fold::snapshot(out, ty.widened(), returned);
                        }
                        AbiType::Scalar(ty) => {
                            let var = *result_var.get_or_insert_with(|| out.var_from(ty, start));
                            out.set(var, returned);
                            result = Operand::var(var);
                        }
                        AbiType::Aggregate(shape) => {
                            copy_memory(out, result_address, returned, callee.shapes[shape].size);
                        }
                        AbiType::Void => {}
                    }
                    if is_last {
                        break;
                    }
                    out.jump(end);
                }
                Inst::Set { var, value }
                    if body.vars[var] == Writes::Once && self.is_fixed(value, body) =>
                {
                    self.vars[var] = self.operand(value);
                }
                _ => value = rewrite::copy(out, callee, &body.flow, self, inst),
            }
            self.values.push(value);
        }
        for &(var, local) in &self.locals {
            let place = self.places.get(callee.vars[var].scope_start.index());
            out.function.vars[local].scope_start = place.copied().unwrap_or(start);
        }
        out.place(end);
        match callee.result {
            AbiType::Scalar(ty) => fold::snapshot(out, ty.widened(), result),
            _ => result,
        }
    }

    /// Whether control can reach any of the callee below the `Return` at `id`.
    fn is_reentered_below(&self, out: &Builder, body: &Body, id: InstId) -> bool {
        body.function.insts.as_slice()[id.index()..].iter().any(|inst| match *inst {
            Inst::Label(label) => body.flow.is_loop_head(label) || out.is_target(self.label(label)),
            _ => false,
        })
    }

    /// Whether the callee's `operand` means the same wherever below it is read.
    fn is_fixed(&self, operand: Operand, body: &Body) -> bool {
        match self.operand(operand).kind() {
            OperandKind::Var(_) => false,
            OperandKind::Value(_) => !body.has_labels,
            _ => true,
        }
    }
}

fn new_slot(out: &mut Builder, callee: &Function, slot: Slot) -> Operand {
    Operand::slot(out.function.slots.add(callee.slots[slot]))
}

fn copy_memory(out: &mut Builder, to: Operand, from: Operand, size: u32) {
    if to != from && size > 0 {
        out.push(Inst::CopyMemory { to, to_offset: 0, from, from_offset: 0, size });
    }
}
