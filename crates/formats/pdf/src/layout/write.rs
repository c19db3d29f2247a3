//! Pieces into lines and paragraphs, and those into the sink.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sieva_core::{Error, Gap, Result, Role, Sink, Visibility};

use super::hyphens::{self, Joint};
use super::pieces::{self, Piece, is_spaced};
use super::{Page, Place, Span, TableCell, Tag, bidi, order};

/// Pieces that follow each other on one baseline.
struct Line {
    place: Place,
    pieces: Range<usize>,
    /// What separates it from the line before.
    gap: Gap,
    /// The length of its text, in bytes.
    length: usize,
}

/// Writes the pages of one document, and learns the size of its body text on the way.
#[derive(Default)]
pub struct Writer {
    /// Whether the structure tree has named a heading, so that sizes need not.
    has_tagged_headings: bool,
    /// Bytes of text by font size, in half points.
    sizes: FxHashMap<u16, usize>,
    /// The cell being written, and the number of its row.
    table: Option<(TableCell, u32)>,
    pieces: Vec<Piece>,
    lines: Vec<Line>,
    steps: Vec<f32>,
    order: Vec<(f32, usize)>,
    given: FxHashSet<u64>,
}

impl Writer {
    /// Writes the page's text and clears it.
    pub fn write(&mut self, page: &mut Page, sink: &mut Sink<'_>) -> Result<()> {
        page.close_span();
        page.drop_copies(&mut self.order);
        page.drop_other_slices(&mut self.given);
        pieces::find(page, &mut self.pieces);
        order::arrange(page, &mut self.pieces);
        self.find_lines(page);
        self.find_paragraphs(page);
        let written = sink.scoped(|sink| self.write_paragraphs(page, sink));
        sink.gap(Gap::Block);
        page.clear();
        written
    }

    fn find_lines(&mut self, page: &Page) {
        self.lines.clear();
        for (index, piece) in self.pieces.iter().enumerate() {
            let length = page.spans[piece.spans.clone()].iter().map(|span| span.text.len()).sum();
            match self.lines.last_mut() {
                Some(line) if self.pieces[index - 1].place.is_level_with(&piece.place) => {
                    line.place.join(&piece.place);
                    (line.pieces.end, line.length) = (index + 1, line.length + length);
                }
                _ => self.lines.push(Line { place: piece.place, pieces: index..index + 1, gap: Gap::Block, length }),
            }
        }
        for line in &self.lines {
            *self.sizes.entry(half_points(line.place.size)).or_default() += line.length;
        }
        self.has_tagged_headings |= page.tags.iter().any(|tag| matches!(tag.role, Role::Heading(_)));
    }

    /// The spans that start and end a line, from the left.
    fn ends<'p>(&self, page: &'p Page, line: &Line) -> (&'p Span, &'p Span) {
        let (first, last) = (&self.pieces[line.pieces.start], &self.pieces[line.pieces.end - 1]);
        (&page.spans[first.spans.start], &page.spans[last.spans.end - 1])
    }

    /// Marks the lines that go on with the paragraph before them.
    fn find_paragraphs(&mut self, page: &Page) {
        let step = |before: &Place, next: &Place| (next.baseline - before.baseline) / before.size.min(next.size);
        self.steps.clear();
        let steps = self.lines.windows(2).map(|pair| step(&pair[0].place, &pair[1].place));
        self.steps.extend(steps.filter(|step| (0.8..2.6).contains(step)));
        let usual = match self.steps.len() {
            0..3 => 1.3,
            count => *self.steps.select_nth_unstable_by(count / 3, f32::total_cmp).1,
        };
        for index in 1..self.lines.len() {
            let (before, next) = (&self.lines[index - 1], &self.lines[index]);
            let (last, first) = (self.ends(page, before).1, self.ends(page, next).0);
            let (before, next, blocks) =
                (&before.place, &next.place, [last, first].map(|span| page.tags[span.tag].block));
            let last_byte = page.text[last.text.end - 1];
            let is_indented = next.start > before.start + 0.7 * next.size && b".!?:".contains(&last_byte);
            // A word may be broken at the foot of a column.
            let is_near = (0.0..1.25 * usual).contains(&step(before, next))
                || (last_byte == b'-' && next.start > before.end && next.baseline < before.baseline);
            let goes_on = blocks[0] == blocks[1]
                && before.direction == next.direction
                && (before.size - next.size).abs() < 0.12 * next.size
                && is_near
                && !is_indented;
            if goes_on {
                self.lines[index].gap = Gap::Line;
            }
        }
    }

    fn write_paragraphs(&mut self, page: &Page, sink: &mut Sink<'_>) -> Result<()> {
        let text = simdutf8::basic::from_utf8(&page.text).map_err(|_| Error::damaged("the text is not Unicode"))?;
        let body_size = self.sizes.iter().max_by_key(|&(size, length)| (length, size)).map_or(0, |(size, _)| *size);
        let mut output = Output { page, text, table: &mut self.table, role: Role::Body, tag: None };
        for paragraph in self.lines.chunk_by(|_, next| next.gap == Gap::Line) {
            let spans_of =
                |line: &Line, piece: usize| &page.spans[self.pieces[line.pieces.start + piece].spans.clone()];
            let first_text = spans_of(&paragraph[0], 0).iter().map(|span| &text[span.text.clone()]);
            let level = heading_level(paragraph, body_size).filter(|_| !self.has_tagged_headings);
            let level = level.filter(|_| first_text.clone().any(|text| text.contains(char::is_alphanumeric)));
            (output.role, output.tag) = (level.map_or(Role::Body, Role::Heading), None);
            sink.gap(Gap::Block);
            for (index, line) in paragraph.iter().enumerate() {
                let last = spans_of(line, line.pieces.len() - 1);
                let joint = paragraph.get(index + 1).map_or(Joint::Open, |next| {
                    // The hyphen may be a span of its own, next in the page's text.
                    let (from, to) = (last[last.len().saturating_sub(2)].text.start, last[last.len() - 1].text.end);
                    let end = text.get(from..to).unwrap_or_default();
                    hyphens::joint(end, &text[spans_of(next, 0)[0].text.clone()], text)
                });
                for (number, piece) in self.pieces[line.pieces.clone()].iter().enumerate() {
                    if number > 0 {
                        sink.space();
                    }
                    let is_last = number + 1 == line.pieces.len();
                    output.piece(
                        piece,
                        if let (Joint::Broken(length), true) = (&joint, is_last) { *length } else { 0 },
                        sink,
                    )?;
                }
                if joint == Joint::Open {
                    sink.line();
                }
            }
        }
        if self.table.take().is_some() {
            sink.end_table();
        }
        Ok(())
    }
}

