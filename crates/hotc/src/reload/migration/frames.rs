//! A frame that is running finishes its old body, so it must not depend on anything that changes.

use std::sync::Arc;

use hashbrown::HashSet;
use hotc_ir::{Definition, SymbolId, SymbolKind};

use super::Situation;
use super::inventory::Inventory;
use super::locate::typed_target;
use crate::error::{Error, Result};
use crate::live::{CodeUnit, Frame, Pause};
use crate::os;
use crate::reload::conversion::Conversions;
use crate::reload::refusal::Spot;
use crate::reload::types::{Importer, Type};

/// What a frame may be holding on to.
pub struct Claim<'a> {
    frame: &'a Frame,
    /// What the pointers among its values point to.
    pointees: Vec<Type>,
}

/// The homes of the variables that are converted or moved, and of those that stay as they are.
struct Homes {
    changed: HashSet<usize>,
    staying: HashSet<usize>,
}

pub fn check_code<'a>(
    situation: &Situation,
    conversions: &mut Conversions,
    pause: &'a Pause,
) -> Result<Vec<Claim<'a>>> {
    if pause.frames().is_empty() {
        return Ok(Vec::new());
    }
    let (homes, mut seen) = (Homes::new(situation), HashSet::new());
    for frame in pause.frames() {
        let mut bodies = vec![(frame.unit.clone(), frame.function)];
        while let Some((unit, function)) = bodies.pop() {
            if seen.insert((unit.base, function))
                && let Some(what) =
                    dependency(situation, conversions, &homes, (&unit, function), &mut bodies)
            {
                let is_own = (unit.base, function) == (frame.unit.base, frame.function);
                let callee =
                    format!("may call the removed '{}', which ", unit.object.module.name(function));
                return Err(refuse(frame, &format!("{}{what}", if is_own { "" } else { &callee })));
            }
        }
    }
    Ok(pause.frames().iter().map(|frame| Claim::new(situation, frame)).collect())
}

/// What a body depends on that changes. Adds the old bodies that it can still call to `bodies`.
fn dependency(
    situation: &Situation,
    conversions: &mut Conversions,
    homes: &Homes,
    (unit, function): (&CodeUnit, SymbolId),
    bodies: &mut Vec<(Arc<CodeUnit>, SymbolId)>,
) -> Option<String> {
    let Situation { program, legacy, ledger, changed, .. } = situation;
    let (facts, module) = (&unit.object.unit.facts, &unit.object.module);
    let (usage, mut importer) = (facts.usage_of(function)?, Importer::new(&unit.object.unit));
    for &symbol in usage.symbols.of(&facts.used_symbols).iter().flatten() {
        let (name, binding) = (module.name(symbol), unit.bindings[symbol]);
        let lost = legacy.functions.get(&binding.address);
        if homes.changed.contains(&binding.address) {
            return Some(format!("names '{name}', which changes"));
        } else if lost.is_some_and(|lost| lost.new.is_some()) {
            return Some(format!("may call '{name}' with its old signature"));
        } else if lost.is_some() || ledger.removed.contains_key(&binding.address) {
            // SAFETY: a function's slot is a word of the arena. It keeps the last body of a removed one.
            let body = unsafe { os::read_word(binding.slot) };
            bodies.extend(
                program
                    .live()
                    .unit_at(body)
                    .and_then(|it| Some((it.clone(), it.function_at(body)?))),
            );
        } else if module.symbols[symbol].kind != SymbolKind::Function
            && !homes.staying.contains(&binding.address)
            && (module.symbols[symbol].definition != Definition::Import
                || program.arena.as_ref()?.addresses().contains(&binding.address))
            && let Some(ty) = unit.object.unit.symbol_types[symbol].filter(|_| !name.is_empty())
            && let Some(changed) = situation.change_behind(&importer.import(ty))
        {
            return Some(format!("names the removed '{name}', which leads to '{changed}'"));
        }
    }
    for &ty in usage.layouts.of(&facts.used_types) {
        let ty = importer.import(ty);
        if ty.is_function() {
            let mut lost =
                legacy.functions.iter().filter(|(_, lost)| lost.new.is_some() && lost.old == ty);
            if let Some((_, lost)) = lost.find(|&(&address, _)| program.is_exposed(address)) {
                return Some(format!(
                    "may call '{}' through a pointer, with its old signature",
                    lost.name
                ));
            }
        } else if ty.is_record() || changed.contains_key(&ty.key) {
            let new = conversions.successions[unit.module].successor(&ty);
            if !conversions.is_same(unit.module, &ty, &new) {
                return Some(format!("uses '{ty}', which changes"));
            }
        }
    }
    None
}

