//! Imploding, the compression of PKZIP 1 (APPNOTE 5.3): copies from a small window, coded with Shannon-Fano trees.

use std::io::{self, Read};

use sieva_core::{Error, Result};

use super::{Packed, read_array};

const WINDOW: usize = 8 << 10;

struct Bits<'a> {
    input: Packed<'a>,
    held: u32,
    count: u32,
}

impl Bits<'_> {
    fn take(&mut self, count: u32) -> Result<usize> {
        if self.count < count {
            let [byte] = read_array(&mut self.input)?;
            (self.held, self.count) = (self.held | u32::from(byte) << self.count, self.count + 8);
        }
        let value = self.held & ((1 << count) - 1);
        (self.held, self.count) = (self.held >> count, self.count - count);
        Ok(value as usize)
    }
}

/// A canonical code whose bits are inverted.
struct Tree {
    /// How many codes there are of each length from 1 to 16.
    counts: [usize; 16],
    symbols: Vec<usize>,
}

impl Tree {
    fn read(bits: &mut Bits<'_>, size: usize) -> Result<Self> {
        let (mut lengths, mut counts) = (Vec::new(), [0; 16]);
        for _ in 0..=bits.take(8)? {
            let (length, repeats) = (bits.take(4)?, bits.take(4)? + 1);
            lengths.extend(std::iter::repeat_n(length, repeats));
            counts[length] += repeats;
        }
        let mut symbols: Vec<_> = (0..lengths.len()).collect();
        symbols.sort_by_key(|&symbol| lengths[symbol]);
        if symbols.len() == size { Ok(Self { counts, symbols }) } else { Err(corrupt()) }
    }

    fn decode(&self, bits: &mut Bits<'_>) -> Result<usize> {
        let (mut rank, mut shorter) = (0, 0);
        for count in self.counts {
            rank = rank * 2 + (bits.take(1)? ^ 1);
            if rank < count {
                return Ok(self.symbols[shorter + rank]);
            }
            (rank, shorter) = (rank - count, shorter + count);
        }
        Err(corrupt())
    }
}

pub struct Decoder<'a> {
    bits: Bits<'a>,
    literals: Option<Tree>,
    lengths: Tree,
    distances: Tree,
    low_distance_bits: u32,
    window: Vec<u8>,
    position: usize,
    /// The distance and the remaining length of the copy in progress.
    copy: (usize, usize),
}

impl<'a> Decoder<'a> {
    /// The stream has no end mark, so the caller must stop at the member's size.
    pub fn new(input: Packed<'a>, flags: u16) -> Result<Self> {
        let mut bits = Bits { input, held: 0, count: 0 };
        let literals = (flags & 4 != 0).then(|| Tree::read(&mut bits, 256)).transpose()?;
        let (lengths, distances) = (Tree::read(&mut bits, 64)?, Tree::read(&mut bits, 64)?);
        let low_distance_bits = if flags & 2 != 0 { 7 } else { 6 };
        Ok(Self {
            bits,
            literals,
            lengths,
            distances,
            low_distance_bits,
            window: vec![0; WINDOW],
            position: 0,
            copy: (0, 0),
        })
    }

    fn next_byte(&mut self) -> Result<u8> {
        let bits = &mut self.bits;
        if self.copy.1 == 0 {
            if bits.take(1)? == 1 {
                return Ok(match &self.literals {
                    Some(tree) => tree.decode(bits)?,
                    None => bits.take(8)?,
                } as u8);
            }
            let distance = bits.take(self.low_distance_bits)? | self.distances.decode(bits)? << self.low_distance_bits;
            let length = match self.lengths.decode(bits)? {
                63 => 63 + bits.take(8)?,
                short => short,
            };
            self.copy = (distance + 1, length + 2 + usize::from(self.literals.is_some()));
        }
        self.copy.1 -= 1;
        Ok(self.window[(self.position + WINDOW - self.copy.0) % WINDOW])
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        for slot in output.iter_mut() {
            *slot = self.next_byte()?;
            self.window[self.position] = *slot;
            self.position = (self.position + 1) % WINDOW;
        }
        Ok(output.len())
    }
}

fn corrupt() -> Error {
    Error::damaged("the compressed data is corrupt")
}

#[test]
fn a_literal_and_a_copy() {
    // Two trees of 64 codes of 6 bits; the literal `a`; a copy from 1 back of 2 bytes.
    let tree = [3, 0xF5, 0xF5, 0xF5, 0xF5];
    let stream = [&tree[..], &tree, &[b'a' << 1 | 1, 0, 0xFF, 0x0F]].concat();
    assert_eq!(&read_array::<3>(Decoder::new(Box::new(&stream[..]), 0).unwrap()).unwrap(), b"aaa");
}
