//! Replaces calls with the bodies of small functions that came earlier in the module.
//!
//! A remembered body has had its own calls inlined already, so one pass over a caller is enough.

use hotc_ir::{AbiType, CallId, Function, Index, Inlining, Inst, InstId, OperandKind};
use hotc_ir::{SymbolId, Table};

use crate::body::Body;
use crate::flow::Flow;
use crate::guard::{self, Guards, Role};
use crate::rewrite::{self, Rewriter};
use crate::splice::Splicer;
use crate::{Policy, Record};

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
    splicer: Splicer,
    guards: Guards,
    pub record: Record,
}

impl Calls {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            bodies: Table::default(),
            credit: INITIAL_CREDIT,
            chosen: Vec::new(),
            flow: Flow::default(),
            splicer: Splicer::default(),
            guards: Guards::default(),
            record: Record::default(),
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
        let Self { policy, bodies, chosen, flow, splicer, guards, record, .. } = self;
        let chosen = |function: &Function, id| {
            callee(bodies, &function.insts[id]).filter(|_| chosen.binary_search(&id).is_ok())
        };
        if *policy == Policy::Guarded {
            guards.find_regions(function, flow, |id| match chosen(function, id) {
                Some((body, _)) => {
                    Role { needs_guard: !body.is_intrinsic(), may_see_reload: body.may_see_reload }
                }
                None => {
                    let may_see_reload = guard::may_see_reload(&function.insts[id], flow);
                    Role { needs_guard: false, may_see_reload }
                }
            });
        }
        rewriter.rewrite(function, |out, caller, values, id| {
            guards.enter(out, caller, id);
            let value = match chosen(caller, id).filter(|_| out.is_reachable()) {
                Some((body, _)) => splicer.inline(out, body, (caller, id), values, record),
                None => rewrite::copy(out, caller, flow, values, caller.insts[id]),
            };
            let value = guards.share(out, id, value);
            guards.leave(out, (caller, flow, values), id, |out, names, id| {
                match (chosen(caller, id).filter(|_| out.is_reachable()), caller.insts[id]) {
                    (Some((body, _)), _) if body.is_intrinsic() => {
                        splicer.inline(out, body, (caller, id), names, record)
                    }
                    (_, Inst::Call { callee, site }) => names.call(out, caller, callee, site),
                    (_, inst) => rewrite::copy(out, caller, flow, names, inst),
                }
            });
            value
        });
    }

    /// Fills `chosen`, and says whether that is worth a rewrite.
    fn choose(&mut self, function: &Function) -> bool {
        let call = |id| callee(&self.bodies, &function.insts[id]);
        // A frame with a reload point outlives every edit, so it should hold nobody else's code.
        let is_lasting = function.calls_returns_twice && self.policy == Policy::Guarded;
        self.chosen.clear();
        let mut most_worth = 0usize;
        for (id, inst) in function.insts.entries() {
            if let Some((body, _)) = callee(&self.bodies, inst)
                && (body.is_intrinsic() || !is_lasting)
            {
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
