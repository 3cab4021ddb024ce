//! What can be settled only at the end of the translation unit.

use hashbrown::HashMap;
use hotc_ir::{Definition, Index, SymbolKind};

use super::Checker;
use crate::Unit;
use crate::attribute::Flags;
use crate::names::Name;
use crate::objects::{Global, GlobalId, State, Visibility};
use crate::patch::Recall;

impl Checker<'_> {
    /// With `remembers`, the unit can be patched.
    pub fn into_unit(self, remembers: bool) -> Unit {
        let is_valid = !self.input.diagnostics.has_errors();
        let gathers_facts = is_valid && self.options.is_reloadable;
        let (input, types, mut knowledge) = self.into_parts();
        let (names, sources, diagnostics, memory) = input.pause();
        let objects = &mut knowledge.objects;
        objects.finish(&names);
        if gathers_facts {
            objects.finish_facts(&types, &names);
        }
        let facts = std::mem::take(&mut objects.facts);
        let debug_info = std::mem::take(&mut objects.debug_info);
        let module = is_valid.then_some(std::mem::take(&mut objects.module));
        let symbol_types = std::mem::take(&mut objects.symbol_types);
        let parameter_names = std::mem::take(&mut objects.parameter_names);
        let line_shifts = objects.line_shifts.and_then(|table| objects.globals[table].symbol);
        let recall = (remembers && diagnostics.is_empty()).then_some(Recall { memory, knowledge });
        Unit {
            module,
            diagnostics,
            sources,
            names,
            types,
            symbol_types,
            parameter_names,
            facts,
            debug_info,
            line_shifts,
            recall,
        }
    }

    /// This may refer to inline functions that nothing has needed so far.
    pub fn resolve_definitions(&mut self) {
        self.define_line_shifts();
        for name in std::mem::take(&mut self.weak_pragmas) {
            self.pragma_weak(name);
        }
        let mut aliases = Vec::new();
        for id in (0..self.objects.globals.len()).map(GlobalId::new) {
            let global = &self.objects.globals[id];
            if global.alias.is_some() || global.flags.has(Flags::WEAK_REFERENCE) {
                aliases.push(id);
            } else if global.state == State::Tentative {
                self.objects.globals[id].ty = self.with_assumed_length(global.ty);
                self.define_zeroed(id);
            }
        }
        if !aliases.is_empty() {
            self.resolve_aliases(&aliases);
        }
    }

    fn resolve_aliases(&mut self, aliases: &[GlobalId]) {
        let is_target = |global: &Global| global.state != State::Declared || global.alias.is_some();
        let by_name: HashMap<Name, GlobalId> = (self.objects.globals.entries())
            .filter(|(_, global)| is_target(global) && !global.flags.has(Flags::WEAK_REFERENCE))
            .filter_map(|(id, global)| Some((global.link_name.or(global.name)?, id)))
            .collect();
        for &id in aliases {
            let Global { alias, link_name, location, kind, state, .. } = self.objects.globals[id];
            let target_of = |name: Option<Name>| by_name.get(&name?).copied();
            let chain = std::iter::successors(target_of(alias.or(link_name)), |&id| {
                target_of(self.objects.globals[id].alias)
            });
            let target =
                chain.take(aliases.len() + 1).find(|&id| self.objects.globals[id].alias.is_none());
            match target.filter(|&target| {
                self.objects.globals[target].kind == kind && state != State::Defined
            }) {
                Some(target) => {
                    let target = self.objects.refer_to(target, location);
                    self.objects.define(id, Definition::Alias(target));
                    if alias.is_none() {
                        let reference = &mut self.objects.globals[id];
                        (reference.link_name, reference.flags) = (None, Flags::default());
                    }
                }
                None if alias.is_some() => self.error(
                    location,
                    "an alias needs a target of its own kind, defined in this file",
                ),
                None => {}
            }
        }
    }

    /// The system's linker would make these up. Weak ones would quietly give an empty section.
    fn refuse_section_bound(&mut self, id: GlobalId) {
        let Global { name, link_name, symbol, state, kind, .. } = self.objects.globals[id];
        if let (Some(name), Some(symbol)) = (link_name.or(name), symbol)
            && (state, kind) == (State::Declared, SymbolKind::Data)
            && ["__start_", "__stop_"]
                .iter()
                .any(|it| self.input.names.bytes(name).starts_with(it.as_bytes()))
        {
            let message =
                format!("the bounds of a section, such as {}, are not supported", self.quote(name));
            self.error(self.objects.module.symbols[symbol].position, message);
        }
    }

    pub fn report_missing_definitions(&mut self) {
        self.report_statics_in_inline();
        for id in (0..self.objects.globals.len()).map(GlobalId::new) {
            self.refuse_section_bound(id);
            let global = &mut self.objects.globals[id];
            let is_missing = global.visibility == Visibility::Internal
                && global.kind == SymbolKind::Function
                && global.state == State::Declared
                && global.alias.is_none()
                && !global.flags.has(Flags::WEAK_REFERENCE);
            if let (true, Some(name), Some(_)) = (is_missing, global.name, global.symbol) {
                // gcc goes on to look for it elsewhere.
                global.visibility = Visibility::External;
                let location = global.location;
                self.warning(
                    "undefined-internal",
                    location,
                    format!("the static function {} is used but never defined", self.quote(name)),
                );
            }
        }
    }
}
