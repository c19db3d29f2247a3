//! Pages that must be read by OCR: which, in what form they go to the host, and how they wait for their words.
//!
//! The host gets a PDF of its own for each, with one picture or with the whole page. While it reads, later pages are run,
//! so that several are read at once.

use std::collections::VecDeque;

use sieva_core::recognition::{MOST_PENDING, Ticket};
use sieva_core::{Error, Result, Section, Sink, Spool, Visibility, WarningKind};
use sieva_layout::{Matrix, Page, Rect};

use super::Interpreter;
use crate::document::{self, FLIPPED};
use crate::syntax::{Excerpt, File};

/// Fewer segments than this are a frame or a rule, and not text turned to outlines.
const OUTLINES: usize = 200;
/// A header or a stamp has fewer bytes.
const LABELS: usize = 150;
/// So many glyphs without letters are words and no symbols, if they are also this share of the page's text.
const MANY_UNMAPPED: usize = 20;
const UNMAPPED_SHARE: f32 = 0.1;
/// A page with more pictures that count is read whole.
const MOST_PICTURES: usize = 8;
/// When the pages that wait hold more text, the first is waited for.
const MOST_WAITING_TEXT: usize = 256 << 10;

/// What a page has drawn that only OCR can read.
#[derive(Default)]
pub struct Unread {
    /// For each of the page's figures, what places its picture.
    pub matrices: Vec<Matrix>,
    /// The forms and pictures that the page's resources were asked for.
    pub used: rustc_hash::FxHashSet<Vec<u8>>,
    pub unmapped_glyphs: usize,
}

/// The pages that have been run, from the first that waits for the host on.
#[derive(Default)]
pub struct Queue(VecDeque<Waiting>);

struct Waiting {
    page: Page,
    number: u32,
    /// What is being read, and where each lies on the page.
    parts: Vec<(Ticket, Rect)>,
    /// Whether it has glyphs without letters, which are lost if it cannot be read.
    has_unmapped: bool,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn is_full(&self) -> bool {
        self.0.iter().map(|waiting| waiting.parts.len()).sum::<usize>() + MOST_PICTURES > MOST_PENDING
            || self.0.len() > MOST_PENDING
            || self.0.iter().map(|waiting| waiting.page.text_length()).sum::<usize>() > MOST_WAITING_TEXT
    }
}

impl<'a> Interpreter<'a> {
    /// Has the page that was just run read as far as it needs to be, or warns that it is not; and passes it on.
    pub(super) fn finish_page(&mut self, source: &document::Page<'a>, sink: &mut Sink<'_>) -> Result<()> {
        let area = source.matrix().bounds(source.area);
        let parts = if sink.recognises() { self.hand_over(source, area, sink) } else { Ok(Vec::new()) };
        let parts = sink.recover("the page's picture", parts).map(Option::unwrap_or_default);
        let is_read_whole = parts.as_ref().is_ok_and(|parts| parts.iter().any(|(_, rect)| *rect == area));
        if !sink.recognises() && self.is_unread_drawing(area) {
            sink.needs_ocr("the page is a picture, whose text would need OCR");
        } else if !sink.recognises() && self.has_outlined_text(sink) {
            sink.needs_ocr("some text is drawn as outlines, and would need OCR");
        }
        let has_unmapped = is_read_whole && std::mem::take(&mut self.unread.unmapped_glyphs) > 0;
        self.warn_of_fonts(sink);

        let (page, number) = (std::mem::take(&mut self.page), self.number);
        let (parts, result) = match parts {
            Ok(parts) => (parts, Ok(())),
            Err(error) => (Vec::new(), Err(error)),
        };
        if parts.is_empty() && self.queue.0.is_empty() {
            self.pass_on(page, sink);
        } else {
            self.queue.0.push_back(Waiting { page, number, parts, has_unmapped });
        }
        result?;
        while self.queue.is_full() || self.queue.0.front().is_some_and(|first| first.parts.is_empty()) {
            self.take_first(sink)?;
        }
        Ok(())
    }

    /// Waits for every page that is being read.
    pub(super) fn empty_queue(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        while !self.queue.0.is_empty() {
            self.take_first(sink)?;
        }
        sink.set_section(Section::Page(self.number));
        Ok(())
    }

    fn take_first(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let Some(Waiting { mut page, number, parts, has_unmapped }) = self.queue.0.pop_front() else { return Ok(()) };
        sink.set_section(Section::Page(number));
        let taken = parts.into_iter().try_for_each(|(ticket, rect)| {
            let answer = sink.answer(ticket)?;
            match sink.accept(answer) {
                Some(read) if !(has_unmapped && read.lines.is_empty()) => {
                    page.recognised(&read, rect, Visibility::Shown)
                }
                _ if has_unmapped => sink.warn(WarningKind::UnmappedGlyphs, super::UNMAPPED),
                _ => {}
            }
            Ok(())
        });
        self.layout.add(page, number);
        taken
    }

