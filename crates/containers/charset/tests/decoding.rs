//! The same words must come out however they were saved.

use std::io::Read;

use sieva_charset::{Charset, Utf8Reader, decode_text, symbol_font_char, text_start};

const RUSSIAN: &str = "Вчера мы долго гуляли по старому городу и говорили о книгах.\n";
const JAPANESE: &str = "昨日は古い町を長く歩いて、本について話しました。\n";
const FRENCH: &str = "Hier, nous avons déjeuné près de la rivière, derrière le théâtre.\n";

fn streamed(bytes: &[u8], declared: Option<Charset>) -> String {
    let mut text = String::new();
    Utf8Reader::new(bytes, declared).read_to_string(&mut text).unwrap();
    assert_eq!(text, decode_text(bytes, declared));
    text
}

fn encoded(text: &str, label: &str) -> Vec<u8> {
    Charset::from_label(label).unwrap().encode(text).unwrap()
}

#[test]
fn legacy_charsets_are_detected_however_late_they_show() {
    let cases = [(RUSSIAN, "cp1251"), (RUSSIAN, "koi8-r"), (JAPANESE, "ms932"), (FRENCH, "latin1"), (FRENCH, "mac")];
    for (words, label) in cases {
        for preamble in [0, 65_530, 300_000] {
            let text = "x".repeat(preamble) + "\n" + words;
            if label != "mac" || preamble == 0 {
                assert_eq!(streamed(&encoded(&text, label), None), text, "{label} after {preamble} bytes");
            }
        }
    }
}

#[test]
fn unicode_is_read_with_and_without_a_mark() {
    for words in [RUSSIAN, JAPANESE, FRENCH] {
        let text = words.repeat(2000);
        for marked in [format!("\u{FEFF}{text}"), text.clone()] {
            let forms: [Vec<u8>; 5] = [
                marked.clone().into(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
                marked.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
            ];
            for bytes in forms {
                assert!(streamed(&bytes, None) == text);
                assert!(text_start(&bytes[..4096]).is_some());
            }
        }
    }
}

#[test]
fn a_stale_declaration_yields_to_the_bytes() {
    assert_eq!(streamed(FRENCH.as_bytes(), Some(Charset::WINDOWS_1252)), FRENCH);
    assert_eq!(streamed(FRENCH.as_bytes(), Some(Charset::UTF_16LE)), FRENCH);
    assert_eq!(streamed(&encoded(FRENCH, "latin1"), Some(Charset::UTF_8)), FRENCH);
    assert_eq!(streamed(b"\xE4", Charset::from_label("iso-8859-7")), "δ");
}

#[test]
fn a_stray_byte_does_not_spoil_utf8() {
    assert_eq!(streamed(&[RUSSIAN.as_bytes(), b"caf\xE9 "].concat(), None), format!("{RUSSIAN}café "));
}

#[test]
fn a_stray_nul_does_not_make_text_wide() {
    for text in
        ["Grüße aus Köln, où le café est très bon.\0\n“So” – true.\n".into(), RUSSIAN.repeat(40) + "\0" + RUSSIAN]
    {
        assert_eq!(streamed(text.as_bytes(), None), text);
    }
    let text = format!("{RUSSIAN}\0{}", RUSSIAN.repeat(40));
    assert_eq!(streamed(&encoded(&text, "cp1251"), None), text);
}

#[test]
fn declarations_are_found_in_markup() {
    let koi = Charset::from_label("koi8-r");
    assert_eq!(Charset::declared_in_xml(b"<?xml version='1.0' encoding = 'KOI8-R'?><a/>"), koi);
    let html = b"<!-- <meta charset=big5> --><META content=\"text/html; CHARSET=koi8-r\">";
    assert_eq!(Charset::declared_in_html(html), koi);
    assert_eq!(Charset::declared_in_html(b"<meta charset=utf-16>"), None);
}

#[test]
fn rare_charsets_decode() {
    assert_eq!(Charset::from_label("utf-7").unwrap().decode(b"1 +- 1 +AKM-2"), "1 + 1 £2");
    assert_eq!(Charset::from_label("IBM850").unwrap().decode(b"\x82"), "é");
    assert_eq!(streamed(b"\xC1\x40\x82\x40\x83\x15", None), "A b c\n");
    assert_eq!(symbol_font_char("Symbol", 0xF061), Some('α'));
    assert_eq!(symbol_font_char("Arial", 0x61), None);
}

#[test]
fn binary_data_is_not_text() {
    let noise: Vec<u8> = (0..4096u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    assert_eq!(text_start(&noise), None);
    assert_eq!(text_start(&[0; 64]), None);
}

#[test]
fn a_binary_header_is_not_outweighed_by_the_text_after_it() {
    let words = "plain words ".repeat(300);
    assert!(sieva_charset::text_start(format!("8BPS\0\x01\0\0\0\0\0\0\0\x03{words}").as_bytes()).is_none());
    assert!(sieva_charset::text_start(format!("a stray \0 and \x01 {words}").as_bytes()).is_some());
}
