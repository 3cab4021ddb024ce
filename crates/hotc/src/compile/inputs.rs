//! The record of the files that a module was made from, which tells a reload what has changed.

use std::fs::{self, Metadata};
use std::hash::BuildHasher;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hashbrown::HashMap;
use hotc_front::patch::Revision;
use hotc_front::source;

use super::files::{self, FileSystem, Origin};
use crate::Source;
use crate::host_files::HostFiles;

/// Two saves this close together may get the same time stamp, on the coarsest file systems.
const STAMP_RESOLUTION: Duration = Duration::from_secs(2);

/// Everything that decided what a module became.
#[derive(Clone)]
pub struct Inputs {
    pub source: Source,
    /// The edits that have been patched in since it was compiled as a whole.
    pub revision: Revision,
    pub(super) origin: Arc<Origin>,
    pub readings: Readings,
}

pub type Readings = Vec<Arc<Reading>>;

/// One attempt to read a file.
pub struct Reading {
    /// As the preprocessor asked for it, and in full.
    name: PathBuf,
    pub path: PathBuf,
    host: Arc<HostFiles>,
    limit: usize,
    /// `None` if the file could not be read: a header that appears later may hide another.
    digest: Option<u64>,
    /// `None` if the file was too new for its stamp to prove anything.
    stamp: Option<Stamp>,
}

#[derive(PartialEq)]
struct Stamp {
    file: (u64, u64),
    size: u64,
    changed: (i64, i64),
}

/// Looks for changed files, and reads each only once.
#[derive(Default)]
pub struct Survey(HashMap<(PathBuf, usize), Finding>);

struct Finding {
    reading: Arc<Reading>,
    bytes: Option<Vec<u8>>,
}

/// New contents for one of a module's files, and its inputs with them.
pub struct Edit {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
    pub inputs: Inputs,
}

impl Inputs {
    /// The file system in which to compile the source again.
    pub fn file_system(&self) -> FileSystem {
        FileSystem::from(self.origin.clone())
    }
}

impl Reading {
    pub fn take(
        host: &Arc<HostFiles>,
        name: &Path,
        path: PathBuf,
        limit: usize,
    ) -> (Self, io::Result<Vec<u8>>) {
        let now = SystemTime::now();
        let (bytes, metadata) = match files::read(host, name, &path, limit) {
            Ok((bytes, metadata)) => (Ok(bytes), metadata),
            Err(error) => (Err(error), None),
        };
        let is_settled = |metadata: &Metadata| {
            let changed =
                SystemTime::UNIX_EPOCH + Duration::from_secs(metadata.ctime().unsigned_abs() + 1);
            metadata.is_file() && changed + STAMP_RESOLUTION < now
        };
        let digest = bytes
            .as_ref()
            .ok()
            .map(|bytes| foldhash::quality::FixedState::default().hash_one(bytes));
        let stamp = metadata.filter(is_settled).map(|metadata| Stamp::of(&metadata));
        (Self { name: name.into(), path, host: host.clone(), limit, digest, stamp }, bytes)
    }

    /// Whether the system can tell when it changes.
    #[cfg(feature = "watch")]
    pub fn is_on_disk(&self) -> bool {
        !self.host.has(&self.name)
    }
}

impl Stamp {
    /// No program can set the time of the last change of status.
    fn of(metadata: &Metadata) -> Self {
        Self {
            file: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

impl Survey {
    pub fn has_changed(&mut self, inputs: &Inputs) -> bool {
        !self.are_current(&inputs.readings)
    }

    pub fn are_current(&mut self, readings: &[Arc<Reading>]) -> bool {
        readings.iter().all(|reading| self.is_current(reading))
    }

    fn is_current(&mut self, old: &Reading) -> bool {
        let stamp = || fs::metadata(&old.path).ok().map(|metadata| Stamp::of(&metadata));
        old.stamp.is_some() && old.stamp == stamp()
            || self.finding(old).reading.digest == old.digest
    }

    fn finding(&mut self, old: &Reading) -> &mut Finding {
        self.0.entry((old.path.clone(), old.limit)).or_insert_with(|| {
            let (reading, bytes) = Reading::take(&old.host, &old.name, old.path.clone(), old.limit);
            Finding { reading: Arc::new(reading), bytes: bytes.ok() }
        })
    }

    /// The change to a module's inputs, if just one file has changed. `replacement` is the text
    /// that stands in for its main file now.
    pub fn only_edit(&mut self, inputs: &Inputs, replacement: Option<&Source>) -> Option<Edit> {
        use source::Source::Text;
        let mut changed =
            (0..inputs.readings.len()).filter(|&index| !self.is_current(&inputs.readings[index]));
        let (first, second) = (changed.next(), changed.next());
        let Inputs { source, revision, origin, readings } = inputs;
        let (mut source, mut readings) = (source, readings.clone());
        let (name, bytes) = match (first, second, replacement, &source.0) {
            (None, _, Some(new @ Source(Text { name, bytes })), Text { .. }) => {
                source = new;
                (name.clone(), bytes.clone())
            }
            (Some(index), None, None, _) => {
                let old = &inputs.readings[index];
                // The bytes are taken. Another module that has this header reads it again.
                self.finding(old);
                let Finding { reading, bytes } = self.0.remove(&(old.path.clone(), old.limit))?;
                readings[index] = reading;
                (old.name.clone(), bytes?)
            }
            _ => return None,
        };
        let (source, revision, origin) = (source.clone(), revision.clone(), origin.clone());
        Some(Edit { name, bytes, inputs: Inputs { source, revision, origin, readings } })
    }
}
