//! libtcc.h. Each source is compiled when it is added, and all are linked by `tcc_relocate`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString, c_char, c_int, c_void};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use hotc::{Compiled, Context, Diagnostic, Options, Result, Severity, Source};

use crate::boundary::{Text, User, apply, arguments, contained, misuse, terminated};
use crate::options::words;

pub struct TccState {
    context: Context,
    options: Options,
    unlinked: Vec<Compiled>,
    /// These are looked for when the state is linked, so that `-L` may come after `-l`.
    libraries: Vec<String>,
    symbols: BTreeMap<String, *mut c_void>,
    on_error: Option<TccErrorFunc>,
    opaque: User,
    /// A link has failed, or a flag was not understood, which 0.9.27 has no way to tell the host.
    is_broken: bool,
    /// The host thinks that the code is in its own memory, and may call it after `tcc_delete`.
    outlives_deletion: bool,
}

pub type TccErrorFunc = extern "C" fn(User, *const c_char);
type Visitor = extern "C" fn(User, *const c_char, *const c_void);

/// tcc's small header for the C library.
const TCCLIB_H: &str = "#include <stdarg.h>\n#include <stddef.h>\n#include <stdio.h>
#include <stdlib.h>\n#include <string.h>\n#if __has_include(<dlfcn.h>)\n#include <dlfcn.h>\n#endif\n";

const OUTPUT_MEMORY: c_int = 1;
const RELOCATE_AUTO: usize = 1;
/// What a host is told to set aside for the code.
const RELOCATE_SIZE: c_int = 4096;

/// tcc's flags that cannot change what a correct program means, and the starts of more.
const IGNORED: [&str; 7] =
    ["-fno-builtin", "-nostdlib", "-rdynamic", "-static", "-s", "-xc", "-fdollars-in-identifiers"];
const IGNORED_STARTS: [&str; 6] = ["-O", "-g", "-b", "-B", "-v", "-Wl,"];

impl TccState {
    fn say(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let place = diagnostic.place.as_ref();
            let place =
                place.map_or("tcc".into(), |it| format!("{}:{}", it.file.display(), it.line));
            let level = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
            let line = format!("{place}: {level}: {}", diagnostic.message);
            match self.on_error {
                Some(function) => function(self.opaque, terminated(line).as_ptr().cast()),
                None => _ = writeln!(io::stderr(), "{line}"),
            }
        }
    }

    fn configure<T>(&mut self, change: impl FnOnce(&mut Options) -> Result<T>) -> Result<()> {
        change(&mut self.options)?;
        self.context.set_options(self.options.clone())
    }

    fn set_flags(&mut self, flags: Text) -> Result<()> {
        let unwrapped = |word: OsString| match word.as_bytes().strip_prefix(b"-Wp,") {
            Some(flag) => OsStr::from_bytes(flag).into(),
            None => word,
        };
        let mut words = words(flags)?.map(unwrapped);
        while let Some(flag) = words.next() {
            let text = flag.to_string_lossy();
            let is_ignored = IGNORED.contains(&&*text)
                || IGNORED_STARTS.iter().any(|start| text.starts_with(start));
            match (self.options.flag(&flag, &mut words), text.strip_prefix("-l")) {
                (Ok(true), _) => {}
                _ if text == "-B" || text == "-x" => _ = words.next(),
                // The count after `-bt`.
                _ if is_ignored || text.parse::<u32>().is_ok() => {}
                (Err(error), _) => return Err(error),
                (_, Some("")) => {
                    self.libraries.extend(words.next().map(|it| it.display().to_string()))
                }
                (_, Some(name)) => self.libraries.push(name.to_owned()),
                (_, None) => return Err(misuse(format!("unknown flag '{text}'"))),
            }
        }
        self.configure(|_| Ok(()))
    }

    fn compile(&mut self, source: Source) -> Result<()> {
        let mut compiled = self.context.compile_unlinked(&[source])?;
        self.say(&compiled.take_warnings());
        self.unlinked.push(compiled);
        Ok(())
    }

    /// # Safety
    ///
    /// The initializers of libraries run.
    unsafe fn link(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_broken, true) {
            return Err(misuse("cannot link after an earlier error"));
        }
        for name in std::mem::take(&mut self.libraries) {
            // SAFETY: as the caller promises.
            unsafe { self.context.add_library(&name) }?;
        }
        self.context.link(self.unlinked.drain(..))?;
        self.is_broken = false;
        Ok(())
    }

    /// # Safety
    ///
    /// The scripts' constructors run.
    unsafe fn find(&mut self, name: &str) -> Option<*mut c_void> {
        // SAFETY: as the caller promises.
        unsafe { self.context.address(name) }.ok().or_else(|| self.symbols.get(name).copied())
    }
}

