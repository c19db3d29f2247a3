//! Where a tag ends, and its attributes for those who ask.

use std::borrow::Cow;

use memchr::memrchr;
use sieva_xml::simd::{Block, WIDTH, before_first, find_near, padded};

use super::elements::Name;

/// A start or end tag.
pub(super) struct Tag<'a> {
    pub name: Name,
    /// If not, the attributes say nothing about language, style, notes or scripts.
    pub may_restyle: bool,
    /// If not, it has neither a class nor an id.
    pub may_be_named: bool,
    /// The name as it is written.
    pub spelling: &'a str,
    /// What follows the name, up to and with the `>`.
    rest: &'a str,
    /// The same with all that follows it, so that a whole block can be loaded near its end.
    onward: &'a str,
}

impl<'a> Tag<'a> {
    /// The tag whose name starts at `start`, and where it ends, unless it is unfinished.
    #[inline(always)]
    pub(super) fn read(source: &'a str, start: usize) -> Option<(Self, usize)> {
        let (bytes, mut spare) = (source.as_bytes(), [0; WIDTH]);
        let head = padded(bytes, start, &mut spare);
        let block = Block::new(head);
        let stops = block.at_most(b' ') | block.equal(b'/') | block.equal(b'>') | 1 << WIDTH;
        let from = start + stops.trailing_zeros() as usize;
        let name_end = position(bytes, from, |byte| is_space(byte) || byte == b'/' || byte == b'>')?;
        let (end, [may_restyle, may_be_named]) = match bytes[name_end] {
            b'>' => (name_end + 1, [false; 2]),
            _ => glance(bytes, name_end)
                .or_else(|| Some((Attributes::new(source, name_end).finish().end?, [true; 2])))?,
        };
        let (spelling, rest) = source[start..end].split_at(name_end - start);
        let (name, onward) = (Name::new(head, name_end - start), &source[name_end..]);
        Some((Self { name, may_restyle, may_be_named, spelling, rest, onward }, end))
    }

    #[inline(always)]
    pub(super) fn has_attributes(&self) -> bool {
        self.rest.len() > "/>".len()
    }

    /// The tag without its `<`, as [`read`](Self::read) takes it.
    pub(super) fn to_source(&self) -> String {
        [self.spelling, self.rest].concat()
    }

    /// Names, and values with their references unresolved.
    pub(super) fn attributes(&self) -> Attributes<'a> {
        Attributes::new(self.onward, 0)
    }

    #[inline]
    pub(super) fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let [value] = self.values([name]);
        value
    }

    /// The values of several attributes, found in one pass.
    #[inline(always)]
    pub(super) fn values<const N: usize>(&self, names: [&str; N]) -> [Option<Cow<'a, str>>; N] {
        let mut values = [const { None }; N];
        for (name, value) in self.attributes() {
            if let Some(at) = names.iter().position(|wanted| name.eq_ignore_ascii_case(wanted)) {
                values[at].get_or_insert_with(|| htmlize::unescape_attribute(value));
                if values.iter().all(Option::is_some) {
                    break;
                }
            }
        }
        values
    }

    /// Whether it ends in a `/` that is no part of a value.
    pub(super) fn is_self_closing(&self) -> bool {
        self.rest.ends_with("/>") && self.attributes().finish().at < self.rest.len() - 1
    }
}

/// In an unfinished tag, where the value of its last attribute starts.
pub(super) fn open_value(tag: &str) -> usize {
    Attributes::new(tag, 0).finish().value_start
}

/// Where a tag ends, and whether it has a telltale: a part of `lang`, `hidden`, `style`, `note` or `onclick`, and one of
/// `class` or `id`. `None` if its first `>` might be in a quoted value, or is missing.
#[inline(always)]
fn glance(tag: &[u8], mut at: usize) -> Option<(usize, [bool; 2])> {
    let (start, mut names) = (at, 0);
    let (mut apostrophes, mut telltales, mut last_quote, mut spare) = (0, 0, 0, [0; WIDTH + 2]);
    while at < tag.len() {
        let bytes = padded(tag, at, &mut spare);
        let block = Block::at(bytes, 0);
        let folded = [block.folded(), Block::at(bytes, 1).folded(), Block::at(bytes, 2).folded()];
        let closes = block.equal(b'>');
        let inside = before_first(closes);
        apostrophes |= block.equal(b'\'') & inside;
        let handlers = block.at_most(b' ') & folded[1].equal(b'o') & folded[2].equal(b'n');
        let styles = spells(&folded, b"ang") | spells(&folded, b"idd") | spells(&folded, b"tyl");
        telltales |= (styles | handlers | spells(&folded, b"not")) & inside;
        names |= (spells(&folded, b"cla") | spells(&folded, b"id=")) & inside;
        let quotes = block.equal(b'"') & inside;
        last_quote = std::hint::select_unpredictable(quotes == 0, last_quote, at + (quotes | 1).ilog2() as usize);
        if closes != 0 {
            // A quote opens a value only after `=` and any spaces.
            let may_open = |quote: usize| matches!(tag[..quote].last(), Some(b'=' | 0..=b' '));
            let end = at + closes.trailing_zeros() as usize;
            let may_be_open = may_open(last_quote)
                || (apostrophes != 0 && memrchr(b'\'', &tag[start..end]).is_some_and(|last| may_open(start + last)));
            return (!may_be_open).then_some((end + 1, [telltales != 0, names != 0]));
        }
        at += WIDTH;
    }
    None
}

