//! Follows a thread's script frames from a fault up to the foreign code that called them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::detour;
use super::report::Trace;
use crate::live::{self, Live, Step, Walk};
use crate::os::{self, Crossing, Entry, Registers, StackReader, Stop, Thread, WORD};

/// A frame of script code on the calling thread.
pub struct Site {
    pub live: Arc<Live>,
    pub registers: Registers,
    /// It is about to run its `pc`. Otherwise it is in a call that returns there.
    pub is_interrupted: bool,
}

/// The way out of a run of script frames.
pub struct Exit {
    /// The calls that end on the way, innermost first.
    pub entries: Vec<&'static Entry>,
    /// The foreign code that comes next.
    pub caller: Registers,
    /// The way leads out of a coroutine, to the code that switched to it.
    pub leaves_coroutine: bool,
}

impl Site {
    /// The frame to which a call returns with these registers, if it is a script's.
    pub fn at(registers: Registers) -> Option<Self> {
        Some(Self { live: live::program_at(registers.pc)?, registers, is_interrupted: false })
    }

    /// The script frame that has called the foreign code at `from`, or else the code that is running.
    pub fn above(from: Option<&Registers>) -> Option<(Self, Crossing)> {
        let is_script = |pc| live::program_at(detour::true_return(pc)).is_some();
        // SAFETY: these are this thread's own frames.
        let crossing = unsafe { os::cross_foreign_frames(from, &is_script) }?;
        let pc = detour::true_return(crossing.script.pc);
        Some((Self::at(Registers { pc, ..crossing.script })?, crossing))
    }

    /// Visits each frame from here to the exit. `None` if the stack is too damaged to find that.
    pub fn climb(mut self, mut visit: impl FnMut(&Step)) -> Option<Exit> {
        let (mut entries, mut leaves_coroutine) = (Vec::new(), false);
        loop {
            let (entry, caller) = self.climb_program(&mut visit)?;
            entries.extend(entry);
            self = if caller.pc == os::coroutine_start() {
                leaves_coroutine = true;
                let switch = self.innermost_entry(|entry| {
                    entry.stop() == Stop::Suspended && !entry.is_abandoned()
                });
                Self::at(switch?.top())?
            } else if let Some(other_program) = Self::at(caller) {
                other_program
            } else {
                return Some(Exit { entries, caller, leaves_coroutine });
            };
        }
    }

    /// Like [`Site::climb`], with a backtrace that goes on past the exit while frames `are_wanted`.
    pub fn trace(
        self,
        are_wanted: impl Fn(&Self) -> bool,
        mut visit: impl FnMut(&Step),
    ) -> (Trace, Option<Exit>) {
        let mut trace = Trace::default();
        let exit = self.climb(|step| {
            trace.add(step);
            visit(step);
        });
        let mut caller = exit.as_ref().map(|exit| exit.caller);
        while let Some((site, _)) = caller.and_then(|caller| Self::above(Some(&caller)))
            && are_wanted(&site)
        {
            caller = site.climb(|step| trace.add(step)).map(|exit| exit.caller);
        }
        (trace, exit)
    }

    fn climb_program(
        &self,
        visit: &mut impl FnMut(&Step),
    ) -> Option<(Option<&'static Entry>, Registers)> {
        let registry = self.live.read();
        let mut walk = Walk::new(&self.live.door, &registry, self.registers);
        walk.is_interrupted = self.is_interrupted;
        walk.by_ref().for_each(|step| visit(&step));
        if !self.live.is_reloadable {
            StackReader::default().word(walk.registers.pc & !(WORD - 1))?;
            return Some((None, walk.registers));
        }
        // An overrun may have broken the chain of frames, but an entry is not on the stack.
        let may_be_stale = self.live.door.may_jump.load(Relaxed);
        let entry = walk.entry().or_else(|| {
            self.innermost_entry(|entry| {
                entry.base() >= self.registers.sp && !(may_be_stale && entry.is_abandoned())
            })
        })?;
        Some((Some(entry), entry.caller()))
    }

    /// Among those on the thread's own stack.
    fn innermost_entry(&self, is_wanted: impl Fn(&Entry) -> bool) -> Option<&'static Entry> {
        let thread = Thread::known()?;
        thread.find_stack();
        let entries = thread.entries_through(&self.live.door);
        let entries = entries.filter(|it| thread.stack().contains(&it.base()) && is_wanted(it));
        entries.min_by_key(|entry| entry.base())
    }
}

impl Exit {
    /// Ends the calls, and tells where to land.
    pub fn take(self) -> Registers {
        self.entries.into_iter().for_each(Entry::finish);
        self.caller
    }
}
