//! From positioned glyphs to text in reading order.
//!
//! [`Page`] joins glyphs into spans as they are drawn, deciding word spaces on the way. Spans on one baseline become
//! pieces, which wide gaps separate. Pieces stay in drawing order, which most writers make the reading order, unless
//! the page shows otherwise. Then they are written as lines and paragraphs.
//!
//! Positions are in the frame of the text itself, along its line and down its lines, so rotation needs no case of its
//! own, and vertical writing is text whose lines run down.

mod bidi;
mod hyphens;
mod order;
mod overlap;
mod page;
mod pieces;
mod tracking;
mod write;

use sieva_core::{Locale, Role};

pub use self::page::{Page, Run};
pub use self::write::Writer;
use crate::geometry::Point;

/// A gap wider than this many ems is a word space. A thin space is a sixth of an em, and kerning stays below a tenth.
const WORD_GAP: f32 = 0.125;
/// A gap wider than this may be one between columns or cells.
const WIDE_GAP: f32 = 0.9;

/// What the document's structure says about some text.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tag {
    pub role: Role,
    pub locale: Locale,
    /// Tells paragraphs apart. 0 for text outside the structure.
    pub block: u32,
    pub cell: Option<TableCell>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct TableCell {
    /// These two tell tables and rows apart, and do not count them.
    pub table: u32,
    pub row: u32,
    pub column: u32,
}

/// A stretch of a baseline.
#[derive(Clone, Copy, Default)]
struct Place {
    direction: Point,
    start: f32,
    end: f32,
    baseline: f32,
    size: f32,
}

impl Place {
    /// Whether the two are on one line: they share half the height of the smaller, as a superscript does.
    fn is_level_with(&self, other: &Self) -> bool {
        let top = (self.baseline - 0.8 * self.size).max(other.baseline - 0.8 * other.size);
        let bottom = (self.baseline + 0.2 * self.size).min(other.baseline + 0.2 * other.size);
        self.direction == other.direction && bottom - top >= 0.45 * self.size.min(other.size)
    }

    /// Extends this over `other`. The baseline is that of the largest letters.
    fn join(&mut self, other: &Self) {
        (self.start, self.end) = (self.start.min(other.start), self.end.max(other.end));
        if other.size > self.size {
            (self.baseline, self.size) = (other.baseline, other.size);
        }
    }
}

/// Glyphs drawn one after the other along a baseline, with one tag and visibility.
#[derive(Clone, Default)]
struct Span {
    place: Place,
    text: std::ops::Range<usize>,
    /// Its first entry in the page's list of glyphs.
    first_glyph: usize,
    /// The part of its text that something is painted over.
    covered: std::ops::Range<usize>,
    tag: usize,
    is_hidden: bool,
    follows_space: bool,
    has_right_to_left: bool,
}
