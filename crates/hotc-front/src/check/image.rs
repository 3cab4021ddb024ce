//! Writes constant values into the contents of a static object.

use hotc_ir::{DataRelocation, Pointee};

use super::Checker;
use super::evaluate::Value;
use crate::objects::Image;
use crate::tree::{Expr, ExprId, ExprKind, Part};
use crate::types::BitRange;

impl Image {
    /// How far into an object an initializer may reach.
    pub const MAX_SIZE: u64 = 1 << 30;

    pub fn zero(&mut self, offset: u64, size: u64) {
        let end = offset.saturating_add(size).min(self.bytes.len() as u64);
        if offset < end {
            self.bytes[offset as usize..end as usize].fill(0);
            self.relocations.extract_if(offset..end, |_, _| true).for_each(drop);
        }
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) {
        if offset >= self.bytes.len() as u64 && bytes.iter().all(|&byte| byte == 0) {
            return;
        }
        self.zero(offset, bytes.len() as u64);
        self.cover(offset, bytes.len() as u64).copy_from_slice(bytes);
    }

    fn write_bits(&mut self, offset: u64, bits: BitRange, value: i128) {
        let bytes = self.cover(offset, bits.byte_count().into());
        for bit in 0..bits.width {
            let place = usize::from(bits.start + bit);
            let byte = &mut bytes[place / 8];
            *byte = *byte & !(1 << (place % 8)) | ((value >> bit) as u8 & 1) << (place % 8);
        }
    }

    fn relocate(&mut self, offset: u64, pointee: Pointee, addend: i64) {
        let size = if let Pointee::Distance { size, .. } = pointee { size.into() } else { 8 };
        self.zero(offset, size);
        self.cover(offset, size);
        self.relocations.insert(offset, DataRelocation { offset: offset as u32, pointee, addend });
    }

    fn cover(&mut self, offset: u64, size: u64) -> &mut [u8] {
        let range = offset as usize..(offset + size) as usize;
        if self.bytes.len() < range.end {
            self.bytes.resize(range.end, 0);
        }
        &mut self.bytes[range]
    }
}

impl Checker<'_> {
    /// Writes a value, which has the type of the object at `offset`. Fails if it is not constant.
    pub(super) fn write_constant(
        &mut self,
        image: &mut Image,
        offset: u64,
        bits: Option<BitRange>,
        value: ExprId,
    ) -> Option<()> {
        let Expr { kind, ty, .. } = self.expr(value);
        let info = &self.types[ty];
        let (size, is_scalar) = (info.size, info.is_real() || info.is_pointer());
        let stack = self.stack;
        match kind {
            ExprKind::Error => {}
            ExprKind::Reinterpret(inner) => {
                return stack.with_room(|| self.write_constant(image, offset, bits, inner));
            }
            _ if is_scalar => match (self.evaluate(value)?, bits) {
                (Value::Bits(value), None) => {
                    image.write(offset, &value.to_le_bytes()[..size as usize])
                }
                (Value::Bits(value), Some(bits)) => image.write_bits(offset, bits, value),
                (Value::Linked(Pointee::Distance { to, from, .. }, addend), None) => {
                    image.relocate(
                        offset,
                        Pointee::Distance { to, from, size: size as u8 },
                        addend,
                    );
                }
                (Value::Linked(pointee, addend), None) => image.relocate(offset, pointee, addend),
                (Value::Linked(..), Some(_)) => return None,
            },
            ExprKind::Convert(inner) => return self.write_constant(image, offset, bits, inner),
            ExprKind::String(bytes) => {
                image.write(offset, &bytes.of(&self.tree.string_bytes)[..size as usize]);
            }
            ExprKind::Compose(parts) => {
                for (position, index) in parts.range().enumerate() {
                    let part_offset = offset + position as u64 * (size / u64::from(parts.len));
                    self.write_constant(image, part_offset, None, self.tree.expr_lists[index])?;
                }
            }
            ExprKind::CompoundLiteral { parts, .. } => {
                image.zero(offset, size);
                for index in parts.range() {
                    if let Part::Value { offset: inner, bits, value } = self.tree.parts[index] {
                        stack.with_room(|| {
                            self.write_constant(image, offset + inner, bits, value)
                        })?;
                    }
                }
            }
            _ => return self.copy_constant(image, offset, value, size),
        }
        Some(())
    }

    fn copy_constant(
        &mut self,
        image: &mut Image,
        offset: u64,
        source: ExprId,
        size: u64,
    ) -> Option<()> {
        let (data, start) = self.constant_data(source, size)?;
        let module = &self.objects.module;
        let bytes = data.bytes.of(&module.bytes).get(start as usize..).unwrap_or_default();
        image.zero(offset, size);
        image.write(offset, &bytes[..bytes.len().min(size as usize)]);
        for relocation in data.relocations.of(&module.relocations) {
            if let Some(inner) =
                u64::from(relocation.offset).checked_sub(start).filter(|&inner| inner < size)
            {
                image.relocate(offset + inner, relocation.pointee, relocation.addend);
            }
        }
        Some(())
    }
}
