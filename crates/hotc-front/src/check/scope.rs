//! What each name means at this point. A look-up is two array reads.

use hotc_ir::{Index, index_type};

use crate::keyword::Keyword;
use crate::names::Name;
use crate::objects::GlobalId;
use crate::token::Location;
use crate::tree::{LabelId, LocalId};
use crate::types::TypeId;

index_type!(pub ConstantId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Unbound,
    Local(LocalId),
    Global(GlobalId),
    Typedef(TypeId),
    Constant(ConstantId),
    /// A word that C23 reserves and that older code may declare for itself, which hides this.
    Keyword(Keyword),
    /// An undeclared name that has been reported.
    Invalid,
    Tag(TypeId),
    /// From `__label__`. Other labels belong to the whole function.
    Label(LabelId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Ordinary,
    Tag,
    Label,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: Name,
    pub binding: Binding,
    pub location: Location,
    /// The entry that this one hides.
    hidden: u32,
}

#[derive(Clone)]
pub struct Scopes {
    /// Every visible or hidden declaration, innermost last. The first stands for none.
    entries: Vec<Entry>,
    /// For each name and namespace, its innermost entry.
    innermost: Vec<[u32; 3]>,
    /// Where each open scope's entries start. The file's scope is not listed.
    starts: Vec<u32>,
}

impl Binding {
    #[inline]
    fn namespace(self) -> Namespace {
        match self {
            Self::Tag(_) => Namespace::Tag,
            Self::Label(_) => Namespace::Label,
            _ => Namespace::Ordinary,
        }
    }
}

impl Scopes {
    pub fn new() -> Self {
        let none = Entry {
            name: Name(0),
            binding: Binding::Unbound,
            location: Location::default(),
            hidden: 0,
        };
        Self { entries: vec![none], innermost: Vec::new(), starts: Vec::new() }
    }

    /// Zero at file scope.
    #[inline]
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub fn enter(&mut self) {
        self.starts.push(self.entries.len() as u32);
    }

    #[inline]
    pub fn leave(&mut self) {
        if let Some(start) = self.starts.pop() {
            self.forget_from(start as usize);
        }
    }

    /// How many declarations are in force.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Takes back all declarations but the first `count`.
    #[inline]
    pub fn forget_from(&mut self, count: usize) {
        for entry in self.entries.drain(count..).rev() {
            self.innermost[entry.name.index()][entry.binding.namespace() as usize] = entry.hidden;
        }
    }

    /// Leaves the scopes that a syntax error has left open.
    pub fn leave_to(&mut self, depth: usize) {
        while self.depth() > depth {
            self.leave();
        }
    }

    #[inline]
    pub fn declare(&mut self, name: Name, binding: Binding, location: Location) {
        if name.index() >= self.innermost.len() {
            self.innermost.resize(name.index() + 64, [0; 3]);
        }
        let innermost = &mut self.innermost[name.index()][binding.namespace() as usize];
        let hidden = std::mem::replace(innermost, self.entries.len() as u32);
        self.entries.push(Entry { name, binding, location, hidden });
    }

    #[inline]
    pub fn lookup(&self, name: Name) -> Binding {
        self.find(name, Namespace::Ordinary).binding
    }

    #[inline]
    pub fn find(&self, name: Name, namespace: Namespace) -> &Entry {
        &self.entries[self.index_of(name, namespace)]
    }

    /// A declaration of the name in the innermost scope, which a new one may conflict with.
    #[inline]
    pub fn find_here(&self, name: Name, namespace: Namespace) -> Option<Entry> {
        let index = self.index_of(name, namespace);
        let entry = (index >= self.start()).then_some(self.entries[index]);
        entry.filter(|entry| !matches!(entry.binding, Binding::Keyword(_) | Binding::Invalid))
    }

    /// Every ordinary meaning of the name, hidden ones included, innermost first.
    pub fn all_meanings(&self, name: Name) -> impl Iterator<Item = Binding> {
        let first = self.find(name, Namespace::Ordinary);
        std::iter::successors(Some(first), |entry| Some(&self.entries[entry.hidden as usize]))
            .map(|entry| entry.binding)
            .take_while(|&binding| binding != Binding::Unbound)
    }

    pub fn innermost_entries(&self) -> &[Entry] {
        &self.entries[self.start()..]
    }

    pub fn all_entries(&self) -> &[Entry] {
        &self.entries[1..]
    }

    #[inline]
    fn start(&self) -> usize {
        self.starts.last().map_or(1, |&start| start as usize)
    }

    #[inline]
    fn index_of(&self, name: Name, namespace: Namespace) -> usize {
        self.innermost.get(name.index()).map_or(0, |entries| entries[namespace as usize] as usize)
    }
}
