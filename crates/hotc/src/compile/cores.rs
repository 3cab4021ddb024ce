//! Keeps the threads of one compilation down to the number of cores.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::os::CoreSet;

/// For a thread that compiles.
pub const STACK_SIZE: usize = 8 << 20;

#[derive(Default)]
pub struct Cores {
    /// Asking the system takes time, so small inputs never do.
    count: OnceLock<NonZero<usize>>,
    /// Those of the thread that asked for the compilation.
    allowed: OnceLock<CoreSet>,
    started: AtomicUsize,
    finished: AtomicUsize,
}

impl Cores {
    pub fn limited_to(count: NonZero<usize>) -> Self {
        Self { count: count.into(), ..Self::default() }
    }

    /// Starts a thread, if a core is free and the system allows. Somebody must then call
    /// [`Cores::release`].
    pub fn spawn<'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() + Send + 'scope,
    ) -> Option<ScopedJoinHandle<'scope, ()>> {
        let take = |started| self.has_room_after(started).then_some(started + 1);
        self.started.try_update(Relaxed, Relaxed, take).ok()?;
        // Linux likes to run a thread where it was started or woken, in its partner's time.
        let others = self.allowed.get_or_init(CoreSet::allowed).without_current();
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
            others.move_there();
            work();
        });
        thread::yield_now();
        thread.ok()
    }

    /// One core more is free.
    pub fn release(&self) {
        self.finished.fetch_add(1, Relaxed);
    }

    pub fn has_spare(&self) -> bool {
        self.has_room_after(self.started.load(Relaxed))
    }

    /// The thread that asked for the compilation takes a core too.
    fn has_room_after(&self, started: usize) -> bool {
        let ask = || thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        1 + started < self.count.get_or_init(ask).get() + self.finished.load(Relaxed)
    }
}
