//! Catching signals: what one says about the code that it stopped, and the ways to go on from it.
//!
//! A handler of ours either takes a signal, or passes it to whoever had it before.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::mem::{MaybeUninit, transmute};
use std::ptr;
use std::sync::OnceLock;
use std::time::Duration;

use super::signal::{FAULTS, keeping_errno};
use super::stack::{Registers, StackReader};
use super::{PAGE, Stopped, WORD, address_of, pointer_to};

/// Carries interruptions. It does nothing by default, and debuggers let it pass.
pub const NUDGE: c_int = libc::SIGURG;

/// A signal that is being handled.
pub struct Signal<'a> {
    pub number: c_int,
    info: &'a mut libc::siginfo_t,
    pub stopped: Stopped<'a>,
    before: &'a libc::sigaction,
}

/// Sends [`NUDGE`] to the thread that made it, after a delay.
pub struct Timer(c_int);

/// A stack for a thread's signal handlers, so that they can run when its own has overflowed.
pub struct SignalStack(usize);

/// What a signal had for a handler before ours, and who handles it now.
struct Caught {
    before: libc::sigaction,
    handler: fn(&mut Signal),
}

static CAUGHT: [OnceLock<Caught>; 32] = [const { OnceLock::new() }; 32];

thread_local!(static OWN_STACK: Cell<usize> = const { Cell::new(0) });

/// The handler builds a whole report. Only what it touches costs memory.
const SIGNAL_STACK_SIZE: usize = 256 << 10;

/// From now on `handler` gets this signal. Only the first call for a signal counts.
pub fn catch(number: c_int, handler: fn(&mut Signal)) {
    CAUGHT[number as usize].get_or_init(|| Caught { before: install(number), handler });
}

pub fn is_caught(number: c_int) -> bool {
    displaced(number).is_some()
}

/// Takes the faults back from whoever has put a handler in our place.
pub fn catch_faults_again() {
    FAULTS.into_iter().for_each(|number| _ = install(number));
}

/// Returns what was there.
pub(super) fn install(number: c_int) -> libc::sigaction {
    // SAFETY: zeros are an empty action, and `dispatch` takes what `SA_SIGINFO` passes.
    unsafe {
        let [mut action, mut before] = [MaybeUninit::<libc::sigaction>::zeroed().assume_init(); 2];
        action.sa_sigaction = address_of(dispatch as *const ());
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaddset(&mut action.sa_mask, NUDGE);
        libc::sigaction(number, &action, &mut before);
        before
    }
}

/// What a signal had before it was caught.
pub(super) fn displaced(number: c_int) -> Option<&'static libc::sigaction> {
    Some(&CAUGHT.get(number as usize)?.get()?.before)
}

pub(super) fn is_ours(handler: libc::sighandler_t) -> bool {
    handler == address_of(dispatch as *const ())
}

#[inline(never)]
extern "C" fn dispatch(number: c_int, info: &mut libc::siginfo_t, context: &mut libc::ucontext_t) {
    // A fault that comes in the middle of `catch` comes again.
    if let Some(Caught { before, handler }) = CAUGHT[number as usize].get() {
        keeping_errno(|| handler(&mut Signal { number, info, stopped: Stopped(context), before }));
    }
}

/// The function that a name means to the process's libraries.
pub fn process_symbol(name: &CStr) -> Option<usize> {
    // SAFETY: the name is a C string, and the result is only used as a number.
    Some(address_of(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }))
        .filter(|&it| it != 0)
}

/// Lets the calling thread receive these signals.
pub fn unblock(signals: &[c_int]) {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: zeros are an empty set.
    unsafe {
        for &signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, set.as_ptr(), ptr::null_mut());
    }
}

/// # Safety
///
/// The thread must not have ended.
pub unsafe fn nudge(thread: libc::pthread_t) {
    // SAFETY: as the caller promises.
    unsafe { libc::pthread_sigqueue(thread, NUDGE, signature()) };
}

/// Tells our nudges from anybody else's use of the signal.
fn signature() -> libc::sigval {
    libc::sigval { sival_ptr: pointer_to(address_of(&CAUGHT)) }
}

