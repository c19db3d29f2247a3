//! Text that shares its place with something else: a copy of itself, or paint.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Page, Place, Span};
use crate::geometry::{Point, Rect};

/// Spans are tested against paint in groups of this many.
const GROUP: usize = 16;
/// Keeps a page of countless labels and rectangles from taking quadratic time.
const MAX_COVER_TESTS: usize = 5_000_000;

/// A point in the body of a glyph that starts at `along`.
fn middle(place: &Place, along: f32) -> Point {
    Point::from_frame(place.direction, along + 0.2 * place.size, place.baseline - 0.3 * place.size)
}

fn midline(span: &Span) -> Rect {
    Rect::between(middle(&span.place, span.place.start), middle(&span.place, span.place.end))
}

impl Page {
    /// Marks as hidden the text so far that opaque paint in `area` covers.
    pub fn cover(&mut self, area: Rect) {
        self.close_span();
        while let Some(group) = self.spans.chunks_exact(GROUP).nth(self.bounds.len()) {
            self.bounds.extend(group.iter().map(midline).reduce(Rect::union));
        }
        if self.cover_tests > MAX_COVER_TESTS {
            return;
        }
        self.cover_tests += self.bounds.len();
        for group in 0..=self.bounds.len() {
            if self.bounds.get(group).is_none_or(|bounds| bounds.meets(area)) {
                (group * GROUP..self.spans.len().min((group + 1) * GROUP)).for_each(|span| self.cover_span(span, area));
                self.cover_tests += GROUP;
            }
        }
    }

    fn cover_span(&mut self, index: usize, area: Rect) {
        let glyphs_end = self.spans.get(index + 1).map_or(self.glyphs.len(), |next| next.first_glyph);
        let span = &mut self.spans[index];
        // A rule through text does not hide it.
        if !midline(span).meets(area) || area.width().min(area.height()) < 0.6 * span.place.size {
            return;
        }
        let glyphs = &self.glyphs[span.first_glyph..glyphs_end];
        self.cover_tests += glyphs.len();
        let is_covered = |glyph: &super::page::Placed| area.contains(middle(&span.place, glyph.start));
        if let Some((first, last)) = glyphs.iter().position(is_covered).zip(glyphs.iter().rposition(is_covered)) {
            let (start, end) =
                (glyphs[first].at as usize, glyphs.get(last + 1).map_or(span.text.end, |next| next.at as usize));
            let known = if span.covered.is_empty() { start..end } else { span.covered.clone() };
            span.covered = start.min(known.start)..end.max(known.end);
        }
    }

    /// Drops each span that repeats an earlier one at almost the same place, as a shadow or an outline does.
    pub(super) fn drop_copies(&mut self, seen: &mut FxHashMap<u64, usize>) {
        const CELL: f32 = 64.0;
        seen.clear();
        for index in 0..self.spans.len() {
            let Span { place, ref text, is_hidden, .. } = self.spans[index];
            let text = &self.text[text.clone()];
            let (hash, tolerance) = (FxBuildHasher.hash_one(text), 0.15 * place.size);
            let key = |start: f32, baseline: f32| {
                FxBuildHasher.hash_one((hash, (start / CELL) as i32, (baseline / CELL) as i32))
            };
            let is_original = |earlier: &&usize| {
                let Span { place: other, text: range, .. } = &self.spans[**earlier];
                (other.start - place.start).abs() < tolerance.min(0.3 * (place.end - place.start))
                    && (other.baseline - place.baseline).abs() < tolerance
                    && other.direction == place.direction
                    && self.text[range.clone()] == *text
            };
            let own = key(place.start, place.baseline);
            let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
            let near = corners.map(|(x, y)| key(place.start + x * tolerance, place.baseline + y * tolerance));
            let near = if near[0] == near[3] { &near[..1] } else { &near[..] };
            match near.iter().find_map(|key| seen.get(key).filter(is_original)).copied() {
                Some(original) => {
                    if !is_hidden && self.spans[index].covered.is_empty() {
                        (self.spans[original].is_hidden, self.spans[original].covered) = (false, 0..0);
                    }
                    self.spans[index].text = 0..0;
                }
                None => _ = seen.insert(own, index),
            }
        }
        self.spans.retain(|span| !span.text.is_empty());
    }

    /// Some writers draw one long sheet on every page, and show another slice of it each time. Drops the spans off
    /// the page that an earlier page has given. `given` is filled only once such text has been seen.
    pub(super) fn drop_other_slices(&mut self, given: &mut FxHashSet<u64>) {
        const MAX_GIVEN: usize = 200_000;
        let is_outside = |span: &Span| span.is_hidden && self.area.is_some_and(|area| !midline(span).meets(area));
        if given.is_empty() && !self.spans.iter().any(is_outside) {
            return;
        }
        let key = |span: &Span| FxBuildHasher.hash_one((&self.text[span.text.clone()], span.place.start as i32));
        self.spans.retain(|span| !is_outside(span) || !given.contains(&key(span)));
        given.extend(self.spans.iter().map(key).take(MAX_GIVEN.saturating_sub(given.len())));
    }

    /// Whether there is little text, and none of it in `area`.
    pub fn has_only_labels_outside(&mut self, area: Rect) -> bool {
        self.close_span();
        self.text.len() < 300 && !self.spans.iter().any(|span| midline(span).meets(area))
    }
}
