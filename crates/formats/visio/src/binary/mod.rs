//! The binary format of Visio 5 to 2010.

mod streams;

use std::collections::{HashMap, HashSet};

use sieva_charset::Charset;
use sieva_core::{DateTime, Error, Filter, Format, Input, Result, Section, Signature, Sink, Source, Spool};
use sieva_ole::property_set::{PropertySet, SUMMARY_STREAM};
use sieva_ole::{CompoundFile, Cursor, Entry};

use self::streams::{Chunk, Document, Pointer};
use crate::masters::{MAX_TEXT, MasterShape, Masters, too_much_text, write_shape};

const STREAM: &str = "VisioDocument";
const MAX_DEPTH: u32 = 64;
const MAX_FIELDS: usize = 10_000;
/// The characters that stand for a field, before and since Visio 2003.
const FIELD_MARKS: [char; 2] = ['\u{1E}', '\u{FFFC}'];

/// The kinds of streams and chunks.
mod kind {
    pub const OBJECT_LIST: u32 = 0x0D;
    pub const TEXT: u32 = 0x0E;
    pub const TRAILER: u32 = 0x14;
    pub const PAGE: u32 = 0x15;
    pub const MASTERS: u32 = 0x1D;
    pub const MASTER: u32 = 0x1E;
    pub const OBJECT_DATA: u32 = 0x1F;
    pub const PAGES: u32 = 0x27;
    pub const NAME_LIST: u32 = 0x2C;
    pub const NAME: u32 = 0x2D;
    pub const GROUP: u32 = 0x47;
    pub const SHAPE: u32 = 0x48;
    pub const GUIDE: u32 = 0x4D;
    pub const FOREIGN: u32 = 0x4E;
    pub const SHAPE_LIST: u32 = 0x65;
    pub const FIELD_LIST: u32 = 0x66;
    pub const FIELD: u32 = 0xA1;
}
use kind::*;

/// The filter for VSD, VSS and VST.
pub struct Vsd;

static FORMATS: &[Format] =
    &[Format::new("application/vnd.visio", &["vsd", "vss", "vst", "vsw"])
        .signatures(&[Signature::CompoundEntry(STREAM)])];

impl Filter for Vsd {
    fn name(&self) -> &str {
        "vsd"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let file = CompoundFile::open(input.source)?;
        let storage = file.storage_of(input)?;
        sieva_ole::give_properties(storage, sink)?;
        if !sink.wants_text() {
            return Ok(());
        }
        let stream = storage.required_stream(STREAM)?;
        stream.report_damage(STREAM, sink);
        let header: [u8; 54] = stream.source().array(0)?;
        if !header.starts_with(b"Visio (TM) Drawing") {
            return Err(Error::damaged("the drawing's header is malformed"));
        }
        let document = Document { source: stream.source(), version: header[0x1A], context: input.context };
        let charset = if document.version > 6 { Some(Charset::UTF_16LE) } else { summary_charset(storage) };
        let trailer = document.pointer(&mut Cursor::at(&header, 0x24))?;
        let lists = document.children(trailer, document.open(trailer)?.source())?;
        let mut reader = Reader {
            document,
            charset: charset.unwrap_or(Charset::WINDOWS_1252),
            masters: Masters::default(),
            master: None,
            pages: 0,
            shape: Shape::default(),
            object: input.context.spool(),
            seen: HashSet::new(),
        };
        for wanted in [MASTERS, PAGES] {
            for &(index, pointer) in lists.iter().filter(|(_, pointer)| pointer.kind == wanted) {
                reader.read(index, pointer, 0, sink)?;
            }
        }
        if !lists.iter().any(|(_, pointer)| matches!(pointer.kind, MASTERS | PAGES)) {
            return Err(Error::damaged("the drawing has no list of pages"));
        }
        reader.masters.finish(sink)
    }
}

/// The code page of the properties, which is that of the system on which the text was typed.
fn summary_charset(storage: Entry<'_, '_>) -> Option<Charset> {
    let bytes = storage.stream(SUMMARY_STREAM).ok()??.bytes(0, 1 << 20).ok()?;
    Some(PropertySet::parse(&bytes).ok()?.sections.first()?.charset()).filter(|charset| charset.is_ascii_compatible())
}

/// Embeds the data of a foreign shape, if it is a compound file, which may follow a length.
pub(crate) fn embed_object(data: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let start = data.bytes(0, 32)?.windows(sieva_ole::MAGIC.len()).position(|bytes| bytes == sieva_ole::MAGIC);
    start.map_or(Ok(()), |start| sieva_ole::embed_file(data.skip(start as u64), "object", sink))
}

enum Field {
    /// The id of one of the shape's names.
    Name(u32),
    Value(String),
}

#[derive(Default)]
struct Shape {
    id: u32,
    inherits: Option<MasterShape>,
    text: Option<String>,
    fields: Vec<Field>,
    names: HashMap<u32, String>,
}

struct Reader<'a> {
    document: Document<'a>,
    charset: Charset,
    masters: Masters,
    /// The master being read, if a page is not.
    master: Option<u32>,
    pages: u32,
    shape: Shape,
    object: Spool<'a>,
    seen: HashSet<u32>,
}

