//! Fonts with one-byte codes: Type 1, TrueType and Type 3 (9.6).

use std::cell::OnceCell;

use read_fonts::ps::agl;

use super::base_name;
use super::program::Program;
use super::standard::{self, Encoding, Metrics};
use crate::syntax::{Dict, Object};

const SYMBOLIC: i64 = 4;

pub(super) struct Simple<'a> {
    first_code: usize,
    widths: Vec<f32>,
    /// From glyph space to text space.
    unit: f32,
    is_type3: bool,
    mapping: OnceCell<Mapping<'a>>,
}

/// What is needed when `ToUnicode` does not say.
struct Mapping<'a> {
    name: String,
    base: Option<Encoding>,
    differences: Vec<(u8, Object<'a>)>,
    descriptor: Dict<'a>,
    program: OnceCell<Program>,
}

impl<'a> Simple<'a> {
    pub fn new(font: &Dict<'a>) -> Self {
        let mut items = font.get("Widths").items();
        let mut widths = Vec::with_capacity(256);
        widths.extend(std::iter::from_fn(|| items.next_number()).take(256));
        let is_type3 = font.get("Subtype").is("Type3");
        let unit = font.get("FontMatrix").numbers().filter(|_| is_type3).map_or(0.001, |[unit]| unit.abs());
        Self { first_code: font.get("FirstChar").to().unwrap_or(0), widths, unit, is_type3, mapping: OnceCell::new() }
    }

    pub fn widths(&self) -> &[f32] {
        &self.widths
    }

    /// A Type 3 font draws at any scale, so its size is judged from its widths, of which the usual is half an em.
    pub fn scale(&self) -> f32 {
        if !self.is_type3 {
            return 1.0;
        }
        let used = self.widths.iter().filter(|&&width| width > 0.0);
        let estimate = 1.9 * self.unit * used.clone().sum::<f32>() / used.count() as f32;
        if estimate.is_normal() && !(0.6..2.0).contains(&estimate) { estimate } else { 1.0 }
    }

    /// The text and width of a code, given what `ToUnicode` declares for it.
    pub fn glyph(&self, font: &Dict<'a>, code: u8, declared: Option<String>) -> (Option<String>, f32) {
        let mapping = || self.mapping.get_or_init(|| Mapping::new(font));
        let text = match declared {
            Some(text) if text.starts_with(|first| ('\u{E000}'..='\u{F8FF}').contains(&first)) => {
                Some(mapping().for_private_use(code, &text).unwrap_or(text))
            }
            Some(text) => Some(text),
            None => mapping().letters(code, self),
        };
        let width = match usize::from(code).checked_sub(self.first_code).and_then(|index| self.widths.get(index)) {
            Some(&width) => width,
            None if self.widths.is_empty() => Metrics::of(&mapping().name).width(text.as_deref().unwrap_or(" ")),
            None => mapping().descriptor.get("MissingWidth").number().unwrap_or(0.0),
        };
        (text, width * self.unit)
    }

    /// The ligatures, quotes and dashes of a font that TeX made from bitmaps. Its `fi` tells the encodings T1 and OT1 apart.
    fn in_tex(&self, code: u8) -> Option<String> {
        const LIGATURES: [&str; 5] = ["ff", "fi", "fl", "ffi", "ffl"];
        let has = |code: usize| {
            code.checked_sub(self.first_code).and_then(|index| self.widths.get(index)).is_some_and(|&width| width > 0.0)
        };
        let is_old = has(12) || (!has(28) && (has(11) || has(13)));
        let text = match (is_old, code) {
            _ if !self.is_type3 => return None,
            (true, 11..=15) => LIGATURES[usize::from(code - 11)],
            (true, 25..=31) => ["ß", "æ", "œ", "ø", "Æ", "Œ", "Ø"][usize::from(code - 25)],
            (true, 16) | (false, 25) => "ı",
            (true, b'\\') | (false, 16) => "“",
            (true, b'"') | (false, 17) => "”",
            (true, b'{') | (false, 21) => "–",
            (true, b'|') | (false, 22) => "—",
            (false, 27..=31) => LIGATURES[usize::from(code - 27)],
            (false, 18..=20) => ["„", "«", "»"][usize::from(code - 18)],
            (false, 255) => "ß",
            _ => return None,
        };
        Some(text.into())
    }

