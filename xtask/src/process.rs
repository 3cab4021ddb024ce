//! Running other programs: tools that must succeed, and programs under test that may do anything.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;

/// Runs a tool to its end. Any failure is an error that quotes the tool.
pub fn succeed(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{complaint}", output.status);
    Ok(output)
}

/// What a tool prints, without the final newline.
pub fn text_from(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(succeed(command)?.stdout)?.trim_end().to_owned())
}

/// The first line of what `tool` says about itself, or advice on how to get it.
pub fn version(tool: &str, flag: &str) -> Result<String> {
    // Csmith leaves a file wherever it runs.
    let scratch = tempfile::tempdir()?;
    let text = text_from(Command::new(tool).arg(flag).current_dir(&scratch))
        .with_context(|| missing(tool, tool))?;
    Ok(text.lines().next().unwrap_or_default().to_owned())
}

pub fn require_file(path: &str, package: &str) -> Result<()> {
    ensure!(Path::new(path).exists(), missing(path, package));
    Ok(())
}

pub fn missing(what: &str, package: &str) -> String {
    format!("{what} is missing: on Debian, run `apt install {package}`")
}

/// A command for `program` that is stopped after `seconds` of processor time, which a busy machine
/// does not use up sooner. One that sleeps is stopped by the clock, much later.
pub fn limited(program: &Path, seconds: u32) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--foreground", "--kill-after=5", &(30 + 10 * seconds).to_string()]);
    command.args(["prlimit", "--core=0", &format!("--cpu={seconds}:{}", seconds + 1)]).arg(program);
    command
}

/// Whether a [`limited`] command met its limit.
pub fn timed_out(output: &Output) -> bool {
    const STOPPED_BY_TIMEOUT: i32 = 124;
    output.status.code() == Some(STOPPED_BY_TIMEOUT) || killed_by(output, Signal::XCPU)
}

pub fn killed_by(output: &Output, signal: Signal) -> bool {
    output.status.signal() == Some(signal.as_raw())
}
