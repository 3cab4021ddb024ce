//! The settings of one compilation.

use std::path::PathBuf;

use crate::limits::Limits;

/// Whether the processor has the feature that gcc calls so, or `None` for an unknown name.
pub type FeatureTest = fn(&[u8]) -> Option<bool>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dialect: Dialect,
    /// `-D` and `-U`, in order. A name may have a parameter list, and no body means `-U`.
    pub macros: Vec<(String, Option<String>)>,
    /// `-I`.
    pub include_paths: Vec<PathBuf>,
    /// `-isystem`: searched next, before hotc's own headers.
    pub system_include_paths: Vec<PathBuf>,
    /// The platform's folders, searched last.
    pub platform_include_paths: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-fpermissive`: what old compilers let pass is a warning, not an error.
    pub permissive: bool,
    /// Keep what it takes to reload the code later.
    pub is_reloadable: bool,
    /// `-g`.
    pub has_debug_info: bool,
    pub warnings: WarningOptions,
    pub limits: Limits,
    /// Answers `__builtin_cpu_supports`.
    pub processor_has: Option<FeatureTest>,
    /// The processor has 32-byte vector registers.
    pub has_wide_vectors: bool,
    /// `-mavx`: 32-byte vectors are passed in those registers.
    pub passes_wide_vectors: bool,
}

/// `-std=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// With none, C23 and the older code that C23 would reject are both accepted.
    pub standard: Option<Standard>,
    /// `-std=c…` as opposed to `-std=gnu…`.
    pub is_strict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    C17,
    C23,
}

#[derive(Clone, Debug, Default)]
pub struct WarningOptions {
    /// `-w`.
    pub silent: bool,
    /// `-Werror`.
    pub as_errors: bool,
    /// `-Wno-NAME`, `-WNAME`, `-Werror=NAME` and `-Wno-error=NAME`, in order.
    pub overrides: Vec<(String, WarningLevel)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Off,
    /// Reported at its usual level.
    On,
    /// Reported, and never an error.
    Warning,
    Error,
}

impl Dialect {
    /// Whether the features of `standard` are there.
    pub fn has(self, standard: Standard) -> bool {
        self.standard.is_none_or(|own| own >= standard)
    }
}
