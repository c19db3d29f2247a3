//! RTF's syntax: groups, control words, and text in its several escapes.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};
use sieva_charset::Charset;
use sieva_core::{Context, Error, Result, Source, Spool};

const WINDOW: usize = 256 << 10;
/// Enough for the longest control word and its parameter.
const LOOKAHEAD: usize = 64;
const MAX_WORD: usize = 32;
/// Text is handed over in pieces of about this size.
const PIECE: usize = 32 << 10;
const MAX_VALUE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Open,
    Close,
    /// A control word or symbol, whose name is [`Lexer::word`], with its parameter.
    Word(Option<i32>),
    /// Text, which is in [`Lexer::text`].
    Text,
    End,
}

/// How text is decoded. It is part of a group's state.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub(super) charset: Charset,
    /// Whether bytes are the codes of a symbol font, which stay as they are.
    pub(super) is_symbolic: bool,
    /// How many characters after each `\u` stand in for it.
    pub(super) fallback_length: u8,
}

pub(super) struct Lexer<'a> {
    source: Source<'a>,
    context: &'a Context<'a>,
    window: Cow<'a, [u8]>,
    /// Where in the source the window starts, and where in the window the next token does.
    start: u64,
    at: usize,
    word: (usize, usize),
    /// Bytes that wait to be decoded.
    bytes: Vec<u8>,
    high_surrogate: Option<u16>,
    pub(super) text: String,
    pub(super) encoding: Encoding,
    /// Whether [`group_text`](Self::group_text) has left out the end of a value.
    pub(super) has_cut_value: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: Source<'a>, context: &'a Context<'a>) -> Self {
        let encoding = Encoding { charset: Charset::WINDOWS_1252, is_symbolic: false, fallback_length: 1 };
        Self {
            source,
            context,
            window: Default::default(),
            start: 0,
            at: 0,
            word: Default::default(),
            bytes: Default::default(),
            high_surrogate: None,
            text: Default::default(),
            encoding,
            has_cut_value: false,
        }
    }

    pub(super) fn word(&self) -> &[u8] {
        &self.window[self.word.0..self.word.1]
    }

    /// The name of `token` if it is the word just read, and otherwise nothing.
    pub(super) fn word_of(&self, token: Token) -> &[u8] {
        if matches!(token, Token::Word(_)) { self.word() } else { b"" }
    }

    /// The unread part of the window, which holds a whole control word unless the source ends first.
    #[inline]
    fn rest(&mut self) -> Result<&[u8]> {
        if self.at + LOOKAHEAD > self.window.len() {
            self.slide()?;
        }
        Ok(&self.window[self.at..])
    }

    #[cold]
    fn slide(&mut self) -> Result<()> {
        if self.start + (self.window.len() as u64) < self.source.len() {
            self.context.tick();
            self.start += self.at as u64;
            self.window = self.source.bytes(self.start, WINDOW)?;
            self.at = 0;
        }
        self.at = self.at.min(self.window.len());
        Ok(())
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Token> {
        loop {
            let token = match self.rest()? {
                [] => return Ok(Token::End),
                [b'{', ..] => Token::Open,
                [b'}', ..] => Token::Close,
                [b'\r' | b'\n' | 0, ..] => {
                    self.at += 1;
                    continue;
                }
                rest if starts_word(rest) => return Ok(Token::Word(self.control_word())),
                _ => return self.read_text().map(|()| Token::Text),
            };
            self.at += 1;
            return Ok(token);
        }
    }

    /// Consumes the control word or symbol at the current backslash.
    #[inline]
    fn control_word(&mut self) -> Option<i32> {
        let (bytes, start) = (&*self.window, self.at + 1);
        let letters = bytes[start..].iter().take(MAX_WORD).take_while(|byte| byte.is_ascii_alphabetic()).count();
        let mut at = bytes.len().min(start + letters.max(1));
        self.word = (start, at);
        let mut parameter = None;
        if letters > 0 {
            let negative = matches!(bytes[at..], [b'-', b'0'..=b'9', ..]);
            at += usize::from(negative);
            for digit in bytes[at..].iter().take(20).take_while(|byte| byte.is_ascii_digit()) {
                parameter = Some(parameter.unwrap_or(0i32).wrapping_mul(10).wrapping_add((digit - b'0').into()));
                at += 1;
            }
            parameter = parameter.map(|value| if negative { value.wrapping_neg() } else { value });
            at += usize::from(bytes.get(at) == Some(&b' '));
        }
        self.at = at;
        parameter
    }

    fn read_text(&mut self) -> Result<()> {
        self.text.clear();
        loop {
            // A piece ends after a byte that cannot be the first of a pair.
            let size = self.bytes.len() + self.text.len();
            if size > 8 * PIECE || (size > PIECE && self.bytes.last().is_none_or(u8::is_ascii)) {
                break;
            }
            self.rest()?;
            let rest = &self.window[self.at..];
            self.at += match *rest {
                [] | [b'{' | b'}', ..] => break,
                _ if starts_word(rest) => break,
                [b'\r' | b'\n', ..] => 1,
                [b'\\', b'\'', ref digits @ ..] => {
                    let (count, value) = hex_pair(digits);
                    self.bytes.extend((count > 0).then_some(value));
                    2 + count
                }
                [b'\\', b'u', ..] => {
                    self.unicode_escape()?;
                    0
                }
                [b'\\', escaped, ..] => {
                    self.bytes.push(escaped);
                    2
                }
                _ => {
                    let plain = &rest[..memchr3(b'\\', b'{', b'}', rest).unwrap_or(rest.len())];
                    let plain = &plain[..plain.len().min(PIECE)];
                    let plain = &plain[..memchr2(b'\r', b'\n', plain).unwrap_or(plain.len())];
                    self.bytes.extend_from_slice(plain);
                    plain.len()
                }
            };
        }
        self.decode_bytes();
        Ok(())
    }

    fn decode_bytes(&mut self) {
        match str::from_utf8(&self.bytes) {
            Ok(text) if text.is_ascii() => self.text.push_str(text),
            _ if self.encoding.is_symbolic => self.text.extend(self.bytes.iter().copied().map(char::from)),
            _ => self.encoding.charset.decode_into(&self.bytes, &mut self.text),
        }
        self.bytes.clear();
    }

    fn unicode_escape(&mut self) -> Result<()> {
        self.decode_bytes();
        let code = self.control_word().unwrap_or(0);
        match (code as u16, self.high_surrogate.take()) {
            _ if code > 0xFFFF => self.text.extend(char::from_u32(code as u32)),
            (high @ 0xD800..0xDC00, _) => self.high_surrogate = Some(high),
            (low @ 0xDC00..0xE000, Some(high)) => self.text.extend(char::decode_utf16([high, low]).flatten()),
            (unit, _) => self.text.push(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER)),
        }
        let mut left = self.encoding.fallback_length;
        while left > 0 {
            self.at += match self.rest()? {
                [b'\r' | b'\n', ..] => {
                    self.at += 1;
                    continue;
                }
                [b'\\', b'\'', digits @ ..] => 2 + hex_pair(digits).0,
                [b'\\', b'\\' | b'{' | b'}' | b'~' | b'-' | b'_', ..] => 2,
                // Writers that leave the stand-in out are commoner than those that use a control word for it.
                [] | [b'\\' | b'{' | b'}', ..] => break,
                _ => 1,
            };
            left -= 1;
        }
        Ok(())
    }

    /// All that follows the last token.
    pub(super) fn unread(&self) -> Source<'a> {
        self.source.skip(self.start + self.at as u64)
    }

    /// Whether the data of a picture comes next, or the end of its group.
    pub(super) fn is_at_data(&mut self) -> Result<bool> {
        while let [b' ' | b'\r' | b'\n', ..] = self.rest()? {
            self.at += 1;
        }
        let rest = self.rest()?;
        Ok(!rest.starts_with(b"{") && (!starts_word(rest) || rest.starts_with(b"\\bin")))
    }

    /// Whether what is unread starts like more of a document, and not like padding or a mail's signature.
    pub(super) fn has_more_paragraphs(&mut self) -> Result<bool> {
        let next = self.unread().bytes(0, 4096)?;
        Ok(memchr::memmem::find(&next, b"\\par").is_some() && !next.contains(&0))
    }

    /// Passes over the `\bin` data of this length, and gives it.
    pub(super) fn binary(&mut self, length: Option<i32>) -> Source<'a> {
        let data = self.source.range(self.start + self.at as u64, length.unwrap_or(0).max(0) as u64);
        self.at += data.len() as usize;
        data
    }

    /// Passes over the rest of the open group, with its end.
    pub(super) fn skip_group(&mut self) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.rest()? {
                [] => return Err(cut_short()),
                [b'{', ..] => depth += 1,
                [b'}', ..] => depth -= 1,
                [b'\\', b'b', b'i', b'n', b'0'..=b'9', ..] => {
                    let length = self.control_word();
                    self.binary(length);
                    continue;
                }
                [b'\\', b'\\' | b'{' | b'}', ..] => self.at += 1,
                [_, rest @ ..] => {
                    let brace = memchr2(b'{', b'}', rest).unwrap_or(rest.len());
                    self.at += next_doubt(&rest[..brace]);
                }
            }
            self.at += 1;
        }
        Ok(())
    }

    /// The text in the rest of the open group, whose end is consumed. Ignorable groups in it are passed over.
    pub(super) fn group_text(&mut self) -> Result<String> {
        let (mut text, mut depth, encoding) = (String::new(), 1usize, self.encoding);
        while depth > 0 {
            match self.next_in_group()? {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::Text if text.len() < MAX_VALUE => text.push_str(&self.text),
                Token::Text => self.has_cut_value = true,
                Token::Word(parameter) => match self.word() {
                    b"*" if depth > 1 => depth -= self.skip_group().map(|()| 1)?,
                    b"uc" => self.encoding.fallback_length = parameter.unwrap_or(1) as u8,
                    word => text.extend(special_character(word).filter(|_| text.len() < MAX_VALUE)),
                },
                _ => {}
            }
        }
        self.encoding = encoding;
        Ok(text)
    }

    /// The next token within a group, where the end of the source is an error.
    #[inline]
    pub(super) fn next_in_group(&mut self) -> Result<Token> {
        match self.next()? {
            Token::End => Err(cut_short()),
            token => Ok(token),
        }
    }

    /// Decodes the hexadecimal or binary data in the rest of the open group, whose end is consumed.
    pub(super) fn group_data(&mut self, output: &mut Spool<'_>) -> Result<()> {
        let mut high = None;
        loop {
            match self.next_in_group()? {
                Token::Open => self.skip_group()?,
                Token::Word(length) if self.word() == b"bin" => output.fill(self.binary(length).reader())?,
                Token::Text => {
                    let digits = self.text.bytes().filter_map(|digit| char::from(digit).to_digit(16));
                    let bytes = digits.filter_map(|digit| match high.take() {
                        Some(high) => Some((high << 4 | digit) as u8),
                        None => high.replace(digit).and(None),
                    });
                    output.push(&bytes.collect::<Vec<u8>>())?;
                }
                Token::Close => return Ok(()),
                _ => {}
            }
        }
    }
}

