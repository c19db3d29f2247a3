//! From the objects of a section to the text and the files of its pages: [MS-ONE] 2.2.

use std::collections::HashSet;

use sieva_charset::Charset;
use sieva_core::{Context, Error, Label, Locale, Result, Role, Section, Sink, Visibility, WarningKind, keys};
use sieva_ole::Cursor;

use crate::space::{Id, MAX_PROPERTIES, Properties, Space, Store};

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
const UNICODE_TEXT: u32 = 0x1C00_1C22;
const ANSI_TEXT: u32 = 0x1C00_3498;
const LANGUAGE: u32 = 0x1000_1CFE;
const PARAGRAPH_STYLE: u32 = 0x2000_342C;
const STYLE_NAME: u32 = 0x1C00_345A;
const ALTERNATIVE_TEXT: u32 = 0x1C00_1E58;
const FILE_CONTAINER: u32 = 0x2000_1D9B;
const FILE_NAME: u32 = 0x1C00_1D9C;
/// What OneNote has read in a page's handwriting. [MS-ONE] does not list these.
const HANDWRITING: u32 = 0x2000_35D7;
const HANDWRITING_CHILDREN: u32 = 0x2400_35D9;
const READINGS: u32 = 0x1C00_35DA;
const AUTHOR: u32 = 0x1C00_1D75;

/// Starts the hidden run that gives the target of the link after it.
const LINK_START: &str = "\u{FDDF}HYPERLINK \"";

pub(crate) fn read<'a>(store: &impl Store<'a>, context: &Context<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut seen = HashSet::from([store.root()]);
    let mut read_space = |id: Id, sink: &mut Sink<'_>| -> Result<Vec<Id>> {
        let space = store.space(id)?;
        let mut walk = Walk {
            space: &space,
            context,
            seen: HashSet::new(),
            spaces: Vec::new(),
            has_text: false,
            has_pictures: false,
        };
        walk.object(space.root.ok_or_else(|| Error::damaged("the content has no root"))?, 0, sink)?;
        if walk.has_pictures && !walk.has_text {
            sink.warn(WarningKind::NeedsOcr, "the page has only pictures or ink");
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
    if store.is_cut_short() { Err(Error::damaged("the section is cut short")) } else { Ok(()) }
}

struct Walk<'a> {
    space: &'a Space<'a>,
    context: &'a Context<'a>,
    seen: HashSet<Id>,
    /// The spaces that have been referred to.
    spaces: Vec<Id>,
    has_text: bool,
    has_pictures: bool,
}

