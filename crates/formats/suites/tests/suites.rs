//! A small document of each format, built in code.

use sieva_core::{Role, Status, keys};
use sieva_suites::{HwpFilter, HwpxFilter, LotusFilter, QuattroFilter, WordPerfectFilter, WriteFilter};
use sieva_testkit::{Harness, compound, extract, zip};

fn wordperfect(version: u8, prefix: &[u8], body: &[u8]) -> Vec<u8> {
    [&b"\xFFWPC"[..], &[16 + prefix.len() as u8, 0, 0, 0, 1, 10, version, 1, 0, 0, 16, 0], prefix, body].concat()
}

#[test]
fn wordperfect_5_has_marks_characters_and_notes() {
    let endnote = [&b"\xD6\x01\x10\0"[..], &[0; 7], b"Later", b"\x10\0\x01\xD6"].concat();
    let body = [&b"Caf\xC0\x29\x01\xC0\x0D\xC3\x0C\xC3open\xC4\x0C\xC4\x0A"[..], &endnote, b"End"].concat();
    let file = wordperfect(0, &[], &body);
    assert_eq!(extract(&WordPerfectFilter, &file).outline(), "p[Café <strong>open</>] note[p[Later]] p[End]");
    Harness::new(&WordPerfectFilter).survives_damage(file);
    assert_eq!(extract(&WordPerfectFilter, wordperfect(0, &[], b"\xC0\x01\x0C\xC0")).status, Status::Partial);
}

#[test]
fn wordperfect_6_has_tables_packets_and_text_kept_for_undoing() {
    let index = [[2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 8, 1, 0, 0, 0, 14, 0, 0, 0, 44, 0, 0, 0]].concat();
    let prefix = [&index[..], &[1, 0, 10, 0, 0, 0, 4, 0, 0, 0], b"Note"].concat();
    let body = b"Gr\x1C\x20e\x80\xF1\0\0\0\xF1gone\xF1\x01\0\0\xF1all\xCC\xC5a\xC6b\xC5c\xBF";
    let file = wordperfect(2, &prefix, body);
    assert_eq!(extract(&WordPerfectFilter, &file).outline(), "p[Grüße all] table[|A1:a|B1:b|A2:c] note[p[Note]]");
    Harness::new(&WordPerfectFilter).survives_damage(file);
}

#[test]
fn wordperfect_embeds_its_objects_of_either_kind() {
    let mark = format!("{:\0<64}", "WPWin 6.0/OLE 1.0 Prefix Information Marker");
    let numbers = [0x501u32, 2, 0, 0, 0, 5].map(u32::to_le_bytes).concat();
    let index = [[2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0x70, 1, 0, 0, 0, 93, 0, 0, 0, 44, 0, 0, 0]].concat();
    let document = wordperfect(2, &[&index[..], mark.as_bytes(), &numbers, b"first"].concat(), b"Body");
    let file = compound([
        ("PerfectOffice_MAIN", &document[..]),
        ("PerfectOffice_OBJECTS/1/\u{1}Ole", b""),
        ("PerfectOffice_OBJECTS/1/Package", b"second"),
    ]);
    let outcome = Harness::new(&QuattroFilter).then(&WordPerfectFilter).run(file);
    let objects = Vec::from_iter(outcome.embedded.iter().map(|object| &object.bytes[..]));
    assert_eq!((outcome.text.trim(), objects), ("Body", vec![&b"first"[..], b"second"]));
}

#[test]
fn write_tells_headers_and_pictures_from_text() {
    let mut file = vec![0; 3 * 128];
    (file[14], file[18], file[20], file[96]) = (128 + 16, 2, 3, 3);
    file[128..144].copy_from_slice(b"Top\r\n\x88\0bitsCaf\xE9.");
    file[260..272].copy_from_slice(&[133, 0, 0, 0, 40, 0, 139, 0, 0, 0, 60, 0]);
    (file[300], file[317], file[320], file[337], file[383]) = (17, 2, 17, 0x10, 2);
    let outcome = extract(&WriteFilter, &file);
    assert_eq!(
        (outcome.ok_text().split_whitespace().collect(), outcome.chunk("Top").role),
        (vec!["Top", "Café."], Role::Header)
    );
    Harness::new(&WriteFilter).reports_cuts(file);
}

fn records(all: &[(u8, &[u8])]) -> Vec<u8> {
    all.iter().flat_map(|(kind, data)| [&[*kind, 0, data.len() as u8, 0], *data].concat()).collect()
}

