//! The walk through the text, piece by piece and run by run.

use std::ops::Range;

use sieva_bytes::{Cursor, Window, u16_at};
use sieva_charset::Charset;
use sieva_core::{Error, Gap, Holds, Picture, Result, Role, Sink, Visibility, WarningKind};

use super::fib::{Fib, Protection, Table, Version};
use super::formatting::Pages;
use super::lists::{self, OldCounters};
use super::objects::{self, Drawings};
use super::parts::{self, Positions, Story};
use super::pieces::{Piece, Pieces};
use super::sprm::Sprms;
use super::styles::{Definitions, Paragraph, Run, shape_row};
use super::{Streams, stored};
use crate::model::{Flow, Lists, RowShape, give_page_count};

/// The most characters decoded at once.
const STRETCH: u32 = 32 << 10;

struct Walker<'a> {
    streams: Streams<'a>,
    fib: &'a Fib<'a>,
    pieces: &'a Pieces<'a>,
    runs: Pages<'a>,
    paragraphs: Pages<'a>,
    definitions: Definitions,
    /// `None` until a paragraph needs them.
    lists: Option<Lists>,
    old_counters: OldCounters,
    charset: Charset,
    paragraph: Paragraph,
    /// The position that `paragraph` holds up to, and the visibility of its mark.
    paragraph_end: u32,
    mark: Visibility,
    in_paragraph: bool,
    /// What the paragraph's runs inherit.
    base: Run,
    decoded: String,
    /// Whether all text is hidden, as AutoText is.
    is_hidden: bool,
    /// The row that the paragraph ends, if it ends one and blocks are wanted.
    row: RowShape,
    wants_blocks: bool,
    /// The marks of notes that are still to come, the next one last.
    references: Vec<(u32, String)>,
    drawings: Drawings<'a>,
    /// The anchors of the story's shapes, and where the story starts.
    anchors: Positions<'a>,
    story_start: u32,
    page_breaks: u32,
}

/// Gives the document, and a template's AutoText.
pub(super) fn read_all(streams: Streams<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let fib = Fib::read(streams.main)?;
    if fib.version == Version::Word2 && !matches!(fib.protection(), Protection::None) {
        return Err(Error::encrypted("the document is protected by a password, which is not supported before Word 6"));
    }
    read_stories(&fib, streams, false, sink)?;
    // Some writers leave rubbish in place of the offset.
    match fib.glossary_offset().map(|offset| Fib::read(streams.main.skip(offset))) {
        Some(Ok(glossary)) => sink.attempt("the AutoText", |sink| read_stories(&glossary, streams, true, sink)),
        _ => Ok(()),
    }
}

fn read_stories(fib: &Fib<'_>, streams: Streams<'_>, is_hidden: bool, sink: &mut Sink<'_>) -> Result<()> {
    let table = |table| fib.table(table, streams.table);
    let piece_table = table(Table::Pieces)?;
    let pieces = Pieces::new(fib, &piece_table);
    if pieces.is_guessed {
        sink.warn(WarningKind::Damaged, "the piece table is lost, so the text may be incomplete or out of date");
    }
    let mut walker = Walker {
        streams,
        fib,
        pieces: &pieces,
        runs: Pages::new(fib, Table::CharacterPages, streams)?,
        paragraphs: Pages::new(fib, Table::ParagraphPages, streams)?,
        definitions: Definitions::new(fib.version, &table(Table::Fonts)?, &table(Table::Styles)?),
        lists: None,
        old_counters: OldCounters::default(),
        charset: fib.charset(),
        paragraph: Paragraph::default(),
        paragraph_end: 0,
        mark: Visibility::Shown,
        in_paragraph: false,
        base: Run::default(),
        decoded: String::new(),
        is_hidden,
        row: RowShape::default(),
        wants_blocks: sink.wants_blocks(),
        references: parts::references(fib, streams.table)?,
        drawings: Drawings::read(streams.table, fib.locate(Table::Drawings))?,
        anchors: Positions::default(),
        story_start: 0,
        page_breaks: 0,
    };
    let (mut start, mut window) = (0u32, Window::new(streams.main));
    for (story, length) in Story::ALL.into_iter().zip(fib.story_lengths()).filter(|&(_, length)| length > 0) {
        let range = start..start.saturating_add(length);
        (walker.story_start, start) = (range.start, range.end);
        walker.anchors = Positions::anchors(fib, story, streams.table)?;
        for part in parts::parts(fib, story, range, streams.table)? {
            let mut flow = Flow::new(sink, &streams, part.role);
            part.block.map_or(Ok(()), |block| flow.begin_block(block))?;
            let read = walker.read_story(part.range, &mut window, &mut flow);
            flow.finish().and(read)?;
        }
        walker.references.clear();
    }
    let mut flow = Flow::new(sink, &streams, Role::Body);
    walker.drawings.give_rest(&mut flow)?;
    flow.finish()?;
    if walker.definitions.has_insertions {
        sink.holds(Holds::TRACKED_CHANGES);
    }
    give_page_count(walker.page_breaks, sink);
    if is_hidden { Ok(()) } else { stored::give(fib, streams, &pieces, sink) }
}

