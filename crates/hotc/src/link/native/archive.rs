//! Static libraries, which give up a member only when something needs one of its symbols.

use std::ops::Range;

use hashbrown::HashMap;
use object::read::archive::ArchiveFile;

use super::elf::Elf;
use super::{Input, Reason};
use crate::error::Result;

pub struct Archive {
    members: Vec<Input>,
    /// The first member that defines each name.
    index: HashMap<Box<[u8]>, usize>,
}

impl Archive {
    pub(super) fn new(whole: Input) -> Result<Self> {
        Self::parse(&whole).map_err(|reason| whole.rejection(reason))
    }

    pub(super) fn member_with(&self, name: &str) -> Option<&Input> {
        self.index.get(name.as_bytes()).map(|&member| &self.members[member])
    }

    /// The index is made from the members, so it is there and true even if `ar` left it out.
    fn parse(whole: &Input) -> Result<Self, Reason> {
        let file = ArchiveFile::parse(whole.bytes())?;
        if file.is_thin() {
            return Err("thin archives are not supported".into());
        }
        let mut archive = Self { members: Vec::new(), index: HashMap::new() };
        for member in file.members() {
            let member = member?;
            let own_name = String::from_utf8_lossy(member.name());
            let bytes = member.data(whole.bytes())?;
            let start = member.file_range().0 as usize;
            let range: Range<usize> = start..start + bytes.len();
            let elf = Elf::parse(bytes).map_err(|reason| format!("in {own_name}, {reason}"))?;
            for name in elf.defined_names() {
                archive.index.entry(name?.into()).or_insert(archive.members.len());
            }
            let name = format!("{}({own_name})", whole.name).into();
            archive.members.push(Input { name, file: whole.file.clone(), range });
        }
        Ok(archive)
    }
}
