//! Puts the wrappers of [`crate::heap`] between a reloadable script and the C library's allocator.

use hotc_front::facts::RUNTIME_PREFIX;
use hotc_ir::SymbolKind;

use super::Program;
use super::imports::Import;
use super::thunks::append_argument;
use crate::heap::{Heap, Supply};

impl Program {
    /// What an import means that no script defines.
    pub(super) fn find_import(&self, name: &str, kind: SymbolKind) -> Option<Import> {
        let heap = self.heap.as_deref();
        let supplied = || {
            Some(match Heap::supply(heap, name)? {
                Supply::Address(address) => Import::Address(address),
                Supply::Bound { function, count, last } => {
                    Import::Code(append_argument(function, count, last))
                }
            })
        };
        let bare = name.strip_prefix(RUNTIME_PREFIX).unwrap_or(name);
        let Some(heap) = heap.filter(|_| Heap::replaces(bare)) else {
            return match bare == name {
                true => self.imports.find(name, kind, self).or_else(supplied),
                false => supplied(),
            };
        };
        let in_library = self.imports.libraries.find(bare, true).map(|found| found.0);
        match self.imports.find(bare, kind, self)? {
            Import::Address(address) if Some(address) == in_library => supplied(),
            // The host's own takes no notice of the site after its arguments.
            other => {
                heap.note_replaced(bare);
                Some(other)
            }
        }
    }
}
