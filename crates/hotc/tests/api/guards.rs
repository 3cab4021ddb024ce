//! Guarded calls and interruption.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use hotc::{Cause, Context, Error, ErrorKind, Fault, Interrupter, Options, guard};

use super::{Call, NAME, function, script};

const HEADERS: &str = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n\
    #include <string.h>\n#include <unistd.h>\n#line 1\n";

/// The script, as reloadable code and as code that is not.
fn both(text: &str, define: impl Fn(&mut Context)) -> [Context; 2] {
    [true, false].map(|is_reloadable| {
        let mut options = Options::new();
        options.reloadable(is_reloadable);
        let mut context = Context::with_options(options);
        define(&mut context);
        context.compile_str(NAME, &format!("{HEADERS}{text}")).unwrap();
        context
    })
}

fn crash(run: Call) -> Error {
    let error = guard(|| run()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault);
    error
}

fn lines(fault: &Fault) -> Vec<(&str, u32)> {
    let line = |call: &hotc::Call| call.place.as_ref().unwrap().line;
    fault.backtrace.iter().map(|call| (&*call.function, line(call))).collect()
}

#[test]
fn each_crash_has_its_cause_and_its_backtrace() {
    let cases = [
        ("return *null;", Cause::NullPointer),
        ("null[100] = 1;", Cause::NullPointer),
        ("return ((int (*)(void))null)();", Cause::NullPointer),
        ("return *(int *)(0x10000000 + (long)null);", Cause::BadAddress(Some(0x1000_0000))),
        ("return *(int *)(0xdeadbeefdeadbeef + (long)null);", Cause::BadAddress(None)),
        ("return 1 / zero;", Cause::Division),
        ("return (-2147483647 - 1) % (zero - 1);", Cause::Division),
        ("return ((__int128)1 << 100) / zero;", Cause::Division),
        ("__builtin_trap();", Cause::Trap),
        ("abort();", Cause::Abort),
        ("assert(zero == 1);", Cause::Assertion("zero == 1".into())),
        ("exit(3);", Cause::Exit(3)),
        ("_Exit(4);", Cause::Exit(4)),
        ("quick_exit(5);", Cause::Exit(5)),
        ("return strlen((char *)null);", Cause::NullPointer),
        ("memcpy(null, big, sizeof big);", Cause::NullPointer),
        ("memset(null, 1, 5000 + zero);", Cause::NullPointer),
        ("return strcmp(big, (char *)null);", Cause::NullPointer),
        ("return atoi((char *)null);", Cause::NullPointer),
        ("return !strdup((char *)null);", Cause::NullPointer),
        ("return snprintf(big, 9, \"%s\", (char *)null + 1);", Cause::NullPointer),
        ("size_t (*volatile f)(const char *) = strlen; return f(0);", Cause::NullPointer),
        ("struct s { char c[9000]; }; *(struct s *)big = *(struct s *)null;", Cause::NullPointer),
        ("printf(\"%s%s\", (char *)null + 5, (char *)null + 6);", Cause::NullPointer),
        ("sprintf((char *)null, \"%d\", zero);", Cause::NullPointer),
        ("sscanf(\"1\", \"%d\", null);", Cause::NullPointer),
        ("fgets(big, 9, (FILE *)null);", Cause::NullPointer),
        ("fclose((FILE *)null);", Cause::NullPointer),
        ("fprintf((FILE *)null, \"%d\", zero);", Cause::NullPointer),
        ("fscanf((FILE *)null, \"%d\", &zero);", Cause::NullPointer),
        ("char *line = 0; size_t n; getline(&line, &n, (FILE *)null);", Cause::NullPointer),
        ("clearerr((FILE *)null);", Cause::NullPointer),
        ("setbuf((FILE *)null, 0);", Cause::NullPointer),
        ("int fwprintf(void *, int *, ...); fwprintf(null, L\"a\");", Cause::NullPointer),
        ("int *fgetws(void *, int, void *); fgetws(big, 9, null);", Cause::NullPointer),
        ("long wcstol(int *, int **, int); return wcstol(null, 0, 10);", Cause::NullPointer),
        ("int swprintf(int *, size_t, int *, ...); swprintf(null, 9, L\"a\");", Cause::NullPointer),
        ("return div(1, zero).rem;", Cause::Division),
        ("void thrd_exit(int); thrd_exit(6);", Cause::Exit(6)),
        ("char all[1L << 30]; return fine(all);", Cause::StackOverflow),
        ("char all[zero - 1L]; return fine(all);", Cause::StackOverflow),
    ];
    for (statement, cause) in cases {
        let text = format!(
            "int *null, zero; char big[9000]; int fine(...) {{ return 7; }}
             __attribute__((noinline)) int inner(void) {{ {statement} return 0; }}
             int outer(void) {{
                 return inner() + 1;
             }}"
        );
        for mut context in both(&text, |_| {}) {
            let outer = function(&mut context, "outer");
            for _ in 0..2 {
                let error = crash(outer);
                let fault = error.fault().unwrap();
                assert_eq!(fault.cause, cause, "{statement}");
                assert_eq!(lines(fault), [("inner", 2), ("outer", 4)], "{statement}");
            }
            // SAFETY: it reads no argument.
            let fine: crate::Call = unsafe { context.function_unchecked("fine") }.unwrap();
            assert_eq!(guard(|| fine()), Ok(7));
        }
    }
}

