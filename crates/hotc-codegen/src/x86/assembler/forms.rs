//! The table of instruction forms, which `build/att_forms.rs` derives, and what fits each form.

use std::ops::Range;

use iced_x86::{Code, Instruction, OpCodeOperandKind as Kind, OpKind, Register};

use super::expression::Value;
use super::operand::{Memory, Operand};
use crate::x86::encoder::Cc;

/// One way to write one of the processor's encodings.
pub struct Form {
    /// The mnemonic without its suffix, in `NAMES`.
    name: Range<u16>,
    /// Padded with spaces.
    pub suffix: [u8; 2],
    pub code: Code,
    /// In Intel's order.
    kinds: [Kind; 5],
    /// A bit for each operand that is not written.
    omitted: u8,
    implied_immediate: u8,
    is_reversed: bool,
}

// Sorted by name, then by which suffix is assumed first, then in Intel's order.
include!(concat!(env!("OUT_DIR"), "/att_forms.rs"));

/// The forms that `mnemonic` may mean: those of that name, then those that it adds a suffix to.
pub fn named(mnemonic: &str) -> impl Iterator<Item = &'static Form> + Clone {
    (0..=2).filter_map(|len| mnemonic.split_at_checked(mnemonic.len().checked_sub(len)?)).flat_map(
        |(name, suffix)| {
            let forms = &FORMS[FORMS.partition_point(|form| form.name() < name)..];
            let has_suffix = move |form: &&Form| form.suffix.trim_ascii_end() == suffix.as_bytes();
            let forms = forms.iter().take_while(move |form| form.name() == name);
            forms.filter(move |form| suffix.is_empty() || has_suffix(form))
        },
    )
}

/// The condition of the flags with this name, as in the mnemonic of a jump.
pub fn condition_named(name: &str) -> Option<Cc> {
    let mnemonic = format!("set{name}");
    let form = named(&mnemonic).find(|form| form.name() == mnemonic)?;
    // The codes are in the order of their opcodes.
    let number = (form.code as usize).checked_sub(Code::Seto_rm8 as usize)?;
    (number < 16).then_some(Cc(number as u8))
}

/// An instruction that lacks only the place where it will be.
pub struct Filled<'a> {
    pub instruction: Instruction,
    /// What its jump, or its operand relative to `%rip`, refers to.
    pub relative: Option<Value<'a>>,
}

impl Form {
    fn name(&self) -> &'static str {
        &NAMES[self.name.start.into()..self.name.end.into()]
    }

    pub fn can_jump(&self) -> bool {
        matches!(self.kinds[0], Kind::br64_1 | Kind::br64_4 | Kind::xbegin_4)
    }

    /// The instruction with these operands, if they are of the kinds that the form takes.
    pub fn fill<'a>(&self, operands: &[Operand<'a>]) -> Option<Filled<'a>> {
        let mut filled = Filled { instruction: Instruction::new(), relative: None };
        filled.instruction.set_code(self.code);
        let mut written = operands.iter().copied();
        for (&kind, index) in self.kinds.iter().take_while(|&&kind| kind != Kind::None).zip(0..) {
            let operand = match self.omitted >> index & 1 {
                1 => self.implied(kind),
                _ if self.is_reversed => written.next_back()?,
                _ => written.next()?,
            };
            let instruction = &mut filled.instruction;
            let op_kind = match operand {
                Operand::Register(register) => {
                    instruction.set_op_register(index, register);
                    takes_register(kind, register).then_some(OpKind::Register)?
                }
                Operand::Immediate(value) => {
                    let op_kind = self.immediate_kind(kind, index, value)?;
                    instruction.set_op_kind(index, op_kind);
                    instruction.set_immediate_i64(index, value);
                    op_kind
                }
                Operand::Memory(memory) => filled.set_memory(kind, &memory)?,
                Operand::Target(target) => {
                    filled.relative = Some(target);
                    let can_reach = target.outside.is_none() || kind != Kind::br64_1;
                    (self.can_jump() && can_reach).then_some(OpKind::NearBranch64)?
                }
            };
            filled.instruction.set_op_kind(index, op_kind);
        }
        // This encoding is `nop`, which unlike the exchange leaves the upper half of `%rax` alone.
        let is_nop =
            self.code == Code::Xchg_r32_EAX && filled.instruction.op0_register() == Register::EAX;
        (written.next().is_none() && !is_nop).then_some(filled)
    }

    fn implied<'a>(&self, kind: Kind) -> Operand<'a> {
        match kind {
            Kind::seg_rSI => Operand::Memory(Memory::at(Register::RSI)),
            Kind::es_rDI | Kind::seg_rDI => Operand::Memory(Memory::at(Register::RDI)),
            Kind::seg_rBX_al => Operand::Memory(Memory::at(Register::RBX)),
            Kind::imm8 | Kind::imm8_const_1 => Operand::Immediate(self.implied_immediate.into()),
            _ => Operand::Register(fixed_register(kind).unwrap_or(Register::ST1)),
        }
    }

    fn immediate_kind(&self, kind: Kind, index: u32, value: i64) -> Option<OpKind> {
        // An immediate as wide as the operation may be written with a sign or without.
        let within = |bits: u32| (-(1 << (bits - 1))..1 << bits).contains(&value);
        let extends =
            |bits: u32| within(bits) && i8::try_from(value << (64 - bits) >> (64 - bits)).is_ok();
        let is_second =
            index > 0 && matches!(self.kinds[index as usize - 1], Kind::imm8 | Kind::imm16);
        let (fits, op_kind) = match kind {
            Kind::imm8_const_1 => (value == 1, OpKind::Immediate8),
            Kind::imm8 if is_second => (within(8), OpKind::Immediate8_2nd),
            Kind::imm8 => (within(8), OpKind::Immediate8),
            Kind::imm4_m2z => ((0..16).contains(&value), OpKind::Immediate8),
            Kind::imm8sex16 => (extends(16), OpKind::Immediate8to16),
            Kind::imm8sex32 => (extends(32), OpKind::Immediate8to32),
            Kind::imm8sex64 => (i8::try_from(value).is_ok(), OpKind::Immediate8to64),
            Kind::imm16 => (within(16), OpKind::Immediate16),
            Kind::imm32 => (within(32), OpKind::Immediate32),
            Kind::imm32sex64 => (i32::try_from(value).is_ok(), OpKind::Immediate32to64),
            Kind::imm64 => (true, OpKind::Immediate64),
            _ => return None,
        };
        fits.then_some(op_kind)
    }
}

