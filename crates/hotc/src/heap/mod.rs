//! What a reloadable context knows of the memory that its scripts allocate.
//!
//! Scripts call the C library's allocator through thin [`wrappers`], so their blocks are ordinary
//! ones that anybody may free. Each call names its [`Site`], and the block is noted in the
//! [`shadow`]. Roots, regions and the blocks of other allocators are in the [`Registry`].
//!
//! Nothing tells hotc when foreign code frees a block, so a record may be stale. The reload that
//! reads the records works out which types foreign code can get at, and trusts only the others.

mod shadow;
mod wrappers;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hotc_front::facts::{RUNTIME_PREFIX, TRACKED_FUNCTIONS};

pub use shadow::{Record, Shadow, Tag};
pub use wrappers::{allocate, find as wrapper, release, usable_size, with_mover};

use crate::os;

/// The site of calls that show nothing, such as those through a pointer to `malloc`.
pub const UNKNOWN_SITE: usize = 0;

pub struct Heap {
    pub shadow: Shadow,
    sites: Mutex<Vec<Arc<Site>>>,
    registry: Mutex<Registry>,
    has_allocators: AtomicBool,
}

/// The part of a call's description that the running program needs.
pub struct Site {
    /// The address of the heap that owns it.
    heap: usize,
    tag: AtomicU32,
    /// Blocks of this size or more have spare capacity, which starts with null pointers.
    clears_from: AtomicUsize,
    /// The last result of the call that was no whole block.
    stray: AtomicUsize,
}

/// Each map is by start address.
#[derive(Default)]
pub struct Registry {
    pub regions: BTreeMap<usize, Region>,
    pub pooled: BTreeMap<usize, Pooled>,
    pub allocators: Vec<Allocator>,
}

/// Objects that cannot leave their place. A root is a region of one pointer.
#[derive(Clone, Copy)]
pub struct Region {
    pub count: usize,
    /// In bytes. `None` for a root.
    pub room: Option<usize>,
    pub site: usize,
}

/// A block from a registered allocator.
#[derive(Clone, Copy)]
pub struct Pooled {
    pub size: usize,
    pub tag: Tag,
    pub allocator: usize,
}

/// Gets `size` bytes from a pool, or returns null.
pub type Allocate = unsafe extern "C" fn(pool: *mut c_void, size: usize) -> *mut c_void;
/// Gives a block back to its pool.
pub type Release = unsafe extern "C" fn(pool: *mut c_void, block: *mut c_void);

#[derive(Clone, Copy)]
pub struct Allocator {
    pub allocate: Allocate,
    pub release: Option<Release>,
    pub pool: usize,
}

/// What the heap supplies under some name.
pub enum Supply {
    Address(usize),
    /// A function that wants `last` after the caller's `count` arguments.
    Bound {
        function: usize,
        count: usize,
        last: usize,
    },
}

impl Heap {
    pub fn new() -> Arc<Self> {
        let (sites, registry, has_allocators) = Default::default();
        let heap = Arc::new(Self { shadow: Shadow::new(), sites, registry, has_allocators });
        heap.describe_site(UNKNOWN_SITE, true, usize::MAX);
        heap
    }

    /// The name of the import that stands for a site.
    pub fn site_name(site: usize) -> String {
        format!("{RUNTIME_PREFIX}{site}")
    }

