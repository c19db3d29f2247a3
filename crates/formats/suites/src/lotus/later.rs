//! Lotus 1-2-3 from release 3 on. Release 4 adds a second run of records, with what is drawn and printed. Lotus specified
//! only the cells, so the rest follows what the libwps project has found.

use sieva_bytes::{Cursor, Window, u16_at};
use sieva_charset::Charset;
use sieva_core::{Block, Cell, Result, Sink, Source, Visibility, WarningKind};

use super::{END, Found, encrypted, without_alignment};
use crate::workbook::{Workbook, for_each_record, general};

const PASSWORD: u16 = 0x02;
/// Records that start with a further type.
const EXTENDED: [u16; 2] = [0x1B, 0x23];
const COMMENT: u16 = 0x26;
/// The text boxes and charts of 1-2-3 97 and later.
const DRAWN: [u16; 2] = [0x390, 0x39A];

mod extended {
    pub const MAC_TEXT_BOX: u16 = 0x23FA;
    pub const SHEET_NAME: u16 = 0x36B0;
    pub const NOTE: u16 = 0x6590;
}

/// The records of the second run.
mod second {
    pub const START: [u8; 6] = [0, 0, 0x1A, 0, 0x07, 0x80];
    pub const HEADER: u16 = 0xBA;
    pub const FOOTER: u16 = 0xBB;
    pub const SHEET: u16 = 0xC9;
    pub const SHAPE: u16 = 0xCA;
    /// The second byte of a shape that is a chart.
    pub const CHART: u8 = 9;
    pub const TEXT_BOX: u16 = 0xD1;
}

fn report_drawings(sink: &mut Sink<'_>) {
    sink.omission(Visibility::Shown, WarningKind::Unsupported, "a chart or a text box is not read");
}

pub(super) fn read(source: Source<'_>, workbook: &mut Workbook<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let end = for_each_record(&mut Window::new(source), END, |kind, mut record| match kind {
        PASSWORD if record.len() == 16 => Err(encrypted()),
        COMMENT => {
            let (sheet, cell) = place(&mut record)?;
            workbook.aside(
                sheet.into(),
                Some(cell),
                Block::comment("", None),
                &decode(without_alignment(record.rest())),
            )
        }
        _ if EXTENDED.contains(&kind) => read_extended(record.rest(), workbook),
        _ if DRAWN.contains(&kind) => {
            report_drawings(sink);
            Ok(())
        }
        _ => cell(kind, record)?.map_or(Ok(()), |((sheet, cell), text)| workbook.put(sheet.into(), cell, &text)),
    })?;
    let rest = source.skip(end);
    if rest.array(0).is_ok_and(|start| start == second::START) { read_second_run(rest, workbook, sink) } else { Ok(()) }
}

fn read_extended(record: &[u8], workbook: &mut Workbook<'_>) -> Result<()> {
    let text_at = |offset| decode(Cursor::at(record, offset).rest());
    match u16_at(record, 0) {
        extended::SHEET_NAME if !text_at(4).is_empty() => _ = workbook.names.insert(u16_at(record, 2), text_at(4)),
        extended::MAC_TEXT_BOX => workbook.aside(0, None, Block::Paragraph, &text_at(2))?,
        extended::NOTE => workbook.aside(0, None, Block::comment("", None), &text_at(5))?,
        _ => {}
    }
    Ok(())
}

fn read_second_run(source: Source<'_>, workbook: &mut Workbook<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut sheet = 0;
    let read = for_each_record(&mut Window::new(source), END, |kind, mut record| {
        match kind {
            second::HEADER => workbook.margin(0, Block::Header, &decode(record.rest()))?,
            second::FOOTER => workbook.margin(0, Block::Footer, &decode(record.rest()))?,
            second::SHEET => sheet = record.u8()?.into(),
            second::SHAPE if record.rest().get(1) == Some(&second::CHART) => report_drawings(sink),
            second::TEXT_BOX => {
                // A button has one more byte after its strings.
                while record.len() > 2 {
                    let length = record.u16()?;
                    workbook.aside(sheet, None, Block::Paragraph, &decode(record.take(length.into())?))?;
                }
            }
            _ => {}
        }
        Ok(())
    });
    read.map(drop)
}

