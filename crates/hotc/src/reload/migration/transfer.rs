//! Carries out a migration: converts the blocks, redirects the pointers, runs the hooks, and frees
//! what is old. The program is paused throughout, and the inventory's blocks are mapped.

use std::convert::Infallible;
use std::sync::Arc;

use hashbrown::HashSet;

use super::inventory::Inventory;
use super::locate::untyped_target;
use super::shape::{Home, Shape};
use super::walk::{Reach, Redirect, Walk};
use crate::error::Result;
use crate::heap::{self, Allocator, Heap, Pooled, Tag};
use crate::link::{Program, SymbolRef};
use crate::reload::conversion::{Fate, Subject};
use crate::reload::hooks::{Hook, Migration};
use crate::reload::ledger::Ledger;
use crate::reload::sites::Site;
use crate::reload::types::{Key, Schema};
use crate::{Diagnostic, os, reflect};

/// Dropping one that was not carried out gives its memory back.
pub struct Transfer {
    inventory: Inventory,
    reach: Vec<Reach>,
    redirects: Vec<Redirect>,
    /// Where each block goes. That of a variable is known once the new program is linked.
    addresses: Vec<usize>,
    /// By shape.
    heirs: Vec<Option<SymbolRef>>,
    allocators: Vec<Allocator>,
    vouched: HashSet<Key>,
}

/// Each module's, before and after.
pub type Schemas<'a> = (&'a [Arc<Schema>], &'a [Arc<Schema>]);

/// An old object for a hook, as aligned as most types need.
type Saved = Vec<u128>;

impl Transfer {
    pub(super) fn new(walk: Walk, vouched: HashSet<Key>) -> Result<Self> {
        let Walk { situation, inventory, reach, redirects, .. } = walk;
        let heir = |shape: &Shape| match shape.home {
            Home::Variable(old, _) => Some(situation.legacy.variables.get(&old)?.heir.as_ref()?.0),
            _ => None,
        };
        let heirs = inventory.shapes.iter().map(heir).collect();
        let mut addresses = os::large_list(inventory.blocks.len());
        addresses.extend(inventory.blocks.iter().map(|block| block.start));
        let allocators = situation.heap.registry().allocators.clone();
        let mut transfer =
            Self { inventory, reach, redirects, addresses, heirs, allocators, vouched };
        for index in 0..transfer.reach.len() {
            let shape = transfer.inventory.shape(index);
            if !transfer.needs_block(index) {
                continue;
            }
            let (size, align) = (shape.conversion.new.size, shape.conversion.new.align);
            let address = match shape.home {
                // SAFETY: whoever registered the allocator vouched for it.
                Home::Pooled(allocator) => unsafe {
                    transfer.allocators[allocator].get(size, align)
                },
                Home::Heap(asked) => heap::allocate(size, align.max(asked)),
                _ => heap::allocate(size, align),
            };
            if address == 0 {
                let cause = format!(
                    "there is no memory for the {size} bytes of {}",
                    shape.describe(situation)
                );
                return Err(shape.spot(situation).refuse(cause, "give its allocator more room"));
            }
            transfer.addresses[index] = address;
        }
        Ok(transfer)
    }

