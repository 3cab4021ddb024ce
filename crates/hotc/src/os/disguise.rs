//! The functions through which a script sees signal handlers, with ours left out.
//!
//! A program that installs a handler only where there is none, or that puts the old one back, must
//! behave as it does when it is compiled.

use std::ffi::c_int;

use libc::{sigaction as Action, sighandler_t as Handler, stack_t};

use super::address_of;
use super::trap::{self, SignalStack};

unsafe extern "C" {
    fn __sysv_signal(number: c_int, handler: Handler) -> Handler;
}

pub fn disguised(name: &str) -> Option<usize> {
    Some(address_of(match name {
        "sigaction" => sigaction as *const (),
        "signal" => signal as *const (),
        "__sysv_signal" => strict_signal as *const (),
        "sigaltstack" => sigaltstack as *const (),
        _ => return None,
    }))
}

unsafe extern "C" fn sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int {
    // SAFETY: the script made this call.
    unsafe {
        let handler = new.as_ref().map(|action| action.sa_sigaction);
        let status = libc::sigaction(number, new, old);
        if let Some(before) = trap::displaced(number).filter(|_| status == 0) {
            if let Some(old) = old.as_mut().filter(|old| trap::is_ours(old.sa_sigaction)) {
                *old = *before;
            }
            if handler == Some(before.sa_sigaction) {
                trap::install(number);
            }
        }
        status
    }
}

unsafe extern "C" fn signal(number: c_int, handler: Handler) -> Handler {
    // SAFETY: the script made this call.
    after_signal(number, handler, unsafe { libc::signal(number, handler) })
}

unsafe extern "C" fn strict_signal(number: c_int, handler: Handler) -> Handler {
    // SAFETY: the script made this call.
    after_signal(number, handler, unsafe { __sysv_signal(number, handler) })
}

fn after_signal(number: c_int, new: Handler, old: Handler) -> Handler {
    let Some(before) = trap::displaced(number) else { return old };
    if new == before.sa_sigaction {
        trap::install(number);
    }
    if trap::is_ours(old) { before.sa_sigaction } else { old }
}

unsafe extern "C" fn sigaltstack(new: *const stack_t, old: *mut stack_t) -> c_int {
    // SAFETY: the script made this call.
    unsafe {
        let status = libc::sigaltstack(new, old);
        if let Some(old) = old.as_mut().filter(|old| status == 0 && SignalStack::is_ours(old)) {
            *old = SignalStack::NONE;
        }
        status
    }
}
