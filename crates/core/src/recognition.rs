//! Text recognition, as a filter sees it: it hands a picture to its host, and gets back lines of words.
//!
//! Pictures are decoded and read in workers of their own, so a filter needs neither the memory nor the time for that.

use serde::{Deserialize, Serialize};

use crate::WarningKind;

/// How many pictures a filter may have handed over and not yet taken the answers for.
pub const MOST_PENDING: usize = 32;

/// Whether pictures can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Availability {
    /// The caller has turned recognition off.
    #[default]
    Off,
    /// No engine is installed.
    Missing,
    /// The host reads them.
    Ready,
}

/// What was read in a picture. Positions are in square pixels from its top left, as it is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recognition {
    /// Its width and height.
    pub size: [f32; 2],
    /// The size of a pixel, in points.
    pub pixel_size: f32,
    /// How many pages its file has. Only the answer for the first says so.
    pub frames: u32,
    /// The lines of text, in no order. Those that run alike have the very same direction.
    pub lines: Vec<Line>,
    /// The straight lines that are drawn, each from one end to the other.
    pub rules: Vec<[[f32; 2]; 2]>,
    /// How many lines of text were found and could not be read.
    pub unread_lines: u32,
    /// Whether the file is damaged, so that only a part of the picture was there to read.
    pub is_damaged: bool,
    /// Whether it is the first frame of an animation, whose others are not read.
    pub is_animated: bool,
}

/// Words along one baseline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// The start of its baseline.
    pub origin: [f32; 2],
    /// The way it runs, of length 1.
    pub direction: [f32; 2],
    /// The height of its em.
    pub size: f32,
    /// Whether its strokes are thicker than those of most lines.
    pub is_bold: bool,
    /// How likely its letters are to be right, from 0 to 1.
    pub confidence: f32,
    /// From left to right.
    pub words: Vec<Word>,
}

impl Line {
    /// A line of less confidence is given with a warning.
    pub const DOUBTFUL: f32 = 0.85;
}

/// Letters between spaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Word {
    /// In the order in which they are read.
    pub text: String,
    /// How far from the origin of its line it starts.
    pub start: f32,
    /// And ends.
    pub end: f32,
}

/// Why a picture was not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unread {
    /// [`WarningKind::NeedsOcr`] if it is of a kind that is not decoded.
    pub kind: WarningKind,
    /// The cause, in words.
    pub message: String,
    /// As in a [`Recognition`], since the other pages may still be read.
    pub frames: u32,
}

impl Unread {
    /// For a file that is not known to have other pages.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), frames: 1 }
    }
}

/// How many pages the file has whose first page got this answer.
pub fn frames_of(answer: &Answer) -> u32 {
    answer.as_ref().map_or_else(|unread| unread.frames, |read| read.frames)
}

/// What the host says of a picture.
pub type Answer = Result<Recognition, Unread>;

/// A picture that has been handed over. They are numbered from 0 in each run of a file.
#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub struct Ticket(pub(crate) u64);

/// What a worker tells its host, in frames that are no part of the document.
#[derive(Debug, Serialize, Deserialize)]
pub enum Question<'a> {
    /// More of the file of the next picture.
    Bytes(#[serde(with = "serde_bytes")] &'a [u8]),
    /// Read this page, from 0, of the last file.
    Read(u32),
    /// The worker waits for the [`Answer`] to the ticket with this number.
    Await(u64),
}
