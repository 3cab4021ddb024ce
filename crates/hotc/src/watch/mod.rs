//! Reloads a context when its files are saved.
//!
//! A [`worker`] thread waits for a save to be complete, and compiles it against a snapshot of the
//! program. The host's thread only takes the result and commits it.

mod paths;
mod worker;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, mem, process};

use crate::compile::{Readings, Recompiled, STACK_SIZE, Snapshot};
use crate::error::{Error, ErrorKind, Result};
use crate::os::SignalMask;
use crate::{Context, Options, Reload};
use worker::{Message, Worker};

/// Watches the files that a context's sources read, headers too, and compiles each save in the
/// background. The context changes only during [`poll`](Self::poll) or [`wait`](Self::wait).
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("game.c");
/// # std::fs::write(&path, "void frame(void) {}").unwrap();
/// let mut context = hotc::Context::new();
/// context.compile_file(&path)?;
/// let frame: extern "C" fn() = unsafe { context.function("frame")? };
/// let mut watcher = hotc::Watcher::new(&context)?;
/// for _ in 0..60 {
///     match watcher.poll(&mut context) {
///         Some(Ok(report)) => eprintln!("{report}"),
///         Some(Err(error)) => eprintln!("{error}"),
///         None => {}
///     }
///     frame();
/// }
/// # Ok::<(), hotc::Error>(())
/// ```
///
/// Its threads take no signals, and have ended once it is dropped. The child of a `fork` has none
/// of them, and can only drop it.
pub struct Watcher {
    snapshot: Arc<Snapshot>,
    messages: mpsc::Sender<Message>,
    mailbox: Arc<Mailbox>,
    thread: Option<JoinHandle<()>>,
    /// The one that has the threads.
    process: u32,
    reported_at: Instant,
    is_repeat: bool,
}

/// What the worker follows: a program, and how to compile it.
struct Subject {
    snapshot: Arc<Snapshot>,
    options: Options,
    /// What sources read that failed to join the program.
    rejected: Readings,
}

/// The newest result that the host has not taken.
#[derive(Default)]
struct Mailbox {
    delivery: Mutex<Option<Delivery>>,
    has_delivery: Condvar,
}

struct Delivery {
    snapshot: Arc<Snapshot>,
    result: Result<Recompiled>,
    saved_at: Option<Instant>,
    /// The files are as they were for the result before.
    is_same: bool,
}

impl Watcher {
    /// Starts to watch what `context` has compiled, and what it compiles later. A file that has
    /// changed since it was compiled counts as saved. If the last [`Context::compile`] failed, its
    /// files are watched too, and a save of one gives an empty report: the moment to try again.
    ///
    /// # Errors
    ///
    /// If the context is not reloadable, or the system's limit on watches or threads is reached.
    pub fn new(context: &Context) -> Result<Self> {
        context.options.require_reloadable()?;
        let subject = Subject::of(context);
        let (snapshot, mailbox) = (subject.snapshot.clone(), Arc::<Mailbox>::default());
        let (messages, inbox) = mpsc::channel();
        // Threads inherit the mask, so the host's signals stay with its own.
        let _signals = SignalMask::block_asynchronous();
        let worker = Worker::new(subject, messages.clone(), mailbox.clone())?;
        let thread = thread::Builder::new().name("hotc watcher".into()).stack_size(STACK_SIZE);
        let thread = Some(thread.spawn(move || worker.run(inbox)).map_err(cannot_watch)?);
        Ok(Self {
            snapshot,
            messages,
            mailbox,
            thread,
            process: process::id(),
            reported_at: Instant::now(),
            is_repeat: false,
        })
    }

    /// Commits a save that has been compiled, as [`Context::reload`] does, or gives its error. With
    /// none it returns at once, having made no system call. The report is empty if the files were
    /// saved as the running program has them.
    pub fn poll(&mut self, context: &mut Context) -> Option<Result<Reload>> {
        self.wait(context, Duration::ZERO)
    }

