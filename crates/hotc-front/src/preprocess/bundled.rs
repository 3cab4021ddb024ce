//! The headers that a C compiler supplies itself. They are part of the library, and are searched
//! where gcc searches its own: after `-isystem` and before the platform's folders.
//!
//! The C library's headers are here too, for a machine that has none. They are searched last.

use std::path::Path;

use crate::source::{Text, padded_file};

/// The folder that they appear to be in.
pub const FOLDER: &str = "<hotc>";
pub const LIBC_FOLDER: &str = "<hotc>/libc";

macro_rules! headers {
    ($($name:literal,)*) => {
        &[$(($name, padded_file!("include/", $name))),*]
    };
}

static HEADERS: &[(&str, &[u8])] = headers![
    "avx2intrin.h",
    "avxintrin.h",
    "cpuid.h",
    "emmintrin.h",
    "f16cintrin.h",
    "float.h",
    "fmaintrin.h",
    "hotc/reload.h",
    "immintrin.h",
    "iso646.h",
    "limits.h",
    "mm_malloc.h",
    "mmintrin.h",
    "nmmintrin.h",
    "pmmintrin.h",
    "popcntintrin.h",
    "shaintrin.h",
    "smmintrin.h",
    "stdalign.h",
    "stdarg.h",
    "stdatomic.h",
    "stdbit.h",
    "stdbool.h",
    "stdckdint.h",
    "stddef.h",
    "stdint.h",
    "stdnoreturn.h",
    "tgmath.h",
    "tmmintrin.h",
    "wmmintrin.h",
    "x86gprintrin.h",
    "x86intrin.h",
    "xmmintrin.h",
];

static LIBC_HEADERS: &[(&str, &[u8])] = headers![
    "libc/assert.h",
    "libc/complex.h",
    "libc/ctype.h",
    "libc/errno.h",
    "libc/fenv.h",
    "libc/hotc_libc.h",
    "libc/inttypes.h",
    "libc/locale.h",
    "libc/math.h",
    "libc/setjmp.h",
    "libc/signal.h",
    "libc/stdio.h",
    "libc/stdlib.h",
    "libc/string.h",
    "libc/tgmath.h",
    "libc/threads.h",
    "libc/time.h",
    "libc/uchar.h",
    "libc/wchar.h",
    "libc/wctype.h",
];

pub fn named(name: &[u8]) -> Option<Text> {
    find(HEADERS, name)
}

pub fn is_in_folder(path: &Path) -> bool {
    name_in_folder(path).is_some()
}

pub fn at(path: &Path) -> Option<Text> {
    let name = name_in_folder(path)?;
    named(name).or_else(|| find(LIBC_HEADERS, name))
}

fn find(headers: &[(&str, &'static [u8])], name: &[u8]) -> Option<Text> {
    let header = headers.iter().find(|(own, _)| own.as_bytes() == name)?;
    Some(Text::from_padded(header.1))
}

fn name_in_folder(path: &Path) -> Option<&[u8]> {
    path.as_os_str().as_encoded_bytes().strip_prefix(FOLDER.as_bytes())?.get(1..)
}
