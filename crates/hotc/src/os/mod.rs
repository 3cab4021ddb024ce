//! Everything that depends on the operating system and the processor: Linux with glibc on x86-64.

mod affinity;
mod arena;
mod cpu;
#[cfg(feature = "debuggers")]
mod debugger;
mod disguise;
mod extent;
mod fork;
mod gate;
mod jump;
mod library;
mod library_files;
mod mappings;
mod process;
mod reservation;
mod rounding;
mod signal;
mod stack;
mod stack_reserve;
mod stopped;
mod thread;
mod thread_local;
mod trap;
mod unwind_table;

use std::ffi::c_void;

pub use affinity::CoreSet;
pub use arena::{Arena, Fresh};
pub use cpu::{Feature, host_cpu, processor_has};
#[cfg(feature = "debuggers")]
pub use debugger::SymbolFile;
pub use disguise::disguised;
pub use extent::Extent;
pub use fork::{before_fork, hold_for_fork};
pub use gate::{Cell, Door, State, entry_at, park, pending_flag, removed_function, swap_context};
pub use jump::{by_way_of, call_repeatably, coroutine_start, land, repeat};
pub(crate) use jump::{false_return, jump_unless, thread_start};
pub use library::{Libraries, Library};
pub use library_files::LibraryFiles;
pub use mappings::{Mappings, large_list, map_zeroed, unmap};
pub use process::{Arguments, Handlers, Invocation};
pub use rounding::DefaultRounding;
pub use signal::{FAULTS, SignalMask};
pub(crate) use stack::with_caller;
pub use stack::{
    Crossing, Registers, StackReader, copy_words, cross_foreign_frames, may_be_unwinding,
    read_word, stack_pointer, write_word,
};
pub use stack_reserve::{close_stack_reserve, open_stack_reserve};
pub use stopped::{FloatMode, Stopped};
pub use thread::{Entry, Stop, Thread, on_new_thread, synchronize, thread_id, trap};
pub use thread_local::{HeldCopies, ThreadLocal, thread_local_address};
pub use trap::{
    NUDGE, Signal, SignalStack, Timer, catch, catch_faults_again, is_caught, nudge, process_symbol,
    unblock,
};
pub use unwind_table::{UnwindTable, has_shared_unwinder, hold_unwind_tables};

pub const PAGE: usize = 4096;
pub const WORD: usize = size_of::<usize>();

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
