//! Plain text.

use std::io::{self, Write};

use sieva_core::{Chunk, Content, Event, Request};

use super::Renderer;
use super::escape::append_printable;

/// Writes the text, with that of embedded documents in place. Each document ends with a line feed, and control
/// characters are shown as pictures.
#[derive(Default)]
pub struct PlainText {
    bytes: Vec<u8>,
}

impl Renderer for PlainText {
    fn request(&self) -> Request {
        Request::default()
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        match event {
            Event::Chunk(Chunk { content: Content::Text(text), .. }) => {
                self.bytes.clear();
                append_printable(&text, &mut self.bytes);
                out.write_all(&self.bytes)
            }
            Event::End(_) if self.bytes.last().is_some_and(|&last| last != b'\n') => {
                self.bytes.clear();
                out.write_all(b"\n")
            }
            _ => Ok(()),
        }
    }
}
