//! Paragraphs, with their runs, styles and labels: [MS-ONE] 2.2.23 and 2.2.25.

use sieva_bytes::{Cursor, u16_at};
use sieva_charset::{Charset, SymbolFont};
use sieva_core::{Locale, Marks, Result, Role, Sink};
use sieva_flow::{Counter, Numeral, Purpose, bullet_character};

use crate::space::{Properties, Space};

/// Properties: section 2.1.12.
pub(crate) const UNICODE_TEXT: u32 = 0x1C00_1C22;
const ANSI_TEXT: u32 = 0x1C00_3498;
const LANGUAGE: u32 = 0x1000_1CFE;
const PARAGRAPH_STYLE: u32 = 0x2000_342C;
const STYLE_NAME: u32 = 0x1C00_345A;
const RUN_ENDS: u32 = 0x1C00_1E12;
const RUN_STYLES: u32 = 0x2400_1E13;
const FONT: u32 = 0x1C00_1C0A;
const IS_LINK: u32 = 0x0800_1E14;
const MARKS: [(u32, Marks); 5] = [
    (0x0800_1C04, Marks::STRONG),
    (0x0800_1C05, Marks::EMPHASIS),
    (0x0800_1C07, Marks::STRIKE),
    (0x0800_1C08, Marks::RAISED),
    (0x0800_1C09, Marks::LOWERED),
];
const LIST_FORMAT: u32 = 0x1C00_1C1A;
const LIST_FONT: u32 = 0x1C00_1C52;
const LIST_RESTART: u32 = 0x1400_1CB7;

/// Starts the hidden run that gives the target of the link after it.
const LINK_START: &str = "\u{FDDF}HYPERLINK \"";

#[derive(Default)]
struct RunStyle {
    marks: Marks,
    font: Option<SymbolFont>,
    is_link: bool,
}

impl RunStyle {
    fn of(properties: &Properties<'_>) -> Self {
        Self {
            marks: MARKS.into_iter().filter(|&(id, _)| properties.flag(id)).map(|(_, mark)| mark).collect(),
            font: SymbolFont::named(properties.string(FONT).as_bytes()),
            is_link: properties.flag(IS_LINK),
        }
    }
}

/// The label of an item that has this list node. `counter` counts the items beside it.
pub(crate) fn label(node: &Properties<'_>, counter: &mut Counter) -> String {
    /// It stands for the number, and the character after it says in which numerals.
    const NUMBER: char = '\u{FFFD}';
    // The format starts with its length.
    let format = Charset::UTF_16LE.decode(Cursor::at(node.bytes(LIST_FORMAT).unwrap_or_default(), 2).rest());
    let Some((before, rest)) = format.split_once(NUMBER) else {
        let font = SymbolFont::named(node.string(LIST_FONT).as_bytes());
        return format.chars().next().map(|code| bullet_character(code, font).into()).unwrap_or_default();
    };
    let number = match node.bytes(LIST_RESTART).and_then(|bytes| Cursor::new(bytes).i32().ok()) {
        Some(number) => counter.count_as(0, number),
        None => counter.count(0, 1),
    };
    let mut rest = rest.chars();
    let mut label = before.to_owned();
    Numeral::of_word_code(rest.next().map_or(0, |code| code as u8)).write(number, &mut label);
    label + rest.as_str().trim_end_matches('\0')
}

/// The text of an object, its charset, and the bytes of a character in that.
fn encoded_text<'a>(object: &Properties<'a>) -> (&'a [u8], Charset, usize) {
    match (object.bytes(UNICODE_TEXT), object.bytes(ANSI_TEXT)) {
        (None, Some(bytes)) => (bytes, Charset::WINDOWS_1252, 1),
        (bytes, _) => (bytes.unwrap_or_default(), Charset::UTF_16LE, 2),
    }
}

/// The text of an object without its runs, or nothing.
pub(crate) fn words_of(object: &Properties<'_>) -> String {
    let (bytes, charset, _) = encoded_text(object);
    charset.decode(bytes).replace(|next| is_mark(next) || matches!(next, '\0' | '\u{B}'), " ").trim().into()
}

/// Writes a paragraph after its label, unless it is empty.
pub(crate) fn write_paragraph(
    space: &Space<'_>,
    paragraph: &Properties<'_>,
    label: &str,
    sink: &mut Sink<'_>,
) -> Result<()> {
    if words_of(paragraph).is_empty() {
        return Ok(());
    }
    let (bytes, charset, width) = encoded_text(paragraph);
    sink.set_locale(Locale::from_lcid(u16_at(paragraph.bytes(LANGUAGE).unwrap_or_default(), 0).into()));
    let style = paragraph.ids(PARAGRAPH_STYLE).first().and_then(|&id| space.look(id, |style| style.string(STYLE_NAME)));
    let style = style.unwrap_or_default();
    sink.paragraph();
    let written = sink.scoped(|sink| {
        // Headings rank below the title of the page.
        match (style.strip_prefix('h').and_then(|level| level.parse::<u8>().ok()), Purpose::of_style(style.as_bytes()))
        {
            (Some(level @ 1..=6), _) => sink.set_role(Role::Heading(level + 1)),
            (_, Some(purpose)) if sink.role() == Role::Body => sink.open(purpose.block()),
            _ => {}
        }
        if !label.is_empty() {
            sink.label(label)?;
        }
        let ends = paragraph.bytes(RUN_ENDS).unwrap_or_default().as_chunks().0.iter();
        let ends = ends.map(|&end| (u32::from_le_bytes(end) as usize).saturating_mul(width)).chain([bytes.len()]);
        let (mut start, mut is_linked) = (0, false);
        for (at, end) in ends.enumerate() {
            let end = end.clamp(start, bytes.len());
            let run =
                paragraph.ids(RUN_STYLES).get(at).and_then(|&id| space.look(id, RunStyle::of)).unwrap_or_default();
            write_run(&charset.decode(&bytes[start..end]), &run, &mut is_linked, sink)?;
            start = end;
        }
        Ok(())
    });
    sink.paragraph();
    written
}

/// The rest of this range of noncharacters delimits the parts of equations.
fn is_mark(character: char) -> bool {
    matches!(character, '\u{FDD0}'..='\u{FDEF}' | '\u{FFFC}')
}

/// `is_linked` says whether a hidden run has given the target for this one.
fn write_run(text: &str, style: &RunStyle, is_linked: &mut bool, sink: &mut Sink<'_>) -> Result<()> {
    if !style.is_link {
        sink.set_link(None);
        *is_linked = false;
    } else if !*is_linked && text.contains("://") && !text.contains(LINK_START) {
        // An address that was typed is its own target.
        sink.set_link(Some(text.trim_end_matches('\0').trim()));
    }
    let is_heading = matches!(sink.role(), Role::Heading(_));
    sink.set_marks(if is_heading { style.marks - Marks::STRONG } else { style.marks });
    for (at, mut piece) in text.split(LINK_START).enumerate() {
        if at > 0
            && let Some((target, rest)) = piece.split_once('"')
        {
            sink.set_link(Some(target));
            (piece, *is_linked) = (rest, true);
        }
        let mut shown = String::new();
        match style.font {
            Some(font) => font.translate(piece, &mut shown),
            None => shown.push_str(piece),
        }
        sink.text(&shown.replace('\u{B}', "\n").replace(is_mark, " "))?;
    }
    Ok(())
}
