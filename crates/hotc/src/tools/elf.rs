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
    let header = |name, sh_type, sh_offset: usize, sh_size: usize| SectionHeader {
        name: Some(name),
        sh_type,
        sh_flags: 0,
        sh_addr: 0,
        sh_offset: sh_offset as u64,
        sh_size: sh_size as u64,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    };

    out.reserve_file_header();
    let text = out.reserve_section_index();
    let mut headers = vec![SectionHeader {
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: base as u64,
        ..header(out.add_section_name(b".text"), elf::SHT_NOBITS, 0, code.bytes.len())
    }];
    for (name, contents) in sections {
        out.reserve_section_index();
        let (name, offset) =
            (out.add_section_name(name.as_bytes()), out.reserve(contents.len(), 1));
        headers.push(header(name, elf::SHT_PROGBITS, offset, contents.len()));
    }
    out.reserve_null_symbol_index();
    let symbols = code.functions.iter().map(|function| {
        out.reserve_symbol_index(Some(text));
        Sym {
            name: Some(out.add_string(module.name(function.symbol).as_bytes())),
            section: Some(text),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
            st_other: 0,
            st_shndx: 0,
            st_value: base as u64 + u64::from(function.offset),
            st_size: function.size.into(),
        }
    });
    let symbols: Vec<_> = symbols.collect();
    out.reserve_symtab_section_index();
    out.reserve_symtab();
    out.reserve_strtab_section_index();
    out.reserve_strtab();
    out.reserve_shstrtab_section_index();
    out.reserve_shstrtab();
    out.reserve_section_headers();

    out.write_file_header(&FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_DYN,
        e_machine: elf::EM_X86_64,
        e_entry: 0,
        e_flags: 0,
    })?;
    sections.iter().for_each(|(_, contents)| out.write(contents));
    out.write_null_symbol();
    symbols.iter().for_each(|symbol| out.write_symbol(symbol));
    out.write_strtab();
    out.write_shstrtab();
    out.write_null_section_header();
    headers.iter().for_each(|header| out.write_section_header(header));
    out.write_symtab_section_header(1);
    out.write_strtab_section_header();
    out.write_shstrtab_section_header();
    Ok(bytes)
}
