//! The command line, and the process that a script finds itself in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

/// A temporary folder in which shell commands can use `hotc`.
struct Shell(tempfile::TempDir);

impl Shell {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self(folder)
    }

    /// The output of `command`, then its exit status in brackets.
    fn run(&self, command: &str) -> String {
        shell(self.0.path(), &format!("{command}; printf '[%s]' $?"))
    }

    #[track_caller]
    fn assert_fails(&self, command: &str, message: &str) {
        let output = self.run(&format!("{command} >/dev/null"));
        assert!(output.contains(message) && output.ends_with("[1]"), "{command}:\n{output}");
    }
}

/// Standard output and standard error, as a terminal would show them.
fn shell(folder: &Path, command: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_hotc")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("exec 2>&1; {command}")).env("PATH", path).current_dir(folder);
    String::from_utf8_lossy(&shell.output().unwrap().stdout).into_owned()
}

/// Checks that the program prints `expected`, and does the same when gcc has compiled it.
#[track_caller]
fn assert_as_compiled(text: &str, expected: &str) {
    let shell = Shell::with(&[("a.c", text)]);
    assert_eq!(shell.run("hotc a.c"), expected);
    assert_eq!(shell.run("gcc -w a.c && ./a.out"), expected);
}

const ECHO: &str = r#"#!/usr/bin/env -S hotc -DGREETING=1
    #include <stdio.h>
    int main(int argc, char **argv) {
        while (*argv) printf("<%s>", *argv++);
        return argc;
    }"#;

#[test]
fn the_manuals_examples_print_what_it_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = ["README.md", "docs/cli.md", "docs/language.md"];
    let manual = pages.map(|page| fs::read_to_string(root.join(page)).unwrap()).concat();
    let blocks = manual.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
        let output = shell(&root, command);
        assert!(output.lines().map(str::trim_end).eq(expected.lines()), "{command}:\n{output}");
    }
}

