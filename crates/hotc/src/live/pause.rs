//! Stops a program where its data may move: with every thread outside it or at a reload point.
//!
//! The door first lets those who are inside drain, and then closes. The pause holds if every call
//! in progress then lies on a stack whose top is known. Otherwise the door goes back to draining,
//! and opens when the time is up, since a thread inside may be waiting for one that is held.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use hashbrown::HashSet;
use hotc_ir::{Position, SymbolId};

use super::walk::Walk;
use super::{CodeUnit, Live};
use crate::error::{Error, ErrorKind, Result, unplaced};
use crate::os::{self, Entry, Registers, SignalMask, State, Stop, Thread, WORD};
use crate::{Diagnostic, Severity};

/// While this exists no script code runs, except what the pausing thread calls.
pub struct Pause {
    live: Arc<Live>,
    frames: Vec<Frame>,
    /// A script's signal handler would get in on the pausing thread.
    _signals: SignalMask,
}

/// A call of a script's function that has not returned. An inlined one shares its caller's stack.
pub struct Frame {
    pub unit: Arc<CodeUnit>,
    pub function: SymbolId,
    pub position: Position,
    /// What it holds on the stack and in registers, with the foreign frames through which it has
    /// called back into the script.
    pub words: Vec<usize>,
    /// It belongs to a coroutine that is not running.
    pub is_suspended: bool,
}

/// The frames that are found so far, and the bases of the entries that they belong to.
#[derive(Default)]
struct Survey {
    frames: Vec<Frame>,
    bases: HashSet<usize>,
}

/// A call that is in the way.
type Obstacle = (&'static Thread, &'static Entry);

const FIRST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(1);

impl Pause {
    pub fn new(live: &Arc<Live>, timeout: Duration) -> Result<Self> {
        let _signals = SignalMask::block_asynchronous();
        let mut pause = Self { live: live.clone(), frames: Vec::new(), _signals };
        let mut own = Survey::default();
        if Thread::current().entries_through(&live.door).next().is_some() {
            // SAFETY: these are this thread's own frames.
            let crossing =
                unsafe { os::cross_foreign_frames(None, &|pc| live.door.code().contains(&pc)) };
            crossing.inspect(|crossing| own.add(live, crossing.script, false, |_| true));
        }
        let (start, mut nap) = (Instant::now(), FIRST_NAP);
        live.door.set(State::Draining);
        loop {
            let obstacle = find_runner(live, &own).or_else(|| {
                live.door.set(State::Closed);
                match survey(live, &own) {
                    Ok(frames) => pause.frames = frames,
                    Err(obstacle) => {
                        live.door.set(State::Draining);
                        return Some(obstacle);
                    }
                }
                None
            });
            match obstacle {
                None => break,
                Some(obstacle) if start.elapsed() >= timeout => return Err(busy(live, obstacle)),
                Some(_) => std::thread::sleep(nap),
            }
            nap = LONGEST_NAP.min(2 * nap);
        }
        pause.frames.append(&mut own.frames);
        Ok(pause)
    }

    /// The pausing thread's own are among them.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.live.door.set(State::Open);
    }
}

impl Frame {
    pub fn name(&self) -> &str {
        self.unit.object.module.name(self.function)
    }
}

/// A thread that is plainly on the move. This reads no stack, so it is safe while the door drains.
fn find_runner(live: &Live, own: &Survey) -> Option<Obstacle> {
    Thread::all().filter(|thread| !thread.is_current()).find_map(|thread| {
        let entries = || thread.entries_through(&live.door);
        entries().next()?;
        thread.find_stack();
        if entries().any(|entry| entry.stop() == Stop::Parked) {
            return None;
        }
        let is_running = |entry: &&Entry| match entry.stop() {
            Stop::Waiting => false,
            // While its own stack is suspended, it is in a coroutine or between two.
            Stop::Suspended if !thread.stack().contains(&entry.base()) => false,
            _ => !own.bases.contains(&entry.base()) && !is_left(live, thread, entry),
        };
        Some((thread, entries().find(is_running)?))
    })
}

