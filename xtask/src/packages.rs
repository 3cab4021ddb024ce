//! `cargo xtask packages`: installs the command as a user would, and runs it away from the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{process, workspace};

/// What hotc-cli needs. They are not on a registry, so Cargo is told where they were unpacked.
const LIBRARIES: [&str; 5] = ["hotc", "hotc-codegen", "hotc-front", "hotc-ir", "hotc-opt"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

const SCRIPT: &str = r#"#include <math.h>
#include <stdio.h>
int main(void) { printf("%g", cbrt(27)); }"#;

/// Both ways take what is committed.
pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let url = format!("file://{}", workspace::root().display());
    install(scratch.path(), "git", ["--git".into(), url, "hotc-cli".into(), "--locked".into()])?;

    let packed = scratch.path().join("packed");
    let package = ["package", "--workspace", "--exclude", "xtask", "--no-verify", "--target-dir"];
    process::succeed(workspace::cargo().args(package).arg(&packed))?;
    let mut arguments = vec!["--path".to_owned(), format!("hotc-cli-{VERSION}")];
    for name in LIBRARIES.into_iter().chain(["hotc-cli"]) {
        let archive = packed.join(format!("package/{name}-{VERSION}.crate"));
        process::succeed(Command::new("tar").arg("xf").arg(archive).current_dir(&scratch))?;
    }
    for name in LIBRARIES {
        let folder = scratch.path().join(format!("{name}-{VERSION}"));
        arguments.extend(["--config".into(), format!("patch.crates-io.{name}.path={folder:?}")]);
    }
    install(scratch.path(), "package", arguments)
}

fn install(folder: &Path, way: &str, arguments: impl IntoIterator<Item = String>) -> Result<()> {
    let mut cargo = workspace::cargo();
    cargo.args(["install", "--root", way]).args(arguments).current_dir(folder);
    process::succeed(&mut cargo)?;
    fs::write(folder.join("script.c"), SCRIPT)?;
    for flags in [&[][..], &["-nostdinc"]] {
        let mut hotc = Command::new(folder.join(way).join("bin/hotc"));
        let printed = process::text_from(hotc.args(flags).arg("script.c").current_dir(folder))?;
        ensure!(printed == "3", "the command from {way} printed {printed:?}");
    }
    println!("The command from {way} works.");
    Ok(())
}
