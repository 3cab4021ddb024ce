//! What the C library's headers declare: for `__builtin_` spellings and implicit declarations,
//! which need types, and for suggesting a missing header.

use smallvec::SmallVec;

use super::float::SUFFIXES;
use crate::check::Checker;
use crate::names::Name;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Qualifiers, TypeId};

/// Each header's names. After a colon come a function's result and parameters, a letter each:
///
/// - `v` void, `i` int, `l` long, `L` long long, `z` size_t, `x` long double, `.` for `...`
/// - `p` and `P` pointers to void and const void, `s` and `S` to char, `I` to int
/// - `F` the floating type that a suffix on the name gives, `G` a pointer to it, `C` its complex
const HEADERS: &[(&str, &str)] = &[
    (
        "string.h",
        "memcpy:ppPz memmove:ppPz mempcpy:ppPz memset:ppiz memcmp:iPPz memchr:pPiz strlen:zS \
        strnlen:zSz strcpy:ssS stpcpy:ssS strncpy:ssSz stpncpy:ssSz strcat:ssS strncat:ssSz strcmp:iSS \
        strncmp:iSSz strchr:sSi strrchr:sSi strstr:sSS strpbrk:sSS strspn:zSS strcspn:zSS strdup:sS \
        strndup:sSz strerror strtok",
    ),
    (
        "strings.h",
        "bcmp:iPPz bcopy:vPpz bzero:vpz index:sSi rindex:sSi strcasecmp:iSS strncasecmp:iSSz",
    ),
    (
        "stdio.h",
        "printf:iS. fprintf:ipS. sprintf:isS. snprintf:iszS. vprintf:iSp vfprintf:ipSp \
        vsprintf:isSp vsnprintf:iszSp scanf:iS. sscanf:iSS. fscanf:ipS. puts:iS putchar:ii fputs:iSp \
        fputc:iip putc:iip fwrite:zPzzp FILE EOF stdin stdout stderr fopen fclose fread fgets fgetc \
        fflush fseek ftell getc getchar perror remove rename",
    ),
    (
        "stdlib.h",
        "malloc:pz calloc:pzz realloc:ppz aligned_alloc:pzz free:vp abort:v exit:vi _Exit:vi \
        abs:ii labs:ll llabs:LL atoi atol atof strtol strtoul strtoll strtoull strtod strtof qsort bsearch rand srand getenv \
        atexit system EXIT_SUCCESS EXIT_FAILURE RAND_MAX",
    ),
    (
        "math.h",
        "acos:FF acosh:FF asin:FF asinh:FF atan:FF atan2:FFF atanh:FF cbrt:FF ceil:FF copysign:FFF \
        cos:FF cosh:FF erf:FF erfc:FF exp:FF exp2:FF exp10:FF expm1:FF fabs:FF fdim:FFF floor:FF fma:FFFF \
        fmax:FFF fmin:FFF fmod:FFF frexp:FFI hypot:FFF ilogb:iF ldexp:FFi lgamma:FF llrint:LF llround:LF \
        log:FF log10:FF log1p:FF log2:FF logb:FF lrint:lF lround:lF modf:FFG nearbyint:FF nextafter:FFF \
        nexttoward:FFx pow:FFF remainder:FFF remquo:FFFI rint:FF round:FF roundeven:FF scalbln:FFl \
        scalbn:FFi sin:FF sincos:vFGG sinh:FF sqrt:FF tan:FF tanh:FF tgamma:FF trunc:FF isnan isinf \
        isfinite M_PI INFINITY NAN HUGE_VAL",
    ),
    (
        "complex.h",
        "cabs:FC carg:FC creal:FC cimag:FC conj:CC cproj:CC cexp:CC clog:CC cpow:CCC csqrt:CC \
        csin:CC ccos:CC ctan:CC",
    ),
    (
        "ctype.h",
        "isalnum:ii isalpha:ii isblank:ii iscntrl:ii isdigit:ii isgraph:ii islower:ii isprint:ii \
        ispunct:ii isspace:ii isupper:ii isxdigit:ii tolower:ii toupper:ii",
    ),
    ("stddef.h", "NULL size_t ptrdiff_t wchar_t max_align_t offsetof nullptr_t"),
    (
        "stdint.h",
        "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t \
        intmax_t uintmax_t SIZE_MAX INT32_MAX INT32_MIN INT64_MAX INT64_MIN UINT32_MAX UINT64_MAX",
    ),
    (
        "limits.h",
        "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX PATH_MAX",
    ),
    ("float.h", "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON"),
    ("stdarg.h", "va_list va_start va_arg va_end va_copy"),
    ("stdbool.h", "bool true false"),
    ("inttypes.h", "imaxabs:ll PRId32 PRIu32 PRIx32 PRId64 PRIu64 PRIx64"),
    ("signal.h", "signal raise sigaction sig_atomic_t SIGINT SIGTERM SIGSEGV SIG_IGN SIG_DFL"),
    ("pthread.h", "pthread_t pthread_mutex_t pthread_cond_t pthread_create pthread_join"),
    ("alloca.h", "alloca:pz"),
    ("assert.h", "assert static_assert"),
    ("errno.h", "errno EAGAIN EDOM EEXIST EINTR EINVAL ENOENT ENOMEM ERANGE"),
    ("setjmp.h", "jmp_buf"),
    ("time.h", "time time_t clock clock_t clock_gettime CLOCKS_PER_SEC"),
    ("unistd.h", "_exit:vi ssize_t read write close sleep usleep fork"),
];

