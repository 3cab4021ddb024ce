//! Reading stacks: the registers that describe a frame, memory that may be gone, and the way
//! through frames that are not a script's.

use std::arch::naked_asm;
use std::ffi::{c_int, c_void};
use std::io;
use std::mem::offset_of;

use super::unwind_table::_Unwind_Find_FDE;
use super::{PAGE, WORD, address_of, pointer_to};

/// What a function can count on when a call returns to it. The first two fields are laid out
/// like the link of a stack frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    pub frame: usize,
    pub pc: usize,
    pub sp: usize,
    /// `rbx`, and `r12` to `r15`.
    pub saved: [usize; 5],
}

/// DWARF's numbers for [`Registers::saved`] and [`Registers::frame`].
const SAVED_NUMBERS: [c_int; 5] = [3, 12, 13, 14, 15];
const FRAME_NUMBER: c_int = 6;

/// Defines a function that C calls as `$name`, and that runs `$work` with its caller's
/// [`Registers`] and then its own first four arguments. The result is that of `$work`.
macro_rules! with_caller {
    ($(#[$attribute:meta])* $name:ident => $work:path) => {
        $(#[$attribute])*
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                ".cfi_startproc",
                "lea rax, [rsp + 8]",
                "sub rsp, 72",
                ".cfi_adjust_cfa_offset 72",
                "mov [rsp], rbp",
                "mov [rsp + 16], rax",
                "mov rax, [rax - 8]",
                "mov [rsp + 8], rax",
                "mov [rsp + 24], rbx",
                "mov [rsp + 32], r12",
                "mov [rsp + 40], r13",
                "mov [rsp + 48], r14",
                "mov [rsp + 56], r15",
                "mov r8, rcx",
                "mov rcx, rdx",
                "mov rdx, rsi",
                "mov rsi, rdi",
                "mov rdi, rsp",
                "call {work}",
                "add rsp, 72",
                ".cfi_adjust_cfa_offset -72",
                "ret",
                ".cfi_endproc",
                work = sym $work,
            )
        }
    };
}
pub(crate) use with_caller;

/// Reads a stack whose links may be damaged. The stack must not vanish meanwhile.
#[derive(Default)]
pub struct StackReader {
    readable_page: Option<usize>,
}

impl StackReader {
    pub fn word(&mut self, address: usize) -> Option<usize> {
        if !address.is_multiple_of(WORD) {
            return None;
        }
        if self.readable_page != Some(address / PAGE) {
            if peek(address).is_err_and(|error| is_unmapped(&error)) {
                return None;
            }
            self.readable_page = Some(address / PAGE);
        }
        // SAFETY: the word is aligned, and its page is readable.
        Some(unsafe { read_word(address) })
    }
}

/// # Safety
///
/// The address must be aligned and readable.
pub unsafe fn read_word(address: usize) -> usize {
    // SAFETY: as the caller promises.
    unsafe { pointer_to(address).cast::<usize>().read_volatile() }
}

/// # Safety
///
/// The address must be aligned and writable, and no Rust reference may cover it.
pub unsafe fn write_word(address: usize, value: usize) {
    // SAFETY: as the caller promises.
    unsafe { pointer_to(address).cast::<usize>().write_volatile(value) }
}

/// Copies memory that another thread may be changing or unmapping.
pub fn copy_words(address: usize, words: &mut [usize]) -> io::Result<()> {
    let size = size_of_val(words);
    let to = libc::iovec { iov_base: words.as_mut_ptr().cast(), iov_len: size };
    let from = libc::iovec { iov_base: pointer_to(address), iov_len: size };
    // SAFETY: the kernel writes only to `words`, and checks the source.
    match unsafe { libc::process_vm_readv(libc::gettid(), &to, 1, &from, 1, 0) } {
        -1 => Err(io::Error::last_os_error()),
        copied if copied as usize == size => Ok(()),
        _ => Err(io::Error::from_raw_os_error(libc::EFAULT)),
    }
}

/// Whether the word at `address` is known to be gone, or to be other than `value`.
pub fn differs(address: usize, value: usize) -> bool {
    peek(address).map_or_else(|error| is_unmapped(&error), |word| word != value)
}

fn peek(address: usize) -> io::Result<usize> {
    let mut word = [0];
    copy_words(address, &mut word).map(|()| word[0])
}

fn is_unmapped(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EFAULT)
}

/// The way from foreign code up to the script that called it.
#[derive(Clone, Copy, Default)]
pub struct Crossing {
    pub script: Registers,
    /// Where the innermost and the outermost of the foreign functions start. In a signal handler,
    /// the innermost is the one that was interrupted.
    pub innermost: usize,
    pub outermost: usize,
    /// How many of them a signal has interrupted.
    pub signals: usize,
}

