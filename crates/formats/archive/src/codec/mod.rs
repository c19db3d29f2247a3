//! Decompressors behind one reader, which counts their output and asks for the memory that their windows take.

mod implode;
mod lzw;

use std::io::{self, BufRead, BufReader, Read};

use lzma_rust2::{LzmaReader, XzReader};
use ruzstd::decoding::FrameDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use sieva_core::{Context, Error, Result, Source};

use crate::member::{Exact, drain};

/// Compressed bytes.
pub type Packed<'a> = Box<dyn BufRead + 'a>;

pub fn packed(source: Source<'_>) -> Packed<'_> {
    match source.as_slice() {
        Some(bytes) => Box::new(bytes),
        None => Box::new(BufReader::with_capacity(source.len().min(64 << 10) as usize, source.reader())),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    Stored,
    Deflate,
    Deflate64,
    Zlib,
    Gzip,
    Bzip2,
    Xz,
    /// A `.lzma` file, whose header has the size.
    Lzma,
    /// LZMA as ZIP frames it (APPNOTE 5.8.8), with the size that the directory gives.
    ZipLzma(u64),
    /// With the flags and the size that a ZIP directory gives.
    Implode(u16, u64),
    Zstd,
    Lz4,
    Compress,
}

impl Codec {
    pub fn decode<'a>(self, input: Packed<'a>, context: &'a Context<'a>) -> Result<Decoded<'a>> {
        let (frame, window) = self.open(input, context)?;
        Ok(Decoded { codec: self, context, frame: Ok(Some(frame)), window, produced: 0 })
    }

    /// Starts a frame, and gives the size that its window may grow to.
    fn open<'a>(self, mut input: Packed<'a>, context: &Context<'_>) -> Result<(Box<dyn Frame<'a> + 'a>, u64)> {
        let frame: Box<dyn Frame<'a>> = match self {
            Self::Stored => Box::new(Only(input)),
            Self::Deflate => Box::new(Only(flate2::bufread::DeflateDecoder::new(input))),
            Self::Deflate64 => Box::new(Only(deflate64::Deflate64Decoder::with_buffer(input))),
            Self::Zlib => Box::new(Only(flate2::bufread::ZlibDecoder::new(input))),
            Self::Gzip => Box::new(flate2::bufread::GzDecoder::new(input)),
            Self::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(input)),
            Self::Lz4 => Box::new(lz4_flex::frame::FrameDecoder::new(input)),
            Self::Compress => Box::new(Only(lzw::Decoder::new(input)?)),
            Self::Implode(flags, size) => Box::new(Only(implode::Decoder::new(input, flags)?.take(size))),
            Self::Zstd => return Zstd::open(input, context),
            Self::Xz => {
                let window = xz_dictionary(input.fill_buf()?).unwrap_or_default();
                return Ok((Box::new(Only(XzReader::new(input, true))), window));
            }
            Self::Lzma => {
                let [properties, a, b, c, d] = read_array(&mut input)?;
                let size = u64::from_le_bytes(read_array(&mut input)?);
                return lzma(input, size, properties, u32::from_le_bytes([a, b, c, d]));
            }
            Self::ZipLzma(size) => {
                let [_, _, _, _, properties, dictionary @ ..] = read_array::<9>(&mut input)?;
                return lzma(input, size, properties, u32::from_le_bytes(dictionary));
            }
        };
        Ok((frame, 0))
    }
}

pub fn read_array<const N: usize>(mut input: impl Read) -> Result<[u8; N]> {
    let mut array = [0; N];
    input.read_exact(&mut array)?;
    Ok(array)
}

fn lzma<'a>(input: Packed<'a>, size: u64, properties: u8, dictionary: u32) -> Result<(Box<dyn Frame<'a> + 'a>, u64)> {
    let reader = LzmaReader::new_with_props(input, size, properties, dictionary, None)?;
    Ok((Box::new(Only(reader)), dictionary.into()))
}

/// The dictionary size of the first block, from its last filter: LZMA2, with one byte of properties (xz 5.3.1).
fn xz_dictionary(head: &[u8]) -> Option<u64> {
    let block = head.get(12..12 + usize::from(*head.get(12)?) * 4)?;
    let bits = u64::from(block.windows(3).rfind(|filter| filter.starts_with(&[0x21, 1]))?[2].min(40));
    Some((2 | bits & 1) << (bits / 2 + 11))
}

