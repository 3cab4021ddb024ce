//! Finds the symbols whose address may outlive the instruction that uses it.
//!
//! Calling a function, or reading or writing a variable, leaves no pointer behind. A symbol that is
//! only used so can be removed by a reload.

use hotc_ir::{Function, Index, Inst, InstId, Operand, OperandKind, SymbolId, Table};

#[derive(Default)]
pub struct Exposure {
    is_exposed: Vec<bool>,
    /// For each value of the current function, the symbol that it points into.
    roots: Table<InstId, Option<SymbolId>>,
}

impl Exposure {
    pub fn scan(&mut self, function: &Function) {
        self.roots.clear();
        for &inst in function.insts.iter() {
            let (mut rest, mut root) = (inst, None);
            match &mut rest {
                Inst::ThreadLocal(symbol) => root = Some(*symbol),
                Inst::Address(address) => root = self.root(std::mem::take(&mut address.base)),
                Inst::Load { address, .. } | Inst::Store { address, .. } => {
                    address.base = Operand::NONE;
                }
                Inst::CopyMemory { to, from, .. } => (*to, *from) = (Operand::NONE, Operand::NONE),
                Inst::ZeroMemory { to: used, .. }
                | Inst::Atomic { address: used, .. }
                | Inst::CompareExchange { address: used, .. }
                | Inst::Call { callee: used, .. } => *used = Operand::NONE,
                _ => {}
            }
            function.for_each_operand(&rest, |operand| {
                if let Some(symbol) = self.root(operand) {
                    self.is_exposed.resize(self.is_exposed.len().max(symbol.index() + 1), false);
                    self.is_exposed[symbol.index()] = true;
                }
            });
            self.roots.add(root);
        }
    }

    pub fn symbols(&self) -> Vec<SymbolId> {
        (0..self.is_exposed.len()).filter(|&index| self.is_exposed[index]).map(Index::new).collect()
    }

    fn root(&self, operand: Operand) -> Option<SymbolId> {
        match operand.kind() {
            OperandKind::Symbol(symbol) | OperandKind::NearSymbol(symbol) => Some(symbol),
            OperandKind::Value(inst) => self.roots[inst],
            _ => None,
        }
    }
}
