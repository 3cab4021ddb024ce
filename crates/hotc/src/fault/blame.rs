//! Decides what a signal means, and whether it is a script's doing.

use std::ffi::CString;
use std::sync::OnceLock;

use hotc_codegen::{Helper, Target};

use super::report::Cause;
use super::site::Site;
use crate::os::{self, Crossing, Registers, Signal};
use crate::{heap, live};

/// The C library's functions that take no lock and call nothing back, and so can be left midway.
const PLAIN: &str = "memccpy memchr memcmp memcpy memmem memmove mempcpy memrchr memset rawmemchr \
    bcmp bcopy bzero explicit_bzero index rindex stpcpy stpncpy strcasecmp strcasestr strcat \
    strchr strchrnul strcmp strcoll strcpy strcspn strlcat strlcpy strlen strncasecmp strncat \
    strncmp strncpy strnlen strpbrk strrchr strsep strspn strstr strtok strtok_r strverscmp \
    strxfrm wcpcpy wcpncpy wcscasecmp wcscat wcschr wcscmp wcscpy wcscspn wcslen wcsncasecmp \
    wcsncat wcsncmp wcsncpy wcsnlen wcspbrk wcsrchr wcsspn wcsstr wcstok wmemchr wmemcmp wmemcpy \
    wmemmove wmemset atof atoi atol atoll strtod strtof strtol strtold strtoll strtoul strtoull \
    __isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull \
    wcstod wcstof wcstol wcstold wcstoll wcstoul wcstoull mbstowcs wcstombs \
    __isoc23_wcstol __isoc23_wcstoll __isoc23_wcstoul __isoc23_wcstoull \
    swprintf vswprintf swscanf __isoc99_swscanf __isoc23_swscanf \
    div ldiv lldiv frexp frexpf modf modff getenv sprintf snprintf vsprintf vsnprintf sscanf \
    vsscanf __isoc99_sscanf __isoc99_vsscanf __isoc23_sscanf __isoc23_vsscanf";
/// These measure a string before they allocate or lock.
const MEASURING_FIRST: &str = "strdup strndup wcsdup puts fputs";
/// These measure strings while they hold a lock.
const PRINTERS: &str = "printf fprintf dprintf asprintf vprintf vfprintf vdprintf vasprintf";
/// Like those, these check their stream's orientation first.
const ORIENTERS: &str = "fwprintf vfwprintf fscanf vfscanf __isoc99_fscanf __isoc99_vfscanf \
    __isoc23_fscanf __isoc23_vfscanf";
const MEASURES: &str = "strlen strnlen wcslen";
/// These look at their stream before they lock it, and leave other memory to what they call.
const STREAM_USERS: &str = "fclose feof ferror fgetc fgets fileno fputc fputs fread fseek ftell \
    fwrite getc putc rewind setvbuf ungetc clearerr fseeko ftello setbuf getline getdelim fgetwc \
    fgetws fputwc";

/// No program has memory below this.
const NULL_REACH: usize = 64 << 10;

/// glibc's `FILE`, and the place of its orientation, which `fprintf` checks first.
const STREAM_SIZE: usize = 216;
const STREAM_MODE: usize = 192;

