//! What concerns a whole process: its signal handlers, its death, and its memory.

use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{env, fs, ptr, thread};

use hotc::{Cause, Context, Error, guard};

use super::{NAME, call, function, script};

/// Runs the calling test again in a process of its own, where it does `work` and exits.
fn alone(work: impl FnOnce()) -> Output {
    const VARIABLE: &str = "HOTC_TEST_ALONE";
    if env::var_os(VARIABLE).is_some() {
        // SAFETY: the limit is only read.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
        // SAFETY: this only ends a process that hangs.
        unsafe { libc::alarm(600) };
        work();
        std::process::exit(0);
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
    command.env(VARIABLE, "1").output().unwrap()
}

#[track_caller]
pub fn passes_alone(work: impl FnOnce()) {
    let Output { status, stdout, stderr } = alone(|| {
        work();
        println!("finished");
    });
    let is_finished = String::from_utf8_lossy(&stdout).contains("finished");
    assert!(status.success() && is_finished, "{status}\n{}", String::from_utf8_lossy(&stderr));
}

/// In bytes.
pub fn resident_memory() -> usize {
    let statm = fs::read_to_string("/proc/self/statm").unwrap();
    statm.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096
}

fn handlers() -> Vec<usize> {
    let handler = |signal| {
        // SAFETY: zeros are an action, and the call only writes to it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            action.sa_sigaction
        }
    };
    (1..32).map(handler).collect()
}

extern "C" fn crash_in_host() -> i32 {
    // SAFETY: the read faults, which is what the tests want.
    unsafe { libc::strlen(black_box(ptr::without_provenance(8))) as i32 + 1 }
}

fn call_host_under_guard(host: extern "C" fn() -> i32) {
    let mut context = Context::new();
    context.define_function("host", host);
    context.compile_str(NAME, "int host(void); int run(void) { return host(); }").unwrap();
    guard(|| call(&mut context, "run")).ok();
}

#[test]
fn no_handler_is_installed_until_it_is_asked_for() {
    passes_alone(|| {
        let before = handlers();
        let mut context = script("int f(void) { return 1; }");
        context.reload_str(NAME, "int f(void) { return 2; }").unwrap();
        assert_eq!((call(&mut context, "f"), handlers()), (2, before.clone()));
        guard(|| {}).unwrap();
        assert_ne!(handlers(), before);
    });
}

#[test]
fn the_hosts_crash_kills_the_process() {
    assert_eq!(alone(|| call_host_under_guard(crash_in_host)).status.signal(), Some(libc::SIGSEGV));
}

#[test]
fn the_hosts_crash_reaches_its_handler() {
    extern "C" fn handler(_: i32) {
        // SAFETY: this may be called anywhere.
        unsafe { libc::_exit(42) }
    }
    let output = alone(|| {
        // SAFETY: the handler is safe to run.
        unsafe { libc::signal(libc::SIGSEGV, handler as *const () as usize) };
        call_host_under_guard(crash_in_host);
    });
    assert_eq!(output.status.code(), Some(42));
}

#[test]
fn the_hosts_stack_overflow_reaches_rusts_handler() {
    extern "C" fn recurse() -> i32 {
        black_box(recurse as extern "C" fn() -> i32)() + black_box([1; 100])[0]
    }
    let output = alone(|| call_host_under_guard(recurse));
    assert!(String::from_utf8_lossy(&output.stderr).contains("has overflowed its stack"));
}

#[test]
fn a_crash_in_a_function_that_locks_is_not_recovered_from() {
    let output = alone(|| {
        let text =
            "int printf(const char *, ...); int run(void) { return printf(\"%n\", (int *)0); }";
        guard(|| call(&mut script(text), "run")).ok();
    });
    assert_eq!(output.status.signal(), Some(libc::SIGSEGV));
}

#[test]
fn an_exit_from_the_scripts_signal_handler_ends_the_call() {
    let cases = [
        "signal(11, leave); return *null",
        "signal(11, leave); return strlen((char *)null)",
        "signal(14, leave); raise(14); for (;;)",
    ];
    passes_alone(|| {
        for body in cases {
            let mut context = script(&format!(
                "void *signal(int, void (*)(int)), _exit(int); int *null, raise(int);
                 unsigned long strlen(const char *);
                 void leave(int number) {{ _exit(9); }} int run(void) {{ {body}; }}"
            ));
            let error = guard(|| call(&mut context, "run")).unwrap_err();
            assert_eq!(error.fault().unwrap().cause, Cause::Exit(9));
        }
    });
}

#[test]
fn a_crash_outside_a_guard_kills_the_process() {
    let output = alone(|| {
        guard(|| {}).unwrap();
        call(&mut script("int zero; int run(void) { return 1 / zero; }"), "run");
    });
    assert_eq!(output.status.signal(), Some(libc::SIGFPE));
}

