//! GNU `as` is the oracle. Two encodings agree if they disassemble alike and ours is no longer.

use std::collections::HashSet;
use std::process::Command;

use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter, Instruction, OpKind, Register};

use super::{Reference, Usage, assemble};

/// Each case gets this many bytes of `as`'s output: one for its length, then the code.
const STRIDE: usize = 256;

/// What `as` makes of each case, or `None` where it has an error or a warning.
fn gnu_as(cases: &[String]) -> Vec<Option<Vec<u8>>> {
    let directory = tempfile::tempdir().unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(&directory).output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    let mut is_rejected = vec![false; cases.len()];
    loop {
        let mut source = String::new();
        for (index, case) in cases.iter().enumerate() {
            let case = if is_rejected[index] { "" } else { case };
            source += &format!(".byte 98f-97f; 97: {case}; 98: .balign {STRIDE}\n");
        }
        std::fs::write(directory.path().join("a.s"), source).unwrap();
        let messages = run("as", &["a.s", "-o", "a.o"]);
        let line = |message: &str| message.split(':').nth(1)?.parse::<usize>().ok();
        let lines: Vec<usize> = messages.lines().filter_map(line).collect();
        if lines.is_empty() {
            break;
        }
        lines.iter().for_each(|line| is_rejected[line - 1] = true);
    }
    assert_eq!(run("objcopy", &["-Obinary", "-j.text", "a.o", "a.bin"]), "");
    let bytes = std::fs::read(directory.path().join("a.bin")).unwrap();
    let code = |chunk: &[u8]| chunk[1..=chunk[0].into()].to_vec();
    bytes
        .chunks(STRIDE)
        .zip(is_rejected)
        .map(|(chunk, is_bad)| (!is_bad).then(|| code(chunk)))
        .collect()
}

fn text_of(formatter: &mut GasFormatter, instruction: &Instruction) -> String {
    let mut text = String::new();
    formatter.format(instruction, &mut text);
    text
}

fn meaning(bytes: &[u8]) -> Vec<String> {
    let mut formatter = GasFormatter::new();
    formatter.options_mut().set_rip_relative_addresses(true);
    let instructions = Decoder::new(64, bytes, DecoderOptions::NONE);
    instructions.into_iter().map(|instruction| text_of(&mut formatter, &instruction)).collect()
}

/// Whether `ours` is `theirs` with a size prefix that changes nothing, and that `as` leaves out.
fn has_idle_prefix(ours: &[u8], theirs: &[u8]) -> bool {
    const IGNORING_SIZE: [&str; 14] = [
        "extractps",
        "movmsk",
        "pextrb",
        "pextrw",
        "pinsrb",
        "pinsrw",
        "lldt",
        "sldt",
        "lmsw",
        "smsw",
        "ltr",
        "str",
        "ver",
        "nop",
    ];
    let [ours, theirs] =
        [ours, theirs].map(|bytes| Decoder::new(64, bytes, DecoderOptions::NONE).decode());
    let widened = |register: Register| match register {
        _ if register.is_gpr16() => register + 32u32,
        _ if register.is_gpr32() => register + 16u32,
        _ => register,
    };
    let registers = |of: &Instruction| [0, 1, 2].map(|index| widened(of.op_register(index)));
    let name = format!("{:?}", ours.mnemonic()).to_lowercase();
    let moves_segment =
        name == "mov" && registers(&ours).iter().any(|one| one.is_segment_register());
    (ours.mnemonic(), registers(&ours)) == (theirs.mnemonic(), registers(&theirs))
        && (moves_segment || IGNORING_SIZE.iter().any(|part| name.contains(part)))
}

/// Returns how many of the cases `as` takes.
fn compare(cases: &[String]) -> usize {
    let (mut count, mut faults) = (0, String::new());
    for (case, expected) in cases.iter().zip(gnu_as(cases)) {
        // `as` prefers AVX-512's encoding of the few instructions that have a later one in VEX.
        let Some(expected) = expected.filter(|bytes| bytes[0] != 0x62) else { continue };
        count += 1;
        match assemble(&format!(".byte 0; {case}")).map(|assembly| assembly.bytes[1..].to_vec()) {
            Ok(ours) if ours == expected => {}
            Ok(ours) if meaning(&ours) == meaning(&expected) && ours.len() <= expected.len() => {}
            Ok(ours) if has_idle_prefix(&ours, &expected) => {}
            ours => faults += &format!("{case}: {ours:02x?}, not {expected:02x?}\n"),
        }
    }
    assert!(faults.is_empty(), "{faults}");
    count
}

