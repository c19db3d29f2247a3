//! Finding the three sections that text is read from. Up to release 2000 each is a range of the file. Later it is made of
//! packed pages, which two maps lead to: chapters 3 to 5 of the specification.

use std::collections::BTreeMap;

use sieva_bytes::{Cursor, u32_at};
use sieva_charset::Charset;
use sieva_core::{Context, Error, Result, Sink, Source, Spool};

use super::packing::{unpack, unpack_2007};

/// The classes, the offsets of the objects, and the objects.
pub(super) type Sections<T> = [T; 3];
const NAMES: Sections<&str> = ["AcDb:Classes", "AcDb:Handles", "AcDb:AcDbObjects"];
const HEADER_AT: u64 = 0x80;
/// Pages are of 30 to 64 KB, and a map has a few bytes for each.
const LARGEST_PAGE: u64 = 8 << 20;

fn damaged() -> Error {
    Error::damaged("the map of the drawing's sections is damaged")
}

/// The sections of a drawing up to release 2000. The offsets of its objects count from the start of the file.
pub(super) fn locate(file: Source<'_>) -> Result<Sections<Source<'_>>> {
    const LOCATORS_AT: u64 = 0x19;
    let section = |number: u64| {
        let locator: [u8; 9] = file.array(LOCATORS_AT + 9 * number)?;
        Ok::<_, Error>(file.range(u32_at(&locator, 1).into(), u32_at(&locator, 5).into()))
    };
    Ok([section(1)?, section(2)?, file])
}

fn bounded(length: u64) -> Result<usize> {
    if length <= LARGEST_PAGE { Ok(length as usize) } else { Err(damaged()) }
}

/// Puts a page at its offset. Pages of zeros are left out of the file, and one that cannot be read costs only itself.
fn add_page(section: &mut Spool<'_>, offset: u64, page: Result<Vec<u8>>, sink: &mut Sink<'_>) -> Result<()> {
    let Some(page) = sink.recover("a page", page)? else { return Ok(()) };
    let gap = offset.checked_sub(section.len()).ok_or_else(damaged)?;
    sink.context().charge((bounded(gap)? + page.len()) as u64)?;
    section.fill(std::io::Read::take(std::io::repeat(0), gap))?;
    section.push(&page)
}

/// The sections of a drawing of release 2004, or of 2010 and later.
pub(super) fn gather<'c>(
    file: Source<'_>,
    context: &'c Context<'_>,
    sink: &mut Sink<'_>,
) -> Result<Sections<Spool<'c>>> {
    const FIRST_PAGE: u64 = 0x100;
    const IS_PACKED: u32 = 2;
    const DATA_HEADER: u64 = 32;
    // The header is masked with the numbers of the C library's `rand`.
    let mut seed = 1u32;
    let header = file.array::<0x6C>(HEADER_AT)?.map(|byte| {
        seed = seed.wrapping_mul(0x3_43FD).wrapping_add(0x26_9EC3);
        byte ^ (seed >> 16) as u8
    });
    let read_map = |address: u64| {
        let header: [u8; 20] = file.array(address)?;
        unpack(&file.bytes(address + 20, bounded(u32_at(&header, 8).into())?)?, bounded(u32_at(&header, 4).into())?)
    };

    let (mut addresses, mut address) = (BTreeMap::new(), FIRST_PAGE);
    let pages = read_map(FIRST_PAGE + u64::from(u32_at(&header, 0x54)))?;
    let mut pages = Cursor::new(&pages);
    while !pages.is_empty() {
        let (number, size) = (pages.u32()?, pages.u32()?);
        // A gap has a negative number, and its place in a tree.
        if (number as i32) < 0 {
            pages.skip(16)?;
        } else {
            addresses.insert(number, address);
        }
        address += u64::from(size);
    }
    let address_of = |number: u32| addresses.get(&number).copied().ok_or_else(damaged);

    let mut sections = NAMES.map(|_| context.spool());
    let map = read_map(address_of(u32_at(&header, 0x5C))?)?;
    let mut rest = Cursor::at(&map, 20);
    for _ in 0..u32_at(&map, 0) {
        let description = rest.take(32)?;
        let name = Cursor::new(rest.take(64)?).until_nul().unwrap_or_default();
        let pages = rest.take((u32_at(description, 8) as usize).saturating_mul(16))?;
        let Some(place) = NAMES.iter().position(|wanted| wanted.as_bytes() == name) else { continue };
        let page_size = bounded(u32_at(description, 12).into())?;
        for page in pages.chunks_exact(16) {
            let content = address_of(u32_at(page, 0)).and_then(|address| {
                let stored = file.bytes(address + DATA_HEADER, bounded(u32_at(page, 4).into())?)?;
                context.charge(stored.len() as u64)?;
                if u32_at(description, 20) == IS_PACKED { unpack(&stored, page_size) } else { Ok(stored.into()) }
            });
            add_page(&mut sections[place], Cursor::at(page, 8).u64()?, content, sink)?;
        }
    }
    Ok(sections)
}

