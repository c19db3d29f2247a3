//! Charsets that markup declares about itself.

use memchr::memmem;

use crate::{Charset, without_utf8_marks};

impl Charset {
    /// The charset in the XML declaration at the start of `head`.
    pub fn declared_in_xml(head: &[u8]) -> Option<Self> {
        let declaration = without_utf8_marks(head).trim_ascii_start().strip_prefix(b"<?xml")?;
        value_after(&declaration[..memchr::memchr(b'>', declaration)?], b"encoding")
    }

    /// The charset in the first `meta` tag of `head` that names a known one, or else in its XML declaration.
    pub fn declared_in_html(head: &[u8]) -> Option<Self> {
        let mut rest = head;
        while let Some(at) = memchr::memchr(b'<', rest) {
            rest = &rest[at + 1..];
            if let Some(comment) = rest.strip_prefix(b"!--") {
                rest = &comment[memmem::find(comment, b"-->").unwrap_or(comment.len())..];
            } else if rest.get(..4).is_some_and(|name| name.eq_ignore_ascii_case(b"meta")) {
                let tag;
                (tag, rest) = rest.split_at(memchr::memchr(b'>', rest).unwrap_or(rest.len()));
                if let Some(charset) = value_after(&tag.to_ascii_lowercase(), b"charset") {
                    return Some(charset);
                }
            }
        }
        Self::declared_in_xml(head)
    }
}

/// The charset after `name=` in a tag.
fn value_after(tag: &[u8], name: &[u8]) -> Option<Charset> {
    let value = tag[memmem::find(tag, name)? + name.len()..].trim_ascii_start().strip_prefix(b"=")?;
    let label = value.split(|byte| b"\"'; \t\r\n/?".contains(byte)).find(|part| !part.is_empty())?;
    let charset = Charset::from_label(str::from_utf8(label).ok()?)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    (charset.is_ascii_compatible() || Charset::from_label("iso-2022-jp") == Some(charset)).then_some(charset)
}
