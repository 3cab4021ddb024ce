//! `hotc run --watch`: the program has the main thread, and a second one reloads it.

mod crashes;
mod process;

use std::convert::Infallible;
use std::ffi::{OsString, c_int};
use std::time::{Duration, Instant};

use hotc::{Context, Error, ErrorKind, Reload, Source, Watcher};

use crate::{Failure, crash, show, write_error};
use process::Process;

/// How often to look whether the program's last thread has ended.
const GLANCE: Duration = Duration::from_millis(200);
/// A save that comes sooner after the offer of a restart is a double save, and no answer.
const READING_TIME: Duration = Duration::from_millis(800);

struct Session {
    context: &'static mut Context,
    watcher: Watcher,
    process: Process,
    color: Option<bool>,
    /// Why the last save has not been applied, and when a restart was offered for that.
    obstacle: Option<(Error, Instant)>,
}

/// Builds the program, over as many saves as that takes, and runs it.
pub fn run(
    context: &'static mut Context,
    sources: &[Source],
    arguments: &[OsString],
    color: Option<bool>,
) -> Result<c_int, Failure> {
    let process = Process::as_it_is()?;
    let warnings = loop {
        let error = match context.compile(sources) {
            Ok(warnings) => break warnings,
            Err(error) => error,
        };
        let mut watcher = Watcher::new(context)?;
        show(error.diagnostics(), color);
        write_error("hotc: the program starts after the next good save");
        watcher.wait(context, Duration::MAX).transpose()?;
    };
    show(&warnings, color);
    crash::report(color);
    let watcher = Watcher::new(context)?;
    // SAFETY: the user asked for this program to run, and the context is never dropped.
    let main = unsafe { context.main(arguments)? };
    let session = Session { context, watcher, process, color, obstacle: None };
    let reloader = process::spawn_without_signals(move || match session.run() {})?;
    crashes::supervise(reloader, color);
    crate::clear_float_exceptions();
    Ok(main.run())
}

impl Session {
    fn run(mut self) -> Infallible {
        loop {
            while !self.watcher.is_ready(GLANCE) {
                process::exit_if_deserted();
            }
            // A later crash may be the new code's own.
            let crashes = crashes::count();
            match self.watcher.poll(self.context) {
                Some(Ok(report)) => {
                    self.succeed(&report);
                    crashes::resume(crashes);
                }
                Some(Err(error)) => self.fail(error),
                None => {}
            }
        }
    }

    fn succeed(&mut self, report: &Reload) {
        self.obstacle = None;
        show(&report.warnings, self.color);
        write_error(&format!("hotc: {report}"));
    }

    fn fail(&mut self, error: Error) {
        let earlier = self.obstacle.take();
        let has_point = self.context.has_reload_point();
        let outlook = match error.kind() {
            ErrorKind::Busy if has_point => "this edit waits for the next hotc_reload_point()",
            ErrorKind::Busy => "this edit needs a hotc_reload_point(), and the program has none",
            ErrorKind::Refused => "the running program cannot take this edit",
            _ => return show(error.diagnostics(), self.color),
        };
        let offered_at =
            earlier.as_ref().map(|&(_, time)| time).filter(|_| self.watcher.is_repeat());
        let is_waiting = error.kind() == ErrorKind::Busy && has_point;
        let is_known = is_waiting && earlier.as_ref().is_some_and(|(known, _)| *known == error);
        if offered_at.is_some_and(|time| time.elapsed() >= READING_TIME) {
            write_error("hotc: restarting");
            write_error(&format!("hotc: error: cannot restart: {}", self.process.restart()));
        } else if !is_known {
            show(error.diagnostics(), self.color);
            write_error(&format!("hotc: {outlook}"));
            write_error("hotc: to restart it, which loses its state, save again with no change");
        }
        if is_waiting {
            self.watcher.retry();
        }
        let known_since = earlier.filter(|_| is_known).map(|(_, time)| time);
        self.obstacle = Some((error, offered_at.or(known_since).unwrap_or_else(Instant::now)));
    }
}
