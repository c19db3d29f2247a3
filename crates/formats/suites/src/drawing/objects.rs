//! The objects of a drawing, in the order of their handles, and the text of its entities: chapters 20 and 23 of the
//! specification.

use sieva_bytes::{Cursor, Window, u32_at};
use sieva_charset::Charset;
use sieva_core::{Error, Result, Sink, Source, Visibility, WarningKind, keys};

use super::bits::Bits;
use super::classes::{Classes, Kind};
use super::sections::Sections;
use super::{Drawing, Release};
use crate::lettering::{give_lettering, unescaped};

/// The sizes and the type of an object are within this many bytes.
const LONGEST_START: usize = 24;

/// What is left of an object.
pub(super) struct Fields<'a> {
    pub(super) data: Bits<'a>,
    pub(super) strings: Bits<'a>,
    pub(super) drawing: Drawing,
}

pub(super) fn give([classes, map, objects]: Sections<Source<'_>>, drawing: Drawing, sink: &mut Sink<'_>) -> Result<()> {
    let mut known = Classes::default();
    sink.attempt("the classes", |_| known.read(classes, drawing))?;
    let (mut map, mut objects, mut at) = (Window::new(map), Window::new(objects), 0);
    // The map is in pieces, each with its length before it and a checksum after it. The last is empty.
    loop {
        let length = Cursor::new(map.get(at, 2)?).big_endian(2)? as usize;
        if length <= 2 {
            return Ok(());
        }
        let mut piece = Cursor::new(Cursor::new(map.get(at + 2, length - 2)?).take(length - 2)?);
        let mut offset = 0u64;
        while !piece.is_empty() {
            let _handle = modular(&mut piece)?;
            offset = offset.wrapping_add_signed(signed_modular(&mut piece)?);
            sink.attempt("an object", |sink| give_object(&mut objects, offset, &known, drawing, sink))?;
        }
        at += length as u64 + 2;
    }
}

/// An `MC`: seven bits in each byte, the lowest first.
fn modular(rest: &mut Cursor<'_>) -> Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = rest.u8()?;
        value |= u64::from(byte & 0x7F) << shift;
        if byte & 0x80 == 0 {
            return Ok(value);
        }
    }
    Err(Error::damaged("a number is damaged"))
}

/// An `MC` whose highest bit is its sign.
fn signed_modular(rest: &mut Cursor<'_>) -> Result<i64> {
    let before = rest.len();
    let value = modular(rest)?;
    let sign = 1u64 << (7 * (before - rest.len()) - 1).min(63);
    let size = (value & (sign - 1)) as i64;
    Ok(if value & sign == 0 { size } else { -size })
}

fn read_type(data: &mut Bits<'_>, release: Release) -> Result<u16> {
    if release < Release::R2010 {
        return data.short();
    }
    match data.bits(2)? {
        0 => data.byte().map(u16::from),
        1 => Ok(0x1F0 + u16::from(data.byte()?)),
        _ => data.raw_short(),
    }
}

fn give_object(
    objects: &mut Window<'_>,
    offset: u64,
    classes: &Classes,
    drawing: Drawing,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let release = drawing.release;
    if offset >= objects.source().len() {
        return Err(Error::damaged("it is missing"));
    }
    let start = objects.get(offset, LONGEST_START)?;
    let mut rest = Cursor::new(start);
    // An `MS`: fifteen bits in each of two words.
    let low = u64::from(rest.u16()?);
    let size = if low & 0x8000 == 0 { low } else { low & 0x7FFF | u64::from(rest.u16()?) << 15 };
    let handle_bits = if release >= Release::R2010 { modular(&mut rest)? } else { 0 };
    let body = offset + (start.len() - rest.len()) as u64;
    let kind = classes.kind(read_type(&mut Bits::new(rest.rest()), release)?);
    if size == 0 || body + size > objects.source().len() {
        return Err(Error::damaged("it is missing"));
    }
    let has_strings = release >= Release::R2007;
    let is_wanted = match kind {
        Kind::Record if release < Release::R2004 => sink.wants_properties(),
        Kind::Shape | Kind::Record | Kind::Other => has_strings && sink.wants_visibility(Visibility::Stored),
        _ => sink.wants_text(),
    };
    if !is_wanted {
        return Ok(());
    }

    sink.context().require_memory(3 * size)?;
    // The map can name one object any number of times.
    sink.context().charge(size)?;
    let mut data = Bits::new(objects.get(body, size as usize)?);
    read_type(&mut data, release)?;
    let data_end = match release {
        Release::R2000 | Release::R2004 | Release::R2007 => data.raw_long()?.into(),
        _ => (8 * size).saturating_sub(handle_bits),
    };
    let strings = if has_strings { data.strings_before(data_end)? } else { Bits::default() };
    let mut fields = Fields { data, strings, drawing };
    match kind {
        Kind::Record if !has_strings => fields.give_properties(sink)?,
        Kind::Shape | Kind::Record | Kind::Other => {}
        _ => sink.scoped(|sink| fields.give_entity(kind, sink))?,
    }
    // Names of layers, blocks and styles, the tags of attributes, and the like.
    while sink.wants_visibility(Visibility::Stored) && fields.strings.remaining() > 0 {
        let Ok(string) = fields.string() else { break };
        sink.stored(&unescaped(&string))?;
    }
    Ok(())
}

