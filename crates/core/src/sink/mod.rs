//! The sink. Whatever a filter pushes, the stream that leaves here is valid, and its status is true.
//!
//! A filter describes its document once, as blocks with marked text (`structure`, `text`, `pictures`, `embed`). That
//! leaves as steps (`blocks`), flattened into chunks (`chunks`), or both.

mod blocks;
mod chunks;
mod embed;
mod hash;
mod metadata;
mod pictures;
mod ranges;
mod recognise;
mod structure;
mod text;

use std::collections::HashSet;
use std::fmt::Display;

use crate::frame::{Frame, Transport, Writer};
use crate::team::Part;
use crate::{
    Cell, Context, Dispatch, Holds, InitFlags, Input, Label, Locale, Marks, PropertyKey, Request, Result, Role,
    Section, Source, Status, Visibility, WarningKind,
};

pub use chunks::is_word_character;

/// Takes what a filter finds.
///
/// Settings ([`set_locale`](Self::set_locale), [`set_role`](Self::set_role), ...) and gaps
/// ([`paragraph`](Self::paragraph), ...) cost almost nothing and take effect with the next [`text`](Self::text), so a
/// filter may repeat them freely. Runs with equal settings share a chunk.
pub struct Sink<'a> {
    writer: Writer<'a>,
    request: &'a Request,
    context: &'a Context<'a>,
    dispatch: &'a dyn Dispatch,
    /// The embedded documents to pass over, by order of starting, and how many have started.
    skip: &'a [(u64, Status)],
    started: u64,
    depth: u32,
    wants_text: bool,
    /// Whether any flag changes characters.
    canonical: bool,
    document: Document<'a>,
    /// How many pictures have been handed to the host.
    tickets: u64,
    /// The chunk that text is being appended to.
    open: Option<chunks::OpenChunk>,
    /// Frames that wait for a break in the text, since they may not cut a word in two.
    deferred: Vec<u8>,
    /// Steps that wait for the open chunk to end.
    held_steps: Vec<u8>,
    /// The bytes of steps that the output limit has not yet counted.
    uncharged: usize,
    ranges: ranges::Ranges,
}

/// The white space owed before the next text, weakest first. Of several in a row, the strongest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The next text is glued on.
    #[default]
    None,
    /// A space, unless there is one already.
    Word,
    /// A new line within a paragraph.
    Line,
    /// A new paragraph.
    Paragraph,
    /// A new paragraph after a blank line, for formats whose paragraphs are themselves broken into lines.
    Block,
    /// A new page, slide, sheet or chapter.
    Chapter,
}

/// One of the two views, for text that the other has in another form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    /// For what a block carries apart from its text: a picture's description, a comment's author, a chart's workbook.
    Chunks,
    /// For text that chunks have in another form.
    Blocks,
}

/// The settings that a filter can change.
#[derive(Clone, Copy, Default)]
struct Settings {
    locale: Locale,
    role: Role,
    visibility: Visibility,
    anchor: Option<Cell>,
    marks: Marks,
    only: Option<Only>,
    /// The role of the innermost open block that is an aside.
    aside: Option<Role>,
    /// How many open blocks are items, and how many are tables.
    items: u8,
    table_depth: u8,
    /// How many blocks are open up to the innermost table, with it.
    table_height: usize,
    /// The cell of the outermost table, and of the innermost.
    cell: Cell,
    inner_cell: Cell,
    in_header_cell: bool,
}

/// The state of the document being read. It is put aside while an embedded one is.
#[derive(Default)]
struct Document<'a> {
    settings: Settings,
    section: Section,
    gives_chunks: bool,
    gives_blocks: bool,
    /// The blocks that the filter has opened, and how many more it has than are followed.
    open: Vec<structure::Opened>,
    excess_nesting: u32,
    /// How many of them are outside the current [scope](Sink::scoped).
    floor: usize,
    blocks: blocks::Blocks,
    /// The gap that chunks are owed.
    gap: Gap,
    owes_labels: bool,
    was_struck: bool,
    /// Whether a setting may differ from the open chunk's, and whether the cell may.
    restyled: bool,
    moved: bool,
    after_carriage_return: bool,
    has_content: bool,
    /// The bytes of shown text in the main flow, and whether the last text was such.
    body_size: usize,
    is_in_body: bool,
    pictures: pictures::BodyPictures<'a>,
    holds: Holds,
    /// The kind of the first warning that lost content.
    loss: Option<WarningKind>,
    embedded: embed::Embedded,
    nested_too_deep: bool,
    skipped_embedded: bool,
    /// Above 0 while a part is filtered [inline](Sink::inline).
    inline_depth: u32,
    reopened: u32,
    filter: String,
    given: HashSet<PropertyKey, foldhash::fast::RandomState>,
    links: Vec<String>,
    links_size: usize,
    past_allowance: bool,
    metadata_size: usize,
    warned: HashSet<(String, Option<u32>)>,
    unpaged_warnings: usize,
}

