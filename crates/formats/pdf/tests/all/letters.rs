use sieva_core::WarningKind;
use sieva_testkit::Outcome;

use crate::builder::{Pdf, at, text, text_of};

/// Shows a string in a font with these entries.
fn show(font: &str, string: &str) -> Outcome {
    Pdf::default()
        .page_with(&format!("BT/T 10 Tf 50 700 Td{string}Tj ET"), &format!("/Resources<</Font<</T<<{font}>>>>>>"))
        .read()
}

fn composite(encoding: &str, descendant: &str) -> String {
    format!("/Subtype/Type0/Encoding/{encoding}/DescendantFonts[<<{descendant}>>]")
}

#[test]
fn adobes_older_cmaps_give_their_letters_and_an_unknown_one_gives_none() {
    for (cmap, codes, letters) in [
        ("GB-H", "<3A23 3846>", "海钙"),
        ("78-H", "<3324>", "海"),
        ("KSC-H", "<3021>", "가"),
        ("B5-H", "<AEFC>", "海"),
        ("UniJIS-UTF8-H", "<E6B5B741>", "海A"),
        ("UniGB-UTF32-H", "<00006D77>", "海"),
    ] {
        assert_eq!(text(&show(&composite(cmap, ""), codes)), letters, "{cmap}");
    }
    let unknown = show(&composite("Harbour-H", "/CIDSystemInfo<</Ordering(GB1)>>"), "<3A23>");
    assert!(unknown.text.is_empty() && unknown.warned(WarningKind::UnmappedGlyphs));
}

#[test]
fn glyphs_in_the_standard_order_are_read_if_their_widths_agree() {
    let font = |widths: &str| composite("Identity-H", &format!("/Subtype/CIDFontType2/W[3[278]68[{widths}]108[556]]"));
    let string = "<0050 006C 004C 004F 0048>";
    assert_eq!(text(&show(&font("556 556 500 556 556 278 556 556 222 222 500 222 833"), string)), "mäile");
    assert!(
        show(&font("222 556 500 556 833 278 556 556 556 222 500 722 278"), string).warned(WarningKind::UnmappedGlyphs)
    );
}

#[test]
fn a_letter_of_an_equation_that_is_mapped_twice_comes_once() {
    let mut pdf = Pdf::default();
    let map = pdf.stream("", "2 beginbfchar <41> <D835DF07D835DF07> <42> <00660066> endbfchar");
    let resources = format!("/Resources<</Font<</T<</Subtype/Type1/BaseFont/Helvetica/ToUnicode {map}>>>>>>");
    assert_eq!(text(&pdf.page_with("BT/T 10 Tf 50 700 Td(A B)Tj ET", &resources).read()), "𝜇 ff");
}

#[test]
fn bitmap_fonts_of_tex_have_ligatures() {
    let font = |first: u8| {
        let widths: String = (first..=101).map(|code| if code == first || code > 96 { "50 " } else { "0 " }).collect();
        format!(
            "/Subtype/Type3/FontMatrix[.01 0 0 .01 0 0]/FirstChar {first}/Widths[{widths}]/Encoding<</Differences[{first}/a{first} 101/a101]>>"
        )
    };
    assert_eq!([text(&show(&font(28), "<1C65>")), text(&show(&font(12), "<0C65>"))], ["fie"; 2]);
}

#[test]
fn a_map_of_every_code_to_nothing_is_no_map() {
    let mut pdf = Pdf::default();
    let map = pdf.stream("", "1 beginbfchar <0001> <> endbfchar");
    let font = composite("Identity-H", "");
    pdf.page_with("BT/T 10 Tf 50 700 Td<0001>Tj ET", &format!("/Resources<</Font<</T<<{font}/ToUnicode {map}>>>>>>"));
    assert!(pdf.read().warned(WarningKind::UnmappedGlyphs));
}

#[test]
fn vowel_signs_follow_their_consonants_and_radicals_are_ideographs() {
    let read = |units: [&str; 2]| {
        let mut pdf = Pdf::default();
        let map = pdf.stream("", format!("2 beginbfchar <0001> <{}> <0002> <{}> endbfchar", units[0], units[1]));
        let font = composite("Identity-H", "");
        pdf.page_with(
            "BT/T 10 Tf 50 700 Td<00010002>Tj ET",
            &format!("/Resources<</Font<</T<<{font}/ToUnicode {map}>>>>>>"),
        );
        text(&pdf.read()).to_owned()
    };
    assert_eq!([read(["093F", "0915"]), read(["2EC4", "2ED1"])], ["कि", "西長"]);
}

#[test]
fn a_stray_operator_does_not_end_an_array() {
    assert_eq!(text_of("BT/F 10 Tf 50 700 Td[(har) 0.0 Tc (bour)]TJ ET"), "harbour");
}

#[test]
fn radio_buttons_and_formatted_fields_give_what_they_show() {
    let mut pdf = Pdf::default();
    let look = pdf.stream("/Subtype/Form/BBox[0 0 612 792]", at(2, 2, "7.5%"));
    let rate = format!("<</Subtype/Widget/FT/Tx/T(rate)/V(0.075)/AA<</F<</S/JavaScript>>>>/AP<</N {look}>>>>");
    let cabin = "<</Subtype/Widget/FT/Btn/T(cabin)/V/1/Opt[(Inner)(Outer)]>>";
    assert_eq!(text(&pdf.page_with("", &format!("/Annots[{rate}{cabin}]")).read()), "rate: 7.5%\ncabin: Outer");
}
