//! Where a stack of lines parts into paragraphs.

use std::ops::Range;

use super::{PROSE_WIDTH, Paragraph, is_same_size};
use crate::geometry::Rect;
use crate::pieces::{Piece, Text};
use crate::rules::{Rules, between};
use crate::words::{self, Label};

/// A first line starts at least this far in.
const INDENT: f32 = 0.6;
/// A step this much wider than its neighbours parts paragraphs.
const WIDER: f32 = 1.18;

/// Lines that stand right beneath each other.
pub(super) struct Stack<'a> {
    pub text: &'a Text,
    pub rules: &'a Rules,
    pub lines: &'a [Piece],
    /// Where they start in the page's list.
    pub start: usize,
    /// The page's usual step between baselines, in ems.
    pub usual: f32,
}

impl Stack<'_> {
    pub fn split(&self, paragraphs: &mut Vec<Paragraph>) {
        let mut first = 0;
        for index in 1..=self.lines.len() {
            if index == self.lines.len() || self.starts_paragraph(index, first) {
                paragraphs.push(Paragraph {
                    lines: self.start + first..self.start + index,
                    margins: self.margins(first..index),
                });
                first = index;
            }
        }
    }

    /// The edges of the lines in and near `range`.
    fn margins(&self, range: Range<usize>) -> (f32, f32) {
        const NEAR: usize = 3;
        let near = &self.lines[range.start.saturating_sub(NEAR)..self.lines.len().min(range.end + NEAR)];
        let rect = near.iter().map(|line| line.rect).reduce(Rect::union).unwrap_or(Rect::UNIT);
        (rect.left, rect.right)
    }

    fn step(&self, index: usize) -> f32 {
        let (before, line) = (&self.lines[index - 1], &self.lines[index]);
        (line.place.baseline - before.place.baseline) / line.size().min(before.size())
    }

    /// Whether the line at `index` starts a paragraph, the last one having started at `first`.
    fn starts_paragraph(&self, index: usize, first: usize) -> bool {
        /// A sentence may go on in type of this share of its size, as in small capitals.
        const SMALL_CAPITALS: f32 = 0.8;
        let (before, line) = (&self.lines[index - 1], &self.lines[index]);
        let (last_words, words) = (self.text.of_piece(before), self.text.of_piece(line));
        let (last_tag, tag) = (self.text.tag(before), self.text.tag(line));
        let goes_on = words.starts_with(char::is_lowercase) && !words::ends_sentence(last_words);
        let is_monospaced = [before, line].map(|line| line.throughout.is_monospaced);

        // Some writers tag each line as a paragraph, and others all of a page as one.
        if last_tag.block != tag.block {
            let is_alike =
                last_tag.kind == tag.kind && last_tag.list == tag.list && is_monospaced[0] == is_monospaced[1];
            if !(goes_on && is_alike && self.step(index) < WIDER * self.usual) {
                return true;
            }
        }
        let is_nearly_same_size = before.size().min(line.size()) > SMALL_CAPITALS * before.size().max(line.size());
        if !(is_same_size(before.size(), line.size()) || goes_on && is_nearly_same_size) {
            return true;
        }
        if tag.block != 0 && matches!(tag.kind, crate::TagKind::Heading(_)) {
            return false;
        }

        let margins = self.margins(index - 1..index + 1);
        let is_full = is_full(before, words, line, margins);
        let seam = Seam { index, first, before, line, last_words, words, margins, goes_on, is_full };
        if self.is_spaced(&seam) {
            return true;
        }
        if is_monospaced == [true; 2] {
            return false;
        }
        if (!goes_on && self.is_ruled(&seam)) || self.starts_item(&seam) || seam.changes_style() {
            return true;
        }
        !goes_on && (seam.parts_entries() || self.is_parted_by_margins(&seam))
    }

    /// Whether the step to the line is wider than those near it.
    fn is_spaced(&self, seam: &Seam<'_>) -> bool {
        /// In ems: the step of single spacing, and the error of rounded positions.
        const SINGLE: f32 = 1.2;
        const ROUNDING: f32 = 0.02;
        /// A formula may widen a step within a sentence by up to this factor.
        const STRETCHED: f32 = 1.5;
        let index = seam.index;
        let near = match self.lines.get(index + 1) {
            _ if !seam.follows_first_line() => self.step(index - 1),
            Some(next) if is_same_size(next.size(), seam.line.size()) => {
                self.usual.max(SINGLE).min(self.step(index + 1).max(1.0))
            }
            _ => self.usual.max(SINGLE),
        };
        let step = self.step(index);
        step > WIDER * near + ROUNDING && !(seam.goes_on && seam.is_full && step < STRETCHED * near.max(self.usual))
    }

    /// Whether a rule that is longer than both lines runs between them.
    fn is_ruled(&self, &Seam { before, line, .. }: &Seam<'_>) -> bool {
        /// An underline lies nearer to its line.
        const UNDERLINE: f32 = 0.1;
        let (size, right) = (line.size(), line.rect.right.max(before.rect.right));
        let rules =
            between(&self.rules.across, before.rect.bottom + UNDERLINE * size, line.rect.top + UNDERLINE * size);
        rules.iter().any(|rule| rule.from < line.rect.left + size && rule.to > right + size)
    }

    /// Whether the line starts with the label of an item, and not with a number that happens to stand there.
    fn starts_item(&self, seam: &Seam<'_>) -> bool {
        /// The labels of one list start within this of each other.
        const LABELS_APART: f32 = 3.0;
        let Some((label, _)) = words::label(seam.words) else { return false };
        let (left, size, opening) = (seam.line.rect.left, seam.line.size(), &self.lines[seam.first]);
        let is_in_list =
            words::label(self.text.of_piece(opening)).is_some() && left < opening.rect.left + LABELS_APART * size;
        let hangs = self.lines.get(seam.index + 1).is_some_and(|next| next.rect.left > left + INDENT * size);
        let is_outdented = left < seam.before.rect.left - INDENT * size;
        label == Label::Bullet
            || !seam.is_full
            || hangs
            || is_outdented
            || seam.last_words.ends_with([':', ';'])
            || (is_in_list && (seam.follows_first_line() || words::ends_sentence(seam.last_words)))
    }

    /// Whether an indent or a short line ends the paragraph.
    fn is_parted_by_margins(&self, seam: &Seam<'_>) -> bool {
        /// The middles of centred lines are within this of each other.
        const OFF_CENTRE: f32 = 0.5;
        /// A ragged line that is full ends within this of the margin.
        const RAGGED: f32 = 3.0;
        let &Seam { index, before, line, last_words, margins, is_full, .. } = seam;
        let is_second = seam.follows_first_line();
        let ends = words::ends_sentence(last_words);
        let indent = (line.rect.left - before.rect.left) / line.size();
        if indent.abs() > INDENT && (line.rect.centre().x - before.rect.centre().x).abs() < OFF_CENTRE * line.size() {
            return ends && !last_words.ends_with(':') && !is_full;
        }
        if indent > INDENT {
            // The second line of an item or a reference hangs.
            let hangs_from_label = is_second && words::label(last_words).is_some();
            let returns =
                self.lines.get(index + 1).is_none_or(|next| next.rect.left < line.rect.left - INDENT * line.size());
            return !is_full || (!hangs_from_label && ends && (!is_second || returns));
        }
        if indent < -INDENT && !is_second {
            return ends || !is_full;
        }
        if is_full || ends {
            return !is_full;
        }
        // A short line that stands before full ones is a title, and one after full ones ends their paragraph.
        if is_second {
            line.rect.right > margins.1 - RAGGED * line.size() && line.width() > 2.0 * PROSE_WIDTH
        } else {
            self::is_full(&self.lines[index - 2], last_words, before, margins)
        }
    }
}

