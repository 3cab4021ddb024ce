//! Parses an instruction's operands.

use iced_x86::Register;

use super::expression::Value;
use super::{Assembler, Result, Scanner};

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Register(Register),
    Immediate(i64),
    Memory(Memory<'a>),
    /// Where a jump or a call goes.
    Target(Value<'a>),
}

#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub segment: Register,
    pub displacement: Value<'a>,
    pub base: Register,
    pub index: Register,
    pub scale: u32,
}

impl Memory<'_> {
    pub fn at(base: Register) -> Self {
        let (segment, index) = (Register::None, Register::None);
        Self { segment, displacement: Value::default(), base, index, scale: 1 }
    }

    pub fn is_absolute(&self) -> bool {
        self.base == Register::None && self.index == Register::None
    }
}

/// The register with this name, written in lower case and without its `%`.
pub fn register_named(name: &str) -> Option<Register> {
    use Register::*;
    let listed = [
        ("al cl dl bl ah ch dh bh spl bpl sil dil", AL),
        ("ax cx dx bx sp bp si di", AX),
        ("eax ecx edx ebx esp ebp esi edi", EAX),
        ("rax rcx rdx rbx rsp rbp rsi rdi", RAX),
        ("es cs ss ds fs gs", ES),
        ("rip", RIP),
        ("st", ST0),
    ];
    let Some(first_digit) = name.find(|c: char| c.is_ascii_digit()) else {
        let position = |names: &str| names.split(' ').position(|known| known == name);
        return listed.iter().find_map(|&(names, first)| Some(first + position(names)? as u32));
    };
    let (prefix, rest) = name.split_at(first_digit);
    let (digits, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let (first, numbers) = match (prefix, suffix) {
        ("r", "b") => (R8L, 8..16),
        ("r", "w") => (R8W, 8..16),
        ("r", "d") => (R8D, 8..16),
        ("r", "") => (R8, 8..16),
        ("xmm", "") => (XMM0, 0..16),
        ("ymm", "") => (YMM0, 0..16),
        ("mm", "") => (MM0, 0..8),
        ("st(", ")") => (ST0, 0..8),
        ("k", "") => (K0, 0..8),
        ("tmm", "") => (TMM0, 0..8),
        ("cr", "") => (CR0, 0..16),
        ("dr" | "db", "") => (DR0, 0..16),
        _ => return Option::None,
    };
    let number: u32 = digits.parse().ok().filter(|number| numbers.contains(number))?;
    Some(first + (number - numbers.start))
}

impl<'a> Assembler<'a> {
    /// If the instruction `can_jump`, a bare expression is its target and not memory.
    pub(super) fn operand(
        &mut self,
        input: &mut Scanner<'a>,
        can_jump: bool,
    ) -> Result<Operand<'a>> {
        if input.eat("$") {
            return self.constant(input).map(Operand::Immediate);
        }
        let is_indirect = input.eat("*");
        let mut memory = Memory::at(Register::None);
        if input.starts_with("%") {
            memory.segment = register(input)?;
            if !(memory.segment.is_segment_register() && input.eat(":")) {
                return Ok(Operand::Register(memory.segment));
            }
        }
        let mut ahead = *input;
        if !(ahead.eat("(") && (ahead.starts_with("%") || ahead.starts_with(","))) {
            memory.displacement = self.expression(input)?;
        }
        if input.eat("(") {
            if !input.starts_with(",") {
                memory.base = register(input)?;
            }
            if input.eat(",") && input.starts_with("%") {
                memory.index = register(input)?;
                input.eat(",");
            }
            if !input.starts_with(")") {
                let scale = self.constant(input)?;
                if !matches!(scale, 1 | 2 | 4 | 8) {
                    return Err("the scale must be 1, 2, 4 or 8".into());
                }
                memory.scale = if memory.index == Register::None { 1 } else { scale as u32 };
            }
            input.expect(")")?;
        }
        let is_wide = |register: Register| {
            register == Register::None || register.is_gpr32() || register.is_gpr64()
        };
        let is_valid = (is_wide(memory.base) || memory.base == Register::RIP)
            && (is_wide(memory.index) || memory.index.is_vector_register());
        let is_narrow = |register: Register| register.is_gpr32();
        let is_mixed = memory.base != Register::None
            && memory.index.is_gpr()
            && is_narrow(memory.base) != is_narrow(memory.index);
        Ok(match memory {
            _ if is_valid && is_mixed => {
                return Err("the base and the index of an address differ in size".into());
            }
            // The port of `in` and `out` may be written as if it were memory.
            Memory { base: Register::DX, index: Register::None, .. } => {
                Operand::Register(Register::DX)
            }
            Memory { segment: Register::None, .. }
                if can_jump && !is_indirect && memory.is_absolute() =>
            {
                Operand::Target(memory.displacement)
            }
            _ if is_valid => Operand::Memory(memory),
            _ => return Err("an address is made of 32-bit or 64-bit registers".into()),
        })
    }
}

fn register(input: &mut Scanner) -> Result<Register> {
    input.expect("%")?;
    let mut name = input.word().to_ascii_lowercase();
    if name == "st" && input.eat("(") {
        name = format!("st({})", input.word());
        input.expect(")")?;
    }
    register_named(&name).ok_or_else(|| format!("the register `%{name}` is not supported"))
}
