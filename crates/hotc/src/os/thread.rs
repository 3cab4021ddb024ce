//! The threads that have called script code, each with a record of its calls in progress.
//!
//! A thread takes a block on its first call and gives it back when it ends. The blocks serve all
//! contexts and are never unmapped, so any thread may read any of them at any time. Only a block's
//! own thread claims its entries, and it does so with no lock, in signal handlers too.

use std::arch::{asm, global_asm};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicUsize};

use super::gate::{Cell, Door, return_address};
use super::signal::SignalMask;
use super::stack::{self, Registers};
use super::{PAGE, WORD, address_of, pointer_to};

/// A call from foreign code into a script, from its start to its return.
#[repr(C, align(64))]
pub struct Entry {
    pub(super) caller: SharedRegisters,
    /// Zero if free. Otherwise odd: [`CLAIMED`], plus the door's address once it is filled in.
    pub(super) state: AtomicUsize,
    pub(super) thread: AtomicPtr<Thread>,
    pub(super) cell: AtomicPtr<Cell>,
    /// The door's generation at the start. Code that was retired by then is not part of the call.
    pub since: AtomicUsize,
    /// The last round of collection in which its frames were seen.
    pub seen: AtomicUsize,
    /// A [`Stop`].
    pub(super) stop: AtomicUsize,
    /// How often it has gone on after a stop.
    resumptions: AtomicUsize,
    top: SharedRegisters,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// It is running, for all that is known.
    None,
    /// It is held at the door, and has no frames yet.
    Waiting,
    /// It is in `hotc_reload_point`.
    Parked,
    /// It is in `swapcontext`.
    Suspended,
}

#[repr(C)]
pub(super) struct SharedRegisters([AtomicUsize; 8]);

/// The head of a block. The entries follow it, and the one past the last is always claimed.
#[repr(C, align(64))]
pub struct Thread {
    /// The entry to try first.
    pub(super) hint: AtomicPtr<Entry>,
    capacity: AtomicUsize,
    next: AtomicPtr<Thread>,
    /// Zero if the block is not taken.
    id: AtomicI32,
    handle: AtomicUsize,
    /// Held while another thread uses the handle, which keeps this one from ending.
    is_inspected: AtomicBool,
    /// Its own stack, which is looked up only when it is needed.
    stack: [AtomicUsize; 2],
    /// Its stack pointer while it waits for a door, or else zero.
    pub resting_at: AtomicUsize,
    /// The address of its innermost guard, or zero, and whether it is ready to have one.
    pub guard: AtomicUsize,
    pub is_prepared: AtomicBool,
}

const CLAIMED: usize = 1;
const FIRST_CAPACITY: usize = (PAGE - size_of::<Thread>()) / size_of::<Entry>() - 1;
/// Room for 600,000 calls in progress. Only what is used costs memory.
const BLOCK_SIZE: usize = 128 << 20;
/// A main thread whose stack has no limit is taken to have this much.
const MAX_STACK: usize = 1 << 30;

static FIRST: AtomicPtr<Thread> = AtomicPtr::new(ptr::null_mut());
static NEW_THREAD_HOOK: OnceLock<fn()> = OnceLock::new();

// The calling thread's block. It is declared here so that assembly reaches it without a call.
global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".globl hotc_current_thread",
    ".hidden hotc_current_thread",
    ".type hotc_current_thread, @object",
    ".size hotc_current_thread, 8",
    ".balign 8",
    "hotc_current_thread: .zero 8",
    ".popsection",
);

fn current_pointer() -> *mut *mut Thread {
    let pointer;
    // SAFETY: this computes the address of the thread-local word above.
    unsafe {
        asm!(
            "mov {0}, qword ptr fs:[0]",
            "add {0}, qword ptr [rip + hotc_current_thread@GOTTPOFF]",
            out(reg) pointer,
            options(nostack, readonly),
        );
    }
    pointer
}

