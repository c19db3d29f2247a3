//! The forms that Tika gives text in.

use std::io::{self, Write};

use sieva::render::{Markdown, PlainText, Renderer};
use sieva::{Event, Request, Section};

use crate::markup::{self, Blocks, escape};
use crate::problem::Problem;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Text,
    Markdown,
    Html,
    Xhtml,
    Nothing,
}

impl Form {
    /// The form of one of Tika's handlers.
    pub(super) fn named(handler: &str) -> Result<Self, Problem> {
        Ok(match handler.to_ascii_lowercase().as_str() {
            "text" | "txt" | "body" => Self::Text,
            "md" | "markdown" => Self::Markdown,
            "html" => Self::Html,
            "xml" => Self::Xhtml,
            "ignore" => Self::Nothing,
            _ => return Err(Problem::bad_request("the handlers are text, body, md, html, xml and ignore")),
        })
    }

    pub(super) fn media_type(self) -> &'static str {
        match self {
            Self::Text | Self::Markdown | Self::Nothing => crate::api::TEXT,
            Self::Html => "text/html; charset=UTF-8",
            Self::Xhtml => "text/xml; charset=UTF-8",
        }
    }

    pub(super) fn is_markup(self) -> bool {
        matches!(self, Self::Html | Self::Xhtml)
    }

    pub(super) fn renderer(self) -> Box<dyn Renderer> {
        match self {
            Self::Text | Self::Nothing => Box::new(PlainText::default()),
            Self::Markdown => Box::new(Markdown::default()),
            Self::Html | Self::Xhtml => Box::new(Body::default()),
        }
    }
}

/// The content of an XHTML `body`. No `div` holds another, since Haystack drops what follows the end of any.
#[derive(Default)]
struct Body {
    blocks: Blocks,
    section: Section,
    /// The last page that has had a `div`.
    pages: u32,
    pending: String,
}

/// Clients count pages by their `div`s, so pages without text get one too, up to this many in a row.
const MOST_EMPTY_PAGES: u32 = 1000;

impl Body {
    fn enter(&mut self, section: &Section) {
        self.blocks.close(&mut self.pending);
        if std::mem::replace(&mut self.section, section.clone()) != Section::None {
            self.pending.push_str("</div>\n");
        }
        if let &Section::Page(page) = section {
            let skipped = page.saturating_sub(self.pages).saturating_sub(1).min(MOST_EMPTY_PAGES);
            self.pending.extend(std::iter::repeat_n("<div class=\"page\"></div>\n", skipped as usize));
            self.pages = self.pages.max(page);
        }
        self.pending.push_str(match section {
            Section::None => "",
            Section::Page(_) | Section::Sheet(_) => "<div class=\"page\">",
            Section::Slide(_) => "<div class=\"slide-content\">",
        });
    }
}

impl Renderer for Body {
    fn request(&self) -> Request {
        Request { flags: markup::FLAGS, ..Request::default() }
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        match event {
            Event::Chunk(chunk) if chunk.text().is_some() => {
                if chunk.location.section != self.section {
                    self.enter(&chunk.location.section);
                }
                self.blocks.chunk(&chunk, &mut self.pending, escape);
            }
            Event::Start { .. } | Event::End(_) => self.enter(&Section::None),
            _ => {}
        }
        out.write_all(self.pending.as_bytes())?;
        self.pending.clear();
        Ok(())
    }
}