/// One compressed stream, of which a file may have several in a row.
trait Frame<'a>: Read {
    /// After the end: checks what is left to check, and gives the input if another frame may follow.
    fn finish(self: Box<Self>) -> Result<Option<Packed<'a>>>;
}

/// A frame that no other follows.
struct Only<R>(R);

impl<R: Read> Read for Only<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        self.0.read(output)
    }
}

impl<'a, R: Read> Frame<'a> for Only<R> {
    fn finish(self: Box<Self>) -> Result<Option<Packed<'a>>> {
        Ok(None)
    }
}

macro_rules! repeatable {
    ($($library:ident::$module:ident::$decoder:ident),*) => {$(
        impl<'a> Frame<'a> for $library::$module::$decoder<Packed<'a>> {
            fn finish(self: Box<Self>) -> Result<Option<Packed<'a>>> {
                Ok(Some(self.into_inner()))
            }
        }
    )*};
}

repeatable!(flate2::bufread::GzDecoder, bzip2::bufread::BzDecoder, lz4_flex::frame::FrameDecoder);

/// A Zstandard frame. A skippable one has no decoder.
struct Zstd<'a>(Packed<'a>, Option<FrameDecoder>);

impl<'a> Zstd<'a> {
    fn open(mut input: Packed<'a>, context: &Context<'_>) -> Result<(Box<dyn Frame<'a> + 'a>, u64)> {
        let mut decoder = FrameDecoder::new();
        decoder.set_max_window_size(context.limits().memory / 2);
        let decoder = match decoder.init(&mut input) {
            Ok(()) => Some(decoder),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                drain(Exact(input.by_ref().take(length.into())))?;
                None
            }
            Err(error) => {
                if let FrameDecoderError::WindowSizeTooBig { requested, .. } = error {
                    context.require_memory(requested)?;
                }
                return Err(Error::damaged(error.to_string()));
            }
        };
        Ok((Box::new(Self(input, decoder)), 0))
    }
}

impl Read for Zstd<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let Some(decoder) = &mut self.1 else { return Ok(0) };
        while decoder.can_collect() == 0 && !decoder.is_finished() {
            let one_block = ruzstd::decoding::BlockDecodingStrategy::UptoBlocks(1);
            decoder.decode_blocks(&mut self.0, one_block).map_err(|error| Error::damaged(error.to_string()))?;
        }
        decoder.read(output)
    }
}

impl<'a> Frame<'a> for Zstd<'a> {
    fn finish(self: Box<Self>) -> Result<Option<Packed<'a>>> {
        match self.1.and_then(|decoder| decoder.get_checksum_from_data().zip(decoder.get_calculated_checksum())) {
            Some((stated, found)) if stated != found => Err(Error::damaged("the checksum is wrong")),
            _ => Ok(Some(self.0)),
        }
    }
}

/// Decompressed bytes. After an error, every read gives that error again.
pub struct Decoded<'a> {
    codec: Codec,
    context: &'a Context<'a>,
    frame: Result<Option<Box<dyn Frame<'a> + 'a>>>,
    window: u64,
    produced: u64,
}

impl Decoded<'_> {
    fn fill(&mut self, output: &mut [u8]) -> Result<usize> {
        // An LZMA window doubles as the output grows, so a small file with a large dictionary needs little.
        self.context.require_memory(self.window.min((self.produced + output.len() as u64).next_power_of_two()))?;
        let slot = self.frame.as_mut().map_err(|error| error.clone())?;
        while let Some(mut frame) = slot.take() {
            let count = frame.read(output)?;
            self.context.charge(count as u64)?;
            if count > 0 {
                self.produced += count as u64;
                *slot = Some(frame);
                return Ok(count);
            }
            if let Some(mut input) = frame.finish()?
                && skip_padding(&mut input)?
            {
                *slot = Some(self.codec.open(input, self.context)?.0);
            }
        }
        Ok(0)
    }
}

/// Passes over the zeros that tapes and downloads add, and says whether anything follows.
pub fn skip_padding(input: &mut impl BufRead) -> Result<bool> {
    loop {
        let buffer = input.fill_buf()?;
        match buffer.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!buffer.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}

impl Read for Decoded<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if output.is_empty() {
            return Ok(0);
        }
        Ok(self.fill(output).inspect_err(|error| self.frame = Err(error.clone()))?)
    }
}