#[test]
fn lotus_gives_cells_in_order_with_their_formats() {
    let share = [&[0x31, 1, 0, 0, 0][..], &0.375f64.to_le_bytes()].concat();
    let early = records(&[
        (0, &[6, 4]),
        (0xD, &[0x72, 0, 0, 1, 0, 0x00, 0x7D]),
        (0xE, &share),
        (0xF, b"\0\0\0\0\0'Rope\0"),
        (1, &[]),
    ]);
    assert_eq!(extract(&LotusFilter, &early).ok_text(), "Rope\t37.5%\n1987-08-11\n");
    Harness::new(&LotusFilter).reports_cuts(early);
    let margins = records(&[(0, &[6, 4]), (0x25, b"\0old"), (0x26, b"Chandlery||May\0old"), (1, &[])]);
    assert_eq!(extract(&LotusFilter, margins).outline(), "header[p[Chandlery May]]");

    let one_and_a_half = [0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0xC0, 0xFF, 0x3F];
    let later = records(&[(0, &[0, 0x10]), (0x17, &one_and_a_half), (0x18, &[0, 0, 1, 0, 14, 0]), (1, &[])]);
    assert_eq!(extract(&LotusFilter, later).ok_text(), "B\n7\t1.5\n");
}

#[test]
fn lotus_4_has_names_comments_text_boxes_and_other_scripts() {
    let cells = records(&[
        (0, &[2, 0x10]),
        (0x1B, b"\xB0\x36\0\0Tides\0"),
        (0x16, b"\0\0\0\0'\x01\x1EbCaf\x82\x01\x1F \x05\xEC\x10\x93\x8C\x14\x03\xA9\0old"),
        (0x26, b"\0\0\0\0'Check\0"),
        (1, &[]),
    ]);
    let start = [&[7, 0x80][..], &[0; 24]].concat();
    let drawn = [(0, &start[..]), (0xBB, b"@|Draft|#\0"), (0xD1, b"\x0C\0Ebb\x01\r\x01\nFlow\0"), (1, &[])];
    assert_eq!(
        extract(&LotusFilter, [&cells[..], &records(&drawn)].concat()).outline(),
        "h1[Tides] sheet[|A1:Café м東Ω] comment[p[Check]] footer[p[Draft]] p[Ebb\nFlow]"
    );
    let charted = [cells, records(&[drawn[0], (0xCA, &[5, 9]), (1, &[])])].concat();
    assert_eq!(extract(&LotusFilter, &charted).status, Status::Partial);
    Harness::new(&LotusFilter).survives_damage(charted);
}

#[test]
fn hwp_has_tables_and_notes_by_their_levels() {
    let record = |tag: u32, level: u32, data: &[u8]| {
        [&(tag | level << 10 | (data.len() as u32) << 20).to_le_bytes()[..], data].concat()
    };
    let text = |level, text: &str| record(67, level, &Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let cell = |column| record(72, 2, &[0, 0, 0, 0, 0, 0, 0, 0, column, 0, 0, 0, 1, 0, 1, 0]);
    let table = [record(71, 1, b" lbt"), record(77, 2, &[]), cell(0), text(3, "가"), cell(1), text(3, "나")].concat();
    let section = [text(1, "물\u{B}control때\r"), table, record(71, 1, b"  nf"), text(3, "주"), text(1, "끝")].concat();
    let file = |flags| {
        compound([("FileHeader", [&[0; 36][..], &[flags, 0, 0, 0]].concat()), ("BodyText/Section0", section.clone())])
    };
    assert_eq!(extract(&HwpFilter, file(0)).outline(), "p[물때] table[|A1:가|B1:나] note[p[주]] p[끝]");
    assert_eq!(extract(&HwpFilter, file(2)).status, Status::Encrypted);
    Harness::new(&HwpFilter).survives_damage(file(0));
}

#[test]
fn hwpx_has_its_sections_in_order() {
    let table = "<sec><p><tbl><tr><tc><p><t>a</t></p></tc><tc><p><t>b</t></p></tc></tr></tbl></p></sec>";
    let outcome = extract(
        &HwpxFilter,
        zip([
            ("Contents/content.hpf", "<package><title>Log</title></package>"),
            ("Contents/section10.xml", table),
            ("Contents/section2.xml", "<sec><p><run><t>One<tab/>two</t></run></p></sec>"),
        ]),
    );
    assert_eq!((&*outcome.outline(), &*outcome.shown(keys::TITLE)), ("p[One two] table[|A1:a|B1:b]", "Log"));
}
