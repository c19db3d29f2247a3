//! Collects a page's glyphs into spans. This is the hot path: most glyphs take two comparisons and a copy.

use unicode_normalization::char::compose;

use rustc_hash::FxHashSet;
use sieva_core::Visibility;

use super::glyph::{combining_form, is_left_vowel_sign};
use super::{
    Class, Drawing, Glyph, Place, Placed, Span, Style, Tag, WIDE_GAP, WORD_GAP, is_right_to_left, spell, spell_in_order,
};
use crate::geometry::{Point, Rect};

/// A run whose baseline moves this many ems, and whose size changes by this share, is raised or lowered.
const SHIFTED: f32 = 0.07;
const RESIZED: f32 = 0.1;

/// Where a string starts, and how it is drawn.
#[derive(Clone, Copy)]
pub struct Run {
    /// The start of its baseline.
    pub origin: Point,
    /// Of length 1.
    pub direction: Point,
    /// The height of its em, in points.
    pub size: f32,
    /// How it looks.
    pub style: Style,
    /// Whether it can be seen.
    pub visibility: Visibility,
}

struct Overprinted {
    text: Vec<u8>,
    class: Class,
    start: f32,
    advance: f32,
}

/// What is drawn on one page.
#[derive(Default)]
pub struct Page {
    /// The part of the page that is shown.
    pub area: Option<Rect>,
    /// UTF-8.
    pub(crate) text: Vec<u8>,
    pub(crate) glyphs: Vec<Placed>,
    pub(crate) spans: Vec<Span>,
    pub(crate) tags: Vec<Tag>,
    pub(crate) drawing: Drawing,
    /// The glyphs of the open span that follow a space made from a gap, and the gap in ems.
    pub(super) gaps: Vec<(usize, f32)>,
    /// The bounds of each group of spans, for finding those that are painted over.
    pub(super) bounds: Vec<Rect>,
    pub(super) cover_tests: usize,
    /// The span being added to, if it has text yet.
    pub(super) open: Option<Span>,
    /// The current run. Its `end` is where the last glyph ended.
    pen: Place,
    style: Style,
    visibility: Visibility,
    /// Whether the next letter starts a span, since it looks different or is raised or lowered.
    is_restyled: bool,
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
    /// An empty page that shows `area`.
    pub fn new(area: Rect) -> Self {
        /// Few pages have more glyphs.
        const USUAL_GLYPHS: usize = 4096;
        let (text, glyphs) = (Vec::with_capacity(2 * USUAL_GLYPHS), Vec::with_capacity(USUAL_GLYPHS));
        Self { area: Some(area), text, glyphs, spans: Vec::with_capacity(128), slack: -1.0, ..Self::default() }
    }

    /// Takes what has been drawn so far, and goes on with the same run and tag.
    pub fn take_part(&mut self) -> Self {
        self.close_span();
        let Self { area, pen, style, visibility, .. } = *self;
        let tags = Vec::from_iter(self.tags.last().copied());
        std::mem::replace(self, Self { area, pen, style, visibility, tags, slack: -1.0, ..Self::default() })
    }

    /// All its text on one line, in the order that it was drawn in.
    pub fn into_line(mut self) -> String {
        self.finish(&mut FxHashSet::default());
        let (text, mut pieces) = crate::pieces::Text::of(&mut self);
        pieces.sort_by_key(|piece| piece.drawn);
        pieces.iter().map(|piece| text.of_piece(piece)).collect::<Vec<_>>().join(" ")
    }

    /// Settles which of the spans count, once all are drawn.
    pub(crate) fn finish(&mut self, given: &mut FxHashSet<u64>) {
        self.close_span();
        self.drop_copies();
        self.drop_other_slices(given);
        self.show_text_layer();
        self.turn_single_glyphs();
    }

    /// The same without the pages before it, unless they matter. Gives the keys of its spans.
    pub(crate) fn finish_alone(&mut self) -> Option<Vec<u64>> {
        self.close_span();
        self.drop_copies();
        let keys = self.keys_unless_sliced()?;
        self.show_text_layer();
        self.turn_single_glyphs();
        Some(keys)
    }

    /// Adds a word that is known as a whole and not glyph by glyph, as recognition knows it.
    pub fn word(&mut self, run: &Run, text: &str, length: f32) {
        self.after_space = true;
        self.string(run, text, length);
    }

    /// `direction`, or that of the text so far if the two are so alike that one frame serves.
    #[inline]
    pub(crate) fn frame_for(&self, direction: Point) -> Point {
        if direction.dot(self.pen.direction) > 0.9995 { self.pen.direction } else { direction }
    }

