//! The functions that a reloadable script calls in place of the C library's allocator, and those
//! of `<hotc/reload.h>`. Each takes the [`Site`] of the call after its usual arguments, and asks of
//! its caller what the C function of its name does.
//!
//! A block is retired before the library gets it back, since another thread may be given the same
//! address at once.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::shadow::MIN_SIZE;
use super::{Allocate, Allocator, Heap, Region, Release, Site, Tag, UNKNOWN_SITE};
use crate::os::{address_of, pointer_to};

type Pointer = *mut c_void;

/// The functions whose calls the front end leaves alone, and how many arguments they have.
pub const UNTYPED: [(&str, usize); 5] = [
    ("hotc_forget", 1),
    ("hotc_add_allocator", 3),
    ("hotc_allocated", 3),
    ("hotc_released", 2),
    ("hotc_moved", 1),
];

/// From this size on `calloc` is the faster way to zeros, since it knows which pages are fresh.
const CALLOC_FROM: usize = 64 << 10;

/// Gives the address to which a migration has moved another.
type Mover = dyn Fn(usize) -> usize;

thread_local! {
    /// Set while this thread runs migration hooks.
    static MOVER: Cell<Option<NonNull<Mover>>> = const { Cell::new(None) };
}

pub fn find(name: &str) -> Option<usize> {
    Some(address_of(match name {
        "malloc" => malloc as *const (),
        "free" => free as *const (),
        "calloc" => calloc as *const (),
        "realloc" => realloc as *const (),
        "reallocarray" => reallocarray as *const (),
        "aligned_alloc" => aligned_alloc as *const (),
        "memalign" => memalign as *const (),
        "posix_memalign" => posix_memalign as *const (),
        "getline" => getline as *const (),
        "getdelim" => getdelim as *const (),
        "typed" => typed as *const (),
        "hotc_add_root" => add_root as *const (),
        "hotc_add_region" => add_region as *const (),
        "hotc_forget" => forget as *const (),
        "hotc_add_allocator" => add_allocator as *const (),
        "hotc_allocated" => allocated as *const (),
        "hotc_released" => released as *const (),
        "hotc_moved" => moved as *const (),
        _ => return None,
    }))
}

/// What a function of `<hotc/reload.h>` is in a program that cannot be reloaded.
pub fn idle(name: &str) -> Option<usize> {
    extern "C" fn zero() -> usize {
        0
    }
    match name {
        "hotc_moved" => find(name),
        _ => {
            find(name).filter(|_| name.starts_with("hotc_")).map(|_| address_of(zero as *const ()))
        }
    }
}

/// A zeroed block for a reload to fill, which is not recorded yet. Zero if there is no memory.
pub fn allocate(size: usize, align: usize) -> usize {
    let size = size.max(MIN_SIZE);
    // SAFETY: any size may be asked for, and only that much is written.
    unsafe {
        let is_plain = align <= align_of::<libc::max_align_t>();
        let block = if is_plain { libc::malloc(size) } else { libc::memalign(align, size) };
        if !block.is_null() {
            block.write_bytes(0, size);
        }
        address_of(block)
    }
}

/// # Safety
///
/// `start` must be that of a live block that nothing uses any more.
pub unsafe fn release(start: usize) {
    // SAFETY: as the caller promises.
    unsafe { libc::free(pointer_to(start)) }
}

/// # Safety
///
/// `start` must be that of a live block.
pub unsafe fn usable_size(start: usize) -> usize {
    // SAFETY: as the caller promises.
    unsafe { libc::malloc_usable_size(pointer_to(start)) }
}

/// Lets `mover` answer the calls of `hotc_moved` that `work` makes.
pub fn with_mover(mover: &dyn Fn(usize) -> usize, work: impl FnOnce()) {
    struct Restore(Option<NonNull<dyn Fn(usize) -> usize>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            MOVER.set(self.0);
        }
    }
    // SAFETY: only the lifetime changes, and the pointer is gone before the borrow ends.
    let mover: &'static dyn Fn(usize) -> usize = unsafe { std::mem::transmute(mover) };
    let _restore = Restore(MOVER.replace(Some(NonNull::from(mover))));
    work();
}

