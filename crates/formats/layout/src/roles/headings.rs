//! Headings in a document that does not name them: short paragraphs that stand out from the body and lead into text.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::body::half_points;
use super::{Body, Role};
use crate::TagKind;
use crate::analysis::{Analysis, Content, Item};
use crate::pieces::Piece;
use crate::words::{self, Label};

const MOST_LINES: usize = 3;
const MOST_WORDS: usize = 22;
const MOST_WORDS_OF_TITLE: usize = 32;
/// Text this much larger than the body stands out by its size alone, and text this much is a title.
const LARGER: f32 = 1.12;
const MUCH_LARGER: f32 = 1.45;
/// No heading is set smaller than this beside the body, or if it is in capitals than this.
const SMALLEST: f32 = 0.88;
const SMALLEST_CAPITALS: f32 = 0.78;
/// The headings that papers set in plain type, in lower case.
const USUAL: [&str; 12] = [
    "abstract",
    "introduction",
    "references",
    "bibliography",
    "acknowledgments",
    "acknowledgements",
    "conclusion",
    "conclusions",
    "contents",
    "table of contents",
    "summary",
    "appendix",
];

/// How much a heading stands out. The more prominent is the smaller, and has the higher level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Prominence {
    size: Reverse<u16>,
    /// How many parts its number has. One without a number counts as having one.
    depth: u8,
    is_light: bool,
    is_lower_case: bool,
}

pub(super) fn mark(page: &mut Analysis, body: &Body) {
    let is_contents_page =
        page.items.iter().flat_map(|item| page.lines_of(item)).filter(|line| is_entry(page, line)).count() >= 5;
    let found: Vec<_> = (0..page.items.len()).map(|index| prominence(page, index, body, is_contents_page)).collect();
    for (index, prominence) in found.iter().enumerate() {
        // A long run of alike lines with nothing between them is a list of names or the labels of a drawing.
        const LONGEST_RUN: usize = 3;
        let before = found[..index].iter().rev().take(LONGEST_RUN).take_while(|other| *other == prominence).count();
        let after = found[index + 1..].iter().take(LONGEST_RUN).take_while(|other| *other == prominence).count();
        if let Some(prominence) = prominence
            && before + after < LONGEST_RUN
        {
            page.items[index].role = Role::Heading(*prominence);
        }
    }
}

/// Whether a line is an entry of a table of contents.
fn is_entry(page: &Analysis, line: &Piece) -> bool {
    let words = page.text.of_piece(line);
    (line.has_wide_gap && words.ends_with(|last: char| last.is_ascii_digit()))
        || (line.text.len() > 20 && words::has_leader(words))
}

/// The text of a paragraph and its number of words, if it is short enough for a heading and reads like one.
fn wording<'a>(page: &'a Analysis, item: &Item, is_title: bool) -> Option<(Cow<'a, str>, usize)> {
    const FEWEST_LETTERS: usize = 3;
    let lines = page.lines_of(item);
    if lines.len() > MOST_LINES + usize::from(is_title) {
        return None;
    }
    let count: usize = lines.iter().map(|line| words::count(page.text.of_piece(line))).sum();
    if count > if is_title { MOST_WORDS_OF_TITLE } else { MOST_WORDS } {
        return None;
    }
    let text: Cow<'_, str> = match lines {
        [only] => page.text.of_piece(only).into(),
        _ => lines.iter().map(|line| page.text.of_piece(line)).collect::<Vec<_>>().join(" ").into(),
    };

    let letters = letters_in(&text);
    let title = words::section_number(&text).map_or(&*text, |(_, title)| title);
    let lacks_words = (letters < FEWEST_LETTERS && !text.contains(words::is_unspaced))
        || 2 * letters < title.chars().count()
        || words::roman(text.trim_end_matches('.')).is_some();
    if lacks_words || matches!(words::label(&text), Some((Label::Bullet | Label::Dash, _))) {
        return None;
    }
    let is_formula_or_address =
        lines[0].style.is_math || text.contains(['=', '@']) || (text.contains(':') && text.contains("://"));
    if is_formula_or_address
        || page.text.tag(&lines[0]).kind == TagKind::Contents
        || lines.iter().any(|line| is_entry(page, line))
    {
        return None;
    }
    Some((text, count))
}

fn letters_in(text: &str) -> usize {
    text.chars().filter(|character| character.is_alphabetic()).count()
}

