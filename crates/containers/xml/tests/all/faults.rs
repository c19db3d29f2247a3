//! Documents as they really are, and hostile ones.

use sieva_xml::{Ns, Reader, root_of};

use crate::scan;

#[test]
fn faults_that_lose_nothing_are_passed_over() {
    assert_eq!(scan("<a>x & y < z &nope;</b></a>"), "<{}a>x & y < z &nope;</a>");
    assert_eq!(scan("<a><br><p>x</a>"), "<{}a><{}br><{}p>x</p></br></a>");
    assert_eq!(scan("<a b=1 c d = 'x'e=\"y\"></a >"), "<{}a b=1 c= d=x e=y></a>");
}

#[test]
fn a_cut_off_document_gives_its_text_and_then_an_error() {
    for cut in ["<a>text", "<a>text<", "<a>text<b c='", "<a>text<!-- ", "<a><![CDATA[text", "<a>text</a"] {
        assert_eq!(scan(cut), "<{}a>text!");
    }
}

#[test]
fn any_encoding_is_read() {
    let wide: Vec<u8> = "\u{FEFF}<a>żółć</a>".encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(scan(&wide), "<{}a>żółć</a>");
    assert_eq!(scan("\u{FEFF}<a>é</a>"), "<{}a>é</a>");
    assert_eq!(scan(b"<?xml version='1.0' encoding='windows-1251'?><a>\xE4\xE0</a>"), "<{}a>да</a>");
    assert_eq!(scan(b"<a>un caf\xE9 tr\xE8s serr\xE9</a>"), "<{}a>un café très serré</a>");
    assert_eq!(root_of(&wide).unwrap().name, "a");
}

#[test]
fn internal_entities_expand_and_external_ones_are_not_fetched() {
    let doctype = "<!DOCTYPE a [<!-- ' ] --><!ENTITY x '1&y;'><!ENTITY y '<b>2</b>'><!ENTITY z SYSTEM 'other.xml'>]>";
    assert_eq!(scan(format!("{doctype}<a v='&x;'>&x;&z;.</a>")), "<{}a v=12>12.</a>");
}

#[test]
fn entities_that_multiply_or_loop_are_refused() {
    let levels: String = (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    for subset in [format!("<!ENTITY e0 '{}'>{levels}", "ha".repeat(50)), "<!ENTITY e9 '&e9;&e9;'>".into()] {
        let document = format!("<!DOCTYPE a [{subset}]><a>&e9;</a>");
        let mut xml = Reader::from_slice(document.as_bytes(), &[]);
        xml.root().unwrap();
        assert!(xml.element_text().unwrap_err().to_string().contains("expand"));
    }
}

#[test]
fn deep_nesting_keeps_its_text() {
    let document = format!("{}deep{}", "<a>".repeat(100_000), "</a>".repeat(100_000));
    let mut xml = Reader::from_slice(document.as_bytes(), &[]);
    xml.root().unwrap();
    assert_eq!(xml.element_text().unwrap(), "deep");
}

#[test]
fn several_uris_share_an_id_and_declarations_end_with_their_element() {
    const ONE: Ns = Ns::new(1);
    let document = b"<r xmlns:p='old'><p:a/><a xmlns='new'><b/></a><a/><p:a xmlns:p='x'/><p:a/><q:a/></r>";
    let mut xml = Reader::from_slice(document, &[("old", ONE), ("new", ONE)]);
    xml.root().unwrap();
    let found: Vec<_> = std::iter::from_fn(|| xml.child(1).unwrap().map(|child| child.ns)).collect();
    assert_eq!(found, [ONE, ONE, Ns::NONE, Ns::OTHER, ONE, Ns::OTHER]);
}

#[test]
fn the_root_is_found_in_a_cut_off_head() {
    let root = root_of(b"<?xml version='1.0'?>\n<!-- c --><p:doc xmlns:p='urn:p' xmlns:q='ur").unwrap();
    assert_eq!((root.namespace.as_str(), root.name.as_str()), ("urn:p", "doc"));
    assert_eq!(root_of(b"words <a/>"), None);
}

#[test]
fn skipping_ends_where_scanning_does() {
    let elements = [
        "<a/>",
        "<a><b>x</b></a>",
        "<a><ab></ab></a>",
        "<a><b/></a >",
        "<a><b><a>x</a></b><a/></a>",
        "<a><!-- </a> --><![CDATA[</a>]]><?a </a>?></a>",
        "<a><open></a>",
        "<p><a>never closed</p>",
        &format!("<a>{}</a>", "<b>é</b>".repeat(20_000)),
    ];
    let document = format!("<r>{:300}{}<last/></r>", "", elements.concat());
    for size in crate::WINDOWS {
        let [mut skipping, mut scanning] =
            [(); 2].map(|()| Reader::from_slice(document.as_bytes(), &[]).with_window(size));
        for element in elements {
            for xml in [&mut skipping, &mut scanning] {
                xml.find(0, sieva_xml::Ns::NONE, b"a").unwrap().expect(element);
            }
            skipping.skip_element().unwrap();
            let depth = scanning.depth();
            while scanning.depth() >= depth {
                scanning.next().unwrap();
            }
            assert_eq!((skipping.offset(), skipping.depth()), (scanning.offset(), scanning.depth()), "{element:.40}");
        }
    }
}

#[test]
fn the_text_of_an_only_child_is_taken_whole_or_not_at_all() {
    for (content, expected) in
        [("<v>12</v>", Some("12")), ("<v>1&amp;2</v>", None), ("<v>1</v><f/>", None), ("<f/><v>1</v>", None)]
    {
        let document = format!("<r><c>{content}</c><last/></r>");
        let mut xml = Reader::from_slice(document.as_bytes(), &[]);
        xml.root().unwrap();
        xml.child(1).unwrap();
        assert_eq!(xml.only_child_text(b'v'), expected);
        let next = xml.descendant(1).unwrap().unwrap().name;
        assert_eq!(next, if expected.is_some() { b"last" } else { &content.as_bytes()[1..2] });
    }
}

#[test]
fn only_a_repeated_element_is_recalled() {
    let elements = "<a><b/></a><a><b/></a><a><b/><b/></a><a/><p><a><b/><b/><b/></p><a><b/><b/></a>";
    let document = format!("<r>{elements}</r>");
    let (mut xml, mut recent) = (Reader::from_slice(document.as_bytes(), &[]), sieva_xml::Recent::default());
    let (mut counts, mut reads) = (Vec::new(), 0);
    while xml.find(0, sieva_xml::Ns::NONE, b"a").unwrap().is_some() {
        let count_children = |xml: &mut Reader<'_>| {
            reads += 1;
            let depth = xml.depth();
            Ok(std::iter::from_fn(|| xml.child(depth).unwrap().map(drop)).count())
        };
        counts.push(recent.read(&mut xml, count_children).unwrap());
    }
    assert_eq!((counts, reads), (vec![1, 1, 2, 0, 3, 2], 4));
}
