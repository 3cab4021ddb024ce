//! Finds headers along the search path, and reads each file once.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::ops;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use hotc_ir::{Table, index_type};

use super::bundled;
use crate::names::Name;
use crate::options::{Options, Standard};
use crate::source::{Files, SourceMap, Text};

index_type!(pub FileId);

pub struct Headers<'a> {
    pub disk: &'a dyn Files,
    options: &'a Options,
    /// Made by the first search.
    folders: Vec<Folder<'a>>,
    pub opened: Opened,
}

#[derive(Clone, Default)]
pub struct Opened {
    pub files: Table<FileId, File>,
    /// Every path that was tried. A later compilation that goes on from here seldom adds one.
    by_path: Arc<HashMap<OsString, Option<FileId>>>,
    once_only: Vec<FileId>,
}

#[derive(Clone)]
pub struct File {
    pub path: Arc<Path>,
    pub text: Arc<Text>,
    /// While this macro is defined, the file is empty.
    pub guard: Option<Name>,
    pub is_once_only: bool,
    pub times_entered: u32,
}

struct Folder<'a> {
    path: &'a Path,
    is_system: bool,
    /// Whether each subfolder that was asked for may exist. Most of glibc is in bits/ and sys/,
    /// so this spares most failed opens.
    subfolders: Vec<(Box<[u8]>, bool)>,
}

/// What a directive asks for.
pub struct Request<'r> {
    pub name: &'r [u8],
    /// The file whose folder is tried first.
    pub beside: Option<&'r Path>,
    pub first_folder: usize,
}

#[derive(Clone, Copy)]
pub struct Found<T> {
    pub item: T,
    /// Where `#include_next` goes on.
    pub next_folder: usize,
    pub is_system: bool,
}

impl<'a> Headers<'a> {
    pub fn new(options: &'a Options, disk: &'a dyn Files, opened: Opened) -> Self {
        Self { disk, options, folders: Vec::new(), opened }
    }

    pub fn find(
        &mut self,
        request: &Request,
        sources: &mut SourceMap,
    ) -> io::Result<Option<Found<FileId>>> {
        self.search(request, |this, path| this.open(path, sources))
    }

    /// Finds a file and returns its first `limit` bytes as they are.
    pub fn find_bytes(
        &mut self,
        request: &Request,
        limit: usize,
        sources: &mut SourceMap,
    ) -> io::Result<Option<Vec<u8>>> {
        let found = self.search(request, |this, path| {
            if let Some(text) = bundled::at(&path) {
                return Ok(Some(text.bytes().iter().copied().take(limit).collect()));
            }
            let bytes = none_if_missing(this.disk.read_prefix(&path, limit))?;
            Ok(bytes.inspect(|_| sources.note_read(path)))
        });
        Ok(found?.map(|found| found.item))
    }

    pub fn add(&mut self, path: &Path, bytes: Vec<u8>) -> io::Result<FileId> {
        Ok(self.add_text(path, text_of(bytes, self.options)?))
    }

    pub fn set_once_only(&mut self, id: FileId) {
        if !std::mem::replace(&mut self.opened.files[id].is_once_only, true) {
            self.opened.once_only.push(id);
        }
    }

    /// Whether the file has had its one turn, under this path or another.
    pub fn is_spent(&mut self, id: FileId) -> bool {
        let file = &self.opened.files[id];
        let is_alias = |&other: &FileId| {
            let other = &self.opened.files[other];
            other.text.bytes() == file.text.bytes()
                && self.disk.is_same_file(&other.path, &file.path)
        };
        self.opened.files[id].is_once_only =
            file.is_once_only || self.opened.once_only.iter().any(is_alias);
        self.opened.files[id].is_once_only
    }

    fn search<T>(
        &mut self,
        request: &Request,
        mut open: impl FnMut(&mut Self, PathBuf) -> io::Result<Option<T>>,
    ) -> io::Result<Option<Found<T>>> {
        let name = path_from(request.name);
        let unlisted = |item| Found { item, next_folder: 0, is_system: false };
        if name.is_absolute() {
            return Ok(open(self, name.into_owned())?.map(unlisted));
        }
        if let Some(folder) = self.disk.first_folder()
            && request.beside.is_some_and(|includer| !self.keeps_to_itself(includer, folder))
            && let Some(item) = open(self, join(folder, &name))?
        {
            return Ok(Some(Found { item, next_folder: 1, is_system: false }));
        }
        if let Some(folder) = request.beside.and_then(Path::parent)
            && let Some(item) = open(self, join(folder, &name))?
        {
            return Ok(Some(unlisted(item)));
        }
        if self.folders.is_empty() {
            self.folders = search_path(self.options, self.disk);
        }
        for index in request.first_folder..self.folders.len() {
            let folder = &mut self.folders[index];
            let (path, is_system) = (folder.path, folder.is_system);
            if folder.may_have(request.name, self.disk)
                && let Some(item) = open(self, join(path, &name))?
            {
                return Ok(Some(Found { item, next_folder: index + 1, is_system }));
            }
        }
        let path = join(bundled::LIBC_FOLDER.as_ref(), &name);
        let next_folder = self.folders.len() + 1;
        if request.first_folder < next_folder && bundled::at(&path).is_some() && !self.has_libc() {
            return Ok(open(self, path)?.map(|item| Found { item, next_folder, is_system: true }));
        }
        Ok(None)
    }

