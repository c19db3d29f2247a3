//! PowerPoint 3 and 4: a heap of blocks that name each other by number, in the byte order of the machine that saved it.
//! Version 3 is a file of its own, and version 4 a stream. There is no specification, so this rests on what the libmwaw
//! project has found.

use std::borrow::Cow;
use std::collections::BTreeMap;

use sieva_bytes::{Cursor, u16_at, u32_at};
use sieva_charset::Charset;
use sieva_core::{Bounds, Context, Error, Label, Result, Section, Sink, Source, Visibility, WarningKind, keys};
use sieva_flow::Frame;
use sieva_ole::Entry;

use super::text::{Characters, Field, Font, Paragraph, Text};
use super::{GROWTH, Image, Page, Purpose, Shape, Writer};
use crate::ppt::shape::UNITS_PER_POINT;

pub(in crate::ppt) const STREAM: &str = "PP40";
pub(in crate::ppt) const MAC_MARK: &[u8] = b"\x0B\xAD\xDE\xED\0\0\0";
pub(in crate::ppt) const WINDOWS_MARK: &[u8] = b"\xED\xDE\xAD\x0B";

/// Where the block of the document has a slide's edges, and the numbers of other blocks.
mod document {
    pub const EDGES: usize = 8;
    pub const SLIDES: usize = 34;
    /// Those of slides, notes, handouts and the outline.
    pub const MASTERS: [usize; 3] = [42, 38, 46];
    pub const PICTURES: usize = 74;
    pub const FONTS: usize = 98;
}

pub(in crate::ppt) fn is_its(stream: Source<'_>) -> bool {
    stream.array::<8>(0).is_ok_and(|start| start.starts_with(MAC_MARK) || start.starts_with(WINDOWS_MARK))
}

pub(in crate::ppt) fn read(stream: Source<'_>, storage: Option<Entry<'_, '_>>, sink: &mut Sink<'_>) -> Result<()> {
    const LISTED: usize = 16;
    let head: [u8; 24] = stream.array(0)?;
    let mut heap = Heap::new(stream, &head, storage, sink.context())?;
    let document = heap.load(heap.short(&head, 22).into())?;
    let list = heap.load(heap.long(&heap.load(heap.long(&document, document::SLIDES))?, 6))?;
    let count = usize::from(heap.short(&list, 0));
    sink.property(keys::SLIDE_COUNT, count as u64);
    if !sink.wants_text() {
        return Ok(());
    }

    let mut writer = Writer::new(storage);
    let [left, top, right, bottom] = heap.edges(&document, document::EDGES);
    heap.origin = [left, top];
    writer.size = [right - left, bottom - top].map(|length| (length as f64 / UNITS_PER_POINT) as f32);
    sink.attempt("the fonts", |_| heap.read_fonts(heap.long(&document, document::FONTS)))?;
    let mut natives = Vec::new();
    let pictures = heap.long(&document, document::PICTURES);
    sink.attempt("the pictures", |_| heap.read_pictures(pictures, &mut writer, &mut natives))?;

    for number in 1..=count {
        sink.set_section(Section::Slide(number as u32));
        sink.attempt(format_args!("slide {number}"), |sink| {
            let entry = Cursor::at(&list, LISTED * number).take(LISTED)?;
            heap.slide(heap.long(entry, 12), [Page::Slide(number as u32), Page::Notes], &mut writer, sink)
        })?;
    }
    sink.set_section(Section::None);
    for master in document::MASTERS.map(|at| heap.long(&document, at)).into_iter().filter(|&block| block != 0) {
        sink.attempt("a master", |sink| heap.slide(master, [Page::Master; 2], &mut writer, sink))?;
    }
    for (id, native) in natives {
        sink.embed(Label::named(format!("object{id}")), native)?;
    }
    sink.omission(
        Visibility::Stored,
        WarningKind::Unsupported,
        "the names and links of PowerPoint 3 and 4 are not read",
    );
    writer.finish(sink)
}

struct Heap<'a> {
    stream: Source<'a>,
    context: &'a Context<'a>,
    is_mac: bool,
    version: u32,
    /// The length and the offset of each block.
    table: Source<'a>,
    charset: Charset,
    fonts: BTreeMap<u16, Font>,
    /// The names of the objects' storages, by the ids of their pictures.
    objects: BTreeMap<u32, String>,
    /// The left and the top of a slide.
    origin: [i64; 2],
}

impl<'a> Heap<'a> {
    fn new(stream: Source<'a>, head: &[u8], storage: Option<Entry<'_, '_>>, context: &'a Context<'a>) -> Result<Self> {
        let is_mac = head.starts_with(MAC_MARK);
        if !is_its(stream) {
            return Err(Error::damaged("the presentation's header is missing"));
        }
        let usual = if is_mac { Charset::MAC_ROMAN } else { Charset::WINDOWS_1252 };
        // Properties may have been rewritten on Windows, whose code page says nothing of a Macintosh's text.
        let declared = storage.and_then(sieva_ole::charset_of).filter(|&charset| charset != Charset::WINDOWS_1252);
        let mut heap = Self {
            stream,
            context,
            is_mac,
            version: 0,
            table: stream,
            charset: declared.unwrap_or(usual),
            fonts: BTreeMap::new(),
            objects: BTreeMap::new(),
            origin: [0; 2],
        };
        heap.version = heap.long(head, 4);
        heap.table = stream.range(heap.long(head, 8).into(), 8 * u64::from(heap.short(head, 12)));
        match heap.version {
            3 | 4 => Ok(heap),
            version => Err(Error::unsupported(format!("PowerPoint {version} is not read"))),
        }
    }