#[test]
fn arguments_reach_the_program() {
    let shell = Shell::with(&[("echo.c", ECHO), ("empty.c", "")]);
    assert_eq!(shell.run("hotc run echo.c empty.c -w -- -w '' 'a b'"), "<echo.c><-w><><a b>[4]");
    assert_eq!(shell.run("hotc -w echo.c -E -- run"), "<echo.c><-E><--><run>[4]");
    assert_eq!(shell.run("./echo.c --help"), "<./echo.c><--help>[2]");
    assert_eq!(shell.run("hotc - x < echo.c"), "<-><x>[2]");
    assert_eq!(shell.run(r#"hotc echo.c "$(printf '\377')""#), "<echo.c><\u{fffd}>[2]");
}

#[test]
fn the_environment_and_standard_input_reach_the_program() {
    let text = r#"#include <stdio.h>
        #include <stdlib.h>
        extern char **environ;
        int main(int argc, char **argv, char **envp) {
            printf("%s %d %c", getenv("COLOUR"), envp == environ, getchar());
        }"#;
    assert_eq!(Shell::with(&[("a.c", text)]).run("echo z | COLOUR=red hotc a.c"), "red 1 z[0]");
}

#[test]
fn exit_runs_handlers_then_destructors_and_flushes() {
    let text = r#"#include <stdio.h>
        #include <stdlib.h>
        #define SAY(name, ...) __attribute__((__VA_ARGS__)) static void name(void) { printf(#name " "); }
        SAY(c3, constructor) SAY(c4, constructor) SAY(c2, constructor(300)) SAY(c1, constructor(200))
        SAY(d2, destructor) SAY(d1, destructor) SAY(d3, destructor(300)) SAY(d4, destructor(200))
        SAY(a1, used) SAY(a2, used)
        static void with_status(int status, void *text) { printf("%s%d ", (char *)text, status); }
        int main(void) { atexit(a2); on_exit(with_status, "status"); atexit(a1); LEAVE; }"#;
    for leave in ["return 3", "exit(3)"] {
        assert_as_compiled(
            &text.replace("LEAVE", leave),
            "c1 c2 c3 c4 a1 status3 a2 d1 d2 d3 d4 [3]",
        );
    }
}

#[test]
fn signals_errno_and_threads_are_as_in_a_compiled_program() {
    let text = r#"#include <dirent.h>
        #include <errno.h>
        #include <signal.h>
        #include <stdio.h>
        int main(void) {
            int error = errno, changed = 0, entries = 0;
            struct sigaction action;
            stack_t stack;
            for (int *signal = (int[]){SIGPIPE, SIGSEGV, SIGBUS, 0}; *signal; signal++)
                changed += sigaction(*signal, 0, &action) || action.sa_handler != SIG_DFL;
            sigaltstack(0, &stack);
            for (DIR *tasks = opendir("/proc/self/task"); readdir(tasks);) entries++;
            printf("%d %d %d %d", error, changed, stack.ss_flags == SS_DISABLE, entries - 2);
        }"#;
    assert_as_compiled(text, "0 0 1 1[0]");
}

#[test]
fn the_main_thread_has_its_whole_stack_and_may_leave_early() {
    let text = r#"#include <pthread.h>
        #include <stdio.h>
        static int dive(int depth) { volatile char pad[1000]; pad[0] = 1; return depth ? dive(depth - 1) + pad[0] : 0; }
        static void *wait_for(void *thread) { pthread_join((pthread_t)thread, 0); printf(" last"); return 0; }
        int main(void) {
            pthread_t other;
            printf("%d", dive(6000));
            pthread_create(&other, 0, wait_for, (void *)pthread_self());
            pthread_exit(0);
        }"#;
    assert_as_compiled(text, "6000 last[0]");
}

#[test]
fn libcs_messages_name_the_script() {
    let shell =
        Shell::with(&[("tools/a.c", "#include <err.h>\nint main(void) { errx(2, \"no\"); }")]);
    assert_eq!(shell.run("hotc tools/a.c"), "a.c: no\n[2]");
}

#[test]
fn preprocessor_flags_work_attached_or_apart() {
    let shell = Shell::with(&[
        ("own/a.h", "#define A 1"),
        ("system/b.h", "#define B 2"),
        ("first.h", "#define C 4"),
        (
            "a.c",
            "#include <a.h>\n#include <b.h>\n#ifndef GONE\nint main(void) { return A + B + C + D(8) + _REENTRANT * 16; }\n#endif",
        ),
    ]);
    let apart = "-I own -isystem system -include first.h -D 'D(x)=x' -D GONE -U GONE -pthread";
    assert_eq!(shell.run(&format!("hotc run a.c {apart}")), "[31]");
    let attached = "-Iown -isystemsystem -includefirst.h '-DD(x)=x' -DGONE -UGONE -pthread";
    assert_eq!(shell.run(&format!("hotc {attached} a.c")), "[31]");
}

#[test]
fn language_flags_set_their_macros() {
    let shell = Shell::with(&[("a.c", "<__STDC_VERSION__ __STRICT_ANSI__ __SSSE3__>")]);
    let expand = |flags| shell.run(&format!("hotc -E a.c {flags} | grep '^<'"));
    assert_eq!(expand("-std=c99"), "<199901L 1 __SSSE3__>\n[0]");
    assert_eq!(expand("-std=gnu17 -msse4.1"), "<201710L __STRICT_ANSI__ 1>\n[0]");
    assert_eq!(expand("-std=c11 -msse4.1 -mno-sse3"), "<201112L 1 __SSSE3__>\n[0]");
    assert_eq!(expand("-std=c2x -march=native"), "<202311L 1 1>\n[0]");
}

#[test]
fn warning_flags_set_the_level() {
    let shell = Shell::with(&[("a.c", "int main(void) { return abs(-5); }")]);
    let name = "implicit-function-declaration";
    shell.assert_fails("hotc a.c", "error: ");
    shell.assert_fails("hotc -fpermissive -Werror a.c", "error: ");
    shell.assert_fails(&format!("hotc -fpermissive -Werror={name} a.c"), "error: ");
    for flags in ["-fpermissive -Wall".to_owned(), format!("-Wno-error={name}")] {
        let output = shell.run(&format!("hotc {flags} a.c"));
        assert!(output.starts_with("warning: ") && output.ends_with("[5]"), "{output}");
    }
    assert_eq!(shell.run("hotc -fpermissive -w a.c"), "[5]");
    assert_eq!(shell.run(&format!("hotc -Wno-{name} a.c")), "[5]");
}

#[test]
fn libraries_load_by_name_or_by_path() {
    let shell = Shell::with(&[
        ("lib/demo.c", "int demo(void) { return 9; }"),
        ("a.c", "int demo(void); int main(void) { return demo(); }"),
    ]);
    assert_eq!(shell.run("gcc -shared -fPIC -o lib/libdemo.so lib/demo.c"), "[0]");
    assert_eq!(shell.run("hotc run a.c -ldemo -Llib -lm -lpthread -ldl"), "[9]");
    assert_eq!(shell.run("cd lib; hotc run libdemo.so ../a.c"), "[9]");
    shell.assert_fails("hotc run a.c -ldemo", "cannot find library 'demo'");
}

#[test]
fn check_and_emit_neither_link_nor_run() {
    let shell = Shell::with(&[
        ("a.c", "int absent(void); int main(void) { return absent(); }"),
        ("b.c", "int n = ;"),
    ]);
    assert_eq!(shell.run("hotc check a.c a.c"), "[0]");
    shell.assert_fails("hotc check a.c b.c", "b.c:1:9");
    for flags in ["-E", "--emit ir", "--emit=asm"] {
        let output = shell.run(&format!("hotc {flags} a.c"));
        assert!(output.contains("main") && output.contains("absent") && output.ends_with("[0]"));
    }
}

#[test]
fn colour_is_only_for_terminals_or_on_request() {
    let shell = Shell::with(&[("a.c", "int n = ;")]);
    assert!(!shell.run("hotc a.c").contains('\x1b'));
    assert!(shell.run("hotc -fdiagnostics-color=always a.c").contains('\x1b'));
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let text = "#define MAX_ENTITIES 64
                struct hero { int health; } hero;
                int f(void) { return MAX_ENTTIES + hero.helth; }";
    let shell = Shell::with(&[("a.c", text)]);
    shell.assert_fails("hotc check a.c", "did you mean 'MAX_ENTITIES'?");
    shell.assert_fails("hotc check a.c", "did you mean 'health'?");
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let shell = Shell::with(&[("a.c", "int n;")]);
    for (arguments, message) in [
        ("", "no source file"),
        ("run a.c", "no function named 'main'"),
        ("missing.c", "missing.c"),
        ("run a.c -I", "'-I' needs a value"),
        ("run a.c -funroll-loops", "unknown flag '-funroll-loops'"),
        ("run a.c -Wl,-z,now", "unknown flag"),
        ("run a.c -mavx512f", "unknown flag"),
        ("run a.c -gstabs", "use -g"),
        ("run a.c -std=c++17", "not 'c++17'"),
        ("run a.c --emit llvm", "not 'llvm'"),
        ("run a.c b.o", "cannot read library 'b.o'"),
        ("check --watch a.c", "for a program that runs"),
        ("run --watch -", "cannot watch standard input"),
        ("check a.c -- x", "for a program that runs"),
    ] {
        shell.assert_fails(&format!("hotc {arguments}"), message);
    }
    assert!(shell.run("hotc -E a.c >/dev/full").contains("cannot write"));
}

#[test]
fn help_and_version_go_to_standard_output() {
    let shell = Shell::with(&[]);
    assert!(shell.run("hotc run --help 2>/dev/null").contains("Usage:"));
    assert_eq!(
        shell.run("hotc --version 2>/dev/null"),
        format!("hotc {}\n[0]", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn a_source_may_outgrow_the_start_up_heap() {
    let text = format!("int a = 4; /*{}*/ int main(void) {{ return a; }}", " ".repeat(15 << 20));
    let shell = Shell::with(&[("a.c", &text)]);
    assert_eq!(shell.run("(cat a.c; sed 's/ a\\| main/&2/g' a.c) | hotc -"), "[4]");
    assert_eq!(shell.run(&format!("hotc check {}", "a.c ".repeat(10))), "[0]");
}

#[test]
fn object_files_and_archives_are_linked() {
    let shell = Shell::with(&[
        (
            "main.c",
            "int greet(void); const char *name = \"you\"; int main(void) { return greet(); }",
        ),
        (
            "greet.c",
            "#include <stdio.h>\nextern char *name; int greet(void) { return fputs(name, stderr) < 0; }",
        ),
    ]);
    assert_eq!(shell.run("gcc -c -O2 greet.c && ar rc libgreet.a greet.o"), "[0]");
    for inputs in ["greet.o", "libgreet.a", "-L. -lgreet"] {
        assert_eq!(shell.run(&format!("hotc run main.c {inputs}")), "you[0]");
    }
}

#[test]
fn iso_c_needs_no_installed_headers() {
    let text =
        "#include <math.h>\n#include <stdio.h>\nint main(void) { printf(\"%g\", cbrt(27)); }";
    let shell = Shell::with(&[("a.c", text), ("b.c", "#include <unistd.h>")]);
    assert_eq!(shell.run("hotc -nostdinc a.c"), "3[0]");
    assert_eq!(shell.run("hotc -nostdinc -E a.c | grep -c /usr/include"), "0\n[1]");
    shell.assert_fails("hotc -nostdinc b.c", "hotc's own are ISO C's");
}

#[test]
fn the_floating_point_flags_start_clear() {
    let text =
        "#include <fenv.h>\ndouble x = 2.7; int main(void) { return fetestexcept(FE_ALL_EXCEPT); }";
    assert_eq!(Shell::with(&[("a.c", text)]).run("hotc a.c"), "[0]");
}

/// Where the ABI says nothing, gcc's way is the convention.
#[test]
fn odd_aggregates_travel_as_they_do_in_gcc() {
    let text = r#"
        #define PACKED __attribute__((packed))
        #define CASES(X) \
            X(a, x[1].i, struct { struct PACKED { int i; char c; } x[2]; }) \
            X(b, x[2].f, struct { struct PACKED { float f; char c; } x[3]; }) \
            X(c, f, struct { float f; int z[0]; }) \
            X(d, g, struct { float f; char z[0]; float g; }) \
            X(e, d, struct { double d; int z[0]; }) \
            X(f, in.f, struct { float first; struct { float f; int z[0]; } in; }) \
            X(g, c, struct PACKED { char c; int z[0]; }) \
            X(h, f, struct { float f; int z[]; }) \
            X(i, f, union { float f; int : 0; })
        #define DECLARE(name, field, ...) typedef __VA_ARGS__ name##_t; name##_t name(name##_t, int);
        CASES(DECLARE)
        #ifdef CALLEE
        #define DEFINE(name, field, ...) name##_t name(name##_t x, int n) { x.field += n; return x; }
        CASES(DEFINE)
        #else
        #define CALL(name, field, ...) __builtin_printf("%d", (int)name((name##_t){.field = 3}, 4).field);
        int main(void) { CASES(CALL) }
        #endif"#;
    let command =
        "gcc -w -Wno-psabi -O -shared -fPIC -DCALLEE a.c -o liba.so && hotc run a.c liba.so";
    assert_eq!(Shell::with(&[("a.c", text)]).run(command), "777777777[0]");
}
