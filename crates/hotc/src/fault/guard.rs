//! Guarded calls.
//!
//! A fault ends the script frames up to the nearest foreign one. If that was itself called by a
//! script within the guard, recovery goes on by a [`detour`].

use std::cell::OnceCell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::compiler_fence;

use super::detour::{self, Detour, Reason};
use super::interrupt::Interruption;
use super::report::Cause;
use super::site::Site;
use crate::error::{Error, Result};
use crate::os::{self, FloatMode, Registers, SignalStack, Stopped, Thread, address_of, pointer_to};

/// The record of a guarded call. It lies on the stack, above all the frames that it guards.
pub struct Guard {
    thread: &'static Thread,
    outer: usize,
    /// The first one counts.
    fault: OnceCell<Box<Error>>,
    /// A script that is cut short cannot put it back.
    pub float_mode: FloatMode,
    pub detour: Detour,
    pub interruption: Interruption,
}

/// Runs `work`, and turns a crash of any script that it calls into an error.
///
/// ```
/// let mut context = hotc::Context::new();
/// context.compile_str("share.c", "int share(int among) { return 60 / among; }")?;
/// let share: extern "C" fn(i32) -> i32 = unsafe { context.function("share")? };
///
/// let error = hotc::guard(|| share(0)).unwrap_err();
/// assert_eq!(error.fault().unwrap().cause, hotc::Cause::Division);
/// assert_eq!(hotc::guard(|| share(4))?, 15);
/// # Ok::<(), hotc::Error>(())
/// ```
///
/// No frame of the host is skipped: the call that crashed returns zero, and `work` goes on to its
/// end. Its result is then dropped. Guards nest, and nothing may `longjmp` out of one.
///
/// The first guard in a process installs handlers for `SIGSEGV`, `SIGBUS`, `SIGFPE`, `SIGILL` and
/// `SIGTRAP`, which pass on whatever is not a script's fault to the handlers that were there.
///
/// # Errors
///
/// Of the kind [`Fault`](crate::ErrorKind::Fault), for the first crash.
#[inline]
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T> {
    Guard::run(|_| work())
}

impl Guard {
    #[inline]
    pub fn run<T>(work: impl FnOnce(&Self) -> T) -> Result<T> {
        let thread = Thread::known().filter(|thread| thread.is_prepared.load(Relaxed));
        let thread = thread.unwrap_or_else(prepare_thread);
        let guard = Self {
            thread,
            outer: thread.guard.load(Relaxed),
            fault: OnceCell::new(),
            float_mode: FloatMode::current(),
            detour: Detour::default(),
            interruption: Interruption::default(),
        };
        compiler_fence(SeqCst);
        thread.guard.store(address_of(&guard), Relaxed);
        let result = work(&guard);
        match guard.fault.get() {
            None => Ok(result),
            Some(error) => Err(Error::clone(error)),
        }
    }

    /// The calling thread's. It is good until the guarded call returns.
    pub fn innermost<'a>() -> Option<&'a Self> {
        Self::at(Thread::known()?.guard.load(Relaxed))
    }

    pub fn and_outer(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |guard| Self::at(guard.outer))
    }

    fn at<'a>(address: usize) -> Option<&'a Self> {
        // SAFETY: a guard takes itself out of its thread's chain before it goes.
        unsafe { pointer_to(address).cast::<Self>().as_ref() }
    }

    /// Notes the fault, and tells where to land.
    pub fn recover(&self, cause: Cause, site: Site) -> Option<Registers> {
        let exit = if self.fault.get().is_some() {
            site.climb(|_| {})?
        } else {
            let (trace, exit) = site.trace(|site| self.covers(site), |_| {});
            let exit = exit?;
            self.fault.get_or_init(|| Box::new(trace.into_error(cause)));
            exit
        };
        let caller = exit.take();
        self.float_mode.restore();
        // SAFETY: the frame was found on this thread's stack.
        let stopped = unsafe { Stopped::behind(&caller) };
        // If it was the script's own signal handler, what that has stopped must not go on.
        let is_settled = stopped.is_some_and(|mut stopped| {
            os::catch_faults_again();
            self.stop(&mut stopped)
        });
        if !is_settled {
            detour::divert(Some(&caller), Reason::Interruption);
        }
        Some(caller)
    }

    /// Ends the script code that a signal has stopped. False if that is no such code.
    pub fn stop(&self, stopped: &mut Stopped) -> bool {
        let registers = stopped.registers();
        let Some(site) = Site::at(registers) else { return false };
        // The linker's stubs and thunks are in no unit, and are soon over.
        if site.live.unit_at(registers.pc).is_some()
            && let Some(landing) =
                self.recover(Cause::Interrupted, Site { is_interrupted: true, ..site })
        {
            stopped.land(&landing);
            stopped.set_float_mode(self.float_mode);
        }
        true
    }

    /// Whether the frame is sure to end before this guard does.
    pub fn covers(&self, site: &Site) -> bool {
        let stack = self.thread.stack();
        stack.contains(&address_of(self))
            && (stack.start..address_of(self)).contains(&site.registers.sp)
    }
}

impl Drop for Guard {
    #[inline]
    fn drop(&mut self) {
        self.thread.guard.store(self.outer, Relaxed);
        compiler_fence(SeqCst);
        self.detour.end();
    }
}

#[cold]
fn prepare_thread() -> &'static Thread {
    super::blame::prepare();
    super::catch_faults();
    os::unblock(&os::FAULTS);
    SignalStack::provide();
    let thread = Thread::current();
    os::close_stack_reserve();
    thread.is_prepared.store(true, Relaxed);
    thread
}
