//! What a linker does to instructions, so that it need not know their encodings.
//!
//! `bytes` is a copy of [`Code::bytes`](crate::Code::bytes) that will run at the address `base`.
//! Each function returns false if the distance does not fit in 32 bits.

use crate::{Relocation, RelocationKind};

/// The size of what [`stub`] writes, and a good alignment for it.
pub const STUB_SIZE: usize = 32;
/// The size of the data that a stub reads, and a good alignment for it.
pub const CELL_SIZE: usize = 32;
/// A stub takes its caller for a neighbor if that is within this many bits of the code's end.
pub const CODE_BITS: u32 = 29;

/// Makes the instruction refer to `target` itself, with no slot in between.
#[must_use]
pub fn direct(bytes: &mut [u8], base: usize, relocation: &Relocation, target: usize) -> bool {
    if !write_distance(bytes, base, relocation, target) {
        return false;
    }
    let field = relocation.offset as usize;
    match relocation.kind {
        RelocationKind::Near | RelocationKind::Body => {}
        // `addr32 call`: the prefix keeps the length, and so the return address.
        RelocationKind::Call => bytes[field - 2..field].copy_from_slice(&[0x67, 0xe8]),
        // `lea` in place of `mov`.
        RelocationKind::LoadAddress => bytes[field - 2] = 0x8d,
    }
    true
}

/// Makes a `Call` or a `LoadAddress` that is not yet patched read the pointer at `slot`.
#[must_use]
pub fn through_slot(bytes: &mut [u8], base: usize, relocation: &Relocation, slot: usize) -> bool {
    debug_assert_ne!(relocation.kind, RelocationKind::Near);
    write_distance(bytes, base, relocation, slot)
}

/// Completes a `Body`. All code lies within 4 GiB, so the low halves tell bodies apart.
#[must_use]
pub fn body(
    bytes: &mut [u8],
    base: usize,
    relocation: &Relocation,
    cell: usize,
    own: usize,
) -> bool {
    bytes[relocation.offset as usize + 4..][..4].copy_from_slice(&(own as u32).to_le_bytes());
    write_distance(bytes, base, relocation, cell + size_of::<usize>())
}

/// The slot that a `Call` reads, unless it has been made direct.
pub fn slot_of(bytes: &[u8], base: usize, call: &Relocation) -> Option<usize> {
    let field = call.offset as usize;
    let &[0xff, 0x15, a, b, c, d] = bytes.get(field - 2..field + 4)? else { return None };
    Some((base + field + 4).wrapping_add_signed(i32::from_le_bytes([a, b, c, d]) as isize))
}

/// The code at a function's address, when its body can be replaced.
///
/// A `cell` is four pointers: the slot for direct calls, the body, the end of all code, and a
/// pointer to a pointer to the *gate*. A call from that code goes on to the body. Any other goes to
/// the gate, with the fourth pointer in `r10`. Both find the cell in `r11`.
pub fn stub(address: usize, cell: usize) -> Option<[u8; STUB_SIZE]> {
    let [a, b, c, d] = distance(address + 7, cell)?.to_le_bytes();
    #[rustfmt::skip]
    let code = [
        0x4c, 0x8d, 0x1d, a, b, c, d,      // lea r11, [cell]
        0x4d, 0x8b, 0x53, 16,              // mov r10, [r11 + 16]
        0x4c, 0x2b, 0x14, 0x24,            // sub r10, [rsp]
        0x49, 0xc1, 0xea, CODE_BITS as u8, // shr r10, CODE_BITS
        0x75, 4,                           // jnz over the next
        0x41, 0xff, 0x63, 8,               // jmp [r11 + 8]
        0x4d, 0x8b, 0x53, 24,              // mov r10, [r11 + 24]
        0x41, 0xff, 0x22,                  // jmp [r10]
    ];
    Some(code)
}

fn write_distance(bytes: &mut [u8], base: usize, relocation: &Relocation, to: usize) -> bool {
    let field = relocation.offset as usize;
    let to = to.wrapping_add_signed(relocation.addend as isize);
    let Some(distance) = distance(base + field, to) else { return false };
    bytes[field..field + 4].copy_from_slice(&distance.to_le_bytes());
    true
}

fn distance(from: usize, to: usize) -> Option<i32> {
    i32::try_from(to.wrapping_sub(from) as isize).ok()
}