/// Runs `work`, and passes its errors to the error function.
fn attempt<T>(
    state: Option<&mut TccState>,
    work: impl FnOnce(&mut TccState) -> Result<T>,
) -> Option<T> {
    let state = state?;
    contained(|| work(state)).inspect_err(|error| state.say(error.diagnostics())).ok()
}

fn status(state: Option<&mut TccState>, work: impl FnOnce(&mut TccState) -> Result<()>) -> c_int {
    attempt(state, work).map_or(-1, |()| 0)
}

fn configure(
    state: Option<&mut TccState>,
    change: impl FnOnce(&mut Options) -> Result<&mut Options>,
) -> c_int {
    status(state, |state| state.configure(|options| change(options).map(drop)))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_new() -> Box<TccState> {
    let mut options = Options::new();
    options.reloadable(false).permissive(true);
    // tcc embeds a member that has a struct type and no name, so ignoring it would change layouts.
    options.warning("missing-declarations", hotc::WarningLevel::Error);
    let mut context = Context::with_options(options.clone());
    context.define_header("tcclib.h", TCCLIB_H);
    Box::new(TccState {
        context,
        options,
        unlinked: Vec::new(),
        libraries: Vec::new(),
        symbols: BTreeMap::new(),
        on_error: None,
        opaque: User::NULL,
        is_broken: false,
        outlives_deletion: false,
    })
}

#[unsafe(no_mangle)]
extern "C" fn tcc_delete(state: Option<Box<TccState>>) {
    apply(state, |state| Ok(state.outlives_deletion.then(|| std::mem::forget(state.context))));
}

#[unsafe(no_mangle)]
extern "C" fn tcc_set_error_func(
    state: Option<&mut TccState>,
    opaque: User,
    function: Option<TccErrorFunc>,
) {
    if let Some(state) = state {
        (state.opaque, state.on_error) = (opaque, function);
    }
}

#[unsafe(no_mangle)]
extern "C" fn tcc_get_error_func(state: Option<&mut TccState>) -> Option<TccErrorFunc> {
    state?.on_error
}

#[unsafe(no_mangle)]
extern "C" fn tcc_get_error_opaque(state: Option<&mut TccState>) -> User {
    state.map_or(User::NULL, |state| state.opaque)
}

#[unsafe(no_mangle)]
extern "C" fn tcc_set_lib_path(_state: Option<&mut TccState>, _path: Text) {}

#[unsafe(no_mangle)]
extern "C" fn tcc_set_options(state: Option<&mut TccState>, flags: Text) -> c_int {
    status(state, |state| state.set_flags(flags).inspect_err(|_| state.is_broken = true))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_set_output_type(state: Option<&mut TccState>, kind: c_int) -> c_int {
    match kind {
        OUTPUT_MEMORY => 0,
        _ => status(state, |_| Err(misuse("hotc supports only TCC_OUTPUT_MEMORY"))),
    }
}

#[unsafe(no_mangle)]
extern "C" fn tcc_output_file(state: Option<&mut TccState>, _path: Text) -> c_int {
    status(state, |_| Err(misuse("hotc compiles only into memory")))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_add_include_path(state: Option<&mut TccState>, folder: Text) -> c_int {
    configure(state, |options| Ok(options.include_path(folder.path()?)))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_add_sysinclude_path(state: Option<&mut TccState>, folder: Text) -> c_int {
    configure(state, |options| Ok(options.system_include_path(folder.path()?)))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_add_library_path(state: Option<&mut TccState>, folder: Text) -> c_int {
    configure(state, |options| Ok(options.library_path(folder.path()?)))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_define_symbol(state: Option<&mut TccState>, name: Text, value: Text) {
    configure(state, |options| {
        let name = name.str()?;
        let (name, default) = name.split_once('=').unwrap_or((name, "1"));
        Ok(options.define(name, &value.optional().map_or(default.into(), String::from_utf8_lossy)))
    });
}

#[unsafe(no_mangle)]
extern "C" fn tcc_undefine_symbol(state: Option<&mut TccState>, name: Text) {
    configure(state, |options| Ok(options.undefine(name.str()?)));
}

#[unsafe(no_mangle)]
extern "C" fn tcc_compile_string(state: Option<&mut TccState>, text: Text) -> c_int {
    status(state, |state| state.compile(Source::text("<string>", text.bytes()?)))
}

#[unsafe(no_mangle)]
extern "C" fn tcc_compile_string_file(
    state: Option<&mut TccState>,
    text: Text,
    name: Text,
) -> c_int {
    status(state, |state| state.compile(Source::text(name.path()?, text.bytes()?)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tcc_add_file(state: Option<&mut TccState>, path: Text) -> c_int {
    status(state, |state| match path.path()?.extension().map(OsStr::as_bytes) {
        None | Some(b"c" | b"h" | b"i") => state.compile(Source::file(path.path()?)),
        // SAFETY: the host vouches for the library.
        _ => unsafe { state.context.add_library_file(path.path()?) },
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tcc_add_library(state: Option<&mut TccState>, name: Text) -> c_int {
    // SAFETY: the host vouches for the library.
    status(state, |state| unsafe { state.context.add_library(name.str()?) })
}

#[unsafe(no_mangle)]
extern "C" fn tcc_add_symbol(
    state: Option<&mut TccState>,
    name: Text,
    address: *const c_void,
) -> c_int {
    status(state, |state| {
        state.context.define_variable(name.str()?, address.cast_mut());
        state.symbols.insert(name.str()?.to_owned(), address.cast_mut());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tcc_relocate(state: Option<&mut TccState>, memory: *mut c_void) -> c_int {
    let size = attempt(state, |state| {
        // SAFETY: the host vouches for the libraries.
        unsafe { state.link() }?;
        state.outlives_deletion |= memory.addr() > RELOCATE_AUTO;
        Ok(if memory.is_null() { RELOCATE_SIZE } else { 0 })
    });
    size.unwrap_or(-1)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tcc_run(state: *mut TccState, argc: c_int, argv: *mut *mut c_char) -> c_int {
    // SAFETY: the pointers are as the header asks, and the host vouches for the scripts.
    let main = unsafe {
        attempt(state.as_mut(), |state| {
            state.link()?;
            state.context.main(arguments(argc, argv)?)
        })
    };
    main.map_or(-1, hotc::Main::run)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tcc_get_symbol(state: Option<&mut TccState>, name: Text) -> *mut c_void {
    // SAFETY: the host vouches for the scripts.
    attempt(state, |state| Ok(unsafe { state.find(name.str()?) }))
        .flatten()
        .unwrap_or(ptr::null_mut())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tcc_list_symbols(state: *mut TccState, user: User, visit: Option<Visitor>) {
    let list = |state: &mut TccState| {
        let names = state.context.exports().map(str::to_owned).chain(state.symbols.keys().cloned());
        let names: Vec<_> = names.collect();
        // SAFETY: the host vouches for the scripts.
        let found =
            names.into_iter().filter_map(|name| Some((unsafe { state.find(&name) }?, name)));
        Ok(found.map(|(address, name)| (terminated(name), address)).collect::<BTreeMap<_, _>>())
    };
    let Some(visit) = visit else { return };
    // SAFETY: the state is as the header asks. It is not borrowed while the host has control.
    for (name, address) in attempt(unsafe { state.as_mut() }, list).unwrap_or_default() {
        visit(user, name.as_ptr().cast(), address);
    }
}
