//! What the blocks of each allocating call hold.
//!
//! A block's record has only its site's number. When a reload converts the blocks it changes the
//! site's type with them, and the same call in the new code gets the same number.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use hotc_front::facts::{Carrier, RUNTIME_PREFIX};
use hotc_ir::Definition;

use super::refusal::Spot;
use super::types::{Importer, Key, Kind, Succession, Type};
use crate::compile::Object;
use crate::heap::{Heap, Tag, UNKNOWN_SITE};

/// From this size on, a block of no type may turn out to be an array that a helper grows.
const UNTYPED_ARRAY_SIZE: usize = 128;

#[derive(Clone, Default)]
pub struct Site {
    /// The module whose names explain the type.
    pub module: usize,
    /// `None` if no call in a script stands behind it.
    pub origin: Option<Carrier>,
    pub ty: Option<Type>,
    /// A block holds one object, followed by bytes of no known type.
    pub has_tail: bool,
    /// The call shows that its size is made from that of the type. With no type, it is made in a
    /// way that fits no layout.
    pub is_measured: bool,
    /// How many objects a block holds, if that is a constant.
    pub count: Option<u64>,
    /// The newest code has the call.
    pub is_current: bool,
    pub spot: Spot,
}

#[derive(Clone)]
pub struct Sites {
    list: Vec<Site>,
    numbers: HashMap<Identity, usize>,
}

type Identity = (usize, Option<Carrier>, Option<Key>, [bool; 2], Option<u64>);

impl Site {
    /// One for each of the object's allocations.
    pub fn all_of(module: usize, object: &Object, importer: &mut Importer) -> Vec<Self> {
        let sites = object.unit.facts.allocations.iter().map(|call| Self {
            module,
            origin: Some(call.origin),
            ty: call.ty.map(|ty| importer.import(ty)),
            has_tail: call.has_tail,
            is_measured: call.is_measured,
            count: call.count,
            is_current: true,
            spot: Spot::new(object, call.location),
        });
        sites.collect()
    }

    /// Whether a caller may know better what its blocks hold: they are plain bytes, or a struct
    /// whose size comes from elsewhere, and which may be the first member of another.
    pub fn is_raw(&self) -> bool {
        self.ty.as_ref().is_none_or(|ty| ty.is_byte() || ty.is_record() && !self.is_measured)
    }

    /// The type and the constant count, if it makes several objects.
    fn array(&self) -> Option<(Key, usize)> {
        Some((self.ty.as_ref()?.key, self.count.filter(|&count| count > 1)? as usize))
    }

    fn identity(&self) -> Identity {
        (
            self.module,
            self.origin,
            self.ty.as_ref().map(|ty| ty.key),
            [self.has_tail, self.is_measured],
            self.count,
        )
    }

    /// The size from which a block has an array with pointers, and so may have spare capacity.
    fn clears_from(&self) -> usize {
        let has_pointer = |ty: &Type| ty.contents().iter().any(|it| it.pointee().is_some());
        let Some(ty) = &self.ty else { return UNTYPED_ARRAY_SIZE };
        if !has_pointer(ty) {
            return usize::MAX;
        }
        let is_list = |ty: &&Type| matches!(ty.kind, Kind::Array(..)) && has_pointer(ty);
        if ty.contents().iter().any(is_list) { 0 } else { ty.size.saturating_mul(2) }
    }

    fn publish(&self, number: usize, heap: &Heap) {
        heap.describe_site(number, self.is_raw(), self.clears_from());
    }
}

impl Default for Sites {
    fn default() -> Self {
        Self { list: vec![Site::default()], numbers: HashMap::new() }
    }
}

impl Sites {
    pub fn all(&self) -> &[Site] {
        &self.list
    }

    pub fn tag(&self, number: usize) -> Tag {
        Tag::new(number, self.list[number].is_raw())
    }

