use sieva_core::{Status, WarningKind, keys};
use sieva_publication::XpsFilter;
use sieva_testkit::{Harness, extract, zip_stored};

use crate::words;

/// A font of 1000 units an em whose glyph 1 is 900 wide, disguised with the GUID in its name.
fn font() -> Vec<u8> {
    let mut font = vec![0; 200];
    for (index, (tag, offset)) in [(b"head", 60), (b"hhea", 100), (b"hmtx", 160)].into_iter().enumerate() {
        font[12 + index * 16..][..4].copy_from_slice(tag);
        font[12 + index * 16 + 11] = offset;
    }
    for (offset, value) in [(78, 1000u16), (134, 2), (164, 900)] {
        font[offset..][..2].copy_from_slice(&value.to_be_bytes());
    }
    font[15] ^= 0xAB;
    font[31] ^= 0xAB;
    font
}

/// A document whose second page is stored in pieces.
fn document(content: &str) -> Vec<u8> {
    let page = format!("<FixedPage>{content}</FixedPage>");
    let (front, back) = page.as_bytes().split_at(page.len() / 2);
    let first = format!("<FixedPage>{}</FixedPage>", run(0, 0, "cover", ""));
    zip_stored([
        (
            "_rels/.rels",
            &br#"<Relationships><Relationship Type="x/fixedrepresentation" Target="/s.fdseq"/></Relationships>"#[..],
        ),
        ("s.fdseq", br#"<FixedDocumentSequence><DocumentReference Source="d/d.fdoc"/></FixedDocumentSequence>"#),
        ("d/1.fpage/[0].piece", front),
        (
            "d/d.fdoc",
            br#"<FixedDocument><PageContent Source="9.fpage"/><PageContent Source="1.fpage"/></FixedDocument>"#,
        ),
        ("d/1.fpage/[1].last.piece", back),
        ("d/9.fpage", first.as_bytes()),
        ("AB000000-0000-0000-0000-000000000000.odttf", &font()),
    ])
}

fn run(x: u32, y: u32, text: &str, indices: &str) -> String {
    let font = r#"FontUri="/AB000000-0000-0000-0000-000000000000.odttf" FontRenderingEmSize="10""#;
    format!(r#"<Glyphs {font} OriginX="{x}" OriginY="{y}" UnicodeString="{text}" Indices="{indices}"/>"#)
}

fn read(runs: &[String]) -> String {
    words(extract(&XpsFilter, document(&runs.concat())).ok_text().strip_prefix("cover").unwrap())
}

#[test]
fn spaces_follow_from_positions_and_advances() {
    assert_eq!(read(&[run(0, 0, "on", ",50;,50"), run(10, 0, "e", ",50"), run(18, 0, "two", "")]), "one two");
    assert_eq!(read(&[run(0, 0, "abcd", ";,400"), run(0, 20, "{}{x}", "")]), "ab cd {x}");
    // Only the font shows that this glyph reaches the next run.
    assert_eq!(read(&[run(0, 0, "a", "1"), run(9, 0, "b", "1")]), "ab");
}

#[test]
fn lines_are_whole_and_columns_stay_apart() {
    let moved = format!(r#"<Canvas RenderTransform="1,0,0,1,5,0">{}</Canvas>"#, run(0, 0, "ne", ""));
    let runs = [run(0, 0, "o", ",50"), run(0, 12, "two", ""), run(0, 12, "two", ""), moved, run(200, 0, "three", "")];
    assert_eq!(read(&runs), "one two three");
    Harness::new(&XpsFilter).survives_damage(document(&runs.concat()));
}

#[test]
fn a_page_that_is_only_a_picture_is_named() {
    let outcome = extract(&XpsFilter, document("<Path><Path.Fill><ImageBrush/></Path.Fill></Path>"));
    assert_eq!((outcome.status, outcome.shown(keys::PAGE_COUNT).as_str()), (Status::Partial, "2"));
    assert_eq!((outcome.warnings[0].kind, outcome.warnings[0].page), (WarningKind::NeedsOcr, Some(2)));
}
