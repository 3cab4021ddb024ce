//! Holds a crashed thread until the next good save.

use std::ffi::c_int;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::{mem, ptr};

use crate::{show, write_error};

/// The signals by which a user ends a program.
const ENDINGS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

static WARD: Mutex<Ward> = Mutex::new(Ward { crashes: 0, resumed: 0, handlers: None });
static IS_RESUMED: Condvar = Condvar::new();

struct Ward {
    /// How many there have been, and how many of them are over.
    crashes: u64,
    resumed: u64,
    /// While a thread is held, the program's own handlers for [`ENDINGS`].
    handlers: Option<[libc::sigaction; ENDINGS.len()]>,
}

pub fn supervise(reloader: ThreadId, color: Option<bool>) {
    hotc::supervise(move |error| {
        // A new constructor runs on the very thread that would have to load its fix.
        if thread::current().id() == reloader {
            return show(error.diagnostics(), color);
        }
        let mut ward = lock();
        // A handler mostly sets a flag for the main loop, which would never see it now.
        ward.handlers.get_or_insert_with(|| ENDINGS.map(set_handler_aside));
        show(error.diagnostics(), color);
        write_error("hotc: the program goes on after the next good save");
        ward.crashes += 1;
        let own = ward.crashes;
        drop(IS_RESUMED.wait_while(ward, |ward| ward.resumed < own));
    });
}

pub fn count() -> u64 {
    lock().crashes
}

/// Lets the threads of the first `count` crashes go on.
pub fn resume(count: u64) {
    let mut ward = lock();
    ward.resumed = count;
    if count == ward.crashes
        && let Some(handlers) = ward.handlers.take()
    {
        for (signal, action) in ENDINGS.into_iter().zip(handlers) {
            // SAFETY: this is the action that the program had set.
            unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
        }
    }
    IS_RESUMED.notify_all();
}

/// Gives a signal that is not ignored its default action, and returns the one that it had.
fn set_handler_aside(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid action, and the default one runs no code.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        if action.sa_sigaction != libc::SIG_IGN {
            libc::signal(signal, libc::SIG_DFL);
        }
        action
    }
}

fn lock() -> MutexGuard<'static, Ward> {
    WARD.lock().unwrap_or_else(PoisonError::into_inner)
}
