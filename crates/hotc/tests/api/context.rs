//! Making, using and dropping a context.

use std::ffi::{CStr, c_char};
use std::fmt::Write;
use std::thread;

use hotc::{Context, ErrorKind, Options, Severity, Source};

use crate::{Folder, NAME, assert_error, call, function, script, sources};

#[test]
fn scripts_use_the_hosts_functions_and_variables() {
    extern "C" fn scale(value: f64, factor: i32) -> f64 {
        value * f64::from(factor)
    }
    let mut total = 5;
    let mut context = Context::new();
    context.define_function("scale", scale as extern "C" fn(_, _) -> _);
    context.define_variable("total", &raw mut total);
    let text = "double scale(double, int); extern int total; int *const alias = &total;
                int run(void) { return *alias += scale(1.5, total + 1); }";
    context.compile_str(NAME, text).unwrap();
    assert_eq!(call(&mut context, "run"), 14);
    assert_eq!(total, 14);
}

#[test]
fn the_host_can_replace_a_function_of_libc() {
    extern "C" fn fixed() -> i32 {
        4
    }
    let mut context = Context::new();
    context.define_function("rand", fixed as extern "C" fn() -> _);
    context.compile_str(NAME, "int rand(void); int roll(void) { return rand(); }").unwrap();
    assert_eq!(call(&mut context, "roll"), 4);
}

#[test]
fn a_failed_look_up_says_why() {
    let mut context =
        script("static int hidden(void) { return 1; } int n; int f(void) { return hidden(); }");
    for (name, reason) in [("absent", "is defined"), ("hidden", "static"), ("n", "a variable")] {
        // SAFETY: nothing is found.
        let found = unsafe { context.function::<crate::Call>(name) };
        assert_error(found, ErrorKind::NotFound, &[name, reason]);
    }
    // SAFETY: nothing is found.
    assert_error(unsafe { context.variable::<i32>("f") }, ErrorKind::NotFound, &["a function"]);
}

#[test]
fn errors_of_all_sources_are_reported_and_nothing_is_added() {
    let mut context = Context::new();
    let result = context.compile(&sources(&["int a = x;", "int good;", "\n int b = y;"]));
    assert_error(result, ErrorKind::Compile, &["0.c:1:9", "2.c:2:10"]);
    context.compile_str(NAME, "int good = 3; int get(void) { return good; }").unwrap();
    assert_eq!(call(&mut context, "get"), 3);
}

#[test]
fn a_file_that_cannot_be_read_is_an_error() {
    let folder = Folder::new();
    let missing = Context::new().compile_file(folder.0.path().join("missing.c"));
    assert_error(missing, ErrorKind::Compile, &["missing.c"]);
    assert_error(Context::new().compile_file(folder.0.path()), ErrorKind::Compile, &[]);
}

#[test]
fn warnings_are_returned_and_follow_the_options() {
    let compile = |options: &Options| {
        Context::with_options(options.clone()).compile_str(NAME, "#warning careful\nint n;")
    };
    let warnings = compile(&Options::new()).unwrap();
    assert_eq!(
        warnings.iter().map(|warning| warning.severity).collect::<Vec<_>>(),
        [Severity::Warning]
    );
    assert_eq!(compile(Options::new().silence_warnings(true)).unwrap(), []);
    assert_error(
        compile(Options::new().warnings_as_errors(true)),
        ErrorKind::Compile,
        &["careful"],
    );
}

#[test]
fn main_gets_its_arguments() {
    let mut context = script(
        "int seen; __attribute__((constructor)) static void early(int argc) { seen = argc; }
         int main(int argc, char **argv) { return seen * 100 + argv[1][0] + (argv[argc] != 0); }",
    );
    // SAFETY: the script is our own.
    assert_eq!(unsafe { context.run_main(["name", "A"]) }.unwrap(), 265);
}

