//! Shares a process with a program that believes it has it alone, and starts it afresh.

use std::ffi::{OsString, c_int};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::thread::{self, ThreadId};
use std::{env, fs, io, mem, ptr};

use crate::Failure;

/// What the process was given, and what the program may change.
pub struct Process {
    executable: PathBuf,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    folder: PathBuf,
    descriptors: Vec<c_int>,
    signal_mask: libc::sigset_t,
}

/// Only these threads are not the program's: the reloader, and the two of a watcher.
const OWN_THREADS: usize = 3;
/// Migration hooks and new constructors run on the reloader, and expect a main thread's stack.
const STACK_SIZE: usize = 8 << 20;

impl Process {
    pub fn as_it_is() -> Result<Self, Failure> {
        Ok(Self {
            executable: env::current_exe().map_err(cannot_watch)?,
            arguments: env::args_os().collect(),
            environment: env::vars_os().collect(),
            folder: env::current_dir().map_err(cannot_watch)?,
            descriptors: open_descriptors(),
            signal_mask: set_signal_mask(None),
        })
    }

    /// Runs the same command in place of this one. It returns only if that fails.
    pub fn restart(&self) -> io::Error {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
        }
        // SAFETY: these calls take plain values, and libc's own stream.
        unsafe {
            libc::fflush(stdout);
            // The new run must be able to take the ports and locks of this one.
            for opened in open_descriptors().iter().filter(|it| !self.descriptors.contains(it)) {
                libc::fcntl(*opened, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            for timer in [libc::ITIMER_REAL, libc::ITIMER_VIRTUAL, libc::ITIMER_PROF] {
                libc::setitimer(timer, &mem::zeroed(), ptr::null_mut());
            }
        }
        let mask = set_signal_mask(Some(&self.signal_mask));
        let error = Command::new(&self.executable)
            .arg0(&self.arguments[0])
            .args(&self.arguments[1..])
            .env_clear()
            .envs(self.environment.iter().cloned())
            .current_dir(&self.folder)
            .exec();
        set_signal_mask(Some(&mask));
        error
    }
}

/// The program's signals must not be delivered to a thread that it does not know of.
pub fn spawn_without_signals(work: impl FnOnce() + Send + 'static) -> Result<ThreadId, Failure> {
    // SAFETY: any bytes are a valid set.
    let blocked = unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        // An instruction raises these, and blocking them only makes them fatal.
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP] {
            libc::sigdelset(&mut all, fault);
        }
        all
    };
    let mask = set_signal_mask(Some(&blocked));
    let thread = thread::Builder::new().name("hotc reloader".into()).stack_size(STACK_SIZE);
    let thread = thread.spawn(work);
    set_signal_mask(Some(&mask));
    Ok(thread.map_err(cannot_watch)?.thread().id())
}

/// After `pthread_exit` in `main`, a process ends with its last thread. Ours must not count.
pub fn exit_if_deserted() {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
    // The main thread stays listed, as a zombie.
    if field("State:").is_some_and(|state| state.starts_with('Z'))
        && field("Threads:").and_then(|count| count.parse().ok()) == Some(1 + OWN_THREADS)
    {
        std::process::exit(0);
    }
}

fn open_descriptors() -> Vec<c_int> {
    let entries = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let mut all: Vec<_> = entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: this only asks. One of those listed was for reading the list.
    all.retain(|&descriptor| unsafe { libc::fcntl(descriptor, libc::F_GETFD) } >= 0);
    all
}

/// Returns the mask that the calling thread had.
fn set_signal_mask(mask: Option<&libc::sigset_t>) -> libc::sigset_t {
    // SAFETY: any bytes are a valid set.
    unsafe {
        let mut old = mem::zeroed();
        libc::pthread_sigmask(libc::SIG_SETMASK, mask.map_or(ptr::null(), ptr::from_ref), &mut old);
        old
    }
}

fn cannot_watch(error: io::Error) -> Failure {
    Failure::Message(format!("cannot watch: {error}"))
}
