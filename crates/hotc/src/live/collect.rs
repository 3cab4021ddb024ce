//! Finds the old code that nothing can be running any more.
//!
//! A unit *retires* when the last slot stops leading into it. A call that began later cannot reach
//! it. For the calls that began earlier, such as a `main` that never returns, the stack decides:
//! any word that points into a unit keeps it. Running code pays nothing for this until old units
//! pile up. Then, for a moment, each stack is read in one of these ways:
//!
//! - The collecting thread reads its own, and those of suspended coroutines.
//! - For a thread that is asleep, the kernel tells the stack pointer.
//! - A thread that is running reads its own at its next call, for which all calls are diverted.
//!
//! A call whose stack is not read in time keeps all that retired since it began, until a later
//! round. That is a loop which neither calls nor sleeps, or a coroutine that the host suspended.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};

use super::{CodeUnit, Live, Registry};
use crate::fault;
use crate::os::{self, Cell, Door, Entry, PAGE, Stop, Thread, WORD};

/// Keeps count of what leads into each unit.
#[derive(Default)]
pub struct Collector {
    /// By the base of each current unit.
    slot_counts: HashMap<usize, usize>,
    /// The units whose count has been zero since the last commit.
    maybe_unused: Vec<usize>,
    /// Each unit with the generation from which on no call enters it.
    retired: Vec<(usize, Arc<CodeUnit>)>,
    /// By cell, the last body of each removed function, which old code may still call by name.
    last_bodies: HashMap<usize, usize>,
    /// Data that only old code refers to.
    released: Vec<Range<usize>>,
    /// The [weight](Collector::weight) that was left after the last round.
    weight_left: usize,
}

/// Memory that can be used again.
#[derive(Default)]
pub struct Garbage {
    pub code: Vec<Range<usize>>,
    pub data: Vec<Range<usize>>,
}

/// What the stacks have shown in the current round.
#[derive(Default)]
pub struct Marks {
    round: AtomicUsize,
    /// A bit for each page of code.
    pages: OnceLock<Box<[AtomicU64]>>,
}

/// Other threads are troubled only once this many small units have piled up.
const BATCH: usize = 8;
/// Code of this size weighs as much as one more unit.
const BYTES_PER_WEIGHT: usize = 64 << 10;
/// How long a round waits for running threads.
const PATIENCE: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(20);

impl Collector {
    /// Registers a unit. Slots are to lead into it before the next [`Collector::finish_commit`].
    pub fn add(&mut self, live: &Live, unit: CodeUnit) {
        if !unit.addresses().is_empty() {
            if live.is_reloadable {
                self.slot_counts.insert(unit.base, 0);
                self.maybe_unused.push(unit.base);
            }
            live.write().units.insert(unit.base, Arc::new(unit));
        }
    }

    /// Sends a function's calls to `body`.
    pub fn redirect(&mut self, live: &Live, cell: &Cell, body: usize) {
        if cell.is_removed() {
            self.last_bodies.remove(&os::address_of(cell));
            live.write().removed.remove(&os::address_of(cell));
        }
        self.count(live, cell.body(), -1);
        self.count(live, body, 1);
        cell.lead_to(body, &live.door);
    }

    /// Makes a call through a function's address a fault.
    pub fn remove(&mut self, live: &Live, cell: &Cell, name: &str) {
        self.count(live, cell.body(), -1);
        self.last_bodies.insert(os::address_of(cell), cell.body());
        live.write().removed.insert(os::address_of(cell), name.into());
        cell.remove();
    }

    pub fn release_data(&mut self, data: Range<usize>) {
        self.released.push(data);
    }

    fn count(&mut self, live: &Live, body: usize, change: isize) {
        let base = live.read().unit_at(body).map(|unit| unit.base);
        if let Some((&base, count)) =
            base.and_then(|base| self.slot_counts.get_key_value_mut(&base))
        {
            *count = count.wrapping_add_signed(change);
            self.maybe_unused.extend((*count == 0).then_some(base));
        }
    }

    /// Starts a generation, and retires the units that no slot leads into.
    pub fn finish_commit(&mut self, live: &Live) {
        let generation = live.door.generation.fetch_add(1, SeqCst) + 1;
        let registry = live.read();
        for base in self.maybe_unused.drain(..) {
            if self.slot_counts.get(&base) == Some(&0) {
                self.slot_counts.remove(&base);
                self.retired.push((generation, registry.units[&base].clone()));
            }
        }
    }