struct Library {
    plain: Vec<usize>,
    measuring_first: Vec<usize>,
    printers: Vec<usize>,
    orienters: Vec<usize>,
    measures: Vec<usize>,
    stream_users: Vec<usize>,
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Looks up what a signal handler could not.
pub fn prepare() {
    let find = |names: &str| {
        let real =
            names.split(' ').filter_map(|name| os::process_symbol(&CString::new(name).ok()?));
        real.chain(names.split(' ').filter_map(heap::wrapper)).collect()
    };
    LIBRARY.get_or_init(|| Library {
        plain: find(PLAIN),
        measuring_first: find(MEASURING_FIRST),
        printers: find(PRINTERS),
        orienters: find(ORIENTERS),
        measures: find(MEASURES),
        stream_users: find(STREAM_USERS),
    });
}

/// The fault, if script code raised it or a function that can be left midway for its script.
pub fn script_fault(signal: &Signal) -> Option<(Cause, Site)> {
    let (cause, site, crossing) = locate(signal);
    let site = site?;
    crossing.is_none_or(|crossing| can_be_left(signal, &site, &crossing)).then_some((cause, site))
}

/// The innermost script frame, with the way to it if that leads through foreign frames.
pub fn locate(signal: &Signal) -> (Cause, Option<Site>, Option<Crossing>) {
    let (cause, registers) = (cause_of(signal), signal.registers());
    if let Some(site) = Site::at(registers) {
        return (cause, Some(Site { is_interrupted: true, ..site }), None);
    }
    if registers.pc == os::removed_function()
        && let Some((live, registers)) = live::program_below(signal.cell()).zip(signal.caller())
    {
        let name = live.read().removed.get(&signal.cell()).cloned().unwrap_or_default();
        let site = Site { live, registers, is_interrupted: false };
        return (Cause::RemovedFunction(name.into()), Some(site), None);
    }
    // A call has gone where there is no code. An unwinder would try to read some.
    if signal.address() == Some(registers.pc) {
        return (cause, signal.caller().and_then(Site::at), None);
    }
    let (site, crossing) = Site::above(None).unzip();
    (cause, site, crossing)
}

fn cause_of(signal: &Signal) -> Cause {
    match signal.number {
        libc::SIGABRT => Cause::Abort,
        libc::SIGILL | libc::SIGTRAP => Cause::Trap,
        libc::SIGFPE if signal.is_integer_division() => Cause::Division,
        libc::SIGFPE => Cause::FloatingPoint,
        _ if signal.is_stack_overflow() => Cause::StackOverflow,
        _ => cause_of_access(signal.address()),
    }
}

pub fn cause_of_access(address: Option<usize>) -> Cause {
    match address {
        Some(..NULL_REACH) => Cause::NullPointer,
        _ => Cause::BadAddress(address),
    }
}

/// The frame of `printf` or its like, if it has faulted in measuring a string for a script.
pub fn printer_of_bad_string(signal: &Signal) -> Option<Registers> {
    let (_, site, crossing) = locate(signal);
    let (library, crossing) = (LIBRARY.get()?, crossing?);
    let (_, function) = called_by(&site?, &crossing)?;
    let is_match = library.printers.contains(&function)
        && library.measures.contains(&crossing.innermost)
        && !signal.is_stack_overflow();
    // The functions that measure keep nothing on the stack.
    signal.caller().filter(|_| is_match)
}

/// The function that the script has called, with its name if the call has one. It may have jumped
/// on, so its frame tells less than the call does.
fn called_by(site: &Site, crossing: &Crossing) -> Option<(Option<Target>, usize)> {
    // A second signal means that somebody's handler is among the frames.
    let unit = site.live.unit_at(site.registers.pc - 1).filter(|_| crossing.signals == 1)?;
    let (target, function) = unit.call_before(site.registers.pc).unzip();
    Some((target, function.unwrap_or(crossing.outermost)))
}

fn can_be_left(signal: &Signal, site: &Site, crossing: &Crossing) -> bool {
    let Some((library, (target, function))) = LIBRARY.get().zip(called_by(site, crossing)) else {
        return false;
    };
    if let Some(Target::Helper(helper)) = target {
        return helper != Helper::ThreadLocal;
    }
    let is_innermost = crossing.innermost == crossing.outermost;
    let is_null_stream = match signal.address() {
        Some(..STREAM_SIZE) if library.stream_users.contains(&function) => {
            is_innermost || library.stream_users.contains(&crossing.innermost)
        }
        Some(STREAM_MODE) => {
            (library.printers.contains(&function) || library.orienters.contains(&function))
                && !library.plain.contains(&crossing.innermost)
        }
        _ => false,
    };
    // An overflow can come anywhere, even in the `malloc` of a plain function.
    is_null_stream
        || library.plain.contains(&function) && (is_innermost || !signal.is_stack_overflow())
        || library.measuring_first.contains(&function)
            && library.measures.contains(&crossing.innermost)
}
