//! Everything that depends on the operating system and the processor: Linux with glibc on x86-64.

mod arena;
mod cpu;
mod library;
mod process;
mod thread_local;

use std::ffi::c_void;

pub use arena::{Arena, Extent, Fresh};
pub use cpu::{Feature, host_cpu};
pub use library::{Libraries, Library};
pub use process::{Arguments, Handlers};
pub use thread_local::{ThreadLocal, thread_local_address};

/// Where the platform's headers are, in the order in which they are searched.
pub const INCLUDE_PATHS: [&str; 3] =
    ["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"];

/// The linker computes with plain numbers. This is how a pointer becomes one.
pub fn address_of<T>(pointer: *const T) -> usize {
    pointer.expose_provenance()
}

/// The opposite of [`address_of`].
pub fn pointer_to(address: usize) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address)
}
