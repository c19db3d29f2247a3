//! Finding members by their local headers, when the central directory is lost.

use memchr::memmem;
use sieva_core::{Context, Result, Source};

use crate::Entry;
use crate::entry::{LOCAL_SIGNATURE, SIZES_FOLLOW};

const DIRECTORY_SIGNATURE: &[u8] = b"PK\x01\x02";
const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
/// A failed search for a descriptor reads to the end of the file, so only this many are allowed.
const MAX_FAILED_SEARCHES: u32 = 8;
const STEP: usize = 16 << 10;

/// Visits each member. Says whether they follow one another without a gap, up to the start of the directory.
pub(crate) fn scan(
    source: Source<'_>,
    context: &Context<'_>,
    visit: &mut dyn FnMut(Entry) -> Result<()>,
) -> Result<bool> {
    let (mut position, mut unbroken, mut failed_searches) = (0, true, 0);
    while let Some((offset, signature)) = next_signature(source, position)? {
        context.tick();
        // A descriptor may stand between two members.
        let adjacent = offset - position <= 24;
        if signature == DIRECTORY_SIGNATURE && adjacent && position > 0 {
            return Ok(unbroken);
        }
        unbroken &= adjacent;
        position = offset + LOCAL_SIGNATURE.len() as u64;
        let Some(mut entry) = Entry::from_local_header(source, offset)? else { continue };
        let start = entry.data_offset(source)?;
        let sizes_follow = entry.flags & SIZES_FOLLOW != 0 && entry.compressed_size == 0;
        if sizes_follow && (failed_searches >= MAX_FAILED_SEARCHES || !read_descriptor(source, start, &mut entry)?) {
            failed_searches += 1;
            (entry.compressed_size, entry.crc) = (u64::MAX, None);
        }
        // A size is believed if another record, or the end of the file, follows.
        let end = start.saturating_add(entry.compressed_size);
        let followed = end == source.len() || memmem::find(&source.bytes(end, 22)?, b"PK").is_some();
        position = if followed { end } else { start };
        visit(entry)?;
    }
    Ok(false)
}

/// Finds the descriptor (4.3.9) of the data at `start`: the first whose size is its own distance from there.
fn read_descriptor(source: Source<'_>, start: u64, entry: &mut Entry) -> Result<bool> {
    let mut position = start;
    while let Some((offset, signature)) = next_signature(source, position)? {
        // Without its optional signature, it is found from the record after it.
        let signed = signature == DESCRIPTOR_SIGNATURE;
        let (end, fields) = if signed { (offset, offset + 4) } else { (offset - 12, offset - 12) };
        if let [crc, compressed_size, size, wide_size @ ..] = source.bytes(fields, 16)?.as_chunks().0
            && end >= start
            && u32::from_le_bytes(*compressed_size) == (end - start) as u32
        {
            let size = if signed && *size == [0; 4] && end - start > 2 { wide_size.first() } else { Some(size) };
            entry.size = size.map_or(0, |size| u32::from_le_bytes(*size).into());
            (entry.compressed_size, entry.crc) = (end - start, Some(u32::from_le_bytes(*crc)));
            return Ok(true);
        }
        position = offset + 4;
    }
    Ok(false)
}

fn next_signature(source: Source<'_>, mut position: u64) -> Result<Option<(u64, &'static [u8])>> {
    let mut step = 64;
    while position < source.len() {
        let bytes = source.bytes(position, step + 3)?;
        for at in memmem::find_iter(&bytes, b"PK") {
            let signatures = [LOCAL_SIGNATURE, DIRECTORY_SIGNATURE, DESCRIPTOR_SIGNATURE];
            if let Some(signature) = signatures.into_iter().find(|signature| bytes[at..].starts_with(signature)) {
                return Ok(Some((position + at as u64, signature)));
            }
        }
        position += step as u64;
        step = STEP.min(step * 4);
    }
    Ok(None)
}
