//! Writes a large presentation for the benchmark: `large_pptx pptx SLIDES PATH`.
//!
//! Each slide has a title, six lines of body text and two text boxes.

#[path = "../tests/all/pptx_build.rs"]
mod build;

use build::{page, pptx, shape};
use sieva_testkit::{Prose, write_large};

fn main() -> Result<(), String> {
    write_large(&["pptx"], "slides", |_, count| {
        let mut prose = Prose::default();
        let names: Vec<_> = (1..=count).map(|number| format!("slides/slide{number}.xml")).collect();
        let slides = names.iter().map(|name| {
            let body = [8; 6].map(|words| prose.words(words)).join("\n");
            let boxes = shape("", 300, &prose.words(10)) + &shape("", 200, &prose.words(4));
            (name.clone(), page("sld", &(shape("title", 0, &prose.words(3)) + &shape("body", 100, &body) + &boxes)))
        });
        pptx(&names, slides)
    })
}
