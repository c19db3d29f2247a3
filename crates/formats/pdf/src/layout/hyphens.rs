//! Words that a line end breaks.

/// What to do at a line end.
#[derive(PartialEq)]
pub(super) enum Joint {
    /// The line ends after a word.
    Open,
    /// A compound goes on after its own hyphen.
    Compound,
    /// A word goes on, and the hyphen, of this many bytes, is no part of it.
    Broken(usize),
}

/// After these, a hyphen stands for the second half of a later compound: "pre- and post-war".
const CONJUNCTIONS: &[&str] = &["and", "or", "und", "oder", "bzw", "och", "og"];
/// These begin compounds far more often than they begin plain words.
const COMPOUND_HEADS: &[&str] = &["self", "well", "non", "half", "cross", "quasi"];

/// Judges the end of `line`, given the `next` line and the whole `page`, which may show how the word is spelt.
pub(super) fn joint(line: &str, next: &str, page: &str) -> Joint {
    let Some(stem) = line.strip_suffix(['-', '\u{2010}', '\u{AD}']) else { return Joint::Open };
    let broken = Joint::Broken(line.len() - stem.len());
    let head = &stem[stem.trim_end_matches(char::is_alphabetic).len()..];
    let tail = &next[..next.len() - next.trim_start_matches(char::is_alphabetic).len()];
    let is_word = stem.ends_with(char::is_alphanumeric) && next.starts_with(char::is_alphanumeric);
    if line.ends_with('\u{AD}') {
        return broken;
    } else if !is_word || CONJUNCTIONS.contains(&tail) {
        return Joint::Open;
    }
    let is_capitals = |word: &str| word.chars().all(char::is_uppercase);
    let could_be_one_word = head.chars().nth(1).is_some()
        && tail.chars().nth(1).is_some()
        && if is_capitals(head) { is_capitals(tail) } else { tail.starts_with(char::is_lowercase) };
    let occurs = |parts: &[&str]| {
        let (word, (before, after)) = (parts.concat(), around(page, line));
        let finder = memchr::memmem::Finder::new(&word);
        finder.find(before).or_else(|| finder.find(after)).is_some()
    };
    let is_compound = !could_be_one_word
        || occurs(&[head, "-", tail])
        || ((stem[..stem.len() - head.len()].ends_with('-')
            || next[tail.len()..].starts_with('-')
            || COMPOUND_HEADS.iter().any(|known| known.eq_ignore_ascii_case(head)))
            && !occurs(&[head, tail]));
    if is_compound { Joint::Compound } else { broken }
}

/// The page's text before and after the end of one of its lines, cut so that a search costs no more on a huge page.
fn around<'a>(page: &'a str, line: &str) -> (&'a [u8], &'a [u8]) {
    const REACH: usize = 8 << 10;
    let at = (line.as_ptr().addr() + line.len()).saturating_sub(page.as_ptr().addr()).min(page.len());
    (&page.as_bytes()[at.saturating_sub(REACH)..at], &page.as_bytes()[at..page.len().min(at + REACH)])
}
