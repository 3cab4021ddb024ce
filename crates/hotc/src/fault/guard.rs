//! Guarded calls.
//!
//! A fault ends the script frames up to the nearest foreign one. If that was itself called by a
//! script within the guard, its return address is replaced: a *detour*. So it finishes its work,
//! and recovery goes on when it returns.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicUsize, compiler_fence};

use super::interrupt::Interruption;
use super::report::Cause;
use super::site::Site;
use crate::error::{Error, Result};
use crate::os::{self, Registers, SignalMask, SignalStack, Thread, WORD, address_of, pointer_to};

/// The record of a guarded call. It lies on the stack, above all the frames that it guards.
pub struct Guard {
    thread: &'static Thread,
    outer: usize,
    /// The first one counts.
    fault: OnceCell<Box<Error>>,
    detour: Cell<Option<Detour>>,
    pub interruption: Interruption,
}

#[derive(Clone, Copy)]
struct Detour {
    /// Where the return address was, and what it was.
    slot: usize,
    pc: usize,
    /// What to report on arrival, if nothing has been reported by then.
    cause: fn() -> Cause,
}

static DETOURS: AtomicUsize = AtomicUsize::new(0);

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

/// Whether a return address may be missing from some stack.
pub fn has_detours() -> bool {
    DETOURS.load(SeqCst) > 0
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
            detour: Cell::new(None),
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
        self.divert(Some(&caller), || Cause::Interrupted);
        Some(caller)
    }

    /// Makes a detour of the return to script code from the foreign code at `from`, or else from
    /// the code that is running. False if there is none. It allocates nothing.
    pub fn divert(&self, from: Option<&Registers>, cause: fn() -> Cause) -> bool {
        // One that `longjmp` has passed over is void.
        let is_ahead = |detour: Detour| {
            from.is_none_or(|from| from.sp <= detour.slot) && holds(detour.slot, detour_address())
        };
        if self.detour.get().is_some_and(is_ahead) {
            return true;
        }
        let Some((site, _)) = Site::above(from) else { return false };
        let (slot, pc) = (site.registers.sp - WORD, site.registers.pc);
        let is_possible = self.covers(&site) && holds(slot, pc);
        if is_possible {
            if self.detour.replace(Some(Detour { slot, pc, cause })).is_none() {
                DETOURS.fetch_add(1, SeqCst);
            }
            // SAFETY: this is a return address on this thread's stack.
            unsafe { os::write_word(slot, detour_address()) };
        }
        is_possible
    }

    /// Whether the frame is sure to end before this guard does.
    fn covers(&self, site: &Site) -> bool {
        let stack = self.thread.stack();
        stack.contains(&address_of(self))
            && (stack.start..address_of(self)).contains(&site.registers.sp)
    }

    fn end_detour(&self) {
        if self.detour.take().is_some() {
            DETOURS.fetch_sub(1, SeqCst);
        }
    }
}

impl Drop for Guard {
    #[inline]
    fn drop(&mut self) {
        self.thread.guard.store(self.outer, Relaxed);
        compiler_fence(SeqCst);
        if self.detour.get().is_some() {
            self.end_detour();
        }
    }
}

#[cold]
fn prepare_thread() -> &'static Thread {
    super::blame::prepare();
    super::catch_faults();
    os::unblock(&os::FAULTS);
    SignalStack::provide();
    let thread = Thread::current();
    thread.find_stack();
    thread.is_prepared.store(true, Relaxed);
    thread
}

fn holds(slot: usize, value: usize) -> bool {
    // SAFETY: callers pass a place on this thread's own stack.
    unsafe { os::read_word(slot) == value }
}

os::false_return!(detour_address => arrive);
os::with_caller!(arrive => arrive_from);

extern "C" fn arrive_from(caller: &Registers) -> ! {
    let landing = || {
        let _blocked = SignalMask::block_asynchronous();
        let guard = Guard::innermost()?;
        let Detour { pc, cause, .. } = guard.detour.get()?;
        let landing = guard.recover(cause(), Site::at(Registers { pc, ..*caller })?);
        if guard.detour.get().is_some_and(|detour| detour.slot < caller.sp) {
            guard.end_detour();
        }
        landing
    };
    // SAFETY: only script frames lie between here and the landing.
    unsafe { os::land(&landing().unwrap_or_else(|| os::trap())) }
}
