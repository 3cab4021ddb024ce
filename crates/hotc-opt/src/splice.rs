//! Puts a function's body in the place of one call.

use hotc_ir::{AbiType, Builder, CallId, Function, Index, Inst, InstId, Label, Operand};
use hotc_ir::{OperandKind, Param, ShapeId, Slot, Table, Var};

use crate::body::{Body, Writes};
use crate::rewrite::{self, Renaming};
use crate::{Record, fold};

/// The renaming from a callee to its caller. What has no new name yet is [`Operand::NONE`].
#[derive(Default)]
pub struct Splicer {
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

impl Renaming for Splicer {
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

impl Splicer {
    /// Appends `body` in place of a call, and returns its scalar result.
    pub fn inline(
        &mut self,
        out: &mut Builder,
        body: &Body,
        (caller, call): (&Function, InstId),
        names: &impl Renaming,
        record: &mut Record,
    ) -> Operand {
        let Inst::Call { site, .. } = caller.insts[call] else { unreachable!("not a call") };
        let (callee, position) = (&body.function, caller.position_of(call));
        self.bind(out, body, caller, names, site);
        // An intrinsic is one step of its caller.
        let mut positions = if body.is_intrinsic() { &[][..] } else { &callee.positions };
        if !body.is_intrinsic() {
            record.add_pair(caller, callee);
        }
        let result_address = names.operand(caller.calls[site].result_address);
        let result = self.splice(out, body, result_address, |out, id| {
            let passed = positions.iter().take_while(|&&(start, _)| start <= id).count();
            if let Some([.., (_, inner)]) = positions.split_off(..passed) {
                out.set_position(record.add_place(position, callee.symbol, *inner));
            }
        });
        out.set_position(position);
        result
    }

    /// Makes room in the caller for what the callee has, and passes the arguments.
    fn bind(
        &mut self,
        out: &mut Builder,
        body: &Body,
        caller: &Function,
        values: &impl Renaming,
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

    /// Appends the callee's instructions, each after a call of `locate`.
    fn splice(
        &mut self,
        out: &mut Builder,
        body: &Body,
        result_address: Operand,
        mut locate: impl FnMut(&mut Builder, InstId),
    ) -> Operand {
        let callee = &body.function;
        self.values.clear();
        self.places.clear();
        let (start, end) = (out.here(), out.label());
        let (mut result, mut result_var) = (Operand::ZERO, None);
        for (id, &inst) in callee.insts.entries() {
            self.places.push(out.here());
            locate(out, id);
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
