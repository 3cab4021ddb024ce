//! Reads a function's prologue, to tell where its caller's registers are at any instruction.

/// `push rbp; mov rbp, rsp`, with which every function starts that has a frame.
const ENTER: [u8; 4] = [0x55, 0x48, 0x89, 0xe5];
pub(crate) const RETURN: u8 = 0xc3;
/// The pushes of `rbx` and of `r12` to `r15`. Those that a prologue has are in this order.
const SAVES: [&[u8]; 5] = [&[0x53], &[0x41, 0x54], &[0x41, 0x55], &[0x41, 0x56], &[0x41, 0x57]];
/// `push 0; push 0`, which comes next in a function that calls one that returns twice. The code
/// never uses these words. They are for the run-time system to note where the frame can be resumed.
pub(crate) const BOOKMARK: [u8; 4] = [0x6a, 0, 0x6a, 0];
pub(crate) const BOOKMARK_SIZE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameState {
    /// Every register is the caller's, and the return address is this many bytes up the stack.
    Absent { depth: usize },
    /// The frame pointer points at the caller's, with the return address above it. Below it are
    /// the caller's values of these among `rbx` and `r12` to `r15`, in that order.
    Linked { saved: [bool; 5] },
}

/// The state of the function with the instructions `code`, just before the one at `offset`.
pub fn frame_state(code: &[u8], offset: usize) -> FrameState {
    if !code.starts_with(&ENTER) || offset == 0 || code.get(offset) == Some(&RETURN) {
        return FrameState::Absent { depth: 0 };
    }
    let Some(done) = code.get(ENTER.len()..offset) else {
        return FrameState::Absent { depth: size_of::<u64>() };
    };
    FrameState::Linked { saved: strip_saves(done).0 }
}

/// How far below the frame pointer the function has a bookmark, just before the instruction at
/// `offset`.
pub fn bookmark_depth(code: &[u8], offset: usize) -> Option<usize> {
    let (saved, rest) = strip_saves(code.get(..offset)?.strip_prefix(&ENTER)?);
    let depth = saved.iter().filter(|&&is_saved| is_saved).count() * size_of::<u64>();
    (rest.starts_with(&BOOKMARK) && code.get(offset) != Some(&RETURN))
        .then_some(depth + BOOKMARK_SIZE)
}

fn strip_saves(mut code: &[u8]) -> ([bool; 5], &[u8]) {
    (SAVES.map(|push| code.strip_prefix(push).map(|rest| code = rest).is_some()), code)
}

#[cfg(test)]
mod tests {
    use super::FrameState::{Absent, Linked};
    use super::*;

    #[test]
    fn follows_a_frame_from_its_start_to_its_end() {
        // push rbp; mov rbp, rsp; push rbx; push r13; nop; pop r13; pop rbx; pop rbp; ret
        let code = [0x55, 0x48, 0x89, 0xe5, 0x53, 0x41, 0x55, 0x90, 0x41, 0x5d, 0x5b, 0x5d, 0xc3];
        let with = |rbx, r13| Linked { saved: [rbx, false, r13, false, false] };
        assert_eq!(frame_state(&code, 0), Absent { depth: 0 });
        assert_eq!(frame_state(&code, 1), Absent { depth: 8 });
        assert_eq!(frame_state(&code, 4), with(false, false));
        assert_eq!(frame_state(&code, 5), with(true, false));
        assert_eq!(frame_state(&code, 11), with(true, true));
        assert_eq!(frame_state(&code, 12), Absent { depth: 0 });
        assert_eq!(frame_state(&code[7..], 1), Absent { depth: 0 });
    }
}
