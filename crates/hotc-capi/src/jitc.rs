//! jitc.h. Code is linked as soon as all that it needs is there.

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{fs, ptr};

use hotc::{Compiled, Context, Error, ErrorKind, Result, Source};

use crate::boundary::{Owned, Text, apply, contained, required};
use crate::report::render;

/// What diagnostics call code that was given no filename.
const NAMELESS: &str = "<memory>";

#[derive(Default)]
pub struct JitcContext {
    inner: Context,
    /// Code that needs a symbol which nothing defines yet, with its name.
    waiting: Vec<(PathBuf, Compiled)>,
    /// The name under which each file was first parsed, by its canonical path.
    names: HashMap<PathBuf, PathBuf>,
    failure: Option<Failure>,
}

#[repr(C)]
pub struct JitcError {
    msg: *const c_char,
    file: *const c_char,
    row: c_int,
    col: c_int,
}

struct Failure {
    error: Error,
    /// The file that the call was about.
    file: Option<PathBuf>,
}

impl JitcContext {
    fn parse(&mut self, source: &Source) -> Result<()> {
        let name = source.name();
        let new = self.inner.compile_unlinked(std::slice::from_ref(source))?;
        let mut waits = false;
        match self.inner.link([new.clone()]) {
            Ok(_) => {}
            Err(error) if is_incomplete(&error) => waits = true,
            Err(error) => return self.reload(source).unwrap_or(Err(error)),
        }
        self.waiting.extend(waits.then(|| (name.to_owned(), new)));
        // If waiting code clashes with the new code, an older version of that goes first.
        while let Some(clash) = self.link_waiting().err().filter(|error| !is_incomplete(error)) {
            let last = self.waiting.len() - 1;
            let older = self.waiting.iter().position(|(other, _)| other == name).unwrap_or(last);
            self.waiting.remove(older);
            if waits && older == last {
                return Err(clash);
            }
        }
        Ok(())
    }

    /// `None` if no code of that name is linked.
    fn reload(&mut self, source: &Source) -> Option<Result<()>> {
        match self.inner.reload_source(source) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            result => Some(result.map(drop)),
        }
    }

    fn link_waiting(&mut self) -> Result<()> {
        if !self.waiting.is_empty() {
            self.inner.link(self.waiting.iter().map(|(_, compiled)| compiled.clone()))?;
            self.waiting.clear();
        }
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<Source> {
        let unreadable = |error| {
            Error::message(ErrorKind::Compile, format!("cannot read '{}': {error}", path.display()))
        };
        let text = fs::read(path).map_err(unreadable)?;
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(Source::text(&*self.names.entry(identity).or_insert_with(|| path.into()), text))
    }
}

/// Whether a link failed only for want of symbols.
fn is_incomplete(error: &Error) -> bool {
    let mut errors = error.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
    errors.all(|diagnostic| diagnostic.message.starts_with("undefined symbol"))
}

/// Runs `work`, and makes its error the current one.
fn attempt<T>(
    context: Option<&mut JitcContext>,
    file: Option<&Path>,
    work: impl FnOnce(&mut JitcContext) -> Result<T>,
) -> Option<T> {
    let context = context?;
    let result = contained(|| work(context));
    result
        .map_err(|error| context.failure = Some(Failure { error, file: file.map(Into::into) }))
        .ok()
}

#[unsafe(no_mangle)]
extern "C" fn jitc_create_context() -> Box<JitcContext> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn jitc_destroy_context(context: Option<Box<JitcContext>>) {
    apply(context, Ok);
}

#[unsafe(no_mangle)]
extern "C" fn jitc_create_header(context: Option<&mut JitcContext>, name: Text, content: Text) {
    attempt(context, None, |context| {
        context.inner.define_header(name.path()?, content.bytes()?);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn jitc_parse(context: Option<&mut JitcContext>, code: Text, filename: Text) -> bool {
    let name = filename.path().unwrap_or(NAMELESS.as_ref());
    attempt(context, Some(name), |context| context.parse(&Source::text(name, code.bytes()?)))
        .is_some()
}

#[unsafe(no_mangle)]
extern "C" fn jitc_parse_file(context: Option<&mut JitcContext>, path: Text) -> bool {
    let parse = |context: &mut JitcContext| {
        let source = context.read(path.path()?)?;
        context.parse(&source)
    };
    attempt(context, path.path().ok(), parse).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn jitc_reload_file(context: Option<&mut JitcContext>, path: Text) -> bool {
    let reload = |context: &mut JitcContext| {
        let source = context.read(path.path()?)?;
        context.reload(&source).unwrap_or_else(|| {
            context.waiting.retain(|(name, _)| name != source.name());
            context.parse(&source)
        })
    };
    attempt(context, path.path().ok(), reload).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jitc_get(context: Option<&mut JitcContext>, name: Text) -> *mut c_void {
    let found = attempt(context, None, |context| {
        let linked = context.link_waiting();
        // SAFETY: the host vouches for the scripts.
        unsafe { context.inner.address(name.str()?) }.map_err(|error| linked.err().unwrap_or(error))
    });
    found.unwrap_or(ptr::null_mut())
}

#[unsafe(no_mangle)]
extern "C" fn jitc_get_error(context: Option<&mut JitcContext>) -> Option<Box<Owned<JitcError>>> {
    let Failure { error, file } = context?.failure.take()?;
    let first = error.diagnostics().iter().find(|diagnostic| diagnostic.is_error())?;
    let (file, row, col) = match (error.kind(), &first.place) {
        (ErrorKind::Compile | ErrorKind::Refused, Some(place)) => {
            let file = Some(&place.file).filter(|file| *file != NAMELESS);
            (file, place.line as c_int, place.column as c_int)
        }
        (ErrorKind::Compile, None) => (file.as_ref(), 0, 0),
        _ => (None, 0, 0),
    };
    Some(Owned::new(|pool| JitcError {
        msg: pool.string(&first.message),
        file: pool.optional_string(file),
        row,
        col,
    }))
}

#[unsafe(no_mangle)]
extern "C" fn jitc_destroy_error(_error: Option<Box<Owned<JitcError>>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn jitc_report_error(context: Option<&mut JitcContext>, stream: *mut libc::FILE) {
    apply(context.filter(|_| !stream.is_null()), |context| {
        let text = render(required(context.failure.take())?.error.diagnostics());
        // SAFETY: the stream is open, as the header asks.
        Ok(unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream) })
    });
}
