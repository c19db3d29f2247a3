//! The codes in which a drawing's objects store numbers and strings, at any bit: chapter 2 of the specification.

use sieva_core::{Error, Result};

#[derive(Clone, Copy, Default)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    pub(super) position: u64,
    end: u64,
}

fn cut_short() -> Error {
    Error::damaged("an object is damaged")
}

impl<'a> Bits<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, end: 8 * bytes.len() as u64 }
    }

    pub(super) fn remaining(&self) -> u64 {
        self.end - self.position
    }

    /// The bits from `start` up to `end`, counted from the first of all.
    fn between(&self, start: u64, end: u64) -> Result<Self> {
        if start > end || end > 8 * self.bytes.len() as u64 {
            return Err(cut_short());
        }
        Ok(Self { bytes: self.bytes, position: start, end })
    }

    /// From release 2007 on, strings stand apart. They end at the bit `end`, with their length and a flag after them.
    pub(super) fn strings_before(&self, end: u64) -> Result<Self> {
        const IS_LONGER: u64 = 0x8000;
        let before = |end: u64, count: u64| self.between(end.checked_sub(count).ok_or_else(cut_short)?, end);
        let mut last = before(end, 1)?;
        let mut end = last.position;
        if !last.flag()? {
            return Ok(Self::default());
        }
        let mut length = u64::from(before(end, 16)?.raw_short()?);
        end -= 16;
        if length & IS_LONGER != 0 {
            length = (length - IS_LONGER) | u64::from(before(end, 16)?.raw_short()?) << 15;
            end -= 16;
        }
        before(end, length)
    }

    pub(super) fn skip(&mut self, count: u64) -> Result<&mut Self> {
        if count > self.remaining() {
            return Err(cut_short());
        }
        self.position += count;
        Ok(self)
    }

    /// Up to eight bits.
    pub(super) fn bits(&mut self, count: u8) -> Result<u8> {
        let (at, used) = ((self.position / 8) as usize, self.position % 8);
        self.skip(count.into())?;
        let pair = u16::from_be_bytes([self.bytes[at], self.bytes.get(at + 1).copied().unwrap_or(0)]);
        Ok((pair << used >> (16 - count)) as u8)
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        Ok(self.bits(1)? == 1)
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        self.bits(8)
    }

    pub(super) fn bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        (0..count).map(|_| self.byte()).collect()
    }

    pub(super) fn raw_short(&mut self) -> Result<u16> {
        Ok(u16::from_le_bytes([self.byte()?, self.byte()?]))
    }

    pub(super) fn raw_long(&mut self) -> Result<u32> {
        Ok(u32::from(self.raw_short()?) | u32::from(self.raw_short()?) << 16)
    }

    /// A `BS`.
    pub(super) fn short(&mut self) -> Result<u16> {
        match self.bits(2)? {
            0 => self.raw_short(),
            1 => self.byte().map(u16::from),
            2 => Ok(0),
            _ => Ok(256),
        }
    }

    /// A `BL`.
    pub(super) fn long(&mut self) -> Result<u32> {
        match self.bits(2)? {
            0 => self.raw_long(),
            1 => self.byte().map(u32::from),
            2 => Ok(0),
            _ => Err(cut_short()),
        }
    }

    /// A `BLL`.
    pub(super) fn long_long(&mut self) -> Result<u64> {
        (0..self.bits(3)?).try_fold(0, |value, place| Ok(value | u64::from(self.byte()?) << (8 * place)))
    }

    /// Passes over this many of `BD`.
    pub(super) fn skip_doubles(&mut self, count: u32) -> Result<&mut Self> {
        for _ in 0..count {
            if self.bits(2)? == 0 {
                self.skip(64)?;
            }
        }
        Ok(self)
    }

    /// Passes over a `DD`, which patches some bytes of another number.
    pub(super) fn skip_patched_double(&mut self) -> Result<&mut Self> {
        let length = [0, 32, 48, 64][usize::from(self.bits(2)?)];
        self.skip(length)
    }

    /// Passes over an `H`.
    pub(super) fn skip_handle(&mut self) -> Result<&mut Self> {
        let length = self.byte()? & 0xF;
        self.skip(8 * u64::from(length))
    }
}
