//! The watcher, and the ways in which files are saved.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::Duration;

use hotc::{Context, Error, ErrorKind, Options, Reload, Watcher};

use super::{Folder, assert_error, call};

const PATIENCE: Duration = Duration::from_secs(60);
/// Several times what the watcher waits for a burst to end.
const A_WHILE: Duration = Duration::from_millis(100);

struct Watched {
    folder: Folder,
    context: Context,
    watcher: Watcher,
}

fn returning(value: &str) -> String {
    format!("int run(void) {{ return {value}; }}\n")
}

impl Watched {
    fn new() -> Self {
        let folder = Folder::new();
        folder.write("main.c", &returning("0"));
        Self::in_folder(folder)
    }

    fn in_folder(folder: Folder) -> Self {
        let mut context = Context::new();
        context.compile_file(folder.0.path().join("main.c")).unwrap();
        Self { watcher: Watcher::new(&context).unwrap(), folder, context }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.0.path().join(name)
    }

    fn next(&mut self) -> Result<Reload, Error> {
        self.watcher.wait(&mut self.context, PATIENCE).expect("the save was not noticed")
    }

    /// On a busy machine, steps of a save may be seen by themselves.
    #[track_caller]
    fn await_value(&mut self, value: i32) {
        while self.next().is_err() || call(&mut self.context, "run") != value {}
    }

    #[track_caller]
    fn assert_quiet(&mut self) {
        assert_eq!(self.watcher.wait(&mut self.context, A_WHILE), None);
    }
}

#[test]
fn nothing_changes_until_the_host_polls() {
    let mut it = Watched::new();
    it.folder.write("unrelated.c", "");
    it.assert_quiet();
    it.folder.write("main.c", &returning("1"));
    while call(&mut it.context, "run") == 0 {
        if let Some(result) = it.watcher.poll(&mut it.context) {
            assert_eq!(result.unwrap().sources, [it.path("main.c")]);
            assert_eq!(call(&mut it.context, "run"), 1);
            return it.assert_quiet();
        }
        std::thread::yield_now();
    }
    panic!("the code changed outside a poll");
}

#[test]
fn saves_by_rename_and_bursts() {
    let mut it = Watched::new();
    for value in 1..4 {
        let temporary = it.folder.write("main.c.tmp", &returning(&value.to_string()));
        fs::rename(temporary, it.path("main.c")).unwrap();
        it.await_value(value);
    }
    (4..=50).for_each(|value| _ = it.folder.write("main.c", &returning(&value.to_string())));
    it.await_value(50);
}

#[test]
fn a_half_written_file_is_left_alone() {
    let mut it = Watched::new();
    it.assert_quiet();
    let mut file = File::create(it.path("main.c")).unwrap();
    file.write_all(b"int valid_by_itself;\n").unwrap();
    it.assert_quiet();
    file.write_all(returning("1").as_bytes()).unwrap();
    drop(file);
    it.await_value(1);
}

#[test]
fn a_file_may_vanish_for_a_moment() {
    let mut it = Watched::new();
    it.assert_quiet();
    fs::rename(it.path("main.c"), it.path("main.c~")).unwrap();
    it.assert_quiet();
    it.folder.write("main.c", &returning("1"));
    it.await_value(1);

    fs::remove_file(it.path("main.c")).unwrap();
    assert_error(it.next(), ErrorKind::Compile, &["cannot read", "main.c"]);
    it.folder.write("main.c", &returning("2"));
    it.await_value(2);
}

#[test]
fn it_follows_the_headers_even_of_a_failed_compilation() {
    let mut it = Watched::new();
    it.folder.write("main.c", &format!("#include \"deep/er/value.h\"\n{}", returning("VALUE")));
    assert_error(it.next(), ErrorKind::Compile, &["file not found"]);
    it.folder.write("deep/er/value.h", "#error not yet");
    while !it.next().unwrap_err().to_string().contains("not yet") {}
    it.folder.write("deep/er/value.h", "#define VALUE 1");
    it.await_value(1);

    it.folder.write("next/er/value.h", "#define VALUE 2");
    fs::rename(it.path("deep"), it.path("old")).unwrap();
    fs::rename(it.path("next"), it.path("deep")).unwrap();
    it.await_value(2);
    it.folder.write("deep/er/value.h", "#define VALUE 3");
    it.await_value(3);

    it.folder.write("main.c", &returning("4"));
    it.await_value(4);
    it.assert_quiet();
    it.folder.write("deep/er/value.h", "no longer read");
    it.assert_quiet();
}

#[test]
fn it_follows_links() {
    let folder = Folder::new();
    let link = |target: &str, name: &str, folder: &Folder| {
        let temporary = folder.0.path().join("new link");
        symlink(target, &temporary).unwrap();
        fs::rename(temporary, folder.0.path().join(name)).unwrap();
    };
    folder.write("v1/real.c", &returning("0"));
    folder.write("v2/real.c", &returning("2"));
    link("v1", "current", &folder);
    link("v2/../current/real.c", "main.c", &folder);
    let mut it = Watched::in_folder(folder);
    it.folder.write("v1/real.c", &returning("1"));
    it.await_value(1);
    link("v2", "current", &it.folder);
    it.await_value(2);
    it.folder.write("v2/real.c", &returning("3"));
    it.await_value(3);
    link("main.c", "main.c", &it.folder);
    assert_error(it.next(), ErrorKind::Compile, &["cannot read"]);
}

#[test]
fn it_follows_the_context() {
    let mut it = Watched::new();
    it.context.compile_file(it.folder.write("more.c", "int more(void) { return 1; }")).unwrap();
    it.folder.write("more.c", "int more(void) { return 2; }");
    it.next().unwrap();
    assert_eq!(call(&mut it.context, "more"), 2);

    it.folder.write("main.c", &returning("1"));
    it.context.reload().unwrap();
    it.folder.write("main.c", &returning("2"));
    it.await_value(2);
}

#[test]
fn an_error_is_reported_once_for_each_save() {
    let mut it = Watched::new();
    let declared = |value| format!("int missing(void);\n{}", returning(value));
    it.folder.write("main.c", &declared("1"));
    it.await_value(1);
    for is_repeat in [false, true] {
        it.folder.write("main.c", &declared("missing()"));
        assert_error(it.next(), ErrorKind::Link, &["undefined symbol 'missing'"]);
        assert_eq!(it.watcher.is_repeat(), is_repeat);
        it.assert_quiet();
    }
    it.watcher.retry();
    assert!(it.next().is_err() && !it.watcher.is_repeat());
    it.folder.write("main.c", &declared("1"));
    assert!(it.next().unwrap().is_empty());
}

#[test]
fn it_tells_when_to_try_a_first_compilation_again() {
    let (folder, mut context) = (Folder::new(), Context::new());
    let path = folder.write("main.c", "#include \"value.h\"");
    context.compile_file(&path).unwrap_err();
    folder.write("value.h", "int value;");
    let report = Watcher::new(&context).unwrap().wait(&mut context, PATIENCE).unwrap().unwrap();
    assert!(report.is_empty());

    let fixed = Context::with_options(Options::new().reloadable(false).clone());
    assert_error(Watcher::new(&fixed), ErrorKind::Refused, &["not reloadable"]);
}
