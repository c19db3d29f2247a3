//! The boxes of ISO base media files (ISO 14496-12), which MP4, QuickTime, HEIF and AVIF are made of.

use sieva_core::Source;

use crate::bytes::big;

/// Each box in `rest`, with its content.
pub fn boxes(mut rest: Source<'_>) -> impl Iterator<Item = ([u8; 4], Source<'_>)> {
    std::iter::from_fn(move || {
        let (header, size) = match big(rest, 0, 4).ok()? {
            0 => (8, rest.len()),
            1 => (16, big(rest, 8, 8).ok()?),
            size => (8, size),
        };
        let found = (rest.array(4).ok()?, rest.range(header, size.checked_sub(header)?));
        rest = rest.skip(size);
        Some(found)
    })
}

/// The content of the box at the end of `path`.
pub fn find<'a>(source: Source<'a>, path: &[&[u8; 4]]) -> Option<Source<'a>> {
    path.iter().try_fold(source, |parent, &name| boxes(parent).find(|found| found.0 == *name).map(|found| found.1))
}

/// Whether the file declares any of these brands.
pub fn has_brand(head: &[u8], brands: &[&[u8; 4]]) -> bool {
    let [_, _, _, size, b'f', b't', b'y', b'p', rest @ ..] = head else { return false };
    rest.as_chunks().0.iter().take(usize::from(*size).saturating_sub(8) / 4).any(|brand| brands.contains(&brand))
}
