//! The records of a part: [MS-XLSB] 2.1.4.

use std::io::Read;

use sieva_bytes::Cursor;
use sieva_core::{Error, Result};
use sieva_opc::Package;

pub(super) struct Records<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The unread part of the buffer.
    start: usize,
    end: usize,
}

impl<'a> Records<'a> {
    const SPARE: u64 = 512;
    const USUAL_BUFFER: usize = 128 << 10;
    const MAX_RECORD: usize = 16 << 20;

    pub(super) fn open(package: &'a Package<'_>, name: &str) -> Result<Self> {
        // A part that fits is inflated straight into the buffer.
        let size = package.size_of(name).saturating_add(Self::SPARE).min(Self::USUAL_BUFFER as u64);
        Ok(Self { input: package.read(name)?, buffer: vec![0; size as usize], start: 0, end: 0 })
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<(u16, Cursor<'_>)>> {
        loop {
            let mut unread = &self.buffer[self.start..self.end];
            if let (Some(kind), Some(len)) = (varint(&mut unread, 2), varint(&mut unread, 4))
                && len <= unread.len()
            {
                self.start = self.end - unread.len() + len;
                return Ok(Some((kind as u16, Cursor::new(&self.buffer[self.start - len..self.start]))));
            }
            if !self.refill()? {
                return Ok(None);
            }
        }
    }

    #[inline(never)]
    fn refill(&mut self) -> Result<bool> {
        let was_full = self.end == self.buffer.len();
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end >= Self::MAX_RECORD {
            return Err(Error::damaged("a record is impossibly long"));
        } else if was_full && (self.buffer.len() < Self::USUAL_BUFFER || self.end == self.buffer.len()) {
            self.buffer.resize(self.buffer.len() * 2, 0);
        }
        let count = self.input.read(&mut self.buffer[self.end..])?;
        self.end += count;
        if count == 0 && self.end > 0 { Err(Error::damaged("a record is cut short")) } else { Ok(count > 0) }
    }
}

/// Reads a number of up to `most` bytes, each with seven bits of it.
#[inline]
fn varint(bytes: &mut &[u8], most: usize) -> Option<usize> {
    let mut number = 0;
    for place in 0..most {
        let byte = *bytes.split_off_first()?;
        number |= usize::from(byte & 0x7F) << (7 * place);
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}
