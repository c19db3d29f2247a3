//! Charsets by label, code page or font charset, and decoding with one.

use std::borrow::Cow;

use encoding_rs::Encoding;
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

use crate::{symbol, tables};

/// A way of writing characters as bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charset(pub(crate) Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Web(&'static Encoding),
    Oem(u16),
    UpperHalf(&'static [char; 128]),
    Ebcdic(&'static [char; 256]),
    Utf32 { big_endian: bool },
    Utf7,
    Symbol,
}

impl Charset {
    /// UTF-8.
    pub const UTF_8: Self = Self(Kind::Web(&encoding_rs::UTF_8_INIT));
    /// UTF-16, low byte first.
    pub const UTF_16LE: Self = Self(Kind::Web(&encoding_rs::UTF_16LE_INIT));
    /// UTF-16, high byte first.
    pub const UTF_16BE: Self = Self(Kind::Web(&encoding_rs::UTF_16BE_INIT));
    /// Western Windows, which also stands in for Latin-1 and ASCII.
    pub const WINDOWS_1252: Self = Self(Kind::Web(&encoding_rs::WINDOWS_1252_INIT));
    /// Western Mac OS.
    pub const MAC_ROMAN: Self = Self(Kind::Web(&encoding_rs::MACINTOSH_INIT));
    /// The code page of the first IBM PC, and of names in ZIP archives.
    pub const IBM_437: Self = Self(Kind::Oem(437));
    /// The Symbol font.
    pub const SYMBOL: Self = Self(Kind::Symbol);

    /// The charset of a label such as `Shift_JIS` or `cp850`.
    pub fn from_label(label: &str) -> Option<Self> {
        let label = label.trim().trim_matches(['"', '\'']);
        if let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) {
            return Some(Self(Kind::Web(encoding)));
        }
        let label = label.to_ascii_lowercase().replace(['-', '_'], "");
        Self::from_code_page(match label.as_str() {
            "utf32" | "utf32le" => 12000,
            "utf32be" => 12001,
            "utf7" | "unicode11utf7" => 65000,
            "macroman" => 10000,
            "maccyrillic" => 10007,
            "xmacce" | "maccentraleurope" => 10029,
            _ => {
                ["xcp", "cp", "ibm", "windows", "ms"].iter().find_map(|name| label.strip_prefix(name))?.parse().ok()?
            }
        })
    }

    /// The charset of a Windows code page.
    pub fn from_code_page(code_page: u16) -> Option<Self> {
        Some(Self(match code_page {
            37 | 1140 => Kind::Ebcdic(&tables::EBCDIC_037),
            42 => Kind::Symbol,
            500 | 1148 => Kind::Ebcdic(&tables::EBCDIC_500),
            // 32768 and 32769 are how early Excel writes Mac OS Roman and Western Windows.
            367 | 20127 | 32769 => return Some(Self::WINDOWS_1252),
            32768 => return Some(Self::MAC_ROMAN),
            10001 => Kind::Web(encoding_rs::SHIFT_JIS),
            10002 => Kind::Web(encoding_rs::BIG5),
            10003 => Kind::Web(encoding_rs::EUC_KR),
            10004 => Kind::UpperHalf(&tables::MAC_ARABIC),
            10006 => Kind::UpperHalf(&tables::MAC_GREEK),
            10008 => Kind::Web(encoding_rs::GBK),
            10029 => Kind::UpperHalf(&tables::MAC_CENTRAL_EUROPEAN),
            10079 => Kind::UpperHalf(&tables::MAC_ICELANDIC),
            10081 => Kind::UpperHalf(&tables::MAC_TURKISH),
            12000 | 12001 => Kind::Utf32 { big_endian: code_page == 12001 },
            65000 => Kind::Utf7,
            _ => match codepage::to_encoding_no_replacement(code_page) {
                Some(encoding) => Kind::Web(encoding),
                None => DECODING_TABLE_CP_MAP.get(&code_page).map(|_| Kind::Oem(code_page))?,
            },
        }))
    }

    /// The charset of a font's `lfCharSet` or `\fcharset`. The "default" charset 1 names none.
    pub fn from_font_charset(font_charset: u8) -> Option<Self> {
        Self::from_code_page(match font_charset {
            0 => 1252,
            2 => 42,
            77 => 10000,
            78 => 10001,
            79 => 10003,
            80 => 10008,
            81 => 10002,
            84 => 10004,
            85 => 10006,
            86 => 10081,
            88 => 10029,
            89 => 10007,
            128 => 932,
            129 => 949,
            134 => 936,
            136 => 950,
            161 => 1253,
            162 => 1254,
            163 => 1258,
            177 | 181 => 1255,
            178..=180 => 1256,
            186 => 1257,
            204 => 1251,
            222 => 874,
            238 => 1250,
            254 => 437,
            255 => 850,
            _ => return None,
        })
    }

    /// Whether bytes below 0x80 always stand for ASCII.
    pub fn is_ascii_compatible(self) -> bool {
        match self.0 {
            Kind::Web(encoding) => encoding.is_ascii_compatible(),
            Kind::Oem(_) | Kind::UpperHalf(_) => true,
            Kind::Ebcdic(_) | Kind::Utf32 { .. } | Kind::Utf7 | Kind::Symbol => false,
        }
    }

    /// Whether each character is one byte, so that bytes can be decoded in any pieces.
    pub fn is_single_byte(self) -> bool {
        match self.0 {
            Kind::Web(encoding) => encoding.is_single_byte(),
            kind => !matches!(kind, Kind::Utf32 { .. } | Kind::Utf7),
        }
    }

    /// Decodes `bytes`. What is malformed becomes U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        if let Kind::Web(encoding) = self.0
            && self != Self::UTF_16LE
        {
            return encoding.decode_without_bom_handling(bytes).0;
        }
        let mut text = String::new();
        self.decode_into(bytes, &mut text);
        text.into()
    }

    /// Like [`decode`](Self::decode), appending to `text`.
    pub fn decode_into(self, bytes: &[u8], text: &mut String) {
        let rest = if self == Self::UTF_16LE { narrow_ascii(bytes, text) } else { bytes };
        if !rest.is_empty() {
            Decoder::new(self).decode(rest, text, true);
        }
    }

    /// Encodes `text`, if this charset has all its characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let bytes: Vec<u8> = match self.0 {
            _ if self == Self::UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Kind::Web(encoding) => encoding.encode(text).0.into(),
            _ => text.into(),
        };
        (self.decode(&bytes) == text).then_some(bytes)
    }
}

