//! The widths of glyphs. Fonts are most of a file's bytes, so one is read only when a guess cannot settle a space.

use std::collections::HashMap;

use sieva_core::{Result, Source};
use sieva_opc::Package;

use super::glyphs::{Glyph, Run};

/// The widths of more fonts than this are not kept at once.
const MAX_FONTS: usize = 32;

pub struct Fonts<'a> {
    package: &'a Package<'a>,
    /// In ems, by glyph. Empty for a font that cannot be read.
    widths: HashMap<String, Vec<f32>>,
}

impl<'a> Fonts<'a> {
    pub fn new(package: &'a Package<'a>) -> Self {
        Self { package, widths: HashMap::new() }
    }

    /// The font's own width for a glyph of a run on `page`.
    pub fn width(&mut self, page: &str, run: &Run, glyph: &Glyph<'_>) -> Option<f32> {
        let index = glyph.index()?;
        if !self.widths.contains_key(&run.font) {
            if self.widths.len() >= MAX_FONTS {
                self.widths.clear();
            }
            let widths = self.read(&sieva_opc::resolve(page, &run.font)).unwrap_or_default();
            self.widths.insert(run.font.clone(), widths);
        }
        let widths = &self.widths[&run.font];
        widths.get(index).or(widths.last()).copied()
    }

    fn read(&self, name: &str) -> Result<Vec<f32>> {
        let spool = self.package.spool(name)?;
        let font = spool.source();
        let mut directory = font.bytes(0, 1024)?.into_owned();
        // ECMA-388 9.1.7.3: the first 32 bytes are mixed with the GUID in the name, last byte first.
        let (stem, extension) = name.rsplit('/').next().and_then(|file| file.rsplit_once('.')).unwrap_or_default();
        if let Ok(key) = u128::from_str_radix(&stem.replace('-', ""), 16)
            && extension.eq_ignore_ascii_case("odttf")
        {
            directory.iter_mut().zip(key.to_le_bytes().repeat(2)).for_each(|(byte, key)| *byte ^= key);
        }
        let records = directory.get(12..).unwrap_or_default().as_chunks::<16>().0;
        let table = |tag: &[u8]| {
            let record = records.iter().find(|record| record.starts_with(tag));
            font.skip(record.map_or(u64::MAX, |record| u32::from_be_bytes(record.as_chunks().0[2]).into()))
        };
        let number = |table: Source<'_>, offset| table.array(offset).map(u16::from_be_bytes);
        let (em, count) = (number(table(b"head"), 18)?.max(1), number(table(b"hhea"), 34)?);
        let metrics = table(b"hmtx").bytes(0, usize::from(count) * 4)?;
        Ok(metrics
            .as_chunks()
            .0
            .iter()
            .map(|&[high, low, _, _]| f32::from(u16::from_be_bytes([high, low])) / f32::from(em))
            .collect())
    }
}
