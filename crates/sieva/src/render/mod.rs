//! Writing events as plain text, Markdown or JSON, in memory that does not grow with the document.

mod escape;
pub mod json;
mod markdown;
mod markdown_table;
mod names;
mod records;
mod text;

use std::io::{self, Write};

use sieva_core::{Event, Request};

pub use escape::{Printable, append_json, write_printable};
pub use markdown::Markdown;
pub use names::SafeNames;
pub use records::Records;
pub use text::PlainText;

/// Turns the events of one file into bytes.
pub trait Renderer {
    /// What to ask for, so that the events suit this renderer.
    fn request(&self) -> Request;

    /// Writes what `event` adds.
    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()>;

    /// Writes all of `events`.
    fn render_all(&mut self, events: &mut crate::Events, out: &mut dyn Write) -> io::Result<()> {
        while let Some(event) = events.next_event() {
            self.render(event, out)?;
        }
        Ok(())
    }
}
