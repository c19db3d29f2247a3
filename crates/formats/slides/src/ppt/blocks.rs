//! Few large reads in place of many small ones, for a file that is not in memory.

use std::cell::RefCell;
use std::io;

use sieva_core::{ReadAt, Source};

const BLOCK: usize = 16 << 10;
/// Slides, notes and the outlines of each lie in different places, and each place is read in order.
const KEPT: usize = 8;

/// Keeps the blocks of a source that were last read from.
pub(super) struct Blocks<'a> {
    source: Source<'a>,
    /// Where each starts, and its bytes. The latest comes first.
    kept: RefCell<[(u64, Vec<u8>); KEPT]>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        Self { source, kept: RefCell::default() }
    }

    /// The same bytes as the source.
    pub(super) fn source(&self) -> Source<'_> {
        self.source.as_slice().map_or(Source::new(self, self.source.len()), Source::from)
    }
}

impl ReadAt for Blocks<'_> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.len() >= BLOCK {
            return self.source.read_at(offset, buffer);
        }
        let mut kept = self.kept.borrow_mut();
        let found = kept.iter().position(|(start, bytes)| offset.wrapping_sub(*start) < bytes.len() as u64);
        kept[..=found.unwrap_or(KEPT - 1)].rotate_right(1);
        let (start, bytes) = &mut kept[0];
        if found.is_none() {
            bytes.resize(BLOCK, 0);
            let read = self.source.read_at(offset, bytes);
            bytes.truncate(*read.as_ref().unwrap_or(&0));
            *start = offset;
            read?;
        }
        Source::from(&bytes[..]).read_at(offset - *start, buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_bytes_of_the_source_in_any_order() {
        let bytes: Vec<u8> = (0..20 * BLOCK).map(|at| (at % 251) as u8).collect();
        let slice = Source::from(&bytes[..]);
        let blocks = Blocks::new(Source::new(&slice, slice.len()));
        for step in 0..2000 {
            let (offset, length) = (step * step * 37 % (slice.len() + 9), step as usize * 11);
            assert!(blocks.source().bytes(offset, length).unwrap() == slice.bytes(offset, length).unwrap());
        }
    }
}
