//! A small document of Quattro Pro, Works, Project, StarOffice and Ami Pro, and a DXF drawing, built in code.

use sieva_core::{Filter, Status, keys};
use sieva_suites::{AmiProFilter, DxfFilter, ProjectFilter, QuattroFilter, StarFilter, WorksFilter};
use sieva_testkit::{Harness, compound, extract};

/// The outline of a document that is read whole, and none of whose cuts is taken for whole.
fn outline(filter: &dyn Filter, file: impl AsRef<[u8]>) -> String {
    let outcome = extract(filter, &file);
    assert_eq!((outcome.status, &outcome.warnings[..]), (Status::Ok, &[][..]));
    Harness::new(filter).reports_cuts(file);
    outcome.outline()
}

fn short(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u16).to_le_bytes(), content].concat()
}

fn long(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32).to_le_bytes(), content].concat()
}

fn records(records: &[(u16, &[u8])]) -> Vec<u8> {
    records.iter().flat_map(|(kind, content)| [&kind.to_le_bytes()[..], &short(content)].concat()).collect()
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn quattro_pro_gives_its_columns_by_rows() {
    let early = records(&[
        (0, &[2, 0x10]),
        (0xCC, b"Tides\0"),
        (0xD, &[0, 0, 1, 0, 0, 0, 9, 0]),
        (0xF, b"\x01\0\0\0\0\0'Caf\xE9\0"),
        (1, &[]),
    ]);
    assert_eq!(outline(&QuattroFilter, early), "h1[Tides] sheet[|B1:Café|A2:9]");
    let nine = records(&[
        (1, b"QPW9"),
        (0x407, b"\x01\0\0\0\0\0\0\0\0\0\0\0\x03\0\0Ayr\0"),
        (0xA01, &[1, 0]),
        (0xC01, &[0, 0, 0, 0, 3, 0, 0, 0, 7, 1, 0, 0, 0, 0x62, 2, 0, 12, 0, 0xFF, 0xFF]),
        (2, &[0; 8]),
    ]);
    assert_eq!(outline(&QuattroFilter, compound([("NativeContent_MAIN", nine)])), "h1[A] sheet[|B1:Ayr|B2:12|B3:11]");
}

#[test]
fn quattro_pro_for_dos_has_counted_strings_and_in_its_second_form_sheets() {
    let share = [&[0x31, 1, 0, 0, 0][..], &0.375f64.to_le_bytes()].concat();
    let header = [&b"Chandlery\0old"[..], &[0; 229]].concat();
    let first = [(0, &b"\x20\x51"[..]), (0x26, &header), (0xF, b"\xFF\0\0\0\0'\x04Caf\x82"), (0xE, &share), (1, &[])];
    assert_eq!(outline(&QuattroFilter, records(&first)), "sheet[|A1:Café|B1:37.5%] header[p[Chandlery]]");

    let second = records(&[
        (0, b"\x21\x51"),
        (0xDC, &[0, 0]),
        (0xDE, b"\x05Tides"),
        (0xF, b"\x01\0\0\0\0\0'\x03Ayr"),
        (0xDD, &[]),
        (0xDC, &[1, 0]),
        (0xD, &[0, 1, 2, 0, 0, 0, 9, 0]),
        (0xDD, &[]),
        (1, &[]),
    ]);
    assert_eq!(outline(&QuattroFilter, second), "h1[Tides] sheet[|B1:Ayr] h1[B] sheet[|A3:9]");
    let charted = records(&[first[0], first[2], (0x2E, b"Sales"), (1, &[])]);
    assert_eq!(extract(&QuattroFilter, charted).status, Status::Partial);
}

#[test]
fn a_database_of_works_has_its_records_under_their_fields() {
    let field =
        |name: &str, column: u8| [format!("{name:\0<16}").as_bytes(), &[column, 0, 0, 0, column, 0, 0, 0]].concat();
    let (port, depth) = (field("Port", 0), field("Depth", 1));
    let fields = [(0xB, &port[..]), (0xB, &depth)];
    let windows = [
        records(&[(0x54FF, &[0, 0])]),
        records(&fields),
        records(&[(0xF, b"\0\0\0\0\0\0Caf\xE9\0"), (0x36, b"\0\0\0\0\0\0 Quay\0"), (0xD, &[1, 0, 0, 0, 0, 0, 9, 0])]),
        // The data of an object, and a report whose cells would overwrite the records.
        [&records(&[(0x5464, &[4, 0, 0, 0])])[..], &[1, 0, 0, 0]].concat(),
        records(&[(0x5417, &[0; 33]), (0xF, b"\0\0\0\0\0\0Total\0"), (0x5418, &[])]),
        records(&[(0xF, b"\0\0\x01\0\0\0Ayr\0")]),
    ]
    .concat();
    let end = records(&[(1, &[])]);
    assert_eq!(
        outline(&QuattroFilter, [&windows[..], &end].concat()),
        "sheet[|A1:Port|B1:Depth|A2:Café Quay|B2:9|A3:Ayr]"
    );
    let with_label = [windows, records(&[(0x545F, &[2, 0])]), end].concat();
    assert_eq!(extract(&QuattroFilter, with_label).status, Status::Partial);

    let dos = records(&[(0x5420, &[0, 0]), fields[0], (0xF, b"\xFF\0\0\0\0'Caf\x82\0"), (1, &[])]);
    assert_eq!(outline(&QuattroFilter, dos), "sheet[|A1:Port|A2:Café]");
}

#[test]
fn works_has_two_forms_of_text_and_a_spreadsheet() {
    let mut early = vec![0; 256];
    (early[0], early[1], early[0x1B], early[0x26], early[0x27]) = (6, 0xFE, 1, 9, 1);
    early.extend(b"Caf\xE9\r\nEbb");
    assert_eq!(outline(&WorksFilter, compound([("MN0", early)])), "p[Café] p[Ebb]");
    let index = [&b"\0\0\x01\0\xFF\xFF\xFF\xFF\x18\0TEXT\0\0\0\0\0\0TEXT"[..], &[56, 0, 0, 0, 10, 0, 0, 0]].concat();
    assert_eq!(outline(&WorksFilter, [&b"CHNKWKS "[..], &[0; 16], &index, &wide("Ω\rEbb")].concat()), "p[Ω] p[Ebb]");
    let sheet =
        records(&[(0xFF, &[4, 4]), (0xF, b"\0\0\0\0\0\0Ayr\0"), (0x545B, &[1, 0, 0, 0, 0, 0, 23, 0, 0, 0]), (1, &[])]);
    assert_eq!(outline(&QuattroFilter, sheet), "sheet[|A1:Ayr|B1:0.05]");
}

#[test]
fn project_gives_its_tasks_and_resources() {
    let table = |name: &str, entry_size: usize, key: u8, text: &str| {
        [
            ("FixedMeta", vec![0; 16 + 4 * entry_size]),
            ("FixedData", vec![7, 0, 0, 0, 1, 0, 0, 0]),
            ("VarMeta", [&[0; 24][..], &[7, 0, 0, key, 0, 0, 0, 0]].concat()),
            ("Var2Data", long(&wide(text))),
        ]
        .map(|(stream, bytes)| (format!("   19/{name}/{stream}"), bytes))
    };
    let properties = ["Props9", "   19/Props"].map(|name| (name.to_owned(), vec![0; 16]));
    let file = compound(
        [&properties[..], &table("TBkndTask", 47, 11, "Dredge\0"), &table("TBkndRsc", 37, 1, "Bo\0")].concat(),
    );
    let titles = "|A1!:ID|B1!:Name|C1!:Text and notes";
    let expected = format!("h1[Tasks] sheet[{titles}|A2:1|B2:Dredge] h1[Resources] sheet[{titles}|A2:1|B2:Bo]");
    assert_eq!(outline(&ProjectFilter, file), expected);
}

#[test]
fn star_writer_finds_a_note_within_an_attribute() {
    let record = |kind: u8, content: &[u8]| {
        [&((content.len() as u32 + 4) << 8 | u32::from(kind)).to_le_bytes(), content].concat()
    };
    let section = |text: &[u8], rest: &[u8]| {
        record(b'N', &[&[0][..], &record(b'T', &[&[0][..], &short(text), rest].concat())].concat())
    };
    let note = record(b'A', &[&[2, 2, 0x30, 9, 9][..], &section(b"Survey", &[])].concat());
    let stream = [&b"SW5HDR\0\x2E"[..], &[0; 36], &[1], &[0; 9], &section(b"Caf\xE9\xFF", &note), b"Z"].concat();
    let outcome = outline(&StarFilter, compound([("StarWriterDocument", stream)]));
    assert_eq!(outcome, "p[Café] p[Survey]");
}

#[test]
fn star_calc_and_draw_give_formatted_text() {
    let text = [&[0x31, 0][..], &long(&[&[0xF5, 1, 0, 1, 0, 1, 0][..], &short(b"Ebb"), &[0; 8]].concat())].concat();
    let page = b"DrPg\x10\0\x0A\0\0\0";
    let drawing = [&b"DrMd\x10\0\x0A\0\0\0"[..], page, page, b"xV4B", &text].concat();
    assert_eq!(outline(&StarFilter, compound([("StarDrawDocument3", drawing)])), "p[Ebb]");

    let record = |id: u8, content: &[u8]| [&[id, 0x42][..], &long(content)].concat();
    let column = record(0x50, &[&[2, 0, 0, 0, 1, 0][..], &2.5f64.to_le_bytes(), &[1, 0, 5, 0], &text].concat());
    let columns =
        [record(0x40, &[&[1][..], &column].concat()), record(0, &(column.len() as u32).to_le_bytes())].concat();
    let sheet = record(0x22, &[columns, record(0x42, &short(b"Tides"))].concat());
    let workbook = record(0x2D, &[record(0x21, &[5, 2]), sheet].concat());
    assert_eq!(outline(&StarFilter, compound([("StarCalcDocument", workbook)])), "h1[Tides] sheet[|B1:2.5|B2:Ebb]");
}

#[test]
fn ami_pro_joins_its_lines_and_follows_its_codes() {
    let file =
        "[ver]\r\n\t4\r\n[sty]\r\n[edoc]\r\n@Title@<+!>Caf<\\i><-!> <<1<;> wa\r\nter\r\n\r\n<:f240,x,>Ebb\r\n>\r\n";
    assert_eq!(outline(&AmiProFilter, file), "p[<strong>Café</> <1> water] p[Ebb]");
}

#[test]
fn a_drawing_reports_its_objects_and_stores_what_follows_its_end() {
    let all = Harness::new(&DxfFilter).with(|harness| harness.request.include_stored = true);
    assert!(all.run("0\nEOF\nappended words").ok_text().contains("appended words"));
    assert_eq!(extract(&DxfFilter, "0\nOLE2FRAME\n310\nD0CF\n0\nEOF\n").status, Status::Partial);
}

#[test]
fn a_path_in_a_drawing_is_not_taken_for_codes() {
    let drawing = "0\nATTRIB\n1\nC:\\Plans\\Ayr; north\n0\nMTEXT\n1\nD:\\Archive\\ebb\n0\nEOF\n";
    assert_eq!(extract(&DxfFilter, drawing).outline(), r"p[C:\Plans\Ayr; north] p[D:\Archive\ebb]");
}

#[test]
fn a_drawing_escapes_what_its_code_page_lacks() {
    let drawing = "0\nTEXT\n1\n\\M+1938C\\M+5BEA9 \\U+03A9 \\U+Ωx \\M+9\n0\nEOF\n";
    assert_eq!(extract(&DxfFilter, drawing).outline(), r"p[東京 Ω \U+Ωx \M+9]");
}

#[test]
fn a_drawing_is_known_with_any_line_ends() {
    let [sieva_core::Signature::Text(is_drawing), ..] = DxfFilter.formats()[0].signatures else { panic!() };
    for end in ["\n", "\r\n", "\r"] {
        assert!(is_drawing(&["  0", "SECTION", "  2", "HEADER"].join(end)), "{end:?}");
    }
}

#[test]
fn a_drawing_gives_its_lettering_and_stores_its_names() {
    let pairs = [
        (0u16, "SECTION"),
        (2, "HEADER"),
        (9, "$AUTHOR"),
        (1, "Bo"),
        (0, "TEXT"),
        (8, "Pumps"),
        (1, "45%%d \\U+03A9"),
        (0, "MTEXT"),
        (3, "{\\fArial|b1;Bi"),
        (1, "g}\\P1\\S1/2;"),
        (0, "ATTRIB"),
        (1, "Lo"),
        (101, "Embedded Object"),
        (3, "Lo"),
        (1, "w"),
        (0, "EOF"),
    ];
    let text: String = pairs.map(|(code, value)| format!("{code:3}\r\n{value}\r\n")).concat();
    let binary = pairs.map(|(code, value)| [&code.to_le_bytes(), value.as_bytes(), &[0]].concat()).concat();
    for file in [text.into_bytes(), [&b"AutoCAD Binary DXF\r\n\x1A\0"[..], &binary].concat()] {
        assert_eq!(outline(&DxfFilter, &file), "p[45° Ω] p[Big\n1 1/2] p[Low]");
        let all = Harness::new(&DxfFilter).with(|harness| harness.request.include_stored = true).run(file);
        assert!(all.text.contains("Pumps") && all.shown(keys::AUTHOR) == "Bo");
    }
}
