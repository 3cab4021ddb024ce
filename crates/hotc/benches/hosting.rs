//! What a host pays for a call into a script, and for keeping many modules.
//!
//! `cargo bench -p hotc --bench hosting -- calls`, or `-- modules COUNT`.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use hotc::{Context, Interrupter, Options, Result};

type Step = extern "C" fn(i32) -> i32;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().collect();
    match arguments.iter().position(|argument| argument == "modules") {
        Some(at) => {
            modules(arguments.get(at + 1).and_then(|it| it.parse().ok()).unwrap_or(100_000))
        }
        None => calls(),
    }
}

fn context(is_reloadable: bool) -> Context {
    let mut options = Options::new();
    options.reloadable(is_reloadable);
    Context::with_options(options)
}

fn calls() -> Result<()> {
    extern "C" fn native(n: i32) -> i32 {
        n + 1
    }
    let (native, interrupter) = (black_box(native as Step), Interrupter::new());
    println!("native call: {:.1} ns", nanoseconds(|n| native(n)));
    for is_reloadable in [false, true] {
        let mut context = context(is_reloadable);
        context.compile_str("step.c", "int step(int n) { return n + 1; }")?;
        // SAFETY: that is its type.
        let step: Step = unsafe { context.function("step") }?;
        println!(
            "reloadable {is_reloadable}: plain {:.1} ns, guarded {:.1} ns, interruptible {:.1} ns",
            nanoseconds(|n| step(n)),
            nanoseconds(|n| hotc::guard(|| step(n)).unwrap_or(0)),
            nanoseconds(|n| interrupter.guard(|| step(n)).unwrap_or(0)),
        );
    }
    Ok(())
}

/// The median time of a call.
fn nanoseconds(step: impl Fn(i32) -> i32) -> f64 {
    const CALLS: i32 = 1_000_000;
    let mut times = [0.0; 15].map(|_| {
        let start = Instant::now();
        assert_eq!((0..CALLS).fold(0, |n, _| step(n)), CALLS);
        start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS)
    });
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Each module calls the first one. The time of each quarter shows whether the cost grows.
fn modules(count: i32) -> Result<()> {
    let read = |file| fs::read_to_string(format!("/proc/self/{file}")).unwrap_or_default();
    for is_reloadable in [false, true] {
        let (mut context, mut start) = (context(is_reloadable), Instant::now());
        context.compile_str("base.c", "int base(int n) { return n; }")?;
        for n in 1..=count {
            let text =
                format!("int base(int), v{n} = {n}; int f{n}(int x) {{ return base(x) + v{n}; }}");
            context.compile_str(format!("{n}.c"), &text)?;
            // SAFETY: that is its type.
            assert_eq!(unsafe { context.function::<Step>(&format!("f{n}")) }?(1), n + 1);
            if n % (count / 4).max(1) == 0 {
                let pages = read("statm").split(' ').nth(1).and_then(|it| it.parse().ok());
                println!(
                    "reloadable {is_reloadable}: {n} modules, {:.2?} more, {} mappings, {} MiB",
                    std::mem::replace(&mut start, Instant::now()).elapsed(),
                    read("maps").lines().count(),
                    pages.unwrap_or(0_usize) / 256,
                );
            }
        }
    }
    Ok(())
}
