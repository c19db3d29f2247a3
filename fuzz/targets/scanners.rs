//! The XML scanner, whose window is unsafe code, and the HTML tokenizer. They run under AddressSanitizer.
#![no_main]

use std::hint::black_box;

use sieva_core::{Filter, Result};
use sieva_fuzz::reading::read_with;
use sieva_fuzz::{Target, mutate, whole};
use sieva_markup::{HtmlFilter, XmlFilter};
use sieva_xml::{Event, Ns, Reader};

sieva_fuzz::program!(&[
    Target { name: "xml", run: xml, seeds: xml_seeds, mutate: mutate::bytes },
    Target {
        name: "html",
        run: |content| read_with(content, |input, sink| HtmlFilter.extract(input, sink)),
        seeds: |name, content| whole(content, name.contains(".htm")),
        mutate: mutate::bytes,
    },
]);

fn xml(content: &[u8]) {
    let namespaces = [("http://www.w3.org/1999/xhtml", Ns::new(8))];
    black_box(sieva_xml::root_of(content));
    _ = walk(Reader::from_slice(content, &namespaces));
    // A small window puts a refill in the middle of every construct.
    _ = walk(Reader::new(content, &namespaces).with_window(16 + content.len() % 200));
    read_with(content, |input, sink| XmlFilter.extract(input, sink));
}

/// XML files, and the short sheets of workbooks, for which the scanner has a path of its own.
fn xml_seeds(name: &str, content: &[u8]) -> Vec<Vec<u8>> {
    if !name.ends_with(".xlsx") {
        return whole(content, content.starts_with(b"<?xml"));
    }
    let sheets =
        mutate::members(content).into_iter().filter(|(name, part)| name.ends_with("sheet1.xml") && part.len() < 4096);
    sheets.map(|(_, part)| part).collect()
}

/// Takes each element in one of the ways that filters do.
fn walk(mut xml: Reader<'_>) -> Result<()> {
    loop {
        let element = match xml.next()? {
            Event::Start(element) => element,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        black_box((element.qualified_name(), element.namespace_uri(), element.number::<u32>(b"id")));
        element.attributes().for_each(|attribute| _ = black_box((attribute.ns(), attribute.value())));
        match element.name.len() {
            1 => _ = black_box(xml.only_child_text(b'v')),
            5 => xml.skip_element()?,
            7 => _ = xml.element_text()?,
            _ => {}
        }
    }
}
