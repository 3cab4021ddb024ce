//! Memory outside the arena: pages that cost nothing until they are touched, and what is mapped.

use std::ops::Range;

use super::{address_of, pointer_to};

/// Zeroed pages, or `None` if the system has no room.
pub fn map_zeroed(size: usize) -> Option<usize> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    let start = unsafe { libc::mmap(pointer_to(0), size, access, flags, -1, 0) };
    (start != libc::MAP_FAILED).then(|| address_of(start))
}

/// # Safety
///
/// The pages must come from [`map_zeroed`], and be out of use.
pub unsafe fn unmap(start: usize, size: usize) {
    // SAFETY: as the caller promises.
    unsafe { libc::munmap(pointer_to(start), size) };
}

/// An empty list with room for `capacity` items. A large one gets huge pages, which spares most of
/// the page faults of filling it.
pub fn large_list<T>(capacity: usize) -> Vec<T> {
    const HUGE_PAGE: usize = 2 << 20;
    let list = Vec::<T>::with_capacity(capacity);
    let start = address_of(list.as_ptr());
    let pages =
        start.next_multiple_of(HUGE_PAGE)..(start + capacity * size_of::<T>()) & !(HUGE_PAGE - 1);
    if !pages.is_empty() {
        // SAFETY: the pages are the list's own, and the advice does not change their contents.
        unsafe { libc::madvise(pointer_to(pages.start), pages.len(), libc::MADV_HUGEPAGE) };
    }
    list
}

/// The memory that the process could read at one moment.
pub struct Mappings(Vec<Range<usize>>);

impl Mappings {
    pub fn read() -> std::io::Result<Self> {
        let text = std::fs::read("/proc/self/maps")?;
        let parse = |line: &str| {
            let (range, _) = line.split_once(' ').filter(|(_, rest)| rest.starts_with('r'))?;
            let (start, end) = range.split_once('-')?;
            Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
        };
        let mut ranges = Vec::<Range<usize>>::new();
        for range in String::from_utf8_lossy(&text).lines().filter_map(parse) {
            match ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => ranges.push(range),
            }
        }
        Ok(Self(ranges))
    }

    pub fn cover(&self, start: usize, size: usize) -> bool {
        let after = self.0.partition_point(|range| range.start <= start);
        self.0[..after].last().is_some_and(|range| start.saturating_add(size.max(1)) <= range.end)
    }
}
