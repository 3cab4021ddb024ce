//! Overlaps the preprocessor and the back end with the parser.
//!
//! Functions are compiled as they come, on the front end's thread, until the source has proved
//! large and a core is free. From then on they travel to a second thread in batches. Spent batches
//! come back, so the same few buffers go round and the IR takes little memory.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

use hotc_front::preprocess::Reader;
use hotc_front::{Compilation, Unit};
use hotc_ir::Function;

use super::Cores;
use super::backend::Backend;

/// A thread is started after this many instructions, which take about as long as starting it.
const THREAD_INSTS: usize = 4000;
/// Handing a batch over may wake a thread, so it is done only once in this many instructions.
const BATCH_INSTS: usize = 3000;
/// The front end waits when it is this many batches ahead.
const BATCHES_AHEAD: usize = 8;

#[derive(Default)]
struct Batch {
    /// The first `len` are to be compiled. The others are spare buffers.
    functions: Vec<Function>,
    len: usize,
    insts: usize,
}

/// The front end's side of the second thread.
struct Conveyor<'scope> {
    batch: Batch,
    full: mpsc::SyncSender<Batch>,
    spent: mpsc::Receiver<Batch>,
    thread: ScopedJoinHandle<'scope, ()>,
}

/// Runs `front`, and passes every function that it emits through `backend`, in order.
pub fn run<T>(
    backend: Backend,
    cores: &Cores,
    observe: &mut dyn FnMut(&Function),
    front: impl FnOnce(&mut dyn FnMut(&mut Function)) -> T,
) -> (T, Backend) {
    let _mode = crate::os::DefaultRounding::enter();
    let backend = Mutex::new(backend);
    let result = thread::scope(|scope| {
        let (mut conveyor, mut insts) = (None, 0);
        let result = front(&mut |function| {
            insts += function.insts.len();
            if conveyor.is_none() && insts >= THREAD_INSTS {
                conveyor = Conveyor::start(scope, cores, &backend);
            }
            match &mut conveyor {
                Some(conveyor) => conveyor.add(function),
                None => {
                    backend.lock().unwrap_or_else(PoisonError::into_inner).add(function);
                    observe(function);
                }
            }
        });
        if let Some(conveyor) = conveyor {
            conveyor.finish();
        }
        result
    });
    (result, backend.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Finishes a compilation, with the preprocessor on another thread as soon as that pays.
pub fn read_ahead(mut compilation: Compilation, cores: &Cores) -> Unit {
    while !(compilation.is_worth_splitting() && cores.has_spare()) {
        if !compilation.step() {
            return compilation.finish();
        }
    }
    thread::scope(|scope| {
        let (give, take) = mpsc::sync_channel(1);
        let thread = cores.spawn(scope, move || take.into_iter().take(1).for_each(Reader::run));
        if thread.is_some() {
            // It needs only half a core, so the back end may have the same.
            cores.release();
            give.send(compilation.split()).ok();
        }
        let unit = compilation.finish();
        thread.map(super::join);
        unit
    })
}

impl<'scope> Conveyor<'scope> {
    fn start(
        scope: &'scope Scope<'scope, '_>,
        cores: &'scope Cores,
        backend: &'scope Mutex<Backend>,
    ) -> Option<Self> {
        if !cores.has_spare() {
            return None;
        }
        let (full, incoming) = mpsc::sync_channel::<Batch>(BATCHES_AHEAD);
        let (outgoing, spent) = mpsc::channel();
        let thread = cores.spawn(scope, move || {
            let mut backend = backend.lock().unwrap_or_else(PoisonError::into_inner);
            for Batch { mut functions, len, .. } in incoming {
                functions[..len].iter_mut().for_each(|function| backend.add(function));
                outgoing.send(Batch { functions, len: 0, insts: 0 }).ok();
            }
            cores.release();
        })?;
        Some(Self { batch: Batch::default(), full, spent, thread })
    }

    /// Takes the function, and leaves a spent one in its place.
    fn add(&mut self, function: &mut Function) {
        let batch = &mut self.batch;
        if batch.len == batch.functions.len() {
            batch.functions.push(Function::default());
        }
        batch.insts += function.insts.len();
        std::mem::swap(function, &mut batch.functions[batch.len]);
        batch.len += 1;
        if batch.insts >= BATCH_INSTS {
            // Sending fails only if the thread has panicked, which `finish` passes on.
            self.full.send(std::mem::take(batch)).ok();
            *batch = self.spent.try_recv().unwrap_or_default();
        }
    }

    fn finish(self) {
        self.full.send(self.batch).ok();
        drop(self.full);
        super::join(self.thread);
    }
}
