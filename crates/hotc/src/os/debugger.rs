//! gdb's interface for generated code, which lldb has too: a list of object files in memory, and a
//! function on which the debugger has a breakpoint.

use std::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

/// An object file that debuggers know of for as long as this lives.
pub struct SymbolFile {
    link: NonNull<Link>,
    _bytes: Vec<u8>,
}

#[repr(C)]
struct Link {
    next: *mut Link,
    previous: *mut Link,
    bytes: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    changed: *mut Link,
    first: *mut Link,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor =
    Descriptor { version: 1, action: 0, changed: ptr::null_mut(), first: ptr::null_mut() };

/// Guards the descriptor and all links.
static LOCK: Mutex<()> = Mutex::new(());

// SAFETY: a link is only touched under the lock.
unsafe impl Send for SymbolFile {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for SymbolFile {}

#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn tell_debugger() {
    // SAFETY: it does nothing, in a way that keeps the calls and the stores before them.
    unsafe { std::arch::asm!("nop", options(nostack, preserves_flags)) };
}

impl SymbolFile {
    pub fn register(bytes: Vec<u8>) -> Self {
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and the list has only live links.
        unsafe {
            let (next, previous) = (DESCRIPTOR.first, ptr::null_mut());
            let link = Link { next, previous, bytes: bytes.as_ptr(), size: bytes.len() as u64 };
            let link = Box::into_raw(Box::new(link));
            if let Some(next) = next.as_mut() {
                next.previous = link;
            }
            (DESCRIPTOR.first, DESCRIPTOR.changed, DESCRIPTOR.action) = (link, link, REGISTER);
            tell_debugger();
            Self { link: NonNull::new_unchecked(link), _bytes: bytes }
        }
    }
}

impl Drop for SymbolFile {
    fn drop(&mut self) {
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, the list has only live links, and this one is a box.
        unsafe {
            let Link { next, previous, .. } = *self.link.as_ptr();
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => DESCRIPTOR.first = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            (DESCRIPTOR.changed, DESCRIPTOR.action) = (self.link.as_ptr(), UNREGISTER);
            tell_debugger();
            drop(Box::from_raw(self.link.as_ptr()));
        }
    }
}
