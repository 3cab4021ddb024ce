//! Chooses a place for each operand of an `asm` statement. It emits nothing.
//!
//! A register can be busy as the statement starts, as it ends, or both. Operands with the fewest
//! registers to choose from go first.

use hotc_ir::{
    AsmOperand, AsmValue, Function, InlineAsm, Inst, Operand, OperandKind, SymbolId, Type,
};

use super::Result;
use super::constraint::{self, Constraint, Named, StackPlace};
use crate::register::{Reg, RegSet};
use crate::x86::encoder::Cc;
use crate::x86::registers::*;

/// As in gcc.
const MAX_OPERANDS: usize = 30;
const STACK_SIZE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register(Reg),
    /// The low and high halves of a 128-bit integer.
    Pair(Reg, Reg),
    /// On the x87's stack, so far from the top.
    Stack(u8),
    Constant(i64),
    Symbol(SymbolId, i32),
    /// The operand's own memory, which takes no register to reach.
    Memory,
    /// The operand's own memory, with its address in a register.
    Indirect(Reg),
    /// A copy of the value in the frame.
    Copy,
    /// A condition of the flags, and the register that it is turned into.
    Flag(Cc, Reg),
}

pub struct Plan {
    /// By operand.
    pub places: Vec<Placed>,
    /// The registers that hold operands or are clobbered.
    pub registers: RegSet,
    /// How many values the x87's stack has beneath the outputs as the statement ends.
    pub stack_leftovers: usize,
}

#[derive(Clone, Copy)]
pub struct Placed {
    pub place: Place,
    pub is_read: bool,
}

/// How hard an attempt tries to save registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum Thrift {
    /// Outputs keep clear of inputs, which forgives a missing `&`.
    None,
    Share,
    /// What may be in memory is.
    Spill,
}

pub struct Planner<'a> {
    pub function: &'a Function,
    pub asm: &'a InlineAsm,
    /// Whether the memory at an address can be named with no register set aside for it.
    pub is_direct: &'a dyn Fn(Operand) -> bool,
    /// The registers to take first.
    pub preferred: RegSet,
    pub has_wide_vectors: bool,
}

