//! Object files and archives: code that another compiler made.
//!
//! It lives in an arena of its own, since what walks and pauses a program takes all code in the
//! scripts' arena for hotc's. So scripts reach it as they reach a shared library. But it can refer
//! back to them, which takes two steps around the linker's plan:
//!
//! 1. [`Program::gather_natives`] chooses the objects and gives their symbols addresses.
//! 2. [`Program::write_natives`] relocates them against the plan, into memory that nothing reaches.
//!
//! Only the commit makes their symbols part of the program.

mod archive;
mod detour;
mod elf;
mod gather;
mod relocate;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{Holder, Program, note_holder};
use crate::error::{Error, ErrorKind, Result};
use crate::os::{Arena, Extent, UnwindTable};
use archive::Archive;

#[derive(Default)]
pub struct Natives {
    /// The object files that the next link takes in.
    waiting: Vec<Input>,
    archives: Vec<Archive>,
    /// All that is linked, and what the latest plan would add to it.
    linked: Contents,
    planned: Contents,
    unwritten: Option<Unwritten>,
    arena: Option<Arena>,
}

/// Files that have been read, and that a context can take without fail.
pub struct NativeFiles {
    objects: Vec<Input>,
    archives: Vec<Archive>,
}

/// An object file, or a member of an archive.
#[derive(Clone)]
struct Input {
    name: Arc<str>,
    file: Arc<Vec<u8>>,
    range: Range<usize>,
}

/// What the latest plan has yet to write.
struct Unwritten {
    placed: Vec<Placed>,
    extent: Extent,
    /// The modules that it replaces.
    replaced: HashSet<usize>,
}

struct Placed {
    input: Input,
    /// By section. Zero for one that is not loaded.
    addresses: Vec<usize>,
}

#[derive(Default)]
struct Contents {
    symbols: HashMap<Box<str>, Definition>,
    /// The scripts' symbols whose addresses are now part of native code.
    borrowed: HashMap<Box<str>, usize>,
    /// Each with its priority.
    constructors: Vec<(u16, usize)>,
    destructors: Vec<(u16, usize)>,
    unwind_tables: Vec<UnwindTable>,
}

#[derive(Clone)]
struct Definition {
    address: usize,
    strength: Strength,
    input: Arc<str>,
}

/// Of two definitions, the greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Weak,
    Common { size: u64 },
    Strong,
}

impl NativeFiles {
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let (mut objects, mut archives) = (Vec::new(), Vec::new());
        for path in paths {
            let name: Arc<str> = path.as_ref().to_string_lossy().into();
            let file = fs::read(path).map_err(|error| rejection(&name, error))?;
            let input = Input { name, range: 0..file.len(), file: Arc::new(file) };
            if input.bytes().starts_with(b"!<") {
                archives.push(Archive::new(input)?);
            } else {
                let elf = input.parse()?;
                elf.sections().and(elf.symbols()).map_err(|reason| input.rejection(reason))?;
                objects.push(input);
            }
        }
        Ok(Self { objects, archives })
    }
}

impl Natives {
    pub fn add(&mut self, files: NativeFiles) {
        self.waiting.extend(files.objects);
        self.archives.extend(files.archives);
    }

    /// A symbol that is linked.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.linked.symbols.get(name).map(|definition| definition.address)
    }

    /// The same, or one that is being linked.
    pub fn find_planned(&self, name: &str) -> Option<usize> {
        self.definition(name).map(|definition| definition.address)
    }

    fn definition(&self, name: &str) -> Option<&Definition> {
        self.linked.symbols.get(name).or_else(|| self.planned.symbols.get(name))
    }

    /// Forgets an object file that cannot be linked, which would fail every later link too.
    fn give_up(&mut self, input: &Input) {
        self.waiting.retain(|other| !Arc::ptr_eq(&other.file, &input.file));
    }

    fn is_unused(&self) -> bool {
        self.arena.is_none() && self.waiting.is_empty() && self.archives.is_empty()
    }
}

impl Program {
    /// Runs the objects' constructors that have not run, and registers their destructors.
    ///
    /// # Safety
    ///
    /// Both must be safe to run.
    pub(super) unsafe fn start_natives(&mut self) {
        let Contents { constructors, destructors, .. } = &mut self.imports.natives.linked;
        let arguments = self.arguments.last_mut().expect("a program starts with some");
        destructors.sort_by_key(|&(priority, _)| priority);
        constructors.sort_by_key(|&(priority, _)| priority);
        // SAFETY: as the caller promises, and the code outlives the handlers.
        unsafe {
            destructors.drain(..).for_each(|(_, address)| self.handlers.add_destructor(address));
            constructors
                .drain(..)
                .for_each(|(_, address)| _ = arguments.for_function(address).call());
        }
    }

    pub(super) fn commit_natives(&mut self) {
        let Natives { waiting, linked, planned, .. } = &mut self.imports.natives;
        let new = std::mem::take(planned);
        for &address in new.borrowed.values() {
            note_holder(&mut self.holders, address, Holder::Host);
        }
        waiting.clear();
        linked.symbols.extend(new.symbols);
        linked.borrowed.extend(new.borrowed);
        linked.constructors.extend(new.constructors);
        linked.destructors.extend(new.destructors);
        linked.unwind_tables.extend(new.unwind_tables);
    }
}

impl Input {
    fn bytes(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }

    fn parse(&self) -> Result<elf::Elf<'_>> {
        elf::Elf::parse(self.bytes()).map_err(|reason| self.rejection(reason))
    }

    fn rejection(&self, reason: Reason) -> Error {
        rejection(&self.name, reason)
    }
}

/// Why a file cannot be loaded.
type Reason = Box<dyn std::error::Error>;

fn rejection(name: &str, reason: impl std::fmt::Display) -> Error {
    Error::message(ErrorKind::Link, format!("cannot load '{name}': {reason}"))
}
