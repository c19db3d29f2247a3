//! A builder of binary presentations, which the generator of large files uses too.

use sieva_testkit::compound;

pub const TITLE: u32 = 0;
pub const BODY: u32 = 1;
pub const NOTES: u32 = 2;
pub const OTHER: u32 = 4;
pub const MASTER_ID: u32 = 0x8000_0000;

pub fn u32s(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn atom(kind: u16, instance: u16, body: &[u8]) -> Vec<u8> {
    [&u32s(&[u32::from(kind) << 16 | u32::from(instance) << 4, body.len() as u32]), body].concat()
}

pub fn container(kind: u16, instance: u16, children: &[Vec<u8>]) -> Vec<u8> {
    let mut record = atom(kind, instance, &children.concat());
    record[0] |= 0xF;
    record
}

pub fn text(text_type: u32, text: &str) -> Vec<u8> {
    let characters = if text.is_ascii() { atom(0xFA8, 0, text.as_bytes()) } else { atom(0xFA0, 0, &utf16(text)) };
    [atom(0xF9F, 0, &u32s(&[text_type])), characters].concat()
}

/// A shape at a place, with the records of its text box and any others.
pub fn shape([top, left]: [u32; 2], text: Vec<u8>, other: &[Vec<u8>]) -> Vec<u8> {
    let anchor = atom(0xF00F, 0, &u32s(&[left, top, left + 100, top + 100]));
    container(
        0xF004,
        0,
        &[atom(0xF00A, 202, &u32s(&[1, 0xA00])), anchor, other.concat(), container(0xF00D, 0, &[text])],
    )
}

pub fn group(properties: &[Vec<u8>], members: &[Vec<u8>]) -> Vec<u8> {
    container(0xF003, 0, &[container(0xF004, 0, &[atom(0xF009, 0, &[0; 16]), properties.concat()]), members.concat()])
}

/// A slide (0x3EE), notes page (0x3F0) or master (0x3F8).
pub fn page(kind: u16, notes_id: u32, shapes: &[Vec<u8>], other: &[Vec<u8>]) -> Vec<u8> {
    let master = if kind == 0x3EE { MASTER_ID } else { 0 };
    let drawing = container(0x40C, 0, &[container(0xF002, 0, &[group(&[], shapes)])]);
    container(kind, 0, &[atom(0x3EF, 0, &u32s(&[0, 0, 0, master, notes_id, 7])), other.concat(), drawing])
}

/// An entry in a list of slides, masters or notes.
pub fn listed(persist_id: u32, id: u32) -> Vec<u8> {
    atom(0x3F3, 0, &u32s(&[persist_id, 0, 0, id, 0]))
}

/// The document, with its lists of slides, masters and notes. Its persist id is 1.
pub fn document(lists: [&[Vec<u8>]; 3], other: &[Vec<u8>]) -> Vec<u8> {
    let lists: Vec<_> = (0..).zip(lists).flat_map(|(instance, list)| container(0xFF0, instance, list)).collect();
    container(0x3E8, 0, &[atom(0x3E9, 0, &[0; 40]), other.concat(), lists])
}

/// A file that has been saved once for each list of objects and their persist ids.
pub fn presentation(saves: &[Vec<(u32, Vec<u8>)>]) -> Vec<u8> {
    let (mut stream, mut edit) = (Vec::new(), 0);
    for objects in saves {
        let mut directory = Vec::new();
        for (id, object) in objects {
            directory.extend([1 << 20 | id, stream.len() as u32]);
            stream.extend(object);
        }
        let directory_offset = stream.len() as u32;
        stream.extend(atom(0x1772, 0, &u32s(&directory)));
        let previous = std::mem::replace(&mut edit, stream.len() as u32);
        stream.extend(atom(0xFF5, 0, &u32s(&[0, 0x0300_0000, previous, directory_offset, 1, 0xF_FFFF, 1])));
    }
    let current_user = atom(0xFF6, 0, &u32s(&[20, 0xE391_C05F, edit, 0x03F4_0000, 3, 8]));
    compound([("PowerPoint Document", stream), ("Current User", current_user)])
}
