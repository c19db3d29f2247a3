//! Flat OPC: a whole package as one XML document. Its parts are copied out, so that they can be read in any order.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use sieva_core::{Error, Input, Result, Source, Spool};
use sieva_xml::{Element, Event, Reader};

use crate::ns::FLAT_PACKAGE;

const MAX_PARTS: usize = 100_000;
const MAX_NAME: usize = 200;

pub(crate) struct Flat<'a> {
    bytes: Spool<'a>,
    /// The start, length and content type of each part, by its name in lower case.
    parts: HashMap<String, (u64, u64, String)>,
    pub(crate) failure: Option<Error>,
}

/// Whether a text starts as a flat package does.
pub fn is_flat_package(head: &str) -> bool {
    head.trim_start().starts_with('<')
        && memchr::memmem::find(head.as_bytes(), FLAT_PACKAGE.as_bytes()).is_some()
        && sieva_xml::root_of(head.as_bytes()).is_some_and(|root| root.namespace == FLAT_PACKAGE)
}

/// The names and URIs of namespace declarations.
type Declarations = Vec<(String, String)>;

impl<'a> Flat<'a> {
    pub(crate) fn read(input: &Input<'a>) -> Result<Self> {
        let mut flat = Self { bytes: input.context.spool(), parts: HashMap::new(), failure: None };
        match flat.copy_parts(Reader::new(input.context.metered(input.source.reader()), &[])) {
            Err(error) if error.is_fatal() || flat.parts.is_empty() => Err(error),
            copied => Ok(Self { failure: copied.err(), ..flat }),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<(Source<'_>, &str)> {
        let (start, length, content_type) = self.parts.get(&name.to_ascii_lowercase())?;
        Some((self.bytes.source().range(*start, *length), content_type))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.keys().map(String::as_str)
    }

    fn copy_parts(&mut self, mut xml: Reader<'_>) -> Result<()> {
        let root = xml.root()?;
        let declarations = root.attributes().filter(|attribute| attribute.prefix == b"xmlns").take(100);
        let inherited: Declarations =
            declarations.map(|found| (String::from_utf8_lossy(found.name).into(), found.value().into())).collect();
        while let Some(part) = xml.child(1)? {
            let name = part.attribute(b"name").unwrap_or_default().trim_start_matches('/').to_ascii_lowercase();
            let content_type = part.attribute(b"contentType").unwrap_or_default().into_owned();
            if self.parts.len() == MAX_PARTS || name.len().max(content_type.len()) > MAX_NAME {
                return Err(Error::unsupported("the package has too many parts, or a part with too long a name"));
            }
            let start = self.bytes.len();
            let copied = match xml.child(2)?.map(|data| data.name) {
                Some(b"xmlData") => copy_xml(&mut xml, &inherited, &mut self.bytes),
                Some(b"binaryData") => decode_base64(&mut xml, &mut self.bytes),
                _ => Ok(()),
            };
            self.parts.insert(name, (start, self.bytes.len() - start, content_type));
            copied?;
        }
        Ok(())
    }
}

fn copy_xml(xml: &mut Reader<'_>, mut inherited: &[(String, String)], output: &mut Spool<'_>) -> Result<()> {
    let (mut open, mut piece) = (Vec::new(), Vec::new());
    loop {
        piece.clear();
        match xml.next()? {
            Event::Start(element) => {
                write_start(&element, std::mem::take(&mut inherited), &mut piece);
                open.push(element.qualified_name().to_owned());
            }
            Event::Text(text) => escape(text, &mut piece),
            Event::End(_) | Event::Eof => match open.pop() {
                Some(name) => piece.extend(["</", &name, ">"].into_iter().flat_map(str::bytes)),
                None => return Ok(()),
            },
        }
        output.push(&piece)?;
    }
}

/// Inherited declarations come first, so that the element's own replace them.
fn write_start(element: &Element<'_>, inherited: &[(String, String)], output: &mut Vec<u8>) {
    output.push(b'<');
    output.extend(element.qualified_name().bytes());
    let mut write = |prefix: &[u8], name: &[u8], value: &str| {
        for piece in [&b" "[..], prefix, if prefix.is_empty() { b"" } else { b":" }, name, b"=\""] {
            output.extend_from_slice(piece);
        }
        escape(value, output);
        output.push(b'"');
    };
    inherited.iter().for_each(|(name, uri)| write(b"xmlns", name.as_bytes(), uri));
    element.attributes().for_each(|attribute| write(attribute.prefix, attribute.name, &attribute.value()));
    output.push(b'>');
}

fn escape(text: &str, output: &mut Vec<u8>) {
    for byte in text.bytes() {
        match byte {
            b'<' => output.extend(b"&lt;"),
            b'&' => output.extend(b"&amp;"),
            b'"' => output.extend(b"&quot;"),
            _ => output.push(byte),
        }
    }
}

/// Decodes the text of the innermost open element from Base64, and consumes its end.
pub fn decode_base64(xml: &mut Reader<'_>, output: &mut Spool<'_>) -> Result<()> {
    let mut pending = Vec::new();
    let mut flush = |digits: &[u8]| {
        output.push(&STANDARD_NO_PAD.decode(digits).map_err(|_| Error::damaged("the Base64 data is corrupt"))?)
    };
    xml.for_each_text(|piece| {
        pending.extend(piece.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'='));
        let whole = pending.len() / 4 * 4;
        flush(pending.drain(..whole).as_slice())
    })?;
    flush(&pending)
}
