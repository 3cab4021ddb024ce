//! What a reload must know about a program beyond its symbols and their types.
//!
//! The facts are gathered only for a reloadable unit, from the tree of each finished function:
//! which types its frame depends on ([`usage`]), where pointers lose their type and where they go
//! from there ([`flow`]), and what its allocations are for ([`allocation`]).

mod allocation;
mod flow;
mod usage;

use std::hash::BuildHasher;

use hashbrown::HashMap;
use hotc_ir::{Span, SymbolId, SymbolKind};

pub use allocation::{RUNTIME_PREFIX, TRACKED_FUNCTIONS};

use crate::attribute::Flags;
use crate::check::{Body, Checker};
use crate::names::{Name, Names};
use crate::objects::{GlobalId, Objects};
use crate::token::Location;
use crate::tree::ExprId;
use crate::types::{Qualifiers, TypeId, Types};

#[derive(Clone, Default)]
pub struct Facts {
    pub usages: Vec<Usage>,
    /// The lists of all usages, end to end.
    pub used_types: Vec<TypeId>,
    /// `None` for what no code refers to after all.
    pub used_symbols: Vec<Option<SymbolId>>,
    /// The same list, before the unit is finished.
    used_globals: Vec<GlobalId>,
    pub allocations: Vec<Allocation>,
    /// A pointer that is in the first node may get into the second.
    pub flows: Vec<(Node, Node)>,
    pub exits: Vec<Exit>,
    /// Casts that put an object of some type into memory that was declared as something else.
    pub carvings: Vec<(TypeId, Location)>,
    /// The structs past whose end some code takes a pointer of another type.
    pub tailed: Vec<TypeId>,
    /// The static compound literals.
    pub literals: Vec<(SymbolId, TypeId)>,
    /// In rising order.
    hotswapped: Vec<SymbolId>,
}

/// What a frame of one function depends on. Its types are in [`Facts::used_types`].
#[derive(Clone, Copy)]
pub struct Usage {
    pub function: SymbolId,
    /// The structs, unions and enums whose layout or values are built into the code, and the
    /// function types that it calls through pointers.
    pub layouts: Span,
    /// The types of the values in the frame that may be or contain pointers.
    pub held: Span,
    /// The functions and variables that it names, in [`Facts::used_symbols`].
    pub symbols: Span,
}

/// A call that gets, gives back or describes memory.
#[derive(Clone, Copy)]
pub struct Allocation {
    /// An import whose address the call passes on. The runtime decides what it stands for.
    pub site: SymbolId,
    /// Stays the same when other functions are edited.
    pub origin: Carrier,
    /// What the memory holds, one or many of, if the source shows it.
    pub ty: Option<TypeId>,
    /// It holds one, followed by bytes of no known type.
    pub has_tail: bool,
    /// The call's arguments have the `sizeof` of its type, or any if it has none.
    pub is_measured: bool,
    /// How many it holds, if that is a constant.
    pub count: Option<u64>,
    pub location: Location,
}

/// Somewhere that a `void *` can be, known by a hash of its name so that all files and all
/// versions of a program agree on it. Namesakes share one, which errs on the side of caution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carrier(pub u64);

/// The kinds of [`Carrier`].
#[derive(Clone, Copy, Hash)]
pub enum Role {
    /// The value of a variable with static storage.
    Variable,
    /// The address of one.
    Address,
    /// An address inside one.
    InnerAddress,
    Field,
    Local(u32),
    Parameter(usize),
    Result,
    Allocation(usize),
    /// Whatever is reached through a `void **`, in an array or in a union.
    Memory,
    /// The arguments and results of calls through pointers.
    IndirectCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Carrier(Carrier),
    /// The address of any object of this type.
    Object(TypeId),
    /// An address inside one.
    Part(TypeId),
    /// A pointer that had this pointee, be that a whole object or a member.
    Pointee(TypeId),
    /// An address that was counted out in bytes.
    Bytes,
    /// A conversion to a pointer to this type.
    View(TypeId),
}

