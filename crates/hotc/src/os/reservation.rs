//! The addresses under an [arena](super::Arena), and the spare that spares the next one the kernel.
//!
//! Mapping a range, faulting in its first pages with their tables, and taking all that down again
//! cost twice as much as compiling a small function. So when an arena has used only a few pages, it
//! wipes them and leaves them for the next. The process keeps one such spare at most.

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use super::arena::protect;
use super::{PAGE, address_of, pointer_to};

/// Wiping more than this would take longer than the kernel does.
const MAX_SPARE_SIZE: usize = 16 * PAGE;

/// Nobody waits for it, so it cannot hang the child of a `fork`.
static SPARE: Mutex<Option<Reservation>> = Mutex::new(None);

pub struct Reservation {
    addresses: Range<usize>,
    /// The pages that were writable zeros when it was made.
    ready: Range<usize>,
}

impl Reservation {
    /// All have the same size. It costs no memory.
    pub fn new(size: usize) -> io::Result<Self> {
        if let Some(spare) = SPARE.try_lock().ok().and_then(|mut spare| spare.take()) {
            return Ok(spare);
        }
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let base = unsafe { libc::mmap(pointer_to(0), size, libc::PROT_NONE, flags, -1, 0) };
        if base == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let base = address_of(base);
        Ok(Self { addresses: base..base + size, ready: 0..0 })
    }

    pub fn start(&self) -> usize {
        self.addresses.start
    }

    /// Whether pages that have not been used yet are writable already.
    pub fn is_ready(&self, pages: &Range<usize>) -> bool {
        self.ready.start <= pages.start && pages.end <= self.ready.end
    }

    /// Becomes the spare if there is none, and it has used few enough pages.
    ///
    /// # Safety
    ///
    /// Nothing may use the addresses any more, and only those in `used` may have been changed.
    pub unsafe fn release(mut self, used: Range<usize>) {
        let ready = if self.ready.is_empty() { &used } else { &self.ready };
        self.ready = used.start.min(ready.start)..used.end.max(ready.end);
        if self.ready.len() <= MAX_SPARE_SIZE
            && let Ok(mut spare) = SPARE.try_lock()
            && spare.is_none()
            && protect(used.clone(), libc::PROT_READ | libc::PROT_WRITE).is_ok()
        {
            // SAFETY: the pages are writable now, and nothing uses them.
            unsafe { pointer_to(used.start).cast::<u8>().write_bytes(0, used.len()) };
            *spare = Some(self);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the mapping is its own, and nothing may use a dropped context's code.
        unsafe { libc::munmap(pointer_to(self.addresses.start), self.addresses.len()) };
    }
}
