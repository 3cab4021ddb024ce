//! What the library does to the host's heap, as an allocator that counts sees it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hotc::{Context, ErrorKind, Options, Source};

struct Counting;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
/// The counters are the whole process's, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

const LIMIT: usize = 8 << 20;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Macros of which the last, `M30`, stands for a billion copies of `text`.
fn doubling(text: &str) -> String {
    format!("#define M0 {text}\n{}", lines(30, |n| format!("#define M{} M{n} M{n}", n + 1)))
}

#[test]
fn a_compilation_stays_under_its_limit() {
    let _turn = TURN.lock();
    let greedy = [
        ("one function", doubling("x = x * 3 + y;") + "int f(int x, int y) { M30 }"),
        ("branches", doubling("if (x++) y = f(y, x);") + "int f(int x, int y) { M30 }"),
        ("functions", lines(40_000, |n| format!("int f{n}(int x) {{ return x; }}"))),
        ("types", lines(60_000, |n| format!("struct s{n} {{ int a, b; }} v{n};"))),
        ("macros", lines(100_000, |n| format!("#define M{n} {n}"))),
        ("an argument", doubling("x") + "#define F(x) x x\nF(M30)"),
        (
            "pasting",
            lines(30, |n| format!("#define P{n}(x) Q{n}(x)\n#define Q{n}(x) P{}(x##x)", n + 1))
                + "P0(a)",
        ),
        ("a list", doubling("1234567,") + "long list[] = { M30 };"),
        ("a designator", "char sparse[] = { [900000000] = 1 };".into()),
        ("a range", "int x, *pointers[] = { [0 ... 900000] = &x };".into()),
        ("a local range", "int f(int x) { int a[] = { [0 ... 900000] = x }; return *a; }".into()),
        ("a string", doubling("\"0123456789abcdef\"") + "char *text = M30;"),
        ("an endless file", "#include \"/dev/zero\"".into()),
        ("an endless resource", "char bytes[] = {\n#embed \"/dev/zero\"\n};".into()),
    ];
    for is_reloadable in [false, true] {
        let mut options = Options::new();
        options.memory_limit(LIMIT).reloadable(is_reloadable);
        let mut context = Context::with_options(options);
        for (name, text) in &greedy {
            let source = Source::text("greedy.c", &text[..]);
            let before = LIVE.load(Relaxed);
            PEAK.store(before, Relaxed);
            let error = context.compile(&[source]).expect_err(name);
            assert_eq!(error.kind(), ErrorKind::MemoryLimit, "{name}: {error}");
            let peak = PEAK.load(Relaxed) - before;
            assert!(peak < LIMIT, "{name} took {peak} bytes");
        }
        let modest = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\nint x;";
        context.compile_str("modest.c", modest).unwrap();
    }
}

/// `HOTC_TEST_CONTEXTS=100000` makes this the long run.
#[test]
fn contexts_leave_nothing_behind() {
    let _turn = TURN.lock();
    let rounds = std::env::var("HOTC_TEST_CONTEXTS").map_or(1000, |count| count.parse().unwrap());
    let round = |number: usize| {
        let mut context = Context::new();
        let failures =
            ["int f(void) { return }", "int g(void); int f(void) { return g(); }", "#error"];
        context.compile_str("bad.c", failures[number % 3]).unwrap_err();
        let text = "int atexit(void (*)(void)); void *malloc(unsigned long), free(void *);
            _Thread_local int calls; void *block; static void end(void) { free(block); }
            int f(void) { block = malloc(99); atexit(end); return ++calls; }";
        context.compile_str("good.c", text).unwrap();
        // SAFETY: the script is above.
        let function: extern "C" fn() -> i32 = unsafe { context.function("f") }.unwrap();
        assert_eq!(function(), 1);
    };
    let mappings = || fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    (0..100).for_each(round);
    let before = (LIVE.load(Relaxed), mappings());
    (0..rounds).for_each(round);
    let after = (LIVE.load(Relaxed), mappings());
    // The margins are for the test harness's own threads.
    assert!(after.0 < before.0 + 4000 && after.1 < before.1 + 8, "{before:?} became {after:?}");
}
