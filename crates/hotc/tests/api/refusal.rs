//! Reloads that are refused. Each names its cause and leaves the old program intact.

use hotc::{Context, ErrorKind};

use crate::{NAME, assert_error, call, function, script, sources};

/// `text` with a function whose results show that its code, a constant and a variable are intact.
fn with_probe(text: &str, version: i32) -> String {
    format!(
        "{text}\nstatic const int step = {version}; static int count;
         int probe(void) {{ return (count += *(volatile int *)&step) * {version}; }}"
    )
}

#[track_caller]
fn assert_refused_after(prepare: impl FnOnce(&mut Context), old: &str, new: &str, parts: &[&str]) {
    let mut context = script(&with_probe(old, 1));
    prepare(&mut context);
    let probe = function(&mut context, "probe");
    assert_eq!(probe(), 1);
    assert_error(context.reload_str(NAME, &with_probe(new, 100)), ErrorKind::Refused, parts);
    assert_eq!(probe(), 2);
    context.reload_str(NAME, &with_probe(old, 10)).unwrap();
    assert_eq!(probe(), 120);
}

/// Checks that replacing `old` with `new` in `text` is refused.
#[track_caller]
fn assert_refused(text: &str, old: &str, new: &str, parts: &[&str]) {
    assert!(text.contains(old));
    assert_refused_after(|_| {}, text, &text.replace(old, new), parts);
}

#[test]
fn a_variable_changes_its_type() {
    assert_refused("int x;", "int", "float", &["'x' changed its type", "'int' became 'float'"]);
    assert_refused("int x;", "int", "unsigned", &["'x'"]);
    assert_refused("int x[3];", "3", "4", &["'x'", "'int[3]' became 'int[4]'"]);
    assert_refused("float *x;", "float", "double", &["'x'"]);
    assert_refused("_Thread_local char x;", "char", "long", &["'x'"]);
    assert_refused("int f(void) { static short x; return x++; }", "short", "int", &["'f.x'"]);
    assert_refused("void (*x)(int);", "int", "long", &["'x'"]);
}

#[test]
fn a_variable_changes_its_size_or_alignment() {
    let flexible = "struct list { int n, items[]; } x = {1, {1}};";
    assert_refused(flexible, "{1}}", "{1, 2, 3}}", &["'x' changed its size"]);
    assert_refused(
        "_Thread_local int x;",
        "int",
        "_Alignas(64) int",
        &["'x' changed its alignment"],
    );
}

#[test]
fn a_function_changes_its_type() {
    let text = "int f(int a) { return a; }";
    assert_refused(text, "int a", "double a", &["'f' changed its type"]);
    assert_refused(text, "int a", "int a, int b", &["'f'"]);
    assert_refused(text, "int a", "int a, ...", &["'f'"]);
    assert_refused(text, "int f", "long f", &["'f'"]);
}

#[test]
fn a_struct_changes() {
    let text = "struct point { int x, y; unsigned flag : 1; } p;";
    assert_refused(
        text,
        "x, y",
        "y, x",
        &["'p'", "'struct point' has member 'y' in place of member 'x'"],
    );
    assert_refused(text, ": 1;", ": 1; int z;", &["gained member 'z'"]);
    assert_refused(text, " unsigned flag : 1;", "", &["lost member 'flag'"]);
    assert_refused(text, ": 1", ": 2", &["changed its layout"]);
    assert_refused(text, "int x,", "float x; int", &["member 'x' of 'struct point'"]);
    assert_refused(text, "int x,", "long x; int", &["'int' became 'long'"]);
    assert_refused(text, "struct", "union", &["became a union"]);
}

#[test]
fn a_type_changes_behind_pointers_and_cycles() {
    let text = "struct a { struct b *b; }; struct b { struct a *a; struct { int deep; } **rest; };
                struct a *root;";
    assert_refused(text, "int deep", "float deep", &["'root'", "member 'deep'"]);
}

