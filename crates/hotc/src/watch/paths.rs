//! Which directory entries decide what a path means, and the system's watches on them.
//!
//! A watch on a file would end with the first save by rename, and there can be none on a file that
//! is missing. So the folders are watched, all the way from the root and through every link.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{fs, thread};

use notify::{Config, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::cannot_watch;
use crate::error::Result;

/// As in Linux.
const MAX_LINKS: usize = 40;

pub struct Paths {
    watcher: RecommendedWatcher,
    /// It is dropped after the watcher.
    _thread: ThreadEnd,
    /// None has a link in its folder's path.
    entries: BTreeSet<PathBuf>,
}

/// notify does not join its thread, which would then outlive a library that is unloaded. Dropping
/// this waits until the thread that drops the matching [`Handler`] is gone.
struct ThreadEnd(Receiver<PathBuf>);

struct Handler<F> {
    handle: F,
    /// Takes the thread's folder under /proc.
    farewell: Sender<PathBuf>,
}

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        let Ok(folder) = self.0.recv() else { return };
        while folder.exists() {
            thread::yield_now();
        }
    }
}

impl<F: EventHandler> EventHandler for Handler<F> {
    fn handle_event(&mut self, event: notify::Result<notify::Event>) {
        self.handle.handle_event(event);
    }
}

impl<F> Drop for Handler<F> {
    fn drop(&mut self) {
        fs::canonicalize("/proc/thread-self").ok().map(|folder| self.farewell.send(folder));
    }
}

impl Paths {
    pub fn new(handle: impl EventHandler) -> Result<Self> {
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let ((farewell, end), config) =
            (mpsc::channel(), Config::default().with_event_kinds(kinds));
        let watcher = RecommendedWatcher::new(Handler { handle, farewell }, config);
        let watcher = watcher.map_err(cannot_watch)?;
        Ok(Self { watcher, _thread: ThreadEnd(end), entries: BTreeSet::new() })
    }

    pub fn contains(&self, entry: &Path) -> bool {
        self.entries.contains(entry)
    }

    /// Watches just these files. A change to one is seen from the moment that this returns.
    pub fn watch(&mut self, files: &BTreeSet<&Path>) -> Result<()> {
        let resolve_all = || {
            let mut entries = BTreeSet::new();
            files.iter().for_each(|file| resolve(file, &mut entries));
            entries
        };
        let mut entries = resolve_all();
        // A folder may appear before its parent is watched, and then nothing tells of it.
        loop {
            let old = std::mem::replace(&mut self.entries, entries);
            let wanted = folders(&self.entries);
            for folder in folders(&old).difference(&wanted) {
                // The watch on a removed folder has ended by itself.
                self.watcher.unwatch(folder).ok();
            }
            for folder in wanted {
                // A folder that is gone, or that may not be listed, is no reason to give up the rest.
                if let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive)
                    && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
                {
                    return Err(cannot_watch(error));
                }
            }
            entries = resolve_all();
            if entries == self.entries {
                return Ok(());
            }
        }
    }
}

fn folders(entries: &BTreeSet<PathBuf>) -> BTreeSet<&Path> {
    entries.iter().filter_map(|entry| entry.parent()).collect()
}

/// Walks a path as the kernel does, and adds each entry on the way, up to one that is no folder.
fn resolve(path: &Path, entries: &mut BTreeSet<PathBuf>) {
    let (mut here, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return };
        let mut next = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = here.pop(),
            Component::RootDir | Component::Prefix(_) => here.push(component),
            Component::Normal(name) => {
                here.push(name);
                entries.insert(here.clone());
                match fs::read_link(&here) {
                    Ok(target) if links < MAX_LINKS => {
                        (next, links) = (target.join(next), links + 1);
                        here.pop();
                    }
                    Err(_) if here.is_dir() => {}
                    _ => return,
                }
            }
        }
        rest = next;
    }
}
