//! One unwind table that serves all the code in a range of addresses, however that changes.
//!
//! An unwinder keeps a list of the tables that it was given, which does not scale to one for each
//! module and each reload. So the only entry of this table covers the whole range, and its rules
//! are DWARF expressions that look the frame's *shape* up in a map. The map has a byte for each
//! [`GRANULE`] of code, counted from the end of the range.

use std::ops::Range;

use super::unwind::{FrameState, RETURN, frame_state};

/// Functions start at multiples of this.
pub const GRANULE: usize = 16;

// A shape's low bits say which of `SAVED` the prologue pushes. Zero ends a backtrace.
const HAS_FRAME: u8 = 5;
const IS_FIRST: u8 = 6;
const IS_KNOWN: u8 = 7;

// DWARF's numbers for the registers.
pub const SAVED: [u8; 5] = [3, 12, 13, 14, 15];
pub const FRAME_POINTER: u8 = 6;
pub const STACK_POINTER: u8 = 7;
pub const PC: u8 = 16;

const CFA_DEF_CFA_EXPRESSION: u8 = 0x0f;
const CFA_VAL_EXPRESSION: u8 = 0x16;
const DEREF: u8 = 0x06;
const CONST8U: u8 = 0x0e;
const DROP: u8 = 0x13;
const SWAP: u8 = 0x16;
const AND: u8 = 0x1a;
const MINUS: u8 = 0x1c;
const MUL: u8 = 0x1e;
const PLUS: u8 = 0x22;
const SHR: u8 = 0x25;
const BRA: u8 = 0x28;
const EQ: u8 = 0x29;
const LT: u8 = 0x2d;
const NE: u8 = 0x2e;
const CONST1U: u8 = 0x08;
const BREG0: u8 = 0x70;
const DEREF_SIZE: u8 = 0x94;

/// Describes a function. `map` has its bytes of the map, in which its first granule comes last.
pub fn describe(instructions: &[u8], map: &mut [u8]) {
    let shape = match frame_state(instructions, instructions.len()) {
        FrameState::Absent { .. } => 1 << IS_KNOWN,
        FrameState::Linked { saved } => {
            let bits = (0..).zip(saved).map(|(bit, is_saved)| u8::from(is_saved) << bit);
            1 << IS_KNOWN | 1 << HAS_FRAME | bits.sum::<u8>()
        }
    };
    map.fill(shape);
    if let Some(first) = map.last_mut() {
        *first |= (shape >> HAS_FRAME & 1) << IS_FIRST;
    }
}

/// An `.eh_frame` section for `code`. The word at `map_pointer` holds the address of the map.
pub fn table(code: Range<usize>, map_pointer: usize) -> Vec<u8> {
    // The length, the identifier, the version, no augmentation, and factors of 1 and -8.
    const COMMON: [u8; 16] = [12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, PC, 0, 0, 0];
    let bytes = Vec::with_capacity(2048);
    let mut out = Writer { bytes, last_address: code.end - 1, map_pointer };
    out.ops(&COMMON).ops(&[0; 4]).ops(&(COMMON.len() as u32 + 4).to_le_bytes());
    out.ops(&code.start.to_le_bytes()).ops(&code.len().to_le_bytes());

    out.rule(&[CFA_DEF_CFA_EXPRESSION], |out| {
        // Between `push rbp` and `mov rbp, rsp` there is one more word on the stack.
        out.is_entering().offset_in_granule().small(0).ops(&[NE, AND]).small(8).ops(&[MUL]);
        out.register(STACK_POINTER, 8).ops(&[PLUS]);
        out.is_linked().replace_if(|out| out.register(FRAME_POINTER, 16))
    });
    // These rules start with the frame's top on the stack.
    out.rule(&[CFA_VAL_EXPRESSION, PC], |out| {
        out.small(8).ops(&[MINUS, DEREF]).shape_bit(IS_KNOWN).ops(&[MUL])
    });
    out.rule(&[CFA_VAL_EXPRESSION, FRAME_POINTER], |out| {
        out.register(FRAME_POINTER, 0).is_linked();
        out.replace_if(|out| out.register(FRAME_POINTER, 0).ops(&[DEREF]))
    });
    for (bit, register) in (0..).zip(SAVED) {
        out.rule(&[CFA_VAL_EXPRESSION, register], |out| {
            out.register(register, 0).is_linked().shape_bit(bit).ops(&[AND]).replace_if(|out| {
                out.register(FRAME_POINTER, -8).saved_before(bit);
                out.small(8).ops(&[MUL, MINUS, DEREF])
            })
        });
    }

    let mut bytes = out.bytes;
    let end = bytes.len().next_multiple_of(8);
    bytes.resize(end + 4, 0);
    let length = (end - COMMON.len() - 4) as u32;
    bytes[COMMON.len()..][..4].copy_from_slice(&length.to_le_bytes());
    bytes
}

