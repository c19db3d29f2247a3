//! Reading one member. Inflaters and buffers are kept from one member and document to the next.

use std::cell::RefCell;
use std::io::{self, Read};
use std::ops::{Deref, DerefMut, Range};

use sieva_core::{Context, Error, ReadAt, Result, Source};
use zlib_rs::{Inflate, InflateFlush, Status};

use crate::Entry;
use crate::entry::{DEFLATED, STORED};

/// Room for the name, extra field and comment of a directory record, at 64 KiB each.
const BUFFER_SIZE: usize = 192 << 10;
const POOLED: usize = 4;

thread_local! {
    static INFLATERS: RefCell<Vec<Inflate>> = const { RefCell::new(Vec::new()) };
    static BUFFERS: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// The content of a member. What can be read of a damaged one comes before the error.
pub struct Member<'a> {
    decoder: Decoder<'a>,
    context: &'a Context<'a>,
    checksum: crc32fast::Hasher,
    expected: Option<u32>,
}

enum Decoder<'a> {
    Stored { rest: Source<'a>, whole: bool },
    Deflated(Inflater<'a>),
}

impl<'a> Member<'a> {
    pub(crate) fn new(entry: &Entry, raw: Source<'a>, context: &'a Context<'a>) -> Result<Self> {
        let decoder = match entry.method {
            _ if entry.is_encrypted() => return Err(Error::encrypted("the member is protected by a password")),
            STORED => Decoder::Stored { rest: raw, whole: raw.len() == entry.compressed_size },
            DEFLATED if entry.compressed_size == 0 => Decoder::Stored { rest: raw, whole: entry.size == 0 },
            DEFLATED => Decoder::Deflated(Inflater::new(raw)),
            method => return Err(Error::unsupported(format!("ZIP compression method {method} is not supported"))),
        };
        Ok(Self { decoder, context, checksum: crc32fast::Hasher::new(), expected: entry.crc })
    }

    fn fill(&mut self, output: &mut [u8]) -> Result<usize> {
        let count = match &mut self.decoder {
            Decoder::Stored { rest, whole: false } if rest.is_empty() => return Err(cut_short()),
            Decoder::Stored { rest, .. } => {
                let count = rest.read_at(0, output)?;
                *rest = rest.skip(count as u64);
                count
            }
            Decoder::Deflated(inflater) => inflater.fill(output)?,
        };
        self.checksum.update(&output[..count]);
        self.context.charge(count as u64)?;
        if count == 0 && self.expected.is_some_and(|crc| crc != self.checksum.clone().finalize()) {
            return Err(Error::damaged("the member's checksum is wrong"));
        }
        Ok(count)
    }
}

impl Read for Member<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if output.is_empty() { Ok(0) } else { Ok(self.fill(output)?) }
    }
}

fn cut_short() -> Error {
    Error::damaged("the member is cut short")
}

struct Inflater<'a> {
    /// `None` once the stream has ended.
    state: Option<Inflate>,
    rest: Source<'a>,
    /// For a source that is not in memory: a buffer, and its unread part.
    staged: Option<(Buffer, Range<usize>)>,
}

impl<'a> Inflater<'a> {
    fn new(raw: Source<'a>) -> Self {
        let mut state = INFLATERS.with_borrow_mut(Vec::pop).unwrap_or_else(|| Inflate::new(false, 15));
        state.reset(false);
        Self { state: Some(state), rest: raw, staged: raw.as_slice().is_none().then(|| (Buffer::take(), 0..0)) }
    }

    fn fill(&mut self, output: &mut [u8]) -> Result<usize> {
        while let Some(state) = &mut self.state {
            let input = match &mut self.staged {
                Some((buffer, unread)) => {
                    if Range::is_empty(unread) {
                        *unread = 0..self.rest.read_at(0, buffer)?;
                    }
                    &buffer[unread.clone()]
                }
                None => self.rest.as_slice().unwrap_or_default(),
            };
            let before = (state.total_in(), state.total_out());
            let status = state.decompress(input, output, InflateFlush::NoFlush);
            let (taken, count) = (state.total_in() - before.0, (state.total_out() - before.1) as usize);
            self.rest = self.rest.skip(taken);
            if let Some((_, unread)) = &mut self.staged {
                unread.start += taken as usize;
            }
            match status {
                Ok(Status::StreamEnd) => self.release(),
                // The inflater stays in its failed state, so the next call reports it.
                _ if count > 0 => {}
                Err(_) => return Err(Error::damaged("the member's compressed data is corrupt")),
                Ok(_) if taken == 0 => return Err(cut_short()),
                Ok(_) => continue,
            }
            return Ok(count);
        }
        Ok(0)
    }

    fn release(&mut self) {
        INFLATERS.with_borrow_mut(|pool| pool.extend(self.state.take().filter(|_| pool.len() < POOLED)));
    }
}

impl Drop for Inflater<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

/// A buffer that goes back to the pool.
pub(crate) struct Buffer(Vec<u8>);

impl Buffer {
    pub(crate) fn take() -> Self {
        Self(BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_else(|| vec![0; BUFFER_SIZE]))
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        BUFFERS.with_borrow_mut(|pool| pool.extend((pool.len() < POOLED).then(|| std::mem::take(&mut self.0))));
    }
}