/// The first `length` bytes of data that is spread over the codewords of a Reed-Solomon code, whose bytes alternate. Each
/// codeword has `per_word` bytes of data, and all together have room for `capacity`. Errors are not corrected.
fn deinterleave(stored: Source<'_>, length: usize, capacity: u64, per_word: usize) -> Result<Vec<u8>> {
    let words = bounded(capacity)?.div_ceil(per_word);
    let stored = stored.bytes(0, words * per_word)?;
    if stored.len() < words * per_word || length > stored.len() {
        return Err(Error::damaged("the drawing is cut short"));
    }
    Ok((0..length).map(|at| stored[at % per_word * words + at / per_word]).collect())
}

fn unpack_if_shorter(stored: Vec<u8>, size: u64) -> Result<Vec<u8>> {
    let size = bounded(size)?;
    if stored.len() < size { unpack_2007(&stored, size) } else { Ok(stored[..size].into()) }
}

/// The sections of a drawing of release 2007.
pub(super) fn gather_2007<'c>(
    file: Source<'_>,
    context: &'c Context<'_>,
    sink: &mut Sink<'_>,
) -> Result<Sections<Spool<'c>>> {
    const FIRST_PAGE: u64 = 0x480;
    const HEADER_SIZE: u64 = 0x110;
    const PER_MAP_WORD: usize = 239;
    const PER_DATA_WORD: usize = 251;
    const IS_INTERLEAVED: u64 = 4;
    // Every number of the header and the maps has 64 bits.
    let field = |fields: &[u8], index: usize| Cursor::at(fields, 8 * index).u64().unwrap_or(0);
    let stored = deinterleave(file.skip(HEADER_AT), 3 * PER_MAP_WORD, 3 * PER_MAP_WORD as u64, PER_MAP_WORD)?;
    // The length is negative if the header is not packed.
    let length = (u32_at(&stored, 24) as i32).unsigned_abs();
    let header = unpack_if_shorter(Cursor::at(&stored, 32).take(length as usize)?.into(), HEADER_SIZE)?;
    // A map is stored several times over.
    let read_map = |offset: u64, fields: [usize; 3]| {
        let [length, size, copies] = fields.map(|index| field(&header, index));
        let length = bounded(length)?;
        let capacity = copies.saturating_mul(length.next_multiple_of(8) as u64);
        unpack_if_shorter(deinterleave(file.skip(FIRST_PAGE).skip(offset), length, capacity, PER_MAP_WORD)?, size)
    };

    let (mut offsets, mut offset) = (BTreeMap::new(), 0u64);
    for page in read_map(field(&header, 7), [10, 11, 3])?.chunks_exact(16) {
        offsets.insert((field(page, 1) as i64).unsigned_abs(), offset);
        offset = offset.saturating_add(field(page, 0));
    }
    let offset_of = |id: u64| offsets.get(&id).copied().ok_or_else(damaged);

    let mut sections = NAMES.map(|_| context.spool());
    let map = read_map(offset_of(field(&header, 24))?, [22, 25, 27])?;
    let mut rest = Cursor::new(&map);
    while !rest.is_empty() {
        let description = rest.take(64)?;
        let name = Charset::UTF_16LE.decode(rest.take(bounded(field(description, 4))?)?);
        let pages = rest.take(56 * bounded(field(description, 7))?)?;
        let Some(place) = NAMES.iter().position(|&wanted| wanted == name.trim_end_matches('\0')) else { continue };
        for page in pages.chunks_exact(56) {
            let content = offset_of(field(page, 2)).and_then(|offset| {
                let (stored, length) = (file.skip(FIRST_PAGE).skip(offset), bounded(field(page, 4))?);
                context.charge(length as u64)?;
                let stored = match field(description, 6) {
                    IS_INTERLEAVED => deinterleave(stored, length, length.next_multiple_of(8) as u64, PER_DATA_WORD)?,
                    _ => stored.bytes(0, length)?.into(),
                };
                unpack_if_shorter(stored, field(page, 3))
            });
            add_page(&mut sections[place], field(page, 0), content, sink)?;
        }
    }
    Ok(sections)
}
