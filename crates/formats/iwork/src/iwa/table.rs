//! TST.TableModelArchive, whose rows lie in tiles and whose strings lie in lists; and the data of charts.

use std::collections::HashMap;

use sieva_bytes::Cursor;
use sieva_core::{Error, Result, Sink};

use super::Walk;
use super::message::Message;

const USUAL_TILE_ROWS: u64 = 256;
const NO_CELL: u16 = 0xFFFF;
/// From this version on, cells have their present layout.
const CURRENT: u8 = 5;

/// What a cell's record holds.
#[derive(Default)]
struct Record {
    kind: u8,
    number: f64,
    seconds: f64,
    string: u32,
    rich_text: u32,
}

/// By their keys: the strings, and the objects that hold formatted text.
struct Lists {
    strings: HashMap<u32, String>,
    rich_texts: HashMap<u32, u64>,
}

impl Walk<'_> {
    pub(super) fn table(&mut self, model: Message<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (data, header_rows) = (model.get(4), model.number(9).unwrap_or(0));
        let lists = Lists {
            strings: self.list(data.reference(4), |entry| Some(entry.get(3).text()))?,
            rich_texts: self.list(data.reference(17), |entry| entry.reference(9))?,
        };
        crate::table_name(&model.get(8).text(), model.number(22) == Some(1), sink)?;
        sink.begin_table();
        let tile_rows = data.get(3).number(2).unwrap_or(USUAL_TILE_ROWS);
        let read = data.get(3).all(1).try_for_each(|tile| {
            let first_row = tile.number(1).unwrap_or(0).saturating_mul(tile_rows);
            for row in self.store.get(tile.reference(2))?.message().all(5) {
                let number = first_row.saturating_add(row.number(1).unwrap_or(0));
                sink.set_header_cell(number < header_rows);
                self.row(row, number as u32, &lists, sink)?;
            }
            Ok(())
        });
        sink.end_table();
        read
    }

    /// TST.TableDataList, which may go on in segments.
    fn list<T>(&self, id: Option<u64>, value: impl Fn(Message<'_>) -> Option<T>) -> Result<HashMap<u32, T>> {
        let (list, mut values) = (self.store.get(id)?, HashMap::new());
        let mut add = |part: Message<'_>| {
            values.extend(part.all(3).filter_map(|entry| Some((entry.number(1)? as u32, value(entry)?))))
        };
        add(list.message());
        for segment in list.message().references(4) {
            add(self.store.get(segment)?.message());
        }
        Ok(values)
    }

    /// TST.TileRowInfo has the cells in the present layout, the earlier one, or both.
    fn row(&mut self, row: Message<'_>, number: u32, lists: &Lists, sink: &mut Sink<'_>) -> Result<()> {
        let (cells, offsets, unit) = match row.get(7).0 {
            [] => (row.get(3).0, row.get(4).0, 1),
            offsets => (row.get(6).0, offsets, if row.number(8) == Some(1) { 4 } else { 1 }),
        };
        let offsets = offsets.as_chunks().0.iter().map(|&offset| u16::from_le_bytes(offset));
        for (column, offset) in (0..).zip(offsets).filter(|(_, offset)| *offset != NO_CELL) {
            let record = record(Cursor::at(cells, usize::from(offset) * unit))?;
            sink.cell(number, column);
            let missing = || Error::damaged("the text of a cell is missing");
            match record.kind {
                2 | 10 => sink.text(&crate::number(record.number))?,
                3 => sink.text(lists.strings.get(&record.string).ok_or_else(missing)?)?,
                5 => sink.text(&crate::date(record.seconds))?,
                6 => sink.text(if record.number > 0.0 { "TRUE" } else { "FALSE" })?,
                7 => sink.text(&crate::duration(record.number))?,
                9 => {
                    let holder = self.store.get(*lists.rich_texts.get(&record.rich_text).ok_or_else(missing)?)?;
                    // Several cells may share one text.
                    for storage in holder.message().references(1) {
                        self.visited.remove(&storage);
                        self.visit(storage, sink)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Flags say which fields a record has.
fn record(mut cell: Cursor<'_>) -> Result<Record> {
    let [version, kind, older_kind, _] = cell.array()?;
    let mut record = Record { kind: if version >= 4 { kind } else { older_kind }, ..Record::default() };
    if version >= CURRENT {
        let flags = cell.skip(4)?.u32()?;
        if flags & 1 != 0 {
            record.number = decimal(u128::from_le_bytes(cell.array()?));
        }
        record.number = if flags & 2 != 0 { cell.f64()? } else { record.number };
        record.seconds = if flags & 4 != 0 { cell.f64()? } else { 0.0 };
        record.string = if flags & 8 != 0 { cell.u32()? } else { 0 };
        record.rich_text = if flags & 0x10 != 0 { cell.u32()? } else { 0 };
        return Ok(record);
    }
    let flags = cell.u32()?;
    let (extra, before, between) = if version > 1 { (4, 0x0D8E, 0x3000) } else { (0, 0x018E, 0x1000) };
    cell.skip(extra + 4 * (flags & before).count_ones() as usize)?;
    record.rich_text = if flags & 0x200 != 0 { cell.u32()? } else { 0 };
    cell.skip(4 * (flags & between).count_ones() as usize)?;
    record.string = if flags & 0x10 != 0 { cell.u32()? } else { 0 };
    record.number = if flags & 0x20 != 0 { cell.f64()? } else { 0.0 };
    record.seconds = if flags & 0x40 != 0 { cell.f64()? } else { 0.0 };
    Ok(record)
}

/// IEEE 754's decimal128, with a binary significand.
fn decimal(bits: u128) -> f64 {
    const BIAS: i32 = 6176;
    let (significand, exponent) = (bits & ((1 << 113) - 1), (bits >> 113 & 0x3FFF) as i32 - BIAS);
    let size: f64 = format!("{significand}e{exponent}").parse().unwrap_or_default();
    if bits >> 127 == 1 { -size } else { size }
}

/// TSCH.ChartGridArchive: the names of rows and of columns, and the rows.
pub(super) fn chart(drawable: Message<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let grid = drawable.get(super::EXTENSION).get(7);
    sink.begin_table();
    let mut write = |row: u32, column: u32, text: String| {
        sink.cell(row, column);
        sink.text(&text)
    };
    let written = (1..).zip(grid.all(2)).try_for_each(|(column, name)| write(0, column, name.text())).and_then(|()| {
        for ((row, name), values) in (1..).zip(grid.all(1)).zip(grid.all(3)) {
            write(row, 0, name.text())?;
            for (column, value) in (1..).zip(values.all(1)) {
                write(row, column, value.get(1).real().map(crate::number).unwrap_or_default())?;
            }
        }
        Ok(())
    });
    sink.end_table();
    written
}
