//! Describes an aggregate to the calling conventions.

use hotc_ir::{Shape, Type};
use smallvec::SmallVec;

use super::{Length, Record, TypeId, TypeKind, Types};

/// The scalars in an object with their offsets, or `None` if it must travel in memory.
pub(super) type Scalars = Option<SmallVec<(u32, Type), 4>>;

/// Marks the offset of an array of length zero, beside the type that its element starts with. gcc
/// lets that count for the word that the array is in the middle of, and otherwise not at all.
const EMPTY_ARRAY: u32 = 1 << 31;

fn without_empty_arrays(scalars: SmallVec<(u32, Type), 4>) -> Scalars {
    let mut settled = SmallVec::new();
    for (offset, ty) in scalars {
        match offset.checked_sub(EMPTY_ARRAY) {
            None => settled.push((offset, ty)),
            Some(offset) if offset % 8 == 0 => {}
            Some(offset) if offset % ty.size() != 0 => return None,
            Some(offset) => settled.extend(ty.is_integer().then_some((offset - 1, Type::U8))),
        }
    }
    Some(settled)
}

impl Types {
    /// The caller has checked that the size fits 32 bits.
    pub(crate) fn shape(&self, ty: TypeId, passes_wide_vectors: bool) -> Shape {
        let size = self[ty].size as u32;
        let scalars = if size <= Shape::MAX_DESCRIBED {
            self.scalars(ty).and_then(without_empty_arrays)
        } else {
            None
        };
        let is_passable = |&(_, ty): &(u32, Type)| passes_wide_vectors || ty.size() <= 16;
        Shape {
            size,
            align: self.align_of(ty.plain()),
            scalars: scalars.filter(|scalars| scalars.iter().all(is_passable)),
            is_complex: self[ty].is_complex(),
        }
    }

    fn scalars(&self, ty: TypeId) -> Scalars {
        let info = &self[ty];
        let one = |ty| Some(SmallVec::from([(0, ty)]));
        match info.kind {
            TypeKind::Record(id) => {
                let record = &self.records[id];
                record.scalars.get_or_init(|| self.scalars_of_record(record)).clone()
            }
            TypeKind::Array { element, length: Length::Fixed(_) } | TypeKind::Complex(element) => {
                self.repeated(element, info.size)
            }
            TypeKind::Array { .. } => Some(SmallVec::new()),
            TypeKind::BitInt { bits: 65.., .. } => self.repeated(TypeId::LONG, info.size),
            // gcc has no vector register format for a lone float, so those go in memory.
            TypeKind::Vector { lane, count: 1 } if self[lane].is_float() => None,
            TypeKind::Vector { lane, .. } => match info.size {
                8 => one(Type::F64),
                16 if self[lane].size <= 8 || self[lane].is_integer() => one(Type::I8x16),
                32 if self[lane].size <= 8 => one(Type::I8x32),
                ..8 => one(Type::integer(info.size)?),
                _ => None,
            },
            _ => one(info.machine?),
        }
    }

    fn repeated(&self, element: TypeId, size: u64) -> Scalars {
        if size == 0 {
            let is_described = self[element].size <= Shape::MAX_DESCRIBED.into();
            let inner = is_described.then(|| self.scalars(element)).flatten().into_iter().flatten();
            return Some(inner.take(1).map(|(_, ty)| (EMPTY_ARRAY, ty)).collect());
        }
        let (mut inner, stride) = (self.scalars(element)?, self[element].size as u32);
        // gcc looks only at the first element, so those that packing leaves unaligned do no harm.
        if inner.iter().any(|&(_, ty)| stride % ty.size() != 0) {
            inner.extend((stride..size as u32).map(|at| (at, Type::U8)));
            return Some(inner);
        }
        let starts = (0..size as u32).step_by(stride as usize);
        Some(starts.flat_map(|start| inner.iter().map(move |&(at, ty)| (start + at, ty))).collect())
    }

    fn scalars_of_record(&self, record: &Record) -> Scalars {
        let mut all = SmallVec::<(u32, Type), 4>::new();
        for field in &record.fields {
            let inner = match field.bits {
                // In a union, gcc counts even a bit-field of width zero as an integer.
                Some(bits) if bits.width == 0 => {
                    let counts = record.is_union && self[record.ty].size > 0;
                    counts.then_some((0, Type::U8)).into_iter().collect()
                }
                Some(bits) => (0..bits.byte_count()).map(|at| (at, Type::U8)).collect(),
                None => self.scalars(field.ty)?,
            };
            for (at, ty) in inner {
                let scalar = (field.offset as u32 + at, ty);
                if !all.contains(&scalar) {
                    all.push(scalar);
                }
            }
        }
        Some(all)
    }
}
