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
    let (mut archive, mut directory, mut count) = (Vec::new(), Vec::new(), 0u64);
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
        count += 1;
    }
    let short_count = u16::try_from(count).unwrap_or(u16::MAX);
    let counts = [0, 0, short_count, short_count].map(u16::to_le_bytes).concat();
    let place = [directory.len() as u32, archive.len() as u32].map(u32::to_le_bytes).concat();
    if short_count == u16::MAX {
        // The Zip64 end record and its locator: APPNOTE 4.3.14 and 4.3.15.
        let (size, start) = (directory.len() as u64, archive.len() as u64);
        let fields = [count, count, size, start].map(u64::to_le_bytes).concat();
        directory.extend([b"PK\x06\x06", &44u64.to_le_bytes()[..], &[45, 0, 45, 0], &[0; 8], &fields].concat());
        directory.extend([b"PK\x06\x07\0\0\0\0", &(start + size).to_le_bytes()[..], &[1, 0, 0, 0]].concat());
    }
    [&archive, &directory, &b"PK\x05\x06"[..], &counts, &place, &[0; 2]].concat()
}
