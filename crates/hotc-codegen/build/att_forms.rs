//! Derives the assembler's table of instruction forms from iced-x86's, which follow Intel's manual.
//!
//! All that is peculiar to AT&T mnemonics is here: their suffixes, their other names, and the
//! operands that may be left out. The table has no pointers in it, so loading it costs nothing.

use std::fmt::Write;

use iced_x86::{Code, EncodingKind, MemorySize, OpCodeOperandKind as Kind};

/// Suffixes, in the order in which they are tried where the source has none.
const SUFFIXES: [&str; 10] = ["s", "", "l", "q", "b", "w", "ll", "t", "x", "y"];

/// The conditions that have several names.
const CONDITIONS: [&[&str]; 12] = [
    &["b", "c", "nae"],
    &["ae", "nb", "nc"],
    &["e", "z"],
    &["ne", "nz"],
    &["be", "na"],
    &["a", "nbe"],
    &["p", "pe"],
    &["np", "po"],
    &["l", "nge"],
    &["ge", "nl"],
    &["le", "ng"],
    &["g", "nle"],
];

/// The predicates of floating-point comparisons, by number. SSE has the first eight.
const PREDICATES: &str = "eq,eq_oq lt,lt_os le,le_os unord,unord_q neq,neq_uq nlt,nlt_us \
    nle,nle_us ord,ord_q eq_uq nge,nge_us ngt,ngt_us false,false_oq neq_oq ge,ge_os gt,gt_os \
    true,true_uq eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq \
    false_os neq_os ge_oq gt_oq true_us";

/// Intel's name, and one more for the same instruction.
const SYNONYMS: &str = "cbw:cbtw cwde:cwtl cdqe:cltq cwd:cwtd cdq:cltd cqo:cqto shl:sal wait:fwait \
    xlatb:xlat ud2:ud2a retf:lret pushfq:pushf popfq:popf iretd:iret iretq:iret sysretq:sysret \
    sysexitq:sysexit movsxd:movsx fcomip:fcompi fucomip:fucompi \
    pcmpestri64:pcmpestri pcmpestrm64:pcmpestrm \
    vpcmpestri64:vpcmpestri vpcmpestrm64:vpcmpestrm fxsave64:fxsave fxrstor64:fxrstor \
    xsave64:xsave xrstor64:xrstor xsaveopt64:xsaveopt";

/// The fields are those of the assembler's `Form`.
#[derive(Clone)]
struct Row {
    name: String,
    suffix: &'static str,
    code: Code,
    omitted: u8,
    implied_immediate: u8,
    is_reversed: bool,
}

pub fn source() -> String {
    let mut rows: Vec<Row> =
        Code::values().filter(|&code| is_usable(code)).flat_map(rows).collect();
    rows.sort_by_key(|row| (row.name.clone(), rank(row)));

    let (mut names, mut forms, mut start) = (String::new(), String::new(), 0);
    for Row { name, suffix, code, omitted, implied_immediate, is_reversed } in &rows {
        if names[start..] != *name {
            start = names.len();
            names += name;
        }
        let mut kinds = code.op_code().op_kinds().to_vec();
        kinds.resize(5, Kind::None);
        let kinds =
            kinds.iter().fold(String::new(), |list, kind| list + &format!("Kind::{kind:?},"));
        let end = names.len();
        writeln!(
            forms,
            "Form {{ name: {start}..{end}, suffix: *b\"{suffix:2}\", code: Code::{code:?}, \
             kinds: [{kinds}], omitted: {omitted}, implied_immediate: {implied_immediate}, \
             is_reversed: {is_reversed} }},"
        )
        .unwrap();
    }
    format!("const NAMES: &str = {names:?};\nstatic FORMS: [Form; {}] = [\n{forms}];\n", rows.len())
}

fn rank(row: &Row) -> Option<usize> {
    // `movsx` assumes a byte, and the x87's environment is not short unless the source says so.
    let is_last = (row.name == "movsx" && row.suffix == "l")
        || (row.suffix == "s" && row.code.op_code().operand_size() == 16);
    SUFFIXES
        .iter()
        .position(|&suffix| suffix == row.suffix)
        .map(|rank| rank + usize::from(is_last) * SUFFIXES.len())
}

