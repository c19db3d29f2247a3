//! Quattro Pro for DOS: Lotus's records, with strings that start with their length. `.wq2` adds sheets, and has a style
//! in place of each cell's format. Borland published no specification, so this rests on what the libwps project has found.

use sieva_bytes::{Cursor, Window};
use sieva_charset::Charset;
use sieva_core::{Cell, Result, Sink, Source};

use super::{END, FORMULA, FORMULA_TEXT, INTEGER, LABEL, NUMBER, PASSWORD, encrypted, report_drawings};
use crate::lotus::{formatted, label};
use crate::workbook::{Workbook, for_each_record, margin};

const NAMED_CHART: u16 = 0x2E;
const SHEET: u16 = 0xDC;
const SHEET_NAME: u16 = 0xDE;
/// The format of a number that has none.
const GENERAL: u8 = 0xFF;

fn string(mut record: Cursor<'_>) -> Result<String> {
    let length = record.u8()?;
    Ok(Charset::IBM_437.decode(record.take(length.into())?).into())
}

pub(super) fn read(
    source: Source<'_>,
    has_sheets: bool,
    workbook: &mut Workbook<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let mut sheet = 0;
    for_each_record(&mut Window::new(source), END, |kind, mut record| {
        match kind {
            PASSWORD => return Err(encrypted()),
            SHEET if has_sheets => sheet = record.u8()?.into(),
            SHEET_NAME if has_sheets => {
                let name = string(record)?;
                if !name.is_empty() {
                    workbook.names.insert(sheet, name);
                }
            }
            NAMED_CHART => report_drawings(sink),
            INTEGER | NUMBER | LABEL | FORMULA | FORMULA_TEXT => {
                let format = if has_sheets { GENERAL } else { record.u8()? };
                let (column, row) = (record.u8()?.into(), record.skip(1)?.u16()?.into());
                if has_sheets {
                    let _style = record.u16()?;
                }
                let text = match kind {
                    INTEGER => formatted(record.i16()?.into(), format),
                    NUMBER | FORMULA => formatted(record.f64()?, format),
                    // After a sign for its alignment.
                    LABEL => string(*record.skip(1)?)?,
                    _ => string(record)?,
                };
                workbook.put(sheet, Cell { row, column }, &text)?;
            }
            _ => {
                if let Some(block) = margin(kind) {
                    // These alone end with a NUL, as in Lotus.
                    workbook.margin(sheet, block, &label(record, false, Some(Charset::IBM_437)))?;
                }
            }
        }
        Ok(())
    })?;
    Ok(())
}
