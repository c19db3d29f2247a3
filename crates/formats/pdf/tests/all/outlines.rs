//! Text that is drawn as paths, on a page that has ordinary text too.

use sieva_core::{Ocr, WarningKind};
use sieva_testkit::Harness;

use crate::builder::{Pdf, at};

/// A shape 6 points wide with a jagged top of so many corners.
fn shape(x: usize, y: usize, corners: usize) -> String {
    let corner =
        |index: usize| format!("{} {} l ", x as f32 + (6 * index) as f32 / corners as f32, y + 5 + index % 2 * 3);
    format!("{x} {y} m {}{} {y} l h ", String::from_iter((0..=corners).map(corner)), x + 6)
}

fn letters(count: usize) -> Vec<String> {
    Vec::from_iter((0..count).map(|index| shape(50 + 8 * index, 500, 5 + index % 4)))
}

/// The pages that need OCR by default, and when every picture counts.
fn unread_pages(mut pdf: Pdf, drawings: &[&str]) -> [usize; 2] {
    for drawing in drawings {
        pdf.page(&(at(50, 700, "Ordinary text, and enough of it to be more than a stamp") + drawing));
    }
    [Ocr::Auto, Ocr::All].map(|ocr| {
        let outcome = Harness::new(&sieva_pdf::Pdf).with(|harness| harness.request.ocr = ocr).run(pdf.bytes());
        outcome.warnings.iter().filter(|warning| warning.kind == WarningKind::NeedsOcr).count()
    })
}

#[test]
fn a_paragraph_of_outlines_is_text_and_a_motto_is_a_picture() {
    let line = letters(60);
    let word = letters(5);
    let motto = letters(30).concat() + "f ";
    for (drawing, expected) in [
        (line.concat() + "f ", [1, 1]),
        (line.join("f ") + "f ", [1, 1]),
        (format!("0 1 -1 0 600 0 cm {}f ", line.concat()), [1, 1]),
        (format!("{}f 3 Tr {}", line.concat(), at(50, 500, &"spelt ".repeat(12))), [0, 1]),
        (word.concat() + "f ", [0, 1]),
        (format!("q 90 0 0 40 0 400 cm {}f Q {}f ", shape(0, 0, 5), line.concat()), [1, 1]),
        (motto.repeat(3), [0, 1]),
        (format!("{motto}1 0 0 1 0 -12 cm {motto}"), [1, 1]),
        (format!("{motto}1 0 0 1 0 -200 cm {motto}"), [0, 1]),
        (format!("{}f 1 0 0 1 0 -12 cm ", word.concat()).repeat(40), [1, 1]),
        (word.join("S ") + "S ", [0, 1]),
        (word.concat() + "W n ", [0, 1]),
    ] {
        assert_eq!(unread_pages(Pdf::default(), &[&drawing]), expected, "{drawing}");
    }
}

#[test]
fn a_segment_needs_no_space_after_its_operator() {
    let line = letters(60).concat();
    for drawing in [format!("{line}f 0 0 m%\n"), line.replace(" m ", " m%\n").replace(" l ", " l%\n") + "f "] {
        assert_eq!(unread_pages(Pdf::default(), &[&drawing]), [1, 1], "{drawing}");
    }
}

#[test]
fn marks_bars_and_dashes_are_no_letters() {
    let marks = String::from_iter((0..50).map(|index| shape(50 + 8 * index, 500, 6) + "f "));
    let bars = String::from_iter((0..50).map(|index| format!("{} 100 6 {} re f ", 50 + 8 * index, 5 + index)));
    let dashes = format!("1 0 0 0.05 0 0 cm {}f ", letters(60).concat());
    assert_eq!(unread_pages(Pdf::default(), &[&marks, &bars, &dashes]), [0, 0]);
}

#[test]
fn outlines_in_forms_count_on_every_page() {
    let mut pdf = Pdf::default();
    let mut form = |content: String| pdf.stream("/Subtype/Form", content);
    let line = letters(60).concat() + "f ";
    let (plain, mixed) = (form(line.clone()), form(line + &at(50, 100, "footer")));
    let (a, b) = (form(shape(0, 0, 5) + "f "), form(shape(0, 0, 6) + "f "));
    pdf.resources = format!("/XObject<</Plain {plain}/Mixed {mixed}/A {a}/B {b}>>");
    let glyphs = format!("1 0 0 1 50 500 cm {}", "/A Do 1 0 0 1 8 0 cm /B Do 1 0 0 1 8 0 cm ".repeat(30));
    let pages = ["/Plain Do", "/Plain Do", "/Mixed Do", "/Mixed Do", "/Mixed Do", &glyphs];
    assert_eq!(unread_pages(pdf, &pages), [pages.len(); 2]);
}
