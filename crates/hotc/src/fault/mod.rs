//! What happens when a script crashes.
//!
//! A crash arrives as a signal, or as a call to one of the [stand-ins](stand_ins) for `abort` and
//! its like. [`blame`] decides whether it is the script's, and [`site`] follows the script's frames
//! from there. Then the first of these that is present deals with it: the thread's [`guard`], the
//! [supervisor](supervise), and the [hook](crash) for a process that is about to die.
//!
//! Recovery only ever drops script frames. Foreign code that called into the script gets zero back,
//! and runs on to its own end.

mod blame;
mod crash;
mod detour;
mod guard;
mod interrupt;
mod report;
mod site;
mod stand_ins;
mod supervise;

pub use crash::{Crash, on_crash};
pub use detour::has_detours;
pub use guard::guard;
pub use interrupt::Interrupter;
pub use report::{Call, Cause, Fault};
pub use stand_ins::stand_in;
pub use supervise::{point_hook, supervise};

use std::sync::atomic::Ordering::Relaxed;

use crate::os::{self, Registers, Signal};
use detour::Reason;
use guard::Guard;
use site::Site;

/// For script code that hotc itself calls: a guarded call, unless that would bring in the first
/// signal handler.
pub fn guard_if_catching(work: impl FnOnce()) -> crate::Result<()> {
    if os::FAULTS.into_iter().all(os::is_caught) {
        return guard(work);
    }
    work();
    Ok(())
}

fn catch_faults() {
    for number in os::FAULTS {
        os::catch(number, on_signal);
    }
}

fn on_signal(signal: &mut Signal) {
    let is_wanted = signal.is_fault() && can_recover();
    let blamed = is_wanted.then(|| blame::script_fault(signal)).flatten();
    if let Some(landing) = blamed.and_then(|(cause, site)| recover(cause, site)) {
        Guard::innermost().inspect(|guard| signal.stopped.set_float_mode(guard.float_mode));
        return signal.stopped.land(&landing);
    }
    // The function that is printing holds a lock, so it takes the string for empty and finishes.
    if is_wanted
        && let Some(printer) = blame::printer_of_bad_string(signal)
        && detour::divert(Some(&printer), Reason::Access(signal.address()))
    {
        return signal.stopped.land(&printer);
    }
    if signal.address().is_some_and(os::open_stack_reserve) {
        // The next guarded call closes it again.
        os::Thread::current().is_prepared.store(false, Relaxed);
        if is_wanted && !os::may_be_unwinding(&signal.registers()) {
            detour::divert(None, Reason::StackOverflow);
        }
        return;
    }
    crash::report(signal);
    signal.pass_on();
}

fn can_recover() -> bool {
    Guard::innermost().is_some() || supervise::is_on()
}

/// Where the thread is to go on after a fault at `site`.
fn recover(cause: Cause, site: Site) -> Option<Registers> {
    match Guard::innermost() {
        Some(guard) => guard.recover(cause, site),
        None => supervise::recover(cause, site),
    }
}
