//! Builders of documents, for the tests and the benchmark.

use sieva_testkit::zip;

pub const NAMESPACES: &str = concat!(
    r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" "#,
    r#"xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" "#,
    r#"xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" "#,
    r#"xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" "#,
    r#"xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:new="urn:unknown""#,
);

pub fn part(root: &str, content: &str) -> String {
    format!(r#"<?xml version="1.0" encoding="UTF-8"?><w:{root} {NAMESPACES}>{content}</w:{root}>"#)
}

fn relationships<'a>(rows: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let rows = rows.map(|(kind, name)| format!(r#"<Relationship Id="{kind}" Type="{types}/{kind}" Target="{name}"/>"#));
    let rows: String = rows.collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{rows}</Relationships>"#
    )
}

/// A DOCX file. Each further part has the kind of its relationship, which is also its id, a name and content.
pub fn docx(body: &str, parts: &[(&str, &str, String)]) -> Vec<u8> {
    let types = concat!(
        r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">"#,
        r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#,
        r#"<Default Extension="xml" ContentType="application/xml"/><Override PartName="/word/document.xml" "#,
        r#"ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"#,
    );
    let fixed = [
        ("[Content_Types].xml", types.to_owned()),
        ("_rels/.rels", relationships([("officeDocument", "word/document.xml")].into_iter())),
        ("word/_rels/document.xml.rels", relationships(parts.iter().map(|(kind, name, _)| (*kind, *name)))),
        ("word/document.xml", part("document", &format!("<w:body>{body}</w:body>"))),
    ];
    let parts = parts.iter().map(|(_, name, content)| (format!("word/{name}"), content.clone()));
    zip(fixed.into_iter().map(|(name, content)| (name.to_owned(), content)).chain(parts))
}

/// A Word 97 document in the making. Its text is UTF-16, in one piece.
#[derive(Default)]
pub struct DocBuilder {
    text: Vec<u8>,
    /// The offset that each run or paragraph ends at, and its properties.
    runs: Vec<(u32, Vec<u8>)>,
    paragraphs: Vec<(u32, Vec<u8>)>,
    pub story_lengths: [u32; 8],
    /// Which story text is added to.
    pub story: usize,
    /// Further tables: the position of each in the FIB, its declared length, and its bytes.
    pub tables: Vec<(usize, usize, Vec<u8>)>,
}

const TEXT_START: u32 = 1024;

impl DocBuilder {
    pub fn run(&mut self, text: &str, sprms: &[u8]) -> &mut Self {
        self.text.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        self.story_lengths[self.story] += text.encode_utf16().count() as u32;
        self.runs.push((TEXT_START + self.text.len() as u32, [&[sprms.len() as u8], sprms].concat()));
        self
    }

    /// Adds text that ends with a paragraph or cell mark.
    pub fn paragraph(&mut self, text: &str, sprms: &[u8]) -> &mut Self {
        self.run(text, &[]);
        let words = sprms.len().div_ceil(2) + 1;
        let mut properties = [&[0, words as u8, 0, 0], sprms].concat();
        properties.resize(2 + 2 * words, 0);
        self.paragraphs.push((TEXT_START + self.text.len() as u32, properties));
        self
    }

    pub fn streams(&self) -> [(&'static str, Vec<u8>); 2] {
        let mut main = [&[0; TEXT_START as usize][..], &self.text].concat();
        let (runs, paragraphs) = (add_pages(&mut main, &self.runs, 1), add_pages(&mut main, &self.paragraphs, 13));
        let positions = [12 + 4, 0, self.text.len() as u32 / 2].map(u32::to_le_bytes).concat();
        let pieces = [&[2], &positions[..], &[0, 0], &TEXT_START.to_le_bytes(), &[0, 0]].concat();
        let tables = [(12, runs), (13, paragraphs), (33, pieces)].map(|(at, bytes)| (at, bytes.len(), bytes));
        let mut put = |at: usize, bytes: &[u8]| main[at..at + bytes.len()].copy_from_slice(bytes);
        put(0, &[0xEC, 0xA5, 0xC1, 0, 0, 0, 9, 4, 0, 0, 0, 0x12, 0xBF, 0]);
        put(0x18, &[TEXT_START, TEXT_START + self.text.len() as u32, 14].map(u32::to_le_bytes).concat());
        put(0x3E, &[22, 0]);
        put(0x4C, &self.story_lengths.map(u32::to_le_bytes).concat());
        put(0x98, &[93, 0]);
        let mut table = Vec::new();
        for (at, length, bytes) in tables.iter().chain(&self.tables) {
            put(0x9A + 8 * at, &[table.len() as u32, *length as u32].map(u32::to_le_bytes).concat());
            table.extend(bytes);
        }
        [("WordDocument", main), ("1Table", table)]
    }
}

/// Appends pages of formatting, and gives their index.
fn add_pages(main: &mut Vec<u8>, runs: &[(u32, Vec<u8>)], entry_size: usize) -> Vec<u8> {
    main.resize(main.len().next_multiple_of(512), 0);
    let (mut bounds, mut numbers) = (vec![TEXT_START], Vec::new());
    for runs in runs.chunks(12) {
        let mut page: Vec<u8> =
            bounds.last().into_iter().chain(runs.iter().map(|run| &run.0)).flat_map(|end| end.to_le_bytes()).collect();
        let entries = page.len();
        page.resize(entries + entry_size * runs.len(), 0);
        for (at, (_, properties)) in runs.iter().enumerate() {
            page.resize(page.len().next_multiple_of(2), 0);
            page[entries + at * entry_size] = (page.len() / 2) as u8;
            page.extend(properties);
        }
        page.resize(511, 0);
        page.push(runs.len() as u8);
        bounds.extend(runs.last().map(|run| run.0));
        numbers.push(main.len() as u32 / 512);
        main.extend(page);
    }
    bounds.into_iter().chain(numbers).flat_map(u32::to_le_bytes).collect()
}
