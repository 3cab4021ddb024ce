//! Runs the generated IR as plainly as can be. Every value is its bits, sign-extended.

use hotc_ir::Type::*;
use hotc_ir::*;

use crate::generate::SLOT_SIZE;
use crate::{MEMORY_SIZE, mix};

struct Machine<'a> {
    function: &'a Function,
    /// The function's memory at address zero, and then its slots.
    memory: Vec<u8>,
    vars: Vec<i128>,
    values: Vec<i128>,
}

pub fn run(function: &Function, start: [u8; MEMORY_SIZE]) -> [u8; MEMORY_SIZE] {
    let mut memory = start.to_vec();
    memory.resize(MEMORY_SIZE + function.slots.len() * SLOT_SIZE as usize, 0);
    let (vars, values) = (vec![0; function.vars.len()], vec![0; function.insts.len()]);
    let mut machine = Machine { function, memory, vars, values };
    let mut labels = vec![0; function.label_count as usize];
    for (index, inst) in function.insts.iter().enumerate() {
        if let Inst::Label(label) = inst {
            labels[label.0 as usize] = index;
        }
    }
    let mut here = 0;
    loop {
        let target = match function.insts.as_slice()[here] {
            Inst::Return(_) => return *machine.memory.first_chunk().unwrap(),
            Inst::Jump(target) => Some(target),
            Inst::JumpIndirect(_) => Some(function.label_symbols[0].0),
            Inst::Branch { condition, ty, a, b, target } => {
                machine.holds(condition, ty, a, b).then_some(target)
            }
            Inst::Switch { value, table, .. } => {
                let value = machine.read(value) as i64;
                let case =
                    function.cases_of(table).iter().find(|it| (it.low..=it.high).contains(&value));
                Some(case.map_or(function.switches[table].default, |case| case.target))
            }
            inst => {
                let value = machine.step(inst);
                machine.values[here] = function.result_type(&inst).map_or(0, |ty| wrap(ty, value));
                None
            }
        };
        here = target.map_or(here + 1, |label| labels[label.0 as usize]);
    }
}

fn signed(ty: Type, bits: i128) -> i128 {
    bits << (128 - 8 * ty.size()) >> (128 - 8 * ty.size())
}

fn unsigned(ty: Type, bits: i128) -> u128 {
    (bits as u128) << (128 - 8 * ty.size()) >> (128 - 8 * ty.size())
}

fn wrap(ty: Type, bits: i128) -> i128 {
    if matches!(ty, U8 | U16) { unsigned(ty, bits) as i128 } else { signed(ty, bits) }
}

