//! What a linker does to instructions, so that it need not know their encodings.
//!
//! `bytes` is a copy of [`Code::bytes`](crate::Code::bytes) that will run at the address `base`.
//! Each function returns false, and changes nothing, if the distance does not fit in 32 bits.

use crate::{Relocation, RelocationKind};

/// The size of what [`stub`] writes, and a good alignment for it.
pub const STUB_SIZE: usize = 8;

/// Makes the instruction refer to `target` itself, with no slot in between.
#[must_use]
pub fn direct(bytes: &mut [u8], base: usize, relocation: &Relocation, target: usize) -> bool {
    if !write_distance(bytes, base, relocation, target) {
        return false;
    }
    let field = relocation.offset as usize;
    match relocation.kind {
        RelocationKind::Near => {}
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

/// Code that, placed at `address`, jumps to wherever the pointer at `slot` points.
pub fn stub(address: usize, slot: usize) -> Option<[u8; STUB_SIZE]> {
    let [a, b, c, d] = distance(address + 6, slot)?.to_le_bytes();
    Some([0xff, 0x25, a, b, c, d, 0xcc, 0xcc])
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
