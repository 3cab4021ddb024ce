//! Reads what an operand's constraint allows, and what a clobber list names.

use hotc_ir::InlineAsm;

use super::Result;
use crate::register::{Reg, RegSet};
use crate::x86::assembler::{condition_named, register_named};
use crate::x86::encoder::Cc;
use crate::x86::registers::*;

const WITH_HIGH_BYTE: RegSet = RegSet::of(&[RAX, RBX, RCX, RDX]);
const LEGACY: RegSet = RegSet::of(&[RAX, RBX, RCX, RDX, RSI, RDI]);
const CALLER_SAVED: RegSet = RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]);

/// One alternative of one operand's constraint.
#[derive(Clone, Copy, Default)]
pub struct Constraint<'a> {
    pub is_read: bool,
    pub is_written: bool,
    /// It is written before all inputs have been read.
    pub is_early: bool,
    pub registers: RegSet,
    /// Two registers are `rax` and `rdx`, in that order.
    pub is_accumulator: bool,
    pub stack: Option<StackPlace>,
    pub allows_memory: bool,
    pub allows_symbol: bool,
    /// The output whose place this input shares.
    pub tie: Option<usize>,
    pub flag: Option<Cc>,
    /// The letters, among which those for constants are looked up when there is a constant.
    letters: &'a str,
}

/// A place on the x87's stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StackPlace {
    At(u8),
    Any,
}

/// A register as C code names it.
pub enum Named {
    Register(Reg),
    Stack(u8),
    /// Nothing that generated code keeps a value in.
    Other,
}

pub fn alternative_count(constraint: &str) -> usize {
    constraint.split(',').count()
}

impl<'a> Constraint<'a> {
    pub fn parse(asm: &InlineAsm, text: &'a str, alternative: usize) -> Result<Self> {
        let letters = text.split(',').nth(alternative);
        let letters = letters.ok_or("the constraints differ in their numbers of alternatives")?;
        let mut this = Self {
            is_read: !text.contains('='),
            is_written: text.contains(['=', '+']),
            letters: letters.split(['#', '{', '[', '@']).next().unwrap_or_default(),
            ..Self::default()
        };
        let mut rest = letters;
        while let Some(letter) = rest.chars().next() {
            let word_end =
                |end| rest.find(end).ok_or(format!("expected `{end}` in the constraint"));
            let mut taken = letter.len_utf8();
            match letter {
                '#' => break,
                '@' => {
                    let flag = rest.strip_prefix("@cc").and_then(condition_named);
                    let flag = flag.filter(|_| !this.is_read);
                    this.flag = Some(flag.ok_or(format!("`{text}` is no flag output"))?);
                    this.registers = GENERAL;
                    break;
                }
                '{' => {
                    taken = word_end('}')? + 1;
                    this.allow_named(&rest[1..taken - 1])?;
                }
                '[' => {
                    taken = word_end(']')? + 1;
                    this.tie = Some(super::operand_named(asm, &rest[1..taken - 1])?);
                }
                '0'..='9' => {
                    taken = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
                    this.tie = Some(rest[..taken].parse().unwrap_or(usize::MAX));
                }
                'Y' => {
                    taken = 2;
                    this.registers |= match rest.as_bytes().get(1) {
                        Some(b'z' | b'0') => xmm(0).set(),
                        Some(b'i' | b't' | b'2' | b'v' | b'w' | b'W' | b'r' | b'x') => VECTOR,
                        _ => return Err(format!("the constraint `{text}` is not supported")),
                    };
                }
                _ => this.allow(letter)?,
            }
            rest = &rest[taken..];
        }
        Ok(this)
    }

