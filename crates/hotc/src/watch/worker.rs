//! The watcher's thread: decides when a save is complete, and compiles it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use notify::{Event, EventKind};

use super::paths::Paths;
use super::{Delivery, Mailbox, Subject};
use crate::compile::{Outcome, Reading, Readings, Scope, Survey};
use crate::error::Result;

/// Writes that follow one another this closely are one save.
const BURST: Duration = Duration::from_millis(20);
/// A file that is missing or empty is expected back for this long.
const ABSENCE: Duration = Duration::from_secs(1);
/// A file that is open is half-written. Its writer may never close it, so it counts as whole once
/// it has been left alone for this long.
const OPEN_WRITE: Duration = Duration::from_secs(5);

pub enum Message {
    Event(notify::Result<Event>),
    Follow(Box<Subject>),
    Retry { may_patch: bool },
    Stop,
}

pub struct Worker {
    subject: Subject,
    paths: Paths,
    mailbox: Arc<Mailbox>,
    /// What the last compilation read, which is more than the program did if it failed.
    attempted: Readings,
    /// The same for the last one that was delivered.
    answered: Readings,
    /// The earliest time for the next compilation, if one is needed.
    due: Option<Instant>,
    /// The files that are in the middle of a save, each with the time until which to wait for it.
    unsettled: HashMap<PathBuf, Instant>,
    /// When the first file was saved that no delivery has answered yet.
    saved_at: Option<Instant>,
    may_patch: bool,
}

impl Worker {
    pub fn new(subject: Subject, messages: Sender<Message>, mailbox: Arc<Mailbox>) -> Result<Self> {
        let mut worker = Self {
            subject,
            paths: Paths::new(move |event| _ = messages.send(Message::Event(event)))?,
            mailbox,
            attempted: Readings::new(),
            answered: Readings::new(),
            due: Some(Instant::now()),
            unsettled: HashMap::new(),
            saved_at: None,
            may_patch: true,
        };
        worker.watch()?;
        if !Survey::default().are_current(&worker.subject.rejected) {
            worker.saved_at = worker.due;
        }
        Ok(worker)
    }

    pub fn run(mut self, inbox: Receiver<Message>) {
        let mut finished = None;
        loop {
            // A result goes out only if nothing has happened to its files meanwhile.
            let start = self.due.map(|due| self.unsettled.values().fold(due, |a, &b| a.max(b)));
            let patience = match start {
                Some(start) => start.saturating_duration_since(Instant::now()),
                None if finished.is_some() => Duration::ZERO,
                None => Duration::MAX,
            };
            match inbox.recv_timeout(patience) {
                Ok(Message::Event(event)) => self.notice(event),
                Ok(Message::Follow(subject)) => {
                    self.subject = *subject;
                    (self.attempted, self.answered) = Default::default();
                    self.mailbox.put(None);
                    self.due.get_or_insert_with(Instant::now);
                }
                Ok(Message::Retry { may_patch }) => {
                    self.may_patch &= may_patch;
                    self.due.get_or_insert_with(Instant::now);
                }
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if start.is_some() => finished = self.compile(),
                Err(RecvTimeoutError::Timeout) => {
                    (self.saved_at, self.may_patch) = (None, true);
                    self.answered = self.attempted.clone();
                    self.mailbox.put(finished.take());
                }
            }
        }
    }

    fn notice(&mut self, event: notify::Result<Event>) {
        let now = Instant::now();
        // If events were lost, any file may have changed, and any writer may have finished.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.unsettled.clear();
            self.due = Some(now + BURST);
            return;
        };
        for path in event.paths.into_iter().filter(|path| self.paths.contains(path)) {
            let wait = match event.kind {
                // The two halves of a rename are reported by themselves too.
                EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => continue,
                // A file may have become readable. Its folder is only being used.
                EventKind::Modify(ModifyKind::Metadata(_)) => {
                    if !path.is_dir() {
                        self.due = Some(now + BURST);
                    }
                    continue;
                }
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => settling_time(&path),
                EventKind::Access(_) => continue,
                EventKind::Create(CreateKind::File) if is_link(&path) => Duration::ZERO,
                EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_)) => {
                    OPEN_WRITE
                }
                // The files of a new folder are yet to come.
                EventKind::Create(_) => ABSENCE,
                _ => settling_time(&path),
            };
            self.unsettled.insert(path, now + wait);
            self.saved_at.get_or_insert(now);
            self.due = Some(now + BURST);
        }
    }

    /// `None` if there is nothing to tell.
    fn compile(&mut self) -> Option<Delivery> {
        self.due = None;
        let awaited = std::mem::take(&mut self.unsettled);
        let is_same = !self.answered.is_empty() && Survey::default().are_current(&self.answered);
        let mut attempted = Readings::new();
        let result = self.watch().and_then(|()| {
            let Subject { snapshot, options, .. } = &self.subject;
            let scope = if self.may_patch && !is_same { Scope::Bodies } else { Scope::Modules };
            snapshot.recompile(options, &[], scope, &mut attempted)
        });
        self.attempted = attempted;
        // Watching also makes the events so far arrive, which may call the result off.
        let result = self.watch().and(result);

        // Linux tells of a truncation only when it has freed the blocks, which can take a while.
        let now = Instant::now();
        for reading in self.subject.snapshot.readings() {
            if let Some(path) = emptied(&reading)
                && !awaited.contains_key(&path)
            {
                self.unsettled.insert(path, now + ABSENCE);
            }
        }
        // A header that was read for the first time may have been saved before it was watched.
        if !self.unsettled.is_empty() || !Survey::default().are_current(&self.attempted) {
            self.due = Some(now + BURST);
        }
        let is_unchanged = result.as_ref().is_ok_and(|it| matches!(it.outcome, Outcome::Unchanged));
        let (snapshot, saved_at) = (self.subject.snapshot.clone(), self.saved_at);
        let delivery = Delivery { snapshot, result, saved_at, is_same };
        (!is_unchanged || saved_at.is_some()).then_some(delivery)
    }

    fn watch(&mut self) -> Result<()> {
        let current = self.subject.snapshot.readings();
        let readings = current.iter().chain(&self.subject.rejected).chain(&self.attempted);
        let readings = readings.filter(|reading| reading.is_on_disk());
        self.paths.watch(&readings.map(|reading| reading.path.as_path()).collect())
    }
}

/// The real path of a file that had something in it, and now has not.
fn emptied(reading: &Arc<Reading>) -> Option<PathBuf> {
    fs::metadata(&reading.path).ok().filter(|metadata| metadata.len() == 0)?;
    let is_as_read = Survey::default().are_current(std::slice::from_ref(reading));
    fs::canonicalize(&reading.path).ok().filter(|_| !is_as_read)
}

/// How long to wait for more of a file that nobody is writing.
fn settling_time(path: &Path) -> Duration {
    let is_there = fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
    if is_there { Duration::ZERO } else { ABSENCE }
}

/// A link of either kind is made whole, without being opened.
fn is_link(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_symlink() || metadata.nlink() > 1)
}
