//! Thread-local variables for code that the system's loader knows nothing of.
//!
//! Generated code passes a variable's descriptor to [`thread_local_address`], which looks it up in
//! a table of the calling thread and makes the thread's copy on first use. The descriptor owns the
//! copies, so they go when their thread ends or when the context does, whichever comes first.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use hashbrown::{HashMap, HashTable};

use super::arena::store_shared;
use super::{Library, address_of, pointer_to};

/// A variable's descriptor. Its address inside its `Arc` is what generated code holds.
pub enum ThreadLocal {
    Script { layout: Layout, copies: Mutex<Copies> },
    Foreign { library: Library, name: Box<str> },
}

#[derive(Default)]
pub struct Copies {
    /// What a new copy starts with, followed by zeros.
    initializer: Vec<u8>,
    /// By the number of the thread.
    addresses: HashMap<u64, usize>,
    /// A reload is reading them, so none may be freed.
    is_held: bool,
}

/// Keeps a variable's copies alive, though their threads end.
pub struct HeldCopies(Arc<ThreadLocal>);

struct ThreadTable {
    /// No other thread ever has it.
    number: u64,
    entries: HashTable<Entry>,
    exit_rounds: u32,
}

struct Entry {
    /// Being weak, it lets the variable go but keeps another from taking its address.
    variable: Weak<ThreadLocal>,
    copy: usize,
}

thread_local! {
    /// It has no destructor of Rust's, which would run before the script's exit handlers.
    static TABLE: Cell<*mut ThreadTable> = const { Cell::new(ptr::null_mut()) };
}

/// How often glibc goes over a finishing thread's keys, as long as destructors set them again.
const DESTRUCTOR_ROUNDS: u32 = 4;

impl ThreadLocal {
    /// `None` if no such object can exist.
    pub fn new(size: u64, align: u32) -> Option<Self> {
        let layout = Layout::from_size_align(size.max(1) as usize, align as usize).ok()?;
        Some(Self::Script { layout, copies: Mutex::default() })
    }

    /// Sets the value that copies made from now on start with, and optionally resets the others.
    pub fn initialize(&self, initializer: Vec<u8>, reset_copies: bool) {
        let Self::Script { layout, copies } = self else { return };
        assert!(initializer.len() <= layout.size());
        let mut copies = lock(copies);
        if reset_copies {
            let mut value = initializer.clone();
            value.resize(layout.size(), 0);
            for &address in copies.addresses.values() {
                // SAFETY: a listed copy is a live allocation of this size.
                unsafe { store_shared(address, &value) };
            }
        }
        copies.initializer = initializer;
    }

    /// The calling thread's copy.
    pub fn address(self: &Arc<Self>) -> usize {
        // SAFETY: the descriptor is alive in its `Arc`.
        unsafe { thread_local_address(Arc::as_ptr(self)) }
    }

    /// A thread's copy. A reload makes it ahead of the thread's first use, to give it a value.
    pub fn copy_for(&self, thread: u64) -> usize {
        match self {
            Self::Foreign { library, name } => library.find(name).unwrap_or(0),
            Self::Script { layout, copies } => {
                let Copies { initializer, addresses, .. } = &mut *lock(copies);
                *addresses.entry(thread).or_insert_with(|| {
                    // SAFETY: the layout's size is not zero.
                    let copy = unsafe { alloc::alloc_zeroed(*layout) };
                    if copy.is_null() {
                        alloc::handle_alloc_error(*layout);
                    }
                    // SAFETY: the initializer is no longer than the new allocation.
                    unsafe { copy.copy_from(initializer.as_ptr(), initializer.len()) };
                    address_of(copy)
                })
            }
        }
    }

    pub fn hold(self: &Arc<Self>) -> HeldCopies {
        self.copies().into_iter().for_each(|mut copies| copies.is_held = true);
        HeldCopies(self.clone())
    }

    fn copies(&self) -> Option<MutexGuard<'_, Copies>> {
        if let Self::Script { copies, .. } = self { Some(lock(copies)) } else { None }
    }

    /// One that is held stays for as long as the variable does.
    fn free_copy(&self, thread: u64) {
        if let (Self::Script { layout, .. }, Some(mut copies)) = (self, self.copies())
            && !copies.is_held
            && let Some(address) = copies.addresses.remove(&thread)
        {
            // SAFETY: the copy was listed, so it is a live allocation with this layout.
            unsafe { alloc::dealloc(pointer_to(address).cast(), *layout) };
        }
    }
}

