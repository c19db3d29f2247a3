//! PowerPoint 95: one tree of records with headers of sixteen bytes. There is no specification. The layouts are those of
//! Microsoft's header `serial.h`, which describes an earlier build, and those that the libmwaw project has found.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use sieva_bytes::{u16_at, u32_at};
use sieva_charset::Charset;
use sieva_core::{Bounds, Error, Result, Role, Section, Sink, Source, Visibility, keys};
use sieva_flow::Frame;
use sieva_ole::Entry;

use super::text::{Characters, Field, Font, Paragraph, Text};
use super::{GROWTH, Image, Page, Purpose, Shape, Writer};
use crate::ppt::document::Margins;
use crate::ppt::record::load;
use crate::ppt::shape::{MAX_DEPTH, UNITS_PER_POINT};

const HEADER: usize = 16;
const IS_CONTAINER: u32 = 0xFFFF;

mod kind {
    pub const ROOT: u32 = 3;
    pub const DOCUMENT: u32 = 1000;
    pub const DOCUMENT_ATOM: u32 = 1001;
    pub const SLIDE: u32 = 1006;
    pub const SLIDE_ATOM: u32 = 1007;
    pub const NOTES: u32 = 1008;
    pub const ENVIRONMENT: u32 = 1010;
    pub const MAIN_MASTER: u32 = 1016;
    pub const SLIDE_SHOW_INFO: u32 = 1017;
    pub const TEXTURE: u32 = 1027;
    pub const ROUTING_SLIP: u32 = 1030;
    pub const LIST: u32 = 2000;
    pub const FONTS: u32 = 2005;
    pub const PICTURES: u32 = 2006;
    pub const BITMAP: u32 = 2012;
    /// In a collection, it follows each member, and its instance is that member's id.
    pub const ID: u32 = 2017;
    pub const FIELDS: u32 = 2027;
    pub const RUNS: u32 = 2028;
    pub const ARRAY: u32 = 2030;
    pub const SHAPES: u32 = 3000;
    pub const GROUP: u32 = 3001;
    pub const STYLE: u32 = 3005;
    pub const SHAPE: u32 = 3008;
    pub const SHAPE_ATOM: u32 = 3009;
    pub const PLACEHOLDER_ATOM: u32 = 3011;
    pub const POINTS: u32 = 3035;
    pub const TEXT_BOX: u32 = 4001;
    pub const TEXT_ATOM: u32 = 4003;
    pub const EXTERNAL: u32 = 4014;
    pub const FONT_ATOM: u32 = 4023;
    pub const FONT_DATA: u32 = 4024;
    pub const STRING: u32 = 4026;
    pub const METAFILE: u32 = 4033;
    pub const PICTURE_REFERENCE: u32 = 4036;
    pub const LINE_BREAKING: u32 = 4040;
    pub const HANDOUT: u32 = 4041;
    pub const BOOKMARK: u32 = 4048;
    pub const MARGINS: u32 = 4057;
    pub const MARGINS_ATOM: u32 = 4058;
    pub const TEXT: u32 = 4064;
}

/// What tells records of one kind apart.
mod instance {
    pub const STORAGE_NAME: u32 = 0;
    pub const FIXED_DATE: u32 = 46;
    pub const HEADER: u32 = 47;
    pub const FOOTER: u32 = 48;
    pub const CHARACTER_RUNS: u32 = 47;
    pub const PARAGRAPH_RUNS: u32 = 48;
    pub const FIELD_RUNS: u32 = 49;
    pub const CHARACTERS: u32 = 53;
}

#[derive(Clone, Copy)]
struct Record<'a> {
    kind: u32,
    instance: u32,
    is_container: bool,
    body: Source<'a>,
}

impl Record<'_> {
    /// The 32-bit field at `offset`, or 0.
    fn number(self, offset: u64) -> u32 {
        self.body.array(offset).map_or(0, u32::from_le_bytes)
    }
}