/// A place where a pointer may get out of sight.
#[derive(Clone, Copy)]
pub struct Exit {
    pub from: Node,
    pub way: Way,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Integer,
    /// As an argument of a function that the file has not defined. Another file may.
    Call(Name),
    /// In this field of a struct from a system header.
    Field(Name),
    /// Something is written over what it points to, as a pool links its free slots.
    Overwrite(Overlay),
}

/// What is written over the start of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Overlay {
    Pointer,
    /// With its size.
    Integer(usize),
}

/// What constant folding takes out of a function's tree.
#[derive(Default)]
pub(crate) struct Folded {
    /// The operand of each `sizeof`, with the first node made after it.
    pub measured: Vec<(ExprId, TypeId)>,
    /// The type of each enumerator named.
    pub enums: Vec<TypeId>,
    /// How many records there were when the function began.
    pub first_record: usize,
}

impl Carrier {
    pub fn new(role: Role, name: &[u8]) -> Self {
        let is_lasting = matches!(role, Role::Variable | Role::Field | Role::Memory);
        let hash = foldhash::quality::FixedState::default().hash_one((role, name));
        Self(hash << 1 | u64::from(is_lasting))
    }

    /// Whether a pointer can stay in it after all calls have returned.
    pub fn is_lasting(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Facts {
    /// Whether the variable takes its initializer's value whenever its file reloads.
    pub fn is_hotswap(&self, variable: SymbolId) -> bool {
        self.hotswapped.binary_search(&variable).is_ok()
    }

    pub fn usage_of(&self, function: SymbolId) -> Option<&Usage> {
        self.usages.iter().find(|usage| usage.function == function)
    }
}

impl Checker<'_> {
    /// Notes what a reload needs to know of a function, and has its allocations say what they are.
    pub fn gather_facts(&mut self, body: &Body) {
        let global = &self.objects.globals[body.global];
        let (name, location) = (global.link_name.or(global.name), global.location);
        let Some(name) = name else { return };
        // An intrinsic has no frame of its own, and must stay small enough to inline.
        if body.inlining == hotc_ir::Inlining::Intrinsic {
            return;
        }
        self.name_local_records(name);
        let function = self.objects.symbol_of(body.global, location);
        self.note_usage(function);
        let calls = self.find_allocations(name);
        self.note_flows(name, body, &calls);
        self.describe_allocations(&calls);
    }

    /// Functions may each have their own struct of one name, and so may blocks.
    fn name_local_records(&mut self, function: Name) {
        let mut counts = HashMap::<Name, u32>::new();
        for record in self.types.records.iter_mut().skip(self.function.folded.first_record) {
            let Some(name) = record.tag.or(record.typedef) else { continue };
            let count = counts.entry(name).and_modify(|count| *count += 1).or_default();
            let names = &mut self.input.names;
            let spelling = format!("{}.{}.{count}", names.text(function), names.text(name));
            record.local_name = Some(names.intern(spelling.as_bytes()));
        }
    }
}

impl Objects {
    /// Adds the facts about variables, once their symbols have names.
    pub(crate) fn finish_facts(&mut self, types: &Types, names: &Names) {
        for global in self.globals.iter() {
            let Some(symbol) = global.symbol.filter(|_| global.kind != SymbolKind::Function) else {
                continue;
            };
            let is_const = types.qualifiers(global.ty).contains(Qualifiers::CONST);
            if global.name.is_none() {
                self.facts.literals.push((symbol, global.ty));
            } else if global.flags.has(Flags::HOTSWAP)
                || is_const && !global.flags.has(Flags::PRESERVE)
            {
                self.facts.hotswapped.push(symbol);
            }
        }
        let used = std::mem::take(&mut self.facts.used_globals);
        self.facts.used_symbols = used.into_iter().map(|id| self.globals[id].symbol).collect();
        self.facts.hotswapped.sort_unstable();
        self.facts.literals.retain(|&(_, ty)| !types[types.innermost(ty)].is_arithmetic());
        self.facts.literals.sort_unstable_by_key(|&(symbol, _)| symbol);
        self.note_initializer_flows(types, names);
    }
}
