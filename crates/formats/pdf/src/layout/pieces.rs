//! Spans into pieces: the parts of a line between its wide gaps.

use std::ops::Range;

use super::{Page, Place, Span, WIDE_GAP, WORD_GAP};

#[derive(Clone)]
pub(super) struct Piece {
    pub place: Place,
    /// From left to right.
    pub spans: Range<usize>,
    /// Whether its line is read from the right, if it has any right-to-left letters.
    pub is_right_to_left: Option<bool>,
}

/// Sorts each line's spans from left to right, and lists its pieces in the order they are read.
pub(super) fn find(page: &mut Page, pieces: &mut Vec<Piece>) {
    let Page { spans, tags, text, .. } = page;
    let mut offset = 0;
    pieces.clear();
    for line in spans.chunk_by_mut(|a, b| shares_line(&a.place, &b.place) && tags[a.tag].cell == tags[b.tag].cell) {
        if !line.is_sorted_by(|a, b| a.place.start <= b.place.start) {
            line.sort_by(|a, b| a.place.start.total_cmp(&b.place.start));
            line.iter_mut().for_each(|span| span.follows_space = false);
        }
        let is_right_to_left = line
            .iter()
            .any(|span| span.has_right_to_left)
            .then(|| super::bidi::is_mostly_right_to_left(line.iter().map(|span| &text[span.text.clone()])));
        let first = pieces.len();
        for (index, span) in (offset..).zip(line.iter()) {
            match pieces[first..].last_mut() {
                Some(piece)
                    if span.place.start - piece.place.end <= WIDE_GAP * span.place.size.min(piece.place.size) =>
                {
                    piece.place.join(&span.place);
                    piece.spans.end = index + 1;
                }
                _ => pieces.push(Piece { place: span.place, spans: index..index + 1, is_right_to_left }),
            }
        }
        if is_right_to_left == Some(true) {
            pieces[first..].reverse();
        }
        offset += line.len();
    }
}

/// Text may go on at a raised or lowered baseline, but may jump back only along the same one.
fn shares_line(before: &Place, next: &Place) -> bool {
    before.is_level_with(next)
        && (next.start >= before.start || (next.baseline - before.baseline).abs() < 0.3 * before.size.min(next.size))
}

/// Whether a space stands between two neighbours in a piece.
pub(super) fn is_spaced(before: &Span, next: &Span) -> bool {
    let gap = (next.place.start - before.place.end) / before.place.size.min(next.place.size);
    !(-0.7..=WORD_GAP).contains(&gap) || (next.follows_space && !next.has_right_to_left)
}
