//! jitc.h. Code is compiled when it is parsed, and linked when something is first asked of it.

use std::collections::{HashMap, HashSet};
use std::ffi::{c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{fs, ptr};

use hotc::{Compiled, Context, Error, ErrorKind, Result, Source};

use crate::boundary::{Owned, Text, apply, contained, required};
use crate::report::render;

/// How the name starts that stands in for a missing filename.
const NAMELESS: &str = "<memory ";

#[derive(Default)]
pub struct JitcContext {
    inner: Context,
    units: Vec<Unit>,
    /// Code has been parsed since the last try to link it all.
    has_news: bool,
    /// The name under which each file was first parsed, by its canonical path.
    names: HashMap<PathBuf, PathBuf>,
    failure: Option<Failure>,
}

/// The code of one call.
struct Unit {
    name: PathBuf,
    exports: HashSet<String>,
    /// `None` once it is linked.
    waiting: Option<Compiled>,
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
        let new = self.compile(source)?;
        match self.clash(&new, None) {
            None => self.units.push(new),
            Some((index, symbol)) => {
                let old = &self.units[index];
                let is_successor = match is_nameless(&new.name) {
                    true => is_nameless(&old.name) && old.exports.is_subset(&new.exports),
                    false => self.latest(&new.name) == Some(index),
                };
                return if is_successor {
                    self.replace(index, source)
                } else {
                    Err(duplicate(symbol))
                };
            }
        }
        Ok(())
    }

    fn compile(&mut self, source: &Source) -> Result<Unit> {
        let compiled = self.inner.compile_unlinked(std::slice::from_ref(source))?;
        self.has_news = true;
        let exports = compiled.exports().map(str::to_owned).collect();
        Ok(Unit { name: source.name().into(), exports, waiting: Some(compiled) })
    }

    /// A unit other than `except` that defines one of the same names, and that name.
    fn clash<'a>(&self, new: &'a Unit, except: Option<usize>) -> Option<(usize, &'a str)> {
        let mut others = self.units.iter().enumerate().filter(|&(index, _)| Some(index) != except);
        others.find_map(|(index, old)| {
            Some((index, &new.exports.iter().filter(|name| old.exports.contains(*name)).min()?[..]))
        })
    }

    fn latest(&self, name: &Path) -> Option<usize> {
        self.units.iter().rposition(|unit| unit.name == name)
    }

    fn replace(&mut self, index: usize, source: &Source) -> Result<()> {
        self.link_all();
        let source = source.renamed(&self.units[index].name);
        let mut new = self.compile(&source)?;
        if let Some((_, symbol)) = self.clash(&new, Some(index)) {
            return Err(duplicate(symbol));
        }
        if self.units[index].waiting.is_none() {
            let imports = new.waiting.iter().flat_map(Compiled::imports);
            self.link_for(imports.map(str::to_owned).collect())?;
            self.inner.reload_source(&source)?;
            new.waiting = None;
        }
        self.units[index] = new;
        Ok(())
    }

    /// Links all that waits, unless some of it is incomplete.
    fn link_all(&mut self) {
        if std::mem::take(&mut self.has_news) {
            self.link(&Vec::from_iter(0..self.units.len())).ok();
        }
    }

    /// Links the units that define these names, and those that they need.
    fn link_for(&mut self, mut wanted: Vec<String>) -> Result<()> {
        let mut chosen = Vec::new();
        while let Some(name) = wanted.pop() {
            let index = self.units.iter().position(|unit| unit.exports.contains(&name));
            if let Some(index) = index.filter(|index| !chosen.contains(index)) {
                let imports = self.units[index].waiting.iter().flat_map(Compiled::imports);
                wanted.extend(imports.map(str::to_owned));
                chosen.push(index);
            }
        }
        chosen.sort_unstable();
        self.link(&chosen)
    }

    fn link(&mut self, chosen: &[usize]) -> Result<()> {
        let waiting: Vec<_> =
            chosen.iter().filter_map(|&at| self.units[at].waiting.clone()).collect();
        if !waiting.is_empty() {
            self.inner.link(waiting)?;
            chosen.iter().for_each(|&at| self.units[at].waiting = None);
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

fn is_nameless(name: &Path) -> bool {
    name.as_os_str().as_encoded_bytes().starts_with(NAMELESS.as_bytes())
}

fn duplicate(symbol: &str) -> Error {
    Error::message(ErrorKind::Link, format!("duplicate definition of '{symbol}'"))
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
    let parse = |context: &mut JitcContext| {
        let stand_in = format!("{NAMELESS}{}>", context.units.len() + 1);
        context.parse(&Source::text(filename.path().unwrap_or(stand_in.as_ref()), code.bytes()?))
    };
    attempt(context, filename.path().ok(), parse).is_some()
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
        match context.latest(source.name()) {
            Some(index) => context.replace(index, &source),
            None => context.parse(&source),
        }
    };
    attempt(context, path.path().ok(), reload).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jitc_get(context: Option<&mut JitcContext>, name: Text) -> *mut c_void {
    let found = attempt(context, None, |context| {
        context.link_all();
        context.link_for(vec![name.str()?.to_owned()])?;
        // SAFETY: the host vouches for the scripts.
        unsafe { context.inner.address(name.str()?) }
    });
    found.unwrap_or(ptr::null_mut())
}

#[unsafe(no_mangle)]
extern "C" fn jitc_get_error(context: Option<&mut JitcContext>) -> Option<Box<Owned<JitcError>>> {
    let Failure { error, file } = context?.failure.take()?;
    let first = error.diagnostics().iter().find(|diagnostic| diagnostic.is_error())?;
    let (file, row, col) = match (error.kind(), &first.place) {
        (ErrorKind::Compile | ErrorKind::Refused, Some(place)) => {
            let file = Some(&place.file).filter(|file| !is_nameless(file));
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
