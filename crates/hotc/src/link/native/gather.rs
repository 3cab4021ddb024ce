//! Chooses the objects that a link takes in, and gives their sections and symbols addresses.

use hashbrown::{HashMap, HashSet};
use hotc_ir::Linkage;

use super::elf::{Place, Role, Symbol};
use super::{Contents, Definition, Input, Natives, Placed, Reason, Strength, Unwritten};
use crate::error::{Error, ErrorKind, Result};
use crate::link::write::no_memory;
use crate::link::{Arrival, Program};
use crate::os::{Arena, Extent};

/// An unwind table ends with this many zeros.
const TERMINATOR: u64 = 4;

impl Program {
    pub(in crate::link) fn gather_natives(
        &mut self,
        arrivals: &[Arrival],
        are_patches: bool,
    ) -> Result<()> {
        if self.imports.natives.is_unused() {
            return Ok(());
        }
        let (mut arriving, mut wanted) = (HashMap::new(), Vec::new());
        for module in arrivals.iter().map(|arrival| &arrival.object.module) {
            for (id, symbol) in module.symbols.entries() {
                match (symbol.definition, symbol.linkage) {
                    (hotc_ir::Definition::Import, Linkage::Global) => {
                        wanted.push(module.name(id).to_owned());
                    }
                    (hotc_ir::Definition::Import, _) | (_, Linkage::Local) => {}
                    (_, linkage) => _ = arriving.insert(module.name(id), linkage),
                }
            }
        }
        let replaced: HashSet<_> =
            arrivals.iter().filter(|_| !are_patches).map(|arrival| arrival.module).collect();
        let Self { globals, imports, .. } = self;
        let is_scripts = |name: &str| {
            arriving.contains_key(name)
                || globals.get(name).is_some_and(|found| !replaced.contains(&found.module))
        };

        let natives = &mut imports.natives;
        natives.planned = Contents::default();
        let mut extent = match &mut natives.arena {
            Some(arena) => arena.extent(),
            empty => empty.insert(Arena::new().map_err(no_memory)?).extent(),
        };
        let mut placed = Vec::new();
        for input in natives.waiting.clone() {
            let result = natives.place(input.clone(), &mut extent, &mut wanted);
            placed.push(result.inspect_err(|_| natives.give_up(&input))?);
        }
        let mut next = 0;
        while let Some(name) = wanted.get(next) {
            next += 1;
            let is_known = is_scripts(name)
                || imports.host.contains_key(&name[..])
                || natives.definition(name).is_some();
            let member = || natives.archives.iter().find_map(|archive| archive.member_with(name));
            if !is_known && let Some(member) = member().cloned() {
                placed.push(natives.place(member, &mut extent, &mut wanted)?);
            }
        }

        let names = natives.planned.symbols.keys().map(|name| &name[..]);
        let rivals = names.filter(|name| is_scripts(name)).chain(arriving.keys().copied());
        let rivals = rivals.filter_map(|name| Some((name, natives.definition(name)?)));
        let rivals = rivals.filter(|(_, definition)| definition.strength == Strength::Strong);
        if let Some((name, definition)) = rivals.min_by_key(|&(name, _)| name) {
            return Err(duplicate(name, "a script", &definition.input));
        }
        natives.unwritten = Some(Unwritten { placed, extent, replaced });
        Ok(())
    }
}

impl Natives {
    /// Adds the names that the object needs to `wanted`.
    fn place(
        &mut self,
        input: Input,
        extent: &mut Extent,
        wanted: &mut Vec<String>,
    ) -> Result<Placed> {
        let elf = input.parse()?;
        let reject = |reason: Reason| input.rejection(reason);
        let mut addresses = vec![0; elf.section_count()];
        for section in elf.sections().map_err(reject)? {
            addresses[section.index] = match section.role {
                Role::Code => extent.allocate_code(section.bytes.len().max(1), section.align),
                Role::UnwindTable => {
                    extent.allocate_data(section.size.saturating_add(TERMINATOR), section.align)
                }
                _ => extent.allocate_data(section.size, section.align),
            };
        }
        for symbol in elf.symbols().map_err(reject)? {
            let Symbol { name, place, strength: Some(strength), .. } = symbol else { continue };
            let address = match place {
                Place::Undefined => {
                    wanted.extend((strength == Strength::Strong).then(|| name.to_owned()));
                    continue;
                }
                Place::Common { size, align } => extent.allocate_data(size, align),
                _ => symbol.address(&addresses).ok_or_else(|| {
                    reject(format!("'{name}' is in a section that is not loaded").into())
                })?,
            };
            self.define(name, Definition { address, strength, input: input.name.clone() })?;
        }
        Ok(Placed { input, addresses })
    }

    fn define(&mut self, name: &str, new: Definition) -> Result<()> {
        let is_linked = self.linked.symbols.contains_key(name);
        match self.definition(name) {
            Some(old) if new.strength <= old.strength && new.strength != Strength::Strong => {}
            Some(old) if is_linked || old.strength == Strength::Strong => {
                return Err(duplicate(name, &format!("'{}'", old.input), &new.input));
            }
            _ => _ = self.planned.symbols.insert(name.into(), new),
        }
        Ok(())
    }
}

fn duplicate(name: &str, first: &str, second: &str) -> Error {
    let message = format!("duplicate definition of '{name}', in {first} and in '{second}'");
    Error::message(ErrorKind::Link, message)
}
