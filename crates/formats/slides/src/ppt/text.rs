//! The text of one shape, with the runs that give its paragraphs, languages and fields: [MS-PPT] 2.9.

use std::borrow::Cow;

use sieva_charset::{Charset, symbol_font_char};
use sieva_core::{Locale, Result, Role, Sink};
use sieva_drawing::{Bullet, bullet_character};
use sieva_ole::Cursor;

use super::document::Defaults;
use super::record::{Records, kind};
use super::style::{Characters, LEVELS, MasterStyles, Paragraph, read_language, read_numberings};

/// What text takes from its page.
#[derive(Clone, Copy)]
pub(super) struct Inherited<'a> {
    pub(super) defaults: &'a Defaults,
    pub(super) master: &'a MasterStyles,
    /// The number of the slide.
    pub(super) number: Option<u32>,
}

/// The records from one `TextHeaderAtom` to the next.
#[derive(Clone, Default)]
pub(super) struct Text<'a> {
    text_type: u32,
    characters: &'a [u8],
    wide: bool,
    style: &'a [u8],
    languages: &'a [u8],
    /// These are stored apart from the rest.
    pub(super) numberings: &'a [u8],
    /// Where a `*` stands for a field, and whether that is the slide's number.
    fields: Vec<(usize, bool)>,
}

impl<'a> Text<'a> {
    /// The next text in `records`.
    pub(super) fn next(records: &mut Records<'a>) -> Option<Self> {
        let mut text = Self {
            text_type: records.find(|record| record.header.kind == kind::TEXT_HEADER)?.number(0),
            ..Self::default()
        };
        let mut ahead = *records;
        while let Some(record) = ahead.next().filter(|record| record.header.kind != kind::TEXT_HEADER) {
            match record.header.kind {
                kind::TEXT_BYTES => (text.characters, text.wide) = (record.body, false),
                kind::TEXT_CHARS => (text.characters, text.wide) = (record.body, true),
                kind::TEXT_STYLE => text.style = record.body,
                kind::TEXT_LANGUAGES => text.languages = record.body,
                kind::SLIDE_NUMBER_FIELD => text.fields.push((record.number(0) as usize, true)),
                kind::DATE_FIELD..=kind::FOOTER_FIELD | kind::RTF_DATE_FIELD => {
                    text.fields.push((record.number(0) as usize, false))
                }
                _ => {}
            }
            *records = ahead;
        }
        text.fields.sort_unstable();
        Some(text)
    }

    pub(super) fn is_title(&self) -> bool {
        matches!(self.text_type, 0 | 6)
    }

    /// Whether it is of a kind that only placeholders have.
    pub(super) fn fills_placeholder(&self) -> bool {
        !matches!(self.text_type, 3 | 4)
    }

    /// Whether there is nothing but fields.
    pub(super) fn is_empty(&self) -> bool {
        self.len() <= self.fields.len() && !matches!(self.fields[..], [(_, true)])
    }

    fn len(&self) -> usize {
        self.characters.len() >> usize::from(self.wide)
    }

    fn decode(&self, start: usize, end: usize) -> Cow<'a, str> {
        let shift = usize::from(self.wide);
        let charset = if self.wide { Charset::UTF_16LE } else { Charset::WINDOWS_1252 };
        charset.decode(&self.characters[start << shift..end << shift])
    }

    /// All the characters, to tell one text from another.
    pub(super) fn identity(&self) -> Cow<'a, str> {
        self.decode(0, self.len())
    }

    /// Writes the text in `role`, or with its own headings and list items if there is none.
    pub(super) fn write(&self, role: Option<Role>, page: Inherited<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (mut style, mut languages) = (Cursor::new(self.style), Cursor::new(self.languages));
        let mut fields = self.fields.iter().peekable();
        let numberings = read_numberings(Cursor::new(self.numberings));
        let has_symbols = self.wide && self.characters.iter().skip(1).step_by(2).any(|&high| high == 0xF0);
        let is_needed = has_symbols || numberings.iter().any(Option::is_some);
        let mut runs =
            is_needed.then(|| self.character_runs().ok()).flatten().unwrap_or_default().into_iter().peekable();
        let (mut at, mut paragraph_end, mut language_end, mut last_lcid) = (0, 0, 0, None);
        let mut list = List::default();
        sink.paragraph();
        sink.set_locale(page.defaults.locale);
        while at < self.len() {
            while paragraph_end <= at {
                let (count, level, own) =
                    read_paragraph_run(&mut style).unwrap_or((usize::MAX, 0, Paragraph::default()));
                paragraph_end = paragraph_end.saturating_add(count);
                list.set_style(level, own.or(page.master.get(self.text_type, level)), page.defaults);
                sink.set_role(role.unwrap_or(if self.is_title() { Role::Heading(1) } else { list.role() }));
            }
            while language_end <= at {
                let run = languages.u32().and_then(|count| Ok((count as usize, read_language(&mut languages)?)));
                let (count, lcid) = run.unwrap_or((usize::MAX, None));
                language_end = language_end.saturating_add(count);
                if std::mem::replace(&mut last_lcid, lcid) != lcid {
                    sink.set_locale(lcid.map_or(page.defaults.locale, |lcid| Locale::from_lcid(lcid.into())));
                }
            }
            while runs.next_if(|run| run.0 <= at).is_some() {}
            let (run_end, run) = runs.peek().copied().unwrap_or((usize::MAX, Characters::default()));
            let numbering = numberings.get(run.numbering).copied().flatten();
            if let Some(&(position, is_number)) = fields.next_if(|field| field.0 <= at) {
                if let Some(number) = page.number.filter(|_| is_number) {
                    list.write(&number.to_string(), numbering, sink)?;
                }
                at += usize::from(position == at);
                continue;
            }
            let end = fields.peek().map_or(self.len(), |field| field.0.min(self.len()));
            let end = end.min(paragraph_end).min(language_end).min(run_end);
            let mut text = self.decode(at, end);
            if let Some(font) = run.symbol_font.filter(|_| has_symbols).and_then(|font| page.defaults.font_name(font)) {
                let mapped =
                    |code: char| symbol_font_char(&font, code.into()).filter(|_| code >= '\u{F000}').unwrap_or(code);
                text = text.chars().map(mapped).collect();
            }
            list.write(&text, numbering, sink)?;
            at = end;
        }
        sink.paragraph();
        Ok(())
    }

    /// Where each run of characters ends, and its formatting. They follow the runs of paragraphs.
    fn character_runs(&self) -> Result<Vec<(usize, Characters)>> {
        let (mut style, mut end, mut runs) = (Cursor::new(self.style), 0usize, Vec::new());
        while end <= self.len() {
            end = end.saturating_add(read_paragraph_run(&mut style)?.0);
        }
        end = 0;
        while end < self.len() {
            end = end.saturating_add(style.u32()? as usize);
            runs.push((end, Characters::read(&mut style)?));
        }
        Ok(runs)
    }
}

