//! What `hotc run` shows and does when a script crashes.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

const HEADERS: &str = "#include <assert.h>\n#include <pthread.h>\n#include <setjmp.h>\n\
    #include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
    #include <unistd.h>\nint *null, zero;\n#line 1\n";

/// The status and standard error.
fn run(text: &str) -> (ExitStatus, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), format!("{HEADERS}{text}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hotc"));
    let output = command.args(["run", "a.c"]).current_dir(&folder).output().unwrap();
    (output.status, String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_crash(text: &str, signal: i32, parts: &[&str]) {
    let (status, errors) = run(text);
    assert_eq!(status.signal(), Some(signal), "{text}\n{errors}");
    let mut rest = &*errors;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{errors}")).1;
    }
}

#[test]
fn a_crash_shows_a_backtrace_and_keeps_its_signal() {
    let cases = [
        ("return *null", libc::SIGSEGV, "null pointer dereference"),
        ("return 1 / zero", libc::SIGFPE, "division by zero"),
        ("abort()", libc::SIGABRT, "aborted"),
        ("assert(zero)", libc::SIGABRT, "Assertion `zero' failed"),
        ("__builtin_trap()", libc::SIGILL, "trap"),
        ("return inner() + 1", libc::SIGSEGV, "stack overflow"),
        ("return printf(\"%s.\", (char *)1)", libc::SIGSEGV, "null pointer dereference"),
        ("char *p = malloc(5000); malloc(1); free(p); free(p)", libc::SIGABRT, "aborted"),
    ];
    for (statement, signal, message) in cases {
        let inner =
            format!("__attribute__((noinline)) int inner(void) {{ {statement}; return 0; }}");
        let text = format!("{inner}\nint main(void) {{ return inner() + 1; }}");
        assert_crash(&text, signal, &[message, "in inner at a.c:1", "in main at a.c:2"]);
        let text = format!(
            "{inner}\nvoid *work(void *p) {{ return (char *)p + inner(); }}
             int main(void) {{ pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }}"
        );
        assert_crash(&text, signal, &[message, "in inner at a.c:1", "in work at a.c:2"]);
    }
}

#[test]
fn a_backtrace_passes_through_a_library_and_shows_exit_handlers() {
    let text = "int compare(const void *a, const void *b) { return *null; }
        void last(void) { int all[2] = {0}; qsort(all, 2, 4, compare); }
        int main(void) { atexit(last); exit(0); }";
    let calls = ["in compare at a.c:1", "in last at a.c:2", "in main at a.c:3"];
    assert_crash(text, libc::SIGSEGV, &calls);
}

#[test]
fn a_programs_own_handlers_work() {
    let (status, errors) = run("sigjmp_buf home; int caught;
        void handle(int signal) { caught++; siglongjmp(home, 1); }
        int main(void) {
            signal(SIGSEGV, handle), signal(SIGABRT, handle);
            if (!sigsetjmp(home, 1)) *null = 1;
            if (!sigsetjmp(home, 1)) abort();
            return caught;
        }");
    assert_eq!((status.code(), &*errors), (Some(2), ""));
}

#[test]
fn a_signal_that_is_sent_is_no_crash() {
    let (status, errors) = run("int main(void) { raise(SIGSEGV); }");
    assert_eq!((status.signal(), &*errors), (Some(libc::SIGSEGV), ""));
}
