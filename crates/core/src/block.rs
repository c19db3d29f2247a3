//! The structure of a document: blocks that open and close, and the marks that lie on its text.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Cell, DateTime, Locale, Picture, Section, Visibility};

/// No more blocks than this are ever open at once in one document.
pub const MAX_BLOCK_DEPTH: usize = 128;

/// A part of a document's structure. A [leaf](Self::is_leaf) holds text, and the others hold blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    /// Running text.
    Paragraph,
    /// A heading, from level 1.
    Heading(u8),
    /// The caption of a table or a picture.
    Caption,
    /// Code or other preformatted text, which keeps its line ends and indentation.
    Code {
        /// The programming language, or empty.
        language: String,
    },
    /// Holds items and nothing else.
    List,
    /// An item of a list.
    Item {
        /// Its number or bullet as the document shows it, or empty.
        label: String,
    },
    /// A quotation.
    Quotation,
    /// Holds [cells](Step::Cell).
    Table,
    /// A table that is the grid of a sheet, so that its cells have addresses.
    Sheet,
    /// A footnote or an endnote.
    Note {
        /// What its [references](Step::Reference) call it. No other note of the document has the same.
        id: String,
    },
    /// The notes for the speaker of a slide.
    SpeakerNotes,
    /// A comment or an annotation.
    Comment(Box<Attribution>),
    /// A page header.
    Header,
    /// A page footer.
    Footer,
    /// An embedded document at its place. A filter gives one with [`Sink::embed`](crate::Sink::embed).
    Document {
        /// Its name.
        name: String,
    },
}

impl Block {
    /// A comment by `author`, who may be empty.
    pub fn comment(author: impl Into<String>, date: Option<DateTime>) -> Self {
        Self::Comment(Box::new(Attribution { author: author.into(), date }))
    }

    /// Code in no particular language.
    pub fn code() -> Self {
        Self::Code { language: String::new() }
    }

    /// Whether it holds text, and not blocks.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::Paragraph | Self::Heading(_) | Self::Caption | Self::Code { .. })
    }

    /// Whether it holds cells.
    pub fn is_table(&self) -> bool {
        matches!(self, Self::Table | Self::Sheet)
    }

    /// Whether it stands beside the main flow of the text.
    pub fn is_aside(&self) -> bool {
        matches!(self, Self::Note { .. } | Self::SpeakerNotes | Self::Comment(_) | Self::Header | Self::Footer)
    }

    /// The name used in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Paragraph => "paragraph",
            Self::Heading(_) => "heading",
            Self::Caption => "caption",
            Self::Code { .. } => "code",
            Self::List => "list",
            Self::Item { .. } => "item",
            Self::Quotation => "quotation",
            Self::Table | Self::Sheet => "table",
            Self::Note { .. } => "note",
            Self::SpeakerNotes => "speaker_notes",
            Self::Comment(_) => "comment",
            Self::Header => "header",
            Self::Footer => "footer",
            Self::Document { .. } => "document",
        }
    }
}

/// Who wrote a comment, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attribution {
    /// The name, or empty.
    pub author: String,
    /// The date, if the document has one.
    pub date: Option<DateTime>,
}

bitflags::bitflags! {
    /// How a run of text is set off from the text around it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Marks: u8 {
        /// Bold.
        const STRONG = 1;
        /// Italic.
        const EMPHASIS = 2;
        /// Struck through.
        const STRIKE = 4;
        /// Code within a line.
        const CODE = 8;
        /// Superscript.
        const RAISED = 16;
        /// Subscript.
        const LOWERED = 32;
        /// The number of the page, or the count of pages, in a header or footer.
        const PAGE_NUMBER = 64;
    }
}

impl Marks {
    /// The marks that change plain text too. A filter gives these even if no [blocks](crate::Sink::wants_blocks) are
    /// wanted.
    pub const IN_PLAIN_TEXT: Self = Self::STRIKE.union(Self::RAISED).union(Self::LOWERED);

    /// Unicode's raised or lowered form of a digit or a sign of arithmetic, if these marks raise or lower.
    pub fn shifted(self, character: char) -> Option<char> {
        const RAISED: [char; 15] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁺', '⁻', '⁼', '⁽', '⁾'];
        const LOWERED: [char; 15] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉', '₊', '₋', '₌', '₍', '₎'];
        let plain = if matches!(character, '−' | '–') { '-' } else { character };
        let index = "0123456789+-=()".find(plain)?;
        if self.contains(Self::RAISED) {
            Some(RAISED[index])
        } else if self.contains(Self::LOWERED) {
            Some(LOWERED[index])
        } else {
            None
        }
    }
}

