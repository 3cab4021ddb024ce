//! The record of blocks: one word for each 32 bytes of address space, found by two shifts.
//!
//! No two live blocks start in the same 32 bytes, so each word has one writer at a time, the
//! thread that holds the block. Recording takes no lock and no atomic read-modify-write, and never
//! touches the block, so a record that has gone stale can do no harm by itself.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};

use crate::os;

const GRANULE_BITS: u32 = 5;
const LEAF_BITS: u32 = 23;
const ADDRESS_BITS: u32 = 47;
const LEAVES: usize = 1 << (ADDRESS_BITS - LEAF_BITS);
const WORDS: usize = 1 << (LEAF_BITS - GRANULE_BITS);

const IS_FREED: u64 = 1 << GRANULE_BITS;
const TAG_SHIFT: u32 = GRANULE_BITS + 1;
const TAG_BITS: u32 = 22;
const SIZE_SHIFT: u32 = TAG_SHIFT + TAG_BITS;

/// Allocators leave 32 bytes from one block's start to the next if each is at least this large.
pub const MIN_SIZE: usize = 24;

pub struct Shadow {
    /// The address of `LEAVES` pointers, or zero until the first block.
    table: AtomicUsize,
    newest_leaf: AtomicUsize,
    /// Some block could not be recorded.
    is_incomplete: AtomicBool,
}

#[repr(C)]
struct Leaf {
    words: [AtomicU64; WORDS],
    base: AtomicUsize,
    older: AtomicUsize,
}

#[derive(Clone, Copy)]
pub struct Record {
    pub start: usize,
    pub size: usize,
    pub tag: Tag,
    pub is_freed: bool,
}

/// A site's number, and whether its blocks are plain bytes that another site may give a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(pub u32);

impl Tag {
    pub const MAX_SITES: usize = (1 << (TAG_BITS - 2)) - 1;
    const IS_ALIGNED: u32 = 2;

    /// The site's part is never zero, and lies above a word's low byte.
    pub fn new(site: usize, is_raw: bool) -> Self {
        Self((site as u32 + 1) << 2 | u32::from(is_raw))
    }

    pub fn site(self) -> usize {
        (self.0 >> 2) as usize - 1
    }

    /// For a block whose alignment was asked for, and so must be kept when it moves.
    pub fn aligned(self, is_aligned: bool) -> Self {
        Self(self.0 & !Self::IS_ALIGNED | if is_aligned { Self::IS_ALIGNED } else { 0 })
    }

    pub fn is_aligned(self) -> bool {
        self.0 & Self::IS_ALIGNED != 0
    }

