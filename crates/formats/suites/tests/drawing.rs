//! AutoCAD's drawings of each release, built in code.

use sieva_core::{PropertyKey, Status, Visibility, keys};
use sieva_suites::DrawingFilter;
use sieva_testkit::{Harness, compound, extract};

const RELEASES: [u16; 7] = [14, 2000, 2004, 2007, 2010, 2013, 2018];
const NAMES: [&str; 3] = ["AcDb:Classes", "AcDb:Handles", "AcDb:AcDbObjects"];
/// The type of the one class that each drawing declares.
const GAUGE: u16 = 500;

fn u32s(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect()
}

fn u64s(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u64).to_le_bytes()).collect()
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Fields as binary digits. From release 2007 on, strings are kept apart.
#[derive(Default)]
struct Fields {
    release: u16,
    data: String,
    strings: String,
}

fn digits(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:08b}")).collect()
}

fn bytes_of(digits: &str) -> Vec<u8> {
    let bit = |at: usize| u8::from(digits.as_bytes().get(at) == Some(&b'1'));
    (0..digits.len()).step_by(8).map(|start| (start..start + 8).fold(0, |byte, at| byte << 1 | bit(at))).collect()
}

impl Fields {
    fn new(release: u16) -> Self {
        Self { release, ..Self::default() }
    }

    fn bits(mut self, digits: &str) -> Self {
        self.data += digits;
        self
    }

    fn bits_from(self, release: u16, digits: &str) -> Self {
        if self.release >= release { self.bits(digits) } else { self }
    }

    fn raw(self, bytes: &[u8]) -> Self {
        self.bits(&digits(bytes))
    }

    /// This many numbers that are 0, in the two bits that say so.
    fn zeros(self, count: usize) -> Self {
        self.bits(&"10".repeat(count))
    }

    fn short(self, number: u16) -> Self {
        self.bits("00").raw(&number.to_le_bytes())
    }

    fn counted(self, bytes: &[u8]) -> Self {
        self.bits("00").raw(&u32s(&[bytes.len()])).raw(bytes)
    }

    fn string(mut self, text: &str) -> Self {
        let length = text.chars().count() as u16;
        if self.release < 2007 {
            return self.short(length).raw(&Vec::from_iter(text.chars().map(|letter| letter as u8)));
        }
        self.strings += &Self::default().short(length).raw(&wide(text)).data;
        self
    }

    /// The fields of a text of one line, which attributes have too.
    fn line(self, text: &str) -> Self {
        if self.release == 14 {
            return self.zeros(1).raw(&[0; 32]).zeros(8).string(text).zeros(3);
        }
        self.raw(&[0xFF]).raw(&[0; 16]).bits("11").raw(&[0; 8]).string(text)
    }

    fn finish(self) -> String {
        if self.release < 2007 {
            return self.data;
        }
        [self.data, self.strings.clone(), digits(&(self.strings.len() as u16).to_le_bytes()), "1".into()].concat()
    }

    /// The fields as an object of a type, with its sizes before it.
    fn object(self, kind: u16) -> Vec<u8> {
        let release = self.release;
        let body = self.finish();
        let start = if release >= 2010 {
            Self::default().bits("10").raw(&kind.to_le_bytes())
        } else {
            Self::default().short(kind)
        };
        let end = start.data.len() + 32 + body.len();
        let all = if (2000..2010).contains(&release) { start.raw(&u32s(&[end])) } else { start }.bits(&body).data;
        let bytes = bytes_of(&all);
        let padding = if release >= 2010 { vec![(8 * bytes.len() - all.len()) as u8] } else { Vec::new() };
        [&(bytes.len() as u16).to_le_bytes()[..], &padding, &bytes].concat()
    }
}

/// What every object starts with: its handle, and the data of one other program.
fn identity(release: u16) -> Fields {
    Fields::new(release).raw(&[1, 9]).short(2).raw(&[0x51, 7, 0, 0]).zeros(1)
}

fn entity(release: u16, picture: &[u8], is_invisible: bool) -> Fields {
    let start = identity(release);
    let start = match picture.len() {
        0 => start.bits("0"),
        length if release >= 2010 => start.bits("1001").raw(&[length as u8]).raw(picture),
        length => start.bits("1").raw(&u32s(&[length])).raw(picture),
    };
    let start = if release == 14 { start.raw(&[0; 4]).zeros(2).bits("11") } else { start.zeros(2).bits("1") };
    let styles = start.bits_from(2013, "0").zeros(2).bits_from(2000, "0000").bits_from(2007, "0000000000");
    styles.bits_from(2010, "000").short(is_invisible.into()).bits_from(2000, "00000000")
}

