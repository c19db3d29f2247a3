//! `--detect-language`.

use std::io::{self, Write};

use sieva::render::Renderer;
use sieva::{Chunk, Content, Event, Locale, Property, Request, keys};
use sieva_index::language::{Detector, Finding};

/// Gives each document that needed detection the language of most of that text, as `Sieva.DetectedLanguage`.
pub struct WithDetectedLanguage<'a> {
    renderer: &'a mut dyn Renderer,
    detector: Detector,
    /// For each open document, the bytes in each detected language.
    open: Vec<Vec<(Locale, usize)>>,
}

impl<'a> WithDetectedLanguage<'a> {
    pub fn new(renderer: &'a mut dyn Renderer) -> Self {
        Self { renderer, detector: Detector::default(), open: Vec::new() }
    }
}

impl Renderer for WithDetectedLanguage<'_> {
    fn request(&self) -> Request {
        self.renderer.request()
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        self.detector.push(event, &mut |event, finding| {
            match (&event, finding, self.open.last_mut()) {
                (Event::Start { .. }, ..) => self.open.push(Vec::new()),
                (Event::Chunk(chunk), Finding::Detected(locale), Some(counts)) => {
                    let length = chunk.text().map_or(0, str::len);
                    match counts.iter_mut().find(|(counted, _)| *counted == locale) {
                        Some((_, bytes)) => *bytes += length,
                        None => counts.push((locale, length)),
                    }
                }
                (Event::End(_), ..) => {
                    let most = self.open.pop().into_iter().flatten().max_by_key(|(_, bytes)| *bytes);
                    if let Some(tag) = most.as_ref().and_then(|(locale, _)| locale.tag()) {
                        self.renderer.render(Event::Chunk(detected_language(tag)), out)?;
                    }
                }
                _ => {}
            }
            self.renderer.render(event, out)
        })
    }
}

fn detected_language(tag: &str) -> Chunk<'static> {
    Chunk {
        id: 0,
        source_id: 0,
        break_before: sieva::Break::Paragraph,
        locale: Locale::UNKNOWN,
        location: Default::default(),
        role: Default::default(),
        visibility: Default::default(),
        content: Content::Value(Property { key: keys::DETECTED_LANGUAGE, value: tag.into() }),
    }
}
