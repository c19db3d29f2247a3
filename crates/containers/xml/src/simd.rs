//! Sixteen bytes compared at once, for this scanner and that of HTML. Bit `n` of a mask stands for byte `n`.
//!
//! Every x86-64 and 64-bit ARM processor has such vectors, so these inline with no run-time dispatch. Tags are too short
//! for wider ones to pay.

use wide::u8x16;

/// The bytes in a [`Block`].
pub const WIDTH: usize = 16;

/// Some adjacent bytes.
#[derive(Clone, Copy)]
pub struct Block(u8x16);

impl Block {
    /// These bytes.
    #[inline(always)]
    pub fn new(bytes: &[u8; WIDTH]) -> Self {
        Self(u8x16::from_array(*bytes))
    }

    /// The bytes from `offset`, which must all exist.
    #[inline(always)]
    pub fn at(bytes: &[u8], offset: usize) -> Self {
        Self::new(bytes[offset..offset + WIDTH].try_into().expect("a slice of this length"))
    }

    /// Where the two are the same.
    #[inline(always)]
    pub fn same_as(self, other: Self) -> u32 {
        self.0.simd_eq(other.0).to_bitmask()
    }

    /// Where `byte` is.
    #[inline(always)]
    pub fn equal(self, byte: u8) -> u32 {
        self.same_as(Self(u8x16::splat(byte)))
    }

    /// Where the bytes are no greater than `byte`.
    #[inline(always)]
    pub fn at_most(self, byte: u8) -> u32 {
        self.same_as(Self(self.0.min(u8x16::splat(byte))))
    }

    /// With ASCII letters in lower case. Some other bytes change too.
    #[inline(always)]
    pub fn folded(self) -> Self {
        Self(self.0 | u8x16::splat(0x20))
    }
}

/// The bits below the lowest set bit of `mask`: all of them if it has none.
#[inline(always)]
pub fn before_first(mask: u32) -> u32 {
    mask.wrapping_sub(1) & !mask
}

/// The first `byte` from `at` on, which is not NUL. It beats `memchr` where that is seldom far.
#[inline(always)]
pub fn find_near(bytes: &[u8], mut at: usize, byte: u8) -> Option<usize> {
    let mut spare = [0; WIDTH];
    while at < bytes.len() {
        match Block::new(padded(bytes, at, &mut spare)).equal(byte) {
            0 => at += WIDTH,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    None
}

/// The `N` bytes from `offset`, with zeros for those past the end.
#[inline(always)]
pub fn padded<'a, const N: usize>(bytes: &'a [u8], offset: usize, spare: &'a mut [u8; N]) -> &'a [u8; N] {
    #[cold]
    fn pad<'a, const N: usize>(rest: &[u8], spare: &'a mut [u8; N]) -> &'a [u8; N] {
        *spare = [0; N];
        spare[..rest.len()].copy_from_slice(rest);
        spare
    }
    let rest = &bytes[offset..];
    match rest.first_chunk() {
        Some(whole) => whole,
        None => pad(rest, spare),
    }
}
