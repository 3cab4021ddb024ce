//! Reloads while script code is running: on other threads, further up the stack, or suspended.

use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use hotc::{Context, ErrorKind};

use super::process::{passes_alone, resident_memory};
use super::{NAME, assert_error, call, function, script};

fn shared<'a>(context: &mut Context, name: &str) -> &'a AtomicI32 {
    // SAFETY: the tests name only an `_Atomic int`, and keep its context.
    unsafe { AtomicI32::from_ptr(context.variable(name).unwrap()) }
}

#[test]
fn threads_run_on_through_reloads() {
    let version = |n: i32| {
        format!(
            "_Atomic int stop; const int whole = {};
             int twice(int n) {{ return 2 * n; }}
             int version(void) {{ return twice({n}) / 2; }}
             int (*pointer)(void) = version;
             int spin(void) {{
                 for (int last = 0, now; !stop; last = now)
                     if ((now = last & 1 ? version() : pointer()) < last) return -1;
                 return version();
             }}",
            n / 3
        )
    };
    let mut context = script(&version(0));
    let (spin, current) = (function(&mut context, "spin"), function(&mut context, "version"));
    let stop = shared(&mut context, "stop");
    thread::scope(|scope| {
        let inside = scope.spawn(|| spin());
        let outside = scope.spawn(|| {
            let versions = std::iter::repeat_with(|| current());
            versions.take_while(|_| stop.load(SeqCst) == 0).is_sorted()
        });
        for n in 1..=200 {
            context.reload_str(NAME, &version(n)).unwrap();
            assert_eq!(current(), n);
        }
        stop.store(1, SeqCst);
        assert_eq!((inside.join().unwrap(), outside.join().unwrap()), (200, true));
    });
}

#[test]
fn a_callback_reloads_the_code_that_called_it() {
    thread_local!(static CONTEXT: Cell<*mut Context> = const { Cell::new(std::ptr::null_mut()) });
    fn version(n: i32) -> String {
        format!(
            "void edit(int); int helper(void) {{ return {n}; }}
             int run(int depth) {{
                 if (depth == 30) return 0;
                 for (int i = 0; i < 3; i++) edit(depth + 1);
                 return (helper() == depth + 1) + run(depth + 1) + (depth == {n});
             }}"
        )
    }
    extern "C" fn edit(n: i32) {
        // SAFETY: nothing else uses the context during the call.
        let context = unsafe { &mut *CONTEXT.get() };
        context.reload_str(NAME, &version(-1)).unwrap();
        context.reload_str(NAME, &version(n)).unwrap();
    }
    let mut context = Context::new();
    context.define_function("edit", edit as extern "C" fn(_));
    context.compile_str(NAME, &version(0)).unwrap();
    // SAFETY: that is its type.
    let run: extern "C" fn(i32) -> i32 = unsafe { context.function("run") }.unwrap();
    CONTEXT.set(&raw mut context);
    // Each frame finishes the body that it began with, and calls the newest helper.
    assert_eq!(run(0), 60);
}

#[test]
fn a_suspended_coroutine_keeps_its_code() {
    let version = |n: i32| {
        format!(
            "#include <ucontext.h>
             ucontext_t home, away; char stack[1 << 16]; int value;
             int newest(void) {{ return {n}; }}
             void work(void) {{ for (;;) value = 1000 * {n} + newest(), swapcontext(&away, &home); }}
             int next(void) {{
                 if (!value) {{
                     getcontext(&away), away.uc_stack = (stack_t){{stack, 0, sizeof stack}};
                     makecontext(&away, work, 0);
                 }}
                 swapcontext(&home, &away);
                 return value;
             }}"
        )
    };
    let mut context = script(&version(1));
    for n in 1..40 {
        context.reload_str(NAME, &version(n)).unwrap();
        assert_eq!(call(&mut context, "next"), 1000 + n);
    }
}

#[test]
fn calls_that_longjmp_left_hold_on_to_nothing() {
    let version = |n: i32| {
        format!(
            "int _setjmp(void *); void _longjmp(void *, int); long home[40];
             void *bsearch(void *, void *, unsigned long, unsigned long, int (*)(void *, void *));
             int compare(void *a, void *b) {{ _longjmp(home, 1); return 0; }}
             int run(void) {{
                 for (volatile int i = 0; i < 100; i++)
                     if (!_setjmp(home)) bsearch(home, home, 1, 1, compare);
                 return {n};
             }}"
        )
    };
    passes_alone(|| {
        let mut context = script(&version(0));
        let mut settled = 0;
        for n in 1..600 {
            context.reload_str(NAME, &version(n)).unwrap();
            assert_eq!(call(&mut context, "run"), n);
            settled = if n == 100 { resident_memory() } else { settled };
        }
        let growth = resident_memory().saturating_sub(settled);
        assert!(growth < 512 << 10, "{growth} bytes more");
    });
}

