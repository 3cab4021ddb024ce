//! Finds the files that `-lNAME` means to the system's linker.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Where the system's linker looks, after the user's folders.
const LIBRARY_PATHS: [&str; 8] = [
    "/usr/local/lib/x86_64-linux-gnu",
    "/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/local/lib64",
    "/lib64",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/lib",
];

/// Linker scripts that name one another more deeply than this are taken to be a cycle.
const MAX_SCRIPT_DEPTH: u32 = 16;

#[derive(Default)]
pub struct LibraryFiles {
    /// Parts of the C library, which the loader finds by name.
    pub built_in: Vec<&'static str>,
    pub shared: Vec<PathBuf>,
    /// Object files and archives.
    pub natives: Vec<PathBuf>,
}

impl LibraryFiles {
    pub fn named(name: &str, folders: &[PathBuf]) -> Result<Self, String> {
        let mut files = Self::default();
        files.add_named(name, folders, 0).map(|()| files)
    }

    /// The file itself, or those that it lists if it is a linker script.
    pub fn at(path: &Path, folders: &[PathBuf]) -> Result<Self, String> {
        let mut files = Self::default();
        files.add_file(path, folders, 0).map(|()| files)
    }

    fn add_named(&mut self, name: &str, folders: &[PathBuf], depth: u32) -> Result<(), String> {
        let files = match name {
            "c" | "pthread" | "dl" | "rt" | "util" => return self.add_built_in("libc.so.6"),
            "m" => return self.add_built_in("libm.so.6"),
            "gcc" | "gcc_s" => return self.add_built_in("libgcc_s.so.1"),
            // The links to these are in gcc's own folder, which need not exist.
            "atomic" => vec!["libatomic.so.1".to_owned()],
            "quadmath" => vec!["libquadmath.so.0".to_owned()],
            "stdc++" => vec!["libstdc++.so.6".to_owned()],
            _ if let Some(file) = name.strip_prefix(':') => vec![file.to_owned()],
            _ => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        let missing = || {
            format!("cannot find library '{name}': no library folder has {}", files.join(" or "))
        };
        self.add_file(&search(&files, folders).ok_or_else(missing)?, folders, depth)
    }

    fn add_built_in(&mut self, file: &'static str) -> Result<(), String> {
        self.built_in.push(file);
        Ok(())
    }

    fn add_file(&mut self, path: &Path, folders: &[PathBuf], depth: u32) -> Result<(), String> {
        const LONGEST_SCRIPT: u64 = 4096;
        const RELOCATABLE: [u8; 2] = [1, 0];
        let shown = path.display();
        let mut start = Vec::with_capacity(LONGEST_SCRIPT as usize);
        File::open(path)
            .and_then(|file| file.take(LONGEST_SCRIPT).read_to_end(&mut start))
            .map_err(|error| format!("cannot read library '{shown}': {error}"))?;
        let is_elf = start.starts_with(b"\x7fELF");
        if start.starts_with(b"!<") || is_elf && start.get(16..18) == Some(&RELOCATABLE) {
            self.natives.push(path.to_owned());
            return Ok(());
        }
        if is_elf {
            self.shared.push(path.to_owned());
            return Ok(());
        }
        let mut inputs = script_inputs(&String::from_utf8_lossy(&start));
        if inputs.is_empty() || depth == MAX_SCRIPT_DEPTH {
            return Err(format!("'{shown}' is no library, object file or script that names one"));
        }
        // Beside a shared library, an archive holds only odds and ends for the system's linker.
        if inputs.iter().any(|input| !input.ends_with(".a")) {
            inputs.retain(|input| !input.ends_with(".a"));
        }
        for input in inputs {
            if let Some(name) = input.strip_prefix("-l") {
                self.add_named(name, folders, depth + 1)?;
                continue;
            }
            let beside = Some(path.with_file_name(&input)).filter(|path| path.is_file());
            let found = beside.or_else(|| search(&[&input], folders));
            let found =
                found.ok_or_else(|| format!("cannot find '{input}', which '{shown}' names"))?;
            self.add_file(&found, folders, depth + 1)?;
        }
        Ok(())
    }
}

/// The first of `files` in the first folder that has one.
fn search(files: &[impl AsRef<Path>], folders: &[PathBuf]) -> Option<PathBuf> {
    let folders = folders.iter().map(PathBuf::as_path).chain(LIBRARY_PATHS.map(Path::new));
    let mut paths = folders.flat_map(|folder| files.iter().map(|file| folder.join(file)));
    paths.find(|path| path.is_file())
}

/// The files in a linker script's `INPUT` and `GROUP` commands.
fn script_inputs(script: &str) -> Vec<String> {
    let mut pieces = script.split("/*");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    text.extend(
        pieces.flat_map(|piece| [" ", piece.split_once("*/").map_or("", |(_, rest)| rest)]),
    );
    let text = text.replace('(', " ( ").replace(')', " ) ").replace([',', '"'], " ");

    let (mut inputs, mut command, mut depth) = (Vec::new(), "", 0);
    for word in text.split_whitespace() {
        match word {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ if depth == 0 => command = word,
            "AS_NEEDED" => {}
            _ if matches!(command, "INPUT" | "GROUP") => inputs.push(word.to_owned()),
            _ => {}
        }
    }
    inputs
}
