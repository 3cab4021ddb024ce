//! hotc's headers for the C library, beside glibc's own.
//!
//! The names to compare are taken from the headers themselves, in both directions. A probe then
//! prints what they mean: gcc runs it with glibc's headers, and hotc with its own.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::fmt::Write;
use std::fs;
use std::process::Command;

use hotc::{Context, Dialect, Options, Source, Stage, Standard};

const HEADERS: &str = "assert complex ctype errno fenv inttypes locale math setjmp signal stdio \
    stdlib string threads time uchar wchar wctype";

/// C23 has replaced the form in which glibc 2.36 declares these.
const LEFT_OUT: &[&str] = &["fromfp", "ufromfp"];

/// The macros that are not values.
const SYNTAX: &[&str] = &["complex", "static_assert", "thread_local", "ONCE_FLAG_INIT"];

/// Each of gcc's dialects, and the same for hotc.
const DIALECTS: [(&str, Option<Standard>); 5] = [
    ("c89", Some(Standard::C89)),
    ("c99", Some(Standard::C99)),
    ("c11", Some(Standard::C11)),
    ("c2x", Some(Standard::C23)),
    ("gnu17", None),
];

fn options(standard: Option<Standard>) -> Options {
    let mut options = Options::new();
    options.system_headers(false).dialect(Dialect { standard, is_strict: standard.is_some() });
    options
}

fn includes(headers: &str) -> String {
    headers.split(' ').map(|name| format!("#include <{name}.h>\n")).collect()
}

/// The headers that a dialect has.
fn includes_of(standard: Option<Standard>) -> String {
    let later = match standard {
        Some(Standard::C89) => "complex fenv inttypes threads uchar wchar wctype",
        Some(Standard::C99) => "threads uchar",
        _ => "",
    };
    let headers = HEADERS.split(' ').filter(|name| !later.split(' ').any(|it| it == *name));
    headers.map(includes).collect()
}

/// Runs gcc on `text` in a new folder, then `after` there, and returns what they print.
fn gcc(text: &str, flags: &str, after: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), text).unwrap();
    let script = format!("gcc -fno-builtin -w a.c {flags} && {after}");
    let output = Command::new("sh").args(["-c", &script]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn preprocessed(text: &str, standard: Option<Standard>) -> String {
    let listing = hotc::emit(&options(standard), &Source::text("a.c", text), Stage::Preprocessed);
    String::from_utf8(listing.unwrap().text).unwrap()
}

/// The public functions that `text` declares, each with its prototype as gcc writes it.
fn functions(text: &str, flags: &str) -> Vec<(String, String)> {
    let lines = gcc(text, &format!("{flags} -fsyntax-only -aux-info a.aux"), "cat a.aux");
    let prototypes = lines.lines().filter_map(|line| Some(line.split_once("*/ extern ")?.1));
    let named = prototypes.map(|prototype| {
        let end = prototype.match_indices(" (").map(|it| it.0);
        let end = end.into_iter().find(|&at| !prototype[at..].starts_with(" (*")).unwrap();
        let name = prototype[..end].rsplit([' ', '*']).next().unwrap();
        (name.to_owned(), prototype.to_owned())
    });
    let is_left_out = |name: &str| LEFT_OUT.iter().any(|stem| name.starts_with(stem));
    named.filter(|(name, _)| !name.starts_with("__") && !is_left_out(name)).collect()
}

/// The public macros among some lines of C, each with whether it has parameters.
fn macros(text: &str) -> BTreeSet<(String, bool)> {
    let definitions = text.lines().filter_map(|line| line.strip_prefix("#define "));
    let named = definitions.filter_map(|line| line.split_at_checked(line.find([' ', '('])?));
    let is_public = |name: &str| !name.starts_with('_') || name.ends_with("BF");
    let public = named.filter(|(name, _)| is_public(name) && !["linux", "unix"].contains(name));
    public.map(|(name, rest)| (name.to_owned(), rest.starts_with('('))).collect()
}

/// Runs the statements with both compilers, and compares the lines that they log.
fn assert_same(head: &str, statements: &str, (flag, standard): (&str, Option<Standard>)) {
    let text = format!(
        "{head}{}\nconst char *probe(void) {{\n{statements}\nreturn log_text; }}\n\
         int main(void) {{ return fputs(probe(), stdout) < 0; }}\n",
        include_str!("probe.h")
    );
    let expected = gcc(&text, &format!("-std={flag} -fPIC -lm"), "./a.out");
    let mut context = Context::with_options(options(standard));
    context.compile_str("probe.c", &text).unwrap();
    // SAFETY: the probe has this type, and returns a string.
    let actual = unsafe {
        let probe: extern "C" fn() -> *const c_char = context.function("probe").unwrap();
        CStr::from_ptr(probe()).to_str().unwrap()
    };
    let lines = actual.lines().zip(expected.lines());
    let differences: Vec<_> = lines.filter(|(actual, expected)| actual != expected).collect();
    assert!(differences.is_empty(), "-std={flag}: {differences:#?}");
    assert_eq!(actual.lines().count(), expected.lines().count());
}

#[test]
fn each_standard_has_the_functions_that_glibc_gives_it_with_the_same_types() {
    for (flag, standard) in DIALECTS {
        let (includes, flags) = (includes_of(standard), format!("-std={flag}"));
        let real = functions(&includes, &flags);
        let own = functions(&preprocessed(&includes, standard), &flags);
        let names = |list: &[(String, String)]| -> BTreeSet<String> {
            list.iter().map(|(name, _)| name.clone()).collect()
        };
        let (real_names, own_names) = (names(&real), names(&own));
        assert!(own_names.len() > 130, "{own_names:?}");
        let extra: Vec<_> = own_names.difference(&real_names).collect();
        assert!(extra.is_empty(), "-std={flag} should not declare {extra:?}");
        let missing: Vec<_> = real_names.difference(&own_names).collect();
        assert!(standard.is_none() || missing.is_empty(), "-std={flag} lacks {missing:?}");

        // A second declaration with another type is an error.
        let mut text = includes
            + "#define complex _Complex\ntypedef __typeof__(**(__builtin_va_list *)0) __va_list_tag;\n";
        for (name, prototype) in own {
            write!(text, "#undef {name}\n{prototype}\n").unwrap();
        }
        gcc(&text, &format!("{flags} -fsyntax-only"), "true");
    }
}

#[test]
fn macros_have_glibcs_values_and_types() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../hotc-front/include");
    for dialect @ (flag, standard) in DIALECTS {
        let includes = includes_of(standard);
        let defined =
            |flags: &str| macros(&gcc(&includes, &format!("-std={flag} -dM -E {flags}"), "true"));
        let real = defined("");
        let c23 = if flag == "c2x" { "-D__HOTC_C23__" } else { "" };
        let own = defined(&format!("-nostdinc {c23} -I {folder} -I {folder}/libc"));
        let is_width = |name: &str| name.ends_with("_WIDTH");
        let extra: Vec<_> = own.difference(&real).filter(|it| !is_width(&it.0)).collect();
        assert!(extra.is_empty(), "-std={flag} should not define {extra:?}");
        // glibc also spells the functions of ctype.h as macros.
        let is_function =
            |name: &str| include_str!("../../../hotc-front/include/libc/ctype.h").contains(name);
        let is_keyword =
            |name: &str| flag == "c2x" && ["static_assert", "thread_local"].contains(&name);
        let missing = real.difference(&own).filter(|it| !is_function(&it.0) && !is_keyword(&it.0));
        let missing: Vec<_> = missing.collect();
        assert!(standard.is_none() || missing.is_empty(), "-std={flag} lacks {missing:?}");

        let values = own.iter().filter(|(name, is_call)| !is_call && !SYNTAX.contains(&&name[..]));
        let statements: String = values
            .map(|(name, _)| match &name[..] {
                "stdin" | "stdout" | "stderr" | "errno" => format!("TYPE_OF({name});\n"),
                _ if name.starts_with("PRI") || name.starts_with("SCN") => {
                    format!("TEXT({name});\n")
                }
                _ => format!("VALUE({name});\n"),
            })
            .collect();
        assert_same(&includes, &statements, dialect);
    }
}

