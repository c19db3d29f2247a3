//! Quattro Pro for Windows, and the spreadsheets of Works, whose cells have the same form. Up to version 8 its records
//! are much like Lotus's; from `nine` on they are its own. Corel publishes only the former. The
//! [versions for DOS](dos) and Works' [databases](database) are their kin.

mod database;
mod dos;
mod nine;

use sieva_bytes::{Cursor, Window};
use sieva_charset::Charset;
use sieva_core::Signature::{CompoundEntry, Magic, Probe};
use sieva_core::{Cell, Error, Filter, Format, Input, Result, Sink, Source, Visibility, WarningKind};
use sieva_ole::CompoundFile;

use crate::lotus::{Found, label};
use crate::workbook::{Workbook, for_each_record, general, margin, short_number};

const STREAM: &str = "PerfectOffice_MAIN";
const OBJECTS: &str = "PerfectOffice_OBJECTS";
const STREAM_OF_NINE: &str = "NativeContent_MAIN";
const WORKS: &str = "application/vnd.ms-works-spreadsheet";

const END: u16 = 0x01;
const INTEGER: u16 = 0x0D;
const NUMBER: u16 = 0x0E;
const LABEL: u16 = 0x0F;
const FORMULA: u16 = 0x10;
const FORMULA_TEXT: u16 = 0x33;
const MORE_TEXT: u16 = 0x36;
const PASSWORD: u16 = 0x4B;
const SHEET: u16 = 0xCA;
const SHEET_NAME: u16 = 0xCC;
const TEXT_BOX: u16 = 0x36F;
const CHART: u16 = 0x384;
pub(crate) const SHORT_NUMBER: u16 = 0x545B;

/// Reads `.wq1`, `.wq2`, `.wb1`, `.wb2`, `.wb3` and `.qpw` files, and Works' `.wdb` and, for Windows, `.wks`.
pub struct QuattroFilter;

impl Filter for QuattroFilter {
    fn name(&self) -> &str {
        "quattro"
    }

    fn formats(&self) -> &[Format] {
        const {
            &[
                Format::new("application/x-quattro-pro", &["qpw", "wb1", "wb2", "wb3", "wq1", "wq2"]).signatures(&[
                    CompoundEntry(STREAM_OF_NINE),
                    CompoundEntry(STREAM),
                    Probe(|head, _| {
                        matches!(head, [0, 0, 2, 0, 1 | 2 | 7, 0x10, ..] | [0, 0, 2, 0, 0x20 | 0x21, 0x51, ..])
                    }),
                ]),
                Format::new(WORKS, &[]).signatures(&[Magic(0, b"\xFF\0\x02\0\x04\x04")]),
                Format::new("application/vnd.ms-works-database", &["wdb"])
                    .signatures(&[Magic(0, b"\xFF\x54\x02\0\0\0"), Magic(0, b"\x20\x54\x02\0\0\0")]),
            ]
        }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !input.source.bytes(0, 8)?.starts_with(sieva_ole::MAGIC) {
            return read(input.source, sink);
        }
        let file = CompoundFile::open(input.source)?;
        let storage = file.storage_of(input)?;
        sieva_ole::give_properties(storage, sink)?;
        let stream = storage.stream(STREAM_OF_NINE)?.map_or_else(|| storage.required_stream(STREAM), Ok)?;
        // WordPerfect and Presentations keep their documents in a stream of the same name.
        if stream.bytes(0, 4)?.starts_with(b"\xFFWPC") {
            sink.reopen(stream.source(), input.label)?;
            return storage.child(OBJECTS).map_or(Ok(()), |objects| crate::embed_objects(objects, sink));
        }
        read(stream.source(), sink)?;
        crate::embed_objects(storage, sink)
    }
}

fn read(source: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    if !sink.wants_text() {
        return Ok(());
    }
    let (mut workbook, start) = (Workbook::new(sink.context()), source.array::<8>(0)?);
    let (has_sheets, read) = match start {
        [.., b'Q', b'P', b'W', _] => (true, nine::read(source, &mut workbook, sink)),
        [system, 0x54, ..] => (false, database::read(source, system != 0xFF, &mut workbook, sink)),
        [0xFF, ..] => (false, read_records(source, true, &mut workbook, sink)),
        [.., version, 0x51, _, _] => (version != 0x20, dos::read(source, version != 0x20, &mut workbook, sink)),
        _ => (true, read_records(source, false, &mut workbook, sink)),
    };
    workbook.give(has_sheets, sink)?;
    sink.omission(Visibility::Stored, WarningKind::Unsupported, "formulas, names and macros are not read");
    read
}

fn encrypted() -> Error {
    Error::encrypted("the workbook has a password, and its encryption is not opened")
}

fn report_drawings(sink: &mut Sink<'_>) {
    sink.omission(Visibility::Shown, WarningKind::Unsupported, "text boxes and charts are not read");
}

fn read_records(source: Source<'_>, is_works: bool, workbook: &mut Workbook<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let (mut sheet, mut last_text) = (0, String::new());
    for_each_record(&mut Window::new(source), END, |kind, mut record| {
        match kind {
            PASSWORD => return Err(encrypted()),
            SHEET if !is_works => sheet = record.u8()?.into(),
            SHEET_NAME if !is_works => _ = workbook.names.insert(sheet, text(record)),
            TEXT_BOX | CHART => report_drawings(sink),
            _ => {
                if let Some(((sheet, cell), text)) = windows_cell(kind, record, is_works, &mut last_text)? {
                    workbook.put(sheet.into(), cell, &text)?;
                } else if is_works && let Some(block) = margin(kind) {
                    workbook.margin(0, block, &text(record))?;
                }
            }
        }
        Ok(())
    })?;
    Ok(())
}

fn text(record: Cursor<'_>) -> String {
    label(record, false, Some(Charset::WINDOWS_1252))
}

/// In Works, a record may add to `last_text`, which is that of the cell before.
fn windows_cell(kind: u16, mut record: Cursor<'_>, is_works: bool, last_text: &mut String) -> Result<Option<Found>> {
    let is_cell = matches!(kind, INTEGER | NUMBER | LABEL | FORMULA | FORMULA_TEXT | SHORT_NUMBER);
    if !(is_cell || is_works && kind == MORE_TEXT) {
        return Ok(None);
    }
    let (column, sheet, row) = (record.u8()?.into(), record.u8()?, record.u16()?.into());
    let _style = record.u16()?;
    *last_text = match kind {
        INTEGER => general(record.i16()?.into()),
        NUMBER | FORMULA => general(record.f64()?),
        SHORT_NUMBER => general(short_number(record.u32()?)),
        MORE_TEXT => std::mem::take(last_text) + &text(record),
        _ => text(*record.skip(usize::from(!is_works))?),
    };
    Ok(Some(((sheet, Cell { row, column }), last_text.clone())))
}
