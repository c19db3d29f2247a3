//! The text boxes, form controls and WordArt of a VML drawing part.

use sieva_core::{Result, Sink};
use sieva_opc::Part;
use sieva_opc::ns::{V, X};
use sieva_xml::{Event, Reader};

const MAX_HELD: usize = 1 << 20;

/// Gives the text of a VML part. The boxes of cell notes are left out, since the comments part has their text.
pub fn read_vml_part(part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let (mut xml, mut held) = (part.xml()?, String::new());
    loop {
        match xml.next()? {
            Event::Start(element) => match (element.ns, element.name) {
                (V, b"textbox") => read_box(&mut xml, &mut held, sink)?,
                (V, b"textpath") => held.push_str(&element.attribute(b"string").unwrap_or_default()),
                (X, b"ClientData") if element.raw(b"ObjectType") == Some(b"Note") => held.clear(),
                _ => {}
            },
            Event::End(end) if end.ns == V => give(&mut held, sink)?,
            Event::Eof => return give(&mut held, sink),
            Event::End(_) | Event::Text(_) => {}
        }
    }
}

/// A box holds HTML, in which white space collapses and `<br>` need not be closed.
fn read_box(xml: &mut Reader<'_>, held: &mut String, sink: &mut Sink<'_>) -> Result<()> {
    let depth = xml.depth();
    while xml.depth() >= depth {
        match xml.next()? {
            Event::Start(element) if matches!(element.name, b"br" | b"div" | b"p") => held.push('\n'),
            Event::Text(text) => held.extend(text.chars().map(|next| if next.is_whitespace() { ' ' } else { next })),
            Event::Eof => break,
            _ => {}
        }
        if held.len() > MAX_HELD {
            give(held, sink)?;
        }
    }
    Ok(())
}

fn give(held: &mut String, sink: &mut Sink<'_>) -> Result<()> {
    for line in std::mem::take(held).lines() {
        sink.paragraph_as(sink.role(), &line.split_whitespace().collect::<Vec<_>>().join(" "))?;
    }
    Ok(())
}
