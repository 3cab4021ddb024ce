//! Reloads that succeed, and what survives them.

use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::thread;

use hotc::{Change, Context, ErrorKind, Options, Reload, Source};

use crate::{Folder, NAME, assert_error, call, function, script};

/// Reloads `text` with one piece replaced.
#[track_caller]
fn edit(context: &mut Context, text: &str, old: &str, new: &str) -> Reload {
    assert!(text.contains(old));
    context.reload_str(NAME, &text.replace(old, new)).unwrap()
}

fn names(report: &Reload, change: Change) -> Vec<&str> {
    let mut names: Vec<_> = report.names(change).collect();
    names.sort_unstable();
    names
}

#[test]
fn stored_pointers_lead_to_new_code_of_static_functions() {
    let text = "static int value(void) { return 1; }
                static int (*stored)(void);
                int run(void) { if (!stored) stored = value; return stored() * 10 + (stored == value); }";
    let mut context = script(text);
    let run = function(&mut context, "run");
    assert_eq!(run(), 11);
    let report = edit(&mut context, text, "return 1;", "return 2;");
    assert_eq!(run(), 21);
    assert_eq!(names(&report, Change::Replaced), ["value"]);
    assert_eq!(function(&mut context, "run") as usize, run as usize);
}

#[test]
fn mutable_variables_of_every_storage_keep_their_values() {
    let text = "int global = 1; static int file = 10; _Thread_local int own = 100;
                int next(void) { static int local = 1000; return ++global + ++file + ++own + ++local; }";
    let mut context = script(text);
    assert_eq!(call(&mut context, "next"), 1115);
    let report = edit(&mut context, text, "int global = 1;", "int added = 3, global = 2;");
    assert_eq!(call(&mut context, "next"), 1119);
    assert_eq!(names(&report, Change::Kept), ["file", "next.local", "own"]);
    assert_eq!(names(&report, Change::InitializerIgnored), ["global"]);
    assert_eq!(names(&report, Change::Added), ["added"]);
    assert!(report.to_string().starts_with("reloaded script.c\n  replaced: next\n  kept: "));
}

#[test]
fn a_new_thread_gets_the_new_initializer() {
    let text = "_Thread_local int n = 1; int next(void) { return n++; }";
    let mut context = script(text);
    let next = function(&mut context, "next");
    assert_eq!(next(), 1);
    edit(&mut context, text, "= 1", "= 50");
    assert_eq!((next(), thread::spawn(move || next()).join().unwrap()), (2, 50));
}

#[test]
fn constants_take_their_new_values_in_place() {
    let text = "static const int table[4] = {1, 2, 3, 4}; const _Thread_local int own[] = {1, 2, 3, 4};
                const int *first, *second;
                int last(void) { if (!first) first = table, second = own; return first[3] + second[0]; }";
    let mut context = script(text);
    assert_eq!(call(&mut context, "last"), 5);
    let report = edit(&mut context, text, "{1, 2, 3, 4}", "{70, 0, 0, 0}");
    assert_eq!(call(&mut context, "last"), 70);
    assert_eq!(names(&report, Change::Reset), ["own", "table"]);
}

#[test]
fn old_strings_stay_valid() {
    let text = "#include <string.h>
                static const char title[] = \"one\"; const char *literal, *array;
                int lengths(void) {
                    if (!literal) literal = \"one\", array = title;
                    return strlen(literal) * 100 + strlen(array) * 10 + strlen(title);
                }";
    let mut context = script(text);
    assert_eq!(call(&mut context, "lengths"), 333);
    let report = edit(&mut context, text, "one", "three");
    assert_eq!(call(&mut context, "lengths"), 335);
    assert_eq!(names(&report, Change::Renewed), ["title"]);
}

#[test]
fn a_variable_that_stops_being_static_is_reset() {
    let text = "static int n = 5; int next(void) { return n++; }";
    let mut context = script(text);
    assert_eq!(call(&mut context, "next"), 5);
    edit(&mut context, text, "static ", "");
    assert_eq!(call(&mut context, "next"), 5);
}

#[test]
fn a_running_frame_finishes_its_body_with_its_own_labels() {
    static CONTEXT: AtomicPtr<Context> = AtomicPtr::new(std::ptr::null_mut());
    const TEXT: &str = "void pause_here(void);
        static int callee(void) { return 1; }
        int run(void) {
            static void *const labels[] = {&&first, &&second};
            static void *const *volatile const table = labels;
            goto *table[0];
            first: pause_here(); goto *table[1];
            second: return 10 * 1 + callee();
        }";
    extern "C" fn pause_here() {
        // SAFETY: the test does not use the context while the script runs.
        let context = unsafe { &mut *CONTEXT.load(Ordering::Relaxed) };
        let report =
            context.reload_str(NAME, &TEXT.replace(" 1", " 2").replace(" 20 *", " 10 *")).unwrap();
        assert_eq!(names(&report, Change::Renewed), ["run.labels", "run.table"]);
    }
    let mut context = Context::new();
    context.define_function("pause_here", pause_here as extern "C" fn());
    context.compile_str(NAME, TEXT).unwrap();
    let run = function(&mut context, "run");
    CONTEXT.store(&raw mut context, Ordering::Relaxed);
    assert_eq!((run(), run()), (12, 22));
}

#[test]
fn other_threads_keep_running() {
    let version = |n: i32| {
        format!("static int inner(void) {{ return {n}; }} int get(void) {{ return inner(); }}")
    };
    let mut context = script(&version(0));
    let (get, is_done) = (function(&mut context, "get"), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut latest = 0;
            while !is_done.load(Ordering::Acquire) {
                let seen = get();
                assert!(seen >= latest);
                latest = seen;
            }
            assert_eq!(get(), 50);
        });
        let reloads: Result<Vec<_>, _> =
            (1..=50).map(|n| context.reload_str(NAME, &version(n))).collect();
        is_done.store(true, Ordering::Release);
        reloads.unwrap();
    });
}

