//! Intrinsics: finds registers for the operands of an instruction that is given as text.

use hotc_ir::{AbiType, Address, Argument, Type};

use super::compare::Flags;
use super::values::Place;
use super::vector::PCMPEQD;
use super::{Emitter, Refusal};
use crate::register::{Reg, RegSet};
use crate::x86::encoder::{Alu, MOVD, Mem, Rm, Shift, digit};
use crate::x86::notation::{self, Field, Form, Input, Output, Role};
use crate::x86::registers::*;

/// What has been put in the fields of an instruction.
struct Fields {
    reg: Reg,
    rm: Option<Rm>,
    vvvv: Reg,
    index: Option<Reg>,
    immediate: Option<u8>,
    /// The registers that they name.
    used: RegSet,
}

impl Fields {
    fn set(&mut self, field: Field, register: Reg) {
        self.used |= register.set();
        match field {
            Field::Reg => self.reg = register,
            Field::Rm => self.rm = Some(register.into()),
            Field::Vvvv => self.vvvv = register,
            Field::Fourth => self.immediate = Some(register.0 << 4),
            Field::Index => self.index = Some(register),
        }
    }

    fn set_memory(&mut self, memory: Mem) {
        self.used |= memory.registers();
        self.rm = Some(memory.into());
    }
}

impl Emitter<'_> {
    pub fn machine(
        &mut self,
        text: &str,
        arguments: &[Argument],
        result: AbiType,
    ) -> Result<(), Refusal> {
        if matches!(text, "zero" | "splat" | "cast") {
            return self.pseudo_instruction(text, arguments, result);
        }
        let form = notation::choose(text, self.cpu, self.function, arguments, result)?;
        self.claim(form.implicit);
        let mut fields = self.load_inputs(&form);
        match form.output {
            Some((Output::In(field), ty)) => {
                let to = self.prepare_result(&form, ty, fields.used);
                fields.set(field, to);
                self.encode(&form, &fields);
                if ty.is_narrow() {
                    self.asm.extend(ty, Type::I32, to, to.into());
                }
            }
            _ => self.encode(&form, &fields),
        }
        match form.output {
            Some((Output::Implicit(register), ty)) => {
                self.asm.load(ty, register, register);
                self.define(ty.widened(), register);
            }
            Some((Output::EdxEax, ty)) => {
                self.asm.shift(Shift::Shl, ty, RDX, 32);
                self.asm.alu(Alu::Or, ty, RAX, RDX);
                self.define(ty, RAX);
            }
            Some((Output::Flags(cc), _)) => self.define_truth(Flags::When(cc)),
            Some((Output::In(_), _)) | None => {}
        }
        Ok(())
    }

    fn pseudo_instruction(
        &mut self,
        text: &str,
        arguments: &[Argument],
        result: AbiType,
    ) -> Result<(), Refusal> {
        let malformed = || notation::malformed(text);
        let ty =
            notation::register_type(result)?.filter(|ty| !ty.is_integer()).ok_or_else(malformed)?;
        let argument = match arguments {
            [] => None,
            [only] => notation::register_type(only.ty)?.map(|ty| (ty, only.value)),
            _ => return Err(malformed()),
        };
        match (text, argument) {
            ("zero", None) => self.copy_value(ty, Place::Imm(0)),
            ("splat", Some((lane, value))) => {
                self.splat(Type::vector(lane, ty.size().into()).ok_or_else(malformed)?, value)
            }
            ("cast", Some((from, value))) if !from.is_integer() => {
                let value = self.place(from, value);
                let to = self.result_over(ty, value.registers());
                self.move_to(if from.size() < ty.size() { from } else { ty }, to, value);
            }
            _ => return Err(malformed()),
        }
        Ok(())
    }

    /// Brings every input but a tied one into a register.
    fn load_inputs(&mut self, form: &Form) -> Fields {
        let mut fields = Fields {
            reg: digit(form.digit.unwrap_or(0)),
            rm: None,
            vvvv: digit(0),
            index: None,
            immediate: form.immediate,
            used: RegSet::EMPTY,
        };
        for &Input { role, ty, value } in &form.inputs {
            match role {
                Role::In(field) => fields.set(field, self.operand_register(ty.widened(), value)),
                Role::Pointer if form.is_gather() => {
                    fields.set_memory(Mem::at(self.operand_register(ty, value), 0))
                }
                Role::Pointer => fields.set_memory(self.memory(Address::at(value))),
                Role::Count => {
                    let (count, vector) = (self.operand_rm(ty, value), self.scratch(Type::I32x4));
                    self.asm.sse(MOVD, Type::I32x4, vector, count);
                    fields.set(Field::Rm, vector);
                }
                Role::Mask => {
                    let mask = self.place(ty, value);
                    fields.set(Field::Vvvv, self.copy_to_scratch(ty, mask));
                }
                Role::Implicit(register) => {
                    let value = self.place(ty.widened(), value);
                    self.move_to(ty.widened(), register, value);
                }
                Role::Tied => {}
            }
        }
        if let Some((_, ty)) = form.output
            && form.is_gather()
            && form.input(Role::Mask).is_none()
        {
            let every_lane = self.scratch(ty);
            self.asm.sse3(PCMPEQD, ty, every_lane, every_lane, every_lane);
            fields.set(Field::Vvvv, every_lane);
        }
        fields
    }

    /// The result's register, with what the instruction expects to find there.
    fn prepare_result(&mut self, form: &Form, ty: Type, inputs: RegSet) -> Reg {
        let (tied_type, tied) = match form.input(Role::Tied) {
            Some(Input { ty, value, .. }) => (ty.widened(), self.place(ty.widened(), value)),
            // A gather waits for whatever last wrote its register.
            None if form.is_gather() => (ty, Place::Imm(0)),
            None => return self.result_where(ty.widened(), inputs, form.implicit),
        };
        // An input may share the register if it is the tied value, but a gather then faults.
        let avoided = match tied {
            Place::Reg(register) if !form.is_gather() => inputs - register.set(),
            _ => inputs,
        };
        let to = self.result_where(ty.widened(), tied.registers(), avoided | form.implicit);
        self.move_to(tied_type, to, tied);
        to
    }

    fn encode(&mut self, form: &Form, fields: &Fields) {
        let size = if form.is_16_bit { Type::I16 } else { Type::I32 };
        let rm = match (fields.rm, fields.index) {
            (Some(Rm::Mem(base)), Some(index)) => Some(base.gathered(index, form.shift).into()),
            (rm, _) => rm,
        };
        match rm {
            Some(rm) if form.is_vex => {
                self.asm.vex(form.opcode, form.is_256, fields.reg, fields.vvvv, rm)
            }
            Some(rm) => self.asm.op(form.opcode, size, fields.reg, rm),
            // Register 0 adds nothing to the opcode.
            None => self.asm.op_with_register(form.opcode, size, RAX),
        }
        if let Some(byte) = fields.immediate {
            self.asm.immediate(byte.into(), 1);
        }
    }
}
