//! Makes sure that no object of a changed type is anywhere that the walk has not been, and that
//! nobody unknown holds the address of one.

use hashbrown::{HashMap, HashSet};

use super::locate::typed_target;
use super::shape::{Home, Shape};
use super::walk::{Reach, Walk, aligned_offsets};
use crate::error::Result;
use crate::reload::flows::Node;
use crate::reload::refusal::Spot;
use crate::reload::types::{Key, Type};

const REGISTER: &str = "register the allocator or the region";

struct Audit<'a, 'b, 'c> {
    walk: &'a Walk<'b, 'c>,
    /// The blocks that a registered root points to.
    rooted: HashSet<usize>,
    /// The types that roots and regions lead to, for which whoever registered them answers.
    vouched: HashSet<Key>,
}

/// Returns the types that roots and regions lead to.
pub fn check(walk: &Walk) -> Result<HashSet<Key>> {
    let Walk { inventory, situation, .. } = walk;
    let registered = || {
        inventory.registered().filter(|&it| !matches!(inventory.shape(it).home, Home::Pooled(_)))
    };
    let roots = registered().filter(|&index| inventory.shape(index).home == Home::Root);
    let roots = roots.filter(|&root| inventory.shape(root).conversion.old.pointee().is_some());
    let rooted: HashSet<_> =
        roots.filter_map(|root| inventory.find(inventory.read(root, 0))).collect();
    let types = registered()
        .chain(rooted.iter().copied())
        .filter_map(|it| inventory.shape(it).element.as_ref());
    let vouched = situation.closure(types).iter().map(|ty| ty.key).collect();

    let audit = Audit { walk, rooted, vouched };
    audit.check_shared()?;
    audit.check_blocks()?;
    audit.check_registered()?;
    audit.check_strays()?;
    audit.check_views()?;
    audit.check_untyped()?;
    Ok(audit.vouched)
}

