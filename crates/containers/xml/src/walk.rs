//! Moving through a document by its structure.

use sieva_core::{Error, Result};

use crate::reader::{Mode, Token};
use crate::simd::{Block, WIDTH};
use crate::{Element, Event, Ns, Reader};

/// The most that [`Reader::element_text`] gathers.
const MAX_GATHERED: usize = 16 << 20;

impl Reader<'_> {
    /// Moves to the root element.
    pub fn root(&mut self) -> Result<Element<'_>> {
        self.descendant(0)?.ok_or_else(|| Error::damaged("the XML has no root element"))
    }

    /// The next child of the open element at depth `parent`, or `None` once that has ended. Text, and whatever is left
    /// of the previous child, is passed over.
    #[inline]
    pub fn child(&mut self, parent: usize) -> Result<Option<Element<'_>>> {
        if self.depth() == parent && self.close_empty() {
            return Ok(None);
        }
        Ok(self.seek(parent, parent + 1)?.then(|| self.element()))
    }

    /// The next element at any depth inside the open element at depth `ancestor`, or `None` once that has ended. With
    /// 0, every element of the document.
    #[inline]
    pub fn descendant(&mut self, ancestor: usize) -> Result<Option<Element<'_>>> {
        Ok(self.seek(ancestor, usize::MAX)?.then(|| self.element()))
    }

    /// The next [descendant](Self::descendant) with this namespace and local name.
    pub fn find(&mut self, ancestor: usize, ns: Ns, name: &[u8]) -> Result<Option<Element<'_>>> {
        while self.seek(ancestor, usize::MAX)? {
            if self.element().is(ns, name) {
                return Ok(Some(self.element()));
            }
        }
        Ok(None)
    }

    /// Passes over the rest of the innermost open element, with its end.
    #[inline]
    pub fn skip_element(&mut self) -> Result<()> {
        self.leave(self.depth())
    }

    /// Passes over the rest of the open element at `depth`, with its end.
    #[inline]
    pub fn leave(&mut self, depth: usize) -> Result<()> {
        self.seek(depth, 0).map(drop)
    }

    /// Moves to the next start no deeper than `deepest`, unless the element at `within` ends first.
    fn seek(&mut self, within: usize, deepest: usize) -> Result<bool> {
        while self.depth() >= within {
            if self.depth() >= deepest {
                self.hurry();
            }
            match self.advance()? {
                Token::Start if self.depth() <= deepest => return Ok(true),
                Token::Eof => break,
                _ => {}
            }
        }
        Ok(false)
    }

    /// All the text in the rest of the innermost open element, whose end is consumed. For values: it fails past
    /// 16 MiB, where [`for_each_text`](Self::for_each_text) does not.
    #[inline]
    pub fn element_text(&mut self) -> Result<&str> {
        match self.whole_text() {
            Some((start, end)) => Ok(self.window.text(start, end)),
            None => self.gather_text(),
        }
    }

    /// If the rest of the innermost element is just `<x>text</x>`, for a name of one `letter` and plain text that is
    /// all in the window, consumes that and the element's end. Otherwise nothing moves. For the cells of a sheet.
    #[inline(always)]
    pub fn only_child_text(&mut self, letter: u8) -> Option<&str> {
        let (bytes, before) = (self.window.padded(), self.window.position);
        if self.mode != Mode::Content || bytes[before..before + 3] != [b'<', letter, b'>'] {
            return None;
        }
        let (start, block) = (before + 3, Block::at(bytes, before + 3));
        let next = Block::at(bytes, start + WIDTH);
        let stops = block.equal(b'<') | block.equal(b'&') | (next.equal(b'<') | next.equal(b'&')) << WIDTH;
        let end = start + stops.trailing_zeros() as usize;
        if end == start || bytes[end..end + 6] != [b'<', b'/', letter, b'>', b'<', b'/'] {
            return None;
        }
        self.end_tag(end + 6)?;
        Some(self.window.text(start, end))
    }

    /// Consumes plain text and the end tag after it, if both are in the window.
    #[inline(always)]
    fn whole_text(&mut self) -> Option<(usize, usize)> {
        let start = self.window.position;
        if self.mode != Mode::Content || matches!(self.window.padded()[start], b'<' | b'&') {
            return None;
        }
        self.text(start)?;
        let end = self.window.position;
        if self.window.padded()[end..end + 2] == *b"</" && self.end_tag(end + 2).is_some() {
            return Some((start, end));
        }
        self.window.position = start;
        None
    }

    #[inline(never)]
    fn gather_text(&mut self) -> Result<&str> {
        let mut gathered = std::mem::take(&mut self.gathered);
        gathered.clear();
        self.text_pieces(&mut |piece| {
            if gathered.len() + piece.len() > MAX_GATHERED {
                return Err(Error::unsupported(format!("an XML value is longer than {} MiB", MAX_GATHERED >> 20)));
            }
            gathered.push_str(piece);
            Ok(())
        })?;
        self.gathered = gathered;
        Ok(&self.gathered)
    }

    /// Gives each piece of text in the rest of the innermost open element, whose end is consumed.
    #[inline]
    pub fn for_each_text(&mut self, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
        match self.whole_text() {
            Some((start, end)) => take(self.window.text(start, end)),
            None => self.text_pieces(&mut take),
        }
    }

    fn text_pieces(&mut self, take: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        let depth = self.depth();
        while self.depth() >= depth {
            match self.next()? {
                Event::Text(piece) => take(piece)?,
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(())
    }
}

/// The name of a document's root element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// The URI of its namespace, or an empty string.
    pub namespace: String,
    /// Its local name.
    pub name: String,
}

/// The root element of the document that starts with `head`, in any encoding. `None` if text comes before it. The
/// tag itself may be cut off.
pub fn root_of(head: &[u8]) -> Option<Root> {
    let first = head.iter().find(|byte| !matches!(byte, 0..=b' ' | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF));
    if first != Some(&b'<') {
        return None;
    }
    // Whichever quote is open, this closes it and then the tag.
    let mut xml = Reader::new(std::io::Read::chain(head, &b"\"'>"[..]), &[]).with_window(1024);
    loop {
        match xml.next().ok()? {
            Event::Start(root) => {
                let name = String::from_utf8_lossy(root.name).into_owned();
                return Some(Root { namespace: root.namespace_uri().into(), name });
            }
            Event::Text(text) if text.trim().is_empty() => {}
            _ => return None,
        }
    }
}
