//! Keeps a crashed program alive until it has been fixed.
//!
//! A function that calls `hotc_reload_point` keeps all its variables in memory, and has a
//! *bookmark* in its frame which starts as zeros. Passing the point writes the place there. So the
//! frame itself tells where it can be resumed, and that is as safe as a `goto`.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use hotc_ir::SymbolId;

use super::report::Cause;
use super::site::{Exit, Site};
use crate::error::Error;
use crate::live::{CodeUnit, Live, Step, Walk};
use crate::os::{self, Registers, SignalStack, WORD, address_of};

type Supervisor = Box<dyn Fn(&Error) + Send + Sync>;

/// Where a frame last passed a reload point.
struct Point {
    unit: Arc<CodeUnit>,
    function: SymbolId,
    registers: Registers,
    bookmark: usize,
    /// The mistake may be in this very function, which cannot change while it runs.
    is_suspect: bool,
}

static SUPERVISOR: OnceLock<Supervisor> = OnceLock::new();
/// The process that is supervised, or zero. The child of a `fork` is not.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// Set in a bookmark's stack pointer from a resumption until the point is passed again.
const RESUMED: usize = 1;

/// Keeps the process alive when a reloadable script crashes outside any [`guard`](crate::guard),
/// on any thread. This is how `hotc run --watch` survives a bad save. Only the first call counts.
///
/// The crashed frames are dropped, and `supervisor` runs on their thread as ordinary code. It is
/// to return when the script has been reloaded. Until then the thread counts as being at a reload
/// point. It then goes on at the first of these that exists:
///
/// 1. Just after the last `hotc_reload_point()` of a function that is still running.
/// 2. At the start of `main`, or of the function with which the script started the thread.
/// 3. In the foreign code that called the script, which gets zero.
///
/// `exit` ends the process as usual.
pub fn supervise(supervisor: impl Fn(&Error) + Send + Sync + 'static) {
    SUPERVISOR.get_or_init(|| Box::new(supervisor));
    PROCESS.store(std::process::id(), Relaxed);
    super::blame::prepare();
    super::catch_faults();
    os::on_new_thread(prepare_thread);
    prepare_thread();
}

fn prepare_thread() {
    SignalStack::provide();
    os::close_stack_reserve();
}

pub fn is_on() -> bool {
    SUPERVISOR.get().is_some() && PROCESS.load(Relaxed) == std::process::id()
}

/// For a reload point's thunk: a 32-bit word, and a function to call unless that is zero.
pub fn point_hook() -> (usize, usize) {
    (address_of(PROCESS.as_ptr()), address_of(pass_point as *const ()))
}

os::with_caller!(pass_point => write_bookmark);

extern "C" fn write_bookmark(thunk: &Registers) {
    let Some(Site { live, .. }) = Site::at(*thunk) else { return };
    let registry = live.read();
    let caller = Walk::new(&live.door, &registry, *thunk).next();
    if let Some((bookmark, step)) = caller.and_then(|step| Some((step.bookmark()?, step))) {
        // SAFETY: the bookmark is two words in a frame of this thread.
        unsafe {
            os::write_word(bookmark + WORD, step.registers.sp);
            os::write_word(bookmark, step.registers.pc);
        }
    }
}

pub fn recover(cause: Cause, site: Site) -> Option<Registers> {
    let supervisor = SUPERVISOR.get().filter(|_| is_on() && site.live.is_reloadable)?;
    let (live, mut points, mut is_innermost) = (site.live.clone(), Vec::new(), true);
    let (trace, exit) = site
        .trace(|_| true, |step| points.extend(Point::of(step, std::mem::take(&mut is_innermost))));
    let mut exit = exit?;
    let entry = exit.entries.pop()?;
    // Code that goes on from a point would switch to the dead coroutine, or to another program.
    if exit.leaves_coroutine || !exit.entries.is_empty() {
        points.clear();
    }
    let (caller, error) = (exit.take(), trace.into_error(cause));
    let top = points.first().map_or_else(|| entry.gate(), |point| point.registers);
    Some(os::by_way_of(top.sp, move || {
        os::close_stack_reserve();
        live.door.rest(entry, &top, || supervisor(&error));
        if let Some(point) = points.iter().find(|it| !(it.is_suspect && it.is_outdated(&live))) {
            // SAFETY: the bookmark is in a frame of this thread.
            unsafe { os::write_word(point.bookmark + WORD, point.registers.sp | RESUMED) };
            return point.registers;
        }
        let caller = Exit { entries: vec![entry], caller, leaves_coroutine: false }.take();
        os::repeat(&caller).unwrap_or(caller)
    }))
}

impl Point {
    fn of(step: &Step, has_crashed: bool) -> Option<Self> {
        let bookmark = step.bookmark()?;
        // SAFETY: the bookmark is two words in a frame of this thread.
        let (pc, sp) = unsafe { (os::read_word(bookmark), os::read_word(bookmark + WORD)) };
        let is_set =
            step.unit.addresses().contains(&pc) && step.unit.function_at(pc) == Some(step.function);
        is_set.then(|| Self {
            unit: step.unit.clone(),
            function: step.function,
            registers: Registers { pc, sp: sp & !RESUMED, ..step.registers },
            bookmark,
            is_suspect: has_crashed || sp & RESUMED != 0,
        })
    }

    /// Whether a new call of the function would run other instructions than this frame does.
    fn is_outdated(&self, live: &Live) -> bool {
        // SAFETY: a reloadable function's slot is its cell, which lasts as long as the program.
        let cell = unsafe { &*os::pointer_to(self.unit.bindings[self.function].slot).cast() };
        let body = os::Cell::body(cell);
        let newest = live.unit_at(body);
        newest.as_ref().and_then(|unit| unit.instructions_at(body))
            != self.unit.instructions_at(self.registers.pc)
    }
}
