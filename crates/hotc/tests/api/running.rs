//! Reloads while script code is running: on other threads, further up the stack, or suspended.

use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::thread;

use hotc::Context;

use super::process::{passes_alone, resident_memory};
use super::{NAME, call, function, script};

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
