//! Compiles, once for each pair of types, how an old object becomes a new one.
//!
//! A [`Conversion`] is three views of one mapping: [`Step`]s that carry the bytes over, [`Probe`]s
//! that list the pointers, and [`Part`]s that say where each member has gone. The destination
//! starts with its initializer's value, so whatever no step writes is initialized afresh.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Change;
use super::hooks::Hook;
use super::number::Cast;
use super::types::{Field, Kind, Name, Succession, Type, same_call};

/// A member with at most this many steps or probes is spelled out in its parent.
const MAX_INLINED: usize = 16;

pub struct Conversion {
    pub old: Type,
    pub new: Type,
    /// The old bytes mean the same under the new type.
    pub is_same: bool,
    pub steps: Vec<Step>,
    pub probes: Vec<Probe>,
    /// An array has one, for its first element.
    pub parts: Vec<Part>,
    /// Why it cannot be done: the path to a union, and what is wrong with it.
    pub obstacle: Option<(String, String)>,
    /// It has a hook of its own, or in a member.
    pub has_hook: bool,
}

#[derive(Clone)]
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    Copy(usize),
    Cast(Rc<Cast>),
    Repeat(Rc<Conversion>, usize),
}

#[derive(Clone)]
pub struct Probe {
    pub from: usize,
    pub to: usize,
    pub fate: Fate,
    pub subject: Subject,
}

#[derive(Clone)]
pub enum Subject {
    Pointer(Rc<Link>),
    Repeat(Rc<Conversion>, usize),
    /// The hook's index, and the old and the new type.
    Hook(usize, Type, Type),
}

/// What becomes of a pointer. That of a member overrides a lesser one within it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Kept,
    /// It is in a union, and so may be no pointer at all.
    Uncertain,
    /// The same, but a hook looks after the union.
    Entrusted,
    Dropped,
}

/// What a pointer points to, before and after.
pub struct Link {
    pub old: Type,
    pub new: Type,
    /// It is to point to another kind of thing, as when `float *` becomes `double *`.
    pub is_retyped: bool,
    pub module: usize,
}

pub struct Part {
    pub name: Option<Name>,
    pub from: usize,
    /// `None` if it is gone, or starts afresh.
    pub to: Option<usize>,
    pub conversion: Rc<Conversion>,
}

pub struct Conversions<'a> {
    /// By module.
    pub successions: Vec<Succession<'a>>,
    hooks: &'a [Hook],
    known: HashMap<(usize, Type, Type), Option<Rc<Conversion>>>,
    /// What has become of the fields that are not carried over, or are new.
    pub fields: Vec<(String, Change)>,
}

/// A member under the name by which C reaches it. An anonymous union stays whole.
type Member = Field;

impl<'a> Conversions<'a> {
    pub fn new(successions: Vec<Succession<'a>>, hooks: &'a [Hook]) -> Self {
        Self { successions, hooks, known: HashMap::new(), fields: Vec::new() }
    }

    /// `None` if nothing can be carried over. `module` explains the names behind pointers.
    pub fn between(&mut self, module: usize, old: &Type, new: &Type) -> Option<Rc<Conversion>> {
        let key = (module, old.clone(), new.clone());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let conversion = self.compile(module, old, new).map(|it| Rc::new(self.with_hook(it)));
        self.known.insert(key, conversion.clone());
        conversion
    }

    pub fn has_hooks(&self) -> bool {
        self.known.values().flatten().any(|conversion| conversion.has_hook)
    }

    /// For an object that is not converted, but whose pointers and members matter.
    pub fn identity(&mut self, module: usize, ty: &Type) -> Rc<Conversion> {
        self.between(module, ty, ty).expect("any type converts to itself")
    }

    pub fn is_same(&mut self, module: usize, old: &Type, new: &Type) -> bool {
        old == new || self.between(module, old, new).is_some_and(|it| it.is_same)
    }