impl Reader<'_> {
    /// Reads a stream if it may lead to text. Its damage costs only itself.
    fn read(&mut self, index: u32, pointer: Pointer, depth: u32, sink: &mut Sink<'_>) -> Result<()> {
        match pointer.kind {
            PAGE => {
                (self.master, self.pages) = (None, self.pages + 1);
                sink.set_section(Section::Page(self.pages));
            }
            MASTER => self.master = Some(index),
            // The objects in masters are the workings of Visio's add-ons.
            OBJECT_LIST | OBJECT_DATA if self.master.is_none() => {}
            MASTERS | PAGES | GROUP | SHAPE | FOREIGN | SHAPE_LIST | TEXT | FIELD_LIST | FIELD | NAME_LIST | NAME => {}
            _ => return Ok(()),
        }
        sink.attempt("a stream of the drawing", |sink| self.read_stream(index, pointer, depth, sink))?;
        if matches!(pointer.kind, PAGE | MASTER) { self.end_shape(sink) } else { Ok(()) }
    }

    fn read_stream(&mut self, index: u32, pointer: Pointer, depth: u32, sink: &mut Sink<'_>) -> Result<()> {
        let document = self.document;
        let stream = document.open(pointer)?;
        if stream.is_empty() {
            return Ok(());
        }
        if depth > MAX_DEPTH || !self.seen.insert(pointer.offset) {
            return Err(Error::damaged("streams are nested in each other without end"));
        }
        if pointer.holds_chunks() {
            return document.for_each_chunk(stream.source(), |chunk| {
                self.take(Chunk { id: if chunk.id == u32::MAX { index } else { chunk.id }, ..chunk }, sink)
            });
        }
        self.take(Chunk { kind: pointer.kind, id: index, data: stream.source().skip(pointer.prefix()) }, sink)?;
        if pointer.holds_pointers() {
            for (index, child) in document.children(pointer, stream.source())? {
                self.read(index, child, depth + 1, sink)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, chunk: Chunk<'_>, sink: &mut Sink<'_>) -> Result<()> {
        match chunk.kind {
            GROUP | SHAPE | GUIDE | FOREIGN => {
                self.end_shape(sink)?;
                let bytes = chunk.data.bytes(0, 32)?;
                let number = |offset| self.document.number(&mut Cursor::at(&bytes, offset)).ok();
                let (master, shape) = if self.document.version < 6 { (6, 8) } else { (18, 26) };
                (self.shape.id, self.shape.inherits) = (chunk.id, number(master).zip(number(shape)));
            }
            TEXT if chunk.data.len() > MAX_TEXT as u64 => return Err(too_much_text()),
            TEXT => self.shape.text = Some(self.decode(chunk.data.skip(8), MAX_TEXT)?),
            FIELD if self.shape.fields.len() < MAX_FIELDS => self.shape.fields.push(field(&chunk.data.bytes(7, 9)?)),
            NAME if !self.shape.fields.is_empty() && self.shape.names.len() < MAX_FIELDS => {
                self.shape.names.insert(chunk.id, self.decode(chunk.data, 2048)?);
            }
            OBJECT_DATA if self.master.is_none() => self.object.fill(chunk.data.reader())?,
            _ => {}
        }
        Ok(())
    }

    fn decode(&self, data: Source<'_>, most: usize) -> Result<String> {
        Ok(self.charset.decode(&data.bytes(0, most)?).split('\0').next().unwrap_or_default().into())
    }

    fn end_shape(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let shape = std::mem::take(&mut self.shape);
        let text = shape.text.as_deref().map(|text| {
            let values = shape.fields.iter().map(|field| match field {
                Field::Name(id) => shape.names.get(id).map_or("", String::as_str),
                Field::Value(value) => value,
            });
            let pieces = text.split(FIELD_MARKS).zip(values.chain(std::iter::repeat("")));
            pieces.take(text.matches(FIELD_MARKS).count()).flat_map(<[&str; 2]>::from).collect::<String>()
                + text.rsplit(FIELD_MARKS).next().unwrap_or_default()
        });
        match (text, self.master, shape.inherits) {
            (Some(text), Some(master), _) => self.masters.add((master, shape.id), text)?,
            (Some(text), None, _) => write_shape(&text, sink)?,
            (None, None, Some(inherited)) => self.masters.show(inherited, sink)?,
            _ => {}
        }
        if self.object.is_empty() {
            return Ok(());
        }
        let object = std::mem::replace(&mut self.object, self.document.context.spool());
        sink.attempt("an object", |sink| embed_object(object.source(), sink))
    }
}

/// A field, from its unit and its value. A measure is stored in other units than it shows, and is left out.
fn field(bytes: &[u8]) -> Field {
    const NUMBER: u8 = 32;
    const DATE: u8 = 40;
    const STRING: u8 = 0xE8;
    const DAYS_BEFORE_1970: f64 = 25_569.0;
    let mut value = Cursor::at(bytes, 1);
    let text = match bytes.first() {
        Some(&STRING) => return Field::Name(value.u32().unwrap_or(u32::MAX)),
        Some(&NUMBER) => value.f64().ok().map(|number| ((number * 1e4).round() / 1e4).to_string()),
        Some(&DATE) => {
            let date =
                value.f64().ok().and_then(|days| DateTime::from_unix(((days - DAYS_BEFORE_1970) * 86_400.0) as i64));
            date.and_then(|date| date.to_string().split('T').next().map(Into::into))
        }
        _ => None,
    };
    Field::Value(text.unwrap_or_default())
}