#[test]
fn types_have_glibcs_layouts() {
    for dialect in &DIALECTS[3..] {
        assert_same(&includes(HEADERS), include_str!("layouts.inc"), *dialect);
    }
}

#[test]
fn the_library_behaves_as_with_glibcs_headers() {
    for dialect in &DIALECTS[2..] {
        assert_same(&includes(HEADERS), include_str!("behavior.inc"), *dialect);
    }
}

#[test]
fn generic_mathematics_chooses_as_glibcs_does() {
    let text = include_str!("../../../hotc-front/include/libc/tgmath.h");
    let reals = ["0.5f", "2", "0.25", "0.75L"];
    let mut statements = String::new();
    for line in text
        .lines()
        .filter(|line| line.starts_with("#define ") && !line.contains(" __HOTC_ZERO(x) _"))
    {
        let (name, rest) = line["#define ".len()..].split_once('(').unwrap_or(("_", ""));
        let parameters = rest.split(')').next().unwrap();
        let complex =
            ["0.5f * I", "0.5 + I", "0.5L * I"].into_iter().filter(|_| rest.contains("EITHER"));
        for x in reals.into_iter().chain(complex).filter(|_| !name.starts_with('_')) {
            let rest = match (name, parameters) {
                (_, "x") => "",
                ("frexp", _) => ", &(int){0}",
                ("ldexp" | "scalbn" | "scalbln", _) => ", 2",
                ("remquo", _) => ", 0.3f, &(int){0}",
                (_, "x, y") => ", 0.3f",
                _ => ", 0.3f, 0.1f",
            };
            writeln!(statements, "VALUE({name}({x}{rest}));").unwrap();
        }
    }
    assert!(statements.lines().count() > 300);
    assert_same(&includes("stdio string tgmath"), &statements, DIALECTS[3]);
}

#[test]
fn each_header_stands_alone_and_can_be_included_twice() {
    for name in HEADERS.split(' ').chain(["tgmath", "stdbit", "stdint", "limits", "immintrin"]) {
        let source = Source::text("a.c", includes(name).repeat(2));
        assert_eq!(hotc::check(&options(None), &[source]), Ok(Vec::new()), "{name}");
    }
}

#[test]
fn an_installed_library_is_never_mixed_with_ours() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("features.h"), "").unwrap();
    fs::write(folder.path().join("stdio.h"), "int installed;").unwrap();
    let mut options = options(None);
    options.system_include_path(folder.path());
    let check = |text| hotc::check(&options, &[Source::text("a.c", text)]);
    check("#include <stdio.h>\nint *p = &installed;").unwrap();
    let error = check("#include <threads.h>").unwrap_err();
    assert!(error.to_string().contains("'threads.h' file not found"), "{error}");
}
