//! TIFF directories, which are both a file format and the form of EXIF. The libraries for them load the whole file and
//! know neither BigTIFF nor the raw formats' variants; this reads a few entries in place.

use std::collections::HashSet;

use sieva_core::{DateTime, Error, Result, Source, Value, keys};

use super::{Picture, Properties};
use crate::bytes::{after, big, little, text, wide_text};

const SUB_DIRECTORIES: u64 = 330;
const EXIF_DIRECTORY: u64 = 34665;
const GPS_DIRECTORY: u64 = 34853;
const MAX_PAGES: usize = 100_000;

#[derive(Clone, Copy)]
struct Tiff<'a> {
    source: Source<'a>,
    number: fn(Source<'_>, u64, usize) -> Result<u64>,
    /// The size of an offset: 8 in BigTIFF.
    word: u64,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    tiff: Tiff<'a>,
    tag: u64,
    kind: u64,
    unit: u64,
    data: Source<'a>,
}

struct Directory<'a>(Vec<Entry<'a>>);

impl<'a> Tiff<'a> {
    /// The structure, and the offset of its first directory.
    fn open(source: Source<'a>) -> Result<(Self, u64)> {
        let number = match &source.array(0)? {
            b"II" => little,
            b"MM" => big,
            _ => return Err(Error::damaged("the byte order mark is missing")),
        };
        let tiff = Self { source, number, word: if number(source, 2, 2)? == 43 { 8 } else { 4 } };
        Ok((tiff, tiff.offset(source, tiff.word)?))
    }

    fn offset(self, source: Source<'_>, at: u64) -> Result<u64> {
        (self.number)(source, at, self.word as usize)
    }

    /// The entries of the directory at `offset`, unparsed, and the offset of the next directory.
    fn table(self, offset: u64) -> Result<(Source<'a>, u64)> {
        let (directory, count_size) = (self.source.skip(offset), if self.word == 8 { 8 } else { 2 });
        let size = (self.number)(directory, 0, count_size as usize)?.min(4096) * (4 + 2 * self.word);
        Ok((directory.range(count_size, size), self.offset(directory, count_size + size).unwrap_or(0)))
    }

    fn directory(self, offset: u64) -> Result<Directory<'a>> {
        let table = self.table(offset)?.0;
        let entry = |at| {
            let (tag, kind) = ((self.number)(table, at, 2)?, (self.number)(table, at + 2, 2)?);
            let unit = match kind {
                3 | 8 => 2,
                4 | 9 | 11 | 13 => 4,
                5 | 10 | 12 | 16..=18 => 8,
                _ => 1,
            };
            let (size, field) = (self.offset(table, at + 4)?.saturating_mul(unit), at + 4 + self.word);
            let data = if size <= self.word {
                table.range(field, size)
            } else {
                self.source.range(self.offset(table, field)?, size)
            };
            Ok(Entry { tiff: self, tag, kind, unit, data })
        };
        (0..table.len()).step_by(4 + 2 * self.word as usize).map(entry).collect::<Result<_>>().map(Directory)
    }
}

impl Entry<'_> {
    /// Its first few values.
    fn numbers(self) -> impl Iterator<Item = f64> {
        let part = move |at, size| (self.tiff.number)(self.data, at, size).ok().map(|number| number as f64);
        (0..16).map_while(move |index| match self.kind {
            5 | 10 => Some(part(index * 8, 4)? / part(index * 8 + 4, 4)?.max(1.0)),
            _ => part(index * self.unit, self.unit as usize),
        })
    }

    /// `UserComment` opens with the name of its charset.
    fn comment(self) -> Result<String> {
        let Some(wide) = after(self.data, b"UNICODE\0") else { return text(self.data.skip(8)) };
        let bytes = wide.bytes(0, crate::bytes::MAX_VALUE)?;
        let usual = if after(self.tiff.source, b"MM").is_some() {
            sieva_charset::Charset::UTF_16BE
        } else {
            sieva_charset::Charset::UTF_16LE
        };
        Ok(sieva_charset::decode_text(&bytes, Some(usual)).into())
    }
}

impl<'a> Directory<'a> {
    fn get(&self, tag: u64) -> Option<Entry<'a>> {
        self.0.iter().find(|entry| entry.tag == tag).copied()
    }

    fn number(&self, tag: u64) -> Option<f64> {
        self.get(tag)?.numbers().next()
    }

    fn text(&self, tag: u64) -> Option<String> {
        text(self.get(tag)?.data).ok()
    }

    fn child(&self, tag: u64) -> Result<Self> {
        let found = self.get(tag).zip(self.number(tag).filter(|&offset| offset > 0.0));
        found.map_or(Ok(Self(Vec::new())), |(entry, offset)| entry.tiff.directory(offset as u64))
    }
}