impl Audit<'_, '_, '_> {
    fn check_shared(&self) -> Result<()> {
        let Walk { inventory, situation, .. } = self.walk;
        let retyped = inventory
            .shapes
            .iter()
            .filter(|it| it.is_changed)
            .filter_map(|it| Some(&it.retyped.as_ref()?.old));
        let changed =
            situation.changed.values().chain(retyped).filter(|ty| !self.vouched.contains(&ty.key));
        let shared =
            changed.filter_map(|ty| Some((ty.to_string(), situation.escapes.shared.get(&ty.key)?)));
        let Some((ty, cause)) = shared.min_by(|a, b| a.0.cmp(&b.0)) else { return Ok(()) };
        Err(cause.spot.refuse(
            format!("'{ty}' changed, and is shared with the host {}", cause.words),
            "register each pointer that the host keeps as a root",
        ))
    }

    /// Each block that changes must be reached, and its address must not be out of sight.
    fn check_blocks(&self) -> Result<()> {
        let Walk { inventory, situation, reach, .. } = self.walk;
        let mut is_checked = vec![false; inventory.shapes.len()];
        for (index, block) in inventory.blocks.iter().enumerate() {
            let shape = inventory.shape(index);
            if !shape.is_changed || shape.home == Home::Literal && reach[index] != Reach::Kept {
                continue;
            }
            if !is_checked[block.shape as usize] {
                let is_rooted = self.rooted.contains(&index)
                    || matches!(shape.home, Home::Root | Home::Region(_));
                self.check_pins(shape, is_rooted)?;
                is_checked[block.shape as usize] = !is_rooted;
            }
            if reach[index] == Reach::None {
                return Err(shape.spot(situation).refuse(
                    format!(
                        "{} changes, but no root reaches it, so someone unknown may hold it",
                        shape.describe(situation)
                    ),
                    "register a root, free the block or take it back with hotc_forget",
                ));
            }
        }
        Ok(())
    }

    fn check_pins(&self, shape: &Shape, is_rooted: bool) -> Result<()> {
        let (situation, escapes) = (self.walk.situation, self.walk.situation.escapes);
        if shape.keeps_address && shape.conversion.keeps_places() {
            return Ok(());
        }
        let whole = [
            shape.own_nodes(situation).first().copied(),
            shape.element.as_ref().map(|it| Node::Object(it.key)),
        ];
        let is_vouched = shape.element.as_ref().is_some_and(|it| self.vouched.contains(&it.key));
        for node in shape.nodes(situation) {
            if shape.keeps_address && shape.is_single() && whole.contains(&Some(node)) {
                continue;
            }
            let foreign = escapes
                .to_foreign
                .get(&node)
                .filter(|it| !(is_rooted || it.is_border && is_vouched));
            let (cause, ways) = match (escapes.to_integer.get(&node), foreign) {
                (Some(cause), _) => (cause, "keep the address as a pointer"),
                (_, Some(cause)) => (
                    cause,
                    "register the pointer that is kept as a root, hand out something that stays",
                ),
                _ => continue,
            };
            let message = format!(
                "{} would move, and its address may have been {}",
                shape.describe(situation),
                cause.words
            );
            return Err(cause.spot.refuse(message, ways));
        }
        Ok(())
    }

    /// What is registered cannot leave its place.
    fn check_registered(&self) -> Result<()> {
        let Walk { inventory, situation, .. } = self.walk;
        for index in inventory.registered() {
            let (shape, start) = (inventory.shape(index), inventory.blocks[index].start);
            let outer = if shape.home == Home::Root {
                inventory.find(start)
            } else {
                inventory.find_outer(start)
            };
            let outer =
                outer.filter(|&it| start < inventory.blocks[it].start + inventory.shape(it).size);
            let new = &shape.conversion.new;
            let cause = match (outer.map(|outer| inventory.shape(outer)), shape.home) {
                (Some(outer), _) if outer.is_changed || !outer.keeps_value => {
                    format!("lies in {}, which changes", outer.describe(situation))
                }
                (_, Home::Region(room)) if shape.is_changed && new.size > room => {
                    format!("needs {} bytes, and has room for {room}", new.size)
                }
                (_, Home::Region(_)) if shape.is_changed && !start.is_multiple_of(new.align) => {
                    format!("is not aligned to {} bytes", new.align)
                }
                (_, Home::Root) if new.size > shape.size => "cannot grow".to_owned(),
                _ => continue,
            };
            let cause = format!("{} {cause}", shape.describe(situation));
            return Err(shape.spot(situation).refuse(cause, "register it in another place"));
        }
        Ok(())
    }

    /// A call that seems to allocate must have returned something known.
    fn check_strays(&self) -> Result<()> {
        let Walk { inventory, situation, .. } = self.walk;
        let (sites, heap) = (situation.ledger.sites.all(), situation.heap);
        let all = (0..sites.len()).filter(|_| heap.shadow.is_incomplete()).map(|site| (site, 0));
        for (site, address) in heap.strays().into_iter().chain(all) {
            let Some((site, ty)) = sites.get(site).and_then(|site| Some((site, site.ty.as_ref()?)))
            else {
                continue;
            };
            let Some(changed) = situation.change_behind(ty) else { continue };
            let is_declared = inventory.find(address).is_some_and(|index| {
                let offset = address - inventory.blocks[index].start;
                typed_target(&inventory.shape(index).conversion, offset, ty).is_some()
            });
            let region = heap
                .registry()
                .regions
                .range(..=address)
                .next_back()
                .map(|(start, it)| start + it.room.unwrap_or(0));
            if !is_declared
                && region.is_none_or(|end| end <= address)
                && !self.walk.is_dangling(address, ty)
            {
                let cause = format!(
                    "'{changed}' changed, and this call gets memory for '{ty}' that hotc cannot account for"
                );
                return Err(site.spot.refuse(cause, REGISTER));
            }
        }
        Ok(())
    }

    /// Memory must not be given a changed type by a cast alone.
    fn check_views(&self) -> Result<()> {
        let Walk { inventory, situation, .. } = self.walk;
        let (flows, escapes) = (&situation.ledger.flows, situation.escapes);
        let pooled = inventory.shapes.iter().filter(|shape| matches!(shape.home, Home::Pooled(_)));
        let pooled: HashSet<_> =
            pooled.filter_map(|shape| Some(shape.element.as_ref()?.key)).collect();
        let is_open = |ty: &&Type| !self.vouched.contains(&ty.key) && !pooled.contains(&ty.key);
        let views = flows
            .views
            .values()
            .filter(is_open)
            .filter_map(|ty| Some((ty, situation.change_behind(ty)?)));
        let mut views: Vec<_> = views.collect();
        views.sort_by_cached_key(|(ty, _)| ty.to_string());
        let words = |(ty, changed): (&Type, &Type), place: &str| {
            format!(
                "'{changed}' changed, and a '{ty}' may lie in {place}, which hotc cannot account for"
            )
        };
        if let Some((&view, spot)) =
            views.iter().find_map(|it| Some((it, flows.carvings.get(&it.0.key)?)))
        {
            return Err(spot.refuse(words(view, "these bytes"), REGISTER));
        }
        let feeds: HashMap<_, _> =
            escapes.sources.leading_to(views.iter().map(|&it| (Node::View(it.0.key), it)));
        for (node, cause) in &escapes.inlets {
            if let Some(&view) = feeds.get(node) {
                let place = format!("memory that is {}", cause.words);
                return Err(cause
                    .spot
                    .refuse(words(view, &place), "register a root or a region for it"));
            }
        }
        let mut is_used = vec![false; inventory.shapes.len()];
        inventory.blocks.iter().for_each(|block| is_used[block.shape as usize] = true);
        let plain = inventory
            .shapes
            .iter()
            .zip(is_used)
            .filter(|(shape, is_used)| *is_used && shape.is_plain());
        for (shape, _) in plain {
            let is_bytes = shape.element.as_ref().is_none_or(Type::is_byte)
                && matches!(shape.home, Home::Heap(_));
            let nodes =
                shape.own_nodes(situation).into_iter().chain(is_bytes.then_some(Node::Bytes));
            if let Some(&view) = nodes.into_iter().find_map(|node| feeds.get(&node)) {
                return Err(shape
                    .spot(situation)
                    .refuse(words(view, &shape.describe(situation)), REGISTER));
            }
        }
        for shape in
            inventory.shapes.iter().filter(|it| matches!(it.home, Home::Heap(_) | Home::Pooled(_)))
        {
            // A block that is larger than its type may hold a struct that only starts with that type.
            let site = &situation.ledger.sites.all()[shape.site];
            if let Some(base) =
                shape.element.as_ref().filter(|it| it.is_record() && it.size < shape.size)
                && (site.has_tail || !site.is_measured)
                && let Some(&view) = feeds.get(&Node::Object(base.key))
                && view.0.key != base.key
                && view.0.size > base.size
            {
                let ways = "allocate it through a pointer of its own type";
                return Err(shape
                    .spot(situation)
                    .refuse(words(view, &shape.describe(situation)), ways));
            }
        }
        match feeds.get(&Node::Bytes) {
            Some(&view) => Err(Spot::default().refuse(words(view, "plain bytes"), REGISTER)),
            None => Ok(()),
        }
    }

    /// Any word in a block of no known type may be a pointer.
    fn check_untyped(&self) -> Result<()> {
        let Walk { inventory, situation, .. } = self.walk;
        let arenas: HashSet<_> = inventory
            .registered()
            .filter_map(|it| inventory.find_outer(inventory.blocks[it].start))
            .collect();
        for (index, block) in inventory.blocks.iter().enumerate() {
            let shape = inventory.shape(index);
            if shape.element.is_some()
                || self.walk.reach[index] != Reach::Kept
                || arenas.contains(&index)
            {
                continue;
            }
            let words = aligned_offsets(block.start, shape.size)
                .map(|offset| inventory.read(index, offset));
            let mut targets =
                words.filter(|&word| word != 0).filter_map(|word| inventory.find(word));
            if let Some(target) = targets.find(|&target| inventory.shape(target).is_changed) {
                let (path, target) =
                    (self.walk.path_to(index, ""), inventory.shape(target).describe(situation));
                let cause =
                    format!("{path} has no known type, and may point into {target}, which changes");
                return Err(shape
                    .spot(situation)
                    .refuse(cause, "give the block a type where it is allocated"));
            }
        }
        Ok(())
    }
}
