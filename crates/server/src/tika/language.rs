//! The language of a document's text.

use std::io::Write;

use sieva::{Document, Event, InitFlags, Request};

use super::Exchange;
use crate::api::TEXT;
use crate::call::Call;
use crate::problem::Problem;

/// The text that is read to find a sample in.
const ENOUGH: usize = 8 << 10;

/// `/language`, `/language/stream` and `/language/string`. A string is a plain text document.
pub(super) fn language(Exchange { call, document, segments, reply, .. }: Exchange<'_>) -> Result<(), Problem> {
    if !matches!(segments, [] | ["stream" | "string"]) {
        return Err(Problem::not_found("no such path"));
    }
    reply.media_type = TEXT;
    Ok(reply.write_all(detect(call, document)?.unwrap_or_default().as_bytes())?)
}

/// The code of the likeliest language, if there are words.
pub(super) fn detect(call: &Call, document: Document) -> Result<Option<String>, Problem> {
    let request = Request { flags: InitFlags::DISABLE_EMBEDDED, ..Request::default() };
    let (mut events, mut text) = (call.watch(call.engine.events(document, request)?), String::new());
    while text.len() < ENOUGH
        && let Some(event) = events.next_event()
    {
        if let Event::Chunk(chunk) = event {
            text.extend(chunk.text());
        }
    }
    Ok(sieva_index::language::detect(&text).likeliest().and_then(|locale| locale.language().map(Into::into)))
}
