//! The characters that the sink changes: line ends, NULs, separators inside cells, and those the init flags name.

use super::Sink;
use crate::{InitFlags, Result};

pub(super) const CANONICAL_FLAGS: InitFlags = InitFlags::CANON_PARAGRAPHS
    .union(InitFlags::HARD_LINE_BREAKS)
    .union(InitFlags::CANON_HYPHENS)
    .union(InitFlags::CANON_SPACES);

impl Sink<'_> {
    /// Appends text to the open chunk.
    #[inline]
    pub(super) fn write(&mut self, text: &str) -> Result<()> {
        // Unlike `any`, a fold has no early exit, so it compiles to vector instructions.
        if self.canonical || text.bytes().fold(u8::MAX, u8::min) <= b'\r' {
            return self.write_cleaned(text);
        }
        self.document.after_carriage_return = false;
        self.append(text)
    }

    pub(super) fn line_end(&self) -> &'static str {
        if self.has_flag(InitFlags::HARD_LINE_BREAKS) { "\u{2028}" } else { "\n" }
    }

    #[inline(never)]
    fn write_cleaned(&mut self, mut text: &str) -> Result<()> {
        if std::mem::replace(&mut self.document.after_carriage_return, text.ends_with('\r')) {
            text = text.strip_prefix('\n').unwrap_or(text);
        }
        while let Some(at) = self.next_candidate(text.as_bytes()) {
            self.append(&text[..at])?;
            let (replacement, rest) = self.replace_first(&text[at..]);
            self.append(replacement)?;
            text = rest;
        }
        self.append(text)
    }

    /// Where the next character that may need replacing starts.
    fn next_candidate(&self, bytes: &[u8]) -> Option<usize> {
        if self.canonical || self.in_table() {
            bytes.iter().position(|&byte| byte <= b'\r' || (self.canonical && matches!(byte, 0xC2 | 0xE2 | 0xE3)))
        } else {
            memchr::memchr2(0, b'\r', bytes)
        }
    }

    /// What stands for the start of `text`, and the text after that.
    fn replace_first<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        if let Some(rest) = strip_line_end(text) {
            return match strip_line_end(rest) {
                _ if self.in_table() => (" ", rest),
                Some(_) if self.has_flag(InitFlags::CANON_PARAGRAPHS) => {
                    ("\u{2029}", rest.trim_start_matches(['\r', '\n']))
                }
                _ => (self.line_end(), rest),
            };
        }
        let (first, rest) = text.split_at(text.ceil_char_boundary(1));
        let replacement = match first.chars().next() {
            Some('\0') => "",
            Some('\t' | '\u{2028}' | '\u{2029}') if self.in_table() => " ",
            Some('\u{AD}') if self.has_flag(InitFlags::CANON_HYPHENS) => "",
            Some('\u{2011}') if self.has_flag(InitFlags::CANON_HYPHENS) => "-",
            Some('\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}')
                if self.has_flag(InitFlags::CANON_SPACES) =>
            {
                " "
            }
            _ => first,
        };
        (replacement, rest)
    }
}

fn strip_line_end(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or_else(|| text.strip_prefix(['\r', '\n']))
}