    /// Forgets what nothing can be running. `functions` are the stubs, each with its cell.
    pub fn collect<'a>(
        &mut self,
        live: &Live,
        functions: impl Iterator<Item = (usize, &'a Cell)> + Clone,
    ) -> Garbage {
        let patience = if Thread::has_company() { BATCH + self.weight_left / 4 } else { 0 };
        let Some(&(newest, _)) = self.retired.last() else { return Garbage::default() };
        if self.weight() < self.weight_left + patience {
            return Garbage::default();
        }
        os::synchronize();
        let door = &live.door;
        // An entry is used again for calls into other programs, so no two rounds share a number.
        static ROUNDS: AtomicUsize = AtomicUsize::new(1);
        let round = ROUNDS.fetch_add(1, Relaxed);
        let unseen = |thread: &'static Thread| {
            thread.entries_through(door).filter(move |entry| {
                entry.since.load(Relaxed) < newest
                    && entry.seen.load(Acquire) != round
                    && entry.stop() != Stop::Waiting
                    && !entry.is_abandoned()
            })
        };
        let busy = || Thread::all().filter(move |&thread| unseen(thread).next().is_some());
        if busy().next().is_none() {
            return self.take_garbage(live, None);
        }
        live.marks.start_round(door, round);
        for thread in busy() {
            thread.find_stack();
            unseen(thread).for_each(|entry| see_suspended(live, entry));
            if thread.is_current() {
                see_thread(live, thread, os::stack_pointer(), round, |stack| {
                    live.marks.mark_copy(door, stack)
                });
            }
        }
        let others = || busy().filter(|thread| thread.id() != 0 && !thread.is_current());
        if others().next().is_some() {
            let functions = functions.filter(|(_, cell)| !cell.is_removed());
            functions.clone().for_each(|(stub, cell)| cell.divert(stub));
            let start = Instant::now();
            while start.elapsed() < PATIENCE {
                others().for_each(|thread| see_sleeper(live, thread, round));
                if others().next().is_none() {
                    break;
                }
                std::thread::sleep(NAP);
            }
            functions.for_each(|(_, cell)| cell.lead_to(cell.body(), door));
        }
        if fault::has_detours() {
            return Garbage::default();
        }
        let since = Thread::all().flat_map(unseen).map(|entry| entry.since.load(Relaxed)).min();
        self.take_garbage(live, Some(since.unwrap_or(usize::MAX)))
    }

    /// `oldest` is the generation of the oldest call that was not seen, if any was looked for.
    fn take_garbage(&mut self, live: &Live, oldest: Option<usize>) -> Garbage {
        let is_idle = |(generation, unit): &&(usize, Arc<CodeUnit>)| {
            oldest.is_none_or(|oldest| {
                *generation <= oldest && !live.marks.covers(&live.door, unit.addresses())
            })
        };
        let mut free = self.retired.iter().filter(is_idle).map(|(_, unit)| unit.base).collect();
        self.spare_last_bodies(&live.read(), &mut free);
        let units = self.retired.extract_if(.., |(_, unit)| free.contains(&unit.base));
        let code: Vec<_> = units.map(|(_, unit)| unit.addresses()).collect();
        // The units are dropped here, outside the lock.
        let _units: Vec<_> = free.iter().map(|base| live.write().units.remove(base)).collect();
        self.weight_left = self.weight();

        let registry = live.read();
        self.last_bodies.retain(|_, &mut body| registry.unit_at(body).is_some());
        let mut unnamed: HashSet<_> = self.released.iter().map(|data| data.start).collect();
        if !unnamed.is_empty() {
            for binding in registry.units.values().flat_map(|unit| unit.bindings.iter()) {
                unnamed.remove(&binding.address);
            }
        }
        let data = self.released.extract_if(.., |data| unnamed.contains(&data.start));
        Garbage { code, data: data.collect() }
    }

    /// Takes the units out of `free` that have a removed function which a unit that stays can call.
    fn spare_last_bodies(&self, registry: &Registry, free: &mut HashSet<usize>) {
        if self.last_bodies.is_empty() {
            return;
        }
        let staying = registry.units.values().filter(|unit| !free.contains(&unit.base));
        let mut pending: Vec<_> = staying.collect();
        while let Some(unit) = pending.pop() {
            let bodies = unit.bindings.iter().filter_map(|it| self.last_bodies.get(&it.slot));
            let callees = bodies.filter_map(|&body| registry.unit_at(body));
            pending.extend(callees.filter(|callee| free.remove(&callee.base)));
        }
    }

    fn weight(&self) -> usize {
        self.retired.iter().map(|(_, unit)| 1 + unit.addresses().len() / BYTES_PER_WEIGHT).sum()
    }
}

