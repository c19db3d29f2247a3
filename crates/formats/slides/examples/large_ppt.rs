//! Writes a large binary presentation for the benchmark: `large_ppt ppt SLIDES PATH`.

#[path = "../tests/all/ppt_build.rs"]
mod build;

use build::*;
use sieva_testkit::{Prose, write_large};

fn main() -> Result<(), String> {
    write_large(&["ppt"], "slides", |_, count| {
        let mut prose = Prose::default();
        let (mut objects, mut slides, mut notes) = (vec![(2, page(0x3F8, 0, &[], &[]))], Vec::new(), Vec::new());
        for id in (256..).step_by(2).take(count as usize) {
            let points: Vec<_> = (0..5).map(|_| prose.words(6)).collect();
            slides.extend([listed(id, id), text(TITLE, &prose.words(3)), text(BODY, &points.join("\r"))]);
            let mut shapes =
                Vec::from([0, 1].map(|index| shape([index * 200, 0], atom(0xF9E, 0, &u32s(&[index])), &[])));
            shapes.extend((0..3).map(|index| shape([900, index * 200], text(OTHER, &prose.words(2)), &[])));
            objects.push((id, page(0x3EE, id + 1, &shapes, &[])));
            notes.push(listed(id + 1, id + 1));
            objects.push((id + 1, page(0x3F0, 0, &[shape([0, 0], text(NOTES, &prose.words(30)), &[])], &[])));
        }
        objects.insert(0, (1, document([&slides, &[listed(2, MASTER_ID)], &notes], &[])));
        presentation(&[objects])
    })
}
