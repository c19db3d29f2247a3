//! What a page has besides text.

use sieva_core::{Bounds, Picture, Sink, Visibility};

use super::overlap::midline;
use super::{ASCENT, Page, Place, Span};
use crate::geometry::{Matrix, Point, Rect};
use crate::words;

/// Further rules, shades, curves, pictures or links of one page are ignored.
const MOST_OF_A_KIND: usize = 20_000;
/// In points. A thinner rectangle is a rule.
const THICKEST_RULE: f32 = 3.0;

/// A picture on a page.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Where it is.
    pub rect: Rect,
    /// What the filter knows it by, when its bytes are [asked for](crate::Figures).
    pub id: u32,
    /// Its alternative text, or empty.
    pub description: String,
}

#[derive(Default)]
pub(crate) struct Drawing {
    /// Thin upright rectangles.
    pub rules: Vec<Rect>,
    /// Filled rectangles, with their colours.
    pub shades: Vec<(Rect, u16)>,
    /// The boxes of curved and slanted paths.
    pub curves: Vec<Rect>,
    pub figures: Vec<Figure>,
    pub links: Vec<(Rect, String)>,
    /// The boxes that the document says are read one after the other.
    pub thread: Vec<Rect>,
    /// Whether the page is a scan with a text layer.
    pub has_text_layer: bool,
    /// The figures that have been read by OCR, by their positions, unless the whole page has.
    pub read_figures: Vec<usize>,
    pub is_read: bool,
    /// The lines that were recognised, each with its confidence.
    pub recognised: Vec<(Rect, f32)>,
    /// Where the page is shown, if it is a picture that was laid out at another scale.
    pub shown_as: Option<Matrix>,
}

impl Drawing {
    /// The figure at `index` as the sink sees it, on a page of this `area` with text in the boxes that have these centres.
    pub fn picture(&self, index: usize, area: Rect, text: impl Iterator<Item = (Point, usize)>) -> Picture {
        /// A picture under this many bytes of text is a background, or a scan with its text layer.
        const TRANSCRIPT: usize = 150;
        let Figure { rect, description, .. } = &self.figures[index];
        let page_share = rect.area() / area.area().max(1.0);
        let is_read = self.is_read || self.read_figures.contains(&index);
        let over = || text.filter(|(centre, _)| rect.contains(*centre)).map(|(_, length)| length).sum::<usize>();
        Picture {
            description: description.clone(),
            address: None,
            size: Some([rect.width(), rect.height()]),
            bounds: Some(self.bounds(*rect, area)),
            page_share: Some(page_share),
            is_transcribed: is_read || self.has_text_layer || (page_share > 0.1 && over() >= TRANSCRIPT),
        }
    }

    /// A rectangle of the page as the caller gets it.
    pub fn bounds(&self, rect: Rect, area: Rect) -> Bounds {
        let moved = Matrix([1.0, 0.0, 0.0, 1.0, -area.left, -area.top]);
        let Rect { left, top, right, bottom } = self.shown_as.unwrap_or(moved).bounds(rect);
        Bounds { left, top, right, bottom }
    }

    /// The mean confidence of the recognised lines in `rect`, if it has any.
    pub fn confidence(&self, rect: Rect) -> Option<f32> {
        let (mut area, mut sum) = (0.0, 0.0);
        for (line, confidence) in &self.recognised {
            let shared = line.intersection(rect).area();
            area += shared;
            sum += shared * confidence;
        }
        (area > 0.1 * rect.area()).then(|| sum / area)
    }
}

fn add<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_OF_A_KIND {
        list.push(item);
    }
}

impl Page {
    /// Whether more rules and curves would still count, so that a filter need not work out those of a map.
    pub fn takes_paths(&self) -> bool {
        const MOST_CURVES: usize = 400;
        self.drawing.curves.len() < MOST_CURVES && self.drawing.rules.len() + self.drawing.shades.len() < MOST_OF_A_KIND
    }

    /// How many curves it has so far, and how many rules and shades.
    pub fn path_counts(&self) -> [usize; 2] {
        [self.drawing.curves.len(), self.drawing.rules.len() + self.drawing.shades.len()]
    }

    /// Adds a straight stroke.
    pub fn line(&mut self, from: Point, to: Point) {
        /// In points: a rule may be this far from upright.
        const ASKEW: f32 = 1.0;
        let rect = Rect::between(from, to);
        add(
            if rect.width().min(rect.height()) <= ASKEW { &mut self.drawing.rules } else { &mut self.drawing.curves },
            rect,
        );
    }

    /// Adds a filled rectangle. `colour` tells colours apart, and is `None` for white.
    pub fn fill(&mut self, rect: Rect, colour: Option<u16>) {
        let is_thin = rect.width().min(rect.height()) <= THICKEST_RULE;
        match colour {
            // White rules part shaded cells.
            None if is_thin && !self.drawing.shades.is_empty() => add(&mut self.drawing.rules, rect),
            None => {}
            Some(_) if is_thin => add(&mut self.drawing.rules, rect),
            Some(colour) => add(&mut self.drawing.shades, (rect, colour)),
        }
    }

    /// Adds the box of a path that is neither a rule nor a rectangle.
    pub fn curve(&mut self, rect: Rect) {
        add(&mut self.drawing.curves, rect);
    }

    /// Adds a picture, and says whether there was room for it.
    pub fn figure(&mut self, figure: Figure) -> bool {
        let has_room = self.drawing.figures.len() < MOST_OF_A_KIND;
        add(&mut self.drawing.figures, figure);
        has_room
    }

