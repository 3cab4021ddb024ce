//! Every object that hotc knows, by address.
//!
//! The blocks lie in three layers. Variables, literals and heap blocks do not overlap. Regions and
//! the blocks of registered allocators may lie inside them. Roots may lie anywhere.

use std::ops::Range;

use hashbrown::HashMap;
use hotc_ir::{Definition, SymbolKind};

use super::Situation;
use super::locate::typed_target;
use super::shape::{Home, Retyping, Shape};
use crate::error::{Error, ErrorKind, Result};
use crate::link::SymbolRef;
use crate::os::{self, HeldCopies, Mappings, PAGE};
use crate::reload::conversion::Conversions;
use crate::reload::ledger::Literal;
use crate::reload::sites::Site;
use crate::reload::types::Type;

#[derive(Clone, Copy)]
pub struct Block {
    pub start: usize,
    pub shape: u32,
    /// The block from which the walk first came here.
    pub parent: u32,
}

/// A block's home, site and size.
type Origin = (Home, usize, usize);

pub struct Inventory {
    pub blocks: Vec<Block>,
    pub shapes: Vec<Shape>,
    outer: Range<usize>,
    inner: Range<usize>,
    /// By number, for those in which an outer block starts.
    pages: HashMap<usize, Page>,
    known_shapes: HashMap<(Origin, Option<Retyping>), u32>,
    pub mappings: Mappings,
    /// A thread that ends meanwhile must not free its variables.
    held: Vec<HeldCopies>,
}

/// Finds a block by counting bits, where a search would miss the cache at each step.
struct Page {
    /// The index of the first block that starts in it.
    first: usize,
    /// A bit for each stretch of the page in which a block starts.
    starts: u128,
}

/// Room for this many is taken at once. It costs only addresses until it is filled.
const RESERVED_BLOCKS: usize = 1 << 23;
const STRETCH: usize = PAGE / u128::BITS as usize;

impl Inventory {
    pub fn take(situation: &Situation, conversions: &mut Conversions) -> Result<Self> {
        let mappings = Mappings::read().map_err(|error| {
            Error::message(
                ErrorKind::Refused,
                format!("cannot reload: cannot read the memory map: {error}"),
            )
        })?;
        let (blocks, shapes, outer, inner, pages, known_shapes, held) = Default::default();
        let mut inventory =
            Self { blocks, shapes, outer, inner, pages, known_shapes, mappings, held };
        inventory.add_heap(situation, conversions);
        inventory.add_variables(situation, conversions);
        inventory.add_literals(situation, conversions);
        // The heap is in order already, which this sort makes use of.
        inventory.blocks.sort_by_key(|block| block.start);
        inventory.drop_overwritten();
        inventory.outer = 0..inventory.blocks.len();
        inventory.index_pages();
        inventory.add_registered(situation, conversions)?;
        Ok(inventory)
    }

    /// The innermost block that `address` points into or just past.
    #[inline]
    pub fn find(&self, address: usize) -> Option<usize> {
        self.search(self.inner.clone(), address).or_else(|| self.find_outer(address))
    }

    /// The same, for a pointer in the block `holder`. What is linked was often allocated in turn.
    #[inline]
    pub fn find_from(&self, holder: usize, address: usize) -> Option<usize> {
        let is_above = address > self.blocks[holder].start;
        let neighbour = if is_above { holder + 1 } else { holder.wrapping_sub(1) };
        let is_it = self.inner.is_empty()
            && self.outer.contains(&neighbour)
            && self.blocks[neighbour].start == address;
        if is_it { Some(neighbour) } else { self.find(address) }
    }

    #[inline]
    pub fn find_outer(&self, address: usize) -> Option<usize> {
        let Some(page) = self.pages.get(&(address / PAGE)) else {
            return self.search(self.outer.clone(), address);
        };
        let count = (page.starts << ((PAGE - 1 - address % PAGE) / STRETCH)).count_ones() as usize;
        let last = (page.first + count).checked_sub(1)?;
        let index = last.checked_sub(usize::from(self.blocks[last].start > address))?;
        (address - self.blocks[index].start <= self.shape(index).size).then_some(index)
    }