    /// Whether the page is outlines, or a scan in parts that are each too small to count, with no text but a stamp.
    fn is_unread_drawing(&self, area: Rect) -> bool {
        if self.has_text || self.page.largest_picture_share() >= 1.0 / 3.0 {
            return false;
        }
        if self.page.is_empty() {
            return self.unread.unmapped_glyphs == 0 && (self.paint.pictured > 0.0 || self.paint.segments > OUTLINES);
        }
        self.paint.pictured > 0.5 * area.area() && self.page.text_length() < LABELS
    }

    /// Whether letters are drawn as outlines: a paragraph that no hidden text spells out, or most of the page's words.
    /// Others are part of a picture, and count if all pictures do.
    pub(super) fn has_outlined_text(&mut self, sink: &Sink<'_>) -> bool {
        let letters = self.paint.lettering.finish();
        if sink.counts_all_pictures() {
            return letters.in_words > 0;
        }
        (letters.in_paragraphs > 0 && letters.in_paragraphs > self.page.unseen_length())
            || letters.in_words > LABELS.max(self.page.text_length())
    }

    fn hand_over(
        &mut self,
        source: &document::Page<'a>,
        area: Rect,
        sink: &mut Sink<'_>,
    ) -> Result<Vec<(Ticket, Rect)>> {
        let (unmapped, text) = (self.unread.unmapped_glyphs, self.page.text_length());
        let lacks_letters = unmapped > 0
            && (text == 0
                || sink.counts_all_pictures()
                || (unmapped >= MANY_UNMAPPED && unmapped as f32 >= UNMAPPED_SHARE * text as f32));
        let counted = self.page.pictures_that_count(sink);
        // A scan in layers, or a picture among outlines, is only whole as the page shows it.
        let is_layered = text < LABELS && (self.unread.matrices.len() > 1 || self.paint.segments > OUTLINES);
        let is_inline = counted.iter().any(|(_, figure)| figure.id == 0);
        let is_whole = lacks_letters
            || self.is_unread_drawing(area)
            || self.has_outlined_text(sink)
            || (!counted.is_empty() && (is_layered || is_inline || counted.len() > MOST_PICTURES));

        let mut parts = Vec::new();
        if is_whole && source.area != Rect::EVERYWHERE {
            let mut file = sink.context().spool();
            self.page.mark_read(None);
            self.write_page(source, &mut file)?;
            parts.push((sink.recognise(file.source())?, area));
        } else if is_whole {
            return Err(Error::damaged("the page has no size"));
        } else {
            for (index, figure) in counted {
                let Some(&matrix) = self.unread.matrices.get(index) else { continue };
                let mut file = sink.context().spool();
                self.page.mark_read(Some(index));
                write_picture(self.file, figure.id, matrix, figure.rect, &mut file)?;
                parts.push((sink.recognise(file.source())?, figure.rect));
            }
        }
        Ok(parts)
    }

    /// The page without its annotations, and without the pictures of other pages that may be among its resources.
    fn write_page(&self, page: &document::Page<'a>, file: &mut Spool<'_>) -> Result<()> {
        let mut excerpt = Excerpt::new(file)?;
        let resources = page.resources.dict();
        let others = excerpt.copy_some(&resources, |key| key != b"XObject")?;
        let objects = excerpt.copy_some(&resources.get("XObject").dict(), |name| self.unread.used.contains(name))?;
        let Rect { left, top, right, bottom } = page.area;
        let place = format!("/MediaBox[{left} {top} {right} {bottom}]/Rotate {}", page.rotation());
        let entries = [
            place.as_bytes(),
            b"/Contents ",
            &excerpt.copy(&page.dict.get("Contents"))?,
            b"/Resources",
            others.strip_suffix(b">>").unwrap_or(&others),
            b"/XObject",
            &objects,
            b">>",
        ]
        .concat();
        let layers = excerpt.copy(&self.file.catalog().get("OCProperties"))?;
        excerpt.finish(&entries, &[b"/OCProperties ", &layers[..]].concat())
    }
}

/// A page of just the part of a picture that is `seen`. Its bytes are the same wherever on a page that lies.
fn write_picture<'a>(source: &'a File<'a>, id: u32, matrix: Matrix, seen: Rect, file: &mut Spool<'_>) -> Result<()> {
    let mut excerpt = Excerpt::new(file)?;
    let picture = excerpt.copy(&source.object(id))?;
    let Matrix([a, b, c, d, e, f]) = matrix.then(Matrix([1.0, 0.0, 0.0, 1.0, -seen.left, -seen.bottom])).then(FLIPPED);
    // Adding zero makes one zero of the two, and rounding one number of those that differ by an error.
    let numbers = [a, b, c, d, e, f].map(|number| format!("{:.2}", (number * 100.0).round() / 100.0 + 0.0));
    let content = format!("{} cm /I Do", numbers.join(" "));
    let content = excerpt.add(format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()).as_bytes())?;
    let page =
        format!("/MediaBox[0 0 {:.2} {:.2}]/Contents {content}/Resources<</XObject<</I ", seen.width(), seen.height());
    excerpt.finish(&[page.as_bytes(), &picture, b">>>>"].concat(), b"")
}
