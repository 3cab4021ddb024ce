//! The process that compiles the fuzzer's inputs, and the fuzzer's handle on it.
//!
//! A request is a line `MODE LENGTH PATH` followed by the text. The answer is one line.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::{Context, Result};
use hotc::{Dialect, Options, Source, Standard};
use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::time::{ClockId, clock_gettime};

/// The smallest stack on which the library promises to work.
const STACK_BYTES: usize = 512 << 10;
const MEMORY_BYTES: u64 = 2 << 30;
const PROCESSOR_SECONDS: i64 = 20;
/// For a hang that uses no processor time.
const CLOCK_TIME: Duration = Duration::from_secs(300);

type Configure = fn(&mut Options) -> &mut Options;

/// The settings under which inputs are compiled, with their descriptions.
pub(super) const MODES: [(&str, Configure); 3] = [
    ("not reloadable", |options| options.reloadable(false)),
    ("reloadable, -fpermissive", |options| options.permissive(true)),
    ("reloadable, -std=c89", |options| {
        options.dialect(Dialect { standard: Some(Standard::C89), is_strict: true })
    }),
];

pub(super) struct Input {
    /// Of the original, whose includes must still be found.
    pub path: PathBuf,
    pub text: Vec<u8>,
    /// In [`MODES`].
    pub mode: usize,
}

pub(super) enum Verdict {
    Accepted,
    Rejected,
    /// The text is the same for every input that meets the same bug.
    Fault(String),
}

/// Starts a process when it needs one, and another after that has died.
pub(super) struct Worker<'a> {
    program: &'a Path,
    process: Option<(Child, BufReader<ChildStdout>)>,
}

impl<'a> Worker<'a> {
    pub fn new(program: &'a Path) -> Self {
        Self { program, process: None }
    }

    pub fn compile(&mut self, input: &Input) -> Result<Verdict> {
        let (mut child, mut answers) = self.process.take().map_or_else(|| self.start(), Ok)?;
        let requests = child.stdin.as_mut().expect("the input is a pipe");
        writeln!(requests, "{} {} {}", input.mode, input.text.len(), input.path.display())?;
        requests.write_all(&input.text)?;
        let mut answer = String::new();
        if answers.read_line(&mut answer)? == 0 {
            let output = child.wait_with_output()?;
            let last_words = String::from_utf8_lossy(&output.stderr).replace(char::is_numeric, "");
            let reason = last_words.trim().lines().next().unwrap_or_default();
            return Ok(Verdict::Fault(format!("{reason} ({})", output.status)));
        }
        self.process = Some((child, answers));
        Ok(match answer.trim_end() {
            "accepted" => Verdict::Accepted,
            "rejected" => Verdict::Rejected,
            fault => Verdict::Fault(fault.to_owned()),
        })
    }

    fn start(&self) -> Result<(Child, BufReader<ChildStdout>)> {
        let mut command = Command::new(self.program);
        command
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot start the fuzzer's worker")?;
        let answers = BufReader::new(child.stdout.take().expect("the output is a pipe"));
        Ok((child, answers))
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        if let Some((mut child, _)) = self.process.take() {
            // Waiting closes its input, which ends it.
            _ = child.wait();
        }
    }
}

/// The worker's `main`: answers requests until they end.
pub fn serve() -> Result<()> {
    // The library catches its own panics, so the hook is what tells where one was.
    static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);
    let first_panic = || FIRST_PANIC.lock().expect("the hook does not panic");
    panic::set_hook(Box::new(move |panic| {
        first_panic()
            .get_or_insert(format!("panic at {}", panic.location().expect("panics have places")));
    }));
    for (resource, limit) in [(Resource::Data, MEMORY_BYTES), (Resource::Core, 0)] {
        setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?;
    }
    while let Some(input) = receive(&mut io::stdin().lock())? {
        let outcome = if compile_watched(input)? { "accepted" } else { "rejected" };
        println!("{}", first_panic().take().as_deref().unwrap_or(outcome));
    }
    Ok(())
}

fn receive(requests: &mut impl BufRead) -> Result<Option<Input>> {
    let Some(line) = requests.lines().next().transpose()? else { return Ok(None) };
    let mut fields = line.splitn(3, ' ');
    let mut field = || fields.next().context("a request is cut short");
    let (mode, length, path) = (field()?.parse()?, field()?.parse()?, field()?.into());
    let mut text = vec![0; length];
    requests.read_exact(&mut text)?;
    Ok(Some(Input { path, text, mode }))
}

/// Whether the input compiles. A hang is an error, which ends the process.
fn compile_watched(input: Input) -> Result<bool> {
    let processor_seconds = || clock_gettime(ClockId::ProcessCPUTime).tv_sec;
    let (processor_end, clock_end) =
        (processor_seconds() + PROCESSOR_SECONDS, Instant::now() + CLOCK_TIME);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(compile(input)))?;
    loop {
        match receiver.recv_timeout(Duration::from_secs(1)) {
            Err(mpsc::RecvTimeoutError::Timeout) => {
                anyhow::ensure!(
                    processor_seconds() < processor_end && Instant::now() < clock_end,
                    "hang"
                );
            }
            finished => return Ok(finished.unwrap_or(false)),
        }
    }
}

fn compile(input: Input) -> bool {
    let result = hotc::check(
        MODES[input.mode].1(&mut Options::new()),
        &[Source::text(input.path, input.text)],
    );
    // Rendering a diagnostic is part of what must not fail.
    for diagnostic in result.as_deref().unwrap_or_else(|error| error.diagnostics()) {
        std::hint::black_box(diagnostic.to_string());
    }
    result.is_ok()
}
