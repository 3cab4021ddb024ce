//! What the passes make of small modules. tests/c/inline has programs that check the results.

use hotc_ir::text::{Printer, parse};
use hotc_ir::{Function, Inst, verify};
use hotc_opt::{Inliner, Policy};

fn optimize(policy: Policy, text: &str) -> (Function, String) {
    let (module, mut functions) = parse(text).unwrap();
    let (printer, mut inliner) = (Printer::new(&module), Inliner::new(policy));
    for function in &mut functions {
        verify(function).unwrap();
        inliner.run(function);
        verify(function).unwrap_or_else(|error| panic!("{error}{}", printer.function(function)));
    }
    let last = functions.pop().unwrap();
    let text = printer.function(&last);
    (last, text)
}

/// The instructions of the last function, on one line.
fn code(text: &str) -> String {
    let (_, text) = optimize(Policy::Everything, text);
    let is_declaration =
        |line: &str| ["function", "var", "slot", "shape", "}"].iter().any(|w| line.starts_with(w));
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_declaration(line));
    lines.collect::<Vec<_>>().join("; ")
}

const CLAMP: &str =
    "function @clamp (i32 v0, i32 v1) -> i32 inline allowed { var v0: i32 var v1: i32
    branch le i32 v0, v1 -> L0  return v1  L0: return v0 }";

#[test]
fn constants_fold_and_dead_branches_go() {
    let caller = "function @f () -> i32 { %a = call @clamp (i32 9, i32 5) -> i32
        %b = mul i32 %a, 3  return %b }";
    assert_eq!(code(&format!("{CLAMP} {caller}")), "return 15");
}

#[test]
fn a_returned_variable_is_read_at_the_call() {
    let text = "function @same (i32 v0) -> i32 inline allowed { var v0: i32 return v0 }
        function @f (i32 v0) -> i32 { var v0: i32
            %a = call @same (i32 v0) -> i32  set v0, 1  return %a }";
    assert_eq!(code(text), "%0 = copy i32 v0; set v0, 1; return %0");
}

#[test]
fn a_parameter_that_is_set_is_a_copy() {
    let text = "function @reset (i32 v0) inline allowed { var v0: i32 set v0, 0 return none }
        function @f (i32 v0) -> i32 { var v0: i32 call @reset (i32 v0) return v0 }";
    assert_eq!(code(text), "set v1, v0; set v1, 0; return v0");
}

#[test]
fn unsuitable_calls_stay() {
    for (callee, arguments) in [
        ("() inline never { return none }", "()"),
        ("() inline always { return none }", "(i32 1)"),
        ("(i64 v0) inline always { var v0: i64 return none }", "(i32 1)"),
        ("() -> i32 inline always { return 1 }", "() -> f32"),
        ("() variadic inline always { return none }", "()"),
        ("() inline always calls_returns_twice { return none }", "()"),
        ("() inline always { %a = stack_alloc 8 align 8 return none }", "()"),
        ("() inline always { %a = frame_address return none }", "()"),
        ("() inline always { taken L0: @l L0: return none }", "()"),
        ("() inline allowed { slot s0: size 4096 align 1 return none }", "()"),
    ] {
        let text = format!("function @g {callee} function @f () {{ call @g {arguments} trap }}");
        assert!(code(&text).contains("call @g"), "{callee}");
    }
}

