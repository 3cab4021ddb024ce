//! The functions and static objects of a translation unit, and the module made of them.
//!
//! Headers declare thousands of things that a file never uses, so a global gets its symbol only
//! when it is defined or referred to.

use std::collections::BTreeMap;
use std::sync::Arc;

use hotc_ir::{Data, DataRelocation, Definition, Function, Linkage, Module, Span, Symbol};
use hotc_ir::{SymbolId, SymbolKind, Table, index_type};

use crate::attribute::{Flags, Format};
use crate::builtin::Shortcut;
use crate::debug_info::DebugInfo;
use crate::facts::Facts;
use crate::names::{Name, Names};
use crate::parameters::ParameterNames;
use crate::token::{Location, Token};
use crate::tree::Local;
use crate::types::{Qualifiers, TypeId, Types};

index_type!(pub GlobalId);

#[derive(Clone, Default)]
pub struct Objects {
    pub globals: Table<GlobalId, Global>,
    pub module: Module,
    /// Literals and labels have none.
    pub symbol_types: Table<SymbolId, Option<TypeId>>,
    pub parameter_names: ParameterNames,
    /// Inline functions that have been referred to since this was last emptied.
    pub referenced_inlines: Vec<GlobalId>,
    /// Each external inline function that uses something static, with its name and the place.
    pub statics_in_inline: Vec<(GlobalId, Name, Location)>,
    pub facts: Facts,
    pub debug_info: DebugInfo,
    /// By how many lines each body has moved since it was compiled.
    pub line_shifts: Option<GlobalId>,
}

#[derive(Clone)]
pub struct Global {
    /// A compound literal has none.
    pub name: Option<Name>,
    /// The symbol's name, where it differs.
    pub link_name: Option<Name>,
    pub ty: TypeId,
    pub location: Location,
    pub kind: SymbolKind,
    pub visibility: Visibility,
    pub state: State,
    pub flags: Flags,
    /// From `_Alignas` or an attribute, or 0.
    pub align: u32,
    pub symbol: Option<SymbolId>,
    pub alias: Option<Name>,
    pub instruction: Option<Name>,
    pub format: Option<Format>,
    /// What to do in place of calling this library function, once that has been looked up.
    pub shortcut: Option<Option<Shortcut>>,
    pub is_implicit: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    /// Some declaration makes the definition of this inline function an external one.
    pub forces_external: bool,
    /// Its code goes into the module as soon as there is any.
    pub is_needed: bool,
    pub held_body: Option<Arc<HeldBody>>,
}

/// C's three kinds of linkage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    External,
    Internal,
    /// A static local or a literal.
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Declared,
    Tentative,
    /// A GNU `extern inline` function, which another definition may follow.
    InlineOnly,
    Defined,
}

/// The body of an inline function that nothing has needed yet.
#[derive(Clone)]
pub enum HeldBody {
    /// From a system header, and so far unread.
    Tokens {
        params: Vec<Local>,
        tokens: Vec<Token>,
        max_field_align: u32,
    },
    Lowered {
        function: Box<Function>,
        referenced_inlines: Vec<GlobalId>,
    },
}

/// The contents of a static object.
#[derive(Default)]
pub struct Image {
    /// Whatever they do not cover is zero.
    pub bytes: Vec<u8>,
    pub relocations: BTreeMap<u64, DataRelocation>,
}

impl Global {
    pub fn new(
        name: Option<Name>,
        ty: TypeId,
        kind: SymbolKind,
        visibility: Visibility,
        location: Location,
    ) -> Self {
        Self {
            name,
            link_name: None,
            ty,
            location,
            kind,
            visibility,
            state: State::Declared,
            flags: Flags::default(),
            align: 0,
            symbol: None,
            alias: None,
            instruction: None,
            format: None,
            shortcut: None,
            is_implicit: false,
            is_constexpr: false,
            is_inline: false,
            forces_external: false,
            is_needed: false,
            held_body: None,
        }
    }

    /// Whether it is data that is sure to lie in this module.
    pub fn is_near(&self) -> bool {
        let may_be_replaced = self.flags.has(Flags::WEAK) || self.flags.has(Flags::COMMON);
        self.kind == SymbolKind::Data
            && self.state != State::Declared
            && self.alias.is_none()
            && !may_be_replaced
    }

    /// Whether its definition is one that only this file's own calls need.
    pub fn is_optional_inline(&self) -> bool {
        self.is_inline && (self.visibility == Visibility::Internal || !self.forces_external)
    }

    fn linkage(&self, is_defined: bool) -> Linkage {
        let is_common = self.flags.has(Flags::COMMON) && self.state == State::Tentative;
        match self.visibility {
            _ if self.flags.has(Flags::WEAK_REFERENCE) => Linkage::Weak,
            _ if is_defined && self.state == State::InlineOnly => Linkage::Local,
            Visibility::Internal | Visibility::Private => Linkage::Local,
            // The copies of a C99 inline function yield to its external definition.
            _ if is_defined && self.is_optional_inline() => Linkage::Weak,
            _ if self.flags.has(Flags::WEAK) || is_common => Linkage::Weak,
            Visibility::External => Linkage::Global,
        }
    }
}

