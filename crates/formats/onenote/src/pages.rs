//! From the objects of a section to the text and the files of its pages: [MS-ONE] 2.2.

use std::collections::HashSet;

use sieva_bytes::Cursor;
use sieva_core::{Context, Error, Label, Only, Picture, Result, Role, Section, Sink, Visibility, keys};
use sieva_flow::Counter;

use crate::revisions::{self, Given};
use crate::space::{Id, MAX_PROPERTIES, Properties, Space, Store};
use crate::text::{self, UNICODE_TEXT};

const MAX_DEPTH: u32 = 128;

/// The kinds of object: section 2.1.13.
const PAGE: u32 = 0x0006_000B;
const OUTLINE_ELEMENT: u32 = 0x0006_000D;
const RICH_TEXT: u32 = 0x0006_000E;
const IMAGE: u32 = 0x0006_0011;
const INK: u32 = 0x0006_0014;
const TABLE: u32 = 0x0006_0022;
const ROW: u32 = 0x0006_0023;
const CELL: u32 = 0x0006_0024;
const EMBEDDED_FILE: u32 = 0x0006_0035;

/// Properties: section 2.1.12.
const STRUCTURE_CHILDREN: u32 = 0x2400_1D5F;
const CONTENT_CHILDREN: u32 = 0x2400_1C1F;
const ELEMENT_CHILDREN: u32 = 0x2400_1C20;
const CHILD_SPACES: u32 = 0x2C00_1D63;
const LIST_NODES: u32 = 0x2400_1C26;
const PICTURE_CONTAINER: u32 = 0x2000_1C3F;
/// In half inches.
const SIZE: [u32; 2] = [0x1400_1C1B, 0x1400_1C1C];
const POINTS_PER_UNIT: f32 = 36.0;
const ALTERNATIVE_TEXT: u32 = 0x1C00_1E58;
const FILE_CONTAINER: u32 = 0x2000_1D9B;
const FILE_NAME: u32 = 0x1C00_1D9C;
/// What OneNote has read in a page's handwriting. [MS-ONE] does not list these.
const HANDWRITING: u32 = 0x2000_35D7;
const HANDWRITING_CHILDREN: u32 = 0x2400_35D9;
const READINGS: u32 = 0x1C00_35DA;
const AUTHOR: u32 = 0x1C00_1D75;

pub(crate) fn read<'a>(store: &impl Store<'a>, context: &Context<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut seen = HashSet::from([store.root()]);
    let mut given = Given::default();
    let mut read_space = |id: Id, sink: &mut Sink<'_>| -> Result<Vec<Id>> {
        let space = store.space(id)?;
        let mut walk = Walk {
            space: &space,
            context,
            given: &mut given,
            seen: HashSet::new(),
            spaces: Vec::new(),
            has_ink: false,
            has_readings: false,
            label: String::new(),
            level: 0,
        };
        walk.object(
            space.root.ok_or_else(|| Error::damaged("the content has no root"))?,
            0,
            &mut Counter::default(),
            sink,
        )?;
        // Strokes that OneNote has not read are a picture, of which there is no file.
        if walk.has_ink && !walk.has_readings {
            sink.paragraph();
            sink.picture(Picture::default(), |_| Ok(()))?;
        }
        walk.spaces.retain(|&id| seen.insert(id));
        Ok(walk.spaces)
    };
    let pages = read_space(store.root(), sink)?;
    sink.property(keys::PAGE_COUNT, pages.len() as u64);
    for (number, page) in (1..).zip(pages) {
        sink.set_section(Section::Page(number));
        sink.attempt("the page", |sink| {
            // The spaces under a page hold edits that could not be merged into it.
            let conflicts = read_space(page, sink)?;
            sink.set_visibility(Visibility::Hidden);
            conflicts.into_iter().try_for_each(|conflict| read_space(conflict, sink).map(drop))
        })?;
        if !sink.wants_text() {
            break;
        }
    }
    sink.set_section(Section::None);
    if sink.wants_text() {
        revisions::read(store, given, context, sink)?;
    }
    if store.is_cut_short() { Err(Error::damaged("the section is cut short")) } else { Ok(()) }
}

struct Walk<'a> {
    space: &'a Space<'a>,
    context: &'a Context<'a>,
    given: &'a mut Given,
    seen: HashSet<Id>,
    /// The spaces that have been referred to.
    spaces: Vec<Id>,
    has_ink: bool,
    has_readings: bool,
    /// What stands before the next paragraph, and how many items it is in.
    label: String,
    level: u8,
}

