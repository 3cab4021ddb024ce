//! Many modules in one context, and taking one out.

use hotc::{Cause, Context, ErrorKind, Options, guard};

use super::process::{passes_alone, resident_memory};
use super::{assert_error, call, function, sources};

const LOG: &str = "int notes; void note(int digit) { notes = 10 * notes + digit; }
    int read_notes(void) { return notes; } int (*hook)(void);";

fn program(texts: &[&str]) -> Context {
    let mut context = Context::new();
    context.compile(&sources(texts)).unwrap();
    context
}

#[test]
fn an_unloaded_module_is_gone() {
    let mut context = program(&[LOG, "int count = 5; int next(void) { return ++count; }"]);
    let next = function(&mut context, "next");
    assert_eq!(next(), 6);
    context.unload("1.c").unwrap();

    let error = guard(|| next()).unwrap_err();
    assert_eq!(error.fault().unwrap().cause, Cause::RemovedFunction("next".into()));
    assert_error(context.unload("1.c"), ErrorKind::NotFound, &["'1.c'"]);
    assert_error(context.reload_str("1.c", ""), ErrorKind::NotFound, &["'1.c'"]);
    assert!(context.reload().unwrap().is_empty());
    context.compile_str("1.c", "long count = 50; int next(void) { return ++count; }").unwrap();
    assert_eq!(call(&mut context, "next"), 51);
    context.restart().unwrap();
    assert_eq!(call(&mut context, "next"), 51);
}

#[test]
fn only_its_own_exit_handlers_run_and_only_once() {
    let module = |digit: i32| {
        format!(
            "void note(int); int atexit(void (*)(void)); extern int (*hook)(void);
             static int mine(void) {{ return 1; }}
             static void bye(void) {{ note({digit}); }}
             __attribute__((constructor)) static void first(void) {{ atexit(bye); hook = mine; }}
             __attribute__((destructor)) static void last(void) {{ note({digit} + 1); hook = 0; }}"
        )
    };
    let mut context = program(&[LOG, &module(1), &module(3)]);
    assert_eq!(call(&mut context, "read_notes"), 0);
    context.unload("2.c").unwrap();
    assert_eq!(call(&mut context, "read_notes"), 34);
    context.unload("1.c").unwrap();
    assert_eq!(call(&mut context, "read_notes"), 3412);
}

#[test]
fn a_module_that_is_in_use_stays() {
    let mut context = program(&[LOG, "void note(int); int run(void) { note(1); return 7; }"]);
    assert_error(context.unload("0.c"), ErrorKind::Refused, &["uses 'note'", "1.c:1"]);
    assert_eq!(call(&mut context, "run"), 7);
    context.unload("1.c").unwrap();
    context.unload("0.c").unwrap();

    let forking = "int pthread_atfork(void *, void *, void *); static void child(void) {}
        int run(void) { return pthread_atfork(0, 0, child); }";
    context.compile_str("fork.c", forking).unwrap();
    assert_eq!(call(&mut context, "run"), 0);
    assert_error(context.unload("fork.c"), ErrorKind::Refused, &["'child'"]);

    let mut options = Options::new();
    options.reloadable(false);
    assert_error(Context::with_options(options).unload("0.c"), ErrorKind::Refused, &[]);
}

#[test]
fn a_module_that_is_pointed_to_is_constructed_again() {
    let plugin = "void note(int); extern int (*hook)(void); static int mine(void) { return 1; }
        __attribute__((constructor)) static void first(void) { note(1); hook = mine; }
        __attribute__((destructor)) static void last(void) { note(2); }";
    let mut context = program(&[LOG, plugin]);
    assert_eq!(call(&mut context, "read_notes"), 1);
    assert_error(context.unload("1.c"), ErrorKind::Refused, &["mine", "hook"]);
    assert_eq!(call(&mut context, "read_notes"), 121);
}

#[test]
fn unloading_gives_the_memory_back() {
    passes_alone(|| {
        let text = "static char big[1 << 20]; int fill(void) {
            for (int i = 0; i < sizeof big; i += 4096) big[i]++; return big[0]; }";
        let (mut context, mut settled) = (Context::new(), 0);
        for round in 0..100 {
            context.compile_str("plugin.c", text).unwrap();
            assert_eq!(call(&mut context, "fill"), 1);
            context.unload("plugin.c").unwrap();
            settled = if round == 10 { resident_memory() } else { settled };
        }
        let growth = resident_memory().saturating_sub(settled);
        assert!(growth < 2 << 20, "{growth} bytes more");
    });
}

#[test]
fn modules_take_no_mappings_of_their_own() {
    passes_alone(|| {
        let mappings = || std::fs::read_to_string("/proc/self/maps").unwrap().lines().count();
        let (mut context, before) = (Context::new(), mappings());
        for n in 0..1000 {
            let text = format!("int v{n} = {n}; int f{n}(void) {{ return v{n}; }}");
            context.compile_str(format!("{n}.c"), &text).unwrap();
            assert_eq!(call(&mut context, &format!("f{n}")), n);
        }
        (0..100).for_each(|n| context.unload(format!("{}.c", 2 * n)).unwrap());
        assert!(mappings() < before + 50, "{before} mappings became {}", mappings());
    });
}
