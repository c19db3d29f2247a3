//! `FlateDecode`, with inflaters that are reused, and tolerant of the framing faults that lose no data.

use std::cell::RefCell;
use std::io::{self, Read};

use libdeflater::Decompressor;
use sieva_core::Error;
use zlib_rs::{Inflate, InflateFlush, Status};

use super::stream::Reader;

/// Page content and fonts seldom expand further.
const USUAL_EXPANSION: usize = 8;

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
    static SPARE: RefCell<Vec<Inflate>> = const { RefCell::new(Vec::new()) };
}

#[derive(PartialEq)]
enum State {
    Header,
    Body,
    Checksum,
    Ended,
    Corrupt,
}

pub(super) struct Flate<'a> {
    input: Reader<'a>,
    inflate: Option<Inflate>,
    state: State,
    checksum: u32,
    /// Whether the input so far ends with an empty stored block, as when a writer flushes and never finishes.
    is_flushed: bool,
}

impl<'a> Flate<'a> {
    pub fn new(input: Reader<'a>) -> Self {
        Self { input, inflate: None, state: State::Header, checksum: 1, is_flushed: false }
    }

    /// Reads the whole stream, if it is at hand, fits and has no fault. libdeflate is faster than zlib, but cannot pause.
    fn read_at_once(&mut self, output: &mut [u8]) -> io::Result<Option<usize>> {
        let input = self.input.fill_buf()?;
        if input.len() > output.len() / USUAL_EXPANSION {
            return Ok(None);
        }
        Ok(DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.zlib_decompress(input, output).ok()))
    }

    fn read_header(&mut self) -> io::Result<State> {
        let head = self.input.fill_buf()?;
        let blank = head.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        let length = match head[blank..] {
            [] => return Ok(State::Ended),
            [method, _, ..] if method & 0x8F == 8 => blank + 2,
            _ => 0,
        };
        self.input.consume(length);
        let inflate = SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Inflate::new(false, 15));
        self.inflate.insert(inflate).reset(false);
        Ok(State::Body)
    }

    fn read_body(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let (input, Some(inflate)) = (self.input.fill_buf()?, &mut self.inflate) else { return Ok(0) };
        let before = (inflate.total_in(), inflate.total_out());
        let status = inflate.decompress(input, output, InflateFlush::NoFlush);
        let (used, count) = ((inflate.total_in() - before.0) as usize, (inflate.total_out() - before.1) as usize);
        if used > 0 {
            self.is_flushed = input[..used].trim_ascii_end().ends_with(&[0, 0, 0xFF, 0xFF]);
        }
        self.input.consume(used);
        self.checksum = zlib_rs::adler32::adler32(self.checksum, &output[..count]);
        self.state = match status {
            Ok(Status::StreamEnd) => State::Checksum,
            Ok(_) if used + count > 0 => State::Body,
            Ok(_) if self.is_flushed => State::Ended,
            _ => State::Corrupt,
        };
        Ok(count)
    }

    /// A checksum that is missing or blank is a writer's shortcut. One that differs means the data has changed.
    fn read_checksum(&mut self) -> io::Result<State> {
        let stored = self.input.fill_buf()?.first_chunk().map_or(0, |bytes| u32::from_be_bytes(*bytes));
        Ok(if [0, self.checksum, self.checksum.swap_bytes()].contains(&stored) { State::Ended } else { State::Corrupt })
    }
}

impl Read for Flate<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while !output.is_empty() {
            match self.state {
                State::Header => match self.read_at_once(output)? {
                    Some(count) => {
                        self.state = State::Ended;
                        return Ok(count);
                    }
                    None => self.state = self.read_header()?,
                },
                State::Body => match self.read_body(output)? {
                    0 => {}
                    count => return Ok(count),
                },
                State::Checksum => self.state = self.read_checksum()?,
                State::Ended => break,
                State::Corrupt => return Err(Error::damaged("compressed data is corrupt or cut short").into()),
            }
        }
        Ok(0)
    }
}

impl Drop for Flate<'_> {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.extend(self.inflate.take()));
    }
}
