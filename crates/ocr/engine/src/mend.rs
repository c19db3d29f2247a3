//! Makes words of letters, and mends the mistakes that the recogniser is known for. It knows no language: a letter is
//! only ever exchanged for another that the model found likely in its place.

use sieva_core::recognition::Word;

use crate::read::{Letter, Reading};

/// A space that is this likely is there, although a blank was likelier.
const LIKELY_SPACE: f32 = 0.3;
/// After a comma or a stop and before a letter, one this likely is enough.
const LIKELY_AFTER_STOP: f32 = 0.02;
/// Letters that are nearer than this many times the line's usual pitch leave no room for a space, unless it is this
/// likely. Typewriters set narrow letters wide apart, which looks like one.
const NO_ROOM: f32 = 1.3;
const LIKELY_WITHOUT_ROOM: f32 = 0.7;
/// A letter's rival must be this likely to replace it.
const LIKELY_RIVAL: f32 = 0.02;

/// The words of a line whose em is `size` high.
pub(crate) fn words(reading: &Reading, size: f32) -> Vec<Word> {
    let mut words = Vec::new();
    let gaps = reading.letters.windows(2).filter(|pair| pair[1].space < 0.1).map(|pair| pair[1].at - pair[0].at);
    let pitch = gaps.clone().sum::<f32>() / gaps.count().max(1) as f32;
    for letters in reading.letters.chunk_by(|before, letter| !is_parted(before, letter, size, pitch)) {
        let (first, last) = (&letters[0], &letters[letters.len() - 1]);
        let half = |letter: &Letter| size * if is_wide(letter.character()) { 0.5 } else { 0.25 };
        words.push(Word {
            text: in_reading_order(spelling(letters)),
            start: first.at - half(first),
            end: last.at + half(last),
        });
    }
    words
}

/// A ring or a stroke with no word around it is a 0 or a 1, as in a table. The model cannot tell, and so shares its
/// confidence out among the letters that look the same.
pub(crate) fn lone_digit(reading: &mut Reading) {
    let [letter] = &mut reading.letters[..] else { return };
    for alike in ["0Oo〇○。°", "1lI|"] {
        let probability = letter.options.iter().filter(|option| alike.contains(option.0)).map(|option| option.1).sum();
        let digit = letter.options.iter().find(|option| alike.starts_with(option.0) && option.1 >= LIKELY_RIVAL);
        if alike.contains(letter.character())
            && let Some(&(digit, _)) = digit
        {
            letter.options = vec![(digit, probability)];
        }
    }
}

/// Whether a character is of a script that sets each in a square.
pub(crate) fn is_wide(character: char) -> bool {
    matches!(character, '\u{1100}'..='\u{11FF}' | '\u{2E80}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FFEF}')
}

fn is_parted(before: &Letter, letter: &Letter, size: f32, pitch: f32) -> bool {
    /// In ems, between the middles of two letters. No letters of a word are so far apart.
    const APART: f32 = 1.7;
    let follows_stop =
        matches!(before.character(), ',' | '.' | ';' | ':' | '!' | '?') && letter.character().is_alphabetic();
    let needed = if follows_stop {
        LIKELY_AFTER_STOP
    } else if letter.at - before.at < NO_ROOM * pitch {
        LIKELY_WITHOUT_ROOM
    } else {
        LIKELY_SPACE
    };
    letter.space >= needed || letter.at - before.at > APART * size
}

/// The letters of a word, with a digit among letters or a letter among digits read again: `1es` and `1o`.
fn spelling(letters: &[Letter]) -> Vec<char> {
    let mut text: Vec<char> = letters.iter().map(Letter::character).collect();
    let mut start = 0;
    for part in letters.chunk_by(|a, b| a.character().is_alphanumeric() && b.character().is_alphanumeric()) {
        let is_mixed = part.iter().any(|letter| letter.character().is_ascii_digit())
            && part.iter().any(|letter| letter.character().is_alphabetic() && !is_wide(letter.character()));
        let rivals = [all_of_a_kind(part, char::is_alphabetic), all_of_a_kind(part, char::is_numeric)];
        let best = rivals.into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
        if is_mixed && let Some((mended, _)) = best {
            text[start..start + part.len()].copy_from_slice(&mended);
        }
        start += part.len();
    }
    text
}

/// The likeliest reading in which every letter is of one kind, and how likely that is.
fn all_of_a_kind(letters: &[Letter], is_of_kind: fn(char) -> bool) -> Option<(Vec<char>, f32)> {
    let (mut text, mut likelihood) = (Vec::new(), 1.0);
    for letter in letters {
        let &(character, probability) = letter.options.iter().find(|(character, _)| is_of_kind(*character))?;
        text.push(character);
        likelihood *= probability / letter.options[0].1;
    }
    (likelihood >= LIKELY_RIVAL).then_some((text, likelihood))
}

/// The recogniser gives letters from the left, also in scripts that are read from the right. Numbers run as ever.
fn in_reading_order(text: Vec<char>) -> String {
    let is_reversed = |character: &char| ('\u{590}'..='\u{8FF}').contains(character) && !character.is_numeric();
    if !text.iter().any(is_reversed) {
        return text.into_iter().collect();
    }
    let runs_forward = |character: &char| character.is_alphanumeric() && !is_reversed(character);
    text.chunk_by(|a, b| runs_forward(a) && runs_forward(b)).rev().flatten().collect()
}
