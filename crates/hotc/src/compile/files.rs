//! The files that the preprocessor reads, and the record of them that tells a reload what changed.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use hotc_front::source::{self, Files, SPARE_CAPACITY};

use crate::Source;

/// No file of C is this long, and a device may be endless.
const MAX_FILE_SIZE: usize = 1 << 30;

/// The real file system, for one compilation.
pub struct FileSystem {
    /// What relative paths start from. If empty, the working directory.
    folder: PathBuf,
    readings: Option<Mutex<Vec<Reading>>>,
}

/// Everything that decided what a module became.
pub struct Inputs {
    pub source: Source,
    folder: PathBuf,
    readings: Vec<Reading>,
}

/// Looks for changed files, and reads each only once.
#[derive(Default)]
pub struct Survey(HashMap<(PathBuf, usize), Option<u64>>);

/// Contents are compared, since two saves may get the same time stamp.
struct Reading {
    path: PathBuf,
    limit: usize,
    /// `None` if the file could not be read: a header that appears later may hide another.
    digest: Option<u64>,
}

impl FileSystem {
    pub fn new() -> Self {
        Self { folder: PathBuf::new(), readings: None }
    }

    /// One that keeps a record, in which paths stay good when the working directory changes.
    pub fn recording() -> Self {
        Self {
            folder: std::env::current_dir().unwrap_or_default(),
            readings: Some(Mutex::default()),
        }
    }

    pub fn size_of(&self, source: &Source) -> u64 {
        match &source.0 {
            source::Source::File(path) => self.metadata(path).map_or(0, |file| file.len()),
            source::Source::Text { bytes, .. } => bytes.len() as u64,
        }
    }

    /// Hands over the record, if one was kept.
    pub fn inputs(&self, source: &Source) -> Option<Inputs> {
        let mut readings = self.readings.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        let readings = std::mem::take(&mut *readings);
        Some(Inputs { source: source.clone(), folder: self.folder.clone(), readings })
    }

    fn metadata(&self, path: &Path) -> Option<fs::Metadata> {
        fs::metadata(self.folder.join(path)).ok()
    }
}

impl Files for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_prefix(path, usize::MAX)
    }

    fn read_prefix(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let Some(readings) = &self.readings else { return read(path, limit) };
        let path = self.folder.join(path);
        let bytes = read(&path, limit);
        let reading = Reading { path, limit, digest: digest(&bytes) };
        readings.lock().unwrap_or_else(PoisonError::into_inner).push(reading);
        bytes
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        let identity = |path| self.metadata(path).map(|file| (file.dev(), file.ino()));
        identity(first) == identity(second)
    }
}

impl Inputs {
    /// The file system in which to compile the source again.
    pub fn file_system(&self) -> FileSystem {
        FileSystem { folder: self.folder.clone(), readings: Some(Mutex::default()) }
    }
}

impl Survey {
    pub fn has_changed(&mut self, inputs: &Inputs) -> bool {
        inputs.readings.iter().any(|Reading { path, limit, digest: before }| {
            let now = self.0.entry((path.clone(), *limit));
            now.or_insert_with(|| digest(&read(path, *limit))) != before
        })
    }
}

fn digest(bytes: &io::Result<Vec<u8>>) -> Option<u64> {
    Some(foldhash::quality::FixedState::default().hash_one(bytes.as_ref().ok()?))
}

/// An ordinary file takes four system calls, and is copied once.
fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "it is longer than 1 GiB");
    let mut file = File::open(path)?;
    let expected = limit.min(file.metadata()?.len() as usize);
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
    if bytes.len() > MAX_FILE_SIZE { Err(too_large()) } else { Ok(bytes) }
}
