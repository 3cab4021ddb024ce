//! Fills in the addresses in native objects, as the x86-64 psABI's table of relocations says.

use hashbrown::{HashMap, HashSet};
use hotc_codegen::Code;
use hotc_ir::SymbolKind;
use object::LittleEndian as LE;
use object::elf::{self, Rela64};

use super::detour::{self, Sweep};
use super::elf::{Place, Role, Section, Symbol};
use super::{Contents, Placed, Reason, Strength, Unwritten};
use crate::error::{Error, ErrorKind, Result};
use crate::link::imports::Import;
use crate::link::write::no_memory;
use crate::link::{Plan, Program};
use crate::os::{Extent, UnwindTable, WORD};

struct Relocator<'a> {
    program: &'a Program,
    plan: &'a Plan,
    replaced: HashSet<usize>,
    extent: Extent,
    /// What stands for the global offset table, whose entries may lie anywhere near it.
    table: usize,
    /// By the address that they lead to.
    slots: HashMap<usize, usize>,
    jumps: HashMap<usize, usize>,
    /// By name, and by whether a call needs it.
    resolved: HashMap<(Box<str>, bool), Option<usize>>,
    /// What to write, and where.
    code: Vec<(usize, Vec<u8>)>,
    data: Vec<(usize, Vec<u8>)>,
    unwind_tables: Vec<usize>,
    contents: Contents,
}

/// A section that is being relocated.
struct Site<'a> {
    section: &'a Section<'a>,
    base: usize,
    bytes: Vec<u8>,
    sweep: Sweep<'a>,
}

impl Program {
    pub(in crate::link) fn write_natives(&mut self, plan: &Plan) -> Result<()> {
        let Some(Unwritten { placed, extent, replaced }) = self.imports.natives.unwritten.take()
        else {
            return Ok(());
        };
        let borrowed = self.imports.natives.linked.borrowed.iter();
        let moved = borrowed.filter(|&(name, &address)| {
            self.planned_definition(plan, &replaced, name).is_none_or(|(new, _)| new != address)
        });
        if let Some((name, _)) = moved.min() {
            let message = format!("cannot reload: an object file has the address of '{name}'");
            return Err(Error::message(ErrorKind::Refused, message + ", which would move or go"));
        }

        let (slots, jumps, resolved, code, data, unwind_tables, contents) = Default::default();
        let mut relocator = Relocator {
            program: self,
            plan,
            replaced,
            table: extent.data_end(),
            extent,
            slots,
            jumps,
            resolved,
            code,
            data,
            unwind_tables,
            contents,
        };
        for object in &placed {
            if let Err(reason) = relocator.object(object) {
                self.imports.natives.give_up(&object.input);
                return Err(object.input.rejection(reason));
            }
        }
        let Relocator { extent, code, data, unwind_tables, contents, .. } = relocator;

        let natives = &mut self.imports.natives;
        let arena = natives.arena.as_mut().expect("gathering made the arena");
        let mut fresh = arena.grow(extent, 0).map_err(no_memory)?;
        for (address, bytes) in code {
            fresh.code(address, bytes.len()).copy_from_slice(&bytes);
        }
        for (address, bytes) in data {
            fresh.data(address, bytes.len()).copy_from_slice(&bytes);
        }
        fresh.seal().map_err(no_memory)?;
        // SAFETY: the host vouched for the objects, and the tables are dropped before the arena.
        let register = |table| unsafe { UnwindTable::register(table, true) };
        let unwind_tables = unwind_tables.into_iter().map(register).collect();
        let symbols = std::mem::take(&mut natives.planned.symbols);
        natives.planned = Contents { symbols, unwind_tables, ..contents };
        Ok(())
    }

    /// The address and kind of the script's definition that `name` will mean.
    fn planned_definition(
        &self,
        plan: &Plan,
        replaced: &HashSet<usize>,
        name: &str,
    ) -> Option<(usize, SymbolKind)> {
        let arrival = |module| plan.modules.iter().find(|it| it.0 == module).map(|it| &it.1);
        let (linked, found) = match plan.globals.get(name) {
            Some(found) => (arrival(found.module)?, found),
            None => {
                let found = self.globals.get(name).filter(|it| !replaced.contains(&it.module))?;
                (&self.modules[found.module], found)
            }
        };
        Some((linked.homes[found.symbol].address, linked.object.module.symbols[found.symbol].kind))
    }
}

