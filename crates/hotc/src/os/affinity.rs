//! Which cores a thread may run on. This only serves speed, so a failure changes nothing.

#[derive(Clone, Copy)]
pub struct CoreSet(libc::cpu_set_t);

impl CoreSet {
    /// Those of the calling thread.
    pub fn allowed() -> Self {
        // SAFETY: all zeros are the empty set, and the size is the set's.
        unsafe {
            let mut set = std::mem::zeroed();
            libc::sched_getaffinity(0, size_of::<libc::cpu_set_t>(), &mut set);
            Self(set)
        }
    }

    pub fn without_current(mut self) -> Self {
        // SAFETY: the core's number is within the set.
        unsafe {
            if let core @ 0..libc::CPU_SETSIZE = libc::sched_getcpu() {
                libc::CPU_CLR(core as usize, &mut self.0);
            }
        }
        self
    }

    /// Keeps the calling thread on these cores. The system refuses an empty set.
    pub fn move_there(&self) {
        // SAFETY: the size is the set's.
        unsafe { libc::sched_setaffinity(0, size_of::<libc::cpu_set_t>(), &self.0) };
    }
}
