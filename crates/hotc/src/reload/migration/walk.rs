//! Follows pointers from the roots, and notes each that has to change.
//!
//! A pointer whose type is to change gives its target a new shape. Other pointers to that block may
//! have been judged already, so the walk then starts again, and only the last round's verdict counts.

use std::cell::OnceCell;
use std::convert::Infallible;
use std::rc::Rc;

use hashbrown::HashMap;

use super::Situation;
use super::frames::Claim;
use super::inventory::{Block, Inventory};
use super::locate::{is_a, typed_target, untyped_target};
use super::shape::{Home, Retyping, Shape};
use crate::error::{Error, Result};
use crate::heap::{self, Record};
use crate::os;
use crate::reload::conversion::{Conversion, Conversions, Fate, Link, Subject};
use crate::reload::flows::Node;
use crate::reload::types::{Kind, Type, same_call};

pub struct Walk<'a, 'b> {
    pub situation: &'a Situation<'a>,
    conversions: &'a mut Conversions<'b>,
    pub inventory: Inventory,
    /// By block.
    pub reach: Vec<Reach>,
    pub redirects: Vec<Redirect>,
    pending: Vec<u32>,
    /// The blocks that pointers which are not carried over point to.
    dropped: Vec<u32>,
    /// For pointers to the start of a block, by link and shape.
    verdicts: HashMap<(*const Link, u32), Verdict>,
    /// The entry that was last used, which most often is the next one too.
    last_verdict: ((*const Link, u32), Verdict),
    changes_behind: HashMap<Type, Option<&'a Type>>,
    freed: OnceCell<Vec<Record>>,
    is_reshaped: bool,
    failure: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    None,
    /// Only what the reload throws away leads to it.
    Dropped,
    Kept,
}

/// The pointer at `to` in the new `block` is to point `offset` bytes into the new `target`.
pub struct Redirect {
    pub block: u32,
    pub target: u32,
    pub to: usize,
    pub offset: usize,
}

#[derive(Clone, Copy)]
enum Verdict {
    /// With the new offset.
    Points(usize),
    /// It is no real pointer.
    Garbage,
    /// It points to something of another type, which does not change.
    Puns,
    /// The block is to take its type from the pointer.
    Retypes,
    Fails(Fault),
}

#[derive(Clone, Copy)]
enum Fault {
    Gone,
    Ambiguous,
    Disagrees,
    Untyped,
    Mistyped,
}

/// A pointer in a block.
#[derive(Clone, Copy)]
struct Slot {
    block: usize,
    from: usize,
}

