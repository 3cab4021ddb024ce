//! Lets an instruction with a 32-bit distance reach a variable that is further away.
//!
//! gcc's default code expects every variable within 2 GiB, since the system's linker would copy
//! even `stderr` into the program. Here a variable has one home, and the host, the C library and the
//! scripts may lie far apart. So such an instruction becomes a jump to a *detour*, which does the
//! same through a borrowed register, and changes no flag.

use std::ops::Range;

use iced_x86::Register::{self, *};
use iced_x86::{Code, Decoder, DecoderOptions, Instruction, Mnemonic};

/// Finds the instructions of a section, by decoding from the start of each function.
pub struct Sweep<'a> {
    bytes: &'a [u8],
    /// In rising order.
    entries: Vec<usize>,
    /// The start of the instruction that was found last.
    cursor: usize,
}

pub struct Detour {
    /// The instruction that it replaces.
    original: Range<usize>,
    /// [`CALL`] or [`JUMP`].
    opcode: u8,
    body: Vec<u8>,
    comes_back: bool,
}

const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;
const JUMP_SIZE: usize = 5;
const NOP: u8 = 0x90;
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;

/// No instruction with a memory operand uses these unless it names them, and it names two at most.
/// Each comes with its number.
const SCRATCH: [(u8, [Register; 4]); 3] =
    [(6, [RSI, ESI, SI, SIL]), (7, [RDI, EDI, DI, DIL]), (5, [RBP, EBP, BP, BPL])];

/// `jmp *0(%rip)`, and then the address.
pub fn far_jump(target: usize) -> Vec<u8> {
    [&[0xff, 0x25, 0, 0, 0, 0][..], &target.to_le_bytes()].concat()
}

impl<'a> Sweep<'a> {
    pub fn new(bytes: &'a [u8], mut entries: Vec<usize>) -> Self {
        entries.sort_unstable();
        Self { bytes, entries, cursor: 0 }
    }

    /// The detour for the instruction whose field at `offset` is to hold `value` less its own
    /// address. `None` if it is no instruction that is known here.
    pub fn detour(&mut self, offset: usize, value: usize) -> Option<Detour> {
        let (instruction, original, displacement) = self.instruction_at(offset)?;
        let target = value.wrapping_add(original.end - offset);
        let address = &target.to_le_bytes()[..];
        let leave =
            |opcode, body| Detour { original: original.clone(), opcode, body, comes_back: false };
        match instruction.code() {
            Code::Call_rel32_64 => return Some(leave(CALL, far_jump(target))),
            Code::Jmp_rel32_64 => return Some(leave(JUMP, far_jump(target))),
            _ if instruction.memory_base() != RIP || displacement != offset => return Option::None,
            _ => {}
        }
        // movabs $target, %r11; jmp *(%r11). Any call may change r11.
        let through = || [&[0x49, 0xbb], address, &[0x41, 0xff, 0x23]].concat();
        let body = match instruction.code() {
            Code::Call_rm64 => return Some(leave(CALL, through())),
            Code::Jmp_rm64 => return Some(leave(JUMP, through())),
            // push %rsi; movabs $target, %rsi; mov (%rsi), %rsi; xchg %rsi, (%rsp)
            Code::Push_rm64 => {
                [&[PUSH + 6, 0x48, 0xbe], address, &[0x48, 0x8b, 0x36, 0x48, 0x87, 0x34, 0x24]]
                    .concat()
            }
            _ => {
                let field = offset - original.start;
                borrowing(&instruction, self.bytes[original.clone()].to_vec(), field, address)?
            }
        };
        Some(Detour { original, opcode: JUMP, body, comes_back: true })
    }

    /// The instruction that covers `offset`, its extent, and where its displacement is.
    fn instruction_at(&mut self, offset: usize) -> Option<(Instruction, Range<usize>, usize)> {
        let entry = self.entries[..self.entries.partition_point(|&it| it <= offset)].last();
        let entry = entry.copied().unwrap_or(0);
        let start = if (entry..=offset).contains(&self.cursor) { self.cursor } else { entry };
        let mut decoder = Decoder::new(64, self.bytes, DecoderOptions::NONE);
        decoder.set_position(start).ok()?;
        loop {
            self.cursor = decoder.position();
            let instruction = Some(decoder.decode()).filter(|it| !it.is_invalid())?;
            if decoder.position() > offset {
                let displacement = decoder.get_constant_offsets(&instruction).displacement_offset();
                let extent = self.cursor..decoder.position();
                return Some((instruction, extent, self.cursor + displacement));
            }
        }
    }
}

/// The instruction `bytes`, with the memory operand at `field` changed to `address`.
fn borrowing(
    instruction: &Instruction,
    mut bytes: Vec<u8>,
    field: usize,
    address: &[u8],
) -> Option<Vec<u8>> {
    use Mnemonic::{Call, Jmp, Pop, Push};
    let names = |parts: &[Register]| {
        (0..instruction.op_count()).any(|operand| parts.contains(&instruction.op_register(operand)))
    };
    if names(&[RSP, ESP, SP, SPL]) || matches!(instruction.mnemonic(), Call | Jmp | Pop | Push) {
        return Option::None;
    }
    let (number, [register, ..]) = SCRATCH.into_iter().find(|(_, parts)| !names(parts))?;
    // The ModRM byte now says `0(register)`, with a displacement of the same size.
    bytes[field - 1] = 0x80 | bytes[field - 1] & 0x38 | number;
    bytes[field..field + 4].fill(0);
    let changed = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
    // lea -128(%rsp), %rsp, which steps over the red zone, and its opposite
    let (below, back) = ([0x48, 0x8d, 0x64, 0x24, 0x80], [0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0]);
    let load = [PUSH + number, 0x48, 0xb8 + number];
    let body = [&below[..], &load, address, &bytes, &[POP + number], &back].concat();
    (changed.memory_base() == register).then_some(body)
}

impl Detour {
    pub fn len(&self) -> usize {
        self.body.len() + JUMP_SIZE
    }

    /// Sends the section at `base` through the detour, and returns its code for `address`.
    pub fn install(mut self, section: &mut [u8], base: usize, address: usize) -> Vec<u8> {
        let branch = |opcode: u8, at: usize, to: usize| {
            let distance = to.wrapping_sub(at + JUMP_SIZE) as u32;
            [&[opcode][..], &distance.to_le_bytes()].concat()
        };
        let Range { start, end } = self.original;
        section[start..end].fill(NOP);
        // A call returns to where it did before, which is what its unwind table expects.
        let at = end - JUMP_SIZE;
        section[at..end].copy_from_slice(&branch(self.opcode, base + at, address));
        if self.comes_back {
            self.body.extend(branch(JUMP, address + self.body.len(), base + end));
        }
        self.body
    }
}
