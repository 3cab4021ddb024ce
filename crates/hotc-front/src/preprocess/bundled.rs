//! The headers that a C compiler supplies itself. They are part of the library, and are searched
//! where gcc searches its own: after `-isystem` and before the platform's folders.

use std::path::Path;

use crate::source::{Text, padded_file};

/// The folder that they appear to be in.
pub const FOLDER: &str = "<hotc>";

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
    "stdbool.h",
    "stdckdint.h",
    "stddef.h",
    "stdint.h",
    "stdnoreturn.h",
    "tmmintrin.h",
    "wmmintrin.h",
    "x86gprintrin.h",
    "x86intrin.h",
    "xmmintrin.h",
];

pub fn named(name: &[u8]) -> Option<Text> {
    let header = HEADERS.iter().find(|(own, _)| own.as_bytes() == name)?;
    Some(Text::from_padded(header.1))
}

pub fn is_in_folder(path: &Path) -> bool {
    name_in_folder(path).is_some()
}

pub fn at(path: &Path) -> Option<Text> {
    named(name_in_folder(path)?)
}

fn name_in_folder(path: &Path) -> Option<&[u8]> {
    path.as_os_str().as_encoded_bytes().strip_prefix(FOLDER.as_bytes())?.get(1..)
}
