//! `cargo xtask bench`: hotc beside tcc and gcc -O2.
//!
//! The contenders take turns, so that a change in the machine's load falls on all of them. Every
//! figure is a median, and every run must print what gcc's build prints.

pub mod reload;
mod table;

use std::path::PathBuf;
use std::process::{Command, Output};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use self::table::Column::{Cost, Figure, Gain};
use self::table::Row;
use crate::gcc::Gcc;
use crate::programs::{self, Program, Sources};
use crate::{Failure, Hotc, process, workspace};

/// Starts are short and noisy, so they are timed this many times as often as workloads.
const STARTS_PER_RUN: usize = 5;

/// Measures `programs`, and prints the results as Markdown.
pub fn programs(programs: &[&Program], hotc: &Hotc, runs: usize) -> Result<()> {
    let gcc = Gcc::find()?;
    let tcc_version = process::version("tcc", "-v")?;
    let (mut starts, mut speeds, mut memories) = (Vec::new(), Vec::new(), Vec::new());
    for &program in programs {
        eprintln!("measuring {}", program.name);
        let [start, speed, memory] = measure(program, hotc, &gcc, runs).context(program.name)?;
        starts.push(start);
        speeds.push(speed);
        memories.push(memory);
    }

    let cores = thread::available_parallelism()?;
    println!("{cores} cores; {tcc_version}; {}.", gcc.version);
    println!("Medians of {runs} runs and {} starts.", runs * STARTS_PER_RUN);
    let columns = [
        Figure("hotc", 0),
        Figure("tcc", 1),
        Gain("tcc / hotc", 1, 0),
        Figure("hotc, one core", 2),
        Figure("tcc, one core", 3),
        Gain("tcc / hotc", 3, 2),
        Figure("gcc -O2 build", 4),
    ];
    table::print("Source to `main` (ms)", &columns, &starts);
    let columns = [
        Figure("hotc", 0),
        Figure("tcc", 1),
        Figure("gcc -O2", 2),
        Gain("tcc / hotc", 1, 0),
        Gain("gcc / hotc", 2, 0),
        Cost("reloadable / plain", 3, 0),
    ];
    table::print("Run time of the generated code (ms)", &columns, &speeds);
    let columns = [Figure("hotc", 0), Figure("tcc", 1), Cost("hotc / tcc", 0, 1)];
    table::print("Peak memory up to `main` (MB)", &columns, &memories);
    Ok(())
}

/// Measures a snippet's whole life in process: a new context, compiling, one call, and the drop.
pub fn snippet(runs: usize) -> Result<()> {
    const ROUNDS: u32 = 2000;
    const SOURCE: &str = "int snippet(int n) {
        int sum = 0;
        for (int i = 1; i <= n; i++) sum += i * i;
        return sum;
    }";
    process::require_file("/usr/include/libtcc.h", "libtcc-dev")?;
    let peer = workspace::folder("snippet")?.join("libtcc");
    let driver = workspace::root().join("xtask/src/bench/snippet.c");
    process::succeed(Gcc::find()?.command().arg(driver).args(["-O2", "-ltcc", "-o"]).arg(&peer))?;
    let rust = workspace::build("release", "xtask", "snippet")?;
    let mut commands = [peer, rust, c_host("snippet_hotc")?, c_host("snippet")?].map(Command::new);
    for command in &mut commands {
        command.args([SOURCE, &ROUNDS.to_string()]);
    }
    let expected = process::succeed(&mut commands[0])?.stdout;
    let microseconds =
        |run: &Run| Ok(run.reported("seconds in workload")? * 1e6 / f64::from(ROUNDS));
    let figures = medians(&alternate(&mut commands, runs, &expected)?, microseconds)?;
    let columns = [Figure("hotc", 0), Figure("libtcc", 1), Gain("libtcc / hotc", 1, 0)];
    let names = ["snippet, Rust", "snippet, hotc.h", "snippet, libtcc.h"].into_iter();
    let row = |(name, &own)| Row { name, held_out: false, figures: vec![own, figures[0]] };
    let rows: Vec<_> = names.zip(&figures[1..]).map(row).collect();
    table::print("In process (µs)", &columns, &rows);
    Ok(())
}

/// Measures a plain and a guarded call of a reloadable script through hotc.h, beside a native one.
pub fn calls(runs: usize) -> Result<()> {
    const ROUNDS: u32 = 20_000_000;
    let host = c_host("calls")?;
    let mut commands = ["native", "plain", "guarded"].map(|kind| {
        let mut command = Command::new(&host);
        command.args([kind, &ROUNDS.to_string()]);
        command
    });
    let runs = alternate(&mut commands, runs, format!("{ROUNDS}\n").as_bytes())?;
    let figures =
        medians(&runs, |run| Ok(run.reported("seconds in workload")? * 1e9 / f64::from(ROUNDS)))?;
    let columns = [Figure("native", 0), Figure("plain", 1), Figure("guarded", 2)];
    table::print("A call (ns)", &columns, &[Row { name: "hotc.h", held_out: false, figures }]);
    Ok(())
}

