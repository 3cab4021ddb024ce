//! `cargo xtask csmith`: random programs must print the same checksum under hotc as under gcc.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::gcc::Gcc;
use crate::{Failure, Hotc, jobs, process, workspace};

const INCLUDE: &str = "-I/usr/include/csmith";

/// Csmith's programs end within milliseconds or never.
const GCC_SECONDS: u32 = 1;
const HOTC_SECONDS: u32 = 10;

/// Compares `count` programs, from Csmith's seed `first_seed` on, skipping those that do not end.
pub fn run(
    count: usize,
    first_seed: u64,
    flags: &[String],
    hotc: &Hotc,
    jobs: usize,
) -> Result<()> {
    let gcc = Gcc::find()?;
    let version = process::version("csmith", "--version")?;
    process::require_file("/usr/include/csmith/csmith.h", "libcsmith-dev")?;

    // Whether hotc agrees with gcc, if the seed gives a program to compare.
    let agrees = |&seed: &u64| -> Result<Option<bool>> {
        let entry = workspace::cached("csmith", (&version, &gcc.version, seed), |entry| {
            let arguments = ["--seed", &seed.to_string(), "--output", "program.c"];
            process::succeed(Command::new("csmith").args(arguments).current_dir(entry))?;
            gcc.record_output(&entry.join("program.c"), &[INCLUDE], GCC_SECONDS, entry)
        })?;
        let Some(expected) = Gcc::recorded_output(&entry)? else { return Ok(None) };
        let program = entry.join("program.c");
        let mut command = hotc.limited("run", HOTC_SECONDS);
        let failure = Failure::of(
            &command.args(["-w", INCLUDE]).args(flags).arg(&program).output()?,
            &expected,
        );
        if let Some(failure) = &failure {
            let kept = workspace::folder("failures")?.join(format!("csmith-{seed}.c"));
            fs::copy(&program, &kept)?;
            println!("{}: {failure}", kept.display());
        }
        Ok(Some(failure.is_none()))
    };

    let mut verdicts = Vec::new();
    let mut seeds = first_seed..;
    while verdicts.len() < count {
        let batch: Vec<_> = seeds.by_ref().take((count - verdicts.len()).min(100)).collect();
        verdicts.extend(jobs::map(&batch, jobs, agrees)?.into_iter().flatten());
        let tried = seeds.start - first_seed;
        ensure!(!verdicts.is_empty() || tried < 20, "gcc builds and runs none of the programs");
        eprintln!("compared {} of {count}", verdicts.len());
    }
    let failed = verdicts.iter().filter(|&&agrees| !agrees).count();
    println!(
        "{} of {count} programs agree (seeds {first_seed} to {})",
        count - failed,
        seeds.start - 1
    );
    ensure!(failed == 0, "{failed} programs differ");
    Ok(())
}
