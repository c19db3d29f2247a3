//! `ar`, with the long names of GNU, Windows and BSD; see ar(5).

use std::io::Read;

use sieva_core::{Context, Error, Result, Sink};

use super::{Feed, name, number};
use crate::codec::read_array;
use crate::member::{Exact, Member, unix_time};

pub const MAGIC: &[u8] = b"!<arch>\n";

pub fn read(feed: &mut Feed<'_>, context: &Context<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let damaged = || Error::damaged("a header of the archive is damaged");
    feed.skip(MAGIC.len() as u64)?;
    let mut long_names = context.spool();
    while !feed.is_at_end()? {
        let header = read_array::<60>(&mut *feed)?;
        let size = number(&header[48..58], 10).filter(|_| header.ends_with(b"`\n")).ok_or_else(damaged)?;
        let (path, name_size) = match header[..16].trim_ascii_end() {
            b"//" => {
                long_names.fill(Exact(feed.by_ref().take(size)))?;
                (None, size)
            }
            [b'#', b'1', b'/', digits @ ..] => {
                let length = number(digits, 10).filter(|&length| length <= size).ok_or_else(damaged)?;
                (Some(name(&feed.header_bytes(length)?)), length)
            }
            // Without a number, it is a table of symbols.
            [b'/', digits @ ..] => match number(digits, 10) {
                Some(offset) => {
                    let names = long_names.source().bytes(offset, 4096)?;
                    (names.split(|&byte| byte == b'\n').next().map(name), 0)
                }
                None => (None, 0),
            },
            short => (Some(name(short)), 0),
        };
        match path.filter(|path| !path.starts_with("__.SYMDEF")) {
            Some(path) => {
                let member = Member::new(path.trim_end_matches('/'), number(&header[16..28], 10).and_then(unix_time));
                feed.give(member, size - name_size, sink)?;
            }
            None => feed.skip(size - name_size)?,
        }
        feed.align(size, 2)?;
    }
    Ok(())
}