    /// For when `modules` get the sites `new`: the sites with live blocks whose constant count
    /// may have been raised, each with the counts that are to become the range's end.
    ///
    /// An edit may also move calls about, so this goes by which counts of a type come and go. A
    /// block that grows without need does no harm.
    pub fn outgrown(
        &self,
        modules: &[usize],
        new: &[&Site],
        heap: &Heap,
    ) -> HashMap<usize, Range<usize>> {
        let old = self.list.iter().enumerate().filter(|(_, site)| modules.contains(&site.module));
        let gone = old.clone().filter(|(_, site)| site.is_current).map(|(_, site)| (site, -1));
        let mut balances = HashMap::<_, i32>::new();
        for (site, change) in gone.chain(new.iter().map(|&site| (site, 1))) {
            site.array().inspect(|&array| *balances.entry(array).or_default() += change);
        }
        let mut raises = HashMap::new();
        for (&(key, count), balance) in &balances {
            let (from, to) = raises.entry(key).or_insert((usize::MAX, 0));
            match balance {
                ..0 => *from = count.min(*from),
                1.. => *to = count.max(*to),
                0 => {}
            }
        }
        let staying: HashSet<_> = new.iter().map(|site| site.identity()).collect();
        let raised = old.filter_map(|(number, site)| {
            let &(from, to) = raises.get(&site.array()?.0)?;
            (from < to && !staying.contains(&site.identity())).then_some((number, from..to))
        });
        let (mut raised, mut live): (HashMap<_, _>, HashMap<_, _>) =
            (raised.collect(), HashMap::new());
        if !raised.is_empty() {
            heap.shadow.for_each(|record| {
                live.extend(
                    (!record.is_freed).then(|| raised.remove_entry(&record.tag.site())).flatten(),
                );
            });
        }
        live
    }

    /// Whether the call asks for a constant count that it did not before.
    pub fn has_new_count(&self, site: &Site) -> bool {
        let known = self.numbers.get(&site.identity());
        site.array().is_some() && known.is_none_or(|&number| !self.list[number].is_current)
    }

    /// Notes that these modules are about to be bound anew.
    pub fn outdate(&mut self, modules: &[usize]) {
        self.list.iter_mut().for_each(|site| site.is_current &= !modules.contains(&site.module));
    }

    pub fn claim(&mut self, site: Site, heap: &Heap) -> usize {
        if let Some(&number) = self.numbers.get(&site.identity()) {
            self.list[number] = site;
            return number;
        }
        let number = self.list.len();
        if number == Tag::MAX_SITES {
            heap.shadow.note_incomplete();
            return UNKNOWN_SITE;
        }
        site.publish(number, heap);
        self.numbers.insert(site.identity(), number);
        self.list.push(site);
        number
    }

    /// Names the object's imports after the numbers of its `sites`. A call of an allocator that
    /// `is_scripts_own` goes to that one after all, and its blocks are not known.
    pub fn bind(
        &mut self,
        object: &mut Object,
        sites: Vec<Site>,
        heap: &Heap,
        is_scripts_own: impl Fn(&str) -> bool,
    ) {
        if sites.is_empty() {
            return;
        }
        let module = &mut object.module;
        let imports = module.symbols.entries().filter(|it| it.1.definition == Definition::Import);
        let own = imports.filter_map(|(id, _)| {
            let name = module.name(id).strip_prefix(RUNTIME_PREFIX)?;
            (Heap::replaces(name) && is_scripts_own(name)).then(|| (id, name.to_owned()))
        });
        let mut names: Vec<_> = own.collect();
        names.iter().for_each(|(_, name)| heap.note_replaced(name));
        for (call, site) in object.unit.facts.allocations.iter().zip(sites) {
            names.push((call.site, Heap::site_name(self.claim(site, heap))));
        }
        for (symbol, name) in names {
            module.symbols[symbol].name = module.add_name(&name);
        }
    }

    /// The sites as they are once their blocks have been converted.
    pub fn succeeded(&self, successions: &[Succession]) -> Self {
        let mut list = self.list.clone();
        for site in &mut list {
            if let (Some(ty), Some(succession)) = (&mut site.ty, successions.get(site.module)) {
                *ty = succession.successor(ty);
            }
        }
        let numbers = list.iter().map(Site::identity).zip(0..).skip(1).collect();
        Self { list, numbers }
    }

    /// Tells the running program what has changed since `before`.
    pub fn publish(&self, before: &Self, heap: &Heap) {
        for (number, (site, old)) in self.list.iter().zip(&before.list).enumerate() {
            if site.ty != old.ty {
                site.publish(number, heap);
            }
        }
    }
}