    pub fn is_raw(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Shadow {
    pub fn new() -> Self {
        let (table, newest_leaf, is_incomplete) = Default::default();
        Self { table, newest_leaf, is_incomplete }
    }

    pub fn is_incomplete(&self) -> bool {
        self.is_incomplete.load(Relaxed)
    }

    pub fn note_incomplete(&self) {
        self.is_incomplete.store(true, Relaxed);
    }

    #[inline]
    pub fn record(&self, start: usize, size: usize, tag: Tag) {
        let Some(leaf) = self.leaf(start).or_else(|| self.add_leaf(start)) else { return };
        if size >> (u64::BITS - SIZE_SHIFT) != 0 {
            self.note_incomplete();
        }
        leaf.record(start, size, tag);
    }

    #[inline]
    pub fn retag(&self, Record { start, size, .. }: Record, tag: Tag) {
        self.leaf(start).inspect(|leaf| leaf.record(start, size, tag));
    }

    /// The record, live or not, of a block that starts exactly there.
    #[inline]
    pub fn find(&self, start: usize) -> Option<Record> {
        let word = self.leaf(start)?.word(start).load(Relaxed);
        Record::decode(word, start).filter(|record| record.start == start)
    }

    /// Marks a block as freed. The record stays, and tells a dangling pointer from a foreign one.
    #[inline]
    pub fn retire(&self, start: usize) {
        if let Some(leaf) = self.leaf(start) {
            // The word is seldom in the cache, and a store does not wait for it as a load would.
            // SAFETY: only the thread that holds the block uses its word.
            let low_byte = unsafe { AtomicU8::from_ptr(leaf.word(start).as_ptr().cast()) };
            low_byte.store((IS_FREED | start as u64 & (IS_FREED - 1)) as u8, Relaxed);
        }
    }

    #[inline]
    pub fn erase(&self, start: usize) {
        if let Some(leaf) = self.leaf(start).filter(|_| self.find(start).is_some()) {
            leaf.word(start).store(0, Relaxed);
        }
    }

    /// How many records there can be at most, so far.
    pub fn capacity(&self) -> usize {
        self.leaves().count() * WORDS
    }

    /// Visits all records by rising address.
    pub fn for_each(&self, mut visit: impl FnMut(Record)) {
        let mut leaves: Vec<_> = self.leaves().collect();
        leaves.sort_unstable_by_key(|leaf| leaf.base.load(Relaxed));
        for leaf in leaves {
            let base = leaf.base.load(Relaxed);
            for (index, word) in leaf.words.iter().enumerate() {
                let record = Record::decode(word.load(Relaxed), base + (index << GRANULE_BITS));
                record.into_iter().for_each(&mut visit);
            }
        }
    }

    fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        let newest = self.leaf_at(self.newest_leaf.load(Acquire));
        std::iter::successors(newest, |leaf| self.leaf_at(leaf.older.load(Relaxed)))
    }

    #[inline]
    fn leaf(&self, address: usize) -> Option<&Leaf> {
        self.leaf_at(self.slot(address)?.load(Acquire))
    }

    #[inline]
    fn slot(&self, address: usize) -> Option<&AtomicUsize> {
        let table = os::pointer_to(self.table.load(Acquire)).cast::<[AtomicUsize; LEAVES]>();
        // SAFETY: the table is mapped for as long as `self` lives.
        unsafe { table.as_ref() }?.get(address >> LEAF_BITS)
    }

    #[inline]
    fn leaf_at(&self, address: usize) -> Option<&Leaf> {
        // SAFETY: a leaf is mapped for as long as `self` lives, and zeros are a valid one.
        unsafe { os::pointer_to(address).cast::<Leaf>().as_ref() }
    }

    #[cold]
    #[inline(never)]
    fn add_leaf(&self, address: usize) -> Option<&Leaf> {
        let table = map_once(&self.table, size_of::<[AtomicUsize; LEAVES]>());
        let mapped = table.and_then(|_| map_once(self.slot(address)?, size_of::<Leaf>()));
        let Some((start, is_new)) = mapped else {
            self.note_incomplete();
            return None;
        };
        let leaf = self.leaf_at(start)?;
        if is_new {
            leaf.base.store(address >> LEAF_BITS << LEAF_BITS, Relaxed);
            let link = |older| {
                leaf.older.store(older, Relaxed);
                Some(start)
            };
            self.newest_leaf.try_update(AcqRel, Acquire, link).ok();
        }
        Some(leaf)
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        let leaves: Vec<_> = self.leaves().map(|leaf| os::address_of(leaf)).collect();
        let table = Some(*self.table.get_mut()).filter(|&table| table != 0);
        // SAFETY: these are this shadow's own mappings, and nothing borrows it any more.
        unsafe {
            leaves.into_iter().for_each(|leaf| os::unmap(leaf, size_of::<Leaf>()));
            table.inspect(|&table| os::unmap(table, size_of::<[AtomicUsize; LEAVES]>()));
        }
    }
}

impl Leaf {
    #[inline]
    fn record(&self, start: usize, size: usize, tag: Tag) {
        let word = (size as u64) << SIZE_SHIFT | u64::from(tag.0) << TAG_SHIFT;
        self.word(start).store(word | start as u64 & (IS_FREED - 1), Relaxed);
    }

    #[inline]
    fn word(&self, address: usize) -> &AtomicU64 {
        &self.words[(address >> GRANULE_BITS) % WORDS]
    }
}

impl Record {
    #[inline]
    fn decode(word: u64, address: usize) -> Option<Self> {
        (word >> u8::BITS != 0).then_some(Self {
            start: address >> GRANULE_BITS << GRANULE_BITS | (word & (IS_FREED - 1)) as usize,
            size: (word >> SIZE_SHIFT) as usize,
            tag: Tag((word >> TAG_SHIFT) as u32 & ((1 << TAG_BITS) - 1)),
            is_freed: word & IS_FREED != 0,
        })
    }
}

/// What `slot` points to, and whether this call mapped it.
fn map_once(slot: &AtomicUsize, size: usize) -> Option<(usize, bool)> {
    if let known @ 1.. = slot.load(Acquire) {
        return Some((known, false));
    }
    let fresh = os::map_zeroed(size)?;
    Some(match slot.compare_exchange(0, fresh, AcqRel, Acquire) {
        Ok(_) => (fresh, true),
        Err(winner) => {
            // SAFETY: no other thread has seen the mapping.
            unsafe { os::unmap(fresh, size) };
            (winner, false)
        }
    })
}
