//! Contexts: what the host gives them, and what it takes out.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use hotc::{Compiled, Options};

use crate::boundary::{Text, User, apply, arguments, required, terminated};
use crate::report::{self, ReportSlot, Status};

pub struct Context {
    pub inner: hotc::Context,
    /// What waits for `hotc_link`.
    pub unlinked: Vec<Compiled>,
}

pub type Function = unsafe extern "C" fn();
pub type Resolver = extern "C" fn(User, *const c_char) -> *mut c_void;

#[unsafe(no_mangle)]
extern "C" fn hotc_new(options: Option<&Options>) -> Box<Context> {
    let inner = hotc::Context::with_options(options.cloned().unwrap_or_default());
    Box::new(Context { inner, unlinked: Vec::new() })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_free(context: Option<Box<Context>>) {
    apply(context, Ok);
}

#[unsafe(no_mangle)]
extern "C" fn hotc_set_options(
    context: Option<&mut Context>,
    options: Option<&Options>,
    report: ReportSlot,
) -> Status {
    report::plain(report, || required(context)?.inner.set_options(required(options)?.clone()))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_define_function(
    context: Option<&mut Context>,
    name: Text,
    function: Option<Function>,
) {
    apply(context.zip(function), |(context, function)| {
        name.str().map(|name| context.inner.define_function(name, function))
    });
}

#[unsafe(no_mangle)]
extern "C" fn hotc_define_variable(
    context: Option<&mut Context>,
    name: Text,
    variable: *mut c_void,
) {
    apply(context, |context| name.str().map(|name| context.inner.define_variable(name, variable)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_set_resolver(
    context: Option<&mut Context>,
    resolver: Option<Resolver>,
    user: User,
) {
    let Some(context) = context else { return };
    context.inner.set_resolver(move |name| {
        Some(resolver?(user, terminated(name).as_ptr().cast())).filter(|found| !found.is_null())
    });
}

#[unsafe(no_mangle)]
extern "C" fn hotc_define_header(context: Option<&mut Context>, name: Text, text: Text) {
    apply(context.zip(text.optional()), |(context, text)| {
        name.path().map(|name| context.inner.define_header(name, text))
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_add_library(
    context: Option<&mut Context>,
    name: Text,
    report: ReportSlot,
) -> Status {
    // SAFETY: the host vouches for the library.
    report::plain(report, || unsafe { required(context)?.inner.add_library(name.str()?) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_add_library_file(
    context: Option<&mut Context>,
    path: Text,
    report: ReportSlot,
) -> Status {
    // SAFETY: the host vouches for the library.
    report::plain(report, || unsafe { required(context)?.inner.add_library_file(path.path()?) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_get_function(
    context: Option<&mut Context>,
    name: Text,
    report: ReportSlot,
) -> Option<Function> {
    // SAFETY: the host vouches for the scripts, and casts the pointer before it calls it.
    report::found(report, || unsafe { required(context)?.inner.function_unchecked(name.str()?) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_get_variable(
    context: Option<&mut Context>,
    name: Text,
    report: ReportSlot,
) -> *mut c_void {
    // SAFETY: the host vouches for the scripts.
    let found = report::found(report, || unsafe { required(context)?.inner.variable(name.str()?) });
    found.unwrap_or(ptr::null_mut())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_run_constructors(context: Option<&mut Context>) {
    if let Some(context) = context {
        // SAFETY: the host vouches for the scripts.
        unsafe { context.inner.run_constructors() }
    }
}

/// The context is not borrowed while `main` runs, which may call back into the host.
#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_run_main(
    context: *mut Context,
    argc: c_int,
    argv: *const *mut c_char,
    result: Option<&mut MaybeUninit<c_int>>,
    report: ReportSlot,
) -> Status {
    report::plain(report, || {
        // SAFETY: the pointers are as the header asks, and the host vouches for the scripts.
        let main = unsafe { required(context.as_mut())?.inner.main(arguments(argc, argv)?) }?;
        let status = main.run();
        Ok(result.map(|result| *result.write(status)))
    })
}
