//! Type 0 fonts (9.7): codes of one to four bytes, which a CMap turns into CIDs.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, PoisonError};

use hayro_cmap::{BfString, CMap, CMapName, CidFamily, WritingMode, load_embedded};

use super::base_name;
use super::cmap_names::{Recoding, stand_in};
use super::program::{self, Program};
use super::standard::Encoding;
use crate::syntax::{Dict, Object, lex};

const MAX_CMAP_SIZE: usize = 2 << 20;
/// A CMap may build on another, which may be itself.
const MAX_CMAP_DEPTH: usize = 8;

pub(super) struct Composite<'a> {
    descendant: Dict<'a>,
    /// `None` for two-byte codes that are their own CIDs.
    cmap: Option<Arc<CMap>>,
    /// The length, lowest and highest code of each code space range.
    code_space: Vec<(usize, [u8; 4], [u8; 4])>,
    recoding: Recoding,
    /// Whether the font names a CMap that is not known, so that its codes say nothing.
    is_unknown: bool,
    /// Whether the codes are UTF-16.
    is_unicode: bool,
    pub is_vertical: bool,
    widths: Widths,
    default_width: f32,
    collection: OnceCell<Option<Arc<CMap>>>,
    program: OnceCell<(Program, Option<Vec<u8>>)>,
}

impl<'a> Composite<'a> {
    pub fn new(font: &Dict<'a>) -> Self {
        let descendant = font.get("DescendantFonts").items().next().unwrap_or_else(|| font.file().null()).dict();
        let encoding = font.get("Encoding");
        let name = encoding.name();
        // The CMaps that are named after a collection, such as Adobe-Japan1-6, take CIDs as their codes.
        let is_identity = name.starts_with(b"Identity") || name.starts_with(b"Adobe-") || encoding.is_null();
        let (mut cmap, mut recoding) = (if is_identity { None } else { read_cmap(&encoding, 0) }, Recoding::None);
        if let (None, Some((known, how))) = (&cmap, str::from_utf8(&name).ok().and_then(stand_in)) {
            cmap = predefined(CMapName::from_bytes(known.as_bytes()));
            recoding = how;
        }
        let is_unknown = cmap.is_none() && !is_identity && !encoding.is_dict();
        let is_vertical = name.ends_with(b"V")
            || encoding.get("WMode").int() == Some(1)
            || cmap.as_ref().is_some_and(|cmap| cmap.metadata().writing_mode == Some(WritingMode::Vertical));
        let code_space = std::iter::successors(cmap.as_deref(), |cmap| cmap.base())
            .flat_map(CMap::codespace_ranges)
            .map(|range| {
                (usize::from(range.byte_len()).clamp(1, 4), range.low().to_be_bytes(), range.high().to_be_bytes())
            })
            .take(100)
            .collect();
        let (widths, default_width) = if is_vertical {
            (
                read_widths(&descendant.get("W2"), 3),
                descendant.get("DW2").numbers().map_or(-1000.0, |[_, advance]| advance),
            )
        } else {
            (read_widths(&descendant.get("W"), 1), descendant.get("DW").number().unwrap_or(1000.0))
        };
        let is_unicode = name.starts_with(b"Uni") && cmap.is_some();
        Self {
            descendant,
            cmap,
            code_space,
            recoding,
            is_unknown,
            is_unicode,
            is_vertical,
            widths: Widths::new(widths),
            default_width,
            collection: Default::default(),
            program: Default::default(),
        }
    }

    pub fn size(&self) -> usize {
        let program = self.program.get().map_or(0, |(program, map)| program.size() + map.as_ref().map_or(0, Vec::len));
        let own_cmap = self.cmap.as_ref().filter(|cmap| Arc::strong_count(cmap) == 1);
        self.widths.size() + program + own_cmap.map_or(0, |cmap| size_of_val(cmap.cid_ranges(2)))
    }

