//! Lotus 1-2-3: records of a type and a length. Releases 1 and 2 have one sheet, and [later] ones other records for cells.

mod later;

use sieva_bytes::{Cursor, Window};
use sieva_charset::{Charset, decode_text};
use sieva_core::{
    Cell, DateTime, Error, Filter, Format, Input, Result, Signature, Sink, Source, Visibility, WarningKind,
};

use crate::quattro::SHORT_NUMBER;
use crate::workbook::{Workbook, for_each_record, general, margin, short_number};

const END: u16 = 1;
const PASSWORD: u16 = 0x4B;
/// The version of release 3.
const SEVERAL_SHEETS: u16 = 0x1000;

/// The sheet and the place of a cell, and its text.
pub(crate) type Found = ((u8, Cell), String);

/// Reads `.wks`, `.wk1`, `.wk3`, `.wk4` and `.123` files.
pub struct LotusFilter;

impl Filter for LotusFilter {
    fn name(&self) -> &str {
        "lotus"
    }

    fn formats(&self) -> &[Format] {
        const {
            &[Format::new("application/vnd.lotus-1-2-3", &["wk1", "wk3", "wk4", "wks", "123"]).signatures(&[
                Signature::Probe(|head, _| {
                    matches!(head, [0, 0, 2, 0, 4..=6, 4, ..] | [0, 0, 0x1A, 0, 0..=5, 0x10, ..])
                }),
            ])]
        }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let has_sheets = u16::from_le_bytes(input.source.array(4)?) >= SEVERAL_SHEETS;
        if !sink.wants_text() {
            return Ok(());
        }
        let mut workbook = Workbook::new(input.context);
        let read =
            if has_sheets { later::read(input.source, &mut workbook, sink) } else { read(input.source, &mut workbook) };
        workbook.give(has_sheets, sink)?;
        sink.omission(Visibility::Stored, WarningKind::Unsupported, "formulas, names and charts are not read");
        read
    }
}

fn encrypted() -> Error {
    Error::encrypted("the workbook has a password, and Lotus's encryption is not opened")
}

fn read(source: Source<'_>, workbook: &mut Workbook<'_>) -> Result<()> {
    let read = for_each_record(&mut Window::new(source), END, |kind, record| {
        if kind == PASSWORD {
            return Err(encrypted());
        } else if let Some(block) = margin(kind) {
            return workbook.margin(0, block, &label(record, false, None));
        }
        early_cell(kind, record, None)?.map_or(Ok(()), |((_, cell), text)| workbook.put(0, cell, &text))
    });
    read.map(drop)
}

/// A label starts with a sign for its alignment.
pub(crate) fn label(record: Cursor<'_>, has_alignment: bool, charset: Option<Charset>) -> String {
    let text = record.rest().split(|&byte| byte == 0).next().unwrap_or_default();
    decode_text(if has_alignment { without_alignment(text) } else { text }, charset).into()
}

fn without_alignment(label: &[u8]) -> &[u8] {
    match label {
        [b'\'' | b'"' | b'^' | b'\\' | b'|', text @ ..] => text,
        text => text,
    }
}

pub(crate) fn early_cell(kind: u16, mut record: Cursor<'_>, charset: Option<Charset>) -> Result<Option<Found>> {
    // Works for DOS adds this record.
    if kind == SHORT_NUMBER && record.len() >= 9 {
        let (column, row) = (record.skip(record.len() % 2)?.u16()?.into(), record.u16()?.into());
        let number = record.skip(record.len() - 4)?.u32()?;
        return Ok(Some(((0, Cell { row, column }), general(short_number(number)))));
    }
    if !matches!(kind, 0x0D..=0x10 | 0x33) {
        return Ok(None);
    }
    let (format, column, row) = (record.u8()?, record.u16()?.into(), record.u16()?.into());
    let text = match kind {
        0x0D => formatted(record.i16()?.into(), format),
        0x0E | 0x10 => formatted(record.f64()?, format),
        // A label, or the text that a formula before it gives.
        _ => label(record, kind == 0x0F, charset),
    };
    Ok(Some(((0, Cell { row, column }), text)))
}

/// A format has its kind in bits 4 to 6, and its decimals or its special kind below them.
pub(crate) fn formatted(value: f64, format: u8) -> String {
    let decimals = usize::from(format & 0xF);
    let instant = || DateTime::from_automation(value).map(DateTime::as_in_a_cell);
    let written = match (format >> 4 & 7, decimals) {
        _ if !value.is_finite() => None,
        (0 | 2 | 4, _) => Some(format!("{value:.decimals$}")),
        (3, _) => Some(format!("{:.decimals$}%", value * 100.0)),
        (7, 2..=4 | 9 | 10) => instant(),
        (7, 7 | 8 | 11 | 12) => {
            instant().map(|instant| instant.split_once(' ').map_or("00:00:00", |(_, time)| time).into())
        }
        _ => None,
    };
    written.unwrap_or_else(|| general(value))
}