impl<'a> Sink<'a> {
    /// A sink that writes into `staging`, of [`STAGING_SIZE`](crate::frame::STAGING_SIZE) bytes, and sends each batch
    /// through `transport`.
    pub fn new(
        request: &'a Request,
        context: &'a Context<'a>,
        dispatch: &'a dyn Dispatch,
        staging: &'a mut [u8],
        transport: &'a mut dyn Transport,
    ) -> Self {
        Self {
            writer: Writer::new(staging, transport),
            request,
            context,
            dispatch,
            skip: &[],
            started: 0,
            depth: 0,
            wants_text: request.reads_body(),
            canonical: request.flags.intersects(chunks::CANONICAL_FLAGS),
            document: Document::default(),
            tickets: 0,
            open: None,
            deferred: Vec::new(),
            held_steps: Vec::new(),
            uncharged: 0,
            ranges: ranges::Ranges::default(),
        }
    }

    /// Passes over the embedded documents with these numbers, counted from 1 in order of starting, which have ended
    /// as stated. The host uses this to go on after a crash.
    pub fn skipping(self, skip: &'a [(u64, Status)]) -> Self {
        Self { skip, ..self }
    }

    /// Filters one file, from its start to its status. Fails only if the reader has gone.
    pub fn run(mut self, source: Source<'_>, label: &Label) -> Result<()> {
        self.nested(&label.name, label, |sink| sink.filter(source, label))?;
        if let Part::Leader(crew) = self.context.part {
            crew.team().finish(self.context);
        }
        self.writer.flush()
    }

    fn filter(&mut self, source: Source<'_>, label: &Label) -> Result<()> {
        if self.document.inline_depth == 0 && label.storage.is_empty() && !source.is_streamed() {
            let file = label.named_part(source);
            self.property(crate::keys::SIZE, file.len());
            if self.wants_hash(file.len()) && !self.is_helping() {
                self.hash(file)?;
            }
        }
        let (dispatch, context) = (self.dispatch, self.context);
        dispatch.dispatch(&Input { source, label, media_type: "", context }, self)
    }

    /// The limits, passwords and scratch space, as in [`Input::context`].
    pub fn context(&self) -> &'a Context<'a> {
        self.context
    }

    /// Whether text is wanted. If not, a filter stops once it has given the properties.
    pub fn wants_text(&self) -> bool {
        self.wants_text
    }

    /// Whether properties are wanted. If not, a filter need not read them.
    pub fn wants_properties(&self) -> bool {
        self.document.inline_depth == 0 && self.request.wants_properties()
    }

    /// Whether text of this visibility is wanted. The sink drops it otherwise; asking only saves work.
    #[inline]
    pub fn wants_visibility(&self, visibility: Visibility) -> bool {
        self.wants_text
            && match visibility {
                Visibility::Shown => true,
                Visibility::Hidden => !self.request.exclude_hidden,
                Visibility::Deleted => self.request.include_deleted,
                Visibility::Stored => self.request.include_stored,
            }
    }

    /// Whether stored text is wanted even where it is more likely chance than text.
    pub fn wants_doubtful_text(&self) -> bool {
        self.request.include_doubtful && self.wants_visibility(Visibility::Stored)
    }

    /// Whether the current document has given any text or embedded document yet.
    pub fn has_content(&self) -> bool {
        self.document.has_content
    }

    /// Names the filter that reads the current document, and the media type it was taken for.
    pub fn identify(&mut self, filter: &str, media_type: &str) {
        if self.document.inline_depth == 0 {
            filter.clone_into(&mut self.document.filter);
            self.set_media_type(media_type);
        }
    }

    /// Replaces the media type, when a filter finds a more exact one than detection did.
    pub fn set_media_type(&mut self, media_type: &str) {
        if self.document.inline_depth == 0 {
            let media_type = media_type[..media_type.floor_char_boundary(255)].into();
            Frame::Identified { filter: self.document.filter.clone(), media_type }.encode(&mut self.deferred);
            self.release_deferred();
        }
    }

    /// Sets the language of the text that follows.
    #[inline]
    pub fn set_locale(&mut self, locale: Locale) {
        self.document.restyled |= self.document.settings.locale != locale;
        self.document.settings.locale = locale;
    }

