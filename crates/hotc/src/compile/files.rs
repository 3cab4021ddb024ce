//! The files that the preprocessor reads.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use hotc_front::source::{self, Files, SPARE_CAPACITY};

use super::inputs::{Inputs, Reading, Readings};
use super::preludes::Preludes;
use crate::{Source, os};

/// No file of C is this long, and a device may be endless.
const MAX_FILE_SIZE: usize = 1 << 30;

/// The real file system, for one compilation.
#[derive(Default)]
pub struct FileSystem {
    /// With one, a record is kept of what is read.
    origin: Option<Arc<Origin>>,
    readings: Mutex<Readings>,
}

/// What the reloadable sources that were compiled from one working directory share.
pub struct Origin {
    /// Paths start from here even after the working directory has changed.
    folder: PathBuf,
    preludes: Preludes,
}

impl Origin {
    /// The one for the working directory, which replaces `last` unless that is it.
    pub fn current(last: &mut Option<Arc<Self>>) -> Arc<Self> {
        let folder = std::env::current_dir().unwrap_or_default();
        last.take_if(|last| last.folder != folder);
        last.get_or_insert_with(|| Arc::new(Self { folder, preludes: Preludes::default() })).clone()
    }
}

impl From<Arc<Origin>> for FileSystem {
    fn from(origin: Arc<Origin>) -> Self {
        Self { origin: Some(origin), ..Self::new() }
    }
}

impl FileSystem {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn size_of(&self, source: &Source) -> u64 {
        match &source.0 {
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
        Self { origin: self.origin.clone(), ..Self::new() }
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
            return read(path, limit).map(|(bytes, _)| bytes);
        };
        let (reading, bytes) = Reading::take(path, origin.folder.join(path), limit);
        self.add_readings([Arc::new(reading)]);
        bytes
    }

    fn may_have_folder(&self, path: &Path) -> bool {
        self.watches(path) || self.metadata(path).is_some_and(|metadata| metadata.is_dir())
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        let identity = |path| self.metadata(path).map(|file| (file.dev(), file.ino()));
        identity(first) == identity(second)
    }
}

/// An ordinary file takes four system calls, and is copied once.
pub(super) fn read(path: &Path, limit: usize) -> io::Result<(Vec<u8>, Metadata)> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "it is longer than 1 GiB");
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let expected = limit.min(metadata.len() as usize);
    if expected > MAX_FILE_SIZE {
        return Err(too_large());
    }
    let mut bytes = vec![0; expected + SPARE_CAPACITY];
    // Asking for more than is expected shows whether the file has grown.
    let len =
        file.read(&mut bytes[..limit.min(expected + 1)]).or_else(|error| match error.kind() {
            io::ErrorKind::Interrupted => Ok(0),
            _ => Err(error),
        })?;
    bytes.truncate(len);
    if len != expected || expected == 0 {
        file.take((limit.min(MAX_FILE_SIZE + 1) - len) as u64).read_to_end(&mut bytes)?;
    }
    if bytes.len() > MAX_FILE_SIZE { Err(too_large()) } else { Ok((bytes, metadata)) }
}
