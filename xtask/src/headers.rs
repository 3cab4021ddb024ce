//! Every installed header of a library that gcc accepts must pass `hotc check`.
//!
//! gcc is asked only about the headers that hotc rejects, which keeps the check short.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::gcc::Gcc;
use crate::{Failure, Hotc, process};

pub struct HeaderSet {
    pub name: &'static str,
    /// The Debian package that installs the headers.
    package: &'static str,
    /// The name under which pkg-config knows the flags that they need.
    module: Option<&'static str>,
    /// What a program has before it includes one of them.
    prelude: &'static str,
    /// How many are tried in one file. Those of a file that fails are then tried alone.
    batch: usize,
}

pub const ALL: &[HeaderSet] = &[
    set("glibc", "libc6-dev", None, "", 1),
    set("glibc-gnu-source", "libc6-dev", None, "#define _GNU_SOURCE\n", 1),
    set("sdl2", "libsdl2-dev", Some("sdl2"), "", 8),
    set("opengl", "libgl-dev", None, "", 1),
    set(
        "python",
        "libpython{version}-dev",
        Some("python3"),
        "#define Py_BUILD_CORE\n#include <Python.h>\n",
        8,
    ),
    set("openssl", "libssl-dev", None, "", 8),
    set("curl", "libcurl4-openssl-dev", None, "#include <curl/curl.h>\n", 8),
    set("zlib", "zlib1g-dev", None, "", 1),
];

const fn set(
    name: &'static str,
    package: &'static str,
    module: Option<&'static str>,
    prelude: &'static str,
    batch: usize,
) -> HeaderSet {
    HeaderSet { name, package, module, prelude, batch }
}

impl HeaderSet {
    pub fn check(&self, hotc: &Hotc) -> Result<()> {
        let gcc = Gcc::find()?;
        let flags = self.pkg_config("--cflags")?.replace("-I/", "-isystem /");
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("includes.c");
        let try_hotc = |headers: &[String]| -> Result<Option<Failure>> {
            let lines: String = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
            fs::write(&file, format!("{}{lines}int unit_is_not_empty;\n", self.prelude))?;
            let output =
                hotc.limited("check", 60).args(flags.split_whitespace()).arg(&file).output()?;
            Ok(Failure::of(&output, b""))
        };
        let gcc_accepts = || -> Result<bool> {
            let mut command = gcc.command();
            Ok(command
                .arg("-fsyntax-only")
                .args(flags.split_whitespace())
                .arg(&file)
                .output()?
                .status
                .success())
        };

        let (mut passed, mut failures) = (0, Vec::new());
        let headers = self.headers()?;
        let mut batches: Vec<_> = headers.chunks(self.batch).collect();
        while let Some(batch) = batches.pop() {
            match (try_hotc(batch)?, batch) {
                (None, _) => passed += batch.len(),
                (Some(Failure::Rejected(_)), [_]) if !gcc_accepts()? => {}
                (Some(failure), [header]) => failures.push(format!("<{header}>: {failure}")),
                (Some(_), _) => batches.extend(batch.chunks(1)),
            }
        }
        ensure!(failures.is_empty(), "{} headers fail:\n{}", failures.len(), failures.join("\n"));
        ensure!(
            2 * passed > headers.len(),
            "gcc accepts only {passed} of {} headers",
            headers.len()
        );
        Ok(())
    }

    /// Their names as a program writes them.
    fn headers(&self) -> Result<Vec<String>> {
        let package = self.package.replace("{version}", &self.pkg_config("--modversion")?);
        let files = process::text_from(Command::new("dpkg-query").args(["--listfiles", &package]))
            .with_context(|| process::missing(self.name, &package))?;
        let platform = process::text_from(Command::new("gcc").arg("-print-multiarch"))? + "/";
        let names = files.lines().filter_map(|path| path.strip_prefix("/usr/include/"));
        let names = names.map(|name| name.strip_prefix(&platform).unwrap_or(name));
        let names = names.filter(|name| name.ends_with(".h"));
        Ok(names.map(str::to_owned).collect())
    }

    fn pkg_config(&self, question: &str) -> Result<String> {
        let Some(module) = self.module else { return Ok(String::new()) };
        process::version("pkg-config", "--version")?;
        process::text_from(Command::new("pkg-config").args([question, module]))
            .with_context(|| process::missing(module, &self.package.replace("{version}", "3")))
    }
}