    #[inline]
    fn search(&self, range: Range<usize>, address: usize) -> Option<usize> {
        let count = self.blocks[range.clone()].partition_point(|block| block.start <= address);
        let index = range.start + count.checked_sub(1)?;
        (address - self.blocks[index].start <= self.shape(index).size).then_some(index)
    }

    #[inline]
    pub fn shape(&self, index: usize) -> &Shape {
        &self.shapes[self.blocks[index].shape as usize]
    }

    /// The blocks that may lie within others.
    pub fn registered(&self) -> Range<usize> {
        self.inner.start..self.blocks.len()
    }

    pub fn is_root_slot(&self, address: usize) -> bool {
        self.blocks[self.inner.end..].binary_search_by_key(&address, |it| it.start).is_ok()
    }

    /// The pointer at `offset` in a block.
    #[inline]
    pub fn read(&self, index: usize, offset: usize) -> usize {
        debug_assert!(offset + os::WORD <= self.shape(index).size);
        // SAFETY: the block is mapped, and the program is paused.
        unsafe {
            os::pointer_to(self.blocks[index].start + offset).cast::<usize>().read_unaligned()
        }
    }

    /// Gives a block that is no variable another size, or another type.
    pub fn reshape(
        &mut self,
        situation: &Situation,
        conversions: &mut Conversions,
        index: usize,
        size: usize,
        retyped: Option<Retyping>,
    ) {
        let &Shape { home, site, .. } = self.shape(index);
        self.blocks[index].shape =
            self.shape_for(situation, conversions, (home, site, size), retyped);
    }

    fn shape_for(
        &mut self,
        situation: &Situation,
        conversions: &mut Conversions,
        key: Origin,
        retyped: Option<Retyping>,
    ) -> u32 {
        *self.known_shapes.entry((key, retyped)).or_insert_with_key(|(_, retyped)| {
            let site = &situation.ledger.sites.all()[key.1];
            self.shapes.push(Shape::of_block(situation, conversions, key, site, retyped.clone()));
            self.shapes.len() as u32 - 1
        })
    }

    fn add(&mut self, start: usize, shape: Shape) {
        self.blocks.push(Block::new(start, self.shapes.len() as u32));
        self.shapes.push(shape);
    }

    fn add_heap(&mut self, situation: &Situation, conversions: &mut Conversions) {
        let mut last = None;
        self.blocks = os::large_list(situation.heap.shadow.capacity().min(RESERVED_BLOCKS));
        situation.heap.shadow.for_each(|record| {
            if record.is_freed {
                return;
            }
            let align = if record.tag.is_aligned() {
                PAGE.min(1 << record.start.trailing_zeros())
            } else {
                1
            };
            let key = (Home::Heap(align), record.tag.site(), record.size);
            let shape = match last {
                Some((known, shape)) if known == key => shape,
                _ => self.shape_for(situation, conversions, key, None),
            };
            last = Some((key, shape));
            if !self.shapes[shape as usize].is_exposed
                || self.mappings.cover(record.start, record.size)
            {
                self.blocks.push(Block::new(record.start, shape));
            }
        });
    }

    fn add_variables(&mut self, situation: &Situation, conversions: &mut Conversions) {
        let Situation { program, ledger, legacy, .. } = situation;
        for (module, linked) in program.modules.iter().enumerate() {
            for (symbol, _) in linked.definitions() {
                let (definition, variable) =
                    (&linked.object.module.symbols[symbol], SymbolRef { module, symbol });
                let (Definition::Data(data), Some(ty)) =
                    (definition.definition, ledger.schemas[module].symbol(symbol))
                else {
                    continue;
                };
                let address = linked.homes[symbol].address;
                if legacy.vacated.contains(&address) && !legacy.variables.contains_key(&variable) {
                    continue;
                }
                let mut copies = vec![(None, address)];
                if definition.kind == SymbolKind::ThreadLocal {
                    let held = program.thread_local(address).hold();
                    copies = held.copies().map(|(thread, copy)| (Some(thread), copy)).collect();
                    self.held.push(held);
                }
                for (thread, start) in copies {
                    let ty = ty.filling(data.size as usize);
                    self.add(
                        start,
                        Shape::of_variable(situation, conversions, (variable, thread), ty),
                    );
                }
            }
        }
    }

