//! The walk through the text, piece by piece and run by run.

use std::ops::Range;

use sieva_charset::Charset;
use sieva_core::{Error, Gap, Result, Role, Sink, Visibility, WarningKind};
use sieva_ole::{Cursor, Window};

use super::fib::{Fib, Protection, Table, Version, u16_at};
use super::formatting::Pages;
use super::lists::{self, OldCounters};
use super::pieces::{Piece, Pieces};
use super::sprm::Sprms;
use super::styles::{Definitions, Paragraph, Run};
use super::{Streams, objects};
use crate::model::{Flow, Lists};

/// The role of each story, in the order of [`Fib::story_lengths`]. Macros are not text.
const ROLES: [Option<Role>; 8] = [
    Some(Role::Body),
    Some(Role::Note),
    Some(Role::Header),
    None,
    Some(Role::Comment),
    Some(Role::Note),
    Some(Role::Body),
    Some(Role::Header),
];
const HEADERS: usize = 2;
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
}

/// Gives all stories. `has_objects` says whether the document embeds any, which their pictures then only stand for.
pub(super) fn read_all(streams: Streams<'_>, has_objects: bool, sink: &mut Sink<'_>) -> Result<()> {
    let fib = Fib::read(streams.main)?;
    if fib.version == Version::Word2 && !matches!(fib.protection(), Protection::None) {
        return Err(Error::encrypted("the document is protected by a password, which is not supported before Word 6"));
    }
    let table = |table| fib.table(table, streams.table);
    let piece_table = table(Table::Pieces)?;
    let pieces = Pieces::new(&fib, &piece_table);
    if pieces.is_guessed {
        sink.warn(WarningKind::Damaged, "the piece table is lost, so the text may be incomplete or out of date");
    }
    let mut walker = Walker {
        streams,
        fib: &fib,
        pieces: &pieces,
        runs: Pages::new(&fib, Table::CharacterPages, streams)?,
        paragraphs: Pages::new(&fib, Table::ParagraphPages, streams)?,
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
    };
    // Text boxes and drawings come after the body, and only then is it known whether all is pictures.
    let (mut has_picture, mut has_content) = (false, has_objects);
    let (mut start, mut window) = (0u32, Window::new(streams.main));
    for (story, (length, role)) in fib.story_lengths().into_iter().zip(ROLES).enumerate() {
        let range = start..start.saturating_add(length);
        start = range.end;
        let parts = match role {
            Some(_) if story == HEADERS && fib.version == Version::Word97 => headers(&table(Table::Headers)?, range),
            role => role.map(|role| (range, role)).into_iter().collect(),
        };
        for (range, role) in parts.into_iter().filter(|(range, _)| !range.is_empty()) {
            let mut flow = Flow::new(sink, role);
            let read = walker.read_story(range, &mut window, &mut flow);
            let (picture, content) = flow.take_findings();
            if role == Role::Body {
                (has_picture, has_content) = (has_picture || picture, has_content || content);
            }
            flow.finish().and(read)?;
        }
    }
    let (offset, length) = fib.locate(Table::Drawings);
    let mut flow = Flow::new(sink, Role::Body);
    if has_picture {
        flow.picture();
    }
    if has_content {
        flow.other_content();
    }
    objects::give_drawings(streams.table.range(offset, length.into()), &mut flow)?;
    flow.finish()
}

