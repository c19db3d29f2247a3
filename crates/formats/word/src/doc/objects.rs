//! What is kept outside the stories: pictures, WordArt, alternative text, and the values of form fields.

use std::collections::BTreeMap;

use sieva_bytes::{Cursor, Window, u16_at, u32_at};
use sieva_core::{Picture, Result, Sink, Source};
use sieva_flow::{Object, Objects};
use sieva_ole::blip;
use sieva_ole::office_art::{Header, PROPERTIES, Properties};

use super::Streams;
use super::lists::counted_text;
use super::styles::Run;
use crate::model::{Flow, RunFormat, TWIPS_PER_POINT};

const MAX_RECORD: usize = 1 << 20;
const MAX_FLOATING_PICTURES: usize = 20_000;
const DRAWING_GROUP: u16 = 0xF000;
const DRAWING: u16 = 0xF002;
const SHAPE: u16 = 0xF00A;
/// The kinds of picture that start with a shape, and with the name of a file and then a shape.
const SHAPE_PICTURE: u16 = 0x64;
const LINKED_PICTURE: u16 = 0x66;
/// The result of a form field that stands for "the default".
const UNSET: u16 = 25;

/// The key of a picture is the offset of its record: after `d` in the data stream, and after `t` in the table stream.
impl Objects for Streams<'_> {
    fn give(&self, object: &Object, key: &str, sink: &mut Sink<'_>) -> Result<()> {
        let Object::Picture(picture) = object else { return Ok(()) };
        sink.picture(Picture::clone(picture), |file| {
            let Some(offset) = key.get(1..).and_then(|offset| offset.parse().ok()) else { return Ok(()) };
            let stream = if key.starts_with('d') { self.data } else { self.table };
            blip::push_picture(stream.skip(offset), self.main, self.context, file)
        })
    }
}

/// Gives the picture that a run stands for (2.9.192).
pub(super) fn give_picture(data: Source<'_>, run: &Run, flow: &mut Flow<'_, '_>) -> Result<()> {
    let start = u64::from(run.data_offset);
    let header = data.bytes(start, 36)?;
    // The size in twips, and its scale in thousandths.
    let side = |at| f32::from(u16_at(&header, at)) * f32::from(u16_at(&header, at + 4)) / 1000.0 / TWIPS_PER_POINT;
    let mut picture = Picture { size: (header.len() == 36).then(|| [side(28), side(30)]), ..Picture::default() };
    let mut offset = start + u64::from(u16_at(&header, 4));
    match u16_at(&header, 6) {
        SHAPE_PICTURE => {}
        LINKED_PICTURE => offset += 1 + u64::from(u16_at(&data.bytes(offset, 2)?, 0) as u8),
        _ => return flow.picture(picture, "", &run.format, run.deleted),
    }
    let length =
        Header::SIZE as u64 + Header::parse(&data.bytes(offset, Header::SIZE)?).map_or(0, |shape| shape.len.into());
    let mut is_picture = false;
    for_each_shape(data.range(offset, length), |_, properties| {
        is_picture |= properties.picture().is_some();
        picture.description = properties.description();
        give_text(properties, &run.format, run.deleted, flow)
    })?;
    // A shape that stands in the line has no picture after it.
    if is_picture && offset + length < start + u64::from(u32_at(&header, 0)) {
        flow.picture(picture, &format!("d{}", offset + length), &run.format, run.deleted)?;
    }
    Ok(())
}

fn give_text(properties: Properties<'_>, format: &RunFormat, deleted: bool, flow: &mut Flow<'_, '_>) -> Result<()> {
    properties.word_art().map_or(Ok(()), |text| flow.text_box(&text, format, deleted))?;
    flow.description(&properties.description(), format, deleted)
}

/// The shapes that float beside the text ([MS-DOC] 2.9.171).
pub(super) struct Drawings<'a> {
    source: Source<'a>,
    /// Where they start in the table stream.
    offset: u64,
    /// The key and the description of each picture that has not been given, by the id of its shape.
    pictures: BTreeMap<u32, (String, String)>,
    has_text: bool,
}

impl<'a> Drawings<'a> {
    pub(super) fn read(table: Source<'a>, (offset, length): (u64, u32)) -> Result<Self> {
        let source = table.range(offset, length.into());
        let mut this = Self { source, offset, pictures: BTreeMap::new(), has_text: false };
        let keys = this.picture_offsets()?;
        for_each_shape(source, |id, properties| {
            this.has_text |= properties.has_text();
            if this.pictures.len() < MAX_FLOATING_PICTURES
                && let Some(number) = properties.picture()
            {
                let key = keys.get(number as usize - 1).map(|offset| format!("t{offset}")).unwrap_or_default();
                let mut description = properties.description();
                description.truncate(description.floor_char_boundary(1000));
                this.pictures.insert(id, (key, description));
            }
            Ok(())
        })?;
        Ok(this)
    }

