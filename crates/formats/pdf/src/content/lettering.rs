//! Text that was turned to outlines, told from other drawing by the boxes of its contours.
//!
//! Letters are small shapes that are drawn one beside the other, each unlike the last. The marks of a chart repeat one
//! shape, and the regions of a map stand on no baseline.

use sieva_layout::{Matrix, Point, Rect};

use super::scanner::Operation;
use crate::syntax::lex;

/// A rectangle has up to six segments, and so do the few letters that are one.
pub const FEWEST_SEGMENTS: usize = 7;
/// No more contours of one path are kept.
const MOST_CONTOURS: usize = 100_000;
/// In points. Smaller shapes cannot be read.
const SMALLEST_LETTER: f32 = 1.5;
/// A contour that is so many times as long as it is thick is the dash of a line.
const DASH: f32 = 5.0;
/// A letter is no more than so many times as large as the next. What is smaller still is a dot or an accent.
const LARGEST_STEP: f32 = 3.0;
/// No more of those follow one letter.
const MOST_ACCENTS: usize = 3;
/// The gap between two letters, in the size of the larger: a wide space, and a letter that is a rectangle.
const WIDEST_GAP: f32 = 1.5;
/// Contours that share this much of the smaller are one letter, as those of an `o` are.
const SHARED: f32 = 0.6;
/// Round letters dip below their baseline by up to this much of their size.
const OVERSHOOT: f32 = 0.06;
const SHORTEST_WORD: usize = 3;
/// A row with fewer letters on its baseline is a name in a logo or a label in a chart.
const SHORTEST_LINE: usize = 16;
/// Lines with fewer letters between them are the motto of a logo or the title of a chart.
const SHORTEST_PARAGRAPH: usize = 48;
/// The letters in the lines of a paragraph differ in mean size by less than this factor.
const SAME_SIZE: f32 = 1.15;

/// A contour, or a letter made of some.
#[derive(Clone, Copy)]
pub struct Shape {
    rect: Rect,
    segments: usize,
}

impl Shape {
    fn size(&self) -> f32 {
        self.rect.width().max(self.rect.height())
    }

    fn may_be_letter(&self) -> bool {
        let thickness = self.rect.width().min(self.rect.height());
        self.segments >= FEWEST_SEGMENTS && self.size() >= SMALLEST_LETTER && self.size() < DASH * thickness
    }

    fn joined(self, other: Self) -> Self {
        Self { rect: self.rect.union(other.rect), segments: self.segments.saturating_add(other.segments) }
    }

    fn moved(self, x: f32, y: f32) -> Self {
        Self { rect: Matrix([1.0, 0.0, 0.0, 1.0, x, y]).bounds(self.rect), ..self }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let smaller = self.rect.area().min(other.rect.area());
        self.size().max(other.size()) <= 2.0 * LARGEST_STEP * self.size().min(other.size())
            && self.rect.meets(other.rect)
            && self.rect.intersection(other.rect).area() >= SHARED * smaller
    }

    fn is_near(&self, other: &Self) -> bool {
        gap(self.rect, other.rect) <= WIDEST_GAP * self.size().max(other.size())
    }

    /// Whether the two stand on one line, whichever side of the page is up.
    fn shares_edge_with(&self, other: &Self) -> bool {
        let (a, b) = (self.rect, other.rect);
        let steps = [a.left - b.left, a.top - b.top, a.right - b.right, a.bottom - b.bottom];
        steps.iter().any(|step| step.abs() <= OVERSHOOT * self.size().min(other.size()))
    }
}

fn gap(a: Rect, b: Rect) -> f32 {
    (a.left - b.right).max(b.left - a.right).max(a.top - b.bottom).max(b.top - a.bottom)
}

/// Adds the contours of a run of segments, as the boxes of their end points. Fonts have those at a letter's extremes.
pub fn add_contours(operation: &Operation<'_>, matrix: Matrix, contours: &mut Vec<Shape>) {
    let (data, mut at) = (operation.data, operation.numbers);
    for _ in 0..operation.operands.segments {
        let operator = lex::skip_numbers(data, at);
        let point = last_point(&data[at..operator]).map(|[x, y]| matrix.apply(x, y));
        let rect = point.map(|point| Rect::between(point, point));
        let has_room = contours.len() < MOST_CONTOURS;
        match (rect, contours.last_mut()) {
            (Some(rect), _) if data[operator] == b'm' && has_room => contours.push(Shape { rect, segments: 1 }),
            (Some(rect), Some(open)) => *open = open.joined(Shape { rect, segments: 1 }),
            (None, Some(open)) => open.segments += 1,
            (_, None) => {}
        }
        at = operator + 1;
    }
}

fn last_point(operands: &[u8]) -> Option<[f32; 2]> {
    let mut numbers = operands.rsplit(|&byte| lex::is_space(byte)).filter(|number| !number.is_empty());
    let (y, x) = (numbers.next()?, numbers.next()?);
    Some([lex::number(x, 0).0, lex::number(y, 0).0])
}

/// How many letters have been drawn as outlines.
#[derive(Clone, Copy, Default)]
pub struct Letters {
    /// In words, which may be part of a picture.
    pub in_words: usize,
    /// In running text.
    pub in_paragraphs: usize,
}