fn prominence(page: &Analysis, index: usize, body: &Body, is_contents_page: bool) -> Option<Prominence> {
    /// No usual heading has more, with its number.
    const MOST_USUAL_WORDS: usize = 5;
    let item = &page.items[index];
    let lines = page.lines_of(item);
    let first = lines.first()?;
    let ratio = first.size() / body.size;
    if item.role != Role::Body || first.is_loose || ratio < SMALLEST_CAPITALS {
        return None;
    }
    let (text, count) = wording(page, item, ratio >= MUCH_LARGER)?;
    let number = words::section_number(&text);
    let title = number.map_or(&*text, |(_, title)| title);

    // How it is set, and what rules it out however it is.
    let is_bold = lines.iter().all(|line| line.throughout.is_bold) && !body.style.is_bold;
    let is_italic = lines.iter().all(|line| line.throughout.is_italic);
    let is_coloured = lines
        .iter()
        .all(|line| page.text.spans[line.spans.clone()].iter().all(|span| span.style.colour != body.style.colour));
    let is_capitals =
        letters_in(&text) >= 4 && !title.contains(char::is_lowercase) && title.contains(char::is_uppercase);
    let is_sentence = text.ends_with(['.', ',', ';', '。']) && count > 4 || text.ends_with(',');
    let starts_low = title.starts_with(char::is_lowercase) && ratio < MUCH_LARGER;
    let is_usual =
        count <= MOST_USUAL_WORDS && USUAL.contains(&title.trim_end_matches([':', '.']).to_lowercase().as_str());
    let surroundings = Surroundings::of(page, index, body);
    if starts_low && !(is_bold && ratio >= LARGER)
        || surroundings.is_in_drawing && ratio < MUCH_LARGER
        || (first.has_wide_gap && number.is_none() && ratio < MUCH_LARGER)
    {
        return None;
    }
    if is_contents_page && !is_usual && ratio < MUCH_LARGER || surroundings.follows_caption {
        return None;
    }

    // The less its type stands out, the more else must speak for it.
    let is_short = lines.len() <= 2 && count <= 14;
    let stands_out = if is_usual {
        true
    } else if ratio >= MUCH_LARGER {
        !is_sentence || count <= 12 && is_bold
    } else if ratio >= LARGER {
        !is_sentence
            && surroundings.leads_into_text
            && (is_bold || is_coloured || is_capitals || number.is_some() || is_short)
    } else if ratio < SMALLEST {
        is_capitals && number.is_some() && surroundings.leads_into_text && surroundings.is_set_apart
    } else if is_bold {
        (!is_sentence || number.is_some_and(|(depth, _)| depth > 1))
            && surroundings.leads_into_text
            && (is_short || number.is_some())
    } else if !is_short
        || is_sentence
        || !surroundings.leads_into_text
        || !surroundings.is_set_apart
        || text.ends_with([':', '.'])
    {
        false
    } else {
        is_coloured
            || is_capitals
            || (number.is_some() && is_italic)
            || number.is_some_and(|(depth, _)| depth > 1 && lines.len() == 1)
    };
    stands_out.then(|| Prominence {
        size: Reverse(half_points(first.size()) / 2),
        depth: number.map_or(1, |(depth, _)| depth),
        is_light: !is_bold,
        is_lower_case: !is_capitals,
    })
}

/// What stands around a paragraph.
struct Surroundings {
    /// Whether running text, a list or a table comes soon after it.
    leads_into_text: bool,
    /// Whether there is more room above it than between lines.
    is_set_apart: bool,
    is_in_drawing: bool,
    /// Whether it is the title that goes with a bare `Figure 3` above it.
    follows_caption: bool,
}

impl Surroundings {
    fn of(page: &Analysis, index: usize, body: &Body) -> Self {
        /// The words of a line of running text, at least.
        const TEXT_WORDS: usize = 5;
        /// The text that a heading leads into starts no further below it than this.
        const FURTHEST: f32 = 4.5;
        let item = &page.items[index];
        let size = page.lines_of(item)[0].size();
        let is_beneath =
            |other: &&Item| other.rect.top > item.rect.top && other.rect.overlap_across(item.rect) > -2.0 * size;
        let mut bottom = item.rect.bottom;
        let mut leads_into_text = false;
        for next in page.items[index + 1..].iter().take(3).take_while(is_beneath) {
            if next.rect.top - bottom > FURTHEST * size.max(body.size) || next.role.is_aside() {
                break;
            }
            let lines = page.lines_of(next);
            let is_text = lines
                .iter()
                .any(|line| words::count(page.text.of_piece(line)) >= TEXT_WORDS && line.size() > 0.75 * body.size)
                || words::label(page.first_words(next)).is_some();
            leads_into_text |= is_text || matches!(next.content, Content::Table(_)) || next.role == Role::Code;
            bottom = next.rect.bottom;
        }
        let above =
            index.checked_sub(1).map(|before| &page.items[before]).filter(|before| before.rect.top < item.rect.top);
        let gap = above.map_or(f32::MAX, |above| (item.rect.top - above.rect.bottom) / size);
        let centre = item.rect.centre();
        let near = item.rect.grown(3.0 * size);
        let is_on_picture = page.drawing.figures.iter().any(|figure| {
            figure.rect.area() < 0.6 * page.area.area() && figure.rect.in_frame(page.text.direction).contains(centre)
        });
        let is_among_curves =
            page.rules.curves.iter().filter(|curve| curve.meets(near) && !curve.encloses(item.rect)).count() > 6;
        Self {
            leads_into_text,
            is_set_apart: gap > 0.5,
            is_in_drawing: (is_on_picture || is_among_curves) && !leads_into_text,
            follows_caption: gap < 1.0
                && above.is_some_and(|above| above.role == Role::Caption && words::count(page.first_words(above)) <= 3),
        }
    }
}
