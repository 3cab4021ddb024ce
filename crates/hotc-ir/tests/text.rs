//! The text form reads back what it prints, and rejects what is not IR.

use hotc_ir::text::{Printer, parse};
use hotc_ir::verify;

const EVERYTHING: &str = include_str!("everything.ir");

fn reprint(text: &str) -> String {
    let (module, functions) = parse(text).unwrap();
    let printer = Printer::new(&module);
    functions.iter().for_each(|function| verify(function).unwrap());
    functions.iter().fold(printer.module(), |text, function| text + &printer.function(function))
}

#[test]
fn every_construct_round_trips() {
    assert_eq!(reprint(EVERYTHING), EVERYTHING);
}

#[test]
fn the_documented_example_is_valid() {
    let page = include_str!("../../../docs/ir.md");
    let example = page.split("```").find_map(|block| block.strip_prefix("ir\n")).unwrap();
    let printed = reprint(example);
    assert!(printed.contains("symbol @printf: global function import\n"));
    assert_eq!(reprint(&printed), printed);
}

#[test]
fn any_name_stays_one_name() {
    for name in ["a b", "\"", "\\", "x\nsymbol @y", "\u{1b}[2J", "é", "#1", "; c", "-", "->"] {
        let (mut module, functions) = parse("function @f () { trap }").unwrap();
        module.symbols[functions[0].symbol].name = module.add_name(name);
        let text = Printer::new(&module).module();
        assert!(text.trim_end().bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{text}");
        let (module, _) = parse(&text).unwrap();
        assert_eq!((module.symbols.len(), module.name(functions[0].symbol)), (1, name));
    }
}

#[test]
fn errors_name_their_line() {
    for (body, message) in [
        ("frobnicate", "expected an instruction, found `frobnicate`"),
        ("return %x", "expected a value that is defined above, found `%x`"),
        ("asm \"nop", "the string has no end"),
        ("%x = fence %x = fence", "the value is defined twice"),
        ("slot s1: size 1 align 1", "slots are declared in order, from s0"),
    ] {
        let error = parse(&format!("function @f () {{\n{body}\n}}")).unwrap_err();
        assert_eq!(error.to_string(), format!("line 2: {message}"));
    }
}

#[test]
fn damaged_text_gets_an_error_and_no_panic() {
    let mut rejected = 0;
    for (at, _) in EVERYTHING.match_indices(' ') {
        let word_end = EVERYTHING[at + 1..].find([' ', '\n']).unwrap() + at + 1;
        for word in ["", "v9", "L9", "shape9", "s9", "none", "%8", "f80"] {
            let text = format!("{} {word}{}", &EVERYTHING[..at], &EVERYTHING[word_end..]);
            let is_valid = parse(&text).is_ok_and(|(_, all)| all.iter().all(|f| verify(f).is_ok()));
            rejected += usize::from(!is_valid);
        }
    }
    assert!(rejected > 2000);
}
