//! The names that each function's definition gives its parameters, for reflection.

use hotc_ir::{Index, Span, SymbolId, Table};

use crate::names::Name;

#[derive(Clone, Default)]
pub struct ParameterNames {
    lists: Table<SymbolId, Span>,
    /// The lists, end to end.
    names: Vec<Option<Name>>,
}

impl ParameterNames {
    /// Empty for anything but a function that the unit defines.
    pub fn of(&self, symbol: SymbolId) -> &[Option<Name>] {
        let list = self.lists.get(symbol.index());
        list.map_or(&[], |list| list.of(&self.names))
    }

    pub(crate) fn add(&mut self, function: SymbolId, names: impl Iterator<Item = Option<Name>>) {
        let len = self.lists.len().max(function.index() + 1);
        self.lists.resize(len, Span::default());
        self.lists[function] = Span::append(&mut self.names, names);
    }
}