#[test]
fn a_fault_renders_with_its_line() {
    let mut context = script(
        "int get(int *p) {\n    int a = 1;\n    a += *p;\n    return a;\n}\n\
         int run(void) { return get(0); }",
    );
    let expected = "error: null pointer dereference
 --> script.c:3:5
  |
3 |     a += *p;
  |     ^
  |
  = note: in get at script.c:3
  = note: in run at script.c:6";
    assert_eq!(crash(function(&mut context, "run")).to_string(), expected);
}

#[test]
fn endless_recursion_has_a_short_backtrace() {
    let text = "int pong(int); int ping(int n) { return pong(n) + 1; }
        int pong(int n) { return ping(n) + 1; }
        int down(int n) { volatile char pad[200]; pad[0] = n; return down(n + 1) + pad[0]; }
        int direct(void) { return down(0); }
        int mutual(void) { return ping(0); }";
    for mut context in both(text, |_| {}) {
        let (direct, mutual) = (function(&mut context, "direct"), function(&mut context, "mutual"));
        let work = move || [direct, mutual].map(|run| crash(run).fault().unwrap().clone());
        let thread = thread::Builder::new().stack_size(256 << 10).spawn(work);
        let [direct, mutual] = thread.unwrap().join().unwrap();
        assert_eq!([&direct.cause, &mutual.cause], [&Cause::StackOverflow; 2]);
        assert_eq!(lines(&direct).last(), Some(&("direct", 4)));
        assert!(direct.backtrace.len() <= 3 && direct.backtrace.iter().any(|it| it.count > 500));
        assert!(mutual.backtrace.len() <= 128 && mutual.omitted > 1000);
    }
}

#[test]
fn the_context_reloads_after_a_fault() {
    let mut context = script("int count, *p; int next(void) { count++; return *p; }");
    let next = function(&mut context, "next");
    for _ in 0..200 {
        crash(next);
    }
    context.reload_str(NAME, "int count, *p; int next(void) { return count; }").unwrap();
    assert_eq!(guard(|| next()), Ok(200));
}

#[test]
fn the_callers_registers_survive() {
    let text = r#"
        int *null;
        __attribute__((noinline)) int clobber(void) {
            __asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d;"
                             "xor %%r14d, %%r14d; xor %%r15d, %%r15d; fld1; fld1; std; mov 0, %%eax"
                             ::: "rax", "rbx", "r12", "r13", "r14", "r15");
        }
        int run(void) { return clobber() + 1; }
        int sum(void) { long double x = 1; return x + (x + (x + x)); }"#;
    for mut context in both(text, |_| {}) {
        let run = function(&mut context, "run");
        let mut kept = [0_usize; 5];
        for _ in 0..5 {
            // SAFETY: this is a call, with all that it may change declared.
            let call = || unsafe {
                std::arch::asm!(
                    "push rbx", "push rbx", "mov ebx, 1", "call rax", "mov rdi, rbx",
                    "pop rbx", "pop rbx",
                    in("rax") run, out("rdi") kept[0],
                    inout("r12") 2_usize => kept[1], inout("r13") 3_usize => kept[2],
                    inout("r14") 4_usize => kept[3], inout("r15") 5_usize => kept[4],
                    clobber_abi("C"),
                );
            };
            guard(call).unwrap_err();
            assert_eq!(kept, [1, 2, 3, 4, 5]);
        }
        assert_eq!(function(&mut context, "sum")(), 4);
    }
}

#[test]
fn the_hosts_floating_point_mode_comes_back() {
    for ending in ["return 1.0 / zero", "abort()"] {
        let text = format!(
            "int feenableexcept(int), fesetround(int); volatile double zero;
             int run(void) {{ fesetround(0x800); feenableexcept(4); {ending}; }}"
        );
        let mut context = script(&format!("{HEADERS}{text}"));
        crash(function(&mut context, "run"));
        assert_eq!([1.0 / black_box(0.0), 1.0 / black_box(3.0)], [f64::INFINITY, 1.0 / 3.0]);
    }
}