/// One or two samples of every encoding that a sweep over the opcode maps can decode.
fn samples() -> Vec<Instruction> {
    let mut leads: Vec<Vec<u8>> = Vec::new();
    for prefix in [&[][..], &[0x66], &[0xf2], &[0xf3]] {
        for rex in [&[][..], &[0x48]] {
            for map in [&[][..], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]] {
                leads.push([prefix, rex, map].concat());
            }
        }
    }
    for (map, bits) in (1..=3).flat_map(|map| (0..16).map(move |bits| (map, bits))) {
        leads.extend(
            [0x78, 0x48].map(|vvvv| vec![0xc4, 0xe0 | map, (bits & 8) << 4 | vvvv | bits & 7]),
        );
    }

    let (mut seen, mut samples) = (HashSet::new(), Vec::new());
    let with_memory = (0..8).map(|register| register << 3 | 0x44);
    let modes: Vec<u8> = with_memory.chain((0xc0..=0xff).rev()).collect();
    for (lead, opcode) in leads.iter().flat_map(|lead| (0..=255).map(move |opcode| (lead, opcode)))
    {
        let mut bytes =
            [&lead[..], &[opcode, 0, 0x8b, 0x10, 0x23, 0x45, 0x16, 0x17, 0x18, 0x19]].concat();
        for &mode in &modes {
            bytes[lead.len() + 1] = mode;
            let instruction = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
            let is_relative = instruction.op0_kind() == OpKind::NearBranch64
                || instruction.is_ip_rel_memory_operand();
            if !instruction.is_invalid()
                && !is_relative
                && seen.insert((instruction.code(), mode >= 0xc0))
            {
                samples.push(instruction);
            }
        }
    }
    samples
}

#[test]
fn the_whole_instruction_set_agrees_with_gnu_as() {
    let mut cases = Vec::new();
    let samples = samples();
    for with_suffix in [false, true] {
        let mut formatter = GasFormatter::new();
        formatter.options_mut().set_gas_show_mnemonic_size_suffix(with_suffix);
        cases.extend(samples.iter().map(|instruction| text_of(&mut formatter, instruction)));
    }
    // The formatter adds prefixes to some system instructions and to VIA's.
    cases.retain(|case| !case.starts_with("rex.w ") && !case.starts_with("rep x"));
    cases.sort();
    cases.dedup();
    assert!(compare(&cases) > 3000);
}

#[test]
fn the_ways_that_people_write_agree_with_gnu_as() {
    let cases: Vec<String> = include_str!("spellings.s").lines().map(String::from).collect();
    let rejected = cases.iter().zip(gnu_as(&cases)).filter(|(_, code)| code.is_none());
    assert_eq!(rejected.map(|(case, _)| case).collect::<Vec<_>>(), [""; 0]);
    compare(&cases);
}

#[test]
fn comments_are_skipped() {
    let text = "nop # ; hlt\n/ hlt\n/* hlt\n; hlt */ mov $'#', %al";
    assert_eq!(assemble(text).unwrap().bytes, [0x90, 0xb0, b'#']);
}

#[test]
fn outside_names_become_references() {
    let text = "call f; jz g; lea h(%rip), %rax; movb $1, i+8(%rip); .long j - .";
    let expected = [
        (2, "f", Usage::Call, -4),
        (8, "g", Usage::Direct, -4),
        (15, "h", Usage::Address, -4),
        (21, "i", Usage::Direct, 3),
        (26, "j", Usage::Direct, 0),
    ];
    let expected = expected.map(|(offset, name, usage, addend)| Reference {
        offset,
        name: name.into(),
        usage,
        addend,
    });
    assert_eq!(assemble(text).unwrap().references, expected);
}

#[test]
fn mistakes_are_named() {
    let deep = format!("push ${}1", "(".repeat(100_000));
    for (text, message) in [
        ("frob %eax", "`frob` is not supported"),
        ("movl %ax, %bx", "does not take these operands"),
        ("addb $256, %al", "does not take these operands"),
        ("add $0x80000000, %rax", "does not take these operands"),
        ("mov %ah, %r8b", "REX"),
        ("vmovaps %zmm0, %zmm1", "`%zmm0` is not supported"),
        ("mov (%rax,%rbx,3), %eax", "the scale"),
        ("mov $x, %eax", "no constant"),
        ("mov x, %eax", "no constant"),
        ("mov x@tpoff(%rip), %eax", "`@tpoff` is not supported"),
        ("nop )", "expected an expression"),
        ("jmp 1b", "no label for `1b`"),
        ("a: a:", "defined twice"),
        (".section .data", "`.section` is not supported"),
        (".byte 256", "does not fit"),
        (".byte 1/0", "division by zero"),
        (".p2align 12", "up to 64"),
        (".rept 2", "no `.endr`"),
        (".endr", "no `.rept`"),
        (".rept 1<<40; .endr", "more than"),
        ("/* nop", "has no end"),
        ("loop 1f; .rept 200; nop; .endr; 1:", "distance"),
        (&deep, "nested"),
    ] {
        let error = assemble(text).expect_err(text);
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let lines: Vec<&str> = include_str!("spellings.s").lines().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut rejected = 0;
    for _ in 0..10_000 {
        let [a, b] = [(); 2].map(|()| lines[random.usize(..lines.len())]);
        let text = format!("{}{}", &a[..random.usize(..=a.len())], &b[random.usize(..=b.len())..]);
        rejected += usize::from(assemble(&text).is_err());
    }
    assert!((5_000..10_000).contains(&rejected));
}
