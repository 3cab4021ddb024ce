//! Options, and the host's file provider and cancellation that they can name.

use std::ffi::{OsString, c_char, c_int, c_void};
use std::io;
use std::os::unix::ffi::OsStringExt;

use hotc::{Cancellation, Options, Result};

use crate::boundary::{Text, User, apply, array, misuse, required, terminated};
use crate::report::{self, ReportSlot, Status};

/// What a provider has written so far.
pub struct File(Vec<u8>);

pub type Provider = extern "C" fn(User, *const c_char, &mut File) -> c_int;

#[unsafe(no_mangle)]
extern "C" fn hotc_options_new() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_free(_options: Option<Box<Options>>) {}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_parse(
    options: Option<&mut Options>,
    flags: Text,
    report: ReportSlot,
) -> Status {
    report::plain(report, || {
        let (options, mut words) = (required(options)?, words(flags)?);
        let mut changed = options.clone();
        while let Some(flag) = words.next() {
            if !changed.flag(&flag, &mut words)? {
                return Err(misuse(format!("unknown flag '{}'", flag.display())));
            }
        }
        Ok(std::mem::replace(options, changed))
    })
}

/// Splits flags as a shell does.
pub fn words(flags: Text) -> Result<impl Iterator<Item = OsString> + use<>> {
    let words = shlex::bytes::split(flags.bytes()?);
    Ok(words
        .ok_or_else(|| misuse("the flags have an open quote"))?
        .into_iter()
        .map(OsString::from_vec))
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_define(options: Option<&mut Options>, name: Text, body: Text) {
    let body = String::from_utf8_lossy(body.optional().unwrap_or(b"1"));
    apply(options, |options| Ok(options.define(name.str()?, &body)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_undefine(options: Option<&mut Options>, name: Text) {
    apply(options, |options| Ok(options.undefine(name.str()?)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_include_path(options: Option<&mut Options>, folder: Text) {
    apply(options, |options| Ok(options.include_path(folder.path()?)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_system_include_path(options: Option<&mut Options>, folder: Text) {
    apply(options, |options| Ok(options.system_include_path(folder.path()?)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_forced_include(options: Option<&mut Options>, file: Text) {
    apply(options, |options| Ok(options.forced_include(file.path()?)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_library_path(options: Option<&mut Options>, folder: Text) {
    apply(options, |options| Ok(options.library_path(folder.path()?)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_reloadable(options: Option<&mut Options>, is_reloadable: c_int) {
    apply(options, |options| Ok(options.reloadable(is_reloadable != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_system_headers(options: Option<&mut Options>, are_used: c_int) {
    apply(options, |options| Ok(options.system_headers(are_used != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_process_symbols(options: Option<&mut Options>, are_visible: c_int) {
    apply(options, |options| Ok(options.process_symbols(are_visible != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_debug_info(options: Option<&mut Options>, has_debug_info: c_int) {
    apply(options, |options| Ok(options.debug_info(has_debug_info != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_perf_map(options: Option<&mut Options>, has_perf_map: c_int) {
    apply(options, |options| Ok(options.perf_map(has_perf_map != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_host_unwinds(options: Option<&mut Options>, host_unwinds: c_int) {
    apply(options, |options| Ok(options.host_unwinds(host_unwinds != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_memory_limit(options: Option<&mut Options>, bytes: usize) {
    apply(options, |options| Ok(options.memory_limit(bytes)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_file_provider(
    options: Option<&mut Options>,
    provider: Option<Provider>,
    user: User,
) {
    apply(options.zip(provider), |(options, provider)| {
        Ok(options.file_provider(move |path| {
            let mut file = File(Vec::new());
            match provider(user, terminated(path).as_ptr().cast(), &mut file) {
                0 => Ok(file.0),
                code => Err(io::Error::from_raw_os_error(code)),
            }
        }))
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hotc_file_write(file: Option<&mut File>, bytes: *const c_void, size: usize) {
    // SAFETY: as the header asks.
    let bytes = unsafe { array(bytes.cast(), size) };
    apply(file, |file| bytes.map(|bytes| file.0.extend_from_slice(bytes)));
}

#[unsafe(no_mangle)]
extern "C" fn hotc_cancellation_new() -> Box<Cancellation> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn hotc_cancellation_free(_cancellation: Option<Box<Cancellation>>) {}

#[unsafe(no_mangle)]
extern "C" fn hotc_cancel(cancellation: Option<&Cancellation>) {
    cancellation.inspect(|cancellation| cancellation.cancel());
}

#[unsafe(no_mangle)]
extern "C" fn hotc_cancellation_reset(cancellation: Option<&Cancellation>) {
    cancellation.inspect(|cancellation| cancellation.reset());
}

#[unsafe(no_mangle)]
extern "C" fn hotc_options_cancellation(
    options: Option<&mut Options>,
    cancellation: Option<&Cancellation>,
) {
    apply(options, |options| Ok(options.cancellation(required(cancellation)?)));
}