fn half_points(size: f32) -> u16 {
    (2.0 * size + 0.5) as u16
}

/// A short paragraph in letters well above the body's size is a heading.
fn heading_level(paragraph: &[Line], body_size: u16) -> Option<u8> {
    let is_short = paragraph.len() <= 3 && paragraph.iter().all(|line| line.pieces.len() <= 2);
    let length: usize = paragraph.iter().map(|line| line.length).sum();
    let ratio = f32::from(half_points(paragraph[0].place.size)) / f32::from(body_size);
    let level = (1..).zip([1.6, 1.3, 1.14]).find(|&(_, least)| ratio >= least)?.0;
    (is_short && (3..200).contains(&length)).then_some(level)
}

/// Gives spans to the sink with their settings.
struct Output<'a> {
    page: &'a Page,
    text: &'a str,
    table: &'a mut Option<(TableCell, u32)>,
    /// The role of text that the structure gives none.
    role: Role,
    tag: Option<usize>,
}

impl Output<'_> {
    /// Writes a piece without its last `cut` bytes.
    fn piece(&mut self, piece: &Piece, cut: usize, sink: &mut Sink<'_>) -> Result<()> {
        let spans = &self.page.spans[piece.spans.clone()];
        if let Some(from_right) = piece.is_right_to_left {
            return self.bidirectional(spans, from_right, sink);
        }
        for (index, span) in spans.iter().enumerate() {
            if index > 0 && is_spaced(&spans[index - 1], span) {
                sink.space();
            }
            self.apply_tag(span.tag, sink);
            let (start, end) = (span.text.start, span.text.end - if index + 1 == spans.len() { cut } else { 0 });
            let mut part = |range: Range<usize>, is_hidden: bool| {
                sink.set_visibility(Visibility::hidden_if(is_hidden));
                sink.text(self.text.get(range).unwrap_or_default())
            };
            if span.covered.is_empty() {
                part(start..end, span.is_hidden)?;
            } else {
                part(start..span.covered.start.min(end), span.is_hidden)?;
                part(span.covered.start..span.covered.end.min(end), true)?;
                part(span.covered.end..end, span.is_hidden)?;
            }
        }
        Ok(())
    }

    fn bidirectional(&mut self, spans: &[Span], from_right: bool, sink: &mut Sink<'_>) -> Result<()> {
        let is_hidden = |span: &Span| span.is_hidden || span.covered == span.text;
        let mut runs: Vec<_> = spans.chunk_by(|a, b| is_hidden(a) == is_hidden(b)).collect();
        if from_right {
            runs.reverse();
        }
        for run in runs {
            let mut visual = String::new();
            for (index, span) in run.iter().enumerate() {
                if index > 0 && is_spaced(&run[index - 1], span) {
                    visual.push(' ');
                }
                visual.push_str(&self.text[span.text.clone()]);
            }
            self.apply_tag(run.iter().max_by_key(|span| span.text.len()).map_or(0, |span| span.tag), sink);
            sink.set_visibility(Visibility::hidden_if(is_hidden(&run[0])));
            sink.text(&bidi::to_logical(&visual, from_right))?;
            sink.space();
        }
        Ok(())
    }

    fn apply_tag(&mut self, index: usize, sink: &mut Sink<'_>) {
        if self.tag.replace(index) == Some(index) {
            return;
        }
        let Tag { role, locale, cell, .. } = self.page.tags[index];
        sink.set_role(if role == Role::Body { self.role } else { role });
        sink.set_locale(locale);
        if self.table.take_if(|(open, _)| cell.is_none_or(|cell| cell.table != open.table)).is_some() {
            sink.end_table();
        }
        let Some(cell) = cell else { return };
        let row = match *self.table {
            Some((open, _)) if open == cell => return,
            Some((open, row)) => row + u32::from(open.row != cell.row),
            None => {
                sink.begin_table();
                0
            }
        };
        sink.cell(row, cell.column);
        *self.table = Some((cell, row));
    }
}
