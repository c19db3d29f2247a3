//! Pictures, and which of them count as text.

use std::ops::Range;

use super::Sink;
use super::structure::{MAX_STRING, clip};
use crate::frame::MAX_STEP;
use crate::recognition::{Answer, MOST_PENDING, frames_of};
use crate::{Holds, Marks, Picture, Result, Source, Spool, Step, Visibility, WarningKind};

/// A picture that covers this much of a page or slide is taken for its content.
const LARGE_SHARE: f32 = 1.0 / 3.0;
/// In square points, for documents that have no pages until they are printed.
const A4: f32 = 595.0 * 842.0;
/// What a byte of running text covers, in square points: 6 wide and 14 high.
const AREA_OF_LETTER: f32 = 84.0;
/// Pictures that cover less, a tenth of an A4 page, are the logo of a short letter and not its body.
const SMALLEST_BODY: f32 = A4 / 10.0;
/// After this many bytes of text, finding the size of a picture is not worth reading it.
const SHORT_BODY: usize = 1000;
/// After this many, pictures that do not outweigh the text yet are not kept in case they will.
const LONG_BODY: usize = 16_000;
/// No more pictures of one body are kept.
const MOST_KEPT: usize = 10_000;
/// The size of a picture is stated within this many of its first bytes, after any profile and thumbnail.
const HEAD: usize = 256 << 10;

/// The pictures in the main flow of a document that has no pages, as far as they have not been read.
#[derive(Default)]
pub(super) struct BodyPictures<'a> {
    any: bool,
    /// In square points.
    area: f32,
    /// The files of those that are kept until it is known whether they are the body, and where each is.
    files: Option<Spool<'a>>,
    kept: Vec<(Range<u64>, Visibility)>,
    has_others: bool,
}

/// What becomes of a picture's words.
#[derive(PartialEq)]
enum Fate {
    Ignored,
    /// They count, whatever else the document has.
    Counted,
    /// They count if the body turns out to be mostly pictures.
    Weighed,
}

