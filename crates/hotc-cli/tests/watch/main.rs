//! `hotc run --watch`, driven as a user would: save a file, and read what comes out.

mod game;
mod programs;

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);
const NAME: &str = "a.c";

struct Session {
    folder: tempfile::TempDir,
    text: String,
    child: Child,
    /// Standard output and standard error, as a terminal would show them.
    lines: Receiver<String>,
    transcript: String,
}

impl Session {
    fn start(text: &str, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(NAME), text).unwrap();
        let (output, writer) = io::pipe().unwrap();
        let child = Command::new(env!("CARGO_BIN_EXE_hotc"))
            .args(["run", "--watch", NAME])
            .args(flags)
            .envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        let mut output = BufReader::new(output).lines().map_while(Result::ok);
        std::thread::spawn(move || output.try_for_each(|line| sender.send(line)));
        Self { folder, text: text.to_owned(), child, lines, transcript: String::new() }
    }

    /// Makes each replacement, and saves once.
    #[track_caller]
    fn edit(&mut self, replacements: &[(&str, &str)]) {
        for (old, new) in replacements {
            assert_eq!(self.text.matches(old).count(), 1, "{old}");
            self.text = self.text.replace(old, new);
        }
        fs::write(self.folder.path().join(NAME), &self.text).unwrap();
    }

    /// Skips to the next line that has `part`, and returns what follows it there.
    #[track_caller]
    fn expect(&mut self, part: &str) -> String {
        let start = Instant::now();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE.saturating_sub(start.elapsed())) {
            self.transcript += &format!("{line}\n");
            if let Some((_, rest)) = line.split_once(part) {
                return rest.to_owned();
            }
        }
        panic!("no {part:?} at the end of:\n{}", self.transcript);
    }

    fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn signal(&self, signal: i32) {
        // SAFETY: the child has not been waited for, so the number is still its own.
        assert_eq!(unsafe { libc::kill(self.child.id() as i32, signal) }, 0);
    }

    /// Closes standard input, and waits for the end.
    #[track_caller]
    fn finish(mut self) -> ExitStatus {
        self.child.stdin = None;
        let end =
            std::iter::repeat_with(|| self.lines.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(mpsc::RecvTimeoutError::Disconnected), "{}", self.transcript);
        self.child.wait().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
