//! Presentations of PowerPoint 95, built in code.

use sieva_core::{Role, Section, Status, Visibility, keys};
use sieva_slides::Ppt;
use sieva_testkit::{Harness, compound, extract};

use crate::ppt_build::{BODY, MASTER_ID, NOTES, OTHER, TITLE, u32s};

const CHARACTER_RUNS: u32 = 47;
const PARAGRAPH_RUNS: u32 = 48;
const FIELD_RUNS: u32 = 49;
const CYRILLIC_FONT: u32 = 1;
const SYMBOL_FONT: u32 = 2;
const DINGBATS_FONT: u32 = 3;

fn atom(kind: u32, instance: u32, body: &[u8]) -> Vec<u8> {
    [&u32s(&[kind, 0, body.len() as u32, instance]), body].concat()
}

fn container(kind: u32, instance: u32, children: &[Vec<u8>]) -> Vec<u8> {
    let body = children.concat();
    [u32s(&[kind, 0xFFFF, body.len() as u32, instance]), body].concat()
}

/// Each member is followed by its id.
fn collection(kind: u32, members: &[Vec<u8>]) -> Vec<u8> {
    let members = (0..).zip(members).map(|(id, member)| [&member[..], &atom(2017, id, &[])].concat());
    container(kind, 0, &Vec::from_iter(members))
}

/// Runs of one kind, each a count and the numbers of its format.
fn runs(instance: u32, runs: &[(u32, &[u32])]) -> Vec<u8> {
    let runs = runs.iter().flat_map(|(count, format)| [u32s(&[*count]), atom(4066, instance, &u32s(format))].concat());
    container(2028, instance, &[atom(2030, instance, &Vec::from_iter(runs))])
}

fn text(kind: u32, bytes: &[u8], runs: &[Vec<u8>]) -> Vec<u8> {
    let text = container(4064, 0, &[atom(2030, 53, bytes), runs.concat()]);
    container(4001, 30, &[container(4002, 0, &[atom(4003, 0, &u32s(&[kind])), text])])
}

fn shape(top: u32, parts: &[Vec<u8>]) -> Vec<u8> {
    container(3008, 19, &[atom(3009, 0, &u32s(&[0, 0, 0, 0, top, 400, top + 100])), parts.concat()])
}

fn text_box(top: u32, words: &str) -> Vec<u8> {
    shape(top, &[text(OTHER, words.as_bytes(), &[])])
}

fn page(kind: u32, ids: [u32; 2], shapes: &[Vec<u8>], other: &[Vec<u8>]) -> Vec<u8> {
    container(kind, 16, &[atom(1007, 0, &u32s(&ids)), other.concat(), container(3000, 20, shapes)])
}

fn slide(shapes: &[Vec<u8>], other: &[Vec<u8>]) -> Vec<u8> {
    page(1006, [256, MASTER_ID], shapes, other)
}

fn presentation(slides: &[Vec<u8>], masters: &[Vec<u8>], streams: &[(&str, &[u8])]) -> Vec<u8> {
    let font = |name: &str, charset: u8| {
        let description = [&[0; 23][..], &[charset, 0, 0, 0, 0], format!("{name:\0<32}").as_bytes()].concat();
        container(4022, 9, &[atom(4023, 0, &description)])
    };
    let environment = [
        collection(2027, &[atom(4056, 0, &[14, 0]), atom(4056, 0, &[16, 0])]),
        collection(2006, &[container(4028, 9, &[container(4037, 9, &[atom(4033, 0, b"metafile")])])]),
        collection(2005, &[font("Arial", 0), font("Arial Cyr", 204), font("Symbol", 2), font("Monotype Sorts", 0)]),
    ];
    let parts = [
        atom(1001, 0, &u32s(&[5760, 4320])),
        container(1010, 21, &environment),
        container(2000, 10, slides),
        container(2000, 11, masters),
    ];
    let stream = container(3, 0, &[container(1000, 0, &parts)]);
    compound([&[("PowerPoint Document", &stream[..])], streams].concat())
}

fn sample() -> Vec<u8> {
    let bullet = |level| [1, 0x95_0000, 0, 0, 0, 0, level];
    let body = [
        runs(CHARACTER_RUNS, &[(4, &[0, 0, 1]), (6, &[0]), (1, &[0, 0, 0, 0, 30]), (5, &[0, 0, 2])]),
        runs(PARAGRAPH_RUNS, &[(12, &bullet(0)), (4, &bullet(1))]),
    ];
    let first = [
        container(3001, 19, &[container(2000, 15, &[text_box(900, "Lower"), text_box(600, "Upper")])]),
        shape(200, &[text(BODY, b"Deep at 9m2\rslow", &body)]),
        shape(1200, &[text(TITLE, b"Tides", &[runs(CHARACTER_RUNS, &[(5, &[0, 0, 1])])])]),
    ];
    let notes = container(1008, 37, &[container(3000, 20, &[shape(0, &[text(NOTES, b"Speak up", &[])])])]);
    let hidden = atom(1017, 14, &u32s(&[0, 2, 2, 0, 5, 0]));
    let footer = container(4057, 0, &[atom(4058, 0, &[0, 0, 0, 0, 0, 0, 0, 1]), atom(4026, 48, b"Draft")]);
    let prompt = shape(0, &[atom(3011, 0, &[1, 0, 0, 0]), text(TITLE, b"Click to edit", &[])]);
    let master = page(1016, [MASTER_ID, 0], &[prompt, text_box(500, "Harbour Office")], &[atom(4026, 140, b"Sea.pot")]);
    let unused = page(1006, [MASTER_ID + 1, 0], &[text_box(0, "Old crest")], &[]);
    let slides = [slide(&first, &[notes, footer.clone()]), slide(&[text_box(0, "Postponed")], &[hidden, footer])];
    presentation(&slides, &[master, unused], &[])
}

