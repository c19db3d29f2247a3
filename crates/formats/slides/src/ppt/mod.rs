//! The binary presentations of PowerPoint 97 to 2003: [MS-PPT].
//!
//! One stream holds every version of every slide that was ever saved. The [persist] directory says which are
//! current, the [document] lists them in order, and each [slide] is a drawing of [shapes](shape) that hold [text].
//! Earlier versions have [forms of their own](early).

mod blocks;
mod document;
mod early;
mod persist;
mod record;
mod shape;
mod slide;
mod stored;
mod style;
mod text;

use sieva_charset::Charset;
use sieva_core::{
    Error, ErrorKind, Filter, Format, Holds, Input, Result, Signature, Sink, Source, Visibility, keys, uuid,
};
use sieva_ole::{CompoundFile, Entry, Stream};

use blocks::Blocks;
use document::Document;
use early::{four, ninety_five};
use persist::Directory;
use record::{Outline, kind, load};

const STREAM: &str = "PowerPoint Document";

/// The `ppt` filter.
pub struct Ppt;

impl Filter for Ppt {
    fn name(&self) -> &str {
        "ppt"
    }

    fn formats(&self) -> &[Format] {
        const {
            &[Format::new("application/vnd.ms-powerpoint", &["ppt", "pps", "pot", "ppa"])
                .signatures(&[
                    Signature::CompoundEntry(STREAM),
                    Signature::CompoundEntry(four::STREAM),
                    Signature::Magic(0, four::MAC_MARK),
                    Signature::Magic(0, four::WINDOWS_MARK),
                ])
                .aliases(&["application/mspowerpoint", "application/powerpoint"])
                .class_ids(&[
                    uuid!("64818D10-4F9B-11CF-86EA-00AA00B929E8"),
                    uuid!("64818D11-4F9B-11CF-86EA-00AA00B929E8"),
                ])]
        }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let blocks = Blocks::new(input.source);
        if four::is_its(blocks.source()) {
            return four::read(blocks.source(), None, sink);
        }
        let file = CompoundFile::open(blocks.source())?;
        let outer = file.storage_of(input)?;
        // A file saved for both PowerPoint 95 and 97 has the newer form in a storage.
        let read = read(outer.child("PP97_DUALSTORAGE").unwrap_or(outer), input, sink);
        sieva_ole::give_properties(outer, sink)?;
        match read {
            Err(error) if !sink.wants_text() && !error.is_fatal() && error.kind() != ErrorKind::WrongFormat => Ok(()),
            read => read,
        }
    }
}

fn read(storage: Entry<'_, '_>, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let Some(stream) = storage.stream(STREAM)? else {
        let stream = storage.stream(four::STREAM)?;
        let stream = stream.ok_or_else(|| Error::wrong_format("the PowerPoint Document stream is missing"))?;
        stream.report_damage(four::STREAM, sink);
        four::read(stream.source(), Some(storage), sink)?;
        return give_stored_streams(storage, sink);
    };
    if ninety_five::is_its(stream.source()) {
        stream.report_damage(STREAM, sink);
        ninety_five::read(stream.source(), storage, sink)?;
        return give_stored_streams(storage, sink);
    }
    let current_user =
        storage.stream("Current User")?.map(|stream| stream.bytes(0, 20)).transpose()?.unwrap_or_default();
    let found = Directory::read(&stream, &current_user, input.context).and_then(|mut directory| {
        directory.unlock()?;
        Ok((directory.get(directory.document_id, &[kind::DOCUMENT])?, directory))
    });
    let (document, directory) = match found {
        Err(error) if error.kind() == ErrorKind::Damaged && sink.wants_text() => {
            return salvage(stream.source(), sink).and(Err(error.within("the directory of slides")));
        }
        found => found?,
    };
    let document = Document::read(document.body(), sink)?;
    sink.property(keys::SLIDE_COUNT, document.slides.len() as u64);
    if let Some(key) = &directory.key {
        key.give_properties(storage, sink)?;
    }
    if !sink.wants_text() {
        return Ok(());
    }
    stream.report_damage(STREAM, sink);
    let pictures = if document.pictures.is_empty() { None } else { storage.stream("Pictures")? };
    let pictures = pictures.as_ref().map_or([].as_slice().into(), Stream::source);
    sink.scoped(|sink| slide::Writer::new(&directory, document, pictures, input.context).write(sink))?;
    if directory.has_earlier_versions {
        sink.holds(Holds::EARLIER_REVISIONS);
    }
    if sink.wants_visibility(Visibility::Stored) {
        sink.attempt("the stored text", |sink| stored::give(stream.source(), &directory, sink))?;
    }
    give_stored_streams(storage, sink)
}

fn give_stored_streams(storage: Entry<'_, '_>, sink: &mut Sink<'_>) -> Result<()> {
    if sink.wants_visibility(Visibility::Stored)
        && let Some(user) = storage.stream("Current User")?
    {
        sieva_ole::give_strings(user.source(), sink)?;
    }
    sieva_ole::give_stored_parts(storage, sink)
}

/// Gives all text but that of masters in the order in which it lies, when there is no telling what is current.
fn salvage(stream: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut records = Outline::new(stream);
    while let Some((header, body)) = records.next()? {
        match header.kind {
            kind::MAIN_MASTER => {}
            kind::TEXT_BYTES => text::write_paragraphs(&Charset::WINDOWS_1252.decode(&load(body)?), sink)?,
            kind::TEXT_CHARS => text::write_paragraphs(&Charset::UTF_16LE.decode(&load(body)?), sink)?,
            _ if header.is_container => records.position -= u64::from(header.len),
            _ => {}
        }
    }
    Ok(())
}