    /// The new program must have been linked, and `ledger` must have its sites. Returns how many
    /// blocks were converted, and a warning for each hook that did not finish.
    pub fn carry_out(
        mut self,
        program: &Program,
        ledger: &mut Ledger,
        hooks: &[Hook],
        schemas: Schemas,
    ) -> (usize, Vec<Diagnostic>) {
        let heap = program.heap.as_deref().expect("the program is reloadable");
        let tags: Vec<_> =
            self.inventory.shapes.iter().map(|shape| tag_for(shape, ledger, heap)).collect();
        let (mut hooked, mut count, mut scratch) = (Vec::new(), 0, Saved::new());
        for index in 0..self.reach.len() {
            self.find_heir(program, index);
            let (shape, block) = (self.inventory.shape(index), self.inventory.blocks[index]);
            if self.reach[index] != Reach::Kept {
                self.abandon(index, ledger, heap);
                continue;
            }
            if shape.keeps_address && (shape.is_changed || shape.conversion.has_hook) {
                save(block.start, shape.size, &mut scratch);
            }
            if shape.is_changed {
                let old = if shape.keeps_address {
                    os::address_of(scratch.as_ptr())
                } else {
                    block.start
                };
                self.convert(program, index, old);
                count += usize::from(!matches!(shape.home, Home::Variable(..) | Home::Root));
            }
            if shape.is_changed || shape.retyped.is_some() {
                self.record(index, tags[block.shape as usize], ledger, heap);
            }
            if shape.conversion.has_hook {
                hooked.push((index, shape.keeps_address.then(|| std::mem::take(&mut scratch))));
            }
        }
        self.redirects.iter().for_each(|redirect| self.redirect(redirect));
        let warnings = self.run_hooks(program, hooks, schemas, &hooked);
        for index in 0..self.reach.len() {
            // Foreign code that could get at a block may have freed it, or may still read it.
            let shape = self.inventory.shape(index);
            let is_own = !shape.is_exposed
                || shape.element.as_ref().is_some_and(|it| self.vouched.contains(&it.key));
            if self.needs_block(index) && is_own && shape.home != Home::Literal {
                self.release(index, self.inventory.blocks[index].start);
            }
        }
        self.addresses.clear();
        (count, warnings)
    }

    #[inline]
    fn needs_block(&self, index: usize) -> bool {
        let shape = self.inventory.shape(index);
        !shape.keeps_address
            && self.reach[index] == Reach::Kept
            && !matches!(shape.home, Home::Variable(..))
    }

    #[inline]
    fn find_heir(&mut self, program: &Program, index: usize) {
        let heir = self.heirs[self.inventory.blocks[index].shape as usize];
        if let (Some(heir), Home::Variable(_, thread)) = (heir, self.inventory.shape(index).home) {
            let address = program.modules[heir.module].homes[heir.symbol].address;
            self.addresses[index] =
                thread.map_or(address, |it| program.thread_local(address).copy_for(it));
        }
    }

    #[inline]
    fn convert(&self, program: &Program, index: usize, old: usize) {
        let (shape, conversion) =
            (self.inventory.shape(index), &self.inventory.shape(index).conversion);
        // SAFETY: both have these sizes and do not overlap, and nothing else refers to them now.
        let (old, new) = unsafe {
            let new = std::slice::from_raw_parts_mut(
                os::pointer_to(self.addresses[index]).cast(),
                conversion.new.size,
            );
            (std::slice::from_raw_parts(os::pointer_to(old).cast(), shape.size), new)
        };
        match self.heirs[self.inventory.blocks[index].shape as usize] {
            _ if !shape.keeps_address => {}
            Some(heir) => new.copy_from_slice(
                &program.modules[heir.module].image(heir.symbol)[..conversion.new.size],
            ),
            None => new.fill(0),
        }
        conversion.apply(old, new);
    }

    #[inline]
    fn record(&self, index: usize, tag: Tag, ledger: &mut Ledger, heap: &Heap) {
        let (shape, start) = (self.inventory.shape(index), self.inventory.blocks[index].start);
        let (address, size) = (self.addresses[index], shape.conversion.new.size);
        self.forget(start, shape.home, ledger, heap);
        match shape.home {
            Home::Heap(align) => heap.shadow.record(address, size, tag.aligned(align > 1)),
            Home::Literal => heap.shadow.record(address, size, tag),
            Home::Pooled(allocator) => {
                _ = heap.registry().pooled.insert(address, Pooled { size, tag, allocator })
            }
            _ => {}
        }
    }

    /// A block that is left with its old layout has no type any more, and one that the reload itself
    /// cuts off must not stand in the way of the next.
    #[inline]
    fn abandon(&self, index: usize, ledger: &mut Ledger, heap: &Heap) {
        let shape = self.inventory.shape(index);
        if shape.is_changed
            || self.reach[index] == Reach::Dropped
                && !shape.is_exposed
                && shape.home != Home::Literal
        {
            self.forget(self.inventory.blocks[index].start, shape.home, ledger, heap);
        }
    }

    #[inline]
    fn forget(&self, start: usize, home: Home, ledger: &mut Ledger, heap: &Heap) {
        match home {
            Home::Heap(_) => heap.shadow.retire(start),
            Home::Literal => _ = ledger.literals.remove(&start),
            Home::Pooled(allocator) => heap.note_released(allocator, start),
            _ => {}
        }
    }

