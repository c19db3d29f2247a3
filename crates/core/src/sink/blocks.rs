//! The stream of blocks: turning what the filter has opened, its roles and its gaps into well-nested steps.
//!
//! Nothing is written until there is content. Then the blocks around it are, and those that its role implies.

use super::{Gap, Only, Sink};
use crate::frame::{Frame, MAX_STEP};
use crate::{Block, Bounds, Cell, Locale, Marks, Result, Role, Section, Step, TableCell, Visibility, is_same_link};

/// Longer text is cut into several steps.
const MAX_TEXT: usize = MAX_STEP / 2;
/// Items whose role is deeper join the list at this depth.
const MAX_LIST_LEVELS: usize = 12;

/// What has been written of one document's blocks, and what is owed.
#[derive(Default)]
pub(super) struct Blocks {
    /// The containers that are open in the stream.
    written: Vec<Written>,
    /// How many of the blocks that the filter has opened the stream has caught up with.
    height: usize,
    leaf: Option<Leaf>,
    /// Whether the innermost item or cell has no content yet.
    is_fresh: bool,
    pub gap: Gap,
    /// The last byte of the leaf's text.
    last_byte: u8,
    pub continues: bool,
    pub link: String,
    pub bounds: Option<Bounds>,
    /// In percent, for text that was recognised.
    pub confidence: Option<u8>,
    style: Style,
}

struct Written {
    kind: Kind,
    /// It closes when fewer than this many of the filter's blocks are open.
    height: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A quotation, an item or an aside that the filter opened.
    Opened,
    /// A table, and the cell that it is at.
    Table(Option<Cell>),
    /// A list, with the level of its items' role, and whether their labels count.
    List { level: u8, is_numbered: bool },
    /// An item that a role implies.
    Item,
    /// An aside that a role implies, and its anchor.
    Aside(Role, Option<Cell>),
}

#[derive(Clone, Copy)]
struct Leaf {
    role: Role,
    cell: Cell,
    is_code: bool,
    /// Whether it is a cell's first paragraph, which has no steps of its own.
    is_bare: bool,
}

/// The settings as the stream last gave them.
#[derive(Default)]
struct Style {
    marks: Marks,
    link: String,
    locale: Locale,
    visibility: Visibility,
    section: Section,
    anchor: Option<Cell>,
    bounds: Option<Bounds>,
    confidence: Option<u8>,
    /// Whether none of them is known, so that all must be given.
    is_unknown: bool,
}

