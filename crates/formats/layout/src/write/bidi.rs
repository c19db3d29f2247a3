//! Right-to-left text, from the order it is seen in to the order it is read in.

use unicode_bidi::{Level, ParagraphBidiInfo};

use crate::page::is_right_to_left;

/// Whether a line is read from its right end. One that either end could start follows its page.
pub(super) fn runs_from_right(line: &str, page: &str) -> bool {
    /// The bytes of a page that tell its direction.
    const SAMPLE: usize = 4096;
    let is_left_to_right = |letter: char| letter.is_alphabetic() && !is_right_to_left(letter);
    let could_start_left = line.starts_with(is_left_to_right);
    // Whichever end is its start, its first letter runs from the left (UAX 9, P2), and so do most others.
    if could_start_left
        && line.ends_with(is_left_to_right)
        && line.matches(is_left_to_right).count() > line.matches(is_right_to_left).count()
    {
        return false;
    }
    is_mostly_right_to_left(line)
        && (!could_start_left || is_mostly_right_to_left(&page[..page.floor_char_boundary(SAMPLE)]))
}

fn is_mostly_right_to_left(text: &str) -> bool {
    let letters = text.chars().filter(|character| character.is_alphabetic());
    // Such scripts leave out vowels, so their letters count for more.
    letters.map(|letter| if is_right_to_left(letter) { 3 } else { -2 }).sum::<i64>() >= 0
}

/// Reordering by the Unicode algorithm is its own inverse for words and numbers, which is nearly all text.
pub(super) fn to_logical(visual: &str, is_right_to_left: bool) -> String {
    let level = if is_right_to_left { Level::rtl() } else { Level::ltr() };
    let logical = ParagraphBidiInfo::new(visual, Some(level)).reorder_line(0..visual.len());
    // Some writers map a mirrored bracket to what it means, and others to what it looks like.
    let mut brackets = logical.chars().filter(|&character| mirrored(character) != character);
    let is_closing = |bracket: char| bracket > mirrored(bracket);
    if brackets.next().is_some_and(is_closing) && brackets.next_back().is_some_and(|last| !is_closing(last)) {
        return logical.chars().map(mirrored).collect();
    }
    logical.into_owned()
}

fn mirrored(character: char) -> char {
    let pairs = [('(', ')'), ('[', ']'), ('{', '}'), ('«', '»')];
    let other = |(open, close)| (character == open).then_some(close).or((character == close).then_some(open));
    pairs.into_iter().find_map(other).unwrap_or(character)
}