    fn picture_offsets(&self) -> Result<Vec<u64>> {
        let mut at = Header::SIZE as u64;
        // The store is the first or second record of the group.
        for _ in 0..2 {
            let Some(header) = Header::parse(&self.source.bytes(at, Header::SIZE)?) else { break };
            at += Header::SIZE as u64;
            if header.kind == blip::STORE {
                let entries = blip::store_entries(self.source.range(at, header.len.into()))?;
                return Ok(entries.into_iter().map(|entry| self.offset + at + entry).collect());
            }
            at += u64::from(header.len);
        }
        Ok(Vec::new())
    }

    /// Gives the picture that an anchor (2.9.253) names, if it names one.
    pub(super) fn give_anchored(&mut self, anchor: &[u8], run: &Run, flow: &mut Flow<'_, '_>) -> Result<()> {
        let Some((key, description)) = self.pictures.remove(&u32_at(anchor, 0)) else { return Ok(()) };
        let side = |at| (u32_at(anchor, at + 8) as i32).abs_diff(u32_at(anchor, at) as i32) as f32 / TWIPS_PER_POINT;
        let picture = Picture { description, size: Some([side(4), side(8)]), ..Picture::default() };
        flow.picture(picture, &key, &run.format, run.deleted)
    }

    /// Gives the WordArt and the alternative text of all shapes, and the pictures within groups.
    pub(super) fn give_rest(self, flow: &mut Flow<'_, '_>) -> Result<()> {
        let format = RunFormat::default();
        if self.has_text {
            for_each_shape(self.source, |_, properties| give_text(properties, &format, false, flow))?;
        }
        for (key, description) in self.pictures.into_values() {
            flow.picture(Picture { description, ..Picture::default() }, &key, &format, false)?;
        }
        Ok(())
    }
}

/// Calls `visit` with the id and the properties of each shape.
fn for_each_shape(drawings: Source<'_>, mut visit: impl FnMut(u32, Properties<'_>) -> Result<()>) -> Result<()> {
    let (mut window, mut offset, mut drawing_end) = (Window::new(drawings), 0, None);
    let mut id = 0;
    // A byte before each drawing says whose it is.
    while let Some(header) = {
        offset += u64::from(drawing_end.take_if(|end| *end <= offset).is_some());
        Header::parse(window.get(offset, Header::SIZE)?)
    } {
        offset += Header::SIZE as u64;
        match header.kind {
            DRAWING_GROUP | DRAWING => drawing_end = Some(offset + u64::from(header.len)),
            SHAPE => id = u32_at(window.get(offset, 4)?, 0),
            PROPERTIES => visit(id, Properties::new(header, window.get(offset, MAX_RECORD.min(header.len as usize))?))?,
            _ => {}
        }
        if !header.is_container || header.kind == DRAWING_GROUP {
            offset += u64::from(header.len);
        }
    }
    Ok(())
}

/// Gives the state of the check box, or the choice of the drop-down list, that a run holds the data of (2.9.78). Its
/// name, its help texts and the other choices are stored text.
pub(super) fn give_form_field(data: Source<'_>, run: &Run, flow: &mut Flow<'_, '_>) -> Result<()> {
    let length = u32_at(&data.bytes(run.data_offset.into(), 4)?, 0) as usize;
    let bytes = data.bytes(run.data_offset.into(), length.min(MAX_RECORD))?;
    let mut texts = Vec::new();
    let value = read_form_field(Cursor::at(&bytes, u16_at(&bytes, 4).into()), &mut texts).ok().flatten();
    texts.iter().try_for_each(|text| flow.store(text))?;
    value.map_or(Ok(()), |value| flow.form_value(&value, &run.format, run.deleted))
}

fn read_form_field(mut cursor: Cursor<'_>, texts: &mut Vec<String>) -> Result<Option<String>> {
    const TEXT: u16 = 0;
    const CHECK_BOX: u16 = 1;
    let (version, flags) = (cursor.u32()?, cursor.u16()?);
    if version != u32::MAX {
        return Ok(None);
    }
    let mut next_text = |cursor: &mut Cursor<'_>| {
        texts.push(counted_text(cursor)?);
        cursor.u16()
    };
    next_text(cursor.skip(4)?)?;
    let default = if flags & 3 == TEXT { next_text(&mut cursor)? } else { cursor.u16()? };
    let chosen = Some(flags >> 2 & 0x1F).filter(|result| *result != UNSET).unwrap_or(default);
    // Its format, two help texts and two macros come before the choices.
    let rest = (0..5).try_for_each(|_| next_text(&mut cursor).map(drop));
    match flags & 3 {
        TEXT => return Ok(None),
        CHECK_BOX => return Ok(Some(if chosen == 0 { "☐" } else { "☒" }.into())),
        _ => rest?,
    }
    let count = cursor.skip(2)?.u16()?;
    cursor.skip(2)?;
    let first = texts.len();
    texts.extend((0..count).map_while(|_| counted_text(&mut cursor).ok()));
    Ok(texts.get(first + usize::from(chosen)).cloned())
}
