//! What CSS declarations say about an element's text: whether it shows, stands apart, or is marked.

use sieva_charset::SymbolFont;
use sieva_core::Marks;
use sieva_flow::Numeral;
use sieva_xml::simd::{WIDTH, find_near};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Display {
    None,
    /// As the element is without a style.
    Usual,
    /// On a line of its own.
    Block,
    /// Beside its neighbours, as a cell is.
    Cell,
    /// Each of its children stands apart, as in a flex container or a grid.
    Boxes,
}

/// Each field is absent unless it is declared.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    pub display: Option<Display>,
    /// An opacity of zero.
    pub is_transparent: Option<bool>,
    /// A box of no height or width that cuts off its content.
    pub is_collapsed: Option<bool>,
    /// This and the next hide text only until an element within says otherwise.
    pub is_invisible: Option<bool>,
    pub has_no_size: Option<bool>,
    pub keeps_spaces: Option<bool>,
    pub font: Option<Option<SymbolFont>>,
    pub numeral: Option<Numeral>,
    /// The marks that are declared to be on or off, and those that are on.
    pub declared: Marks,
    pub marks: Marks,
}

impl Look {
    /// Reads a list of declarations. Bold and italic count only `with_all_marks`.
    pub(super) fn parse(declarations: &str, with_all_marks: bool) -> Self {
        let mut look = Self::default();
        let mut clipping = Clipping::default();
        let mut is_animated = false;
        let (bytes, mut start) = (declarations.as_bytes(), 0);
        while start < bytes.len() {
            let end = find_near(bytes, start, b';').unwrap_or(bytes.len());
            let declaration = declarations[start..end].trim_ascii_start();
            start = end + 1;
            // Most declarations are about colours, borders and margins.
            let first = declaration.bytes().next().unwrap_or(0).to_ascii_lowercase();
            if matches!(first, b'b' | b'c' | b'-' | b'*' | 0) {
                continue;
            }
            let name_start = end - declaration.len();
            let Some(colon) =
                find_near(&bytes[..bytes.len().min(end + WIDTH)], name_start, b':').filter(|&colon| colon < end)
            else {
                continue;
            };
            let value = &declarations[colon + 1..end];
            match lower_case(declarations[name_start..colon].trim_ascii_end(), &mut [0; LONGEST_WORD]) {
                b"display" => look.display = Some(display(lower_case(first_word(value), &mut [0; LONGEST_WORD]))),
                b"visibility" => look.is_invisible = Some(is_any(value, &["hidden", "collapse"])),
                b"opacity" => look.is_transparent = Some(is_zero(value)),
                b"animation" | b"animation-name" | b"transition" => is_animated = true,
                b"height" | b"max-height" | b"width" | b"max-width" => clipping.has_no_room |= is_zero(value),
                b"overflow" | b"overflow-x" | b"overflow-y" => clipping.cuts_off |= is_any(value, &["hidden", "clip"]),
                b"padding" | b"padding-top" | b"padding-bottom" => clipping.is_padded |= !is_zero(value),
                b"font-size" => look.has_no_size = Some(is_zero(value)),
                b"font-family" => look.font = Some(symbol_font(value)),
                b"font" => {
                    let family = value.split(',').next().unwrap_or_default().trim_ascii();
                    look.font = Some(family.match_indices(' ').find_map(|(at, _)| symbol_font(&family[at..])));
                    look.has_no_size = Some(family.split([' ', '/']).next().is_some_and(is_zero));
                }
                b"white-space" => look.keeps_spaces = Some(is_any(value, &["pre", "pre-wrap", "pre-line"])),
                b"list-style" | b"list-style-type" => {
                    look.numeral = Numeral::of_css(&first_word(value).to_ascii_lowercase());
                }
                b"text-decoration" | b"text-decoration-line" if value.contains("line-through") => {
                    look.mark(Marks::STRIKE, true);
                }
                b"vertical-align" if is_any(value, &["super"]) => look.mark(Marks::RAISED, true),
                b"vertical-align" if is_any(value, &["sub"]) => look.mark(Marks::LOWERED, true),
                b"font-weight" if with_all_marks => {
                    look.mark(Marks::STRONG, is_any(value, &["bold", "bolder", "600", "700", "800", "900"]));
                }
                b"font-style" if with_all_marks => look.mark(Marks::EMPHASIS, is_any(value, &["italic", "oblique"])),
                _ => {}
            }
        }
        if clipping.has_no_room && clipping.cuts_off && !clipping.is_padded {
            look.is_collapsed = Some(true);
        }
        // What fades or slides in is there to be read.
        if is_animated {
            (look.is_transparent, look.is_collapsed) = (None, None);
        }
        look
    }