/// A running thread shows its own stack. It may be an audio thread, so this never waits.
pub fn checkpoint(door: &Door, entry: &Entry, sp: usize) {
    // SAFETY: every door is the first field of a `Live`.
    let live = unsafe { &*os::pointer_to(os::address_of(door)).cast::<Live>() };
    let round = live.marks.round.load(Acquire);
    if entry.seen.load(Relaxed) == round {
        return;
    }
    let mark = |stack: Range<usize>| {
        // SAFETY: the range is a part of this thread's stack that is in use.
        stack.step_by(WORD).for_each(|at| live.marks.mark(door, unsafe { os::read_word(at) }));
        true
    };
    see_thread(live, Thread::current(), sp, round, mark);
    if entry.seen.load(Relaxed) != round {
        mark(sp..entry.base());
        entry.seen.store(round, Release);
    }
}

/// Sees the calls on a thread's own stack, which is in use from `sp` upwards.
fn see_thread(
    live: &Live,
    thread: &Thread,
    sp: usize,
    round: usize,
    mark: impl FnOnce(Range<usize>) -> bool,
) {
    let stack = thread.stack();
    let entries = || thread.entries_through(&live.door).filter(|it| stack.contains(&it.base()));
    let above = entries().map(Entry::base).filter(|&base| base >= sp);
    // If the stack in use may lie inside a frame, the frames beyond it may be anywhere.
    let seen = match live.door.may_nest_stacks.load(Relaxed) {
        true => sp..=above.min().unwrap_or(0),
        false => 0..=above.max().unwrap_or(sp),
    };
    if stack.contains(&sp) && mark(sp..sp.max(*seen.end())) {
        let entries = entries().filter(|entry| seen.contains(&entry.base()));
        entries.for_each(|entry| entry.seen.store(round, Release));
    }
}

fn see_sleeper(live: &Live, thread: &Thread, round: usize) {
    let Some((sp, pc)) = thread.blocked_at() else { return };
    live.marks.mark(&live.door, pc);
    // Had it woken and called a script's function, it would have shown its stack itself.
    see_thread(live, thread, sp & !(WORD - 1), round, |stack| {
        live.marks.mark_copy(&live.door, stack) && thread.blocked_at() == Some((sp, pc))
    });
}

fn see_suspended(live: &Live, entry: &Entry) {
    let resumptions = entry.resumptions();
    if live.door.is_suspended(entry)
        && live.marks.mark_copy(&live.door, entry.top().sp - WORD..entry.base())
        && entry.resumptions() == resumptions
    {
        entry.seen.store(live.marks.round.load(Relaxed), Release);
    }
}

impl Marks {
    fn start_round(&self, door: &Door, round: usize) {
        let words = door.code().len() / PAGE / u64::BITS as usize;
        let pages = self.pages.get_or_init(|| (0..words).map(|_| AtomicU64::new(0)).collect());
        pages.iter().for_each(|bits| bits.store(0, Relaxed));
        self.round.store(round, Release);
    }

    fn bit(&self, door: &Door, address: usize) -> Option<(&AtomicU64, u64)> {
        let page = address.checked_sub(door.code().start)? / PAGE;
        let bits = u64::BITS as usize;
        Some((self.pages.get()?.get(page / bits)?, 1 << (page % bits)))
    }

    fn mark(&self, door: &Door, word: usize) {
        if let Some((bits, bit)) = self.bit(door, word) {
            bits.fetch_or(bit, Relaxed);
        }
    }

    /// Marks from a stack that may change or vanish. False if it could not be read.
    fn mark_copy(&self, door: &Door, stack: Range<usize>) -> bool {
        let mut words = vec![0; (16 * PAGE).min(stack.len()) / WORD];
        let chunk = size_of_val(&words[..]).max(WORD);
        stack.clone().step_by(chunk).all(|start| {
            let words = &mut words[..chunk.min(stack.end - start) / WORD];
            let is_read = os::copy_words(start, words).is_ok();
            words.iter().for_each(|&word| self.mark(door, word));
            is_read
        })
    }

    fn covers(&self, door: &Door, code: Range<usize>) -> bool {
        let mut bits = code.step_by(PAGE).filter_map(|address| self.bit(door, address));
        bits.any(|(bits, bit)| bits.load(Relaxed) & bit != 0)
    }
}
