//! What the start-up code of a compiled program provides: arguments, and handlers for exit and fork.
//!
//! glibc links `atexit` and a few more statically into each program and library, because they tag
//! a handler with its owner's `__dso_handle`. A context is such an owner. Its handlers run when
//! the process exits or when the context is dropped, whichever comes first, and never again.

use std::ffi::{OsStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::{address_of, call_repeatably, pointer_to};

type Pointer = *mut c_void;

unsafe extern "C" {
    fn __cxa_atexit(handler: Pointer, argument: Pointer, owner: Pointer) -> c_int;
    fn __cxa_at_quick_exit(handler: Pointer, owner: Pointer) -> c_int;
    fn __register_atfork(
        prepare: Pointer,
        parent: Pointer,
        child: Pointer,
        owner: Pointer,
    ) -> c_int;
    fn __cxa_finalize(owner: Pointer);
    static mut environ: *mut *mut c_char;
}

/// The owner of a context's handlers.
pub struct Handlers(Box<Owner>);

/// Scripts see this as `__dso_handle`.
#[repr(C)]
struct Owner {
    /// Its own address, as in a shared library.
    handle: usize,
    /// The exit handlers, in the order in which they were registered.
    exits: Mutex<Vec<Arc<ExitHandler>>>,
    /// The handlers for `fork` and `quick_exit`, which cannot be taken back one by one.
    lasting: Mutex<Vec<usize>>,
}

struct ExitHandler {
    function: usize,
    argument: usize,
    has_run: AtomicBool,
}

/// The `argc` and `argv` of a script. The script may change the strings and the list.
pub struct Arguments {
    strings: Vec<Vec<u8>>,
    list: Vec<usize>,
}

/// A function, with the [`Arguments`] to call it with.
#[derive(Debug)]
pub struct Invocation {
    function: usize,
    count: usize,
    list: usize,
}

impl Handlers {
    pub fn new() -> Self {
        let mut owner =
            Box::new(Owner { handle: 0, exits: Mutex::default(), lasting: Mutex::default() });
        owner.handle = address_of(&raw const *owner);
        Self(owner)
    }

    pub fn handle(&self) -> usize {
        self.0.handle
    }

    /// If `name` registers a handler: a function that does so given the owner as one more
    /// argument, and how many pointers come before that one.
    pub fn registrar(name: &str) -> Option<(usize, usize)> {
        let (function, count) = match name {
            "atexit" => (at_exit as *const (), 1),
            "on_exit" => (on_exit as *const (), 2),
            "at_quick_exit" => (at_quick_exit as *const (), 1),
            "pthread_atfork" | "__pthread_atfork" => (at_fork as *const (), 3),
            _ => return None,
        };
        Some((address_of(function), count))
    }

    /// # Safety
    ///
    /// `function` must be safe to call, with no arguments, until this is dropped.
    pub unsafe fn add_destructor(&self, function: usize) {
        // SAFETY: as the caller promises.
        unsafe { at_exit(function, &self.0) };
    }

    pub fn is_lasting_handler(&self, function: usize) -> bool {
        self.0.lasting.lock().unwrap_or_else(PoisonError::into_inner).contains(&function)
    }

    /// Whether the C library is yet to call it, at an exit or a fork.
    pub fn is_handler(&self, function: usize) -> bool {
        let exits = self.0.exits.lock().unwrap_or_else(PoisonError::into_inner);
        exits.iter().any(|exit| exit.function == function) || self.is_lasting_handler(function)
    }

    /// Runs the exit handlers whose functions `are_due` now, and not again later.
    ///
    /// # Safety
    ///
    /// They must be safe to run.
    pub unsafe fn run_early(&self, are_due: impl Fn(usize) -> bool) {
        let next = || {
            let mut exits = self.0.exits.lock().unwrap_or_else(PoisonError::into_inner);
            let index = exits.iter().rposition(|exit| are_due(exit.function))?;
            Some(exits.remove(index))
        };
        // SAFETY: as the caller promises.
        std::iter::from_fn(next).for_each(|exit| unsafe { exit.run(0) });
    }
}

impl ExitHandler {
    unsafe fn run(&self, status: c_int) {
        type Handler = unsafe extern "C" fn(c_int, usize);
        if !self.has_run.swap(true, Ordering::SeqCst) {
            // SAFETY: the script registered this call. A handler may ignore its arguments.
            unsafe {
                transmute::<Pointer, Handler>(pointer_to(self.function))(status, self.argument)
            };
        }
    }
}

impl Drop for Handlers {
    fn drop(&mut self) {
        // SAFETY: a context drops its handlers while their code is still mapped.
        unsafe { __cxa_finalize(pointer_to(self.handle())) }
    }
}

unsafe extern "C" fn at_exit(function: usize, owner: &Owner) -> c_int {
    // SAFETY: the script made this call.
    unsafe { on_exit(function, 0, owner) }
}

unsafe extern "C" fn at_quick_exit(handler: Pointer, owner: &Owner) -> c_int {
    owner.lasting.lock().unwrap_or_else(PoisonError::into_inner).push(address_of(handler));
    // SAFETY: the script made this call.
    unsafe { __cxa_at_quick_exit(handler, pointer_to(owner.handle)) }
}

unsafe extern "C" fn at_fork(
    prepare: Pointer,
    parent: Pointer,
    child: Pointer,
    owner: &Owner,
) -> c_int {
    let handlers = [prepare, parent, child].map(|handler| address_of(handler));
    owner.lasting.lock().unwrap_or_else(PoisonError::into_inner).extend(handlers);
    // SAFETY: the script made this call.
    unsafe { __register_atfork(prepare, parent, child, pointer_to(owner.handle)) }
}

/// glibc's own `on_exit` knows no owner, so it would call into a dropped context.
unsafe extern "C" fn on_exit(function: usize, argument: usize, owner: &Owner) -> c_int {
    /// glibc passes the exit status as a second argument, and 0 when it finalizes an owner.
    unsafe extern "C" fn run(exit: *const ExitHandler, status: c_int) {
        // SAFETY: this is the handler below, and glibc runs each one once.
        unsafe { Arc::from_raw(exit).run(status) }
    }
    let exit = Arc::new(ExitHandler { function, argument, has_run: AtomicBool::new(false) });
    owner.exits.lock().unwrap_or_else(PoisonError::into_inner).push(exit.clone());
    let exit = Arc::into_raw(exit).cast_mut().cast();
    // SAFETY: `run` takes what glibc passes.
    unsafe { __cxa_atexit(run as Pointer, exit, pointer_to(owner.handle)) }
}

impl Arguments {
    pub fn new(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let terminated = |argument: &OsStr| [argument.as_encoded_bytes(), b"\0"].concat();
        let mut strings: Vec<_> =
            arguments.into_iter().map(|argument| terminated(argument.as_ref())).collect();
        let addresses = strings.iter_mut().map(|string| address_of(string.as_mut_ptr()));
        let list = addresses.chain([0]).collect();
        Self { strings, list }
    }

    pub fn for_function(&mut self, function: usize) -> Invocation {
        Invocation { function, count: self.strings.len(), list: address_of(self.list.as_mut_ptr()) }
    }
}

impl Invocation {
    /// Calls `main` or a constructor as glibc does: with `argc`, `argv` and `envp`, and no error
    /// in `errno`.
    ///
    /// # Safety
    ///
    /// The function must be safe to call so, and the arguments must not have been dropped.
    pub unsafe fn call(self) -> c_int {
        // SAFETY: as the caller promises. In this ABI a function may ignore its arguments.
        unsafe {
            *libc::__errno_location() = 0;
            call_repeatably(self.function, self.count, self.list, address_of(environ)) as c_int
        }
    }
}
