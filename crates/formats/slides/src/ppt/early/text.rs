//! The text of one shape: bytes in the code pages of their fonts, with separate runs for each kind of formatting.

use std::borrow::Cow;

use sieva_charset::{Charset, SymbolFont};
use sieva_core::{Marks, Result, Role, Sink};
use sieva_flow::{Emphasis, bullet_character};

use crate::ppt::style::LEVELS;

#[derive(Clone, Copy, Default)]
pub(super) enum Font {
    /// One in the presentation's code page.
    #[default]
    Plain,
    Of(Charset),
    /// A font of symbols, which we may know.
    Symbols(Option<SymbolFont>),
}

impl Font {
    /// From the name and the `lfCharSet` of a `LOGFONT`.
    pub(super) fn new(name: &[u8], font_charset: u8) -> Self {
        const ANSI: u8 = 0;
        const SYMBOL: u8 = 2;
        let symbols = match name.split(|&byte| byte == 0).next().unwrap_or_default() {
            // The usual font of bullets in these versions, which has the codes of the font that it imitates.
            b"Monotype Sorts" => Some(SymbolFont::ZapfDingbats),
            name => SymbolFont::named(name),
        };
        match font_charset {
            _ if symbols.is_some() => Self::Symbols(symbols),
            SYMBOL => Self::Symbols(None),
            // Before Windows 95, a font of any script called itself ANSI.
            ANSI => Self::Plain,
            _ => Charset::from_font_charset(font_charset).map_or(Self::Plain, Self::Of),
        }
    }

    fn decode(self, bytes: &[u8], usual: Charset) -> Cow<'_, str> {
        match self {
            Self::Of(charset) => charset.decode(bytes),
            Self::Symbols(Some(font)) => {
                let shown = |&code: &u8| match font.char(code.into()) {
                    Some(shown) if code >= b' ' && shown != char::REPLACEMENT_CHARACTER => shown,
                    _ => code.into(),
                };
                bytes.iter().map(shown).collect()
            }
            Self::Plain | Self::Symbols(None) => usual.decode(bytes),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Characters {
    font: Font,
    marks: Marks,
}

impl Characters {
    /// `shift` is how far they stand above the line, in hundredths of their height.
    pub(super) fn new(font: Font, style: u16, shift: i32) -> Self {
        const BOLD: u16 = 1;
        const ITALIC: u16 = 2;
        let mut emphasis = Emphasis::default();
        emphasis.set(Marks::STRONG, style & BOLD != 0);
        emphasis.set(Marks::EMPHASIS, style & ITALIC != 0);
        // Text that is moved by less than a tenth of its height is only being lined up.
        emphasis.shift(shift / 10);
        Self { font, marks: emphasis.marks }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Paragraph {
    pub(super) level: u8,
    /// The code of its bullet, and its font unless that is the text's.
    pub(super) bullet: Option<(u16, Option<Font>)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Field {
    #[default]
    None,
    SlideNumber,
    /// The date of the day, or a header or footer, which is stored elsewhere.
    Other,
}

/// Values, each with the offset at which it ends.
#[derive(Default)]
pub(super) struct Runs<T>(Vec<(usize, T)>);

impl<T: Copy + Default> Runs<T> {
    pub(super) fn push(&mut self, count: u32, value: T) {
        self.0.push((self.end().saturating_add(count as usize), value));
    }

    fn end(&self) -> usize {
        self.0.last().map_or(0, |run| run.0)
    }

    fn at(&self, offset: usize) -> (usize, T) {
        self.0.get(self.0.partition_point(|run| run.0 <= offset)).copied().unwrap_or((usize::MAX, T::default()))
    }
}

pub(super) struct Text {
    pub(super) bytes: Vec<u8>,
    charset: Charset,
    pub(super) characters: Runs<Characters>,
    pub(super) paragraphs: Runs<Paragraph>,
    pub(super) fields: Runs<Field>,
}

impl Text {
    pub(super) fn new(bytes: Vec<u8>, charset: Charset) -> Self {
        Self { bytes, charset, characters: Runs::default(), paragraphs: Runs::default(), fields: Runs::default() }
    }

    /// Writes the text in `role`, or with its own list items if there is none. `number` is that of its slide.
    pub(super) fn write(&self, role: Option<Role>, number: Option<u32>, sink: &mut Sink<'_>) -> Result<()> {
        sink.paragraph();
        sink.set_role(role.unwrap_or(Role::Body));
        // Runs that do not count bytes could cut a character of two bytes in half.
        let counted = self.characters.end();
        if (1..self.bytes.len()).contains(&counted) {
            let text = self.characters.at(0).1.font.decode(&self.bytes, self.charset);
            return crate::ppt::text::write_paragraphs(&text, sink);
        }

        let (mut at, mut is_started) = (0, false);
        while at < self.bytes.len() {
            // A carriage return ends a paragraph, and a vertical tab a line. Neither is ever a character's second byte.
            if let end @ (b'\r' | 0x0B) = self.bytes[at] {
                if end == b'\r' {
                    sink.paragraph();
                    is_started = false;
                } else {
                    sink.line();
                }
                at += 1;
                continue;
            }
            let (run_end, run) = self.characters.at(at);
            let (field_end, field) = self.fields.at(at);
            let piece = &self.bytes[at..self.bytes.len().min(run_end).min(field_end)];
            let piece = &piece[..memchr::memchr2(b'\r', 0x0B, piece).unwrap_or(piece.len())];
            let text = match (field, number) {
                (Field::None, _) => run.font.decode(piece, self.charset),
                (Field::SlideNumber, Some(number)) => number.to_string().into(),
                _ => Cow::default(),
            };
            if !is_started && !text.is_empty() {
                self.start(self.paragraphs.at(at).1, run.font, role, sink)?;
                is_started = true;
            }
            // A title is set off by being one.
            sink.set_marks(if role == Some(Role::Heading(1)) { run.marks - Marks::STRONG } else { run.marks });
            // On the Macintosh, the key that deletes forwards leaves its own code, which is not drawn.
            text.split('\x7F').try_for_each(|part| sink.text(part))?;
            at += piece.len();
        }
        sink.set_marks(Marks::empty());
        sink.paragraph();
        Ok(())
    }

    /// Starts a paragraph whose first character is in `font`.
    fn start(&self, paragraph: Paragraph, font: Font, role: Option<Role>, sink: &mut Sink<'_>) -> Result<()> {
        let Some((code, own_font)) = paragraph.bullet else {
            sink.set_role(role.unwrap_or(Role::Body));
            return Ok(());
        };
        sink.set_role(role.unwrap_or(Role::ListItem(paragraph.level.min(LEVELS as u8 - 1) + 1)));
        let bullet = match own_font.unwrap_or(font) {
            Font::Symbols(None) => '•',
            Font::Symbols(font) => bullet_character(char::from(code as u8), font),
            font => {
                let bytes = code.to_be_bytes();
                let text = font.decode(bytes.strip_prefix(&[0]).unwrap_or(&bytes), self.charset);
                bullet_character(text.chars().next().unwrap_or_default(), None)
            }
        };
        sink.label(bullet.encode_utf8(&mut [0; 4]))
    }
}