#[test]
fn host_frames_run_to_their_end() {
    thread_local!(static FINISHED: Cell<i32> = const { Cell::new(0) });
    extern "C" fn host(callback: Call) -> i32 {
        let result = callback();
        FINISHED.set(FINISHED.get() + 1 + result);
        9
    }
    let text = "int host(int (*)(void)), *null, went_on;
        int inner(void) { return *null + 100; }
        int middle(void) { host(inner); return went_on = 1; }
        int outer(void) { host(middle); return went_on = 1; }
        int check(void) { return went_on; }";
    let define =
        |context: &mut Context| context.define_function("host", host as extern "C" fn(_) -> _);
    for mut context in both(text, define) {
        FINISHED.set(0);
        let error = crash(function(&mut context, "outer"));
        assert_eq!(lines(error.fault().unwrap()), [("inner", 2), ("middle", 3), ("outer", 4)]);
        assert_eq!((FINISHED.get(), function(&mut context, "check")()), (2, 0));
    }
}

#[test]
fn a_comparator_that_crashes_ends_the_call() {
    let text = "int *null, went_on;
        int compare(const void *a, const void *b) { return *null; }
        int run(void) { int all[50] = {0}; qsort(all, 50, sizeof *all, compare); return went_on = 1; }
        int check(void) { return went_on; }";
    for mut context in both(text, |_| {}) {
        let error = crash(function(&mut context, "run"));
        assert_eq!(lines(error.fault().unwrap()), [("compare", 2), ("run", 3)]);
        assert_eq!(function(&mut context, "check")(), 0);
    }
}

#[test]
fn an_inner_guard_takes_the_fault() {
    extern "C" fn attempt(callback: Call) -> i32 {
        guard(|| callback())
            .map_or_else(|error| error.fault().unwrap().backtrace.len() as i32, |_| 0)
    }
    let text = "int attempt(int (*)(void)); int bad(void) { abort(); }
        int run(void) { return 10 + attempt(bad); }";
    let define = |it: &mut Context| it.define_function("attempt", attempt as extern "C" fn(_) -> _);
    for mut context in both(text, define) {
        let run = function(&mut context, "run");
        assert_eq!(guard(|| run()), Ok(11));
    }
}

#[test]
fn a_fault_passes_through_another_context() {
    for mut inner in both("int bad(void) { abort(); }", |_| {}) {
        let bad = function(&mut inner, "bad");
        let text = "int bad(void);\nint run(void) { bad(); exit(1); }";
        for mut outer in both(text, |context| context.define_function("bad", bad)) {
            let error = crash(function(&mut outer, "run"));
            assert_eq!(lines(error.fault().unwrap()), [("bad", 1), ("run", 2)]);
        }
    }
}

#[test]
fn an_overrun_of_the_frames_is_survived() {
    let mut context = script(
        "int count = 64;
         __attribute__((noinline)) int smash(void) { volatile char b[8]; for (int i = 0; i < count; i++) b[i] = 'A'; return 1; }
         int run(void) { volatile char room[500]; room[0] = 0; return smash() + room[0]; }",
    );
    let error = crash(function(&mut context, "run"));
    assert_eq!(lines(error.fault().unwrap()), [("smash", 2)]);
}

#[test]
fn a_fault_in_a_coroutine_ends_the_call() {
    let mut context = script(
        "#include <ucontext.h>
         ucontext_t home, away; char stack[1 << 16]; int *null;
         void work(void) { *null = 1; }
         int run(void) {
             getcontext(&away), away.uc_stack = (stack_t){stack, 0, sizeof stack};
             makecontext(&away, work, 0);
             return swapcontext(&home, &away);
         }",
    );
    let error = crash(function(&mut context, "run"));
    assert_eq!(lines(error.fault().unwrap()), [("work", 3), ("run", 7)]);
}

#[test]
fn a_removed_function_is_a_fault() {
    let mut context = script(
        "static int gone(void) { return 1; } void *get(void) { return gone; }
        int via(int (*f)(void)) { return f(); }",
    );
    // SAFETY: that is its type.
    let gone = unsafe { context.function::<extern "C" fn() -> Call>("get") }.unwrap()();
    // SAFETY: that is its type.
    let via: extern "C" fn(Call) -> i32 = unsafe { context.function("via") }.unwrap();
    context
        .reload_str(NAME, "void *get(void) { return 0; } int via(int (*f)(void)) { return f(); }")
        .unwrap();
    let error = crash(gone);
    assert_eq!(error.to_string(), "error: call to 'gone', which a reload has removed");
    let error = guard(|| via(gone)).unwrap_err();
    assert_eq!(error.fault().unwrap().cause, Cause::RemovedFunction("gone".into()));
    assert_eq!(lines(error.fault().unwrap()), [("via", 1)]);
}

