//! One line of JSON for each document.

use std::io::{self, Write};

use serde::Serialize;
use sieva_core::{Chunk, Content, Event, Request, Section};

use super::Renderer;
use super::escape::append_json;
use super::json::{self, Custom, Json, Standard};
use crate::Record;
use crate::batch::Spill;

/// How much of an embedded document's record, or of a list of locations, waits in memory.
const WAITING_IN_MEMORY: usize = 256 << 10;

/// Writes a file's record and then those of its embedded documents, parents first. The file's own text streams out as
/// it comes; the other records wait their turn.
pub struct Records {
    path: String,
    with_locations: bool,
    open: Vec<OpenRecord>,
    bytes: Vec<u8>,
}

struct OpenRecord {
    /// All but the text.
    record: Record,
    /// For an embedded document, its line so far.
    line: Spill,
    /// The finished lines of the documents inside it.
    descendants: Spill,
    locations: Spill,
    section: Section,
    characters: u64,
}

impl Records {
    /// A renderer for the file at `path`. `with_locations` adds where each page, slide or sheet starts in the text.
    pub fn new(path: impl Into<String>, with_locations: bool) -> Self {
        Self { path: path.into(), with_locations, open: Vec::new(), bytes: Vec::new() }
    }

    /// Sends `self.bytes` to the innermost record's line.
    fn emit(&mut self, out: &mut dyn Write) -> io::Result<()> {
        match &mut self.open[..] {
            [_, .., embedded] => embedded.line.write_all(&self.bytes),
            _ => out.write_all(&self.bytes),
        }
    }

    fn field(&mut self, opening: &str, value: &impl Serialize) {
        self.bytes.extend_from_slice(opening.as_bytes());
        json::append(value, &mut self.bytes);
    }

    fn start(&mut self, inner: &[String], out: &mut dyn Write) -> io::Result<()> {
        let [line, descendants, locations] = [(); 3].map(|()| Spill::new(WAITING_IN_MEMORY));
        let record = Record::new("", &[]);
        self.open.push(OpenRecord { record, line, descendants, locations, section: Section::None, characters: 0 });
        self.bytes.extend_from_slice(br#"{"path":"#);
        json::append(&self.path, &mut self.bytes);
        self.field(r#","inner":"#, &inner);
        self.bytes.extend_from_slice(br#","text":""#);
        self.emit(out)
    }

    fn end(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let Some(mut ended) = self.open.pop() else { return Ok(()) };
        let record = &ended.record;
        self.field(r#"","content_type":"#, &record.content_type);
        self.field(r#","filter":"#, &record.filter);
        self.field(r#","properties":"#, &Standard(&record.properties));
        self.field(r#","custom":"#, &Custom(&record.properties));
        self.field(r#","status":"#, &record.status);
        self.field(r#","warnings":"#, &Json(&record.warnings[..]));
        let out = self.open.last_mut().map_or(out, |outer| &mut outer.descendants);
        ended.line.drain_into(out)?;
        out.write_all(&self.bytes)?;
        if self.with_locations {
            out.write_all(br#","locations":["#)?;
            ended.locations.drain_into(out)?;
            out.write_all(b"]")?;
        }
        out.write_all(b"}\n")?;
        ended.descendants.drain_into(out)
    }
}

impl OpenRecord {
    fn note_location(&mut self, section: Section, text: &str) -> io::Result<()> {
        #[derive(Serialize)]
        struct Start<'a> {
            offset: u64,
            #[serde(flatten)]
            section: Json<'a, Section>,
        }
        if section != self.section && section != Section::None {
            if !self.locations.is_empty() {
                self.locations.write_all(b",")?;
            }
            json::write(&Start { offset: self.characters, section: Json(&section) }, &mut self.locations)?;
        }
        self.section = section;
        self.characters += text.chars().count() as u64;
        Ok(())
    }
}

impl Renderer for Records {
    fn request(&self) -> Request {
        Request::everything()
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        self.bytes.clear();
        match (event, self.open.last_mut()) {
            (Event::Start { inner }, _) => self.start(&inner, out),
            (Event::Chunk(Chunk { content: Content::Text(text), location, .. }), Some(open)) => {
                if self.with_locations {
                    open.note_location(location.section, &text)?;
                }
                append_json(&text, &mut self.bytes);
                self.emit(out)
            }
            (Event::End(status), Some(open)) => {
                open.record.status = status;
                self.end(out)
            }
            (event, open) => {
                open.into_iter().zip([event]).for_each(|(open, event)| open.record.take_in(event));
                Ok(())
            }
        }
    }
}
