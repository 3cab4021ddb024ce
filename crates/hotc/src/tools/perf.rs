//! The file in which perf looks for the names of a process's generated code.

use std::fmt::Write as _;
use std::fs::OpenOptions;
use std::io::{self, Write as _};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::sync::{Mutex, PoisonError};

use crate::compile::Object;
use crate::error::{Error, ErrorKind, Result};

pub fn describe(object: &Object, base: usize) -> Result<()> {
    let mut lines = String::new();
    for function in &object.code.functions {
        let (address, name) =
            (base + function.offset as usize, object.module.name(function.symbol));
        writeln!(lines, "{address:x} {:x} {name}", function.size).ok();
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    append(&path, &lines)
        .map_err(|error| Error::message(ErrorKind::Link, format!("cannot write {path}: {error}")))
}

/// The file is opened each time, since a script may close what it does not know.
fn append(path: &str, lines: &str) -> io::Result<()> {
    /// The process that has started its file. Any other's is left from an earlier one.
    static WRITER: Mutex<u32> = Mutex::new(0);
    let mut writer = WRITER.lock().unwrap_or_else(PoisonError::into_inner);
    // Anybody can put a link or a file of their own in that folder.
    let mut options = OpenOptions::new();
    options.create(true).append(true).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let mut file = options.open(path)?;
    let metadata = file.metadata()?;
    // SAFETY: the call has no precondition.
    if metadata.uid() != unsafe { libc::geteuid() } || metadata.nlink() != 1 {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    if std::mem::replace(&mut *writer, std::process::id()) != std::process::id() {
        file.set_len(0)?;
    }
    file.write_all(lines.as_bytes())
}