impl Walk<'_> {
    /// `counter` counts the items among the object's siblings.
    fn object(&mut self, id: Id, depth: u32, counter: &mut Counter, sink: &mut Sink<'_>) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Error::damaged("objects are nested in each other without end"));
        }
        let object = self.space.object(id)?;
        let Some(source) = object.properties else { return Ok(()) };
        if !self.seen.insert(id) {
            return Ok(());
        }
        if source.len() > MAX_PROPERTIES as u64 {
            return Err(Error::unsupported(format!("an object takes more than {} MiB", MAX_PROPERTIES >> 20)));
        }
        let bytes = source.bytes(0, MAX_PROPERTIES)?;
        self.context.charge(bytes.len() as u64)?;
        let properties = Properties::parse(&bytes, &object.references)?;
        self.spaces.extend(properties.ids(CHILD_SPACES));
        self.given.insert(&text::words_of(&properties));
        match object.kind {
            PAGE => sink.property(keys::AUTHOR, properties.string(AUTHOR)),
            RICH_TEXT => text::write_paragraph(self.space, &properties, &std::mem::take(&mut self.label), sink)?,
            IMAGE => self.write_picture(&properties, sink)?,
            INK => self.has_ink = true,
            EMBEDDED_FILE => self.embed(&properties, sink)?,
            TABLE => sink.begin_table(),
            _ => self.write_handwritten_word(&properties, sink)?,
        }
        let role = sink.role();
        let list_node = properties.ids(LIST_NODES).first().filter(|_| object.kind == OUTLINE_ELEMENT);
        match list_node {
            Some(&node) => self.label = self.space.look(node, |node| text::label(node, counter)).unwrap_or_default(),
            None if object.kind == OUTLINE_ELEMENT => counter.end(0),
            None => {}
        }
        let outer_level = self.level;
        self.level = if object.kind == CELL { 0 } else { outer_level + u8::from(list_node.is_some()) };
        let mut counter = Counter::default();
        for list in [STRUCTURE_CHILDREN, CONTENT_CHILDREN, ELEMENT_CHILDREN, HANDWRITING, HANDWRITING_CHILDREN] {
            for (index, &child) in properties.ids(list).iter().enumerate() {
                sink.set_role(match (list, role) {
                    // The first outline of a title is its text, and the second its date.
                    (STRUCTURE_CHILDREN, _) => Role::Heading(1),
                    (_, Role::Heading(1)) if index > 0 => Role::Body,
                    (CONTENT_CHILDREN, _) if list_node.is_some() => Role::ListItem(self.level),
                    (_, Role::ListItem(_)) => Role::Body,
                    _ => role,
                });
                let read = self.object(child, depth + 1, &mut counter, sink);
                sink.recover("a part of the page", read)?;
            }
        }
        self.level = outer_level;
        self.label.clear();
        sink.set_role(role);
        match object.kind {
            CELL => sink.next_cell(),
            ROW => sink.next_row(),
            TABLE => sink.end_table(),
            _ => {}
        }
        Ok(())
    }

    /// Writes the likeliest reading, which comes first.
    fn write_handwritten_word(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let readings = properties.string(READINGS);
        let Some(word) = readings.split('\0').find(|word| !word.is_empty()) else { return Ok(()) };
        self.has_readings = true;
        sink.space();
        sink.text(word)
    }

    /// Writes a picture's description, and the text that OneNote recognised in it.
    fn write_picture(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (recognised, description) = (properties.string(UNICODE_TEXT), properties.string(ALTERNATIVE_TEXT));
        let side =
            |id| Some(Cursor::new(properties.bytes(id)?).f32().ok()? * POINTS_PER_UNIT).filter(|side| side.is_normal());
        let size = side(SIZE[0]).zip(side(SIZE[1])).map(<[f32; 2]>::from);
        // OneNote may use what it recognised as the description.
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        let is_repeated = letters(&description).contains(&letters(&recognised));
        let is_transcribed = !recognised.trim().is_empty();
        let file = properties.ids(PICTURE_CONTAINER).first().and_then(|&id| self.space.object(id).ok()?.file);
        sink.paragraph();
        let picture = Picture { description: description.clone(), size, is_transcribed, ..Picture::default() };
        sink.picture(picture, |bytes| file.map_or(Ok(()), |file| bytes.fill(file.reader())))?;
        sink.paragraph();
        sink.scoped(|sink| {
            sink.set_visibility(Visibility::Hidden);
            sink.only(Only::Chunks, |sink| sink.paragraph_as(Role::Body, &description))?;
            sink.paragraph_as(Role::Body, if is_repeated { "" } else { &recognised })
        })
    }

    fn embed(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let name = properties.string(FILE_NAME);
        sink.paragraph_as(Role::Body, &name)?;
        let file = properties.ids(FILE_CONTAINER).first().and_then(|&id| self.space.object(id).ok()?.file);
        sink.embed_with(Label::named(name), |sink, label| {
            sink.embedded_content(
                file.ok_or_else(|| Error::damaged("the file's content is not in the section"))?,
                label,
            )
        })
    }
}
