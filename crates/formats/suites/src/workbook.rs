//! The cells of the older spreadsheets, which come by columns or in no order and must be given by rows.

use std::collections::BTreeMap;
use std::ops::Range;

use sieva_bytes::{Cursor, Window, u16_at, u32_at};
use sieva_core::{Block, Cell, Context, Result, Role, Section, Sink};

pub(crate) struct Workbook<'a> {
    context: &'a Context<'a>,
    /// The sheet and the place of each cell, and where its text is.
    cells: Vec<(u16, Cell, Range<u32>)>,
    text: String,
    pub names: BTreeMap<u16, String>,
    /// Comments, headers and footers, each with its sheet.
    asides: Vec<(u16, Option<Cell>, Block, Range<u32>)>,
}

impl<'a> Workbook<'a> {
    pub(crate) fn new(context: &'a Context<'a>) -> Self {
        Self { context, cells: Vec::new(), text: String::new(), names: BTreeMap::new(), asides: Vec::new() }
    }

    fn keep(&mut self, text: &str) -> Result<Range<u32>> {
        let held = size_of_val(&self.cells[..]) + size_of_val(&self.asides[..]) + self.text.len();
        self.context.require_memory(2 * (held + text.len()) as u64)?;
        self.context.charge(1)?;
        self.text.push_str(text);
        Ok((self.text.len() - text.len()) as u32..self.text.len() as u32)
    }

    /// Of several values for one cell, the last counts.
    pub(crate) fn put(&mut self, sheet: u16, cell: Cell, text: &str) -> Result<()> {
        self.keep(text).map(|range| self.cells.push((sheet, cell, range)))
    }

    pub(crate) fn aside(&mut self, sheet: u16, cell: Option<Cell>, block: Block, text: &str) -> Result<()> {
        self.keep(text).map(|range| self.asides.push((sheet, cell, block, range)))
    }

    /// Keeps a [header or footer](margin), in which `|` parts the left, the middle and the right. `@` and `#`
    /// stand for the date and the page's number.
    pub(crate) fn margin(&mut self, sheet: u16, block: Block, text: &str) -> Result<()> {
        let parts = Vec::from_iter(text.split('|').map(str::trim).filter(|&part| !matches!(part, "" | "@" | "#")));
        if parts.is_empty() { Ok(()) } else { self.aside(sheet, None, block, &parts.join(" ")) }
    }

    /// Gives all that it holds, and is empty again. Sheets without names are lettered as columns are.
    pub(crate) fn give(&mut self, has_sheets: bool, sink: &mut Sink<'_>) -> Result<()> {
        self.cells.sort_unstable_by_key(|(sheet, cell, range)| (*sheet, *cell, range.start, range.end));
        let text = |range: &Range<u32>| &self.text[range.start as usize..range.end as usize];
        for sheet in self.cells.chunk_by(|left, right| left.0 == right.0) {
            let number = sheet[0].0;
            if has_sheets {
                let letters = || Cell { row: 0, column: number.into() }.to_string().replace('1', "");
                let name = self.names.entry(number).or_insert_with(letters);
                sink.set_section(Section::Sheet(name.clone()));
                sink.paragraph_as(Role::Heading(1), name)?;
            }
            sink.begin_sheet();
            for (_, cell, range) in sheet.chunk_by(|left, right| left.1 == right.1).filter_map(<[_]>::last) {
                sink.cell(cell.row, cell.column);
                sink.text(text(range))?;
            }
            sink.end_table();
        }
        for (sheet, cell, block, range) in self.asides.drain(..) {
            sink.set_section(self.names.get(&sheet).cloned().map_or(Section::None, Section::Sheet));
            sink.set_anchor(cell);
            sink.within(block, |sink| sink.text(text(&range)))?;
            sink.set_anchor(None);
        }
        self.cells.clear();
        self.text.clear();
        Ok(())
    }
}

/// The block of a record that is a printed page's header or footer, in Lotus's first releases and what imitates them.
pub(crate) fn margin(kind: u16) -> Option<Block> {
    match kind {
        0x25 => Some(Block::Footer),
        0x26 => Some(Block::Header),
        _ => None,
    }
}

/// Visits the records of Lotus and of those that followed it, each a type and a length, up to the type `last`.
/// Gives the offset after that.
pub(crate) fn for_each_record(
    file: &mut Window<'_>,
    last: u16,
    mut visit: impl FnMut(u16, Cursor<'_>) -> Result<()>,
) -> Result<u64> {
    /// In Works, this record is the length of data that follows it outside any record.
    const DATA_FOLLOWS: u16 = 0x5464;
    let mut at = 0;
    loop {
        let header: [u8; 4] = Cursor::new(file.get(at, 4)?).array()?;
        let (kind, length) = (u16_at(&header, 0), usize::from(u16_at(&header, 2)));
        if kind == last {
            return Ok(at + 4);
        }
        let record = Cursor::new(file.get(at + 4, length)?).take(length)?;
        let following = if kind == DATA_FOLLOWS && length == 4 { u32_at(record, 0) } else { 0 };
        visit(kind, Cursor::new(record))?;
        at += 4 + length as u64 + u64::from(following);
    }
}

pub(crate) fn general(value: f64) -> String {
    if value.is_finite() { sieva_number::with_general(value, str::to_owned) } else { "ERR".into() }
}

/// A number in four bytes: the top of a double or an integer, perhaps in hundredths.
pub(crate) fn short_number(bits: u32) -> f64 {
    let value = if bits & 2 == 0 { f64::from_bits(u64::from(bits & !3) << 32) } else { f64::from(bits as i32 >> 2) };
    if bits & 1 == 0 { value } else { value / 100.0 }
}
