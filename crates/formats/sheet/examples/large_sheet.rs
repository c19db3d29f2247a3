//! Writes a large workbook for the benchmark: `large_sheet FORMAT ROWS PATH`.
//!
//! Each row is an order: a number, a distinct description, a repeated category, a date, an amount and a ratio. In
//! `xlsx-strings` it is one long, distinct string and a number, and `xlsx-shuffled` uses those strings in random order.

#[path = "../tests/all/build.rs"]
mod build;

use build::*;
use sieva_testkit::{Prose, compound, write_large};

const CATEGORIES: u32 = 200;
/// The built-in formats of the styles: General, a date and an amount.
const FORMATS: [u16; 3] = [0, 14, 4];

#[derive(Clone, Copy)]
enum Cell {
    Shared(u32),
    Number(f64, u16),
}

struct Table {
    strings: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

fn main() -> Result<(), String> {
    write_large(&["xlsx", "xlsx-strings", "xlsx-shuffled", "xlsb", "xls", "spreadsheetml"], "rows", |format, rows| {
        match format {
            "xlsx" => xlsx(&orders(rows)),
            "xlsb" => xlsb(&orders(rows)),
            "xls" => xls(&orders(rows)),
            "spreadsheetml" => spreadsheetml(&orders(rows)),
            _ => xlsx(&long_strings(rows, format == "xlsx-shuffled")),
        }
    })
}

fn orders(count: u32) -> Table {
    let mut prose = Prose::default();
    let strings = (0..CATEGORIES + count).map(|index| prose.words(if index < CATEGORIES { 1 } else { 4 })).collect();
    let row = |index: u32| {
        vec![
            Cell::Number((100_000 + index).into(), 0),
            Cell::Shared(CATEGORIES + index),
            Cell::Shared(prose.below(CATEGORIES)),
            Cell::Number((40_000 + prose.below(6000)).into(), 1),
            Cell::Number(f64::from(prose.below(10_000_000)) / 100.0, 2),
            Cell::Number(f64::from(prose.below(1000)) / 7.0, 0),
        ]
    };
    Table { strings, rows: (0..count).map(row).collect() }
}

fn long_strings(count: u32, shuffled: bool) -> Table {
    let mut prose = Prose::default();
    let strings = (0..count).map(|index| format!("{index} {}", prose.words(12))).collect();
    let row = |index: u32| {
        vec![Cell::Shared(if shuffled { prose.below(count) } else { index }), Cell::Number(index.into(), 0)]
    };
    Table { strings, rows: (0..count).map(row).collect() }
}

fn xlsx(table: &Table) -> Vec<u8> {
    let mut data = String::new();
    for (row, cells) in (1..).zip(&table.rows) {
        data += &format!(r#"<row r="{row}" spans="1:{}">"#, cells.len());
        data.extend(('A'..).zip(cells).map(|(column, cell)| match cell {
            Cell::Shared(index) => format!(r#"<c r="{column}{row}" t="s"><v>{index}</v></c>"#),
            Cell::Number(number, 0) => format!(r#"<c r="{column}{row}"><v>{number}</v></c>"#),
            Cell::Number(number, style) => format!(r#"<c r="{column}{row}" s="{style}"><v>{number}</v></c>"#),
        }));
        data += "</row>";
    }
    let styles = FORMATS.map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).concat();
    let shared = [
        xml("workbook", r#"<sheets><sheet name="Orders" sheetId="1" r:id="r0"/></sheets>"#),
        xml("styleSheet", &format!("<cellXfs>{styles}</cellXfs>")),
        xml("sst", &table.strings.iter().map(|text| format!("<si><t>{text}</t></si>")).collect::<String>()),
    ];
    package("xml", shared, vec![xml("worksheet", &format!("<sheetData>{data}</sheetData>"))], Vec::new())
}

fn xlsb(table: &Table) -> Vec<u8> {
    let mut sheet = [brt(129, &[]), brt(148, &[&u32s(&[0, table.rows.len() as u32, 0, 5])]), brt(145, &[])].concat();
    for (row, cells) in (0..).zip(&table.rows) {
        sheet.extend(brt(0, &[&u32s(&[row, 0, 300]), &[0; 5]]));
        sheet.extend((0..).zip(cells).flat_map(|(column, cell)| match *cell {
            Cell::Shared(index) => brt(7, &[&u32s(&[column, 0, index])]),
            Cell::Number(number, style) => brt(5, &[&u32s(&[column, style.into()]), &number.to_le_bytes()]),
        }));
    }
    sheet.extend([brt(146, &[]), brt(130, &[])].concat());
    let styles = FORMATS.map(|id| brt(47, &[&u16s(&[0, id]), &[0; 12]])).concat();
    let strings = table.strings.iter().flat_map(|text| brt(19, &[&[0], &wide(text)]));
    let shared = [
        [
            brt(131, &[]),
            brt(143, &[]),
            brt(156, &[&u32s(&[0, 1]), &wide("r0"), &wide("Orders")]),
            brt(144, &[]),
            brt(132, &[]),
        ]
        .concat(),
        [brt(617, &[&u32s(&[3])]), styles, brt(618, &[])].concat(),
        brt(159, &[&u32s(&[table.strings.len() as u32; 2])]).into_iter().chain(strings).chain(brt(160, &[])).collect(),
    ];
    package("bin", shared, vec![sheet], Vec::new())
}

fn xls(table: &Table) -> Vec<u8> {
    const MAX_RECORD: usize = 8224;
    let mut globals = FORMATS.map(|id| biff(0xE0, &[&u16s(&[0, id]), &[0; 16]])).concat();
    let (mut kind, mut record) = (0xFC, u32s(&[table.strings.len() as u32; 2]));
    for text in table.strings.iter().map(|text| unicode(text)) {
        if record.len() + text.len() > MAX_RECORD {
            globals.extend(biff(std::mem::replace(&mut kind, 0x3C), &[&std::mem::take(&mut record)]));
        }
        record.extend(text);
    }
    globals.extend(biff(kind, &[&record]));
    let cell = |row: u16, column: u16, cell: &Cell| match *cell {
        Cell::Shared(index) => biff(0xFD, &[&u16s(&[row, column, 0]), &u32s(&[index])]),
        Cell::Number(number, style) => biff(0x203, &[&u16s(&[row, column, style]), &number.to_le_bytes()]),
    };
    let records = |rows: &[Vec<Cell>]| {
        rows.iter()
            .zip(0..)
            .flat_map(|(cells, row)| cells.iter().zip(0..).flat_map(move |(value, column)| cell(row, column, value)))
            .collect()
    };
    let chunks = table.rows.chunks(60_000);
    let names: Vec<_> = (1..=chunks.len()).map(|number| format!("Orders {number}")).collect();
    let sheets: Vec<_> = names.iter().zip(chunks).map(|(name, rows)| (name.as_bytes(), 0, records(rows))).collect();
    compound([("Workbook", workbook_stream(0x600, &globals, &sheets))])
}

fn spreadsheetml(table: &Table) -> Vec<u8> {
    const URI: &str = "urn:schemas-microsoft-com:office:spreadsheet";
    let mut text = format!(r#"<?xml version="1.0"?><Workbook xmlns="{URI}" xmlns:ss="{URI}"><Styles>"#);
    for (id, format) in ["General", "Short Date", "Standard"].iter().enumerate() {
        text += &format!(r#"<Style ss:ID="s{id}"><NumberFormat ss:Format="{format}"/></Style>"#);
    }
    text += r#"</Styles><Worksheet ss:Name="Orders"><Table>"#;
    for cells in &table.rows {
        text += "<Row>";
        text.extend(cells.iter().map(|cell| match *cell {
            Cell::Shared(index) => {
                format!(r#"<Cell><Data ss:Type="String">{}</Data></Cell>"#, table.strings[index as usize])
            }
            Cell::Number(number, id) => {
                format!(r#"<Cell ss:StyleID="s{id}"><Data ss:Type="Number">{number}</Data></Cell>"#)
            }
        }));
        text += "</Row>\n";
    }
    (text + "</Table></Worksheet></Workbook>").into()
}
