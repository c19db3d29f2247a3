//! Character references, and the entities that a document declares for itself.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;

/// No reference is longer than this, with its `&` and `;`.
pub(crate) const MAX_REFERENCE: usize = 80;
const MAX_NESTING: u32 = 12;
const MAX_DECLARED: usize = 50_000;
/// One reference may expand to this much, and all together to this much plus a multiple of the document.
const MAX_EXPANSION: usize = 4 << 20;
const EXPANSION_RATIO: u64 = 20;

#[derive(Default)]
pub(crate) struct Entities {
    declared: HashMap<String, String>,
    pub(crate) fallback: Option<fn(&str) -> Option<&'static str>>,
    spent: Cell<u64>,
    /// How much of the document has been read, which the budget grows with.
    pub(crate) earned: u64,
    /// Whether a reference was left unexpanded because the budget was spent.
    pub(crate) exhausted: Cell<bool>,
}

impl Entities {
    /// Takes the general entities from a document type declaration. External ones stand for nothing.
    pub(crate) fn declare(&mut self, doctype: &str) {
        for declaration in doctype.split("<!ENTITY").skip(1).take(MAX_DECLARED.saturating_sub(self.declared.len())) {
            let Some((name, rest)) = declaration.trim_start().split_once(char::is_whitespace) else { continue };
            let value = match rest.trim_start().split_at_checked(1) {
                Some((quote @ ("\"" | "'"), value)) => value.split(quote).next().unwrap_or_default(),
                _ => "",
            };
            self.declared.entry(name.into()).or_insert_with(|| without_tags(value));
        }
    }

    /// Appends what the reference at the start of `text` stands for, and says how long the reference is. An `&` that
    /// starts no known reference stands for itself.
    pub(crate) fn expand_first(&self, text: &str, output: &mut String, nesting: u32) -> usize {
        let length = text.bytes().take(MAX_REFERENCE).position(|byte| byte == b';');
        match length.filter(|&length| self.expand(&text[1..length], output, nesting)) {
            Some(length) => length + 1,
            None => {
                output.push('&');
                1
            }
        }
    }

    fn expand(&self, name: &str, output: &mut String, nesting: u32) -> bool {
        if let Some(character) = predefined(name) {
            output.push(character);
        } else if let Some(value) = self.declared.get(name) {
            self.spent.set(self.spent.get() + value.len() as u64 + 1);
            let budget = MAX_EXPANSION as u64 + self.earned * EXPANSION_RATIO;
            if nesting == MAX_NESTING || output.len() > MAX_EXPANSION || self.spent.get() > budget {
                self.exhausted.set(true);
            }
            if !self.exhausted.get() {
                self.expand_all(value, output, nesting + 1);
            }
        } else if let Some(value) = self.fallback.and_then(|lookup| lookup(name)) {
            output.push_str(value);
        } else {
            return false;
        }
        true
    }

    fn expand_all(&self, mut text: &str, output: &mut String, nesting: u32) {
        while let Some(at) = text.find('&') {
            output.push_str(&text[..at]);
            text = &text[at + self.expand_first(&text[at..], output, nesting)..];
        }
        output.push_str(text);
    }

    #[inline]
    pub(crate) fn unescape<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if memchr::memchr(b'&', text.as_bytes()).is_none() {
            return Cow::Borrowed(text);
        }
        let mut output = String::with_capacity(text.len());
        self.expand_all(text, &mut output, 0);
        Cow::Owned(output)
    }
}

fn predefined(name: &str) -> Option<char> {
    let code = match name.as_bytes() {
        b"amp" => return Some('&'),
        b"lt" => return Some('<'),
        b"gt" => return Some('>'),
        b"quot" => return Some('"'),
        b"apos" => return Some('\''),
        [b'#', b'x' | b'X', ..] => u32::from_str_radix(&name[2..], 16),
        [b'#', ..] => name[1..].parse(),
        _ => return None,
    };
    Some(char::from_u32(code.ok()?).unwrap_or(char::REPLACEMENT_CHARACTER))
}

/// An entity's value is only ever text here, so markup in it is dropped.
fn without_tags(value: &str) -> String {
    let mut pieces = value.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + piece.split_once('>').map_or(piece, |(_, after)| after))
}
