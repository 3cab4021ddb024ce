//! Inline assembly: evaluates its operands, and stores its outputs on every way out.

use hotc_ir::{Address, AsmOperand, AsmValue, InlineAsm, Inst, Operand, Var};

use super::place::Place;
use super::{Lowering, ir_label};
use crate::tree::{self, Asm};
use crate::types::{TypeId, Types};

/// An output register's variable, and the object of that type that gets its value.
type Output = (Var, Place, TypeId);

impl Lowering<'_> {
    pub fn asm(&mut self, asm: &Asm) {
        let mut outputs = Vec::new();
        let location = self.location;
        let operands =
            asm.operands.iter().map(|operand| self.asm_operand(operand, &mut outputs)).collect();
        let exits: Vec<_> = asm.labels.iter().map(|_| self.ir.label()).collect();
        let labels = asm
            .labels
            .iter()
            .zip(&exits)
            .map(|((name, _), &exit)| (name.clone(), self.ir.target(exit)))
            .collect();
        let (template, clobbers) = (asm.template.clone(), asm.clobbers.clone());
        let id = self.ir.function.asms.add(InlineAsm {
            template,
            is_extended: asm.is_extended,
            operands,
            clobbers,
            labels,
        });
        self.set_location(location);
        self.ir.push(Inst::Asm(id));

        let end = self.ir.label();
        if !exits.is_empty() {
            self.ir.jump(end);
        }
        for (&(_, label), exit) in asm.labels.iter().zip(exits) {
            self.ir.place(exit);
            self.store_outputs(&outputs);
            self.ir.jump(ir_label(label));
        }
        self.ir.place(end);
        self.store_outputs(&outputs);
    }

    fn asm_operand(&mut self, operand: &tree::AsmOperand, outputs: &mut Vec<Output>) -> AsmOperand {
        let own_type = self.type_of(operand.value);
        // A small aggregate in a register is the integer of its size.
        let is_aggregate = self.types[own_type].machine.is_none();
        let ty =
            if is_aggregate { Types::integer(self.types[own_type].size, false) } else { own_type };
        let machine = self.types[ty].machine.filter(|_| !(is_aggregate && operand.is_in_memory));
        let value = match machine {
            Some(machine) if operand.is_output && !operand.is_in_memory => {
                let (place, var) = (self.place(operand.value), self.ir.var(machine));
                if operand.constraint.contains('+') {
                    let old = self.read(place, ty);
                    self.ir.set(var, old);
                }
                outputs.push((var, place, ty));
                AsmValue::Output(var)
            }
            Some(_) if !operand.is_in_memory => {
                let value = self.value(operand.value);
                AsmValue::Input(if is_aggregate {
                    self.load(Address::at(value), ty)
                } else {
                    value
                })
            }
            _ => {
                let address = self.address_of(operand.value);
                AsmValue::Memory(self.ir.address(address))
            }
        };
        AsmOperand {
            name: operand.name.clone(),
            constraint: operand.constraint.clone(),
            ty: machine,
            value,
        }
    }

    /// Variables come last: the address of another output may be in one of them.
    fn store_outputs(&mut self, outputs: &[Output]) {
        for wants_variables in [false, true] {
            for &(var, place, ty) in outputs {
                if matches!(place, Place::Var(_)) == wants_variables {
                    self.write(place, ty, Operand::var(var));
                }
            }
        }
    }
}
