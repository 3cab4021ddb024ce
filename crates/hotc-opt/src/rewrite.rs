//! Copies instructions from one function to another, folding constants and leaving out what
//! control cannot reach. Every pass is such a copy with some instructions replaced.

use hotc_ir::{AbiType, Argument, AsmId, AsmValue, Builder, CallId, CallSite, Case, Function};
use hotc_ir::{Inst, InstId, Label, Operand, OperandKind, Span, Table, Var};

use crate::flow::Flow;
use crate::fold;

/// What the things that one function's instructions name are called in another function.
pub trait Renaming {
    fn operand(&self, operand: Operand) -> Operand;
    fn label(&self, label: Label) -> Label;
    fn abi_type(&self, ty: AbiType) -> AbiType;

    /// For a variable that is written, which stays a variable.
    fn var(&self, var: Var) -> Var {
        match self.operand(Operand::var(var)).kind() {
            OperandKind::Var(var) => var,
            other => unreachable!("a written variable became {other:?}"),
        }
    }
}

/// The renaming from a function to its own new version, in which only values change.
#[derive(Default)]
pub struct Values(Table<InstId, Operand>);

impl Renaming for Values {
    #[inline(always)]
    fn operand(&self, operand: Operand) -> Operand {
        if let OperandKind::Value(value) = operand.kind() { self.0[value] } else { operand }
    }

    fn label(&self, label: Label) -> Label {
        label
    }

    fn abi_type(&self, ty: AbiType) -> AbiType {
        ty
    }
}

#[derive(Default)]
pub struct Rewriter {
    out: Builder,
    values: Values,
    /// Where each old instruction's replacement starts.
    places: Table<InstId, InstId>,
}

impl Rewriter {
    /// Rewrites `function`. `replace` appends what stands for each instruction, if only its
    /// [`copy`], and returns the result.
    pub fn rewrite(
        &mut self,
        function: &mut Function,
        mut replace: impl FnMut(&mut Builder, &Function, &Values, InstId) -> Operand,
    ) {
        let Self { out, values, places } = self;
        start_like(out, function);
        values.0.clear();
        places.clear();
        let mut positions = function.positions.iter().peekable();
        for (id, _) in function.insts.entries() {
            while let Some(&(_, position)) = positions.next_if(|entry| entry.0 <= id) {
                out.set_position(position);
            }
            places.push(out.here());
            let result = replace(out, function, values, id);
            values.0.push(result);
        }
        places.push(out.here());
        for info in &mut out.function.vars.as_mut_slice()[..function.vars.len()] {
            info.scope_start = places[info.scope_start];
        }
        std::mem::swap(function, &mut out.function);
    }
}

/// Starts a function with the signature, variables, slots and labels of `model`.
fn start_like(out: &mut Builder, model: &Function) {
    out.start(model.symbol);
    let function = &mut out.function;
    function.params.extend_from_slice(&model.params);
    function.result = model.result;
    function.is_variadic = model.is_variadic;
    function.calls_returns_twice = model.calls_returns_twice;
    function.keeps_slots = model.keeps_slots;
    function.inlining = model.inlining;
    function.align = model.align;
    function.vars.extend_from_slice(&model.vars);
    function.slots.extend_from_slice(&model.slots);
    function.shapes.extend_from_slice(&model.shapes);
    function.constants.extend_from_slice(&model.constants);
    function.label_symbols.extend_from_slice(&model.label_symbols);
    for _ in 0..model.label_count {
        out.label();
    }
}

/// Appends the equivalent of `inst`, an instruction of `source`, and returns its result.
#[inline(always)]
pub fn copy(
    out: &mut Builder,
    source: &Function,
    flow: &Flow,
    names: &impl Renaming,
    mut inst: Inst,
) -> Operand {
    if let Inst::Label(label) = inst {
        match flow.is_loop_head(label) {
            true => out.place_loop_head(names.label(label)),
            false => out.place(names.label(label)),
        }
    }
    if !out.is_reachable() {
        return Operand::ZERO;
    }
    inst.for_each_own_operand(|operand| *operand = names.operand(*operand));
    match &mut inst {
        Inst::Label(_) => return Operand::NONE,
        Inst::Jump(target) => *target = out.target(names.label(*target)),
        &mut Inst::Branch { condition, ty, a, b, target } => {
            match fold::compare(&out.function, condition, ty, a, b) {
                Some(true) => out.jump(names.label(target)),
                Some(false) => {}
                None => out.branch(condition, ty, a, b, names.label(target)),
            }
            return Operand::NONE;
        }
        &mut Inst::Switch { ty, value, table } => {
            let rename = |case: &Case| Case { target: names.label(case.target), ..*case };
            let mut cases = source.cases_of(table).iter().map(rename);
            let default = names.label(source.switches[table].default);
            match out.function.constant(value) {
                Some(value) => {
                    let case = cases.find(|case| (case.low..=case.high).contains(&(value as i64)));
                    out.jump(case.map_or(default, |case| case.target));
                }
                None => out.switch(ty, value, cases, default),
            }
            return Operand::NONE;
        }
        Inst::Set { var, .. } => *var = names.var(*var),
        Inst::Address(address) | Inst::Load { address, .. } | Inst::Store { address, .. } => {
            *address = fold::address(&out.function, *address);
        }
        Inst::Call { site, .. } => *site = copy_site(out, source, names, *site),
        Inst::Machine { encoding, site } => {
            *encoding = out.function.texts.add(source.texts[*encoding].clone());
            *site = copy_site(out, source, names, *site);
        }
        Inst::VaArg { ty, .. } => *ty = names.abi_type(*ty),
        Inst::Asm(asm) => *asm = copy_asm(out, source, names, *asm),
        _ => return fold::push(out, inst),
    }
    out.push(inst)
}

fn copy_site(out: &mut Builder, source: &Function, names: &impl Renaming, id: CallId) -> CallId {
    let site = source.calls[id];
    let arguments = source.arguments_of(id).iter().map(|argument| Argument {
        ty: names.abi_type(argument.ty),
        value: names.operand(argument.value),
    });
    out.function.calls.add(CallSite {
        arguments: Span::append(&mut out.function.arguments, arguments),
        named_count: site.named_count,
        result: names.abi_type(site.result),
        result_address: names.operand(site.result_address),
    })
}

#[cold]
fn copy_asm(out: &mut Builder, source: &Function, names: &impl Renaming, id: AsmId) -> AsmId {
    let mut asm = source.asms[id].clone();
    for operand in &mut asm.operands {
        match &mut operand.value {
            AsmValue::Input(value) | AsmValue::Memory(value) => *value = names.operand(*value),
            AsmValue::Output(var) => *var = names.var(*var),
        }
    }
    for (_, label) in &mut asm.labels {
        *label = out.target(names.label(*label));
    }
    out.function.asms.add(asm)
}