fn float(ty: Type, bits: i128) -> f64 {
    if ty == F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// A double is wide enough that rounding the basic operations twice gives the right float.
fn float_bits(ty: Type, value: f64) -> i128 {
    if ty == F32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

impl Machine<'_> {
    fn read(&self, operand: Operand) -> i128 {
        match operand.kind() {
            OperandKind::Value(value) => self.values[value.0 as usize],
            OperandKind::Var(var) => self.vars[var.0 as usize],
            OperandKind::Slot(slot) => (MEMORY_SIZE as u32 + slot.0 * SLOT_SIZE).into(),
            _ => self.function.constant(operand).unwrap_or(0),
        }
    }

    fn address(&self, address: Address) -> usize {
        (self.read(address.base)
            + (self.read(address.index) << address.shift)
            + i128::from(address.offset)) as usize
    }

    fn load(&self, ty: Type, address: Address) -> i128 {
        let bytes = &self.memory[self.address(address)..][..ty.size() as usize];
        wrap(ty, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte)))
    }

    fn store(&mut self, ty: Type, address: Address, value: i128) {
        let (at, size) = (self.address(address), ty.size() as usize);
        self.memory[at..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }

    fn holds(&self, condition: Condition, ty: Type, a: Operand, b: Operand) -> bool {
        use Condition::*;
        let (a, b) = (self.read(a), self.read(b));
        if ty.is_integer() {
            return condition.holds(a, b);
        }
        match float(ty, a).partial_cmp(&float(ty, b)) {
            Some(order) => condition.holds(order as i128 + 1, 1),
            None => matches!(condition, NotEqual | Below | BelowEqual | Above | AboveEqual),
        }
    }

    fn step(&mut self, inst: Inst) -> i128 {
        match inst {
            Inst::Label(_) => {}
            Inst::Set { var, value } => self.vars[var.0 as usize] = self.read(value),
            Inst::Store { ty, address, value, .. } => self.store(ty, address, self.read(value)),
            Inst::ZeroMemory { to, size, .. } => {
                let to = self.read(to) as usize;
                self.memory[to..][..size as usize].fill(0);
            }
            Inst::CopyMemory { to, from, size, .. } => {
                let (to, from) = (self.read(to) as usize, self.read(from) as usize);
                self.memory.copy_within(from..from + size as usize, to);
            }
            Inst::Atomic { op, ty, address, value } => {
                let old = self.load(ty, Address::at(address));
                let kept = if op == AtomicOp::Add { old } else { 0 };
                self.store(ty, Address::at(address), kept + self.read(value));
                return old;
            }
            Inst::CompareExchange { ty, address, expected, new } => {
                let old = self.load(ty, Address::at(address));
                if old == self.read(expected) {
                    self.store(ty, Address::at(address), self.read(new));
                }
                return old;
            }
            _ => return self.compute(inst),
        }
        0
    }

    fn compute(&self, inst: Inst) -> i128 {
        match inst {
            Inst::Copy { value, .. } => self.read(value),
            Inst::Address(address) => self.address(address) as i128,
            Inst::Load { ty, address, .. } => self.load(ty, address),
            Inst::Unary { op, ty, value } => unary(op, ty, self.read(value)),
            Inst::Binary { op, ty, a, b } => binary(op, ty, self.read(a), self.read(b)),
            Inst::Compare { condition, ty, a, b } => self.holds(condition, ty, a, b).into(),
            Inst::Convert { conversion, from, to, value } => {
                convert(conversion, from, to, self.read(value))
            }
            Inst::Select { condition, compared, a, b, if_true, if_false, .. } => {
                self.read(if self.holds(condition, compared, a, b) { if_true } else { if_false })
            }
            Inst::Overflows { op, signed, ty, a, b } => {
                let exact = |bits| if signed { wrap(ty, bits) } else { unsigned(ty, bits) as i128 };
                let result = binary(op, I128, exact(self.read(a)), exact(self.read(b)));
                (result != exact(result)).into()
            }
            Inst::Call { site, .. } => {
                let [a, x, b, c, y, d, e, f, g] = std::array::from_fn(|index| {
                    self.read(self.function.arguments_of(site)[index].value)
                });
                let (x, y) = (float(F64, x), float(F32, y) as f32);
                mix(a as _, x, b as _, c as _, y, d as _, e as _, f as _, g as _).into()
            }
            _ => unreachable!("{inst:?} is never generated"),
        }
    }
}

fn unary(op: UnaryOp, ty: Type, value: i128) -> i128 {
    let (bits, width) = (unsigned(ty, value), 8 * ty.size());
    match op {
        UnaryOp::Negate if ty.is_float() => value ^ 1 << (width - 1),
        UnaryOp::Abs => value & !(1 << (width - 1)),
        UnaryOp::SquareRoot => float_bits(ty, float(ty, value).sqrt()),
        UnaryOp::Negate => value.wrapping_neg(),
        UnaryOp::Not => !value,
        UnaryOp::LeadingZeros => (bits.leading_zeros() - (128 - width)).into(),
        UnaryOp::TrailingZeros => bits.trailing_zeros().min(width).into(),
        UnaryOp::CountOnes => bits.count_ones().into(),
        UnaryOp::ByteSwap => (bits.swap_bytes() >> (128 - width)) as i128,
    }
}

fn binary(op: BinaryOp, ty: Type, a: i128, b: i128) -> i128 {
    use BinaryOp::*;
    if ty.is_float() {
        let (a, b) = (float(ty, a), float(ty, b));
        let result = match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            _ => a / b,
        };
        return float_bits(ty, result);
    }
    let (width, bits) = (8 * ty.size(), unsigned(ty, a));
    let count = b as u32 % width;
    match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div => a / b,
        Rem => a % b,
        UnsignedDiv => (bits / unsigned(ty, b)) as i128,
        UnsignedRem => (bits % unsigned(ty, b)) as i128,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft => a << count,
        ShiftRight => a >> count,
        UnsignedShiftRight => (bits >> count) as i128,
        RotateLeft => (bits << count | bits >> (width - count)) as i128,
    }
}

fn convert(conversion: Conversion, from: Type, to: Type, value: i128) -> i128 {
    use Conversion::*;
    let to_float = |value: i128| {
        if to == F32 { (value as f32).to_bits().into() } else { (value as f64).to_bits().into() }
    };
    match conversion {
        SignExtend => signed(from, value),
        ZeroExtend => unsigned(from, value) as i128,
        Truncate | Bits => value,
        SignedToFloat => to_float(value),
        UnsignedToFloat => to_float(unsigned(from, value) as i128),
        FloatToSigned | FloatToUnsigned => float(from, value) as i128,
        FloatToFloat => float_bits(to, float(from, value)),
    }
}
