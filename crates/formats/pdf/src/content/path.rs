//! Paths (8.5), as far as layout needs them: rules, rectangles, and the boxes of all else.

use sieva_layout::{Matrix, Page, Point, Rect};

use super::lettering::{self, Shape};
use super::scanner::Operation;
use crate::syntax::lex;

/// A path of more straight segments than this is a drawing, of which only the start is looked at.
const MOST_SEGMENTS: usize = 4000;
/// The same for one with curves. A rounded rectangle has ten.
const MOST_CURVED_SEGMENTS: usize = 12;

/// The path being built, in the space of the page.
#[derive(Default)]
pub struct Path {
    rectangles: Vec<Rect>,
    /// The ends of its straight segments.
    lines: Vec<(Point, Point)>,
    /// Where the open subpath starts in `lines`, and its first and its last point.
    subpath: usize,
    ends: Option<(Point, Point)>,
    /// The box of its curves and slanted rectangles.
    curved: Option<Rect>,
    /// Whether it has segments that were not looked at.
    is_unknown: bool,
    pub segments: usize,
    pub clips: bool,
    /// Its subpaths, as far as they may be letters.
    pub contours: Vec<Shape>,
}

impl Path {
    pub fn clear(&mut self) {
        self.rectangles.clear();
        self.lines.clear();
        self.subpath = 0;
        self.ends = None;
        self.curved = None;
        self.is_unknown = false;
        self.segments = 0;
        self.clips = false;
        self.contours.clear();
    }

    /// Keeps the contours of the segments that were just added, if the path has enough for a letter.
    pub fn add_contours(&mut self, operation: &Operation<'_>, matrix: Matrix) {
        if self.segments >= lettering::FEWEST_SEGMENTS {
            lettering::add_contours(operation, matrix, &mut self.contours);
        }
    }

    pub fn add_rectangle(&mut self, operation: &Operation<'_>, matrix: Matrix) {
        let Some([x, y, width, height]) = operation.numbers() else { return };
        let rect = matrix.bounds(Rect::new([x, y, x + width, y + height]));
        if !matrix.is_rectilinear() {
            self.add_curved(rect);
        } else if self.rectangles.len() < MOST_SEGMENTS {
            self.rectangles.push(rect);
        }
    }

    /// Adds a run of `m`, `l`, `c`, `v`, `y` and `h`. Unless `is_wanted`, they are only counted.
    pub fn add_segments(&mut self, operation: &Operation<'_>, matrix: Matrix, is_wanted: bool) {
        self.segments += operation.operands.segments;
        if !is_wanted || self.is_unknown {
            return self.is_unknown = true;
        }
        let (data, mut at) = (operation.data, operation.numbers);
        let mut last = [0.0; 2];
        for _ in 0..operation.operands.segments {
            at = lex::skip_space(data, at);
            while data.get(at).copied().is_some_and(lex::is_numeric) {
                let (number, end) = lex::number(data, at);
                last = [last[1], number];
                at = lex::skip_space(data, end);
            }
            let point = matrix.apply(last[0], last[1]);
            match (data.get(at), self.ends) {
                (Some(b'h'), _) => self.close(),
                (Some(b'm'), _) | (_, None) => {
                    self.end_subpath();
                    self.ends = Some((point, point));
                }
                (Some(b'l'), Some((first, current))) => {
                    self.lines.push((current, point));
                    self.ends = Some((first, point));
                }
                (_, Some((first, current))) => {
                    self.add_curved(Rect::between(current, point));
                    self.ends = Some((first, point));
                }
            }
            at += 1;
            let most = if self.curved.is_some() { MOST_CURVED_SEGMENTS } else { MOST_SEGMENTS };
            if self.segments > most && self.curved.is_some() || self.lines.len() > most {
                return self.is_unknown = true;
            }
        }
    }

    fn add_curved(&mut self, rect: Rect) {
        self.curved = Some(self.curved.map_or(rect, |so_far| so_far.union(rect)));
    }

    pub fn close(&mut self) {
        if let Some((first, current)) = self.ends.filter(|(first, current)| first != current) {
            self.lines.push((current, first));
            self.ends = Some((first, first));
        }
    }

    /// Takes the open subpath for a rectangle, if it is four upright sides.
    fn end_subpath(&mut self) {
        /// In points: the corners of a rule may be mitred by this much.
        const MITRE: f32 = 1.0;
        let own = &self.lines[self.subpath..];
        let is_upright = |(from, to): &(Point, Point)| (from.x - to.x).abs().min((from.y - to.y).abs()) <= MITRE;
        let is_closed = self.ends.is_some_and(|(first, current)| is_upright(&(first, current)));
        if own.len() == 4
            && self.ends.is_some_and(|(first, current)| first == current)
            && own.iter().all(is_upright)
            && is_closed
        {
            self.rectangles.extend(own.iter().map(|&(from, to)| Rect::between(from, to)).reduce(Rect::union));
            self.lines.truncate(self.subpath);
        }
        self.subpath = self.lines.len();
    }

    /// Ends the path. A filled one is closed.
    pub fn finish(&mut self, is_filled: bool) {
        if is_filled {
            self.close();
        }
        self.end_subpath();
    }

    /// Whether it is a drawing that neither layout nor clipping needs.
    pub fn is_needless(&self) -> bool {
        self.is_unknown && !self.clips
    }

    /// The path, if it is one upright rectangle.
    pub fn as_rectangle(&self) -> Option<Rect> {
        match self.rectangles[..] {
            [only] if self.lines.is_empty() && self.curved.is_none() && !self.is_unknown => Some(only),
            _ => None,
        }
    }

    /// Gives the page what is painted inside `clip`. `fill` is `Some` with the colour if the path is filled.
    pub fn draw(&self, page: &mut Page, clip: Rect, fill: Option<Option<u16>>, is_stroked: bool) {
        for rect in self.rectangles.iter().filter(|rect| rect.meets(clip)).map(|rect| rect.intersection(clip)) {
            if let Some(colour) = fill {
                page.fill(rect, colour);
            }
            if is_stroked {
                let corners = [
                    (rect.left, rect.top),
                    (rect.right, rect.top),
                    (rect.right, rect.bottom),
                    (rect.left, rect.bottom),
                ];
                let corner = |index: usize| Point { x: corners[index % 4].0, y: corners[index % 4].1 };
                (0..4).for_each(|index| page.line(corner(index), corner(index + 1)));
            }
        }
        let outline =
            || self.lines.iter().map(|&(from, to)| Rect::between(from, to)).chain(self.curved).reduce(Rect::union);
        if is_stroked && !self.is_unknown {
            for &(from, to) in self.lines.iter().filter(|(from, to)| Rect::between(*from, *to).meets(clip)) {
                page.line(from, to);
            }
            if let Some(rect) = self.curved {
                page.curve(rect);
            }
        } else if let Some(rect) = outline().filter(|rect| rect.meets(clip)) {
            /// In points: a thinner shape is a rule, whatever its ends look like.
            const THIN: f32 = 2.0;
            match fill {
                Some(colour) if rect.width().min(rect.height()) <= THIN && !self.is_unknown => page.fill(rect, colour),
                Some(None) => {}
                _ => page.curve(rect),
            }
        }
    }
}
