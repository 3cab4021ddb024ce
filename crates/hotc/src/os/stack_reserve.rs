//! The last stretch of a thread's stack, kept closed until something needs it.
//!
//! A runaway recursion often meets the end of the stack inside `printf` or `malloc`, which cannot
//! be left midway. With a reserve to open, they can finish first.

use std::cell::Cell;
use std::ops::Range;

use super::{PAGE, StackReader, Thread, pointer_to, stack_pointer};

const SIZE: usize = 64 << 10;
/// A smaller stack cannot spare it.
const MIN_STACK: usize = 8 * SIZE;
/// The most that the lists of arguments and of the environment take at the top of the first stack.
const MAX_POINTERS: usize = 6 << 20;

#[derive(Clone, Copy)]
struct Reserve {
    start: usize,
    /// The main thread's stack is mapped only as it grows, so its reserve is a mapping in the way.
    is_main: bool,
    is_closed: bool,
}

/// Opens the reserve when the thread ends, since its stack may be used again.
struct Keeper;

thread_local!(static RESERVE: Cell<Option<Reserve>> = const { Cell::new(None) });
thread_local!(static KEEPER: Keeper = const { Keeper });

/// Closes the calling thread's reserve, if it is well clear of it.
pub fn close_stack_reserve() {
    let thread = Thread::current();
    thread.find_stack();
    let (stack, known) = (thread.stack(), RESERVE.get());
    let start = stack.start.next_multiple_of(PAGE);
    let is_clear =
        stack.len() >= MIN_STACK && (start + 2 * SIZE..stack.end).contains(&stack_pointer());
    if !is_clear || known.is_some_and(|it| it.is_closed) || KEEPER.try_with(|_| {}).is_err() {
        return;
    }
    // The kernel puts these bytes at the top of the first stack.
    // SAFETY: the call has no precondition.
    let random = unsafe { libc::getauxval(libc::AT_RANDOM) } as usize;
    let is_main = (stack.start..stack.end + MAX_POINTERS).contains(&random);
    let place = if known.is_some() { libc::MAP_FIXED } else { libc::MAP_FIXED_NOREPLACE };
    let (address, flags) = (pointer_to(start), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | place);
    // SAFETY: the range is a part of this thread's stack that is not in use.
    let is_closed = unsafe {
        match is_main {
            true => libc::mmap(address, SIZE, libc::PROT_NONE, flags, -1, 0) == address,
            // Another run-time system may have its own guard pages there.
            false => {
                StackReader::default().word(start).is_some()
                    && libc::mprotect(address, SIZE, libc::PROT_NONE) == 0
            }
        }
    };
    if is_closed {
        RESERVE.set(Some(Reserve { start, is_main, is_closed }));
    }
}

/// Opens the calling thread's reserve if it is closed and lies at `address`.
pub fn open_stack_reserve(address: usize) -> bool {
    let closed = || RESERVE.get().filter(|it| it.is_closed && it.range().contains(&address));
    // In a shared library, a thread's first use of a thread-local variable allocates.
    Thread::known().and_then(|_| closed()).is_some_and(Reserve::open)
}

impl Reserve {
    fn range(self) -> Range<usize> {
        self.start..self.start + SIZE
    }

    fn open(self) -> bool {
        RESERVE.set(Some(Self { is_closed: false, ..self }));
        let address = pointer_to(self.start);
        // SAFETY: this undoes what closing did.
        unsafe {
            match self.is_main {
                true => libc::munmap(address, SIZE) == 0,
                false => libc::mprotect(address, SIZE, libc::PROT_READ | libc::PROT_WRITE) == 0,
            }
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        RESERVE.get().filter(|reserve| reserve.is_closed).map(Reserve::open);
    }
}
