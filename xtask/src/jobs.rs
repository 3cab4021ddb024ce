//! Work shared among threads.

use std::sync::Mutex;
use std::thread;

use anyhow::Result;

/// Applies `work` to each item on `jobs` threads, keeping their order. An error stops them all.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    jobs: usize,
    work: impl Fn(&'a T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results: Vec<Option<Result<R>>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let queue = || queue.lock().expect("no work is done under the lock");
    let take = || queue().next();
    thread::scope(|scope| {
        for _ in 0..jobs.max(1) {
            scope.spawn(|| {
                while let Some((item, result)) = take() {
                    if result.insert(work(item)).is_err() {
                        queue().by_ref().for_each(drop);
                    }
                }
            });
        }
    });
    results.into_iter().flatten().collect()
}
