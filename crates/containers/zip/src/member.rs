//! Reading one member. Inflaters and buffers are kept from one member and document to the next.

use std::cell::RefCell;
use std::io::{self, Read};
use std::ops::{Deref, DerefMut, Range};

use libdeflater::Decompressor;
use sieva_core::{Context, Error, ReadAt, Result, Source};
use zlib_rs::{Inflate, InflateFlush, Status};

use crate::Entry;
use crate::aside::Aside;
use crate::entry::{DEFLATED, STORED};

/// Room for the name, extra field and comment of a directory record, at 64 KiB each.
const BUFFER_SIZE: usize = 192 << 10;
const POOLED: usize = 4;
/// A member up to this size is inflated in one call to libdeflate, which is faster than zlib but cannot pause.
const LARGEST_AT_ONCE: u64 = 1 << 20;
/// libdeflate changes to a slower loop near the end of either buffer, which for a short member is most of it.
const INPUT_SLACK: u64 = 40;
const OUTPUT_SLACK: usize = 320;
/// With less compressed data left, handing it to another thread gains nothing.
const LEAST_ASIDE: u64 = 128 << 10;

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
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
    Stored {
        rest: Source<'a>,
        whole: bool,
    },
    /// Deflated, and of a size that may be inflated at once.
    Small {
        raw: Source<'a>,
        with_slack: Source<'a>,
        size: usize,
    },
    Inflated {
        content: Buffer,
        unread: Range<usize>,
    },
    Deflated(Inflater<'a>),
    Aside(Box<Aside<'a>>),
}

impl<'a> Member<'a> {
    /// `onward` is the archive from the start of the member's data.
    pub(crate) fn new(entry: &Entry, onward: Source<'a>, context: &'a Context<'a>) -> Result<Self> {
        let raw = onward.range(0, entry.compressed_size);
        let decoder = match entry.method {
            _ if entry.is_encrypted() => return Err(Error::encrypted("the member is protected by a password")),
            STORED => Decoder::Stored { rest: raw, whole: raw.len() == entry.compressed_size },
            DEFLATED if entry.compressed_size == 0 => Decoder::Stored { rest: raw, whole: entry.size == 0 },
            DEFLATED if entry.size.max(raw.len()) <= LARGEST_AT_ONCE => {
                Decoder::Small { raw, with_slack: onward.range(0, raw.len() + INPUT_SLACK), size: entry.size as usize }
            }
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
            &mut Decoder::Small { raw, with_slack, size } if size <= output.len() => {
                match inflate_at_once(with_slack, size, output) {
                    Some(count) => {
                        self.decoder = Decoder::Stored { rest: raw.range(0, 0), whole: true };
                        count
                    }
                    None => return self.fill_from(Decoder::Deflated(Inflater::new(raw)), output),
                }
            }
            &mut Decoder::Small { raw, with_slack, size } => {
                let mut content = Buffer::of_at_least(size);
                let decoder = match inflate_at_once(with_slack, size, &mut content) {
                    Some(count) => Decoder::Inflated { content, unread: 0..count },
                    None => Decoder::Deflated(Inflater::new(raw)),
                };
                return self.fill_from(decoder, output);
            }
            Decoder::Inflated { content, unread } => {
                let count = (&content[unread.clone()]).read(output)?;
                unread.start += count;
                count
            }
            Decoder::Deflated(inflater) => {
                // A reader that wants only the start has stopped by now.
                let is_long = inflater.rest.len() > LEAST_ASIDE && inflater.given() >= LEAST_ASIDE;
                if is_long
                    && let Some(crew) = self.context.idle_crew()
                    && let Some(state) = inflater.state.take()
                {
                    let aside = Aside::start(state, inflater.rest, crew)?;
                    return self.fill_from(Decoder::Aside(aside.into()), output);
                }
                inflater.fill(output)?
            }
            Decoder::Aside(aside) => aside.fill(output)?,
        };
        self.checksum.update(&output[..count]);
        self.context.charge(count as u64)?;
        if count == 0 && self.expected.is_some_and(|crc| crc != self.checksum.clone().finalize()) {
            return Err(Error::damaged("the member's checksum is wrong"));
        }
        Ok(count)
    }

    fn fill_from(&mut self, decoder: Decoder<'a>, output: &mut [u8]) -> Result<usize> {
        self.decoder = decoder;
        self.fill(output)
    }
}

/// Gives `None` if the data is damaged or not of the declared `size`. Then zlib finds what can be had of it.
fn inflate_at_once(raw: Source<'_>, size: usize, output: &mut [u8]) -> Option<usize> {
    let (input, room) = (raw.bytes(0, raw.len() as usize).ok()?, output.len().min(size + OUTPUT_SLACK));
    let count =
        DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.deflate_decompress(&input, &mut output[..room]));
    count.ok().filter(|&count| count == size)
}

impl Read for Member<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if output.is_empty() { Ok(0) } else { Ok(self.fill(output)?) }
    }
}

pub(crate) fn corrupt() -> Error {
    Error::damaged("the member's compressed data is corrupt")
}

pub(crate) fn cut_short() -> Error {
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
                Err(_) => return Err(corrupt()),
                Ok(_) if taken == 0 => return Err(cut_short()),
                Ok(_) => continue,
            }
            return Ok(count);
        }
        Ok(0)
    }

    fn given(&self) -> u64 {
        self.state.as_ref().map_or(0, Inflate::total_out)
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

    fn of_at_least(size: usize) -> Self {
        let mut buffer = Self::take();
        if buffer.len() < size {
            buffer.0 = vec![0; size.next_power_of_two()];
        }
        buffer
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
