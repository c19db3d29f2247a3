//! Writing the bodies of a MIME entity and embedding its attachments.

use std::collections::HashSet;

use sieva_core::{Context, Label, Result, Sink, Source, keys};

use super::header::Header;
use super::parts::{MESSAGE, Part, Purpose, flatten};
use super::smime;
use crate::envelope::{announce_attachment, encrypted_with, give_attachment_names, is_rights_managed};
use crate::plain::write_plain;
use crate::scan::{for_each_piece, lines, without_line_end};
use crate::transfer::rewrite;

/// The Content-IDs by which HTML bodies place pictures: RFC 2392.
#[derive(Default)]
pub(crate) struct Placed(HashSet<String>);

impl Placed {
    const MOST: usize = 10_000;

    pub fn collect(&mut self, html: Source<'_>) -> Result<()> {
        for_each_piece(html, |piece| {
            for at in memchr::memmem::find_iter(piece, "cid:").take(Self::MOST - self.0.len()) {
                let rest = &piece[at + 4..piece.len().min(at + 300)];
                let id = rest.split(|byte| b"\"'<>)] \t\r\n\\".contains(byte)).next().unwrap_or_default();
                self.0.insert(String::from_utf8_lossy(id).replace("%40", "@"));
            }
            Ok(())
        })
    }

    pub fn has(&self, content_id: &str) -> bool {
        !content_id.is_empty() && self.0.contains(content_id)
    }
}

/// Reads a message from its header on.
pub(crate) fn read_message(
    source: Source<'_>,
    is_page: bool,
    context: &Context<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    // A small message is read from its file once, and not by each search.
    if source.as_slice().is_none() && source.len() <= 256 << 10 {
        return read_message(source.bytes(0, 256 << 10)?.as_ref().into(), is_page, context, sink);
    }
    let (mut header, body) = Header::read(source)?;
    let entity = Part::new(&header, body, "");
    header.charset = entity.charset().filter(|charset| charset.is_ascii_compatible());
    header.envelope().write(sink)?;
    Content { context, is_page }.read(entity, sink)
}

/// Reads an entity that is the content of a message whose envelope has been written.
pub(crate) fn read_entity(source: Source<'_>, context: &Context<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let (header, body) = Header::read(source)?;
    Content { context, is_page: false }.read(Part::new(&header, body, ""), sink)
}

/// Within [`Sink::embed_with`]: reads bytes that their container knows to be a message, whatever they look like.
pub(crate) fn embedded_message(
    source: Source<'_>,
    label: &Label,
    context: &Context<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    if sink.is_unpacking() {
        return sink.embedded_content(source, label);
    }
    sink.property(keys::SIZE, source.len());
    sink.identify(super::NAME, MESSAGE);
    read_message(super::past_preamble(source)?, false, context, sink)
}

struct Content<'a> {
    context: &'a Context<'a>,
    /// Whether this is a saved web page, whose own properties count.
    is_page: bool,
}

impl Content<'_> {
    fn read(&self, entity: Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let mut parts = Vec::new();
        flatten(entity, 0, &mut parts, sink)?;
        if let [only] = &parts[..]
            && only.purpose == Purpose::Smime
        {
            return smime::read(only.transfer.decode(only.body, self.context)?.source(), self.context, sink);
        }
        let mut placed = parts.iter().any(|part| !part.is_body() && !part.content_id.is_empty()).then(Placed::default);
        let mut names = Vec::new();
        for part in parts.iter().filter(|part| part.is_body()) {
            sink.attempt("the body", |sink| self.write_body(part, placed.as_mut(), &mut names, sink))?;
        }
        let mut outcome = Ok(());
        for part in parts.iter().filter(|part| !part.is_body() && part.purpose != Purpose::Resource) {
            let is_placed = placed.as_ref().is_some_and(|placed| placed.has(&part.content_id));
            if is_placed && (part.media_type.starts_with("image/") || crate::mapi::is_picture_name(&part.name)) {
                continue;
            }
            let label = part.label(names.len() + 1);
            names.push(label.name.clone());
            if !self.is_page && !part.name.is_empty() {
                announce_attachment(&part.name, sink)?;
            }
            if is_rights_managed(&part.name, &part.media_type) {
                outcome = Err(encrypted_with("Information Rights Management"));
            }
            sink.embed_with(label, |sink, label| {
                let data = part.transfer.decode(part.body, self.context)?;
                if part.is_message() && !data.source().bytes(0, 8)?.starts_with(sieva_ole::MAGIC) {
                    return embedded_message(data.source(), label, self.context, sink);
                }
                sink.embedded_content(data.source(), label)
            })?;
        }
        if !self.is_page {
            give_attachment_names(names, sink);
        }
        outcome
    }

    fn write_body(
        &self,
        part: &Part<'_>,
        placed: Option<&mut Placed>,
        names: &mut Vec<String>,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let data = part.transfer.decode(part.body, self.context)?;
        let (source, charset) = (data.source(), part.charset());
        match part.purpose {
            Purpose::Plain if part.deletes_spaces => {
                write_plain(rewrite(source, self.context, unflow)?.source(), charset, names, self.context, sink)
            }
            Purpose::Plain => write_plain(source, charset, names, self.context, sink),
            Purpose::Rtf => sink.inline(source, &Label::named("body.rtf")),
            _ => {
                placed.map_or(Ok(()), |placed| placed.collect(source))?;
                if self.is_page {
                    sink.paragraph();
                    return sieva_markup::read_html(source, charset, sink);
                }
                sink.inline_with(|sink| sieva_markup::read_html(source, charset, sink))
            }
        }
    }
}

/// Joins lines that were folded by adding a space, perhaps within a word. Quoted lines keep their marks apart.
fn unflow(piece: &[u8], out: &mut Vec<u8>) {
    for line in lines(piece) {
        match without_line_end(line).strip_suffix(b" ") {
            Some(text) if text != b"--" && !text.starts_with(b">") => out.extend_from_slice(text),
            _ => out.extend_from_slice(line),
        }
    }
}