impl Site {
    #[inline]
    fn heap(&self) -> &Heap {
        // SAFETY: the heap owns its sites.
        unsafe { &*pointer_to(self.heap).cast() }
    }

    #[inline]
    fn tag(&self) -> Tag {
        Tag(self.tag.load(Relaxed))
    }

    #[inline]
    fn note<T>(&self, block: *mut T, size: usize) -> *mut T {
        if !block.is_null() {
            self.heap().shadow.record(address_of(block), size, self.tag());
        }
        block
    }

    fn note_aligned(&self, block: Pointer, size: usize) -> Pointer {
        if !block.is_null() {
            self.heap().shadow.record(address_of(block), size, self.tag().aligned(true));
        }
        block
    }

    #[inline]
    fn clears(&self, size: usize) -> bool {
        size >= self.clears_from.load(Relaxed)
    }
}

unsafe extern "C" fn malloc(size: usize, site: &Site) -> Pointer {
    if site.clears(size) {
        return site.note(cleared(size), size);
    }
    // SAFETY: any size may be asked for.
    site.note(unsafe { libc::malloc(size.max(MIN_SIZE)) }, size)
}

#[inline(never)]
fn cleared(size: usize) -> Pointer {
    if size < CALLOC_FROM {
        pointer_to(allocate(size, 1))
    } else {
        // SAFETY: any size may be asked for.
        unsafe { libc::calloc(size, 1) }
    }
}

unsafe extern "C" fn free(block: Pointer, site: &Site) {
    site.heap().shadow.retire(address_of(block));
    // SAFETY: as the script promises.
    unsafe { libc::free(block) }
}

unsafe extern "C" fn calloc(count: usize, size: usize, site: &Site) -> Pointer {
    let size = count.saturating_mul(size);
    // SAFETY: any size may be asked for.
    site.note(unsafe { libc::calloc(size.max(MIN_SIZE), 1) }, size)
}

unsafe extern "C" fn realloc(block: Pointer, size: usize, site: &Site) -> Pointer {
    if block.is_null() {
        // SAFETY: any size may be asked for.
        return unsafe { malloc(size, site) };
    }
    let shadow = &site.heap().shadow;
    let old = shadow.find(address_of(block)).filter(|old| !old.is_freed);
    shadow.retire(address_of(block));
    // SAFETY: the script promises a live block.
    let had = if site.clears(size) { unsafe { usable_size(address_of(block)) } } else { size };
    // SAFETY: as the script promises.
    let new = unsafe { libc::realloc(block, if size == 0 { 0 } else { size.max(MIN_SIZE) }) };
    if !new.is_null() && size > had {
        // SAFETY: the block has `size` bytes, and the script's own are below `had`.
        unsafe { new.byte_add(had).cast::<u8>().write_bytes(0, size - had) };
    }
    match old {
        Some(old) if new.is_null() && size != 0 => shadow.record(old.start, old.size, old.tag),
        Some(old) if !new.is_null() && site.tag().is_raw() && !old.tag.is_raw() => {
            shadow.record(address_of(new), size, old.tag.aligned(false));
        }
        _ => _ = site.note(new, size),
    }
    new
}

unsafe extern "C" fn reallocarray(
    block: Pointer,
    count: usize,
    size: usize,
    site: &Site,
) -> Pointer {
    // SAFETY: as the script promises. A size that saturates fails as an overflow does.
    unsafe { realloc(block, count.saturating_mul(size), site) }
}

unsafe extern "C" fn aligned_alloc(align: usize, size: usize, site: &Site) -> Pointer {
    // SAFETY: anything may be asked for.
    site.note_aligned(
        unsafe { libc::aligned_alloc(align, size.max(MIN_SIZE.next_power_of_two().max(align))) },
        size,
    )
}

unsafe extern "C" fn memalign(align: usize, size: usize, site: &Site) -> Pointer {
    // SAFETY: anything may be asked for.
    site.note_aligned(unsafe { libc::memalign(align, size.max(MIN_SIZE)) }, size)
}