#[test]
fn constructors_wait_for_a_look_up_and_handlers_run_on_drop() {
    let mut log = [0 as c_char; 16];
    let log = log.as_mut_ptr();
    // SAFETY: the script writes fewer letters than there is room for.
    let logged = || unsafe { CStr::from_ptr(log) }.to_str().unwrap().to_owned();
    let mut context = Context::new();
    context.define_variable("letters", log);
    let text = "#include <stdlib.h>
        #include <string.h>
        extern char letters[];
        static void handler(void) { strcat(letters, \"a\"); }
        static void with_status(int status, void *text) { strcat(letters, text); }
        __attribute__((constructor)) static void start(void) {
            strcat(letters, \"c\");
            atexit(handler);
            on_exit(with_status, \"o\");
        }
        __attribute__((destructor)) static void stop(void) { strcat(letters, \"d\"); }
        int one(void) { return 1; }";
    context.compile_str(NAME, text).unwrap();
    assert_eq!(logged(), "");
    assert_eq!(call(&mut context, "one") + call(&mut context, "one"), 2);
    assert_eq!(logged(), "c");
    drop(context);
    assert_eq!(logged(), "coad");
}

#[test]
fn a_dropped_contexts_fork_and_exit_handlers_are_gone() {
    let mut first = script(
        "#include <pthread.h>
         #include <stdlib.h>
         static void handler(void) {}
         int install(void) { return pthread_atfork(handler, handler, handler) + at_quick_exit(handler); }",
    );
    let mut second = script(
        "#include <stdlib.h>
         #include <sys/wait.h>
         #include <unistd.h>
         int child_status(void) {
             int status, child = fork();
             if (child == 0) quick_exit(7);
             waitpid(child, &status, 0);
             return status;
         }",
    );
    assert_eq!(call(&mut first, "install"), 0);
    drop(first);
    assert_eq!(call(&mut second, "child_status"), 7 << 8);
}

#[test]
fn contexts_are_independent_and_work_on_any_thread() {
    let threads = (0..4).map(|start| {
        thread::spawn(move || script(&format!("int n = {start}; int next(void) {{ return ++n; }}")))
    });
    let mut contexts: Vec<_> =
        threads.collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect();
    let values: Vec<_> = contexts.iter_mut().map(|context| call(context, "next")).collect();
    assert_eq!(values, [1, 2, 3, 4]);
    let other = Context::new().compile_str(NAME, "extern int n; int *p = &n;");
    assert_error(other, ErrorKind::Link, &["undefined symbol 'n'"]);
}

#[test]
fn thread_locals_start_afresh_in_each_context_and_thread() {
    for start in 0..50 {
        let mut context =
            script(&format!("_Thread_local int n = {start}; int next(void) {{ return ++n; }}"));
        let next = function(&mut context, "next");
        assert_eq!((next(), next()), (start + 1, start + 2));
        assert_eq!(thread::spawn(move || next()).join().unwrap(), start + 1);
        // SAFETY: `n` is an `int`.
        assert_eq!(unsafe { *context.variable::<i32>("n").unwrap() }, start + 2);
    }
}

/// Each function adds its number to the result of the one before.
fn chain(prefix: &str, count: i32) -> String {
    let mut text = format!("int {prefix}0(void) {{ return 0; }}\n");
    for n in 1..=count {
        let before = n - 1;
        writeln!(
            text,
            "int {prefix}{n}(void) {{ volatile int v = {n}; return v + {prefix}{before}(); }}"
        )
        .unwrap();
    }
    text
}

#[test]
fn large_sources_give_the_same_program_on_several_threads() {
    for is_reloadable in [false, true] {
        let mut context = Context::with_options(Options::new().reloadable(is_reloadable).clone());
        let total = "int a200(void), b3000(void); int total(void) { return a200() + b3000(); }";
        context.compile(&sources(&[total, &chain("a", 200), &chain("b", 3000)])).unwrap();
        assert_eq!(call(&mut context, "total"), 200 * 201 / 2 + 3000 * 3001 / 2);
    }
}

#[test]
fn an_error_late_in_a_large_source_is_reported() {
    let source = Source::text(NAME, chain("f", 3000) + "int last(void) { return missing; }");
    assert_error(Context::new().compile(&[source]), ErrorKind::Compile, &["script.c:3002:25"]);
}
