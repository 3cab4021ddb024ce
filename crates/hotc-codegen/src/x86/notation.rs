//! Reads the notation in which an intrinsic's declaration spells its instruction, such as
//! `sse4.1 66 0F3A 0C r=v,m,i`. docs/simd.md defines it.
//!
//! The text and the call's types go in, and a [`Form`] that is certain to be encodable comes out.

use hotc_ir::{AbiType, Argument, Function, Operand, Type};
use smallvec::SmallVec;

use super::Cpu;
use super::encoder::{Cc, Opcode};
use super::registers::*;
use crate::register::{Class, Reg, RegSet};

/// One instruction, fitted to the arguments of one call.
pub struct Form {
    pub opcode: Opcode,
    pub is_vex: bool,
    pub is_256: bool,
    /// It has a 66 prefix besides the opcode's own.
    pub is_16_bit: bool,
    /// The `/digit` in the register field.
    pub digit: Option<u8>,
    /// The byte that ends the instruction.
    pub immediate: Option<u8>,
    /// The shift of a gather's indices.
    pub shift: u8,
    pub inputs: SmallVec<Input, 5>,
    pub output: Option<(Output, Type)>,
    /// The particular registers that it reads or writes.
    pub implicit: RegSet,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub role: Role,
    pub ty: Type,
    pub value: Operand,
}

/// The parts of an instruction that name a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Reg,
    Rm,
    Vvvv,
    /// The high half of the last byte.
    Fourth,
    /// A gather's vector of indices.
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    In(Field),
    /// What the result's register holds beforehand.
    Tied,
    /// The address of the memory operand.
    Pointer,
    /// An integer that goes through a vector register to the r/m field.
    Count,
    /// A gather's mask, which the instruction destroys.
    Mask,
    Implicit(Reg),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    In(Field),
    Implicit(Reg),
    EdxEax,
    Flags(Cc),
}

/// Why a form does not fit a call.
enum Misfit {
    Malformed,
    /// The next form may still fit.
    Unusable(String),
}

use Misfit::{Malformed, Unusable};

/// The first of the forms in `text` that the processor has and that can take these arguments.
pub fn choose(
    text: &str,
    cpu: Cpu,
    function: &Function,
    arguments: &[Argument],
    result: AbiType,
) -> Result<Form, String> {
    let mut reason = String::new();
    for form in text.split('|') {
        match parse(form, cpu, function, arguments, result) {
            Ok(form) => return Ok(form),
            Err(Unusable(why)) => reason = why,
            Err(Malformed) => return Err(malformed(text)),
        }
    }
    Err(reason)
}

pub fn malformed(text: &str) -> String {
    format!("'{text}' is not an instruction that takes these operands")
}

/// The type of an operand in a register. There is none for a `void` result.
pub fn register_type(ty: AbiType) -> Result<Option<Type>, String> {
    match ty {
        AbiType::Void => Ok(None),
        AbiType::Scalar(ty) if Class::of(ty).is_some() => Ok(Some(ty)),
        _ => Err("an intrinsic's operands must fit in registers, \
                  and 32-byte vectors need a processor with AVX2"
            .into()),
    }
}

fn parse(
    text: &str,
    cpu: Cpu,
    function: &Function,
    arguments: &[Argument],
    result: AbiType,
) -> Result<Form, Misfit> {
    let (encoding, operands) = text.trim_ascii().rsplit_once(' ').ok_or(Malformed)?;
    let (output, roles) = operands.split_once('=').ok_or(Malformed)?;
    let (mut form, may_be_vex) = parse_encoding(encoding, cpu)?;

    form.output = match register_type(result).map_err(Unusable)? {
        Some(ty) => Some((parse_output(output, ty).ok_or(Malformed)?, ty)),
        None if output.is_empty() => None,
        None => return Err(Malformed),
    };
    let roles = roles.split_terminator(',');
    if roles.clone().count() != arguments.len() {
        return Err(Malformed);
    }
    for (index, (letters, argument)) in roles.zip(arguments).enumerate() {
        let ty = register_type(argument.ty).map_err(Unusable)?.ok_or(Malformed)?;
        let constant = function.constant(argument.value).filter(|_| ty.is_integer());
        let demand =
            |what| Unusable(format!("argument {} of this intrinsic must be {what}", index + 1));
        for letter in letters.bytes() {
            match (letter, constant) {
                (b'i', _) if form.immediate.is_some() => return Err(Malformed),
                (b'i', Some(value @ -128..=255)) => form.immediate = Some(value as u8),
                (b'i', _) => return Err(demand("a constant that fits in 8 bits")),
                (b's', Some(scale @ (1 | 2 | 4 | 8))) => form.shift = scale.ilog2() as u8,
                (b's', _) => return Err(demand("the constant 1, 2, 4 or 8")),
                _ => {
                    let role = parse_role(letter, ty).ok_or(Malformed)?;
                    form.inputs.push(Input { role, ty, value: argument.value });
                }
            }
        }
    }

    let mut types = form.inputs.iter().map(|input| input.ty).chain(form.output.map(|it| it.1));
    form.is_256 = types.clone().any(|ty| ty.size() == 32);
    form.is_vex |= may_be_vex && types.any(|ty| !ty.is_integer());
    if !form.is_vex {
        form.tie_two_address_operand();
    }
    form.note_special_registers();
    if form.is_encodable() { Ok(form) } else { Err(Malformed) }
}