fn is_usable(code: Code) -> bool {
    let info = code.op_code();
    let is_16_bit_jump = |kind: &Kind| matches!(kind, Kind::br16_1 | Kind::br16_2 | Kind::xbegin_2);
    info.is_instruction()
        && info.mode64()
        && matches!(info.encoding(), EncodingKind::Legacy | EncodingKind::VEX)
        && info.decoder_option() == 0
        && !info.is_reserved_nop()
        && !info.op_kinds().iter().any(is_16_bit_jump)
        // What iced-x86 calls SAL is an undocumented second encoding of SHL.
        && code.mnemonic() != iced_x86::Mnemonic::Sal
}

fn rows(code: Code) -> Vec<Row> {
    let intel = format!("{:?}", code.mnemonic()).to_lowercase();
    let kinds = code.op_code().op_kinds();
    let plain = Row {
        suffix: suffix(code, &intel),
        name: main_name(code, &intel),
        code,
        omitted: 0,
        implied_immediate: 1,
        // AT&T lists operands last to first, except where all are immediates.
        is_reversed: !matches!(&*intel, "enter"),
    };
    let mut rows = vec![plain.clone()];
    rows.extend(other_names(code, &intel).into_iter().map(|name| Row { name, ..plain.clone() }));
    // Under these names the suffix gives the size of the destination, not of the source.
    if let ("movzx" | "movsx" | "movsxd", Some(suffix)) =
        (&*intel, kinds.first().and_then(|&kind| size_of(kind)))
    {
        rows.push(Row {
            name: format!("{}{}", &intel[..4], plain.suffix),
            suffix,
            ..plain.clone()
        });
    }
    if plain.suffix == "q" && intel.starts_with("fi") {
        rows.push(Row { suffix: "ll", ..plain.clone() });
    }
    if matches!(&*intel, "test" | "xchg") && !format!("{code:?}").contains("imm") {
        rows.push(Row { is_reversed: false, ..plain.clone() });
    }
    for omitted in omissions(&intel, kinds) {
        let complete: Vec<Row> = rows.iter().filter(|row| row.omitted == 0).cloned().collect();
        rows.extend(complete.into_iter().map(|row| Row { omitted, ..row }));
    }
    for (name, implied_immediate) in names_with_immediate(&intel, kinds) {
        rows.push(Row {
            name,
            omitted: 1 << (kinds.len() - 1),
            implied_immediate,
            ..plain.clone()
        });
    }
    rows
}

fn main_name(code: Code, intel: &str) -> String {
    let info = code.op_code();
    match (intel, info.op_kinds()) {
        ("call" | "jmp", [Kind::mem]) => format!("l{intel}"),
        // AT&T's assemblers have always had these the wrong way round, and code relies on it.
        (_, [Kind::sti_opcode, Kind::st0])
            if intel.starts_with("fsub") || intel.starts_with("fdiv") =>
        {
            let (operation, rest) = intel.split_at(4);
            rest.strip_prefix('r')
                .map_or(format!("{operation}r{rest}"), |rest| format!("{operation}{rest}"))
        }
        _ => intel.into(),
    }
}

fn other_names(code: Code, intel: &str) -> Vec<String> {
    let kinds = code.op_code().op_kinds();
    let synonyms = SYNONYMS.split_whitespace().filter_map(|pair| pair.split_once(':'));
    let mut names: Vec<String> =
        synonyms.filter(|pair| pair.0 == intel).map(|pair| pair.1.into()).collect();
    for (head, tail) in [("j", ""), ("set", ""), ("cmov", ""), ("loop", ""), ("cmp", "xadd")] {
        let spellings =
            |all: &[&str]| all.iter().map(|one| format!("{head}{one}{tail}")).collect::<Vec<_>>();
        let same =
            CONDITIONS.into_iter().map(spellings).find(|all| all.iter().any(|one| one == intel));
        names.extend(same.into_iter().flatten().filter(|name| name != intel));
    }
    match (intel, kinds) {
        ("mov", [Kind::mem_offs, _] | [_, Kind::mem_offs | Kind::imm64]) => {
            names.push("movabs".into())
        }
        ("movq" | "vmovq", _) if kinds.contains(&Kind::r64_or_mem) => {
            names.push(intel.replace('q', "d"))
        }
        _ if is_string_operation(kinds) => names.push(intel[..intel.len() - 1].into()),
        _ => {}
    }
    names
}

fn is_string_operation(kinds: &[Kind]) -> bool {
    kinds.contains(&Kind::seg_rSI) || kinds.contains(&Kind::es_rDI)
}