impl Thread {
    /// The calling thread, if it has a block.
    pub fn known() -> Option<&'static Self> {
        // SAFETY: the word is this thread's own, and blocks are never unmapped.
        unsafe { current_pointer().read_volatile().as_ref() }
    }

    /// The calling thread.
    pub fn current() -> &'static Self {
        Self::known().unwrap_or_else(|| {
            let _blocked = SignalMask::block_asynchronous();
            Self::known().unwrap_or_else(Self::register)
        })
    }

    /// Every block, taken or not: a coroutine can outlive the thread that started it.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        // SAFETY: the list holds blocks, which are never unmapped.
        let follow = |link: &AtomicPtr<Self>| unsafe { link.load(SeqCst).as_ref() };
        std::iter::successors(follow(&FIRST), move |thread| follow(&thread.next))
    }

    /// Whether any thread but the calling one could be in script code.
    pub fn has_company() -> bool {
        Self::all().any(|thread| thread.id() != 0 && !thread.is_current())
    }

    pub fn id(&self) -> i32 {
        self.id.load(SeqCst)
    }

    pub fn is_current(&self) -> bool {
        Self::known().is_some_and(|current| ptr::eq(current, self))
    }

    /// The calls in progress through `door`, and those that were left by `longjmp`.
    pub fn entries_through(&self, door: &Door) -> impl Iterator<Item = &'static Entry> {
        let state = address_of(door) | CLAIMED;
        self.entries().iter().filter(move |entry| entry.state.load(Acquire) == state)
    }

    /// The entry at an address that was read from a stack, which may be damaged.
    pub(super) fn entry_at(address: usize) -> Option<&'static Entry> {
        Self::all().find_map(|thread| {
            let offset = address.checked_sub(address_of(thread.entry(0)))?;
            thread.entries().get(offset / size_of::<Entry>())
        })
    }

    /// The stack that the system gave it. Empty before [`Thread::find_stack`].
    pub fn stack(&self) -> Range<usize> {
        let end = self.stack[1].load(Acquire);
        self.stack[0].load(Relaxed)..end
    }

    pub fn find_stack(&self) {
        if !self.stack().is_empty() || self.is_inspected.swap(true, Acquire) {
            return;
        }
        let handle = self.handle.load(Acquire) as libc::pthread_t;
        let (mut attributes, mut start, mut size) = (MaybeUninit::uninit(), ptr::null_mut(), 0);
        // SAFETY: the thread cannot end while it is inspected, and the attributes are initialized
        // before they are read.
        unsafe {
            if handle != 0 && libc::pthread_getattr_np(handle, attributes.as_mut_ptr()) == 0 {
                libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
            }
        }
        let end = address_of(start) + size;
        self.stack[0].store(end - size.min(MAX_STACK), Relaxed);
        self.stack[1].store(end, Release);
        self.is_inspected.store(false, Release);
    }

    /// Its stack pointer and program counter, if it is asleep in the kernel.
    pub fn blocked_at(&self) -> Option<(usize, usize)> {
        let line =
            std::fs::read_to_string(format!("/proc/self/task/{}/syscall", self.id())).ok()?;
        let mut fields = line.split_whitespace().rev();
        let mut next = || usize::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok();
        let pc = next()?;
        Some((next()?, pc))
    }

    /// Ends the call that was made with this stack pointer.
    pub(super) fn finish_call_from(&self, sp: usize) {
        let calls = self.entries().iter().filter(|entry| entry.state.load(Relaxed) > CLAIMED);
        calls.filter(|entry| entry.caller().sp == sp).for_each(Entry::finish);
    }

    /// Claims an entry when the hint leads to none that is free.
    pub(super) fn claim(&self) -> &'static Entry {
        // The calls of a signal handler or a coroutine may have left the hint behind.
        let hint = self.hint.load(Relaxed).cast_const();
        let later = self.entries().iter().skip_while(|&entry| ptr::from_ref(entry) < hint);
        if let Some(entry) = later.into_iter().find(|entry| entry.try_claim()) {
            return entry;
        }
        let _blocked = SignalMask::block_asynchronous();
        for entry in self.entries() {
            if entry.state.load(Acquire) > CLAIMED && entry.is_abandoned() {
                entry.release();
            }
        }
        let free = self.entries().iter().filter(|entry| entry.state.load(Relaxed) == 0).count();
        if free < self.entries().len() / 2 {
            self.grow(2 * self.entries().len());
        }
        self.entries().iter().find(|entry| entry.try_claim()).unwrap_or_else(|| out_of_room())
    }

    fn entries(&self) -> &'static [Entry] {
        // SAFETY: this many entries are mapped and initialized.
        unsafe { std::slice::from_raw_parts(self.entry(0), self.capacity.load(Acquire)) }
    }

    fn entry(&self, index: usize) -> *mut Entry {
        pointer_to(address_of(self) + size_of::<Self>() + index * size_of::<Entry>()).cast()
    }

    fn grow(&self, capacity: usize) {
        let size = address_of(self.entry(capacity + 1)) - address_of(self);
        if size > BLOCK_SIZE || !make_writable(address_of(self), size) {
            return;
        }
        // SAFETY: the entries up to `capacity` are mapped now, and zeros are a free entry.
        let entry = |index| unsafe { &*self.entry(index) };
        let old = self.capacity.load(Relaxed);
        for index in old..capacity {
            entry(index).thread.store(ptr::from_ref(self).cast_mut(), Relaxed);
        }
        entry(capacity).state.store(CLAIMED, Relaxed);
        entry(old).release();
        self.capacity.store(capacity, Release);
    }

    #[cold]
    fn register() -> &'static Self {
        // SAFETY: the call has no precondition.
        let (id, handle) = (thread_id(), unsafe { libc::pthread_self() });
        let take = |thread: &&Self| thread.id.compare_exchange(0, id, SeqCst, Relaxed).is_ok();
        let thread = Self::all().find(take).unwrap_or_else(|| Self::map(id));
        thread.handle.store(handle as usize, Release);
        let pointer = ptr::from_ref(thread).cast_mut();
        // SAFETY: the word is this thread's own, and the key's destructor takes a block.
        unsafe {
            current_pointer().write_volatile(pointer);
            if let Some(key) = exit_key() {
                libc::pthread_setspecific(key, pointer.cast());
            }
        }
        NEW_THREAD_HOOK.get().inspect(|hook| hook());
        thread
    }

    fn map(id: i32) -> &'static Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let block = unsafe { libc::mmap(pointer_to(0), BLOCK_SIZE, libc::PROT_NONE, flags, -1, 0) };
        if block == libc::MAP_FAILED || !make_writable(address_of(block), PAGE) {
            out_of_room();
        }
        // SAFETY: the page is writable, and zeros are a valid head.
        let thread = unsafe { &*block.cast::<Self>() };
        thread.id.store(id, Relaxed);
        thread.grow(FIRST_CAPACITY);
        thread.hint.store(thread.entry(0), Relaxed);
        FIRST.update(SeqCst, SeqCst, |first| {
            thread.next.store(first, Relaxed);
            block.cast()
        });
        thread
    }

    /// Gives the block back, with the entries that `may_go_on` elsewhere.
    fn retire(&self, may_go_on: impl Fn(&Entry) -> bool) {
        self.entries().iter().filter(|entry| !may_go_on(entry)).for_each(Entry::release);
        for word in [&self.handle, &self.stack[1], &self.resting_at, &self.guard] {
            word.store(0, Relaxed);
        }
        self.is_prepared.store(false, Relaxed);
        self.is_inspected.store(false, Release);
        self.id.store(0, SeqCst);
    }
}

