//! The range of addresses that holds all of a context's code and data.
//!
//! Code grows down from a point inside the range and data grows up from it. So any instruction
//! reaches any variable with a 32-bit distance, the whole arena is a handful of kernel mappings
//! however many modules it holds, and a small program needs few page tables.
//!
//! Each link writes its code to pages that nothing uses, which then become executable and do not
//! change until they are freed.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use hotc_codegen::patch;

use super::reservation::Reservation;
use super::{Cell, Extent, PAGE, WORD, pointer_to};

const CODE_ROOM: usize = 1 << patch::CODE_BITS;
/// The most that code and data may take together. The margin is for addends.
const REACH: usize = (2 << 30) - (1 << 20);
const RESERVED: usize = CODE_ROOM + REACH;
/// From this size on, asking the kernel for all pages at once beats faulting them in.
const POPULATE_FROM: usize = 4 * PAGE;

pub struct Arena {
    base: usize,
    used: Extent,
    /// Only dropping takes it.
    reservation: Option<Reservation>,
}

/// Zeroed memory that no code can reach yet.
pub struct Fresh<'arena> {
    arena: &'arena mut Arena,
    code: Vec<Range<usize>>,
}

impl Arena {
    /// Reserves addresses, which costs no memory.
    pub fn new() -> io::Result<Self> {
        let reservation = Reservation::new(RESERVED)?;
        let base = reservation.start();
        Ok(Self { base, used: Extent::new(base + CODE_ROOM), reservation: Some(reservation) })
    }

    pub fn extent(&self) -> Extent {
        self.used.clone()
    }

    /// Where code may lie.
    pub fn code_room(&self) -> Range<usize> {
        self.base..self.base + CODE_ROOM
    }

    pub fn lowest_code(&self) -> usize {
        self.used.code_start
    }

    pub fn addresses(&self) -> Range<usize> {
        self.base..self.base + RESERVED
    }

    /// Makes the planned memory writable. The caller is about to fill all of the code, and the
    /// data up to `filled_end`.
    pub fn grow(&mut self, mut plan: Extent, filled_end: usize) -> io::Result<Fresh<'_>> {
        let code_start = plan.code_start & !(PAGE - 1);
        if code_start < self.base || plan.data_end - code_start > REACH {
            let message = "a context holds at most 2 GiB, of which 512 MiB may be code";
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, message));
        }
        let code = code_start..self.used.code_start;
        let data = self.used.data_end..plan.data_end;
        let pages = data.start.next_multiple_of(PAGE)..data.end.next_multiple_of(PAGE);
        let open = |pages: Range<usize>, filled_end| {
            let is_ready = self.reservation.as_ref().is_some_and(|it| it.is_ready(&pages));
            if is_ready { Ok(()) } else { open_pages(pages, filled_end) }
        };
        if code.end == pages.start {
            open(code.start..pages.end, filled_end)?;
        } else {
            open(code.clone(), code.end)?;
            open(pages, filled_end)?;
        }
        let mut reused = std::mem::take(&mut plan.reused_code);
        reused.iter().try_for_each(|pages| open_pages(pages.clone(), pages.end))?;
        reused.push(code);
        self.used = Extent { code_start, ..plan };
        Ok(Fresh { arena: self, code: reused })
    }

    /// Frees code that has pages of its own, and that nothing can be running.
    pub fn free_code(&mut self, code: Range<usize>, may_reuse: bool) {
        let pages = code.start..code.end.next_multiple_of(PAGE);
        // The pages keep their protection, since each change of that would take a mapping.
        discard(pages.clone());
        if may_reuse {
            self.used.free_code.add(pages);
        }
    }

    /// Frees data that nothing uses.
    pub fn free_data(&mut self, data: Range<usize>) {
        self.assert_data(data.start, data.len());
        let start = data.start.next_multiple_of(PAGE).min(data.end);
        let pages = start..start.max(data.end & !(PAGE - 1));
        let is_discarded = !pages.is_empty() && discard(pages.clone());
        let middle = if is_discarded { pages } else { data.end..data.end };
        for rest in [data.start..middle.start, middle.end..data.end] {
            // SAFETY: the range is writable data of this arena, which nothing uses.
            unsafe { pointer_to(rest.start).cast::<u8>().write_bytes(0, rest.len()) };
        }
        self.used.free_data.add(data);
    }

    pub fn cell(&self, address: usize) -> &Cell {
        self.assert_data(address, size_of::<Cell>());
        assert!(address.is_multiple_of(align_of::<Cell>()));
        // SAFETY: this is aligned data of this arena, and a cell is only atomic words.
        unsafe { &*pointer_to(address).cast() }
    }

    /// Whether data that running code may be writing has these bytes.
    pub fn holds(&self, address: usize, bytes: &[u8]) -> bool {
        self.assert_data(address, bytes.len());
        (address..).zip(bytes).all(|(address, &byte)| {
            // SAFETY: the byte is data of this arena.
            unsafe { AtomicU8::from_ptr(pointer_to(address).cast()) }.load(Ordering::Relaxed)
                == byte
        })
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
        let used = self.used.code_start..self.used.data_end.next_multiple_of(PAGE);
        if let Some(reservation) = self.reservation.take() {
            // SAFETY: nothing may use a dropped context's code or data.
            unsafe { reservation.release(used) };
        }
    }
}

impl Fresh<'_> {
    pub fn code(&mut self, address: usize, size: usize) -> &mut [u8] {
        let has_it = |pages: &Range<usize>| pages.start <= address && address + size <= pages.end;
        assert!(size == 0 || self.code.iter().any(has_it));
        // SAFETY: the range is writable until it is sealed, and nothing else refers to it.
        unsafe { std::slice::from_raw_parts_mut(pointer_to(address).cast(), size) }
    }

    /// The range must be one that the plan has allocated.
    pub fn data(&mut self, address: usize, size: usize) -> &mut [u8] {
        self.arena.assert_data(address, size);
        // SAFETY: the range is writable, and no code has its address yet.
        unsafe { std::slice::from_raw_parts_mut(pointer_to(address).cast(), size) }
    }

    /// Makes the code executable, and no longer writable.
    pub fn seal(self) -> io::Result<()> {
        let mut code = self.code.into_iter();
        code.try_for_each(|pages| protect(pages, libc::PROT_READ | libc::PROT_EXEC))
    }
}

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

/// Gives pages back to the system, unless they are locked. They then read as zeros.
fn discard(pages: Range<usize>) -> bool {
    // SAFETY: callers pass pages of an arena that nothing uses any more.
    unsafe { libc::madvise(pointer_to(pages.start), pages.len(), libc::MADV_DONTNEED) == 0 }
}

pub(super) fn protect(pages: Range<usize>, access: i32) -> io::Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    // SAFETY: callers pass pages of an arena that no running code uses yet.
    let status = unsafe { libc::mprotect(pointer_to(pages.start), pages.len(), access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