/// Where two lines of a stack meet. Lengths in its rules are in ems.
struct Seam<'a> {
    /// The places in the stack of `line`, and of the first line of the open paragraph.
    index: usize,
    first: usize,
    before: &'a Piece,
    line: &'a Piece,
    last_words: &'a str,
    words: &'a str,
    margins: (f32, f32),
    /// Whether `line` goes on with a sentence.
    goes_on: bool,
    /// Whether `before` ended for want of room.
    is_full: bool,
}

impl Seam<'_> {
    fn follows_first_line(&self) -> bool {
        self.index == self.first + 1
    }

    fn changes_style(&self) -> bool {
        let (before, line) = (self.before, self.line);
        let changes_weight =
            before.throughout.is_bold != line.throughout.is_bold && before.style.is_bold != line.style.is_bold;
        if self.is_full {
            return changes_weight && !self.goes_on;
        }
        changes_weight
            || before.style.colour != line.style.colour
            || (before.throughout.is_italic && !line.style.is_italic)
            || before.throughout.is_monospaced != line.throughout.is_monospaced
    }

    /// Whether a caption starts, or the line before is an entry of a table of contents.
    fn parts_entries(&self) -> bool {
        let are_tabbed = self.before.has_wide_gap && self.line.has_wide_gap;
        (words::starts_caption(self.words) && (!self.is_full || words::ends_sentence(self.last_words)))
            || words::has_leader(self.last_words)
            || (are_tabbed && words::label(self.last_words).is_none() && !self.is_full)
    }
}

/// Whether `line` ended only for want of room: the first of the `next` line's `words` would not have fitted.
pub(crate) fn is_full(line: &Piece, words: &str, next: &Piece, margins: (f32, f32)) -> bool {
    /// Justified lines may end this far short of each other.
    const SLACK: f32 = 1.0;
    let length = words.find(|next: char| next == ' ' || words::is_unspaced(next)).unwrap_or(words.len()).max(1);
    let word = (next.place.end - next.place.start) * length as f32 / words.len().max(1) as f32;
    let room = if line.has_right_to_left {
        line.place.start - margins.0.max(line.place.start - 1e4)
    } else {
        margins.1 - line.place.end
    };
    room < 1.15 * word + SLACK * line.size()
}