/// Reads all but the operands, and tells whether vector operands would call for a VEX prefix.
fn parse_encoding(text: &str, cpu: Cpu) -> Result<(Form, bool), Misfit> {
    let mut words = text.split_ascii_whitespace().peekable();
    let set = words.next_if(|word| word.starts_with(|first: char| first.is_ascii_lowercase()));
    if let Some(set) = set
        && !cpu.has(set).ok_or(Malformed)?
    {
        return Err(Unusable(format!(
            "this intrinsic needs a processor with {}",
            set.to_uppercase()
        )));
    }
    let mut take = |word| words.next_if_eq(&word).is_some();
    let is_vex = take("VEX") || matches!(set, Some("avx" | "avx2" | "fma" | "f16c"));
    let (prefix, is_16_bit) = match (take("66"), take("F2"), take("F3")) {
        (has_66, false, false) => (if has_66 { 0x66 } else { 0 }, false),
        (has_66, true, false) => (0xf2, has_66),
        (has_66, false, true) => (0xf3, has_66),
        _ => return Err(Malformed),
    };
    let is_wide = take("W");
    let escape = [("0F", 8, 0x0f), ("0F38", 16, 0x0f38), ("0F3A", 16, 0x0f3a)]
        .into_iter()
        .find_map(|(word, bits, escape)| take(word).then_some(prefix << bits | escape));
    let byte = |word| u8::from_str_radix(word, 16).map_err(|_| Malformed);
    let code = byte(words.next().ok_or(Malformed)?)?;
    let opcode = Opcode::new(escape.unwrap_or(prefix) << 8 | u32::from(code)).wide_if(is_wide);

    let (mut digit, mut immediate, mut implicit) = (None, None, RegSet::EMPTY);
    for word in words {
        match *word.as_bytes() {
            [b'/', number @ b'0'..=b'7'] => digit = Some(number - b'0'),
            [b'!', letter] => implicit |= implicit_register(letter).ok_or(Malformed)?.set(),
            _ if immediate.is_none() => immediate = Some(byte(word)?),
            _ => return Err(Malformed),
        }
    }
    let (is_256, shift, inputs, output) = Default::default();
    let form = Form {
        opcode,
        is_vex,
        is_256,
        is_16_bit,
        digit,
        immediate,
        shift,
        inputs,
        output,
        implicit,
    };
    Ok((form, cpu.avx2 && set != Some("sha")))
}

fn parse_output(text: &str, ty: Type) -> Option<Output> {
    let cc = match text {
        "A" => return (ty == Type::I64).then_some(Output::EdxEax),
        "?a" => Cc::ABOVE,
        "?ae" => Cc::ABOVE_EQUAL,
        "?b" => Cc::BELOW,
        "?e" => Cc::EQUAL,
        "?o" => Cc::OVERFLOW,
        "?s" => Cc::SIGN,
        _ => {
            let &[letter] = text.as_bytes() else { return None };
            return match parse_role(letter, ty)? {
                Role::In(field @ (Field::Reg | Field::Rm | Field::Vvvv)) => Some(Output::In(field)),
                Role::Implicit(register) => Some(Output::Implicit(register)),
                _ => None,
            };
        }
    };
    (ty == Type::I32).then_some(Output::Flags(cc))
}