    /// Whether the files beside `includer` go before those of the host's `folder`.
    fn keeps_to_itself(&self, includer: &Path, folder: &Path) -> bool {
        let Options { system_include_paths, platform_include_paths, .. } = self.options;
        let mut system = system_include_paths.iter().chain(platform_include_paths);
        includer.starts_with(folder)
            || bundled::is_in_folder(includer)
            || system.any(|system| includer.starts_with(system))
    }

    /// Whether a C library's own headers are installed. Ours would clash with them.
    pub fn has_libc(&self) -> bool {
        let mut system = self.folders.iter().filter(|folder| folder.is_system);
        system.any(|folder| self.disk.read_prefix(&folder.path.join("features.h"), 1).is_ok())
    }

    fn open(&mut self, path: PathBuf, sources: &mut SourceMap) -> io::Result<Option<FileId>> {
        if let Some(&known) = self.opened.by_path.get(path.as_os_str()) {
            return Ok(known);
        }
        let id = if bundled::is_in_folder(&path) {
            bundled::at(&path).map(|text| self.add_text(&path, text))
        } else if let Some(bytes) = none_if_missing(self.disk.read(&path))? {
            sources.note_read(path.clone());
            Some(self.add(&path, bytes)?)
        } else {
            None
        };
        Arc::make_mut(&mut self.opened.by_path).insert(path.into_os_string(), id);
        Ok(id)
    }

    fn add_text(&mut self, path: &Path, text: Text) -> FileId {
        let (path, text) = (path.into(), Arc::new(text));
        self.opened.files.add(File {
            path,
            text,
            guard: None,
            is_once_only: false,
            times_entered: 0,
        })
    }
}

impl Folder<'_> {
    fn may_have(&mut self, name: &[u8], disk: &dyn Files) -> bool {
        if self.path.as_os_str() == bundled::FOLDER {
            return bundled::named(name).is_some();
        }
        let Some(slash) = name.iter().position(|&byte| byte == b'/') else { return true };
        let subfolder = &name[..slash];
        if let Some(&(_, may_exist)) = self.subfolders.iter().find(|it| *it.0 == *subfolder) {
            return may_exist;
        }
        let may_exist = disk.may_have_folder(&join(self.path, &path_from(subfolder)));
        self.subfolders.push((subfolder.into(), may_exist));
        may_exist
    }
}

/// As in gcc, a folder is searched once, and `-I` does not move a system folder.
fn search_path<'a>(options: &'a Options, disk: &'a dyn Files) -> Vec<Folder<'a>> {
    let system = (options.system_include_paths.iter().map(PathBuf::as_path))
        .chain([Path::new(bundled::FOLDER)])
        .chain(options.platform_include_paths.iter().map(PathBuf::as_path));
    let user = options.include_paths.iter().filter(|path| !system.clone().any(|it| it == *path));
    let user = disk.first_folder().into_iter().chain(user.map(PathBuf::as_path));
    let all = user.map(|path| (path, false)).chain(system.clone().map(|it| (it, true)));
    let mut folders = Vec::<Folder>::new();
    for (path, is_system) in all {
        if folders.iter().all(|folder| folder.path != path) {
            folders.push(Folder { path, is_system, subfolders: Vec::new() });
        }
    }
    folders
}

fn join(folder: &Path, name: &Path) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.as_os_str().len());
    path.extend([folder, name]);
    path
}

pub fn path_from(bytes: &[u8]) -> Cow<'_, Path> {
    cfg_select! {
        unix => {
            use std::os::unix::ffi::OsStrExt;
            Path::new(std::ffi::OsStr::from_bytes(bytes)).into()
        }
        _ => {
            PathBuf::from(String::from_utf8_lossy(bytes).into_owned()).into()
        }
    }
}

fn none_if_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => Ok(None),
        result => result.map(Some),
    }
}

pub fn text_of(bytes: Vec<u8>, options: &Options) -> io::Result<Text> {
    let has_trigraphs = options.dialect.is_strict && !options.dialect.has(Standard::C23);
    Ok(Text::new(normalize(bytes, has_trigraphs)?))
}

/// Translation phase 1, after which the lexer sees no byte order mark, line that ends in a lone
/// carriage return, or trigraph.
fn normalize(mut bytes: Vec<u8>, has_trigraphs: bool) -> io::Result<Vec<u8>> {
    match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, _, 0, ..] | [0, 1..=127, 0, _, ..] => {
            let message = "it is encoded as UTF-16; save it as UTF-8";
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    let mut at = 0;
    while let Some(found) = memchr::memchr(b'\r', &bytes[at..]) {
        at += found + 1;
        if bytes.get(at) != Some(&b'\n') {
            bytes[at - 1] = b'\n';
        }
    }
    Ok(if has_trigraphs { without_trigraphs(bytes) } else { bytes })
}

fn without_trigraphs(bytes: Vec<u8>) -> Vec<u8> {
    let mut out = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(b'?', &bytes) {
        if let [_, b'?', third, ..] = bytes[at..]
            && let Some(index) = b"=(/)'<!>-".iter().position(|&byte| byte == third)
        {
            out.extend_from_slice(&bytes[copied..at]);
            out.push(b"#[\\]^{|}~"[index]);
            copied = at + 3;
        }
    }
    if copied == 0 {
        return bytes;
    }
    out.extend_from_slice(&bytes[copied..]);
    out
}

impl ops::Index<FileId> for Headers<'_> {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.opened.files[id]
    }
}

impl ops::IndexMut<FileId> for Headers<'_> {
    fn index_mut(&mut self, id: FileId) -> &mut File {
        &mut self.opened.files[id]
    }
}
