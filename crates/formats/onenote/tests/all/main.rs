//! Tests of the OneNote filter, on a section that is built here in both encodings.

use sieva_core::{Role, Status, keys, uuid};
use sieva_onenote::OneNote;
use sieva_testkit::{Harness, extract};

/// Every id is a number with this GUID. The section's space is 1, and its page's is 2.
const GUID: [u8; 16] = [7; 16];

struct Object {
    id: u32,
    kind: u32,
    objects: Vec<u32>,
    spaces: Vec<u32>,
    properties: Vec<u8>,
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// An object with a single property.
fn object(id: u32, kind: u32, objects: &[u32], spaces: &[u32], property: Vec<u8>) -> Object {
    let stream = |ids: &[u32]| [words(&[ids.len() as u32]), words(ids)].concat();
    let properties = [stream(objects), stream(spaces), vec![1, 0], property].concat();
    Object { id, kind, objects: objects.into(), spaces: spaces.into(), properties }
}

fn text(id: u32, text: &str) -> Object {
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    object(id, 0x6_000E, &[], &[], [words(&[0x1C00_1C22, bytes.len() as u32]), bytes].concat())
}

/// The revisions of each space, oldest first. The root is object 10.
fn spaces() -> [Vec<Vec<Object>>; 2] {
    let section = object(10, 0x6_0008, &[], &[2], words(&[0x2C00_1D63, 1]));
    let page = object(10, 0x6_000B, &[11, 12], &[], words(&[0x2400_1D5F, 2]));
    let first =
        vec![page, text(11, "Draft"), text(12, "\u{FDDF}HYPERLINK \"https://example.org\"Map"), text(13, "Gone")];
    [vec![vec![section]], vec![first, vec![text(11, "Finál")]]]
}

fn header(format: sieva_core::Uuid, len: usize) -> Vec<u8> {
    let mut file =
        [uuid!("7B5C52E4-D88C-4DA7-AEB1-5378D02996D3").to_bytes_le(), GUID, GUID, format.to_bytes_le()].concat();
    file.resize(len, 0);
    file
}

fn desktop() -> Vec<u8> {
    let mut file = header(uuid!("109ADD3F-911B-49F5-A5D0-1791EDC8AED8"), 1024);
    let mut store = |bytes: &[u8]| {
        file.extend(bytes);
        words(&[(file.len() - bytes.len()) as u32, 0, bytes.len() as u32])
    };
    let id = |number| [GUID.to_vec(), words(&[number])].concat();
    let node = |kind: u32, target: &[u8], fields: &[u8]| {
        let size = (4 + target.len() + fields.len()) as u32;
        [&words(&[kind | size << 10 | u32::from(!target.is_empty()) << 27]), target, fields].concat()
    };
    let list = |nodes: &[Vec<u8>]| [words(&[0xF5F7_F4C4, 0xA456_7AB1, 16, 0]), nodes.concat(), vec![0; 20]].concat();
    let mut root = vec![node(0x04, &[], &id(1))];
    for (space, revisions) in (1..).zip(spaces()) {
        let mut manifests = Vec::new();
        for (revision, objects) in (20..).zip(revisions) {
            let mut group = vec![node(0x24, &[], &[&[0; 4], &GUID[..]].concat())];
            group.extend(objects.iter().map(|one| node(0xA4, &store(&one.properties), &words(&[one.id, one.kind]))));
            manifests.push(node(0x1E, &[], &[id(revision), id(revision - 1), words(&[1])].concat()));
            manifests
                .extend([node(0xB0, &store(&list(&group)), &[]), node(0x5A, &[], &[id(10), words(&[1])].concat())]);
        }
        let revisions = node(0x10, &store(&list(&manifests)), &[]);
        root.push(node(0x08, &store(&list(&[revisions])), &id(space)));
    }
    let root = store(&list(&root));
    file[172..184].copy_from_slice(&root);
    file
}

fn packaged() -> Vec<u8> {
    let id_in = |guid: [u8; 16], number: u32| [vec![0x80], words(&[number]), guid.to_vec()].concat();
    let id = |number| id_in(GUID, number);
    let store = |number| id_in(uuid!("84DEFAB9-AAA3-4A0D-A3A8-520C77AC7073").to_bytes_le(), number);
    let count = |count: usize| ((count << 2 | 2) as u16).to_le_bytes().to_vec();
    let start = |kind: u32, fields: &[Vec<u8>]| {
        [words(&[2 | kind << 3 | (fields.concat().len() as u32) << 17]), fields.concat()].concat()
    };
    let element = |number, parts: &[Vec<u8>]| [start(0x01, &[id(number)]), parts.concat(), vec![0x05]].concat();
    let mut file = header(uuid!("638DE92F-A6D4-4BC1-9A36-B3FC2511A5B7"), 68);
    file.extend(element(3, &[start(0x07, &[store(2), store(1), id(1)])]));
    for (space, revisions) in (1..).zip(spaces()) {
        let current = id(space * 100 + revisions.len() as u32);
        file.extend(element(
            space * 100,
            &[start(0x0E, &[store(1), id(space), id(space * 100)]), start(0x0B, &[current])],
        ));
        for (revision, objects) in (space * 100 + 1..).zip(revisions) {
            let root = id_in(uuid!("4A3717F8-1C14-49E7-9526-81D942DE1741").to_bytes_le(), 1);
            let manifest = [
                start(0x1A, &[id(revision), id(revision - 1)]),
                start(0x0A, &[root, id(10)]),
                start(0x19, &[id(revision)]),
            ];
            let (mut declared, mut data) = (start(0x1D, &[]), Vec::new());
            for one in objects {
                let objects = [count(one.objects.len()), one.objects.into_iter().flat_map(id).collect()].concat();
                let cells = [
                    count(one.spaces.len()),
                    one.spaces.into_iter().flat_map(|space| [store(1), id(space)].concat()).collect(),
                ]
                .concat();
                for (partition, bytes) in [(4, words(&[one.kind])), (1, one.properties)] {
                    declared.extend(start(0x18, &[id(one.id), count(partition)]));
                    data.extend(start(0x16, &[objects.clone(), cells.clone(), count(bytes.len()), bytes]));
                }
            }
            file.extend([element(4, &manifest), element(revision, &[declared, data])].concat());
        }
    }
    file.push(0x55);
    file
}

#[test]
fn only_the_current_text_of_a_page_is_read() {
    for section in [desktop(), packaged()] {
        let outcome = extract(&OneNote, &section);
        assert_eq!(Vec::from_iter(outcome.ok_text().split_whitespace()), ["Finál", "Map"]);
        assert_eq!(outcome.chunk("Finál").role, Role::Heading(1));
        let links = Harness::new(&OneNote).with(|harness| harness.request.attributes = vec![keys::LINKS]).run(&section);
        assert_eq!(links.shown(keys::LINKS), "https://example.org");
        assert_ne!(extract(&OneNote, &section[..section.len() - 70]).status, Status::Ok);
        Harness::new(&OneNote).reports_cuts(section);
    }
}

#[test]
fn what_earlier_versions_said_is_stored_text() {
    for section in [desktop(), packaged()] {
        assert!(extract(&OneNote, &section).shown(keys::HOLDS).contains("earlier_revisions"));
        let all = Harness::new(&OneNote).with(|harness| harness.request.include_stored = true).run(&section);
        assert_eq!(Vec::from_iter(all.text.split_whitespace()), ["Finál", "Map", "Draft", "Gone"]);
        assert_eq!(all.chunk("Draft").visibility, sieva_core::Visibility::Stored);
    }
}