impl<'a> Claim<'a> {
    fn new(situation: &Situation, frame: &'a Frame) -> Self {
        let unit = &frame.unit.object.unit;
        let (schema, mut importer) =
            (&situation.ledger.schemas[frame.unit.module], Importer::new(unit));
        let held = unit
            .facts
            .usage_of(frame.function)
            .map_or(&[][..], |it| it.held.of(&unit.facts.used_types));
        let mut pointees = HashSet::new();
        for ty in held.iter().map(|&ty| importer.import(ty)) {
            pointees.extend(
                ty.contents().into_iter().filter_map(Type::pointee).map(|it| schema.resolve(it)),
            );
        }
        Self { frame, pointees: pointees.into_iter().collect() }
    }

    /// The blocks that the frame points to. A stack has leftovers on it, so a word counts only if
    /// the frame has a pointer of a type that fits.
    pub fn check_words(&self, situation: &Situation, inventory: &Inventory) -> Result<Vec<usize>> {
        let is_loose = |ty: &Type| ty.is_void() || ty.is_byte();
        let mut held = Vec::new();
        for &word in &self.frame.words {
            if let Some(lost) = situation.legacy.functions.get(&word)
                && self.pointees.iter().any(|ty| ty.is_void() || ty.is_function())
            {
                return Err(refuse(
                    self.frame,
                    &format!("holds a pointer to '{}', which changes", lost.name),
                ));
            }
            let Some(index) = inventory.find(word) else { continue };
            let (shape, offset) = (inventory.shape(index), word - inventory.blocks[index].start);
            let escapes = situation.escapes;
            let is_erased =
                || shape.nodes(situation).iter().any(|node| escapes.erased.contains_key(node));
            let fits = |ty: &Type| {
                typed_target(&shape.conversion, offset, ty).is_some()
                    || is_loose(ty) && is_erased()
                    || escapes.viewed.contains(&ty.key)
                        && ty.is_record()
                        && situation.ledger.flows.views.contains_key(&ty.key)
            };
            if !self.pointees.iter().any(fits) {
                continue;
            }
            if shape.is_changed {
                return Err(refuse(
                    self.frame,
                    &format!("holds a pointer into {}, which changes", shape.describe(situation)),
                ));
            }
            held.push(index);
        }
        Ok(held)
    }
}

impl Homes {
    fn new(Situation { program, legacy, .. }: &Situation) -> Self {
        let changed = legacy.variables.iter().filter(|(_, bequest)| bequest.is_converted());
        let changed = changed.map(|(old, _)| program.modules[old.module].homes[old.symbol].address);
        let all = program
            .modules
            .iter()
            .flat_map(|linked| linked.definitions().map(|(id, _)| linked.homes[id].address));
        Self {
            changed: changed.collect(),
            staying: all.filter(|it| !legacy.vacated.contains(it)).collect(),
        }
    }
}

fn refuse(frame: &Frame, what: &str) -> Error {
    let state = if frame.is_suspended { "is suspended in a coroutine" } else { "is running" };
    Spot::new(&frame.unit.object, frame.position).refuse(
        format!("'{}' {state}, and {what}", frame.name()),
        "keep the pointer in a global and move that work into a function that it calls, reload when it has returned",
    )
}
