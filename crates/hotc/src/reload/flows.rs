//! Where pointers that lose their type may go, in all the code that the program has ever had.
//!
//! Old code counts because what it handed out may still be held. The front end finds the edges
//! (see [`hotc_front::facts`]), and here they are joined across files and versions.

use hashbrown::{HashMap, HashSet};
use hotc_front::facts::{self, Carrier, Overlay, Role};

use super::refusal::Spot;
use super::types::{Importer, Key, Name, Type};
use crate::compile::Object;

/// As [`facts::Node`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Carrier(Carrier),
    Object(Key),
    Part(Key),
    Pointee(Key),
    Bytes,
    View(Key),
}

/// As [`facts::Way`].
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Way {
    Integer,
    Call(Name),
    Field(Name),
    Overwrite(Overlay),
}

#[derive(Default)]
pub struct Flows {
    edges: HashSet<(Node, Node)>,
    pub exits: HashMap<(Node, Way), Spot>,
    /// The types to which some pointer is converted.
    pub views: HashMap<Key, Type>,
    /// Those among them that are put into memory of another type.
    pub carvings: HashMap<Key, Spot>,
    /// The structs that may have something else right behind them.
    pub tailed: HashSet<Key>,
}

/// The edges, turned round.
#[derive(Clone)]
pub struct Sources(HashMap<Node, Vec<Node>>);

impl Node {
    pub fn named(role: Role, name: &str) -> Self {
        Self::Carrier(Carrier::new(role, name.as_bytes()))
    }
}

impl Flows {
    pub fn of(object: &Object, importer: &mut Importer) -> Self {
        let (facts, names, mut flows) = (&object.unit.facts, &object.unit.names, Self::default());
        let mut key = |ty| importer.import(ty).innermost().key;
        let mut node = |node| match node {
            facts::Node::Carrier(carrier) => Node::Carrier(carrier),
            facts::Node::Object(ty) => Node::Object(key(ty)),
            facts::Node::Part(ty) => Node::Part(key(ty)),
            facts::Node::Pointee(ty) => Node::Pointee(key(ty)),
            facts::Node::Bytes => Node::Bytes,
            facts::Node::View(ty) => Node::View(key(ty)),
        };
        flows.edges.extend(facts.flows.iter().map(|&(from, to)| (node(from), node(to))));
        for exit in &facts.exits {
            let way = match exit.way {
                facts::Way::Integer => Way::Integer,
                facts::Way::Call(name) if only_borrows(&names.text(name)) => continue,
                facts::Way::Call(name) => Way::Call(names.text(name).into()),
                facts::Way::Overwrite(overlay) => Way::Overwrite(overlay),
                facts::Way::Field(name) => Way::Field(names.text(name).into()),
            };
            flows.exits.insert((node(exit.from), way), Spot::new(object, exit.location));
        }
        for &(_, to) in &facts.flows {
            if let facts::Node::View(ty) = to {
                let ty = importer.import(ty).innermost().clone();
                flows.views.insert(ty.key, ty);
            }
        }
        flows.tailed.extend(facts.tailed.iter().map(|&ty| importer.import(ty).key));
        for &(ty, location) in &facts.carvings {
            flows.carvings.insert(importer.import(ty).innermost().key, Spot::new(object, location));
        }
        flows
    }

    pub fn absorb(&mut self, newer: Self) {
        if self.edges.is_empty() && self.exits.is_empty() && self.tailed.is_empty() {
            *self = newer;
            return;
        }
        self.edges.extend(newer.edges);
        self.exits.extend(newer.exits);
        self.views.extend(newer.views);
        self.carvings.extend(newer.carvings);
        self.tailed.extend(newer.tailed);
    }

    /// What held for a type holds under its new name.
    pub fn rename(&mut self, old: Key, new: &Type) {
        let sources = [Node::Object, Node::Part, Node::Pointee];
        self.edges.extend(sources.map(|node| (node(new.key), node(old))));
        if self.views.contains_key(&old) {
            self.views.insert(new.key, new.clone());
            self.edges.insert((Node::View(old), Node::View(new.key)));
        }
        if let Some(spot) = self.carvings.get(&old).cloned() {
            self.carvings.insert(new.key, spot);
        }
    }

    pub fn sources(&self) -> Sources {
        let mut sources = HashMap::<_, Vec<_>>::new();
        self.edges.iter().for_each(|&(from, to)| sources.entry(to).or_default().push(from));
        Sources(sources)
    }
}

impl Sources {
    /// The nodes that something flows into.
    pub fn targets(&self) -> impl Iterator<Item = Node> {
        self.0.keys().copied()
    }

    /// Every node that leads to one of `ends`, with the label of the first such end.
    pub fn leading_to<T: Clone>(
        &self,
        ends: impl IntoIterator<Item = (Node, T)>,
    ) -> HashMap<Node, T> {
        let (mut found, mut pending) = (HashMap::new(), Vec::new());
        for (end, label) in ends {
            pending.push(end);
            while let Some(node) = pending.pop() {
                if !found.contains_key(&node) {
                    found.insert(node, label.clone());
                    pending.extend(self.0.get(&node).into_iter().flatten());
                }
            }
        }
        found
    }
}

/// Whether a library's function forgets its `void *` arguments when it returns, and returns no
/// memory but theirs. SDL has its own names for the C library's.
pub fn only_borrows(name: &str) -> bool {
    const NAMES: &str = "bcmp bcopy bsearch bzero explicit_bzero fread fread_unlocked free fwrite \
        fwrite_unlocked getentropy getrandom getsockopt lfind lsearch madvise malloc_usable_size \
        memccpy memchr memcmp memcpy memmem memmove mempcpy memrchr memset memset_explicit mlock \
        munlock pread pread64 pwrite pwrite64 qsort qsort_r rawmemchr read realloc reallocarray recv \
        recvfrom send sendto setsockopt swab write printf fprintf dprintf sprintf snprintf asprintf \
        scanf fscanf sscanf RWread RWwrite QueueAudio UpdateTexture glBufferData glBufferSubData \
        hotc_add_region hotc_add_root hotc_allocated hotc_forget hotc_moved hotc_released";
    let prefixes = ["__builtin_", "__isoc99_", "__isoc23_", "__", "SDL_"];
    let bare = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let bare = bare.strip_suffix("_chk").unwrap_or(bare);
    // SDL's allocator need not be the C library's.
    !["SDL_free", "SDL_realloc"].contains(&name) && NAMES.split(' ').any(|known| known == bare)
}
