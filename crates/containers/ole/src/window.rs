//! Lending small pieces of a source that may not be in memory.

use sieva_core::{ReadAt, Result, Source};

const FIRST_READ: usize = 4 << 10;
const LARGEST_READ: usize = 64 << 10;

/// Lends ranges of a source: straight from its slice if it has one, and otherwise from a buffer that reads further
/// ahead the longer reading stays sequential.
pub struct Window<'a> {
    source: Source<'a>,
    buffer: Vec<u8>,
    start: u64,
    ahead: usize,
}

impl<'a> Window<'a> {
    /// A window on `source`. It allocates nothing until it must.
    pub fn new(source: Source<'a>) -> Self {
        Self { source, buffer: Vec::new(), start: 0, ahead: FIRST_READ }
    }

    /// The source.
    pub fn source(&self) -> Source<'a> {
        self.source
    }

    /// Up to `len` bytes from `offset`, cut to what exists. The caller bounds `len`.
    #[inline]
    pub fn get(&mut self, offset: u64, len: usize) -> Result<&[u8]> {
        let range = self.source.range(offset, len as u64);
        if let Some(bytes) = range.as_slice() {
            return Ok(bytes);
        }
        let len = range.len() as usize;
        if offset < self.start || (offset - self.start).saturating_add(len as u64) > self.buffer.len() as u64 {
            self.fill(offset, len)?;
        }
        let from = &self.buffer[(offset - self.start) as usize..];
        Ok(&from[..len.min(from.len())])
    }

    #[inline(never)]
    fn fill(&mut self, offset: u64, len: usize) -> Result<()> {
        let sequential = offset.checked_sub(self.start).is_some_and(|step| step <= self.buffer.len() as u64);
        self.ahead = if sequential { (self.ahead * 2).min(LARGEST_READ) } else { FIRST_READ };
        let range = self.source.range(offset, len.max(self.ahead) as u64);
        self.buffer.resize(range.len() as usize, 0);
        self.start = offset;
        let filled = range.read_at(0, &mut self.buffer);
        self.buffer.truncate(*filled.as_ref().unwrap_or(&0));
        Ok(filled.map(drop)?)
    }
}
