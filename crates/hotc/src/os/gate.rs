//! The way into a reloadable program, which records who is inside and can hold newcomers back.
//!
//! A function's address is a stub, which sends a script's call straight to the body and any other
//! call to [`gate`]. That moves the return address and the caller's registers into an [`Entry`],
//! and calls the body with the entry as the frame pointer. The stack is then as the caller left it,
//! arguments and all, and a chain of script frames always ends at its entry.

use std::arch::naked_asm;
use std::ffi::{c_int, c_void};
use std::mem::offset_of;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicUsize};

use hotc_codegen::patch;

use super::signal::keeping_errno;
use super::stack::{Registers, read_word, stack_pointer};
use super::thread::{self, Entry, Stop, Thread};
use super::{WORD, address_of, pointer_to};

/// What a context shares with its running code.
#[repr(C)]
pub struct Door {
    /// Stubs jump through this.
    gate: usize,
    code_end: usize,
    code_start: usize,
    /// A [`State`], on which threads sleep.
    state: AtomicU32,
    has_xsave: bool,
    /// Counts the commits.
    pub generation: AtomicUsize,
    /// The thread and the process that closed it.
    keeper: AtomicI32,
    process: AtomicU32,
    /// While cells are [diverted](Cell::divert), a script's calls go here first.
    checkpoint: Checkpoint,
    /// The scripts can run code on a stack that lies inside one of their own frames.
    pub may_nest_stacks: AtomicBool,
    /// The scripts can resume a coroutine at another place than where it stopped.
    pub may_jump: AtomicBool,
}

/// It gets the entry that the call belongs to, and the stack pointer.
pub type Checkpoint = fn(&Door, &Entry, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    /// New calls wait, but a thread that is inside may call back in, on its way to a stop.
    Draining,
    /// Only the keeper gets in.
    Closed,
}

/// What a function's stub and its callers read, as [`patch::stub`] describes it.
#[repr(C)]
pub struct Cell {
    slot: AtomicUsize,
    body: AtomicUsize,
    code_end: AtomicUsize,
    door: AtomicUsize,
}

const _: () = assert!(size_of::<Cell>() == patch::CELL_SIZE);

impl Door {
    pub fn new(code: Range<usize>, checkpoint: Checkpoint) -> Self {
        Self {
            gate: address_of(gate as *const ()),
            code_end: code.end,
            code_start: code.start,
            state: AtomicU32::new(State::Open as u32),
            has_xsave: false,
            generation: AtomicUsize::new(0),
            keeper: AtomicI32::new(0),
            process: AtomicU32::new(0),
            checkpoint,
            may_nest_stacks: AtomicBool::new(false),
            may_jump: AtomicBool::new(false),
        }
    }

    /// Prepares for calls, which only a reloadable program sends this way.
    pub fn for_calls(self) -> Self {
        thread::exit_key();
        Self { has_xsave: is_x86_feature_detected!("xsave"), ..self }
    }

    /// The addresses at which the context's code may lie.
    pub fn code(&self) -> Range<usize> {
        self.code_start..self.code_end
    }

    /// When this returns, every call either shows in its thread's entries or will see the state.
    pub fn set(&self, state: State) {
        self.keeper.store(Thread::current().id(), Relaxed);
        self.process.store(std::process::id(), Relaxed);
        self.state.store(state as u32, SeqCst);
        match state {
            State::Closed => {}
            _ => self.futex(libc::FUTEX_WAKE, i32::MAX as u32),
        }
        if state != State::Open {
            thread::synchronize();
        }
    }

    /// Whether the entry is in `swapcontext`, and can go on in no other way than by its return.
    pub fn is_suspended(&self, entry: &Entry) -> bool {
        entry.stop() == Stop::Suspended && !self.may_jump.load(Relaxed) && {
            let top = entry.top();
            !super::stack::differs(top.sp - WORD, top.pc)
        }
    }

    /// Lets go of the entries that were left behind, before another door takes this address.
    pub fn forget_entries(&self) {
        Thread::all().flat_map(|thread| thread.entries_through(self)).for_each(Entry::release);
    }