impl Signal<'_> {
    /// Those of the code that it stopped.
    pub fn registers(&self) -> Registers {
        self.stopped.registers()
    }

    /// The cell of the function whose stub ran last, if the function has only just been entered.
    pub fn cell(&self) -> usize {
        self.stopped.get(libc::REG_R11)
    }

    /// Whether an instruction raised it. Otherwise somebody sent it.
    pub fn is_fault(&self) -> bool {
        FAULTS.contains(&self.number) && self.info.si_code > 0
    }

    pub fn is_from_this_process(&self) -> bool {
        // SAFETY: a signal that was sent has a sender.
        self.is_fault() || unsafe { self.info.si_pid() } as u32 == std::process::id()
    }

    pub fn is_nudge(&self) -> bool {
        let has_value = matches!(self.info.si_code, libc::SI_QUEUE | libc::SI_TIMER);
        // SAFETY: both kinds have their value in this place.
        has_value && unsafe { self.info.si_value() }.sival_ptr == signature().sival_ptr
    }

    pub fn is_integer_division(&self) -> bool {
        const FPE_INTDIV: c_int = 1;
        self.number == libc::SIGFPE && self.info.si_code == FPE_INTDIV
    }

    /// The address that could not be used. The processor does not tell one that is malformed.
    pub fn address(&self) -> Option<usize> {
        let is_access = self.is_fault() && matches!(self.number, libc::SIGSEGV | libc::SIGBUS);
        // SAFETY: a fault has an address.
        (is_access && self.info.si_code != libc::SI_KERNEL)
            .then(|| address_of(unsafe { self.info.si_addr() }))
    }

    /// Code touches its stack at least once a page.
    pub fn is_stack_overflow(&self) -> bool {
        let sp = self.registers().sp;
        self.address().is_some_and(|address| address.abs_diff(sp) <= 2 * PAGE)
    }

    /// Whether it has cut a system call short.
    pub fn is_in_wait(&self) -> bool {
        self.stopped.get(libc::REG_RAX) as isize == -libc::EINTR as isize
    }

    /// The registers of the caller, if the stopped function has done nothing yet.
    pub fn caller(&self) -> Option<Registers> {
        let registers = self.registers();
        let pc = StackReader::default().word(registers.sp)?;
        Some(Registers { pc, sp: registers.sp + WORD, ..registers })
    }

    /// Whether [`Signal::pass_on`] calls a handler.
    pub fn has_other_handler(&self) -> bool {
        !matches!(self.before.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN)
    }

    /// Whether [`Signal::pass_on`] ends the process.
    pub fn is_fatal(&self) -> bool {
        let is_ignored = self.before.sa_sigaction == libc::SIG_IGN && !self.is_fault();
        !(self.has_other_handler() || is_ignored || self.number == NUDGE)
    }

    /// Does what would have happened without our handler.
    pub fn pass_on(&mut self) {
        type Handler = unsafe extern "C" fn(c_int, &mut libc::siginfo_t, &mut libc::ucontext_t);
        let before = self.before;
        // SAFETY: this is how the kernel would have called the handler. One that takes only the
        // number ignores the rest.
        unsafe {
            if self.is_fatal() || before.sa_flags & libc::SA_RESETHAND != 0 {
                libc::signal(self.number, libc::SIG_DFL);
            }
            if self.has_other_handler() {
                libc::pthread_sigmask(libc::SIG_BLOCK, &before.sa_mask, ptr::null_mut());
                if before.sa_flags & libc::SA_NODEFER != 0 {
                    unblock(&[self.number]);
                }
                let handler = transmute::<*mut c_void, Handler>(pointer_to(before.sa_sigaction));
                handler(self.number, self.info, self.stopped.0);
            } else if self.is_fatal() {
                // It stays pending until the return, so a core dump shows the place of the crash.
                let (process, thread) = (libc::getpid(), libc::gettid());
                let info = ptr::from_mut(self.info);
                libc::syscall(libc::SYS_rt_tgsigqueueinfo, process, thread, self.number, info);
            }
        }
    }
}

/// These are raw system calls, because glibc's may allocate and a handler uses them.
impl Timer {
    pub fn new() -> Option<Self> {
        let mut id: c_int = 0;
        // SAFETY: zeros are a valid event, and the kernel writes only to `id`.
        let status = unsafe {
            let mut event = MaybeUninit::<libc::sigevent>::zeroed().assume_init();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, NUDGE);
            (event.sigev_value, event.sigev_notify_thread_id) = (signature(), libc::gettid());
            libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, &event, &mut id)
        };
        (status == 0).then(|| Self(id))
    }

    pub fn start(&self, delay: Duration) {
        let time = |time: Duration| libc::timespec {
            tv_sec: time.as_secs() as i64,
            tv_nsec: time.subsec_nanos().into(),
        };
        let once = libc::itimerspec { it_interval: time(Duration::ZERO), it_value: time(delay) };
        // SAFETY: the kernel only reads the time.
        unsafe { libc::syscall(libc::SYS_timer_settime, self.0, 0, &once, 0_usize) };
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the timer is this one's own.
        unsafe { libc::syscall(libc::SYS_timer_delete, self.0) };
    }
}

impl SignalStack {
    pub(super) const NONE: libc::stack_t =
        libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };

    /// Gives the calling thread one, for as long as it runs.
    pub fn provide() {
        thread_local!(static STACK: Option<SignalStack> = SignalStack::new());
        STACK.try_with(|_| {}).ok();
    }

    /// `None` if the calling thread has one that is large enough, or cannot get one.
    pub fn new() -> Option<Self> {
        if Self::current().ss_size >= SIGNAL_STACK_SIZE {
            return None;
        }
        let (access, size) = (libc::PROT_READ | libc::PROT_WRITE, SIGNAL_STACK_SIZE);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let start = unsafe { libc::mmap(pointer_to(0), size, access, flags, -1, 0) };
        let stack = (start != libc::MAP_FAILED).then(|| Self(address_of(start)))?;
        OWN_STACK.set(stack.0);
        Self::set(libc::stack_t { ss_sp: start, ss_flags: 0, ss_size: size }).then_some(stack)
    }

    pub(super) fn is_ours(stack: &libc::stack_t) -> bool {
        stack.ss_size > 0 && address_of(stack.ss_sp) == OWN_STACK.get()
    }

    fn current() -> libc::stack_t {
        let mut stack = Self::NONE;
        // SAFETY: this only writes to `stack`.
        unsafe { libc::sigaltstack(ptr::null(), &mut stack) };
        stack
    }

    fn set(stack: libc::stack_t) -> bool {
        // SAFETY: callers pass memory that stays mapped while it is set, or none.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) == 0 }
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        if address_of(Self::current().ss_sp) != self.0 || Self::set(Self::NONE) {
            // SAFETY: the mapping is this one's own, and no handler runs on it any more.
            unsafe { libc::munmap(pointer_to(self.0), SIGNAL_STACK_SIZE) };
        }
    }
}
