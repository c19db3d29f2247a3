//! The codes of version 6 and all later ones. Headers, notes, comments and boxes lie in packets before the body.

use sieva_bytes::{Cursor, u16_at, u32_at};
use sieva_core::{Error, Result, Role, Sink, Source, Visibility};

use super::{Story, characters, letter, set_attribute};

/// The lengths of the functions from 0xF0 on, with their code at both ends.
const FIXED_LENGTHS: [usize; 15] = [4, 5, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 8, 8];
const INDEX_ENTRY: usize = 14;
const TEXT_PACKET: u8 = 8;
const OBJECT_PACKET: u8 = 0x70;

pub(super) fn read(file: Source<'_>, body: Source<'_>, index: u16, sink: &mut Sink<'_>) -> Result<()> {
    sink.attempt("the body", |sink| Story::read(body, code, sink))?;
    let index = file.skip(index.max(16).into());
    let entries = index.bytes(0, INDEX_ENTRY * usize::from(u16_at(&index.bytes(0, 4)?, 2)))?;
    sink.set_role(Role::Note);
    let packets = |kind: u8| {
        let entries = entries.as_chunks::<INDEX_ENTRY>().0.iter().skip(1).filter(move |entry| entry[1] == kind);
        entries.map(|entry| file.range(u32_at(entry, 10).into(), u32_at(entry, 6).into()))
    };
    for packet in packets(TEXT_PACKET) {
        // A count of blocks, the offset of the first, and the length of each.
        let blocks = u64::from(u16_at(&packet.bytes(0, 2)?, 0));
        sink.context().charge(packet.len())?;
        sink.attempt("a note or a box", |sink| Story::read(packet.skip(6 + 4 * blocks), code, sink))?;
    }
    sink.set_role(Role::Body);
    for (number, packet) in (1..).zip(packets(OBJECT_PACKET)) {
        sink.context().charge(packet.len())?;
        sink.attempt("an object", |sink| give_object(packet, &format!("object{number}"), sink))?;
    }
    Ok(())
}

/// An object of OLE 1 follows a mark and a few numbers. One of OLE 2 lies in the compound file around the document.
fn give_object(packet: Source<'_>, name: &str, sink: &mut Sink<'_>) -> Result<()> {
    const OLE_1: &[u8] = b"/OLE 1.0 ";
    const OBJECT_AT: u64 = 64;
    if memchr::memmem::find(&packet.bytes(0, OBJECT_AT as usize)?, OLE_1).is_none() {
        return Ok(());
    }
    sieva_ole::embed_ole1(packet.skip(OBJECT_AT), name, sink)
}

fn code(story: &mut Story, codes: &mut Cursor<'_>, sink: &mut Sink<'_>) -> Result<()> {
    match codes.u8()? {
        common @ 1..=0x20 => letter(characters::common(common), sink)?,
        plain @ 0x21..=0x7E => sink.char(plain.into())?,
        0x80 | 0x81 => sink.space(),
        0x84 => sink.char('-')?,
        0x87 => sink.paragraph(),
        // The short forms of the ends of lines count down from 0xCF.
        short @ 0xB4..=0xCF => end_of_line(story, 0xD0 - short, sink),
        group @ 0xD0..=0xEF => {
            let (subgroup, length) = (codes.u8()?, usize::from(codes.u16()?));
            codes.skip(length.checked_sub(4).ok_or_else(|| Error::damaged("a function has no length"))?)?;
            match group {
                0xD0 => end_of_line(story, subgroup, sink),
                0xE0 => sink.space(),
                _ => {}
            }
        }
        fixed @ 0xF0..=0xFE => match (fixed, codes.take(FIXED_LENGTHS[usize::from(fixed & 0xF)] - 1)?) {
            (0xF0, data) => letter(characters::in_set(data[1], data[0]), sink)?,
            // What was deleted is kept for undoing.
            (0xF1, [0, ..]) => sink.set_visibility(Visibility::Deleted),
            (0xF1, [1, ..]) => sink.set_visibility(Visibility::Shown),
            (0xF2 | 0xF3, data) => set_attribute(data[0], fixed == 0xF2, sink),
            _ => {}
        },
        _ => {}
    }
    Ok(())
}

fn end_of_line(story: &mut Story, kind: u8, sink: &mut Sink<'_>) {
    match kind {
        1..=3 => sink.space(),
        4..=9 | 0x17..=0x1C => sink.paragraph(),
        0x0A => story.cell(sink),
        0x0B..=0x10 => story.row(sink),
        0x11..=0x13 => story.end_table(sink),
        _ => {}
    }
}