    /// The first code of a string, its length, and the bytes that it takes there.
    #[inline]
    pub fn code(&self, string: &[u8]) -> Option<(u32, usize, usize)> {
        if self.code_space.is_empty() {
            return string.first_chunk().map(|&pair| (u16::from_be_bytes(pair).into(), 2, 2));
        }
        if self.recoding != Recoding::None {
            return self.recoding.first_code(string);
        }
        let fits = |(length, low, high): &&(usize, [u8; 4], [u8; 4])| {
            let bounds = low[4 - length..].iter().zip(&high[4 - length..]);
            string.len() >= *length && string.iter().zip(bounds).all(|(byte, (low, high))| (low..=high).contains(&byte))
        };
        let length = self.code_space.iter().find(fits).unwrap_or(&self.code_space[0]).0;
        Some((lex::big_endian(string.get(..length)?) as u32, length, length))
    }

    /// The text and advance of a code, given what `ToUnicode` declares for it.
    pub fn glyph(&self, code: u32, length: usize, declared: Option<String>) -> (Option<String>, f32) {
        let cid = self.cmap.as_ref().map_or(code, |cmap| cmap.lookup_cid_code(code, length as u8).unwrap_or(0));
        let width = self.widths.get(cid).unwrap_or(self.default_width);
        let text = declared
            .or_else(|| {
                let units = [(code >> 16) as u16, code as u16];
                String::from_utf16(&units[usize::from(length < 4)..]).ok().filter(|_| self.is_unicode)
            })
            .or_else(|| if self.is_unknown { None } else { self.in_collection(cid).or_else(|| self.in_program(cid)) });
        let private = text.as_ref().filter(|text| text.starts_with(|first| ('\u{F000}'..='\u{F0FF}').contains(&first)));
        let symbol = private.and_then(|text| program::moved_symbol(&base_name(&self.descendant), text));
        (symbol.or(text), width * if self.is_vertical { -0.001 } else { 0.001 })
    }

    /// The letters of a CID in one of Adobe's Chinese, Japanese and Korean collections.
    fn in_collection(&self, cid: u32) -> Option<String> {
        let collection = self.collection.get_or_init(|| {
            let of_cmap =
                self.cmap.as_ref().and_then(|cmap| cmap.metadata().character_collection.as_ref()?.family.ucs2_cmap());
            let declared = || {
                let ordering = self.descendant.get("CIDSystemInfo").get("Ordering").string()?;
                CidFamily::from_registry_ordering(b"Adobe", &ordering).ucs2_cmap()
            };
            predefined(of_cmap.or_else(declared)?)
        });
        Some(match collection.as_ref()?.lookup_bf_string(cid)? {
            BfString::Char(character) => character.into(),
            BfString::String(text) => text,
        })
    }

    fn in_program(&self, cid: u32) -> Option<String> {
        let (program, glyphs) = self.program.get_or_init(|| {
            let map = self.descendant.get("CIDToGIDMap");
            let glyphs = map.is_dict().then(|| map.dict().salvage(2 << 16));
            (Program::read(&self.descendant.get("FontDescriptor").dict()), glyphs)
        });
        match glyphs {
            Some(glyphs) => program.by_glyph(u16::from_be_bytes(*glyphs.as_chunks().0.get(cid as usize)?).into()),
            None if program.names_no_glyph() => self.in_standard_order(cid),
            None => program.by_glyph(cid),
        }
    }

    /// The letter of a glyph of a TrueType font that names none, if its widths show that it keeps the Macintosh's
    /// standard order (OpenType, `post`), as Arial, Times New Roman and most older fonts do.
    fn in_standard_order(&self, glyph: u32) -> Option<String> {
        /// The glyphs of the space and of `Ä`, from each of which the order is that of Mac OS Roman. Fonts differ after
        /// the last.
        const SPACE: u32 = 3;
        const FIRST_ACCENTED: u32 = 98;
        const LAST_AGREED: u32 = 171;
        /// So many letters must be there, and each as wide as it is in any proportional font, in thousandths of an em.
        const FEWEST_PROOFS: usize = 5;
        const PROOFS: [(&str, f32, f32); 3] =
            [(" il.,j", 180.0, 360.0), ("aenodhu", 420.0, 720.0), ("mwMW", 650.0, 1150.0)];
        let widths = PROOFS.iter().flat_map(|&(letters, least, most)| {
            letters.bytes().filter_map(move |letter| {
                Some((least..=most).contains(&self.widths.get(u32::from(letter - b' ') + SPACE)?))
            })
        });
        if widths.clone().count() < FEWEST_PROOFS
            || widths.clone().any(|fits| !fits)
            || !self.descendant.get("Subtype").is("CIDFontType2")
        {
            return None;
        }
        match glyph {
            SPACE..FIRST_ACCENTED => char::from_u32(glyph - SPACE + u32::from(b' ')).map(String::from),
            FIRST_ACCENTED..=LAST_AGREED => Encoding::MacRoman.letters((glyph - FIRST_ACCENTED) as u8 + 0x80),
            _ => None,
        }
    }
}

