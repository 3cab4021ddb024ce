//! Turns one instruction into bytes: of the forms that fit it, the shortest.

use iced_x86::{Code, Encoder, Instruction, Register};
use smallvec::SmallVec;

use super::forms::{self, Filled};
use super::operand::{Memory, Operand};
use super::{Assembler, Result, Scanner, Usage};

type Operands<'a> = SmallVec<Operand<'a>, 4>;

struct Encoded<'a> {
    bytes: Vec<u8>,
    /// The field that refers to an outside name: its offset, the name, and what is added to it.
    reference: Option<(usize, &'a str, i64)>,
    code: Code,
}

impl<'a> Assembler<'a> {
    pub(super) fn instruction(&mut self, name: &str, input: &mut Scanner<'a>) -> Result<()> {
        let mut name = name.to_ascii_lowercase();
        while let Some(byte) = prefix(&name) {
            self.out.bytes.push(byte);
            if input.is_at_end() {
                return Ok(());
            }
            name = input.word().to_ascii_lowercase();
        }
        let first = forms::named(&name).next();
        first.ok_or_else(|| format!("the instruction `{name}` is not supported"))?;
        let can_jump = forms::named(&name).any(|form| form.can_jump());
        let mut operands = Operands::new();
        while !input.is_at_end() && (operands.is_empty() || input.eat(",")) {
            let operand = self.operand(input, can_jump)?;
            if let Operand::Memory(Memory { base, displacement, .. }) = operand
                && base != Register::RIP
            {
                displacement.constant()?;
            }
            operands.push(operand);
        }

        let is_outside_call = respell(&mut name, &mut operands)?;
        let Encoded { bytes, reference, code } = self.choose(&name, &operands)?;
        if let Some((field, target, added)) = reference {
            let usage = match code {
                _ if is_outside_call => Usage::Call,
                Code::Lea_r64_m if added == 0 => Usage::Address,
                _ => Usage::Direct,
            };
            let addend = added.saturating_sub((bytes.len() - field) as i64);
            self.refer(self.out.bytes.len() + field, target, usage, addend)?;
        }
        self.out.bytes.extend(bytes);
        Ok(())
    }

    fn choose(&mut self, name: &str, operands: &[Operand<'a>]) -> Result<Encoded<'a>> {
        self.lengths.resize(self.lengths.len().max(self.statement + 1), 0);
        let earlier_length = usize::from(self.lengths[self.statement]);
        let mut best: Option<Encoded> = None;
        let (mut size, mut problem) = (None, None);
        for form in forms::named(name) {
            // Where the operands leave the size open, the first size that fits is meant.
            if size.is_some_and(|size| size != form.suffix) {
                continue;
            }
            match form.fill(operands).map(|filled| encode(filled, self.here())) {
                Some(Ok(encoded)) => {
                    let cost = |encoded: &Encoded| {
                        (encoded.bytes.len() < earlier_length, encoded.bytes.len())
                    };
                    size = Some(form.suffix);
                    best = best.filter(|best| cost(best) <= cost(&encoded)).or(Some(encoded));
                }
                Some(Err(message)) => problem = Some(message),
                None => {}
            }
        }
        let best = best
            .ok_or_else(|| problem.unwrap_or(format!("`{name}` does not take these operands")))?;
        // The first pass knows nothing yet of the labels below.
        if self.earlier.is_some() {
            self.lengths[self.statement] = best.bytes.len() as u8;
        }
        Ok(best)
    }
}

fn prefix(name: &str) -> Option<u8> {
    Some(match name {
        "lock" => 0xf0,
        "repne" | "repnz" | "xacquire" | "bnd" => 0xf2,
        "rep" | "repe" | "repz" | "xrelease" => 0xf3,
        "data16" => 0x66,
        "addr32" => 0x67,
        "es" => 0x26,
        "cs" => 0x2e,
        "ss" => 0x36,
        "ds" | "notrack" => 0x3e,
        "fs" => 0x64,
        "gs" => 0x65,
        _ => return None,
    })
}

/// Replaces the spellings that have no form of their own. Returns true for a call to an outside
/// name, which becomes one through a pointer.
fn respell(name: &mut String, operands: &mut Operands) -> Result<bool> {
    use Operand::{Immediate, Register as Named, Target};
    match (name.as_str(), operands.as_slice()) {
        ("call" | "callq", &[Target(target)]) if target.outside.is_some() => {
            if (target.number, target.places) != (0, 0) {
                return Err("a call to the middle of a function is not supported".into());
            }
            operands[0] =
                Operand::Memory(Memory { displacement: target, ..Memory::at(Register::RIP) });
            return Ok(true);
        }
        ("int", [Immediate(3)]) => (*name, *operands) = ("int3".into(), Operands::new()),
        ("imul" | "imulw" | "imull" | "imulq", &[Immediate(_), register @ Named(_)]) => {
            operands.push(register)
        }
        ("blendvps" | "blendvpd" | "pblendvb" | "sha256rnds2", [Named(Register::XMM0), _, _]) => {
            operands.remove(0);
        }
        (
            "monitor" | "mwait" | "monitorx" | "mwaitx",
            [Named(Register::RAX | Register::EAX), Named(_), ..],
        ) => {
            operands.clear();
        }
        ("fadd" | "fsub" | "fsubr" | "fmul" | "fdiv" | "fdivr", []) => name.push('p'),
        _ => {}
    }
    Ok(false)
}

fn encode(filled: Filled, here: usize) -> Result<Encoded> {
    let Filled { mut instruction, relative } = filled;
    let mut encoder = Encoder::new(64);
    let mut run = |instruction: &Instruction| {
        let length = encoder.encode(instruction, here as u64).map_err(|error| error.to_string())?;
        Ok::<_, String>((length, encoder.get_constant_offsets(), encoder.take_buffer()))
    };
    let code = instruction.code();
    let Some(target) = relative else {
        return Ok(Encoded { bytes: run(&instruction)?.2, reference: None, code });
    };

    // The length comes first: a distance counts from the instruction's end.
    let is_jump = instruction.memory_base() != Register::RIP;
    let aim = |instruction: &mut Instruction, address: i64| match is_jump {
        true => instruction.set_near_branch64(address as u64),
        false => instruction.set_memory_displacement64(address as u64),
    };
    aim(&mut instruction, here as i64);
    let end = (here + run(&instruction)?.0) as i64;
    let address = match (target.outside, target.places) {
        (Some(_), 0) => end,
        (None, 1) => target.number,
        (None, 0) if !is_jump => end.wrapping_add(target.number),
        _ => return Err("expected a label, with at most a number added".into()),
    };
    aim(&mut instruction, address);
    let (length, offsets, bytes) = run(&instruction)?;
    let field = if is_jump { length.saturating_sub(4) } else { offsets.displacement_offset() };
    Ok(Encoded { bytes, reference: target.outside.map(|name| (field, name, target.number)), code })
}