    /// The entry at the end of the chain of frames that starts at a call from script code.
    fn entry_of(&self, mut pc: usize, mut frame: usize) -> Option<&'static Entry> {
        let mut below = stack_pointer();
        while self.code().contains(&pc) && frame > below {
            below = frame;
            // SAFETY: script code that makes a call has a frame, which is on this thread's stack.
            (frame, pc) = unsafe { (read_word(frame), read_word(frame + WORD)) };
        }
        // SAFETY: the gate's frame pointer is its entry, and entries are never unmapped.
        let entry = (pc == return_address()).then(|| unsafe { &*pointer_to(frame).cast() });
        entry.filter(|entry: &&Entry| entry.state.load(Relaxed) & !1 == address_of(self))
    }

    /// Stops `entry` for as long as the state `holds` it.
    fn wait(&self, entry: &Entry, stop: Stop, top: &Registers, holds: impl Fn(u32) -> bool) {
        let thread = Thread::current();
        let held = || {
            let state = self.state.load(SeqCst);
            // In the child of a `fork` there is no keeper who would open the door.
            let is_kept = || self.process.load(Relaxed) == std::process::id();
            let is_keeper = || self.keeper.load(Relaxed) == thread.id();
            (state != State::Open as u32 && !is_keeper() && is_kept() && holds(state))
                .then_some(state)
        };
        // The door may close again just as it opens, with the keeper counting on this stop.
        while held().is_some() {
            let before = thread.resting_at.swap(stack_pointer(), SeqCst);
            entry.halt(stop, top);
            while let Some(state) = held() {
                self.futex(libc::FUTEX_WAIT, state);
            }
            thread.resting_at.store(before, SeqCst);
            entry.resume();
        }
    }

    /// Counts `entry` as parked at `top` while `work` runs, and then for as long as a pause lasts.
    pub fn rest(&self, entry: &Entry, top: &Registers, work: impl FnOnce()) {
        let resting_at = &Thread::current().resting_at;
        let before = resting_at.swap(stack_pointer(), SeqCst);
        entry.halt(Stop::Parked, top);
        work();
        resting_at.store(before, SeqCst);
        entry.resume();
        self.wait(entry, Stop::Parked, top, |_| true);
    }

    fn futex(&self, operation: c_int, value: u32) {
        let (word, operation) = (self.state.as_ptr(), operation | libc::FUTEX_PRIVATE_FLAG);
        // SAFETY: the kernel only reads the word.
        unsafe { libc::syscall(libc::SYS_futex, word, operation, value, 0_usize) };
    }
}

impl Cell {
    pub fn body(&self) -> usize {
        self.body.load(Acquire)
    }

    /// Sends all calls to `body`.
    pub fn lead_to(&self, body: usize, door: &Door) {
        self.door.store(address_of(door), Relaxed);
        self.body.store(body, Release);
        self.code_end.store(door.code_end, Release);
        self.slot.store(body, Release);
    }

    /// Sends the scripts' own calls through the stub and the checkpoint, until [`Cell::lead_to`].
    pub fn divert(&self, stub: usize) {
        self.code_end.store(0, Release);
        self.slot.store(stub, Release);
    }

    /// Makes every call through the stub a trap, at which `r11` holds this cell's address. Old code
    /// that calls the function by name still reaches its last body.
    pub fn remove(&self) {
        self.body.store(removed_function(), Release);
    }

    pub fn is_removed(&self) -> bool {
        self.body() == removed_function()
    }
}

/// The body of every function that has been removed.
pub fn removed_function() -> usize {
    #[unsafe(naked)]
    extern "C" fn trap() {
        naked_asm!("ud2")
    }
    address_of(trap as *const ())
}

/// Where the body returns to, and so what an entry's first frame has for a return address.
pub fn return_address() -> usize {
    unsafe extern "C" {
        static hotc_gate_return: u8;
    }
    address_of(&raw const hotc_gate_return)
}

