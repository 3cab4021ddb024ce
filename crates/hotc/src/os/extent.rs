//! Which parts of an [arena](super::Arena) are in use. Allocating here only plans.

use std::ops::Range;

use super::PAGE;

/// More than any arena holds.
const TOO_LARGE: u64 = 1 << 32;

#[derive(Clone)]
pub struct Extent {
    pub(super) code_start: usize,
    pub(super) data_end: usize,
    /// Pages that nothing runs.
    pub(super) free_code: FreeList,
    /// Zeros.
    pub(super) free_data: FreeList,
    /// What this plan has taken from `free_code`.
    pub(super) reused_code: Vec<Range<usize>>,
}

/// Ranges in rising order, of which no two touch.
#[derive(Clone, Default)]
pub(super) struct FreeList(Vec<Range<usize>>);

impl Extent {
    pub(super) fn new(origin: usize) -> Self {
        let (free_code, free_data, reused_code) = Default::default();
        Self { code_start: origin, data_end: origin, free_code, free_data, reused_code }
    }

    /// Code that stays for good. Sizes that cannot fit saturate, and the arena refuses them.
    pub fn allocate_code(&mut self, size: usize, align: usize) -> usize {
        self.code_start = self.code_start.saturating_sub(size) & !(align - 1);
        self.code_start
    }

    /// Code in pages of its own, which can be freed.
    pub fn allocate_pages(&mut self, size: usize) -> usize {
        let size = size.next_multiple_of(PAGE);
        let Some(start) = self.free_code.take(size, PAGE) else {
            return self.allocate_code(size, PAGE);
        };
        self.reused_code.push(start..start + size);
        start
    }

    pub fn allocate_data(&mut self, size: u64, align: usize) -> usize {
        let size = size.clamp(1, TOO_LARGE) as usize;
        self.free_data.take(size, align).unwrap_or_else(|| {
            let address = self.data_end.next_multiple_of(align);
            self.data_end = address + size;
            address
        })
    }

    pub fn data_end(&self) -> usize {
        self.data_end
    }
}

impl FreeList {
    pub fn add(&mut self, mut range: Range<usize>) {
        let first = self.0.partition_point(|other| other.end < range.start);
        let after = self.0.partition_point(|other| other.start <= range.end);
        for neighbor in &self.0[first..after] {
            range = range.start.min(neighbor.start)..range.end.max(neighbor.end);
        }
        self.0.splice(first..after, [range]);
    }

    fn take(&mut self, size: usize, align: usize) -> Option<usize> {
        let fits = |range: &Range<usize>| range.start.next_multiple_of(align) + size <= range.end;
        let index = self.0.iter().position(fits)?;
        let Range { start, end } = self.0[index];
        let address = start.next_multiple_of(align);
        let rest = [start..address, address + size..end];
        self.0.splice(index..=index, rest.into_iter().filter(|range| !range.is_empty()));
        Some(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_ranges_join_and_split() {
        let mut list = FreeList::default();
        for range in [50..60, 10..20, 30..41, 20..30] {
            list.add(range);
        }
        assert_eq!(list.0, [10..41, 50..60]);
        assert_eq!(list.take(32, 1), None);
        assert_eq!(list.take(20, 16), Some(16));
        assert_eq!(list.take(10, 1), Some(50));
        assert_eq!(list.0, [10..16, 36..41]);
    }
}
