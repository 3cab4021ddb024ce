//! The compiler's heap, which keeps page faults off the way to `main`.
//!
//! With `malloc`, faulting in memory one page at a time is a seventh of a large compilation. This
//! heap asks for small pages in runs, and past its first stretch for huge ones. It also leaves the
//! script a `malloc` heap as clean as a compiled program's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;

const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;
/// Scripts that need less than this would not repay the clearing of a huge page.
const SMALL_STRETCH: usize = 512 << 10;
const REGION_SIZE: usize = 128 << 20;
/// Larger blocks are left to `malloc`, which grows them without copying.
const MAX_BLOCK: usize = 16 << 20;

#[global_allocator]
static HEAP: Heap = Heap {
    blocks: Mutex::new(Dlmalloc::new_with_allocator(Pages { used: Cell::new(0) })),
    is_retired: AtomicBool::new(false),
};

/// It costs nothing until it is touched.
static REGION: Region = Region(UnsafeCell::new(MaybeUninit::uninit()));

struct Heap {
    blocks: Mutex<Dlmalloc<Pages>>,
    is_retired: AtomicBool,
}

struct Region(UnsafeCell<MaybeUninit<[u8; REGION_SIZE]>>);

/// Hands out the region from its start, and takes nothing back.
struct Pages {
    used: Cell<usize>,
}

/// Leaves all later requests to `malloc`, which can give memory back and is safe across `fork`.
pub fn retire() {
    HEAP.is_retired.store(true, Relaxed);
}

/// Takes requests back from `malloc`, which a crash may have damaged.
pub fn revive() {
    HEAP.is_retired.store(false, Relaxed);
}

impl Heap {
    fn blocks(&self) -> MutexGuard<'_, Dlmalloc<Pages>> {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The block that `request` gets, unless `malloc` is to serve this size or the region is full.
    fn serve(
        &self,
        size: usize,
        request: impl FnOnce(&mut Dlmalloc<Pages>) -> *mut u8,
    ) -> Option<*mut u8> {
        let is_wanted = size <= MAX_BLOCK && !self.is_retired.load(Relaxed);
        is_wanted.then(|| request(&mut self.blocks())).filter(|block| !block.is_null())
    }
}

// SAFETY: both allocators keep the contract, and a block's address tells which one it is from.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            self.serve(layout.size(), |blocks| blocks.malloc(layout.size(), layout.align()))
                .unwrap_or_else(|| System.alloc(layout))
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            self.serve(layout.size(), |blocks| blocks.calloc(layout.size(), layout.align()))
                .unwrap_or_else(|| System.alloc_zeroed(layout))
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block goes back to where it came from.
        unsafe {
            match REGION.contains(block) {
                true => self.blocks().free(block, layout.size(), layout.align()),
                false => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block is resized by its own allocator, or else copied and given back to it.
        unsafe {
            if !REGION.contains(block) {
                return System.realloc(block, layout, size);
            }
            self.serve(size, |blocks| blocks.realloc(block, layout.size(), layout.align(), size))
                .unwrap_or_else(|| {
                    let moved =
                        System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                })
        }
    }
}

// SAFETY: each part of the region is handed out once, under the heap's lock.
unsafe impl Sync for Region {}

impl Region {
    fn contains(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.0.get().addr()) < REGION_SIZE
    }

    /// The part in use and its size. It starts so that the small stretch ends where a huge page can.
    fn usable(&self) -> (*mut u8, usize) {
        let start = self.0.get().cast::<u8>();
        let skipped = start.wrapping_add(SMALL_STRETCH).align_offset(HUGE_PAGE);
        (start.wrapping_add(skipped), REGION_SIZE - HUGE_PAGE)
    }
}

// SAFETY: `alloc` returns zeroed, writable memory that nothing else uses.
unsafe impl dlmalloc::Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let ((start, capacity), used) = (REGION.usable(), self.used.get());
        if size > capacity - used {
            return (ptr::null_mut(), 0, 0);
        }
        // The allocator writes a mark at the end of what it gets, which is not worth a huge page.
        let (size, advised, advice) = match used + size <= SMALL_STRETCH {
            true => (size, used..used + size, libc::MADV_POPULATE_WRITE),
            false => (capacity - used, SMALL_STRETCH..capacity - PAGE, libc::MADV_HUGEPAGE),
        };
        self.used.set(used + size);
        // SAFETY: the pages are in the region, and the advice changes no contents.
        unsafe { libc::madvise(start.add(advised.start).cast(), advised.len(), advice) };
        (start.wrapping_add(used), size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        ptr::null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