impl Objects {
    /// The same globals for a new module, which has its own copies of intrinsics to inline.
    pub fn without_module(&self) -> Self {
        let mut globals = self.globals.clone();
        for global in globals.iter_mut() {
            global.symbol = None;
            if matches!(global.held_body.as_deref(), Some(HeldBody::Tokens { .. })) {
                global.is_needed &= !global.flags.has(Flags::ALWAYS_INLINE);
            } else {
                global.is_needed |= global.held_body.take().is_some();
            }
        }
        Self { globals, ..Self::default() }
    }

    /// The global's symbol, for code or data that refers to it from `location`.
    #[inline]
    pub fn refer_to(&mut self, id: GlobalId, location: Location) -> SymbolId {
        let global = &self.globals[id];
        if global.kind == SymbolKind::Function && !global.is_needed {
            self.referenced_inlines.push(id);
        }
        self.symbol_of(id, location)
    }

    #[inline]
    pub fn symbol_of(&mut self, id: GlobalId, location: Location) -> SymbolId {
        let global = &self.globals[id];
        global.symbol.unwrap_or_else(|| {
            let global = &self.globals[id];
            let (kind, ty) = (global.kind, global.name.map(|_| global.ty));
            let symbol = self.add_symbol(kind, Definition::Import, location);
            self.symbol_types[symbol] = ty;
            *self.globals[id].symbol.insert(symbol)
        })
    }

    pub fn add_symbol(
        &mut self,
        kind: SymbolKind,
        definition: Definition,
        at: Location,
    ) -> SymbolId {
        self.symbol_types.add(None);
        let (name, linkage) = (Span::default(), Linkage::Local);
        self.module.symbols.add(Symbol { name, kind, linkage, definition, position: at })
    }

    /// A function that lowering itself calls.
    pub fn import(&mut self, name: &str, location: Location) -> SymbolId {
        let symbol = self.add_symbol(SymbolKind::Function, Definition::Import, location);
        self.module.symbols[symbol].name = self.module.add_name(name);
        self.module.symbols[symbol].linkage = Linkage::Global;
        symbol
    }

    pub fn add_string(&mut self, bytes: &[u8], align: u32, location: Location) -> SymbolId {
        let data = Data {
            size: bytes.len() as u64,
            align,
            bytes: Span::append(&mut self.module.bytes, bytes.iter().copied()),
            relocations: Span::default(),
            is_constant: true,
        };
        self.add_symbol(SymbolKind::Data, Definition::Data(data), location)
    }

    pub fn define(&mut self, id: GlobalId, definition: Definition) {
        let location = self.globals[id].location;
        let symbol = self.symbol_of(id, location);
        self.module.symbols[symbol].definition = definition;
        self.module.symbols[symbol].position = location;
    }

    /// Records that the function's code, with its labels, is in the module.
    pub fn define_code(&mut self, id: GlobalId, function: &Function) {
        self.define(id, Definition::Code);
        for &(_, label) in &function.label_symbols {
            self.module.symbols[label].definition = Definition::Code;
        }
    }

    /// `size` exceeds that of the type where a flexible array member is initialized.
    pub fn define_data(&mut self, id: GlobalId, image: &Image, size: u64, types: &Types) {
        let global = &self.globals[id];
        let qualifiers = types.qualifiers(global.ty);
        // The ABI promises vector alignment for large arrays.
        let array_align = if types[global.ty].is_array() && size >= 16 { 16 } else { 1 };
        let data = Data {
            size,
            align: types.align_of(global.ty).max(global.align).max(array_align),
            bytes: Span::append(&mut self.module.bytes, image.bytes.iter().copied()),
            relocations: Span::append(
                &mut self.module.relocations,
                image.relocations.values().copied(),
            ),
            is_constant: qualifiers.contains(Qualifiers::CONST)
                && !qualifiers.contains(Qualifiers::VOLATILE)
                && !global.flags.has(Flags::PRESERVE),
        };
        self.define(id, Definition::Data(data));
    }

    /// Gives each symbol the name, linkage and type that its declarations added up to.
    pub fn finish(&mut self, names: &Names) {
        for global in self.globals.iter() {
            let (Some(id), Some(name)) = (global.symbol, global.link_name.or(global.name)) else {
                continue;
            };
            let name = self.module.add_name(&names.text(name));
            let symbol = &mut self.module.symbols[id];
            symbol.name = name;
            symbol.linkage = global.linkage(symbol.definition != Definition::Import);
            self.symbol_types[id] = Some(global.ty);
        }
    }
}