unsafe extern "C" fn posix_memalign(
    out: *mut Pointer,
    align: usize,
    size: usize,
    site: &Site,
) -> c_int {
    // SAFETY: the script promises that `out` is writable.
    unsafe {
        let status = libc::posix_memalign(out, align, size.max(MIN_SIZE));
        if status == 0 {
            site.note_aligned(*out, size);
        }
        status
    }
}

unsafe extern "C" fn getline(
    line: *mut *mut c_char,
    room: *mut usize,
    file: Pointer,
    site: &Site,
) -> isize {
    // SAFETY: as the script promises.
    unsafe { getdelim(line, room, b'\n'.into(), file, site) }
}

/// The library may resize the line, which then is no longer known.
unsafe extern "C" fn getdelim(
    line: *mut *mut c_char,
    room: *mut usize,
    delimiter: c_int,
    file: Pointer,
    site: &Site,
) -> isize {
    mod library {
        use super::*;
        unsafe extern "C" {
            pub fn getdelim(
                line: *mut *mut c_char,
                room: *mut usize,
                end: c_int,
                file: Pointer,
            ) -> isize;
        }
    }
    // SAFETY: as the script promises.
    unsafe {
        line.as_ref().inspect(|&&old| site.heap().shadow.retire(address_of(old)));
        library::getdelim(line, room, delimiter, file)
    }
}

/// Follows a call that seems to allocate, with its first two integer arguments.
extern "C" fn typed(block: Pointer, first: usize, second: usize, site: &Site) -> Pointer {
    match site.heap().has_allocators.load(Relaxed) {
        true => type_pooled(block, first, second, site),
        false => type_block(block, first, second, site),
    }
}

/// Apart, so that the usual case needs no frame.
#[inline(never)]
extern "C" fn type_pooled(block: Pointer, first: usize, second: usize, site: &Site) -> Pointer {
    match site.heap().registry().pooled.get_mut(&address_of(block)) {
        Some(pooled) if pooled.tag.is_raw() => pooled.tag = site.tag(),
        Some(_) => {}
        None => _ = type_block(block, first, second, site),
    }
    block
}

#[inline(always)]
fn type_block(block: Pointer, first: usize, second: usize, site: &Site) -> Pointer {
    let (heap, start) = (site.heap(), address_of(block));
    let is_whole = |size| size == first || size == second || size == first.wrapping_mul(second);
    match heap.shadow.find(start) {
        Some(old) if !old.is_freed && old.tag.is_raw() && is_whole(old.size) => {
            heap.shadow.retag(old, site.tag().aligned(old.tag.is_aligned()));
        }
        Some(old) if !old.is_freed && !old.tag.is_raw() => {}
        _ if start == 0 => {}
        old => {
            old.filter(|old| old.is_freed).inspect(|_| heap.shadow.erase(start));
            site.stray.store(start, Relaxed);
        }
    }
    block
}

extern "C" fn add_root(slot: usize, site: &Site) {
    register(slot, 1, None, site);
}

extern "C" fn add_region(start: usize, count: usize, room: usize, site: &Site) {
    register(start, count, Some(room), site);
}

fn register(start: usize, count: usize, room: Option<usize>, caller: &Site) {
    let site = caller.tag().site();
    if start != 0 && site != UNKNOWN_SITE {
        caller.heap().registry().regions.insert(start, Region { count, room, site });
    }
}

extern "C" fn forget(start: usize, site: &Site) {
    site.heap().forget(start);
}

extern "C" fn add_allocator(
    allocate: Option<Allocate>,
    release: Option<Release>,
    pool: usize,
    site: &Site,
) -> c_int {
    let add = |allocate| site.heap().add_allocator(Allocator { allocate, release, pool }) as c_int;
    allocate.map_or(-1, add)
}

extern "C" fn allocated(allocator: c_int, start: usize, size: usize, site: &Site) {
    site.heap().note_allocated(allocator as usize, start, size);
}

extern "C" fn released(allocator: c_int, start: usize, site: &Site) {
    site.heap().note_released(allocator as usize, start);
}

extern "C" fn moved(old: usize) -> usize {
    // SAFETY: `with_mover` keeps it alive for as long as it is set.
    MOVER.get().map_or(old, |mover| unsafe { mover.as_ref()(old) })
}