/// A stub jumps here with its cell in `r11` and the door in `r10`.
#[unsafe(naked)]
unsafe extern "C" fn gate() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_personality 0x1b, {personality}",
        ".cfi_undefined rip",
        "mov r10, [r10 + {code_end}]",
        "sub r10, [rsp]",
        "shr r10, {code_bits}",
        "jz 7f",
        "mov r10, [rip + hotc_current_thread@GOTTPOFF]",
        "mov r10, fs:[r10]",
        "test r10, r10",
        "jz 5f",
        "mov r10, [r10 + {hint}]",
        // One instruction, so that no signal handler can claim the same entry.
        "bts qword ptr [r10 + {state}], 0",
        "jc 5f",
        "2:",
        "mov [r10 + {frame}], rbp",
        "mov rbp, r10",
        "mov [rbp + {saved}], rbx",
        "mov [rbp + {saved} + 8], r12",
        "mov [rbp + {saved} + 16], r13",
        "mov [rbp + {saved} + 24], r14",
        "mov [rbp + {saved} + 32], r15",
        "pop rbx",
        "mov [rbp + {pc}], rbx",
        "mov [rbp + {sp}], rsp",
        "mov [rbp + {cell}], r11",
        "mov qword ptr [rbp + {stop}], 0",
        "mov rbx, [rbp + {thread}]",
        "add r10, {entry_size}",
        "mov [rbx + {hint}], r10",
        // The entry shows only once the stack holds the return address that vouches for it.
        ".cfi_remember_state",
        // An unwinder tells frames apart by their tops, so this one claims a word of its caller's.
        // DW_CFA_def_cfa_expression: DW_OP_breg6 OFFSET, DW_OP_deref, DW_OP_plus_uconst 8
        ".cfi_escape 0x0f, 5, 0x76, {sp}, 0x06, 0x23, 8",
        // DW_CFA_expression REGISTER: DW_OP_breg6 OFFSET
        ".cfi_escape 0x10, 16, 2, 0x76, {pc}",
        ".cfi_escape 0x10, 7, 2, 0x76, {sp}",
        ".cfi_escape 0x10, 6, 2, 0x76, {frame}",
        ".cfi_escape 0x10, 3, 2, 0x76, {saved}",
        ".irp index, 1, 2, 3, 4",
        ".cfi_escape 0x10, 11 + \\index, 2, 0x76, {saved} + 8 * \\index",
        ".endr",
        "call 3f",
        ".globl hotc_gate_return",
        ".hidden hotc_gate_return",
        "hotc_gate_return:",
        "mov r10, rbp",
        ".cfi_restore_state",
        "mov r11, [r10 + {pc}]",
        "mov rsi, [r10 + {thread}]",
        "mov rbp, [r10 + {frame}]",
        "mov qword ptr [r10 + {state}], 0",
        "mov [rsi + {hint}], r10",
        "push r11",
        "ret",
        "3:",
        "mov r10, [r11 + {door}]",
        "mov rbx, [r10 + {generation}]",
        "mov [rbp + {since}], rbx",
        "lea rbx, [r10 + 1]",
        "mov [rbp + {state}], rbx",
        "mov rbx, [rbp + {saved}]",
        "cmp dword ptr [r10 + {door_state}], 0",
        "jne 6f",
        "4:",
        "jmp [r11 + {body}]",
        "5:",
        "lea r10, [rip + {claim}]",
        "call {aside}",
        "jmp 2b",
        "6:",
        "lea r10, [rip + {wait}]",
        "call {aside}",
        "jmp 4b",
        "7:",
        "lea r10, [rip + {checkpoint}]",
        "call {aside}",
        "jmp 4b",
        ".cfi_endproc",
        personality = sym unwind_gate,
        code_bits = const patch::CODE_BITS,
        code_end = const offset_of!(Door, code_end),
        generation = const offset_of!(Door, generation),
        door_state = const offset_of!(Door, state),
        door = const offset_of!(Cell, door),
        body = const offset_of!(Cell, body),
        hint = const offset_of!(Thread, hint),
        entry_size = const size_of::<Entry>(),
        frame = const offset_of!(Entry, caller) + offset_of!(Registers, frame),
        pc = const offset_of!(Entry, caller) + offset_of!(Registers, pc),
        sp = const offset_of!(Entry, caller) + offset_of!(Registers, sp),
        saved = const offset_of!(Entry, caller) + offset_of!(Registers, saved),
        state = const offset_of!(Entry, state),
        thread = const offset_of!(Entry, thread),
        cell = const offset_of!(Entry, cell),
        since = const offset_of!(Entry, since),
        stop = const offset_of!(Entry, stop),
        aside = sym call_aside,
        claim = sym claim,
        wait = sym wait_to_enter,
        checkpoint = sym checkpoint,
    )
}

/// Calls `r10` with the door, the frame pointer and the gate's return address, and leaves the
/// result in `r10`. Every register that may hold an argument is kept.
#[unsafe(naked)]
unsafe extern "C" fn call_aside() {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        ".irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r11, rbx",
        "push \\register",
        ".endr",
        // Room for the SSE and AVX state, whose header at 512 must start as zeros.
        "sub rsp, 832",
        "and rsp, -64",
        "mov rbx, [r11 + {door}]",
        "xor edx, edx",
        ".irp offset, 512, 520, 528, 536, 544, 552, 560, 568",
        "mov [rsp + \\offset], rdx",
        ".endr",
        "mov eax, 6",
        "cmp byte ptr [rbx + {has_xsave}], 0",
        "je 2f",
        "xsave [rsp]",
        "jmp 3f",
        "2: fxsave [rsp]",
        "3: mov rdi, rbx",
        "mov rsi, [rbp]",
        "mov rdx, [rbp + 16]",
        "call r10",
        "mov r10, rax",
        "xor edx, edx",
        "mov eax, 6",
        "cmp byte ptr [rbx + {has_xsave}], 0",
        "je 4f",
        "xrstor [rsp]",
        "jmp 5f",
        "4: fxrstor [rsp]",
        "5: lea rsp, [rbp - 72]",
        ".irp register, rbx, r11, r9, r8, rdi, rsi, rdx, rcx, rax, rbp",
        "pop \\register",
        ".endr",
        "ret",
        door = const offset_of!(Cell, door),
        has_xsave = const offset_of!(Door, has_xsave),
    )
}

