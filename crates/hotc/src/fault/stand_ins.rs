//! What scripts call in place of the C library's functions that end a process or start a thread.
//! Each does just what the real one does, unless the host has asked to hear of faults.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use super::guard::Guard;
use super::report::Cause;
use super::site::Site;
use crate::os::{self, Registers, SignalMask, SignalStack, Thread, with_caller};

type Start = extern "C" fn(*mut c_void) -> *mut c_void;

unsafe extern "C" {
    fn __assert_fail(_: *const c_char, _: *const c_char, _: c_uint, _: *const c_char) -> !;
    safe fn quick_exit(status: c_int) -> !;
    fn thrd_exit(status: c_int) -> !;
    fn thrd_create(thread: *mut c_void, start: Start, argument: *mut c_void) -> c_int;
}

pub fn stand_in(name: &str) -> Option<usize> {
    Some(os::address_of(match name {
        "abort" => abort as *const (),
        "__assert_fail" => fail_assertion as *const (),
        "exit" => exit as *const (),
        "_exit" | "_Exit" => exit_at_once as *const (),
        "quick_exit" => exit_quickly as *const (),
        "pthread_exit" => exit_posix_thread as *const (),
        "thrd_exit" => exit_iso_thread as *const (),
        "pthread_create" => create_posix_thread as *const (),
        "thrd_create" => create_iso_thread as *const (),
        _ => return os::disguised(name),
    }))
}

with_caller!(abort => abort_from);
with_caller!(fail_assertion => fail_assertion_from);
with_caller!(exit => exit_from);
with_caller!(exit_at_once => exit_at_once_from);
with_caller!(exit_quickly => exit_quickly_from);

with_caller!(exit_guarded_thread => exit_guarded_thread_from);
os::jump_unless!(exit_posix_thread => libc::pthread_exit, is_guarded => exit_guarded_thread);
os::jump_unless!(exit_iso_thread => thrd_exit, is_guarded => exit_guarded_thread);

/// The thread is the host's.
extern "C" fn exit_guarded_thread_from(caller: &Registers, status: c_int) -> ! {
    raise(caller, || Cause::Exit(status));
    std::process::abort()
}

extern "C" fn abort_from(caller: &Registers) -> ! {
    raise(caller, || Cause::Abort);
    std::process::abort()
}

unsafe extern "C" fn fail_assertion_from(
    caller: &Registers,
    expression: *const c_char,
    file: *const c_char,
    line: c_uint,
    function: *const c_char,
) -> ! {
    // SAFETY: the script made this call.
    unsafe {
        raise(caller, || Cause::Assertion(CStr::from_ptr(expression).to_string_lossy().into()));
        __assert_fail(expression, file, line, function)
    }
}

extern "C" fn exit_from(caller: &Registers, status: c_int) -> ! {
    raise_exit(caller, status);
    // SAFETY: the script made this call.
    unsafe { libc::exit(status) }
}

extern "C" fn exit_at_once_from(caller: &Registers, status: c_int) -> ! {
    raise_exit(caller, status);
    // SAFETY: the script made this call.
    unsafe { libc::_exit(status) }
}

extern "C" fn exit_quickly_from(caller: &Registers, status: c_int) -> ! {
    raise_exit(caller, status);
    quick_exit(status)
}

fn raise_exit(caller: &Registers, status: c_int) {
    if is_guarded() {
        raise(caller, || Cause::Exit(status));
    }
}

extern "C" fn is_guarded() -> bool {
    // The child of a `vfork` sees its parent's guard.
    Guard::innermost().is_some() && Thread::current().id() == os::thread_id()
}

/// Returns only if nothing recovers from it.
fn raise(caller: &Registers, cause: impl FnOnce() -> Cause) {
    let landing = || {
        let _blocked = SignalMask::block_asynchronous();
        super::recover(cause(), Site::at(*caller)?)
    };
    if let Some(landing) = super::can_recover().then(landing).flatten() {
        // SAFETY: only script frames lie between here and the landing.
        unsafe { os::land(&landing) }
    }
}

#[repr(C)]
struct Task {
    start: Start,
    argument: *mut c_void,
}

unsafe extern "C" fn create_posix_thread(
    thread: *mut libc::pthread_t,
    attributes: *const libc::pthread_attr_t,
    start: Start,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: the script made this call.
    spawn(Task { start, argument }, |Task { start, argument }| unsafe {
        libc::pthread_create(thread, attributes, start, argument)
    })
}

unsafe extern "C" fn create_iso_thread(
    thread: *mut c_void,
    start: Start,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: the script made this call.
    spawn(Task { start, argument }, |task| unsafe {
        thrd_create(thread, task.start, task.argument)
    })
}

/// `create` returns zero if it has started the thread.
fn spawn(task: Task, create: impl FnOnce(Task) -> c_int) -> c_int {
    if !(super::crash::is_on() || super::supervise::is_on()) {
        return create(task);
    }
    let task = Box::into_raw(Box::new(task));
    let status = create(Task { start: start_thread, argument: task.cast() });
    if status != 0 {
        // SAFETY: no thread has taken the box.
        drop(unsafe { Box::from_raw(task) });
    }
    status
}

os::thread_start!(start_thread => prepare_thread);

extern "C" fn prepare_thread(task: Box<Task>) -> Task {
    SignalStack::provide();
    *task
}
