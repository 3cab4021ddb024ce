//! Object files and archives, as gcc makes them.

use std::process::Command;

use hotc::Options;

use super::*;

/// Writes the files, and runs `script` among them.
fn built(files: &[(&str, &str)], script: &str) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    let status = Command::new("sh").args(["-ec", script]).current_dir(folder.0.path()).status();
    assert!(status.unwrap().success(), "{script}");
    folder
}

fn add(context: &mut Context, folder: &Folder, name: &str) -> Result<(), Error> {
    // SAFETY: the tests have just built it.
    unsafe { context.add_library_file(folder.0.path().join(name)) }
}

fn context_with(folder: &Folder, names: &[&str]) -> Context {
    let mut context = Context::new();
    names.iter().for_each(|name| add(&mut context, folder, name).unwrap());
    context
}

/// It uses the script's, the host's and libc's variables in every way that an instruction can.
const WIDE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern int count, host_number, absent __attribute__((weak));
extern long wide;
extern double scale;
extern char letter;
extern int (*hook)(int);
int twice(int), missing(void) __attribute__((weak));
int common[4], order;
static const char *const words[] = {"zero", "one", "two"};
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }
__attribute__((destructor)) static void last(void) { host_number = host_number * 10 + 2; }
static void at_end(void) { host_number = 1; }
__attribute__((noipa)) long many(long a, long b, long c, long d, long e, long f, long g) { return a + g; }
__attribute__((noipa)) int jumps(int x) { return hook(x); }
__attribute__((noipa)) int choose(int x) {
    switch (x) { case 0: return count; case 1: return twice(3); case 2: return 9; case 3: return letter;
                 case 4: return wide; case 5: return x * host_number; default: return -1; }
}
__attribute__((noipa)) int leaf(int x, int y) { volatile int red[4] = {x, y}; count += red[0]; return count == 12 ? red[1] : x; }
int (*address(void))(int) { return twice; }
#define CHECK(x) if (!(x)) return __LINE__
int check(void) {
    atexit(at_end);
    CHECK(order == 12 && common[3] == 0 && !&absent && !missing);
    CHECK(fileno(stderr) == 2 && !strcmp(words[count - 3], "two"));
    CHECK(leaf(7, 8) == 8 && __sync_add_and_fetch(&count, 1) == 13);
    CHECK(choose(0) == 13 && choose(1) == 6 && choose(3) == 'a' && choose(5) == 50);
    CHECK(many(1, 2, 3, 4, 5, 6, wide) == 41 && hook(4) + jumps(5) == 18 && address() == hook);
    scale *= 3, letter = 'z', wide = -1;
    return 0;
}"#;

#[test]
fn an_object_and_a_script_use_one_another() {
    let script = "int count = 5; long wide = 40; double scale = 0.5; char letter = 'a';
        int twice(int x) { return 2 * x; } int (*hook)(int) = twice; int check(void);
        int f(void) { return check() ?: scale == 1.5 && letter == 'z' && wide == -1 ? 0 : -1; }";
    let all = [
        "-O0",
        "-O2",
        "-O2 -fPIC -g",
        "-Os -fno-plt -fcommon -ffunction-sections",
        "-O2 -fPIC -mcmodel=large",
    ];
    for flags in all {
        let folder = built(&[("a.c", WIDE)], &format!("gcc -c {flags} a.c"));
        let mut host_number = 10;
        let mut context = context_with(&folder, &["a.o"]);
        context.define_variable("host_number", &raw mut host_number);
        context.compile_str(NAME, script).unwrap();
        assert_eq!(call(&mut context, "f"), 0, "{flags}");
        drop(context);
        assert_eq!(host_number, 12, "{flags}");
    }
}

#[test]
fn an_archive_gives_only_the_members_that_are_needed_even_to_a_reload() {
    let files = [
        ("a.c", "int b(void); int a(void) { return b() + 1; }"),
        ("b.c", "int state = 10; int b(void) { return state++; }"),
        ("c.c", "extern int state; int c(void) { return state; }"),
        ("d.c", "int nowhere(void); int d(void) { return nowhere(); }"),
    ];
    let folder = built(&files, "gcc -c -O2 ?.c; ar rcS libdemo.a b.o a.o c.o d.o");
    let mut context = Context::with_options(Options::new().library_path(folder.0.path()).clone());
    // SAFETY: the test has just built it.
    unsafe { context.add_library("demo") }.unwrap();
    let text = |name| format!("int a(void), c(void), d(void); int f(void) {{ return {name}(); }}");
    context.compile_str(NAME, &text("a")).unwrap();
    assert_eq!((call(&mut context, "f"), call(&mut context, "b")), (11, 11));
    let result = context.reload_str(NAME, &text("d"));
    assert_error(result, ErrorKind::Link, &["libdemo.a(d.o)", "undefined symbol 'nowhere'"]);
    context.reload_str(NAME, &text("c")).unwrap();
    assert_eq!(call(&mut context, "f"), 12);
}

#[test]
fn a_real_archive_works() {
    let mut context = Context::new();
    // SAFETY: it is the system's.
    unsafe { context.add_library(":libz.a") }.unwrap();
    let text = r#"#include <zlib.h>
        int f(void) {
            static Bytef text[9999] = "abc", packed[999], back[9999];
            uLongf size = sizeof packed, length = sizeof back;
            compress(packed, &size, text, sizeof text);
            return uncompress(back, &length, packed, size) + length + back[2];
        }"#;
    context.compile_str(NAME, text).unwrap();
    assert_eq!(call(&mut context, "f"), 9999 + 99);
}

