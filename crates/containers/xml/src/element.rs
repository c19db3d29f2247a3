//! A start tag and its attributes.

use std::borrow::Cow;

use crate::namespaces::prefix_key;
use crate::simd::{Block, WIDTH};
use crate::{Ns, Reader};

/// A start tag. Dispatch on `(element.ns, element.name)`.
#[derive(Clone, Copy)]
pub struct Element<'r> {
    /// Its namespace.
    pub ns: Ns,
    /// Its local name.
    pub name: &'r [u8],
    pub(crate) reader: &'r Reader<'r>,
}

impl<'r> Element<'r> {
    /// Whether it has this namespace and local name.
    #[inline]
    pub fn is(&self, ns: Ns, name: &[u8]) -> bool {
        self.ns == ns && self.name == name
    }

    /// Whether it was written `<name/>`. An end event follows all the same.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.reader.is_in_empty_element()
    }

    /// Its name as written, with the prefix.
    pub fn qualified_name(&self) -> &'r str {
        self.reader.window.text(self.reader.tag.start, self.reader.tag.name_end)
    }

    /// The URI of its namespace, or an empty string.
    pub fn namespace_uri(&self) -> &'r str {
        self.uri_of(self.qualified_name().split_once(':').map_or("", |(prefix, _)| prefix))
    }

    /// The URI that a prefix stands for here, or an empty string.
    pub fn uri_of(&self, prefix: &str) -> &'r str {
        self.reader.scope.uri(prefix_key(prefix.as_bytes()))
    }

    /// The namespace that a prefix stands for here.
    pub fn resolve(&self, prefix: &str) -> Ns {
        self.reader.scope.resolve(prefix_key(prefix.as_bytes()))
    }

    /// Its attributes in order, namespace declarations included. One pass is the cheapest way to read several.
    #[inline]
    pub fn attributes(&self) -> Attributes<'r> {
        let tag = &self.reader.tag;
        Attributes { spans: Spans { position: tag.name_end, end: tag.end }, reader: self.reader }
    }

    #[inline]
    fn find(&self, name: &[u8]) -> Option<Attribute<'r>> {
        // Names are too short for a call to `memcmp` to pay.
        let is_wanted = |other: &[u8]| other.len() == name.len() && other.iter().zip(name).all(|(one, two)| one == two);
        let mut attributes = self.attributes();
        loop {
            let attribute = attributes.next()?;
            if is_wanted(attribute.name) && attribute.prefix != b"xmlns" {
                return Some(attribute);
            }
        }
    }

    /// The value of the first attribute with this local name, whatever its prefix.
    #[inline]
    pub fn attribute(&self, name: &[u8]) -> Option<Cow<'r, str>> {
        self.find(name).map(|attribute| attribute.value())
    }

    /// The value of the attribute with this namespace and local name. One without a prefix is in [`Ns::NONE`].
    pub fn attribute_in(&self, ns: Ns, name: &[u8]) -> Option<Cow<'r, str>> {
        self.attributes().find(|attribute| attribute.name == name && attribute.ns() == ns).map(|found| found.value())
    }

    /// Like [`attribute`](Self::attribute), with references left as written: for keywords and ids.
    #[inline]
    pub fn raw(&self, name: &[u8]) -> Option<&'r [u8]> {
        self.find(name).map(|attribute| attribute.raw)
    }

    /// An attribute as a whole decimal number.
    #[inline]
    pub fn number<T: TryFrom<i64>>(&self, name: &[u8]) -> Option<T> {
        parse_number(self.raw(name)?)
    }

    /// An attribute as a boolean: `1`, `true`, `on` or `t`, or their opposites.
    #[inline]
    pub fn flag(&self, name: &[u8]) -> Option<bool> {
        match self.raw(name)? {
            b"1" | b"true" | b"on" | b"t" | b"True" => Some(true),
            b"0" | b"false" | b"off" | b"f" | b"False" => Some(false),
            _ => None,
        }
    }
}

/// A whole decimal number, with an optional sign and surrounding white space.
#[inline]
pub fn parse_number<T: TryFrom<i64>>(text: &[u8]) -> Option<T> {
    let (sign, digits) = match text.trim_ascii() {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let add = |sum: i64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
    T::try_from(sign * digits.iter().try_fold(0, add)?).ok()
}

/// One attribute of an [`Element`].
#[derive(Clone, Copy)]
pub struct Attribute<'r> {
    /// Its prefix, or nothing.
    pub prefix: &'r [u8],
    /// Its local name.
    pub name: &'r [u8],
    /// Its value, with references left as written.
    pub raw: &'r [u8],
    value_start: usize,
    reader: &'r Reader<'r>,
}

