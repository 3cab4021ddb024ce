//! Interned spellings: identifiers, numbers and literals become dense 32-bit names.
//!
//! The table is open addressing over entries that hold their first sixteen bytes inline, so
//! finding a typical identifier is one multiplication and two word comparisons. The names that
//! every compilation starts with are hashed when hotc itself is compiled.

use std::borrow::Cow;

use hotc_ir::index_type;

use crate::keyword::KEYWORDS;
use crate::limits::weight;
use crate::preprocess::predefined;

index_type! {
    /// An interned spelling. Names are dense, so they can index a plain vector.
    pub Name
}

#[derive(Clone)]
pub struct Names {
    entries: Vec<Entry>,
    /// A name plus one, or zero. The length is a power of two, and at least half are zero.
    slots: Vec<u32>,
    /// The spellings that do not fit their entry.
    long_spellings: Vec<u8>,
}

/// How many bytes of a spelling its entry holds.
pub(crate) const HEAD: usize = 16;

#[derive(Clone, Copy)]
struct Entry {
    /// Padded with zeros.
    head: [u8; HEAD],
    len: u32,
    /// Where the whole spelling is in `long_spellings`, if it is longer than the head.
    start: u32,
}

impl Names {
    /// For the memory limit. The tables of macros and of bindings have an entry for each name too.
    pub(crate) fn weight(&self) -> usize {
        3 * weight(&self.entries) + weight(&self.long_spellings)
    }

    pub fn new() -> Self {
        let mut entries = Vec::with_capacity(INITIAL_SLOTS / 2);
        entries.extend_from_slice(&INITIAL.entries);
        let mut long_spellings = Vec::with_capacity(2 * INITIAL_LONG_BYTES);
        long_spellings.extend_from_slice(&INITIAL.long_spellings);
        Self { entries, slots: INITIAL.slots.to_vec(), long_spellings }
    }

    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        let head = head_of(spelling);
        let mut slot = hash(head, spelling);
        loop {
            slot &= self.slots.len() - 1;
            let Some(name) = self.slots[slot].checked_sub(1) else {
                return self.add(slot, head, spelling);
            };
            let entry = &self.entries[name as usize];
            if entry.head == head
                && entry.len as usize == spelling.len()
                && (spelling.len() <= HEAD || self.bytes(Name(name)) == spelling)
            {
                return Name(name);
            }
            slot += 1;
        }
    }

    /// The name that the first `len` bytes have, if they have been interned.
    #[inline(always)]
    pub(crate) fn find_short(&self, bytes: &[u8; HEAD], len: usize) -> Option<Name> {
        let head = u128::from_le_bytes(*bytes) & PREFIX_MASKS[len];
        let mut slot = mix(head, len as u64) as usize;
        loop {
            slot &= self.slots.len().wrapping_sub(1);
            let name = self.slots.get(slot)?.wrapping_sub(1);
            let entry = self.entries.get(name as usize)?;
            if u128::from_le_bytes(entry.head) == head && entry.len as usize == len {
                return Some(Name(name));
            }
            slot += 1;
        }
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        let entry = &self.entries[name.0 as usize];
        let len = entry.len as usize;
        entry.head.get(..len).unwrap_or_else(|| &self.long_spellings[entry.start as usize..][..len])
    }

    /// The spelling, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "the keywords are always there")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(never)]
    fn add(&mut self, slot: usize, head: [u8; HEAD], spelling: &[u8]) -> Name {
        let name = Name(self.entries.len() as u32);
        let start = self.long_spellings.len() as u32;
        if spelling.len() > HEAD {
            self.long_spellings.extend_from_slice(spelling);
        }
        self.entries.push(Entry { head, len: spelling.len() as u32, start });
        self.slots[slot] = name.0 + 1;
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        name
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 4];
        for (name, entry) in (0..).zip(&self.entries) {
            occupy(&mut slots, hash(entry.head, self.bytes(Name(name))), name);
        }
        self.slots = slots;
    }
}

impl Default for Names {
    fn default() -> Self {
        Self::new()
    }
}

const fn occupy(slots: &mut [u32], mut slot: usize, name: u32) {
    let mask = slots.len() - 1;
    while slots[slot & mask] != 0 {
        slot = (slot & mask) + 1;
    }
    slots[slot & mask] = name + 1;
}

