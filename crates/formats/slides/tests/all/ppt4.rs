//! Presentations of PowerPoint 3 and 4, built in code in both byte orders.

use sieva_core::{Status, Visibility, keys};
use sieva_slides::Ppt;
use sieva_testkit::{Harness, compound, extract};

/// The blocks of a presentation. None has the number 0.
struct Heap {
    is_mac: bool,
    blocks: Vec<Vec<u8>>,
}

impl Heap {
    /// `length` bytes with 16-bit and 32-bit numbers at their offsets.
    fn fields(&self, length: usize, shorts: &[(usize, u32)], longs: &[(usize, u32)]) -> Vec<u8> {
        let mut bytes = vec![0; length];
        for (size, numbers) in [(2, shorts), (4, longs)] {
            for &(at, number) in numbers {
                bytes[at..at + size].copy_from_slice(&number.to_le_bytes()[..size]);
                if self.is_mac {
                    bytes[at..at + size].reverse();
                }
            }
        }
        bytes
    }

    fn add(&mut self, block: Vec<u8>) -> u32 {
        self.blocks.push(block);
        self.blocks.len() as u32 - 1
    }

    /// A text in one run of each kind.
    fn text(&self, bytes: &[u8], style: u32, has_bullet: bool) -> Vec<u8> {
        let length = bytes.len() as u32;
        let mut paragraph = self.fields(24, &[], &[(0, length)]);
        if has_bullet {
            (paragraph[4], paragraph[6]) = if self.is_mac { (0x40, 0xA5) } else { (0x01, 0x95) };
        }
        [
            self.fields(58, &[], &[(54, length)]),
            [bytes, &[0][..bytes.len() % 2]].concat(),
            self.fields(12, &[(6, 14)], &[(8, 1)]),
            self.fields(14, &[(8, style)], &[(0, length)]),
            self.fields(12, &[(6, 24)], &[(8, 1)]),
            paragraph,
        ]
        .concat()
    }

    /// A page whose first text is its title, if it `has_title`.
    fn page(&mut self, has_title: bool, texts: &[Vec<u8>]) -> u32 {
        let header = self.fields(14, &[], &[(0, if has_title { 14 } else { u32::MAX }), (4, u32::MAX)]);
        let texts = self.add([header, texts.concat()].concat());
        self.add(self.fields(38, &[], &[(0, texts)]))
    }
}

fn sample(is_mac: bool, version: u32) -> Vec<u8> {
    let mut heap = Heap { is_mac, blocks: vec![Vec::new()] };
    let title = heap.text(if is_mac { b"Caf\x8E" } else { b"Caf\xE9" }, 1, false);
    let page = heap.page(true, &[title, heap.text(b"Ebb\rFlood", 2, true)]);
    let notes = heap.page(false, &[heap.text(b"Speak u\x7Fp", 0, false)]);
    let slide = heap.add(heap.fields(32, &[], &[(8, page), (12, notes)]));
    let list = heap.add(heap.fields(32, &[(0, 1)], &[(28, slide)]));
    let slides = heap.add(heap.fields(10, &[], &[(6, list)]));
    let page = heap.page(true, &[heap.text(b"Click to edit", 0, false), heap.text(b"##\rHarbour Office", 0, false)]);
    let master = heap.add(heap.fields(32, &[], &[(8, page)]));
    let document = heap.add(heap.fields(164, &[], &[(34, slides), (42, master)]));

    let count = heap.blocks.len() as u32;
    let mut file = heap.fields(24, &[(12, count), (22, document)], &[(0, 0x0BAD_DEED), (4, version), (8, 24)]);
    let mut offset = 24 + 8 * count;
    for block in &heap.blocks {
        file.extend(heap.fields(8, &[], &[(0, block.len() as u32), (4, offset)]));
        offset += block.len() as u32;
    }
    [file, heap.blocks.concat()].concat()
}

#[test]
fn slides_have_titles_bullets_marks_and_notes_in_either_byte_order() {
    let expected = "h1[Café] list[item(•)[p[<emphasis>Ebb</>]] item(•)[p[<emphasis>Flood</>]]] \
                    speaker_notes[p[Speak up]] p[Harbour Office]";
    for is_mac in [false, true] {
        for file in [sample(is_mac, 3), compound([("PP40", sample(is_mac, 4))])] {
            let outcome = extract(&Ppt, &file);
            assert_eq!((outcome.status, outcome.outline().as_str()), (Status::Ok, expected));
            assert_eq!(outcome.shown(keys::SLIDE_COUNT), "1");
            Harness::new(&Ppt).reports_cuts(file);
        }
    }
}

#[test]
fn prompts_are_stored_and_objects_are_embedded() {
    let file = compound([("PP40", sample(false, 4)), ("Object1/Package", b"inner".into())]);
    let outcome = Harness::new(&Ppt).with(|harness| harness.request.include_stored = true).run(file);
    assert_eq!(
        (outcome.chunk("Click").visibility, &outcome.embedded[0].bytes[..]),
        (Visibility::Stored, &b"inner"[..])
    );
}

#[test]
fn version_2_is_only_named() {
    assert_eq!(extract(&Ppt, sample(true, 2)).status, Status::Unsupported);
}
