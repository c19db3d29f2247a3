//! Finds the tags and the text of HTML, as section 13.2.5 of the HTML standard does, in input that arrives in pieces.
//!
//! A general tokenizer decodes and reports every attribute, and most of a page is attributes that hold no text. This one
//! only looks for where each tag ends. On saved web pages, the whole filter takes about a sixth of the time that html5gum
//! takes to tokenize, half of which goes to checking characters for errors: see `examples/html_tokenizers.rs`.

use memchr::{memchr2, memmem};
use sieva_core::Result;

use super::elements::Name;
use super::tag::{Tag, is_space, open_value, position};
use crate::spacing;

/// An unfinished tag longer than this hands over the value that makes it so long, such as a picture's data.
const LONGEST_TAG: usize = 1 << 20;
/// `&CounterClockwiseContourIntegral;`
const LONGEST_REFERENCE: usize = 33;

/// Stands in a value for the start that was [handed over](Handler::long_value).
pub(super) const HANDED_OVER: char = '\u{FFFF}';

/// Takes tokens.
pub(super) trait Handler {
    /// Characters, with references resolved.
    fn text(&mut self, text: &str) -> Result<()>;
    /// Whether white space counts as written. If not, characters come as `words` and `space` where they can.
    fn keeps_spaces(&self) -> bool;
    /// Characters whose only white space is single spaces between words.
    fn words(&mut self, text: &str) -> Result<()>;
    /// White space.
    fn space(&mut self, text: &str);
    /// A start tag. The answer says how what follows is to be read.
    fn start(&mut self, tag: &Tag<'_>) -> Result<Mode>;
    /// An end tag.
    fn end(&mut self, name: Name) -> Result<()>;
    /// A piece of a script, a style sheet, a comment or a declaration.
    fn unshown(&mut self, _text: &str) -> Result<()> {
        Ok(())
    }
    /// A piece of a value that is too long to hold, from the tag that comes next.
    fn long_value(&mut self, _text: &str, _is_first: bool) -> Result<()> {
        Ok(())
    }
}

/// How characters are read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Markup,
    /// Everything up to the end tag of this name is not shown.
    Skip(&'static str),
    /// Everything up to the end tag of this name is text, with or without character references.
    Literal { name: &'static str, references: bool },
    /// In a script, after `<!--`, and there after `<script`, where the end tag does not count.
    ScriptComment { nested: bool },
    /// Everything up to the closing mark is not shown, or is text.
    Until { mark: &'static str, is_text: bool },
}

#[derive(Default)]
pub(super) struct Tokenizer {
    mode: Mode,
    /// The end of the last piece, where a token had begun.
    carry: String,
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
            let value = carry.floor_char_boundary(open_value(&carry).clamp(2, LONGEST_TAG / 2));
            let start = value + usize::from(carry[value..].starts_with(['"', '\'']));
            let continued = carry[start..].strip_prefix(HANDED_OVER);
            handler.long_value(continued.unwrap_or(&carry[start..]), continued.is_none())?;
            carry.truncate(start);
            carry.push(HANDED_OVER);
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
                    } else {
                        handler.unshown(&rest[..end])?;
                        handler.unshown(if found.is_some() { "\n" } else { "" })?;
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
        while matches!(self.mode, Mode::Markup) && at < bytes.len() {
            let rest = &input[at..];
            let used = match bytes[at] {
                b'<' => self.angle_bracket(rest, last, handler)?,
                b'&' => reference(rest, last, handler)?,
                _ => Some(characters(rest, handler)?),
            };
            let Some(used) = used else { break };
            at += used;
        }
        Ok(at)
    }

    #[inline(always)]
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

    #[inline(always)]
    fn tag(&mut self, source: &str, handler: &mut impl Handler) -> Result<Option<usize>> {
        let is_end = source.as_bytes()[1] == b'/';
        let Some((tag, end)) = Tag::read(source, 1 + usize::from(is_end)) else { return Ok(None) };
        if is_end {
            handler.end(tag.name)?;
        } else {
            match handler.start(&tag)? {
                Mode::Markup => {}
                other => self.mode = other,
            }
        }
        Ok(Some(end))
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
        } else {
            handler.unshown(&input[..end + found.map_or(0, |(_, (_, length))| length)])?;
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

/// Reads some of the characters before the next tag or reference, and says how many bytes they took.
#[inline(always)]
fn characters(rest: &str, handler: &mut impl Handler) -> Result<usize> {
    let bytes = rest.as_bytes();
    let length;
    if handler.keeps_spaces() {
        length = memchr2(b'<', b'&', bytes).unwrap_or(bytes.len());
        handler.text(&rest[..length])?;
    } else if is_space(bytes[0]) {
        length = spacing::spaces(bytes);
        handler.space(&rest[..length]);
    } else {
        length = spacing::words(bytes, [b'<', b'&']);
        handler.words(&rest[..length])?;
    }
    Ok(length)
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
        "&amp;" => handler.words("&")?,
        "&nbsp;" | "&#160;" => handler.words("\u{A0}")?,
        "&quot;" => handler.words("\"")?,
        "&lt;" => handler.words("<")?,
        "&gt;" => handler.words(">")?,
        other => handler.text(&htmlize::unescape(other))?,
    }
    Ok(Some(length))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::html::elements::Kind;

    /// Writes tokens in one canonical form.
    #[derive(Default)]
    struct Transcript(String);

    impl Handler for Transcript {
        fn text(&mut self, text: &str) -> Result<()> {
            self.0.push_str(text);
            Ok(())
        }

        fn keeps_spaces(&self) -> bool {
            false
        }

        fn words(&mut self, text: &str) -> Result<()> {
            assert_eq!(text, text.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
            self.text(text)
        }

        fn space(&mut self, text: &str) {
            assert_eq!(text.trim_ascii(), "");
            self.0.push_str(text);
        }

        fn start(&mut self, tag: &Tag<'_>) -> Result<Mode> {
            let x = tag.attribute("x").unwrap_or_default();
            self.0.push_str(&format!("[{:?} {x:?} {}]", tag.name, tag.is_self_closing()));
            Ok(match tag.name.kind() {
                Kind::Script => Mode::Skip("script"),
                Kind::Title => Mode::Literal { name: "title", references: true },
                _ => Mode::Markup,
            })
        }

        fn end(&mut self, name: Name) -> Result<()> {
            self.0.push_str(&format!("[/{name:?}]"));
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
                    transcript.push_str(&format!("[{:?} {x:?} {}]", Name::of(&tag.name), tag.self_closing));
                }
                html5gum::Token::EndTag(tag) => {
                    in_script = false;
                    transcript.push_str(&format!("[/{:?}]", Name::of(&tag.name)));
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
                "&eacute", "&#x41;", "&no", "<script>", "</script>", "<title>", "</TITLE >", "<?y", "/", "\n", " x=\"",
                " x='", "\nx=\"y\"", " a-name-that-fills-two-blocks-abc", " a-name-past-one-block=\"",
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
