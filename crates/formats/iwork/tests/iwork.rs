//! Documents of both generations, built in code.

use sieva_core::{Section, Status, keys};
use sieva_iwork::IworkFilter;
use sieva_testkit::{Harness, extract, zip, zip_stored};

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: u64, content: impl AsRef<[u8]>) -> Vec<u8> {
    [varint(field << 3 | 2), varint(content.as_ref().len() as u64), content.as_ref().into()].concat()
}

fn reference(field: u64, id: u64) -> Vec<u8> {
    bytes(field, number(1, id))
}

fn object(id: u64, kind: u64, holds: &[u8], fields: &[Vec<u8>]) -> Vec<u8> {
    let message = fields.concat();
    let header =
        [number(1, id), bytes(2, [number(1, kind), number(3, message.len() as u64), bytes(5, holds)].concat())]
            .concat();
    [varint(header.len() as u64), header, message].concat()
}

fn member(objects: &[Vec<u8>]) -> Vec<u8> {
    let block = snap::raw::Encoder::new().compress_vec(&objects.concat()).unwrap();
    [&((block.len() as u32) << 8).to_le_bytes()[..], &block].concat()
}

fn storage(id: u64, text: &str) -> Vec<u8> {
    object(id, 2001, &[], &[bytes(3, text)])
}

#[test]
fn pages_gives_headings_and_leaves_out_deletions() {
    let entry = |offset, target: Option<u64>| {
        bytes(1, [number(1, offset), target.map_or(vec![], |id| reference(2, id))].concat())
    };
    let style = |id, name: &str| object(id, 2022, &[], &[bytes(1, bytes(1, name))]);
    let styles = bytes(5, [entry(0, Some(3)), entry(6, Some(4))].concat());
    let deletions = bytes(22, [entry(0, None), entry(9, Some(3)), entry(13, None)].concat());
    let objects = [
        object(1, 10_000, &[], &[reference(4, 2)]),
        object(2, 2001, &[], &[bytes(3, "Tides\n𝄞 not high"), styles, deletions]),
        style(3, "Heading 2"),
        style(4, "Body"),
        storage(5, "A box"),
    ];
    let file = zip_stored([("Index/Document.iwa", member(&objects))]);
    let outcome = extract(&IworkFilter, &file);
    assert_eq!(outcome.outline(), "h2[Tides] p[𝄞 high] p[A box]");
    Harness::new(&IworkFilter).reports_cuts(file);
}

#[test]
fn keynote_follows_its_tree_of_slides() {
    let objects = [
        object(1, 1, &[], &[reference(2, 2)]),
        object(2, 2, &[], &[bytes(3, [reference(2, 4), reference(2, 3)].concat())]),
        object(3, 4, &[], &[reference(2, 5)]),
        object(4, 4, &[], &[reference(2, 6)]),
        object(5, 5, &[], &[reference(7, 8)]),
        object(6, 5, &[], &[reference(5, 7)]),
        object(7, 7, &[9], &[]),
        object(8, 2011, &[10], &[]),
        storage(9, "First"),
        storage(10, "Second"),
        storage(11, "Master's prompt"),
    ];
    let inner = zip([("Index/Document.iwa", member(&objects)), ("Index/Slide.iwa", vec![])]);
    let outcome = extract(&IworkFilter, zip([("Talk.key/Index.zip", inner)]));
    assert_eq!(outcome.ok_text().split_whitespace().collect::<Vec<_>>(), ["First", "Second"]);
    assert_eq!(
        (&outcome.chunk("Second").location.section, &*outcome.shown(keys::SLIDE_COUNT)),
        (&Section::Slide(2), "2")
    );
}

