//! The context: one program in memory, and the host's way to build, call and reload it.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compile::{self, FileSystem, Origin, Readings};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::link::Program;
use crate::os::{self, Arguments};
use crate::reload::History;
use crate::{Diagnostic, FunctionPointer, Options, Source};

/// One C program in memory: its code, its variables, and the symbols that it can see.
///
/// Contexts are independent of one another, and can be sent to other threads. Whatever fails
/// leaves the context as it was.
///
/// # Trust
///
/// A script runs with the host's rights, and C can break any of Rust's rules. Compiling runs none
/// of it, and is safe. The `unsafe` methods are those that let script code run. By calling one you
/// vouch for the context's scripts, and for every version of them that you reload later.
///
/// # Dropping
///
/// Dropping a context runs the script's `atexit` handlers and destructors, and frees its code and
/// variables. No thread may run that code or use a pointer into the context afterwards.
pub struct Context {
    pub(crate) options: Options,
    pub(crate) program: Program,
    pub(crate) history: History,
    /// What the last sources read, if they did not join the program.
    pub(crate) rejected: Readings,
    /// That of the sources that were compiled last.
    origin: Option<Arc<Origin>>,
}

impl Context {
    /// An empty context with the default [`Options`].
    pub fn new() -> Self {
        Self::with_options(Options::new())
    }

    /// An empty context.
    pub fn with_options(options: Options) -> Self {
        Self {
            program: Program::new(options.front.is_reloadable),
            history: History::default(),
            rejected: Readings::new(),
            origin: None,
            options,
        }
    }

    /// Lets sources that are compiled from now on call a function of the host. A script declares
    /// it like any other.
    ///
    /// ```
    /// extern "C" fn square(x: i32) -> i32 {
    ///     x * x
    /// }
    ///
    /// let mut context = hotc::Context::new();
    /// context.define_function("square", square as extern "C" fn(_) -> _);
    /// context.compile_str("area.c", "int square(int); int area(void) { return square(7); }")?;
    /// let area: extern "C" fn() -> i32 = unsafe { context.function("area")? };
    /// assert_eq!(area(), 49);
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn define_function(&mut self, name: &str, function: impl FunctionPointer) {
        self.define_variable(name, function.to_pointer());
    }

    /// Lets sources that are compiled from now on use a variable of the host, which a script
    /// declares `extern`. It must stay where it is for as long as script code uses it.
    pub fn define_variable<T>(&mut self, name: &str, variable: *mut T) {
        self.program.imports.host.insert(name.into(), os::address_of(variable));
    }

    /// Makes a shared library's symbols visible, as `-lNAME` does. The C library, with its maths
    /// and threads, and all that the host process exports need no such call.
    ///
    /// # Safety
    ///
    /// The library's initializers run now, and its finalizers when the context is dropped.
    pub unsafe fn add_library(&mut self, name: &str) -> Result<()> {
        let libraries = &mut self.program.imports.libraries;
        // SAFETY: as the caller promises.
        unsafe { libraries.add_named(name, &self.options.library_paths) }.map_err(link_error)
    }

