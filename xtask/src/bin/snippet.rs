//! hotc's side of the snippet benchmark. libtcc's is `bench/snippet.c`, which does the same.

use std::time::Instant;

use anyhow::{Context as _, Result};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().context("usage: snippet SOURCE ROUNDS")?;
    let rounds: i32 = arguments.next().unwrap_or_default().parse()?;
    let mut sum = 0;
    let start = Instant::now();
    for round in 0..rounds {
        let mut context = hotc::Context::new();
        context.compile_str("snippet.c", &source)?;
        // SAFETY: the benchmark's source defines a function of this type.
        let snippet: extern "C" fn(i32) -> i32 = unsafe { context.function("snippet")? };
        sum += snippet(round % 10);
    }
    eprintln!("seconds in workload: {}", start.elapsed().as_secs_f64());
    println!("{sum}");
    Ok(())
}