    /// Like [`poll`](Self::poll), but waits for a save for up to `timeout`.
    pub fn wait(&mut self, context: &mut Context, timeout: Duration) -> Option<Result<Reload>> {
        let mut start = None;
        loop {
            self.follow(context);
            let mut elapsed = || start.get_or_insert_with(Instant::now).elapsed();
            let left = if timeout.is_zero() { timeout } else { timeout.saturating_sub(elapsed()) };
            let Delivery { snapshot, result, saved_at, is_same } =
                self.mailbox.wait(left).take()?;
            if !Arc::ptr_eq(&snapshot, &self.snapshot) {
                continue;
            }
            let Some(result) = result.and_then(|it| context.commit_recompiled(it)).transpose()
            else {
                self.send(Message::Retry { may_patch: false });
                continue;
            };
            self.is_repeat = is_same && saved_at.is_some_and(|time| time > self.reported_at);
            if !is_same {
                self.reported_at = Instant::now();
            }
            self.follow(context);
            return Some(result);
        }
    }

    /// Waits for up to `timeout` until there is something to poll for. This needs no context, so
    /// a host that keeps that under a lock can wait without holding it.
    pub fn is_ready(&self, timeout: Duration) -> bool {
        self.mailbox.wait(timeout).is_some()
    }

    /// Compiles the last save once more, for a later poll. This is for a reload that failed because
    /// of what the program was doing.
    pub fn retry(&self) {
        self.send(Message::Retry { may_patch: true });
    }

    /// Whether the last result came from saving the files again, unchanged, after the first error
    /// for them had been returned. A host can take that as the answer to a question.
    pub fn is_repeat(&self) -> bool {
        self.is_repeat
    }

    fn follow(&mut self, context: &Context) {
        if !self.snapshot.is_of(&context.program) {
            let subject = Subject::of(context);
            self.snapshot = subject.snapshot.clone();
            self.send(Message::Follow(Box::new(subject)));
        }
    }

    /// The worker listens until it is told to stop.
    fn send(&self, message: Message) {
        self.messages.send(message).ok();
    }
}

impl Context {
    /// Whether a script calls `hotc_reload_point()`. If none does, a reload that is
    /// [busy](ErrorKind::Busy) can succeed only when the scripts' functions have returned.
    pub fn has_reload_point(&self) -> bool {
        let parts = self.program.modules.iter().flat_map(|linked| linked.parts());
        parts.map(|part| &part.object.module).any(|module| {
            module.symbols.entries().any(|(id, _)| module.name(id) == "hotc_reload_point")
        })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if process::id() != self.process {
            // The missing threads may have held the channel's lock, which dropping it takes.
            let unused = mpsc::channel().0;
            return mem::forget((self.thread.take(), mem::replace(&mut self.messages, unused)));
        }
        self.send(Message::Stop);
        self.thread.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Watcher").finish_non_exhaustive()
    }
}

impl Subject {
    fn of(context: &Context) -> Self {
        Self {
            snapshot: Arc::new(Snapshot::of(&context.program)),
            options: context.options.clone(),
            rejected: context.rejected.clone(),
        }
    }
}

impl Mailbox {
    fn put(&self, mut delivery: Option<Delivery>) {
        let mut place = self.lock();
        if let (Some(new), Some(untaken)) = (&mut delivery, &*place) {
            new.is_same &= untaken.is_same;
        }
        let _replaced = mem::replace(&mut *place, delivery);
        // The host does not wait while that is freed.
        drop(place);
        self.has_delivery.notify_all();
    }

    fn wait(&self, timeout: Duration) -> MutexGuard<'_, Option<Delivery>> {
        if timeout.is_zero() {
            return self.lock();
        }
        let waited = self.has_delivery.wait_timeout_while(self.lock(), timeout, |it| it.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn lock(&self) -> MutexGuard<'_, Option<Delivery>> {
        self.delivery.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn cannot_watch(error: impl fmt::Display) -> Error {
    Error::message(ErrorKind::Watch, format!("cannot watch the sources: {error}"))
}
