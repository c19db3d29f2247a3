//! The scanner against quick-xml, on generated documents.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use quick_xml::name::ResolveResult;

use crate::scan;

fn oracle(document: &str) -> String {
    fn text(bytes: impl AsRef<[u8]>) -> String {
        String::from_utf8(bytes.as_ref().into()).unwrap()
    }
    let mut reader = quick_xml::NsReader::from_str(document);
    reader.config_mut().expand_empty_elements = true;
    let mut output = String::new();
    loop {
        output += &match reader.read_resolved_event().unwrap() {
            (namespace, Event::Start(start)) => {
                let uri = if let ResolveResult::Bound(uri) = namespace { text(uri.0) } else { String::new() };
                let attributes =
                    start.attributes().flatten().filter(|found| found.key.as_namespace_binding().is_none());
                let attributes: String = attributes
                    .map(|found| {
                        let (name, value) = (text(found.key.local_name().into_inner()), text(&*found.value));
                        format!(" {name}={}", unescape(&value).unwrap())
                    })
                    .collect();
                format!("<{{{uri}}}{}{attributes}>", text(start.local_name().into_inner()))
            }
            (_, Event::End(end)) => format!("</{}>", text(end.local_name().into_inner())),
            (_, Event::Text(piece)) => text(&*piece),
            (_, Event::CData(piece)) => text(&*piece),
            (_, Event::GeneralRef(name)) => unescape(&format!("&{};", text(&*name))).unwrap().into_owned(),
            (_, Event::Eof) => return output,
            _ => String::new(),
        };
    }
}

fn content() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        "[a-z é語😀>\"'\n]{1,40}",
        select(&["&amp;", "&lt;", "&#233;", "&#x1F600;", "<?pi a>b?>", "<!-- <é> - -->"][..]).prop_map(String::from),
        "[a<&é\\]]{0,20}".prop_map(|text| format!("<![CDATA[{text}]]>")),
    ];
    leaf.prop_recursive(5, 60, 6, |inner| {
        let name = "(p:|longprefix:)?[a-cé][a-z]{0,36}";
        let attributes = "( a=\"[a-z>'/é]{0,30}\")?(\n p:b ?= ?'[x\">n]{0,9}(&amp;)?')?( xmlns(:p)?=\"u[12]\")? ?";
        (name, attributes, prop::collection::vec(inner, 0..6)).prop_map(|(name, attributes, children)| {
            match children.concat().as_str() {
                "" => format!("<{name}{attributes}/>"),
                children => format!("<{name}{attributes}>{children}</{name}>"),
            }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn agrees_with_quick_xml_at_every_window_size(content in content()) {
        // The window is never smaller than the head, so the document starts with that much padding.
        let document = format!("<r xmlns:p='u0' xmlns:longprefix='u3'>{:250}{content}</r>", "");
        prop_assert_eq!(scan(&document), oracle(&document));
    }

    #[test]
    fn any_soup_scans_alike_at_every_window_size(soup in "(<a|</a|<é|<!|<\\?|[<>/='&;: \\]é-]|xmlns){0,60}") {
        scan(format!("<r>{:250}{soup}", ""));
    }
}
