//! Collects a page's glyphs into spans. This is the hot path: most glyphs take two comparisons and a copy.

use unicode_normalization::char::compose;

use super::{Place, Span, Tag, WIDE_GAP, WORD_GAP};
use crate::font::{Class, Glyph, combining_form, is_right_to_left};
use crate::geometry::{Point, Rect};

/// Where a string starts, and how it is drawn.
pub struct Run {
    pub origin: Point,
    /// Of length 1.
    pub direction: Point,
    pub size: f32,
    pub is_hidden: bool,
}

/// Where a glyph starts, along its line and in the page's text.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub start: f32,
    pub at: u32,
}

struct Overprinted {
    text: Vec<u8>,
    class: Class,
    start: f32,
    advance: f32,
}

#[derive(Default)]
pub struct Page {
    /// The part of the page that is shown.
    pub area: Option<Rect>,
    /// UTF-8.
    pub(super) text: Vec<u8>,
    pub(super) glyphs: Vec<Placed>,
    pub(super) spans: Vec<Span>,
    pub(super) tags: Vec<Tag>,
    /// The glyphs of the open span that follow a space made from a gap, and the gap in ems.
    pub(super) gaps: Vec<(usize, f32)>,
    /// The bounds of each group of spans, for finding those that are painted over.
    pub(super) bounds: Vec<Rect>,
    pub(super) cover_tests: usize,
    /// The span being added to, if it has text yet.
    pub(super) open: Option<Span>,
    /// The current run. Its `end` is where the last glyph ended.
    pen: Place,
    is_hidden: bool,
    /// The first glyph on the current baseline.
    baseline_start: usize,
    after_space: bool,
    /// The glyphs of the current string that were left out as overprint. They come back if the rest of it differs.
    overprinted: Vec<Overprinted>,
    last_class: Option<Class>,
    /// How far from the end of the last glyph a plain one may start and simply be appended. Negative while the next
    /// glyph needs a closer look wherever it is.
    slack: f32,
}

