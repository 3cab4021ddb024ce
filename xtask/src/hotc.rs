//! The `hotc` command under test, and the ways in which it can fail.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};
use rustix::process::Signal;

use crate::{process, workspace};

pub struct Hotc {
    pub path: PathBuf,
}

/// Why a run that should have passed did not, the mildest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    Rejected(String),
    Timeout,
    Crash(String),
    WrongResult(String),
}

impl Hotc {
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self {
            path: path.canonicalize().with_context(|| format!("no hotc at {}", path.display()))?,
        })
    }

    /// Builds the workspace's own with the Cargo profile `profile`.
    pub fn build(profile: &str) -> Result<Self> {
        Self::at(workspace::build(profile, "hotc-cli", "hotc")?)
    }

    /// `hotc SUBCOMMAND`, with a limit on its processor time.
    pub(crate) fn limited(&self, subcommand: &str, seconds: u32) -> Command {
        let mut command = process::limited(&self.path, seconds);
        command.arg(subcommand);
        command
    }
}

impl Failure {
    /// Judges a run of hotc that should have printed `expected` and ended with status 0.
    pub(crate) fn of(output: &Output, expected: &[u8]) -> Option<Self> {
        if output.status.success() {
            return first_difference(&output.stdout, expected).map(Self::WrongResult);
        }
        let complaints = String::from_utf8_lossy(&output.stderr);
        let line_with = |text| complaints.lines().find(|line| line.contains(text));
        Some(if process::timed_out(output) {
            Self::Timeout
        } else if let Some(line) = line_with("panicked at").or(line_with("internal compiler error"))
        {
            Self::Crash(line.to_owned())
        } else if process::killed_by(output, Signal::ABORT) {
            Self::WrongResult("the program aborted".into())
        } else if let Some(signal) = output.status.signal() {
            Self::Crash(format!("signal {signal}"))
        } else if let Some((_, message)) =
            line_with("error: ").and_then(|line| line.split_once("error: "))
        {
            Self::Rejected(message.to_owned())
        } else {
            let difference = first_difference(&output.stdout, expected);
            Self::WrongResult(difference.unwrap_or_else(|| output.status.to_string()))
        })
    }
}

fn first_difference(actual: &[u8], expected: &[u8]) -> Option<String> {
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n').chain([&[][..]]);
    let (actual, expected) = lines(actual).zip(lines(expected)).find(|(a, b)| a != b)?;
    Some(format!("printed \"{}\", not \"{}\"", actual.escape_ascii(), expected.escape_ascii()))
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rejected(message) => write!(out, "rejected: {message}"),
            Self::Timeout => write!(out, "timeout"),
            Self::Crash(how) => write!(out, "crash: {how}"),
            Self::WrongResult(how) => write!(out, "wrong result: {how}"),
        }
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(script: &str) -> Option<String> {
        let output = process::limited(Path::new("sh"), 1).args(["-c", script]).output().unwrap();
        Failure::of(&output, b"a\n").map(|failure| failure.to_string())
    }

    #[test]
    fn sorts_runs_by_how_they_end() {
        assert_eq!(judge("echo a"), None);
        for (script, verdict) in [
            ("echo a; echo b", r#"wrong result: printed "b\n", not """#),
            ("true", r#"wrong result: printed "", not "a\n""#),
            ("echo a; exit 3", "wrong result: exit status: 3"),
            ("kill -ABRT $$", "wrong result: the program aborted"),
            ("kill -SEGV $$", "crash: signal 11"),
            ("echo 'a.c:1:2: error: no' >&2; exit 1", "rejected: no"),
            ("while :; do :; done", "timeout"),
        ] {
            assert_eq!(judge(script).as_deref(), Some(verdict));
        }
    }
}
