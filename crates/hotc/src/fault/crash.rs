//! The last word of a process that a crash is about to end.

use std::sync::OnceLock;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use super::blame;
use super::report::Trace;
use crate::error::Error;
use crate::os::{self, Signal, SignalStack};

/// A crash that nothing has recovered from. See [`on_crash`].
pub struct Crash<'a>(&'a Signal<'a>);

type Hook = Box<dyn Fn(&Crash) + Send + Sync>;

static HOOK: OnceLock<Hook> = OnceLock::new();

/// Has `hook` called when a crash, on any thread, is about to end the process. Afterwards the
/// process dies by the same signal as it would have. Only the first hook counts.
///
/// This is for a host that gives its process over to a script, as `hotc run` does. It installs
/// the handlers of a [`guard`](crate::guard), and one for `SIGABRT`. A script's own handlers take
/// their place as usual.
///
/// # Safety
///
/// The hook runs in a signal handler. The crash may have damaged `malloc`, or hold any lock.
pub unsafe fn on_crash(hook: impl Fn(&Crash) + Send + Sync + 'static) {
    HOOK.get_or_init(|| Box::new(hook));
    // It must outlast the thread's destructors, since exit handlers come after those.
    std::mem::forget(SignalStack::new());
    super::catch_faults();
    os::catch(libc::SIGABRT, super::on_signal);
}

impl Crash<'_> {
    /// The crash as a guarded call would report it. This allocates.
    pub fn error(&self) -> Error {
        let (cause, site, _) = blame::locate(self.0);
        site.map_or_else(Trace::default, |site| site.trace(|_| true, |_| {}).0).into_error(cause)
    }
}

pub fn is_on() -> bool {
    HOOK.get().is_some()
}

pub fn report(signal: &Signal) {
    /// The thread that is reporting.
    static REPORTER: AtomicI32 = AtomicI32::new(0);
    let is_crash = signal.is_fault() || signal.number == libc::SIGABRT;
    let is_ours = || signal.is_fatal() || blame::script_fault(signal).is_some();
    let Some(hook) = HOOK.get() else { return };
    if !(is_crash && signal.is_from_this_process() && is_ours()) {
        return;
    }
    let thread = os::thread_id();
    match REPORTER.compare_exchange(0, thread, SeqCst, SeqCst) {
        Ok(_) => hook(&Crash(signal)),
        // Dying now would cut the other thread's report short.
        Err(other) if other != thread => std::thread::sleep(std::time::Duration::from_secs(5)),
        Err(_) => {}
    }
}
