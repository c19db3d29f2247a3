//! Microsoft cabinets (MS-CAB). The files of a folder share one compressed stream, which is decoded once, in order.

use std::io::{self, BufRead, Read};

use flate2::{Decompress, FlushDecompress};
use lzxd::{Lzxd, WindowSize};
use sieva_core::{Context, Error, Filter, Format, Input, Result, Signature, Sink, Source};

use crate::member::{Exact, Member, cut_short, dos_time, drain};

/// Reads cabinets that are stored or compressed with MSZIP or LZX.
pub struct CabFilter;

impl Filter for CabFilter {
    fn name(&self) -> &str {
        "cab"
    }

    fn formats(&self) -> &[Format] {
        const { &[crate::format("application/vnd.ms-cab-compressed", &["cab"], &[Signature::Magic(0, b"MSCF\0\0\0\0")])] }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !sink.wants_text() {
            return Ok(());
        }
        let cabinet = Cabinet::read(input.source)?;
        let mut current: Option<Folder<'_>> = None;
        for file in cabinet.files()? {
            let slot = &mut current;
            file.member.stream(sink, || {
                let folder = match slot.take().filter(|open| open.index == file.folder && open.position <= file.offset)
                {
                    Some(open) => slot.insert(open),
                    None => slot.insert(cabinet.folder(file.folder, input.context)?),
                };
                let gap = file.offset - folder.position;
                drain(Exact(folder.by_ref().take(gap)))?;
                Ok(Exact(folder.take(file.size)))
            })?;
        }
        Ok(())
    }
}

struct Cabinet<'a> {
    source: Source<'a>,
    header: [u8; 36],
    folders_offset: u64,
    folder_reserve: u64,
    block_reserve: u64,
}

struct File {
    member: Member,
    folder: u64,
    offset: u64,
    size: u64,
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The string at `offset`, which moves past it.
fn string(source: Source<'_>, offset: &mut u64) -> Result<Vec<u8>> {
    let bytes = source.bytes(*offset, 1024)?;
    let length = memchr::memchr(0, &bytes).ok_or_else(cut_short)?;
    *offset += length as u64 + 1;
    Ok(bytes[..length].into())
}

impl<'a> Cabinet<'a> {
    fn read(source: Source<'a>) -> Result<Self> {
        let header = source.array::<36>(0)?;
        if !header.starts_with(b"MSCF") {
            return Err(Error::damaged("the cabinet's header is damaged"));
        }
        let (flags, mut folders_offset, mut reserves) = (header[30], 36, [0; 4]);
        if flags & 4 != 0 {
            reserves = source.array(36)?;
            folders_offset += 4 + little_endian(&reserves[..2]);
        }
        // The names of the previous and the next cabinet, and of their disks.
        for _ in 0..2 * (flags & 3).count_ones() {
            string(source, &mut folders_offset)?;
        }
        Ok(Self {
            source,
            header,
            folders_offset,
            folder_reserve: reserves[2].into(),
            block_reserve: reserves[3].into(),
        })
    }

    fn files(&self) -> Result<Vec<File>> {
        let (mut offset, mut files) = (little_endian(&self.header[16..20]), Vec::new());
        for _ in 0..little_endian(&self.header[28..30]) {
            let entry = self.source.array::<16>(offset)?;
            offset += 16;
            let [size, start, folder, date, time] =
                [0..4, 4..8, 8..10, 10..12, 12..14].map(|at| little_endian(&entry[at]));
            let name = sieva_zip::decode_path(&string(self.source, &mut offset)?);
            files.push(File {
                member: Member::new(name, dos_time((date << 16 | time) as u32)),
                folder,
                offset: start,
                size,
            });
        }
        files.sort_by_key(|file| (file.folder, file.offset));
        Ok(files)
    }

    fn folder(&self, index: u64, context: &'a Context<'a>) -> Result<Folder<'a>> {
        use WindowSize::{KB32, KB64, KB128, KB256, KB512, MB1, MB2};
        if index >= little_endian(&self.header[26..28]) {
            return Err(Error::unsupported("the file continues in another cabinet"));
        }
        let entry = self.source.array::<8>(self.folders_offset + index * (8 + self.folder_reserve))?;
        let method = match (entry[6] & 15, usize::from(entry[7] & 31)) {
            (0, _) => Method::Stored,
            (1, _) => Method::MsZip(Decompress::new(false)),
            (3, bits @ 15..=21) => {
                Method::Lzx(Box::new(Lzxd::new([KB32, KB64, KB128, KB256, KB512, MB1, MB2][bits - 15])))
            }
            _ => return Err(Error::unsupported("the cabinet's compression method is not supported")),
        };
        Ok(Folder {
            context,
            index,
            rest: self.source.skip(little_endian(&entry[..4])),
            blocks_left: little_endian(&entry[4..6]),
            block_reserve: self.block_reserve,
            method,
            block: io::Cursor::default(),
            position: 0,
            failure: None,
        })
    }
}

enum Method {
    Stored,
    MsZip(Decompress),
    Lzx(Box<Lzxd>),
}

struct Folder<'a> {
    context: &'a Context<'a>,
    index: u64,
    rest: Source<'a>,
    blocks_left: u64,
    block_reserve: u64,
    method: Method,
    block: io::Cursor<Vec<u8>>,
    position: u64,
    failure: Option<Error>,
}

impl Folder<'_> {
    fn next_block(&mut self) -> Result<Vec<u8>> {
        let corrupt = || Error::damaged("the compressed data is corrupt");
        let header = self.rest.array::<8>(0)?;
        let [stated, packed_size, size] = [0..4, 4..6, 6..8].map(|at| little_endian(&header[at]));
        let data = self.rest.bytes(8 + self.block_reserve, packed_size as usize)?;
        self.rest = self.rest.skip(8 + self.block_reserve + packed_size);
        self.context.charge(size)?;
        if size > 32 << 10
            || stated != 0 && self.block_reserve == 0 && stated != checksum(&data) ^ checksum(&header[4..])
        {
            return Err(corrupt());
        }
        let block = match &mut self.method {
            Method::Stored => data.into_owned(),
            // Each block is a deflate stream of its own, with the previous block as its history (MS-MCI 2).
            Method::MsZip(inflater) => {
                let mut block = Vec::with_capacity(size as usize);
                inflater.reset(false);
                inflater.set_dictionary(self.block.get_ref()).map_err(|_| corrupt())?;
                let deflated = data.strip_prefix(b"CK").ok_or_else(corrupt)?;
                inflater.decompress_vec(deflated, &mut block, FlushDecompress::Finish).map_err(|_| corrupt())?;
                block
            }
            Method::Lzx(decoder) => decoder.decompress_next(&data, size as usize).map_err(|_| corrupt())?.into(),
        };
        if block.len() as u64 == size { Ok(block) } else { Err(corrupt()) }
    }
}

/// MS-CAB 3.1: the bytes after the last whole word count in the opposite order.
fn checksum(bytes: &[u8]) -> u64 {
    let (words, tail) = bytes.as_chunks::<4>();
    let tail = tail.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
    words.iter().fold(tail, |sum, &word| sum ^ u32::from_le_bytes(word)).into()
}

impl Read for Folder<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.failure.is_none() && self.block.fill_buf()?.is_empty() && self.blocks_left > 0 {
            self.blocks_left -= 1;
            match self.next_block() {
                Ok(block) => self.block = io::Cursor::new(block),
                Err(error) => self.failure = Some(error),
            }
        }
        if let Some(error) = &self.failure {
            return Err(error.clone().into());
        }
        let count = self.block.read(output)?;
        self.position += count as u64;
        Ok(count)
    }
}