impl Sink<'_> {
    /// Whether [`picture`](Self::picture) may ask for bytes that a filter would have to keep for it.
    pub fn wants_picture_bytes(&self) -> bool {
        self.request.pictures || self.counts_all_pictures() || self.recognises()
    }

    /// Whether the words in this picture count as text of the document, whatever else that has.
    pub fn counts_picture(&self, picture: &Picture) -> bool {
        let is_large = picture.page_share.is_some_and(|share| share >= LARGE_SHARE);
        picture.may_hold_text() && (is_large || self.counts_all_pictures())
    }

    /// Gives a picture at its place among the text. `read` runs only if its bytes are needed, and pushes them as a file
    /// of its kind, or nothing if it cannot. The sink decides whether the picture counts as text, and has it read if so.
    ///
    /// Chunks do not show it. A filter that wants them to have its description gives that to them [alone](Self::only).
    pub fn picture(&mut self, mut picture: Picture, read: impl FnOnce(&mut Spool<'_>) -> Result<()>) -> Result<()> {
        self.holds(if picture.address.is_some() { Holds::EXTERNAL_LINKS } else { Holds::PICTURES });
        if !self.wants_visibility(self.visibility()) {
            return Ok(());
        }
        if self.is_helping() && picture.page_share.is_none() {
            // It is weighed against all of the body so far.
            self.require_leader()?;
        }
        let gives_bytes = self.request.pictures && self.gives_step() && !self.document.gives_chunks;
        let size_decides = self.counts_all_pictures() || self.document.body_size < SHORT_BODY;
        let lacks_size = picture.size.is_none() && picture.page_share.is_none() && size_decides;
        let may_be_read = self.recognises()
            && match self.fate(&picture) {
                Fate::Ignored => false,
                Fate::Counted => true,
                Fate::Weighed => is_page_sized(&picture) || self.may_become_body(),
            };
        let mut bytes = self.context.spool();
        if picture.address.is_none() && (gives_bytes || lacks_size || may_be_read) {
            let result = read(&mut bytes);
            // Only a caller who asked for the bytes has lost something.
            if gives_bytes || result.as_ref().is_err_and(|error| error.is_fatal()) {
                self.recover("a picture", result)?;
            }
        }
        if lacks_size && let Ok(pixels) = imagesize::blob_size(&bytes.source().bytes(0, HEAD)?) {
            picture.size = Some(Picture::size_of_pixels(pixels.width as u32, pixels.height as u32));
        }

        if gives_bytes {
            for offset in (0..bytes.len()).step_by(MAX_STEP / 2) {
                let piece = bytes.source().bytes(offset, MAX_STEP / 2)?;
                self.inline_step(|| Step::PictureBytes(piece.into_owned()))?;
            }
        }
        clip(&mut picture.description, MAX_STRING);
        if let Some(address) = &mut picture.address
            && address.len() > MAX_STRING
        {
            address.clear();
        }
        self.inline_step(|| Step::Picture(Box::new(picture.clone())))?;
        self.give_words(&picture, (may_be_read && !bytes.is_empty()).then(|| bytes.source()))
    }

    fn fate(&self, picture: &Picture) -> Fate {
        if self.counts_picture(picture) {
            Fate::Counted
        } else if picture.may_hold_text() && picture.page_share.is_none() && self.chunk_role().is_main_flow() {
            Fate::Weighed
        } else {
            Fate::Ignored
        }
    }

    /// Reads a picture's `file` now, or keeps it for later, or notes that it was not read.
    fn give_words(&mut self, picture: &Picture, file: Option<Source<'_>>) -> Result<()> {
        let fate = self.fate(picture);
        match (&fate, file) {
            (Fate::Ignored, _) => return Ok(()),
            (Fate::Counted, None) => self.needs_ocr("a picture was not read for text"),
            (Fate::Weighed, None) => self.document.pictures.has_others = true,
            (Fate::Weighed, Some(file)) if !is_page_sized(picture) => {
                let (visibility, pictures) = (self.visibility(), &mut self.document.pictures);
                let files = pictures.files.get_or_insert_with(|| self.context.spool());
                let start = files.len();
                files.fill(file.reader())?;
                pictures.kept.push((start..files.len(), visibility));
            }
            (_, Some(file)) => {
                let ticket = self.recognise(file)?;
                let answer = self.answer(ticket)?;
                // A drawing in a form that is not decoded weighs as it would with no engine.
                let is_drawing = answer.as_ref().is_err_and(|unread| unread.kind == WarningKind::NeedsOcr);
                if fate == Fate::Counted || !is_drawing || frames_of(&answer) > 1 {
                    return self.transcribe(answer, picture);
                }
                self.document.pictures.has_others = true;
            }
        }
        if fate == Fate::Weighed {
            self.document.pictures.any = true;
            self.document.pictures.area += area(picture);
        }
        Ok(())
    }

    /// Gives what was read in a picture to both views, and leaves the settings as they are.
    fn transcribe(&mut self, answer: Answer, picture: &Picture) -> Result<()> {
        let (dispatch, bounds) = (self.dispatch, self.document.blocks.bounds);
        let result = self.scoped(|sink| {
            sink.document.settings.only = None;
            sink.set_marks(Marks::empty());
            dispatch.transcribe(answer, picture, sink)
        });
        self.set_bounds(bounds);
        self.set_confidence(None);
        result
    }

    fn is_mostly_pictures(&self) -> bool {
        let (pictures, text) = (&self.document.pictures, self.document.body_size);
        pictures.any && (text == 0 || pictures.area >= SMALLEST_BODY.max(text as f32 * AREA_OF_LETTER))
    }

    fn may_become_body(&self) -> bool {
        self.document.pictures.kept.len() < MOST_KEPT
            && (self.document.body_size < LONG_BODY || self.is_mostly_pictures())
    }

    /// At the end of a document whose body was mostly pictures, reads those that were kept, and warns of the others.
    pub(super) fn weigh_body(&mut self) -> Result<()> {
        if !self.is_mostly_pictures() {
            return Ok(());
        }
        let BodyPictures { files, kept, has_others, .. } = std::mem::take(&mut self.document.pictures);
        if has_others {
            self.needs_ocr("the body is mostly pictures, which were not read for text");
        }
        let Some(files) = files else { return Ok(()) };
        self.close_down_to(0);
        self.document.settings = Default::default();
        for group in kept.chunks(MOST_PENDING) {
            let file = |range: &Range<u64>| files.source().range(range.start, range.end - range.start);
            let tickets: Vec<_> = group.iter().map(|(range, _)| self.recognise(file(range))).collect::<Result<_>>()?;
            let answers: Vec<_> = tickets.into_iter().map(|ticket| self.answer(ticket)).collect::<Result<_>>()?;
            for (mut answer, (range, visibility)) in answers.into_iter().zip(group) {
                // Further pages are those of the file that was handed over last.
                if frames_of(&answer) > 1 {
                    let ticket = self.recognise(file(range))?;
                    answer = self.answer(ticket)?;
                }
                self.set_visibility(*visibility);
                self.transcribe(answer, &Picture::default())?;
            }
        }
        Ok(())
    }
}

fn area(picture: &Picture) -> f32 {
    picture.size.map_or(0.0, |[width, height]| width * height)
}

fn is_page_sized(picture: &Picture) -> bool {
    area(picture) >= LARGE_SHARE * A4
}