impl Planner<'_> {
    pub fn plan(&self) -> Result<Plan> {
        let operands = &self.asm.operands;
        if operands.len() + self.asm.labels.len() > MAX_OPERANDS {
            return Err(format!("there are more than {MAX_OPERANDS} operands"));
        }
        let (mut clobbered, mut popped) = (RegSet::EMPTY, 0);
        for name in &self.asm.clobbers {
            match constraint::named(name)? {
                Named::Register(RBP) => {
                    return Err("`rbp` is the frame pointer, and cannot be clobbered".into());
                }
                Named::Register(register) => clobbered |= register.set() & (GENERAL | VECTOR),
                Named::Stack(depth) => popped |= 1 << depth,
                Named::Other => {}
            }
        }

        let counts =
            operands.iter().map(|operand| constraint::alternative_count(&operand.constraint));
        let mut problem = None;
        for alternative in 0..counts.max().unwrap_or(1) {
            let parse = |operand| self.constraint(operand, alternative);
            let constraints = operands.iter().map(parse).collect::<Result<Vec<_>>>()?;
            for thrift in [Thrift::None, Thrift::Share, Thrift::Spill] {
                match self.attempt(&constraints, thrift, clobbered, popped) {
                    Ok(plan) => return Ok(plan),
                    Err(message) => problem = problem.or(Some(message)),
                }
            }
        }
        Err(problem.unwrap_or_default())
    }

    fn constraint<'a>(
        &self,
        operand: &'a AsmOperand,
        alternative: usize,
    ) -> Result<Constraint<'a>> {
        let constraint = Constraint::parse(self.asm, &operand.constraint, alternative)?;
        let is_output = |index: usize| {
            self.asm.operands.get(index).is_some_and(|it| it.constraint.contains('='))
        };
        if constraint.tie.is_some_and(|output| constraint.is_written || !is_output(output)) {
            return Err(format!("the constraint `{}` matches no output", operand.constraint));
        }
        Ok(constraint)
    }

    fn attempt(
        &self,
        constraints: &[Constraint],
        thrift: Thrift,
        clobbered: RegSet,
        popped: u8,
    ) -> Result<Plan> {
        let operands = &self.asm.operands;
        let is_tied = |output| constraints.iter().any(|input| input.tie == Some(output));
        let impossible = |index: usize, why| {
            format!("the constraint `{}` of operand {index} {why}", operands[index].constraint)
        };
        let mut places = vec![Place::Copy; operands.len()];
        let mut needs = Vec::new();
        for (index, (operand, constraint)) in operands.iter().zip(constraints).enumerate() {
            if constraint.tie.is_some() {
                continue;
            }
            let choice =
                self.choose(operand, constraint, thrift == Thrift::Spill && !is_tied(index));
            match choice.ok_or_else(|| impossible(index, "does not fit its value"))? {
                Choice::Place(place) => places[index] = place,
                Choice::Among(registers) => {
                    let is_address = matches!(operand.value, AsmValue::Memory(_));
                    let at_start =
                        constraint.is_read || constraint.is_early || is_address || is_tied(index);
                    needs.push((index, registers, [at_start, constraint.is_written]));
                }
            }
        }

        needs
            .sort_by_key(|&(_, registers, phases)| (registers.0.count_ones(), phases != [true; 2]));
        let mut busy = [clobbered; 2];
        for (index, registers, phases) in needs {
            let mut take = |among: RegSet| {
                let unused = among - (busy[0] | busy[1]);
                let free = (0..2)
                    .filter(|&phase| phases[phase])
                    .fold(among, |free, phase| free - busy[phase]);
                let liked =
                    free.preferring(if thrift == Thrift::None { unused } else { free - unused });
                let register = liked.preferring(self.preferred).first();
                let register =
                    register.ok_or_else(|| impossible(index, "finds no free register"))?;
                (0..2)
                    .filter(|&phase| phases[phase])
                    .for_each(|phase| busy[phase] |= register.set());
                Ok::<_, String>(register)
            };
            let Constraint { flag, is_accumulator, .. } = constraints[index];
            places[index] = match (&operands[index], flag) {
                (AsmOperand { value: AsmValue::Memory(_), .. }, _) => {
                    Place::Indirect(take(registers)?)
                }
                (_, Some(flag)) => Place::Flag(flag, take(registers)?),
                (AsmOperand { ty: Some(Type::I128), .. }, _) if registers.meets(GENERAL) => {
                    match is_accumulator {
                        true => Place::Pair(take(RAX.set())?, take(RDX.set())?),
                        false => Place::Pair(take(registers)?, take(registers)?),
                    }
                }
                _ => Place::Register(take(registers)?),
            };
        }

        for (index, constraint) in constraints.iter().enumerate() {
            let Some(output) = constraint.tie else { continue };
            let fits = match (places[output], operands[index].ty, operands[index].value) {
                (Place::Register(register), Some(ty), AsmValue::Input(_)) => {
                    holds(register.set(), ty) != RegSet::EMPTY
                        && (ty != Type::I128 || is_vector(register))
                }
                (Place::Pair(..), Some(ty), AsmValue::Input(_)) => ty == Type::I128,
                (Place::Stack(_), Some(ty), AsmValue::Input(_)) => is_stackable(ty),
                _ => false,
            };
            if !fits || constraints[..index].iter().any(|other| other.tie == Some(output)) {
                return Err(impossible(index, "does not fit the output that it matches"));
            }
            places[index] = places[output];
        }
        let stack_leftovers = arrange_stack(constraints, &mut places, popped)?;
        let placed = |(place, constraint): (Place, &Constraint)| Placed {
            place,
            is_read: constraint.is_read,
        };
        let places = places.into_iter().zip(constraints).map(placed).collect();
        Ok(Plan { places, registers: busy[0] | busy[1], stack_leftovers })
    }

    fn choose(
        &self,
        operand: &AsmOperand,
        constraint: &Constraint,
        prefers_memory: bool,
    ) -> Option<Choice> {
        let ty = match operand.value {
            AsmValue::Memory(_) if !constraint.allows_memory => return None,
            AsmValue::Memory(address) if (self.is_direct)(address) => {
                return Some(Choice::Place(Place::Memory));
            }
            AsmValue::Memory(_) => return Some(Choice::Among(GENERAL)),
            _ => operand.ty?,
        };
        if let AsmValue::Input(value) = operand.value {
            let constant = self.function.constant(value).filter(|_| ty.is_integer());
            let constant = constant.and_then(|constant| i64::try_from(constant).ok());
            if let Some(constant) =
                constant.filter(|&constant| constraint.allows_constant(constant))
            {
                return Some(Choice::Place(Place::Constant(constant)));
            }
            // An address is no immediate here, so with `ri` a register is what works.
            let has_vectors = constraint.registers.meets(VECTOR);
            if constraint.allows_symbol
                && (constraint.registers.is_empty() || has_vectors)
                && let Some((base, offset)) = base_and_offset(self.function, value)
                && let OperandKind::Symbol(symbol) | OperandKind::NearSymbol(symbol) = base.kind()
            {
                return Some(Choice::Place(Place::Symbol(symbol, offset)));
            }
        }
        let is_too_wide = ty.size() > 16 && !self.has_wide_vectors;
        let registers = if is_too_wide { RegSet::EMPTY } else { holds(constraint.registers, ty) };
        match constraint.stack.filter(|_| is_stackable(ty)) {
            _ if prefers_memory && constraint.allows_memory => Some(Choice::Place(Place::Copy)),
            _ if constraint.flag.is_some() && ty.widened() != Type::I32 && ty != Type::I64 => None,
            _ if !registers.is_empty() => Some(Choice::Among(registers)),
            Some(StackPlace::At(depth)) => Some(Choice::Place(Place::Stack(depth))),
            Some(StackPlace::Any) if !constraint.is_written => {
                Some(Choice::Place(Place::Stack(u8::MAX)))
            }
            _ => constraint.allows_memory.then_some(Choice::Place(Place::Copy)),
        }
    }
}

