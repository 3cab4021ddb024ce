//! The library, tested through its public interface.

mod context;
mod guards;
mod host;
mod incremental;
mod inlined;
mod link;
#[cfg(feature = "objects")]
mod native;
mod process;
mod reflect;
mod reload;
mod running;
mod unload;
#[cfg(feature = "watch")]
mod watch;

use std::fs;
use std::path::PathBuf;

use hotc::{Context, Error, ErrorKind, Source};

type Call = extern "C" fn() -> i32;

/// The name under which [`script`] compiles its text.
const NAME: &str = "script.c";

fn script(text: &str) -> Context {
    let mut context = Context::new();
    context.compile_str(NAME, text).unwrap();
    context
}

/// Sources named 0.c, 1.c and so on.
fn sources(texts: &[&str]) -> Vec<Source> {
    (0..).zip(texts).map(|(number, text)| Source::text(format!("{number}.c"), *text)).collect()
}

fn function(context: &mut Context, name: &str) -> Call {
    // SAFETY: the tests ask only for functions of this type.
    unsafe { context.function(name) }.unwrap()
}

fn call(context: &mut Context, name: &str) -> i32 {
    function(context, name)()
}

#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, parts: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in:\n{error}");
    }
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }
}
