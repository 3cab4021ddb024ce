//! How the bytes of a small slot divide into scalars. A set of bytes is a bit mask.

use hotc_ir::Type;

pub const MAX_SIZE: u32 = 64;

/// Some of a slot's bytes: at least one, and none past [`MAX_SIZE`].
#[derive(Clone, Copy)]
pub struct Bytes {
    pub offset: u32,
    pub size: u32,
}

impl Bytes {
    pub fn of(offset: u32, ty: Type) -> Self {
        Self { offset, size: ty.size() }
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.size) << self.offset
    }
}

/// Disjoint scalars, called pieces.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The type of the piece that starts at each of `starts`.
    types: [Type; MAX_SIZE as usize],
    starts: u64,
    pub covered: u64,
    /// The offsets at which some access starts or ends, so that no piece may span them.
    cuts: u64,
}

impl Layout {
    pub const EMPTY: Self =
        Self { types: [Type::U8; MAX_SIZE as usize], starts: 0, covered: 0, cuts: 0 };

    pub fn count(&self) -> u32 {
        self.starts.count_ones()
    }

    /// The position, among the pieces, of the one at `offset`.
    pub fn index_of(&self, offset: u32) -> usize {
        (self.starts & ((1 << offset) - 1)).count_ones() as usize
    }

    pub fn type_at(&self, offset: u32) -> Option<Type> {
        (self.starts >> offset & 1 != 0).then(|| self.types[offset as usize])
    }

    /// The offset and type of each piece that starts within `mask`.
    pub fn pieces(&self, mask: u64) -> impl Iterator<Item = (u32, Type)> {
        let mut rest = self.starts & mask;
        std::iter::from_fn(move || {
            let offset = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some((offset, self.types[offset as usize]))
        })
    }

    /// Notes an access to `bytes` as a whole. Returns false if it would take part of a piece.
    pub fn cut(&mut self, bytes: Bytes) -> bool {
        self.cuts |= 1 << bytes.offset | 1u64.unbounded_shl(bytes.offset + bytes.size);
        self.cuts & self.covered & !self.starts == 0
    }

    /// Makes sure that there is a piece for a `ty` at `offset`, or returns false.
    pub fn add(&mut self, offset: u32, ty: Type) -> bool {
        if let Some(known) = self.type_at(offset) {
            return is_reinterpretable(known, ty);
        }
        let mask = Bytes::of(offset, ty).mask();
        // An `F80` does not keep all of its 16 bytes.
        if ty == Type::F80 || mask & self.covered != 0 || mask & self.cuts & !(1 << offset) != 0 {
            return false;
        }
        self.types[offset as usize] = ty;
        self.starts |= 1 << offset;
        self.covered |= mask;
        true
    }

    /// Covers what is left of `mask` with integers, as large as they can be.
    pub fn fill(&mut self, mask: u64) {
        while mask & !self.covered != 0 {
            let offset = (mask & !self.covered).trailing_zeros();
            for ty in [Type::I64, Type::I32, Type::U16, Type::U8] {
                let fits =
                    offset.is_multiple_of(ty.size()) && Bytes::of(offset, ty).mask() & !mask == 0;
                if fits && self.add(offset, ty) {
                    break;
                }
            }
        }
    }
}

/// Whether at most one instruction turns the bits of an `a` into a `b`.
pub fn is_reinterpretable(a: Type, b: Type) -> bool {
    a == b || a.size() == b.size() && (a.size() <= 8 || a.is_vector() && b.is_vector())
}
