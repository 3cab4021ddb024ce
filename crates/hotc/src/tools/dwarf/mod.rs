//! DWARF for a linked module: its lines, frames, functions and variables.

mod frames;
mod functions;
mod types;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gimli::write::{Address, AttributeValue as Value, DwarfUnit, EndianVec, Expression, FileId};
use gimli::write::{LineProgram, LineString, Result, Sections, UnitEntryId};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, LittleEndian};
use hashbrown::HashMap;
use hotc_front::types::TypeId;
use hotc_ir::{Definition, Linkage, Position, SymbolId, SymbolKind};

use crate::compile::Object;
use crate::link::Linked;

/// Its name and its contents.
pub type Section = (&'static str, Vec<u8>);

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 5, address_size: 8 };

struct Describer<'a> {
    linked: &'a Linked,
    object: &'a Object,
    base: usize,
    dwarf: DwarfUnit,
    files: HashMap<PathBuf, FileId>,
    types: HashMap<TypeId, UnitEntryId>,
    /// The structs and unions that have an entry, and no members yet.
    unfinished: Vec<(TypeId, UnitEntryId)>,
    /// The named static objects that have no entry yet, in the order of their positions.
    statics: std::collections::BTreeSet<(Position, SymbolId)>,
}

pub fn describe(linked: &Linked, base: usize) -> Result<Vec<Section>> {
    let object = &*linked.object;
    let statics = object.definitions().filter_map(|(id, _)| {
        let symbol = &object.module.symbols[id];
        let is_data = matches!(symbol.definition, Definition::Data(_));
        (is_data && symbol.kind == SymbolKind::Data).then_some((symbol.position, id))
    });
    let mut describer = Describer {
        linked,
        object,
        base,
        dwarf: DwarfUnit::new(ENCODING),
        files: HashMap::new(),
        types: HashMap::new(),
        unfinished: Vec::new(),
        statics: statics.collect(),
    };
    describer.unit();

    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    describer.dwarf.write(&mut sections)?;
    frames::describe(&object.code, base).write_debug_frame(&mut sections.debug_frame)?;
    let mut written = Vec::new();
    sections.for_each_mut(|id, section| {
        written.extend(Some((id.name(), section.take())).filter(|(_, bytes)| !bytes.is_empty()));
        Result::Ok(())
    })?;
    Ok(written)
}

impl Describer<'_> {
    fn unit(&mut self) {
        let (root, object) = (self.dwarf.unit.root(), self.object);
        let folder = std::env::current_dir().unwrap_or_else(|_| ".".into());
        let name = object.unit.debug_info.file.as_path();
        let (lines, none) = (LineEncoding::default(), None);
        self.dwarf.unit.line_program =
            LineProgram::new(ENCODING, lines, line_string(&folder), none, line_string(name), None);
        self.set(root, gimli::DW_AT_producer, string(concat!("hotc ", env!("CARGO_PKG_VERSION"))));
        self.set(root, gimli::DW_AT_language, Value::Language(gimli::DW_LANG_C11));
        self.set(root, gimli::DW_AT_name, string(name.as_os_str().as_bytes()));
        self.set(root, gimli::DW_AT_comp_dir, string(folder.as_os_str().as_bytes()));
        self.set_code(root, 0, object.code.bytes.len() as u32);
        object.code.functions.iter().for_each(|function| self.function(function));
        self.add_statics(root, Position(0)..=Position(u32::MAX));
        self.finish_types();
    }

    fn add_statics(&mut self, scope: UnitEntryId, range: std::ops::RangeInclusive<Position>) {
        let range = (*range.start(), SymbolId(0))..=(*range.end(), SymbolId(u32::MAX));
        let statics: Vec<_> = self.statics.extract_if(range, |_| true).collect();
        for (_, symbol) in statics {
            let Some(ty) = self.object.unit.symbol_types[symbol] else { continue };
            let entry = self.symbol(scope, gimli::DW_TAG_variable, symbol);
            let mut location = Expression::new();
            location.op_addr(Address::Constant(self.linked.bindings[symbol].address as u64));
            self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
            self.set_type(entry, ty);
        }
    }

    fn symbol(&mut self, parent: UnitEntryId, tag: DwTag, id: SymbolId) -> UnitEntryId {
        let symbol = &self.object.module.symbols[id];
        // A static local's symbol is `FUNCTION.NAME`, and perhaps a number.
        let name = self.object.module.name(id);
        let name = name.split('.').nth(1).unwrap_or(name);
        let entry = self.declare(parent, tag, name, symbol.position);
        if symbol.linkage != Linkage::Local {
            self.set(entry, gimli::DW_AT_external, Value::FlagPresent);
        }
        entry
    }

    fn declare(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        name: &str,
        at: Position,
    ) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        self.set(entry, gimli::DW_AT_name, string(name));
        if let Some((file, line)) = self.line_of(at) {
            self.set(entry, gimli::DW_AT_decl_file, Value::FileIndex(Some(file)));
            self.set(entry, gimli::DW_AT_decl_line, Value::Udata(line));
        }
        entry
    }

    fn line_of(&mut self, position: Position) -> Option<(FileId, u64)> {
        let place = self.object.unit.sources.place(position)?;
        let lines = &mut self.dwarf.unit.line_program;
        let file = self.files.entry(place.file).or_insert_with_key(|path| {
            lines.add_file(line_string(path), lines.default_directory(), None)
        });
        Some((*file, place.line.into()))
    }

    fn set_code(&mut self, entry: UnitEntryId, offset: u32, size: u32) {
        self.set(entry, gimli::DW_AT_low_pc, Value::Address(self.address(offset)));
        self.set(entry, gimli::DW_AT_high_pc, Value::Udata(size.into()));
    }

    fn address(&self, offset: u32) -> Address {
        Address::Constant(self.base as u64 + u64::from(offset))
    }

    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }
}

fn string(text: impl AsRef<[u8]>) -> Value {
    Value::String(before_null(text.as_ref()))
}

fn line_string(path: &Path) -> LineString {
    LineString::String(before_null(path.as_os_str().as_bytes()))
}

/// `#line` can put anything in a file's name.
fn before_null(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().take_while(|&byte| byte != 0).collect()
}