impl<'r> Attribute<'r> {
    /// Its namespace.
    #[inline]
    pub fn ns(&self) -> Ns {
        if self.prefix.is_empty() { Ns::NONE } else { self.reader.scope.resolve(prefix_key(self.prefix)) }
    }

    /// The URI of its namespace, or an empty string.
    pub fn namespace_uri(&self) -> &'r str {
        if self.prefix.is_empty() { "" } else { self.reader.scope.uri(prefix_key(self.prefix)) }
    }

    /// Whether it declares a namespace.
    pub fn is_declaration(&self) -> bool {
        matches!((self.prefix, self.name), (b"xmlns", _) | (b"", b"xmlns"))
    }

    /// Its value, with references resolved.
    #[inline]
    pub fn value(&self) -> Cow<'r, str> {
        self.reader.entities.unescape(self.reader.window.text(self.value_start, self.value_start + self.raw.len()))
    }
}

/// See [`Element::attributes`].
#[derive(Clone)]
pub struct Attributes<'r> {
    spans: Spans,
    reader: &'r Reader<'r>,
}

impl<'r> Iterator for Attributes<'r> {
    type Item = Attribute<'r>;

    #[inline(always)]
    fn next(&mut self) -> Option<Attribute<'r>> {
        let Span { prefix, name, value } = self.spans.next(self.reader.window.padded())?;
        let raw = &self.reader.window.padded()[value.0..value.1];
        Some(Attribute { prefix, name, raw, value_start: value.0, reader: self.reader })
    }
}

/// The part of a tag whose attributes have not been read.
#[derive(Clone)]
pub(crate) struct Spans {
    pub(crate) position: usize,
    pub(crate) end: usize,
}

pub(crate) struct Span<'b> {
    pub(crate) prefix: &'b [u8],
    pub(crate) name: &'b [u8],
    pub(crate) value: (usize, usize),
}

impl Spans {
    #[inline(always)]
    pub(crate) fn next<'b>(&mut self, bytes: &'b [u8]) -> Option<Span<'b>> {
        let start = self.position + 1;
        if start >= self.end {
            return None;
        }
        // The usual form, with one space before it: ` name="value"`.
        let block = Block::at(bytes, start);
        let length = (block.equal(b'=') | block.at_most(b' ')).trailing_zeros() as usize;
        let equals = start + length;
        if !(1..WIDTH).contains(&length) || equals + 2 >= self.end || bytes[equals..equals + 2] != *b"=\"" {
            return self.next_unusual(bytes);
        }
        if bytes[self.position] > b' ' {
            return self.next_unusual(bytes);
        }
        let colon = block.equal(b':').trailing_zeros() as usize;
        let (prefix_end, name_start) = if colon < length { (start + colon, start + colon + 1) } else { (start, start) };
        let value = self.quoted(bytes, equals + 1);
        Some(Span { prefix: &bytes[start..prefix_end], name: &bytes[name_start..equals], value })
    }

    /// The value whose opening quote is at `open`.
    #[inline(always)]
    fn quoted(&mut self, bytes: &[u8], open: usize) -> (usize, usize) {
        let mut close = open + 1;
        while close < self.end {
            let quotes = Block::at(bytes, close).equal(bytes[open]);
            if quotes != 0 {
                close += quotes.trailing_zeros() as usize;
                break;
            }
            close += WIDTH;
        }
        self.position = close + 1;
        (open + 1, close.min(self.end))
    }

    /// Any spacing, either quote, and HTML's habits of no quotes and no value.
    #[inline(never)]
    fn next_unusual<'b>(&mut self, bytes: &'b [u8]) -> Option<Span<'b>> {
        let end = self.end;
        let until = |from: usize, stop: fn(u8) -> bool| (from..end).find(|&at| stop(bytes[at])).unwrap_or(end);
        let start = until(self.position, |byte| byte > b' ');
        if start == end {
            return None;
        }
        let name_end = until(start, |byte| byte <= b' ' || byte == b'=');
        let equals = until(name_end, |byte| byte > b' ');
        let open = until(equals + 1, |byte| byte > b' ');
        let value = if equals == end || bytes[equals] != b'=' {
            self.position = name_end;
            (name_end, name_end)
        } else if open < end && matches!(bytes[open], b'"' | b'\'') {
            self.quoted(bytes, open)
        } else {
            self.position = until(open, |byte| byte <= b' ');
            (open, self.position)
        };
        let name = &bytes[start..name_end];
        Some(match name.iter().position(|&byte| byte == b':') {
            Some(colon) => Span { prefix: &name[..colon], name: &name[colon + 1..], value },
            None => Span { prefix: &[], name, value },
        })
    }
}
