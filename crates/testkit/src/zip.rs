//! A ZIP writer that is independent of the reader under test.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;

/// A ZIP archive of deflated members.
pub fn zip<N: AsRef<str>, C: AsRef<[u8]>>(members: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    build(members, true)
}

/// A ZIP archive of stored members.
pub fn zip_stored<N: AsRef<str>, C: AsRef<[u8]>>(members: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    build(members, false)
}

fn build<N: AsRef<str>, C: AsRef<[u8]>>(members: impl IntoIterator<Item = (N, C)>, deflate: bool) -> Vec<u8> {
    let (mut archive, mut directory, mut count) = (Vec::new(), Vec::new(), 0u16);
    for (name, content) in members {
        let (name, content) = (name.as_ref().as_bytes(), content.as_ref());
        let data = if deflate {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(content).and_then(|()| encoder.finish()).expect("writing to memory")
        } else {
            content.to_vec()
        };
        // Version, UTF-8 flag, method, time and date (2020-01-31 09:00), then sizes: APPNOTE 4.3.7.
        let mut common = [20, 0x800, if deflate { 8 } else { 0 }, 0x4800, 0x503F].map(u16::to_le_bytes).concat();
        common
            .extend([crc32fast::hash(content), data.len() as u32, content.len() as u32].map(u32::to_le_bytes).concat());
        common.extend([name.len() as u16, 0].map(u16::to_le_bytes).concat());
        let offset = (archive.len() as u32).to_le_bytes();
        directory.extend([b"PK\x01\x02\x14\0", &common[..], &[0; 10], &offset, name].concat());
        archive.extend([b"PK\x03\x04", &common[..], name, &data].concat());
        count = count.saturating_add(1);
    }
    let counts = [0, 0, count, count].map(u16::to_le_bytes).concat();
    let place = [directory.len() as u32, archive.len() as u32].map(u32::to_le_bytes).concat();
    [&archive, &directory, &b"PK\x05\x06"[..], &counts, &place, &[0; 2]].concat()
}
