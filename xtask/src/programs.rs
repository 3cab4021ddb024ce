//! The programs that hotc is tested and measured on. Their drivers lie in `programs/`, where
//! `driver.h` says how they are called.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::gcc::Gcc;
use crate::{Failure, Hotc, corpus, process, workspace};

pub struct Program {
    pub name: &'static str,
    /// Under `programs/`.
    driver: &'static str,
    library: Library,
    /// The size at which gcc -O2's code runs for about half a second.
    pub(crate) full_size: u32,
}

/// The C that a driver exercises.
enum Library {
    None,
    /// Debian's headers of the stb libraries.
    Stb,
    /// A folder of the corpus, whose files the driver includes.
    Included(&'static str),
    /// A folder of the corpus, whose files are compiled beside the driver.
    Linked(&'static str),
}

const LUA: &str = "lua-src/lua-5.4.9";

pub const ALL: &[Program] = &[
    program("sqlite", "sqlite.c", Library::Linked("libsqlite3-sys/sqlite3"), 100),
    program("lua", "lua.c", Library::Linked(LUA), 60),
    program("lua-one-file", "lua_one.c", Library::Included(LUA), 60),
    program("zlib", "zlib.c", Library::Linked("libz-sys/src/zlib"), 16),
    program("lz4", "lz4.c", Library::Linked("lz4-sys/liblz4/lib"), 40),
    program("stb_image", "stb_image.c", Library::Stb, 120),
    program("raytrace", "scripts/raytrace.c", Library::None, 60),
    program("particles", "scripts/particles.c", Library::None, 130),
    program("numeric", "scripts/numeric.c", Library::None, 100),
    program("audio", "scripts/audio.c", Library::None, 100),
    program("tables", "scripts/tables.c", Library::None, 150),
    program("interpreter", "scripts/interpreter.c", Library::None, 120),
    program("textures", "held_out/textures.c", Library::Stb, 70),
    program("tokens", "held_out/tokens.c", Library::Stb, 120),
    program("puzzles", "held_out/puzzles.c", Library::None, 100),
];

/// Files in the libraries' folders that a build for this platform leaves out. zlib's `gz` files
/// need its configure script.
const NOT_BUILT: &[&str] = &["wasm32-wasi-vfs.c", "gzclose.c", "gzlib.c", "gzread.c", "gzwrite.c"];

const fn program(
    name: &'static str,
    driver: &'static str,
    library: Library,
    full_size: u32,
) -> Program {
    Program { name, driver, library, full_size }
}

/// What a compiler is given.
pub(crate) struct Sources {
    pub flags: Vec<String>,
    /// The driver comes last.
    pub files: Vec<PathBuf>,
}

/// The folder of the drivers, in which they also run.
pub(crate) fn folder() -> PathBuf {
    workspace::root().join("programs")
}

impl Program {
    pub fn named(name: &str) -> Result<&'static Self> {
        ALL.iter().find(|program| program.name == name).with_context(|| {
            let names: Vec<_> = ALL.iter().map(|program| program.name).collect();
            format!("no program is named {name}; there are {}", names.join(", "))
        })
    }

    /// Nobody profiles or tunes to such a program, so it shows whether gains carry over.
    pub(crate) fn is_held_out(&self) -> bool {
        self.driver.starts_with("held_out/")
    }

    /// Runs the program at its smallest size, and compares what it prints with gcc's build.
    pub fn check(&self, hotc: &Hotc) -> Result<()> {
        let Sources { flags, files } = self.sources()?;
        let oracle = Gcc::find()?.build(&files, &flags, "-O0")?;
        let expected = process::succeed(Command::new(oracle.path).arg("1").current_dir(folder()))?;
        let mut command = hotc.limited("run", 120);
        let output =
            command.args(flags).args(files).args(["--", "1"]).current_dir(folder()).output()?;
        match Failure::of(&output, &expected.stdout) {
            Some(failure) => Err(failure)
                .context(format!("{command:?}\n{}", String::from_utf8_lossy(&output.stderr))),
            None => Ok(()),
        }
    }

    pub(crate) fn sources(&self) -> Result<Sources> {
        let (mut flags, mut files) = (Vec::new(), Vec::new());
        match self.library {
            Library::None => {}
            Library::Stb => process::require_file("/usr/include/stb/stb_image.h", "libstb-dev")?,
            Library::Included(path) | Library::Linked(path) => {
                let library = corpus::locate(path)?;
                flags.push(format!("-I{}", library.display()));
                if let Library::Linked(_) = self.library {
                    files = workspace::c_files(&library)?;
                    files.retain(|file| !NOT_BUILT.iter().any(|name| file.ends_with(name)));
                }
            }
        }
        files.push(folder().join(self.driver));
        Ok(Sources { flags, files })
    }
}
