//! Writes a large OpenDocument file for the benchmark: `large_odf FORMAT SIZE PATH`.

#[path = "../tests/all/build.rs"]
mod build;

use sieva_testkit::{Prose, write_large};

const STYLES: &str = r#"<office:automatic-styles><style:style style:name="T1" style:family="text">
    <style:text-properties fo:font-weight="bold"/></style:style></office:automatic-styles>"#;

fn main() -> Result<(), String> {
    write_large(&["odt", "ods", "odp"], "paragraphs, rows or slides", |format, count| {
        let mut prose = Prose::default();
        let mut all =
            |one: fn(&mut Prose, u32) -> String| (0..count).map(|index| one(&mut prose, index)).collect::<String>();
        let (kind, content) = match format {
            "odt" => ("text", all(paragraph)),
            "ods" => ("spreadsheet", format!(r#"<table:table table:name="Orders">{}</table:table>"#, all(row))),
            _ => ("presentation", all(slide)),
        };
        let content = build::xml("document-content", &(STYLES.to_owned() + &build::body(kind, &content)));
        build::package(kind, &[("content.xml", content)], &[])
    })
}

fn paragraph(prose: &mut Prose, index: u32) -> String {
    let [before, bold, after] = [20, 2, 20].map(|count| prose.words(count));
    match index % 20 {
        0 => format!(r#"<text:h text:outline-level="1">{bold}</text:h>"#),
        7 => format!("<text:list><text:list-item><text:p>{before}</text:p></text:list-item></text:list>"),
        13 => format!(
            "<text:p>{before}<text:note><text:note-body><text:p>{after}</text:p></text:note-body></text:note>.</text:p>"
        ),
        _ => format!(
            r#"<text:p text:style-name="Body">{before} <text:span text:style-name="T1">{bold}</text:span> {after}.</text:p>"#
        ),
    }
}

fn row(prose: &mut Prose, index: u32) -> String {
    let cell = |attributes: &str, text: &str| {
        format!("<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>")
    };
    let texts = [4, 1].map(|count| cell(r#"office:value-type="string""#, &prose.words(count)));
    let numbers = [f64::from(index), f64::from(prose.below(1_000_000)) / 100.0, prose.below(500).into()];
    let numbers = numbers
        .map(|number| cell(&format!(r#"office:value-type="float" office:value="{number}""#), &number.to_string()));
    let rest = r#"<table:table-cell table:number-columns-repeated="1019"/>"#;
    format!("<table:table-row>{}{}{rest}</table:table-row>", texts.concat(), numbers.concat())
}

fn slide(prose: &mut Prose, _: u32) -> String {
    let mut frame = |class: &str, paragraphs: u32| {
        let text: String = (0..paragraphs).map(|_| format!("<text:p>{}</text:p>", prose.words(6))).collect();
        format!(
            r#"<draw:frame presentation:class="{class}" svg:x="1cm" svg:y="2cm"><draw:text-box>{text}</draw:text-box></draw:frame>"#
        )
    };
    format!(
        "<draw:page>{}{}<presentation:notes>{}</presentation:notes></draw:page>",
        frame("title", 1),
        frame("outline", 5),
        frame("notes", 3)
    )
}
