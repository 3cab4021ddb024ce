//! Where each function keeps its caller's registers.

use gimli::Register;
use gimli::write::CallFrameInstruction::{Cfa, Offset};
use gimli::write::{Address, CommonInformationEntry, FrameDescriptionEntry, FrameTable};
use hotc_codegen::Code;
use hotc_codegen::frame_table::{FRAME_POINTER, PC, SAVED, STACK_POINTER};
use hotc_codegen::unwind::{FrameState, frame_state};

use super::ENCODING;

/// The frame pointer is this far below the top of the frame.
pub const LINK_SIZE: i32 = 16;
/// No prologue takes longer to save its registers.
const SAVES_SIZE: usize = 16;

/// Debuggers know by themselves that a `ret` has no frame.
pub fn describe(code: &Code, base: usize) -> FrameTable {
    let register = |number: u8| Register(number.into());
    let encoding = gimli::Encoding { version: 1, ..ENCODING };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, register(PC));
    common.add_instruction(Cfa(register(STACK_POINTER), 8));
    common.add_instruction(Offset(register(PC), -8));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for function in &code.functions {
        let address = Address::Constant(base as u64 + u64::from(function.offset));
        let mut entry = FrameDescriptionEntry::new(address, function.size);
        let bytes = &code.bytes[function.offset as usize..][..function.size as usize];
        let mut before = frame_state(bytes, 0);
        for offset in 1..SAVES_SIZE.min(bytes.len()) {
            let state = frame_state(bytes, offset);
            // What looks like a `ret` here may be the middle of an instruction.
            if state == before || state == (FrameState::Absent { depth: 0 }) {
                continue;
            }
            before = state;
            let mut add = |instruction| entry.add_instruction(offset as u32, instruction);
            let FrameState::Linked { saved } = state else {
                add(Cfa(register(STACK_POINTER), LINK_SIZE));
                add(Offset(register(FRAME_POINTER), -LINK_SIZE));
                continue;
            };
            add(Cfa(register(FRAME_POINTER), LINK_SIZE));
            let pushed = SAVED.into_iter().zip(saved).filter(|&(_, is_saved)| is_saved);
            for (count, (number, _)) in (1..).zip(pushed) {
                add(Offset(register(number), -LINK_SIZE - 8 * count));
            }
        }
        table.add_fde(common, entry);
    }
    table
}