    /// The functions of the C library that have a wrapper.
    pub fn replaced() -> impl Iterator<Item = &'static str> {
        TRACKED_FUNCTIONS.iter().map(|it| it.0).filter(|name| !name.starts_with("hotc_"))
    }

    pub fn replaces(name: &str) -> bool {
        Self::replaced().any(|known| known == name)
    }

    /// Notes that the host or a script has its own function in place of a wrapper.
    pub fn note_replaced(&self, name: &str) {
        if !matches!(name, "getline" | "getdelim") {
            self.shadow.note_incomplete();
        }
    }

    /// Without a heap, only the functions of `<hotc/reload.h>` are supplied, and do nothing.
    pub fn supply(heap: Option<&Self>, name: &str) -> Option<Supply> {
        let Some(heap) = heap else { return wrappers::idle(name).map(Supply::Address) };
        let site =
            |number: usize| Some(os::address_of(Arc::as_ptr(lock(&heap.sites).get(number)?)));
        if let Some(rest) = name.strip_prefix(RUNTIME_PREFIX) {
            return rest.parse().map_or_else(|_| wrappers::find(rest), site).map(Supply::Address);
        }
        let &(_, count) =
            TRACKED_FUNCTIONS.iter().chain(&wrappers::UNTYPED).find(|it| it.0 == name)?;
        Some(Supply::Bound { function: wrappers::find(name)?, count, last: site(UNKNOWN_SITE)? })
    }

    /// Adds the next site, or changes one.
    pub fn describe_site(&self, number: usize, is_raw: bool, clears_from: usize) {
        let mut sites = lock(&self.sites);
        if number == sites.len() {
            let (tag, clears_from, stray) = Default::default();
            sites.push(Arc::new(Site { heap: os::address_of(self), tag, clears_from, stray }));
        }
        sites[number].tag.store(Tag::new(number, is_raw).0, Relaxed);
        sites[number].clears_from.store(clears_from, Relaxed);
    }

    /// The sites whose call has returned something other than a whole block, and the last such.
    pub fn strays(&self) -> Vec<(usize, usize)> {
        let sites = lock(&self.sites);
        let strays = sites.iter().map(|site| site.stray.load(Relaxed)).enumerate();
        strays.filter(|&(_, address)| address != 0).collect()
    }

    pub fn registry(&self) -> MutexGuard<'_, Registry> {
        lock(&self.registry)
    }

    pub fn add_allocator(&self, allocator: Allocator) -> usize {
        self.has_allocators.store(true, Relaxed);
        let allocators = &mut self.registry().allocators;
        allocators.push(allocator);
        allocators.len() - 1
    }

    pub fn note_allocated(&self, allocator: usize, start: usize, size: usize) {
        let mut registry = self.registry();
        if start != 0 && allocator < registry.allocators.len() {
            let tag = Tag::new(UNKNOWN_SITE, true);
            registry.pooled.insert(start, Pooled { size, tag, allocator });
        }
    }

    /// A `start` of zero stands for all the allocator's blocks.
    pub fn note_released(&self, allocator: usize, start: usize) {
        let pooled = &mut self.registry().pooled;
        match start {
            0 => pooled.retain(|_, block| block.allocator != allocator),
            _ => _ = pooled.remove(&start),
        }
    }

    /// Drops the root or region at `start`, or else the block.
    pub fn forget(&self, start: usize) {
        if self.registry().regions.remove(&start).is_none() {
            self.shadow.retire(start);
        }
    }

    /// Drops what the program has allocated so far.
    pub fn forget_blocks(&self) {
        self.shadow.for_each(|record| self.shadow.retire(record.start));
        self.registry().pooled.clear();
        lock(&self.sites).iter().for_each(|site| site.stray.store(0, Relaxed));
    }
}

impl Allocator {
    /// A zeroed block, or zero if the allocator has none that is large and aligned enough.
    ///
    /// # Safety
    ///
    /// The allocator's functions must be safe to call.
    pub unsafe fn get(&self, size: usize, align: usize) -> usize {
        // SAFETY: as the caller promises, and a block that is not null has `size` bytes.
        unsafe {
            let block = (self.allocate)(os::pointer_to(self.pool), size);
            if !block.addr().is_multiple_of(align) {
                self.give_back(os::address_of(block));
                return 0;
            } else if !block.is_null() {
                block.cast::<u8>().write_bytes(0, size);
            }
            os::address_of(block)
        }
    }

    /// # Safety
    ///
    /// The same, and the block must be one of the allocator's that nothing uses.
    pub unsafe fn give_back(&self, block: usize) {
        // SAFETY: as the caller promises.
        self.release.inspect(|release| unsafe {
            release(os::pointer_to(self.pool), os::pointer_to(block))
        });
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
