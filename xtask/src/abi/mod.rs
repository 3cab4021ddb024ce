//! `cargo xtask abi`: hotc and gcc must agree on layouts and on the calling convention.
//!
//! A seed gives random types, and random signatures over them. Both compilers build the same
//! file, `side.c`, which has a caller and a callee for each signature and measures each type. gcc
//! makes a shared library of it; hotc runs it together with `main.c`, which pairs every caller
//! with every callee and compares the measurements.

mod calls;
mod types;

use std::fs;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use crate::gcc::Gcc;
use crate::{Failure, Hotc, jobs, process, workspace};

const RECORDS: usize = 36;
const SIGNATURES: usize = 100;

/// Checks `count` seeds from `first_seed` on.
pub fn run(count: usize, first_seed: u64, hotc: &Hotc, jobs: usize) -> Result<()> {
    let seeds: Vec<_> = (first_seed..).take(count).collect();
    let report =
        |&seed: &u64| Ok(check(seed, hotc).inspect_err(|error| println!("{error:#}")).is_ok());
    let passed = jobs::map(&seeds, jobs, report)?.into_iter().filter(|&passed| passed).count();
    println!(
        "{passed} of {count} seeds agree, each with {RECORDS} types and {SIGNATURES} signatures"
    );
    ensure!(passed == count, "{} seeds fail", count - passed);
    Ok(())
}

/// Checks one seed. An odd one is compiled with `-mavx`, if the processor can run that.
pub fn check(seed: u64, hotc: &Hotc) -> Result<()> {
    let flags = (seed % 2 == 1 && is_x86_feature_detected!("avx")).then_some("-mavx");
    let folder = tempfile::Builder::new()
        .prefix(&format!("abi-{seed}-"))
        .tempdir_in(workspace::folder("failures")?)?;
    fs::write(folder.path().join("side.h"), include_str!("side.h"))?;
    fs::write(folder.path().join("main.c"), include_str!("main.c"))?;
    fs::write(folder.path().join("side.c"), side(seed))?;

    let library = ["-DSIDE=gcc_side", "-shared", "-fPIC", "side.c", "-o", "libgcc_side.so"];
    process::succeed(Gcc::find()?.command().args(flags).args(library).current_dir(&folder))?;
    let program = ["-w", "-DSIDE=hotc_side", "side.c", "main.c", "-L.", "-lgcc_side"];
    let output = hotc.limited("run", 60).args(flags).args(program).current_dir(&folder).output()?;
    if let Some(failure) = Failure::of(&output, b"agreed\n") {
        let report = String::from_utf8_lossy(&output.stderr);
        let command = flags.into_iter().chain(program).collect::<Vec<_>>().join(" ");
        bail!(
            "seed {seed}: {failure}\n{report}cd {} && hotc run {command}",
            folder.keep().display()
        );
    }
    Ok(())
}

fn side(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let types = types::generate(&mut rng, RECORDS);
    let mut text = String::from("#include \"side.h\"\n\n");
    text.extend(types.iter().map(types::Type::definition));
    text.extend(
        (0..SIGNATURES).map(|index| calls::Signature::random(&mut rng, &types).functions(index)),
    );
    let facts: String = types.iter().map(types::Type::facts).collect();
    let calls: String = (0..SIGNATURES).map(|index| format!("    CALL({index}),\n")).collect();
    text + &format!(
        "static void measure(Fact *next) {{\n{facts}}}\n\n\
         static const Call calls[] = {{\n{calls}    {{0}},\n}};\n\n\
         const Side *SIDE(void) {{\n    static const Side side = {{measure, calls}};\n    return &side;\n}}\n"
    )
}