impl<'a> Filled<'a> {
    fn set_memory(&mut self, kind: Kind, memory: &Memory<'a>) -> Option<OpKind> {
        use Register::{EDI, ESI, RDI, RSI};
        let Memory { segment, displacement, base, index, scale } = *memory;
        let instruction = &mut self.instruction;
        let is_bare = displacement.number == 0 && index == Register::None;
        if kind == Kind::es_rDI {
            let op_kind = if base == RDI { OpKind::MemoryESRDI } else { OpKind::MemoryESEDI };
            let is_es = matches!(segment, Register::None | Register::ES);
            return (is_bare && is_es && matches!(base, RDI | EDI)).then_some(op_kind);
        }
        let is_redundant =
            segment == Register::DS && !matches!(base, Register::RSP | Register::RBP);
        instruction.set_segment_prefix(if is_redundant { Register::None } else { segment });
        match (kind, base) {
            (Kind::seg_rSI, RSI) => return is_bare.then_some(OpKind::MemorySegRSI),
            (Kind::seg_rSI, ESI) => return is_bare.then_some(OpKind::MemorySegESI),
            (Kind::seg_rDI, RDI) => return is_bare.then_some(OpKind::MemorySegRDI),
            (Kind::seg_rBX_al, _) if is_bare => instruction.set_memory_index(Register::AL),
            (Kind::mem_offs, _) if memory.is_absolute() => {}
            _ if takes_memory(kind) => instruction.set_memory_index(index),
            _ => return None,
        }
        instruction.set_memory_base(base);
        instruction.set_memory_index_scale(scale);
        instruction.set_memory_displacement64(displacement.number as u64);
        // A size of 1 stands for the shortest that holds the displacement.
        instruction.set_memory_displ_size(match base {
            Register::None if index.is_gpr32() => 4,
            Register::None | Register::RIP => 8,
            _ => u32::from(displacement.number != 0),
        });
        self.relative = base.is_ip().then_some(displacement);
        Some(OpKind::Memory)
    }
}

fn fixed_register(kind: Kind) -> Option<Register> {
    Some(match kind {
        Kind::al => Register::AL,
        Kind::cl => Register::CL,
        Kind::ax => Register::AX,
        Kind::dx => Register::DX,
        Kind::eax => Register::EAX,
        Kind::rax => Register::RAX,
        Kind::fs => Register::FS,
        Kind::gs => Register::GS,
        Kind::st0 => Register::ST0,
        _ => return None,
    })
}

fn takes_register(kind: Kind, register: Register) -> bool {
    use Kind::*;
    match kind {
        r8_or_mem | r8_reg | r8_opcode => register.is_gpr8(),
        r16_or_mem | r16_reg | r16_reg_mem | r16_rm | r16_opcode => register.is_gpr16(),
        r32_or_mem | r32_reg | r32_reg_mem | r32_rm | r32_opcode | r32_vvvv => register.is_gpr32(),
        r64_or_mem | r64_reg | r64_reg_mem | r64_rm | r64_opcode | r64_vvvv => register.is_gpr64(),
        mm_or_mem | mm_reg | mm_rm => register.is_mm(),
        xmm_or_mem | xmm_reg | xmm_rm | xmm_vvvv | xmm_is4 | xmm_is5 => register.is_xmm(),
        ymm_or_mem | ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 | ymm_is5 => register.is_ymm(),
        k_or_mem | k_reg | k_rm | k_vvvv => register.is_k(),
        tmm_reg | tmm_rm | tmm_vvvv => register.is_tmm(),
        seg_reg => register.is_segment_register(),
        cr_reg => register.is_cr(),
        dr_reg => register.is_dr(),
        sti_opcode => register.is_st(),
        _ => fixed_register(kind) == Some(register),
    }
}

fn takes_memory(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, mem | sibmem | mem_vsib32x | mem_vsib64x | mem_vsib32y | mem_vsib64y)
        || matches!(kind, r8_or_mem | r16_or_mem | r32_or_mem | r64_or_mem)
        || matches!(kind, mm_or_mem | xmm_or_mem | ymm_or_mem | k_or_mem)
}
