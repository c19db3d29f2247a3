//! Packets in the forms that RDF allows.

use sieva_core::{Filter, Format, Input, PropertyKey, Result, Sink, keys};
use sieva_testkit::Outcome;

struct Packet;

impl Filter for Packet {
    fn name(&self) -> &str {
        "xmp"
    }

    fn formats(&self) -> &[Format] {
        &[]
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        sieva_xmp::read(input.source.reader(), sink)
    }
}

fn read(descriptions: &str) -> Outcome {
    let packet = format!(
        r#"<?xpacket begin=""?><x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/"
        xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:p="http://ns.adobe.com/pdfx/1.3/" xmlns:mm="urn:history"
        >{descriptions}</rdf:RDF></x:xmpmeta><?xpacket end="w"?>"#
    );
    sieva_testkit::extract(&Packet, packet)
}

#[test]
fn arrays_give_every_item_or_the_default_language() {
    let outcome = read(
        r#"<rdf:Description><dc:title><rdf:Alt><rdf:li xml:lang="de">Plan B</rdf:li>
        <rdf:li xml:lang="x-default">Plan &amp; map</rdf:li></rdf:Alt></dc:title>
        <dc:creator><rdf:Seq><rdf:li>Ada</rdf:li> <rdf:li>Bo</rdf:li></rdf:Seq></dc:creator></rdf:Description>"#,
    );
    assert_eq!([keys::TITLE, keys::AUTHOR].map(|key| outcome.shown(key)), ["Plan & map", "Ada; Bo"]);
}

#[test]
fn attributes_are_properties_too() {
    let outcome = read(r#"<rdf:Description e:FNumber="28/10" e:GPSLatitude="51,30.25N" p:Caseↂ0020No="7"/>"#);
    let keys = [keys::F_NUMBER, keys::LATITUDE, keys::LATITUDE_REF, PropertyKey::custom("Case No")];
    assert_eq!(keys.map(|key| outcome.shown(key)), ["2.8", "51; 30; 15", "N", "7"]);
}

#[test]
fn descriptions_of_other_documents_are_passed_over_at_any_depth() {
    let (open, close) = ("<mm:Pantry>".repeat(20_000), "</mm:Pantry>".repeat(20_000));
    let outcome = read(&format!(
        r#"<rdf:Description>{open}<rdf:Description dc:title="Other"/>{close}<dc:title>Own</dc:title></rdf:Description>"#
    ));
    assert_eq!(outcome.shown(keys::TITLE), "Own");
}