impl Page {
    /// Forgets the text, and keeps the buffers.
    pub fn clear(&mut self) {
        self.text.clear();
        self.glyphs.clear();
        self.spans.clear();
        self.gaps.clear();
        self.overprinted.clear();
        self.bounds.clear();
        self.tags.drain(..self.tags.len().saturating_sub(1));
        (self.open, self.baseline_start, self.cover_tests, self.after_space, self.slack) = (None, 0, 0, false, -1.0);
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Whether the page should be written out now, although more is to come, to bound memory.
    pub fn is_full(&self) -> bool {
        self.text.len() > 1 << 20 || self.spans.len() + self.overprinted.len() > 50_000
    }

    /// Sets the tag of the glyphs that follow.
    pub fn set_tag(&mut self, tag: Tag) {
        if self.tags.last() != Some(&tag) {
            self.close_span();
            // A tag that no span took is not kept.
            self.tags.truncate(self.spans.last().map_or(0, |span| span.tag + 1));
            self.tags.push(tag);
        }
    }

    /// Starts a string, and says how far along its line that is.
    #[inline]
    pub fn begin(&mut self, run: &Run) -> f32 {
        // Text that is a little askew, as over a scan, keeps one frame.
        let direction = if run.direction.dot(self.pen.direction) > 0.9995 { self.pen.direction } else { run.direction };
        if direction != self.pen.direction {
            self.turn(direction, run);
        }
        let (start, baseline) = run.origin.in_frame(direction);
        let next = Place { direction, start, end: self.pen.end, baseline, size: run.size };
        if baseline != self.pen.baseline || run.size != self.pen.size || run.is_hidden != self.is_hidden {
            let is_alike = run.size < 2.0 * self.pen.size && self.pen.size < 2.0 * run.size;
            if run.is_hidden != self.is_hidden || !is_alike || !self.pen.is_level_with(&next) {
                self.close_span();
            }
            if run.is_hidden != self.is_hidden || (baseline - self.pen.baseline).abs() > 0.15 * run.size {
                self.baseline_start = self.glyphs.len();
            }
            self.slack = -1.0;
        }
        (self.pen, self.is_hidden) = (next, run.is_hidden);
        self.overprinted.clear();
        start
    }

    /// Changes direction. Text along a curve goes on in the new frame.
    #[cold]
    fn turn(&mut self, direction: Point, run: &Run) {
        let (end, baseline) =
            Point::from_frame(self.pen.direction, self.pen.end, self.pen.baseline).in_frame(direction);
        let is_near = (run.origin.dot(direction) - end).abs() < WIDE_GAP * run.size;
        match &mut self.open {
            Some(span) if is_near && direction.dot(self.pen.direction) > 0.85 => {
                let shift = end - self.pen.end;
                span.place = Place { direction, start: span.place.start + shift, baseline, ..span.place };
                self.glyphs.last_mut().into_iter().for_each(|last| last.start += shift);
            }
            _ => self.close_span(),
        }
        self.pen = Place { direction, end, baseline, ..self.pen };
        self.baseline_start = self.glyphs.len();
    }

    /// Adds a glyph that starts at `start` along the line.
    #[inline]
    pub fn glyph(&mut self, glyph: Glyph, start: f32, advance: f32) {
        let gap = start - self.pen.end;
        if glyph.class == Class::Plain && self.slack >= 0.0 && gap >= -self.slack {
            if gap > self.slack || self.after_space {
                if gap <= WORD_GAP * self.pen.size || gap > WIDE_GAP * self.pen.size {
                    return self.letters(
                        &glyph.bytes.to_le_bytes()[..glyph.length.into()],
                        Class::Plain,
                        start,
                        advance,
                    );
                }
                self.word_space(gap);
            }
            let at = self.text.len();
            self.glyphs.push(Placed { start, at: at as u32 });
            self.text.extend_from_slice(&glyph.bytes.to_le_bytes());
            self.text.truncate(at + usize::from(glyph.length));
            self.pen.end = start + advance;
        } else if glyph.class == Class::Space {
            self.after_space = true;
        } else {
            self.letters(&glyph.bytes.to_le_bytes()[..glyph.length.into()], glyph.class, start, advance);
        }
    }

    /// Takes the room of a glyph that other text stands in for.
    pub fn pass(&mut self, start: f32, advance: f32) {
        self.pen.end = self.pen.end.max(start + advance);
    }

    /// The general form of [`glyph`](Self::glyph), for UTF-8 of any length.
    #[inline(never)]
    pub fn letters(&mut self, text: &[u8], class: Class, start: f32, advance: f32) {
        let (gap, size) = (start - self.pen.end, self.pen.size);
        match class {
            Class::Space => return self.after_space = true,
            Class::Empty if self.open.is_some() && gap.abs() < WORD_GAP * size => return self.pass(start, advance),
            _ if text.is_empty() => return,
            _ if gap < -0.1 * size => {
                if self.is_overprint(text, start, advance) {
                    self.overprinted.push(Overprinted { text: text.to_vec(), class, start, advance });
                    return self.after_space = false;
                }
                for glyph in std::mem::take(&mut self.overprinted) {
                    self.place(&glyph.text, glyph.class, glyph.start, glyph.advance);
                }
            }
            _ => self.overprinted.clear(),
        }
        self.place(text, class, start, advance);
    }

    fn place(&mut self, text: &[u8], class: Class, start: f32, advance: f32) {
        let (gap, size) = (start - self.pen.end, self.pen.size);
        if (matches!(class, Class::Accent | Class::Mark) || self.last_class == Some(Class::Accent))
            && self.open.is_some()
            && self.combine(text, class, start, advance)
        {
            return;
        }
        if gap > WIDE_GAP * size || self.glyphs.last().is_some_and(|last| start < last.start - 0.05 * size) {
            self.close_span();
        }
        match &mut self.open {
            None => self.open_span(start),
            Some(span) => {
                // A span is as large as most of its letters, which only its first few can tell.
                if size > span.place.size && self.glyphs.len() - span.first_glyph < 4 {
                    (span.place.size, span.place.baseline) = (size, self.pen.baseline);
                }
                let unspaced = class == Class::Unspaced && self.last_class == Some(Class::Unspaced);
                // A space that is taken back in full only places the next letter.
                let is_drawn = self.after_space && (gap.abs() > 0.03 * size || self.is_hidden || advance == 0.0);
                if is_drawn || gap > size * if unspaced { 0.6 } else { WORD_GAP } {
                    self.word_space(gap);
                }
            }
        }
        if let Some(span) = self.open.as_mut().filter(|_| class == Class::RightToLeft) {
            span.has_right_to_left = true;
        }
        self.glyphs.push(Placed { start, at: self.text.len() as u32 });
        self.text.extend_from_slice(text);
        (self.pen.end, self.after_space, self.last_class) = (start + advance, false, Some(class));
        self.slack = if class == Class::Plain { 0.1 * size } else { -1.0 };
    }

    #[inline]
    fn word_space(&mut self, gap: f32) {
        if !std::mem::take(&mut self.after_space) {
            self.gaps.push((self.glyphs.len(), gap / self.pen.size));
        }
        self.text.push(b' ');
    }

    fn open_span(&mut self, start: f32) {
        if self.tags.is_empty() {
            self.tags.push(Tag::default());
        }
        self.open = Some(Span {
            place: Place { start, ..self.pen },
            text: self.text.len()..self.text.len(),
            first_glyph: self.glyphs.len(),
            tag: self.tags.len() - 1,
            is_hidden: self.is_hidden,
            follows_space: self.after_space,
            ..Span::default()
        });
    }

    pub(super) fn close_span(&mut self) {
        self.slack = -1.0;
        let Some(mut span) = self.open.take() else { return };
        self.undo_tracking(&span);
        self.overprinted.clear();
        (span.text.end, span.place.end) = (self.text.len(), self.pen.end.max(span.place.start));
        self.spans.push(span);
    }

    /// Whether the same glyph is already at almost this place, as when bold is imitated by drawing twice.
    fn is_overprint(&self, text: &[u8], start: f32, advance: f32) -> bool {
        const REACH: usize = 300;
        let tolerance = (0.3 * advance).min(0.12 * self.pen.size);
        let recent = self.glyphs[self.baseline_start..].iter().rev().take(REACH);
        let mut near = recent.filter(|earlier| (earlier.start - start).abs() < tolerance);
        near.any(|earlier| self.text[earlier.at as usize..].starts_with(text))
    }

    /// Joins an accent or mark with the letter it is drawn over, whichever comes first. Says whether it did.
    #[cold]
    fn combine(&mut self, text: &[u8], class: Class, start: f32, advance: f32) -> bool {
        /// Each mark copies those before it, and no script stacks this many.
        const LONGEST: usize = 128;
        let Some(&last) = self.glyphs.last().filter(|last| self.text.len() - last.at as usize <= LONGEST) else {
            return false;
        };
        let (Ok(text), Ok(before)) = (str::from_utf8(text), str::from_utf8(&self.text[last.at as usize..])) else {
            return false;
        };
        let is_over = |centre: f32, from: f32, to: f32| from < centre && centre < to;
        let joined = if class == Class::Mark && text.starts_with(is_right_to_left) {
            // This text is in visual order, where a mark comes before its letter.
            let is_of_last = is_over(start + advance / 2.0, last.start - 0.01, self.pen.end - 0.05 * self.pen.size);
            is_of_last.then(|| [text, before].concat())
        } else if class == Class::Mark {
            let is_of_last = !self.after_space && start < self.pen.end + WORD_GAP * self.pen.size;
            (is_of_last && start > last.start - self.pen.size).then(|| accented(before, text))
        } else if class == Class::Accent && is_over(start + advance / 2.0, last.start, self.pen.end) {
            with_accent(before, text)
        } else if is_over(last.start.midpoint(self.pen.end), start, start + advance) {
            with_accent(text, before)
        } else {
            None
        };
        let Some(joined) = joined else { return false };
        self.text.truncate(last.at as usize);
        self.text.extend_from_slice(joined.as_bytes());
        self.pass(start, advance);
        self.last_class = Some(Class::Plain);
        true
    }
}

fn with_accent(letter: &str, accent: &str) -> Option<String> {
    let mark = combining_form(accent.chars().next()?)?;
    let is_letter = letter.starts_with(|first: char| first.is_alphabetic() && combining_form(first).is_none());
    is_letter.then(|| accented(&letter.replace('ı', "i").replace('ȷ', "j"), mark.encode_utf8(&mut [0; 4])))
}

fn accented(letters: &str, marks: &str) -> String {
    let mut text = letters.to_owned();
    for mark in marks.chars() {
        let composed = text.chars().next_back().and_then(|base| compose(base, mark));
        if composed.is_some() {
            text.pop();
        }
        text.push(composed.unwrap_or(mark));
    }
    text
}
