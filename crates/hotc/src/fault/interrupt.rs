//! Stops a guarded call from another thread.
//!
//! The thread gets a signal. In script code that counts as a fault. In foreign code it makes a
//! detour of the return to the script. A timer sends it again until the guarded call has ended.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::detour::{self, Reason};
use super::guard::Guard;
use crate::error::Result;
use crate::live;
use crate::os::{self, Signal, Timer, address_of, pointer_to};

/// Makes guarded calls that another thread can stop. Its clones stop the same calls.
///
/// ```
/// let mut context = hotc::Context::new();
/// context.compile_str("spin.c", "void spin(void) { for (;;); }")?;
/// let spin: extern "C" fn() = unsafe { context.function("spin")? };
///
/// let interrupter = hotc::Interrupter::new();
/// let error = std::thread::scope(|scope| {
///     scope.spawn(|| while !interrupter.interrupt() {});
///     interrupter.guard(|| spin()).unwrap_err()
/// });
/// assert_eq!(error.fault().unwrap().cause, hotc::Cause::Interrupted);
/// # Ok::<(), hotc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Interrupter(Arc<Mutex<Vec<Running>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Running {
    thread: libc::pthread_t,
    /// The address of its [`Interruption::is_asked`].
    flag: usize,
}

/// Takes a call off the list when it ends, by a panic too.
struct Listed<'a>(&'a Interrupter, Running);

/// A guarded call's part in this.
#[derive(Default)]
pub struct Interruption {
    is_asked: AtomicBool,
    timer: OnceCell<Option<Timer>>,
    /// How often a wait has been cut short.
    waits: Cell<u32>,
}

const RETRY: Duration = Duration::from_millis(1);

impl Interrupter {
    /// The first one in a process installs a handler for `SIGURG`, which passes on any that it
    /// has not sent to the handler that was there.
    pub fn new() -> Self {
        os::catch(os::NUDGE, on_signal);
        Self(Arc::default())
    }

    /// Like [`guard`](crate::guard), and [`Interrupter::interrupt`] can stop the call.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        thread_local!(static UNBLOCKED: () = os::unblock(&[os::NUDGE]));
        UNBLOCKED.with(|()| {});
        Guard::run(|guard| {
            let flag = address_of(&guard.interruption.is_asked);
            // SAFETY: the call has no precondition.
            let listed = Listed(self, Running { thread: unsafe { libc::pthread_self() }, flag });
            self.running().push(listed.1);
            work()
        })
    }

    /// Stops the calls that are in [`Interrupter::guard`] now, and says whether there were any.
    /// It does not wait for them, and later calls are not affected.
    ///
    /// Only script code is ever stopped. A function of the host or of a library runs to its end
    /// first, though a system call in it may fail with `EINTR`.
    pub fn interrupt(&self) -> bool {
        let running = self.running();
        for &Running { thread, flag } in running.iter() {
            // SAFETY: a call does not end while it is listed, and so neither does its thread.
            unsafe {
                if !(*pointer_to(flag).cast::<AtomicBool>()).swap(true, SeqCst) {
                    os::nudge(thread);
                }
            }
        }
        !running.is_empty()
    }

    fn running(&self) -> MutexGuard<'_, Vec<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Interrupter {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.running().retain(|&running| running != self.1);
    }
}

fn on_signal(signal: &mut Signal) {
    if !signal.is_nudge() {
        return signal.pass_on();
    }
    let Some(guard) = Guard::innermost() else { return };
    let asked = guard.and_outer().map(|guard| &guard.interruption);
    let Some(interruption) = asked.filter(|it| it.is_asked.load(SeqCst)).last() else { return };
    // A host that starts its wait afresh each time must get to the end of it some time.
    let waits = &interruption.waits;
    waits.set(if signal.is_in_wait() { waits.get().saturating_add(1) } else { 0 });
    if let Some(_held) = os::hold_unwind_tables()
        && live::is_index_readable()
        && !guard.stop(&mut signal.stopped)
        && !os::may_be_unwinding(&signal.registers())
    {
        detour::divert(None, Reason::Interruption);
    }
    if let Some(timer) = interruption.timer.get_or_init(Timer::new) {
        timer.start(RETRY * 2_u32.saturating_pow(waits.get()));
    }
}
