//! Tells the unwinder about code that the system's loader knows nothing of.
//!
//! A host with an unwinder linked into it has a second one: C++ libraries and `backtrace` use the
//! shared one.

use std::ffi::c_void;
use std::sync::{Once, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use libloading::os::unix::{Library, RTLD_LAZY};

use super::{before_fork, hold_for_fork, pointer_to};

type Registrar = unsafe extern "C" fn(*mut c_void);
type Finder = unsafe extern "C" fn(pc: *mut c_void, bases: &mut [usize; 3]) -> *mut c_void;

unsafe extern "C" {
    fn __register_frame(table: *mut c_void);
    fn __deregister_frame(table: *mut c_void);
    pub(super) fn _Unwind_Find_FDE(pc: *mut c_void, bases: &mut [usize; 3]) -> *mut c_void;
}

/// An `.eh_frame` section that is registered for as long as this lives.
pub struct UnwindTable {
    address: usize,
    shared: Option<Unwinder>,
}

#[derive(Clone, Copy)]
struct Unwinder {
    register: Registrar,
    deregister: Registrar,
    find: Finder,
}

const OWN: Unwinder =
    Unwinder { register: __register_frame, deregister: __deregister_frame, find: _Unwind_Find_FDE };

/// Locked while the unwinder may lock or allocate for a table's sake.
static CHANGES: RwLock<()> = RwLock::new(());

/// For a signal handler that wants to unwind. `None` if a table is coming or going.
pub fn hold_unwind_tables() -> Option<RwLockReadGuard<'static, ()>> {
    CHANGES.try_read().ok()
}

/// Whether the process has the shared unwinder, which this `may_load`.
pub fn has_shared_unwinder(may_load: bool) -> bool {
    Unwinder::shared(may_load).is_some()
}

impl UnwindTable {
    /// # Safety
    ///
    /// `address` must be that of a valid table that ends with four zeros, and outlives the result.
    pub unsafe fn register(address: usize, may_load: bool) -> Self {
        extern "C" fn lock() {
            hold_for_fork(CHANGES.write());
        }
        static FIRST: Once = Once::new();
        FIRST.call_once(|| before_fork(lock));
        // SAFETY: as the caller promises.
        unsafe { OWN.add(address) };
        let mut table = Self { address, shared: None };
        table.share(may_load);
        table
    }

    /// Tells the shared unwinder too, if the process has it by now or this `may_load` it.
    pub fn share(&mut self, may_load: bool) {
        if self.shared.is_none() {
            self.shared = Unwinder::shared(may_load);
            // SAFETY: whoever registered the table vouched for it.
            self.second().inspect(|unwinder| unsafe { unwinder.add(self.address) });
        }
    }

    fn second(&self) -> Option<Unwinder> {
        self.shared.filter(|shared| !std::ptr::fn_addr_eq(shared.register, OWN.register))
    }
}

impl Drop for UnwindTable {
    fn drop(&mut self) {
        let _changing = CHANGES.write().unwrap_or_else(PoisonError::into_inner);
        for unwinder in self.second().into_iter().chain([OWN]) {
            // SAFETY: the table was registered with each of them, and is still there.
            unsafe { (unwinder.deregister)(pointer_to(self.address)) };
        }
    }
}

impl Unwinder {
    fn shared(may_load: bool) -> Option<Self> {
        static SHARED: OnceLock<Unwinder> = OnceLock::new();
        // SAFETY: the library is harmless to load and is never closed, and these are the types.
        let open = || unsafe {
            let flags = RTLD_LAZY | if may_load { 0 } else { libc::RTLD_NOLOAD };
            let library =
                std::mem::ManuallyDrop::new(Library::open(Some("libgcc_s.so.1"), flags).ok()?);
            let unwinder = Self {
                register: *library.get("__register_frame").ok()?,
                deregister: *library.get("__deregister_frame").ok()?,
                find: *library.get("_Unwind_Find_FDE").ok()?,
            };
            Some(SHARED.get_or_init(|| unwinder))
        };
        SHARED.get().or_else(open).copied()
    }

    unsafe fn add(self, table: usize) {
        let _changing = CHANGES.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the caller vouches for the table, and any address may be looked up.
        unsafe {
            (self.register)(pointer_to(table));
            // The first search sorts the table, with `malloc`. It must not be a signal handler's.
            (self.find)(pointer_to(1), &mut [0; 3]);
        }
    }
}
