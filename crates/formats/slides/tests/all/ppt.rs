use sieva_core::{Role, Section, Status, Visibility};
use sieva_slides::Ppt;
use sieva_testkit::{Harness, compound, extract};

use crate::ppt_build::*;

const SLIDE: u16 = 0x3EE;

fn text_box(top: u32, words: &str) -> Vec<u8> {
    shape([top, 0], text(OTHER, words), &[])
}

fn one_slide(shapes: &[Vec<u8>], in_document: &[Vec<u8>]) -> Vec<u8> {
    presentation(&[vec![(1, document([&[listed(2, 256)], &[], &[]], in_document)), (2, page(SLIDE, 0, shapes, &[]))]])
}

fn sample() -> Vec<u8> {
    let string = |instance, words| atom(0xFBA, instance, &utf16(words));
    let tagged = |record| container(0x1388, 0, &[container(0x138A, 0, &[container(0x138B, 0, &[record])])]);
    let placeholder = container(0xF011, 0, &[atom(0xBC3, 0, &[0, 0, 0, 0, 1, 0, 0, 0])]);
    // Body text has bullets: one level, with the mask and the flag for them.
    let body_style = atom(0xFA3, 1, &[1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0]);
    let master = [shape([0, 0], text(TITLE, "Click to edit"), &[placeholder]), text_box(9, "Acme Ltd")];
    let first = [
        text_box(500, "Lower"),
        shape([100, 0], atom(0xF9E, 0, &u32s(&[1])), &[]),
        group(&[], &[group(&[], &[text_box(0, "Grouped")])]),
        shape([700, 0], Vec::new(), &[container(0xF011, 0, &[atom(0xBC1, 0, &u32s(&[7]))])]),
    ];
    let comment = tagged(container(0x2EE0, 0, &[string(0, "Ann"), string(1, "Check this")]));
    let hidden = atom(0x3F9, 0, &u32s(&[0, 0, 0x4_0000, 0]));
    let margins = container(0xFD9, 3, &[atom(0xFDA, 0, &[0, 0, 0x20, 0]), string(2, "The footer")]);
    let objects = container(0x409, 0, &[container(0xFCC, 0, &[atom(0xFC3, 0, &u32s(&[1, 0, 7, 0, 6, 0]))])]);
    let slides = [listed(4, 257), text(TITLE, "Only in the outline"), text(BODY, "One\rTwo\u{B}lines"), listed(3, 256)];
    presentation(&[vec![
        (1, document([&slides, &[listed(2, MASTER_ID)], &[listed(5, 300)]], &[margins, objects])),
        (2, page(0x3F8, 0, &master, &[body_style])),
        (3, page(SLIDE, 0, &[text_box(0, "Отложено")], &[hidden])),
        (4, page(SLIDE, 300, &first, &[comment])),
        (5, page(0x3F0, 0, &[shape([0, 0], text(NOTES, "Speak slowly"), &[])], &[])),
        (6, atom(0x1011, 0, &compound([("Package", "inner")]))),
    ]])
}

#[test]
fn slides_come_in_list_order_with_titles_notes_and_no_prompts() {
    let outcome = extract(&Ppt, sample());
    let expected = "Only in the outline\nGrouped\n• One\n• Two\nlines\nLower\nAnn\nCheck this\nSpeak slowly\n\nОтложено\n\nThe footer\nAcme Ltd\n";
    assert_eq!(outcome.ok_text(), expected);
    let roles = ["outline", "One", "Check", "Speak", "footer"].map(|needle| outcome.chunk(needle).role);
    assert_eq!(roles, [Role::Heading(1), Role::ListItem(1), Role::Comment, Role::Note, Role::Footer]);
    let hidden = outcome.chunk("Отложено");
    assert_eq!((&hidden.location.section, hidden.visibility), (&Section::Slide(2), Visibility::Hidden));
    assert_eq!(outcome.chunk("Acme").visibility, Visibility::Shown);
    assert_eq!(outcome.embedded[0].bytes, b"inner");
}

#[test]
fn only_the_last_save_counts() {
    let slide = |words| page(SLIDE, 0, &[text_box(0, words)], &[]);
    let listing = |ids: &[u32]| document([&Vec::from_iter(ids.iter().map(|&id| listed(id, 256 + id))), &[], &[]], &[]);
    let first = vec![(1, listing(&[2, 3, 4])), (2, slide("Old")), (3, slide("Deleted")), (4, slide("Kept"))];
    let bytes = presentation(&[first, vec![(1, listing(&[2, 4])), (2, slide("New"))]]);
    assert_eq!(extract(&Ppt, bytes).ok_text(), "New\n\nKept\n");
}

#[test]
fn a_table_is_laid_out_by_the_edges_of_its_cells() {
    let cells = [([100, 100], "d"), ([0, 100], "b"), ([100, 0], ""), ([0, 0], "a")]
        .map(|(at, words)| shape(at, text(OTHER, words), &[]));
    let table = group(&[atom(0xF122, 1, &[0x9F, 0x03, 1, 0, 0, 0])], &cells);
    let outcome = extract(&Ppt, one_slide(&[table], &[]));
    assert_eq!((outcome.ok_text(), outcome.chunk("a").role), ("a\tb\n\td\n", Role::Table));
}

#[test]
fn runs_give_languages_fields_and_numbers() {
    let language = |count, lcid: u16| [u32s(&[count, 2]), lcid.to_le_bytes().into()].concat();
    let languages = atom(0xFAA, 0, &[language(6, 0x409), language(9, 0x407)].concat());
    let bullets = atom(0xFA1, 0, &[&u32s(&[15])[..], &[0, 0, 1, 0, 0, 0, 1, 0], &u32s(&[15, 0])].concat());
    // Numbered from 3, as in "(iii)".
    let numbering = atom(0xFAC, 0, &[&u32s(&[0x300_0000])[..], &[1, 0, 4, 0, 3, 0], &[0; 8]].concat());
    let data =
        container(0xF011, 0, &[container(0x1388, 0, &[container(0x138A, 0, &[container(0x138B, 0, &[numbering])])])]);
    let records = [text(OTHER, "Hello\rFolie *"), bullets, atom(0xFD8, 0, &u32s(&[12])), languages].concat();
    let outcome = extract(&Ppt, one_slide(&[shape([0, 0], records, &[data])], &[]));
    assert_eq!(outcome.ok_text(), "(iii) Hello\n(iv) Folie 1\n");
    assert_eq!(["Hello", "Folie"].map(|needle| outcome.chunk(needle).locale.lcid()), [0x409, 0x407]);
}

#[test]
fn text_is_salvaged_when_the_directory_is_lost() {
    let outcome = extract(&Ppt, compound([("PowerPoint Document", page(SLIDE, 0, &[text_box(0, "Still here")], &[]))]));
    assert_eq!((outcome.status, outcome.text.trim()), (Status::Partial, "Still here"));
}

#[test]
fn damage_never_panics() {
    Harness::new(&Ppt).reports_cuts(sample());
}
