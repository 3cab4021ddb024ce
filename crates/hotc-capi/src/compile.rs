//! Compiling sources, into a context or for their diagnostics and listings.

use std::ffi::{c_char, c_uint};
use std::ptr;

use hotc::{Options, Result, Stage};

use crate::boundary::{Text, array, misuse, required};
use crate::context::Context;
use crate::report::{self, ReportSlot, Status};

#[repr(C)]
pub struct Source<'a> {
    name: Text<'a>,
    text: Text<'a>,
}

/// In the order of `hotc_stage`.
const STAGES: [Stage; 3] = [Stage::Preprocessed, Stage::Ir, Stage::Assembly];

impl Source<'_> {
    pub fn to_rust(&self) -> Result<hotc::Source> {
        let name = self.name.path()?;
        let text = self.text.optional();
        Ok(text.map_or_else(|| hotc::Source::file(name), |text| hotc::Source::text(name, text)))
    }

    /// # Safety
    ///
    /// As for [`array`].
    unsafe fn list(start: *const Self, count: usize) -> Result<Vec<hotc::Source>> {
        // SAFETY: as the caller promises.
        unsafe { array(start, count) }?.iter().map(Self::to_rust).collect()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_compile(
    context: Option<&mut Context>,
    sources: *const Source,
    count: usize,
    report: ReportSlot,
) -> Status {
    // SAFETY: as the header asks.
    let sources = unsafe { Source::list(sources, count) };
    report::status(report, || required(context)?.inner.compile(&sources?))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_compile_file(
    context: Option<&mut Context>,
    path: Text,
    report: ReportSlot,
) -> Status {
    report::status(report, || required(context)?.inner.compile_file(path.path()?))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_compile_string(
    context: Option<&mut Context>,
    name: Text,
    text: Text,
    report: ReportSlot,
) -> Status {
    report::status(report, || {
        required(context)?.inner.compile(&[hotc::Source::text(name.path()?, text.bytes()?)])
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_compile_unlinked(
    context: Option<&mut Context>,
    sources: *const Source,
    count: usize,
    report: ReportSlot,
) -> Status {
    // SAFETY: as the header asks.
    let sources = unsafe { Source::list(sources, count) };
    report::status(report, || {
        let context = required(context)?;
        let mut compiled = context.inner.compile_unlinked(&sources?)?;
        let warnings = compiled.take_warnings();
        context.unlinked.push(compiled);
        Ok(warnings)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_link(context: Option<&mut Context>, report: ReportSlot) -> Status {
    report::status(report, || {
        let Context { inner, unlinked, .. } = required(context)?;
        inner.link(unlinked.drain(..))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hotc_unload(context: Option<&mut Context>, name: Text, report: ReportSlot) -> Status {
    report::plain(report, || required(context)?.inner.unload(name.path()?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_check(
    options: Option<&Options>,
    sources: *const Source,
    count: usize,
    report: ReportSlot,
) -> Status {
    // SAFETY: as the header asks.
    let sources = unsafe { Source::list(sources, count) };
    report::status(report, || hotc::check(&options.cloned().unwrap_or_default(), &sources?))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_emit(
    options: Option<&Options>,
    source: Option<&Source>,
    stage: c_uint,
    report: ReportSlot,
) -> *mut c_char {
    let text = report::value(report, || {
        let stage = *STAGES.get(stage as usize).ok_or_else(|| misuse("there is no such stage"))?;
        let options = options.cloned().unwrap_or_default();
        let listing = hotc::emit(&options, &required(source)?.to_rust()?, stage)?;
        // SAFETY: it reads no more than the text's length.
        let copy = unsafe { libc::strndup(listing.text.as_ptr().cast(), listing.text.len()) };
        Ok((copy, listing.warnings))
    });
    text.unwrap_or(ptr::null_mut())
}
