//! Decides what a signal means, and whether it is a script's doing.

use std::ffi::CString;
use std::sync::OnceLock;

use hotc_codegen::{Helper, Target};

use super::report::Cause;
use super::site::Site;
use crate::live;
use crate::os::{self, Crossing, Signal};

/// The C library's functions that take no lock and call nothing back, and so can be left midway.
const PLAIN: &str = "memccpy memchr memcmp memcpy memmem memmove mempcpy memrchr memset rawmemchr \
    bcmp bcopy bzero explicit_bzero index rindex stpcpy stpncpy strcasecmp strcasestr strcat \
    strchr strchrnul strcmp strcoll strcpy strcspn strlcat strlcpy strlen strncasecmp strncat \
    strncmp strncpy strnlen strpbrk strrchr strsep strspn strstr strtok strtok_r strverscmp \
    strxfrm wcpcpy wcpncpy wcscasecmp wcscat wcschr wcscmp wcscpy wcscspn wcslen wcsncasecmp \
    wcsncat wcsncmp wcsncpy wcsnlen wcspbrk wcsrchr wcsspn wcsstr wcstok wmemchr wmemcmp wmemcpy \
    wmemmove wmemset atof atoi atol atoll strtod strtof strtol strtold strtoll strtoul strtoull \
    __isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull";
/// These may allocate or lock, but never around their calls of the plain ones.
const PLAIN_INSIDE: &str = "strdup strndup wcsdup puts fputs sprintf snprintf vsprintf vsnprintf";

/// No program has memory below this.
const NULL_REACH: usize = 64 << 10;

struct Library {
    plain: Vec<usize>,
    plain_inside: Vec<usize>,
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Looks up what a signal handler could not.
pub fn prepare() {
    let find = |names: &str| {
        let names = names.split(' ').filter_map(|name| CString::new(name).ok());
        names.filter_map(|name| os::process_symbol(&name)).collect()
    };
    LIBRARY.get_or_init(|| Library { plain: find(PLAIN), plain_inside: find(PLAIN_INSIDE) });
}

/// The fault, if script code raised it or a function that can be left midway for its script.
pub fn script_fault(signal: &Signal) -> Option<(Cause, Site)> {
    let (cause, site, crossing) = locate(signal);
    let site = site?;
    crossing.is_none_or(|crossing| can_be_left(&site, &crossing)).then_some((cause, site))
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
        _ => match signal.address() {
            Some(..NULL_REACH) => Cause::NullPointer,
            address => Cause::BadAddress(address),
        },
    }
}

fn can_be_left(site: &Site, crossing: &Crossing) -> bool {
    // A second signal means that somebody's handler is among the frames.
    let Some(library) = LIBRARY.get().filter(|_| crossing.signals == 1) else { return false };
    // What the script called may have jumped on, so its frame tells less than the call does.
    let called = match site.live.unit_at(site.registers.pc - 1) {
        Some(unit) => unit.call_before(site.registers.pc),
        None => return false,
    };
    let function = match called {
        Some((Target::Helper(helper), _)) => return helper != Helper::ThreadLocal,
        Some((Target::Symbol(_), function)) => function,
        None => crossing.outermost,
    };
    library.plain.contains(&function)
        || library.plain_inside.contains(&function) && library.plain.contains(&crossing.innermost)
}
