//! XFA forms (Annex K): the data that was filled in, and the wording of forms that have no real pages.

use std::io::Read;

use sieva_core::{Result, Role, Sink};
use sieva_xml::{Event, Reader};

use super::fields::Fields;
use crate::syntax::Dict;

pub fn write(catalog: &Dict<'_>, fields: &Fields, sink: &mut Sink<'_>) -> Result<()> {
    let form = catalog.get("AcroForm");
    let is_dynamic = catalog.get("NeedsRendering").bool() == Some(true) || form.get("Fields").items().next().is_none();
    let mut name = None;
    // Either one stream, or the names and streams of packets in turn.
    for item in form.get("XFA").items() {
        if !item.is_dict() {
            name = item.text();
        } else if name.take().is_none_or(|name| name == "datasets" || (is_dynamic && name == "template")) {
            write_packets(item.dict().reader()?, is_dynamic, fields, sink)?;
        }
    }
    Ok(())
}

fn write_packets(packets: impl Read, is_dynamic: bool, fields: &Fields, sink: &mut Sink<'_>) -> Result<()> {
    let mut xml = Reader::new(packets, &[]);
    while let Some(element) = xml.descendant(0)? {
        match element.name {
            b"xdp" | b"datasets" => {}
            b"data" => write_data(&mut xml, fields, sink)?,
            b"template" if is_dynamic => write_template(&mut xml, sink)?,
            _ => xml.skip_element()?,
        }
    }
    Ok(())
}

/// Writes each value that no field has given, after the name of its element.
fn write_data(xml: &mut Reader<'_>, fields: &Fields, sink: &mut Sink<'_>) -> Result<()> {
    let (depth, mut label, mut value) = (xml.depth(), String::new(), String::new());
    while xml.depth() >= depth {
        let next_label = match xml.next()? {
            Event::Text(text) => {
                value.push_str(text);
                continue;
            }
            Event::Start(element) if element.attribute(b"contentType").is_some_and(|it| it.starts_with("image/")) => {
                xml.skip_element()?;
                continue;
            }
            Event::Start(element) if element.namespace_uri().ends_with("/xhtml") => {
                value.push_str(&paragraphs(xml)?);
                continue;
            }
            Event::Start(element) => String::from_utf8_lossy(element.name).into_owned(),
            Event::End(_) => String::new(),
            Event::Eof => break,
        };
        if !value.trim().is_empty() && !fields.values.contains(value.trim()) {
            sink.paragraph_as(Role::Body, format!("{label}: {}", value.trim()).trim_start_matches(": "))?;
        }
        value.clear();
        label = next_label;
    }
    Ok(())
}

/// Writes captions, fixed text and default values.
fn write_template(xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let depth = xml.depth();
    while let Some(element) = xml.descendant(depth)? {
        match element.name {
            b"text" | b"exData" => sink.paragraph_as(Role::Body, paragraphs(xml)?.trim())?,
            b"desc" | b"extras" | b"variables" | b"validate" | b"event" => xml.skip_element()?,
            _ => {}
        }
    }
    Ok(())
}

/// The text in the rest of the open element, with a line for each XHTML paragraph.
fn paragraphs(xml: &mut Reader<'_>) -> Result<String> {
    let (depth, mut text) = (xml.depth(), String::new());
    while xml.depth() >= depth {
        match xml.next()? {
            Event::Text(piece) => text.push_str(piece),
            Event::Start(element) if matches!(element.name, b"p" | b"br" | b"li") && !text.is_empty() => {
                text.push('\n')
            }
            Event::Eof => break,
            _ => {}
        }
    }
    Ok(text)
}

/// The text of a rich text string, unless it has none. One that is not XML is its own text.
pub fn rich_text(markup: &str) -> Option<String> {
    let mut xml = Reader::from_slice(markup.as_bytes(), &[]);
    let text = xml.root().map(drop).and_then(|()| paragraphs(&mut xml)).unwrap_or_else(|_| markup.to_owned());
    (!text.trim().is_empty()).then_some(text)
}