    #[inline]
    fn redirect(&self, &Redirect { block, target, to, offset }: &Redirect) {
        let (slot, target) =
            (os::pointer_to(self.addresses[block as usize] + to).cast::<usize>(), target as usize);
        // SAFETY: the slot is a pointer within a block of the new program.
        unsafe {
            // A script's allocator has run since the walk, and may have changed its own pointers.
            if slot.read_unaligned().wrapping_sub(self.inventory.blocks[target].start)
                <= self.inventory.shape(target).size
            {
                slot.write_unaligned(self.addresses[target] + offset);
            }
        }
    }

    fn run_hooks(
        &self,
        program: &Program,
        hooks: &[Hook],
        schemas: Schemas,
        hooked: &[(usize, Option<Saved>)],
    ) -> Vec<Diagnostic> {
        let mover = |old: usize| {
            let moved = self.inventory.find(old).and_then(|index| {
                let (conversion, offset) = (
                    &self.inventory.shape(index).conversion,
                    old - self.inventory.blocks[index].start,
                );
                Some(
                    untyped_target(conversion, offset, |_| false)?
                        .map_or(0, |to| self.addresses[index] + to),
                )
            });
            moved.unwrap_or(old)
        };
        let mut warnings = vec![None; hooks.len()];
        heap::with_mover(&mover, || {
            for (index, saved) in hooked {
                let old = saved
                    .as_ref()
                    .map_or(self.inventory.blocks[*index].start, |it| os::address_of(it.as_ptr()));
                let conversion = &self.inventory.shape(*index).conversion;
                let Ok(()) = conversion.for_each_probe(
                    (0, 0, Fate::Kept),
                    &mut |from, to, fate, subject| {
                        if let (Subject::Hook(hook, old_type, new_type), Fate::Kept) =
                            (subject, fate)
                        {
                            let (hook, first_warning) = (&hooks[*hook], &mut warnings[*hook]);
                            let migration = Migration {
                                old: os::pointer_to(old + from),
                                new: os::pointer_to(self.addresses[*index] + to),
                                old_type: &reflect::Type::new(old_type, &schemas.0[hook.module]),
                                new_type: &reflect::Type::new(new_type, &schemas.1[hook.module]),
                                mover: &mover,
                            };
                            // SAFETY: the program is linked, and the conversion chose the hook for these types.
                            let warning = unsafe { hook.run(program, &migration) };
                            *first_warning = first_warning.take().or(warning);
                        }
                        Ok::<_, Infallible>(())
                    },
                );
            }
        });
        warnings.into_iter().flatten().collect()
    }

    /// Frees the old or the new block of `index`, to which nothing points.
    #[inline]
    fn release(&self, index: usize, address: usize) {
        // SAFETY: the block is live and came from that allocator.
        unsafe {
            match self.inventory.shape(index).home {
                Home::Pooled(allocator) => self.allocators[allocator].give_back(address),
                _ => heap::release(address),
            }
        }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        for (index, &address) in self.addresses.iter().enumerate() {
            if self.needs_block(index) && address != self.inventory.blocks[index].start {
                self.release(index, address);
            }
        }
    }
}

/// What the blocks of a shape are recorded as from now on.
fn tag_for(shape: &Shape, ledger: &mut Ledger, heap: &Heap) -> Tag {
    let ty = match (&shape.retyped, shape.home) {
        (Some(retyped), _) => retyped.new.clone(),
        (_, Home::Literal) if shape.is_changed => shape.conversion.new.innermost().clone(),
        _ => return ledger.sites.tag(shape.site),
    };
    let site = Site {
        module: shape.module,
        ty: Some(ty),
        count: None,
        ..ledger.sites.all()[shape.site].clone()
    };
    let number = ledger.sites.claim(site, heap);
    ledger.sites.tag(number)
}

#[inline]
fn save(start: usize, size: usize, copy: &mut Saved) {
    copy.resize(size.div_ceil(size_of::<u128>()), 0);
    // SAFETY: the block has `size` bytes, and the copy has as many.
    unsafe {
        copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(os::pointer_to(start).cast(), size)
    };
}