pub(in crate::ppt) fn is_its(stream: Source<'_>) -> bool {
    stream.array::<8>(0).is_ok_and(|start| u32_at(&start, 0) == kind::ROOT && u32_at(&start, 4) == IS_CONTAINER)
}

pub(in crate::ppt) fn read(stream: Source<'_>, storage: Entry<'_, '_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut reader = Reader {
        charset: sieva_ole::charset_of(storage).unwrap_or(Charset::WINDOWS_1252),
        fonts: BTreeMap::new(),
        fields: BTreeMap::new(),
        centre: [0; 2],
        is_damaged: Cell::new(false),
    };
    let document = reader.find(stream, kind::DOCUMENT, 1).ok_or_else(|| Error::damaged("the document is missing"))?;

    let (mut slides, mut masters) = (Vec::new(), Vec::new());
    for child in reader.records(document.body) {
        match child.kind {
            kind::NOTES | kind::HANDOUT => masters.push(child),
            kind::LIST => {
                for page in reader.records(child.body) {
                    match page.kind {
                        // The master of titles is a slide too, whose id has its top bit set.
                        kind::SLIDE if reader.ids(page)[0] >> 31 == 0 => slides.push(page),
                        kind::SLIDE | kind::MAIN_MASTER => masters.push(page),
                        _ => {}
                    }
                    sink.context().require_memory(2 * (size_of_val(&slides[..]) + size_of_val(&masters[..])) as u64)?;
                }
            }
            _ => {}
        }
    }
    sink.property(keys::SLIDE_COUNT, slides.len() as u64);
    if !sink.wants_text() {
        return Ok(());
    }

    let mut writer = Writer::new(Some(storage));
    if let Some(atom) = reader.find(document.body, kind::DOCUMENT_ATOM, 0) {
        reader.centre = [0, 4].map(|at| i64::from(atom.number(at)) / 2);
        writer.size = [0, 4].map(|at| (f64::from(atom.number(at)) / UNITS_PER_POINT) as f32);
    }
    if let Some(environment) = reader.find(document.body, kind::ENVIRONMENT, 0) {
        reader.read_environment(environment, &mut writer)?;
    }
    for (&slide, number) in slides.iter().zip(1..) {
        sink.set_section(Section::Slide(number));
        sink.attempt(format_args!("slide {number}"), |sink| {
            reader.page(slide, Page::Slide(number), &mut writer, sink)
        })?;
    }
    sink.set_section(Section::None);
    let followed = BTreeSet::from_iter(slides.iter().map(|&slide| reader.ids(slide)[1]));
    for master in masters {
        sink.attempt("a master", |sink| {
            let is_unused = master.kind == kind::SLIDE && !followed.contains(&reader.ids(master)[0]);
            sink.set_visibility(sink.visibility().max(Visibility::hidden_if(is_unused)));
            reader.page(master, Page::Master, &mut writer, sink)
        })?;
    }
    writer.finish(sink)?;
    if sink.wants_visibility(Visibility::Stored) {
        reader.give_names(document, MAX_DEPTH, sink)?;
    }
    if reader.is_damaged.get() { Err(Error::damaged("some records are damaged")) } else { Ok(()) }
}

struct Reader {
    charset: Charset,
    fonts: BTreeMap<u32, Font>,
    fields: BTreeMap<u32, Field>,
    /// Places are measured from the centre of the slide.
    centre: [i64; 2],
    is_damaged: Cell<bool>,
}

