//! Fonts (clause 9), reduced to what text needs: the letters and the width of each character code.
//!
//! A code is looked up when it is first shown, and each source of letters is opened only when those before it fail.

mod cmap_names;
mod composite;
mod program;
mod simple;
mod standard;
mod style;
mod to_unicode;

use std::cell::{Cell, OnceCell, Ref, RefCell};

use rustc_hash::FxHashMap;
use sieva_layout::{Class, Glyph, Style, is_meaningful};

use self::composite::Composite;
use self::simple::Simple;
use self::to_unicode::ToUnicode;
use crate::syntax::Dict;

enum Kind<'a> {
    Simple(Simple<'a>),
    Composite(Composite<'a>),
}

pub struct Font<'a> {
    dict: Dict<'a>,
    kind: Kind<'a>,
    to_unicode: OnceCell<ToUnicode>,
    low: [Cell<Glyph>; 256],
    high: RefCell<FxHashMap<u32, Glyph>>,
    /// Texts too long for a glyph to hold.
    long_texts: RefCell<Vec<String>>,
    /// The height of letters at size 1. Only Type 3 fonts differ from 1.
    pub scale: f32,
    pub is_vertical: bool,
    pub style: Style,
}

impl<'a> Font<'a> {
    pub fn new(dict: Dict<'a>) -> Self {
        let (kind, scale, is_vertical) = if dict.get("Subtype").is("Type0") {
            let composite = Composite::new(&dict);
            let is_vertical = composite.is_vertical;
            (Kind::Composite(composite), 1.0, is_vertical)
        } else {
            let simple = Simple::new(&dict);
            let scale = simple.scale();
            (Kind::Simple(simple), scale, false)
        };
        let style = style::read(&dict, if let Kind::Simple(simple) = &kind { simple.widths() } else { &[] });
        let low = [const { Cell::new(Glyph::UNSEEN) }; 256];
        Self {
            dict,
            kind,
            to_unicode: OnceCell::new(),
            low,
            high: Default::default(),
            long_texts: Default::default(),
            scale,
            is_vertical,
            style,
        }
    }

    /// Whether the font is not in the file, so that its encoding is a guess.
    pub fn is_missing(&self) -> bool {
        self.dict.is_empty()
    }

    /// Roughly the memory that the font holds.
    pub fn size(&self) -> usize {
        let tables = match &self.kind {
            Kind::Simple(_) => 0,
            Kind::Composite(composite) => composite.size(),
        };
        let glyphs = self.high.borrow().capacity() * 24;
        2 * size_of::<Self>() + tables + glyphs + self.to_unicode.get().map_or(0, ToUnicode::size)
    }

    /// Drops the glyphs of high codes that have been looked up, and says how much memory that frees.
    pub fn forget_glyphs(&self) -> usize {
        let before = self.size();
        self.high.take();
        before - self.size()
    }

    /// The first code of a string, its length, and the bytes that it takes there.
    #[inline]
    pub fn code(&self, string: &[u8]) -> Option<(u32, usize, usize)> {
        match &self.kind {
            Kind::Simple(_) => Some((u32::from(*string.first()?), 1, 1)),
            Kind::Composite(composite) => composite.code(string),
        }
    }

    #[inline]
    pub fn glyph(&self, code: u32, length: usize) -> Glyph {
        match self.low.get(code as usize).map(Cell::get) {
            Some(glyph) if glyph.class != Class::Unseen => glyph,
            _ => self.other_glyph(code, length),
        }
    }

    #[inline(never)]
    fn other_glyph(&self, code: u32, length: usize) -> Glyph {
        let known = self.high.borrow().get(&code).copied();
        known.unwrap_or_else(|| self.look_up(code, length))
    }

    /// The text of a glyph of class [`Class::Long`].
    pub fn long_text(&self, glyph: Glyph) -> Ref<'_, str> {
        Ref::map(self.long_texts.borrow(), |texts| texts[glyph.bytes as usize].as_str())
    }

    #[cold]
    fn look_up(&self, code: u32, length: usize) -> Glyph {
        let map = self.to_unicode.get_or_init(|| ToUnicode::read(&self.dict.get("ToUnicode")));
        let declared = map.get(code);
        // The other glyphs of a cluster map to nothing when its first has all the letters.
        let is_declared_empty = declared.as_ref().is_some_and(String::is_empty) && map.has_letters();
        let declared = declared.filter(|text| is_meaningful(text)).map(undoubled);
        let (text, width) = match &self.kind {
            Kind::Simple(simple) => simple.glyph(&self.dict, code as u8, declared),
            Kind::Composite(composite) => composite.glyph(code, length, declared),
        };
        let text = text.filter(|text| is_meaningful(text)).or(is_declared_empty.then(String::new));
        let text = text.or_else(|| standard::ornament(&base_name(&self.dict)));
        let glyph = Glyph::new(text, width, &mut self.long_texts.borrow_mut());
        match self.low.get(code as usize) {
            Some(slot) => slot.set(glyph),
            None => _ = self.high.borrow_mut().insert(code, glyph),
        }
        glyph
    }
}

/// Word maps each letter of an equation to that letter twice, once for each of its two units of UTF-16.
fn undoubled(text: String) -> String {
    const MATHEMATICAL: std::ops::RangeInclusive<char> = '\u{1D400}'..='\u{1D7FF}';
    let mut letters = text.chars();
    match (letters.next(), letters.next(), letters.next()) {
        (Some(first), Some(second), None) if first == second && MATHEMATICAL.contains(&first) => first.into(),
        _ => text,
    }
}

/// A font's PostScript name without its subset prefix.
fn base_name(font: &Dict<'_>) -> String {
    let name = font.get("BaseFont").text().unwrap_or_default();
    name.split_once('+').map_or(name.as_str(), |(_, rest)| rest).to_owned()
}