impl Walk<'_> {
    fn object(&mut self, id: Id, depth: u32, sink: &mut Sink<'_>) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Error::damaged("objects are nested in each other without end"));
        }
        let object = self.space.object(id)?;
        let Some(source) = object.properties.filter(|_| self.seen.insert(id)) else { return Ok(()) };
        let bytes = source.bytes(0, MAX_PROPERTIES)?;
        self.context.charge(bytes.len() as u64)?;
        let properties = Properties::parse(&bytes, &object.references)?;
        self.spaces.extend(properties.ids(CHILD_SPACES));
        match object.kind {
            PAGE => sink.property(keys::AUTHOR, string(&properties, AUTHOR)),
            RICH_TEXT => self.write_paragraph(&properties, sink)?,
            IMAGE => self.write_picture(&properties, sink)?,
            INK => self.has_pictures = true,
            EMBEDDED_FILE => self.embed(&properties, sink)?,
            TABLE => sink.begin_table(),
            _ => self.write_handwritten_word(&properties, sink)?,
        }
        let role = sink.role();
        for list in [STRUCTURE_CHILDREN, CONTENT_CHILDREN, ELEMENT_CHILDREN, HANDWRITING, HANDWRITING_CHILDREN] {
            let is_list_item = object.kind == OUTLINE_ELEMENT && !properties.ids(LIST_NODES).is_empty();
            for (index, &child) in properties.ids(list).iter().enumerate() {
                sink.set_role(match (list, role) {
                    // The first outline of a title is its text, and the second its date.
                    (STRUCTURE_CHILDREN, _) => Role::Heading(1),
                    (_, Role::Heading(1)) if index > 0 => Role::Body,
                    (CONTENT_CHILDREN, _) if is_list_item => Role::ListItem(1),
                    _ => role,
                });
                let read = self.object(child, depth + 1, sink);
                sink.recover("a part of the page", read)?;
            }
        }
        sink.set_role(role);
        match object.kind {
            CELL => sink.next_cell(),
            ROW => sink.next_row(),
            TABLE => sink.end_table(),
            _ => {}
        }
        Ok(())
    }

    fn write_paragraph(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let text = match (properties.bytes(UNICODE_TEXT), properties.bytes(ANSI_TEXT)) {
            (None, Some(bytes)) => Charset::WINDOWS_1252.decode(bytes).into_owned(),
            _ => string(properties, UNICODE_TEXT),
        };
        let mut pieces = text.split(LINK_START);
        let mut shown = pieces.next().unwrap_or_default().to_owned();
        for (target, rest) in pieces.map(|piece| piece.split_once('"').unwrap_or(("", piece))) {
            sink.link(target);
            shown += rest;
        }
        // The rest of this range of noncharacters delimits the parts of equations.
        let shown = shown.replace('\u{B}', "\n").replace(|c| matches!(c, '\u{FDD0}'..='\u{FDEF}' | '\u{FFFC}'), " ");
        if shown.trim().is_empty() {
            return Ok(());
        }
        let language = properties.bytes(LANGUAGE).and_then(|bytes| Cursor::new(bytes).u16().ok());
        sink.set_locale(Locale::from_lcid(language.unwrap_or(0).into()));
        self.has_text = true;
        sink.paragraph_as(self.heading(properties).unwrap_or(sink.role()), &shown)
    }

    /// The role of a paragraph whose style is `h1` to `h6`. They rank below the title of the page.
    fn heading(&self, properties: &Properties<'_>) -> Option<Role> {
        let style = self.space.object(*properties.ids(PARAGRAPH_STYLE).first()?).ok()?;
        let bytes = style.properties?.bytes(0, 4096).ok()?;
        let name = string(&Properties::parse(&bytes, &style.references).ok()?, STYLE_NAME);
        name.strip_prefix('h')?
            .parse()
            .ok()
            .filter(|level| (1..=6).contains(level))
            .map(|level: u8| Role::Heading(level + 1))
    }

    /// Writes the likeliest reading, which comes first.
    fn write_handwritten_word(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let readings = string(properties, READINGS);
        let Some(word) = readings.split('\0').find(|word| !word.is_empty()) else { return Ok(()) };
        self.has_text = true;
        sink.space();
        sink.text(word)
    }

    /// Writes a picture's description, and the text that OneNote recognised in it.
    fn write_picture(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (recognised, description) = (string(properties, UNICODE_TEXT), string(properties, ALTERNATIVE_TEXT));
        self.has_pictures = true;
        self.has_text |= !recognised.trim().is_empty();
        sink.scoped(|sink| {
            sink.set_visibility(Visibility::Hidden);
            // OneNote may use what it recognised as the description.
            let is_repeated = description
                .split_whitespace()
                .collect::<String>()
                .contains(&recognised.split_whitespace().collect::<String>());
            sink.paragraph_as(Role::Body, &description)?;
            sink.paragraph_as(Role::Body, if is_repeated { "" } else { &recognised })
        })
    }

    fn embed(&mut self, properties: &Properties<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let name = string(properties, FILE_NAME);
        self.has_text = true;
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

fn string(properties: &Properties<'_>, id: u32) -> String {
    Charset::UTF_16LE.decode(properties.bytes(id).unwrap_or_default()).trim_end_matches('\0').into()
}