impl Drop for ThreadLocal {
    fn drop(&mut self) {
        let addresses = self.copies().map(|copies| copies.addresses.clone());
        addresses.unwrap_or_default().into_keys().for_each(|thread| self.free_copy(thread));
    }
}

impl HeldCopies {
    /// Each with the number of its thread.
    pub fn copies(&self) -> impl Iterator<Item = (u64, usize)> + use<> {
        self.0.copies().map(|copies| copies.addresses.clone()).unwrap_or_default().into_iter()
    }
}

impl Drop for HeldCopies {
    fn drop(&mut self) {
        self.0.copies().into_iter().for_each(|mut copies| copies.is_held = false);
    }
}

/// The address of the calling thread's copy of a variable.
///
/// # Safety
///
/// `variable` must come from [`Arc::as_ptr`] and be alive.
pub unsafe extern "C" fn thread_local_address(variable: *const ThreadLocal) -> usize {
    // SAFETY: a table that is not null is this thread's own, and changes only with signals blocked.
    let table = unsafe { TABLE.get().as_ref() };
    let is_match = |entry: &Entry| entry.variable.as_ptr() == variable;
    match table.and_then(|table| table.entries.find(hash(variable), is_match)) {
        Some(entry) => entry.copy,
        // SAFETY: as the caller promises.
        None => without_interruption(|| unsafe { add_entry(variable) }),
    }
}

#[cold]
unsafe fn add_entry(variable: *const ThreadLocal) -> usize {
    // SAFETY: the caller promises a live `Arc`, which this takes its own count of.
    let variable = unsafe {
        Arc::increment_strong_count(variable);
        Arc::from_raw(variable)
    };
    if TABLE.get().is_null() {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        let (number, entries) = (THREADS.fetch_add(1, Relaxed), HashTable::new());
        TABLE.set(Box::into_raw(Box::new(ThreadTable { number, entries, exit_rounds: 0 })));
        free_table_at_thread_exit();
    }
    // SAFETY: the table is this thread's own, and no signal handler can look at it now.
    let ThreadTable { number, entries, .. } = unsafe { &mut *TABLE.get() };
    let key = Arc::as_ptr(&variable);
    // A signal handler may have got here first.
    if let Some(entry) = entries.find(hash(key), |entry| entry.variable.as_ptr() == key) {
        return entry.copy;
    }
    if entries.len() == entries.capacity() {
        entries.retain(|entry| entry.variable.strong_count() > 0);
        entries.reserve(entries.len(), |entry| hash(entry.variable.as_ptr()));
    }
    let entry = Entry { variable: Arc::downgrade(&variable), copy: variable.copy_for(*number) };
    entries.insert_unique(hash(key), entry, |entry| hash(entry.variable.as_ptr())).get().copy
}

fn free_table_at_thread_exit() {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let key = KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is writable, and the destructor takes the value that is set below.
        (unsafe { libc::pthread_key_create(&mut key, Some(finish_thread)) } == 0).then_some(key)
    });
    if let Some(key) = *key {
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(key, TABLE.get().cast()) };
    }
}

unsafe extern "C" fn finish_thread(table: *mut c_void) {
    let table = table.cast::<ThreadTable>();
    // SAFETY: the key's value is this thread's table.
    let rounds = unsafe { &mut (*table).exit_rounds };
    *rounds += 1;
    // The script's own key destructors may still use its variables, so this one goes last.
    if *rounds < DESTRUCTOR_ROUNDS {
        return free_table_at_thread_exit();
    }
    TABLE.set(ptr::null_mut());
    // SAFETY: the table came from a box, and nothing refers to it any more.
    let ThreadTable { number, entries, .. } = *unsafe { Box::from_raw(table) };
    for entry in entries {
        if let Some(variable) = entry.variable.upgrade() {
            variable.free_copy(number);
        }
    }
}

/// Naming a variable must not change `errno`, and a signal handler may name one too.
#[cold]
fn without_interruption(work: impl FnOnce() -> usize) -> usize {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is written before it is read, and `errno` is this thread's own.
    unsafe {
        let errno = *libc::__errno_location();
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), before.as_mut_ptr());
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut());
        *libc::__errno_location() = errno;
        result
    }
}

#[inline]
fn hash(variable: *const ThreadLocal) -> u64 {
    (variable.addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

fn lock(copies: &Mutex<Copies>) -> MutexGuard<'_, Copies> {
    copies.lock().unwrap_or_else(PoisonError::into_inner)
}