/// A `TextPFRun`: its length, its level and its formatting.
fn read_paragraph_run(style: &mut Cursor<'_>) -> Result<(usize, usize, Paragraph)> {
    Ok((style.u32()? as usize, usize::from(style.u16()?).min(LEVELS - 1), Paragraph::read(style)?))
}

/// Writes the paragraphs of one text, each after its bullet or number.
#[derive(Default)]
struct List {
    level: usize,
    bullet: Option<char>,
    /// Whether the paragraph has given text. An empty one shows no bullet and takes no number.
    started: bool,
    /// For each level, the numbering of the last item and how many items in a row have had it.
    counts: [(Bullet, u32); LEVELS],
}

impl List {
    fn set_style(&mut self, level: usize, style: Paragraph, defaults: &Defaults) {
        self.level = level;
        self.bullet =
            (style.has_bullet == Some(true)).then(|| match style.bullet.and_then(|code| char::from_u32(code.into())) {
                None | Some('•') => '•',
                Some(code) => bullet_character(
                    code,
                    &style.bullet_font.and_then(|font| defaults.font_name(font)).unwrap_or_default(),
                ),
            });
    }

    fn role(&self) -> Role {
        if self.bullet.is_some() { Role::ListItem(self.level as u8 + 1) } else { Role::Body }
    }

    /// A carriage return ends a paragraph, and a vertical tab a line.
    fn write(&mut self, mut text: &str, numbering: Option<Bullet>, sink: &mut Sink<'_>) -> Result<()> {
        loop {
            let end = memchr::memchr2(b'\r', 0x0B, text.as_bytes()).unwrap_or(text.len());
            if end > 0 && !std::mem::replace(&mut self.started, true) {
                self.write_label(numbering, sink)?;
            }
            sink.text(&text[..end])?;
            match text.as_bytes().get(end) {
                Some(b'\r') => {
                    sink.paragraph();
                    self.started = false;
                }
                Some(_) => sink.line(),
                None => return Ok(()),
            }
            text = &text[end + 1..];
        }
    }

    fn write_label(&mut self, numbering: Option<Bullet>, sink: &mut Sink<'_>) -> Result<()> {
        let bullet = self.bullet.map_or(Bullet::None, |character| numbering.unwrap_or(Bullet::Character(character)));
        self.counts[self.level + 1..].fill_with(Default::default);
        let (last, count) = &mut self.counts[self.level];
        *count = if std::mem::replace(last, bullet) == bullet { *count + 1 } else { 0 };
        match bullet {
            Bullet::None => return Ok(()),
            Bullet::Character(character) => sink.char(character)?,
            Bullet::Number(before, numeral, after, start) => {
                let mut label = String::from(before);
                numeral.write(start + *count, &mut label);
                sink.text(&(label + after))?;
            }
        }
        sink.space();
        Ok(())
    }
}

/// Writes text that has no formatting.
pub(super) fn write_paragraphs(text: &str, sink: &mut Sink<'_>) -> Result<()> {
    sink.paragraph();
    List::default().write(text, None, sink)
}
