//! The bytes of the pictures in Office's binary drawings: [MS-ODRAW] 2.2.23 to 2.2.32.

use flate2::read::ZlibDecoder;
use sieva_bytes::{u16_at, u32_at};
use sieva_core::{Context, Error, Result, Source, Spool};

use crate::office_art::Header;

/// The list of a drawing group's pictures.
pub const STORE: u16 = 0xF001;
/// An entry in that list.
const STORE_ENTRY: u16 = 0xF007;
const ENTRY_SIZE: usize = 36;
const EMF: u16 = 0xF01A;
const PICT: u16 = 0xF01C;
const JPEG: u16 = 0xF01D;
const DIB: u16 = 0xF01F;
const LAST_BLIP: u16 = 0xF117;
const HASH_SIZE: u64 = 16;
const METAFILE_HEADER: usize = 34;

/// Pushes, as a file of its kind, the picture whose record or whose entry in the store `record` starts with. An entry
/// may say that the picture lies in `delayed`.
pub fn push_picture(
    record: Source<'_>,
    delayed: Source<'_>,
    context: &Context<'_>,
    file: &mut Spool<'_>,
) -> Result<()> {
    let (mut header, mut body) = split(record)?;
    if header.kind == STORE_ENTRY {
        let entry: [u8; ENTRY_SIZE] = body.array(0)?;
        let rest = body.skip(ENTRY_SIZE as u64 + u64::from(entry[33]));
        (header, body) = split(if rest.is_empty() { delayed.skip(u32_at(&entry, 28).into()) } else { rest })?;
    }
    // An odd instance says that a second hash follows the first.
    let data = body.skip(HASH_SIZE << (header.instance & 1));
    match header.kind {
        EMF..=PICT => {
            let is_deflated = data.array::<METAFILE_HEADER>(0)?[32] == 0;
            let bytes = data.skip(METAFILE_HEADER as u64).reader();
            if is_deflated { file.fill(context.metered(ZlibDecoder::new(bytes))) } else { file.fill(bytes) }
        }
        DIB => push_bitmap(data.skip(1), file),
        JPEG..=LAST_BLIP => file.fill(data.skip(1).reader()),
        _ => Err(Error::damaged("a picture is not where its entry says")),
    }
}

fn split(record: Source<'_>) -> Result<(Header, Source<'_>)> {
    let header =
        Header::parse(&record.bytes(0, Header::SIZE)?).ok_or_else(|| Error::damaged("a picture is missing"))?;
    Ok((header, record.range(Header::SIZE as u64, header.len.into())))
}

/// A device-independent bitmap is a BMP file without its first header.
pub fn push_bitmap(bitmap: Source<'_>, file: &mut Spool<'_>) -> Result<()> {
    const FILE_HEADER: u32 = 14;
    let header = bitmap.bytes(0, 40)?;
    let colours = match (u32_at(&header, 32), u16_at(&header, 14)) {
        (0, bits @ ..=8) => 1 << bits,
        (colours, _) => colours.min(1 << 16),
    };
    let pixels = u32_at(&header, 0).saturating_add(FILE_HEADER + 4 * colours);
    file.push(b"BM")?;
    file.push(&[(bitmap.len() as u32).saturating_add(FILE_HEADER), 0, pixels].map(u32::to_le_bytes).concat())?;
    file.fill(bitmap.reader())
}

/// Where in `store`, the body of a [`STORE`], each entry starts. Shapes count them from 1.
pub fn store_entries(store: Source<'_>) -> Result<Vec<u64>> {
    /// The count of entries has twelve bits, but writers overflow it.
    const MAX_ENTRIES: usize = 1 << 20;
    let (mut offsets, mut offset) = (Vec::new(), 0);
    while let Some(header) = Header::parse(&store.bytes(offset, Header::SIZE)?).filter(|_| offsets.len() < MAX_ENTRIES)
    {
        offsets.push(offset);
        offset += Header::SIZE as u64 + u64::from(header.len);
    }
    Ok(offsets)
}
