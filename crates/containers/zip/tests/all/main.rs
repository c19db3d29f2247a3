//! Tests of listing and reading archives.

use std::io::Read;

use sieva_core::{Context, Limits, Source};
use sieva_testkit::{zip, zip_stored};
use sieva_zip::Archive;

const MEMBERS: [(&str, &str); 2] = [("a.txt", "first"), ("Dir\\B.txt", "second")];

/// `name=content` for each member, with `!` after an error, and then how the archive was read.
fn contents(bytes: &[u8]) -> String {
    let slice = Source::from(bytes);
    let [one, other] = [slice, Source::new(&slice, slice.len())].map(|source| {
        let context = Context::new(Limits::default(), source.len());
        let Ok(archive) = Archive::open(source, &context) else { return "none".to_owned() };
        let mut output = String::new();
        let listed = archive.for_each(|entry| {
            let mut content = Vec::new();
            let read = archive.read(entry).and_then(|mut member| Ok(member.read_to_end(&mut content)?));
            let (content, fault) = (String::from_utf8_lossy(&content), if read.is_ok() { "" } else { "!" });
            output += &format!("{}={content}{fault} ", entry.name);
            Ok(())
        });
        listed.unwrap();
        output
            + match (archive.is_recovered(), archive.is_complete()) {
                (false, _) => "whole",
                (true, true) => "repaired",
                (true, false) => "cut",
            }
    });
    assert_eq!(one, other);
    one
}

fn offset_of(bytes: &[u8], needle: &[u8]) -> usize {
    memchr::memmem::find(bytes, needle).unwrap()
}

#[test]
fn members_are_read_whatever_surrounds_the_archive() {
    for archive in [zip(MEMBERS), zip_stored(MEMBERS)] {
        assert_eq!(contents(&archive), "a.txt=first Dir/B.txt=second whole");
        assert_eq!(contents(&[&[b'#'; 5000], &archive[..], &[0; 3000]].concat()), "a.txt=first Dir/B.txt=second whole");
    }
}

#[test]
fn names_are_found_in_any_case_in_small_and_huge_archives() {
    for count in [1, 110_000] {
        let bytes = zip_stored((0..count).map(|number| (format!("Dir\\{number}.TXT"), "x")));
        let context = Context::new(Limits::default(), 0);
        let archive = Archive::open(bytes.as_slice().into(), &context).unwrap();
        let entry = archive.find(&format!("/dir/{}.txt", count - 1)).unwrap();
        assert_eq!(entry.modified().unwrap().to_string(), "2020-01-31T09:00:00Z");
        assert_eq!(archive.stored(&entry).unwrap().unwrap().as_slice(), Some(&b"x"[..]));
        assert!(archive.find("dir/other.txt").is_none());
    }
}

#[test]
fn a_corrupt_member_gives_its_bytes_and_an_error() {
    let mut archive = zip_stored(MEMBERS);
    let at = offset_of(&archive, b"first");
    archive[at] = b'w';
    assert_eq!(contents(&archive), "a.txt=wirst! Dir/B.txt=second whole");
}

#[test]
fn members_are_recovered_without_the_directory() {
    let archive = zip_stored(MEMBERS);
    assert_eq!(contents(&archive[..archive.len() - 30]), "a.txt=first Dir/B.txt=second repaired");
    assert_eq!(contents(&archive[..offset_of(&archive, b"cond")]), "a.txt=first Dir/B.txt=se! cut");
    assert_eq!(contents(b"PK and nothing more"), "none");
}

#[test]
fn the_directory_of_an_inner_archive_is_not_taken_for_the_outer() {
    let archive = zip_stored([("inner.zip", zip(MEMBERS)), ("last", b"the end".to_vec())]);
    let found = contents(&archive[..offset_of(&archive, b" end")]);
    assert!(found.starts_with("inner.zip=PK") && found.ends_with("last=the! cut"), "{found}");
}

#[test]
fn sizes_written_after_the_data_are_recovered() {
    let member = |name: &[u8; 1], content: &[u8], signature: &[u8]| {
        let fields = [crc32fast::hash(content), content.len() as u32, content.len() as u32].map(u32::to_le_bytes);
        [b"PK\x03\x04\x14\0\x08\0", &[0; 18][..], b"\x01\0\0\0", name, content, signature, &fields.concat()].concat()
    };
    let archive = [member(b"a", b"one", b"PK\x07\x08"), member(b"\x82", b"two", b""), b"PK\x01\x02".to_vec()].concat();
    assert_eq!(contents(&archive), "a=one é=two repaired");
}

#[test]
fn damage_anywhere_is_survived() {
    let archive = zip(MEMBERS);
    for at in 0..archive.len() {
        contents(&archive[..at]);
        contents(&[&archive[..at], &[0xFF], &archive[at + 1..]].concat());
    }
}