/// A name's header, its signature if it has one, and the type that its suffix gives.
fn find(name: &str) -> Option<(&'static str, &'static str, TypeId)> {
    let entries = HEADERS
        .iter()
        .flat_map(|&(header, names)| names.split(' ').map(move |entry| (header, entry)));
    let mut entries =
        entries.filter(|(_, entry)| entry.as_bytes().first() == name.as_bytes().first());
    entries.find_map(|(header, entry)| {
        let (stem, signature) = entry.split_once(':').unwrap_or((entry, ""));
        let suffix = name.strip_prefix(stem)?;
        let &(_, ty) = SUFFIXES.iter().find(|&&(known, _)| known == suffix)?;
        (suffix.is_empty() || signature.contains(['F', 'C'])).then_some((header, signature, ty))
    })
}

pub fn header_of(name: &str) -> Option<&'static str> {
    find(name).map(|(header, ..)| header)
}

pub fn has_function(name: &str) -> bool {
    find(name).is_some_and(|(_, signature, _)| !signature.is_empty())
}

impl Checker<'_> {
    pub fn library_type(&mut self, name: &str) -> Option<TypeId> {
        let (_, signature, float) = find(name)?;
        let letters = signature.trim_end_matches('.');
        let types: SmallVec<TypeId, 6> =
            letters.bytes().map(|letter| self.lettered_type(letter, float)).collect();
        let (&result, params) = types.split_first()?;
        Some(self.types.function(result, Some(params), letters.len() < signature.len()))
    }

    fn lettered_type(&mut self, letter: u8, float: TypeId) -> TypeId {
        let pointee = match letter {
            b'v' => return TypeId::VOID,
            b'i' => return TypeId::INT,
            b'l' => return TypeId::LONG,
            b'L' => return TypeId::LONG_LONG,
            b'z' => return TypeId::SIZE,
            b'x' => return TypeId::LONG_DOUBLE,
            b'F' => return float,
            b'C' => return self.types.complex(float),
            b'p' => TypeId::VOID,
            b'P' => TypeId::VOID.with(Qualifiers::CONST),
            b's' => TypeId::CHAR,
            b'S' => TypeId::CHAR.with(Qualifiers::CONST),
            b'I' => TypeId::INT,
            _ => float,
        };
        self.types.pointer(pointee)
    }

    /// `__builtin_name`, for a library function.
    pub fn library_builtin(&mut self, name: Name, at: Location) -> Option<ExprId> {
        self.input.names.bytes(name).starts_with(b"__builtin_").then_some(())?;
        let id = self.hidden_globals.get(&name).copied().or_else(|| {
            let plain = self.input.names.text(name)["__builtin_".len()..].to_owned();
            let ty = self.library_type(&plain)?;
            Some(self.hidden_function(name, plain.as_bytes(), ty, at))
        })?;
        Some(self.node(ExprKind::Global(id), self.objects.globals[id].ty, at))
    }
}
