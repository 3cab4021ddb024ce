//! Guarded calls, interruption, and faults as plain structs.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use hotc::Interrupter;

use crate::boundary::{Owned, Pool, User, apply, required};
use crate::report::{self, Place, Report, ReportSlot, Status};

#[repr(C)]
pub enum Cause {
    NullPointer,
    BadAddress,
    StackOverflow,
    Division,
    FloatingPoint,
    Trap,
    Abort,
    Assertion,
    Exit,
    RemovedFunction,
    Interrupted,
}

#[repr(C)]
pub struct Call {
    function: *const c_char,
    place: Place,
    count: usize,
}

#[repr(C)]
pub struct Fault {
    cause: Cause,
    address: *const c_void,
    exit_status: c_int,
    detail: *const c_char,
    calls: *const Call,
    call_count: usize,
    omitted: usize,
}

pub type Work = extern "C" fn(User);
pub type CrashHook = extern "C" fn(User, &Owned<Report>);

#[unsafe(no_mangle)]
extern "C" fn hotc_guard(work: Option<Work>, user: User, report: ReportSlot) -> Status {
    report::plain(report, || required(work).and_then(|work| hotc::guard(|| work(user))))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_interrupter_new() -> Box<Interrupter> {
    Box::new(Interrupter::new())
}

#[unsafe(no_mangle)]
extern "C" fn hotc_interrupter_free(_interrupter: Option<Box<Interrupter>>) {}

#[unsafe(no_mangle)]
extern "C" fn hotc_interrupter_guard(
    interrupter: Option<&Interrupter>,
    work: Option<Work>,
    user: User,
    report: ReportSlot,
) -> Status {
    report::plain(report, || {
        let (interrupter, work) = required(interrupter.zip(work))?;
        interrupter.guard(|| work(user))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_interrupt(interrupter: Option<&Interrupter>) -> c_int {
    interrupter.is_some_and(Interrupter::interrupt).into()
}

#[unsafe(no_mangle)]
extern "C" fn hotc_supervise(supervisor: Option<CrashHook>, user: User) {
    apply(supervisor, |supervisor| {
        hotc::supervise(move |error| supervisor(user, &Report::of_error(error)));
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_on_crash(hook: Option<CrashHook>, user: User) {
    apply(hook, |hook| {
        // SAFETY: the header says where the hook runs, and that making its report allocates.
        unsafe { hotc::on_crash(move |crash| hook(user, &Report::of_error(&crash.error()))) };
        Ok(())
    });
}

impl Fault {
    pub fn new(pool: &mut Pool, from: &hotc::Fault) -> Self {
        let (mut address, mut exit_status, mut detail) = (0, 0, None);
        let cause = match &from.cause {
            hotc::Cause::NullPointer => Cause::NullPointer,
            hotc::Cause::BadAddress(at) => {
                address = at.unwrap_or(0);
                Cause::BadAddress
            }
            hotc::Cause::StackOverflow => Cause::StackOverflow,
            hotc::Cause::Division => Cause::Division,
            hotc::Cause::FloatingPoint => Cause::FloatingPoint,
            hotc::Cause::Trap => Cause::Trap,
            hotc::Cause::Abort => Cause::Abort,
            hotc::Cause::Assertion(expression) => {
                detail = Some(expression);
                Cause::Assertion
            }
            hotc::Cause::Exit(status) => {
                exit_status = *status;
                Cause::Exit
            }
            hotc::Cause::RemovedFunction(name) => {
                detail = Some(name);
                Cause::RemovedFunction
            }
            hotc::Cause::Interrupted => Cause::Interrupted,
        };
        let (calls, call_count) = pool.list(&from.backtrace, |pool, call| Call {
            function: pool.string(&call.function),
            place: Place::new(pool, call.place.as_ref()),
            count: call.count,
        });
        let (address, detail) = (ptr::without_provenance(address), pool.optional_string(detail));
        Self { cause, address, exit_status, detail, calls, call_count, omitted: from.omitted }
    }
}
