//! The databases of Works, which are spreadsheets whose columns have names. There is no specification, so this rests on
//! what the libwps project has found.

use sieva_bytes::{Cursor, Window, u16_at};
use sieva_charset::Charset;
use sieva_core::{Cell, Error, Result, Sink, Source, Visibility, WarningKind};

use super::{END, PASSWORD, encrypted, windows_cell};
use crate::lotus::{early_cell, label};
use crate::workbook::{Workbook, for_each_record, margin};

const FIELD_NAME: u16 = 0x0B;
const LONGEST_NAME: usize = 16;
/// Filters and reports have cells of their own, between these records.
const FILTER: u16 = 0x5410;
const FILTER_END: u16 = 0x5411;
const REPORT: u16 = 0x5417;
const REPORT_END: u16 = 0x5418;
/// What stands on the form, and its kinds that are neither a field nor a rectangle.
const FORM_ITEM: u16 = 0x545F;
const LABEL_AND_OBJECT: [u16; 2] = [2, 3];

pub(super) fn read(source: Source<'_>, is_dos: bool, workbook: &mut Workbook<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let charset = if is_dos { Charset::from_code_page(850) } else { Some(Charset::WINDOWS_1252) };
    let (mut is_data, mut last_text) = (true, String::new());
    for_each_record(&mut Window::new(source), END, |kind, mut record| {
        match kind {
            PASSWORD => return Err(encrypted()),
            FILTER | REPORT => is_data = false,
            FILTER_END | REPORT_END => is_data = true,
            _ if !is_data => {}
            FIELD_NAME => {
                let name = label(Cursor::new(record.take(LONGEST_NAME)?), false, charset);
                workbook.put(0, Cell { row: 0, column: record.u16()?.into() }, &name)?;
            }
            FORM_ITEM if LABEL_AND_OBJECT.contains(&u16_at(record.rest(), 0)) => {
                sink.omission(
                    Visibility::Shown,
                    WarningKind::Unsupported,
                    "the form's labels and objects are not read",
                );
            }
            _ => {
                let found = if is_dos {
                    early_cell(kind, record, charset)?
                } else {
                    windows_cell(kind, record, true, &mut last_text)?
                };
                if let Some(((_, cell), text)) = found {
                    workbook.put(0, Cell { row: cell.row + 1, ..cell }, &text)?;
                } else if let Some(block) = margin(kind) {
                    workbook.margin(0, block, &label(record, false, charset))?;
                }
            }
        }
        Ok(())
    })?;
    if is_data { Ok(()) } else { Err(Error::damaged("a report has no end, and may hide records")) }
}
