//! What a host can tell reloads: roots, regions, allocators and hooks.

use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::hooks::{HostHook, Migration};
use super::sites::Site;
use super::types::Type;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{self, Heap, Region};
use crate::link::Holder;
use crate::{Context, os};

/// How a host's [allocator](Context::add_allocator) reports its blocks, from any thread.
#[derive(Clone)]
pub struct Allocator {
    /// A context that is not reloadable has none.
    heap: Option<Arc<Heap>>,
    number: usize,
}

impl Allocator {
    /// Says that the allocator has handed out `size` bytes at `block`.
    ///
    /// # Safety
    ///
    /// A reload may read, write and release the block until it is [released](Self::released).
    pub unsafe fn allocated(&self, block: *mut c_void, size: usize) {
        self.heap
            .as_ref()
            .inspect(|heap| heap.note_allocated(self.number, os::address_of(block), size));
    }

    /// Says that it has taken a block back. Null stands for all of them.
    pub fn released(&self, block: *mut c_void) {
        self.heap.as_ref().inspect(|heap| heap.note_released(self.number, os::address_of(block)));
    }
}

impl fmt::Debug for Allocator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Allocator").field("number", &self.number).finish_non_exhaustive()
    }
}

/// A type is named as in C, with or without `struct`, or by its first typedef. In a context that
/// is not reloadable these methods do nothing.
impl Context {
    /// Makes `slot` a root: a pointer of the host's that a reload follows and redirects. It points
    /// to the type `pointee`, which may be `"void"`. With this the host also says that it keeps no
    /// other pointer to the types that the root leads to, and does not depend on their layout.
    ///
    /// # Safety
    ///
    /// The slot must stay where it is, and not be used during a reload, until it is
    /// [forgotten](Context::forget) or the context is dropped.
    pub unsafe fn add_root<T>(&mut self, slot: *mut *mut T, pointee: &str) -> Result<()> {
        self.register(os::address_of(slot), pointee, |ty| ty.by_name().pointer(), 1, None)
    }

    /// Says that `count` objects of the type `element` lie at `start`, with `room` bytes for them
    /// to grow into. A reload converts them in place. A second call for one start replaces the first.
    ///
    /// # Safety
    ///
    /// As for [`Context::add_root`], for all `room` bytes.
    pub unsafe fn add_region<T>(
        &mut self,
        start: *mut T,
        element: &str,
        count: usize,
        room: usize,
    ) -> Result<()> {
        self.register(os::address_of(start), element, Type::clone, count, Some(room))
    }

    /// Takes back a root or a region, or else says that a script's block has been freed or is the
    /// host's from now on.
    pub fn forget<T>(&mut self, address: *const T) {
        self.program.heap.as_ref().inspect(|heap| heap.forget(os::address_of(address)));
    }

    /// Says that the host no longer calls a function that it has looked up, so that its signature
    /// and the types in it may change. Look it up again afterwards.
    pub fn forget_function(&mut self, name: &str) {
        let Some(at) = self.program.globals.get(name) else { return };
        let address = self.program.modules[at.module].bindings[at.symbol].address;
        if let Some(holder @ Holder::Host) = self.program.holders.get_mut(&address) {
            *holder = Holder::Script;
        }
    }

    /// Registers an allocator of the host, so that the blocks which it gives to scripts migrate. It
    /// reports them through the result. A reload calls `allocate(pool, size)` for each block that
    /// it moves, which may return null, and then `release(pool, block)` for the old one.
    ///
    /// # Safety
    ///
    /// Both must be safe to call during any reload.
    pub unsafe fn add_allocator(
        &mut self,
        allocate: unsafe extern "C" fn(pool: *mut c_void, size: usize) -> *mut c_void,
        release: Option<unsafe extern "C" fn(pool: *mut c_void, block: *mut c_void)>,
        pool: *mut c_void,
    ) -> Allocator {
        let (heap, pool) = (self.program.heap.clone(), os::address_of(pool));
        let number = heap
            .as_ref()
            .map_or(0, |heap| heap.add_allocator(heap::Allocator { allocate, release, pool }));
        Allocator { heap, number }
    }

    /// Says that a function of the host or a library is like `memcpy`: it neither keeps nor frees
    /// what scripts pass to it as `void *`. A registered allocator's way to release counts as such.
    pub fn add_borrower(&mut self, function: &str) {
        self.ledger.borrowers.insert(function.into());
    }

    /// Has `hook` finish each object of a struct or union type that a reload converts. It runs once
    /// all objects are converted and all pointers redirected, and replaces any earlier one.
    pub fn add_migration_hook(
        &mut self,
        type_name: &str,
        hook: impl FnMut(&Migration) + Send + 'static,
    ) {
        self.ledger.hooks.retain(|earlier| &*earlier.type_name != type_name);
        self.ledger
            .hooks
            .push(HostHook { type_name: type_name.into(), function: Arc::new(Mutex::new(hook)) });
    }

    /// How long a reload that moves data waits for other threads to leave script code or to reach
    /// a reload point, before it fails as [busy](ErrorKind::Busy). It is one second at first.
    pub fn set_pause_timeout(&mut self, timeout: Duration) {
        self.ledger.pause_timeout = timeout;
    }

    fn register(
        &mut self,
        start: usize,
        name: &str,
        make: fn(&Type) -> Type,
        count: usize,
        room: Option<usize>,
    ) -> Result<()> {
        let Some(heap) = self.program.heap.as_ref().filter(|_| start != 0) else { return Ok(()) };
        let mut schemas = self.ledger.schemas.iter().enumerate();
        let find = |(module, schema): (usize, &Arc<super::types::Schema>)| match name {
            "void" if room.is_none() => Some((module, Type::void())),
            _ => Some((module, schema.find(name)?.clone())),
        };
        let missing =
            || Error::message(ErrorKind::NotFound, format!("no script uses a type named '{name}'"));
        let (module, ty) = schemas.find_map(find).ok_or_else(missing)?;
        if room.is_some_and(|room| ty.size.saturating_mul(count) > room) {
            let message = format!("{count} of '{ty}' do not fit into the region's room");
            return Err(Error::message(ErrorKind::Refused, message));
        }
        let site =
            self.ledger.sites.claim(Site { module, ty: Some(make(&ty)), ..Site::default() }, heap);
        heap.registry().regions.insert(start, Region { count, room, site });
        Ok(())
    }
}