/// The role that a letter names, if an operand of type `ty` can have it.
fn parse_role(letter: u8, ty: Type) -> Option<Role> {
    Some(match letter {
        b'r' => Role::In(Field::Reg),
        b'm' => Role::In(Field::Rm),
        b'v' => Role::In(Field::Vvvv),
        b't' => Role::Tied,
        b'p' if ty == Type::I64 => Role::Pointer,
        b'n' if ty == Type::I32 => Role::Count,
        b'x' if ty.is_vector() => Role::In(Field::Fourth),
        b'g' if ty.is_vector() => Role::In(Field::Index),
        b'k' if ty.is_vector() => Role::Mask,
        _ => Role::Implicit(
            implicit_register(letter).filter(|&it| is_vector(it) != ty.is_integer())?,
        ),
    })
}

fn implicit_register(letter: u8) -> Option<Reg> {
    Some(match letter {
        b'a' => RAX,
        b'c' => RCX,
        b'd' => RDX,
        b'D' => RDI,
        b'0' => xmm(0),
        _ => return None,
    })
}

impl Form {
    pub fn input(&self, role: Role) -> Option<Input> {
        self.inputs.iter().copied().find(|input| input.role == role)
    }

    pub fn is_gather(&self) -> bool {
        self.input(Role::In(Field::Index)).is_some()
    }

    /// Without a VEX prefix there is no vvvv field, and the result overwrites the first source.
    fn tie_two_address_operand(&mut self) {
        let overwritten = match &mut self.output {
            Some((Output::In(Field::Reg), _)) => Field::Vvvv,
            Some((Output::In(field @ Field::Vvvv), _)) => {
                *field = Field::Rm;
                Field::Rm
            }
            _ => return,
        };
        for input in self.inputs.iter_mut().filter(|input| input.role == Role::In(overwritten)) {
            input.role = Role::Tied;
        }
    }

    fn note_special_registers(&mut self) {
        for input in &self.inputs {
            match input.role {
                Role::Implicit(register) => self.implicit |= register.set(),
                Role::In(Field::Rm) if input.ty.size() == 1 => {
                    self.opcode = self.opcode.with_byte_operand()
                }
                _ => {}
            }
        }
        match self.output {
            Some((Output::Implicit(register), _)) => self.implicit |= register.set(),
            Some((Output::EdxEax, _)) => self.implicit |= RegSet::of(&[RAX, RDX]),
            Some((Output::In(Field::Rm), ty)) if ty.size() == 1 => {
                self.opcode = self.opcode.with_byte_operand()
            }
            _ => {}
        }
    }

    /// Whether each field that the instruction has is filled exactly once.
    fn is_encodable(&self) -> bool {
        let count = |role| self.inputs.iter().filter(|input| input.role == role).count();
        let uses = |field| {
            let is_output = self.output.is_some_and(|(output, _)| output == Output::In(field));
            count(Role::In(field)) + usize::from(is_output)
        };
        let reg = uses(Field::Reg) + usize::from(self.digit.is_some());
        let rm = uses(Field::Rm) + count(Role::Pointer) + count(Role::Count);
        let (vvvv, fourth, index) = (uses(Field::Vvvv), uses(Field::Fourth), uses(Field::Index));
        let has_fields = reg == rm && rm <= 1 && vvvv + index <= 1;
        let has_prefix = match self.is_vex {
            true => rm == 1 && !self.is_16_bit,
            false => vvvv + fourth + index == 0 && !self.is_256,
        };
        let has_vector_result =
            matches!(self.output, Some((Output::In(Field::Reg), ty)) if ty.is_vector());
        let can_gather = count(Role::Mask) <= index
            && (index == 0 || count(Role::Pointer) == 1 && has_vector_result);
        let can_tie = match (self.input(Role::Tied), self.output) {
            (None, _) => true,
            (Some(tied), Some((Output::In(_), ty))) => {
                count(Role::Tied) == 1 && Class::of(tied.ty) == Class::of(ty)
            }
            _ => false,
        };
        let last_bytes = fourth + usize::from(self.immediate.is_some());
        has_fields && has_prefix && can_gather && can_tie && last_bytes <= 1
    }
}

impl Cpu {
    /// Whether it has the instruction set of that name, or `None` for an unknown name.
    fn has(self, set: &str) -> Option<bool> {
        Some(match set {
            "sse3" | "ssse3" | "sse4.1" | "sse4.2" => self.sse4,
            "avx" | "avx2" => self.avx2,
            "fma" => self.fma && self.avx2,
            "f16c" => self.f16c && self.avx2,
            "aes" => self.aes,
            "pclmul" => self.pclmul,
            "sha" => self.sha,
            "bmi" | "bmi2" => self.bmi,
            "lzcnt" => self.lzcnt,
            "popcnt" => self.popcnt,
            _ => return None,
        })
    }
}