#[test]
fn numbers_gives_each_kind_of_cell() {
    let cell = |kind: u8, flags: u8, value: &[u8]| [&[5, kind, 0, 0, 0, 0, 0, 0, flags, 0, 0, 0][..], value].concat();
    let minus_12_5 = (1u128 << 127 | 6175 << 113 | 125).to_le_bytes();
    let cells = [cell(3, 8, &[7, 0, 0, 0]), cell(2, 1, &minus_12_5), cell(5, 4, &86_400f64.to_le_bytes())].concat();
    let row = [number(1, 1), bytes(6, cells), bytes(7, [0, 0, 0xFF, 0xFF, 16, 0, 44, 0])].concat();
    let data = [bytes(3, bytes(1, reference(2, 6))), reference(4, 5)].concat();
    let objects = [
        object(1, 1, &[], &[reference(1, 2)]),
        object(2, 2, &[], &[bytes(1, "Costs"), reference(2, 3)]),
        object(3, 6000, &[4], &[]),
        object(4, 6001, &[], &[bytes(4, data)]),
        object(5, 6005, &[], &[bytes(3, [number(1, 7), bytes(3, "Rope")].concat())]),
        object(6, 6002, &[], &[bytes(5, row)]),
    ];
    let outcome = extract(&IworkFilter, zip([("Index/Document.iwa", member(&objects))]));
    assert!(outcome.outline().ends_with("h1[Costs] table[|A2:Rope|C2:-12.5|D2:2001-01-02]"), "{}", outcome.outline());
}

#[test]
fn a_chart_has_the_titles_that_it_shows() {
    let extension = |fields: &[Vec<u8>]| [bytes(10_000, fields.concat())];
    let objects = [
        object(1, 10_000, &[], &[]),
        object(2, 5021, &[], &extension(&[reference(10, 3), reference(14, 4), reference(16, 5)])),
        object(3, 5023, &[], &extension(&[number(21, 1), bytes(23, "Tides")])),
        object(4, 5027, &[], &extension(&[number(14, 1), bytes(16, "Metres")])),
        object(5, 5027, &[], &extension(&[number(13, 0), bytes(15, "Category Title")])),
    ];
    let outcome = extract(&IworkFilter, zip([("Index/Document.iwa", member(&objects))]));
    assert_eq!(outcome.ok_text(), "Tides\nMetres\n");

    let xml = r#"<sl:document xmlns:sl="http://developer.apple.com/namespaces/sl" xmlns:sf="urn:sf">
        <sl:page-group sl:page="1"><sf:chart-name sf:string="Tides"/></sl:page-group>
        <sf:page-start sf:page-index="0"/><sf:page-start sf:page-index="1"/></sl:document>"#;
    let outcome = extract(&IworkFilter, zip([("index.xml", xml)]));
    assert_eq!((outcome.ok_text(), &*outcome.shown(keys::PAGE_COUNT)), ("Tides\n", "2"));
}

#[test]
fn the_xml_of_2009_gives_text_tables_and_properties() {
    let xml = r#"<sl:document xmlns:sl="http://developer.apple.com/namespaces/sl" xmlns:sf="urn:sf">
        <sf:metadata><sf:title><sf:string sf:string="Log"/></sf:title></sf:metadata>
        <sl:section-prototypes><sf:p>Prompt</sf:p></sl:section-prototypes>
        <sf:p>Cast <sf:span>off</sf:span><sf:ghost-text>hint</sf:ghost-text></sf:p>
        <sf:grid sf:numcols="2"><sf:datasource><sf:t sf:ct="0"><sf:ct sf:s="Port"/></sf:t><sf:n sf:v="1.5"/>
        <sf:g/><sf:f><sf:r><sf:rn sf:v="3"/></sf:r></sf:f></sf:datasource></sf:grid></sl:document>"#;
    let outcome = extract(&IworkFilter, zip([("index.xml", xml)]));
    assert_eq!((&*outcome.outline(), &*outcome.shown(keys::TITLE)), ("p[Cast off] table[|A1:Port|B1:1.5|B2:3]", "Log"));
    assert_eq!(extract(&IworkFilter, zip([(".iwph", "hint")])).status, Status::Encrypted);
}
