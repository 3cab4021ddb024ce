//! What one source file defines and needs, apart from the bodies of its functions.

use crate::{Position, Span, Table, index_type};

index_type!(pub SymbolId);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    pub symbols: Table<SymbolId, Symbol>,
    /// The symbols' names, end to end.
    pub names: String,
    /// The initial contents of data, end to end.
    pub bytes: Vec<u8>,
    pub relocations: Vec<DataRelocation>,
    pub constructors: Vec<Hook>,
    pub destructors: Vec<Hook>,
}

/// Something with an address. Only symbols that code or data refer to, or that the module
/// defines, are listed. Several imports may have one name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Symbol {
    /// In [`Module::names`]. Empty for literals and labels. The names of a module's definitions
    /// are distinct, and stay the same when unrelated code is edited.
    pub name: Span,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub definition: Definition,
    /// Where it is defined, or else where it is first used.
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Data,
    ThreadLocal,
    /// A place inside a function.
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Local,
    Global,
    /// As a definition it yields to a global one. As an import it is null if nobody defines it.
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Definition {
    /// Defined elsewhere. Only an import that code or data refers to has to be found.
    Import,
    /// Defined by a [`Function`](crate::Function): its entry, or one of its labels.
    Code,
    Data(Data),
    /// Another name for a symbol that this module defines, and that is no alias itself.
    Alias(SymbolId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Data {
    pub size: u64,
    pub align: u32,
    /// In [`Module::bytes`]. Whatever they do not cover is zero.
    pub bytes: Span,
    /// In [`Module::relocations`].
    pub relocations: Span,
    /// The program promises not to change it.
    pub is_constant: bool,
}

/// A part of some data that only the linker can fill in. It lies within the data's `bytes`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataRelocation {
    pub offset: u32,
    pub pointee: Pointee,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointee {
    /// Eight bytes: the symbol's address.
    Symbol(SymbolId),
    /// The low `size` bytes of the distance between two labels of one function.
    Distance { to: SymbolId, from: SymbolId, size: u8 },
}

/// A function that runs when the module is loaded or unloaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hook {
    pub function: SymbolId,
    /// Constructors run from low to high, and destructors from high to low.
    pub priority: u16,
}

impl Module {
    #[inline]
    pub fn name(&self, symbol: SymbolId) -> &str {
        &self.names[self.symbols[symbol].name.range()]
    }

    /// Stores a name for use in a [`Symbol`].
    pub fn add_name(&mut self, name: &str) -> Span {
        let start = self.names.len();
        self.names.push_str(name);
        Span::from(start..self.names.len())
    }
}
