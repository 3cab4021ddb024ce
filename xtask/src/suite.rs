//! `cargo xtask suite`: runs a folder of one-file C programs under hotc, with gcc as the oracle.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::gcc::Gcc;
use crate::{Failure, Hotc, jobs, workspace};

const GCC_SECONDS: u32 = 10;
const HOTC_SECONDS: u32 = 20;

/// Runs each file of `folder` that gcc builds alone and passes. Only hotc is given `flags`.
pub fn run(folder: &Path, flags: &[String], hotc: &Hotc, jobs: usize) -> Result<()> {
    let gcc = Gcc::find()?;
    let files = workspace::c_files(&std::path::absolute(folder)?)?;
    let verdicts = jobs::map(&files, jobs, |file| {
        let entry = workspace::cached("suites", (&gcc.version, fs::read(file)?), |entry| {
            gcc.record_output(file, &[], GCC_SECONDS, entry)
        })?;
        let Some(expected) = Gcc::recorded_output(&entry)? else { return Ok(None) };
        let scratch = tempfile::tempdir()?;
        let mut command = hotc.limited("run", HOTC_SECONDS);
        let output = command.arg("-w").args(flags).arg(file).current_dir(&scratch).output()?;
        Ok(Some((
            file.file_stem().unwrap_or_default().to_string_lossy(),
            Failure::of(&output, &expected),
        )))
    })?;

    let compared: Vec<_> = verdicts.into_iter().flatten().collect();
    let mut groups: BTreeMap<&Failure, Vec<&str>> = BTreeMap::new();
    for (name, failure) in &compared {
        if let Some(failure) = failure {
            groups.entry(failure).or_default().push(name);
        }
    }
    for (failure, names) in &groups {
        println!("{failure}\n    {}: {}", names.len(), names.join(" "));
    }
    let failed: usize = groups.values().map(Vec::len).sum();
    let (total, left_out) = (compared.len(), files.len() - compared.len());
    println!("{} of {total} pass; {left_out} more do not pass under gcc", total - failed);
    ensure!(total > 0, "nothing in {} could be compared", folder.display());
    ensure!(failed == 0, "{failed} programs fail");
    Ok(())
}
