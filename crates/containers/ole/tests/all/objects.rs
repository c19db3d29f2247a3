use sieva_core::{keys, uuid};
use sieva_testkit::{compound, compound_with_classes, extract};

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
