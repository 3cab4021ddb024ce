//! Files that come from the host and not from the disk: virtual headers, and a provider's.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::{fmt, io};

use hashbrown::HashMap;
use hotc_front::limits::Excess;

use crate::os;

/// The folder that virtual headers appear to be in.
pub const FOLDER: &str = "<host>";

/// No file of C is this long, and a device may be endless.
const MAX_FILE_SIZE: usize = 1 << 30;

pub type Provider = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

/// One context's. Its compilations share it, on whatever thread they run.
#[derive(Default)]
pub struct HostFiles {
    pub provider: Option<Arc<Provider>>,
    pub memory_limit: Option<usize>,
    headers: RwLock<HashMap<PathBuf, Vec<u8>>>,
}

impl HostFiles {
    pub fn define_header(&self, name: &Path, text: Vec<u8>) {
        let path = normalized(&Path::new(FOLDER).join(name.strip_prefix("/").unwrap_or(name)));
        self.headers.write().unwrap_or_else(PoisonError::into_inner).insert(path, text);
    }

    pub fn copy_headers(&mut self, other: &Self) {
        self.headers = other.headers().clone().into();
    }

    pub fn has_headers(&self) -> bool {
        !self.headers().is_empty()
    }

    /// Whether it is for the host to say what is at `path`.
    pub fn has(&self, path: &Path) -> bool {
        let is_platforms = || os::INCLUDE_PATHS.iter().any(|folder| path.starts_with(folder));
        is_virtual(path) || self.provider.is_some() && !is_platforms()
    }

    /// Up to `limit` bytes of a file that the host [has](Self::has). [`FOLDER`] itself reads as an
    /// empty file until there is a header in it.
    pub fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = match self.provider.as_ref().filter(|_| !is_virtual(path)) {
            Some(provider) => provider(&normalized(path))?,
            None if path.as_os_str() == FOLDER && !self.has_headers() => Vec::new(),
            None => {
                self.headers().get(&normalized(path)).cloned().ok_or(io::ErrorKind::NotFound)?
            }
        };
        bytes.truncate(limit);
        self.check_size(bytes.len())?;
        Ok(bytes)
    }

    /// How long any file may be. A growing buffer takes a multiple of that.
    pub fn max_size(&self) -> usize {
        self.memory_limit.map_or(MAX_FILE_SIZE, |limit| MAX_FILE_SIZE.min(limit / 4))
    }

    pub fn check_size(&self, size: usize) -> io::Result<()> {
        let reason = match self.max_size() {
            most if size <= most => return Ok(()),
            MAX_FILE_SIZE => "it is longer than 1 GiB",
            _ => Excess::Memory.message(),
        };
        Err(io::Error::new(io::ErrorKind::FileTooLarge, reason))
    }

    fn headers(&self) -> RwLockReadGuard<'_, HashMap<PathBuf, Vec<u8>>> {
        self.headers.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for HostFiles {
    fn clone(&self) -> Self {
        let headers = self.headers().clone().into();
        Self { provider: self.provider.clone(), memory_limit: self.memory_limit, headers }
    }
}

impl fmt::Debug for HostFiles {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("HostFiles");
        fields.field("has_provider", &self.provider.is_some());
        fields.field("headers", &self.headers().keys()).finish_non_exhaustive()
    }
}

fn is_virtual(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(FOLDER.as_bytes())
}

/// The path with no `.`, and no `..` after a name. The host's files have no symbolic links.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components().filter(|&component| component != Component::CurDir) {
        if component == Component::ParentDir && result.file_name().is_some() {
            result.pop();
        } else {
            result.push(component);
        }
    }
    result
}
