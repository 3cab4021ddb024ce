//! A short, seeded run of the fuzzer.

use std::path::Path;

#[test]
fn mutated_sources_compile_or_are_rejected() {
    let worker = Path::new(env!("CARGO_BIN_EXE_fuzz_worker"));
    let tally = xtask::fuzz::campaign(worker, &[1, 2], |inputs| inputs < 150).unwrap();
    assert!(tally.faults.is_empty() && tally.accepted > 0 && tally.rejected > 0, "{tally:#?}");
}
