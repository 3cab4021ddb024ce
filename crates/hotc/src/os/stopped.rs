//! The state of code that a signal has stopped, to which the handler's return goes back.

use std::arch::asm;
use std::ffi::c_int;

use super::stack::Registers;
use super::{address_of, jump, pointer_to};

pub struct Stopped<'a>(pub(super) &'a mut libc::ucontext_t);

/// How floating-point operations round, and which of their exceptions trap.
#[derive(Clone, Copy)]
pub struct FloatMode {
    sse: u32,
    x87: u16,
}

const SAVED: [c_int; 5] =
    [libc::REG_RBX, libc::REG_R12, libc::REG_R13, libc::REG_R14, libc::REG_R15];

impl Stopped<'_> {
    /// What a signal handler has stopped, if `caller` is what that handler returns to.
    ///
    /// # Safety
    ///
    /// `caller` must be an intact frame of this thread.
    pub unsafe fn behind(caller: &Registers) -> Option<Self> {
        /// `mov rax, SYS_rt_sigreturn; syscall`
        const RETURN_FROM_SIGNAL: [u8; 9] = [0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05];
        // SAFETY: each byte is read only if those before it have started an instruction that needs
        // it, and the kernel puts the context just above the handler's return address.
        unsafe {
            let mut bytes = (caller.pc..).zip(RETURN_FROM_SIGNAL);
            let is_return = bytes.all(|(at, byte)| pointer_to(at).cast::<u8>().read() == byte);
            is_return.then(|| Self(&mut *pointer_to(caller.sp).cast()))
        }
    }

    pub fn registers(&self) -> Registers {
        let [frame, pc, sp] = [libc::REG_RBP, libc::REG_RIP, libc::REG_RSP].map(|it| self.get(it));
        Registers { frame, pc, sp, saved: SAVED.map(|register| self.get(register)) }
    }

    /// Makes the handler's return do what [`jump::land`] does.
    pub fn land(&mut self, to: &Registers) {
        let landing = address_of(jump::landing as *const ());
        let registers = [libc::REG_RBP, libc::REG_RSP, libc::REG_R11, libc::REG_RIP];
        let values = [to.frame, to.sp, to.pc, landing].into_iter().chain(to.saved);
        for (register, value) in registers.into_iter().chain(SAVED).zip(values) {
            self.0.uc_mcontext.gregs[register as usize] = value as i64;
        }
    }

    pub fn set_float_mode(&mut self, mode: FloatMode) {
        // SAFETY: the kernel has saved the state there, for the handler to change.
        if let Some(state) = unsafe { self.0.uc_mcontext.fpregs.as_mut() } {
            (state.mxcsr, state.cwd) = (mode.sse, mode.x87);
        }
    }

    pub(super) fn get(&self, register: c_int) -> usize {
        self.0.uc_mcontext.gregs[register as usize] as usize
    }
}

impl FloatMode {
    #[inline]
    pub fn current() -> Self {
        let mut mode = Self { sse: 0, x87: 0 };
        // SAFETY: these only store to the two fields.
        unsafe {
            asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut mode.sse, in(reg) &mut mode.x87, options(nostack));
        }
        mode
    }

    pub fn restore(self) {
        // SAFETY: this is a mode that the thread's own code has run in.
        unsafe {
            asm!("ldmxcsr [{}]", "fnclex", "fldcw [{}]", in(reg) &self.sse, in(reg) &self.x87, options(nostack));
        }
    }
}
