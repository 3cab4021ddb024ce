//! The C library: thin shells on the `hotc` crate's public API.
//!
//! The headers in include/ are the reference, and tests/headers.rs holds them to these files. A type
//! `FooBar` here is `hotc_foo_bar` there. Pointers arrive as the types that say what the headers
//! promise ([`Text`], `Option<&mut T>`, `Option<Box<T>>`), so most functions need no `unsafe`.

#![allow(clippy::missing_safety_doc, reason = "the headers say what callers must promise")]

mod boundary;
mod compile;
mod context;
mod fault;
mod jitc;
mod libtcc;
mod migration;
mod options;
mod reflect;
mod reload;
mod report;
mod watch;

use std::ffi::c_char;

#[unsafe(no_mangle)]
extern "C" fn hotc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