impl Relocator<'_> {
    fn object(&mut self, Placed { input, addresses }: &Placed) -> Result<(), Reason> {
        let elf = input.parse()?;
        let (symbols, relocations) = (elf.symbols()?, elf.relocations()?);
        let mut entries = vec![Vec::new(); addresses.len()];
        for symbol in symbols.iter().filter(|symbol| symbol.is_function) {
            if let Place::InSection { section, offset } = symbol.place {
                entries[section].push(offset);
            }
        }
        for section in &elf.sections()? {
            let sweep = Sweep::new(section.bytes, std::mem::take(&mut entries[section.index]));
            let base = addresses[section.index];
            let mut site = Site { section, base, bytes: section.bytes.to_vec(), sweep };
            for relocation in &relocations[section.index] {
                let symbol = symbols.get(relocation.r_sym(LE, false) as usize);
                let symbol = symbol.ok_or("a relocation names a missing symbol")?;
                let kind = relocation.r_type(LE, false);
                let target = self.address(symbol, addresses, kind == elf::R_X86_64_PLT32)?;
                self.apply(&mut site, relocation, target).map_err(|reason| {
                    let (kind, section) = (name_of(kind), section.name);
                    let name = if symbol.name.is_empty() { "a local symbol" } else { symbol.name };
                    format!("relocation {kind} against {name} in section '{section}' {reason}")
                })?;
            }
            self.keep(site);
        }
        Ok(())
    }

    fn keep(&mut self, Site { section, base, bytes, .. }: Site) {
        let words = bytes.as_chunks().0.iter().map(|&word| usize::from_le_bytes(word));
        match section.role {
            Role::Code => return self.code.push((base, bytes)),
            Role::Data => {}
            Role::UnwindTable => self.unwind_tables.push(base),
            Role::Constructors { priority } => {
                self.contents.constructors.extend(words.map(|word| (priority, word)));
            }
            Role::Destructors { priority } => {
                self.contents.destructors.extend(words.map(|word| (priority, word)));
            }
        }
        self.data.push((base, bytes));
    }

    fn address(
        &mut self,
        symbol: &Symbol,
        sections: &[usize],
        is_called: bool,
    ) -> Result<usize, Reason> {
        let name = symbol.name;
        match (symbol.strength, symbol.address(sections)) {
            (None | Some(Strength::Strong), Some(address)) => return Ok(address),
            (None, None) if matches!(symbol.place, Place::Undefined) => return Ok(0),
            (None, None) => Err(format!("it refers to '{name}' in a section that is not loaded"))?,
            _ if name == "_GLOBAL_OFFSET_TABLE_" => return Ok(self.table),
            _ => {}
        }
        let key = (name.into(), is_called);
        let address = match self.resolved.get(&key) {
            Some(&known) => known,
            None => self.resolve(name, is_called)?,
        };
        self.resolved.insert(key, address);
        let absent = (symbol.strength == Some(Strength::Weak)).then_some(0);
        Ok(address.or(absent).ok_or_else(|| format!("undefined symbol '{name}'"))?)
    }

    fn resolve(&mut self, name: &str, is_called: bool) -> Result<Option<usize>, Reason> {
        let program = self.program;
        if let Some((address, kind)) = program.planned_definition(self.plan, &self.replaced, name) {
            if kind == SymbolKind::ThreadLocal {
                Err(format!("it uses '{name}', which a script defines as thread-local"))?;
            }
            self.contents.borrowed.insert(name.into(), address);
            return Ok(Some(address));
        }
        let kind = if is_called { SymbolKind::Function } else { SymbolKind::Data };
        Ok(match program.imports.find(name, kind, program) {
            Some(Import::Address(address)) => Some(address),
            Some(Import::Code(bytes)) => Some(self.add_code(bytes)),
            Some(Import::ThreadLocal(_)) | None => None,
        })
    }

    fn apply(&mut self, site: &mut Site, entry: &Rela64<LE>, target: usize) -> Result<(), Reason> {
        let (offset, addend) = (entry.r_offset.get(LE) as usize, entry.r_addend.get(LE) as isize);
        let (place, table) = (site.base.wrapping_add(offset), self.table);
        let from = |origin: usize, to: usize| to.wrapping_add_signed(addend).wrapping_sub(origin);
        let fits = |value: usize| i32::try_from(value as isize).is_ok();
        let (value, size) = match entry.r_type(LE, false) {
            elf::R_X86_64_NONE => return Ok(()),
            elf::R_X86_64_64 => (from(0, target), 8),
            elf::R_X86_64_PC64 => (from(place, target), 8),
            elf::R_X86_64_GOTPC64 => (from(place, table), 8),
            elf::R_X86_64_GOTOFF64 | elf::R_X86_64_PLTOFF64 => (from(table, target), 8),
            elf::R_X86_64_GOT64 => (from(table, self.slot(target)), 8),
            elf::R_X86_64_GOTPC32 => (from(place, table), 4),
            elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => {
                (from(place, self.slot(target)), 4)
            }
            elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 if fits(from(place, target)) => {
                (from(place, target), 4)
            }
            elf::R_X86_64_PLT32 => (from(place, self.jump(target)), 4),
            elf::R_X86_64_PC32 if site.section.role == Role::Code => {
                return self.detour(site, offset, from(0, target));
            }
            elf::R_X86_64_PC32 => (from(place, target), 4),
            elf::R_X86_64_32 | elf::R_X86_64_32S => Err("needs low addresses; compile with -fPIC")?,
            _ => Err("is not supported")?,
        };
        if size == 4 && !fits(value) {
            Err("cannot reach its target, which is more than 2 GiB away")?;
        }
        let field = site.bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..size));
        field.ok_or("lies outside the section")?.copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }

    /// Replaces the instruction whose field at `offset` cannot reach far enough.
    fn detour(&mut self, site: &mut Site, offset: usize, value: usize) -> Result<(), Reason> {
        let far = "is more than 2 GiB from its target; compile with -fPIC";
        let detour = site.sweep.detour(offset, value).ok_or(far)?;
        let address = self.extent.allocate_code(detour.len(), 1);
        let code = detour.install(&mut site.bytes, site.base, address);
        self.code.push((address, code));
        Ok(())
    }

    fn slot(&mut self, target: usize) -> usize {
        *self.slots.entry(target).or_insert_with(|| {
            let slot = self.extent.allocate_data(WORD as u64, WORD);
            self.data.push((slot, target.to_le_bytes().into()));
            slot
        })
    }

    fn jump(&mut self, target: usize) -> usize {
        let known = self.jumps.get(&target).copied();
        let jump = known.unwrap_or_else(|| self.add_code(detour::far_jump(target)));
        self.jumps.insert(target, jump);
        jump
    }

    fn add_code(&mut self, bytes: Vec<u8>) -> usize {
        let address = self.extent.allocate_code(bytes.len(), Code::ALIGN);
        self.code.push((address, bytes));
        address
    }
}

fn name_of(kind: elf::RelocationType) -> String {
    elf::NAMES_R_X86_64.name(kind).map_or_else(|| format!("of type {}", kind.0), str::to_owned)
}
