//! Text that was read in a picture, as the words of a page.

mod sequence;

use std::collections::VecDeque;

use sieva_core::recognition::{Answer, MOST_PENDING, Recognition, frames_of};
use sieva_core::{Picture, Result, Section, Sink, Visibility};

use crate::geometry::{Matrix, Point, Rect};
use crate::page::{ASCENT, DESCENT, Page, Place, Run, Style, WORD_GAP};
use crate::{Layout, NoBytes};

/// A picture of its own is laid out at the scale that gives its text this size, which the rules in points are made for.
const BODY_SIZE: f32 = 10.0;
/// In ems. The ends of words are known only roughly, so a gap up to the first is given as the second: a space, and not the
/// start of a cell.
const WIDEST_SPACE: f32 = 1.6;
const USUAL_SPACE: f32 = 0.5;
/// A word of which this much lies under the page's own text is that text.
const COVERED: f32 = 0.6;

impl Page {
    /// Adds what was read in a picture that fills `rect`, but for the words that the page has there as text already.
    pub fn recognised(&mut self, read: &Recognition, rect: Rect, visibility: Visibility) {
        let [width, height] = read.size.map(|side| side.max(1.0));
        let to_page = Matrix([rect.width() / width, 0.0, 0.0, rect.height() / height, rect.left, rect.top]);
        let own_text = self.text_rects();
        for line in sequence::in_order(&read.lines) {
            let ([x, y], [along_x, along_y]) = (line.origin, line.direction);
            let (origin, ahead) = (to_page.apply(x, y), to_page.apply(x + along_x, y + along_y));
            let scale = (ahead.x - origin.x).hypot(ahead.y - origin.y);
            let direction = self.frame_for(Point { x: (ahead.x - origin.x) / scale, y: (ahead.y - origin.y) / scale });
            let (size, (start, baseline)) = (line.size * scale, origin.in_frame(direction));
            if !size.is_normal() || !(start + baseline).is_finite() {
                continue;
            }
            let style = Style { is_bold: line.is_bold, is_recognised: true, ..Style::default() };
            let (mut end, mut area) = (f32::MIN, None::<Rect>);
            for (index, word) in line.words.iter().enumerate() {
                let from = (start + word.start * scale).max(end + 2.0 * WORD_GAP * size);
                let gap = line.words.get(index + 1).map_or(0.0, |next| (next.start - word.end) / line.size);
                let stretch = if gap < WIDEST_SPACE { (gap - USUAL_SPACE).max(0.0) * size } else { 0.0 };
                end = (start + word.end * scale + stretch).max(from + DESCENT * size);
                let rect = Place { direction, start: from, end, baseline, size }.rect().from_frame(direction);
                let covered: f32 = own_text.iter().map(|text| text.intersection(rect).area()).sum();
                if !end.is_finite() || covered >= COVERED * ASCENT * rect.area() {
                    continue;
                }
                let origin = Point::from_frame(direction, from, baseline);
                self.word(&Run { origin, direction, size, style, visibility }, &word.text, end - from);
                area = Some(area.map_or(rect, |area| area.union(rect)));
            }
            self.drawing.recognised.extend(area.map(|area| (area, line.confidence)));
        }
        let rules = read.rules.iter().map(|ends| ends.map(|[x, y]| to_page.apply(x, y)));
        let rules = rules.map(|[from, to]| Rect::between(from, to)).filter(|rule| rule.area().is_finite());
        self.drawing.rules.extend(rules);
    }

    /// A page for a picture that stands on no page, which gives boxes as if it filled `shown`.
    fn of_picture(read: &Recognition, shown: Rect, visibility: Visibility) -> Self {
        let mut sizes: Vec<_> = read.lines.iter().flat_map(|line| line.words.iter().map(|_| line.size)).collect();
        sizes.sort_unstable_by(f32::total_cmp);
        let scale = sizes.get(sizes.len() / 2).map(|size| BODY_SIZE / size).filter(|scale| scale.is_normal());
        let [width, height] = read.size.map(|side| side.max(1.0) * scale.unwrap_or(1.0));
        let area = Rect::new([0.0, 0.0, width, height]);
        let mut page = Self::new(area);
        page.recognised(read, area, visibility);
        page.drawing.shown_as =
            Some(Matrix([shown.width() / width, 0.0, 0.0, shown.height() / height, shown.left, shown.top]));
        page
    }
}

/// Writes what was read in a picture where the sink stands. If the picture is a file of several pages, as a fax is, the
/// others are read too.
pub fn transcribe(answer: Answer, picture: &Picture, sink: &mut Sink<'_>) -> Result<()> {
    let visibility = sink.visibility();
    let is_document = picture.page_share == Some(1.0) && picture.bounds.is_none() && sink.is_at_start();
    let frames = frames_of(&answer);
    let has_pages = is_document && frames > 1;
    let (mut layout, mut tickets, mut asked) = (Layout::default(), VecDeque::new(), 1);
    let mut first = Some(answer);
    for number in 1..=frames {
        while asked < frames && tickets.len() < MOST_PENDING {
            tickets.push_back(sink.recognise_frame(asked)?);
            asked += 1;
        }
        let answer = match first.take() {
            Some(answer) => answer,
            None => sink.answer(tickets.pop_front().expect("each page has been asked for"))?,
        };
        if has_pages {
            sink.set_section(Section::Page(number));
        }
        let read = sink.accept(answer).unwrap_or_default();
        let own_size = match picture.size {
            Some(size) if !is_document => size,
            _ => read.size.map(|side| side * read.pixel_size),
        };
        let shown = picture.bounds.map_or([0.0, 0.0, own_size[0], own_size[1]], |b| [b.left, b.top, b.right, b.bottom]);
        let page = Page::of_picture(&read, Rect::new(shown), visibility);
        if has_pages {
            layout.add(page, number);
            if number == frames {
                layout.end();
            }
            while layout.write_next(&mut NoBytes, sink)?.is_some() {}
        } else {
            Layout::write_in_place(page, is_document, sink)?;
        }
    }
    Ok(())
}
