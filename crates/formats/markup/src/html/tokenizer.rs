//! Finds the tags and the text of HTML, as section 13.2.5 of the HTML standard does, in input that arrives in pieces.
//!
//! A general tokenizer decodes and reports every attribute, and most of a page is attributes that hold no text. This one
//! only notes where they lie. `examples/html_tokenizers.rs` measures the difference.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memmem};
use sieva_core::Result;

/// An unfinished tag longer than this loses the middle of the value that makes it so long, such as a picture's data.
const LONGEST_TAG: usize = 1 << 20;
/// `&CounterClockwiseContourIntegral;`
const LONGEST_REFERENCE: usize = 33;

/// Takes tokens.
pub(super) trait Handler {
    /// Characters, with references resolved.
    fn text(&mut self, text: &str) -> Result<()>;
    /// A start tag. The answer says how what follows is to be read.
    fn start(&mut self, tag: &Tag<'_>) -> Result<Mode>;
    /// An end tag, its name in any letter case.
    fn end(&mut self, name: &str) -> Result<()>;
}

/// How characters are read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Markup,
    /// Everything up to the end tag of this name is dropped.
    Skip(&'static str),
    /// Everything up to the end tag of this name is text, with or without character references.
    Literal { name: &'static str, references: bool },
    /// In a script, after `<!--`, and there after `<script`, where the end tag does not count.
    ScriptComment { nested: bool },
    /// Everything up to the closing mark is dropped, or is text.
    Until { mark: &'static str, is_text: bool },
}

pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub self_closing: bool,
    source: &'a str,
    attributes: &'a [(Range<usize>, Range<usize>)],
}

impl<'a> Tag<'a> {
    /// Names, and values with their references unresolved.
    pub(super) fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.attributes.iter().map(|(name, value)| (&self.source[name.clone()], &self.source[value.clone()]))
    }

    pub(super) fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let (_, value) = self.attributes().find(|(found, _)| found.eq_ignore_ascii_case(name))?;
        Some(htmlize::unescape_attribute(value))
    }
}

#[derive(Default)]
pub(super) struct Tokenizer {
    mode: Mode,
    /// The end of the last piece, where a token had begun.
    carry: String,
    attributes: Vec<(Range<usize>, Range<usize>)>,
    /// In an unfinished tag, where its last attribute's value starts, counted from the tag's start.
    open_value: usize,
}

impl Tokenizer {
    pub(super) fn feed(&mut self, piece: &str, handler: &mut impl Handler) -> Result<()> {
        let mut carry = std::mem::take(&mut self.carry);
        if carry.is_empty() {
            carry.push_str(&piece[self.scan(piece, false, handler)?..]);
        } else {
            carry.push_str(piece);
            carry.drain(..self.scan(&carry, false, handler)?);
        }
        if carry.len() > LONGEST_TAG {
            carry.truncate(carry.floor_char_boundary((self.open_value + 1).clamp(2, LONGEST_TAG / 2)));
        }
        self.carry = carry;
        Ok(())
    }

    /// Ends the input, and says whether that was in the middle of a token.
    pub(super) fn finish(mut self, handler: &mut impl Handler) -> Result<bool> {
        let carry = std::mem::take(&mut self.carry);
        let used = self.scan(&carry, true, handler)?;
        Ok(used < carry.len() || !matches!(self.mode, Mode::Markup | Mode::Literal { name: "plaintext", .. }))
    }

    /// Reads whole tokens, and says how many bytes they took.
    fn scan(&mut self, input: &str, last: bool, handler: &mut impl Handler) -> Result<usize> {
        let mut at = 0;
        loop {
            let (rest, mode) = (&input[at..], self.mode);
            let used = match mode {
                Mode::Markup => self.markup(rest, last, handler)?,
                Mode::Until { mark, is_text } => {
                    let found = memmem::find(rest.as_bytes(), mark.as_bytes());
                    let end = found.unwrap_or_else(|| rest.floor_char_boundary(rest.len().saturating_sub(mark.len())));
                    if is_text {
                        handler.text(&rest[..end])?;
                    }
                    found.inspect(|_| self.mode = Mode::Markup).map_or(end, |_| end + mark.len())
                }
                _ => self.raw(rest, last, handler)?,
            };
            at += used;
            if used == 0 && self.mode == mode {
                return Ok(at);
            }
        }
    }

    /// Reads text and tags until the mode changes or a token is unfinished.
    fn markup(&mut self, input: &str, last: bool, handler: &mut impl Handler) -> Result<usize> {
        let (bytes, mut at) = (input.as_bytes(), 0);
        while self.mode == Mode::Markup && at < bytes.len() {
            let rest = &input[at..];
            let used = match bytes[at] {
                b'<' => self.angle_bracket(rest, last, handler)?,
                b'&' => reference(rest, last, handler)?,
                _ => {
                    let length = memchr2(b'<', b'&', rest.as_bytes()).unwrap_or(rest.len());
                    handler.text(&rest[..length])?;
                    Some(length)
                }
            };
            let Some(used) = used else { break };
            at += used;
        }
        Ok(at)
    }

