//! The command line of `cargo xtask`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, ArgMatches, Command, value_parser};
use xtask::programs::{self, Program};
use xtask::{Hotc, abi, bench, csmith, fuzz, packages, suite};

type Bench = fn(usize) -> Result<()>;

/// These measure the workspace's library, whichever command was given.
const IN_PROCESS: [(&str, Bench); 3] =
    [("snippet", bench::snippet), ("reload", bench::reload::run), ("calls", bench::calls)];

fn main() -> ExitCode {
    let Err(error) = run(&command().get_matches()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(matches: &ArgMatches) -> Result<()> {
    let (name, arguments) = matches.subcommand().expect("a subcommand is required");
    let count = |name| get(arguments, name) as usize;
    let seed = || get(arguments, "seed").into();
    // The long comparisons want a fast hotc that is also quick to rebuild.
    let hotc = || hotc(arguments, "profiling");
    let flags = || words(arguments, "flags");
    match name {
        "bench" => run_bench(arguments),
        "abi" => abi::run(count("count"), seed(), &hotc()?, count("jobs")),
        "csmith" => csmith::run(count("count"), seed(), &flags(), &hotc()?, count("jobs")),
        "fuzz" => fuzz::run(get(arguments, "minutes"), seed(), count("jobs")),
        "packages" => packages::run(),
        "suite" => {
            let folder: &PathBuf = arguments.get_one("folder").expect("the folder is required");
            suite::run(folder, &flags(), &hotc()?, count("jobs"))
        }
        _ => unreachable!("{name} is no subcommand"),
    }
}

fn command() -> Command {
    let path = |name| Arg::new(name).value_parser(value_parser!(PathBuf));
    let hotc =
        path("hotc").long("hotc").value_name("PATH").help("Use this hotc instead of building one");
    let seed = number("seed", "1", "The first seed");
    let jobs = number("jobs", "2", "How many run at once");
    let flags = Arg::new("flags")
        .num_args(1..)
        .allow_hyphen_values(true)
        .help("Flags for hotc, after all other options");
    Command::new("cargo xtask").subcommand_required(true).arg_required_else_help(true).subcommands(
        [
            Command::new("bench")
                .about("Measure hotc beside tcc and gcc -O2")
                .arg(
                    Arg::new("names")
                        .num_args(1..)
                        .help("Programs, `snippet`, `reload` or `calls` [default: all]"),
                )
                .args([&number("runs", "5", "How often each workload runs"), &hotc]),
            Command::new("abi").about("Compare random layouts and calls with gcc's").args([
                &number("count", "200", "How many seeds"),
                &seed,
                &jobs,
                &hotc,
            ]),
            Command::new("csmith")
                .about("Compare Csmith's random programs with gcc's builds")
                .args([&number("count", "2000", "How many programs"), &seed, &jobs, &hotc, &flags]),
            Command::new("fuzz")
                .about("Look for inputs that make the compiler panic, hang or use up memory")
                .args([&number("minutes", "60", "How long"), &seed, &jobs]),
            Command::new("packages").about("Install the command from git and from its packages"),
            Command::new("suite").about("Run the programs in a folder that pass under gcc").args([
                &path("folder").required(true),
                &jobs,
                &hotc,
                &flags,
            ]),
        ],
    )
}

fn number(name: &'static str, default: &'static str, help: &'static str) -> Arg {
    let positive = value_parser!(u32).range(1..);
    Arg::new(name)
        .long(name)
        .value_name("N")
        .default_value(default)
        .value_parser(positive)
        .help(help)
}

fn get(arguments: &ArgMatches, name: &str) -> u32 {
    *arguments.get_one(name).expect("every number has a default")
}

fn words(arguments: &ArgMatches, name: &str) -> Vec<String> {
    arguments.get_many(name).into_iter().flatten().cloned().collect()
}

/// The hotc that was asked for, or else the workspace's own, built with `profile`.
fn hotc(arguments: &ArgMatches, profile: &str) -> Result<Hotc> {
    arguments.get_one::<PathBuf>("hotc").map_or_else(|| Hotc::build(profile), Hotc::at)
}

fn run_bench(arguments: &ArgMatches) -> Result<()> {
    let runs = get(arguments, "runs") as usize;
    let mut names = words(arguments, "names");
    if names.is_empty() {
        names.extend(programs::ALL.iter().map(|program| program.name.to_owned()));
        let in_process = IN_PROCESS.iter().filter(|_| !arguments.contains_id("hotc"));
        names.extend(in_process.map(|&(name, _)| name.to_owned()));
    }
    let is_program = |name: &&String| IN_PROCESS.iter().all(|bench| bench.0 != *name);
    let chosen = names.iter().filter(is_program).map(|name| Program::named(name));
    let chosen = chosen.collect::<Result<Vec<_>>>()?;
    if !chosen.is_empty() {
        bench::programs(&chosen, &hotc(arguments, "release")?, runs)?;
    }
    let mut benches = IN_PROCESS.iter().filter(|bench| names.iter().any(|name| name == bench.0));
    benches.try_for_each(|(_, measure)| measure(runs))
}
