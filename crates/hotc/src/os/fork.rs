//! Locks that the child of a `fork` can take.

use std::any::Any;
use std::cell::RefCell;

thread_local!(static HELD: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

/// From now on every `fork` calls `take`, which is to pass a lock's guard to [`hold_for_fork`]. So
/// no thread that the child lacks can be holding that lock.
pub fn before_fork(take: unsafe extern "C" fn()) {
    extern "C" fn release() {
        HELD.try_with(|held| held.borrow_mut().pop()).ok();
    }
    // SAFETY: the handlers may run at any time.
    unsafe { libc::pthread_atfork(Some(take), Some(release), Some(release)) };
}

pub fn hold_for_fork(guard: impl Any) {
    HELD.try_with(|held| held.borrow_mut().push(Box::new(guard))).ok();
}