/// Splits the header story ([MS-DOC] 2.3.3): six separators of notes, and then six headers and footers a section.
fn headers(table: &[u8], story: Range<u32>) -> Vec<(Range<u32>, Role)> {
    let bounds = table.as_chunks().0.iter().skip(1).map(|end| story.start.saturating_add(u32::from_le_bytes(*end)));
    let mut start = story.start;
    let parts = bounds.take(1 << 18).chain([story.end]).enumerate().map(|(at, end)| {
        let end = end.clamp(start, story.end);
        let is_footer = at >= 6 && matches!(at % 6, 2 | 3 | 5);
        (std::mem::replace(&mut start, end)..end, if is_footer { Role::Footer } else { Role::Header })
    });
    parts.collect()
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
        let run_end = self.apply_run(piece, range.start, &mut run)?.min(range.end);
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
                self.give_special(unit, &run, flow)?;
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
        } else if run.format.symbol_font.is_some_and(|font| !font.is_empty()) {
            self.decoded.extend(bytes.iter().copied().map(char::from));
        } else {
            let font = run.font.filter(|_| self.fib.version < Version::Word97).map(|font| self.definitions.font(font));
            font.and_then(|font| font.charset).unwrap_or(self.charset).decode_into(bytes, &mut self.decoded);
        }
        flow.text(&self.decoded, &run.format, run.deleted)
    }

    /// A control character, or any character of a special run ([MS-DOC] 2.6.1, `sprmCFSpec`).
    fn give_special(&mut self, unit: &[u8], run: &Run, flow: &mut Flow<'_, '_>) -> Result<()> {
        let (format, deleted) = (&run.format, run.deleted);
        match (unit[0], unit.get(1).copied().unwrap_or(0)) {
            (b'\r' | 0x07 | 0x0C, 0) => return self.end_paragraph(unit[0], deleted, flow),
            (0x13, 0) => flow.begin_field(),
            (0x14, 0) => flow.separate_field(),
            (0x15, 0) => flow.end_field(format, deleted)?,
            (b'\t', 0) => flow.character('\t', format, deleted)?,
            (0x0B | 0x0E, 0) => flow.gap(Gap::Line, deleted)?,
            (0x1E, 0) => flow.character('\u{2011}', format, deleted)?,
            (0x01, 0) if run.has_form_data => {
                if let Some(value) = objects::form_value(self.streams.data, run.data_offset)? {
                    flow.form_value(&value, format, deleted)?;
                }
            }
            (0x01, 0) => {
                flow.picture();
                if self.fib.version == Version::Word97 && !deleted {
                    objects::give_picture(self.streams.data, run.data_offset, flow)?;
                }
            }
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
        flow.set_in_table(paragraph.in_table)?;
        flow.start_paragraph(format, self.mark, self.lists.as_mut().filter(|_| is_item).unwrap_or(&mut no_lists));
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
                if let Some(offset) = paragraph.more {
                    let length = u16_at(&self.streams.data.bytes(offset.into(), 2)?, 0);
                    let more = self.streams.data.bytes(u64::from(offset) + 2, length.into())?;
                    self.streams.context.charge(more.len() as u64)?;
                    paragraph.apply(Sprms::new(&more, self.fib.version));
                }
                paragraph.apply(self.pieces.change(piece, &mut [0; 2]));
                (self.paragraph_end, mark) = (piece.position_of(end), Some(piece));
                break;
            }
        }
        let style = self.definitions.styles.resolved(paragraph.style);
        let (font, numbering) = self.definitions.old_styles.get(paragraph.style).copied().unwrap_or_default();
        paragraph.format = paragraph.format.over(style.paragraph);
        paragraph.old_numbering = paragraph.old_numbering.over(numbering);
        (self.paragraph, self.base, self.mark) =
            (paragraph, Run { format: style.run, font, ..Run::default() }, Visibility::Shown);
        if let Some(piece) = mark.filter(|_| paragraph.format.list.is_some()) {
            let mut run = self.base;
            self.apply_run(piece, self.paragraph_end - 1, &mut run)?;
            self.mark =
                if run.deleted { Visibility::Deleted } else { Visibility::hidden_if(run.format.hidden == Some(true)) };
        }
        Ok(())
    }

    fn end_paragraph(&mut self, mark: u8, deleted: bool, flow: &mut Flow<'_, '_>) -> Result<()> {
        self.in_paragraph = false;
        match mark {
            0x07 if self.paragraph.ends_row => flow.next_row(),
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
