//! Sixteen bytes compared at once. Bit `n` of a mask stands for byte `n`.
//!
//! SSE2 is part of x86-64, so these inline into the scanner with no run-time dispatch. Tags are too short for wider
//! vectors to pay.

pub(crate) const WIDTH: usize = 16;

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use plain::Block;
#[cfg(target_arch = "x86_64")]
pub(crate) use sse2::Block;

impl Block {
    #[inline(always)]
    pub(crate) fn at(bytes: &[u8], offset: usize) -> Self {
        Self::new(bytes[offset..offset + WIDTH].try_into().expect("a slice of this length"))
    }
}

/// The bits below the lowest set bit of `mask`: all of them if it has none.
#[inline(always)]
pub(crate) fn before_first(mask: u32) -> u32 {
    mask.wrapping_sub(1) & !mask
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod sse2 {
    use std::arch::x86_64::*;

    #[derive(Clone, Copy)]
    pub(crate) struct Block(__m128i);

    impl Block {
        #[inline(always)]
        pub(crate) fn new(bytes: &[u8; super::WIDTH]) -> Self {
            // SAFETY: the array has the 16 bytes that the unaligned load reads.
            Self(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) })
        }

        #[inline(always)]
        pub(crate) fn same_as(self, other: Self) -> u32 {
            // SAFETY: every x86-64 processor has SSE2.
            unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(self.0, other.0)) as u32 }
        }

        #[inline(always)]
        pub(crate) fn equal(self, byte: u8) -> u32 {
            // SAFETY: every x86-64 processor has SSE2.
            self.same_as(Self(unsafe { _mm_set1_epi8(byte as i8) }))
        }

        #[inline(always)]
        pub(crate) fn at_most(self, byte: u8) -> u32 {
            // SAFETY: every x86-64 processor has SSE2.
            self.same_as(Self(unsafe { _mm_min_epu8(self.0, _mm_set1_epi8(byte as i8)) }))
        }
    }
}

#[cfg(any(test, not(target_arch = "x86_64")))]
mod plain {
    #[derive(Clone, Copy)]
    pub(crate) struct Block([u8; super::WIDTH]);

    impl Block {
        #[inline(always)]
        pub(crate) fn new(bytes: &[u8; super::WIDTH]) -> Self {
            Self(*bytes)
        }

        #[inline(always)]
        fn mask(test: impl Fn(usize) -> bool) -> u32 {
            (0..super::WIDTH).fold(0, |mask, at| mask | u32::from(test(at)) << at)
        }

        #[inline(always)]
        pub(crate) fn same_as(self, other: Self) -> u32 {
            Self::mask(|at| self.0[at] == other.0[at])
        }

        #[inline(always)]
        pub(crate) fn equal(self, byte: u8) -> u32 {
            Self::mask(|at| self.0[at] == byte)
        }

        #[inline(always)]
        pub(crate) fn at_most(self, byte: u8) -> u32 {
            Self::mask(|at| self.0[at] <= byte)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_and_plain_twins_agree() {
        let bytes = b"<a b='\xC3\xA9'/>\t\0\xFF x";
        let (vector, plain) = (Block::new(bytes), plain::Block::new(bytes));
        assert_eq!(vector.same_as(vector), plain.same_as(plain));
        for byte in 0..=255 {
            assert_eq!((vector.equal(byte), vector.at_most(byte)), (plain.equal(byte), plain.at_most(byte)));
        }
    }
}
