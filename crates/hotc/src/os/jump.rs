//! Ways to go on at another place than the next instruction.

use std::arch::{asm, naked_asm};
use std::mem::{MaybeUninit, offset_of};

use super::stack::{Registers, read_word};
use super::{WORD, address_of};

/// Goes on as if a call had returned zero to `to`. Nothing is dropped.
///
/// # Safety
///
/// The frame must be intact, and no frame below it may be needed again.
pub unsafe fn land(to: &Registers) -> ! {
    // SAFETY: as the caller promises. The stack pointer comes last, since `to` lies below it.
    unsafe {
        asm!(
            "mov rbp, [rdi + {frame}]",
            "mov r11, [rdi + {pc}]",
            "mov rbx, [rdi + {saved}]",
            "mov r12, [rdi + {saved} + 8]",
            "mov r13, [rdi + {saved} + 16]",
            "mov r14, [rdi + {saved} + 24]",
            "mov r15, [rdi + {saved} + 32]",
            "mov rsp, [rdi + {sp}]",
            "jmp {landing}",
            in("rdi") to,
            frame = const offset_of!(Registers, frame),
            pc = const offset_of!(Registers, pc),
            sp = const offset_of!(Registers, sp),
            saved = const offset_of!(Registers, saved),
            landing = sym landing,
            options(noreturn),
        )
    }
}

/// Puts the processor in the state that a caller expects, and goes to `r11`.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn landing() {
    naked_asm!(
        "cld",
        "fnclex",
        "emms",
        "xor eax, eax",
        "xor edx, edx",
        "xorps xmm0, xmm0",
        "xorps xmm1, xmm1",
        "jmp r11",
    )
}

/// Where to land so that `work` runs below the stack pointer `sp`, and then says where to land.
pub fn by_way_of<F: FnOnce() -> Registers>(sp: usize, work: F) -> Registers {
    extern "C" fn run<F: FnOnce() -> Registers>(work: Box<F>) -> ! {
        let to = call(work);
        // SAFETY: whoever lands here vouches for where `work` leads.
        unsafe { land(&to) }
    }
    /// The box is freed when this returns.
    fn call<F: FnOnce() -> Registers>(work: Box<F>) -> Registers {
        work()
    }
    #[unsafe(naked)]
    unsafe extern "C" fn start() {
        naked_asm!(
            ".cfi_startproc",
            ".cfi_undefined rip",
            "and rsp, -16",
            "mov rdi, rbx",
            "call r12",
            ".cfi_endproc",
        )
    }
    let (work, run) = (Box::into_raw(Box::new(work)), run::<F> as *const ());
    let saved = [address_of(work), address_of(run), 0, 0, 0];
    // The word below `sp` is the return address that vouches for an entry.
    Registers { frame: 0, pc: address_of(start as *const ()), sp: sp - 2 * WORD, saved }
}

/// Calls `function` with three arguments, in a way that [`repeat`] can do again.
#[unsafe(naked)]
pub unsafe extern "C" fn call_repeatably(function: usize, _: usize, _: usize, _: usize) -> usize {
    naked_asm!(
        ".cfi_startproc",
        // As in a compiled program, `pthread_exit` and exceptions unwind no further than this.
        ".cfi_undefined rip",
        "push rbp",
        "mov rbp, rsp",
        ".irp register, rdi, rsi, rdx, rcx",
        "push \\register",
        ".endr",
        ".globl hotc_repeat_call",
        ".hidden hotc_repeat_call",
        "hotc_repeat_call:",
        "mov rdi, [rbp - 16]",
        "mov rsi, [rbp - 24]",
        "mov rdx, [rbp - 32]",
        "call [rbp - 8]",
        ".globl hotc_repeat_return",
        ".hidden hotc_repeat_return",
        "hotc_repeat_return:",
        "leave",
        "ret",
        ".cfi_endproc",
    )
}

/// Where to land so that `caller` makes its call again, if it is [`call_repeatably`].
pub fn repeat(caller: &Registers) -> Option<Registers> {
    unsafe extern "C" {
        static hotc_repeat_call: u8;
        static hotc_repeat_return: u8;
    }
    let pc = address_of(&raw const hotc_repeat_call);
    (caller.pc == address_of(&raw const hotc_repeat_return)).then_some(Registers { pc, ..*caller })
}

/// What the function of a coroutine from `makecontext` returns to.
pub fn coroutine_start() -> usize {
    extern "C" fn never_run() {}
    let mut stack = [0_u128; 16];
    // SAFETY: `makecontext` writes only to the context, and a return address to the stack.
    unsafe {
        let mut context = MaybeUninit::<libc::ucontext_t>::zeroed().assume_init();
        context.uc_stack.ss_sp = stack.as_mut_ptr().cast();
        context.uc_stack.ss_size = size_of_val(&stack);
        libc::makecontext(&mut context, never_run, 0);
        read_word(context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize)
    }
}

/// Defines `$name() -> usize`: an address to return to in place of the true one, which runs the
/// [`with_caller`](super::with_caller) function `$target` as if the true caller had called it.
macro_rules! false_return {
    ($(#[$attribute:meta])* $name:ident => $target:path) => {
        $(#[$attribute])*
        fn $name() -> usize {
            #[unsafe(naked)]
            unsafe extern "C" fn code() {
                // An unwinder looks at the byte before a return address.
                std::arch::naked_asm!(
                    ".cfi_startproc",
                    ".cfi_undefined rip",
                    "nop",
                    "call {target}",
                    ".cfi_endproc",
                    target = sym $target,
                )
            }
            $crate::os::address_of(code as *const ()) + 1
        }
    };
}
pub(crate) use false_return;

/// Defines `$name`, which a new thread runs with one argument. `$prepare` turns that into a
/// function and its argument, which are [called repeatably](call_repeatably). No Rust frame
/// remains, since `pthread_exit` unwinds.
macro_rules! thread_start {
    ($name:ident => $prepare:path) => {
        #[unsafe(naked)]
        extern "C" fn $name(_: *mut std::ffi::c_void) -> *mut std::ffi::c_void {
            std::arch::naked_asm!(
                ".cfi_startproc",
                "push rax",
                ".cfi_adjust_cfa_offset 8",
                "call {prepare}",
                "pop rcx",
                ".cfi_adjust_cfa_offset -8",
                "mov rdi, rax",
                "mov rsi, rdx",
                "jmp {call}",
                ".cfi_endproc",
                prepare = sym $prepare,
                call = sym $crate::os::call_repeatably,
            )
        }
    };
}
pub(crate) use thread_start;

/// Defines `$name`, which has one argument. It jumps to `$usual`, or to `$other` if `$test()` says so.
/// No frame remains, so `$usual` may unwind.
macro_rules! jump_unless {
    ($name:ident => $usual:path, $test:path => $other:path) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "push rdi",
                "call {test}",
                "pop rdi",
                "test al, al",
                "jnz {other}",
                "jmp [rip + {usual}@GOTPCREL]",
                test = sym $test,
                other = sym $other,
                usual = sym $usual,
            )
        }
    };
}
pub(crate) use jump_unless;
