//! The macro table: a plain vector from names to definitions.

use std::ops;
use std::sync::Arc;

use hotc_ir::{Span, Table, index_type};

use super::dynamic::Dynamic;
use super::predefined;
use crate::limits::weight;
use crate::names::{Name, Names};
use crate::source::{SourceMap, Text};
use crate::token::{Location, Token, TokenKind, flag};

index_type! {
    /// A definition, which outlives its `#undef`. Zero is no macro.
    pub MacroId
}

#[derive(Clone, Default)]
pub struct Macros {
    by_name: Vec<MacroId>,
    definitions: Table<MacroId, Macro>,
    /// Each macro's parameters and then its body. Locations count from the macro's name.
    pub tokens: Vec<Token>,
    /// Every change of `by_name`, in order.
    changes: Vec<MacroChange>,
    /// Where the directive that is being obeyed stands.
    pub now: Location,
    pub defined: Name,
    pub va_args: Name,
    pub va_opt: Name,
}

#[derive(Clone, Copy)]
pub struct MacroChange {
    pub location: Location,
    pub name: Name,
    before: MacroId,
    pub after: Option<MacroId>,
}

#[derive(Clone, Copy, Default)]
pub struct Macro {
    pub form: Form,
    /// Its replacement is being read, so its name does not expand.
    pub is_active: bool,
    pub is_variadic: bool,
    /// Its body has `##`.
    pub pastes: bool,
    /// Its body depends on an argument.
    pub reads_arguments: bool,
    /// How many tokens before the body are parameters.
    pub parameters: u32,
    pub body: Span,
    /// From its name to the end of its line.
    pub start: Location,
    pub end: Location,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    /// Only its place is known. Most macros of system headers stay so.
    #[default]
    Unread,
    Object,
    Function,
    Dynamic(Dynamic),
    /// Not a macro: a name that `#pragma GCC poison` forbids.
    Poisoned,
}

/// Stands for a predefined macro that has no definition in the table yet.
const PREDEFINED: MacroId = MacroId(u32::MAX);

impl Macros {
    /// For the memory limit.
    pub fn weight(&self) -> usize {
        weight(&self.definitions) + weight(&self.tokens) + weight(&self.changes)
    }

    pub fn new(names: &mut Names) -> Self {
        let mut by_name = Vec::with_capacity(2 * names.len());
        by_name.resize(predefined::NAMES.start, MacroId(0));
        by_name.resize(predefined::NAMES.end, PREDEFINED);
        let mut definitions = Table::default();
        definitions.add(Macro::default());
        Self {
            by_name,
            definitions,
            tokens: Vec::new(),
            changes: Vec::new(),
            now: Location::default(),
            defined: names.intern(b"defined"),
            va_args: names.intern(b"__VA_ARGS__"),
            va_opt: names.intern(b"__VA_OPT__"),
        }
    }

    /// Those that are macros or are poisoned.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        let is_special = self.special_names();
        (0..self.by_name.len() as u32).filter(move |&name| is_special(name)).map(Name)
    }

    /// Tells whether a name is a macro or is poisoned.
    #[inline(always)]
    pub fn special_names(&self) -> impl Fn(u32) -> bool + Copy {
        let by_name = &self.by_name[..];
        move |name| by_name.get(name as usize).is_some_and(|id| id.0 != 0)
    }

    /// Whether the token is a name that may be a macro's use.
    #[inline(always)]
    pub fn may_expand(&self, token: &Token) -> bool {
        matches!(token.kind, TokenKind::Identifier)
            && self.special_names()(token.value)
            && token.flags & flag::PAINTED == 0
    }

    #[inline]
    pub fn is_active(&self, name: Name) -> bool {
        let definition = (*self.definitions).get(self.by_name[name.0 as usize].0 as usize);
        definition.is_some_and(|definition| definition.is_active)
    }

    #[inline]
    pub fn get(&mut self, name: Name) -> Option<MacroId> {
        match *self.by_name.get(name.0 as usize)? {
            MacroId(0) => None,
            PREDEFINED => {
                let id = self.definitions.add(predefined::definition(name));
                self.by_name[name.0 as usize] = id;
                Some(id)
            }
            id => Some(id),
        }
    }

    pub fn is_defined(&mut self, name: Name) -> bool {
        self.get(name).is_some_and(|id| self[id].form != Form::Poisoned)
    }

    pub fn define(&mut self, name: Name, definition: Macro) -> MacroId {
        let id = self.definitions.add(definition);
        self.set(name, Some(id));
        id
    }

    pub fn set(&mut self, name: Name, id: Option<MacroId>) {
        let index = name.0 as usize;
        if index >= self.by_name.len() {
            self.by_name.resize((index + 1).next_power_of_two(), MacroId(0));
        }
        let before = std::mem::replace(&mut self.by_name[index], id.unwrap_or_default());
        self.changes.push(MacroChange { location: self.now, name, before, after: id });
    }

    /// Takes back the changes from `start` on, and returns them.
    pub fn undo_from(&mut self, start: Location) -> Vec<MacroChange> {
        let kept = self
            .changes
            .iter()
            .rposition(|change| change.location < start)
            .map_or(0, |last| last + 1);
        let undone = self.changes.split_off(kept);
        for change in undone.iter().rev() {
            self.by_name[change.name.0 as usize] = change.before;
        }
        undone
    }

    /// Gives the definitions that are written in `text` the places that `moved` finds for them.
    pub fn move_definitions(
        &mut self,
        text: &Arc<Text>,
        sources: &SourceMap,
        moved: impl Fn(&SourceMap, Location) -> Option<Location>,
    ) {
        for range in sources.ranges_of(text) {
            let first = self.changes.partition_point(|change| change.location < range.start);
            let changes =
                self.changes[first..].iter().take_while(|change| change.location < range.end);
            for id in changes.filter_map(|change| change.after) {
                let definition = &mut self.definitions[id];
                if let Some(start) = moved(sources, definition.start) {
                    definition.end.0 = start.0 + (definition.end.0 - definition.start.0);
                    definition.start = start;
                }
            }
        }
    }
}

impl Macro {
    /// The parameters and the body.
    pub fn all_tokens(self) -> ops::Range<usize> {
        (self.body.start - self.parameters) as usize..self.body.range().end
    }
}

impl ops::Index<MacroId> for Macros {
    type Output = Macro;

    #[inline]
    fn index(&self, id: MacroId) -> &Macro {
        &self.definitions[id]
    }
}

impl ops::IndexMut<MacroId> for Macros {
    #[inline]
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.definitions[id]
    }
}
