use sieva_core::{PropertyKey, Request, Role, Section, Status, Visibility, keys};
use sieva_testkit::Harness;

use crate::builder::{Pdf, at, deflate, text};

#[test]
fn comments_and_field_values_come_once_on_their_page() {
    let mut pdf = Pdf::default();
    let look = pdf.stream("/BBox[0 0 612 792]", at(50, 50, "Ada"));
    let field = pdf.add("<</FT/Tx/T(name)/TU(Your name)/V(Ada)>>");
    let stamp = pdf.stream("/BBox[0 0 612 792]", at(50, 50, "Approved"));
    let widget = format!("<</Subtype/Widget/Parent {field}/AP<</N {look}>>>>");
    let note = pdf.add("<</Subtype/Text/T(Bo)/Contents(Check this)>>");
    let unplaced = pdf.add("<</FT/Ch/T(size)/V(l)/Opt[[(s)(Small)][(l)(Large)]]>>");
    pdf.catalog = format!("/AcroForm<</Fields[{field} {unplaced}]>>");
    let annotations = format!(
        "/Annots[{widget}{widget}{note}<</Subtype/Popup/Parent {note}/Contents(Check this)>>\
         <</Subtype/Stamp/AP<</N {stamp}>>>><</Subtype/FreeText/F 2/RC(<body><p>Rich &amp; hidden</p></body>)>>]"
    );
    let outcome = pdf.page_with("", &annotations).read();
    let lines: Vec<_> = text(&outcome).lines().filter(|line| !line.is_empty()).collect();
    assert_eq!(lines, ["Your name: Ada", "Bo: Check this", "Approved", "Rich & hidden", "size: Large"]);
    let note = outcome.chunk("Check");
    assert_eq!((note.role, &note.location.section), (Role::Comment, &Section::Page(1)));
    assert_eq!(outcome.chunk("Rich").visibility, Visibility::Hidden);
}

#[test]
fn bookmarks_are_a_nested_list() {
    let mut pdf = Pdf::default();
    let child = pdf.add("<</Title<FEFF00C9007400E9>>>");
    let top = pdf.add(format!("<</Title(Seasons)/First {child}>>"));
    pdf.catalog = format!("/Outlines<</First {top}>>");
    let outcome = pdf.page("").read();
    assert_eq!(["Seasons", "Été"].map(|title| outcome.chunk(title).role), [Role::ListItem(1), Role::ListItem(2)]);
}

#[test]
fn attachments_are_embedded_once_under_their_names() {
    let mut pdf = Pdf::default();
    let inner = Pdf::default().page(&at(50, 700, "inner")).bytes();
    let data = [pdf.stream("/Filter/FlateDecode", deflate(&inner)), pdf.stream("", "pinned")];
    let listed = pdf.add(format!("<</F(a.pdf)/UF<FEFF00E9002E007000640066>/EF<</F {0}/UF {0}>>>>", data[0]));
    pdf.catalog = format!("/Names<</EmbeddedFiles<</Kids[<</Names[(key){listed}]>>]>>>>/AF[{listed}]");
    let annotation = format!("/Annots[<</Subtype/FileAttachment/FS<</F(note.txt)/EF<</F {}>>>>>>]", data[1]);
    let outcome = pdf.page_with("", &annotation).read();
    let embedded: Vec<_> = outcome.embedded.iter().map(|file| (file.name.as_str(), &file.bytes[..])).collect();
    assert_eq!(embedded, [("note.txt", &b"pinned"[..]), ("é.pdf", &inner)]);
}

#[test]
fn properties_come_from_info_and_then_xmp_without_reading_a_page() {
    let mut pdf = Pdf::default();
    let xmp = pdf.stream(
        "",
        r#"<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:d="http://purl.org/dc/elements/1.1/">
           <r:Description d:title="Older" d:creator="Ada"/></r:RDF>"#,
    );
    pdf.catalog = format!("/Lang(fr-CA)/Metadata {xmp}");
    pdf.trailer = r"/Info<</Title(Plan \204 B)/CreationDate(D:20200131103000+01'30')/Client#20Name(Acme)>>".into();
    let file = pdf.page_of("/Contents 99 0 R").page("").bytes();
    let outcome = Harness::new(&sieva_pdf::Pdf).with(|it| it.request = Request::properties()).run(file);
    assert_eq!(outcome.status, Status::Ok);
    let keys = [
        keys::TITLE,
        keys::AUTHOR,
        keys::DATE_CREATED,
        keys::PAGE_COUNT,
        keys::LANGUAGE,
        PropertyKey::custom("Client Name"),
    ];
    assert_eq!(keys.map(|key| outcome.shown(key)), ["Plan — B", "Ada", "2020-01-31T09:00:00Z", "2", "fr-CA", "Acme"]);
}

fn xfa(document: &str) -> sieva_testkit::Outcome {
    let mut pdf = Pdf::default();
    let packets = pdf.stream("", document);
    pdf.catalog = format!("/AcroForm<</XFA {packets}>>");
    pdf.page("").read()
}

#[test]
fn an_xfa_form_gives_its_wording_and_its_data() {
    let outcome = xfa("<xdp><config><text>no</text></config><template><draw><value><text>Order</text></value></draw>\
                       <script>no</script></template><datasets><data><form><city>Oslo</city><zip/></form></data></datasets></xdp>");
    assert_eq!(text(&outcome), "Order\ncity: Oslo");
}

#[test]
fn xfa_fetches_nothing_and_may_nest_deeply() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("secret.txt");
    std::fs::write(&path, "leaked").unwrap();
    let (open, close) = ("<a>".repeat(20_000), "</a>".repeat(20_000));
    let doctype = format!("<!DOCTYPE xdp [<!ENTITY e SYSTEM 'file://{}'>]>", path.display());
    let outcome = xfa(&format!("{doctype}<xdp><datasets><data><x>&e;</x>{open}deep{close}</data></datasets></xdp>"));
    assert!(outcome.text.contains("a: deep") && !outcome.text.contains("leaked"), "{outcome:?}");
}

#[test]
fn the_text_of_a_tiling_pattern_comes_once() {
    let mut pdf = Pdf::default();
    let tile = pdf.stream("/PatternType 1/Resources<</Font<<>>>>", at(0, 0, "Draft"));
    pdf.resources = format!("/Pattern<</P {tile}>>");
    assert_eq!(text(&pdf.page(&"/P scn 0 0 600 700 re f ".repeat(2)).read()), "Draft");
}
