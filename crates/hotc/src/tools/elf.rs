//! The object file that tells a debugger of some linked code: its symbols and its DWARF, with
//! final addresses and none of the code itself.

use object::Endianness;
use object::elf;
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};

use super::dwarf;
use crate::error::{Error, ErrorKind, Result};
use crate::link::Linked;

pub fn describe(linked: &Linked, base: usize) -> Result<Vec<u8>> {
    let fail = |error: &dyn std::error::Error| {
        Error::message(ErrorKind::Link, format!("cannot make debug information: {error}"))
    };
    let sections = dwarf::describe(linked, base).map_err(|error| fail(&error))?;
    write(linked, base, &sections).map_err(|error| fail(&error))
}

fn write(
    linked: &Linked,
    base: usize,
    sections: &[dwarf::Section],
) -> object::write::Result<Vec<u8>> {
    let (module, code) = (&linked.object.module, &linked.object.code);
    let mut bytes = Vec::new();
    let mut out = Writer::new(Endianness::Little, true, &mut bytes);
    // The offsets of names are known only once their tables have been reserved.
    let header = |sh_type, sh_offset, sh_size: usize| SectionHeader {
        sh_name: 0,
        sh_type,
        sh_flags: elf::SectionFlags(0),
        sh_addr: 0,
        sh_offset,
        sh_size: sh_size as u64,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    };

    out.reserve_file_header();
    let text = out.reserve_section_index();
    let text_header = SectionHeader {
        sh_flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        sh_addr: base as u64,
        ..header(elf::SHT_NOBITS, 0, code.bytes.len())
    };
    let mut headers = vec![(out.add_section_name(b".text"), text_header)];
    for (name, contents) in sections {
        out.reserve_section_index();
        let (name, offset) =
            (out.add_section_name(name.as_bytes()), out.reserve(contents.len() as u64, 1));
        headers.push((name, header(elf::SHT_PROGBITS, offset, contents.len())));
    }
    out.reserve_null_symbol_index();
    let names = code.functions.iter().map(|function| {
        out.reserve_symbol_index(Some(text));
        out.add_string(module.name(function.symbol).as_bytes())
    });
    let names: Vec<_> = names.collect();
    out.reserve_symtab_section_index();
    out.reserve_symtab();
    out.reserve_strtab_section_index();
    out.reserve_strtab()?;
    out.reserve_shstrtab_section_index();
    out.reserve_shstrtab()?;
    out.reserve_section_headers();

    out.write_file_header(&FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_DYN,
        e_machine: elf::EM_X86_64,
        e_entry: 0,
        e_flags: elf::FileFlags(0),
    })?;
    sections.iter().for_each(|(_, contents)| out.write(contents));
    out.write_null_symbol();
    for (function, name) in code.functions.iter().zip(names) {
        out.write_symbol(&Sym {
            section: Some(text.0),
            st_name: out.string_offset(Some(name)),
            st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
            st_other: elf::SymbolOther(0),
            st_shndx: elf::SHN_UNDEF,
            st_value: base as u64 + u64::from(function.offset),
            st_size: function.size.into(),
        });
    }
    out.write_strtab();
    out.write_shstrtab();
    out.write_null_section_header();
    for (name, header) in headers {
        out.write_section_header(&SectionHeader {
            sh_name: out.section_name_offset(Some(name)),
            ..header
        });
    }
    out.write_symtab_section_header(1);
    out.write_strtab_section_header();
    out.write_shstrtab_section_header();
    Ok(bytes)
}
