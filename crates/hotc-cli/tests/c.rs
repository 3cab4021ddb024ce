//! Runs every C file under tests/c at the repository's root. A new test is a new file.
//!
//! A test runs in its own folder, through `hotc run`, or through `hotc check` if it has no `main`.
//! It runs once as plain code and once as reloadable code. It passes if it exits with 0 and gets no
//! diagnostic, unless it says otherwise:
//!
//! | In the test | Meaning |
//! | --- | --- |
//! | `// flags: -std=c99 support/other.c` | More arguments for hotc |
//! | `// error: TEXT`, `// warning: TEXT` | This line gets a diagnostic that contains the text |
//! | `// gcc: REASON` | gcc cannot run this test |
//! | NAME.out beside NAME.c | The exact standard output |
//!
//! Files in a folder named `support` are not tests. With `HOTC_TEST_GCC=1` in the environment gcc
//! takes hotc's place, which checks the tests themselves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Arguments, Failed, Trial};

/// Only there to end a test that hangs.
const SECONDS_ALLOWED: &str = "120";

/// The flag for each kind of code.
const MODES: [Option<&str>; 2] = [None, Some("-freloadable")];

struct Test {
    path: PathBuf,
    text: String,
}

#[derive(Debug)]
struct Report {
    severity: &'static str,
    /// `FILE:LINE`, or empty if it has no place.
    line: String,
    message: String,
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/c");
    let uses_gcc = std::env::var_os("HOTC_TEST_GCC").is_some();
    let mut paths = Vec::new();
    find_tests(&root, &mut paths);
    paths.sort();
    let modes = if uses_gcc { &MODES[..1] } else { &MODES[..] };
    let cases = paths.iter().flat_map(|path| modes.iter().map(move |&mode| (path.clone(), mode)));
    let trials = cases.map(|(path, mode)| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        let name = name + mode.unwrap_or_default();
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        let test = Test { path, text };
        let is_skipped = uses_gcc && test.directives("gcc").next().is_some();
        Trial::test(name, move || if uses_gcc { test.run_gcc() } else { test.run_hotc(mode) })
            .with_ignored_flag(is_skipped)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn find_tests(folder: &Path, paths: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("support") {
            find_tests(&path, paths);
        } else if path.extension().is_some_and(|extension| extension == "c") {
            paths.push(path);
        }
    }
}

impl Test {
    fn run_hotc(&self, mode: Option<&str>) -> Result<(), Failed> {
        let verb = if self.has_main() { "run" } else { "check" };
        let mut command = self.command(env!("CARGO_BIN_EXE_hotc"));
        let output = command.arg(verb).args(mode).arg(self.name()).args(self.flags()).output()?;
        let mut reports = parse_reports(&String::from_utf8_lossy(&output.stderr));
        let mut problems = Vec::new();
        for expected in self.expected_reports() {
            let is_match = |report: &Report| {
                (report.severity, &report.line) == (expected.severity, &expected.line)
                    && report.message.contains(&expected.message)
            };
            match reports.iter().position(is_match) {
                Some(index) => drop(reports.remove(index)),
                None => problems.push(format!("missing {expected}")),
            }
        }
        problems.extend(reports.iter().map(|report| format!("unexpected {report}")));
        if !problems.is_empty() {
            return Err(failure(&problems.join("\n"), &output));
        }
        self.check_outcome(&output, self.expects_error().into())
    }

    /// gcc words and places its diagnostics differently, so it need only object to a bad test.
    fn run_gcc(&self) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join("test");
        let mut gcc = self.command("gcc");
        gcc.args(["-fwrapv", "-o"]).arg(&program).args((!self.has_main()).then_some("-c"));
        let flags = self.flags().map(|flag| flag.replace("c23", "c2x").replace("gnu23", "gnu2x"));
        let built = gcc.arg(self.name()).args(flags).args(["-lm", "-latomic"]).output()?;
        if self.expects_error() {
            return if built.stderr.is_empty() { Err("gcc accepts this".into()) } else { Ok(()) };
        }
        let runs = built.status.success() && self.has_main();
        self.check_outcome(&if runs { self.command(&program).output()? } else { built }, 0)
    }

    fn check_outcome(&self, output: &Output, status: i32) -> Result<(), Failed> {
        if output.status.code() != Some(status) {
            return Err(failure(&format!("{}, and not {status}", output.status), output));
        }
        match fs::read(self.path.with_extension("out")) {
            Ok(expected) if expected != output.stdout => {
                Err(failure("the output differs from the .out file", output))
            }
            _ => Ok(()),
        }
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new("timeout");
        command.arg(SECONDS_ALLOWED).arg(program.as_ref()).current_dir(self.path.parent().unwrap());
        command
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    fn has_main(&self) -> bool {
        self.text.contains(" main(") || self.text.contains("\nmain(")
    }

    fn expects_error(&self) -> bool {
        self.directives("error").next().is_some()
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        self.directives("flags").flat_map(|(_, flags)| flags.split_whitespace())
    }

    fn expected_reports(&self) -> impl Iterator<Item = Report> {
        ["error", "warning"].into_iter().flat_map(move |severity| {
            self.directives(severity).map(move |(line, message)| Report {
                severity,
                line: format!("{}:{line}", self.name()),
                message: message.to_owned(),
            })
        })
    }

    /// The line and the text of each `// KEY: TEXT`. A line may have several.
    fn directives(&self, key: &str) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines()).flat_map(move |(number, line)| {
            let comments = line.split("// ").skip(1);
            let texts =
                comments.filter_map(move |comment| comment.strip_prefix(key)?.strip_prefix(':'));
            texts.map(move |text| (number, text.trim()))
        })
    }
}

/// A diagnostic starts with its severity, and the next line has its place after an arrow.
fn parse_reports(stderr: &str) -> Vec<Report> {
    let followers = stderr.lines().skip(1).chain([""]);
    let reports = stderr.lines().zip(followers).filter_map(|(line, next)| {
        let (severity, message) = line.split_once(": ")?;
        let severity = ["error", "warning"].into_iter().find(|&known| known == severity)?;
        let place = next.trim_start().strip_prefix("--> ").and_then(|place| place.rsplit_once(':'));
        let line = place.map_or("", |(line, _column)| line).to_owned();
        Some(Report { severity, line, message: message.to_owned() })
    });
    reports.collect()
}

fn failure(problem: &str, output: &Output) -> Failed {
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    format!("{problem}\n--- stdout\n{stdout}--- stderr\n{stderr}").into()
}

impl std::fmt::Display for Report {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} at {}: {}", self.severity, self.line, self.message)
    }
}
