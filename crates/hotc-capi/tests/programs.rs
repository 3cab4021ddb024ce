//! Builds and runs hosts of the C library: each file in tests/programs, the examples, and the
//! manual's. A host passes if it exits with 0, with nothing on standard error.
//!
//! Those in tests/programs run as C and as C++, and under valgrind unless they say `no valgrind`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Failed, Trial};

const STRICT: &str = "-Wall -Wextra -Werror -pedantic";
const VALGRIND: &str = "valgrind -q --error-exitcode=1 --leak-check=full --smc-check=all-non-file";

/// Where the libraries are. `cargo test` does not build them by itself.
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    assert!(cargo.args(["build", "--quiet", "--package", "hotc-capi"]).status().unwrap().success());
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug")
});

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// Runs `script` in a new folder that has `text` as host.c, and returns what it prints.
fn run(text: &str, script: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("host.c"), text)?;
    fs::write(folder.path().join("check.h"), include_str!("programs/check.h"))?;
    let flags = r#"HOTC=$(pkg-config --define-variable=libdir="$LIB" --cflags --libs hotc)"#;
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{flags}; {script}")]).current_dir(&folder);
    shell
        .env("ROOT", root())
        .env("LIB", &*LIBRARIES)
        .env("PKG_CONFIG_PATH", root().join("pkgconfig"));
    let output = shell.env_remove("LD_LIBRARY_PATH").output()?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    match output.status.success() && output.stderr.is_empty() {
        true => Ok(printed),
        false => {
            Err(format!("{}\n{printed}{}", output.status, String::from_utf8_lossy(&output.stderr))
                .into())
        }
    }
}

fn trial(name: String, text: String, script: String, expected: Option<String>) -> Trial {
    Trial::test(name, move || match (run(&text, &script)?, expected) {
        (printed, Some(expected)) if printed != expected => {
            Err(format!("it printed:\n{printed}").into())
        }
        _ => Ok(()),
    })
}

fn main() {
    let read = |path: &str| fs::read_to_string(root().join(path)).unwrap();
    let mut trials = Vec::new();
    let mut add = |name: &str, text: &str, script: &str, expected: Option<&str>| {
        trials.push(trial(name.into(), text.into(), script.into(), expected.map(Into::into)));
    };

    for entry in fs::read_dir(root().join("crates/hotc-capi/tests/programs")).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".c") else {
            continue;
        };
        let text = fs::read_to_string(&path).unwrap();
        let build = format!("{STRICT} -rdynamic -pthread host.c $HOTC");
        add(&format!("{name}::c"), &text, &format!("gcc -std=c11 {build}; ./a.out"), None);
        add(&format!("{name}::cxx"), &text, &format!("g++ -x c++ {build}; ./a.out"), None);
        if !text.contains("no valgrind") {
            add(
                &format!("{name}::valgrind"),
                &text,
                &format!("gcc -g {build}; {VALGRIND} ./a.out"),
                None,
            );
        }
    }
    let libtcc = read("crates/hotc-capi/tests/programs/libtcc.c");
    add("libtcc::the_real_one", &libtcc, "gcc -DREAL_LIBTCC host.c -ltcc -ldl; ./a.out", None);
    let old = "#include <hotc.h>\n#include <libtcc.h>\nint main(void) { return tcc_relocate(tcc_new()); }";
    let script = format!(
        "gcc -std=c89 {STRICT} host.c $HOTC; ./a.out; g++ -std=c++98 {STRICT} host.c $HOTC"
    );
    add("old_dialects", old, &script, None);

    let example = read("examples/host.c");
    let turns = "the script says: score is 1\nthe script says: score is 2\n";
    let check = |script: &str| format!("{script} >out; head -2 out");
    add(
        "example::c",
        &example,
        &check(&format!("gcc {STRICT} host.c $HOTC; ./a.out")),
        Some(turns),
    );
    let python = r#"HOTC_LIBRARY="$LIB/libhotc.so" python3 -B "$ROOT/examples/host.py""#;
    add("example::python", "", &check(python), Some(turns));
    let installed = r#"mkdir -p usr/include usr/lib/pkgconfig; cp -r "$ROOT/include" usr/include/hotc
        ln -s "$LIB/libhotc.a" usr/lib; cp "$ROOT/pkgconfig/hotc.pc" usr/lib/pkgconfig
        gcc -s host.c $(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --static --cflags --libs hotc); ./a.out"#;
    add("example::installed_archive", &example, &check(installed), Some(turns));
    let versions = "pkg-config --modversion hotc; pkg-config --modversion $ROOT/pkgconfig/hotc.pc";
    add(
        "pkg_config_versions",
        "",
        versions,
        Some(&concat!(env!("CARGO_PKG_VERSION"), "\n").repeat(2)),
    );

    // In the manual, a program's output is the block after it.
    let manual = read("docs/c-api.md");
    let blocks: Vec<_> = manual.split("```").skip(1).step_by(2).collect();
    for (number, pair) in blocks.windows(2).enumerate() {
        if let Some(text) = pair[0].strip_prefix("c\n") {
            let expected =
                pair[1].strip_prefix("text\n").expect("a program is followed by its output");
            let script = "gcc -Wall -Werror -rdynamic host.c $HOTC; ./a.out";
            add(&format!("manual::block_{number}"), text, script, Some(expected));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