impl Sink<'_> {
    /// Whether content given now goes into the stream of blocks.
    #[inline]
    pub(super) fn gives_step(&self) -> bool {
        let settings = &self.document.settings;
        self.document.gives_blocks && settings.only != Some(Only::Chunks) && self.wants_visibility(settings.visibility)
    }

    pub(super) fn text_to_blocks(&mut self, text: &str) -> Result<()> {
        if !super::chunks::has_control(text.as_bytes()) {
            self.line_to_blocks(text);
            return self.steps_result();
        }
        let mut rest = text;
        while let Some(at) = memchr::memchr3(b'\n', b'\r', 0, rest.as_bytes()) {
            self.line_to_blocks(&rest[..at]);
            let byte = rest.as_bytes()[at];
            let follows_return = byte == b'\n' && at == 0 && self.document.blocks.last_byte == b'\r';
            if byte != 0 {
                if !follows_return {
                    self.end_line();
                }
                self.document.blocks.last_byte = byte;
            }
            rest = &rest[at + 1..];
        }
        self.line_to_blocks(rest);
        self.steps_result()
    }

    /// A line end within text. Except in code, two in a row end the paragraph.
    fn end_line(&mut self) {
        let blocks = &mut self.document.blocks;
        if blocks.leaf.is_some_and(|leaf| leaf.is_code) {
            self.enter_leaf();
            self.put(&Step::Text("\n".into()));
        } else {
            blocks.gap = blocks.gap.max(if blocks.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line });
        }
    }

    #[inline]
    fn line_to_blocks(&mut self, mut line: &str) {
        let starts_line = self.document.blocks.gap >= Gap::Line || !self.stays_in_leaf();
        if starts_line && !self.is_in_code() {
            line = line.trim_start();
        }
        if starts_line
            && matches!(self.role(), Role::ListItem(_))
            && !self.stays_in_leaf()
            && !self.has_fresh_item()
            && let Some((label, rest)) = split_label(line)
        {
            self.start_item(label);
            line = rest.trim_start();
        }
        if line.is_empty() {
            return;
        }
        self.enter_leaf();
        self.write_style();
        self.document.blocks.last_byte = line.as_bytes()[line.len() - 1];
        while !line.is_empty() {
            let (piece, rest) = line.split_at(line.floor_char_boundary(MAX_TEXT));
            self.put(&Step::Text(piece.into()));
            line = rest;
        }
    }

    /// Writes a step that stands among text.
    pub(super) fn inline_step(&mut self, step: impl FnOnce() -> Step<'static>) -> Result<()> {
        if !self.gives_step() {
            return Ok(());
        }
        self.enter_leaf();
        self.write_style();
        self.document.blocks.last_byte = 0;
        self.put(&step());
        self.steps_result()
    }

    fn is_in_code(&self) -> bool {
        matches!(self.document.open.last(), Some(opened) if matches!(opened.block, Block::Code { .. }))
    }

    #[inline]
    fn stays_in_leaf(&self) -> bool {
        let (blocks, settings) = (&self.document.blocks, &self.document.settings);
        let Some(leaf) = blocks.leaf else { return false };
        if leaf.is_code {
            return blocks.height == self.document.open.len() && blocks.gap < Gap::Chapter;
        }
        blocks.gap < Gap::Paragraph && leaf.role == settings.role && leaf.cell == settings.inner_cell
    }

    /// Makes sure that the right leaf is open, and writes the white space that is owed in it.
    #[inline]
    fn enter_leaf(&mut self) {
        if self.stays_in_leaf() {
            let blocks = &self.document.blocks;
            match blocks.gap {
                Gap::None => {}
                Gap::Word if blocks.last_byte.is_ascii_whitespace() => {}
                Gap::Word => self.write_space(),
                _ => self.put(&Step::Text("\n".into())),
            }
        } else {
            self.start_leaf();
        }
        self.document.blocks.gap = Gap::None;
    }

    /// A space has only the marks and the link that the words on both sides of it have.
    fn write_space(&mut self) {
        let (style, marks) = (&mut self.document.blocks.style, self.document.settings.marks);
        if !marks.contains(style.marks) {
            style.marks &= marks;
            self.put(&Step::Marks(self.document.blocks.style.marks));
        }
        let blocks = &mut self.document.blocks;
        if !blocks.style.link.is_empty() && blocks.style.link != blocks.link {
            blocks.style.link.clear();
            self.put(&Step::Link(String::new()));
        }
        self.put(&Step::Text(" ".into()));
    }

    fn start_leaf(&mut self) {
        let role = self.document.settings.role;
        let has_item = self.has_fresh_item();
        self.catch_up();
        let stated = self.document.open.last().map(|opened| &opened.block).filter(|block| block.is_leaf());
        let block = match (stated, role) {
            (Some(block), _) => block.clone(),
            (None, Role::Heading(level)) => Block::Heading(level),
            (None, _) => Block::Paragraph,
        };
        match role {
            Role::ListItem(_) if has_item && self.innermost() == Some(Kind::Item) => {}
            Role::ListItem(level) => self.write_implied_item(level, ""),
            _ => self.close_lists(),
        }

        let is_first_in_cell = self.document.blocks.is_fresh && matches!(self.innermost(), Some(Kind::Table(_)));
        let is_bare = is_first_in_cell && block == Block::Paragraph;
        let is_code = matches!(block, Block::Code { .. });
        if !is_bare {
            self.open_step(block);
        }
        let blocks = &mut self.document.blocks;
        blocks.leaf = Some(Leaf { role, cell: self.document.settings.inner_cell, is_code, is_bare });
        blocks.is_fresh = false;
        blocks.style.bounds = None;
        blocks.style.confidence = None;
    }

    /// Starts the item that the role implies.
    pub(super) fn start_item(&mut self, label: &str) {
        self.catch_up();
        self.write_implied_item(self.role().level().unwrap_or(1), label);
    }

    /// Ends the leaf, and writes the section, the containers and the cell that the next one is in.
    pub(super) fn catch_up(&mut self) {
        self.end_leaf();
        if self.document.blocks.style.section != self.document.section {
            self.close_lists();
            self.document.blocks.style.section = self.document.section.clone();
            self.put(&Step::Section(self.document.section.clone()));
        }
        while let Some(opened) = self.document.open.get(self.document.blocks.height) {
            let (block, outer) = (opened.block.clone(), opened.outer);
            self.write_cell(outer.inner_cell, outer.in_header_cell);
            if !block.is_aside() {
                self.write_implied_aside(outer.role, outer.aside, outer.anchor);
            }
            self.write_opened(block, outer.aside.is_some());
        }
        let settings = &self.document.settings;
        let (role, aside, anchor) = (settings.role, settings.aside, settings.anchor);
        self.write_cell(settings.inner_cell, settings.in_header_cell);
        self.write_implied_aside(role, aside, anchor);
    }

    fn write_opened(&mut self, block: Block, is_in_aside: bool) {
        match &block {
            Block::Item { label } => self.write_list(0, label),
            // The note on an item does not end its list.
            Block::Note { .. } | Block::Comment(_) if !is_in_aside && self.innermost() == Some(Kind::Item) => {}
            _ if block.is_aside() => self.close_implied(),
            _ => self.close_lists(),
        }
        self.document.blocks.height += 1;
        if !block.is_leaf() && block != Block::List {
            let kind = if block.is_table() { Kind::Table(None) } else { Kind::Opened };
            self.push(kind, block);
        }
    }

    /// Moves the innermost written table, if there is one, to `cell`.
    #[inline]
    fn write_cell(&mut self, cell: Cell, is_header: bool) {
        let written = &self.document.blocks.written;
        let Some(index) = written.iter().rposition(|written| matches!(written.kind, Kind::Table(_))) else { return };
        if written[index].kind == Kind::Table(Some(cell)) || written[index].height < self.document.blocks.height {
            return;
        }
        while self.document.blocks.written.len() > index + 1 {
            self.pop();
        }
        self.document.blocks.written[index].kind = Kind::Table(Some(cell));
        self.document.blocks.is_fresh = true;
        self.put(&Step::Cell(TableCell { at: cell, is_header }));
    }

    /// Opens or closes the aside that `role` implies, unless the text is in one already.
    #[inline]
    fn write_implied_aside(&mut self, role: Role, stated: Option<Role>, anchor: Option<Cell>) {
        let blocks = &self.document.blocks;
        let open = blocks.written.iter().rfind(|written| matches!(written.kind, Kind::Aside(..)));
        let is_wanted = !role.is_main_flow() && stated.is_none();
        match open {
            None if !is_wanted => return,
            Some(open) if open.kind == Kind::Aside(role, anchor) || open.height < blocks.height => return,
            _ => self.close_implied(),
        }
        let block = match role {
            _ if !is_wanted => return,
            Role::Header => Block::Header,
            Role::Footer => Block::Footer,
            Role::Comment => Block::comment("", None),
            _ => Block::Note { id: String::new() },
        };
        self.push(Kind::Aside(role, anchor), block);
    }

    fn write_implied_item(&mut self, level: u8, label: &str) {
        self.write_list(level.max(1), label);
        self.push(Kind::Item, Block::Item { label: label.into() });
        self.document.blocks.is_fresh = true;
    }

    /// Leaves a list open for an item. One that the filter opened has level 0, and nests as it was opened.
    fn write_list(&mut self, level: u8, label: &str) {
        // Word shows the letter o as a bullet.
        let is_numbered = label != "o" && label.contains(char::is_alphanumeric);
        let wanted = Kind::List { level, is_numbered };
        loop {
            let blocks = &self.document.blocks;
            let start = blocks.written.iter().rposition(|written| !written.is_of_list_at(blocks.height));
            let lists = &blocks.written[start.map_or(0, |index| index + 1)..];
            let nests = match lists {
                [] => true,
                [.., list] if list.kind == wanted => return,
                [.., Written { kind: Kind::List { level: outer, .. }, .. }, Written { kind: Kind::Item, .. }] => {
                    *outer < level && lists.len() < 2 * MAX_LIST_LEVELS
                }
                _ => false,
            };
            if nests {
                return self.push(wanted, Block::List);
            }
            self.pop();
        }
    }

    /// Writes that cells of the innermost table are one.
    pub(super) fn write_merge(&mut self, first: Cell, last: Cell) {
        if self.document.blocks.height < self.document.settings.table_height {
            self.catch_up();
        }
        self.put(&Step::Merge(first, last));
    }

    fn has_fresh_item(&self) -> bool {
        self.document.blocks.is_fresh && self.innermost() == Some(Kind::Item)
    }

    fn innermost(&self) -> Option<Kind> {
        let blocks = &self.document.blocks;
        blocks.written.last().filter(|written| written.height == blocks.height).map(|written| written.kind)
    }

    fn close_lists(&mut self) {
        while matches!(self.innermost(), Some(Kind::List { .. } | Kind::Item)) {
            self.pop();
        }
    }

    fn close_implied(&mut self) {
        while matches!(self.innermost(), Some(Kind::List { .. } | Kind::Item | Kind::Aside(..))) {
            self.pop();
        }
    }

    /// Closes what was written for the filter's blocks above `height`.
    pub(super) fn close_written(&mut self, height: usize) {
        if self.document.blocks.height > height {
            self.end_leaf();
            while self.document.blocks.written.last().is_some_and(|written| written.height > height) {
                self.pop();
            }
            self.document.blocks.height = height;
        }
    }

    /// Leaves the stream where a block can stand, as an embedded document does.
    pub(super) fn prepare_for_block(&mut self) {
        self.catch_up();
        self.close_lists();
        self.document.blocks.is_fresh = false;
    }

    /// Closes all, at the end of a document.
    pub(super) fn end_blocks(&mut self) {
        self.end_leaf();
        while !self.document.blocks.written.is_empty() {
            self.pop();
        }
    }

    /// Closes all, so that the steps that follow do not depend on those so far.
    pub(super) fn restart_blocks(&mut self) {
        /// Pages are counted from 1.
        const NO_SUCH_SECTION: Section = Section::Page(0);
        self.end_blocks();
        let style = Style { section: NO_SUCH_SECTION, is_unknown: true, ..Style::default() };
        self.document.blocks = Blocks { style, ..Blocks::default() };
    }

    #[inline]
    fn end_leaf(&mut self) {
        if self.document.blocks.leaf.take().is_some_and(|leaf| !leaf.is_bare) {
            self.put(&Step::Close);
        }
    }

    fn push(&mut self, kind: Kind, block: Block) {
        self.open_step(block);
        let blocks = &mut self.document.blocks;
        blocks.written.push(Written { kind, height: blocks.height });
        blocks.is_fresh = false;
    }

    fn pop(&mut self) {
        self.document.blocks.written.pop();
        self.document.blocks.is_fresh = false;
        self.put(&Step::Close);
    }

    fn open_step(&mut self, block: Block) {
        if std::mem::take(&mut self.document.blocks.continues) && matches!(block, Block::Paragraph | Block::Table) {
            self.put(&Step::Continues);
        }
        self.put(&Step::Open(block));
    }

    /// Writes the settings that have changed.
    #[inline]
    fn write_style(&mut self) {
        let is_unknown = std::mem::take(&mut self.document.blocks.style.is_unknown);
        macro_rules! update {
            ($field:ident, $current:expr, $step:expr) => {
                if is_unknown || self.document.blocks.style.$field != $current {
                    self.document.blocks.style.$field = $current.clone();
                    self.put(&$step($current.clone()));
                }
            };
        }
        update!(marks, self.document.settings.marks, Step::Marks);
        if is_unknown || !is_same_link(&self.document.blocks.style.link, &self.document.blocks.link) {
            update!(link, self.document.blocks.link, Step::Link);
        }
        update!(locale, self.document.settings.locale, Step::Locale);
        update!(visibility, self.document.settings.visibility, Step::Visibility);
        update!(anchor, self.document.settings.anchor, Step::Anchor);
        let blocks = &mut self.document.blocks;
        if let Some(bounds) = blocks.bounds
            && blocks.style.bounds.replace(bounds) != Some(bounds)
        {
            self.put(&Step::Bounds(bounds));
        }
        let blocks = &mut self.document.blocks;
        if let Some(confidence) = blocks.confidence
            && blocks.style.confidence.replace(confidence) != Some(confidence)
        {
            self.put(&Step::Recognised(confidence));
        }
    }

    /// Writes a step. A failure shows in [`steps_result`](Self::steps_result).
    #[inline]
    pub(super) fn put(&mut self, step: &Step<'_>) {
        if self.document.gives_chunks {
            // The staging buffer is the open chunk's to grow in.
            self.uncharged += Frame::encode_step(step, &mut self.held_steps);
        } else {
            self.uncharged += self.writer.step(step);
        }
    }

    #[inline]
    pub(super) fn steps_result(&mut self) -> Result<()> {
        if self.uncharged < MAX_TEXT {
            return Ok(());
        }
        if self.open.is_none() {
            self.release_steps();
        }
        self.writer.check()?;
        self.context.charge(std::mem::take(&mut self.uncharged) as u64)
    }

    /// Writes the steps that have waited for a chunk to end.
    pub(super) fn release_steps(&mut self) {
        if !self.held_steps.is_empty() {
            self.writer.held_steps(&self.held_steps);
            self.held_steps.clear();
        }
    }
}

/// The number or bullet that the text of an item starts with, for a filter that gives no [label](Sink::label).
fn split_label(text: &str) -> Option<(&str, &str)> {
    const LONGEST_NUMBER: usize = 9;
    let (label, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    let is_number = label.strip_suffix(['.', ')']).is_some_and(|digits| {
        (1..=LONGEST_NUMBER).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
    });
    (is_number || matches!(label, "-" | "*" | "·" | "–" | "•" | "◦" | "▪" | "‣")).then_some((label, rest))
}

impl Written {
    fn is_of_list_at(&self, height: usize) -> bool {
        self.height == height && matches!(self.kind, Kind::List { .. } | Kind::Item)
    }
}
