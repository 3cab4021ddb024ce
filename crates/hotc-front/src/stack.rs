//! Lets recursion follow deeply nested source on a small stack.

/// How much of the caller's stack is used before asking how much is left, which is slow the
/// first time and which most files never need.
const TRUSTED: usize = 48 << 10;
/// More than any stretch between two checks takes, even without optimization.
const RESERVE: usize = 192 << 10;
const SEGMENT: usize = 4 << 20;

/// Where the stack was when compilation began.
#[derive(Clone, Copy)]
pub struct Stack(usize);

impl Stack {
    #[inline(always)]
    pub fn here() -> Self {
        let marker = std::mem::MaybeUninit::<u8>::uninit();
        Self(marker.as_ptr().addr())
    }

    /// Runs one step of a recursion, on a new piece of stack if this one is running out.
    #[inline(always)]
    pub fn with_room<T>(self, step: impl FnOnce() -> T) -> T {
        if self.0.abs_diff(Self::here().0) < TRUSTED { step() } else { grow(step) }
    }
}

#[cold]
#[inline(never)]
fn grow<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE, SEGMENT, step)
}