    /// Whether a call that was made for the old type is right for the new one.
    pub fn is_same_call(&mut self, module: usize, old: &Type, new: &Type) -> bool {
        same_call(old, new, |old, new| {
            let Succession { before, after, .. } = self.successions[module];
            old == new && !old.is_record()
                || self.is_same(module, &before.resolve(old), &after.resolve(new))
        })
    }

    fn compile(&mut self, module: usize, old: &Type, new: &Type) -> Option<Conversion> {
        let (steps, probes, parts, obstacle, has_hook) = Default::default();
        let (old, new) = (old.clone(), new.clone());
        let is_same = old.size == new.size && new.align <= old.align;
        let mut conversion = Conversion {
            old: old.clone(),
            new: new.clone(),
            is_same,
            steps,
            probes,
            parts,
            obstacle,
            has_hook,
        };
        match (&old.kind, &new.kind) {
            (Kind::Pointer(was), Kind::Pointer(is)) => {
                let succession = &self.successions[module];
                let is_retyped = !succession.corresponds(was, is);
                let (was, is) = (succession.before.resolve(was), succession.after.resolve(is));
                let subject =
                    Subject::Pointer(Rc::new(Link { old: was, new: is, is_retyped, module }));
                conversion.probes.push(Probe { from: 0, to: 0, fate: Fate::Kept, subject });
                conversion.add_step(0, 0, Action::Copy(old.size));
                conversion.is_same = !is_retyped;
            }
            (Kind::Array(was, old_length), Kind::Array(is, new_length)) => {
                let element = self.between(module, was, is)?;
                let count = *old_length.min(new_length);
                conversion.is_same &= element.is_same && old_length == new_length;
                conversion.carry(&element, 0, 0, count, "[0]");
                conversion.add_probes(
                    &element,
                    count * was.size,
                    0,
                    old_length - count,
                    Fate::Dropped,
                );
                conversion.parts.push(Part {
                    name: None,
                    from: 0,
                    to: Some(0),
                    conversion: element,
                });
            }
            (Kind::Record { is_union: false, .. }, Kind::Record { is_union: false, .. }) => {
                self.structure(module, &mut conversion);
            }
            (Kind::Record { is_union: true, .. }, Kind::Record { is_union: true, .. }) => {
                self.union(module, &mut conversion)?;
            }
            _ if old == new => conversion.add_step(0, 0, Action::Copy(old.size)),
            _ => {
                let cast = Cast::new((&old, None), (&new, None))?;
                conversion.is_same = cast.is_idle();
                conversion.add_step(0, 0, Action::Cast(Rc::new(cast)));
            }
        }
        if conversion.is_same {
            conversion.steps = vec![Step { from: 0, to: 0, action: Action::Copy(old.size) }];
        }
        Some(conversion)
    }

    fn structure(&mut self, module: usize, conversion: &mut Conversion) {
        let (old, new) = (members(&conversion.old, false), members(&conversion.new, false));
        let mut homes = HashMap::new();
        for (index, member) in new.iter().enumerate() {
            homes.extend(leaves(member).into_iter().map(|leaf| (leaf.name.clone(), (index, leaf))));
        }
        let mut is_filled = vec![false; new.len()];
        let owner = conversion.new.to_string();
        for member in &old {
            let leaves = leaves(member);
            let mut matches = leaves.iter().filter_map(|leaf| Some((leaf, homes.get(&leaf.name)?)));
            // Two anonymous unions pair up whole. A member that enters or leaves one goes alone.
            let pairs: Vec<_> = match matches.clone().find(|(_, home)| new[home.0].name.is_none()) {
                Some((_, &(index, _))) if member.name.is_none() => {
                    let leavers = matches.by_ref().filter(|(_, home)| home.0 != index);
                    let leavers = leavers.map(|(leaf, home)| (leaf, home.0, &home.1));
                    [(member, index, &new[index])].into_iter().chain(leavers).collect()
                }
                _ => matches.map(|(leaf, home)| (leaf, home.0, &home.1)).collect(),
            };
            let (is_matched, mut is_carried) = (!pairs.is_empty(), false);
            for (was, index, is) in pairs {
                let is_free = !std::mem::replace(&mut is_filled[index], true);
                is_carried |= is_free && self.member(module, conversion, was, is);
                conversion.is_same &= was.name == member.name && is.name == new[index].name;
            }
            if !is_carried {
                let change = if is_matched { Change::Reset } else { Change::Removed };
                self.note(&owner, member, change);
                self.drop_member(module, conversion, member);
            }
        }
        for (member, _) in new.iter().zip(is_filled).filter(|(_, is_filled)| !is_filled) {
            self.note(&owner, member, Change::Added);
            conversion.is_same = false;
        }
        conversion.parts.sort_by_key(|part| part.from);
    }

