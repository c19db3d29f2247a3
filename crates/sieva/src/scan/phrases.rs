//! Any number of phrases, found in one pass.
//!
//! Text and phrases alike are folded to lower case and stripped of white space, and then searched with one automaton.
//! A match that is spaced otherwise than its phrase must start and end with a word, or `secret` would be found in
//! `sec retirement`.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use sieva_core::{Error, Result};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::window::{LONGEST_SPACE, is_invisible};

pub(super) struct Phrases {
    automaton: AhoCorasick,
    phrases: Vec<Phrase>,
}

struct Phrase {
    written: String,
    whole_words: bool,
    /// The folded length of each word.
    spacing: Vec<usize>,
}

impl Phrases {
    pub(super) fn new(phrases: &[String], words: &[String]) -> Result<Self> {
        let all = phrases.iter().map(|phrase| (phrase, false)).chain(words.iter().map(|word| (word, true)));
        let phrases: Vec<_> = all
            .map(|(written, whole_words)| Phrase { written: written.clone(), whole_words, spacing: spacing(written) })
            .collect();
        if phrases.iter().any(|phrase| phrase.spacing.is_empty()) {
            return Err(Error::setup("a phrase is empty"));
        }
        let automaton = AhoCorasick::new(phrases.iter().map(|phrase| fold(&phrase.written).0));
        Ok(Self { automaton: automaton.map_err(|error| Error::setup(format!("too many phrases: {error}")))?, phrases })
    }

    /// The most bytes of a window's text that a phrase can match.
    pub(super) fn reach(&self) -> usize {
        if self.phrases.is_empty() { 0 } else { self.automaton.max_pattern_len() * (4 + LONGEST_SPACE) }
    }

    /// Reports each phrase found, with its range in `text`.
    pub(super) fn find(&self, text: &str, report: &mut impl FnMut(&str, Range<usize>)) {
        if self.phrases.is_empty() {
            return;
        }
        let (folded, origins) = fold(text);
        for hit in self.automaton.find_overlapping_iter(&folded) {
            let (start, last) = (origins[hit.start()] as usize, origins[hit.end() - 1] as usize);
            let range = start..text.ceil_char_boundary(last + 1);
            // The match may stop short of an accent, or of the end of a Korean syllable.
            let next = folded[hit.end()..].chars().next();
            if next.is_some_and(|next| {
                is_combining_mark(next) && next < '\u{900}' || ('\u{1161}'..='\u{11FF}').contains(&next)
            }) {
                continue;
            }
            let phrase = &self.phrases[hit.pattern()];
            let is_whole = is_word_edge(text, range.start) && is_word_edge(text, range.end);
            if is_whole
                || (!phrase.whole_words
                    && spacing(&text[range.clone()]).len() == phrase.spacing.len()
                    && (phrase.spacing.len() == 1 || spacing(&text[range.clone()]) == phrase.spacing))
            {
                report(&phrase.written, range);
            }
        }
    }
}

/// `text` decomposed, in lower case and without white space, and for each of its bytes the offset it came from.
pub(super) fn fold(text: &str) -> (String, Vec<u32>) {
    let (mut folded, mut origins) = (String::with_capacity(text.len()), Vec::with_capacity(text.len()));
    for (offset, character) in text.char_indices() {
        if character.is_ascii_graphic() {
            folded.push(character.to_ascii_lowercase());
            origins.push(offset as u32);
        } else if !character.is_whitespace() && !is_invisible(character) {
            decompose_compatible(character, |part| match part {
                '‘' | '’' => folded.push('\''),
                '‐' => folded.push('-'),
                // The dot that Turkish İ decomposes to.
                '\u{307}' if folded.ends_with('i') => {}
                // Going through upper case makes ß match SS, and ς match σ.
                _ if !part.is_whitespace() => {
                    folded.extend(part.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase));
                }
                _ => {}
            });
            origins.resize(folded.len(), offset as u32);
        }
    }
    (folded, origins)
}

fn spacing(text: &str) -> Vec<usize> {
    text.split_whitespace().map(|word| fold(word).0.len()).filter(|&length| length > 0).collect()
}

/// Whether a word may start or end at `offset`. In scripts written without spaces, one may anywhere.
fn is_word_edge(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    !(before.ends_with(sieva_core::is_word_character) && after.starts_with(sieva_core::is_word_character))
}
