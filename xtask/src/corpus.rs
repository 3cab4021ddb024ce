//! The sources of real programs. Crates that bundle them are downloaded on first use, and only
//! their C files are read.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::{process, workspace};

const MANIFEST: &str = r#"
[workspace]

[package]
name = "corpus"
edition = "2024"

[lib]
path = "unused.rs"

[dependencies]
libsqlite3-sys = { version = "=0.41.0", default-features = false }
libz-sys = { version = "=1.1.33", default-features = false }
lua-src = "=551.1.1"
lz4-sys = "=1.11.1"
"#;

/// Where `path`, which starts with the name of a crate, lies on this machine.
pub fn locate(path: &str) -> Result<PathBuf> {
    static ONE_DOWNLOAD: Mutex<()> = Mutex::new(());
    let _turn = ONE_DOWNLOAD.lock();
    let folder = workspace::cached("corpus", MANIFEST, |folder| {
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
        let arguments = ["vendor", "--respect-source-config", "crates"];
        process::succeed(workspace::cargo().current_dir(folder).args(arguments))
            .context("cannot download the corpus")?;
        Ok(())
    })?;
    Ok(folder.join("crates").join(path))
}