    /// Whether the member is carried over.
    fn member(
        &mut self,
        module: usize,
        parent: &mut Conversion,
        old: &Member,
        new: &Member,
    ) -> bool {
        parent.is_same &= old.offset == new.offset;
        if old.bits.is_some() || new.bits.is_some() {
            let Some(cast) = Cast::new((&old.ty, old.bits), (&new.ty, new.bits)) else {
                return false;
            };
            parent.is_same &= cast.is_idle();
            parent.add_step(old.offset, new.offset, Action::Cast(Rc::new(cast)));
            if old.bits.is_none() {
                let conversion = self.identity(module, &old.ty);
                parent.parts.push(Part {
                    name: old.name.clone(),
                    from: old.offset,
                    to: None,
                    conversion,
                });
            }
            return true;
        }
        let Some(conversion) = self.between(module, &old.ty, &new.ty) else { return false };
        parent.is_same &= conversion.is_same;
        parent.carry(&conversion, old.offset, new.offset, 1, &path_step(&old.name));
        let name = old.name.clone();
        parent.parts.push(Part { name, from: old.offset, to: Some(new.offset), conversion });
        true
    }

    fn drop_member(&mut self, module: usize, parent: &mut Conversion, member: &Member) {
        parent.is_same = false;
        if member.bits.is_none() {
            let conversion = self.identity(module, &member.ty);
            parent.add_probes(&conversion, member.offset, 0, 1, Fate::Dropped);
            parent.parts.push(Part {
                name: member.name.clone(),
                from: member.offset,
                to: None,
                conversion,
            });
        }
    }

    /// `None` if the union starts afresh.
    fn union(&mut self, module: usize, conversion: &mut Conversion) -> Option<()> {
        let (old, new) = (conversion.old.clone(), conversion.new.clone());
        let homes: HashMap<_, _> =
            members(&new, true).into_iter().map(|it| (it.name.clone(), it)).collect();
        let mut has_only_gained = true;
        for member in members(&old, true) {
            let home = homes.get(&member.name);
            let carried = home.and_then(|home| self.between(module, &member.ty, &home.ty));
            let is_intact = home
                .is_some_and(|home| (home.offset, home.bits) == (member.offset, member.bits))
                && carried.as_ref().is_some_and(|it| it.is_same);
            has_only_gained &= is_intact;
            if home.is_some() && !is_intact {
                let name = member.name.as_deref().unwrap_or_default();
                let reason = format!(
                    "member '{name}' of '{old}' has changed, and the live member is unknown"
                );
                conversion.obstacle = Some((String::new(), reason));
                conversion.is_same = false;
            }
            if member.bits.is_none() {
                let inner = carried
                    .filter(|_| is_intact)
                    .unwrap_or_else(|| self.identity(module, &member.ty));
                let fate = if home.is_some() { Fate::Uncertain } else { Fate::Dropped };
                conversion.add_probes(&inner, member.offset, member.offset, 1, fate);
                let to = is_intact.then_some(member.offset);
                conversion.parts.push(Part {
                    name: member.name,
                    from: member.offset,
                    to,
                    conversion: inner,
                });
            }
        }
        conversion.add_step(0, 0, Action::Copy(old.size.min(new.size)));
        let has_hook = self.hooks.iter().any(|hook| hook.applies_to(&old, &new));
        if has_only_gained || (old.size, old.align) == (new.size, new.align) {
            return Some(());
        }
        conversion.steps.clear();
        conversion.probes.iter_mut().for_each(|probe| probe.fate = probe.fate.max(Fate::Entrusted));
        has_hook.then_some(())
    }

