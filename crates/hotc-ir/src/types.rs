//! The machine-level types of values and memory accesses.

/// A scalar or vector type. Pointers are `I64`.
///
/// The four narrow integer types describe memory, arguments and conversions only. Their values
/// are `I32`s, extended as the type's name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    I128,
    F32,
    F64,
    /// The x87's extended format. It has 10 significant bytes, and takes 16 in a frame.
    F80,
    F128,
    I8x16,
    I16x8,
    I32x4,
    I64x2,
    F32x4,
    F64x2,
    I8x32,
    I16x16,
    I32x8,
    I64x4,
    F32x8,
    F64x4,
}

impl Type {
    /// The size in bytes, which is also the natural alignment.
    #[inline]
    pub const fn size(self) -> u32 {
        use Type::*;
        match self {
            I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | F32 => 4,
            I64 | F64 => 8,
            I128 | F80 | F128 | I8x16 | I16x8 | I32x4 | I64x2 | F32x4 | F64x2 => 16,
            I8x32 | I16x16 | I32x8 | I64x4 | F32x8 | F64x4 => 32,
        }
    }

    #[inline]
    pub const fn is_narrow(self) -> bool {
        (self as u8) < Type::I32 as u8
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        self as u8 <= Type::I128 as u8
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        !self.is_integer() && !self.is_vector()
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self as u8 >= Type::I8x16 as u8
    }

    /// The type of the value that holds this type: `I32` for the narrow ones.
    #[inline]
    pub const fn widened(self) -> Type {
        if self.is_narrow() { Type::I32 } else { self }
    }

    /// The type of one lane of a vector. A scalar is its own lane.
    pub const fn lane(self) -> Type {
        use Type::*;
        match self {
            I8x16 | I8x32 => I8,
            I16x8 | I16x16 => I16,
            I32x4 | I32x8 => I32,
            I64x2 | I64x4 => I64,
            F32x4 | F32x8 => F32,
            F64x2 | F64x4 => F64,
            scalar => scalar,
        }
    }

    /// The vector of `size` bytes with such lanes, if there is one.
    pub fn vector(lane: Type, size: u64) -> Option<Type> {
        use Type::*;
        let (short, long) = match lane {
            I8 | U8 => (I8x16, I8x32),
            I16 | U16 => (I16x8, I16x16),
            I32 => (I32x4, I32x8),
            I64 => (I64x2, I64x4),
            F32 => (F32x4, F32x8),
            F64 => (F64x2, F64x4),
            _ => return None,
        };
        [short, long].into_iter().find(|vector| u64::from(vector.size()) == size)
    }

    /// The integer type of `size` bytes, zero-extended if it is narrow.
    pub const fn integer(size: u64) -> Option<Type> {
        Some(match size {
            1 => Type::U8,
            2 => Type::U16,
            4 => Type::I32,
            8 => Type::I64,
            16 => Type::I128,
            _ => return None,
        })
    }
}
