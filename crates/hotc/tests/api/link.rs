//! Linking modules to one another and to libraries.

use std::fs;
use std::process::Command;
use std::thread;

use hotc::{Context, ErrorKind, Options};

use crate::{Folder, NAME, assert_error, call, function, script, sources};

fn link(texts: &[&str]) -> hotc::Result<Context> {
    let mut context = Context::new();
    context.compile(&sources(texts))?;
    Ok(context)
}

/// A context whose library folder has libdemo.so, made by gcc from `text`.
fn with_library(folder: &Folder, text: &str) -> Context {
    let (source, library) = (folder.write("demo.c", text), folder.0.path().join("libdemo.so"));
    let gcc = Command::new("gcc")
        .args(["-w", "-shared", "-fPIC", "-o"])
        .arg(library)
        .arg(source)
        .status();
    assert!(gcc.unwrap().success());
    Context::with_options(Options::new().library_path(folder.0.path()).clone())
}

fn add_library(context: &mut Context, name: &str) -> hotc::Result<()> {
    // SAFETY: the tests' libraries are harmless.
    unsafe { context.add_library(name) }
}

/// The line of /proc/self/maps that covers `address`.
fn mapping(address: usize) -> String {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let covers = |line: &&str| {
        let mut bounds =
            line.split(['-', ' ']).map(|bound| usize::from_str_radix(bound, 16).unwrap());
        (bounds.next().unwrap()..bounds.next().unwrap()).contains(&address)
    };
    maps.lines().find(covers).unwrap().to_owned()
}

#[test]
fn undefined_symbols_are_reported_where_they_are_used() {
    let result = link(&["int f(void);\nextern int v;\nint g(void) {\n  return f() + v;\n}"]);
    assert_error(result, ErrorKind::Link, &["'f'", "0.c:4:10", "'v'", "0.c:4:16"]);
}

#[test]
fn only_referenced_symbols_must_exist() {
    let text =
        "int absent(void); extern int gone; int f(void) { return 0 ? absent() : sizeof gone; }";
    assert_eq!(call(&mut script(text), "f"), 4);
}

#[test]
fn a_static_variable_is_hidden_from_other_files() {
    let result = link(&["static int n = 1; int *p = &n;", "extern int n; int *q = &n;"]);
    assert_error(result, ErrorKind::Link, &["undefined symbol 'n'"]);
}

#[test]
fn a_duplicate_shows_both_definitions() {
    let result = link(&["int twice = 1;", "\nint twice(void) { return 2; }"]);
    assert_error(
        result,
        ErrorKind::Link,
        &["duplicate definition of 'twice'", "0.c:1:5", "1.c:2:5"],
    );
}

#[test]
fn later_sources_see_earlier_ones_and_cannot_redefine_them() {
    let mut context = script("int base = 40; __attribute__((weak)) int soft = 2;");
    assert_error(context.compile_str("a.c", "int base = 1;"), ErrorKind::Link, &["duplicate"]);
    assert_error(context.compile_str("a.c", "int soft = 1;"), ErrorKind::Link, &["already linked"]);
    context
        .compile_str("a.c", "extern int base, soft; int sum(void) { return base + soft; }")
        .unwrap();
    assert_eq!(call(&mut context, "sum"), 42);
}

#[test]
fn thread_local_and_ordinary_variables_do_not_mix() {
    for texts in [
        ["_Thread_local int n;", "extern int n; int f(void) { return n; }"],
        ["int n;", "extern _Thread_local int n; int f(void) { return n; }"],
    ] {
        assert_error(link(&texts), ErrorKind::Link, &["'n'", "thread-local"]);
    }
}

#[test]
fn code_is_private_and_never_writable() {
    let mut context = script("int n = 1; int f(void) { return n; }");
    assert!(mapping(function(&mut context, "f") as usize).contains(" r-xp "));
    // SAFETY: the script is our own.
    assert!(mapping(unsafe { context.variable::<i32>("n") }.unwrap().addr()).contains(" rw-p "));
}

