//! The chain of a TIFF file's directories (TIFF 6.0, section 2). The library reaches a page only through all before it,
//! and stops at the first that it cannot decode.

use std::collections::HashSet;
use std::io::{self, Read, Seek, SeekFrom};

use sieva_core::Source;

/// How a file writes the numbers of its directories.
#[derive(Clone, Copy)]
struct Layout {
    is_little_endian: bool,
    /// In bytes: an offset, a directory's count of entries, and an entry. BigTIFF has larger ones.
    offset: u64,
    count: u64,
    entry: u64,
}

impl Layout {
    fn of(file: Source<'_>) -> Option<Self> {
        let magic = file.array::<4>(0).ok()?;
        let is_little_endian = magic.starts_with(b"II");
        match &magic {
            b"II*\0" | b"MM\0*" => Some(Self { is_little_endian, offset: 4, count: 2, entry: 12 }),
            b"II+\0" | b"MM\0+" => Some(Self { is_little_endian, offset: 8, count: 8, entry: 20 }),
            _ => None,
        }
    }

    fn number(self, file: Source<'_>, at: u64, size: u64) -> Option<u64> {
        let bytes = file.skip(at).bytes(0, size as usize).ok().filter(|bytes| bytes.len() as u64 == size)?;
        let add = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        Some(if self.is_little_endian { bytes.iter().rfold(0, add) } else { bytes.iter().fold(0, add) })
    }

    /// The offset of the directory after the one at `at`.
    fn next(self, file: Source<'_>, at: u64) -> Option<u64> {
        let entries = self.number(file, at, self.count)?.checked_mul(self.entry)?;
        self.number(file, (at + self.count).checked_add(entries)?, self.offset)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Page {
    layout: Layout,
    directory: u64,
}

pub(crate) fn is_tiff(file: Source<'_>) -> bool {
    Layout::of(file).is_some()
}

/// The last may lie outside the file. It is given, so that it is reported.
pub(crate) fn pages(file: Source<'_>) -> impl Iterator<Item = Page> {
    Layout::of(file).into_iter().flat_map(move |layout| {
        // The header's second half is the offset of the first directory.
        let first = layout.number(file, layout.offset, layout.offset);
        let mut seen = HashSet::from([0]);
        std::iter::successors(first, move |&at| layout.next(file, at))
            .take_while(move |&at| seen.insert(at))
            .map(move |directory| Page { layout, directory })
    })
}

impl Page {
    /// The file of `reader`, with a header that names this page as its first.
    pub fn as_first(self, reader: impl Read + Seek) -> impl Read + Seek {
        let mut offset = self.directory.to_le_bytes()[..self.layout.offset as usize].to_vec();
        if !self.layout.is_little_endian {
            offset.reverse();
        }
        Patched { reader, position: 0, patch_start: self.layout.offset, patch: offset }
    }
}

/// A file with a few other bytes.
struct Patched<R> {
    reader: R,
    position: u64,
    patch_start: u64,
    patch: Vec<u8>,
}

impl<R: Read> Read for Patched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        for (at, &byte) in (self.patch_start..).zip(&self.patch) {
            if let Some(index) = at.checked_sub(self.position)
                && index < length as u64
            {
                buffer[index as usize] = byte;
            }
        }
        self.position += length as u64;
        Ok(length)
    }
}

impl<R: Seek> Seek for Patched<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.reader.seek(to)?;
        Ok(self.position)
    }
}