    /// Whether the codes were handed out in order of use, and so say nothing about the letters.
    fn is_renumbered(&self) -> bool {
        self.first_code < 32
            && (1..250).contains(&self.widths.len())
            && self.widths.iter().skip(2).take(6).all(|&width| width > 0.0)
    }
}

impl<'a> Mapping<'a> {
    fn new(font: &Dict<'a>) -> Self {
        let encoding = font.get("Encoding");
        let (mut differences, mut code) = (Vec::new(), 0i64);
        for item in encoding.get("Differences").items().take(4096) {
            if let Some(number) = item.int() {
                code = number;
            } else {
                differences.extend(u8::try_from(code).ok().map(|code| (code, item)));
                code = code.saturating_add(1);
            }
        }
        let base = Encoding::named(&encoding.name()).or_else(|| Encoding::named(&encoding.get("BaseEncoding").name()));
        let descriptor = font.get("FontDescriptor").dict();
        Self { name: base_name(font), base, differences, descriptor, program: OnceCell::new() }
    }

    fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::read(&self.descriptor))
    }

    fn glyph_name(&self, code: u8) -> Option<&Object<'a>> {
        self.differences.iter().rfind(|(known, _)| *known == code).map(|(_, name)| name)
    }

    /// A better text than one in the private use area.
    fn for_private_use(&self, code: u8, text: &str) -> Option<String> {
        let by_name = self.glyph_name(code).and_then(|name| standard::letters(&name.name()));
        super::program::moved_symbol(&self.name, text).or(by_name)
    }

    fn letters(&self, code: u8, font: &Simple<'_>) -> Option<String> {
        let is_dingbats = self.name.contains("Dingbats");
        if let Some(name) = self.glyph_name(code) {
            let name = name.name();
            return match &*name {
                b".notdef" => Some(" ".into()),
                _ if is_dingbats => agl::name_to_char(str::from_utf8(&name).ok()?).map(String::from),
                _ => standard::letters(&name)
                    .or_else(|| {
                        let is_own_code = names_code(&name, code) && !font.is_renumbered();
                        font.in_tex(code).or_else(|| Encoding::WinAnsi.letters(code)).filter(|_| is_own_code)
                    })
                    .or_else(|| self.program().by_code(code)),
            };
        }
        if is_dingbats {
            return Metrics::of(&self.name).built_in(code);
        } else if !font.is_renumbered()
            && let Some(symbol) = super::program::symbol(&self.name, code)
        {
            return Some(symbol);
        }
        let is_symbolic = self.descriptor.get("Flags").int().is_some_and(|flags| flags & SYMBOLIC != 0);
        let is_true_type = self.descriptor.has("FontFile2");
        let assumed = || match self.program() {
            Program::Absent if !font.is_type3 && !is_symbolic => Encoding::Standard.letters(code),
            _ if font.is_renumbered() => None,
            _ => Encoding::WinAnsi.letters(code),
        };
        let text = match self.base {
            Some(base) => base.letters(code).or_else(|| self.program().by_code(code)),
            None if is_true_type && !is_symbolic && code >= 32 => Encoding::WinAnsi.letters(code),
            None => self.program().by_code(code).or_else(assumed),
        };
        // Writers leave tabs, line ends and padding in strings, which show nothing.
        text.or_else(|| (matches!(code, 0 | 9 | 10 | 13) && !font.is_renumbered()).then(|| " ".into()))
    }
}

/// Whether a glyph's name is only its code, as `a65`, `C0065` or `G41` in fonts made from bitmaps.
fn names_code(name: &[u8], code: u8) -> bool {
    let name = str::from_utf8(name).unwrap_or_default();
    let has =
        |prefix: &str, radix| name.strip_prefix(prefix).is_some_and(|rest| u8::from_str_radix(rest, radix) == Ok(code));
    ["", "a", "c", "C", "char", "MT"].iter().any(|prefix| has(prefix, 10))
        || ["G", "x", "char"].iter().any(|prefix| has(prefix, 16))
}
