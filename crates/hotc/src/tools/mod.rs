//! Tells unwinders, profilers and debuggers about the code that is linked.

#[cfg(feature = "debuggers")]
mod dwarf;
#[cfg(feature = "debuggers")]
mod elf;
mod perf;
mod unwinding;

use std::ops::Range;

use hotc_ir::{Definition, Module};

use crate::error::Result;
use crate::link::Linked;
use crate::live::Live;
use crate::{Options, os};
use unwinding::Unwinding;

/// What the tools have been told of one program. It must be dropped before the code is.
pub struct Tools {
    host_unwinds: bool,
    unwinding: Option<Unwinding>,
    pub has_perf_map: bool,
    /// By the base of each unit of code, if debuggers are to know.
    #[cfg(feature = "debuggers")]
    symbol_files: Option<hashbrown::HashMap<usize, os::SymbolFile>>,
}

impl Tools {
    pub fn new(options: &Options) -> Self {
        Self {
            host_unwinds: options.host_unwinds,
            unwinding: None,
            has_perf_map: options.has_perf_map,
            #[cfg(feature = "debuggers")]
            symbol_files: options.front.has_debug_info.then(Default::default),
        }
    }

    /// Announces modules, each with the base of its code, before they can run. All of the program's
    /// code is above `lowest`. If it `has_libraries`, any of them may throw.
    pub fn announce<'a>(
        &mut self,
        live: &Live,
        mut modules: impl Iterator<Item = (&'a Linked, usize)> + Clone,
        lowest: usize,
        has_libraries: bool,
    ) -> Result<()> {
        let reads_stack = modules.clone().any(|(linked, _)| reads_stack(&linked.object.module));
        if self.host_unwinds || reads_stack || has_libraries && os::has_shared_unwinder(false) {
            let unwinding = self.unwinding.get_or_insert_with(|| Unwinding::new(live, lowest));
            if reads_stack || has_libraries {
                unwinding.table.share(reads_stack);
            }
        }
        if let Some(unwinding) = &mut self.unwinding {
            unwinding.map.cover(lowest);
        }
        modules.try_for_each(|(linked, base)| self.add(linked, base))
    }

    fn add(&mut self, linked: &Linked, base: usize) -> Result<()> {
        if let Some(unwinding) = &mut self.unwinding {
            unwinding.map.describe(&linked.object.code, base);
        }
        if self.has_perf_map {
            perf::describe(&linked.object, base)?;
        }
        #[cfg(feature = "debuggers")]
        if let Some(files) = &mut self.symbol_files
            && !linked.object.code.bytes.is_empty()
        {
            files.insert(base, os::SymbolFile::register(elf::describe(linked, base)?));
        }
        Ok(())
    }

    /// The code is about to be freed.
    pub fn remove(&mut self, code: &Range<usize>) {
        if let Some(unwinding) = &mut self.unwinding {
            unwinding.map.forget(code.clone());
        }
        #[cfg(feature = "debuggers")]
        self.symbol_files.as_mut().map(|files| files.remove(&code.start));
    }
}

fn reads_stack(module: &Module) -> bool {
    module.symbols.entries().any(|(id, symbol)| {
        symbol.definition == Definition::Import
            && matches!(module.name(id), "backtrace" | "_Unwind_Backtrace")
    })
}

impl Options {
    /// `-g`: gdb can stop at the scripts' lines, step, and print their variables. The code is
    /// slower, since nothing is inlined and every variable stays in memory.
    #[cfg(feature = "debuggers")]
    pub fn debug_info(&mut self, has_debug_info: bool) -> &mut Self {
        self.front.has_debug_info = has_debug_info;
        self
    }

    /// `-fperf-map`: lists the scripts' functions in `/tmp/perf-PID.map`, where perf finds their
    /// names. The file stays when the process has ended.
    pub fn perf_map(&mut self, has_perf_map: bool) -> &mut Self {
        self.has_perf_map = has_perf_map;
        self
    }

    /// Whether the host's exceptions, panics and backtraces can pass through script frames, as
    /// they can by default. If not, an unwind table is made only for a script that needs one
    /// itself: one that calls `backtrace`, or has a C++ library.
    pub fn host_unwinds(&mut self, host_unwinds: bool) -> &mut Self {
        self.host_unwinds = host_unwinds;
        self
    }
}