    fn mark(&mut self, mark: Marks, is_on: bool) {
        self.declared |= mark;
        self.marks.set(mark, is_on);
    }

    /// This look, with what it does not declare taken from a weaker one.
    pub(super) fn over(self, weaker: Self) -> Self {
        Self {
            display: self.display.or(weaker.display),
            is_transparent: self.is_transparent.or(weaker.is_transparent),
            is_collapsed: self.is_collapsed.or(weaker.is_collapsed),
            is_invisible: self.is_invisible.or(weaker.is_invisible),
            has_no_size: self.has_no_size.or(weaker.has_no_size),
            keeps_spaces: self.keeps_spaces.or(weaker.keeps_spaces),
            font: self.font.or(weaker.font),
            numeral: self.numeral.or(weaker.numeral),
            declared: self.declared | weaker.declared,
            marks: self.marks | weaker.marks.difference(self.declared),
        }
    }

    /// Whether it hides an element with all that is in it.
    pub(super) fn hides(self) -> bool {
        self.display == Some(Display::None) || self.is_transparent == Some(true) || self.is_collapsed == Some(true)
    }

    /// Only what it says to bring an element back into view.
    pub(super) fn revealing(self) -> Self {
        Self {
            display: self.display.filter(|&display| display != Display::None).and(Some(Display::Usual)),
            is_transparent: self.is_transparent.filter(|is_on| !is_on),
            is_invisible: self.is_invisible.filter(|is_on| !is_on),
            ..Self::default()
        }
    }
}

#[derive(Default)]
struct Clipping {
    has_no_room: bool,
    cuts_off: bool,
    is_padded: bool,
}

/// Room for `text-decoration-line`.
const LONGEST_WORD: usize = 2 * WIDTH;

fn first_word(text: &str) -> &str {
    let text = text.trim_ascii_start();
    &text[..text.bytes().position(|byte| byte <= b' ' || byte == b'!').unwrap_or(text.len())]
}

fn lower_case<'b>(word: &str, buffer: &'b mut [u8; LONGEST_WORD]) -> &'b [u8] {
    let Some(start) = buffer.get_mut(..word.len()) else { return &[] };
    start.copy_from_slice(word.as_bytes());
    // For all of the buffer, this takes no loop.
    buffer.make_ascii_lowercase();
    &buffer[..word.len()]
}

fn is_any(value: &str, keywords: &[&str]) -> bool {
    let word = first_word(value);
    keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

fn is_zero(value: &str) -> bool {
    let mut number = value.trim_ascii_start().bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).peekable();
    number.peek().is_some() && number.all(|byte| matches!(byte, b'0' | b'.'))
}

fn display(value: &[u8]) -> Display {
    match value {
        b"none" => Display::None,
        b"block" | b"list-item" | b"flow-root" | b"table" | b"table-row" | b"table-caption" => Display::Block,
        b"table-cell" => Display::Cell,
        b"flex" | b"inline-flex" | b"grid" | b"inline-grid" => Display::Boxes,
        _ => Display::Usual,
    }
}

/// The first of a list of families, if it is a symbol font.
pub(super) fn symbol_font(families: &str) -> Option<SymbolFont> {
    let first = families.split([',', '!']).next()?;
    SymbolFont::named(first.trim_matches(['"', '\'', ' ', '\r', '\n']).as_bytes())
}
