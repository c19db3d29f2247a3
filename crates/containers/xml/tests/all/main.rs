//! Tests of the scanner.

mod faults;
mod oracle;

use sieva_core::Result;
use sieva_xml::{Event, Reader};

const WINDOWS: [usize; 8] = [1, 2, 7, 16, 33, 100, 1000, 1 << 17];

/// The events as one string: `<{uri}name a=1>text</name>`.
fn trace(mut xml: Reader<'_>, output: &mut String) -> Result<()> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    loop {
        match xml.next()? {
            Event::Start(element) => {
                *output += &format!("<{{{}}}{}", element.namespace_uri(), text(element.name));
                for attribute in element.attributes().filter(|attribute| !attribute.is_declaration()) {
                    *output += &format!(" {}={}", text(attribute.name), attribute.value());
                }
                *output += ">";
            }
            Event::End(end) => *output += &format!("</{}>", text(end.name)),
            Event::Text(piece) => *output += piece,
            Event::Eof => return Ok(()),
        }
    }
}

/// The trace, ending in `!` after an error. It must be the same at every window size.
fn scan(document: impl AsRef<[u8]>) -> String {
    let traces = WINDOWS.map(|size| {
        let mut output = String::new();
        let ended = trace(Reader::from_slice(document.as_ref(), &[]).with_window(size), &mut output);
        output + if ended.is_ok() { "" } else { "!" }
    });
    assert!(traces.iter().all(|trace| *trace == traces[0]), "{traces:#?}");
    traces[0].clone()
}
