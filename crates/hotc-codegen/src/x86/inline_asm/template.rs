//! Fills a template's `%` references with the operands' places.

use hotc_ir::{InlineAsm, SymbolId, Type};

use super::Result;
use crate::register::Reg;
use crate::x86::encoder::Mem;
use crate::x86::registers::is_vector;

const SYMBOL_PREFIX: &str = ".Lhotc.symbol.";
const LABEL_PREFIX: &str = ".Lhotc.label.";

/// What an operand is to the assembler.
#[derive(Clone, Copy)]
pub enum Shown {
    Register(Reg),
    Stack(u8),
    Constant(i64),
    Symbol(SymbolId, i32),
    /// At a register and an offset.
    Memory(Mem),
    AtSymbol(SymbolId, i32),
    Flag,
}

/// What a name that the template does not define stands for.
pub enum Outside {
    Symbol(SymbolId),
    /// By its place among the statement's labels.
    Label(usize),
}

impl Outside {
    /// Reads a name that [`expand`] has written.
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix(SYMBOL_PREFIX) {
            Some(number) => number.parse().ok().map(|number| Self::Symbol(SymbolId(number))),
            None => name.strip_prefix(LABEL_PREFIX)?.parse().ok().map(Self::Label),
        }
    }
}

/// The text to assemble. `unique` is what `%=` stands for.
pub fn expand(asm: &InlineAsm, operands: &[Shown], unique: u32) -> Result<String> {
    if !asm.is_extended {
        return Ok(asm.template.clone());
    }
    let mut text = String::new();
    let mut rest = asm.template.as_str();
    // Of `{att|intel}`, the first is ours.
    let (mut is_in_braces, mut is_skipping) = (false, false);
    while let Some(next) = take(&mut rest, |_| true) {
        match next {
            '{' => is_in_braces = true,
            '|' if is_in_braces => is_skipping = true,
            '}' if is_in_braces => (is_in_braces, is_skipping) = (false, false),
            '%' if is_skipping => _ = take(&mut rest, |_| true),
            _ if is_skipping => {}
            '%' => match take(&mut rest, |c| "%{|}=".contains(c)) {
                Some('=') => text += &unique.to_string(),
                Some(escaped) => text.push(escaped),
                None => text += &reference(asm, operands, &mut rest)?,
            },
            _ => text.push(next),
        }
    }
    if is_in_braces { Err("a `{` in the template has no `}`".into()) } else { Ok(text) }
}

fn take(rest: &mut &str, is_wanted: impl Fn(char) -> bool) -> Option<char> {
    let next = rest.chars().next().filter(|&next| is_wanted(next))?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

/// The text for what follows a `%`: a modifier if any, then a number or a `[name]`.
fn reference(asm: &InlineAsm, operands: &[Shown], rest: &mut &str) -> Result<String> {
    let modifier = take(rest, |c| c.is_ascii_alphabetic());
    // Each `+` operand has a second number, as an input. The labels' numbers come after those.
    let updated: Vec<usize> =
        (0..operands.len()).filter(|&n| asm.operands[n].constraint.contains('+')).collect();
    let first_label = operands.len() + updated.len();
    let number = if let Some((name, after)) =
        rest.strip_prefix('[').and_then(|inside| inside.split_once(']'))
    {
        *rest = after;
        match asm.labels.iter().position(|label| label.0 == name) {
            Some(label) => first_label + label,
            None => super::operand_named(asm, name)?,
        }
    } else {
        let digits;
        (digits, *rest) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        digits
            .parse()
            .map_err(|_| "expected an operand after `%`: a register is written with `%%`")?
    };
    match number.checked_sub(first_label) {
        Some(label) if label < asm.labels.len() => Ok(format!("{LABEL_PREFIX}{label}")),
        Some(_) => Err(format!("there is no operand {number}")),
        None => {
            let index = number.checked_sub(operands.len()).map_or(number, |second| updated[second]);
            show(operands[index], asm.operands[index].ty, modifier).ok_or_else(|| match modifier {
                Some(letter) => {
                    format!("the modifier `{letter}` is not supported on operand {number}")
                }
                None => format!("operand {number} cannot be named in the template"),
            })
        }
    }
}

fn show(operand: Shown, ty: Option<Type>, modifier: Option<char>) -> Option<String> {
    use Shown::*;
    let symbol = |symbol: SymbolId, offset: i64| format!("{SYMBOL_PREFIX}{}{offset:+}", symbol.0);
    let size = match modifier {
        Some('b' | 'h') => 1,
        Some('w') => 2,
        Some('k') => 4,
        Some('q') => 8,
        Some('x') => 16,
        Some('t') => 32,
        _ => ty.map_or(8, Type::size),
    };
    let is_plain = modifier.is_none_or(|letter| "bhwkqxt".contains(letter));
    let further = if modifier == Some('H') { 8 } else { 0 };
    let is_bare = matches!(modifier, Some('c' | 'P' | 'p'));
    Some(match (operand, modifier) {
        (Flag, _) => return None,
        (_, Some('z')) => ["b", "w", "l", "q"]
            .get(ty.filter(|ty| ty.is_integer())?.size().ilog2() as usize)?
            .to_string(),
        (Register(_) | Memory(_) | AtSymbol(..), Some('A')) => {
            format!("*{}", show(operand, None, None)?)
        }
        (Register(register), Some('h')) => {
            format!("%{}h", ["a", "c", "d", "b"].get(usize::from(register.0))?)
        }
        (Register(register), Some('a')) => format!("(%{})", register_name(register, 8)),
        (Register(register), Some('V')) => register_name(register, 8),
        (Register(register), _) if is_plain || is_bare => {
            format!("%{}", register_name(register, size))
        }
        (Stack(depth), None) => format!("%st({depth})"),
        (Constant(value), Some('n')) => value.wrapping_neg().to_string(),
        (Constant(value), _) if is_bare || modifier == Some('a') => value.to_string(),
        (Constant(value), _) if is_plain => format!("${value}"),
        (Symbol(name, offset), Some('a')) => show(AtSymbol(name, offset), ty, None)?,
        (Symbol(name, offset) | AtSymbol(name, offset), _) if is_bare => {
            symbol(name, offset.into())
        }
        (Symbol(name, offset), _) if is_plain => format!("${}", symbol(name, offset.into())),
        (AtSymbol(name, offset), _) if is_plain || further > 0 => {
            symbol(name, i64::from(offset) + further) + "(%rip)"
        }
        (Memory(memory), _) if is_plain || is_bare || further > 0 => {
            let offset = i64::from(memory.offset) + further;
            let offset = if offset == 0 { String::new() } else { offset.to_string() };
            format!("{offset}(%{})", register_name(memory.base()?, 8))
        }
        _ => return None,
    })
}

fn register_name(register: Reg, size: u32) -> String {
    let number = register.0 & 15;
    let stem = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(usize::from(number));
    match (stem, size) {
        (_, 32) if is_vector(register) => format!("ymm{number}"),
        _ if is_vector(register) => format!("xmm{number}"),
        (Some(stem), 1) => format!("{}l", stem.trim_end_matches('x')),
        (Some(stem), 2) => stem.to_string(),
        (Some(stem), 4) => format!("e{stem}"),
        (Some(stem), _) => format!("r{stem}"),
        (None, 1) => format!("r{number}b"),
        (None, 2) => format!("r{number}w"),
        (None, 4) => format!("r{number}d"),
        (None, _) => format!("r{number}"),
    }
}
