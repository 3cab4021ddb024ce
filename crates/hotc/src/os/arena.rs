//! The range of addresses that holds all of a context's code and data.
//!
//! Code grows down from a point inside the range and data grows up from it. So any instruction
//! reaches any variable with a 32-bit distance, the whole arena is a handful of kernel mappings
//! however many modules it holds, and a small program needs few page tables.
//!
//! Each link writes its code to fresh pages, which then become executable and never change again.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use super::{address_of, pointer_to};

const PAGE: usize = 4096;
const CODE_ROOM: usize = 512 << 20;
/// The most that code and data may take together. The margin is for addends.
const REACH: usize = (2 << 30) - (1 << 20);
const RESERVED: usize = CODE_ROOM + REACH;
/// From this size on, asking the kernel for all pages at once beats faulting them in.
const POPULATE_FROM: usize = 4 * PAGE;

pub struct Arena {
    base: usize,
    used: Extent,
}

/// The used part of an arena. Allocating from a copy only plans: [`Arena::grow`] makes it real.
#[derive(Clone, Copy)]
pub struct Extent {
    code_start: usize,
    data_end: usize,
}

/// Zeroed memory that no code can reach yet.
pub struct Fresh<'arena> {
    code: &'arena mut [u8],
    data: &'arena mut [u8],
}

impl Arena {
    /// Reserves addresses, which costs no memory.
    pub fn new() -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let base = unsafe { libc::mmap(pointer_to(0), RESERVED, libc::PROT_NONE, flags, -1, 0) };
        if base == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let base = address_of(base);
        let origin = base + CODE_ROOM;
        Ok(Self { base, used: Extent { code_start: origin, data_end: origin } })
    }

    pub fn extent(&self) -> Extent {
        self.used
    }

    pub fn addresses(&self) -> Range<usize> {
        self.base..self.base + RESERVED
    }

    /// Makes the planned memory writable. The caller is about to fill all of the code, and the
    /// data up to `filled_end`.
    pub fn grow(&mut self, plan: Extent, filled_end: usize) -> io::Result<Fresh<'_>> {
        let code_start = plan.code_start & !(PAGE - 1);
        if code_start < self.base || plan.data_end - code_start > REACH {
            let message = "a context holds at most 2 GiB, of which 512 MiB may be code";
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, message));
        }
        let code = code_start..self.used.code_start;
        let data = self.used.data_end..plan.data_end;
        let pages = data.start.next_multiple_of(PAGE)..data.end.next_multiple_of(PAGE);
        if code.end == pages.start {
            open_pages(code.start..pages.end, filled_end)?;
        } else {
            open_pages(code.clone(), code.end)?;
            open_pages(pages, filled_end)?;
        }
        self.used = Extent { code_start, data_end: data.end };
        let slice = |range: Range<usize>| {
            // SAFETY: the range is mapped and writable, and is handed out only this once.
            unsafe { std::slice::from_raw_parts_mut(pointer_to(range.start).cast(), range.len()) }
        };
        Ok(Fresh { code: slice(code), data: slice(data) })
    }

    /// Overwrites data that running code may be reading, a whole word at a time where it can.
    pub fn store(&self, address: usize, bytes: &[u8]) {
        self.assert_data(address, bytes.len());
        // SAFETY: the range is writable data of this arena, to which Rust holds no reference.
        unsafe { store_shared(address, bytes) }
    }

    /// The aligned words in a range of data that running code may be writing.
    pub fn words(&self, address: usize, size: usize) -> impl Iterator<Item = usize> {
        self.assert_data(address, size);
        (address.div_ceil(WORD)..(address + size) / WORD).map(|index| {
            // SAFETY: the word is aligned, and is data of this arena.
            unsafe { AtomicUsize::from_ptr(pointer_to(index * WORD).cast()) }
                .load(Ordering::Relaxed)
        })
    }

    fn assert_data(&self, address: usize, size: usize) {
        assert!(self.base + CODE_ROOM <= address && address + size <= self.used.data_end);
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the mapping is this arena's own, and nothing may use a dropped context's code.
        unsafe { libc::munmap(pointer_to(self.base), RESERVED) };
    }
}

impl Extent {
    /// Sizes that cannot fit saturate, and [`Arena::grow`] refuses them.
    pub fn allocate_code(&mut self, size: usize, align: usize) -> usize {
        self.code_start = self.code_start.saturating_sub(size) & !(align - 1);
        self.code_start
    }

    pub fn allocate_data(&mut self, size: u64, align: usize) -> usize {
        let address = self.data_end.next_multiple_of(align);
        self.data_end = address + size.clamp(1, RESERVED as u64) as usize;
        address
    }

    pub fn data_end(&self) -> usize {
        self.data_end
    }
}

impl Fresh<'_> {
    pub fn code(&mut self, address: usize, size: usize) -> &mut [u8] {
        let offset = address - address_of(self.code.as_ptr());
        &mut self.code[offset..offset + size]
    }

    pub fn data(&mut self, address: usize, size: usize) -> &mut [u8] {
        let offset = address - address_of(self.data.as_ptr());
        &mut self.data[offset..offset + size]
    }

    /// Makes the code executable, and no longer writable.
    pub fn seal(self) -> io::Result<()> {
        let start = address_of(self.code.as_ptr());
        protect(start..start + self.code.len(), libc::PROT_READ | libc::PROT_EXEC)
    }
}

const WORD: usize = size_of::<usize>();

/// Copies `bytes` so that a thread that reads an aligned word sees its old or its new value.
///
/// # Safety
///
/// The range must be writable, and no Rust reference may cover it.
pub(super) unsafe fn store_shared(mut address: usize, mut bytes: &[u8]) {
    while let [byte, rest @ ..] = bytes {
        if let Some((word, rest)) = bytes.split_first_chunk()
            && address.is_multiple_of(WORD)
        {
            // SAFETY: the word is aligned and within the range.
            let place = unsafe { AtomicUsize::from_ptr(pointer_to(address).cast()) };
            place.store(usize::from_ne_bytes(*word), Ordering::Release);
            (address, bytes) = (address + WORD, rest);
        } else {
            // SAFETY: the byte is within the range.
            let place = unsafe { AtomicU8::from_ptr(pointer_to(address).cast()) };
            place.store(*byte, Ordering::Release);
            (address, bytes) = (address + 1, rest);
        }
    }
}

fn open_pages(pages: Range<usize>, filled_end: usize) -> io::Result<()> {
    protect(pages.clone(), libc::PROT_READ | libc::PROT_WRITE)?;
    let filled = filled_end.saturating_sub(pages.start);
    if filled >= POPULATE_FROM {
        // SAFETY: this only faults in pages of the arena. If the kernel declines, writing does it.
        unsafe { libc::madvise(pointer_to(pages.start), filled, libc::MADV_POPULATE_WRITE) };
    }
    Ok(())
}

fn protect(pages: Range<usize>, access: i32) -> io::Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    // SAFETY: callers pass pages of an arena that no running code uses yet.
    let status = unsafe { libc::mprotect(pointer_to(pages.start), pages.len(), access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