    fn with_hook(&self, mut conversion: Conversion) -> Conversion {
        let Conversion { old, new, .. } = &conversion;
        if let Some(index) = self.hooks.iter().rposition(|hook| hook.applies_to(old, new))
            && (!conversion.is_same || conversion.has_uncertain_pointer())
        {
            let subject = Subject::Hook(index, old.clone(), new.clone());
            conversion.probes = entrust(&conversion.probes);
            conversion.probes.push(Probe { from: 0, to: 0, fate: Fate::Kept, subject });
            (conversion.obstacle, conversion.has_hook) = (None, true);
        }
        conversion
    }

    fn note(&mut self, owner: &str, member: &Member, change: Change) {
        let names = leaves(member).into_iter().filter_map(|leaf| leaf.name);
        self.fields.extend(names.map(|name| (format!("{owner}.{name}"), change)));
    }

    /// Each once, sorted.
    pub fn take_fields(&mut self) -> Vec<(String, Change)> {
        self.fields.sort_by(|a, b| a.0.cmp(&b.0));
        self.fields.dedup();
        std::mem::take(&mut self.fields)
    }
}

impl Conversion {
    /// Carries the bytes over. The pointers among them are not redirected yet.
    #[inline]
    pub fn apply(&self, old: &[u8], new: &mut [u8]) {
        for Step { from, to, action } in &self.steps {
            match action {
                // Most members are one of these, which need no call.
                Action::Copy(4) => new[*to..][..4].copy_from_slice(&old[*from..][..4]),
                Action::Copy(8) => new[*to..][..8].copy_from_slice(&old[*from..][..8]),
                Action::Copy(len) => new[*to..][..*len].copy_from_slice(&old[*from..][..*len]),
                Action::Cast(cast) => cast.apply(&old[*from..], &mut new[*to..]),
                Action::Repeat(element, count) => {
                    for index in 0..*count {
                        let (from, to) =
                            (from + index * element.old.size, to + index * element.new.size);
                        element.apply(&old[from..], &mut new[to..]);
                    }
                }
            }
        }
    }

    /// Visits each pointer and hook, with its offsets in the old and the new object, and its fate.
    #[inline]
    pub fn for_each_probe<E>(
        &self,
        (from, to, fate): (usize, usize, Fate),
        visit: &mut impl FnMut(usize, usize, Fate, &Subject) -> Result<(), E>,
    ) -> Result<(), E> {
        for probe in &self.probes {
            let (from, to, fate) = (from + probe.from, to + probe.to, fate.max(probe.fate));
            let Subject::Repeat(element, count) = &probe.subject else {
                visit(from, to, fate, &probe.subject)?;
                continue;
            };
            for index in 0..*count {
                let start = (from + index * element.old.size, to + index * element.new.size, fate);
                element.for_each_probe(start, visit)?;
            }
        }
        Ok(())
    }

    /// Whether every member stays at its offset.
    pub fn keeps_places(&self) -> bool {
        let stays = |part: &Part| part.to == Some(part.from) && part.conversion.keeps_places();
        self.is_same || self.old.size == self.new.size && self.parts.iter().all(stays)
    }

    /// How C would name the pointer at `offset`, as in `.items[3].next`.
    pub fn path_to(&self, offset: usize) -> String {
        if let (Kind::Array(element, _), [part]) = (&self.old.kind, &self.parts[..]) {
            let size = element.size.max(1);
            return format!("[{}]{}", offset / size, part.conversion.path_to(offset % size));
        }
        let holds =
            |part: &&Part| (part.from..part.from + part.conversion.old.size).contains(&offset);
        let part =
            self.parts.iter().filter(holds).max_by_key(|part| !part.conversion.probes.is_empty());
        part.map_or_else(String::new, |part| {
            path_step(&part.name) + &part.conversion.path_to(offset - part.from)
        })
    }

