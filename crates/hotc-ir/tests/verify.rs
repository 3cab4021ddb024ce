//! Each rule of the IR, broken once.

use hotc_ir::text::parse;
use hotc_ir::verify;

fn check(body: &str) -> Result<(), String> {
    let text = format!("function @f (i32 v0, i64 v1) -> i32 {{ var v0: i32 var v1: i64 {body} }}");
    verify(&parse(&text).unwrap().1[0]).map_err(|error| error.to_string())
}

#[test]
fn broken_rules_are_named() {
    for (body, message) in [
        ("", "runs past the last"),
        ("L0: branch eq i32 v0, 0 -> L0", "runs past the last"),
        ("L0: L0: trap", "L0 is placed twice"),
        ("jump L0", "L0 is never placed"),
        ("taken L0: @l trap", "L0 is never placed"),
        ("return v1", "is I64, not I32"),
        ("return @f", "is I64, not I32"),
        ("return 0x80000000", "is no I32"),
        ("return v2", "does not exist"),
        ("%a = fence return %a", "is no value"),
        ("set v2, 0 var v2: i32 trap", "above its scope"),
        ("var v2: i8 trap", "narrow"),
        ("slot s0: size 4 align 3 trap", "no power of two"),
        ("shape shape0: size 4 align 4 (2: i32) trap", "lies outside"),
        ("%a = add i32 v0, none trap", "is missing"),
        ("%a = rem f32 0, 0 trap", "does not apply"),
        ("%a = shl i64 v1, v1 trap", "is I64, not I32"),
        ("%a = add i32x4 0, 1 trap", "is no I32x4"),
        ("%a = sqrt f80 0 trap", "does not apply"),
        ("%a = convert truncate i32 v0 -> i64 trap", "no such conversion"),
        ("%a = load i32 [v1 + v1 << 4] trap", "shift"),
        ("%a = load i32 [v1 + v0 << 0] trap", "is I32, not I64"),
        ("%a = load sequential i128 [v1] trap", "too large"),
        ("L0: switch i32 v0 (2: L0, 1: L0) else L0", "unsorted"),
        ("L0: switch i32 v0 (1 to 2: L0, 2: L0) else L0", "overlap"),
        ("L0: switch i32 v0 (4294967295: L0) else L0", "does not fit"),
        ("call @f (i32 v0) named 2 trap", "fewer arguments"),
        ("call @f () -> i32 at v1 trap", "only an aggregate"),
        ("va_start v1 trap", "not variadic"),
        (r#"asm "" ("" "r" i32 in 1, "" "=r" i32 out v0) trap"#, "follows an input"),
        ("branch eq i32 v0, 0 -> L0 %a = copy i32 v0 L0: return %a", "does not dominate"),
        ("taken L0: @l L1: jump_indirect v1 %a = copy i32 v0 L0: return %a", "does not dominate"),
        (r#"asm "" () goto ("l": L0) %a = copy i32 v0 L0: return %a"#, "does not dominate"),
    ] {
        let error = check(body).expect_err(body);
        assert!(error.contains(message), "{body}: {error}");
    }
}

/// A value dominates a use exactly if the use cannot be reached without passing it.
#[test]
fn dominance_agrees_with_reachability() {
    const BLOCKS: usize = 8;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let exits: [[usize; 2]; BLOCKS] =
            std::array::from_fn(|_| [random.usize(..BLOCKS), random.usize(..BLOCKS)]);
        let user = random.usize(1..BLOCKS);
        let definer = random.usize(..user);
        let mut body = String::new();
        for (block, [a, b]) in exits.iter().enumerate() {
            let read = if block == user { format!("%{definer}") } else { "v0".into() };
            body += &format!("L{block}: %{block} = copy i32 {read} ");
            body += &format!("branch eq i32 v0, 0 -> L{a} jump L{b} ");
        }
        let (mut is_reached, mut pending) = ([false; BLOCKS], vec![0]);
        while let Some(block) = pending.pop() {
            if block != definer && !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(exits[block]);
            }
        }
        assert_eq!(check(&body).is_ok(), !is_reached[user], "{body}");
    }
}

#[test]
fn a_long_chain_of_blocks_needs_no_stack() {
    let chain = "branch eq i32 %a, 0 -> L0\n".repeat(50_000);
    assert_eq!(check(&format!("%a = copy i32 v0 {chain} L0: return %a")), Ok(()));
}