impl Entry {
    /// Where the call returns to.
    pub fn caller(&self) -> Registers {
        self.caller.load()
    }

    /// The address of its return address. All its frames lie below.
    pub fn base(&self) -> usize {
        self.caller().sp.wrapping_sub(WORD)
    }

    /// The newest body of the function that was called.
    pub fn body(&self) -> usize {
        // SAFETY: a cell lasts as long as its door, through which the caller found this entry.
        unsafe { (*self.cell.load(Relaxed)).body() }
    }

    /// Whether its stack has been reused or freed, so that it cannot return any more.
    pub fn is_abandoned(&self) -> bool {
        stack::differs(self.base(), return_address())
    }

    pub fn stop(&self) -> Stop {
        [Stop::None, Stop::Waiting, Stop::Parked, Stop::Suspended][self.stop.load(Acquire)]
    }

    /// Its innermost frame, if it is parked or suspended.
    pub fn top(&self) -> Registers {
        self.top.load()
    }

    pub fn resumptions(&self) -> usize {
        self.resumptions.load(Acquire)
    }

    pub(super) fn halt(&self, stop: Stop, top: &Registers) {
        self.top.store(top);
        self.stop.store(stop as usize, Release);
    }

    pub(super) fn resume(&self) {
        self.stop.store(Stop::None as usize, SeqCst);
        self.resumptions.fetch_add(1, AcqRel);
    }