#[test]
fn ten_thousand_reloads_leave_memory_flat() {
    passes_alone(|| {
        // Every tenth edit is more than a patch.
        let version = |n: i32| {
            let whole = n / 10;
            format!(
                "int count; const int step = {whole};
                 int f(void) {{ count++; return {n} + sizeof \"text\" + *\"{}\"; }}",
                n % 2
            )
        };
        let mut context = script(&version(0));
        let f = function(&mut context, "f");
        let mut settled = 0;
        for n in 1..=10_000 {
            context.reload_str(NAME, &version(n)).unwrap();
            assert_eq!(f(), n + 5 + 48 + n % 2);
            if n == 500 {
                settled = resident_memory();
            }
        }
        let growth = resident_memory().saturating_sub(settled);
        assert!(growth < 256 << 10, "{growth} bytes more");
    });
}

/// A supervised program, whose `main` runs on a thread of its own.
struct Supervised {
    context: Context,
    crashes: Receiver<Error>,
    fixes: Sender<()>,
    main: thread::JoinHandle<i32>,
}

impl Supervised {
    fn start(text: &str) -> Self {
        let ((report, crashes), (fixes, fixed)) = (channel(), channel());
        let fixed = Mutex::new(fixed);
        hotc::supervise(move |error| {
            report.send(error.clone()).unwrap();
            fixed.lock().unwrap().recv().unwrap();
        });
        let mut context = script(text);
        // SAFETY: the context is kept until `main` has returned.
        let main = unsafe { context.main(["game", "level"]) }.unwrap();
        Self { context, crashes, fixes, main: thread::spawn(|| main.run()) }
    }

    fn fix(&mut self, cause: Cause, text: &str) {
        assert_eq!(self.crashes.recv().unwrap().fault().unwrap().cause, cause);
        self.context.reload_str(NAME, text).unwrap();
        self.fixes.send(()).unwrap();
    }

    fn status(self) -> i32 {
        self.main.join().unwrap()
    }
}

#[test]
fn a_crashed_program_goes_on_from_its_reload_point() {
    let version = |mistake: &str| {
        format!(
            "#include <hotc/reload.h>
             int starts, *null; void abort(void);
             char text[99]; int sprintf(char *, const char *, ...);
             int deep(int n) {{ return sprintf(text, \"%d\", n) + deep(n) + 1; }}
             int update(int frame) {{ if (frame == 3) {mistake}; return frame < 9; }}
             int play(void) {{
                 int frame = 0;
                 while (update(frame)) frame++, hotc_reload_point();
                 return frame;
             }}
             int main(void) {{ starts++; return 100 * starts + play(); }}"
        )
    };
    passes_alone(|| {
        let mut game = Supervised::start(&version("*null = 1"));
        game.fix(Cause::NullPointer, &version("abort()"));
        game.fix(Cause::Abort, &version("deep(0)"));
        game.fix(Cause::StackOverflow, &version(""));
        assert_eq!(game.status(), 109);
    });
}

#[test]
fn a_point_in_an_earlier_call_does_not_count() {
    let version = |divisor: &str| {
        format!(
            "#include <hotc/reload.h>
             int starts, frames, sum;
             int update(void) {{ return 6 / ({divisor}); }}
             void frame(void) {{ sum += update(); frames++; hotc_reload_point(); }}
             int main(int count, char **arguments) {{
                 for (starts++; frames < 5;) frame();
                 return 1000 * starts + arguments[count - 1][0];
             }}"
        )
    };
    passes_alone(|| {
        let mut game = Supervised::start(&version("frames - 2"));
        game.fix(Cause::Division, &version("1"));
        assert_eq!(game.status(), 2000 + i32::from(b'l'));
    });
}

#[test]
fn a_fix_in_main_starts_it_again() {
    let version = |result: &str| {
        format!(
            "#include <hotc/reload.h>
             int starts, *null; int main(void) {{ starts++; hotc_reload_point(); return {result}; }}"
        )
    };
    passes_alone(|| {
        let mut game = Supervised::start(&version("*null"));
        game.fix(Cause::NullPointer, &version("starts"));
        assert_eq!(game.status(), 2);
    });
}

#[test]
fn a_crashed_thread_starts_again_and_a_callback_returns_zero() {
    let version = |in_thread: &str, in_callback: &str| {
        format!(
            "#include <pthread.h>
             #include <stdlib.h>
             int *null;
             int compare(const void *a, const void *b) {{ return {in_callback}; }}
             void *work(void *argument) {{ return (char *)argument + {in_thread}; }}
             int main(void) {{
                 pthread_t thread; void *result; int key = 0;
                 pthread_create(&thread, 0, work, (void *)40);
                 pthread_join(thread, &result);
                 return (long)result + (bsearch(&key, &key, 1, 4, compare) != 0);
             }}"
        )
    };
    passes_alone(|| {
        let mut game = Supervised::start(&version("*null", "*null"));
        game.fix(Cause::NullPointer, &version("1", "*null"));
        game.fix(Cause::NullPointer, &version("1", "1"));
        assert_eq!(game.status(), 42);
    });
}

#[test]
fn the_fix_for_a_crash_may_move_data() {
    let version = |fields: &str, divisor: &str| {
        format!(
            "#include <hotc/reload.h>
             struct {{ {fields} }} state;
             int update(void) {{ state.frame++; return 8 / ({divisor}) && state.frame < 7; }}
             int get(void) {{ return state.frame; }}
             int main(void) {{ while (update()) hotc_reload_point(); return get(); }}"
        )
    };
    passes_alone(|| {
        let mut game = Supervised::start(&version("int frame;", "state.frame - 3"));
        game.fix(Cause::Division, &version("long added; int frame;", "1"));
        assert_eq!(game.status(), 7);
    });
}
