//! Finds the program that an address belongs to, among all the contexts of the process.

use std::collections::BTreeMap;
use std::sync::{Arc, Once, PoisonError, RwLock};

use super::Live;
use crate::os;

/// By the start of each one's arena.
static PROGRAMS: RwLock<BTreeMap<usize, Arc<Live>>> = RwLock::new(BTreeMap::new());

/// A program's place in the index. It must be dropped before the program's arena.
pub struct Listing(pub Arc<Live>);

impl Listing {
    pub fn new(live: Live) -> Self {
        extern "C" fn lock() {
            os::hold_for_fork(PROGRAMS.write());
        }
        static FIRST: Once = Once::new();
        FIRST.call_once(|| os::before_fork(lock));
        let (start, live) = (live.door.code().start, Arc::new(live));
        PROGRAMS.write().unwrap_or_else(PoisonError::into_inner).insert(start, live.clone());
        Self(live)
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        PROGRAMS.write().unwrap_or_else(PoisonError::into_inner).remove(&self.0.door.code().start);
    }
}

/// The program whose code is at `address`.
pub fn program_at(address: usize) -> Option<Arc<Live>> {
    program_below(address).filter(|live| live.door.code().contains(&address))
}

/// The only program whose data can be at `address`.
pub fn program_below(address: usize) -> Option<Arc<Live>> {
    let programs = PROGRAMS.read().unwrap_or_else(PoisonError::into_inner);
    Some(programs.range(..=address).next_back()?.1.clone())
}

/// False if a signal may have come while this very thread was changing the index.
pub fn is_index_readable() -> bool {
    PROGRAMS.try_read().is_ok()
}
