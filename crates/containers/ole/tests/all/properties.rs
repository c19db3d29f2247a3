use sieva_core::{PropertyKey, Status, Uuid, Value, keys};
use sieva_ole::property_set::{DOCUMENT_SUMMARY_STREAM, PropertySet, SUMMARY_STREAM, vt};
use sieva_testkit::{Harness, compound, extract};

use crate::{Dump, counted, utf16};

fn typed(value_type: u16, value: &[u8]) -> Vec<u8> {
    [&u32::from(value_type).to_le_bytes(), value].concat()
}

type Properties = Vec<(u32, Vec<u8>)>;

fn property_set(sections: &[(Uuid, Properties)]) -> Vec<u8> {
    let mut head = [&[0xFE, 0xFF][..], &[0; 22], &(sections.len() as u32).to_le_bytes()].concat();
    let mut body = Vec::new();
    for (set, properties) in sections {
        head.extend(set.to_bytes_le());
        head.extend(((28 + 20 * sections.len() + body.len()) as u32).to_le_bytes());
        let (mut table, mut values) = (vec![0, properties.len() as u32], Vec::new());
        for (id, value) in properties {
            table.extend([*id, (8 + 8 * properties.len() + values.len()) as u32]);
            values.extend(value);
            values.resize(values.len().next_multiple_of(4), 0);
        }
        table[0] = (4 * table.len() + values.len()) as u32;
        body.extend(table.into_iter().flat_map(u32::to_le_bytes).chain(values));
    }
    [head, body].concat()
}

fn sample() -> Vec<u8> {
    let code_page = |page: u16| (1, typed(vt::I2, &page.to_le_bytes()));
    let summary = vec![
        (2, typed(vt::LPSTR, &counted("Café\0junk".as_bytes()))),
        code_page(65001),
        (10, typed(vt::FILETIME, &600_000_000u64.to_le_bytes())),
        (11, typed(vt::FILETIME, &[0; 8])),
        (12, typed(vt::FILETIME, &132_249_348_000_000_000u64.to_le_bytes())),
    ];
    let document =
        vec![code_page(1251), (15, typed(vt::LPSTR, &counted(b"\xCC\xE8\xF0\0"))), (23, typed(vt::I4, &[5, 0, 11, 0]))];
    let mut names = 4u32.to_le_bytes().to_vec();
    for (id, name) in (2u32..).zip(["客户\0", "Due\0", "Cost\0", "Tags\0"]) {
        names.extend([&id.to_le_bytes()[..], &(name.chars().count() as u32).to_le_bytes(), &utf16(name)].concat());
        names.resize(names.len().next_multiple_of(4), 0);
    }
    let tags = [&[2, 0, 0, 0][..], &counted(&utf16("ab\0")), &[0, 0], &counted(&utf16("c\0"))].concat();
    let custom = vec![
        (0, names),
        code_page(1200),
        (2, typed(vt::LPSTR, &counted(&utf16("北京\0")))),
        (3, typed(vt::DATE, &43_861.375f64.to_le_bytes())),
        (4, typed(vt::CY, &125_000i64.to_le_bytes())),
        (5, typed(vt::VECTOR | vt::LPSTR, &tags)),
    ];
    let compobj = [&[0; 28][..], &counted(b"A Memo\0"), &counted(b"MemoDoc\0"), &counted(b"Memo.1\0")].concat();
    compound([
        (SUMMARY_STREAM, property_set(&[(keys::SUMMARY_SET, summary)])),
        (
            DOCUMENT_SUMMARY_STREAM,
            property_set(&[(keys::DOCUMENT_SUMMARY_SET, document), (keys::USER_DEFINED_SET, custom)]),
        ),
        ("\u{1}CompObj", compobj),
    ])
}

#[test]
fn each_section_is_read_in_its_own_code_page() {
    let outcome = extract(&Dump, sample());
    assert_eq!(outcome.status, Status::Ok);
    for (key, expected) in [
        (keys::TITLE, "Café"),
        (keys::TOTAL_EDITING_TIME, "600000000"),
        (keys::DATE_PRINTED, ""),
        (keys::DATE_CREATED, "2020-01-31T09:00:00Z"),
        (keys::COMPANY, "Мир"),
        (keys::APPLICATION_VERSION, "11.5"),
        (keys::OLE_DOCUMENT_TYPE, "A Memo"),
        (keys::OLE_DOCUMENT_FORMAT, "MemoDoc"),
        (keys::PROG_ID, "Memo.1"),
        (PropertyKey::custom("客户"), "北京"),
        (PropertyKey::custom("Due"), "2020-01-31T09:00:00Z"),
        (PropertyKey::custom("Tags"), "ab; c"),
    ] {
        assert_eq!(outcome.shown(key), expected);
    }
    assert_eq!(outcome.value(PropertyKey::custom("Cost")), Some(&Value::Float(12.5)));
}

#[test]
fn a_property_of_an_unknown_type_keeps_its_bytes() {
    let unknown = typed(0x0999, b"12345678");
    let bytes = property_set(&[(keys::SUMMARY_SET, vec![(40, unknown.clone()), (41, typed(vt::I4, &[0; 4]))])]);
    assert_eq!(PropertySet::parse(&bytes).unwrap().sections[0].get(40).unwrap().bytes, unknown);
}

#[test]
fn damage_never_panics() {
    Harness::new(&Dump).survives_damage(sample());
}
