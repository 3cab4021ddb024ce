//! Where things lie in the repository, how Cargo builds them, and the cache under `target`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The folder `name` under `target/xtask`, which exists afterwards.
pub fn folder(name: &str) -> Result<PathBuf> {
    let path = target().join("xtask").join(name);
    fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
    Ok(path)
}

/// The folder that `fill` fills for `key`, which it is asked to do only once. The folder appears
/// whole or not at all, so threads and processes can share the cache.
pub fn cached(
    kind: &str,
    key: impl Hash,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let parent = folder(kind)?;
    let entry = parent.join(format!("{:016x}", hasher.finish()));
    if !entry.exists() {
        let draft = tempfile::tempdir_in(parent)?;
        fill(draft.path())?;
        if let Err(error) = fs::rename(draft.path(), &entry) {
            ensure!(entry.exists(), "cannot create {}: {error}", entry.display());
        }
    }
    Ok(entry)
}

pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// Builds a binary of the workspace, and says where it is.
pub fn build(profile: &str, package: &str, binary: &str) -> Result<PathBuf> {
    let arguments = ["build", "--profile", profile, "--package", package, "--bin", binary];
    ensure!(cargo().args(arguments).status()?.success(), "cannot build {binary}");
    Ok(target().join(profile).join(binary))
}

/// Builds libhotc.so for release, and says in which folder it is.
pub fn build_c_library() -> Result<PathBuf> {
    let arguments = ["build", "--release", "--package", "hotc-capi"];
    ensure!(cargo().args(arguments).status()?.success(), "cannot build the C library");
    Ok(target().join("release"))
}

/// The `.c` files directly in `folder`, in order.
pub fn c_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = entries(folder)?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    Ok(files)
}

/// What lies directly in `folder`, in order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
