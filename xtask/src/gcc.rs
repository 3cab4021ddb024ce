//! gcc, which is the oracle for what a program must print and the peer for how fast it can run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use crate::{process, workspace};

pub struct Gcc {
    pub version: String,
}

pub struct Executable {
    pub path: PathBuf,
    /// How long compiling its files took, one after the other, when they entered the cache.
    pub build_seconds: f64,
}

impl Gcc {
    pub fn find() -> Result<Self> {
        Ok(Self { version: process::version("gcc", "--version")? })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("gcc");
        command.arg("-w");
        command
    }

    /// Builds `files` at the optimization `level`. Only files whose preprocessed text is new are
    /// compiled, so `preprocessor_flags` must have no other effect.
    pub fn build(
        &self,
        files: &[PathBuf],
        preprocessor_flags: &[String],
        level: &str,
    ) -> Result<Executable> {
        let mut objects = Vec::new();
        let mut build_seconds = 0.0;
        for file in files {
            let entry = self.compile(file, preprocessor_flags, level)?;
            build_seconds += fs::read_to_string(entry.join("seconds"))?.parse::<f64>()?;
            objects.push(entry.join("code.o"));
        }
        let entry = workspace::cached("executables", &objects, |entry| {
            let program = entry.join("program");
            process::succeed(self.command().args(&objects).args(["-lm", "-o"]).arg(program))
                .map(drop)
        })?;
        Ok(Executable { path: entry.join("program"), build_seconds })
    }

    /// Builds the one-file program `file` and runs it. If it passes within `seconds`, what it
    /// printed is kept in `folder`.
    pub fn record_output(
        &self,
        file: &Path,
        flags: &[&str],
        seconds: u32,
        folder: &Path,
    ) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let program = scratch.path().join("program");
        let mut build = self.command();
        build.arg("-fwrapv").args(flags).arg(file).args(["-lm", "-o"]).arg(&program);
        if build.output()?.status.success() {
            let run = process::limited(&program, seconds).current_dir(&scratch).output()?;
            if run.status.success() {
                fs::write(folder.join("stdout"), run.stdout)?;
            }
        }
        Ok(())
    }

    /// What [`Self::record_output`] kept in `folder`.
    pub fn recorded_output(folder: &Path) -> Result<Option<Vec<u8>>> {
        let path = folder.join("stdout");
        Ok(path.exists().then(|| fs::read(path)).transpose()?)
    }

    fn compile(&self, file: &Path, flags: &[String], level: &str) -> Result<PathBuf> {
        let command = || {
            let mut command = self.command();
            command.arg(level).args(flags).arg(file);
            command
        };
        let text = process::succeed(command().args(["-E", "-P"]))?.stdout;
        workspace::cached("objects", (&self.version, level, text), |entry| {
            let start = Instant::now();
            process::succeed(command().args(["-c", "-o"]).arg(entry.join("code.o")))?;
            Ok(fs::write(entry.join("seconds"), start.elapsed().as_secs_f64().to_string())?)
        })
    }
}
