//! The context: one program in memory, and the host's way to build, call and reload it.

use std::ffi::{OsStr, c_void};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hotc_ir::{Definition, Linkage, Symbol};

use crate::compile::{self, FileSystem, Object, Origin, Readings};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::host_files::HostFiles;
use crate::link::Program;
use crate::os::{self, LibraryFiles};
use crate::reload::Ledger;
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
    pub(crate) ledger: Ledger,
    /// What the last sources read, if they did not join the program.
    pub(crate) rejected: Readings,
    /// What stands in for unloaded modules, once there are any.
    pub(crate) empty: Option<Object>,
    /// That of the sources that were compiled last.
    origin: Option<Arc<Origin>>,
}

/// Sources that are [compiled](Context::compile_unlinked), and not yet [linked](Context::link).
#[derive(Clone)]
pub struct Compiled {
    objects: Vec<Object>,
    warnings: Vec<Diagnostic>,
    /// Stands for the context, if that is reloadable.
    owner: Option<Arc<HostFiles>>,
}

impl Compiled {
    /// The external names that it defines, apart from weak ones.
    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.names(|symbol| {
            symbol.definition != Definition::Import && symbol.linkage == Linkage::Global
        })
    }

    /// The external names that it uses and does not define.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.names(|symbol| symbol.definition == Definition::Import)
    }

    fn names(&self, is_wanted: fn(&Symbol) -> bool) -> impl Iterator<Item = &str> {
        self.objects.iter().flat_map(move |Object { module, .. }| {
            let symbols = module.symbols.entries().filter(move |(_, symbol)| is_wanted(symbol));
            symbols.map(|(id, _)| module.name(id))
        })
    }

    /// Hands over the compiler's warnings, which linking would otherwise return.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Compiled").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

impl Context {
    /// An empty context with the default [`Options`].
    pub fn new() -> Self {
        Self::with_options(Options::new())
    }

    /// An empty context.
    pub fn with_options(mut options: Options) -> Self {
        // Its virtual headers are its own, even if the options were cloned.
        Arc::make_mut(&mut options.files);
        let mut program = Program::new(&options);
        program.imports.libraries.sees_process = options.sees_process;
        Self {
            program,
            ledger: Ledger::default(),
            rejected: Readings::new(),
            empty: None,
            origin: None,
            options,
        }
    }

    /// Changes the options for what is compiled and added from now on. Virtual headers stay.
    ///
    /// # Errors
    ///
    /// If the old or the new options are reloadable, since a reload compiles earlier sources again.
    pub fn set_options(&mut self, mut options: Options) -> Result<()> {
        if self.options.front.is_reloadable || options.front.is_reloadable {
            return Err(Error::message(ErrorKind::Usage, "a reloadable context keeps its options"));
        }
        Arc::make_mut(&mut options.files).copy_headers(&self.options.files);
        self.program.imports.libraries.sees_process = options.sees_process;
        self.options = options;
        Ok(())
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

    /// Asks `resolver` for each external name that no script or object file defines and that the
    /// host has not defined by name. `None` leaves it to the libraries and the process. It is
    /// called while sources are linked, by a reload too, and replaces any earlier one.
    ///
    /// ```
    /// extern "C" fn zero() -> i32 {
    ///     0
    /// }
    ///
    /// let mut context = hotc::Context::new();
    /// context.set_resolver(|name| name.starts_with("gl").then_some(zero as *mut _));
    /// context.compile_str("draw.c", "int glGetError(void); int ok(void) { return !glGetError(); }")?;
    /// let ok: extern "C" fn() -> i32 = unsafe { context.function("ok")? };
    /// assert_eq!(ok(), 1);
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn set_resolver(
        &mut self,
        resolver: impl Fn(&str) -> Option<*mut c_void> + Send + Sync + 'static,
    ) {
        self.program.imports.resolver = Some(Box::new(resolver));
    }

    /// Lets scripts include `text` as `<name>` or `"name"`, before any file of that name. Defining
    /// it again is an edit, which the next [reload](Context::reload) takes up.
    ///
    /// ```
    /// let mut context = hotc::Context::new();
    /// context.define_header("game/rules.h", "enum { LIVES = 3 };");
    /// context.compile_str("player.c", "#include <game/rules.h>\nint lives = LIVES;")?;
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn define_header(&mut self, name: impl AsRef<Path>, text: impl Into<Vec<u8>>) {
        self.options.files.define_header(name.as_ref(), text.into());
    }

    /// Makes a library's symbols visible, as `-lNAME` does: `libNAME.so`, or else `libNAME.a`. The
    /// C library, with its maths and threads, and all that the host process exports need no such
    /// call.
    ///
    /// # Safety
    ///
    /// A shared library's initializers run now, and its finalizers when the context is dropped.
    /// Other native code is [trusted](Context#trust) as a script is.
    pub unsafe fn add_library(&mut self, name: &str) -> Result<()> {
        let files = LibraryFiles::named(name, &self.options.library_paths).map_err(link_error)?;
        // SAFETY: as the caller promises.
        catch_panic(|| unsafe { self.program.imports.add(files) })
    }

    /// Like [`Context::add_library`], given the path of a shared library, an archive or an object
    /// file. An object file joins the next sources that are compiled, if any, and they may refer to
    /// one another. If it cannot be linked, that call fails and drops it. An archive gives up a
    /// member whenever something needs it.
    ///
    /// # Safety
    ///
    /// The same.
    pub unsafe fn add_library_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let files = LibraryFiles::at(path.as_ref(), &self.options.library_paths);
        // SAFETY: as the caller promises.
        catch_panic(|| unsafe { self.program.imports.add(files.map_err(link_error)?) })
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
        let compiled = self.compile_unlinked(sources)?;
        self.link([compiled])
    }

