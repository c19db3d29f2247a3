//! What every reader knows without being told: glyph names, the named encodings, and the 14 standard fonts.

use std::sync::OnceLock;

use pdf_core_14_font_afms as afm;
use read_fonts::ps::PredefinedEncoding;
use read_fonts::ps::agl;
use rustc_hash::FxHashMap;
use sieva_charset::Charset;

/// The letters that a glyph name stands for.
pub(super) fn letters(name: &[u8]) -> Option<String> {
    let name = str::from_utf8(name).ok()?;
    // The list has the names of Zapf Dingbats too, which other fonts use for unrelated glyphs.
    if name.strip_prefix('a').is_some_and(|number| number.parse::<u8>().is_ok()) {
        return None;
    }
    let listed = |name: &str| Some(agl::name_to_chars(name).collect::<String>()).filter(|text| !text.is_empty());
    listed(name).or_else(|| {
        // TeX's fonts have each symbol in several sizes.
        let sizes = ["big", "Big", "bigg", "Bigg", "text", "display", "wide", "wider", "widest"];
        let stem = sizes.iter().find_map(|size| name.strip_suffix(size)).unwrap_or(name);
        tex_symbol(stem).map(String::from).or_else(|| listed(stem))
    })
}

/// Names in TeX's mathematical fonts that Adobe's list lacks.
fn tex_symbol(name: &str) -> Option<&'static str> {
    Some(match name {
        "angbracketleft" => "⟨",
        "angbracketright" => "⟩",
        "floorleft" => "⌊",
        "floorright" => "⌋",
        "ceilingleft" => "⌈",
        "ceilingright" => "⌉",
        "bardbl" | "vextenddouble" => "‖",
        "vextendsingle" => "|",
        "prime" => "′",
        "lscript" => "ℓ",
        "epsilon1" => "ϵ",
        "pi1" => "ϖ",
        "rho1" => "ϱ",
        "Rfractur" => "ℜ",
        "Ifractur" => "ℑ",
        "planckover2pi1" | "planckover2pi" => "ℏ",
        "negationslash" => "\u{338}",
        "vector" => "\u{20D7}",
        "hat" => "ˆ",
        "mapsto" => "↦",
        "arrowhookleft" => "↪",
        "arrowhookright" => "↩",
        "arrownortheast" => "↗",
        "arrowsoutheast" => "↘",
        "arrownorthwest" => "↖",
        "arrowsouthwest" => "↙",
        "arrowbothv" => "↕",
        "owner" => "∋",
        "lessmuch" => "≪",
        "greatermuch" => "≫",
        "lessorequalslant" => "⩽",
        "greaterorequalslant" => "⩾",
        "lessorsimilar" => "≲",
        "greaterorsimilar" => "≳",
        "similarequal" => "≃",
        "equivasymptotic" => "≍",
        "precedesequal" => "⪯",
        "followsequal" => "⪰",
        "follows" => "≻",
        "subsetnoteql" => "⊊",
        "subsetsqequal" => "⊑",
        "supersetsqequal" => "⊒",
        "unionsq" => "⊔",
        "intersectionsq" => "⊓",
        "unionmulti" => "⊎",
        "coproduct" => "∐",
        "contintegral" => "∮",
        "circledot" => "⊙",
        "circleminus" => "⊖",
        "circledivide" => "⊘",
        "circlecopyrt" => "◯",
        "turnstileleft" => "⊢",
        "turnstileright" => "⊣",
        "latticetop" => "⊤",
        "diamondmath" => "⋄",
        "triangle" => "△",
        "triangleinv" => "▽",
        "triangleleft" => "◁",
        "triangleright" => "▷",
        "square" => "□",
        "squaresolid" => "■",
        "star" => "⋆",
        "check" => "✓",
        "flat" => "♭",
        "natural" => "♮",
        "sharp" => "♯",
        "visiblespace" => "␣",
        // The pieces of a horizontal brace are drawing, and no text.
        "bracehtipdownleft" | "bracehtipdownright" | "bracehtipupleft" | "bracehtipupright" => " ",
        _ => return None,
    })
}