impl Reader {
    /// The records that follow each other in `rest`. One that is cut short is given as far as it goes.
    fn records<'a>(&self, mut rest: Source<'a>) -> impl Iterator<Item = Record<'a>> {
        std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let header: [u8; HEADER] = rest.array(0).unwrap_or_default();
            let [kind, version, length, instance] = [0, 4, 8, 12].map(|at| u32_at(&header, at));
            let body = rest.range(HEADER as u64, length.into());
            if kind == 0 || body.len() != u64::from(length) {
                self.is_damaged.set(true);
            }
            rest = rest.skip(HEADER as u64 + u64::from(length));
            // Some records say that they are containers and hold plain data.
            let is_data = matches!(kind, kind::STRING | kind::POINTS | kind::BITMAP | kind::FONT_DATA);
            (kind != 0).then_some(Record { kind, instance, is_container: version == IS_CONTAINER && !is_data, body })
        })
    }

    /// The first record of a kind in `records`, or up to `depth` levels below them.
    fn find<'a>(&self, records: Source<'a>, kind: u32, depth: u32) -> Option<Record<'a>> {
        self.records(records).find_map(|record| {
            if record.kind == kind {
                Some(record)
            } else if record.is_container && depth > 0 {
                self.find(record.body, kind, depth - 1)
            } else {
                None
            }
        })
    }

    fn string(&self, records: Source<'_>, instance: u32) -> Result<String> {
        let found = self.records(records).find(|record| record.kind == kind::STRING && record.instance == instance);
        let Some(string) = found else { return Ok(String::new()) };
        Ok(self.charset.decode(&load(string.body)?).trim_end_matches('\0').into())
    }

    /// The id of a slide, and that of its master.
    fn ids(&self, slide: Record<'_>) -> [u32; 2] {
        self.find(slide.body, kind::SLIDE_ATOM, 0).map_or([0; 2], |atom| [atom.number(0), atom.number(4)])
    }

    fn read_environment<'a>(&mut self, environment: Record<'a>, writer: &mut Writer<'a, '_>) -> Result<()> {
        const SLIDE_NUMBER: u16 = 16;
        /// Runs name their fonts in sixteen bits.
        const MAX_MEMBERS: usize = 1 << 16;
        let (mut fonts, mut fields) = (BTreeMap::new(), BTreeMap::new());
        for collection in self.records(environment.body) {
            if !matches!(collection.kind, kind::FONTS | kind::FIELDS | kind::PICTURES) {
                continue;
            }
            let mut member: Option<Record<'a>> = None;
            for record in self.records(collection.body) {
                if record.kind != kind::ID {
                    // Between a member and its id stands an empty record that ends it.
                    if !record.body.is_empty() {
                        member = Some(record);
                    }
                    continue;
                }
                let Some(member) = member.take() else { continue };
                if fonts.len().max(fields.len()).max(writer.pictures.len()) > MAX_MEMBERS {
                    return Err(Error::damaged("a collection is impossibly large"));
                }
                if collection.kind == kind::FIELDS {
                    let is_number = u16_at(&member.body.bytes(0, 2)?, 0) == SLIDE_NUMBER;
                    fields.insert(record.instance, if is_number { Field::SlideNumber } else { Field::Other });
                } else if collection.kind == kind::PICTURES {
                    let image = match member.kind {
                        kind::TEXTURE => self.find(member.body, kind::BITMAP, 0).map(|data| Image::Bitmap(data.body)),
                        _ => self.find(member.body, kind::METAFILE, 1).map(|data| Image::Metafile(data.body)),
                    };
                    writer.pictures.extend(image.map(|image| (record.instance, (image, false))));
                } else if let Some(atom) = self.find(member.body, kind::FONT_ATOM, 0) {
                    // A `LOGFONT`. A second collection has the fonts of pictures, under the same ids.
                    let font: [u8; 60] = atom.body.array(0).unwrap_or([0; 60]);
                    fonts.entry(record.instance).or_insert(Font::new(&font[28..], font[23]));
                }
            }
        }
        (self.fonts, self.fields) = (fonts, fields);
        Ok(())
    }

    fn page(&self, record: Record<'_>, page: Page, writer: &mut Writer<'_, '_>, sink: &mut Sink<'_>) -> Result<()> {
        const HIDDEN: u32 = 1 << 2;
        sink.context().require_memory(GROWTH * record.body.len())?;
        let bytes = load(record.body)?;
        let body = Source::from(&bytes[..]);
        let is_slide = matches!(page, Page::Slide(_));
        if is_slide && self.find(body, kind::SLIDE_SHOW_INFO, 0).is_some_and(|info| info.number(16) & HIDDEN != 0) {
            sink.set_visibility(sink.visibility().max(Visibility::Hidden));
        }

        let mut shapes = Vec::new();
        for list in self.records(body).filter(|child| child.kind == kind::SHAPES) {
            shapes.extend(self.shapes(list, MAX_DEPTH)?);
        }
        // Behind other content a picture is decoration, and alone it is the slide.
        if is_slide && shapes.is_empty() {
            let [right, bottom] = writer.size;
            let bounds = Some(Bounds { right, bottom, ..Bounds::default() });
            shapes.push(Shape { bounds, picture: self.background(body), ..Shape::default() });
        }
        writer.page(&shapes, page, sink)?;
        if let Some(margins) = self.find(body, kind::MARGINS, 0) {
            writer.margins(&self.margins(margins)?, sink)?;
        }
        match self.find(body, kind::NOTES, 0) {
            Some(notes) if is_slide => self.page(notes, Page::Notes, writer, sink),
            _ => Ok(()),
        }
    }

    /// The id of the picture that fills a page's background.
    fn background(&self, page: Source<'_>) -> Option<u32> {
        const PICTURE_FILL: u8 = 7;
        let style = self.find(self.find(page, kind::SHAPE, 0)?.body, kind::STYLE, 0)?;
        let [is_unfilled, fill, _, _, id] = style.body.array(12).ok()?;
        (is_unfilled == 0 && fill == PICTURE_FILL).then_some(id.into())
    }

    fn margins(&self, margins: Record<'_>) -> Result<Margins> {
        let flags = self.find(margins.body, kind::MARGINS_ATOM, 0).and_then(|atom| atom.body.array(0).ok());
        let [has_date, _, _, _, is_fixed, _, has_header, has_footer] = flags.unwrap_or([1; 8]).map(|flag| flag != 0);
        let mut found = Margins::default();
        for (role, instance, is_shown) in [
            (Role::Header, instance::HEADER, has_header),
            (Role::Footer, instance::FIXED_DATE, has_date && is_fixed),
            (Role::Footer, instance::FOOTER, has_footer),
        ] {
            let text = self.string(margins.body, instance)?;
            if !text.is_empty() {
                found.0.push((role, text, is_shown));
            }
        }
        Ok(found)
    }

    /// The shapes of a page or a group, in reading order.
    fn shapes(&self, list: Record<'_>, depth: u32) -> Result<Vec<Shape>> {
        let depth = depth.checked_sub(1).ok_or_else(|| Error::damaged("groups are nested too deeply"))?;
        let mut shapes = Vec::new();
        for record in self.records(list.body).filter(|record| record.is_container) {
            let mut shape = Shape::default();
            for part in self.records(record.body) {
                match part.kind {
                    kind::LIST | kind::SHAPES if record.kind == kind::GROUP => {
                        shape.members.extend(self.shapes(part, depth)?);
                    }
                    _ => self.read_part(part, &mut shape)?,
                }
            }
            if record.kind == kind::GROUP {
                shape.bounds = shape.members.iter().filter_map(|member| member.bounds).reduce(Bounds::union);
            }
            if shape.has_content() {
                shapes.push(shape);
            }
        }
        Shape::put_in_order(&mut shapes);
        Ok(shapes)
    }

    fn read_part(&self, part: Record<'_>, shape: &mut Shape) -> Result<()> {
        /// The kinds of text that are titles.
        const TITLES: [u32; 2] = [0, 6];
        match part.kind {
            kind::SHAPE_ATOM => {
                let edge = |side: usize| i64::from(part.number(12 + 4 * side as u64) as i32) + self.centre[side % 2];
                shape.bounds = Some(Frame::of_page(UNITS_PER_POINT).bounds([0, 1, 2, 3].map(edge)));
            }
            kind::PLACEHOLDER_ATOM => {
                shape.purpose = match part.number(0) as u8 {
                    // A master's title, body, centred title, notes and subtitle.
                    1..=3 | 5 | 10 => Purpose::Prompt,
                    // Its date, slide number and footer, and its header.
                    6..=8 => Purpose::Margin(Role::Footer),
                    9 => Purpose::Margin(Role::Header),
                    _ => Purpose::Content,
                };
            }
            kind::TEXT_BOX => {
                let atom = self.find(part.body, kind::TEXT_ATOM, 1);
                if shape.purpose == Purpose::Content && atom.is_some_and(|atom| TITLES.contains(&atom.number(0))) {
                    shape.purpose = Purpose::Title;
                }
                match self.find(part.body, kind::TEXT, 1) {
                    Some(text) => shape.text = self.text(text)?,
                    None => self.is_damaged.set(true),
                }
            }
            kind::EXTERNAL => {
                shape.picture = self.find(part.body, kind::PICTURE_REFERENCE, 2).map(|atom| atom.number(0));
                for object in self.records(part.body).filter(|record| record.is_container) {
                    let name = self.string(object.body, instance::STORAGE_NAME)?;
                    if !name.is_empty() {
                        shape.object = Some(name);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn text(&self, record: Record<'_>) -> Result<Option<Text>> {
        const HAS_BULLET: u16 = 1;
        const HAS_BULLET_FONT: u16 = 1 << 2;
        let is_characters = |part: &Record<'_>| part.kind == kind::ARRAY && part.instance == instance::CHARACTERS;
        let Some(characters) = self.records(record.body).find(is_characters) else {
            self.is_damaged.set(true);
            return Ok(None);
        };
        if characters.body.is_empty() {
            return Ok(None);
        }
        let mut text = Text::new(load(characters.body)?.into(), self.charset);
        let font = |id: u16| self.fonts.get(&id.into()).copied();
        for runs in self.records(record.body).filter(|part| part.kind == kind::RUNS) {
            let Some(array) = self.find(runs.body, kind::ARRAY, 0) else { continue };
            let array = load(array.body)?;
            // Each run is a count, and then a record with its formatting.
            let mut rest = &array[..];
            while let Some(format) = rest.get(4 + HEADER..) {
                let Some((format, after)) = format.split_at_checked(u32_at(rest, 12) as usize) else { break };
                let count = u32_at(rest, 0);
                match runs.instance {
                    instance::CHARACTER_RUNS => {
                        let font = font(u16_at(format, 0)).unwrap_or_default();
                        text.characters
                            .push(count, Characters::new(font, u16_at(format, 8), u32_at(format, 16) as i32));
                    }
                    instance::PARAGRAPH_RUNS => {
                        let flags = u16_at(format, 0);
                        let own_font = if flags & HAS_BULLET_FONT == 0 { None } else { font(u16_at(format, 8)) };
                        let bullet = (flags & HAS_BULLET != 0).then_some((u16_at(format, 6), own_font));
                        text.paragraphs.push(count, Paragraph { level: u16_at(format, 24) as u8, bullet });
                    }
                    instance::FIELD_RUNS => {
                        // A field takes the place of one character, so a longer run is text whatever it names.
                        let field = if count == 1 { self.fields.get(&u32_at(format, 0)).copied() } else { None };
                        text.fields.push(count, field.unwrap_or_default());
                    }
                    _ => {}
                }
                rest = after;
            }
        }
        Ok(Some(text))
    }

    /// Stores the names of templates, sounds, objects and bookmarks, and the recipients on a routing slip.
    fn give_names(&self, container: Record<'_>, depth: u32, sink: &mut Sink<'_>) -> Result<()> {
        for record in self.records(container.body) {
            match record.kind {
                kind::LINE_BREAKING | kind::MARGINS | kind::TEXT => {}
                kind::STRING => sink.stored(&self.charset.decode(&load(record.body)?))?,
                kind::BOOKMARK | kind::ROUTING_SLIP => sieva_ole::give_strings(record.body, sink)?,
                _ if record.is_container && depth > 0 => self.give_names(record, depth - 1, sink)?,
                _ => {}
            }
        }
        Ok(())
    }
}