/// A box on a page or slide, in points from its top left as it is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Bounds {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Bounds {
    /// Left, top, right and bottom, to a hundredth of a point.
    pub fn rounded(self) -> [f64; 4] {
        [self.left, self.top, self.right, self.bottom].map(|edge| (f64::from(edge) * 100.0).round() / 100.0)
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

/// A formula, in the two forms that are written out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    /// On one line, as plain text has it.
    pub text: String,
    /// As LaTeX, without the dollars around it.
    pub latex: String,
    /// Whether it stands on a line of its own.
    pub display: bool,
}

/// A cell that has content.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableCell {
    /// Where it is in its table.
    pub at: Cell,
    /// Whether it heads a column or a row.
    pub is_header: bool,
}

/// One step through a document's blocks. They are a stream and never a tree, so memory stays flat.
///
/// Text, formulas, references and pictures stand in a leaf, or directly in a cell as its first paragraph. The settings,
/// from [`Marks`](Self::Marks) on, hold until they are set again or their document ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step<'a> {
    /// A block opens.
    Open(Block),
    /// The innermost block closes.
    Close,
    /// The innermost block, a table, moves on to this cell. Empty cells are left out.
    Cell(TableCell),
    /// Text. A line feed is a line break.
    Text(#[serde(borrow)] Cow<'a, str>),
    /// The cells of the innermost table from the first to the last are one. It may come before or after them.
    Merge(Cell, Cell),
    /// The paragraph or table that opens next is the rest of the last one in the main flow, which a page or column broke.
    Continues,
    /// A formula.
    Formula(Box<Formula>),
    /// The mark of the [note](Block::Note) with this id.
    Reference(String),
    /// More of the bytes of the picture that comes next.
    PictureBytes(Vec<u8>),
    /// A picture.
    Picture(Box<Picture>),
    /// The box that what follows lies in. The box of a block is the union of those within it.
    Bounds(Bounds),
    /// What follows in this leaf was recognised in a picture, with this confidence in percent.
    Recognised(u8),
    /// Sets the marks.
    Marks(Marks),
    /// Sets the address that text links to, or none if empty. It is the document's own, so it may be harmful.
    Link(String),
    /// Sets the language.
    Locale(Locale),
    /// Sets the visibility.
    Visibility(Visibility),
    /// Sets the page, slide or sheet.
    Section(Section),
    /// Sets the cell that text outside a table belongs to, as a comment does.
    Anchor(Option<Cell>),
}

impl Step<'_> {
    /// The same step, owning its text.
    pub fn into_owned(self) -> Step<'static> {
        match self {
            Self::Text(text) => Step::Text(Cow::Owned(text.into_owned())),
            Self::Open(block) => Step::Open(block),
            Self::Close => Step::Close,
            Self::Cell(cell) => Step::Cell(cell),
            Self::Merge(first, last) => Step::Merge(first, last),
            Self::Continues => Step::Continues,
            Self::Formula(formula) => Step::Formula(formula),
            Self::Reference(id) => Step::Reference(id),
            Self::PictureBytes(bytes) => Step::PictureBytes(bytes),
            Self::Picture(picture) => Step::Picture(picture),
            Self::Bounds(bounds) => Step::Bounds(bounds),
            Self::Recognised(confidence) => Step::Recognised(confidence),
            Self::Marks(marks) => Step::Marks(marks),
            Self::Link(address) => Step::Link(address),
            Self::Locale(locale) => Step::Locale(locale),
            Self::Visibility(visibility) => Step::Visibility(visibility),
            Self::Section(section) => Step::Section(section),
            Self::Anchor(cell) => Step::Anchor(cell),
        }
    }
}

/// Whether two addresses are the same. Nearly always both are empty, and for such strings, which point nowhere, the C
/// library's comparison takes hundreds of cycles on a processor with AVX-512.
#[inline]
pub fn is_same_link(one: &str, other: &str) -> bool {
    one.len() == other.len() && (one.is_empty() || one == other)
}
