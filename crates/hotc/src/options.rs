//! The settings of a context.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result};
use crate::host_files::HostFiles;
use crate::os;
use crate::{Dialect, Feature, WarningLevel};

/// How a [`Context`](crate::Context) compiles. Each setting names the gcc flag that it matches.
///
/// ```
/// let mut options = hotc::Options::new();
/// options.define("SIZE", "4").warnings_as_errors(true);
/// let mut context = hotc::Context::with_options(options);
/// context.compile_str("grid.c", "int cells[SIZE * SIZE];")?;
/// # Ok::<(), hotc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) front: hotc_front::options::Options,
    pub(crate) library_paths: Vec<PathBuf>,
    pub(crate) disabled: Vec<Feature>,
    pub(crate) files: Arc<HostFiles>,
    pub(crate) sees_process: bool,
    pub(crate) host_unwinds: bool,
    pub(crate) has_perf_map: bool,
}

/// A switch that stops compilations. Its clones are the same switch, and any thread can throw it.
///
/// ```
/// let cancellation = hotc::Cancellation::new();
/// let mut options = hotc::Options::new();
/// options.cancellation(&cancellation);
/// let mut context = hotc::Context::with_options(options);
///
/// cancellation.cancel();
/// let error = context.compile_str("a.c", "int a;").unwrap_err();
/// assert_eq!(error.kind(), hotc::ErrorKind::Cancelled);
///
/// cancellation.reset();
/// context.compile_str("a.c", "int a;")?;
/// # Ok::<(), hotc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// A switch that has not been thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the compilations that are running, and those that start before the next
    /// [reset](Self::reset). It does not wait for them.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Lets compilations run again.
    pub fn reset(&self) {
        self.0.store(false, Relaxed);
    }
}

impl Options {
    /// Reloadable code, in a dialect that takes both C23 and old C, with the system's headers.
    pub fn new() -> Self {
        let front = hotc_front::options::Options {
            platform_include_paths: os::INCLUDE_PATHS.map(PathBuf::from).into(),
            is_reloadable: true,
            processor_has: Some(os::processor_has),
            has_wide_vectors: os::host_cpu(&[]).avx2,
            ..Default::default()
        };
        Self {
            front,
            library_paths: Vec::new(),
            disabled: Vec::new(),
            files: Arc::default(),
            host_unwinds: true,
            has_perf_map: false,
            sees_process: true,
        }
    }

    /// Whether the code can be reloaded, which it can by default. Code that cannot is a little
    /// faster: calls are direct, and small functions are inlined.
    pub fn reloadable(&mut self, is_reloadable: bool) -> &mut Self {
        self.front.is_reloadable = is_reloadable;
        self
    }

    /// `-DNAME=BODY`. The name may have a parameter list.
    pub fn define(&mut self, name: &str, body: &str) -> &mut Self {
        self.front.macros.push((name.to_owned(), Some(body.to_owned())));
        self
    }

    /// `-UNAME`.
    pub fn undefine(&mut self, name: &str) -> &mut Self {
        self.front.macros.push((name.to_owned(), None));
        self
    }

    /// `-IFOLDER`.
    pub fn include_path(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.front.include_paths.push(folder.into());
        self
    }

    /// `-isystem FOLDER`: headers from there give no warnings.
    pub fn system_include_path(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.front.system_include_paths.push(folder.into());
        self
    }

    /// Whether the machine's own include folders are searched, which they are by default. Without
    /// them a script gets hotc's headers for the ISO C library, as on a machine that has none.
    pub fn system_headers(&mut self, are_used: bool) -> &mut Self {
        let folders = if are_used { &os::INCLUDE_PATHS[..] } else { &[] };
        self.front.platform_include_paths = folders.iter().map(PathBuf::from).collect();
        self
    }

    /// `-include FILE`: every source starts by including it.
    pub fn forced_include(&mut self, file: impl Into<PathBuf>) -> &mut Self {
        self.front.forced_includes.push(file.into());
        self
    }