#[test]
fn old_code_is_freed_under_a_main_that_never_returns() {
    let version = |n: i32| {
        format!(
            "_Atomic int seen; int usleep(int);
             int frame(void) {{ return seen = {n}; }}
             int run(void) {{ while (frame() < 800) usleep(20); return 1; }}"
        )
    };
    passes_alone(|| {
        let mut context = script(&version(1));
        let (run, seen) = (function(&mut context, "run"), shared(&mut context, "seen"));
        let main = thread::spawn(move || run());
        let mut sizes = Vec::new();
        for n in 1..=800 {
            context.reload_str(NAME, &version(n)).unwrap();
            while seen.load(SeqCst) != n {
                thread::yield_now();
            }
            sizes.push(resident_memory());
        }
        assert_eq!(main.join().unwrap(), 1);
        let growth = sizes[799].saturating_sub(sizes[200]);
        assert!(growth < 1 << 20, "{growth} bytes more");
    });
}

/// A program whose state a reload has to move, and which runs `body` in `run`.
fn with_fields(fields: &str, body: &str) -> String {
    format!(
        "#include <hotc/reload.h>
         #include <ucontext.h>
         struct {{ {fields} }} state = {{.total = 5}};
         _Atomic int stop, turns; ucontext_t home, away; char stack[1 << 16];
         int get(void) {{ return state.total; }}
         int (*volatile look)(void) = get;
         void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
         int park(const void *a, const void *b) {{ hotc_reload_point(); return 0; }}
         void yielder(void) {{ for (;;) turns += look(), swapcontext(&away, &home); }}
         int run(void) {{ {body} }}"
    )
}

#[test]
fn data_moves_while_threads_are_at_reload_points() {
    for point in ["hotc_reload_point()", "bsearch(stack, stack, 1, 1, park)"] {
        let body = format!("for (; !stop; turns++) if ({point}, look() != 5) return 0; return 1;");
        let mut context = script(&with_fields("int total;", &body));
        context.set_pause_timeout(Duration::from_secs(60));
        let (run, get) = (function(&mut context, "run"), function(&mut context, "get"));
        let (stop, turns) = (shared(&mut context, "stop"), shared(&mut context, "turns"));
        let looping = [(); 2].map(|()| thread::spawn(move || run()));
        let calling = thread::spawn(move || {
            std::iter::repeat_with(|| get())
                .take_while(|_| stop.load(SeqCst) == 0)
                .all(|it| it == 5)
        });
        while turns.load(SeqCst) == 0 {
            thread::yield_now();
        }
        for n in 1..8 {
            context
                .reload_str(NAME, &with_fields(&format!("long pad[{n}]; int total;"), &body))
                .unwrap();
        }
        stop.store(1, SeqCst);
        assert_eq!(looping.map(|thread| thread.join().unwrap()), [1, 1]);
        assert!(calling.join().unwrap());
    }
}

#[test]
fn a_loop_with_no_reload_point_keeps_data_from_moving() {
    let body = "while (!stop) turns = 1; return look();";
    let mut context = script(&with_fields("int total;", body));
    context.set_pause_timeout(Duration::from_millis(20));
    let run = function(&mut context, "run");
    let (stop, turns) = (shared(&mut context, "stop"), shared(&mut context, "turns"));
    let looping = thread::spawn(move || run());
    while turns.load(SeqCst) == 0 {
        thread::yield_now();
    }
    let new = with_fields("long pad; int total;", body);
    assert_error(context.reload_str(NAME, &new), ErrorKind::Busy, &["'run'", "hotc_reload_point"]);
    stop.store(1, SeqCst);
    assert_eq!(looping.join().unwrap(), 5);
    context.reload_str(NAME, &new).unwrap();
}

#[test]
fn data_moves_under_a_suspended_coroutine() {
    let body = "if (!turns) {
            getcontext(&away), away.uc_stack = (stack_t){stack, 0, sizeof stack};
            makecontext(&away, yielder, 0);
        }
        swapcontext(&home, &away);
        return turns;";
    let mut context = script(&with_fields("int total;", body));
    assert_eq!(call(&mut context, "run"), 5);
    context.reload_str(NAME, &with_fields("long pad; int total;", body)).unwrap();
    assert_eq!(call(&mut context, "run"), 10);
}

#[test]
fn data_moves_after_a_fault() {
    let body = "return bsearch(stack, stack, 1, 1, crash) != 0;";
    let version = |fields| {
        format!(
            "int crash(const void *, const void *);\n{}
        int crash(const void *a, const void *b) {{ return 1 / turns; }}",
            with_fields(fields, body)
        )
    };
    let mut context = script(&version("int total;"));
    let run = function(&mut context, "run");
    hotc::guard(|| run()).unwrap_err();
    context.reload_str(NAME, &version("long pad; int total;")).unwrap();
    assert_eq!(call(&mut context, "get"), 5);
}
