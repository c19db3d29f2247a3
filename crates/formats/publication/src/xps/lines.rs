//! Reading order. Runs that stand side by side make a line, whenever each was drawn; lines keep the order in which they
//! were begun, which for a word processor's output finishes one column before the next.

use sieva_core::{Gap, Result, Sink};

use super::fonts::Fonts;
use super::glyphs::{GUESS_ERROR, Run, WORD_GAP};
use super::page::Matrix;

/// In ems: runs further apart than this are in different columns or cells.
const COLUMN_GAP: f32 = 1.0;

/// A run in the frame of its own baseline.
struct Placed {
    run: Run,
    drawn: usize,
    degrees: i32,
    baseline: f32,
    origin: f32,
    em: f32,
    /// Its width in ems, and how many glyphs' widths in that are guesses.
    width: f32,
    guesses: f32,
    /// Whether some advance is long enough to hide a space.
    is_loose: bool,
}

impl Placed {
    fn new(run: Run, drawn: usize) -> Self {
        let matrix = run.matrix.unwrap_or(Matrix::IDENTITY);
        let ((x, y), [a, b, ..]) = (matrix.apply(run.origin.0, run.origin.1), matrix.0);
        let scale = a.hypot(b).max(f32::MIN_POSITIVE);
        let (mut width, mut guesses, mut is_loose) = (0.0, 0.0, false);
        for glyph in run.glyphs() {
            let guess = glyph.guessed_width();
            width += glyph.advance.unwrap_or(guess);
            guesses += f32::from(glyph.advance.is_none());
            is_loose |= glyph.advance.is_some_and(|advance| advance - guess > WORD_GAP);
        }
        let (origin, baseline) = ((x * a + y * b) / scale, (y * a - x * b) / scale);
        let (degrees, em) = (b.atan2(a).to_degrees().round() as i32, (run.size * scale).max(f32::MIN_POSITIVE));
        Self { run, drawn, degrees, baseline, origin, em, width, guesses, is_loose }
    }

    /// Its left and right ends, if it is `width` ems wide.
    fn span(&self, width: f32) -> (f32, f32) {
        let length = width * self.em;
        if self.run.is_right_to_left {
            (self.origin - length, self.origin)
        } else {
            (self.origin, self.origin + length)
        }
    }

    fn shares_baseline(&self, other: &Self) -> bool {
        self.degrees == other.degrees && (self.baseline - other.baseline).abs() <= 0.45 * self.em.max(other.em)
    }

    /// In ems, the distance to a run on either side, if this one is `width` ems wide.
    fn distance(&self, width: f32, other: &Self) -> f32 {
        let (this, that) = (self.span(width), other.span(other.width));
        (that.0 - this.1).max(this.0 - that.1) / self.em
    }

    /// How far its width may be from the truth. The errors of the guesses partly cancel.
    fn doubt(&self) -> f32 {
        GUESS_ERROR * self.guesses.sqrt() + 0.05 * self.guesses
    }

    /// Whether `other` draws it again, for boldness or a shadow.
    fn is_repeated_by(&self, other: &Self) -> bool {
        self.run.text == other.run.text
            && (self.origin - other.origin).abs() < 0.1 * self.em
            && self.shares_baseline(other)
    }
}

pub fn write(runs: Vec<Run>, page: &str, fonts: &mut Fonts<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut runs: Vec<_> = runs.into_iter().zip(0..).map(|(run, drawn)| Placed::new(run, drawn)).collect();
    runs.sort_by(|one, other| one.degrees.cmp(&other.degrees).then(one.baseline.total_cmp(&other.baseline)));
    let mut lines = Vec::new();
    for row in runs.chunk_by_mut(Placed::shares_baseline) {
        row.sort_by(|one, other| one.span(one.width).0.total_cmp(&other.span(other.width).0));
        lines.extend(row.chunk_by_mut(|left, right| left.distance(left.width, right) < COLUMN_GAP + left.doubt()));
    }
    lines.sort_by_cached_key(|line| line.iter().map(|placed| placed.drawn).min());
    let mut previous: Option<&Placed> = None;
    for line in lines {
        if line.iter().any(|placed| placed.run.is_right_to_left) {
            line.sort_by_key(|placed| placed.drawn);
        }
        for (index, placed) in line.iter().enumerate() {
            match previous {
                Some(before) if before.is_repeated_by(placed) => continue,
                Some(before) if !before.shares_baseline(placed) && index == 0 => {
                    let is_next_line = (0.0..1.7 * placed.em).contains(&(placed.baseline - before.baseline));
                    sink.gap(if is_next_line { Gap::Line } else { Gap::Paragraph });
                }
                Some(before) if index == 0 || are_apart(before, placed, page, fonts) => sink.space(),
                Some(_) => {}
                None => sink.paragraph(),
            }
            sink.set_locale(placed.run.locale);
            write_run(placed, page, fonts, sink)?;
            previous = Some(placed);
        }
    }
    Ok(())
}

fn are_apart(before: &Placed, after: &Placed, page: &str, fonts: &mut Fonts<'_>) -> bool {
    if before.run.text.ends_with(' ') || after.run.text.starts_with(' ') {
        return false;
    }
    let mut width = before.width;
    if (before.distance(width, after) - WORD_GAP).abs() < before.doubt() {
        let defaulted = before.run.glyphs().filter(|glyph| glyph.advance.is_none());
        let errors =
            defaulted.filter_map(|glyph| Some(fonts.width(page, &before.run, &glyph)? - glyph.guessed_width()));
        width += errors.sum::<f32>();
    }
    before.distance(width, after) > WORD_GAP
}

fn write_run(placed: &Placed, page: &str, fonts: &mut Fonts<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let run = &placed.run;
    if !placed.is_loose {
        return sink.text(&run.text);
    }
    // A writer that spells out its spaces leaves them out only between columns.
    let least = if run.text.trim().contains(' ') { 0.5 } else { WORD_GAP };
    let mut surplus = Vec::new();
    for glyph in run.glyphs() {
        let guessed = glyph.advance.map_or(0.0, |advance| advance - glyph.guessed_width());
        let is_doubtful = guessed > least && guessed < COLUMN_GAP && glyph.text != " ";
        let exact = is_doubtful.then(|| Some(glyph.advance? - fonts.width(page, run, &glyph)?));
        surplus.push(exact.map_or(guessed, |exact| exact.unwrap_or(guessed - GUESS_ERROR)));
    }
    // Letter-spacing widens every glyph alike.
    let inner = &surplus[..surplus.len() - 1];
    let tracking = if inner.len() < 3 { 0.0 } else { inner.iter().copied().fold(0.6, f32::min).max(0.0) };
    for (glyph, surplus) in run.glyphs().zip(&surplus) {
        sink.text(glyph.text)?;
        if surplus - tracking > least {
            sink.space();
        }
    }
    Ok(())
}