/// The unwinder calls this when an exception passes the gate, which ends the call.
unsafe extern "C" fn unwind_gate(
    _: c_int,
    actions: c_int,
    _: u64,
    _: usize,
    frame: *mut c_void,
) -> c_int {
    const CLEANUP_PHASE: c_int = 2;
    const CONTINUE_UNWIND: c_int = 8;
    if actions & CLEANUP_PHASE != 0 {
        // SAFETY: the frame is the unwinder's own.
        Thread::current().finish_call_from(unsafe { super::stack::_Unwind_GetCFA(frame) });
    }
    CONTINUE_UNWIND
}

extern "C" fn claim() -> &'static Entry {
    keeping_errno(|| Thread::current().claim())
}

extern "C" fn wait_to_enter(door: &Door, entry: &Entry) {
    let is_outer = |other: &Entry| {
        !ptr::eq(other, entry)
            && match other.stop() {
                Stop::None => other.base() > entry.base() && !other.is_abandoned(),
                // A script is starting a coroutine.
                Stop::Suspended => Thread::current().stack().contains(&other.base()),
                Stop::Waiting | Stop::Parked => false,
            }
    };
    keeping_errno(|| {
        let is_nested = Thread::current().entries_through(door).any(is_outer);
        let holds = |state| state == State::Closed as u32 || !is_nested;
        door.wait(entry, Stop::Waiting, &Registers::default(), holds);
    });
}

extern "C" fn checkpoint(door: &Door, frame: usize, pc: usize) {
    if let Some(entry) = door.entry_of(pc, frame) {
        (door.checkpoint)(door, entry, stack_pointer());
    }
}

super::stack::with_caller! {
    /// For a thunk. It takes the door, and stays for as long as that is not open.
    park => park_caller
}

/// The script, given the thunk through which it has called. That saves no register.
fn behind(thunk: &Registers) -> Registers {
    // SAFETY: a thunk has a frame, which is on this thread's stack.
    let (frame, pc) = unsafe { (read_word(thunk.frame), read_word(thunk.frame + WORD)) };
    Registers { frame, pc, sp: thunk.frame + 2 * WORD, saved: thunk.saved }
}

extern "C" fn park_caller(thunk: &Registers, door: &Door) {
    let caller = &behind(thunk);
    if let Some(entry) = door.entry_of(caller.pc, caller.frame) {
        keeping_errno(|| door.wait(entry, Stop::Parked, caller, |_| true));
    }
}

/// The word that is zero while [`park`] has nothing to do.
pub fn pending_flag(door: &Door) -> usize {
    address_of(door.state.as_ptr())
}

super::stack::with_caller! {
    /// For a thunk: `swapcontext`, with the door as a third argument.
    swap_context => suspend_caller
}

unsafe extern "C" fn suspend_caller(
    thunk: &Registers,
    from: *mut libc::ucontext_t,
    to: *const libc::ucontext_t,
    door: &Door,
) -> c_int {
    let caller = &behind(thunk);
    let entry = door.entry_of(caller.pc, caller.frame);
    entry.inspect(|entry| entry.halt(Stop::Suspended, caller));
    // SAFETY: the script made this call.
    let status = unsafe { libc::swapcontext(from, to) };
    if let Some(entry) = entry {
        entry.resume();
        let holds = |state| state == State::Closed as u32;
        keeping_errno(|| door.wait(entry, Stop::Suspended, caller, holds));
    }
    status
}

/// The entry of a frame whose caller has these registers, if that caller is the gate.
pub fn entry_at(caller: &Registers) -> Option<&'static Entry> {
    let is_match = |entry: &&Entry| entry.caller().sp == caller.sp;
    let entry = (caller.pc == return_address()).then(|| Thread::entry_at(caller.frame));
    entry.flatten().filter(is_match)
}
