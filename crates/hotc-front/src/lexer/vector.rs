//! Classifies sixteen bytes at a time. The padding after a text keeps every read in bounds.

/// The `N` bytes at `offset`.
#[inline(always)]
pub fn window<const N: usize>(text: &[u8], offset: usize) -> &[u8; N] {
    // Offsets fit 32 bits. Saying so spares a check for overflow.
    let offset = offset as u32 as usize;
    text[offset..offset + N].first_chunk().expect("the slice has this length")
}

/// How many of the bytes are ASCII letters, digits and underscores, from the start.
#[inline(always)]
pub fn word_len(bytes: &[u8; 16]) -> usize {
    let lanes = Lanes::load(bytes);
    let letters = lanes.or(Lanes::splat(0x20)).within(b'a', b'z');
    letters.or(lanes.within(b'0', b'9')).or(lanes.equal(b'_')).leading_matches()
}

/// [`word_len`] with no limit.
#[inline(always)]
pub fn long_word_len(text: &[u8]) -> usize {
    let mut len = 0;
    loop {
        match word_len(window(text, len)) {
            16 => len += 16,
            rest => return len + rest,
        }
    }
}

/// How many of the bytes are spaces and tabs, from the start.
#[inline(always)]
pub fn indent_len(bytes: &[u8; 16]) -> usize {
    let lanes = Lanes::load(bytes);
    lanes.equal(b' ').or(lanes.equal(b'\t')).leading_matches()
}

/// The offset of the first of `needles` from `offset` on. One must come before the padding ends.
#[inline(always)]
pub fn find<const N: usize>(text: &[u8], mut offset: usize, needles: [u8; N]) -> usize {
    loop {
        let lanes = Lanes::load(window(text, offset));
        let hits = needles.iter().fold(Lanes::splat(0), |hits, &byte| hits.or(lanes.equal(byte)));
        match hits.bits() {
            0 => offset += 16,
            bits => return offset + bits.trailing_zeros() as usize,
        }
    }
}

impl Lanes {
    #[inline(always)]
    fn leading_matches(self) -> usize {
        self.bits().trailing_ones() as usize
    }
}

cfg_select! {
    all(target_arch = "x86_64", target_feature = "sse2") => {
        use std::arch::x86_64::*;

        #[derive(Clone, Copy)]
        struct Lanes(__m128i);

        impl Lanes {
            #[inline(always)]
            fn load(bytes: &[u8; 16]) -> Self {
                // SAFETY: the array has the sixteen bytes that the load reads.
                Self(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) })
            }

            #[inline(always)]
            fn splat(byte: u8) -> Self {
                Self::load(&[byte; 16])
            }

            #[inline(always)]
            fn or(self, other: Self) -> Self {
                // SAFETY: this branch is compiled only where SSE2 is enabled.
                Self(unsafe { _mm_or_si128(self.0, other.0) })
            }

            #[inline(always)]
            fn equal(self, byte: u8) -> Self {
                // SAFETY: this branch is compiled only where SSE2 is enabled.
                Self(unsafe { _mm_cmpeq_epi8(self.0, Self::splat(byte).0) })
            }

            /// Moves the range to the top of the signed bytes, where one comparison finds it.
            #[inline(always)]
            fn within(self, low: u8, high: u8) -> Self {
                let (shift, below) = (Self::splat(127 - high), Self::splat(126 - (high - low)));
                // SAFETY: this branch is compiled only where SSE2 is enabled.
                Self(unsafe { _mm_cmpgt_epi8(_mm_add_epi8(self.0, shift.0), below.0) })
            }

            #[inline(always)]
            fn bits(self) -> u32 {
                // SAFETY: this branch is compiled only where SSE2 is enabled.
                u32::from(unsafe { _mm_movemask_epi8(self.0) } as u16)
            }
        }
    }
    _ => {
        #[derive(Clone, Copy)]
        struct Lanes([u8; 16]);

        impl Lanes {
            fn load(bytes: &[u8; 16]) -> Self {
                Self(*bytes)
            }

            fn splat(byte: u8) -> Self {
                Self([byte; 16])
            }

            fn or(self, other: Self) -> Self {
                Self(std::array::from_fn(|lane| self.0[lane] | other.0[lane]))
            }

            fn equal(self, byte: u8) -> Self {
                self.within(byte, byte)
            }

            fn within(self, low: u8, high: u8) -> Self {
                Self(self.0.map(|byte| u8::from((low..=high).contains(&byte))))
            }

            fn bits(self) -> u32 {
                self.0.iter().rev().fold(0, |bits, &lane| bits << 1 | u32::from(lane))
            }
        }
    }
}