#[test]
fn an_object_calls_the_newest_code_and_keeps_what_it_uses() {
    let folder = built(
        &[("a.c", "extern int n; int step(void); int f(void) { return n + step(); }")],
        "gcc -c a.c",
    );
    let mut context = context_with(&folder, &["a.o"]);
    context.compile_str(NAME, "int n = 1; int step(void) { return 10; }").unwrap();
    context.reload_str(NAME, "int n = 1; int step(void) { return 20; }").unwrap();
    assert_eq!(call(&mut context, "f"), 21);
    let result = context.reload_str(NAME, "int step(void) { return 30; }");
    assert_error(result, ErrorKind::Refused, &["an object file has the address of 'n'"]);
    assert_error(context.unload(NAME), ErrorKind::Refused, &["an object file"]);
    assert_eq!(call(&mut context, "f"), 21);
}

#[test]
fn definitions_yield_by_strength_and_equals_clash() {
    let files = [
        ("a.c", "__attribute__((weak)) int x = 1, y = 1; int f(void) { return 10 * x + y; }"),
        ("b.c", "int x = 2;"),
    ];
    let folder = built(&files, "gcc -c a.c b.c");
    let mut context = context_with(&folder, &["a.o", "b.o"]);
    assert_error(
        context.compile_str(NAME, "int x;"),
        ErrorKind::Link,
        &["duplicate", "'x'", "b.o"],
    );
    context.compile_str(NAME, "int y = 3;").unwrap();
    assert_eq!(call(&mut context, "f"), 23);
    add(&mut context, &folder, "b.o").unwrap();
    assert_error(context.compile(&[]), ErrorKind::Link, &["duplicate definition of 'x'"]);
    context.compile_str("later.c", "int later;").unwrap();
}

#[test]
fn exceptions_pass_between_objects() {
    let files = [
        ("a.cc", "inline int &n() { static int n; return n; } void fail() { throw ++n(); }"),
        ("b.cc", "inline int &n() { static int n; return n; } void fail();
            extern \"C\" int f() { try { fail(); } catch (int x) { return 10 * x + n(); } return 0; }"),
    ];
    let folder = built(&files, "g++ -c a.cc b.cc");
    let mut context = context_with(&folder, &["a.o", "b.o"]);
    // SAFETY: it is the system's.
    unsafe { context.add_library(":libstdc++.so.6") }.unwrap();
    context.compile(&[]).unwrap();
    assert_eq!(call(&mut context, "f"), 11);
}

#[test]
fn what_cannot_be_loaded_is_rejected_by_name() {
    for (file, text, flags, reason) in [
        ("a.c", "__thread int n; int f(void) { return n; }", "", "'.tbss' has thread-local"),
        ("a.c", "extern __thread int n; int f(void) { return n; }", "", "'n' is thread-local"),
        ("a.c", "int n; int *f(void) { return &n; }", "-fno-pic", "R_X86_64_32 against n"),
        (
            "a.c",
            "void *r(void) { return 0; } void f(void) __attribute__((ifunc(\"r\")));",
            "",
            "'f' is an ifunc",
        ),
        ("a.c", "int f(void) { return 1; }", "-flto", "without -flto"),
        ("a.c", "int f(void) { return 1; }", "-m32", "not an object file for x86-64"),
        ("a.s", ".section .ctors,\"aw\"\n.quad 0\n", "", "section '.ctors'"),
        ("a.s", ".section .note.GNU-stack,\"x\"\n", "", "executable stack"),
        ("a.s", ".data\n.word environ\n", "", "R_X86_64_16 against environ"),
        ("a.s", ".data\n.long environ - .\n", "", "more than 2 GiB"),
        ("a.s", "mov environ(%rip), %rsp\n", "", "more than 2 GiB"),
    ] {
        let folder = built(&[(file, text)], &format!("gcc -c {flags} {file}"));
        let mut context = Context::new();
        context.define_variable("environ", std::ptr::dangling_mut::<u8>());
        let result = add(&mut context, &folder, "a.o").and_then(|()| context.compile(&[]));
        assert_error(result, ErrorKind::Link, &["cannot load", "a.o", reason]);
        context.compile_str(NAME, "int fine;").unwrap();
    }
}

#[test]
fn a_damaged_object_is_never_an_internal_error() {
    let folder = built(&[("a.c", WIDE)], "gcc -c -O2 -fno-asynchronous-unwind-tables a.c");
    let path = folder.0.path().join("a.o");
    let (good, mut random) = (fs::read(&path).unwrap(), fastrand::Rng::with_seed(1));
    for round in 0..500 {
        let mut bytes = good.clone();
        (0..4).for_each(|_| bytes[random.usize(4..good.len())] = random.u8(..));
        fs::write(&path, bytes).unwrap();
        let mut context = Context::new();
        context.set_resolver(|_| Some(std::ptr::dangling_mut()));
        let result = add(&mut context, &folder, "a.o").and_then(|()| context.compile(&[]));
        assert!(
            result.as_ref().err().is_none_or(|it| it.kind() == ErrorKind::Link),
            "{round}: {result:?}"
        );
    }
}
