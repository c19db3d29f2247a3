//! A sliding stretch of a document's text, normalised for searching, that remembers where each part came from.

use std::ops::Range;

use sieva_core::{Break, Chunk, Location, Role, Visibility};
use unicode_normalization::UnicodeNormalization;

use super::Match;
use super::report::LONGEST_QUOTE;

/// A pattern's match is found wherever the chunks end if it is at most this long.
pub(super) const LEAST_REACH: usize = 4096;
/// A run of white space is cut to this length, so that no amount of it can push a phrase out of reach.
pub(super) const LONGEST_SPACE: usize = 16;
/// How much new text is gathered before it is searched.
const STRIDE: usize = 128 << 10;
const CONTEXT: usize = 40;

#[derive(Clone)]
pub(super) struct Window {
    /// Text of this visibility, or less visible, is left out.
    pub omits: Option<Visibility>,
    reach: usize,
    text: String,
    /// Matches that start before this offset have been reported.
    searched: usize,
    origins: Vec<Origin>,
    /// The offsets at which the omitted text would be.
    seams: Vec<usize>,
    spaces: usize,
}

#[derive(Clone)]
struct Origin {
    offset: usize,
    location: Location,
    visibility: Visibility,
}

impl Window {
    pub(super) fn new(reach: usize) -> Self {
        Self { omits: None, reach, text: String::new(), searched: 0, origins: Vec::new(), seams: Vec::new(), spaces: 0 }
    }

    /// A copy that from here on leaves out text of this visibility.
    pub(super) fn omitting(&self, visibility: Visibility) -> Self {
        Self { omits: Some(visibility), ..self.clone() }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn push(&mut self, text: &str, chunk: &Chunk<'_>) {
        if self.omits.is_some_and(|omitted| chunk.visibility >= omitted) {
            self.seams.extend(Some(self.text.len()).filter(|seam| self.seams.last() != Some(seam)));
            return;
        }
        if chunk.break_before >= Break::Paragraph && self.spaces == 0 && !self.text.is_empty() {
            self.append("\n");
        }
        let place = |window: &mut Self, cell| {
            let (offset, location) = (window.text.len(), Location { cell, ..chunk.location.clone() });
            window.origins.pop_if(|last| last.offset == offset);
            window.origins.push(Origin { offset, location, visibility: chunk.visibility });
        };
        let Some(mut cell) = chunk.location.cell.filter(|_| chunk.role == Role::Table) else {
            place(self, chunk.location.cell);
            return self.append(text);
        };
        for piece in text.split_inclusive(['\t', '\n']) {
            if piece.len() > 1 || !piece.ends_with(['\t', '\n']) {
                place(self, Some(cell));
            }
            self.append(piece);
            cell = if piece.ends_with('\t') { cell.next_in_row() } else { cell.first_in_next_row() };
        }
    }

    /// Appends text in its compatibility form, without the characters that show nothing.
    fn append(&mut self, text: &str) {
        for piece in text.split_inclusive(|character: char| character.is_ascii_whitespace()) {
            if piece.is_ascii() && piece.len() > 1 && !piece.contains(|character: char| is_invisible(character)) {
                self.text.push_str(piece);
                self.spaces = usize::from(piece.ends_with(char::is_whitespace));
                continue;
            }
            for character in piece.chars().filter(|&character| !is_invisible(character)).nfkc() {
                self.spaces = if character.is_whitespace() { self.spaces + 1 } else { 0 };
                if self.spaces <= LONGEST_SPACE {
                    self.text.push(if self.spaces > 0 && !character.is_ascii() { ' ' } else { character });
                }
            }
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() >= self.searched + STRIDE + self.reach
    }

    /// The offsets at which a match may start and be known to be whole.
    pub(super) fn searchable(&self, is_last: bool) -> Range<usize> {
        self.searched..if is_last { self.text.len() } else { self.text.len() - self.reach }
    }

    /// Whether a match is one that the window of all the text has not seen.
    pub(super) fn is_new(&self, range: &Range<usize>) -> bool {
        let next_seam = self.seams.get(self.seams.partition_point(|&seam| seam <= range.start));
        self.omits.is_none() || next_seam.is_some_and(|&seam| seam < range.end)
    }

    /// Forgets the text before `searched`, but for enough to tell where a match that runs past it began.
    pub(super) fn advance(&mut self, searched: usize) {
        let dropped = self.text.floor_char_boundary(searched.saturating_sub(LEAST_REACH));
        self.text.drain(..dropped);
        self.searched = searched - dropped;
        self.origins.drain(..self.origin_at(dropped));
        self.origins.iter_mut().for_each(|origin| origin.offset = origin.offset.saturating_sub(dropped));
        self.seams = self.seams.iter().filter_map(|seam| seam.checked_sub(dropped)).collect();
    }

    fn origin_at(&self, offset: usize) -> usize {
        self.origins.partition_point(|origin| origin.offset <= offset).saturating_sub(1)
    }

    pub(super) fn describe(&self, range: Range<usize>) -> Match {
        let origins = self.origins.get(self.origin_at(range.start)..=self.origin_at(range.end - 1)).unwrap_or_default();
        let end = self.text.floor_char_boundary(range.end.min(range.start + LONGEST_QUOTE));
        let around = self.text.floor_char_boundary(range.start.saturating_sub(CONTEXT))
            ..self.text.ceil_char_boundary(end + CONTEXT);
        let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        Match {
            location: origins.first().map(|origin| origin.location.clone()).unwrap_or_default(),
            visibility: origins.iter().map(|origin| origin.visibility).max().unwrap_or_default(),
            text: squeeze(&self.text[range.start..end]),
            context: squeeze(&self.text[around]),
            ..Match::default()
        }
    }
}

/// Controls other than white space, and Unicode's default ignorable code points.
pub(super) fn is_invisible(character: char) -> bool {
    (character.is_control() && !character.is_whitespace())
        || matches!(character,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}' | '\u{17B4}'..='\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF0}'..='\u{FFF8}' | '\u{1BCA0}'..='\u{1BCA3}'
            | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}
