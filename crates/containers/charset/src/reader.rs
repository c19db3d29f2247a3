//! Text of any length and any charset, as a stream of UTF-8.

use std::io::{self, Read};

use sieva_core::{Result, Source};

use crate::Charset;
use crate::charset::Decoder;
use crate::detect::{beyond_ascii, charset_from_start, decode_faulty_utf8, decode_text, legacy_charset};

const WINDOW: usize = 64 << 10;

/// What DOS programs, and Windows when it joins files, put after the end of a text. There it is no part of the text.
pub const END_OF_FILE: &str = "\u{1A}";

/// Gives the text of `source` to `take`, in pieces, without copying it when it is UTF-8 and in memory. Fails after the
/// last piece if a stretch of it was [zeros](crate::ZeroWatch).
pub fn read_text(
    source: Source<'_>,
    declared: Option<Charset>,
    mut take: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let (mut zeros, mut holds_mark) = (crate::ZeroWatch::default(), false);
    for_each_piece(source, declared, |text| {
        zeros.feed(text.as_bytes());
        if !text.is_empty() && std::mem::replace(&mut holds_mark, text.ends_with(END_OF_FILE)) {
            take(END_OF_FILE)?;
        }
        take(text.strip_suffix(END_OF_FILE).unwrap_or(text))
    })?;
    zeros.damage().map_or(Ok(()), Err)
}

fn for_each_piece(
    source: Source<'_>,
    declared: Option<Charset>,
    mut take: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    if let Some(bytes) = source.as_slice() {
        if bytes.len() < WINDOW {
            return take(&decode_text(bytes, declared));
        }
        if let (None, mark) = charset_from_start(bytes, declared)
            && let Ok(text) = simdutf8::compat::from_utf8(&bytes[mark..])
        {
            return take(text);
        }
    }
    let mut reader = Utf8Reader::new(source.reader(), declared);
    while let Some(text) = reader.next_piece()? {
        take(text)?;
    }
    Ok(())
}

/// Reads text in any charset as valid UTF-8, without its byte order mark.
///
/// The choice among the charsets that agree on ASCII is put off until the first byte that is not valid UTF-8, however
/// late that comes. So valid UTF-8 outranks a declaration, which is often stale once a file has been saved again.
pub struct Utf8Reader<R> {
    reader: R,
    declared: Option<Charset>,
    /// Absent while the text passes as UTF-8.
    decoder: Option<Decoder>,
    started: bool,
    ended: bool,
    /// An error waits until the bytes that came before it have been given.
    error: Option<io::Error>,
    valid_beyond_ascii: usize,
    raw: Vec<u8>,
    /// How much of `raw` the current piece covers.
    used: usize,
    /// The current piece, if it had to be decoded; otherwise it is `raw[..used]`.
    decoded: Option<String>,
    /// How much of the current piece [`Read`] has given.
    given: usize,
}

impl<R: Read> Utf8Reader<R> {
    /// Reads from `reader`, whose format or container may have `declared` a charset.
    pub fn new(reader: R, declared: Option<Charset>) -> Self {
        Self {
            reader,
            declared,
            decoder: None,
            started: false,
            ended: false,
            error: None,
            valid_beyond_ascii: 0,
            raw: Vec::new(),
            used: 0,
            decoded: None,
            given: 0,
        }
    }

    /// The next piece of text, or `None` at the end.
    pub fn next_piece(&mut self) -> io::Result<Option<&str>> {
        if !self.advance()? {
            return Ok(None);
        }
        self.given = self.piece().len();
        Ok(self.decoded.as_deref().or_else(|| simdutf8::basic::from_utf8(&self.raw[..self.used]).ok()))
    }

    fn piece(&self) -> &[u8] {
        self.decoded.as_ref().map_or(&self.raw[..self.used], String::as_bytes)
    }

    fn advance(&mut self) -> io::Result<bool> {
        if self.ended {
            return self.error.take().map_or(Ok(false), Err);
        }
        self.raw.drain(..self.used);
        self.given = 0;
        self.fill();
        if !std::mem::replace(&mut self.started, true) {
            let (fixed, mark) = charset_from_start(&self.raw, self.declared);
            self.raw.drain(..mark);
            self.decoder = fixed.map(Decoder::new);
        }
        if self.decoder.is_none() && self.passes_as_utf8() {
            self.decoded = None;
            return Ok(true);
        }
        let text = self.decoded.get_or_insert_default();
        text.clear();
        match &mut self.decoder {
            Some(decoder) => {
                self.used = self.raw.len();
                decoder.decode(&self.raw, text, self.ended);
            }
            None => decode_faulty_utf8(&self.raw[..self.used], text),
        }
        Ok(true)
    }

    fn fill(&mut self) {
        self.raw.reserve(WINDOW);
        match self.reader.by_ref().take(WINDOW as u64).read_to_end(&mut self.raw) {
            Ok(count) => self.ended = count < WINDOW,
            Err(error) => (self.ended, self.error) = (true, Some(error)),
        }
    }

    /// Takes the whole characters of `raw` if they are valid. If not, settles on another charset or on faulty UTF-8.
    fn passes_as_utf8(&mut self) -> bool {
        self.used = self.whole_characters();
        let bytes = &self.raw[..self.used];
        if bytes.is_ascii() {
            return true;
        }
        if simdutf8::basic::from_utf8(bytes).is_ok() {
            if self.valid_beyond_ascii < 16 * WINDOW {
                self.valid_beyond_ascii += beyond_ascii(bytes);
            }
            return true;
        }
        // The first odd byte may be the window's last, so look further before deciding.
        if !self.ended {
            self.fill();
            self.used = self.whole_characters();
        }
        self.decoder = legacy_charset(&self.raw[..self.used], self.declared, self.valid_beyond_ascii).map(Decoder::new);
        false
    }

    /// The length of `raw` without a last character that the window may have cut.
    fn whole_characters(&self) -> usize {
        let last_lead =
            self.raw.iter().rev().take(3).take_while(|byte| !byte.is_ascii()).position(|&byte| byte >= 0xC0);
        self.raw.len() - last_lead.filter(|_| !self.ended).map_or(0, |back| back + 1)
    }
}

impl<R: Read> Read for Utf8Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.given == self.piece().len() {
            if !self.advance()? {
                return Ok(0);
            }
        }
        let count = (&self.piece()[self.given..]).read(buffer)?;
        self.given += count;
        Ok(count)
    }
}
