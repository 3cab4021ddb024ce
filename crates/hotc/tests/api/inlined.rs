//! A running frame calls the new version of a function that it has inlined.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{ptr, thread};

use hotc::{Context, Options, Source, Stage};

use super::{NAME, call, function, script};

const HELPERS: &str = "
typedef struct { float x, y; } Pair;
typedef struct { char tag; Pair pair; } Box;
void tick(void);
static int factor(void) { return 2; }
static Pair scale(Pair p) { return (Pair){p.x * factor(), p.y + factor()}; }
static Pair mix(Pair a, Pair b) { return (Pair){a.x - b.y, a.y + b.x / 4}; }
static int clamp(int n) { if (n > 40) return 40 + factor(); return n < -40 ? -40 : n; }
static void bump(Pair *p) { p->x += factor(); }
static int around(int n) { n += factor(); tick(); return n * factor(); }
static int count(int n) { int sum = 0; while (n-- > 0) sum += factor(); return sum; }
";

/// `sum`, `a`, `b`, `box` and `kept` last from one turn of the loop to the next.
const STATEMENTS: &[&str] = &[
    "tick();",
    "sum += factor();",
    "sum = clamp(sum) * 3 + clamp(i - sum);",
    "a = scale(a);",
    "b = mix(scale(a), b);",
    "box.pair = mix(b, scale(box.pair));",
    "{ Pair t = scale(b); sum += t.x > 0; a = mix(t, (Pair){i, 1}); }",
    "{ Pair t = scale(a); if (t.x > 9) t = mix(b, t); b = scale(t); }",
    "{ Pair t = scale(a); kept = &b; bump(&t); bump(kept); a = t; }",
    "if (factor() + i & 1) continue;",
    "if (clamp(sum) > 30 && factor() < i) sum -= clamp(i); else sum++;",
    "switch (clamp(i) % 3) { case 0: sum += factor(); case 1: b = scale(b); break; default: sum--; }",
    "sum += around(i) + factor();",
    "sum += count(i) - __builtin_popcount(factor());",
    "for (int j = 0; j < factor(); j++) sum += clamp(j);",
    "if (i > 1) sum += late.y; late = scale((Pair){i, i});",
];

thread_local! {
    static CONTEXT: Cell<*mut Context> = const { Cell::new(ptr::null_mut()) };
    /// What the coming ticks reload, the last first.
    static VERSIONS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn reload_next() {
    if let Some(text) = VERSIONS.with_borrow_mut(Vec::pop) {
        // SAFETY: the test does not use the context while the script runs.
        unsafe { &mut *CONTEXT.get() }.reload_str(NAME, &text).unwrap();
    }
}

fn random_program(random: &mut fastrand::Rng) -> String {
    let mut body: Vec<_> = (0..8).map(|_| random.choice(STATEMENTS).copied().unwrap()).collect();
    body.insert(random.usize(..=body.len()), "if (i == 2) tick();");
    format!(
        "{HELPERS}
        static Pair fold(Pair p) {{ return (Pair){{(int)p.x % 64, (int)p.y % 64}}; }}
        int run(void) {{
            int sum = 1; Pair a = {{1, 2}}, b = {{3, 4}}, late = a, *kept = &a; Box box = {{0, b}};
            for (int i = 0; i < 6; i++) {{
                a = fold(a), b = fold(b), box.pair = fold(box.pair), sum %= 1000;
                {}
            }}
            return sum + a.x + 3 * a.y + 5 * b.x + 7 * b.y + 11 * box.pair.x + kept->y;
        }}",
        body.join("\n")
    )
}

/// The model reads the factor from a variable, which each tick raises as each reload does.
#[test]
fn random_frames_see_each_reload_at_once() {
    const RELOADS: usize = 3;
    for seed in 0..40 {
        let text = random_program(&mut fastrand::Rng::with_seed(seed));
        let mut model = Context::with_options(Options::new().reloadable(false).clone());
        let tick = format!("int now = 2; void tick(void) {{ now += now < 2 + {RELOADS}; }}");
        model
            .compile_str(
                NAME,
                &text.replace("return 2;", "return now;").replace("void tick(void);", &tick),
            )
            .unwrap();

        // A comment outside the bodies asks for a whole compilation in place of a patch.
        let version = |n: usize| {
            text.replace("return 2;", &format!("return {};", 2 + n))
                + &"/**/".repeat(n * (seed as usize % 2))
        };
        VERSIONS.set((1..=RELOADS).rev().map(version).collect());
        let mut context = Context::new();
        context.define_function("tick", reload_next as extern "C" fn());
        context.compile_str(NAME, &text).unwrap();
        let run = function(&mut context, "run");
        CONTEXT.set(&raw mut context);
        assert_eq!(run(), call(&mut model, "run"), "seed {seed}:\n{text}");
    }
}

#[test]
fn a_loop_that_calls_nothing_else_sees_a_reload() {
    const TEXT: &str = "int turns;
        static int answer(void) { return 1; }
        int wait(void) { for (;;) { turns = 1; int now = answer(); if (now != 1) return now; } }";
    let mut context = script(TEXT);
    let wait = function(&mut context, "wait");
    // SAFETY: it is an `int` that outlives the thread.
    let turns = unsafe { AtomicI32::from_ptr(context.variable("turns").unwrap()) };
    let waiter = thread::spawn(move || wait());
    while turns.load(SeqCst) == 0 {
        thread::yield_now();
    }
    context.reload_str(NAME, &TEXT.replace("return 1;", "return 7;")).unwrap();
    assert_eq!(waiter.join().unwrap(), 7);
}

#[test]
fn only_calls_below_a_loop_or_a_call_are_guarded() {
    let guards = |body: &str| {
        let source = Source::text(
            NAME,
            format!("void g(void); static int one(void) {{ return 1; }} int f(int n) {{ {body} }}"),
        );
        let text = hotc::emit(&Options::new(), &source, Stage::Ir).unwrap().text;
        let text = String::from_utf8(text).unwrap();
        (text.matches("is_replaced").count(), text.matches("call @one").count())
    };
    assert_eq!(guards("n += one(); g(); return n;"), (0, 0));
    assert_eq!(guards("g(); return one() + one();"), (1, 2));
    assert_eq!(guards("while (n < 9) { n += one(); g(); n += one(); } return n;"), (2, 2));
}