    /// The language last set.
    pub fn locale(&self) -> Locale {
        self.document.settings.locale
    }

    /// Sets the role of the text that follows. A change of role is at least a paragraph break.
    ///
    /// A role is the short way to a block: each paragraph is then a heading or an item, lists nest by their levels, and
    /// the paragraphs of a header, footer, note or comment stand in one such block. [`open`](Self::open) says more.
    #[inline]
    pub fn set_role(&mut self, role: Role) {
        self.document.restyled |= self.document.settings.role != role;
        self.document.settings.role = role;
    }

    /// The role last set.
    pub fn role(&self) -> Role {
        self.document.settings.role
    }

    /// Sets the visibility of the text that follows.
    #[inline]
    pub fn set_visibility(&mut self, visibility: Visibility) {
        self.document.restyled |= self.document.settings.visibility != visibility;
        self.document.settings.visibility = visibility;
    }

    /// The visibility last set.
    pub fn visibility(&self) -> Visibility {
        self.document.settings.visibility
    }

    /// Moves to a page, slide or sheet. A change is a chapter break, and warnings from here on name the page.
    pub fn set_section(&mut self, mut section: Section) {
        if let Section::Sheet(name) = &mut section {
            name.truncate(name.floor_char_boundary(crate::frame::MAX_NAME));
        }
        if self.document.section != section {
            self.document.section = section;
            self.document.blocks.bounds = None;
            self.gap(Gap::Chapter);
        }
    }

    /// Ties the text that follows to a cell although it is outside any table, as a comment on that cell is.
    pub fn set_anchor(&mut self, cell: Option<Cell>) {
        self.document.restyled = true;
        self.document.settings.anchor = cell;
    }

    /// Owes at least this gap before the next text.
    #[inline]
    pub fn gap(&mut self, gap: Gap) {
        self.document.gap = self.document.gap.max(gap);
        self.document.blocks.gap = self.document.blocks.gap.max(gap);
    }

    /// Ends a line that only ran out of room. Chunks keep the line end, and blocks get a space.
    #[inline]
    pub fn wrap(&mut self) {
        self.space();
        self.document.gap = self.document.gap.max(Gap::Line);
    }

    /// Gives the text, gaps and embedded documents of `read` to one view alone.
    pub fn only<T>(&mut self, view: Only, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.document.settings.only.replace(view);
        let (chunks_gap, blocks_gap) = (self.document.gap, self.document.blocks.gap);
        self.document.restyled = true;
        let result = read(self);
        match view {
            Only::Chunks => self.document.blocks.gap = blocks_gap,
            Only::Blocks => self.document.gap = chunks_gap,
        }
        self.document.settings.only = outer;
        self.document.restyled = true;
        result
    }

    /// Ends a word.
    #[inline]
    pub fn space(&mut self) {
        self.gap(Gap::Word);
    }

    /// Ends a line within a paragraph.
    #[inline]
    pub fn line(&mut self) {
        self.gap(Gap::Line);
    }

    /// Ends a paragraph.
    #[inline]
    pub fn paragraph(&mut self) {
        self.gap(Gap::Paragraph);
    }

    /// Reads a part whose failure costs only itself. Unless it is [fatal](crate::Error::is_fatal), an error becomes a
    /// warning that names `part`. Afterwards the settings and the open blocks are what they were before.
    pub fn attempt(&mut self, part: impl Display, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let result = self.scoped(read);
        self.recover(part, result).map(drop)
    }

    /// Runs `read`, and then closes the blocks that it left open, and restores the settings.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let settings = self.document.settings;
        let (link, excess_nesting) = (self.document.blocks.link.clone(), self.document.excess_nesting);
        let floor = std::mem::replace(&mut self.document.floor, self.document.open.len());
        let result = read(self);
        self.close_down_to(0);
        self.document.floor = floor;
        self.document.excess_nesting = excess_nesting;
        self.document.blocks.link = link;
        self.document.settings = settings;
        self.document.restyled = true;
        result
    }

    /// Turns an error that is not [fatal](crate::Error::is_fatal) into a warning that names `part`, and `None`.
    pub fn recover<T>(&mut self, part: impl Display, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is_fatal() => Err(error),
            Err(error) => {
                self.warn(error.warning_kind(), format_args!("{part}: {error}"));
                Ok(None)
            }
        }
    }

    fn has_flag(&self, flag: InitFlags) -> bool {
        self.request.flags.contains(flag)
    }
}