#[test]
fn a_stack_overflow_inside_the_library_is_the_scripts() {
    for work in ["snprintf(text, 99, \"%f\", n * 1.5)", "free(malloc(n))", "local++"] {
        let text = format!(
            "char text[99]; _Thread_local int local;
             int down(int n) {{ volatile char pad[300]; pad[0] = 0; {work}; return down(n + 1) + pad[0]; }}
             int run(void) {{ return down(0); }}"
        );
        for mut context in both(&text, |_| {}) {
            let run = function(&mut context, "run");
            let work = move || [(); 3].map(|()| crash(run).fault().unwrap().cause.clone());
            let thread = thread::Builder::new().stack_size(600 << 10).spawn(work);
            assert_eq!(thread.unwrap().join().unwrap(), [const { Cause::StackOverflow }; 3]);
        }
    }
}

#[test]
fn a_constructor_can_be_guarded() {
    let mut context = script("int *p; __attribute__((constructor)) void first(void) { *p = 1; }");
    // SAFETY: the script is the one above.
    let error = guard(|| unsafe { context.run_constructors() }).unwrap_err();
    assert_eq!(lines(error.fault().unwrap()), [("first", 1)]);
}

#[test]
fn a_forked_child_really_exits() {
    let text = "int waitpid(int, int *, int);
        int status(int child) { int s; waitpid(child, &s, 0); return s >> 8; }
        int run(void) {
            int first = fork(); if (!first) _exit(3);
            int second = vfork(); if (!second) _exit(4);
            return 10 * status(first) + status(second);
        }";
    for mut context in both(text, |_| {}) {
        let run = function(&mut context, "run");
        assert_eq!(guard(|| run()), Ok(34));
    }
}

#[test]
fn threads_fault_independently() {
    let mut context = script("int share(int n) { return 60 / n; }");
    // SAFETY: that is its type.
    let share: extern "C" fn(i32) -> i32 = unsafe { context.function("share") }.unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for n in (0..3).cycle().take(300) {
                    assert_eq!(guard(|| share(n)).ok(), 60_i32.checked_div(n));
                }
            });
        }
    });
}

/// Interrupts `run` once it has set the script's `started`.
fn interrupt(context: &mut Context) -> Fault {
    let run = function(context, "run");
    // SAFETY: the script has such a variable, and only ever stores to it.
    let started = unsafe { AtomicBool::from_ptr(context.variable("started").unwrap()) };
    let interrupter = Interrupter::new();
    let error = thread::scope(|scope| {
        scope.spawn(|| {
            while !started.load(SeqCst) {
                thread::yield_now();
            }
            assert!(interrupter.interrupt());
        });
        interrupter.guard(|| run()).unwrap_err()
    });
    assert!(!interrupter.interrupt());
    assert_eq!(interrupter.guard(|| 1), Ok(1));
    error.fault().unwrap().clone()
}

#[test]
fn an_endless_loop_is_interrupted() {
    for body in ["", "sleep(1000)", "memset(big, 1, sizeof big)", "free(malloc(100))", "getpid()"] {
        let text = format!(
            "_Atomic _Bool started; char big[1 << 20];
             int run(void) {{ for (started = 1;;) {body}; }}"
        );
        for mut context in both(&text, |_| {}) {
            let fault = interrupt(&mut context);
            assert_eq!((&fault.cause, lines(&fault)), (&Cause::Interrupted, vec![("run", 2)]));
        }
    }
}

#[test]
fn an_interruption_never_lands_in_the_host() {
    static IS_INSIDE: AtomicBool = AtomicBool::new(false);
    extern "C" fn host(started: &AtomicBool) {
        assert!(!IS_INSIDE.swap(true, SeqCst));
        started.store(true, SeqCst);
        thread::sleep(Duration::from_millis(5));
        (0..100_000).for_each(|number| _ = black_box(number));
        IS_INSIDE.store(false, SeqCst);
    }
    let text = "_Bool started; void host(_Bool *); int run(void) { for (;;) host(&started); }";
    let define = |context: &mut Context| context.define_variable("host", host as *mut ());
    for mut context in both(text, define) {
        assert_eq!(interrupt(&mut context).cause, Cause::Interrupted);
        assert!(!IS_INSIDE.load(SeqCst));
    }
}

#[test]
fn a_panic_passes_through_script_frames() {
    extern "C-unwind" fn host(n: i32) -> i32 {
        std::panic::resume_unwind(Box::new(n))
    }
    let text = "int host(int); int run(void) { int a = 1; for (int i = 0; i < 5; i++) a += host(a + 6); return a; }";
    for mut context in both(text, |context| context.define_variable("host", host as *mut ())) {
        // SAFETY: the function is called in the same way.
        let run: extern "C-unwind" fn() -> i32 =
            unsafe { std::mem::transmute(function(&mut context, "run")) };
        for _ in 0..100 {
            let payload = std::panic::catch_unwind(|| guard(|| run())).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&7));
        }
    }
}
