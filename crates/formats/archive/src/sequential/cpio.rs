//! cpio, in its binary, octal (`odc`) and hexadecimal (`newc`, `crc`) forms; see cpio(5).

use std::io::Read;

use sieva_core::{Context, Error, Result, Sink};

use super::{Feed, name, number};
use crate::codec::read_array;
use crate::member::{Member, unix_time};

struct Header {
    mode: u64,
    modified: u64,
    name_size: u64,
    size: u64,
    length: u64,
    alignment: u64,
}

impl Header {
    fn read(mut input: impl Read) -> Result<Option<Self>> {
        let build = |fields: [Option<u64>; 4], length, alignment| {
            let [mode, modified, name_size, size] = fields;
            Some(Self { mode: mode?, modified: modified?, name_size: name_size?, size: size?, length, alignment })
        };
        Ok(match &read_array::<6>(&mut input)? {
            b"070701" | b"070702" => {
                let rest = read_array::<104>(input)?;
                build([1, 5, 11, 6].map(|field| number(&rest[field * 8..][..8], 16)), 110, 4)
            }
            b"070707" => {
                let rest = read_array::<70>(input)?;
                build([12..18, 42..53, 53..59, 59..70].map(|field| number(&rest[field], 8)), 76, 1)
            }
            [first @ 0xC7, 0x71, ..] | [first @ 0x71, 0xC7, ..] => {
                let rest = read_array::<20>(input)?;
                let decode = if *first == 0xC7 { u16::from_le_bytes } else { u16::from_be_bytes };
                let word = |index: usize| u64::from(decode(rest.as_chunks().0[index]));
                build([word(0), word(5) << 16 | word(6), word(7), word(8) << 16 | word(9)].map(Some), 26, 2)
            }
            _ => None,
        })
    }
}

/// The marks are short, so the first name must also end where the header says.
pub fn is_header(head: &[u8]) -> bool {
    matches!(head.first(), Some(b'0' | 0xC7 | 0x71))
        && Header::read(head).ok().flatten().is_some_and(|header| {
            let name = head.get(header.length as usize..).unwrap_or_default();
            memchr::memchr(0, name).is_some_and(|end| end as u64 + 1 == header.name_size)
        })
}

pub fn read(feed: &mut Feed<'_>, _: &Context<'_>, sink: &mut Sink<'_>) -> Result<()> {
    const KIND: u64 = 0o170_000;
    const REGULAR_FILE: u64 = 0o100_000;
    loop {
        let header = Header::read(&mut *feed)?.ok_or_else(|| Error::damaged("a header of the archive is damaged"))?;
        let path = name(&feed.header_bytes(header.name_size)?);
        feed.align(header.length + header.name_size, header.alignment)?;
        if path == "TRAILER!!!" {
            // Another archive may follow the padding, as in a boot image.
            match crate::codec::skip_padding(feed)? {
                true => continue,
                false => return Ok(()),
            }
        }
        let member = Member::new(path, unix_time(header.modified));
        // Of several hard links, only the last has the content.
        if header.mode & KIND == REGULAR_FILE && header.size > 0 {
            feed.give(member, header.size, sink)?;
        } else {
            member.list(sink)?;
            feed.skip(header.size)?;
        }
        feed.align(header.size, header.alignment)?;
    }
}