/// Where `letters` start, given three blocks that each lie a byte after the last.
#[inline(always)]
fn spells(blocks: &[Block; 3], letters: &[u8; 3]) -> u32 {
    blocks[0].equal(letters[0]) & blocks[1].equal(letters[1]) & blocks[2].equal(letters[2])
}

/// Reads attributes as sections 13.2.5.32 to 13.2.5.40 of the standard do.
pub(super) struct Attributes<'a> {
    source: &'a str,
    /// The end of the last attribute, and the start of the last value.
    at: usize,
    value_start: usize,
    /// The end of the tag, once that has been reached.
    end: Option<usize>,
}

impl<'a> Attributes<'a> {
    fn new(source: &'a str, at: usize) -> Self {
        Self { source, at, value_start: 0, end: None }
    }

    #[inline(never)]
    fn finish(mut self) -> Self {
        self.by_ref().for_each(drop);
        self
    }

    /// The value whose opening quote is at `open`.
    #[inline(always)]
    fn quoted(&mut self, open: usize) -> Option<&'a str> {
        let bytes = self.source.as_bytes();
        self.at = find_near(bytes, open + 1, bytes[open])? + 1;
        Some(&self.source[open + 1..self.at - 1])
    }

    /// Any spacing, any quotes or none, and no value.
    #[inline(never)]
    fn next_unusual(&mut self) -> Option<(&'a str, &'a str)> {
        let bytes = self.source.as_bytes();
        let start = position(bytes, self.at, |byte| !is_space(byte) && byte != b'/')?;
        if bytes[start] == b'>' {
            self.end = Some(start + 1);
            return None;
        }
        let name_end = position(bytes, start + 1, |byte| is_space(byte) || matches!(byte, b'/' | b'>' | b'='))?;
        let name = &self.source[start..name_end];
        self.at = position(bytes, name_end, |byte| !is_space(byte))?;
        if bytes[self.at] != b'=' {
            return Some((name, ""));
        }
        let first = position(bytes, self.at + 1, |byte| !is_space(byte))?;
        self.value_start = first;
        if matches!(bytes[first], b'"' | b'\'') {
            Some((name, self.quoted(first)?))
        } else {
            self.at = position(bytes, first, |byte| is_space(byte) || byte == b'>')?;
            Some((name, &self.source[first..self.at]))
        }
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = (&'a str, &'a str);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Some(ahead) = self.source.as_bytes()[self.at..].first_chunk::<{ 2 * WIDTH + 3 }>() else {
            return self.next_unusual();
        };
        if ahead[0] == b'>' {
            self.end = Some(self.at + 1);
            return None;
        }
        // The usual form: ` name="value"`.
        let stops = |block: Block| block.at_most(b' ') | block.equal(b'=') | block.equal(b'/') | block.equal(b'>');
        let length =
            (stops(Block::at(ahead, 1)) | stops(Block::at(ahead, 1 + WIDTH)) << WIDTH).trailing_zeros() as usize;
        if !is_space(ahead[0]) || length == 0 || ahead[length + 1..length + 3] != *b"=\"" {
            return self.next_unusual();
        }
        let name_end = self.at + 1 + length;
        self.value_start = name_end + 1;
        Some((&self.source[self.at + 1..name_end], self.quoted(name_end + 1)?))
    }
}

#[inline]
pub(super) fn position(bytes: &[u8], from: usize, found: impl Fn(u8) -> bool) -> Option<usize> {
    bytes[from..].iter().position(|&byte| found(byte)).map(|offset| from + offset)
}

#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}
