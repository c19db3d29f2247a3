//! Text that is kept outside the stories: WordArt, alternative text, and the values of form fields.

use sieva_charset::Charset;
use sieva_core::{Result, Source};
use sieva_ole::office_art::{Header, PROPERTIES, Properties};
use sieva_ole::{Cursor, Window};

use super::fib::{u16_at, u32_at};
use super::lists::counted_text;
use crate::model::{Flow, RunFormat};

const MAX_RECORD: usize = 64 << 10;
const DRAWING_GROUP: u16 = 0xF000;
const DRAWING: u16 = 0xF002;
/// The shape properties `pib` and `wzDescription`.
const PICTURE: u16 = 0x104;
const DESCRIPTION: u16 = 0x381;
/// The kind of picture that starts with a shape.
const SHAPE_PICTURE: u16 = 0x64;
/// The result of a form field that stands for "the default".
const UNSET: u16 = 25;

/// Gives the alternative text of the picture whose data is at `offset` (2.9.192).
pub(super) fn give_picture(data: Source<'_>, offset: u32, flow: &mut Flow<'_, '_>) -> Result<()> {
    let header = data.bytes(offset.into(), 8)?;
    if u16_at(&header, 6) != SHAPE_PICTURE {
        return Ok(());
    }
    let shape = data.range(offset.into(), u32_at(&header, 0).into()).skip(u16_at(&header, 4).into());
    let length = Header::parse(&shape.bytes(0, Header::SIZE)?).map_or(0, |header| header.len as usize);
    give_drawings(shape.range(0, (Header::SIZE + length.min(MAX_RECORD)) as u64), flow)
}

/// Gives the WordArt and the alternative text of each shape in the drawings ([MS-DOC] 2.9.171).
pub(super) fn give_drawings(drawings: Source<'_>, flow: &mut Flow<'_, '_>) -> Result<()> {
    let (mut window, mut offset, mut drawing_end) = (Window::new(drawings), 0, None);
    // A byte before each drawing says whose it is.
    while let Some(header) = {
        offset += u64::from(drawing_end.take_if(|end| *end <= offset).is_some());
        Header::parse(window.get(offset, Header::SIZE)?)
    } {
        offset += Header::SIZE as u64;
        if matches!(header.kind, DRAWING_GROUP | DRAWING) {
            drawing_end = Some(offset + u64::from(header.len));
        }
        if header.kind == PROPERTIES {
            let body = window.get(offset, MAX_RECORD.min(header.len as usize))?;
            let (properties, format) = (Properties::new(header, body), RunFormat::default());
            if properties.get(PICTURE).is_some() {
                flow.picture();
            }
            properties.word_art().map_or(Ok(()), |text| flow.aside(&text, &format, false))?;
            let description = Charset::UTF_16LE.decode(properties.get(DESCRIPTION).map_or(&[], |(_, bytes)| bytes));
            flow.description(description.trim_end_matches('\0'), &format, false)?;
        }
        if !header.is_container || header.kind == DRAWING_GROUP {
            offset += u64::from(header.len);
        }
    }
    Ok(())
}

/// The state of the check box, or the choice of the drop-down list, whose data is at `offset` (2.9.78).
pub(super) fn form_value(data: Source<'_>, offset: u32) -> Result<Option<String>> {
    let bytes = data.bytes(offset.into(), 8 << 10)?;
    Ok(parse_form_value(Cursor::at(&bytes, u16_at(&bytes, 4).into())).ok().flatten())
}

fn parse_form_value(mut cursor: Cursor<'_>) -> Result<Option<String>> {
    let (version, flags) = (cursor.u32()?, cursor.u16()?);
    if version != u32::MAX || flags & 3 == 0 {
        return Ok(None);
    }
    let next_text = |cursor: &mut Cursor<'_>| counted_text(cursor).and_then(|_| cursor.u16());
    next_text(cursor.skip(4)?)?;
    let default = cursor.u16()?;
    let chosen = Some(flags >> 2 & 0x1F).filter(|result| *result != UNSET).unwrap_or(default);
    if flags & 3 == 1 {
        return Ok(Some(if chosen == 0 { "☐" } else { "☒" }.into()));
    }
    // Its format, two help texts and two macros come before the choices.
    (0..5).try_for_each(|_| next_text(&mut cursor).map(drop))?;
    let count = cursor.skip(2)?.u16()?;
    cursor.skip(2)?;
    (0..count).map_while(|_| counted_text(&mut cursor).ok()).nth(chosen.into()).map(Ok).transpose()
}
