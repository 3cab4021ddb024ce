//! The `hotc` command: a thin shell on the library.
//!
//! The script gets this very process, so it must find it as a compiled program would. That is why
//! the entry point is C's `main`: Rust's own start-up would ignore `SIGPIPE`, handle `SIGSEGV` and
//! reopen closed standard streams.

#![no_main]

mod arguments;
mod crash;
mod heap;
mod watch;

use std::ffi::{CString, OsString, c_char, c_int};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::ffi::OsStringExt;

use hotc::{Context, Diagnostic, Source};

use arguments::{Action, Command, Library};

// With Rust's unwinder linked in, the loader has one shared library less to map before `main`.
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

const FAILURE: c_int = 1;

enum Failure {
    Message(String),
    Library(hotc::Error),
}

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    let command = arguments::parse(std::env::args_os().skip(1));
    let color = command.as_ref().ok().and_then(|command| command.color);
    match command.map_err(Failure::Message).and_then(execute) {
        Ok(status) => return status,
        Err(Failure::Message(message)) => write_error(&format!("hotc: error: {message}")),
        Err(Failure::Library(error)) => show(error.diagnostics(), color),
    }
    FAILURE
}

fn execute(command: Command) -> Result<c_int, Failure> {
    let sources = command.files.iter().map(source).collect::<Result<Vec<_>, _>>()?;
    match command.action {
        Action::Run => return run(command, &sources),
        Action::Help => print(include_bytes!("help.txt"))?,
        Action::Version => print(concat!("hotc ", env!("CARGO_PKG_VERSION"), "\n").as_bytes())?,
        Action::Check => show(&hotc::check(&command.options, &sources)?, command.color),
        Action::Emit(stage) => {
            for source in &sources {
                let listing = hotc::emit(&command.options, source, stage)?;
                show(&listing.warnings, command.color);
                print(&listing.text)?;
            }
        }
    }
    Ok(0)
}

fn run(command: Command, sources: &[Source]) -> Result<c_int, Failure> {
    // The script's threads and exit handlers use the context until the process is gone.
    let context = Box::leak(Box::new(Context::with_options(command.options)));
    for library in &command.libraries {
        // SAFETY: the user asked for this library's code to run.
        unsafe {
            match library {
                Library::Named(name) => context.add_library(name)?,
                Library::File(path) => context.add_library_file(path)?,
            }
        }
    }
    let arguments = [&command.files[..1], &command.arguments].concat();
    set_program_name(arguments[0].clone());
    if command.watches {
        heap::retire();
        return watch::run(context, sources, &arguments, command.color);
    }
    show(&context.compile(sources)?, command.color);
    crash::report(command.color);
    heap::retire();
    clear_float_exceptions();
    // SAFETY: the user asked for this program to run.
    Ok(unsafe { context.run_main(arguments) }?)
}

/// The compiler's own arithmetic has raised some, which `fetestexcept` would report.
fn clear_float_exceptions() {
    /// The control register as a process starts with it.
    const INITIAL: u32 = 0x1f80;
    // SAFETY: these are the settings that Rust assumes.
    unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &INITIAL, options(nostack, readonly)) };
}

fn source(file: &OsString) -> Result<Source, Failure> {
    if file != "-" {
        return Ok(Source::file(file));
    }
    let mut text = Vec::new();
    let read = io::stdin().read_to_end(&mut text);
    read.map_err(|error| Failure::Message(format!("cannot read standard input: {error}")))?;
    Ok(Source::text("<stdin>", text))
}

/// `assert`, `err` and `error` start their messages with this name.
fn set_program_name(name: OsString) {
    unsafe extern "C" {
        static mut program_invocation_name: *mut c_char;
        static mut program_invocation_short_name: *mut c_char;
    }
    let name = name.into_vec();
    let short_start = name.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    let name = CString::new(name).expect("an argument has no null byte").into_raw();
    // SAFETY: no other thread is running, and the string is never freed.
    unsafe {
        program_invocation_name = name;
        program_invocation_short_name = name.add(short_start);
    }
}

fn show(diagnostics: &[Diagnostic], color: Option<bool>) {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    let automatic = || io::stderr().is_terminal() && !is_set("NO_COLOR") && !is_dumb();
    for diagnostic in diagnostics {
        write_error(&diagnostic.render(color.unwrap_or_else(automatic)));
    }
}

/// If standard error cannot be written, there is nowhere left to say so.
fn write_error(text: &str) {
    io::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

fn print(text: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout();
    let written = out.write_all(text).and_then(|()| out.flush());
    written.map_err(|error| Failure::Message(format!("cannot write the output: {error}")))
}

impl From<hotc::Error> for Failure {
    fn from(error: hotc::Error) -> Self {
        Self::Library(error)
    }
}
