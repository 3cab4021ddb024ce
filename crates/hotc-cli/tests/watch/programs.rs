//! Small programs that answer each line of their input.

use std::os::unix::process::ExitStatusExt;

use super::Session;

const COUNTER: &str = r#"#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct { int count; } state;
int *nowhere;
void answer(const char *line) {
    printf("count %d: %s", state.count += 1, line);
}
void on_signal(int signal) { puts("caught"); }
int main(int argc, char **argv) {
    setvbuf(stdout, 0, _IOLBF, 0);
    signal(SIGINT, on_signal);
    printf("started with %s\n", argv[argc - 1]);
    for (char line[80]; fgets(line, sizeof line, stdin);) {
        answer(line);
    }
    return 7;
}
"#;

const NEW_FIELD: (&str, &str) = ("{ int count; }", "{ long first; int count; }");

fn counter(has_point: bool) -> Session {
    let text = match has_point {
        true => {
            let text = COUNTER.replace("  answer(line);", "  hotc_reload_point(); answer(line);");
            text.replace("<unistd.h>", "<hotc/reload.h>")
        }
        false => COUNTER.to_owned(),
    };
    let mut session = Session::start(&text, &["--", "argument"]);
    session.expect("started with argument");
    session.ask("count 1");
    session
}

impl Session {
    #[track_caller]
    fn ask(&mut self, answer: &str) {
        self.type_line("question");
        self.expect(&format!("{answer}: question"));
    }
}

#[test]
fn an_unmodified_program_keeps_its_input_signals_and_status() {
    let mut session = counter(false);
    session.edit(&[("+= 1,", "+= 10,")]);
    session.expect("hotc: reloaded a.c");
    session.expect("replaced: answer");
    session.ask("count 11");

    session.edit(&[("+= 10,", "+= ,")]);
    session.expect("a.c:8:");
    session.ask("count 21");
    session.signal(libc::SIGINT);
    session.expect("caught");
    assert_eq!(session.finish().code(), Some(7));
}

#[test]
fn a_blocked_signal_stays_pending() {
    let mut session = Session::start(
        r#"#include <signal.h>
        #include <stdio.h>
        int main(void) {
            sigset_t set; int signal;
            sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, 0);
            fputs("blocked\n", stderr), getchar(), sigwait(&set, &signal);
            return signal;
        }"#,
        &[],
    );
    session.expect("blocked");
    session.signal(libc::SIGUSR1);
    assert_eq!(session.finish().code(), Some(libc::SIGUSR1));
}

#[test]
fn the_process_ends_with_the_programs_last_thread() {
    let text = r#"#include <pthread.h>
        #include <stdio.h>
        void *work(void *unused) { getchar(); puts("done"); return 0; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_exit(0); }"#;
    let mut session = Session::start(text, &[]);
    session.type_line("");
    session.expect("done");
    assert!(session.finish().success());
}

#[test]
fn a_program_that_does_not_build_starts_when_it_does() {
    let mut session = Session::start("int main(void) { return three; }", &[]);
    session.expect("starts after the next good save");
    session.edit(&[("int main", "extern int three; int main")]);
    session.expect("undefined symbol 'three'");
    session.edit(&[("extern int three", "int three = 3")]);
    assert_eq!(session.finish().code(), Some(3));
}

#[test]
fn data_moves_at_the_next_reload_point() {
    let mut session = counter(true);
    session.edit(&[NEW_FIELD, ("count %d", "moved %d")]);
    session.expect("waits for the next hotc_reload_point()");
    let mut count = 1;
    // A point that comes between two attempts is missed.
    while !session.transcript.contains("moved ") || count == 1 {
        count += 1;
        session.ask(&count.to_string());
    }
}

#[test]
fn with_no_reload_point_it_offers_a_restart() {
    let mut session = counter(false);
    session.edit(&[NEW_FIELD]);
    session.expect("needs a hotc_reload_point(), and the program has none");
    session.expect("save again with no change");
    session.ask("count 2");
    session.edit(&[]);
    session.expect("hotc: restarting");
    session.expect("started with argument");
    session.ask("count 1");
    session.signal(libc::SIGINT);
    session.expect("caught");
    assert_eq!(session.finish().code(), Some(7));
}

#[test]
fn a_refused_edit_offers_a_restart_too() {
    let text = r#"#include <hotc/reload.h>
        #include <stdio.h>
        #include <unistd.h>
        struct { int count; } state;
        int main(void) {
            fprintf(stderr, "size %zu\n", sizeof state);
            for (;; state.count++) hotc_reload_point(), usleep(1000);
        }"#;
    let mut session = Session::start(text, &[]);
    session.expect("size 4");
    session.edit(&[NEW_FIELD]);
    session.expect("hotc: the running program cannot take this edit");
    session.expect("save again");
    // A save that follows the offer at once is no answer, and gets the offer again.
    session.edit(&[]);
    while session.expect("hotc: ") != "restarting" {
        session.expect("save again");
        session.edit(&[]);
    }
    session.expect("size 16");
}

#[test]
fn a_crashed_program_goes_on_after_the_fix() {
    for has_point in [true, false] {
        let mut session = counter(has_point);
        session.edit(&[("+= 1,", "+= *nowhere,")]);
        session.expect("reloaded");
        session.type_line("fatal");
        session.expect("null pointer dereference");
        session.expect("in answer at a.c:8");
        session.expect("in main at a.c:16");
        session.expect("goes on after the next good save");
        session.edit(&[("*nowhere,", ",")]);
        session.expect("error:");
        session.edit(&[("+= ,", "+= 10,")]);
        match has_point {
            true => _ = session.expect("count 11: fatal"),
            false => session.ask("count 11"),
        }
        assert_eq!(session.transcript.matches("started").count(), if has_point { 1 } else { 2 });
        session.signal(libc::SIGINT);
        session.expect("caught");
    }
}

#[test]
fn a_crashed_program_can_be_interrupted() {
    let mut session = counter(false);
    session.edit(&[("    printf(\"count", "    abort(), printf(\"count")]);
    session.expect("reloaded");
    session.type_line("fatal");
    session.expect("goes on after the next good save");
    session.signal(libc::SIGINT);
    assert_eq!(session.finish().signal(), Some(libc::SIGINT));
}