/// What a form adds each time it is drawn, so that it need not be run for that.
#[derive(Clone, Copy)]
pub enum Repeat {
    /// It has no word, but may be a letter: all of its contours, from its origin.
    Letter(Shape),
    Words(Letters),
}

/// Letters that are drawn one beside the other.
#[derive(Clone, Copy)]
struct Row {
    rect: Rect,
    last: Shape,
    /// How many are unlike the one before them, and the sum of their sizes.
    letters: usize,
    sizes: f32,
    /// How many of those stand on a line with the one before them.
    aligned: usize,
    /// How many have followed the last letter.
    accents: usize,
}

impl Row {
    fn new(first: Shape) -> Self {
        Self { rect: first.rect, last: first, letters: 1, sizes: first.size(), aligned: 0, accents: 0 }
    }

    /// Adds a letter, if it goes on with the row.
    fn takes(&mut self, letter: Shape) -> bool {
        if !letter.is_near(&self.last) || letter.size() > LARGEST_STEP * self.last.size() {
            return false;
        }
        // Other small shapes are letters of their own, on a panel or under a title.
        if LARGEST_STEP * letter.size() < self.last.size() {
            self.accents += 1;
            return self.letters > 1 && self.accents <= MOST_ACCENTS;
        }
        self.accents = 0;
        if letter.segments != self.last.segments {
            self.letters += 1;
            self.sizes += letter.size();
            self.aligned += usize::from(letter.shares_edge_with(&self.last));
        }
        self.rect = self.rect.union(letter.rect);
        self.last = letter;
        true
    }

    /// In a line of text, most letters stand on the baseline or reach as high as the one before.
    fn is_line(&self) -> bool {
        self.aligned >= SHORTEST_LINE && 3 * self.aligned >= 2 * self.letters
    }

    fn is_in_paragraph_of(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|row| row.sizes / row.letters as f32);
        a.max(b) < SAME_SIZE * a.min(b) && gap(self.rect, other.rect) <= LARGEST_STEP * a
    }
}

/// The search for letters among what a page or a form draws.
#[derive(Default)]
pub struct Lettering {
    /// Those of the rows and the paragraphs that have ended.
    found: Letters,
    /// The letter being drawn, and the row before it.
    letter: Option<Shape>,
    row: Option<Row>,
    /// The last line of text, and the letters of its paragraph so far.
    line: Option<Row>,
    in_paragraph: usize,
    /// All contours together.
    whole: Option<Shape>,
}

impl Lettering {
    /// Adds a contour, unless it lies outside `clip`.
    pub fn add(&mut self, contour: Shape, clip: Rect) {
        if !contour.may_be_letter() || !contour.rect.meets(clip) {
            return;
        }
        self.whole = Some(self.whole.map_or(contour, |whole| whole.joined(contour)));
        match &mut self.letter {
            Some(letter) if letter.overlaps(&contour) => *letter = letter.joined(contour),
            _ => {
                self.end_letter();
                self.letter = Some(contour);
            }
        }
    }

    fn end_letter(&mut self) {
        if let Some(letter) = self.letter.take()
            && !self.row.as_mut().is_some_and(|row| row.takes(letter))
        {
            self.end_row();
            self.row = Some(Row::new(letter));
        }
    }

    fn end_row(&mut self) {
        let Some(row) = self.row.take() else { return };
        if row.letters >= SHORTEST_WORD {
            self.found.in_words = self.found.in_words.saturating_add(row.letters);
        }
        if !row.is_line() {
            return;
        }
        match self.line.replace(row) {
            // A line is drawn again for its shadow or its edge.
            Some(before) if before.last.overlaps(&row.last) => return,
            Some(before) if row.is_in_paragraph_of(&before) => {}
            _ => self.end_paragraph(),
        }
        self.in_paragraph += row.letters;
    }

    fn end_paragraph(&mut self) {
        let letters = std::mem::take(&mut self.in_paragraph);
        if letters >= SHORTEST_PARAGRAPH {
            self.found.in_paragraphs = self.found.in_paragraphs.saturating_add(letters);
        }
    }

    pub fn finish(&mut self) -> Letters {
        self.end_letter();
        self.end_row();
        self.end_paragraph();
        self.found
    }

    /// Ends the search in a form that was drawn at `origin`.
    pub fn into_repeat(mut self, origin: Point) -> Option<Repeat> {
        match self.finish() {
            Letters { in_words: 0, .. } => self.whole.map(|whole| Repeat::Letter(whole.moved(-origin.x, -origin.y))),
            letters => Some(Repeat::Words(letters)),
        }
    }

    pub fn repeat(&mut self, form: Repeat, origin: Point, clip: Rect) {
        match form {
            Repeat::Letter(shape) => self.add(shape.moved(origin.x, origin.y), clip),
            Repeat::Words(letters) => {
                self.found.in_words = self.found.in_words.saturating_add(letters.in_words);
                self.found.in_paragraphs = self.found.in_paragraphs.saturating_add(letters.in_paragraphs);
            }
        }
    }
}
