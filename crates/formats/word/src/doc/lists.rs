//! The list tables of Word 97 ([MS-DOC] 2.9.201 and 2.9.200), and the numbering that Word 6 keeps in paragraphs.

use sieva_bytes::{Cursor, Window, u16_at, u32_at};
use sieva_charset::Charset;
use sieva_core::Result;
use sieva_flow::{Counter, bullet_character};

use super::Streams;
use super::fib::{Fib, Table, Version};
use super::sprm::{self, Sprms};
use super::styles::Definitions;
use crate::model::{LEVELS, Level, Lists, numeral_of_code};

const LIST_SIZE: usize = 28;
const LEVEL_SIZE: usize = 28;
/// The fixed part of a level, two lists of modifiers and a label.
const MAX_LEVEL_SIZE: usize = 1200;
const INSTANCE_SIZE: usize = 16;

pub(super) fn read(fib: &Fib<'_>, streams: Streams<'_>, definitions: &Definitions, lists: &mut Lists) -> Result<()> {
    // The levels follow the table, beyond its declared length.
    let (table, mut window) = (fib.table(Table::Lists, streams.table)?, Window::new(streams.table));
    let count = usize::from(u16_at(&table, 0));
    let mut offset = fib.locate(Table::Lists).0 + (2 + count * LIST_SIZE) as u64;
    for list in Cursor::at(&table, 2).rest().chunks_exact(LIST_SIZE).take(count) {
        for depth in 0..if list[26] & 1 != 0 { 1 } else { LEVELS as u8 } {
            let bytes = window.get(offset, MAX_LEVEL_SIZE)?;
            let mut cursor = Cursor::new(bytes);
            lists.define_level(u32_at(list, 0), depth, read_level(&mut cursor, definitions)?);
            offset += (bytes.len() - cursor.len()) as u64;
        }
    }
    let table = fib.table(Table::ListInstances, streams.table)?;
    let mut cursor = Cursor::new(&table);
    let instances = if table.is_empty() { &[] } else { cursor.counted(INSTANCE_SIZE)? };
    let instances = instances.chunks_exact(INSTANCE_SIZE).zip(1..);
    instances.clone().for_each(|(instance, number)| lists.define_instance(number, u32_at(instance, 0)));
    for (instance, number) in instances {
        cursor.take_up_to(4);
        for _ in 0..instance[12] {
            let (mut start, flags) = (cursor.u32()?, cursor.u32()?);
            let depth = (flags & 0xF) as u8;
            if flags & 0x20 != 0 {
                let level = read_level(&mut cursor, definitions)?;
                start = level.start;
                lists.replace_level(number, depth, level);
            }
            if flags & 0x10 != 0 {
                lists.restart_level(number, depth, start);
            }
        }
    }
    Ok(())
}

fn read_level(cursor: &mut Cursor<'_>, definitions: &Definitions) -> Result<Level> {
    let fixed = cursor.take(LEVEL_SIZE)?;
    let run = cursor.skip(fixed[25].into())?.take(fixed[24].into())?;
    let font = Sprms::new(run, Version::Word97).find(|(code, _)| *code == sprm::FONT);
    Ok(Level {
        numeral: numeral_of_code(fixed[4]),
        start: u32_at(fixed, 0),
        template: counted_text(cursor)?,
        font: font.and_then(|(_, operand)| definitions.font(u16_at(operand, 0)).symbol),
        restart_limit: (fixed[5] & 8 != 0).then_some(fixed[26]),
        is_legal: fixed[5] & 4 != 0,
    })
}

/// UTF-16 after a 16-bit count.
pub(super) fn counted_text(cursor: &mut Cursor<'_>) -> Result<String> {
    let length = cursor.u16()?;
    let units = cursor.take(2 * usize::from(length))?.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
    Ok(char::decode_utf16(units).flatten().collect())
}

/// The numbering of a Word 6 paragraph.
#[derive(Clone, Copy, Default)]
pub(super) struct OldNumbering {
    /// 1 to 9 for a level of an outline, 10 for a plain number and 11 for a bullet.
    pub(super) kind: Option<u8>,
    description: Option<Description>,
}

#[derive(Clone, Copy)]
struct Description {
    format: u8,
    /// Where in `text` the part before the number ends, and where the part after it does.
    ends: [u8; 2],
    shows_upper_levels: bool,
    font: u16,
    start: u16,
    text: [u8; 16],
}

impl OldNumbering {
    /// Takes an `ANLD`.
    pub(super) fn describe(&mut self, bytes: &[u8]) {
        let Some((&[format, before, after, flags], text)) = bytes.first_chunk().zip(Cursor::at(bytes, 20).array().ok())
        else {
            return;
        };
        let (font, start, shows_upper_levels) = (u16_at(bytes, 6), u16_at(bytes, 10), flags & 4 != 0);
        self.description = Some(Description { format, ends: [before, after], shows_upper_levels, font, start, text });
    }

    pub(super) fn over(self, base: Self) -> Self {
        Self { kind: self.kind.or(base.kind), description: self.description.or(base.description) }
    }
}

/// The last number of each outline level, and of the plain list.
#[derive(Default)]
pub(super) struct OldCounters(Counter);

impl OldCounters {
    /// Counts a paragraph, and gives its label and level if it has them.
    pub(super) fn next_label(
        &mut self,
        numbering: OldNumbering,
        definitions: &Definitions,
        charset: Charset,
    ) -> Option<(String, u8)> {
        /// The kinds before this are the levels of an outline, and a plain numbered list.
        const BULLETED: u8 = 11;
        /// A paragraph without a number in the middle of a list.
        const SKIPPED: u8 = 12;
        const NO_NUMBER: u8 = 255;
        let Some((kind @ 1..=BULLETED, description)) = numbering.kind.zip(numbering.description) else {
            if numbering.kind != Some(SKIPPED) {
                self.0.end(LEVELS);
            }
            return None;
        };
        let [before, after] = description.ends.map(|end| usize::from(end).min(description.text.len()));
        let is_numbered = kind != BULLETED && description.format != NO_NUMBER;
        let (true, Some(numeral)) = (is_numbered, numeral_of_code(description.format)) else {
            let font = definitions.font(description.font).symbol;
            return Some((
                if font.is_none() { '•' } else { bullet_character(description.text[0].into(), font) }.into(),
                0,
            ));
        };
        let level = usize::from(kind - 1);
        let number = self.0.count(level, description.start.into());
        let mut label = charset.decode(&description.text[..before]).into_owned();
        if description.shows_upper_levels && level < LEVELS {
            label.extend((0..level).map(|upper| format!("{}.", self.0.last(upper).unwrap_or(1))));
        }
        numeral.write(number, &mut label);
        charset.decode_into(&description.text[before..after.max(before)], &mut label);
        Some((label, (level % LEVELS) as u8))
    }
}
