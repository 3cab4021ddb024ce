//! Lets foreign code finish its work, and takes over when it returns to a script.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::guard::Guard;
use super::report::Cause;
use super::site::Site;
use crate::os::{self, Registers, SignalMask, WORD};

/// Room for one return address that has been replaced.
#[derive(Default)]
pub struct Detour(Cell<Option<Return>>);

#[derive(Clone, Copy)]
struct Return {
    /// Where the address was, and what it was.
    slot: usize,
    pc: usize,
    /// What to report on arrival, if nothing has been reported by then.
    reason: Reason,
}

#[derive(Clone, Copy)]
pub enum Reason {
    Interruption,
    StackOverflow,
    Access(Option<usize>),
}

static COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local!(static UNGUARDED: Detour = const { Detour(Cell::new(None)) });

/// Whether a return address may be missing from some stack.
pub fn has_detours() -> bool {
    COUNT.load(SeqCst) > 0
}

/// Makes a detour of the return to script code from the foreign code at `from`, or else from the
/// code that is running. False if there is no such return. It allocates nothing.
pub fn divert(from: Option<&Registers>, reason: Reason) -> bool {
    // One that `longjmp` has passed over is void.
    let is_ahead =
        |it: Return| from.is_none_or(|from| from.sp <= it.slot) && holds(it.slot, entrance());
    if with_current(|detour| detour.0.get()).is_some_and(is_ahead) {
        return true;
    }
    let Some((site, _)) = Site::above(from) else { return false };
    let (slot, pc) = (site.registers.sp - WORD, site.registers.pc);
    let is_covered = match Guard::innermost() {
        Some(guard) => guard.covers(&site),
        None => site.live.is_reloadable && os::Thread::current().stack().contains(&slot),
    };
    let is_possible = is_covered && holds(slot, pc);
    if is_possible {
        if with_current(|detour| detour.0.replace(Some(Return { slot, pc, reason }))).is_none() {
            COUNT.fetch_add(1, SeqCst);
        }
        // SAFETY: this is a return address on this thread's stack.
        unsafe { os::write_word(slot, entrance()) };
    }
    is_possible
}

/// The return address that `pc` stands for.
pub fn true_return(pc: usize) -> usize {
    let replaced = (pc == entrance()).then(|| with_current(|detour| detour.0.get()));
    replaced.flatten().map_or(pc, |it| it.pc)
}

impl Detour {
    #[inline]
    pub fn end(&self) {
        if self.0.take().is_some() {
            COUNT.fetch_sub(1, SeqCst);
        }
    }
}

fn with_current<T>(work: impl FnOnce(&Detour) -> T) -> T {
    match Guard::innermost() {
        Some(guard) => work(&guard.detour),
        None => UNGUARDED.with(work),
    }
}

fn holds(slot: usize, value: usize) -> bool {
    // SAFETY: callers pass a place on this thread's own stack.
    unsafe { os::read_word(slot) == value }
}

os::false_return!(entrance => arrive);
os::with_caller!(arrive => arrive_from);

extern "C" fn arrive_from(caller: &Registers) -> ! {
    let landing = || {
        let _blocked = SignalMask::block_asynchronous();
        let Return { pc, reason, .. } = with_current(|detour| detour.0.get())?;
        let cause = match reason {
            Reason::Interruption => Cause::Interrupted,
            Reason::StackOverflow => Cause::StackOverflow,
            Reason::Access(address) => super::blame::cause_of_access(address),
        };
        let landing = super::recover(cause, Site::at(Registers { pc, ..*caller })?);
        // Recovery may have made the next one.
        with_current(|detour| {
            if detour.0.get().is_some_and(|it| it.slot < caller.sp) {
                detour.end();
            }
        });
        landing
    };
    // SAFETY: only script frames lie between here and the landing.
    unsafe { os::land(&landing().unwrap_or_else(|| os::trap())) }
}
