//! How values cross between C and Rust.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::ptr;
use std::sync::{Once, OnceLock};
use std::thread::{self, Thread};

use hotc::{Error, ErrorKind, Result};

/// A string from C, or null. Only C makes one, and it is good for the call.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

/// The pointer that a host wants back in its callback.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct User(*mut c_void);

// SAFETY: the headers say on which threads each callback runs, and only the host follows this.
unsafe impl Send for User {}
// SAFETY: the same.
unsafe impl Sync for User {}

/// Owns the strings and arrays that a struct for C points to.
#[derive(Default)]
pub struct Pool(Vec<Box<dyn Any>>);

/// A struct that C reads, followed by what it points to.
#[repr(C)]
pub struct Owned<T> {
    value: T,
    pool: Pool,
}

impl<'a> Text<'a> {
    pub fn optional(self) -> Option<&'a [u8]> {
        // SAFETY: a string that is not null ends with a zero, and outlives the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn bytes(self) -> Result<&'a [u8]> {
        required(self.optional())
    }

    pub fn os_str(self) -> Result<&'a OsStr> {
        self.bytes().map(OsStr::from_bytes)
    }

    pub fn path(self) -> Result<&'a Path> {
        self.os_str().map(Path::new)
    }

    pub fn str(self) -> Result<&'a str> {
        let text = self.os_str()?;
        text.to_str().ok_or_else(|| misuse(format!("'{}' is not UTF-8", text.display())))
    }
}

impl User {
    pub const NULL: Self = Self(ptr::null_mut());
}

impl Pool {
    pub fn string(&mut self, text: impl AsRef<OsStr>) -> *const c_char {
        self.array(terminated(text)).0.cast()
    }

    pub fn optional_string(&mut self, text: Option<impl AsRef<OsStr>>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.string(text))
    }

    /// The array of what `convert` makes of each item, and its length.
    pub fn list<T, U: 'static>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut convert: impl FnMut(&mut Self, T) -> U,
    ) -> (*const U, usize) {
        let items = items.into_iter().map(|item| convert(self, item)).collect();
        self.array(items)
    }

    /// The items stay where they are.
    pub fn array<T: 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        let array = (if items.is_empty() { ptr::null() } else { items.as_ptr() }, items.len());
        self.0.push(Box::new(items));
        array
    }
}

impl<T> Owned<T> {
    pub fn new(build: impl FnOnce(&mut Pool) -> T) -> Box<Self> {
        let mut pool = Pool::default();
        Box::new(Self { value: build(&mut pool), pool })
    }
}

/// The text as C reads it. A zero byte in a message would cut it short, so it becomes a space.
pub fn terminated(text: impl AsRef<OsStr>) -> Vec<u8> {
    let bytes = text.as_ref().as_bytes().iter();
    bytes.map(|&byte| if byte == 0 { b' ' } else { byte }).chain([0]).collect()
}

/// # Safety
///
/// Unless it is null, `start` must lead to `count` items.
pub unsafe fn array<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        // SAFETY: as the caller promises.
        _ => required(
            (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) }),
        ),
    }
}

/// # Safety
///
/// Unless it is null, `argv` must lead to `argc` strings.
pub unsafe fn arguments<'a>(argc: c_int, argv: *const *mut c_char) -> Result<Vec<&'a OsStr>> {
    // SAFETY: as the caller promises.
    let list = unsafe { array(argv.cast::<Text>(), argc.max(0) as usize) }?;
    list.iter().map(|argument| argument.os_str()).collect()
}

pub fn required<T>(argument: Option<T>) -> Result<T> {
    argument.ok_or_else(|| misuse("an argument is null"))
}

pub fn misuse(message: impl Into<String>) -> Error {
    Error::message(ErrorKind::Usage, message)
}

/// Runs `work` so that a bug in hotc neither unwinds into C nor prints.
pub fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static SILENCE: Once = Once::new();
    // The hook is this library's own, like its copy of Rust's runtime.
    SILENCE.call_once(|| panic::set_hook(Box::new(|_| {})));
    keep_main_thread();
    let failure =
        |_| Err(Error::message(ErrorKind::Internal, "internal error in hotc's C library"));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(failure)
}

/// Rust never frees its record of a C program's main thread, and keeps only a pointer into the middle
/// of it, which valgrind takes for a leak. This keeps one to its start.
fn keep_main_thread() {
    static MAIN: OnceLock<Thread> = OnceLock::new();
    thread_local!(static IS_NEW: Cell<bool> = const { Cell::new(true) });
    // SAFETY: these calls only read numbers.
    if IS_NEW.replace(false) && unsafe { libc::gettid() == libc::getpid() } {
        MAIN.get_or_init(thread::current);
    }
}

/// For a function with no way to fail, which has no effect if it is misused.
pub fn apply<T, U>(object: Option<T>, work: impl FnOnce(T) -> Result<U>) {
    contained(|| work(required(object)?).map(drop)).ok();
}