fn hide_if(is_hidden: bool, sink: &mut Sink<'_>) {
    sink.set_visibility(sink.visibility().max(Visibility::hidden_if(is_hidden)));
}

impl Fields<'_> {
    pub(super) fn string(&mut self) -> Result<String> {
        let (bytes, charset) = if self.drawing.release < Release::R2007 {
            let length = self.data.short()?;
            (self.data.bytes(length.into())?, self.drawing.charset)
        } else if self.strings.remaining() > 0 {
            let length = self.strings.short()?;
            (self.strings.bytes(2 * u64::from(length))?, Charset::UTF_16LE)
        } else {
            return Ok(String::new());
        };
        Ok(charset.decode(&bytes).trim_end_matches('\0').into())
    }

    /// Passes over the handle and the data of other programs, with which every object starts.
    fn skip_identity(&mut self) -> Result<()> {
        self.data.skip_handle()?;
        while let length @ 1.. = self.data.short()? {
            self.data.skip_handle()?.skip(8 * u64::from(length))?;
        }
        Ok(())
    }

    /// Reads what all entities have. Gives the picture that stands in for it, and whether it is invisible.
    fn common(&mut self) -> Result<(Vec<u8>, bool)> {
        const HAS_TRUE_COLOUR: u16 = 0x8000;
        const HAS_NAMED_COLOUR: u16 = 0x4000;
        const HAS_TRANSPARENCY: u16 = 0x2000;
        self.skip_identity()?;
        let (data, release) = (&mut self.data, self.drawing.release);
        let mut picture = Vec::new();
        if data.flag()? {
            let length = if release >= Release::R2010 { data.long_long()? } else { data.raw_long()?.into() };
            picture = data.bytes(length)?;
        }
        if release == Release::R13 {
            let _size = data.raw_long()?;
        }
        let _reactors = data.skip(2)?.long()?;
        // Flags that say which handles follow.
        data.skip(if release == Release::R13 || release >= Release::R2013 { 2 } else { 1 })?;

        let colour = data.short()?;
        if release >= Release::R2004 && colour & (HAS_TRUE_COLOUR | HAS_NAMED_COLOUR) == HAS_TRUE_COLOUR {
            data.long()?;
        }
        if release >= Release::R2004 && colour & HAS_TRANSPARENCY != 0 {
            data.long()?;
        }
        // The scale of its line type, and the flags of its line type, plot style, material, shadow and visual styles.
        data.skip_doubles(1)?.skip(match release {
            Release::R13 => 0,
            Release::R2000 | Release::R2004 => 4,
            Release::R2007 => 14,
            _ => 17,
        })?;
        let is_invisible = data.short()? & 1 != 0;
        if release >= Release::R2000 {
            let _line_weight = data.byte()?;
        }
        Ok((picture, is_invisible))
    }

    fn give_entity(&mut self, kind: Kind, sink: &mut Sink<'_>) -> Result<()> {
        let (picture, is_invisible) = self.common()?;
        hide_if(is_invisible, sink);
        let release = self.drawing.release;
        match kind {
            Kind::Text => give_lettering(&self.line()?, false, sink),
            Kind::Attribute | Kind::AttributeDefinition => {
                hide_if(kind == Kind::AttributeDefinition, sink);
                self.give_attribute(sink)
            }
            Kind::Paragraphs => {
                // Its place, two directions, its width and its letters' height, and then its attachment and direction.
                self.data.skip_doubles(if release >= Release::R2007 { 12 } else { 11 })?.short()?;
                self.data.short()?;
                self.data.skip_doubles(2)?;
                give_lettering(&self.string()?, true, sink)
            }
            Kind::Tolerance => {
                if release == Release::R13 {
                    self.data.short()?;
                    self.data.skip_doubles(2)?;
                }
                self.data.skip_doubles(9)?;
                give_lettering(&self.string()?, true, sink)
            }
            // A leader's strings are its text, or the values of its block's attributes.
            Kind::Leader if release >= Release::R2007 => {
                while self.strings.remaining() > 0 {
                    give_lettering(&self.string()?, true, sink)?;
                }
                Ok(())
            }
            Kind::Embedded => {
                self.data.short()?;
                if release >= Release::R2000 {
                    self.data.short()?;
                }
                let length = self.data.long()?;
                let object = self.data.bytes(length.into())?;
                let start = memchr::memmem::find(&object, sieva_ole::MAGIC);
                let start = start.ok_or_else(|| Error::unsupported("an object of OLE 1 is not read"))?;
                sieva_ole::embed_file(object[start..].into(), "object", sink)
            }
            _ if picture.is_empty() => {
                sink.omission(Visibility::Shown, WarningKind::Unsupported, "an entity of an unknown class is not read");
                Ok(())
            }
            _ => self.give_picture(&picture, sink),
        }
    }

    /// Reads the fields of a text of one line, which attributes have too, and gives the text.
    fn line(&mut self) -> Result<String> {
        const RAW_DOUBLE: u64 = 64;
        let data = &mut self.data;
        if self.drawing.release == Release::R13 {
            data.skip_doubles(1)?.skip(4 * RAW_DOUBLE)?.skip_doubles(8)?;
            let text = self.string()?;
            (0..3).try_for_each(|_| self.data.short().map(drop))?;
            return Ok(text);
        }
        // Each bit says that a field has its usual value, and is left out.
        let absent = data.byte()?;
        let present = |mask: u8| (!absent & mask).count_ones();
        // The elevation and the place, and the point that it is aligned to.
        data.skip(RAW_DOUBLE * u64::from(present(0x01) + 2))?;
        if present(0x02) > 0 {
            data.skip_patched_double()?.skip_patched_double()?;
        }
        // The direction and the thickness each have a flag of their own.
        for count in [3, 1] {
            if !data.flag()? {
                data.skip_doubles(count)?;
            }
        }
        // Two angles, the height and the width. After the text come its mirroring and its two alignments.
        data.skip(RAW_DOUBLE * u64::from(present(0x1C) + 1))?;
        let text = self.string()?;
        (0..present(0xE0)).try_for_each(|_| self.data.short().map(drop))?;
        Ok(text)
    }

    fn give_attribute(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        const ONE_LINE: u8 = 1;
        const IS_INVISIBLE: u8 = 1;
        let line = self.line()?;
        if self.drawing.release >= Release::R2010 {
            let _version = self.data.byte()?;
        }
        // An attribute of several lines has them all in its next string.
        if self.drawing.release >= Release::R2018 && self.data.byte()? > ONE_LINE {
            let lines = self.string()?;
            if !lines.is_empty() {
                return give_lettering(&lines, true, sink);
            }
            return give_lettering(&line, false, sink);
        }
        let (tag, _length) = (self.string()?, self.data.short()?);
        hide_if(self.data.byte()? & IS_INVISIBLE != 0, sink);
        give_lettering(&line, false, sink)?;
        sink.stored(&unescaped(&tag))
    }

    /// Gives the text among the strokes of an entity's picture: chapter 29.
    fn give_picture(&self, picture: &[u8], sink: &mut Sink<'_>) -> Result<()> {
        const STROKE_HEADER: usize = 8;
        const DOUBLE: usize = 8;
        let mut rest = Cursor::at(picture, 8);
        while rest.len() >= STROKE_HEADER {
            let length = (u32_at(rest.rest(), 0) as usize).max(STROKE_HEADER);
            let stroke = rest.take(length)?;
            // A text has a place and two directions, and in its simpler form a height, a width and a slant.
            let (numbers, charset) = match u32_at(stroke, 4) {
                10 => (12, self.drawing.charset),
                11 => (9, self.drawing.charset),
                36 => (12, Charset::UTF_16LE),
                38 => (9, Charset::UTF_16LE),
                _ => continue,
            };
            let text = charset.decode(Cursor::at(stroke, STROKE_HEADER + DOUBLE * numbers).rest());
            give_lettering(text.split('\0').next().unwrap_or_default(), false, sink)?;
        }
        Ok(())
    }

    /// Before release 2004, the properties are the strings of a record that starts with a mark.
    fn give_properties(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        const MARK: &str = "DWGPROPS COOKIE";
        self.skip_identity()?;
        if self.drawing.release == Release::R13 {
            let _size = self.data.raw_long()?;
        }
        let (_reactors, length) = (self.data.long()?, self.data.long()?);
        let pairs = self.data.bytes(length.into())?;
        let mut rest = Cursor::new(&pairs);
        let mut next_string = || {
            let code = rest.u16().ok().filter(|code| matches!(code, 1..=9 | 300..=309))?;
            let (length, _code_page) = (rest.u16().ok()?, rest.u8().ok()?);
            Some((code, unescaped(&self.drawing.charset.decode(rest.take(length.into()).ok()?))))
        };
        if next_string().is_none_or(|(_, first)| first != MARK) {
            return Ok(());
        }
        while let Some((code, value)) = next_string() {
            match code {
                2 => sink.property(keys::TITLE, value),
                3 => sink.property(keys::SUBJECT, value),
                4 => sink.property(keys::AUTHOR, value),
                6 => sink.property(keys::COMMENT, value),
                7 => sink.property(keys::KEYWORDS, value),
                8 => sink.property(keys::LAST_AUTHOR, value),
                9 => sink.property(keys::REVISION_NUMBER, value),
                _ => {
                    if let Some((name, value)) = value.split_once('=').filter(|(name, _)| !name.is_empty()) {
                        sink.custom_property(name, value);
                    }
                }
            }
        }
        Ok(())
    }
}