enum Choice {
    Place(Place),
    Among(RegSet),
}

/// An address as a slot or a symbol and a constant offset, if the function computes it so.
pub fn base_and_offset(function: &Function, address: Operand) -> Option<(Operand, i32)> {
    let OperandKind::Value(value) = address.kind() else { return Some((address, 0)) };
    let Inst::Address(address) = function.insts[value] else { return None };
    let is_fixed = !matches!(address.base.kind(), OperandKind::Value(_) | OperandKind::Var(_));
    (is_fixed && address.index.is_none()).then_some((address.base, address.offset))
}

/// Those of the `registers` that can hold a `ty`, of the class that suits it best.
fn holds(registers: RegSet, ty: Type) -> RegSet {
    match ty {
        Type::F80 => RegSet::EMPTY,
        _ if ty.is_integer() => registers.preferring(GENERAL),
        Type::F32 | Type::F64 => registers.preferring(VECTOR),
        _ => registers & VECTOR,
    }
}

fn is_stackable(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64 | Type::F80)
}

/// Numbers the inputs that may be anywhere on the x87's stack, and counts those that stay on it.
/// The statement pops an input that is clobbered or that an output replaces.
fn arrange_stack(
    constraints: &[Constraint],
    places: &mut [Place],
    mut popped: u8,
) -> Result<usize> {
    let (mut inputs, mut outputs) = (0u16, 0u16);
    let mut is_valid = true;
    for wants_fixed in [true, false] {
        for (constraint, place) in constraints.iter().zip(&mut *places) {
            let Place::Stack(depth) = place else { continue };
            if (*depth != u8::MAX) != wants_fixed {
                continue;
            }
            if !wants_fixed {
                *depth = inputs.trailing_ones().min(STACK_SIZE as u32) as u8;
            }
            let bit = 1 << *depth;
            for (set, is_member) in
                [(&mut inputs, constraint.is_read), (&mut outputs, constraint.is_written)]
            {
                is_valid &= !is_member || *set & bit == 0;
                *set |= if is_member { bit } else { 0 };
            }
            if constraint.is_read && (constraint.is_written || constraint.tie.is_some()) {
                popped |= bit as u8;
            }
        }
    }
    let popped = u16::from(popped) & inputs;
    let is_from_top = |set: u16| (set + 1).is_power_of_two() && set >> STACK_SIZE == 0;
    if !(is_valid && [inputs, outputs, popped].into_iter().all(is_from_top)) {
        return Err(
            "the x87 operands must fill its stack from the top, each in its own place".into()
        );
    }
    Ok((inputs & !popped).count_ones() as usize)
}
