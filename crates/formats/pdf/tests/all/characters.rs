use sieva_core::{Status, WarningKind};

use crate::builder::{Pdf, at, hex, text, text_of};

/// The text of `shown` in a font with these entries.
fn in_font(mut pdf: Pdf, entries: &str, shown: &str) -> sieva_testkit::Outcome {
    pdf.fonts = format!("/X<<{entries}>>");
    pdf.page(&format!("BT/X 10 Tf 50 700 Td {shown} ET")).read()
}

fn composite(encoding: &str, descendant: &str) -> String {
    format!("/Subtype/Type0/Encoding {encoding}/DescendantFonts[<</Subtype/CIDFontType2{descendant}>>]")
}

/// The text of glyphs that are drawn from left to right and map to these texts.
fn mapped(glyphs: &[&str]) -> String {
    let utf16 = |text: &str| hex(&text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let entries: String = (1..).zip(glyphs).map(|(code, text)| format!("<{code:04X}><{}>", utf16(text))).collect();
    let mut pdf = Pdf::default();
    let map = pdf.stream("", format!("1 beginbfchar {entries} endbfchar"));
    let codes: String = (1..=glyphs.len()).map(|code| format!("{code:04X}")).collect();
    text(&in_font(pdf, &format!("{}/ToUnicode {map}", composite("/Identity-H", "")), &format!("<{codes}>Tj"))).into()
}

#[test]
fn glyph_names_and_ligatures_give_plain_letters() {
    let font = "/Subtype/Type1/Encoding<</Differences[1/T_h/f_i/ffl/uniFEEE/a.sc]>>";
    assert_eq!(text(&in_font(Pdf::default(), font, r"(\1e \2ne ba\3e \5)Tj")), "The fine baffle a");
    assert_eq!(text(&in_font(Pdf::default(), font, r"(\4)Tj")), "و");
}

#[test]
fn named_encodings_and_standard_fonts_need_no_map() {
    assert_eq!(text_of(&at(50, 700, r"\223caf\351\224 \(\200\)")), "“café” (€)");
    assert_eq!(text(&in_font(Pdf::default(), "/BaseFont/Symbol", "(abg)Tj")), "αβγ");
    assert_eq!(text(&in_font(Pdf::default(), "/Encoding/MacRomanEncoding", r"(\216t\216)Tj")), "été");
}

#[test]
fn to_unicode_ranges_arrays_and_long_texts_are_read() {
    let mut pdf = Pdf::default();
    let map = pdf.stream("", "2 beginbfrange <01><03><0061> <04><05>[<D835DC00><00660066>] endbfrange");
    assert_eq!(text(&in_font(pdf, &format!("/ToUnicode {map}"), "<0102030405>Tj")), "abc𝐀ff");
    assert_eq!(mapped(&["a whole phrase", "!"]), "a whole phrase!");
}

#[test]
fn predefined_cmaps_decode_without_to_unicode() {
    for (cmap, codes, expected) in [
        ("/GBK-EUC-H", "D6D0CEC441", "中文A"),
        ("/90ms-RKSJ-H", "93FA967B", "日本"),
        ("/UniGB-UCS2-H", "4E2D6587", "中文"),
    ] {
        assert_eq!(text(&in_font(Pdf::default(), &composite(cmap, ""), &format!("<{codes}>Tj"))), expected);
    }
    let japanese = composite("/Identity-H", "/CIDSystemInfo<</Ordering(Japan1)>>");
    assert_eq!(text(&in_font(Pdf::default(), &japanese, "<034B>Tj")), "あ");
}

#[test]
fn vertical_lines_run_down_and_follow_each_other_leftwards() {
    let shown = "<65E5672C>Tj 0 -20 Td<8A9E>Tj -12 20 Td<7E26>Tj";
    assert_eq!(text(&in_font(Pdf::default(), &composite("/UniJIS-UCS2-V", ""), shown)), "日本語\n縦");
}

#[test]
fn a_type_1_program_gives_its_encoding() {
    let mut pdf = Pdf::default();
    let program = pdf.stream("", "%!PS\n/Encoding 256 array dup 11 /alpha put dup 65 /Z put readonly def eexec");
    assert_eq!(text(&in_font(pdf, &format!("/FontDescriptor<</Flags 4/FontFile {program}>>"), r"(\13A)Tj")), "αZ");
}

#[test]
fn a_true_type_program_gives_the_letters_of_its_glyphs() {
    // One table: a character map in which `n` and `o` are glyphs 5 and 6.
    let directory = [1, 0, 1, 16, 0, 0, 0x636D, 0x6170, 0, 0, 0, 28, 0, 26];
    let cmap = [0, 1, 3, 1, 0, 12, 6, 14, 0, 0x6E, 2, 5, 6];
    let mut pdf = Pdf::default();
    let program = pdf.stream("", directory.into_iter().chain(cmap).flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let font = composite("/Identity-H", &format!("/FontDescriptor<</FontFile2 {program}>>"));
    assert_eq!(text(&in_font(pdf, &font, "<000500060005>Tj")), "non");
}

#[test]
fn a_type_3_font_is_measured_in_its_own_units() {
    let font = "/Subtype/Type3/FontMatrix[.1 0 0 .1 0 0]/FirstChar 97/Widths[50 50]/Encoding<</Differences[97/a97/b]>>";
    assert_eq!(text(&in_font(Pdf::default(), font, "[(a)-300(b)-3000(a)]TJ")), "ab a");
}

#[test]
fn glyphs_without_a_true_mapping_are_reported_and_not_invented() {
    let mut with_false_map = Pdf::default();
    let map = with_false_map.stream("", "2 beginbfchar <0041><0000> <0042><FFFD> endbfchar");
    for outcome in [
        in_font(Pdf::default(), &composite("/Identity-H", ""), "<00410042>Tj"),
        in_font(with_false_map, &format!("{}/ToUnicode {map}", composite("/Identity-H", "")), "<00410042>Tj"),
        in_font(Pdf::default(), "/Encoding<</Differences[65/g17/g4]>>", "(AB)Tj"),
    ] {
        assert_eq!((outcome.status, outcome.text.as_str()), (Status::Partial, ""));
        assert_eq!((outcome.warnings[0].kind, outcome.warnings[0].page), (WarningKind::UnmappedGlyphs, Some(1)));
    }
}

#[test]
fn accents_drawn_over_letters_are_composed() {
    assert_eq!(text_of(r"BT/M 10 Tf 50 700 Td[(\264)600(et)(e)600(\264)( \264 x)]TJ ET"), "été ´ x");
    assert_eq!(mapped(&["u", "\u{308}", "b"]), "üb");
}

#[test]
fn right_to_left_text_comes_in_logical_order() {
    assert_eq!(mapped(&["2", "5", " ", "ם", "ו", "ל", "ש"]), "שלום 25");
    assert_eq!(mapped(&["\u{FEE1}", "\u{FEFC}", "\u{FEB3}"]), "سلام");
    assert_eq!(mapped(&["ب", "\u{64E}", "ت", "لا"]), "لات\u{64E}ب");
    assert_eq!(mapped(&["s", "a", "y", " ", "ן", "כ", " ", "n", "o", "w"]), "say כן now");
}

#[test]
fn replacement_text_stands_in_for_its_glyphs() {
    let content = "BT/M 10 Tf 50 700 Td(Dru)Tj/Span<</ActualText(ck)>>BDC(k-)Tj(k)Tj EMC(er)Tj ET";
    assert_eq!(text_of(content), "Drucker");
    assert_eq!(text_of("/Span<</ActualText<FEFF03A9>>>BDC 0 0 9 9 re f EMC"), "Ω");
}

#[test]
fn a_cmap_that_builds_on_itself_ends() {
    let mut pdf = Pdf::default();
    let entries = format!("/UseCMap {} 0 R", pdf.next_id());
    let cmap =
        pdf.stream(&entries, "1 begincodespacerange <00><FF> endcodespacerange 1 begincidchar <41> 843 endcidchar");
    let font = composite(&cmap, "/CIDSystemInfo<</Ordering(Japan1)>>");
    assert_eq!(text(&in_font(pdf, &font, "(A)Tj")), "あ");
}

#[test]
fn a_string_too_long_to_hold_is_written_in_parts_and_loses_nothing() {
    let mut pdf = Pdf::default();
    let map = pdf.stream("", format!("1 beginbfchar <61><{}> endbfchar", "0078".repeat(200)));
    let given = in_font(pdf, &format!("/ToUnicode {map}/BaseFont/Helvetica"), &format!("({})Tj", "a".repeat(9000)));
    let given = text(&given);
    assert_eq!(given.matches('x').count(), 200 * 9000);
    assert!(given.contains('\n'), "the page was held whole");
}

#[test]
fn a_letter_keeps_any_number_of_marks() {
    let glyphs = [vec!["x"], vec!["\u{301}"; 500]].concat();
    assert_eq!(mapped(&glyphs).matches('\u{301}').count(), 500);
}
