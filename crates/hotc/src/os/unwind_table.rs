//! Tells the unwinder about code that the system's loader knows nothing of.

use std::ffi::c_void;

use super::{Libraries, Library, address_of, pointer_to};

type Registrar = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn __register_frame(table: *mut c_void);
    fn __deregister_frame(table: *mut c_void);
}

/// An `.eh_frame` section that is registered for as long as this lives.
pub struct UnwindTable {
    address: usize,
    /// A host with an unwinder linked into it has a second one: C++ libraries use the shared one.
    shared: Option<(Library, Registrar)>,
}

impl UnwindTable {
    /// # Safety
    ///
    /// `address` must be that of a valid table that ends with four zeros, and outlives the result.
    pub unsafe fn register(address: usize, libraries: &Libraries) -> Self {
        // SAFETY: both of the unwinder's functions have this type.
        let function =
            |at| unsafe { std::mem::transmute::<*mut c_void, Registrar>(pointer_to(at)) };
        let shared = libraries.find("__register_frame", false);
        let shared = shared.filter(|&(at, _)| at != address_of(__register_frame as *const ()));
        let shared = shared.and_then(|(register, library)| {
            let deregister = function(library.find("__deregister_frame")?);
            // SAFETY: as the caller promises.
            unsafe { function(register)(pointer_to(address)) };
            Some((library.clone(), deregister))
        });
        // SAFETY: as the caller promises.
        unsafe { __register_frame(pointer_to(address)) };
        Self { address, shared }
    }
}

impl Drop for UnwindTable {
    fn drop(&mut self) {
        // SAFETY: the table was registered with each of them, and is still there.
        unsafe {
            __deregister_frame(pointer_to(self.address));
            if let Some((_, deregister)) = self.shared {
                deregister(pointer_to(self.address));
            }
        }
    }
}