/// Decodes a stream that may be cut anywhere.
pub(crate) struct Decoder {
    kind: Kind,
    web: Option<encoding_rs::Decoder>,
    /// The start of a UTF-32 unit or of a UTF-7 run.
    carry: Vec<u8>,
}

impl Decoder {
    pub(crate) fn new(Charset(kind): Charset) -> Self {
        let web = if let Kind::Web(encoding) = kind { Some(encoding.new_decoder_without_bom_handling()) } else { None };
        Self { kind, web, carry: Vec::new() }
    }

    pub(crate) fn decode(&mut self, bytes: &[u8], text: &mut String, last: bool) {
        if let Some(decoder) = &mut self.web {
            text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
            _ = decoder.decode_to_string(bytes, text, last);
            return;
        }
        let single = bytes.iter().copied();
        match self.kind {
            Kind::Web(_) => {}
            Kind::Oem(code_page) => text.push_str(&DECODING_TABLE_CP_MAP[&code_page].decode_string_lossy(bytes)),
            Kind::UpperHalf(table) => {
                text.extend(single.map(|byte| byte.checked_sub(128).map_or(byte.into(), |at| table[usize::from(at)])));
            }
            Kind::Ebcdic(table) => text.extend(single.map(|byte| table[usize::from(byte)])),
            Kind::Symbol => text.extend(single.map(symbol::symbol)),
            Kind::Utf32 { big_endian } => {
                self.carry.extend_from_slice(bytes);
                let (units, rest) = self.carry.as_chunks();
                let code = |unit| if big_endian { u32::from_be_bytes(unit) } else { u32::from_le_bytes(unit) };
                text.extend(units.iter().map(|&unit| char::from_u32(code(unit)).unwrap_or('\u{FFFD}')));
                self.carry = rest.into();
            }
            Kind::Utf7 => {
                // No encoded run crosses white space.
                self.carry.extend_from_slice(bytes);
                let space = self.carry.iter().rposition(u8::is_ascii_whitespace).filter(|_| !last);
                let whole: Vec<u8> = self.carry.drain(..space.map_or(self.carry.len(), |at| at + 1)).collect();
                decode_utf7(&whole, text);
            }
        }
    }
}

/// RFC 2152: `+` opens a run of UTF-16 in Base64, which any other character closes.
fn decode_utf7(mut bytes: &[u8], text: &mut String) {
    const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    while let Some((&first, rest)) = bytes.split_first() {
        bytes = rest;
        if first != b'+' {
            text.push(first.into());
            continue;
        }
        let (mut units, mut bits, mut count) = (Vec::new(), 0u32, 0);
        while let Some(value) = bytes.first().and_then(|byte| BASE64.iter().position(|digit| digit == byte)) {
            (bits, count, bytes) = (bits << 6 | value as u32, count + 6, &bytes[1..]);
            if count >= 16 {
                count -= 16;
                units.push((bits >> count) as u16);
            }
        }
        text.push_str(&if units.is_empty() { "+".into() } else { String::from_utf16_lossy(&units) });
        bytes = bytes.strip_prefix(b"-").unwrap_or(bytes);
    }
}

/// Appends the ASCII that UTF-16LE starts with, and gives the rest. The binary Office formats hold mostly such text, in
/// short strings, and the general decoder takes several times as long over them.
fn narrow_ascii<'b>(mut bytes: &'b [u8], text: &mut String) -> &'b [u8] {
    let mut narrow = [0; 128];
    while let units @ [_, ..] = bytes[..bytes.len().min(2 * narrow.len())].as_chunks().0 {
        let mut all_bits = 0;
        for (slot, &unit) in narrow.iter_mut().zip(units) {
            all_bits |= u16::from_le_bytes(unit);
            *slot = u16::from_le_bytes(unit) as u8;
        }
        let Some(ascii) = (all_bits < 0x80).then(|| str::from_utf8(&narrow[..units.len()]).ok()).flatten() else {
            break;
        };
        text.push_str(ascii);
        bytes = &bytes[2 * units.len()..];
    }
    bytes
}