/// Builds the C library, and against it the driver `name` in this folder.
fn c_host(name: &str) -> Result<PathBuf> {
    let (libraries, root) = (workspace::build_c_library()?, workspace::root());
    let host = workspace::folder("hosts")?.join(name);
    let mut gcc = Gcc::find()?.command();
    gcc.arg(root.join(format!("xtask/src/bench/{name}.c"))).arg("-I").arg(root.join("include"));
    gcc.arg("-L").arg(&libraries).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&libraries);
    // Cargo puts the debug build on `LD_LIBRARY_PATH`, which only the old kind of path overrides.
    gcc.arg("-Wl,--disable-new-dtags");
    process::succeed(gcc.args(["-O2", "-lhotc", "-o"]).arg(&host))?;
    Ok(host)
}

/// A program's rows in the tables of start, run time and memory.
fn measure(program: &Program, hotc: &Hotc, gcc: &Gcc, runs: usize) -> Result<[Row; 3]> {
    let Sources { flags, files } = program.sources()?;
    let built = gcc.build(&files, &flags, "-O2")?;
    let contenders = |size: u32| {
        let (driver, others) = files.split_last().expect("every program has a driver");
        let mut commands = [&*hotc.path, "tcc".as_ref(), &built.path, &hotc.path].map(Command::new);
        commands[0].args(["run", "-w"]).args(&flags).args(&files).arg("--");
        commands[3].args(["run", "-w", "-freloadable"]).args(&flags).args(&files).arg("--");
        // tcc has no SSE intrinsics or thread-locals.
        commands[1].args(["-w", "-DSTBI_NO_SIMD", "-DSTBI_NO_THREAD_LOCALS", "-lm"]);
        commands[1].args(&flags).args(others).arg("-run").arg(driver);
        for command in &mut commands {
            command.arg(size.to_string()).current_dir(programs::folder());
        }
        commands
    };

    let time_starts = || alternate(&mut contenders(0)[..2], runs * STARTS_PER_RUN, b"");
    let mut start = medians(&time_starts()?, |run| Ok(run.seconds * 1e3))?;
    start.extend(medians(&on_one_core(time_starts)?, |run| Ok(run.seconds * 1e3))?);
    start.push(built.build_seconds * 1e3);

    let mut commands = contenders(program.full_size);
    let expected = process::succeed(&mut commands[2])?.stdout;
    let workloads = alternate(&mut commands, runs, &expected)?;
    let speed = medians(&workloads, |run| Ok(run.reported("seconds in workload")? * 1e3))?;
    let memory = medians(&workloads, |run| Ok(run.reported("kilobytes at main")? / 1024.0))?;
    let held_out = program.is_held_out();
    Ok([start, speed, memory].map(|figures| Row { name: program.name, held_out, figures }))
}

struct Run {
    seconds: f64,
    output: Output,
}

impl Run {
    /// The figure that the program wrote on standard error after `label`.
    fn reported(&self, label: &str) -> Result<f64> {
        let report = String::from_utf8_lossy(&self.output.stderr);
        let figure = report.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
        Ok(figure.with_context(|| format!("the program did not report its {label}"))?.parse()?)
    }
}

/// Runs the commands in turn, `rounds` times, and gives the runs of each.
fn alternate(commands: &mut [Command], rounds: usize, expected: &[u8]) -> Result<Vec<Vec<Run>>> {
    let mut runs: Vec<Vec<Run>> = commands.iter().map(|_| Vec::new()).collect();
    for _ in 0..rounds {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            let start = Instant::now();
            let output = command.output()?;
            let seconds = start.elapsed().as_secs_f64();
            if let Some(failure) = Failure::of(&output, expected) {
                return Err(failure).context(format!("{command:?}"));
            }
            runs.push(Run { seconds, output });
        }
    }
    Ok(runs)
}

fn medians(runs: &[Vec<Run>], figure: impl Fn(&Run) -> Result<f64>) -> Result<Vec<f64>> {
    let median = |runs: &Vec<Run>| {
        let mut figures = runs.iter().map(&figure).collect::<Result<Vec<_>>>()?;
        figures.sort_by(f64::total_cmp);
        Ok((figures[(figures.len() - 1) / 2] + figures[figures.len() / 2]) / 2.0)
    };
    runs.iter().map(median).collect()
}

/// Does `work` on a thread that is pinned to one core, as are the processes that it starts.
fn on_one_core<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pinned = || {
        let mut cores = CpuSet::new();
        cores.set(sched_getcpu());
        sched_setaffinity(None, &cores)?;
        work()
    };
    thread::scope(|scope| scope.spawn(pinned).join()).expect("measuring does not panic")
}