#[inline]
const fn head_of(spelling: &[u8]) -> [u8; HEAD] {
    if let Some(head) = spelling.first_chunk() {
        return *head;
    }
    let mut head = [0; HEAD];
    head.split_at_mut(spelling.len()).0.copy_from_slice(spelling);
    head
}

#[inline]
const fn hash(head: [u8; HEAD], spelling: &[u8]) -> usize {
    let mut state = mix(u128::from_le_bytes(head), spelling.len() as u64);
    let mut rest = spelling;
    while rest.len() > HEAD
        && let Some((before, chunk)) = rest.split_last_chunk()
    {
        state = mix(u128::from_le_bytes(*chunk), state);
        rest = before;
    }
    state as usize
}

/// A folded multiplication. The constants are digits of pi.
#[inline(always)]
const fn mix(chunk: u128, state: u64) -> u64 {
    let low = chunk as u64 ^ 0x243f_6a88_85a3_08d3;
    let high = (chunk >> 64) as u64 ^ 0x1319_8a2e_0370_7344 ^ state;
    let product = low as u128 * high as u128;
    product as u64 ^ (product >> 64) as u64
}

/// For each length, ones over that many low bytes.
static PREFIX_MASKS: [u128; HEAD + 1] = {
    let mut masks = [0; HEAD + 1];
    let mut len = 1;
    while len <= HEAD {
        masks[len] = u128::MAX >> (8 * (HEAD - len));
        len += 1;
    }
    masks
};

const INITIAL_NAMES: usize = predefined::NAMES.end;
const INITIAL_SLOTS: usize = (3 * INITIAL_NAMES).next_power_of_two();

const fn initial_spelling(name: usize) -> &'static [u8] {
    if name < KEYWORDS.len() { KEYWORDS[name].0.as_bytes() } else { predefined::spelling(name) }
}

const INITIAL_LONG_BYTES: usize = {
    let (mut total, mut name) = (0, 0);
    while name < INITIAL_NAMES {
        let len = initial_spelling(name).len();
        total += if len > HEAD { len } else { 0 };
        name += 1;
    }
    total
};

struct Initial {
    entries: [Entry; INITIAL_NAMES],
    slots: [u32; INITIAL_SLOTS],
    long_spellings: [u8; INITIAL_LONG_BYTES],
}

static INITIAL: Initial = {
    let mut table = Initial {
        entries: [Entry { head: [0; HEAD], len: 0, start: 0 }; INITIAL_NAMES],
        slots: [0; INITIAL_SLOTS],
        long_spellings: [0; INITIAL_LONG_BYTES],
    };
    let (mut name, mut start) = (0, 0);
    while name < INITIAL_NAMES {
        let spelling = initial_spelling(name);
        let head = head_of(spelling);
        table.entries[name] = Entry { head, len: spelling.len() as u32, start: start as u32 };
        occupy(&mut table.slots, hash(head, spelling), name as u32);
        if spelling.len() > HEAD {
            let free = table.long_spellings.split_at_mut(start).1;
            free.split_at_mut(spelling.len()).0.copy_from_slice(spelling);
            start += spelling.len();
        }
        name += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn initial_names_are_distinct_and_in_order() {
        let mut names = Names::new();
        for index in 0..INITIAL_NAMES {
            assert_eq!(names.intern(initial_spelling(index)), Name(index as u32));
        }
    }

    #[test]
    fn names_are_found_again_after_growth() {
        let mut names = Names::new();
        let spelling = |index: usize| format!("{}{index}", "\0".repeat(index % 40)).into_bytes();
        let interned: Vec<Name> = (0..9000).map(|index| names.intern(&spelling(index))).collect();
        for (index, name) in interned.into_iter().enumerate() {
            let window = [spelling(index), vec![b'x'; HEAD]].concat();
            if window.len() <= 2 * HEAD {
                let found = names.find_short(window.first_chunk().unwrap(), window.len() - HEAD);
                assert_eq!(found, Some(name));
            }
            assert_eq!(names.intern(&spelling(index)), name);
            assert_eq!(names.bytes(name), spelling(index));
        }
        assert_eq!(names.len(), INITIAL_NAMES + 9000);
    }
}