/// The advance of each CID.
enum Widths {
    /// The first CID, last CID and advance of each range, sorted.
    Ranges(Vec<(u32, u32, f32)>),
    /// By CID, and NaN where there is none. It is the smaller for a font that lists most of its CIDs singly.
    Table(Vec<f32>),
}

impl Widths {
    fn new(ranges: Vec<(u32, u32, f32)>) -> Self {
        let end = ranges.iter().map(|range| range.1 as usize + 1).max().unwrap_or(0);
        let covered: usize = ranges.iter().map(|range| range.1.saturating_sub(range.0) as usize).sum();
        if end >= 3 * ranges.len() || covered > end {
            return Self::Ranges(ranges);
        }
        let mut table = vec![f32::NAN; end];
        for (first, last, advance) in ranges.into_iter().filter(|range| range.0 <= range.1) {
            table[first as usize..=last as usize].fill(advance);
        }
        Self::Table(table)
    }

    fn get(&self, cid: u32) -> Option<f32> {
        match self {
            Self::Table(table) => table.get(cid as usize).copied().filter(|advance| !advance.is_nan()),
            Self::Ranges(ranges) => {
                let before = &ranges[..ranges.partition_point(|range| range.0 <= cid)];
                before.last().filter(|range| cid <= range.1).map(|range| range.2)
            }
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Ranges(ranges) => size_of_val(&ranges[..]),
            Self::Table(table) => size_of_val(&table[..]),
        }
    }
}

/// Reads `/W` or `/W2` (9.7.4.3), which give `stride` numbers for each CID, the advance first.
fn read_widths(array: &Object<'_>, stride: usize) -> Vec<(u32, u32, f32)> {
    const MAX_RANGES: usize = 1 << 16;
    let (mut ranges, mut items) = (Vec::new(), array.items());
    while let Some((first, second)) = items.next_number().zip(items.next()).filter(|_| ranges.len() < MAX_RANGES) {
        let first = first as u16;
        if second.is_array() {
            let mut numbers = second.items();
            let advances = std::iter::from_fn(|| numbers.next_number()).step_by(stride);
            ranges.extend((u32::from(first)..1 << 16).zip(advances).map(|(cid, advance)| (cid, cid, advance)));
        } else {
            ranges.push((first.into(), second.to().unwrap_or(0), items.next_number().unwrap_or(0.0)));
            (1..stride).for_each(|_| _ = items.next_number());
        }
    }
    ranges.sort_by_key(|range| range.0);
    ranges
}

fn read_cmap(encoding: &Object<'_>, depth: usize) -> Option<Arc<CMap>> {
    if !encoding.is_dict() {
        return predefined(CMapName::from_bytes(&encoding.name()));
    }
    let stream = encoding.dict();
    let data = stream.salvage(MAX_CMAP_SIZE);
    let base = Some(stream.get("UseCMap")).filter(|base| !base.is_null() && depth < MAX_CMAP_DEPTH);
    match base.and_then(|base| read_cmap(&base, depth + 1)) {
        Some(base) => CMap::parse_with_base(&data, Arc::unwrap_or_clone(base)),
        None => CMap::parse(&data, load_embedded),
    }
    .map(Arc::new)
}

/// One of the standard CMaps. They take milliseconds to unpack, so the last few are kept for later documents.
fn predefined(name: CMapName<'_>) -> Option<Arc<CMap>> {
    const KEPT: usize = 8;
    static CACHE: Mutex<Vec<(Vec<u8>, Arc<CMap>)>> = Mutex::new(Vec::new());
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = name.to_bytes().to_vec();
    if let Some((_, cmap)) = cache.iter().find(|(known, _)| *known == key) {
        return Some(cmap.clone());
    }
    let cmap = Arc::new(CMap::parse(load_embedded(name)?, load_embedded)?);
    cache.truncate(KEPT - 1);
    cache.insert(0, (key, cmap.clone()));
    Some(cmap)
}