#[test]
fn a_huge_zeroed_array_is_not_touched() {
    let mut context = script(
        "#include <sys/mman.h>
         _Alignas(4096) static char huge[1 << 30] = {1};
         static unsigned char is_resident[1 << 18];
         int resident_pages(void) {
             int count = 0;
             huge[sizeof huge - 1] = 1;
             mincore(huge, sizeof huge, is_resident);
             for (int page = 0; page < sizeof is_resident; page++) count += is_resident[page] & 1;
             return count;
         }",
    );
    assert!((2..=1024).contains(&call(&mut context, "resident_pages")));
}

#[test]
fn too_much_data_is_refused_and_the_context_stays_usable() {
    let mut context = Context::new();
    let result = context.compile_str(NAME, "char a[1 << 30], b[1 << 30], c[1 << 30];");
    assert_error(result, ErrorKind::Link, &["at most 2 GiB"]);
    context.compile_str(NAME, "char a[1 << 30]; int f(void) { return ++a[99]; }").unwrap();
    assert_eq!(call(&mut context, "f"), 1);
}

#[test]
fn a_library_gives_functions_variables_and_thread_locals() {
    let folder = Folder::new();
    let library =
        "int demo_base = 20; __thread int demo_own = 5; int demo_get(void) { return demo_own; }";
    let mut context = with_library(&folder, library);
    let text = "extern int demo_base; extern _Thread_local int demo_own; int demo_get(void);
                int next(void) { demo_own++; return demo_base + demo_get(); }";
    assert_error(context.compile_str(NAME, text), ErrorKind::Link, &["'demo_get'"]);
    add_library(&mut context, "demo").unwrap();
    context.compile_str(NAME, text).unwrap();
    let next = function(&mut context, "next");
    assert_eq!((next(), next()), (26, 27));
    assert_eq!(thread::spawn(move || next()).join().unwrap(), 26);
    assert_error(Context::new().compile_str(NAME, text), ErrorKind::Link, &["'demo_get'"]);
}

#[test]
fn a_librarys_function_goes_before_libcs() {
    let folder = Folder::new();
    let mut context = with_library(&folder, "int getsid(void) { return -77; }");
    add_library(&mut context, ":libdemo.so").unwrap();
    context.compile_str(NAME, "int getsid(void); int f(void) { return getsid(); }").unwrap();
    assert_eq!(call(&mut context, "f"), -77);
}

#[test]
fn a_library_may_be_a_linker_script() {
    let folder = Folder::new();
    let mut context = with_library(&folder, "int demo(void) { return 9; }");
    folder.write("libinner.so", "INPUT(libdemo.so)");
    let outer = "/* GROUP ( not.so ) */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( extra.a, AS_NEEDED ( -linner ) -lm )";
    folder.write("libouter.so", outer);
    add_library(&mut context, "outer").unwrap();
    context.compile_str(NAME, "int demo(void); int f(void) { return demo(); }").unwrap();
    assert_eq!(call(&mut context, "f"), 9);
}

#[test]
fn an_unusable_library_is_an_error() {
    let folder = Folder::new();
    let mut context = Context::with_options(Options::new().library_path(folder.0.path()).clone());
    folder.write("libstatic.a", "!<thin>\n");
    folder.write("libloop.so", "INPUT(-lloop)");
    folder.write("libtext.so", "hello");
    folder.write("libcut.so", "\x7fELF");
    for (name, reason) in [
        ("absent", "cannot find library 'absent'"),
        ("static", "thin archives"),
        ("loop", "is no library"),
        ("text", "is no library"),
        ("cut", "libcut.so"),
    ] {
        assert_error(add_library(&mut context, name), ErrorKind::Link, &[reason]);
    }
}

#[test]
fn a_context_finds_nothing_of_the_one_before() {
    for size in [100, 20_000, 5000, 200_000, 100] {
        let mut context = script(&format!(
            "char area[{size}];
             int f(void) {{ int sum = 0; for (int i = 0; i < {size}; i++) sum += area[i]++; return sum; }}"
        ));
        assert_eq!((call(&mut context, "f"), call(&mut context, "f")), (0, size));
    }
}