pub const ACCOUNT_FOR_IT: &str =
    "register the allocator or the region, mark the variable 'hotswap'";

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(
        situation: &'a Situation<'a>,
        conversions: &'a mut Conversions<'b>,
        inventory: Inventory,
    ) -> Self {
        let (reach, redirects, pending, dropped, verdicts, changes_behind, freed, failure) =
            Default::default();
        Self {
            situation,
            conversions,
            inventory,
            reach,
            redirects,
            pending,
            dropped,
            verdicts,
            last_verdict: ((std::ptr::null(), 0), Verdict::Garbage),
            changes_behind,
            freed,
            is_reshaped: true,
            failure,
        }
    }

    pub fn run(&mut self, claims: &[Claim]) -> Result<()> {
        while std::mem::take(&mut self.is_reshaped) {
            (self.reach, self.failure) = (vec![Reach::None; self.inventory.blocks.len()], None);
            self.redirects = os::large_list(2 * self.reach.len());
            self.dropped.clear();
            for index in 0..self.reach.len() {
                match self.inventory.shape(index) {
                    Shape { keeps_value: false, .. } => self.dropped.push(index as u32),
                    Shape { home: Home::Variable(..) | Home::Region(_) | Home::Root, .. } => {
                        self.arrive(index, Block::NO_PARENT);
                    }
                    _ => {}
                }
                self.drain();
            }
            for claim in claims {
                match claim.check_words(self.situation, &self.inventory) {
                    Ok(held) => held.into_iter().for_each(|it| self.arrive(it, Block::NO_PARENT)),
                    Err(error) => _ = self.failure.get_or_insert(error),
                }
                self.drain();
            }
        }
        self.failure.take().map_or(Ok(()), Err)?;
        while let Some(index) = self.dropped.pop().map(|index| index as usize) {
            if self.reach[index] == Reach::None {
                self.reach[index] = Reach::Dropped;
                self.for_each_pointer(index, |walk, _, _, _, _, value| walk.drop_target(value));
            }
        }
        Ok(())
    }

    /// Redirects the pointers in the blocks that no root reaches, which somebody may still hold.
    pub fn mend_the_rest(&mut self) -> Result<()> {
        for index in 0..self.reach.len() {
            let shape = self.inventory.shape(index);
            if self.reach[index] == Reach::Kept || shape.is_changed || !shape.keeps_value {
                continue;
            }
            self.for_each_pointer(index, |walk, slot, to, fate, link, value| {
                let Some(target) = walk.inventory.find(value) else { return };
                let Verdict::Points(offset) = walk.verdict(link, target, value) else { return };
                if !walk.is_displaced(target, value, offset) {
                    return;
                }
                if walk.inventory.shape(index).is_exposed {
                    let cause = "points to something that moves, and foreign code may hold or have freed its block";
                    walk.fail(slot, || cause.to_owned(), "register a root for it, take it back with hotc_forget");
                } else if fate == Fate::Kept && walk.reach[target] == Reach::Kept {
                    walk.redirects.push(Redirect { block: index as u32, target: target as u32, to, offset });
                }
            });
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn arrive(&mut self, index: usize, parent: u32) {
        if self.reach[index] != Reach::Kept && self.inventory.shape(index).keeps_value {
            self.reach[index] = Reach::Kept;
            self.inventory.blocks[index].parent = parent;
            self.pending.push(index as u32);
        }
    }

    fn drain(&mut self) {
        while let Some(index) = self.pending.pop().map(|index| index as usize) {
            let shape = self.inventory.shape(index);
            if shape.is_changed {
                self.check_block(index);
            }
            self.for_each_pointer(index, Self::follow);
        }
    }

    /// Visits the pointers that are not null: where each is and goes, its fate, type and value.
    #[inline]
    fn for_each_pointer(
        &mut self,
        block: usize,
        mut visit: impl FnMut(&mut Self, Slot, usize, Fate, &Rc<Link>, usize),
    ) {
        let conversion = self.inventory.shape(block).conversion.clone();
        let Ok(()) =
            conversion.for_each_probe((0, 0, Fate::Kept), &mut |from, to, fate, subject| {
                if let Subject::Pointer(link) = subject
                    && let value @ 1.. = self.inventory.read(block, from)
                {
                    // A hook may want what the rules drop.
                    let fate = if fate == Fate::Dropped && conversion.has_hook {
                        Fate::Entrusted
                    } else {
                        fate
                    };
                    visit(self, Slot { block, from }, to, fate, link, value);
                }
                Ok::<_, Infallible>(())
            });
    }

    fn check_block(&mut self, index: usize) {
        let (shape, start) = (self.inventory.shape(index), self.inventory.blocks[index].start);
        if let Some((path, reason)) = &shape.conversion.obstacle {
            let (path, reason) = (path.clone(), reason.clone());
            return self.fail_at(
                index,
                &path,
                || format!("cannot be converted: {reason}"),
                "supply a migration hook",
            );
        }
        if let Some(flaw) = shape.flaw.clone() {
            return self.fail_at(
                index,
                "",
                || format!("cannot be converted: {flaw}"),
                "mark the variable 'hotswap'",
            );
        }
        // Foreign code may have resized it where it lies.
        if shape.is_exposed
            && let Some(element) = shape
                .element
                .as_ref()
                .filter(|it| it.size > 0 && shape.size.is_multiple_of(it.size))
            && shape.conversion.old.innermost() == element
        {
            // SAFETY: the script allocated the block, and its state still points to it.
            let size = unsafe { heap::usable_size(start) } / element.size * element.size;
            if size != shape.size && size > 0 && self.inventory.mappings.cover(start, size) {
                self.reshape(index, size, shape.retyped.clone());
            }
        }
    }

    fn reshape(&mut self, index: usize, size: usize, retyped: Option<Retyping>) {
        self.inventory.reshape(self.situation, self.conversions, index, size, retyped);
        self.is_reshaped = true;
    }

    fn drop_target(&mut self, value: usize) {
        self.dropped.extend(self.inventory.find(value).map(|target| target as u32));
    }

    #[inline]
    fn follow(&mut self, slot: Slot, to: usize, fate: Fate, link: &Rc<Link>, value: usize) {
        if fate == Fate::Dropped {
            return self.drop_target(value);
        }
        let Some(target) = self.inventory.find_from(slot.block, value) else {
            return self.follow_outside(slot, fate, link, value);
        };
        match self.verdict(link, target, value) {
            Verdict::Points(offset) if self.is_displaced(target, value, offset) => match fate {
                Fate::Kept => {
                    self.redirects.push(Redirect {
                        block: slot.block as u32,
                        target: target as u32,
                        to,
                        offset,
                    });
                }
                Fate::Uncertain => {
                    let cause = "is in a union and may point to something that moves, and the live member is unknown";
                    self.fail(slot, || cause.to_owned(), "supply a migration hook");
                }
                _ => {}
            },
            Verdict::Points(_) | Verdict::Puns => {}
            Verdict::Garbage => return,
            Verdict::Retypes if fate == Fate::Kept => {
                let retyping =
                    Retyping { module: link.module, old: link.old.clone(), new: link.new.clone() };
                self.reshape(target, self.inventory.shape(target).size, Some(retyping));
            }
            _ if fate == Fate::Entrusted => {}
            Verdict::Retypes => self.fail_for(slot, Fault::Disagrees, link, target),
            Verdict::Fails(fault) => self.fail_for(slot, fault, link, target),
        }
        self.arrive(target, slot.block as u32);
    }

    #[inline]
    fn is_displaced(&self, target: usize, value: usize, offset: usize) -> bool {
        !self.inventory.shape(target).keeps_address
            || value - self.inventory.blocks[target].start != offset
    }

    #[inline]
    fn verdict(&mut self, link: &Rc<Link>, target: usize, value: usize) -> Verdict {
        let Block { start, shape, .. } = self.inventory.blocks[target];
        if value != start {
            return self.judge(link, shape, value - start);
        }
        let key = (Rc::as_ptr(link), shape);
        if self.last_verdict.0 != key {
            self.last_verdict = (key, self.verdict_at_start(link, shape));
        }
        self.last_verdict.1
    }

    #[inline(never)]
    fn verdict_at_start(&mut self, link: &Rc<Link>, shape: u32) -> Verdict {
        let key = (Rc::as_ptr(link), shape);
        self.verdicts.get(&key).copied().unwrap_or_else(|| {
            let verdict = self.judge(link, shape, 0);
            *self.verdicts.entry(key).or_insert(verdict)
        })
    }

    fn judge(&mut self, link: &Link, shape: u32, offset: usize) -> Verdict {
        let leads_to_change = self.change_behind(&link.old).is_some();
        let escapes = self.situation.escapes;
        let shape = &self.inventory.shapes[shape as usize];
        let (block, is_opaque) =
            (&*shape.conversion, matches!(link.old.kind, Kind::Void | Kind::Named));
        let is_block =
            matches!(shape.home, Home::Heap(_) | Home::Pooled(_)) && shape.retyped.is_none();
        let settle = |to: Option<usize>| {
            to.filter(|_| !shape.is_lost).map_or(Verdict::Fails(Fault::Gone), Verdict::Points)
        };

        if shape.flaw.is_some() {
            return Verdict::Points(offset);
        }
        if let Some(target) = typed_target(block, offset, &link.old).filter(|_| !link.old.is_void())
        {
            let Conversion { old, new, is_same, .. } = target.conversion;
            let is_pun = *is_same && link.old == link.new;
            let agrees = matches!(link.new.kind, Kind::Void | Kind::Named)
                || link.new.has_layout_of(new.declared())
                    && (!link.is_retyped || is_a(new, &link.new));
            let is_element = shape.element.as_ref().is_none_or(|element| element == old.declared());
            return match agrees || is_pun {
                true => settle(target.to),
                false if is_block && is_element && !shape.is_changed => Verdict::Retypes,
                false => Verdict::Fails(Fault::Disagrees),
            };
        }
        let may_be_array = || !self.situation.ledger.sites.all()[shape.site].is_measured;
        let is_filled = || {
            shape.size == link.old.size
                || shape.size.is_multiple_of(link.old.size) && may_be_array()
        };
        if is_block
            && shape.element.is_none()
            && offset == 0
            && shape.size > 0
            && is_filled()
            && !is_opaque
            && (link.is_retyped || leads_to_change)
        {
            return Verdict::Retypes;
        }
        // An arena has a pointer of no type to its start, beside those to the objects in it.
        let was_untyped =
            shape.retyped.is_some() && self.situation.ledger.sites.all()[shape.site].ty.is_none();
        if was_untyped
            && shape.is_changed
            && (is_opaque || link.old.is_byte())
            && !shape.is_single()
        {
            return Verdict::Fails(Fault::Disagrees);
        }
        if link.is_retyped {
            return Verdict::Fails(Fault::Mistyped);
        }
        let leads_to_record = |mut ty: &Type| {
            while let Some(pointee) = ty.innermost().pointee() {
                ty = pointee;
            }
            ty.innermost().is_record() || matches!(ty.innermost().kind, Kind::Enum(..))
        };
        if is_opaque || !leads_to_record(&link.old) {
            let is_likely = |it: &Conversion| match link.new.is_void() {
                true => escapes.lasting.contains_key(&Node::Pointee(it.old.innermost().key)),
                false => is_opaque && is_a(&it.new, &link.new),
            };
            return untyped_target(block, offset, is_likely)
                .map_or(Verdict::Fails(Fault::Ambiguous), settle);
        }
        // Without a cast, a pointer to a struct leads to such a struct, or was copied as bytes.
        let is_bytes = shape.element.as_ref().is_none_or(Type::is_byte);
        if !is_bytes && !escapes.viewed.contains(&link.old.innermost().key) {
            return Verdict::Garbage;
        }
        match leads_to_change || shape.is_changed {
            true => Verdict::Fails(if shape.is_plain() { Fault::Untyped } else { Fault::Mistyped }),
            false => Verdict::Puns,
        }
    }

    /// For a pointer to a function, or to memory that hotc knows nothing of.
    fn follow_outside(&mut self, slot: Slot, fate: Fate, link: &Link, value: usize) {
        if fate == Fate::Entrusted {
            return;
        }
        if let Some(lost) = self.situation.legacy.functions.get(&value) {
            let is_callable = |new| {
                same_call(&link.new, new, |a, b| {
                    a == b || a.pointee().is_some() && b.pointee().is_some()
                })
            };
            let what = match &lost.new {
                Some(new) if link.new.is_function() && is_callable(new) => return,
                Some(_) => "whose signature changed",
                None => "which was removed",
            };
            let ways =
                "keep the function as it was for one more reload, mark the variable 'hotswap'";
            return self.fail(slot, || format!("points to '{}', {what}", lost.name), ways);
        }
        let is_viewed = self.situation.escapes.viewed.contains(&link.old.innermost().key);
        let changed =
            if is_viewed && !link.old.is_function() { self.change_behind(&link.old) } else { None };
        if (changed.is_some() || link.is_retyped)
            && self.inventory.mappings.cover(value, 1)
            && !self.inventory.is_root_slot(value)
            && !self.is_dangling(value, &link.old)
        {
            let cause = || match changed {
                Some(changed) => format!(
                    "points to memory that hotc cannot account for, and '{changed}' changed"
                ),
                None => format!(
                    "is to point to '{}', and its target cannot be converted from '{}'",
                    link.new, link.old
                ),
            };
            self.fail(slot, cause, ACCOUNT_FOR_IT);
        }
    }

    /// Whether the address is in a block that held such objects, and that the script has freed.
    pub fn is_dangling(&self, address: usize, pointee: &Type) -> bool {
        let freed = self.freed.get_or_init(|| {
            let mut freed = Vec::new();
            self.situation.heap.shadow.for_each(|it| freed.extend(it.is_freed.then_some(it)));
            freed
        });
        freed[..freed.partition_point(|record| record.start <= address)].last().is_some_and(
            |record| {
                let ty = &self.situation.ledger.sites.all()[record.tag.site()].ty;
                address - record.start <= record.size
                    && ty.as_ref().is_none_or(|ty| {
                        ty.is_byte() || ty.contents().iter().any(|it| is_a(it, pointee))
                    })
            },
        )
    }

    fn change_behind(&mut self, ty: &Type) -> Option<&'a Type> {
        let situation = self.situation;
        *self.changes_behind.entry(ty.clone()).or_insert_with(|| situation.change_behind(ty))
    }

    fn fail_for(&mut self, slot: Slot, fault: Fault, link: &Link, target: usize) {
        if self.failure.is_some() {
            return;
        }
        let shape = self.inventory.shape(target);
        let (target, Link { old, new, .. }) = (shape.describe(self.situation), link);
        let hotswap = "mark the variable that holds the pointer 'hotswap'";
        let (cause, ways) = match fault {
            Fault::Gone if shape.is_lost => {
                (format!("points into {target}, which was removed or starts afresh"), hotswap)
            }
            Fault::Gone => {
                (format!("points to a member or an element of {target} that is gone"), hotswap)
            }
            Fault::Ambiguous => (
                format!("may point to {target} or to a member at its start, and the two part ways"),
                "keep that member first, give the pointer a type",
            ),
            Fault::Disagrees => (
                format!("is to point to '{new}', which {target} does not become"),
                "change all that points to it alike",
            ),
            Fault::Untyped => (
                format!("points to a '{old}' in {target}, which hotc cannot account for"),
                ACCOUNT_FOR_IT,
            ),
            Fault::Mistyped => (format!("points to a '{old}' where {target} has none"), hotswap),
        };
        self.fail(slot, || cause, ways);
    }

    fn fail(&mut self, slot: Slot, cause: impl FnOnce() -> String, ways: &str) {
        if self.failure.is_none() {
            let member = self.inventory.shape(slot.block).conversion.path_to(slot.from);
            self.fail_at(slot.block, &member, cause, ways);
        }
    }

    fn fail_at(&mut self, block: usize, member: &str, cause: impl FnOnce() -> String, ways: &str) {
        if self.failure.is_none() {
            let cause = format!("{} {}", self.path_to(block, member), cause());
            self.failure =
                Some(self.inventory.shape(block).spot(self.situation).refuse(cause, ways));
        }
    }
}

/// The words of a block that may be pointers.
pub fn aligned_offsets(start: usize, size: usize) -> impl Iterator<Item = usize> {
    (start.wrapping_neg() % os::WORD..(size + 1).saturating_sub(os::WORD)).step_by(os::WORD)
}
