//! The files that the preprocessor reads.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use hotc_front::source::{self, Files, SPARE_CAPACITY};

use super::inputs::{Inputs, Reading, Readings};
use super::preludes::Preludes;
use crate::host_files::{self, HostFiles};
use crate::{Options, Source, os};

/// The host's files and the real file system, for one compilation.
pub struct FileSystem {
    host: Arc<HostFiles>,
    /// With one, a record is kept of what is read.
    origin: Option<Arc<Origin>>,
    readings: Mutex<Readings>,
    has_searched: AtomicBool,
}

/// What the reloadable sources that were compiled from one working directory share.
pub struct Origin {
    /// Paths start from here even after the working directory has changed.
    folder: PathBuf,
    preludes: Preludes,
    host: Arc<HostFiles>,
}

impl Origin {
    /// The one for the working directory, which replaces `last` unless that is it.
    pub fn current(last: &mut Option<Arc<Self>>, options: &Options) -> Arc<Self> {
        let folder = std::env::current_dir().unwrap_or_default();
        last.take_if(|last| last.folder != folder);
        let new = || Self { folder, preludes: Preludes::default(), host: options.files.clone() };
        last.get_or_insert_with(|| Arc::new(new())).clone()
    }
}

impl From<Arc<Origin>> for FileSystem {
    fn from(origin: Arc<Origin>) -> Self {
        Self::with(origin.host.clone(), Some(origin))
    }
}

impl FileSystem {
    /// One that keeps no record.
    pub fn new(options: &Options) -> Self {
        Self::with(options.files.clone(), None)
    }

    fn with(host: Arc<HostFiles>, origin: Option<Arc<Origin>>) -> Self {
        Self { host, origin, readings: Mutex::default(), has_searched: AtomicBool::new(false) }
    }

    pub fn size_of(&self, source: &Source) -> u64 {
        match &source.0 {
            source::Source::File(path) if self.host.has(path) => 0,
            source::Source::File(path) => self.metadata(path).map_or(0, |file| file.len()),
            source::Source::Text { bytes, .. } => bytes.len() as u64,
        }
    }

    /// The record, if one was kept.
    pub fn inputs(&self, source: &Source) -> Option<Inputs> {
        let (origin, readings) = (self.origin.clone()?, self.readings());
        Some(Inputs { source: source.clone(), revision: Default::default(), origin, readings })
    }

    pub(super) fn preludes(&self) -> Option<&Preludes> {
        self.origin.as_ref().map(|origin| &origin.preludes)
    }

    /// The same files, with a record of its own.
    pub(super) fn beside(&self) -> Self {
        Self::with(self.host.clone(), self.origin.clone())
    }

    pub fn readings(&self) -> Readings {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn add_readings(&self, readings: impl IntoIterator<Item = Arc<Reading>>) {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner).extend(readings);
    }

    /// The platform's headers describe the libraries that are loaded, and those do not change.
    fn watches(&self, path: &Path) -> bool {
        self.origin.is_some() && !os::INCLUDE_PATHS.iter().any(|folder| path.starts_with(folder))
    }

    fn metadata(&self, path: &Path) -> Option<Metadata> {
        let folder = self.origin.as_ref().map_or(Path::new(""), |origin| &origin.folder);
        fs::metadata(folder.join(path)).ok()
    }
}

impl Files for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_prefix(path, usize::MAX)
    }

    fn read_prefix(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let Some(origin) = self.origin.as_ref().filter(|_| self.watches(path)) else {
            return read(&self.host, path, path, limit).map(|(bytes, _)| bytes);
        };
        let (reading, bytes) = Reading::take(&self.host, path, origin.folder.join(path), limit);
        self.add_readings([Arc::new(reading)]);
        bytes
    }

    fn may_have_folder(&self, path: &Path) -> bool {
        self.watches(path)
            || self.host.has(path)
            || self.metadata(path).is_some_and(|metadata| metadata.is_dir())
    }

    fn first_folder(&self) -> Option<&Path> {
        // The first virtual header may hide one that is found now, so their absence is recorded.
        let folder = Path::new(host_files::FOLDER);
        if self.origin.is_some() && !self.has_searched.swap(true, Relaxed) {
            self.read(folder).ok();
        }
        self.host.has_headers().then_some(folder)
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        if self.host.has(first) || self.host.has(second) {
            return host_files::normalized(first) == host_files::normalized(second);
        }
        let identity = |path| self.metadata(path).map(|file| (file.dev(), file.ino()));
        identity(first) == identity(second)
    }
}

/// Reads what the preprocessor calls `name`, and the disk `path`. An ordinary file takes four
/// system calls, and is copied once.
pub(super) fn read(
    host: &HostFiles,
    name: &Path,
    path: &Path,
    limit: usize,
) -> io::Result<(Vec<u8>, Option<Metadata>)> {
    if host.has(name) {
        return Ok((host.read(name, limit)?, None));
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let expected = limit.min(metadata.len() as usize);
    host.check_size(expected)?;
    let mut bytes = vec![0; expected + SPARE_CAPACITY];
    // Asking for more than is expected shows whether the file has grown.
    let len =
        file.read(&mut bytes[..limit.min(expected + 1)]).or_else(|error| match error.kind() {
            io::ErrorKind::Interrupted => Ok(0),
            _ => Err(error),
        })?;
    bytes.truncate(len);
    if len != expected || expected == 0 {
        file.take((limit.min(host.max_size() + 1) - len) as u64).read_to_end(&mut bytes)?;
    }
    host.check_size(bytes.len())?;
    Ok((bytes, Some(metadata)))
}
