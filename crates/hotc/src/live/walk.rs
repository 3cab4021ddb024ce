//! Steps from a frame of script code to its caller. It allocates nothing and trusts no link.

use std::sync::Arc;

use hotc_codegen::unwind::{FrameState, bookmark_depth, frame_state};
use hotc_ir::SymbolId;

use super::{CodeUnit, Registry};
use crate::os::{self, Door, Entry, Registers, StackReader, WORD};

/// Yields the script frames from some registers up to the first foreign caller.
pub struct Walk<'a> {
    door: &'a Door,
    registry: &'a Registry,
    reader: StackReader,
    /// Those of the next frame. Their `pc` is zero if the stack is damaged.
    pub registers: Registers,
    /// The next frame is about to run its `pc`, and has not called anything.
    pub is_interrupted: bool,
}

pub struct Step<'a> {
    pub unit: &'a Arc<CodeUnit>,
    pub function: SymbolId,
    /// Within the instruction that is running.
    pub address: usize,
    /// Where its stack ends without the link and what it saves for its caller, and with those.
    pub locals_end: usize,
    pub end: usize,
    /// The registers that it uses across calls.
    pub held: [Option<usize>; 5],
    pub registers: Registers,
}

impl Step<'_> {
    /// The address of the two words in which the frame may note where it can be resumed.
    pub fn bookmark(&self) -> Option<usize> {
        let code = self.unit.instructions_at(self.address)?;
        let start = self.unit.base + self.unit.code_at(self.address)?.offset as usize;
        self.registers.frame.checked_sub(bookmark_depth(code, self.address - start)?)
    }
}

impl<'a> Walk<'a> {
    /// Starts where a call will return to.
    pub fn new(door: &'a Door, registry: &'a Registry, registers: Registers) -> Self {
        Self { door, registry, reader: StackReader::default(), registers, is_interrupted: false }
    }

    /// The entry at which the walk has ended, in a reloadable program.
    pub fn entry(&self) -> Option<&'static Entry> {
        os::entry_at(&self.registers)
    }

    fn caller(&mut self, state: FrameState) -> Option<Registers> {
        let mut caller = self.registers;
        let link = match state {
            FrameState::Absent { depth } => caller.sp + depth,
            FrameState::Linked { .. } if caller.frame < caller.sp => return None,
            FrameState::Linked { saved } => {
                let frame = caller.frame;
                caller.frame = self.reader.word(frame)?;
                let registers =
                    caller.saved.iter_mut().zip(saved).filter(|&(_, is_saved)| is_saved);
                for (index, (register, _)) in registers.enumerate() {
                    *register = self.reader.word(frame - (index + 1) * WORD)?;
                }
                frame + WORD
            }
        };
        Some(Registers { pc: self.reader.word(link)?, sp: link + WORD, ..caller })
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Step<'a>;

    fn next(&mut self) -> Option<Step<'a>> {
        while self.door.code().contains(&self.registers.pc) {
            let registers @ Registers { frame, pc, sp, saved: values } = self.registers;
            let address = pc - usize::from(!std::mem::take(&mut self.is_interrupted));
            let unit = self.registry.unit_at(address);
            let code = unit.and_then(|unit| Some((unit, unit.code_at(address)?)));
            // The linker's thunks are in no unit, and save nothing.
            let state = code.map_or(FrameState::Linked { saved: [false; 5] }, |(unit, code)| {
                let bytes = &unit.object.code.bytes[code.offset as usize..][..code.size as usize];
                frame_state(bytes, pc - unit.base - code.offset as usize)
            });
            self.registers = self.caller(state).unwrap_or_default();
            let Some((unit, code)) = code else { continue };
            let (saved, top) = match state {
                FrameState::Linked { saved } => (saved, frame),
                FrameState::Absent { .. } => ([false; 5], sp),
            };
            let held = std::array::from_fn(|index| saved[index].then_some(values[index]));
            let locals_end = top.saturating_sub(held.iter().flatten().count() * WORD).max(sp);
            let end = self.registers.sp;
            return Some(Step {
                unit,
                function: code.symbol,
                address,
                locals_end,
                end,
                held,
                registers,
            });
        }
        None
    }
}
