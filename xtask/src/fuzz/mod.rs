//! `cargo xtask fuzz`: no input may make the compiler panic, hang or use up memory.
//!
//! Inputs are mutations of the project's own C files. A long-lived [`worker`] process compiles them
//! through the library, without running them, so that one which takes the worker down is only a
//! finding. Each new kind of finding is shrunk and saved.

mod mutate;
mod tokens;
pub mod worker;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::worker::{Input, Verdict, Worker};
use crate::{jobs, workspace};

const SHRINKING_TIME: Duration = Duration::from_secs(30);

/// What a campaign has seen.
#[derive(Debug, Default)]
pub struct Tally {
    pub accepted: u64,
    pub rejected: u64,
    /// Each kind once.
    pub faults: HashSet<String>,
}

/// Fuzzes an optimized build with debug assertions. The jobs take the seeds from `first_seed` on.
pub fn run(minutes: u32, first_seed: u64, jobs: usize) -> Result<()> {
    let worker = workspace::build("fuzzing", "xtask", "fuzz_worker")?;
    let end = Instant::now() + Duration::from_secs(60 * u64::from(minutes));
    let seeds: Vec<_> = (first_seed..).take(jobs).collect();
    let Tally { accepted, rejected, faults } = campaign(&worker, &seeds, |_| Instant::now() < end)?;
    println!("{accepted} inputs compiled and {rejected} were rejected, in {minutes} minutes");
    ensure!(faults.is_empty(), "{} kinds of fault were found", faults.len());
    Ok(())
}

/// Runs a `worker` for each seed, for as long as `goes_on` says, given how many inputs it has had.
pub fn campaign(
    worker: &Path,
    seeds: &[u64],
    goes_on: impl Fn(u64) -> bool + Sync,
) -> Result<Tally> {
    let mut originals = Vec::new();
    for folder in ["tests/c", "programs"] {
        collect(&workspace::root().join(folder), &mut originals)?;
    }
    let shared = Mutex::new(Tally::default());
    let tally = || shared.lock().expect("counting does not panic");
    jobs::map(seeds, seeds.len(), |&seed| {
        let mut rng = Rng::with_seed(seed);
        let mut worker = Worker::new(worker);
        for number in (0..).take_while(|&number| goes_on(number)) {
            let input = mutate::mutant(&mut rng, &originals);
            match worker.compile(&input)? {
                Verdict::Accepted => tally().accepted += 1,
                Verdict::Rejected => tally().rejected += 1,
                Verdict::Fault(kind) if tally().faults.insert(kind.clone()) => {
                    let saved = save(&shrink(&mut worker, input, &kind)?, seed, number)?;
                    println!("{}: {kind}", saved.display());
                }
                Verdict::Fault(_) => {}
            }
        }
        Ok(())
    })?;
    Ok(std::mem::take(&mut tally()))
}

fn collect(folder: &Path, originals: &mut Vec<Input>) -> Result<()> {
    for path in workspace::c_files(folder)? {
        originals.push(Input { text: fs::read(&path)?, path, mode: 0 });
    }
    let folders = workspace::entries(folder)?.into_iter().filter(|path| path.is_dir());
    folders.into_iter().try_for_each(|folder| collect(&folder, originals))
}

/// Drops ever smaller runs of lines, then of tokens, as long as the fault stays the same.
fn shrink(worker: &mut Worker, mut input: Input, kind: &str) -> Result<Input> {
    let end = Instant::now() + SHRINKING_TIME;
    let lines: fn(&[u8]) -> Vec<&[u8]> =
        |text| text.split_inclusive(|&byte| byte == b'\n').collect();
    for split in [lines, tokens::split, tokens::split] {
        let text = input.text.clone();
        let mut pieces = split(&text);
        let mut run = pieces.len() / 2;
        while run > 0 {
            let mut start = 0;
            while start + run <= pieces.len() && Instant::now() < end {
                input.text = [pieces[..start].concat(), pieces[start + run..].concat()].concat();
                match worker.compile(&input)? {
                    Verdict::Fault(still) if still == kind => {
                        drop(pieces.drain(start..start + run))
                    }
                    _ => start += if run > 8 { run } else { 1 },
                }
            }
            run = if run > 8 { run / 2 } else { run - 1 };
        }
        input.text = pieces.concat();
    }
    Ok(input)
}

fn save(input: &Input, seed: u64, number: u64) -> Result<PathBuf> {
    let path = workspace::folder("failures")?.join(format!("fuzz-{seed}-{number}.c"));
    let folder = input.path.parent().unwrap_or(&input.path).display();
    let how = format!("// Compiled with -I{folder}, {}\n", worker::MODES[input.mode].0);
    fs::write(&path, [how.as_bytes(), &input.text].concat())?;
    Ok(path)
}