pub(super) fn cut_short() -> Error {
    Error::damaged("the document is cut short")
}

/// Whether `bytes` start with a control word or symbol that is not an escape for text.
#[inline]
fn starts_word(bytes: &[u8]) -> bool {
    match bytes {
        [b'\\', b'\'' | b'\\' | b'{' | b'}', ..] | [b'\\', b'u', b'0'..=b'9' | b'-', ..] => false,
        [first, ..] => *first == b'\\',
        [] => false,
    }
}

/// How far a stretch without braces can be passed over: to a backslash that may start `\bin` or escape a brace.
fn next_doubt(stretch: &[u8]) -> usize {
    let mut at = 0;
    while let Some(found) = memchr(b'\\', &stretch[at..]) {
        at += found;
        if matches!(stretch[at + 1..], [] | [b'\\', ..] | [b'b'] | [b'b', b'i', ..]) {
            return at;
        }
        at += 1;
    }
    stretch.len()
}

/// How many of up to two hexadecimal digits there are, and their value.
fn hex_pair(digits: &[u8]) -> (usize, u8) {
    let digits = digits.iter().take(2).map_while(|&digit| char::from(digit).to_digit(16));
    digits.fold((0, 0), |(count, value), digit| (count + 1, value << 4 | digit as u8))
}

/// The character that a control word stands for.
pub(super) fn special_character(word: &[u8]) -> Option<char> {
    Some(match word {
        b"tab" => '\t',
        b"~" => '\u{A0}',
        b"_" => '\u{2011}',
        b"emdash" => '—',
        b"endash" => '–',
        b"emspace" => '\u{2003}',
        b"enspace" => '\u{2002}',
        b"qmspace" => '\u{2005}',
        b"bullet" => '•',
        b"lquote" => '‘',
        b"rquote" => '’',
        b"ldblquote" => '“',
        b"rdblquote" => '”',
        b"zwj" => '\u{200D}',
        b"zwnj" => '\u{200C}',
        _ => return None,
    })
}