fn suffix(code: Code, intel: &str) -> &'static str {
    let info = code.op_code();
    let kinds = info.op_kinds();
    let of_bytes = |size| ["b", "w", "l", "q"][usize::ilog2(size) as usize];
    match (intel, info.memory_size()) {
        ("vcvtpd2ps" | "vcvtpd2dq" | "vcvttpd2dq" | "vcvtneps2bf16", _) => {
            ["x", "y"][info.l() as usize]
        }
        (_, size) if intel.starts_with('f') && kinds == [Kind::mem] => match size {
            MemorySize::Float32 | MemorySize::Int16 => "s",
            MemorySize::Float64 | MemorySize::Int32 => "l",
            MemorySize::Float80 => "t",
            MemorySize::Int64 => "q",
            MemorySize::UInt16 => "w",
            _ if info.operand_size() == 16 => "s",
            _ if info.operand_size() == 32 => "l",
            _ if info.operand_size() == 64 => "q",
            _ => "",
        },
        ("lgdt" | "lidt" | "sgdt" | "sidt" | "vpcmpestri64" | "vpcmpestrm64", _) => "q",
        ("sysret" | "sysexit", _) => "l",
        ("movsxd", _) => "l",
        ("crc32" | "movzx" | "movsx", size) => of_bytes(size.size()),
        (_, size) if is_string_operation(kinds) => of_bytes(size.size()),
        _ => match (kinds.iter().find_map(|&kind| size_of(kind)), info.operand_size()) {
            (Some(suffix), _) => suffix,
            (None, 0) => "",
            (None, bits) => of_bytes(bits as usize / 8),
        },
    }
}

/// The suffix for an operand that can be a general register of the programmer's choice.
fn size_of(kind: Kind) -> Option<&'static str> {
    let name = format!("{kind:?}");
    match name.split('_').next()? {
        "r8" | "al" => Some("b"),
        "r16" | "ax" => Some("w"),
        "r32" | "eax" => Some("l"),
        "r64" | "rax" => Some("q"),
        _ => None,
    }
}

/// The sets of operands that may be left out, as masks of their places in Intel's order.
fn omissions(intel: &str, kinds: &[Kind]) -> Vec<u8> {
    use Kind::*;
    match (intel, kinds) {
        ("scasb" | "scasw" | "scasd" | "scasq" | "lodsb" | "lodsw" | "lodsd" | "lodsq", _) => {
            vec![0b11, 0b01]
        }
        ("stosb" | "stosw" | "stosd" | "stosq", _) => vec![0b11, 0b10],
        _ if is_string_operation(kinds) => vec![0b11],
        (_, [seg_rBX_al | seg_rDI, ..]) | ("in", _) | ("fnstsw" | "fstsw", [ax]) => vec![0b01],
        (_, [_, imm8_const_1]) | ("out", _) => vec![0b10],
        ("shld" | "shrd", [_, _, cl]) => vec![0b100],
        (_, [st0, sti_opcode]) if intel.contains("com") || intel == "fxch" => vec![0b01, 0b11],
        (_, [st0, sti_opcode]) => vec![0b01],
        (_, [sti_opcode, st0]) if intel.ends_with('p') => vec![0b10, 0b11],
        _ => vec![],
    }
}

/// The names that stand for an instruction together with its last operand.
fn names_with_immediate(intel: &str, kinds: &[Kind]) -> Vec<(String, u8)> {
    let (vex, legacy) = intel.split_at(usize::from(intel.starts_with('v')));
    match legacy {
        "cmpps" | "cmppd" | "cmpss" | "cmpsd" if kinds.last() == Some(&Kind::imm8) => {
            let predicates =
                PREDICATES.split_whitespace().take(if vex.is_empty() { 8 } else { 32 });
            let names =
                predicates.zip(0..).flat_map(|(all, n)| all.split(',').map(move |one| (one, n)));
            names
                .map(|(name, number)| (format!("{vex}cmp{name}{}", &legacy[3..]), number))
                .collect()
        }
        "pclmulqdq" => [("lqlq", 0x00), ("hqlq", 0x01), ("lqhq", 0x10), ("hqhq", 0x11)]
            .map(|(halves, number)| (format!("{vex}pclmul{halves}dq"), number))
            .into(),
        _ => vec![],
    }
}
