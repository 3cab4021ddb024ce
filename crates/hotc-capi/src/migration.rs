//! What a host tells reloads about memory: roots, regions, allocators and hooks.
//!
//! Scripts have functions for the same in `<hotc/reload.h>`, with other parameters. A script can
//! see what this library exports, so the names differ.

use std::ffi::c_void;
use std::ptr;

use hotc::{Allocator, Migration};

use crate::boundary::{Owned, Text, User, apply, required};
use crate::context::Context;
use crate::reflect::{Reflection, reflection};
use crate::report::{self, ReportSlot, Status};

pub type Allocate = unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void;
pub type Release = unsafe extern "C" fn(*mut c_void, *mut c_void);
pub type MigrationHook = extern "C" fn(User, &Migration);

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_register_root(
    context: Option<&mut Context>,
    slot: *mut c_void,
    pointee: Text,
    report: ReportSlot,
) -> Status {
    report::plain(report, || {
        let slot = required(ptr::NonNull::new(slot))?.as_ptr().cast::<*mut c_void>();
        // SAFETY: the slot lasts as the header asks.
        unsafe { required(context)?.inner.add_root(slot, pointee.str()?) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_register_region(
    context: Option<&mut Context>,
    start: *mut c_void,
    element: Text,
    count: usize,
    room: usize,
    report: ReportSlot,
) -> Status {
    report::plain(report, || {
        let start = required(ptr::NonNull::new(start))?.as_ptr();
        // SAFETY: the memory lasts as the header asks.
        unsafe { required(context)?.inner.add_region(start, element.str()?, count, room) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_unregister(context: Option<&mut Context>, address: *const c_void) {
    if let Some(context) = context {
        context.inner.forget(address);
    }
}

#[unsafe(no_mangle)]
extern "C" fn hotc_forget_function(context: Option<&mut Context>, name: Text) {
    apply(context, |context| name.str().map(|name| context.inner.forget_function(name)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_register_borrower(context: Option<&mut Context>, function: Text) {
    apply(context, |context| function.str().map(|name| context.inner.add_borrower(name)));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_register_allocator(
    context: Option<&mut Context>,
    allocate: Option<Allocate>,
    release: Option<Release>,
    pool: *mut c_void,
) -> Option<Box<Allocator>> {
    // SAFETY: the host vouches for its functions.
    Some(Box::new(unsafe { context?.inner.add_allocator(allocate?, release, pool) }))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_allocator_free(_allocator: Option<Box<Allocator>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_allocator_allocated(
    allocator: Option<&Allocator>,
    block: *mut c_void,
    size: usize,
) {
    // SAFETY: the block lasts as the header asks.
    allocator.inspect(|allocator| unsafe { allocator.allocated(block, size) });
}

#[unsafe(no_mangle)]
extern "C" fn hotc_allocator_released(allocator: Option<&Allocator>, block: *mut c_void) {
    allocator.inspect(|allocator| allocator.released(block));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_register_migration_hook(
    context: Option<&mut Context>,
    type_name: Text,
    hook: Option<MigrationHook>,
    user: User,
) {
    apply(context.zip(hook), |(context, hook)| {
        context.inner.add_migration_hook(type_name.str()?, move |migration| hook(user, migration));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn hotc_migration_old(migration: Option<&Migration>) -> *const c_void {
    migration.map_or(ptr::null(), |migration| migration.old)
}

#[unsafe(no_mangle)]
extern "C" fn hotc_migration_new(migration: Option<&Migration>) -> *mut c_void {
    migration.map_or(ptr::null_mut(), |migration| migration.new)
}

#[unsafe(no_mangle)]
extern "C" fn hotc_migration_moved(
    migration: Option<&Migration>,
    old: *const c_void,
) -> *mut c_void {
    migration.map_or(ptr::null_mut(), |migration| migration.moved(old))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_migration_types(
    migration: Option<&Migration>,
) -> Option<Box<Owned<Reflection>>> {
    report::found(None, || {
        let migration = required(migration)?;
        Ok(reflection(&[], &[migration.old_type.clone(), migration.new_type.clone()]))
    })
}
