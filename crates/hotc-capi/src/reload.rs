//! Reloads, and their summaries as plain structs.

use std::ffi::{c_char, c_uint};
use std::time::Duration;

use hotc::{Prepared, Reload, Result};

use crate::boundary::{Pool, Text, apply, misuse, required};
use crate::compile::Source;
use crate::context::Context;
use crate::report::{self, ReportSlot, Status};

#[repr(C)]
pub enum Change {
    Replaced,
    Kept,
    InitializerIgnored,
    Migrated,
    Reset,
    Renewed,
    Added,
    Removed,
}

#[repr(C)]
pub struct NamedChange {
    name: *const c_char,
    change: Change,
}

#[repr(C)]
pub struct Summary {
    text: *const c_char,
    sources: *const *const c_char,
    source_count: usize,
    changes: *const NamedChange,
    change_count: usize,
    fields: *const NamedChange,
    field_count: usize,
    moved: *const *const c_char,
    moved_count: usize,
    blocks_migrated: usize,
}

/// How far a reload in two steps has got.
#[derive(Default)]
pub enum Reloader {
    Open(Box<hotc::Reloader>),
    Prepared(Box<Prepared>),
    #[default]
    Spent,
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reload(context: Option<&mut Context>, report: ReportSlot) -> Status {
    report::reload(report, || required(context)?.inner.reload().map(Some))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reload_string(
    context: Option<&mut Context>,
    name: Text,
    text: Text,
    report: ReportSlot,
) -> Status {
    report::reload(report, || {
        let source = hotc::Source::text(name.path()?, text.bytes()?);
        required(context)?.inner.reload_source(&source).map(Some)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_restart(context: Option<&mut Context>, report: ReportSlot) -> Status {
    report::reload(report, || required(context)?.inner.restart().map(Some))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_set_pause_timeout(context: Option<&mut Context>, milliseconds: c_uint) {
    if let Some(context) = context {
        context.inner.set_pause_timeout(Duration::from_millis(milliseconds.into()));
    }
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reloader_new(context: Option<&Context>) -> Option<Box<Reloader>> {
    Some(Box::new(Reloader::Open(Box::new(context?.inner.reloader()))))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reloader_free(reloader: Option<Box<Reloader>>) {
    apply(reloader, Ok);
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reloader_replace(reloader: Option<&mut Reloader>, source: Option<&Source>) {
    apply(reloader, |reloader| {
        let source = required(source)?.to_rust()?;
        reloader.advance(|open| Ok(Reloader::Open(Box::new(open.replace(source)))))
    });
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reloader_restart(reloader: Option<&mut Reloader>) {
    apply(reloader, |reloader| {
        reloader.advance(|open| Ok(Reloader::Open(Box::new(open.restart()))))
    });
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reloader_prepare(reloader: Option<&mut Reloader>, report: ReportSlot) -> Status {
    report::plain(report, || {
        required(reloader)?.advance(|open| Ok(Reloader::Prepared(Box::new(open.prepare()?))))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_reloader_commit(
    reloader: Option<&mut Reloader>,
    context: Option<&mut Context>,
    report: ReportSlot,
) -> Status {
    report::reload(report, || {
        let context = &mut required(context)?.inner;
        let prepared = match std::mem::take(required(reloader)?) {
            Reloader::Open(open) => open.prepare()?,
            Reloader::Prepared(prepared) => *prepared,
            Reloader::Spent => return Err(misuse("this reloader has failed, or has committed")),
        };
        context.commit(prepared).map(Some)
    })
}

impl Reloader {
    /// Takes a step that must come before the compilation, or is that.
    fn advance(&mut self, step: impl FnOnce(hotc::Reloader) -> Result<Self>) -> Result<()> {
        match std::mem::take(self) {
            Self::Open(open) => *self = step(*open)?,
            later => {
                *self = later;
                return Err(misuse("this reloader has been prepared already"));
            }
        }
        Ok(())
    }
}

impl Summary {
    pub fn new(pool: &mut Pool, from: &Reload) -> Self {
        let (sources, source_count) = pool.list(&from.sources, Pool::string);
        let (changes, change_count) = pool.list(&from.changes, NamedChange::new);
        let (fields, field_count) = pool.list(&from.fields, NamedChange::new);
        let (moved, moved_count) = pool.list(&from.moved, Pool::string);
        Self {
            text: pool.string(format!("{from}\n")),
            sources,
            source_count,
            changes,
            change_count,
            fields,
            field_count,
            moved,
            moved_count,
            blocks_migrated: from.blocks_migrated,
        }
    }
}

impl NamedChange {
    fn new(pool: &mut Pool, (name, change): &(String, hotc::Change)) -> Self {
        let change = match change {
            hotc::Change::Replaced => Change::Replaced,
            hotc::Change::Kept => Change::Kept,
            hotc::Change::InitializerIgnored => Change::InitializerIgnored,
            hotc::Change::Migrated => Change::Migrated,
            hotc::Change::Reset => Change::Reset,
            hotc::Change::Renewed => Change::Renewed,
            hotc::Change::Added => Change::Added,
            hotc::Change::Removed => Change::Removed,
        };
        Self { name: pool.string(name), change }
    }
}
