//! Builders of workbooks, which the generator of large files uses too.

use sieva_testkit::zip;

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn u16s(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn u32s(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A part of relationships. Each is a kind and a target, and their ids are `r0`, `r1` and so on.
pub fn relationships(targets: &[(&str, &str)]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let rows = targets.iter().enumerate();
    let rows: String = rows
        .map(|(id, (kind, target))| format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{target}"/>"#))
        .collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{rows}</Relationships>"#
    )
    .into()
}

pub fn xml(root: &str, content: &str) -> Vec<u8> {
    const NAMESPACES: &str = concat!(
        r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" "#,
        r#"xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" "#,
        r#"xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main""#
    );
    format!("<{root} {NAMESPACES}>{content}</{root}>").into()
}

/// A package of a workbook, its styles, its shared strings, its sheets and any `other` parts.
pub fn package(
    extension: &str,
    [workbook, styles, strings]: [Vec<u8>; 3],
    sheets: Vec<Vec<u8>>,
    other: Vec<(&str, Vec<u8>)>,
) -> Vec<u8> {
    let mut parts: Vec<_> =
        (1..).zip(sheets).map(|(number, sheet)| ("worksheet", format!("worksheets/sheet{number}"), sheet)).collect();
    parts.extend([("styles", styles), ("sharedStrings", strings)].map(|(kind, part)| (kind, kind.into(), part)));
    parts.iter_mut().for_each(|(_, name, _)| *name = format!("{name}.{extension}"));
    let main = format!("xl/workbook.{extension}");
    let content_type = |name: &str, kind: &str| {
        format!(
            r#"<Override PartName="/xl/{name}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>"#
        )
    };
    let types: String = parts
        .iter()
        .map(|(kind, name, _)| content_type(name, kind))
        .chain([content_type("workbook.xml", "sheet.main")])
        .collect();
    let types = format!(
        r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>"#
    );
    let mut members: Vec<(String, Vec<u8>)> = other.into_iter().map(|(name, part)| (name.into(), part)).collect();
    members.extend([
        ("[Content_Types].xml".into(), types.into()),
        ("_rels/.rels".into(), relationships(&[("officeDocument", &main)])),
        (
            format!("xl/_rels/workbook.{extension}.rels"),
            relationships(&Vec::from_iter(parts.iter().map(|(kind, name, _)| (*kind, name.as_str())))),
        ),
        (main, workbook),
    ]);
    zip(members.into_iter().chain(parts.into_iter().rev().map(|(_, name, part)| (format!("xl/{name}"), part))))
}

/// A record of XLSB.
pub fn brt(kind: u16, fields: &[&[u8]]) -> Vec<u8> {
    let (data, mut record) = (fields.concat(), Vec::new());
    for mut number in [kind.into(), data.len()] {
        while number >= 0x80 {
            record.push(number as u8 | 0x80);
            number >>= 7;
        }
        record.push(number as u8);
    }
    [record, data].concat()
}

/// A string of XLSB.
pub fn wide(text: &str) -> Vec<u8> {
    [u32s(&[text.encode_utf16().count() as u32]), utf16(text)].concat()
}

/// A record of XLS.
pub fn biff(kind: u16, fields: &[&[u8]]) -> Vec<u8> {
    let data = fields.concat();
    [u16s(&[kind, data.len() as u16]), data].concat()
}

/// A string of BIFF8 with a count of two bytes.
pub fn unicode(text: &str) -> Vec<u8> {
    let count = u16s(&[text.encode_utf16().count() as u16]);
    if text.is_ascii() { [&count[..], &[0], text.as_bytes()].concat() } else { [count, vec![1], utf16(text)].concat() }
}

/// A `BOF`, some records and an `EOF`.
pub fn substream(version: u16, kind: u16, records: &[u8]) -> Vec<u8> {
    [&biff(0x809, &[&u16s(&[version, kind, 0, 0, 0, 0, 0, 0])]), records, &biff(0x0A, &[])].concat()
}

/// The workbook stream of BIFF5 (0x500) or BIFF8 (0x600). Each sheet has a name, a state and records.
pub fn workbook_stream(version: u16, globals: &[u8], sheets: &[(&[u8], u8, Vec<u8>)]) -> Vec<u8> {
    let bodies: Vec<_> = sheets.iter().map(|(.., records)| substream(version, 0x10, records)).collect();
    let with_sheets_at = |mut position: usize| {
        let mut records = globals.to_vec();
        for ((name, state, _), body) in sheets.iter().zip(&bodies) {
            let flags: &[u8] = if version == 0x600 { &[0] } else { &[] };
            records.extend(biff(0x85, &[&u32s(&[position as u32]), &[*state, 0, name.len() as u8], flags, name]));
            position += body.len();
        }
        substream(version, 5, &records)
    };
    [with_sheets_at(with_sheets_at(0).len()), bodies.concat()].concat()
}