    /// Like [`Context::add_library`], given the library's path.
    ///
    /// # Safety
    ///
    /// The same.
    pub unsafe fn add_library_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let libraries = &mut self.program.imports.libraries;
        // SAFETY: as the caller promises.
        unsafe { libraries.add_file(path.as_ref(), &self.options.library_paths) }
            .map_err(link_error)
    }

    /// Compiles sources and links them to one another and to what the context has already. Large
    /// inputs use several threads, which have ended when this returns. Returns the warnings.
    ///
    /// ```
    /// use hotc::{Context, Source};
    ///
    /// let mut context = Context::new();
    /// context.compile(&[
    ///     Source::text("even.c", "int odd(int); int even(int n) { return n == 0 || odd(n - 1); }"),
    ///     Source::text("odd.c", "int even(int); int odd(int n) { return n != 0 && even(n - 1); }"),
    /// ])?;
    /// let even: extern "C" fn(i32) -> i32 = unsafe { context.function("even")? };
    /// assert_eq!((even(10), even(11)), (1, 0));
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn compile(&mut self, sources: &[Source]) -> Result<Vec<Diagnostic>> {
        catch_panic(|| {
            let origin =
                self.options.front.is_reloadable.then(|| Origin::current(&mut self.origin));
            let files = || origin.clone().map_or_else(FileSystem::new, FileSystem::from);
            let jobs: Vec<_> = sources.iter().map(|source| (source, files())).collect();
            let compiled = compile::compile_all(&self.options, &jobs);
            self.rejected = jobs.iter().flat_map(|(_, files)| files.readings()).collect();
            let (objects, warnings) = compiled?;
            self.program.add(objects).map_err(|error| error.after(&warnings))?;
            self.rejected.clear();
            Ok(warnings)
        })
    }

    /// [Compiles](Context::compile) one file.
    pub fn compile_file(&mut self, path: impl Into<PathBuf>) -> Result<Vec<Diagnostic>> {
        self.compile(&[Source::file(path)])
    }

    /// [Compiles](Context::compile) text, as if it were the file `name`.
    pub fn compile_str(&mut self, name: impl Into<PathBuf>, text: &str) -> Result<Vec<Diagnostic>> {
        self.compile(&[Source::text(name, text)])
    }

    /// A function that a script defines and that is not `static`. The pointer is good until the
    /// context is dropped, and always leads to the newest code.
    ///
    /// # Safety
    ///
    /// `F` must match the C function's type, and you must [trust](Context#trust) the scripts:
    /// their constructors run now, if they have not yet.
    pub unsafe fn function<F: FunctionPointer>(&mut self, name: &str) -> Result<F> {
        let address = self.program.look_up(name, true)?;
        // SAFETY: as the caller promises.
        unsafe {
            self.run_constructors();
            Ok(F::from_pointer(os::pointer_to(address)))
        }
    }

    /// A variable that a script defines and that is not `static`. The pointer is good until the
    /// context is dropped. For a thread-local variable it points to the calling thread's copy.
    ///
    /// ```
    /// let mut context = hotc::Context::new();
    /// context.compile_str("volume.c", "float volume = 0.5f;")?;
    /// unsafe {
    ///     let volume = context.variable::<f32>("volume")?;
    ///     assert_eq!(*volume, 0.5);
    /// }
    /// # Ok::<(), hotc::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// You must [trust](Context#trust) the scripts: their constructors run now, if they have not
    /// yet.
    pub unsafe fn variable<T>(&mut self, name: &str) -> Result<*mut T> {
        let address = self.program.look_up(name, false)?;
        // SAFETY: as the caller promises.
        unsafe { self.run_constructors() };
        Ok(os::pointer_to(address).cast())
    }

    /// Runs the constructors that have not run yet, as every look-up does. Their modules'
    /// destructors then run when the context is dropped or the process exits.
    ///
    /// # Safety
    ///
    /// You must [trust](Context#trust) the scripts.
    pub unsafe fn run_constructors(&mut self) {
        // SAFETY: as the caller promises.
        unsafe { self.program.start(None) };
    }

    /// Runs the constructors and then `main`, and returns what `main` returns. The first of
    /// `arguments` is the program's name.
    ///
    /// # Safety
    ///
    /// You must [trust](Context#trust) the scripts. One that calls `exit` ends the process.
    pub unsafe fn run_main(
        &mut self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<i32> {
        let main = self.program.look_up("main", true)?;
        // SAFETY: as the caller promises.
        unsafe { Ok(self.program.start(Some(Arguments::new(arguments))).call(main)) }
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Context").field("options", &self.options).finish_non_exhaustive()
    }
}

fn link_error(message: String) -> Error {
    Error::message(ErrorKind::Link, message)
}
