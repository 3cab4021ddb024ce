//! Holds the headers to the code. Each exported item is translated from its Rust source into a C
//! assertion about the headers, and gcc judges those.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

const HEADERS: [&str; 3] = ["hotc.h", "jitc.h", "libtcc.h"];

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The crate's source with no comments or lifetimes, on one line.
fn rust_source() -> String {
    let files = fs::read_dir(root().join("crates/hotc-capi/src")).unwrap();
    let text: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    lines.collect::<Vec<_>>().join(" ").replace("<'a>", "").replace("<'_>", "").replace("&'a ", "&")
}

fn snake_case(name: &str) -> String {
    let words = name.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c)]).flatten();
    words.collect::<String>().trim_start_matches('_').to_lowercase()
}

/// Splits a list at the commas outside brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c| {
        depth += i32::from("<(".contains(c)) - i32::from(">)".contains(c));
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

fn c_type(rust: &str) -> String {
    let inside = |wrapper: &str| rust.strip_prefix(wrapper)?.strip_prefix('<')?.strip_suffix('>');
    let after = |prefixes: [&str; 2]| prefixes.into_iter().find_map(|it| rust.strip_prefix(it));
    if let Some(inner) = ["Option", "MaybeUninit", "Owned"].into_iter().find_map(inside) {
        return c_type(inner);
    }
    if let Some(pointee) = inside("Box").or(after(["*mut ", "&mut "])) {
        return format!("__typeof__({}) *", c_type(pointee));
    }
    if let Some(pointee) = after(["*const ", "&"]) {
        return format!("const __typeof__({}) *", c_type(pointee));
    }
    let known = match rust {
        "" | "c_void" => "void",
        "bool" => "bool",
        "c_char" => "char",
        "c_int" => "int",
        "c_uint" => "unsigned",
        "usize" => "size_t",
        "i64" => "long",
        "u64" => "unsigned long",
        "f64" => "double",
        "Text" => "const char *",
        "User" => "void *",
        "ReportSlot" => "hotc_report **",
        "libc::FILE" => "FILE",
        "TccState" => "TCCState",
        "TccErrorFunc" => "TCCErrorFunc",
        "Visitor" => "__typeof__(void (*)(void *, const char *, const void *))",
        _ if rust.starts_with("Jitc") => return snake_case(rust) + "_t",
        _ => return format!("hotc_{}", snake_case(rust)),
    };
    known.to_owned()
}

/// The type of a pointer to the function whose signature `text` starts with, after its `(`.
fn c_function(text: &str) -> String {
    let (parameters, rest) = text.split_once(')').unwrap();
    let result = rest.split(['{', ';']).next().unwrap().trim_start_matches([' ', '-', '>']).trim();
    let types = items(parameters).map(|item| c_type(item.split_once(": ").map_or(item, |it| it.1)));
    let types = Some(types.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
    format!("{} (*)({})", c_type(result), types.unwrap_or("void".into()))
}

#[test]
fn the_headers_declare_what_the_library_defines() {
    let source = rust_source();
    let mut c: String = HEADERS.map(|name| format!("#include <{name}>\n")).concat();
    c += "#define SAME(a, b) _Static_assert(__builtin_types_compatible_p(a, b), #a);\n";
    c += "#define EQUAL(a, b) _Static_assert((a) == (b), #a);\n";

    let mut defined = BTreeSet::new();
    for item in source.split("#[unsafe(no_mangle)]").skip(1) {
        let (name, rest) = item.split_once(" fn ").unwrap().1.split_once('(').unwrap();
        writeln!(c, "SAME(__typeof__(&{name}), {})", c_function(rest)).unwrap();
        defined.insert(name.to_owned());
    }
    for item in source.split("pub type ").skip(1) {
        let (name, definition) = item.split_once(';').unwrap().0.split_once(" =").unwrap();
        if let Some((_, rest)) = definition.split_once("extern \"C\" fn(") {
            writeln!(c, "SAME({}, {})", c_type(name), c_function(rest)).unwrap();
        }
    }
    let header = fs::read_to_string(root().join("include/hotc.h")).unwrap();
    for item in source.split("#[repr(C)]").skip(1) {
        let (head, body) = item.split_once('}').unwrap().0.split_once(" {").unwrap();
        let name = head.rsplit(' ').next().unwrap();
        if head.contains(" enum ") {
            for (value, variant) in items(body).enumerate() {
                let long = format!("{}_{}", c_type(name), snake_case(variant)).to_uppercase();
                let name =
                    if header.contains(&long) { long } else { c_type(variant).to_uppercase() };
                writeln!(c, "EQUAL({name}, {value})").unwrap();
            }
        } else if !name.ends_with("<T>") {
            let fields = items(body).map(|it| {
                it.trim_start_matches("pub ").trim_start_matches("r#").split_once(": ").unwrap()
            });
            let (theirs, ours) = (c_type(name), format!("struct rust_{name}"));
            let fields: Vec<_> = fields.map(|(field, ty)| (field, c_type(ty))).collect();
            let members: String =
                fields.iter().map(|(field, ty)| format!("{ty} {field};")).collect();
            writeln!(c, "{ours} {{ {members} }}; EQUAL(sizeof({theirs}), sizeof({ours}))").unwrap();
            for (field, ty) in fields {
                writeln!(c, "EQUAL(offsetof({theirs}, {field}), offsetof({ours}, {field}))")
                    .unwrap();
                writeln!(c, "SAME(__typeof__((({theirs} *)0)->{field}), {ty})").unwrap();
            }
        }
    }

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), c).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-fsyntax-only", "-aux-info", "a.aux", "a.c", "-I"]).arg(root().join("include"));
    let output = gcc.current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let prototypes = fs::read_to_string(folder.path().join("a.aux")).unwrap();
    let own = prototypes.lines().filter(|line| HEADERS.iter().any(|name| line.contains(name)));
    let names = own.map(|line| line.split(" (").next().unwrap().rsplit([' ', '*']).next().unwrap());
    assert_eq!(names.map(str::to_owned).collect::<BTreeSet<_>>(), defined);
}