    fn angle_bracket(&mut self, rest: &str, last: bool, handler: &mut impl Handler) -> Result<Option<usize>> {
        let (mode, used) = match &rest.as_bytes()[1..] {
            [b'a'..=b'z' | b'A'..=b'Z', ..] | [b'/', b'a'..=b'z' | b'A'..=b'Z', ..] => return self.tag(rest, handler),
            after if after.len() < "![CDATA[".len() && !last => return Ok(None),
            [b'!', b'-', b'-', b'>', ..] => (Mode::Markup, 5),
            [b'!', b'-', b'-', b'-', b'>', ..] => (Mode::Markup, 6),
            [b'!', b'-', b'-', ..] => (Mode::Until { mark: "-->", is_text: false }, 4),
            after if after.starts_with(b"![CDATA[") => (Mode::Until { mark: "]]>", is_text: true }, 9),
            // The code of a server page, which no reader ever sees.
            [b'%', b'@' | b'=' | b'-' | b'#' | b' ' | b'\r' | b'\n', ..] => {
                (Mode::Until { mark: "%>", is_text: false }, 2)
            }
            [b'!' | b'?' | b'/', ..] => (Mode::Until { mark: ">", is_text: false }, 2),
            _ => return handler.text("<").map(|()| Some(1)),
        };
        self.mode = mode;
        Ok(Some(used))
    }

    #[inline]
    fn tag(&mut self, source: &str, handler: &mut impl Handler) -> Result<Option<usize>> {
        let bytes = source.as_bytes();
        let is_end = bytes[1] == b'/';
        let name_start = 1 + usize::from(is_end);
        self.open_value = 0;
        let Some(name_end) = position(bytes, name_start, |byte| is_space(byte) || byte == b'/' || byte == b'>') else {
            return Ok(None);
        };
        let Some((end, self_closing)) = self.attributes(bytes, name_end) else { return Ok(None) };
        let name = &source[name_start..name_end];
        if is_end {
            handler.end(name)?;
        } else {
            self.mode = handler.start(&Tag { name, self_closing, source, attributes: &self.attributes })?;
        }
        Ok(Some(end))
    }

    /// Notes the attributes from `at`, and gives the end of the tag and whether it closes itself.
    #[inline]
    fn attributes(&mut self, bytes: &[u8], mut at: usize) -> Option<(usize, bool)> {
        self.attributes.clear();
        loop {
            let start = position(bytes, at, |byte| !is_space(byte) && byte != b'/')?;
            if bytes[start] == b'>' {
                return Some((start + 1, start > at && bytes[start - 1] == b'/'));
            }
            let name_end = position(bytes, start + 1, |byte| is_space(byte) || matches!(byte, b'/' | b'>' | b'='))?;
            at = position(bytes, name_end, |byte| !is_space(byte))?;
            let mut value = at..at;
            if bytes[at] == b'=' {
                let first = position(bytes, at + 1, |byte| !is_space(byte))?;
                self.open_value = first;
                if matches!(bytes[first], b'"' | b'\'') {
                    value = first + 1..first + 1 + memchr(bytes[first], &bytes[first + 1..])?;
                    at = value.end + 1;
                } else {
                    at = position(bytes, first, |byte| is_space(byte) || byte == b'>')?;
                    value = first..at;
                }
            }
            // No honest tag has more, and each one noted takes memory.
            if self.attributes.len() < 1024 {
                self.attributes.push((start..name_end, value));
            }
        }
    }

    /// Reads the content of a script, a style sheet or a literal element, up to the next thing that changes the mode.
    fn raw(&mut self, input: &str, last: bool, handler: &mut impl Handler) -> Result<usize> {
        let bytes = input.as_bytes();
        // What might be the start of a mark waits for the next piece.
        let safe_end = if last { input.len() } else { input.floor_char_boundary(input.len().saturating_sub(12)) };
        let mut marks = memchr::memchr2_iter(b'<', self.second_mark_byte(), &bytes[..safe_end]);
        let found = marks.find_map(|at| Some((at, self.mode_after(&bytes[at..])?)));
        let mut end = found.map_or(safe_end, |(at, _)| at);
        if let Mode::Literal { references, .. } = self.mode {
            let unfinished = input[..end].rfind('&').filter(|at| end - at < LONGEST_REFERENCE);
            end = unfinished.filter(|_| found.is_none() && !last).unwrap_or(end);
            handler.text(&if references { htmlize::unescape(&input[..end]) } else { input[..end].into() })?;
        }
        let Some((_, (mode, length))) = found else { return Ok(end) };
        self.mode = mode;
        Ok(end + length)
    }

    fn second_mark_byte(&self) -> u8 {
        if matches!(self.mode, Mode::ScriptComment { .. }) { b'-' } else { b'<' }
    }