    /// Makes the text in `rect` a link.
    pub fn link(&mut self, rect: Rect, address: String) {
        add(&mut self.drawing.links, (rect, address));
    }

    /// Adds the next box of an article that runs over the page.
    pub fn bead(&mut self, rect: Rect) {
        add(&mut self.drawing.thread, rect);
    }

    /// How much of the page its largest picture covers, from 0.
    pub fn largest_picture_share(&self) -> f32 {
        let area = self.area.map_or(f32::MAX, Rect::area).max(1.0);
        self.drawing.figures.iter().map(|figure| figure.rect.area()).fold(0.0, f32::max) / area
    }

    /// The figures whose words `sink` would count as text, with their positions.
    pub fn pictures_that_count(&mut self, sink: &Sink<'_>) -> Vec<(usize, Figure)> {
        let Some(area) = self.area else { return Vec::new() };
        if self.drawing.figures.is_empty() {
            return Vec::new();
        }
        self.close_span();
        if self.text_layer_area().is_some() {
            return Vec::new();
        }
        let text = || self.spans.iter().map(|span| (midline(span).centre(), span.text.len()));
        let counts = |(index, _): &(usize, &Figure)| sink.counts_picture(&self.drawing.picture(*index, area, text()));
        let figures = self.drawing.figures.iter().enumerate();
        figures.filter(counts).map(|(index, figure)| (index, figure.clone())).collect()
    }

    /// Notes that OCR has been asked to read one figure, or the page with all of them.
    pub fn mark_read(&mut self, figure: Option<usize>) {
        self.drawing.is_read |= figure.is_none();
        self.drawing.read_figures.extend(figure);
    }

    /// The boxes of the text so far that can be seen.
    pub(crate) fn text_rects(&mut self) -> Vec<Rect> {
        self.close_span();
        let spans = self.spans.iter().filter(|span| !span.is_unseen());
        spans.map(|span| span.place.rect().from_frame(span.place.direction)).collect()
    }

    /// How many bytes of the text so far cannot be seen.
    pub fn unseen_length(&mut self) -> usize {
        self.close_span();
        self.unseen_in_spans()
    }

    fn unseen_in_spans(&self) -> usize {
        self.spans.iter().filter(|span| span.is_unseen()).map(|span| span.text.len()).sum()
    }

    /// How much of the page its pictures cover, from 0.
    fn pictured_share(&self) -> f32 {
        let area = self.area.map_or(f32::MAX, Rect::area).max(1.0);
        self.drawing.figures.iter().map(|figure| figure.rect.area()).sum::<f32>() / area
    }

    /// Where the pictures are, if the page is a scan with a text layer: hidden text on pictures that fill much of a page
    /// with little other text.
    fn text_layer_area(&self) -> Option<Rect> {
        const LEAST_SHARE: f32 = 1.0 / 3.0;
        let unseen = self.unseen_in_spans();
        if unseen == 0 || 5 * unseen < 4 * self.text.len() || self.pictured_share() < LEAST_SHARE {
            return None;
        }
        self.drawing.figures.iter().map(|figure| figure.rect).reduce(Rect::union)
    }

    /// Makes the text layer of a scan shown.
    pub(crate) fn show_text_layer(&mut self) {
        let Some(pictured) = self.text_layer_area() else { return };
        self.drawing.has_text_layer = true;
        for span in &mut self.spans {
            if span.visibility <= Visibility::Hidden && midline(span).meets(pictured) {
                span.visibility = Visibility::Shown;
                span.covered = 0..0;
            }
        }
    }

    /// Makes lines of ideographs that were placed one by one across their font's direction: those of a horizontal font
    /// down the page, and those of a vertical one from left to right, as no vertical lines follow each other.
    pub(crate) fn turn_single_glyphs(&mut self) {
        const DOWN: Point = Point { x: 0.0, y: 1.0 };
        const SHORTEST_LINE: usize = 3;
        /// How far the next glyph of such a line is, in ems. The lines of a paragraph are further apart.
        const STEP: std::ops::Range<f32> = 0.45..1.15;
        const ASKEW: f32 = 0.3;
        let text = &self.text;
        let is_next = |a: &Span, b: &Span| {
            if a.glyphs.len() != 1 || b.glyphs.len() != 1 || a.place.direction != b.place.direction {
                return false;
            }
            let step = (b.place.baseline - a.place.baseline) / a.place.size;
            let is_in_line = (b.place.start - a.place.start).abs() < ASKEW * a.place.size;
            let is_wide = |span: &Span| {
                str::from_utf8(&text[span.text.clone()]).is_ok_and(|text| text.starts_with(words::is_unspaced))
            };
            match a.place.direction {
                DOWN => is_in_line && STEP.contains(&-step),
                Point::RIGHT => is_in_line && STEP.contains(&step) && (is_wide(a) || is_wide(b)),
                _ => false,
            }
        };
        for line in self.spans.chunk_by_mut(is_next).filter(|line| line.len() >= SHORTEST_LINE) {
            let Place { direction, start: across, size, .. } = line[0].place;
            for span in line {
                let (direction, start, baseline) = match direction {
                    DOWN => (Point::RIGHT, -span.place.baseline - size / 2.0, across + ASCENT * size),
                    _ => (DOWN, span.place.baseline - ASCENT * size, -across - size / 2.0),
                };
                span.place = Place { direction, start, end: start + size, baseline, size };
                self.glyphs[span.glyphs.start].start = start;
            }
        }
    }
}
