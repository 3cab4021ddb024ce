//! Shows where a script has crashed.

use crate::heap;

/// From now on a crash prints a backtrace before it ends the process.
pub fn report(color: Option<bool>) {
    // SAFETY: the hook leaves `malloc` alone, and no script runs while the locks of this heap or
    // of Rust's standard error are held.
    unsafe {
        hotc::on_crash(move |crash| {
            heap::revive();
            crate::show(crash.error().diagnostics(), color);
        });
    }
}
