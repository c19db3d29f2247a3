//! White space in markup, where any run of it stands for one space.

use sieva_core::{Result, Sink};

/// Gives `text` to the sink with each run of white space as one gap.
#[inline]
pub(crate) fn write_collapsed(mut text: &str, sink: &mut Sink<'_>) -> Result<()> {
    loop {
        let trimmed = text.trim_ascii_start();
        if trimmed.len() < text.len() {
            sink.space();
        }
        if trimmed.is_empty() {
            return Ok(());
        }
        let words;
        (words, text) = trimmed.split_at(evenly_spaced(trimmed.as_bytes()));
        sink.text(words)?;
    }
}

/// The length of the start of `text` whose only white space is single spaces between words.
#[inline]
fn evenly_spaced(text: &[u8]) -> usize {
    let odd = |byte: u8, next: u8| (byte < b' ') | ((byte == b' ') & (next <= b' '));
    // Whole blocks are tested without an early exit, which compiles to vector instructions.
    let mut at = 0;
    while let Some(block) = text[at..].first_chunk::<17>()
        && !(0..16).fold(false, |found, index| found | odd(block[index], block[index + 1]))
    {
        at += 16;
    }
    let ends_run =
        |&at: &usize| text[at].is_ascii_whitespace() && odd(text[at], text.get(at + 1).copied().unwrap_or(0));
    (at..text.len()).find(ends_run).unwrap_or(text.len())
}