#[test]
fn an_enumerator_changes() {
    let text = "enum state { IDLE, BUSY }; struct job { enum state state; } *job;";
    assert_refused(text, "IDLE,", "IDLE, WAITING,", &["'job'", "'BUSY' was 1, and is now 2"]);
    assert_refused(text, ", BUSY", "", &["'BUSY' was removed"]);
}

#[test]
fn a_struct_behind_a_void_pointer_changes() {
    let text = "typedef struct { int health, mana; } Hero; void *state;
                int health(void) { return ((Hero *)state)->health; }";
    assert_refused(text, "health, mana", "mana, health", &["'Hero' changed"]);
}

#[test]
fn a_struct_vanishes_and_comes_back_changed() {
    let version = |members| {
        format!("struct s {{ {members} }}; int f(void *p) {{ return ((struct s *)p)->a; }}")
    };
    let without = "int f(void *p) { return 0; }";
    let mut context = script(&version("int a, b;"));
    context.reload_str(NAME, without).unwrap();
    context.reload_str(NAME, without).unwrap();
    assert_error(
        context.reload_str(NAME, &version("int b, a;")),
        ErrorKind::Refused,
        &["'struct s'"],
    );
    context.reload_str(NAME, &version("int a, b;")).unwrap();
}

#[test]
fn something_is_removed_whose_address_was_taken() {
    let parts = ["'gone' was removed", "took its address"];
    for (old, new) in [
        ("static void gone(void) {} void (*p)(void) = gone;", "void (*p)(void);"),
        ("void gone(void) {} void (*p)(void); void f(void) { p = gone; }", "void (*p)(void);"),
        ("int gone[9], *p; void f(int i) { p = &gone[i] + 1; }", "int *p;"),
        ("_Thread_local int gone; int *f(void) { return &gone; }", ""),
    ] {
        assert_refused_after(|_| {}, old, new, &parts);
    }
}

#[test]
fn an_address_taken_by_an_earlier_version_still_counts() {
    let mut context = script("int gone, *p; void f(void) { p = &gone; }");
    context.reload_str(NAME, "int gone, *p;").unwrap();
    assert_error(context.reload_str(NAME, "int *p;"), ErrorKind::Refused, &["'gone'"]);
}

#[test]
fn something_is_removed_that_the_host_has_looked_up() {
    let look_up = |context: &mut Context| assert_eq!(call(context, "gone"), 1);
    let old = "int gone(void) { return 1; }";
    assert_refused_after(look_up, old, "", &["'gone' was removed", "the host"]);
    assert_refused_after(look_up, old, "int gone;", &["'gone' became something else"]);
}

#[test]
fn something_is_removed_that_another_file_uses() {
    let add_user = |context: &mut Context| {
        context.compile(&sources(&["int gone(void); int user(void) { return gone(); }"])).unwrap();
    };
    let old = "int gone(void) { return 1; }";
    assert_refused_after(add_user, old, "", &["'gone' was removed", "0.c:1"]);
    assert_refused_after(
        add_user,
        old,
        &format!("static {old}"),
        &["'gone' became static", "0.c:1"],
    );
}

#[test]
fn a_destructor_is_removed() {
    let old = "__attribute__((destructor)) static void last(void) {}";
    assert_refused_after(|_| {}, old, "", &["'last'", "destructor"]);
}

#[test]
fn a_variable_holds_a_label() {
    let text = "int resume(void) { static void *at; if (at) goto *at; at = &&next; return 1; next: return 2; }";
    let mut context = script(text);
    context.reload_str(NAME, text).unwrap();
    assert_eq!(call(&mut context, "resume"), 1);
    assert_error(
        context.reload_str(NAME, text),
        ErrorKind::Refused,
        &["'resume.at' holds the address of a label"],
    );
    assert_eq!(call(&mut context, "resume"), 2);
}