/// Decodes Lotus's multi-byte character set, up to a NUL. It is code page 850, in which a control code says that the next
/// character is of another page.
fn decode(mut bytes: &[u8]) -> String {
    const WESTERN: u16 = 850;
    let mut text = String::new();
    loop {
        // Each step is so many bytes of a code, and then so many of text in a code page.
        let (code, length, page) = match *bytes {
            [] | [0, ..] => return text,
            // These start and end a style.
            [0x01, 0x1E, b'0'..=b'9', ..] => (4, 0, WESTERN),
            [0x01, 0x1E, ..] => (3, 0, WESTERN),
            [0x01, 0x1F | b';', ..] => (2, 0, WESTERN),
            [0x01, ..] | [b'\r', 0x01, b'\n', ..] | [b'\r', b'\n', ..] => (1, 0, WESTERN),
            [0x03, ..] => (1, 1, 1255),
            [0x04, ..] => (1, 1, 1256),
            [0x05, ..] => (1, 1, 1251),
            [0x06, ..] => (1, 1, 852),
            [0x08, ..] => (1, 1, 1254),
            [0x0B, ..] => (1, 1, 874),
            [0x10, 0x10, ..] => (2, 1, 932),
            [0x10, ..] => (1, 2, 932),
            [0x11, ..] => (1, 2, 949),
            [0x12, ..] => (1, 2, 950),
            [0x13, ..] => (1, 2, 936),
            [0x14, ..] => (1, 2, 1201),
            [_, ref rest @ ..] => (0, 1 + rest.iter().take_while(|&&byte| byte >= b' ').count(), WESTERN),
        };
        let mut rest = Cursor::at(bytes, code);
        let piece = rest.take_up_to(length);
        text.push_str(&Charset::from_code_page(page).unwrap_or(Charset::IBM_437).decode(piece));
        bytes = rest.rest();
    }
}

fn place(record: &mut Cursor<'_>) -> Result<(u8, Cell)> {
    let (row, sheet, column) = (record.u16()?.into(), record.u8()?, record.u8()?.into());
    Ok((sheet, Cell { row, column }))
}

fn cell(kind: u16, mut record: Cursor<'_>) -> Result<Option<Found>> {
    /// What the three bits of a small number multiply it by.
    const FACTORS: [f64; 8] = [5000.0, 500.0, 0.05, 0.005, 0.0005, 0.000_05, 0.0625, 0.015_625];
    if !matches!(kind, 0x16..=0x1A | 0x25 | 0x27 | 0x28) {
        return Ok(None);
    }
    let place = place(&mut record)?;
    let text = match kind {
        0x16 => decode(without_alignment(record.rest())),
        0x1A => decode(record.rest()),
        0x17 | 0x19 => general(extended(record.u64()?, record.u16()?)),
        0x18 => match record.i16()? {
            whole if whole & 1 == 0 => general((whole >> 1).into()),
            scaled => general(f64::from(scaled >> 4) * FACTORS[(scaled >> 1 & 7) as usize]),
        },
        0x25 => {
            let packed = record.u32()?;
            let (digits, power) = (f64::from(packed >> 6), 10f64.powi((packed & 0xF) as i32));
            let size = if packed & 0x10 == 0 { digits * power } else { digits / power };
            general(if packed & 0x20 == 0 { size } else { -size })
        }
        _ => general(record.f64()?),
    };
    Ok(Some((place, text)))
}

/// The 80-bit numbers of the x87.
fn extended(significand: u64, sign_and_exponent: u16) -> f64 {
    const BIAS: i32 = 16_383 + 63;
    let size = significand as f64 * 2f64.powi(i32::from(sign_and_exponent & 0x7FFF) - BIAS);
    if sign_and_exponent >> 15 == 1 { -size } else { size }
}