    /// The mode that the mark at the start of `rest` leads to, and how much of it to pass over.
    fn mode_after(&self, rest: &[u8]) -> Option<(Mode, usize)> {
        let is_tag = |opening: &[u8], name: &str| {
            let after = rest.strip_prefix(opening).and_then(|after| after.split_at_checked(name.len()));
            after.is_some_and(|(found, after)| {
                found.eq_ignore_ascii_case(name.as_bytes())
                    && after.first().is_some_and(|&next| is_space(next) || next == b'/' || next == b'>')
            })
        };
        match self.mode {
            Mode::Skip("script") if rest.starts_with(b"<!--") => Some((Mode::ScriptComment { nested: false }, 2)),
            Mode::Skip(name) | Mode::Literal { name, .. } => is_tag(b"</", name).then_some((Mode::Markup, 0)),
            Mode::ScriptComment { .. } if rest.starts_with(b"-->") => Some((Mode::Skip("script"), 3)),
            Mode::ScriptComment { nested: true } if is_tag(b"</", "script") => {
                Some((Mode::ScriptComment { nested: false }, 8))
            }
            Mode::ScriptComment { nested: false } if is_tag(b"<", "script") => {
                Some((Mode::ScriptComment { nested: true }, 7))
            }
            Mode::ScriptComment { nested: false } if is_tag(b"</", "script") => Some((Mode::Markup, 0)),
            _ => None,
        }
    }
}

/// Reads what starts with `&`.
fn reference(rest: &str, last: bool, handler: &mut impl Handler) -> Result<Option<usize>> {
    let bytes = &rest.as_bytes()[..rest.len().min(LONGEST_REFERENCE)];
    let length = match position(bytes, 1, |byte| !byte.is_ascii_alphanumeric() && byte != b'#') {
        Some(end) => end + usize::from(bytes[end] == b';'),
        None if last || bytes.len() == LONGEST_REFERENCE => bytes.len(),
        None => return Ok(None),
    };
    match &rest[..length] {
        "&amp;" => handler.text("&")?,
        "&nbsp;" | "&#160;" => handler.text("\u{A0}")?,
        "&quot;" => handler.text("\"")?,
        "&lt;" => handler.text("<")?,
        "&gt;" => handler.text(">")?,
        other => handler.text(&htmlize::unescape(other))?,
    }
    Ok(Some(length))
}

#[inline]
fn position(bytes: &[u8], from: usize, found: impl Fn(u8) -> bool) -> Option<usize> {
    bytes[from..].iter().position(|&byte| found(byte)).map(|offset| from + offset)
}

#[inline]
fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Writes tokens in one canonical form.
    #[derive(Default)]
    struct Transcript(String);

    impl Handler for Transcript {
        fn text(&mut self, text: &str) -> Result<()> {
            self.0.push_str(text);
            Ok(())
        }

        fn start(&mut self, tag: &Tag<'_>) -> Result<Mode> {
            let name = tag.name.to_ascii_lowercase();
            self.0.push_str(&format!("[{name} {:?}]", tag.attribute("x").unwrap_or_default()));
            Ok(match name.as_str() {
                "script" => Mode::Skip("script"),
                "title" => Mode::Literal { name: "title", references: true },
                _ => Mode::Markup,
            })
        }

        fn end(&mut self, name: &str) -> Result<()> {
            self.0.push_str(&format!("[/{}]", name.to_ascii_lowercase()));
            Ok(())
        }
    }

    fn by_html5gum(html: &str) -> String {
        let mut emitter = html5gum::DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let (mut transcript, mut in_script) = (String::new(), false);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for token in html5gum::Tokenizer::new_with_emitter(html, emitter).flatten() {
            match token {
                html5gum::Token::StartTag(tag) => {
                    in_script = text(&tag.name) == "script";
                    let x = tag.attributes.get(&b"x"[..]).map(|value| text(value)).unwrap_or_default();
                    transcript.push_str(&format!("[{} {x:?}]", text(&tag.name)));
                }
                html5gum::Token::EndTag(tag) => {
                    in_script = false;
                    transcript.push_str(&format!("[/{}]", text(&tag.name)));
                }
                html5gum::Token::String(string) if !in_script => transcript.push_str(&text(&string)),
                _ => {}
            }
        }
        transcript
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn agrees_with_a_conformant_tokenizer_in_pieces_of_any_size(
            parts in prop::collection::vec(prop::sample::select(vec![
                "<p", "<B", "</p", ">", "/>", " x", "=", "\"", "'", " ", "é", "word", "< ", "<!--", "-->", "<!x", "&amp;",
                "&eacute", "&#x41;", "&no", "<script>", "</script>", "<title>", "</TITLE >", "<?y",
            ]), 0..30),
            size in 1usize..40,
        ) {
            let html = parts.concat() + " \"'>\"'> --> </script> </title> end";
            let (mut tokenizer, mut transcript, mut rest) = (Tokenizer::default(), Transcript::default(), html.as_str());
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.ceil_char_boundary(size));
                tokenizer.feed(piece, &mut transcript).unwrap();
            }
            tokenizer.finish(&mut transcript).unwrap();
            prop_assert_eq!(transcript.0, by_html5gum(&html), "{}", html);
        }
    }
}
