//! Times a reload that adds a field to every node of a list, at several lengths.
//!
//! The list runs through memory in order, or in a random one, which makes each step a cache miss.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

const RUNS: usize = 3;
const SCRIPT: &str = "#include <stdlib.h>
    struct node { MEMBERS; } *head;
    void build(int count, int shuffles) {
        struct node **all = malloc(count * sizeof *all);
        for (int i = 0; i < count; i++) all[i] = malloc(sizeof **all);
        for (int i = 1; shuffles && i < count; i++) {
            int j = rand() % (i + 1);
            struct node *other = all[j];
            all[j] = all[i], all[i] = other;
        }
        for (int i = 0; i < count; i++) *all[i] = (struct node){.id = i, .next = head}, head = all[i];
        free(all);
    }
    long drain(void) {
        long sum = 0;
        for (struct node *next; head; head = next) sum += head->id, next = head->next, free(head);
        return sum;
    }";

fn main() -> Result<()> {
    if let [count, shuffles] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        println!("{}", run(count.parse()?, shuffles.parse()?)?);
        return Ok(());
    }
    println!("{:>9} {:>12} {:>12}", "nodes", "in order", "shuffled");
    for count in [250_000, 1_000_000, 2_000_000] {
        let median = |shuffles| {
            let mut times =
                (0..RUNS).map(|_| milliseconds(count, shuffles)).collect::<Result<Vec<_>>>()?;
            times.sort_by(f64::total_cmp);
            anyhow::Ok(times[RUNS / 2])
        };
        println!("{count:>9} {:>9.1} ms {:>9.1} ms", median(false)?, median(true)?);
    }
    Ok(())
}

/// Each run is a process of its own, so that it finds a heap that no other has left in pieces.
fn milliseconds(count: i32, shuffles: bool) -> Result<f64> {
    let arguments = [count.to_string(), shuffles.to_string()];
    let output =
        Command::new(std::env::current_exe()?).args(arguments).stderr(Stdio::inherit()).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

fn run(count: i32, shuffles: bool) -> Result<f64> {
    let version = |members| SCRIPT.replace("MEMBERS", members);
    let mut context = hotc::Context::new();
    context.compile_str("list.c", &version("int id; float x, y; struct node *next"))?;
    // SAFETY: the script is the one above.
    let (build, drain): (extern "C" fn(i32, i32), extern "C" fn() -> i64) =
        unsafe { (context.function("build")?, context.function("drain")?) };
    build(count, shuffles.into());
    let (text, start) =
        (version("struct node *next; double z; float y, x; int id"), Instant::now());
    let report = context.reload_str("list.c", &text)?;
    let elapsed = start.elapsed();
    let count = i64::from(count);
    ensure!(
        report.blocks_migrated as i64 == count && drain() == count * (count - 1) / 2,
        "nodes were lost"
    );
    Ok(elapsed.as_secs_f64() * 1e3)
}