#[test]
fn slides_have_titles_bullets_marks_notes_and_footers() {
    let outcome = extract(&Ppt, sample());
    let expected = "h1[Tides] list[item(•)[p[<strong>Deep</> at 9m<raised>2</>] list[item(•)[p[<emphasis>slow</>]]]]] \
                    p[Upper] p[Lower] footer[p[Draft]] speaker_notes[p[Speak up]] p[Postponed] p[Harbour Office] \
                    p[Old crest]";
    assert_eq!((outcome.status, outcome.outline().as_str()), (Status::Ok, expected));
    assert_eq!((outcome.shown(keys::SLIDE_COUNT).as_str(), outcome.chunk("Speak").role), ("2", Role::Note));
    Harness::new(&Ppt).reports_cuts(sample());
}

#[test]
fn hidden_slides_and_unused_masters_are_hidden_and_prompts_are_stored() {
    let outcome = Harness::new(&Ppt).with(|harness| harness.request.include_stored = true).run(sample());
    assert_eq!(outcome.chunk("Postponed").location.section, Section::Slide(2));
    for (needle, visibility) in [
        ("Harbour", Visibility::Shown),
        ("Postponed", Visibility::Hidden),
        ("Old crest", Visibility::Hidden),
        ("Click", Visibility::Stored),
        ("Sea.pot", Visibility::Stored),
    ] {
        assert_eq!(outcome.chunk(needle).visibility, visibility, "{needle}");
    }
}

#[test]
fn fonts_decide_the_letters_and_fields_are_filled_in() {
    let fonts = runs(CHARACTER_RUNS, &[(5, &[0]), (4, &[CYRILLIC_FONT]), (1, &[SYMBOL_FONT]), (4, &[0])]);
    let fields = runs(FIELD_RUNS, &[(11, &[u32::MAX]), (1, &[1]), (1, &[u32::MAX]), (1, &[0])]);
    let shapes = [shape(0, &[text(OTHER, b"Caf\xE9 \xEC\xEE\xEB W * *", &[fonts, fields])])];
    let outcome = extract(&Ppt, presentation(&[slide(&[], &[]), slide(&shapes, &[])], &[], &[]));
    assert_eq!(outcome.ok_text().trim(), "Café мол Ω 2");
}

#[test]
fn a_bullet_may_have_a_font_of_its_own() {
    let bullet = runs(PARAGRAPH_RUNS, &[(3, &[5, u32::from(b'l') << 16, DINGBATS_FONT])]);
    let file = presentation(&[slide(&[shape(0, &[text(BODY, b"Ebb", &[bullet])])], &[])], &[], &[]);
    assert_eq!(extract(&Ppt, file).ok_text(), "● Ebb\n");
}

#[test]
fn pictures_and_objects_stand_where_their_shapes_do() {
    let picture = container(4053, 0, &[atom(4036, 0, &u32s(&[0]))]);
    let object = container(4044, 0, &[atom(4026, 0, b"Object2")]);
    let shapes = [shape(0, &[container(4014, 31, &[picture])]), shape(500, &[container(4014, 31, &[object])])];
    let streams: [(_, &[u8]); 2] = [("Object1/Package", b"unplaced"), ("Object2/Package", b"placed")];
    let file = presentation(&[slide(&shapes, &[])], &[], &streams);
    let outcome = extract(&Ppt, &file);
    let objects = Vec::from_iter(outcome.embedded.iter().map(|object| &object.bytes[..]));
    assert_eq!(objects, [&b"placed"[..], b"unplaced"]);
    let steps = Harness::new(&Ppt).run_for_pictures(file).steps;
    assert!(format!("{steps:?}").contains(&format!("{:?}", b"metafile")), "{steps:?}");
}

#[test]
fn a_text_box_that_is_not_understood_is_reported() {
    let odd = shape(500, &[container(4001, 30, &[atom(4999, 0, b"Lost words")])]);
    let outcome = extract(&Ppt, presentation(&[slide(&[text_box(0, "Kept"), odd], &[])], &[], &[]));
    assert_eq!((outcome.status, outcome.text.trim()), (Status::Partial, "Kept"));
}