    /// The registers with which its function returns to the gate.
    pub fn gate(&self) -> Registers {
        Registers { frame: address_of(self), pc: return_address(), ..self.caller() }
    }

    /// Does what the gate does on a return. Only its own thread may.
    pub fn finish(&self) {
        self.release();
        Thread::current().hint.store(ptr::from_ref(self).cast_mut(), Relaxed);
    }

    pub fn release(&self) {
        self.state.store(0, Release);
    }

    fn try_claim(&self) -> bool {
        self.state.load(Relaxed) == 0
            && self.state.compare_exchange(0, CLAIMED, Acquire, Relaxed).is_ok()
    }
}

impl SharedRegisters {
    fn load(&self) -> Registers {
        let [frame, pc, sp, saved @ ..] = self.0.each_ref().map(|word| word.load(Relaxed));
        Registers { frame, pc, sp, saved }
    }

    fn store(&self, &Registers { frame, pc, sp, saved }: &Registers) {
        let values = [frame, pc, sp].into_iter().chain(saved);
        self.0.iter().zip(values).for_each(|(word, value)| word.store(value, Relaxed));
    }
}

pub fn thread_id() -> i32 {
    // SAFETY: the call has no precondition.
    unsafe { libc::gettid() }
}

/// From now on each thread runs `hook` when it first enters a reloadable program.
pub fn on_new_thread(hook: fn()) {
    NEW_THREAD_HOOK.get_or_init(|| hook);
}

/// Sets up what a thread's first call needs, which may then come in a signal handler.
pub(super) fn exit_key() -> Option<libc::pthread_key_t> {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    *KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is writable, and both handlers may run at any time.
        unsafe {
            libc::pthread_atfork(None, None, Some(start_child));
            (libc::pthread_key_create(&mut key, Some(finish_thread)) == 0).then_some(key)
        }
    })
}

/// A thread that `pthread_exit` or cancellation ends has calls in progress.
unsafe extern "C" fn finish_thread(block: *mut c_void) {
    let _blocked = SignalMask::block_asynchronous();
    // SAFETY: the key's value is this thread's block, and the word is this thread's own.
    let thread = unsafe {
        current_pointer().write_volatile(ptr::null_mut());
        &*block.cast::<Thread>()
    };
    let is_used = |entry: &Entry| entry.state.load(Relaxed) > CLAIMED;
    if thread.entries().iter().any(is_used) {
        thread.find_stack();
    }
    while thread.is_inspected.swap(true, Acquire) {
        std::thread::yield_now();
    }
    thread.retire(|entry| is_used(entry) && !thread.stack().contains(&entry.base()));
}

/// Of all the threads, only the one that called `fork` goes on.
unsafe extern "C" fn start_child() {
    for thread in Thread::all() {
        if thread.is_current() {
            thread.id.store(thread_id(), SeqCst);
            // A child that exits or crashes must end, and not go on as a copy of the host.
            thread.guard.store(0, Relaxed);
            thread.is_inspected.store(false, Release);
        } else {
            thread.retire(|entry| entry.stop() == Stop::Suspended);
        }
    }
}

fn make_writable(address: usize, size: usize) -> bool {
    // SAFETY: the range is within a block.
    unsafe { libc::mprotect(pointer_to(address), size, libc::PROT_READ | libc::PROT_WRITE) == 0 }
}

/// A call through a plain function pointer cannot report a failure. This is its stack overflow.
fn out_of_room() -> ! {
    trap()
}

pub fn trap() -> ! {
    // SAFETY: the instruction only raises a signal.
    unsafe { asm!("ud2", options(noreturn)) }
}

/// Makes what other threads have stored visible here, and what this one has stored visible to
/// them. It spares them a fence in every call.
pub fn synchronize() {
    const EXPEDITED: i32 = 1 << 3;
    const REGISTER: i32 = 1 << 4;
    std::sync::atomic::fence(SeqCst);
    // SAFETY: the call touches no memory.
    let run = |command: i32| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 };
    if Thread::has_company() && !(run(EXPEDITED) || run(REGISTER) && run(EXPEDITED)) {
        // A sandbox forbids it. Processors drain their stores far sooner than this.
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}
