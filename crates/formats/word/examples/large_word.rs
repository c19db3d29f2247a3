//! Writes a large document for the benchmark: `large_word FORMAT PARAGRAPHS PATH`.
//!
//! Paragraphs have about 500 characters in three runs. Every twentieth is a heading, and three in fifty are table rows.

#[path = "../tests/all/build.rs"]
mod build;

use build::{DocBuilder, docx};
use sieva_testkit::{Prose, compound, write_large};

enum Block {
    Heading(String),
    /// The second run is bold.
    Paragraph([String; 3]),
    Row([String; 4]),
}

fn main() -> Result<(), String> {
    write_large(&["docx", "doc", "rtf"], "paragraphs", |format, count| {
        let mut prose = Prose::default();
        let blocks = (0..count).map(|number| match number {
            _ if number % 50 > 46 => Block::Row([1, 2, 4, 1].map(|words| prose.words(words))),
            _ if number % 20 == 0 => Block::Heading(prose.words(3)),
            _ => Block::Paragraph([22, 2, 22].map(|words| prose.words(words) + " ")),
        });
        match format {
            "docx" => docx(&blocks.map(xml).collect::<String>().replace("</w:tbl><w:tbl>", ""), &[]),
            "rtf" => format!(r"{{\rtf1\ansi{{\fonttbl{{\f0 Arial;}}}}{}}}", blocks.map(rtf).collect::<String>()).into(),
            _ => compound(blocks.fold(DocBuilder::default(), binary).streams()),
        }
    })
}

fn xml(block: Block) -> String {
    let run =
        |text: &str, properties: &str| format!(r#"<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>"#);
    match block {
        Block::Heading(text) => format!(r#"<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>{}</w:p>"#, run(&text, "")),
        Block::Paragraph([first, bold, last]) => {
            let runs = run(&first, "") + &run(&bold, "<w:rPr><w:b/></w:rPr>") + &run(&last, "");
            format!(r#"<w:p w:rsidR="00A1B2C3"><w:pPr><w:jc w:val="both"/></w:pPr>{runs}</w:p>"#)
        }
        Block::Row(cells) => {
            let cells = cells.map(|text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(&text, "")));
            format!("<w:tbl><w:tr>{}</w:tr></w:tbl>", cells.concat())
        }
    }
}

fn rtf(block: Block) -> String {
    let plain = match block {
        Block::Heading(text) => format!("\\pard\\outlinelevel0 {text}\\par\n"),
        Block::Paragraph([first, bold, last]) => {
            format!("\\pard\\qj\\plain\\f0\\fs22 {first}{{\\b {bold}}}{last}\\par\n")
        }
        Block::Row(cells) => {
            format!(
                "\\trowd\\cellx2000\\cellx4000\\cellx6000\\cellx8000\\pard\\intbl {}\\cell\\row\n",
                cells.join("\\cell ")
            )
        }
    };
    plain.encode_utf16().fold(String::new(), |mut escaped, unit| {
        match u8::try_from(unit) {
            Ok(byte @ ..0x80) => escaped.push(byte.into()),
            _ => escaped += &format!("\\u{}?", unit as i16),
        }
        escaped
    })
}

fn binary(mut doc: DocBuilder, block: Block) -> DocBuilder {
    match block {
        Block::Heading(text) => doc.paragraph(&(text + "\r"), &[0x40, 0x26, 0]),
        Block::Paragraph([first, bold, last]) => {
            doc.run(&first, &[]).run(&bold, &[0x35, 0x08, 1]).paragraph(&(last + "\r"), &[])
        }
        Block::Row(cells) => {
            let in_cells =
                cells.into_iter().fold(&mut doc, |doc, text| doc.paragraph(&(text + "\x07"), &[0x16, 0x24, 1]));
            in_cells.paragraph("\x07", &[0x16, 0x24, 1, 0x17, 0x24, 1])
        }
    };
    doc
}