/// `2020:01:31 09:00:00`, with the zone that newer cameras record apart.
fn date(stamp: Option<String>, zone: Option<String>) -> Option<Value> {
    let stamp = stamp?.replacen(':', "-", 2);
    zone.and_then(|zone| DateTime::parse(&format!("{stamp}{zone}")))
        .or_else(|| DateTime::parse(&stamp))
        .map(Value::from)
}

/// A TIFF or raw file.
pub fn tiff<'a>(source: Source<'a>, picture: &mut Picture<'a>) -> Result<()> {
    let (tiff, first) = Tiff::open(source)?;
    let main = tiff.directory(first)?;
    (picture.exif, picture.iptc) = (Some(source), main.get(33723).map(|entry| entry.data));
    picture.resources = main.get(34377).map(|entry| entry.data);
    main.get(700).map_or(Ok(()), |entry| picture.set_xmp(entry.data))?;
    // In a raw file the first picture is a preview.
    let children = main.get(SUB_DIRECTORIES).into_iter().flat_map(Entry::numbers);
    let frames = children.filter_map(|offset| tiff.directory(offset as u64).ok()).chain([main]);
    let sized =
        frames.filter_map(|frame| Some(((frame.number(256)? as u64, frame.number(257)? as u64), frame.get(258))));
    if let Some((size, bits)) = sized.max_by_key(|frame| frame.0) {
        (picture.size, picture.bit_depth) = (Some(size), bits.map(|bits| bits.numbers().sum::<f64>() as u64));
    }
    let (mut pages, mut offset) = (HashSet::new(), first);
    while offset != 0
        && pages.len() < MAX_PAGES
        && let Ok((_, next)) = tiff.table(offset)
        && pages.insert(offset)
    {
        offset = next;
    }
    picture.properties.push((keys::PAGE_COUNT, (pages.len() as u64).into()));
    Ok(())
}

/// The tags of CIPA DC-008, and those that Windows adds.
pub fn read(source: Source<'_>, properties: &mut Properties) -> Result<()> {
    let (tiff, first) = Tiff::open(source)?;
    let main = tiff.directory(first)?;
    let mut add = |key, value: Option<Value>| properties.extend(value.map(|value| (key, value)));
    for (tag, key) in [
        (40091, keys::TITLE),
        (40092, keys::COMMENT),
        (40093, keys::AUTHOR),
        (40094, keys::KEYWORDS),
        (40095, keys::SUBJECT),
    ] {
        add(key, main.get(tag).and_then(|entry| wide_text(entry.data).ok()).map(Value::from));
    }
    let texts = [
        (269, keys::TITLE),
        (270, keys::COMMENT),
        (271, keys::CAMERA_MANUFACTURER),
        (272, keys::CAMERA_MODEL),
        (305, keys::SOFTWARE_USED),
        (315, keys::AUTHOR),
        (33432, keys::COPYRIGHT),
    ];
    texts.into_iter().for_each(|(tag, key)| add(key, main.text(tag).map(Value::from)));
    add(keys::ORIENTATION, main.number(274).map(Value::from));
    add(keys::DATE_SAVED, date(main.text(306), None));
    let units_per_inch = if main.number(296) == Some(3.0) { 2.54 } else { 1.0 };
    for (tag, key) in [(282, keys::HORIZONTAL_RESOLUTION), (283, keys::VERTICAL_RESOLUTION)] {
        add(key, main.number(tag).map(|dots| (dots * units_per_inch).into()));
    }
    let photo = main.child(EXIF_DIRECTORY)?;
    for (tag, key) in [
        (33434, keys::EXPOSURE_TIME),
        (33437, keys::F_NUMBER),
        (34855, keys::ISO_SPEED),
        (37385, keys::FLASH),
        (37386, keys::FOCAL_LENGTH),
    ] {
        add(key, photo.number(tag).or(main.number(tag)).map(Value::from));
    }
    add(keys::DATE_TAKEN, date(photo.text(36867).or(main.text(36867)), photo.text(36881)));
    add(keys::COMMENT, photo.get(37510).and_then(|entry| entry.comment().ok()).map(Value::from));
    let gps = main.child(GPS_DIRECTORY)?;
    for (tag, hemisphere, degrees) in
        [(1, keys::LATITUDE_REF, keys::LATITUDE), (3, keys::LONGITUDE_REF, keys::LONGITUDE)]
    {
        add(hemisphere, gps.text(tag).map(Value::from));
        add(degrees, gps.get(tag + 1).map(|entry| entry.numbers().collect::<Vec<_>>().into()));
    }
    Ok(())
}