/// A drawing's classes, the map of its objects, and the objects. The first is at `offset`.
fn sections(release: u16, offset: usize, objects: &[Vec<u8>]) -> [Vec<u8>; 3] {
    let class = Fields::new(release).bits_from(2004, "1000000000000000001").short(GAUGE).zeros(1);
    let class = class.string("Survey").string("Gauge").string("GAUGE").bits("0").short(0x1F2);
    let class = class.bits_from(2004, "1010101010").finish();
    let size_in_bits = if release >= 2007 { u32s(&[32 + class.len()]) } else { Vec::new() };
    let class = [size_in_bits, bytes_of(&class)].concat();

    let steps = [offset].into_iter().chain(objects.iter().map(Vec::len)).take(objects.len());
    let map = Vec::from_iter(steps.flat_map(|step| [1, step as u8 | 0x80, (step >> 7) as u8]));
    let map = [&(map.len() as u16 + 2).to_be_bytes()[..], &map, &[0, 0, 0, 2]].concat();
    [[vec![0; 16], u32s(&[class.len()]), class].concat(), map, objects.concat()]
}

/// The header, and a summary that says "Quay" and has the custom property "Pier".
fn start(release: u16, mark: &str) -> Vec<u8> {
    let string = |text: &str| {
        let bytes = if release >= 2007 { wide(text) } else { text.into() };
        [&(text.len() as u16).to_le_bytes()[..], &bytes].concat()
    };
    let header = [mark.as_bytes(), &[0; 13], &[30], &[0; 12], &u32s(&[0x24])].concat();
    let mut start = [header, string("Quay"), vec![0; 14 + 24], vec![1, 0], string("Pier"), string("9")].concat();
    start.resize(0x80, 0);
    start
}

fn plain(release: u16, mark: &str, objects: &[Vec<u8>]) -> Vec<u8> {
    const OBJECTS_AT: usize = 0x34;
    let pair = |code: u16, text: &str| [&code.to_le_bytes()[..], &[text.len() as u8, 0, 30], text.as_bytes()].concat();
    let pairs = [pair(1, "DWGPROPS COOKIE"), pair(2, "Quay"), pair(300, "Pier=9")].concat();
    let size = if release == 14 { &[0; 4][..] } else { &[] };
    let properties = identity(release).raw(size).zeros(1).counted(&pairs).object(79);
    let [classes, map, objects] = sections(release, OBJECTS_AT, &[objects, &[properties]].concat());
    let classes_at = OBJECTS_AT + objects.len();
    let locators =
        [vec![1], u32s(&[classes_at, classes.len()]), vec![2], u32s(&[classes_at + classes.len(), map.len()])];
    [mark.as_bytes(), &[0; 13], &[30], &[0; 14], &locators.concat(), &objects, &classes, &map].concat()
}

/// Packs more than 18 bytes as one run of literals.
fn packed(bytes: &[u8]) -> Vec<u8> {
    let more = bytes.len() - 19;
    [&vec![0; 1 + more / 255][..], &[(more % 255 + 1) as u8], bytes, &[0x11]].concat()
}

fn paged(release: u16, mark: &str, objects: &[Vec<u8>]) -> Vec<u8> {
    const PAGE: usize = 128;
    let map_page = |map: &[u8]| [u32s(&[0, map.len(), packed(map).len(), 2, 0]), packed(map)].concat();
    let (mut pages, mut map) = (Vec::new(), u32s(&[3, 2, PAGE, 0, 3]));
    for (name, mut section) in NAMES.into_iter().zip(sections(release, 0, objects)) {
        section.resize(section.len().next_multiple_of(PAGE), 0);
        map.extend(u32s(&[section.len(), 0, section.len() / PAGE, PAGE, 1, 2, 0, 0]));
        map.extend(format!("{name:\0<64}").bytes());
        for (number, page) in section.chunks(PAGE).map(packed).enumerate() {
            map.extend(u32s(&[pages.len() + 1, page.len(), number * PAGE, 0]));
            pages.push([vec![0; 32], page].concat());
        }
    }
    pages.push(map_page(&map));
    let sizes = Vec::from_iter((1..).zip(&pages).flat_map(|(number, page)| u32s(&[number, page.len()])));
    let mut header = [vec![0; 0x54], u32s(&[pages.concat().len(), 0, pages.len()]), vec![0; 0x20]].concat();
    let mut seed = 1u32;
    for byte in &mut header {
        seed = seed.wrapping_mul(0x3_43FD).wrapping_add(0x26_9EC3);
        *byte ^= (seed >> 16) as u8;
    }
    [start(release, mark), header, pages.concat(), map_page(&sizes)].concat()
}

/// Spreads bytes over codewords of 255, whose bytes alternate. The checks are left as zeros.
fn interleaved(bytes: &[u8], per_word: usize) -> Vec<u8> {
    let words = bytes.len().next_multiple_of(8).div_ceil(per_word);
    let mut stored = vec![0; 255 * words];
    for (at, &byte) in bytes.iter().enumerate() {
        stored[at % per_word * words + at / per_word] = byte;
    }
    stored
}