/// Follows unwind tables from a frame, or else from here, to the first frame that `is_script`.
/// `None` if there is none, or the tables give out.
///
/// # Safety
///
/// `from` must be a call's return, with its frame and all above it intact and at rest.
pub unsafe fn cross_foreign_frames(
    from: Option<&Registers>,
    is_script: &dyn Fn(usize) -> bool,
) -> Option<Crossing> {
    let mut search = Search { is_script, crossing: Crossing::default(), is_found: false };
    let argument = (&raw mut search).cast();
    // SAFETY: `visit` takes a `Search`, and the caller vouches for the frames.
    unsafe {
        match from {
            Some(registers) => backtrace_from(visit, argument, registers),
            None => _Unwind_Backtrace(visit, argument),
        }
    };
    search.is_found.then_some(search.crossing)
}

/// Whether code that a signal has stopped may hold the unwinder's lock: it is in the function that
/// takes the lock, or in something that this has called. The answer errs towards yes.
pub fn may_be_unwinding(stopped: &Registers) -> bool {
    const FUNCTION_SIZE: usize = 2048;
    const DEPTH: usize = 2048;
    let start = address_of(_Unwind_Find_FDE as *const ());
    let mut reader = StackReader::default();
    let stack = (stopped.sp..stopped.sp + DEPTH).step_by(WORD).map_while(|at| reader.word(at));
    stack.chain([stopped.pc]).any(|word| (start + 1..start + FUNCTION_SIZE).contains(&word))
}

struct Search<'a> {
    is_script: &'a dyn Fn(usize) -> bool,
    crossing: Crossing,
    is_found: bool,
}

type Visitor = unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int;

unsafe extern "C" {
    fn _Unwind_Backtrace(visitor: Visitor, argument: *mut c_void) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, is_interrupted: *mut c_int) -> usize;
    pub(super) fn _Unwind_GetCFA(context: *mut c_void) -> usize;
    fn _Unwind_GetGR(context: *mut c_void, number: c_int) -> usize;
    fn _Unwind_GetRegionStart(context: *mut c_void) -> usize;
}

/// The unwinder also shows the first frame for which it has no table, which a script's may be.
unsafe extern "C" fn visit(context: *mut c_void, search: *mut c_void) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;
    // SAFETY: the argument is the `Search` above, and the context is the unwinder's own.
    unsafe {
        let Search { is_script, crossing, is_found } = &mut *search.cast::<Search>();
        let mut is_interrupted = 0;
        let pc = _Unwind_GetIPInfo(context, &mut is_interrupted);
        if !is_script(pc) {
            crossing.outermost = _Unwind_GetRegionStart(context);
            if is_interrupted != 0 {
                crossing.innermost = crossing.outermost;
                crossing.signals += 1;
            }
            return GO_ON;
        }
        // Code that a signal interrupted has made no call, and keeps values in any register.
        *is_found = is_interrupted == 0;
        crossing.script = Registers {
            frame: _Unwind_GetGR(context, FRAME_NUMBER),
            pc,
            sp: _Unwind_GetCFA(context),
            saved: SAVED_NUMBERS.map(|number| _Unwind_GetGR(context, number)),
        };
    }
    STOP
}

/// `_Unwind_Backtrace`, in a frame whose table says that it was called from `registers`.
#[unsafe(naked)]
unsafe extern "C" fn backtrace_from(_: Visitor, _: *mut c_void, _: &Registers) -> c_int {
    naked_asm!(
        ".cfi_startproc",
        "push rbx",
        "mov rbx, rdx",
        // DW_CFA_def_cfa_expression: DW_OP_breg3 OFFSET, DW_OP_deref
        ".cfi_escape 0x0f, 3, 0x73, {sp}, 0x06",
        // DW_CFA_expression REGISTER: DW_OP_breg3 OFFSET
        ".cfi_escape 0x10, 16, 2, 0x73, {pc}",
        ".cfi_escape 0x10, 6, 2, 0x73, {frame}",
        ".cfi_escape 0x10, 3, 2, 0x73, {saved}",
        ".cfi_escape 0x10, 12, 2, 0x73, {saved} + 8",
        ".cfi_escape 0x10, 13, 2, 0x73, {saved} + 16",
        ".cfi_escape 0x10, 14, 2, 0x73, {saved} + 24",
        ".cfi_escape 0x10, 15, 2, 0x73, {saved} + 32",
        "call {backtrace}@PLT",
        "pop rbx",
        "ret",
        ".cfi_endproc",
        sp = const offset_of!(Registers, sp),
        pc = const offset_of!(Registers, pc),
        frame = const offset_of!(Registers, frame),
        saved = const offset_of!(Registers, saved),
        backtrace = sym _Unwind_Backtrace,
    )
}

/// An address below all the frames of whoever calls this.
#[inline(never)]
pub fn stack_pointer() -> usize {
    let marker = 0_usize;
    address_of(std::hint::black_box(&raw const marker))
}