    /// The first half of [`Context::compile`], for a host that gets its sources one by one and
    /// wants to hear of mistakes at once, though each may need symbols that come later.
    ///
    /// ```
    /// use hotc::{Context, Source};
    ///
    /// let mut context = Context::new();
    /// let user = context.compile_unlinked(&[Source::text("a.c", "extern int b; int *a = &b;")])?;
    /// let definer = context.compile_unlinked(&[Source::text("b.c", "int b;")])?;
    /// context.link([user, definer])?;
    /// # Ok::<(), hotc::Error>(())
    /// ```
    pub fn compile_unlinked(&mut self, sources: &[Source]) -> Result<Compiled> {
        catch_panic(|| {
            let options = &self.options;
            let origin =
                options.front.is_reloadable.then(|| Origin::current(&mut self.origin, options));
            let files = || origin.clone().map_or_else(|| FileSystem::new(options), Into::into);
            let jobs: Vec<_> = sources.iter().map(|source| (source, files())).collect();
            let compiled = compile::compile_all(options, &jobs);
            self.rejected = jobs.iter().flat_map(|(_, files)| files.readings()).collect();
            let (objects, warnings) = compiled?;
            Ok(Compiled { objects, warnings, owner: self.owner() })
        })
    }

    /// The second half of [`Context::compile`], which returns the warnings of the first. A context
    /// that is not reloadable also takes what another such context has compiled.
    pub fn link(&mut self, all: impl IntoIterator<Item = Compiled>) -> Result<Vec<Diagnostic>> {
        let (mut objects, mut warnings) = (Vec::new(), Vec::new());
        for compiled in all {
            if compiled.owner.as_ref().map(Arc::as_ptr) != self.owner().as_ref().map(Arc::as_ptr) {
                let message = "reloadable code belongs to the context that compiled it";
                return Err(link_error(message.to_owned()));
            }
            objects.extend(compiled.objects);
            warnings.extend(compiled.warnings);
        }
        catch_panic(|| self.ledger.link(&mut self.program, objects))
            .map_err(|error| error.after(&warnings))?;
        self.rejected.clear();
        Ok(warnings)
    }

    fn owner(&self) -> Option<Arc<HostFiles>> {
        self.options.front.is_reloadable.then(|| self.options.files.clone())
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
    /// `F` is [checked](ErrorKind::Mismatch) against the C type: the number of parameters, and each
    /// number and pointer with its size, sign and target. Other types go by size and alignment.
    ///
    /// ```
    /// let mut context = hotc::Context::new();
    /// context.compile_str("half.c", "float half(float x) { return x / 2; }")?;
    /// let wrong = unsafe { context.function::<extern "C" fn(f64) -> f64>("half") };
    /// assert_eq!(wrong.unwrap_err().kind(), hotc::ErrorKind::Mismatch);
    /// # Ok::<(), hotc::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// The structs in `F` must have the members of the C ones, and you must
    /// [trust](Context#trust) the scripts: their constructors run now, if they have not yet.
    pub unsafe fn function<F: FunctionPointer>(&mut self, name: &str) -> Result<F> {
        self.program.check_function::<F>(name)?;
        // SAFETY: as the caller promises.
        unsafe { self.function_unchecked(name) }
    }

    /// Like [`Context::function`], whatever the C type is.
    ///
    /// # Safety
    ///
    /// The same, and the function must be called as its C type demands.
    pub unsafe fn function_unchecked<F: FunctionPointer>(&mut self, name: &str) -> Result<F> {
        let address = self.program.look_up(name, true)?;
        // SAFETY: as the caller promises.
        unsafe {
            self.run_constructors();
            Ok(F::from_pointer(os::pointer_to(address)))
        }
    }

    /// A variable that a script defines and that is not `static`. The pointer is good until the
    /// context is dropped or a reload [moves](crate::Reload::moved) the variable. For a thread-local
    /// variable it points to the calling thread's copy.
    ///
    /// `T` is checked as a [function](Context::function)'s parameter is. It may also be an array's
    /// element, or `c_void` for any type.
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
        self.program.check_variable::<T>(name)?;
        let address = self.program.look_up(name, false)?;
        // SAFETY: as the caller promises.
        unsafe { self.run_constructors() };
        Ok(os::pointer_to(address).cast())
    }

    /// The address of a [function](Context::function) or a [variable](Context::variable), whichever
    /// `name` is, with nothing known of its type.
    ///
    /// # Safety
    ///
    /// You must [trust](Context#trust) the scripts: their constructors run now, if they have not
    /// yet.
    pub unsafe fn address(&mut self, name: &str) -> Result<*mut c_void> {
        let address = self.program.look_up_any(name)?;
        // SAFETY: as the caller promises.
        unsafe { self.run_constructors() };
        Ok(os::pointer_to(address))
    }

    /// The names that scripts define and that are not `static`, in no order.
    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.program.globals.keys().map(|name| &name[..])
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
        // SAFETY: as the caller promises.
        Ok(unsafe { self.main(arguments) }?.run())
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
