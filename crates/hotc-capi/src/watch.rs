//! Reloading when files are saved.

use std::ffi::{c_int, c_uint};
use std::time::Duration;

use hotc::Watcher;

use crate::boundary::{apply, required};
use crate::context::Context;
use crate::report::{self, ReportSlot, Status};

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_new(
    context: Option<&Context>,
    report: ReportSlot,
) -> Option<Box<Watcher>> {
    report::found(report, || Watcher::new(&required(context)?.inner).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_free(watcher: Option<Box<Watcher>>) {
    apply(watcher, Ok);
}

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_poll(
    watcher: Option<&mut Watcher>,
    context: Option<&mut Context>,
    report: ReportSlot,
) -> Status {
    hotc_watcher_wait(watcher, context, 0, report)
}

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_wait(
    watcher: Option<&mut Watcher>,
    context: Option<&mut Context>,
    milliseconds: c_uint,
    report: ReportSlot,
) -> Status {
    let timeout = Duration::from_millis(milliseconds.into());
    report::reload(report, || {
        required(watcher)?.wait(&mut required(context)?.inner, timeout).transpose()
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_is_ready(watcher: Option<&Watcher>, milliseconds: c_uint) -> c_int {
    watcher.is_some_and(|it| it.is_ready(Duration::from_millis(milliseconds.into()))).into()
}

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_retry(watcher: Option<&Watcher>) {
    watcher.inspect(|watcher| watcher.retry());
}

#[unsafe(no_mangle)]
extern "C" fn hotc_watcher_is_repeat(watcher: Option<&Watcher>) -> c_int {
    watcher.is_some_and(Watcher::is_repeat).into()
}

#[unsafe(no_mangle)]
extern "C" fn hotc_has_reload_point(context: Option<&Context>) -> c_int {
    context.is_some_and(|context| context.inner.has_reload_point()).into()
}