    /// Takes sources, headers and `#embed`'s resources from `provider` in place of the disk. Only
    /// the machine's own include folders are still read there.
    ///
    /// It gets a path with no `.` or `..` to resolve, and answers [`io::ErrorKind::NotFound`] to let
    /// a search go on. It may be called on several threads at once. A reload asks it again for
    /// every file, and compares the contents.
    ///
    /// ```
    /// let mut options = hotc::Options::new();
    /// options.file_provider(|path| match path.to_str() {
    ///     Some("mods/ai.c") => Ok(b"#include \"../rules.h\"\nint lives = LIVES;".into()),
    ///     Some("rules.h") => Ok(b"#define LIVES 3".into()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// });
    /// hotc::Context::with_options(options).compile_file("mods/ai.c")?;
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn file_provider(
        &mut self,
        provider: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> &mut Self {
        Arc::make_mut(&mut self.files).provider = Some(Arc::new(provider));
        self
    }

    /// Whether scripts see all that the process exports, with the C library, which they do by
    /// default. If not, they get only what the host defines, resolves or adds, and the C library
    /// takes `add_library("c")` and `add_library("m")`. This keeps honest scripts to the host's
    /// interface. It is no sandbox.
    pub fn process_symbols(&mut self, are_visible: bool) -> &mut Self {
        self.sees_process = are_visible;
        self
    }

    /// `-LFOLDER`.
    pub fn library_path(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.library_paths.push(folder.into());
        self
    }

    /// `-std=`.
    pub fn dialect(&mut self, dialect: Dialect) -> &mut Self {
        self.front.dialect = dialect;
        self
    }

    /// `-fpermissive`: what old compilers let pass is a warning, not an error.
    pub fn permissive(&mut self, is_permissive: bool) -> &mut Self {
        self.front.permissive = is_permissive;
        self
    }

    /// `-w`.
    pub fn silence_warnings(&mut self, is_silent: bool) -> &mut Self {
        self.front.warnings.silent = is_silent;
        self
    }

    /// `-Werror`.
    pub fn warnings_as_errors(&mut self, are_errors: bool) -> &mut Self {
        self.front.warnings.as_errors = are_errors;
        self
    }

    /// `-WNAME`, `-Wno-NAME`, `-Werror=NAME` or `-Wno-error=NAME`.
    pub fn warning(&mut self, name: &str, level: WarningLevel) -> &mut Self {
        self.front.warnings.overrides.push((name.to_owned(), level));
        self
    }

    /// Lets another thread stop compilations, which then fail as [`ErrorKind::Cancelled`].
    pub fn cancellation(&mut self, cancellation: &Cancellation) -> &mut Self {
        self.front.limits.is_cancelled = Some(cancellation.0.clone());
        self
    }

    /// Fails the compilation of a source, as [`ErrorKind::MemoryLimit`], before it takes more than
    /// `bytes` of memory. hotc reckons that from the sizes of its tables, and errs on the high side.
    /// What the script itself allocates does not count.
    pub fn memory_limit(&mut self, bytes: usize) -> &mut Self {
        self.front.limits.memory = Some(bytes);
        Arc::make_mut(&mut self.files).memory_limit = Some(bytes);
        self
    }

    /// `-mFEATURE`: defines the macros of the feature and of those that it builds on. With
    /// [`Feature::Avx`], 32-byte vectors are passed in registers.
    ///
    /// # Errors
    ///
    /// If this processor lacks the feature.
    pub fn enable(&mut self, feature: Feature) -> Result<&mut Self> {
        let is_usable = feature != Feature::Avx || Feature::Avx2.is_available();
        if !(feature.is_available() && is_usable) {
            let missing = if feature.is_available() { Feature::Avx2 } else { feature }.name();
            let message = format!("-m{} needs a processor with {missing}", feature.name());
            return Err(Error::message(ErrorKind::Usage, message));
        }
        for &implied in feature.implied() {
            self.enable(implied)?;
        }
        self.disabled.retain(|&disabled| disabled != feature);
        if feature == Feature::Avx {
            self.disabled.retain(|&disabled| disabled != Feature::Avx2);
            (self.front.has_wide_vectors, self.front.passes_wide_vectors) = (true, true);
        }
        Ok(self.define(feature.macro_name(), "1"))
    }

    /// `-mno-FEATURE`: compiles as for a processor that lacks the feature and those that build on
    /// it. hotc uses AVX only together with AVX2, so disabling either disables both.
    pub fn disable(&mut self, feature: Feature) -> &mut Self {
        if self.disabled.contains(&feature) {
            return self;
        }
        self.disabled.push(feature);
        for &other in Feature::ALL.iter().filter(|other| other.implied().contains(&feature)) {
            self.disable(other);
        }
        if feature == Feature::Avx2 {
            self.disable(Feature::Avx);
            (self.front.has_wide_vectors, self.front.passes_wide_vectors) = (false, false);
        }
        self.undefine(feature.macro_name())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