    fn has_uncertain_pointer(&self) -> bool {
        self.probes.iter().any(|probe| match (&probe.subject, probe.fate) {
            (_, Fate::Uncertain) => true,
            (Subject::Repeat(element, _), Fate::Kept) => element.has_uncertain_pointer(),
            _ => false,
        })
    }

    /// Takes in `count` neighbours that `inner` converts.
    fn carry(&mut self, inner: &Rc<Self>, from: usize, to: usize, count: usize, path: &str) {
        if count == 0 {
            return;
        }
        if inner.is_same {
            self.add_step(from, to, Action::Copy(count * inner.old.size));
        } else if count == 1 && inner.steps.len() <= MAX_INLINED {
            for step in &inner.steps {
                self.add_step(from + step.from, to + step.to, step.action.clone());
            }
        } else {
            self.add_step(from, to, Action::Repeat(inner.clone(), count));
        }
        self.add_probes(inner, from, to, count, Fate::Kept);
        self.has_hook |= inner.has_hook;
        if let (None, Some((rest, reason))) = (&self.obstacle, &inner.obstacle) {
            self.obstacle = Some((format!("{path}{rest}"), reason.clone()));
        }
    }

    fn add_step(&mut self, from: usize, to: usize, action: Action) {
        if let (Some(Step { from: start, to: end, action: Action::Copy(len) }), Action::Copy(more)) =
            (self.steps.last_mut(), &action)
            && (*start + *len, *end + *len) == (from, to)
        {
            *len += more;
        } else {
            self.steps.push(Step { from, to, action });
        }
    }

    fn add_probes(&mut self, inner: &Rc<Self>, from: usize, to: usize, count: usize, fate: Fate) {
        if count == 1 && inner.probes.len() <= MAX_INLINED {
            self.probes.extend(inner.probes.iter().map(|probe| Probe {
                from: from + probe.from,
                to: to + probe.to,
                fate: fate.max(probe.fate),
                subject: probe.subject.clone(),
            }));
        } else if count > 0 && !inner.probes.is_empty() {
            self.probes.push(Probe {
                from,
                to,
                fate,
                subject: Subject::Repeat(inner.clone(), count),
            });
        }
    }
}

/// The same probes, with the unions among them left to a hook.
fn entrust(probes: &[Probe]) -> Vec<Probe> {
    let entrust_one = |probe: &Probe| match (&probe.subject, probe.fate) {
        (_, Fate::Uncertain) => Probe { fate: Fate::Entrusted, ..probe.clone() },
        (Subject::Repeat(element, count), Fate::Kept) if element.has_uncertain_pointer() => {
            let (old, new, probes) =
                (element.old.clone(), element.new.clone(), entrust(&element.probes));
            let (steps, parts, obstacle) = Default::default();
            let element = Conversion { old, new, probes, steps, parts, obstacle, ..**element };
            Probe { subject: Subject::Repeat(Rc::new(element), *count), ..probe.clone() }
        }
        _ => probe.clone(),
    };
    probes.iter().map(entrust_one).collect()
}

/// The fields of a record, with those of anonymous structs in their place.
fn members(record: &Type, opens_unions: bool) -> Vec<Member> {
    let expand = |field: &Field| match field.ty.kind {
        Kind::Record { is_union, .. } if field.name.is_none() && (opens_unions || !is_union) => {
            let inner = members(&field.ty, opens_unions).into_iter();
            inner.map(|inner| Member { offset: field.offset + inner.offset, ..inner }).collect()
        }
        _ => vec![field.clone()],
    };
    record.fields().iter().flat_map(expand).collect()
}

/// A named member itself, or all that an anonymous union holds.
fn leaves(member: &Member) -> Vec<Member> {
    if member.name.is_some() {
        return vec![member.clone()];
    }
    let inner = members(&member.ty, true).into_iter();
    inner.map(|inner| Member { offset: member.offset + inner.offset, ..inner }).collect()
}

fn path_step(name: &Option<Name>) -> String {
    name.as_deref()
        .filter(|name| !name.is_empty())
        .map_or_else(String::new, |name| format!(".{name}"))
}