#[test]
fn only_files_that_changed_or_whose_headers_did_are_compiled() {
    let folder = Folder::new();
    folder.write("step.h", "#define STEP 1");
    let a = folder.write("a.c", "#include \"step.h\"\nint a(void) { return STEP; }");
    let b = folder.write("b.c", "#include \"step.h\"\nint b(void) { return 10 * STEP; }");
    let c = folder.write("c.c", "int a(void), b(void); int sum(void) { return a() + b(); }");
    let mut context = Context::new();
    context.compile(&[&a, &b, &c].map(Source::file)).unwrap();
    assert!(context.reload().unwrap().is_empty());
    folder.write("step.h", "#define STEP 2");
    assert_eq!(context.reload().unwrap().sources, [a, b]);
    assert_eq!(call(&mut context, "sum"), 22);
    assert!(context.reload().unwrap().is_empty());
}

#[test]
fn a_new_header_that_hides_another_counts_as_a_change() {
    let folder = Folder::new();
    folder.write("far/value.h", "#define VALUE 1");
    let path = folder.write("a.c", "#include \"value.h\"\nint get(void) { return VALUE; }");
    let mut context =
        Context::with_options(Options::new().include_path(folder.0.path().join("far")).clone());
    context.compile_file(path).unwrap();
    folder.write("value.h", "#define VALUE 2");
    context.reload().unwrap();
    assert_eq!(call(&mut context, "get"), 2);
}

#[test]
fn a_mistake_in_one_file_holds_back_all_until_it_is_mended() {
    let folder = Folder::new();
    let a = folder.write("a.c", "int a(void) { return 1; }");
    let b = folder.write("b.c", "int a(void); int sum(void) { return a() + 10; }");
    let mut context = Context::new();
    context.compile(&[&a, &b].map(Source::file)).unwrap();
    folder.write("a.c", "int a(void) { return 2; }");
    for (text, kind) in [
        ("int sum(", ErrorKind::Compile),
        ("int c(void); int sum(void) { return c(); }", ErrorKind::Link),
    ] {
        folder.write("b.c", text);
        assert_error(context.reload(), kind, &["b.c:1"]);
        assert_eq!(call(&mut context, "sum"), 11);
    }
    std::fs::remove_file(&b).unwrap();
    assert_error(context.reload(), ErrorKind::Compile, &["b.c"]);
    folder.write("b.c", "int a(void); int sum(void) { return a() + 20; }");
    context.reload().unwrap();
    assert_eq!(call(&mut context, "sum"), 22);
}

#[test]
fn external_definitions_can_move_between_files() {
    let folder = Folder::new();
    let a = folder.write("a.c", "int n; int next(void) { return ++n; }");
    let b = folder.write("b.c", "int other;");
    let mut context = Context::new();
    context.compile(&[a, b].map(Source::file)).unwrap();
    let next = function(&mut context, "next");
    assert_eq!(next(), 1);
    folder.write("a.c", "int other;");
    folder.write("b.c", "int n; int next(void) { return n += 10; }");
    assert_eq!(names(&context.reload().unwrap(), Change::Removed), [""; 0]);
    assert_eq!((next(), call(&mut context, "next")), (11, 21));
}

#[test]
fn what_nothing_points_to_can_be_removed_and_come_back_changed() {
    let text = "static int calls, grid[3][5]; _Thread_local int own; volatile int at = 1;
                static int helper(void) { return ++calls + ++grid[at][at] + ++own; }
                int get(void) { return helper(); }";
    let mut context = script(text);
    assert_eq!(call(&mut context, "get"), 3);
    let report = context.reload_str(NAME, "int get(void) { return 0; }").unwrap();
    assert_eq!(names(&report, Change::Removed), ["at", "calls", "grid", "helper", "own"]);
    // SAFETY: nothing is found.
    assert_error(unsafe { context.variable::<i32>("own") }, ErrorKind::NotFound, &["'own'"]);
    edit(&mut context, text, "static int calls,", "static double calls = 10,");
    assert_eq!(call(&mut context, "get"), 13);
}

#[test]
fn harmless_edits_to_types_are_accepted() {
    let text = "enum mode { IDLE, BUSY }; struct hidden;
                typedef struct node { struct node *next; enum mode mode; struct hidden *rest; } Node;
                Node head = {&head, BUSY};
                int get(void) { return head.next->mode++; }";
    let mut context = script(text);
    assert_eq!(call(&mut context, "get"), 1);
    let renamed =
        text.replace("node", "link").replace("Node", "Link").replace("BUSY }", "BUSY, DONE }");
    edit(&mut context, &renamed, "struct hidden;", "struct hidden { int n; };");
    assert_eq!(call(&mut context, "get"), 2);
}

#[test]
fn only_new_constructors_run() {
    let text = "int n; __attribute__((constructor)) static void first(void) { n += 1; }
                int get(void) { return n; }";
    let mut context = script(text);
    let get = function(&mut context, "get");
    edit(
        &mut context,
        text,
        "int get",
        "__attribute__((constructor)) static void second(void) { n += 10; } int get",
    );
    assert_eq!(get(), 11);
}

#[test]
fn a_reload_needs_a_reloadable_context_and_a_known_name() {
    assert_error(script("int n;").reload_str("other.c", ""), ErrorKind::NotFound, &["other.c"]);
    let mut fixed = Context::with_options(Options::new().reloadable(false).clone());
    fixed.compile_str(NAME, "int n;").unwrap();
    assert_error(fixed.reload(), ErrorKind::Refused, &["not reloadable"]);
}
