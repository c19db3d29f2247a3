//! Fonts whose codes stand for other characters than Unicode says.

use crate::tables::chars;

/// Adobe's Symbol encoding from 0x20, and from 0xA0.
static SYMBOL_LOW: [char; 95] = chars(concat!(
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
));
static SYMBOL_HIGH: [char; 95] = chars(concat!(
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\u{F8FF}⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
));

/// The character that `code` shows in a symbol font, or `None` if `font` is an ordinary one. Office stores such codes
/// either as bytes or from U+F000. A picture with no close equivalent becomes a bullet.
pub fn symbol_font_char(font: &str, code: u32) -> Option<char> {
    let byte = u8::try_from(if code >= 0xF000 { code - 0xF000 } else { code }).ok()?;
    let starts_with = |name: &str| font.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    if font.eq_ignore_ascii_case("Symbol") || font.eq_ignore_ascii_case("SymbolMT") {
        Some(symbol(byte))
    } else if font.eq_ignore_ascii_case("Wingdings") {
        Some(wingdings(byte))
    } else if starts_with("Wingdings") || starts_with("Webdings") || starts_with("ZapfDingbats") {
        Some(if byte <= b' ' { byte.into() } else { '•' })
    } else {
        None
    }
}

pub(crate) fn symbol(byte: u8) -> char {
    match byte {
        0x20..=0x7E => SYMBOL_LOW[usize::from(byte - 0x20)],
        0xA0..=0xFE => SYMBOL_HIGH[usize::from(byte - 0xA0)],
        0..0x20 => byte.into(),
        _ => char::REPLACEMENT_CHARACTER,
    }
}

fn wingdings(byte: u8) -> char {
    match byte {
        0..=0x20 => byte.into(),
        0x22 => '✂',
        0x28 => '☎',
        0x2A => '✉',
        0x4A => '☺',
        0x4C => '☹',
        0x6C => '●',
        0x6E => '■',
        0x6F | 0xA8 => '☐',
        0x71 => '❑',
        0x75 => '◆',
        0x76 => '❖',
        0xA7 => '▪',
        0xAB => '★',
        0xD8 => '➢',
        0xDF | 0xE7 | 0xEF => '←',
        0xE0 | 0xE8 | 0xF0 => '→',
        0xE1 | 0xE9 | 0xF1 => '↑',
        0xE2 | 0xEA | 0xF2 => '↓',
        0xFB => '✗',
        0xFC => '✓',
        0xFD => '☒',
        0xFE => '☑',
        _ => '•',
    }
}
