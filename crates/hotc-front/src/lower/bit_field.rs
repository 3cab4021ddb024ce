//! Reads and writes bit-fields. Only the bytes that a field occupies are touched, since another
//! thread may be using its neighbours, and a packed struct may end there.

use hotc_ir::{Address, BinaryOp, Inst, Operand, Type};

use super::place::access_of;
use super::{Lowering, value_type};
use crate::types::{BitRange, TypeId};

/// One access of 1, 2, 4 or 8 bytes, and the part of a field that is in it.
struct Piece {
    ty: Type,
    byte: i32,
    /// Where the part starts in the piece, and in the field's value.
    start: u32,
    start_in_value: u32,
    width: u32,
}

fn pieces(bits: BitRange) -> impl Iterator<Item = Piece> {
    let (first, end) = (u32::from(bits.start), u32::from(bits.start) + u32::from(bits.width));
    let mut byte = 0;
    std::iter::from_fn(move || {
        let size = 1 << (bits.byte_count() - byte).checked_ilog2()?.min(3);
        let (low, high) = (first.max(byte * 8), end.min((byte + size) * 8));
        let ty = Type::integer(size.into())?;
        let piece = Piece {
            ty,
            byte: byte as i32,
            start: low - byte * 8,
            start_in_value: low - first,
            width: high - low,
        };
        byte += size;
        Some(piece)
    })
}

impl Lowering<'_> {
    pub fn load_bits(&mut self, address: Address, bits: BitRange, ty: TypeId) -> Operand {
        let result_type = value_type(&self.types[ty]);
        let mut result = None;
        for piece in pieces(bits) {
            let (unit, address) =
                (piece.ty.widened(), Address { offset: address.offset + piece.byte, ..address });
            let loaded = self.ir.push(Inst::Load { ty: piece.ty, access: access_of(ty), address });
            let mut part = self.shift(BinaryOp::UnsignedShiftRight, unit, loaded, piece.start);
            if piece.start + piece.width < piece.ty.size() * 8 {
                part = self.wrap_bits(part, unit, piece.width, false);
            }
            part = self.resize(part, unit, result_type, false);
            part = self.shift(BinaryOp::ShiftLeft, result_type, part, piece.start_in_value);
            result = Some(
                result.map_or(part, |lower| self.ir.binary(BinaryOp::Or, result_type, lower, part)),
            );
        }
        let result = result.unwrap_or(Operand::ZERO);
        if bits.is_signed {
            self.wrap_bits(result, result_type, bits.width.into(), true)
        } else {
            result
        }
    }

    /// Returns what the field holds afterwards.
    pub fn store_bits(
        &mut self,
        address: Address,
        bits: BitRange,
        ty: TypeId,
        value: Operand,
    ) -> Operand {
        let (source_type, access) = (value_type(&self.types[ty]), access_of(ty));
        for piece in pieces(bits) {
            let (unit, address) =
                (piece.ty.widened(), Address { offset: address.offset + piece.byte, ..address });
            let mut part =
                self.shift(BinaryOp::UnsignedShiftRight, source_type, value, piece.start_in_value);
            part = self.resize(part, source_type, unit, false);
            if piece.width < piece.ty.size() * 8 {
                part = self.wrap_bits(part, unit, piece.width, false);
                part = self.shift(BinaryOp::ShiftLeft, unit, part, piece.start);
                let others = self.ir.constant(unit, !(((1 << piece.width) - 1) << piece.start));
                let old = self.ir.push(Inst::Load { ty: piece.ty, access, address });
                let kept = self.ir.binary(BinaryOp::And, unit, old, others);
                part = self.ir.binary(BinaryOp::Or, unit, kept, part);
            }
            self.ir.push(Inst::Store { ty: piece.ty, access, address, value: part });
        }
        self.wrap_bits(value, source_type, bits.width.into(), bits.is_signed)
    }
}