    fn allow(&mut self, letter: char) -> Result<()> {
        self.registers |= match letter {
            'r' | 'q' | 'l' | 'p' | 'g' => GENERAL,
            'Q' => WITH_HIGH_BYTE,
            'R' => LEGACY,
            'U' => CALLER_SAVED,
            'a' => RAX.set(),
            'b' => RBX.set(),
            'c' => RCX.set(),
            'd' => RDX.set(),
            'S' => RSI.set(),
            'D' => RDI.set(),
            'A' => RAX.set() | RDX.set(),
            'x' | 'v' => VECTOR,
            'X' => GENERAL | VECTOR,
            't' | 'u' | 'f' | 'm' | 'o' | 'V' | 'i' | 's' | 'n' | 'I'..='O' | 'e' | 'Z' => {
                RegSet::EMPTY
            }
            // These only guide a choice that is made differently here, or mean nothing on x86.
            '=' | '+' | '&' | '%' | '?' | '!' | '*' | '^' | '$' | '<' | '>' | ' ' | '\t' => {
                RegSet::EMPTY
            }
            _ => {
                return Err(format!("the constraint `{}` is not supported", letter.escape_debug()));
            }
        };
        self.is_early |= letter == '&';
        self.is_accumulator |= letter == 'A';
        self.allows_memory |= matches!(letter, 'm' | 'o' | 'V' | 'g' | 'X');
        self.allows_symbol |= matches!(letter, 'i' | 's' | 'X');
        self.stack = match letter {
            't' => Some(StackPlace::At(0)),
            'u' => Some(StackPlace::At(1)),
            'f' => Some(StackPlace::Any),
            _ => self.stack,
        };
        Ok(())
    }

    fn allow_named(&mut self, name: &str) -> Result<()> {
        match named(name)? {
            Named::Register(register) if (GENERAL | VECTOR).contains(register) => {
                self.registers |= register.set();
            }
            Named::Stack(depth) => self.stack = Some(StackPlace::At(depth)),
            _ => return Err(format!("an operand in the register `{name}` is not supported")),
        }
        Ok(())
    }

    pub fn allows_constant(&self, value: i64) -> bool {
        self.letters.chars().any(|letter| match letter {
            'i' | 'n' | 'g' | 'X' => true,
            'I' => (0..=31).contains(&value),
            'J' => (0..=63).contains(&value),
            'K' => i8::try_from(value).is_ok(),
            'L' => matches!(value, 0xff | 0xffff | 0xffff_ffff),
            'M' => (0..=3).contains(&value),
            'N' => u8::try_from(value).is_ok(),
            'O' => (0..=127).contains(&value),
            'e' => i32::try_from(value).is_ok(),
            'Z' => u32::try_from(value).is_ok(),
            _ => false,
        })
    }
}

/// The register that a clobber or a register variable names, by any of its parts.
pub fn named(name: &str) -> Result<Named> {
    use iced_x86::Register as R;
    let bare = name.trim_start_matches(['%', '#']);
    let number = |register: R, first: R| register as u8 - first as u8;
    let has_prefix =
        |prefix| bare.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u8>().is_ok());
    Ok(match register_named(bare) {
        Some(part) if part < R::AH => Named::Register(Reg(number(part, R::AL))),
        Some(part) if part.is_gpr8() => Named::Register(Reg(number(part, R::AH))),
        Some(part) if part.is_gpr() => Named::Register(Reg(number(part, R::AX) % 16)),
        Some(part) if part.is_xmm() => Named::Register(xmm(number(part, R::XMM0))),
        Some(part) if part.is_ymm() => Named::Register(xmm(number(part, R::YMM0))),
        Some(part) if part.is_st() => Named::Stack(number(part, R::ST0)),
        Some(part) if part.is_mm() || part.is_k() => Named::Other,
        _ if matches!(bare, "cc" | "memory" | "flags" | "fpsr" | "fpcr" | "dirflag") => {
            Named::Other
        }
        None if has_prefix("zmm") => return named(&bare.replacen('z', "x", 1)),
        None if has_prefix("xmm") || has_prefix("ymm") => Named::Other,
        _ => return Err(format!("there is no register `{}`", name.escape_debug())),
    })
}