fn of_2007(objects: &[Vec<u8>]) -> Vec<u8> {
    let (mut pages, mut map) = (Vec::new(), Vec::new());
    for (name, section) in NAMES.into_iter().zip(sections(2007, 0, objects)) {
        let size = section.len();
        pages.push(interleaved(&section, 251));
        map.extend([u64s(&[size, size, 0, 0, 2 * name.len(), 0, 4, 1]), wide(name)].concat());
        map.extend(u64s(&[0, size, pages.len(), size, size, 0, 0]));
    }
    pages.push(interleaved(&map, 239));
    let sizes = Vec::from_iter((1..).zip(&pages).flat_map(|(id, page)| u64s(&[page.len(), id])));
    let mut fields = [0; 34];
    (fields[7], fields[10], fields[11], fields[3]) = (pages.concat().len(), sizes.len(), sizes.len(), 1);
    (fields[24], fields[22], fields[25], fields[27]) = (pages.len(), map.len(), map.len(), 1);
    let mut header = [&[0; 24][..], &(-0x110i64).to_le_bytes(), &u64s(&fields)].concat();
    header.resize(700, 0);
    let mut header = interleaved(&header, 239);
    header.resize(0x400, 0);
    [start(2007, "AC1021"), header, pages.concat(), interleaved(&sizes, 239)].concat()
}

fn drawing(release: u16, objects: &[Vec<u8>]) -> Vec<u8> {
    match release {
        14 => plain(release, "AC1014", objects),
        2000 => plain(release, "AC1015", objects),
        2004 => paged(release, "AC1018", objects),
        2007 => of_2007(objects),
        2010 => paged(release, "AC1024", objects),
        2013 => paged(release, "AC1027", objects),
        _ => paged(release, "AC1032", objects),
    }
}

fn sample(release: u16) -> Vec<u8> {
    let shown = || entity(release, &[], false);
    let attribute = |value, flags| {
        let line = shown().line(value).bits_from(2010, "00000000").bits_from(2018, "00000001");
        line.string("OWNER").zeros(1).raw(&[flags]).object(2)
    };
    let stroke = [&u32s(&[88, 11])[..], &[0; 72], b"Level 3\0"].concat();
    let objects = [
        shown().line("Café 45%%d").object(1),
        entity(release, &[], true).line("Unseen").object(1),
        shown().zeros(15).bits_from(2007, "10").string(r"{\fArial|b1;Big}\Pwater").object(44),
        attribute("Bo", 0),
        attribute("Secret", 1),
        entity(release, &[u32s(&[96, 1]), stroke].concat(), false).object(GAUGE),
        identity(release).string("Pumps").object(51),
    ];
    drawing(release, &objects)
}

#[test]
fn every_release_gives_its_lettering_and_its_properties() {
    for release in RELEASES {
        let outcome = extract(&DrawingFilter, sample(release));
        assert_eq!((outcome.status, &outcome.warnings[..]), (Status::Ok, &[][..]), "{release}");
        assert_eq!(outcome.outline(), "p[Café 45°] p[Unseen] p[Big\nwater] p[Bo] p[Secret] p[Level 3]", "{release}");
        let visibilities = ["Bo", "Unseen", "Secret"].map(|needle| outcome.chunk(needle).visibility);
        assert_eq!(visibilities, [Visibility::Shown, Visibility::Hidden, Visibility::Hidden], "{release}");
        assert_eq!([keys::TITLE, PropertyKey::custom("Pier")].map(|key| outcome.shown(key)), ["Quay", "9"]);
        Harness::new(&DrawingFilter).reports_cuts(sample(release));
    }
}

#[test]
fn tags_and_the_names_of_layers_are_stored() {
    let outcome = Harness::new(&DrawingFilter).with(|harness| harness.request.include_stored = true).run(sample(2010));
    assert_eq!(["OWNER", "Pumps"].map(|needle| outcome.chunk(needle).visibility), [Visibility::Stored; 2]);
}

#[test]
fn an_object_is_embedded() {
    let object = [&[0; 128][..], &compound([("Package", "inner")])].concat();
    let frame = entity(2004, &[], false).zeros(2).counted(&object).object(74);
    assert_eq!(extract(&DrawingFilter, drawing(2004, &[frame])).embedded[0].bytes, b"inner");
}

#[test]
fn what_cannot_be_read_is_reported() {
    let foreign = drawing(2013, &[entity(2013, &[], false).object(GAUGE)]);
    assert_eq!(extract(&DrawingFilter, foreign).status, Status::Partial);
    let mut file = sample(2004);
    file[0x18] = 1;
    assert_eq!(extract(&DrawingFilter, &file).status, Status::Encrypted);
    file[..6].copy_from_slice(b"AC1009");
    assert_eq!(extract(&DrawingFilter, &file).status, Status::Unsupported);
}
