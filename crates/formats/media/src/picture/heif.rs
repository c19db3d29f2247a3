//! HEIF and AVIF (ISO 23008-12): a list of items, of which one is the picture and others are its metadata.

use sieva_core::{Error, Result, Source};

use super::Picture;
use crate::boxes::{boxes, find};
use crate::bytes::{after, big};

pub fn read<'a>(source: Source<'a>, picture: &mut Picture<'a>) -> Result<()> {
    let meta = find(source, &[b"meta"]).ok_or_else(|| Error::damaged("the picture has no list of items"))?.skip(4);
    // Tiles and thumbnails have sizes too, and are smaller.
    let sizes = find(meta, &[b"iprp", b"ipco"]).into_iter().flat_map(boxes).filter(|found| found.0 == *b"ispe");
    picture.size =
        sizes.filter_map(|(_, size)| big(size, 4, 4).ok().zip(big(size, 8, 4).ok())).max_by_key(|size| size.0 * size.1);
    let Some(items) = find(meta, &[b"iinf"]) else { return Ok(()) };
    let (mut exif, mut xmp) = (None, None);
    for (_, item) in boxes(items.skip(if big(items, 0, 1)? == 0 { 6 } else { 8 })) {
        let id_size = if big(item, 0, 1)? < 3 { 2 } else { 4 };
        let (id, kind) = (big(item, 4, id_size)?, item.skip(6 + id_size as u64));
        if after(kind, b"Exif").is_some() {
            exif = exif.or(Some(id));
        } else if memchr::memmem::find(&kind.bytes(0, 256)?, b"application/rdf+xml").is_some() {
            xmp = xmp.or(Some(id));
        }
    }
    if let Some(block) = locate(source, meta, exif)? {
        picture.exif = Some(block.skip(4 + big(block, 0, 4)?));
    }
    locate(source, meta, xmp)?.map_or(Ok(()), |packet| picture.set_xmp(packet))
}

/// The first extent of an item (ISO 14496-12, 8.11.3).
fn locate<'a>(file: Source<'a>, meta: Source<'a>, id: Option<u64>) -> Result<Option<Source<'a>>> {
    let Some((id, table)) = id.zip(find(meta, &[b"iloc"])) else { return Ok(None) };
    let (version, sizes, mut position) = (big(table, 0, 1)?, big(table, 4, 2)?, 6);
    let [offset_size, length_size, base_size, index_size] = [12, 8, 4, 0].map(|shift| (sizes >> shift & 15).min(8));
    let (id_size, method_size, index_size) = match version {
        0 => (2, 0, 0),
        1 => (2, 2, index_size),
        _ => (4, 2, index_size),
    };
    let mut next = |size: u64| {
        position += size;
        big(table, position - size, size as usize)
    };
    for _ in 0..next(id_size)? {
        let (item, method, _, base) = (next(id_size)?, next(method_size)?, next(2)?, next(base_size)?);
        let extents = next(2)?;
        for _ in 0..if length_size == 0 { extents.min(1) } else { extents } {
            let (_, offset, length) = (next(index_size)?, next(offset_size)?, next(length_size)?);
            if item == id {
                let store = if method & 15 == 1 { find(meta, &[b"idat"]) } else { Some(file) };
                return Ok(store.map(|store| store.skip(base).range(offset, length)));
            }
        }
    }
    Ok(None)
}
