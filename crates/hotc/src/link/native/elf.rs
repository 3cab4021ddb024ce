//! Reads a relocatable ELF file for x86-64, and says what each section and symbol is for.

use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};

use super::{Reason, Strength};
use crate::os::PAGE;

type Header = FileHeader64<LE>;

pub struct Elf<'a> {
    bytes: &'a [u8],
    sections: SectionTable<'a, Header>,
    symbols: SymbolTable<'a, Header>,
}

/// A section that takes memory.
pub struct Section<'a> {
    pub index: usize,
    pub name: &'a str,
    pub role: Role,
    pub size: u64,
    pub align: usize,
    /// Empty if it is all zeros.
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Code,
    Data,
    UnwindTable,
    Constructors { priority: u16 },
    Destructors { priority: u16 },
}

pub struct Symbol<'a> {
    pub name: &'a str,
    pub place: Place,
    /// `None` if it is local.
    pub strength: Option<Strength>,
    pub is_function: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    Undefined,
    Absolute(usize),
    Common { size: u64, align: usize },
    InSection { section: usize, offset: usize },
}

impl<'a> Elf<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Reason> {
        let is_ours = |header: &&Header| {
            header.is_little_endian()
                && (header.e_type(LE), header.e_machine(LE)) == (elf::ET_REL, elf::EM_X86_64)
        };
        let header = Header::parse(bytes).ok().filter(is_ours);
        let sections = header.ok_or("it is not an object file for x86-64")?.sections(LE, bytes)?;
        if sections.section_by_name(LE, b".gnu.lto_.opts").is_some()
            && sections.section_by_name(LE, b".eh_frame").is_none()
        {
            return Err("it holds no machine code; compile it without -flto".into());
        }
        Ok(Self { bytes, symbols: sections.symbols(LE, bytes, elf::SHT_SYMTAB)?, sections })
    }

    pub fn section_count(&self) -> usize {
        self.sections.len()
    }

    pub fn defined_names(&self) -> impl Iterator<Item = object::Result<&'a [u8]>> {
        let defined = self.symbols.iter().filter(|it| !it.is_local() && !it.is_undefined(LE));
        defined.map(|symbol| self.symbols.symbol_name(LE, symbol))
    }

    pub fn sections(&self) -> Result<Vec<Section<'a>>, Reason> {
        let sections = self.sections.enumerate().map(|(index, header)| self.section(index, header));
        sections.filter_map(Result::transpose).collect()
    }

    /// By index.
    pub fn symbols(&self) -> Result<Vec<Symbol<'a>>, Reason> {
        self.symbols.enumerate().map(|(index, symbol)| self.symbol(index, symbol)).collect()
    }

    /// By the index of the section that they apply to.
    pub fn relocations(&self) -> Result<Vec<Vec<&'a Rela64<LE>>>, Reason> {
        let mut lists = vec![Vec::new(); self.sections.len()];
        for header in self.sections.iter() {
            if let Some((relocations, _)) = header.rela(LE, self.bytes)? {
                let list = lists.get_mut(header.sh_info(LE) as usize);
                list.ok_or("it has relocations for a missing section")?.extend(relocations);
            }
        }
        Ok(lists)
    }

    fn section(
        &self,
        SectionIndex(index): SectionIndex,
        header: &'a SectionHeader64<LE>,
    ) -> Result<Option<Section<'a>>, Reason> {
        let name = str::from_utf8(self.sections.section_name(LE, header)?)?;
        let has = |flag| header.sh_flags(LE).contains(flag);
        let unsupported = |what: &str| Err(format!("section '{name}' {what}").into());
        let priority = name.rsplit('.').next().and_then(|it| it.parse().ok()).unwrap_or(u16::MAX);
        let stem = name.split('.').nth(1).unwrap_or_default();
        let role = match header.sh_type(LE) {
            elf::SHT_REL | elf::SHT_CREL => return unsupported("is not in the form RELA"),
            _ if name == ".note.GNU-stack" && has(elf::SHF_EXECINSTR) => {
                return unsupported("asks for an executable stack");
            }
            kind if kind == elf::SHT_NOTE || !has(elf::SHF_ALLOC) => return Ok(None),
            _ if has(elf::SHF_TLS) => {
                return unsupported("has thread-local variables, which need a shared library");
            }
            _ if has(elf::SHF_EXECINSTR) && has(elf::SHF_WRITE) => {
                return unsupported("is both writable and executable");
            }
            _ if matches!(stem, "ctors" | "dtors" | "init" | "fini" | "preinit_array") => {
                return unsupported("is start-up code in a form that is not supported");
            }
            elf::SHT_INIT_ARRAY => Role::Constructors { priority },
            elf::SHT_FINI_ARRAY => Role::Destructors { priority },
            _ if name == ".eh_frame" => Role::UnwindTable,
            elf::SHT_PROGBITS if has(elf::SHF_EXECINSTR) => Role::Code,
            elf::SHT_PROGBITS | elf::SHT_NOBITS => Role::Data,
            kind => return unsupported(&format!("has the unknown type {kind:#x}")),
        };
        let (size, align) = (header.sh_size(LE), alignment(header.sh_addralign(LE), name)?);
        Ok(Some(Section { index, name, role, size, align, bytes: header.data(LE, self.bytes)? }))
    }

    fn symbol(&self, index: SymbolIndex, symbol: &'a Sym64<LE>) -> Result<Symbol<'a>, Reason> {
        let name = str::from_utf8(self.symbols.symbol_name(LE, symbol)?)?;
        match symbol.st_type() {
            elf::STT_GNU_IFUNC => {
                Err(format!("'{name}' is an ifunc, which needs a shared library"))?
            }
            elf::STT_TLS => Err(format!("'{name}' is thread-local, which needs a shared library"))?,
            _ => {}
        }
        let (value, size) = (symbol.st_value(LE), symbol.st_size(LE));
        let section = self.symbols.symbol_section(LE, symbol, index)?;
        let place = match (section, symbol.st_shndx(LE)) {
            (Some(section), _) => Place::InSection { section: section.0, offset: value as usize },
            (_, elf::SHN_UNDEF) => Place::Undefined,
            (_, elf::SHN_ABS) => Place::Absolute(value as usize),
            (_, elf::SHN_COMMON) => Place::Common { size, align: alignment(value, name)? },
            (_, other) => Err(format!("'{name}' is in the unknown section {other:#x}"))?,
        };
        // Any number of objects may have a copy of a group.
        let flags = section.map(|index| self.sections.section(index)).transpose()?;
        let is_grouped = flags.is_some_and(|it| it.sh_flags(LE).contains(elf::SHF_GROUP));
        let strength = match (symbol.st_bind(), place) {
            (elf::STB_LOCAL, _) => None,
            (_, Place::Common { size, .. }) => Some(Strength::Common { size }),
            (elf::STB_GLOBAL, _) if !is_grouped => Some(Strength::Strong),
            _ => Some(Strength::Weak),
        };
        Ok(Symbol { name, place, strength, is_function: symbol.st_type() == elf::STT_FUNC })
    }
}

impl Symbol<'_> {
    /// Where the object itself has it, given where the sections are.
    pub fn address(&self, sections: &[usize]) -> Option<usize> {
        match self.place {
            Place::Absolute(address) => Some(address),
            Place::InSection { section, offset } => {
                sections.get(section).filter(|&&base| base != 0).map(|it| it.wrapping_add(offset))
            }
            Place::Undefined | Place::Common { .. } => None,
        }
    }
}

fn alignment(align: u64, name: &str) -> Result<usize, Reason> {
    let align = align.max(1) as usize;
    match align.is_power_of_two() && align <= PAGE << 9 {
        true => Ok(align),
        false => Err(format!("'{name}' asks for an alignment of {align}").into()),
    }
}