    fn short(&self, bytes: &[u8], at: usize) -> u16 {
        if self.is_mac { u16_at(bytes, at).swap_bytes() } else { u16_at(bytes, at) }
    }

    fn long(&self, bytes: &[u8], at: usize) -> u32 {
        if self.is_mac { u32_at(bytes, at).swap_bytes() } else { u32_at(bytes, at) }
    }

    /// The left, top, right and bottom of a rectangle. On the Macintosh the top comes first.
    fn edges(&self, bytes: &[u8], at: usize) -> [i64; 4] {
        let offsets = if self.is_mac { [2, 0, 6, 4] } else { [0, 2, 4, 6] };
        offsets.map(|offset| (self.short(bytes, at + offset) as i16).into())
    }

    fn bounds(&self, bytes: &[u8], at: usize) -> Option<Bounds> {
        let edges = self.edges(bytes, at);
        Some(Frame::of_page(UNITS_PER_POINT).bounds([0, 1, 2, 3].map(|side| edges[side] - self.origin[side % 2])))
    }

    fn block(&self, number: u32) -> Result<Source<'a>> {
        /// The bits above these are flags.
        const LENGTH: u32 = 0x3FFF_FFFF;
        let entry: [u8; 8] = self.table.array(8 * u64::from(number))?;
        let length = u64::from(self.long(&entry, 0) & LENGTH);
        let block = self.stream.range(self.long(&entry, 4).into(), length);
        if block.len() == length { Ok(block) } else { Err(Error::damaged("the presentation is cut short")) }
    }

    fn load(&self, number: u32) -> Result<Cow<'a, [u8]>> {
        let block = self.block(number)?;
        self.context.require_memory(GROWTH * block.len())?;
        // Any number of slides can name one block.
        self.context.charge(block.len())?;
        block.bytes(0, block.len() as usize)
    }

    /// The id and the bytes of each member of a collection that is in use.
    fn members<'b>(&self, collection: &'b [u8]) -> impl Iterator<Item = (u16, &'b [u8])> + use<'b> {
        // It starts with a handle, which is shorter in version 3 for Windows.
        let count_at = if self.is_mac || self.version == 4 { 6 } else { 4 };
        let (count, size) = (self.short(collection, count_at), self.short(collection, count_at + 6));
        let slots = Cursor::at(collection, count_at + 12).rest().chunks_exact(2 + usize::from(size));
        (0..count).zip(slots).filter(|(_, slot)| u16_at(slot, 0) != 0).map(|(id, slot)| (id, &slot[2..]))
    }

    fn read_fonts(&mut self, block: u32) -> Result<()> {
        if matches!(block, 0 | u32::MAX) {
            return Ok(());
        }
        for (id, member) in self.members(&self.load(block)?) {
            let font = if self.is_mac {
                let name = self.load(self.long(&self.load(self.long(member, 0))?, 0))?;
                Font::new(pascal_string(&name), 0)
            } else {
                // A `LOGFONT` of 16-bit Windows.
                Font::new(Cursor::at(member, 18).rest(), u16_at(member, 13) as u8)
            };
            self.fonts.insert(id, font);
        }
        Ok(())
    }

    /// In version 3, the data of an object is a block, which is added to `natives`.
    fn read_pictures(
        &mut self,
        block: u32,
        writer: &mut Writer<'a, '_>,
        natives: &mut Vec<(u16, Source<'a>)>,
    ) -> Result<()> {
        if matches!(block, 0 | u32::MAX) {
            return Ok(());
        }
        let collection = self.long(&self.load(block)?, 0);
        if collection == 0 {
            return Ok(());
        }
        for (id, member) in self.members(&self.load(collection)?) {
            let definition = self.load(self.long(member, 0))?;
            if let Some(at) = memchr::memmem::rfind(&definition, b"Object") {
                let name = definition[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric());
                self.objects.insert(id.into(), name.take(31).map(|&byte| char::from(byte)).collect());
            }
            let native = self.long(&definition, 24);
            if self.version == 3 && !matches!(native, 0 | u32::MAX) {
                natives.push((id, self.block(native)?));
            }
            let content = self.load(self.long(&definition, 20))?;
            let image = match (self.is_mac, self.version) {
                (true, _) => self.block(self.long(&content, 10)).map(Image::QuickDraw),
                (false, 3) => self.block(self.short(&content, 16).into()).map(Image::Metafile),
                (false, _) => self.block(self.short(&content, 18).into()).map(Image::Metafile),
            };
            // An object that has never been drawn has no picture.
            if let Ok(image) = image {
                writer.pictures.insert(id.into(), (image, false));
            }
        }
        Ok(())
    }

    /// Writes the two `pages` of a slide or a master: its own, and that of its notes.
    fn slide(&self, block: u32, pages: [Page; 2], writer: &mut Writer<'_, '_>, sink: &mut Sink<'_>) -> Result<()> {
        const SHORTEST_SLIDE: usize = 32;
        const PAGE: usize = 38;
        let slide = self.load(block)?;
        let slide = Cursor::new(&slide).take(SHORTEST_SLIDE)?;
        for (page, at) in pages.into_iter().zip([8, 12]) {
            let block = self.long(slide, at);
            if block == 0 {
                continue;
            }
            let content = self.load(block)?;
            let content = Cursor::new(&content).take(PAGE)?;
            let mut shapes = Vec::new();
            let read = self
                .read_texts(self.long(content, 0), page, &mut shapes)
                .and_then(|()| self.read_frames(self.long(content, 4), &mut shapes));
            Shape::put_in_order(&mut shapes);
            writer.page(&shapes, page, sink)?;
            sink.recover("the shapes", read)?;
        }
        Ok(())
    }

    /// Adds the shapes that are pictures or objects.
    fn read_frames(&self, block: u32, shapes: &mut Vec<Shape>) -> Result<()> {
        if block == 0 {
            return Ok(());
        }
        // Each compiler fills a byte's flags from another end.
        let has_picture = if self.is_mac { 0x40 } else { 0x02 };
        for frame in self.load(block)?.as_chunks::<32>().0.iter().filter(|frame| frame[2] & has_picture != 0) {
            let id = self.short(frame, 28).into();
            let object = self.objects.get(&id).cloned();
            shapes.push(Shape { bounds: self.bounds(frame, 4), picture: Some(id), object, ..Shape::default() });
        }
        Ok(())
    }

    /// Adds the texts of a page, which follow each other in one block.
    fn read_texts(&self, block: u32, page: Page, shapes: &mut Vec<Shape>) -> Result<()> {
        const BLOCK_HEADER: usize = 14;
        const TEXT_HEADER: usize = 58;
        if block == 0 {
            return Ok(());
        }
        let block = self.load(block)?;
        let (title_at, body_at) = (self.long(&block, 0) as usize, self.long(&block, 4) as usize);
        let mut rest = Cursor::at(&block, BLOCK_HEADER);
        while !rest.is_empty() {
            let at = block.len() - rest.len();
            let header = rest.take(TEXT_HEADER)?;
            let length = self.long(header, 54) as usize;
            let mut text = Text::new(rest.take(length)?.into(), self.charset);
            rest.take_up_to(length % 2);
            let read = self.read_runs(&mut rest, &mut text);
            if page == Page::Master {
                mark_fields(&mut text);
            }
            let purpose = match page {
                Page::Master if at == title_at || at == body_at => Purpose::Prompt,
                _ if at == title_at => Purpose::Title,
                _ => Purpose::Content,
            };
            if length > 0 {
                shapes.push(Shape { bounds: self.bounds(header, 8), purpose, text: Some(text), ..Shape::default() });
            }
            read?;
        }
        Ok(())
    }

    /// Each run starts with its count.
    fn read_runs(&self, rest: &mut Cursor<'_>, text: &mut Text) -> Result<()> {
        let mut runs = || {
            let header = rest.take(12)?;
            let size = usize::from(self.short(header, 6)).max(4);
            Ok::<_, Error>(rest.take(size.saturating_mul(self.long(header, 8) as usize))?.chunks_exact(size))
        };
        let font = |run: &[u8], at| self.fonts.get(&self.short(run, at)).copied();
        for run in runs()? {
            let shift = (self.short(run, 12) as i16).into();
            let characters = Characters::new(font(run, 4).unwrap_or_default(), self.short(run, 8), shift);
            text.characters.push(self.long(run, 0), characters);
        }
        let has_bullet = if self.is_mac { 0x40 } else { 0x01 };
        for run in runs()? {
            let (flags, code) = (u16_at(run, 4) as u8, u16_at(run, 6) & 0xFF);
            let bullet = (flags & has_bullet != 0).then(|| (code, font(run, 8)));
            text.paragraphs.push(self.long(run, 0), Paragraph { level: self.short(run, 16) as u8, bullet });
        }
        Ok(())
    }
}

fn pascal_string(bytes: &[u8]) -> &[u8] {
    let mut rest = Cursor::new(bytes);
    let length = rest.u8().unwrap_or(0);
    rest.take_up_to(length.into())
}

/// On a master, these words stand for the date, the time and the slide's number.
fn mark_fields(text: &mut Text) {
    for word in text.bytes.chunk_by(|left, right| left.is_ascii_whitespace() == right.is_ascii_whitespace()) {
        let is_field = matches!(word, b"//" | b"::" | b"##");
        text.fields.push(word.len() as u32, if is_field { Field::Other } else { Field::None });
    }
}
