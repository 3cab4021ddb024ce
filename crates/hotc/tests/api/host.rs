//! What the host supplies: files, headers and symbols. And its ways to stop a compilation.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use hotc::{Cancellation, Options};

use super::*;

/// Files in memory, which a test can edit.
#[derive(Clone, Default)]
struct Pack(Arc<Mutex<HashMap<PathBuf, String>>>);

impl Pack {
    fn write(&self, name: &str, text: &str) {
        self.0.lock().unwrap().insert(name.into(), text.into());
    }

    fn context(&self, options: &mut Options) -> Context {
        let files = self.0.clone();
        options.file_provider(move |path| match files.lock().unwrap().get(path) {
            Some(text) => Ok(text.clone().into()),
            None if path.ends_with("locked.h") => Err(io::Error::other("the pack is locked")),
            None => Err(io::ErrorKind::NotFound.into()),
        });
        Context::with_options(options.clone())
    }
}

extern "C" fn seven() -> i32 {
    7
}

#[test]
fn a_provider_gives_sources_headers_and_resources() {
    let pack = Pack::default();
    pack.write("common/sub/once.h", "#pragma once\nint base = 30;");
    pack.write("mods/data.bin", "\x02");
    let text = "#include <stdlib.h>\n#include <sub/once.h>\n#include \"../common/./sub/once.h\"
        int f(void) { return abs(-10) + base +\n#embed \"data.bin\"\n; }";
    pack.write("mods/a.c", text);
    for is_reloadable in [false, true] {
        let mut context =
            pack.context(Options::new().include_path("common").reloadable(is_reloadable));
        context.compile_file("mods/a.c").unwrap();
        assert_eq!(call(&mut context, "f"), 42);
    }
}

#[test]
fn a_provider_hides_the_disk_and_its_failures_are_reported() {
    let folder = Folder::new();
    let mut context = Pack::default().context(&mut Options::new());
    let result = context.compile_file(folder.write("a.c", "int a;"));
    assert_error(result, ErrorKind::Compile, &["cannot read", "a.c"]);
    let result = context.compile_str(NAME, "#include \"locked.h\"");
    assert_error(result, ErrorKind::Compile, &["the pack is locked", "script.c:1"]);
}

#[test]
fn a_reload_asks_the_provider_again() {
    let pack = Pack::default();
    pack.write("step.h", "#define STEP 1");
    let text = "#include \"step.h\"\nint n; int f(void) { return n += STEP; }";
    pack.write("a.c", text);
    let mut context = pack.context(&mut Options::new());
    context.compile_file("a.c").unwrap();
    let f = function(&mut context, "f");
    assert!(f() == 1 && context.reload().unwrap().is_empty());
    pack.write("step.h", "#define STEP 10");
    context.reload().unwrap();
    assert_eq!(f(), 11);
    pack.write("a.c", &text.replace("+=", "*="));
    context.reload().unwrap();
    assert_eq!(f(), 110);
}

#[test]
fn a_virtual_header_goes_before_files_and_is_reloaded() {
    let folder = Folder::new();
    folder.write("step.h", "#define STEP 1");
    let path = folder.write("a.c", "#include \"step.h\"\nint f(void) { return STEP; }");
    let mut context = Context::new();
    context.compile_file(path).unwrap();
    let f = function(&mut context, "f");
    for step in [2, 3] {
        context.define_header("step.h", format!("#define STEP {step}"));
        context.reload().unwrap();
        assert_eq!(f(), step);
        assert!(context.reload().unwrap().is_empty());
    }
}

#[test]
fn virtual_headers_include_one_another_and_what_they_hide() {
    let mut context = Context::new();
    context.define_header("game/all.h", "#include \"part.h\"\n#include \"../stdlib.h\"");
    context.define_header("game/part.h", "enum { PART = -4 };");
    context.define_header("part.h", "#error the wrong one");
    context.define_header("stdlib.h", "#include_next <stdlib.h>\n#define EXTRA 1");
    context
        .compile_str(NAME, "#include <game/all.h>\nint f(void) { return abs(PART) + EXTRA; }")
        .unwrap();
    assert_eq!(call(&mut context, "f"), 5);
    assert_error(
        context.compile_str("b.c", "#include <part.h>"),
        ErrorKind::Compile,
        &["<host>/part.h:1"],
    );
}

#[test]
fn contexts_with_the_same_options_share_no_headers() {
    let options = Options::new();
    let mut first = Context::with_options(options.clone());
    first.define_header("own.h", "");
    let result = Context::with_options(options).compile_str(NAME, "#include <own.h>");
    assert_error(result, ErrorKind::Compile, &["'own.h' file not found"]);
}

#[test]
fn the_resolver_comes_after_the_hosts_names_and_before_the_process() {
    extern "C" fn one() -> i32 {
        1
    }
    let mut context = Context::new();
    context.define_function("named", one as Call);
    context
        .set_resolver(|name| ["named", "rand", "late"].contains(&name).then_some(seven as *mut _));
    let head = "int named(void), rand(void), late(void), abs(int), absent(void);";
    let body = |value| format!("{head} int f(void) {{ return {value}; }}");
    context.compile_str(NAME, &body("100 * named() + 10 * rand() + abs(-2)")).unwrap();
    assert_eq!(call(&mut context, "f"), 172);
    context.reload_str(NAME, &body("late()")).unwrap();
    assert_eq!(call(&mut context, "f"), 7);
    assert_error(context.reload_str(NAME, &body("absent()")), ErrorKind::Link, &["'absent'"]);
}

#[test]
fn the_process_can_be_hidden() {
    let mut context = Context::with_options(Options::new().process_symbols(false).clone());
    context.define_function("seven", seven as Call);
    let text =
        "struct big { int a[999]; } x, y; int seven(void); int f(void) { x = y; return seven(); }";
    context.compile_str(NAME, text).unwrap();
    assert_eq!(call(&mut context, "f"), 7);

    let mut uses = |library: Option<&str>, name: &str| {
        // SAFETY: these are parts of the C library.
        library.inspect(|library| unsafe { context.add_library(library) }.unwrap());
        context.compile_str(
            "b.c",
            &format!("extern char {name}[]; static void *used __attribute__((used)) = {name};"),
        )
    };
    for name in ["system", "malloc", "atexit", "stdout", "cbrt"] {
        assert_error(uses(None, name), ErrorKind::Link, &["undefined symbol", name]);
    }
    uses(Some("m"), "cbrt").unwrap();
    assert_error(uses(None, "system"), ErrorKind::Link, &["'system'"]);
    uses(Some("c"), "system").unwrap();
    uses(None, "atexit").unwrap();
}

#[test]
fn reloadable_code_stays_with_its_context() {
    let compiled = Context::new().compile_unlinked(&sources(&["int a;"])).unwrap();
    assert_error(Context::new().link([compiled]), ErrorKind::Link, &["belongs to the context"]);
}

#[test]
fn another_thread_can_cancel_a_compilation() {
    // Each would go on for many seconds: in the parser, in a macro, and among directives.
    let doubling = |text| {
        let macros = (0..22).map(|n| format!("#define M{} M{n} M{n}\n", n + 1));
        format!("#define M0 {text}\n{}", macros.collect::<String>())
    };
    let twice = "#if __INCLUDE_LEVEL__ < 18\n#include <twice.h>\n#include <twice.h>\n#endif\n";
    for text in [doubling("int x;") + "M21", doubling("") + &"M22\n".repeat(20), twice.into()] {
        let (cancellation, started) = (Cancellation::new(), Arc::new(Barrier::new(2)));
        let (mut options, signal) = (Options::new(), started.clone());
        options.cancellation(&cancellation).reloadable(false).file_provider(move |path| {
            signal.wait();
            assert!(path.ends_with("start.h"));
            Ok(Vec::new())
        });
        let mut context = Context::with_options(options);
        context.define_header("twice.h", twice);
        thread::scope(|scope| {
            scope.spawn(|| (started.wait(), cancellation.cancel()));
            let result = context.compile_str(NAME, &format!("#include \"start.h\"\n{text}"));
            assert_error(result, ErrorKind::Cancelled, &["was cancelled"]);
        });
        cancellation.reset();
        context.compile_str(NAME, "int fine;").unwrap();
    }
}

#[test]
fn eight_threads_compile_at_once() {
    let start = Barrier::new(8);
    let work = |number: i32| {
        start.wait();
        for round in 0..10 {
            let mut context = Context::new();
            context.define_header("own.h", format!("#define OWN \"{}\"", number * 100 + round));
            let text =
                "#include <own.h>\nint atoi(const char *); int f(void) { return atoi(OWN); }";
            context.compile_str(NAME, &text.replace("return", "oops")).unwrap_err();
            context.compile_str(NAME, text).unwrap();
            assert_eq!(call(&mut context, "f"), number * 100 + round);
        }
    };
    thread::scope(|scope| (0..8).for_each(|number| _ = scope.spawn(move || work(number))));
}
