use sieva_core::{keys, uuid};
use sieva_testkit::{Harness, compound, compound_with_classes, extract};

use crate::{Dump, counted, utf16};

fn packager(unicode_name: &str) -> Vec<u8> {
    let unicode = [&(unicode_name.chars().count() as u32).to_le_bytes()[..], &utf16(unicode_name)].concat();
    let header = b"\x02\0notes.txt\0C:\\notes.txt\0\0\0\x03\0";
    [&header[..], &counted(b"C:\\Temp\\notes.txt\0"), &counted(b"wrapped words"), &unicode.repeat(3)].concat()
}

fn embedded(bytes: Vec<u8>) -> Vec<(String, String)> {
    let outcome = extract(&Dump, bytes);
    outcome.ok_text();
    outcome.embedded.into_iter().map(|inner| (inner.name, String::from_utf8(inner.bytes).unwrap())).collect()
}

#[test]
fn wrapped_files_are_the_embedded_documents() {
    let found = embedded(compound([
        ("A/\u{1}Ole10Native", counted(&packager(""))),
        ("B/\u{1}Ole10Native", counted(&packager("заметки.txt"))),
        ("C/\u{1}Ole10Native", counted(b"BM picture")),
        ("D/Package", b"PK package".to_vec()),
        ("E/CONTENTS", b"%PDF-1.4".to_vec()),
        ("Link/\u{1}Ole", vec![0; 20]),
    ]));
    let expected = [
        ("notes.txt", "wrapped words"),
        ("заметки.txt", "wrapped words"),
        ("C", "BM picture"),
        ("D", "PK package"),
        ("E", "%PDF-1.4"),
    ];
    assert_eq!(found, expected.map(|(name, content)| (name.into(), content.into())));
}

#[test]
fn an_unpacked_storage_is_a_compound_file_of_its_own() {
    let class = uuid!("00020906-0000-0000-C000-000000000046");
    let bytes = compound_with_classes([("A/Text", "inner"), ("A/B/Package", "innermost")], &[("A", class)]);
    let inner = extract(&Dump, &extract(&Dump, bytes).embedded[0].bytes);
    assert_eq!((inner.ok_text().trim(), inner.embedded[0].bytes.as_slice()), ("inner", &b"innermost"[..]));
    assert_eq!(inner.shown(keys::CLASS_ID), "{00020906-0000-0000-C000-000000000046}");
}

#[test]
fn ole1_objects_are_unwrapped() {
    let object = |class: &[u8], native: &[u8]| {
        compound([("Ole1", [&b"\x01\x05\0\0\x02\0\0\0"[..], &counted(class), &[0; 8], &counted(native)].concat())])
    };
    assert_eq!(embedded(object(b"Package\0", &packager(""))), [("notes.txt".into(), "wrapped words".into())]);
    let native = compound([("Package", "PK package")]);
    assert_eq!(embedded(object(b"Word.Document.12\0", &native)), [("object".into(), "PK package".into())]);
}

#[test]
fn the_text_of_form_controls_joins_the_document() {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    const NARROW: u32 = 1 << 31;
    // After the version and the length: a mask, the fields, and then the size and the strings.
    let typed = [words(&[0x200, 1 << 22 | 1 << 8 | 1 << 4, 0, 1, 4, 9, 9]), b"\xA9\x03!\0".into()].concat();
    let ticked = [words(&[0x200, 3 << 22, 0, NARROW | 1, NARROW | 5]), b"1\0\0\0Agree".into()].concat();
    let button = [words(&[0x200, 1 << 3 | 1 << 5 | 1 << 8, NARROW | 4, 0x53]), b"Send".into()].concat();
    let classes = [
        ("a", sieva_core::uuid!("8BD21D10-EC42-11CE-9E0D-00AA006002F3")),
        ("b", sieva_core::uuid!("8BD21D40-EC42-11CE-9E0D-00AA006002F3")),
        ("c", sieva_core::uuid!("D7053240-CE69-11CD-A777-00DD01143C57")),
    ];
    let streams = [("a/contents", typed), ("b/contents", ticked), ("c/contents", button)];
    let outcome = sieva_testkit::extract(&crate::Dump, sieva_testkit::compound_with_classes(streams, &classes));
    assert_eq!((outcome.ok_text(), outcome.embedded.len()), ("Ω!\n☒ Agree\nSend\n", 0));
}

#[test]
fn an_unpacked_storage_keeps_streams_whose_names_are_not_allowed() {
    for name in ["a:b", "a/b", "..\0"] {
        let mut bytes = compound([("A/Text", "inner"), ("A/xyz", "odd")]);
        let at = bytes.windows(6).position(|window| window == utf16("xyz")).unwrap();
        bytes[at..at + 6].copy_from_slice(&utf16(name));
        let unpacked = extract(&Dump, bytes).embedded.remove(0);
        assert_eq!(unpacked.status, sieva_core::Status::Ok, "{name}: {:?}", unpacked.warnings);
        assert!(unpacked.bytes.windows(3).any(|window| window == b"odd"), "{name}");
    }
}

#[test]
fn words_are_told_from_the_numbers_around_them() {
    let numbers = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 0];
    let data = [&numbers[..], b"don\x92t tell\0\0\0", &utf16("тайный план"), &[0, 0], &numbers].concat();
    let harness = Harness::new(&Dump).with(|harness| harness.request.include_stored = true);
    let outcome = harness.run(compound([("Strings", data)]));
    assert_eq!(Vec::from_iter(outcome.ok_text().lines()), ["don’t tell", "тайный план"]);
    for words in ["明年的秘密计划", "來年的機密計畫", "来年の秘密の計画", "내년 비밀 계획"]
    {
        let outcome = harness.run(compound([("Strings", [&numbers[..], &utf16(words)].concat())]));
        assert_eq!(outcome.ok_text().lines().last(), Some(words));
    }
}

#[test]
fn a_scan_sees_the_short_strings_of_any_charset() {
    let harness = Harness::new(&Dump).with(|harness| {
        harness.request.include_stored = true;
        harness.request.include_doubtful = true;
    });
    let cases = [
        ("機密", utf16("機密")),
        ("社外", utf16("社外")),
        ("비밀", utf16("비밀")),
        ("ЦБ", utf16("ЦБ")),
        ("CV", utf16("CV")),
        ("NDA", "NDA".into()),
        ("機密", "機密".into()),
        ("тайна", "тайна".into()),
        ("機密", b"\x8B\x40\x96\xA7".into()),
        ("机密", b"\xBB\xFA\xC3\xDC".into()),
    ];
    for (words, bytes) in cases {
        let outcome = harness.run(compound([("Strings", [&[1, 0, 2], &bytes[..], &[0, 0, 3]].concat())]));
        assert!(outcome.ok_text().contains(words), "{words}: {:?}", outcome.text);
    }
}