    fn add_literals(&mut self, situation: &Situation, conversions: &mut Conversions) {
        let mut literals = situation.ledger.literals.clone();
        literals.extend(situation.legacy.orphans.iter().cloned());
        for (start, Literal { module, ty }) in literals {
            let site = Site { module, ty: Some(ty.innermost().clone()), ..Site::default() };
            self.add(
                start,
                Shape::of_block(situation, conversions, (Home::Literal, 0, ty.size), &site, None),
            );
        }
    }

    /// Leaves out a page in which two blocks start in one stretch, as small variables do.
    fn index_pages(&mut self) {
        let mut first = 0;
        for neighbours in self.blocks.chunk_by(|a, b| a.start / PAGE == b.start / PAGE) {
            let starts =
                neighbours.iter().fold(0_u128, |bits, it| bits | 1 << (it.start % PAGE / STRETCH));
            if starts.count_ones() as usize == neighbours.len() {
                self.pages.insert(neighbours[0].start / PAGE, Page { first, starts });
            }
            first += neighbours.len();
        }
    }

    /// Where a record that foreign code may have outdated overlaps a sound one, it is outdated.
    fn drop_overwritten(&mut self) {
        let mut kept = 0_usize;
        for index in 0..self.blocks.len() {
            let overlaps = |this: &Self, last: usize| {
                this.blocks[last].start + this.shape(last).size > this.blocks[index].start
                    && this.shape(last).is_exposed != this.shape(index).is_exposed
            };
            while kept > 0 && overlaps(self, kept - 1) && self.shape(kept - 1).is_exposed {
                kept -= 1;
            }
            if kept == 0 || !overlaps(self, kept - 1) {
                self.blocks[kept] = self.blocks[index];
                kept += 1;
            }
        }
        self.blocks.truncate(kept);
    }

    fn add_registered(
        &mut self,
        situation: &Situation,
        conversions: &mut Conversions,
    ) -> Result<()> {
        let (registry, sites) = (situation.heap.registry(), situation.ledger.sites.all());
        let pooled = registry
            .pooled
            .iter()
            .map(|(&start, it)| (start, (Home::Pooled(it.allocator), it.tag.site(), it.size)));
        let regions = registry.regions.iter().filter_map(|(&start, region)| {
            let size = region.count.checked_mul(sites[region.site].ty.as_ref()?.size)?;
            Some((start, (region.room.map_or(Home::Root, Home::Region), region.site, size)))
        });
        let mut all: Vec<_> = pooled
            .chain(regions)
            .filter(|&(start, key)| self.mappings.cover(start, key.2))
            .collect();
        all.sort_by_key(|&(start, key)| (key.0 == Home::Root, start));
        self.inner = self.outer.end..self.outer.end;
        for (start, key) in all {
            let shape = self.shape_for(situation, conversions, key, None);
            if key.0 != Home::Root {
                let element = self.shapes[shape as usize].element.clone();
                if element.is_some_and(|element| self.is_declared(start, &element)) {
                    continue;
                }
                self.make_room(situation, start)?;
                self.inner.end += 1;
            }
            self.blocks.push(Block::new(start, shape));
        }
        Ok(())
    }

    /// Whether an outer block has an object of this type there, so that registering it adds nothing.
    fn is_declared(&self, start: usize, element: &Type) -> bool {
        self.find_outer(start).is_some_and(|outer| {
            let offset = start - self.blocks[outer].start;
            !element.is_byte()
                && typed_target(&self.shape(outer).conversion, offset, element).is_some()
        })
    }

    /// A pool's block of plain bytes gives way to a region inside it.
    fn make_room(&mut self, situation: &Situation, start: usize) -> Result<()> {
        let Some(last) = self.inner.clone().next_back() else { return Ok(()) };
        let shape = self.shape(last);
        if self.blocks[last].start + shape.size <= start {
            return Ok(());
        }
        if !shape.is_plain() {
            let cause =
                format!("{} overlaps another that is registered", shape.describe(situation));
            return Err(shape
                .spot(situation)
                .refuse(cause, "take one of them back with hotc_forget"));
        }
        self.blocks.pop();
        self.inner.end -= 1;
        Ok(())
    }
}

impl Block {
    pub const NO_PARENT: u32 = u32::MAX;

    fn new(start: usize, shape: u32) -> Self {
        Self { start, shape, parent: Self::NO_PARENT }
    }
}
