//! The three groups of scripts that office documents declare a language for.

use sieva_core::Locale;

/// The language of the start of `text`, and how many bytes it holds for. `languages` are those for Latin and its like,
/// for East Asian scripts and for complex ones.
#[inline]
pub fn first_language(text: &str, languages: [&Locale; 3]) -> (Locale, usize) {
    // Characters below U+0580 are neither East Asian nor complex, and nor is the punctuation from U+2000.
    if text.is_ascii() || text.bytes().map(|byte| if byte == 0xE2 { 0 } else { byte }).fold(0, u8::max) < 0xD6 {
        return (*languages[Writing::Latin as usize], text.len());
    }
    let mut scripts = text.char_indices().filter_map(|(at, character)| Some((at, Writing::of(character)?)));
    let first = scripts.next().map_or(Writing::Latin, |(_, script)| script);
    (*languages[first as usize], scripts.find(|&(_, script)| script != first).map_or(text.len(), |(at, _)| at))
}

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    Latin,
    EastAsian,
    Complex,
}

impl Writing {
    /// Digits, punctuation and symbols belong to none.
    fn of(character: char) -> Option<Self> {
        match u32::from(character) {
            0x0590..=0x109F | 0x1780..=0x17FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC => Some(Self::Complex),
            0x1100..=0x11FF | 0x2E80..=0xA4CF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0xFF00..=0xFFEF => {
                Some(Self::EastAsian)
            }
            0x20000..=0x3FFFF => Some(Self::EastAsian),
            _ => character.is_alphabetic().then_some(Self::Latin),
        }
    }
}
