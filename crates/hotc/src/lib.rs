//! An embeddable C compiler that runs code from memory, and reloads it while it runs.
//!
//! ```
//! let mut context = hotc::Context::new();
//! context.compile_str("add.c", "int add(int a, int b) { return a + b; }")?;
//! let add: extern "C" fn(i32, i32) -> i32 = unsafe { context.function("add")? };
//! assert_eq!(add(2, 3), 5);
//!
//! context.reload_str("add.c", "int add(int a, int b) { return 100 + a + b; }")?;
//! assert_eq!(add(2, 3), 105);
//! # Ok::<(), hotc::Error>(())
//! ```
//!
//! Start at [`Context`]. [`check`] and [`emit`] compile without loading anything. The library
//! never prints or exits, and reports every failure as an [`Error`].

#![warn(missing_docs)]

mod compile;
mod context;
mod error;
mod fault;
mod flags;
mod heap;
mod host_files;
mod inspect;
mod link;
mod live;
mod options;
mod os;
mod pointer;
mod recompile;
pub mod reflect;
mod reload;
mod signature;
mod source;
mod start;
mod tools;
mod unload;
#[cfg(feature = "watch")]
mod watch;

pub use hotc_front::diagnostic::{Diagnostic, Excerpt, MacroStep, Severity};
pub use hotc_front::options::{Dialect, Standard, WarningLevel};
pub use hotc_front::source::Place;

pub use context::{Compiled, Context};
pub use error::{Error, ErrorKind, Result};
pub use fault::{Call, Cause, Crash, Fault, Interrupter, guard, on_crash, supervise};
pub use inspect::{Listing, Stage, check, emit};
pub use options::{Cancellation, Options};
pub use os::Feature;
pub use pointer::FunctionPointer;
pub use reload::{Allocator, Change, Migration, Prepared, Reload, Reloader};
pub use source::Source;
pub use start::Main;
#[cfg(feature = "watch")]
pub use watch::Watcher;

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/faults.md")]
#[doc = include_str!("../../../docs/debugging.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reload.md")]
struct ReloadManual;