/// What stands for an unknown glyph of a font that has no letters to lose.
pub(super) fn ornament(font: &str) -> Option<String> {
    let is_bullets = ["Wingdings", "Webdings", "ZapfDingbats"].iter().any(|name| font.starts_with(name));
    // TeX draws diagrams with these.
    let is_strokes =
        ["LINE10", "LINEW10", "LCIRCLE", "XYATIP", "XYBTIP", "XYDASH"].iter().any(|name| font.starts_with(name));
    is_bullets.then(|| "•".into()).or(is_strokes.then(String::new))
}

/// A named encoding (Annex D).
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Standard,
    WinAnsi,
    MacRoman,
}

impl Encoding {
    pub fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"StandardEncoding" => Some(Self::Standard),
            b"WinAnsiEncoding" | b"PDFDocEncoding" => Some(Self::WinAnsi),
            b"MacRomanEncoding" => Some(Self::MacRoman),
            _ => None,
        }
    }

    pub fn letters(self, code: u8) -> Option<String> {
        match (self, code) {
            (_, 0..32) => None,
            (Self::Standard, _) => letters(PredefinedEncoding::Standard.name(code).as_bytes()),
            // The codes that the code page leaves unused show a bullet.
            (Self::WinAnsi, 0x7F | 0x81 | 0x8D | 0x8F | 0x90 | 0x9D) => Some("•".into()),
            (Self::WinAnsi, _) => Some(Charset::WINDOWS_1252.decode(&[code]).into()),
            (Self::MacRoman, _) => Some(Charset::MAC_ROMAN.decode(&[code]).into()),
        }
    }
}

/// The metrics of a standard font.
#[derive(Default)]
pub(super) struct Metrics {
    widths: FxHashMap<char, f32>,
    built_in: FxHashMap<u8, char>,
}

impl Metrics {
    /// The standard font that a viewer would put in place of the one with this name.
    pub fn of(name: &str) -> &'static Self {
        static PARSED: [OnceLock<Metrics>; 9] = [const { OnceLock::new() }; 9];
        const FILES: [&str; 9] = [
            afm::HELVETICA,
            afm::HELVETICA_BOLD,
            afm::TIMES_ROMAN,
            afm::TIMES_BOLD,
            afm::TIMES_ITALIC,
            afm::TIMES_BOLD_ITALIC,
            afm::COURIER,
            afm::SYMBOL,
            afm::ZAPF_DINGBATS,
        ];
        let bold = usize::from(name.contains("Bold"));
        let index = match name {
            _ if name.contains("Times") => 2 + bold + 2 * usize::from(name.contains("Italic")),
            _ if name.contains("Courier") => 6,
            _ if name.starts_with("Symbol") => 7,
            _ if name.contains("Dingbats") => 8,
            _ => bold,
        };
        PARSED[index].get_or_init(|| Self::parse(FILES[index]))
    }

    /// Reads lines such as `C 65 ; WX 722 ; N A ; ...`.
    fn parse(file: &str) -> Self {
        let mut metrics = Self::default();
        for line in file.lines().skip_while(|line| !line.starts_with("C ")).take_while(|line| line.starts_with("C ")) {
            let words: Vec<_> = line.split(' ').take(8).collect();
            if let [_, code, _, _, width, _, _, name] = words[..]
                && let Some(character) = agl::name_to_char(name)
            {
                metrics.widths.insert(character, width.parse().unwrap_or(0.0));
                metrics.built_in.extend(code.parse().ok().map(|code| (code, character)));
            }
        }
        metrics
    }

    pub fn width(&self, text: &str) -> f32 {
        const TYPICAL: f32 = 500.0;
        text.chars().map(|character| self.widths.get(&character).copied().unwrap_or(TYPICAL)).sum()
    }

    pub fn built_in(&self, code: u8) -> Option<String> {
        self.built_in.get(&code).map(char::to_string)
    }
}
