//! Lists machine code in AT&T syntax, for people to read.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::ops::Range;

use hotc_ir::{Module, SymbolId};
use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter, Instruction, OpKind};
use iced_x86::{SymbolResolver, SymbolResult};

use crate::{Code, Relocation, RelocationKind, Target};

/// Lists the unlinked `code` of `module`. Each line ends with its offset in the code.
pub fn disassemble(code: &Code, module: &Module) -> String {
    let mut relocations = code.relocations.clone();
    relocations.sort_by_key(|relocation| relocation.offset);
    let mut labels: BTreeSet<usize> =
        code.labels.iter().map(|label| label.offset as usize).collect();
    let mut names = HashMap::new();
    for function in &code.functions {
        for instruction in instructions(code, function.offset, function.size) {
            let first =
                relocations.partition_point(|entry| u64::from(entry.offset) < instruction.ip());
            let relocation = relocations
                .get(first)
                .filter(|entry| u64::from(entry.offset) < instruction.next_ip());
            if let Some(relocation) = relocation {
                names.insert(instruction.ip(), relocated_name(relocation, &instruction, module));
            } else if let Some(target) = local_target(&instruction) {
                labels.insert(target as usize);
                names.insert(instruction.ip(), format!(".L{target:x}"));
            }
        }
    }

    let mut formatter = GasFormatter::with_options(Some(Box::new(Names(names))), None);
    let options = formatter.options_mut();
    options.set_first_operand_char_index(8);
    options.set_space_after_operand_separator(true);
    options.set_uppercase_hex(false);
    options.set_rip_relative_addresses(true);
    options.set_signed_immediate_operands(true);

    let mut listing = Listing { text: String::new(), labels };
    for (index, function) in code.functions.iter().enumerate() {
        listing.text += &format!("{}:\n", symbol_name(function.symbol, module));
        for instruction in instructions(code, function.offset, function.size) {
            let place = instruction.ip() as usize..instruction.next_ip() as usize;
            if instruction.is_invalid() {
                listing.data(&code.bytes, place);
            } else {
                let mut text = String::new();
                formatter.format(&instruction, &mut text);
                listing.line(place.start, &text);
            }
        }
        // What lies between the instructions and the first constant is padding.
        let end =
            code.functions.get(index + 1).map_or(code.bytes.len(), |next| next.offset as usize);
        let after = (function.offset + function.size) as usize..end;
        if let Some(&start) = listing.labels.range(after).next() {
            listing.data(&code.bytes, start..end);
        }
        listing.text.push('\n');
    }
    listing.text
}

fn instructions(code: &Code, offset: u32, size: u32) -> Decoder<'_> {
    let bytes = &code.bytes[offset as usize..][..size as usize];
    Decoder::with_ip(64, bytes, offset.into(), DecoderOptions::NONE)
}

fn local_target(instruction: &Instruction) -> Option<u64> {
    if instruction.op0_kind() == OpKind::NearBranch64 {
        return Some(instruction.near_branch64());
    }
    instruction.is_ip_rel_memory_operand().then(|| instruction.ip_rel_memory_address())
}

fn relocated_name(relocation: &Relocation, instruction: &Instruction, module: &Module) -> String {
    let name = match relocation.target {
        Target::Symbol(symbol) => symbol_name(symbol, module),
        Target::Helper(helper) => helper.name().into(),
    };
    let to_end = instruction.next_ip() as i64 - i64::from(relocation.offset);
    match (relocation.kind, i64::from(relocation.addend) + to_end) {
        (RelocationKind::Near, 0) => name,
        (RelocationKind::Near, offset) => format!("{name}{offset:+}"),
        (RelocationKind::Body, _) => name + "@BODY",
        _ => name + "@GOTPCREL",
    }
}

fn symbol_name(symbol: SymbolId, module: &Module) -> String {
    match module.name(symbol) {
        "" => format!(".LS{}", symbol.0),
        name if name.chars().all(|c| c.is_alphanumeric() || "_.$".contains(c)) => name.into(),
        name => format!("{name:?}"),
    }
}

/// For each instruction that refers to a place, by its offset, the name of that place.
struct Names(HashMap<u64, String>);

impl SymbolResolver for Names {
    fn symbol(
        &mut self,
        instruction: &Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let is_place =
            matches!(instruction.op_kind(operand?), OpKind::NearBranch64 | OpKind::Memory);
        let name = self.0.get(&instruction.ip()).filter(|_| is_place)?;
        Some(SymbolResult::with_str(address, name))
    }
}

struct Listing {
    text: String,
    labels: BTreeSet<usize>,
}

impl Listing {
    fn line(&mut self, offset: usize, text: &str) {
        if self.labels.contains(&offset) {
            self.text += &format!(".L{offset:x}:\n");
        }
        writeln!(self.text, "    {text:<47} # {offset:x}").expect("a string takes any text");
    }

    fn data(&mut self, bytes: &[u8], mut rest: Range<usize>) {
        while !rest.is_empty() {
            let next_label = self.labels.range(rest.start + 1..).next().copied();
            let end = next_label.unwrap_or(rest.end).min(rest.end).min(rest.start + 16);
            let (directive, items): (_, Vec<String>) = match bytes[rest.start..end].as_chunks() {
                (words, []) => (
                    ".long",
                    words.iter().map(|&word| format!("{:#x}", u32::from_le_bytes(word))).collect(),
                ),
                _ => (
                    ".byte",
                    bytes[rest.start..end].iter().map(|byte| format!("{byte:#x}")).collect(),
                ),
            };
            self.line(rest.start, &format!("{directive}   {}", items.join(", ")));
            rest.start = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FunctionCode;

    #[test]
    fn a_listing_has_names_labels_and_data() {
        let (module, functions) = hotc_ir::text::parse("function @main () { trap }").unwrap();
        let symbol = functions[0].symbol;
        let text = "1: call main; movb $1, main+8(%rip); movss 2f(%rip), %xmm0; jz 1b; ret; 2: .long 0x90c3";
        let assembly = crate::x86::assembler::assemble(text).unwrap();
        let kinds = [RelocationKind::Call, RelocationKind::Near];
        let relocations =
            assembly.references.iter().zip(kinds).map(|(reference, kind)| Relocation {
                offset: reference.offset,
                kind,
                target: Target::Symbol(symbol),
                addend: reference.addend,
            });
        let code = Code {
            functions: vec![FunctionCode {
                symbol,
                offset: 0,
                size: assembly.bytes.len() as u32 - 4,
                align: 0,
            }],
            relocations: relocations.collect(),
            bytes: assembly.bytes,
            ..Code::default()
        };
        let listing = disassemble(&code, &module);
        let words =
            listing.lines().flat_map(|line| line.split('#').next().unwrap().split_whitespace());
        assert_eq!(
            words.collect::<Vec<_>>().join(" "),
            "main: .L0: callq *main@GOTPCREL(%rip) movb $1, main+8(%rip) movss .L18(%rip), %xmm0 \
             je .L0 ret .L18: .long 0x90c3"
        );
    }
}