impl Walker<'_> {
    fn read_story(&mut self, range: Range<u32>, window: &mut Window<'_>, flow: &mut Flow<'_, '_>) -> Result<()> {
        let (mut position, mut given) = (range.start, 0);
        self.in_paragraph = false;
        for piece in self.pieces.from(range.start).iter().take_while(|piece| piece.start < range.end) {
            position = position.max(piece.start);
            let end = piece.end.min(range.end);
            while position < end {
                let count = self.read_run(piece, position..end.min(position.saturating_add(STRETCH)), window, flow)?;
                if count == 0 {
                    break;
                }
                (position, given) = (position + count, given + count);
            }
        }
        if given < range.end - range.start {
            flow.sink().warn(WarningKind::Damaged, "some of the text that the document declares is missing");
        }
        Ok(())
    }

    /// Gives the start of `range`, up to the end of its run or paragraph, and says how many characters that was.
    fn read_run(
        &mut self,
        piece: &Piece,
        range: Range<u32>,
        window: &mut Window<'_>,
        flow: &mut Flow<'_, '_>,
    ) -> Result<u32> {
        if !self.in_paragraph {
            self.start_paragraph(range.start, flow)?;
        }
        let mut run = self.base;
        let mut run_end = self.apply_run(piece, range.start, &mut run)?.min(range.end);
        while let Some((_, id)) = self.references.pop_if(|(position, _)| *position <= range.start) {
            flow.reference(&id, &run.format, run.deleted)?;
        }
        run_end = self.references.last().map_or(run_end, |&(position, _)| position.min(run_end));
        let width = piece.width as usize;
        let mut bytes = window.get(piece.offset_of(range.start), (run_end - range.start) as usize * width)?;
        bytes = &bytes[..bytes.len() / width * width];
        // A stretch does not end between the halves of a surrogate pair.
        if width == 2 && bytes.len() > 2 && bytes[bytes.len() - 1] & 0xFC == 0xD8 {
            bytes = &bytes[..bytes.len() - 2];
        }
        let length = bytes.len();
        while !bytes.is_empty() && self.in_paragraph {
            let plain = if run.is_special { 0 } else { plain_length(bytes, width) };
            if plain > 0 {
                self.give_text(&bytes[..plain], width, &run, flow)?;
            }
            bytes = &bytes[plain..];
            if let Some((unit, rest)) = bytes.split_at_checked(width) {
                self.give_special(unit, range.start + ((length - bytes.len()) / width) as u32, &run, flow)?;
                bytes = rest;
            }
        }
        // Pieces may overlap, so that a small file can stand for any amount of text.
        self.streams.context.charge((length - bytes.len()) as u64)?;
        Ok(((length - bytes.len()) / width) as u32)
    }

    /// Applies the properties at a position, and says where they end.
    fn apply_run(&mut self, piece: &Piece, position: u32, run: &mut Run) -> Result<u32> {
        let (end, sprms) = self.runs.at(piece.offset_of(position))?;
        self.definitions.apply(run, Sprms::new(sprms, self.fib.version));
        self.definitions.apply(run, self.pieces.change(piece, &mut [0; 2]));
        Ok(piece.position_of(end))
    }

    fn give_text(&mut self, bytes: &[u8], width: usize, run: &Run, flow: &mut Flow<'_, '_>) -> Result<()> {
        self.decoded.clear();
        if width == 2 {
            Charset::UTF_16LE.decode_into(bytes, &mut self.decoded);
        } else if let Some(text) = bytes.is_ascii().then(|| str::from_utf8(bytes).ok()).flatten() {
            return flow.text(text, &run.format, run.deleted);
        } else if run.format.symbol_font.flatten().is_some() {
            self.decoded.extend(bytes.iter().copied().map(char::from));
        } else {
            let font = run.font.filter(|_| self.fib.version < Version::Word97).map(|font| self.definitions.font(font));
            font.and_then(|font| font.charset).unwrap_or(self.charset).decode_into(bytes, &mut self.decoded);
        }
        flow.text(&self.decoded, &run.format, run.deleted)
    }

    /// A control character, or any character of a special run ([MS-DOC] 2.6.1, `sprmCFSpec`).
    fn give_special(&mut self, unit: &[u8], position: u32, run: &Run, flow: &mut Flow<'_, '_>) -> Result<()> {
        let (format, deleted) = (&run.format, run.deleted);
        match (unit[0], unit.get(1).copied().unwrap_or(0)) {
            (b'\r' | 0x07 | 0x0C, 0) => {
                // One that ends its paragraph is the end of a section, which need not start a page.
                self.page_breaks += u32::from(unit[0] == 0x0C && position + 1 < self.paragraph_end && !deleted);
                return self.end_paragraph(unit[0], deleted, flow);
            }
            (0x13, 0) => flow.begin_field(),
            (0x14, 0) => {
                flow.separate_field()?;
                // The separator of an embedded object's field has the object's number.
                if run.data_offset != 0
                    && let Some(formula) = (self.streams.equation)(run.data_offset)?
                {
                    flow.formula(formula, format, deleted)?;
                }
            }
            (0x15, 0) => flow.end_field(format, deleted)?,
            (b'\t', 0) => flow.character('\t', format, deleted)?,
            (0x0B | 0x0E, 0) => flow.gap(Gap::Line, deleted)?,
            (0x1E, 0) => flow.character('\u{2011}', format, deleted)?,
            (0x01, 0) if run.has_form_data => objects::give_form_field(self.streams.data, run, flow)?,
            (0x01, 0) if self.fib.version == Version::Word97 => objects::give_picture(self.streams.data, run, flow)?,
            (0x01, 0) => flow.picture(Picture::default(), "", format, deleted)?,
            (0x08, 0) => self.drawings.give_anchored(self.anchors.at(position - self.story_start), run, flow)?,
            (..0x20, 0) => {}
            _ => match run.symbol {
                Some((font, code)) => flow.symbol(self.definitions.font(font).symbol, code.into(), format, deleted)?,
                None => self.give_text(unit, unit.len(), run, flow)?,
            },
        }
        Ok(())
    }

    fn start_paragraph(&mut self, position: u32, flow: &mut Flow<'_, '_>) -> Result<()> {
        self.in_paragraph = true;
        // A page break ends no paragraph, and neither does a mark that the formatting does not know of.
        let is_new = position >= self.paragraph_end;
        if is_new {
            self.find_paragraph(position)?;
        }
        let (paragraph, mut no_lists) = (self.paragraph, Lists::default());
        let format = paragraph.format;
        let is_item = is_new && format.list.is_some_and(|list| list != 0);
        if is_item && self.lists.is_none() {
            let read = lists::read(self.fib, self.streams, &self.definitions, self.lists.insert(Lists::default()));
            flow.sink().recover("the lists", read)?;
        }
        flow.set_table_depth(if paragraph.in_table { paragraph.table_depth.max(1).into() } else { 0 })?;
        flow.start_paragraph(format, self.mark, self.lists.as_mut().filter(|_| is_item).unwrap_or(&mut no_lists))?;
        if self.fib.version == Version::Word6
            && is_new
            && let Some((label, level)) =
                self.old_counters.next_label(paragraph.old_numbering, &self.definitions, self.charset)
        {
            flow.set_label(&label, level);
        }
        Ok(())
    }

    /// A paragraph's properties are those of its mark, which may be in a later piece ([MS-DOC] 2.4.2).
    fn find_paragraph(&mut self, position: u32) -> Result<()> {
        let (mut paragraph, mut mark) = (Paragraph::default(), None);
        self.paragraph_end = u32::MAX;
        for piece in self.pieces.from(position) {
            let (end, bytes) = self.paragraphs.at(piece.offset_of(position.max(piece.start)))?;
            if end <= piece.offset_of(piece.end) {
                paragraph.style = u16_at(bytes, 0).into();
                paragraph.apply(Sprms::new(Cursor::at(bytes, 2).rest(), self.fib.version));
                if paragraph.ends_row && self.wants_blocks {
                    self.row.is_header = false;
                    shape_row(
                        &mut self.row,
                        Sprms::new(Cursor::at(bytes, 2).rest(), self.fib.version),
                        self.fib.version,
                    );
                }
                if let Some(offset) = paragraph.more {
                    let length = u16_at(&self.streams.data.bytes(offset.into(), 2)?, 0);
                    let more = self.streams.data.bytes(u64::from(offset) + 2, length.into())?;
                    self.streams.context.charge(more.len() as u64)?;
                    paragraph.apply(Sprms::new(&more, self.fib.version));
                    if paragraph.ends_row && self.wants_blocks {
                        self.row.is_header = false;
                        shape_row(&mut self.row, Sprms::new(&more, self.fib.version), self.fib.version);
                    }
                }
                paragraph.apply(self.pieces.change(piece, &mut [0; 2]));
                (self.paragraph_end, mark) = (piece.position_of(end), Some(piece));
                break;
            }
        }
        let mut style = self.definitions.styles.resolved(paragraph.style);
        style.paragraph.style_marks = style.run.emphasis.marks;
        if self.is_hidden {
            style.run.hidden = Some(true);
        }
        let (font, numbering) = self.definitions.old_styles.get(paragraph.style).copied().unwrap_or_default();
        paragraph.format = paragraph.format.over(style.paragraph);
        paragraph.old_numbering = paragraph.old_numbering.over(numbering);
        (self.paragraph, self.base, self.mark) =
            (paragraph, Run { format: style.run, font, ..Run::default() }, Visibility::Shown);
        if paragraph.format.list.is_some()
            && let Some(piece) = mark
        {
            let mut run = self.base;
            self.apply_run(piece, self.paragraph_end - 1, &mut run)?;
            self.mark = run.format.visibility(run.deleted);
        }
        Ok(())
    }

    fn end_paragraph(&mut self, mark: u8, deleted: bool, flow: &mut Flow<'_, '_>) -> Result<()> {
        self.in_paragraph = false;
        match mark {
            0x07 if self.paragraph.ends_row => flow.end_row(&self.row),
            b'\r' if self.paragraph.ends_inner_row && flow.table_depth() > 1 => flow.next_row(),
            b'\r' if self.paragraph.ends_inner_cell && flow.table_depth() > 1 => {
                flow.end_paragraph(Visibility::Shown).and_then(|()| flow.next_cell())
            }
            0x07 => flow.end_paragraph(Visibility::Shown).and_then(|()| flow.next_cell()),
            _ => flow.end_paragraph(if deleted { Visibility::Deleted } else { Visibility::Shown }),
        }
    }
}

/// How many bytes come before the first control character.
#[inline]
fn plain_length(bytes: &[u8], width: usize) -> usize {
    // Folds have no early exit, so that whole blocks are tested with vector instructions.
    let (blocks, _) = bytes.as_chunks::<32>();
    if width == 1 {
        let start = 32 * blocks.iter().take_while(|block| block.iter().copied().fold(u8::MAX, u8::min) >= 0x20).count();
        return start + bytes[start..].iter().take_while(|&&byte| byte >= 0x20).count();
    }
    let is_plain = |unit: &[u8; 2]| u16::from_le_bytes(*unit) >= 0x20;
    let all_plain = |block: &&[u8; 32]| block.as_chunks().0.iter().fold(true, |all, unit| all & is_plain(unit));
    let start = 32 * blocks.iter().take_while(all_plain).count();
    start + 2 * bytes[start..].as_chunks().0.iter().take_while(|unit| is_plain(unit)).count()
}