#[test]
fn intrinsics_can_be_inlined_alone() {
    let text = "function @a () inline always { return none }
        function @b (i32 v0) inline intrinsic { var v0: i32
            %a = add i32 v0, 1  machine \"x\" (i32 %a)  return none }
        function @f () { call @a () call @b (i32 2) return none }";
    let (_, text) = optimize(Policy::IntrinsicsOnly, text);
    assert!(text.contains("call @a ()\n    machine \"x\" (i32 3)\n"), "{text}");
}

#[test]
fn loops_inline_larger_functions() {
    let callee = format!("function @g () inline allowed {{ {} return none }}", "fence ".repeat(30));
    let text = code(&format!("{callee} function @f () {{ call @g () L0: call @g () jump L0 }}"));
    assert!(text.starts_with("call @g (); L0:; fence;") && text.matches("call").count() == 1);
}

#[test]
fn growth_is_bounded() {
    let mut text = String::from("function @f0 () inline always { fence return none }");
    for level in 1..500 {
        let calls = format!("call @f{} () ", level - 1).repeat(if level < 8 { 2 } else { 100 });
        text += &format!("function @f{level} () inline always {{ {calls} return none }}");
    }
    text += &format!("function @main () {{ {} trap }}", "call @f7 () ".repeat(10_000));
    assert!(optimize(Policy::Everything, &text).0.insts.len() < 50_000);
}

#[test]
fn aggregates_by_value_leave_memory() {
    let pair = "shape shape0: size 8 align 4 (0: f32, 4: f32)";
    let slots = "slot s0: size 8 align 4 slot s1: size 8 align 4";
    let text = format!(
        "function @swap (shape0 s0) -> shape0 inline allowed {{ {pair} {slots}
            %x = load f32 [s0]  %y = load f32 [s0 + 4]
            store f32 [s1], %y  store f32 [s1 + 4], %x  return s1 }}
        function @f (i64 v0) {{ {pair} {slots} var v0: i64
            copy_memory [s0 + 0], [v0 + 0], 8
            call @swap (shape0 s0) -> shape0 at s0
            copy_memory [v0 + 0], [s0 + 0], 8  return none }}"
    );
    let expected = "%0 = load f32 [v0]; %1 = load f32 [v0 + 4]; \
        store f32 [v0], %1; store f32 [v0 + 4], %0; return none";
    assert_eq!(code(&text), expected);
}

#[test]
fn a_pun_through_memory_is_a_conversion() {
    let text = "function @f (f32 v0) -> i32 { slot s0: size 4 align 4 slot s1: size 4 align 4
        var v0: f32  store f32 [s0], v0  copy_memory [s1 + 0], [s0 + 0], 4
        %a = load i32 [s1]  return %a }";
    assert_eq!(code(text), "%0 = copy f32 v0; %1 = convert bits f32 %0 -> i32; return %1");
}

#[test]
fn slots_that_need_memory_keep_it() {
    for body in [
        "store i64 [v0], s0",
        "%p = address [s0 + 4] call @g (i64 %p)",
        "%b = load u8 [s0 + 1]",
        "%b = load i32 [s0 + v0 << 2]",
        "%b = load volatile i32 [s0]",
        "%b = load i32 [s0 + 8]",
        "copy_memory [s0 + 0], [v0 + 0], 3",
    ] {
        let text = format!(
            "function @f (i64 v0) -> i32 {{ slot s0: size 8 align 4 var v0: i64
                store i32 [s0], 1  {body}  %a = load i32 [s0]  return %a }}"
        );
        assert!(code(&text).starts_with("store i32 [s0], 1;"), "{body}");
    }
}

#[test]
fn a_piece_outlives_a_turn_of_the_loop_only_if_it_must() {
    for (entry, lives_across) in [("", false), ("branch eq i32 v0, 0 -> L1", true)] {
        let text = format!(
            "function @f (i32 v0) {{ slot s0: size 4 align 4 var v0: i32
                L0: {entry}  store i32 [s0], v0  branch eq i32 v0, 1 -> L1  fence
                L1: %a = load i32 [s0]  set v0, %a  jump L0 }}"
        );
        let (function, text) = optimize(Policy::Everything, &text);
        assert!(matches!(function.insts.first(), Some(Inst::Label(_))));
        assert_eq!(function.vars.last().unwrap().scope_start.0 == 0, lives_across, "{text}");
    }
}

#[test]
fn a_load_is_the_variable_unless_a_store_comes_between() {
    let text = "function @f () { slot s0: size 8 align 4  zero_memory [s0 + 0], 8
        L0: %a = load i32 [s0]  %b = load i32 [s0 + 4]  %c = add i32 %a, %b
        store i32 [s0], %c  store i32 [s0 + 4], %a  jump L0 }";
    let expected = "set v0, 0; set v1, 0; L0:; %3 = copy i32 v0; %4 = add i32 %3, v1; \
        set v0, %4; set v1, %3; jump L0";
    assert_eq!(code(text), expected);
}