/// Each method appends code that pushes one value, unless it says otherwise.
struct Writer {
    bytes: Vec<u8>,
    last_address: usize,
    map_pointer: usize,
}

impl Writer {
    fn ops(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    fn rule(&mut self, start: &[u8], expression: impl FnOnce(&mut Self) -> &mut Self) {
        let leb128 = |length: usize| [length as u8 | 0x80, (length >> 7) as u8];
        self.ops(start).with_length(leb128, expression);
    }

    /// Pops a condition. If it holds, `value` takes the place of the value under it.
    fn replace_if(&mut self, value: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let distance = |length| (length as u16).to_le_bytes();
        self.small(0).ops(&[EQ, BRA]).with_length(distance, |out| value(out).ops(&[SWAP, DROP]))
    }

    fn with_length(
        &mut self,
        encode: impl FnOnce(usize) -> [u8; 2],
        body: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        let start = self.ops(&[0; 2]).bytes.len();
        let length = body(self).bytes.len() - start;
        self.bytes[start - 2..start].copy_from_slice(&encode(length));
        self
    }

    fn small(&mut self, value: u8) -> &mut Self {
        self.ops(&[CONST1U, value])
    }

    fn large(&mut self, value: usize) -> &mut Self {
        self.ops(&[CONST8U]).ops(&value.to_le_bytes())
    }

    fn register(&mut self, number: u8, offset: i8) -> &mut Self {
        self.ops(&[BREG0 + number, offset as u8 & 0x7f])
    }

    fn shape(&mut self) -> &mut Self {
        self.large(self.last_address).register(PC, 0).ops(&[MINUS]);
        self.small(GRANULE.ilog2() as u8).ops(&[SHR]);
        self.large(self.map_pointer).ops(&[DEREF, PLUS, DEREF_SIZE, 1])
    }

    fn shape_bit(&mut self, bit: u8) -> &mut Self {
        self.shape().small(bit).ops(&[SHR]).small(1).ops(&[AND])
    }

    /// How many of the first `count` registers are saved.
    fn saved_before(&mut self, count: u8) -> &mut Self {
        /// The number of ones in each of 0 to 15, four bits apiece.
        const ONES: usize = 0x4332_3221_3221_2110;
        self.large(ONES).shape().small((1 << count) - 1).ops(&[AND]);
        self.small(4).ops(&[MUL, SHR]).small(15).ops(&[AND])
    }

    fn offset_in_granule(&mut self) -> &mut Self {
        self.register(PC, 0).small(GRANULE as u8 - 1).ops(&[AND])
    }

    /// Whether the frame pointer has yet to be set.
    fn is_entering(&mut self) -> &mut Self {
        self.shape_bit(IS_FIRST).offset_in_granule().small(4).ops(&[LT, AND])
    }

    fn is_linked(&mut self) -> &mut Self {
        self.shape_bit(HAS_FRAME).is_entering().ops(&[MINUS]);
        self.register(PC, 0).ops(&[DEREF_SIZE, 1]).small(RETURN).ops(&[NE, AND])
    }
}