/// Finds the frames of other threads and of coroutines. The door is closed.
fn survey(live: &Live, own: &Survey) -> Result<Vec<Frame>, Obstacle> {
    let entries = || {
        Thread::all()
            .flat_map(|thread| thread.entries_through(&live.door).map(move |it| (thread, it)))
    };
    let mut survey = Survey { frames: Vec::new(), bases: own.bases.clone() };
    for (thread, entry) in entries() {
        thread.find_stack();
        if survey.bases.contains(&entry.base()) {
            continue;
        } else if entry.stop() == Stop::Parked {
            survey.add(live, entry.top(), false, |_| true);
        } else if live.door.is_suspended(entry) && !entry.is_abandoned() {
            // The stack of a coroutine may have been freed, and unwind tables trust what is on it.
            survey.add(live, entry.top(), true, |entry| thread.stack().contains(&entry.base()));
        }
    }
    // An entry with the base of a known one was left by `longjmp` before that one began.
    let waiting = entries().filter(|(_, entry)| entry.stop() == Stop::Waiting);
    survey.bases.extend(waiting.map(|(_, entry)| entry.base()));
    let is_unknown = |&(thread, entry): &Obstacle| {
        !survey.bases.contains(&entry.base()) && !is_left(live, thread, entry)
    };
    entries().find(is_unknown).map_or(Ok(survey.frames), Err)
}

/// Whether the call was left by `longjmp`, or belongs to a coroutine whose stack is gone.
fn is_left(live: &Live, thread: &Thread, entry: &Entry) -> bool {
    let stack = thread.stack();
    let is_below = || {
        let sp = match thread.resting_at.load(SeqCst) {
            _ if thread.is_current() => return entry.base() < os::stack_pointer(),
            0 => thread.blocked_at().map_or(0, |(sp, _)| sp),
            sp => sp,
        };
        stack.contains(&sp) && entry.base() < sp
    };
    let is_plain = !live.door.may_nest_stacks.load(Relaxed)
        && stack.contains(&entry.base())
        && (!thread.is_current() || stack.contains(&os::stack_pointer()));
    entry.is_abandoned() || is_plain && is_below()
}

impl Survey {
    /// Adds the frames from `top` upwards, through the callers of each entry that `is_intact`.
    fn add(
        &mut self,
        live: &Live,
        mut top: Registers,
        is_suspended: bool,
        is_intact: impl Fn(&Entry) -> bool,
    ) {
        let registry = live.read();
        let mut bottom = top.sp;
        loop {
            let mut walk = Walk::new(&live.door, &registry, top);
            for step in &mut walk {
                let mut words = vec![0; step.locals_end.saturating_sub(bottom) / WORD];
                if os::copy_words(bottom, &mut words).is_err() {
                    return;
                }
                words.extend(step.held.into_iter().flatten());
                bottom = step.end;
                for (function, position) in step.unit.calls_at(step.function, step.address) {
                    let (unit, words) = (step.unit.clone(), words.clone());
                    self.frames.push(Frame { unit, function, position, words, is_suspended });
                }
            }
            let Some(entry) = walk.entry() else { return };
            self.bases.insert(entry.base());
            let caller = entry.caller();
            // SAFETY: the frames above the entry are intact, and their thread is at rest.
            let cross = || unsafe {
                os::cross_foreign_frames(Some(&caller), &|pc| live.door.code().contains(&pc))
            };
            let Some(crossing) = is_intact(entry).then(cross).flatten() else { return };
            (top, bottom) = (crossing.script, caller.sp);
        }
    }
}

fn busy(live: &Live, (thread, entry): Obstacle) -> Error {
    let (state, help) = if entry.stop() == Stop::Suspended && live.door.may_jump.load(Relaxed) {
        (
            "may be running in a coroutine",
            "in a program that uses longjmp or setcontext, where a coroutine stands is unknown: \
             let it finish",
        )
    } else if thread.is_current() || !thread.stack().contains(&entry.base()) {
        (
            "has not returned, and its frames cannot be found",
            "let it return, or call hotc_reload_point() in its loop",
        )
    } else {
        (
            "is still running on another thread",
            "a reload point is needed: call hotc_reload_point() in its main loop, holding no lock",
        )
    };
    let body = entry.body();
    let unit = live.unit_at(body);
    let function = unit.as_ref().and_then(|unit| Some((&unit.object, unit.function_at(body)?)));
    let message = |name: &str| format!("cannot reload: this edit moves data, and {name} {state}");
    let mut error: Diagnostic = match function {
        Some((object, symbol)) => {
            let name = format!("'{}'", object.module.name(symbol));
            object.report_on(Severity::Error, symbol, message(&name))
        }
        None => unplaced(Severity::Error, message("a removed function")),
    };
    error.notes.push(unplaced(Severity::Help, help));
    Error::new(ErrorKind::Busy, vec![error])
}
