//! hotc's side of the reload benchmark. libtcc's is `bench/reload.c`.
//!
//! Round 0 is the first compilation, which is not timed. Each later round saves the other version
//! of the file, and either reloads it or adds it as a script of its own.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [mode, rounds, first, second] = &arguments[..] else {
        bail!("usage: reload reload|add ROUNDS FILE FILE");
    };
    let versions = [fs::read_to_string(first)?, fs::read_to_string(second)?];
    let folder = tempfile::tempdir()?;
    let mut context = hotc::Context::new();
    // SAFETY: loading SDL starts nothing.
    unsafe { context.add_library("SDL2")? };
    let mut spent = Duration::ZERO;
    for round in 0..=rounds.parse()? {
        let is_new = round == 0 || mode == "add";
        let name = if mode == "add" { format!("probe{round}") } else { "probe".to_owned() };
        let path = folder.path().join(format!("{name}.c"));
        fs::write(&path, versions[round % 2].replace("long probe(", &format!("long {name}(")))?;
        let start = Instant::now();
        match is_new {
            true => drop(context.compile_file(path)?),
            false => drop(context.reload()?),
        }
        // SAFETY: the benchmark's sources define a function of this type.
        let probe: extern "C" fn() -> i64 = unsafe { context.function(&name)? };
        if round > 0 {
            spent += start.elapsed();
        }
        println!("{}", probe());
    }
    eprintln!("seconds in workload: {}", spent.as_secs_f64());
    Ok(())
}