    /// Adds text in the order that it is read, with its own spaces, spread evenly over `length` points.
    pub fn string(&mut self, run: &Run, text: &str, length: f32) {
        let start = self.begin(run);
        if !text.is_ascii() && text.contains(is_right_to_left) {
            let (letters, class) = spell(text.trim().into());
            self.letters(letters.as_bytes(), class, start, length);
            return self.after_space = text.ends_with(' ');
        }
        let advance = length.max(0.0) / text.chars().count().max(1) as f32;
        let mut position = start;
        for character in text.chars() {
            if character.is_ascii_graphic() {
                self.glyph(
                    Glyph { bytes: character.into(), width: 0.0, length: 1, class: Class::Plain },
                    position,
                    advance,
                );
            } else if character == ' ' {
                self.after_space = true;
            } else {
                let (letters, class) = spell_in_order(character.into());
                self.letters(letters.as_bytes(), class, position, advance);
            }
            position += advance;
        }
    }

    /// Whether no text has been drawn.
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
        let direction = self.frame_for(run.direction);
        if direction != self.pen.direction {
            self.turn(direction, run);
        }
        let (start, baseline) = run.origin.in_frame(direction);
        let next = Place { direction, start, end: self.pen.end, baseline, size: run.size };
        if baseline != self.pen.baseline || run.size != self.pen.size || run.visibility != self.visibility {
            let is_alike = run.size < 2.0 * self.pen.size && self.pen.size < 2.0 * run.size;
            let is_shifted = (baseline - self.pen.baseline).abs() > SHIFTED * run.size.max(self.pen.size);
            if run.visibility != self.visibility || !is_alike || !self.pen.is_level_with(&next) {
                self.close_span();
            }
            if run.visibility != self.visibility || (baseline - self.pen.baseline).abs() > 0.15 * run.size {
                self.baseline_start = self.glyphs.len();
            }
            self.is_restyled |= is_shifted && (run.size - self.pen.size).abs() > RESIZED * run.size;
            self.slack = -1.0;
        }
        if run.style != self.style {
            self.is_restyled = true;
            self.slack = -1.0;
        }
        self.pen = next;
        self.style = run.style;
        self.visibility = run.visibility;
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
                if let Some(last) = self.glyphs.last_mut() {
                    last.start += shift;
                }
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
        if self.last_class == Some(Class::LeftVowel)
            && class == Class::Plain
            && self.open.is_some()
            && !self.after_space
            && gap.abs() < WIDE_GAP * size
        {
            return self.put_before_vowel(text, start, advance);
        }
        if self.is_restyled
            || gap > WIDE_GAP * size
            || self.glyphs.last().is_some_and(|last| start < last.start - 0.05 * size)
        {
            self.close_span();
        }
        match &mut self.open {
            None => self.open_span(start),
            Some(span) => {
                // A span is as large as most of its letters, which only its first few can tell.
                if size > span.place.size && self.glyphs.len() - span.glyphs.start < 4 {
                    (span.place.size, span.place.baseline) = (size, self.pen.baseline);
                }
                let unspaced = class == Class::Unspaced && self.last_class == Some(Class::Unspaced);
                // A space that is taken back in full only places the next letter.
                let is_drawn = self.after_space
                    && (gap.abs() > 0.03 * size || self.visibility != Visibility::Shown || advance == 0.0);
                if is_drawn || gap > size * if unspaced { 0.6 } else { WORD_GAP } {
                    self.word_space(gap);
                }
            }
        }
        if class == Class::RightToLeft
            && let Some(span) = self.open.as_mut()
        {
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

    /// Puts a consonant before the vowel sign that is drawn to its left, as Unicode stores them.
    #[cold]
    fn put_before_vowel(&mut self, text: &[u8], start: f32, advance: f32) {
        let at = self.glyphs.last().map_or(0, |last| last.at as usize);
        let vowel =
            String::from_utf8_lossy(&self.text[at..]).chars().next_back().filter(|&last| is_left_vowel_sign(last));
        let at = self.text.len() - vowel.map_or(0, char::len_utf8);
        self.text.splice(at..at, text.iter().copied());
        self.pass(start, advance);
        // A consonant that ends in a virama is only the first half of a cluster.
        let is_half = str::from_utf8(text)
            .is_ok_and(|text| text.ends_with(['\u{94D}', '\u{9CD}', '\u{A4D}', '\u{ACD}', '\u{B4D}']));
        self.last_class = Some(if is_half { Class::LeftVowel } else { Class::Plain });
    }

    fn open_span(&mut self, start: f32) {
        self.is_restyled = false;
        if self.tags.is_empty() {
            self.tags.push(Tag::default());
        }
        self.open = Some(Span {
            place: Place { start, ..self.pen },
            text: self.text.len()..self.text.len(),
            glyphs: self.glyphs.len()..self.glyphs.len(),
            tag: self.tags.len() - 1,
            style: self.style,
            visibility: self.visibility,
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
        span.glyphs.end = self.glyphs.len();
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
