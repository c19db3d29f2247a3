//! What the formats that people type share: chunks get the source as it is, and blocks what it means.

use std::borrow::Cow;

use sieva_charset::Charset;
use sieva_core::{Formula, Input, Marks, Only, Result, Sink, Visibility};

/// A parser may need many times the size of its text, so a longer file is parsed in stretches.
const STRETCH: usize = 512 << 10;

/// The words of a paragraph without its markup, if it has any that may stand within a phrase.
pub(crate) type WordsOf = fn(&str) -> Option<String>;

/// Gives the source to chunks. Each stretch of it, with line feeds as line ends, goes to `give_blocks` if it
/// `is_parsed`, and to `give_words`, which [stores its words](store_words), if stored text is wanted.
pub(crate) fn give_source(
    input: &Input<'_>,
    is_parsed: bool,
    mut give_words: impl FnMut(&str, &mut Sink<'_>) -> Result<()>,
    sink: &mut Sink<'_>,
    mut give_blocks: impl FnMut(&str, &mut Sink<'_>) -> Result<()>,
) -> Result<()> {
    let charset = input.label.charset.as_deref().and_then(Charset::from_label);
    let mut parse = |text: &str, sink: &mut Sink<'_>| {
        let text = with_line_feeds(text);
        if is_parsed {
            sink.only(Only::Blocks, |sink| sink.scoped(|sink| give_blocks(&text, sink)))?;
        }
        if sink.wants_visibility(Visibility::Stored) { give_words(&text, sink) } else { Ok(()) }
    };
    let is_kept = is_parsed || sink.wants_visibility(Visibility::Stored);
    let mut waiting = String::new();
    let read = sieva_charset::read_text(input.source, charset, |mut text| {
        while !text.is_empty() {
            let piece;
            (piece, text) = text.split_at(text.floor_char_boundary(STRETCH));
            sink.only(Only::Chunks, |sink| sink.text(piece))?;
            waiting.push_str(if is_kept { piece } else { "" });
            while waiting.len() > 2 * STRETCH {
                let end = end_of_stretch(&waiting[..waiting.floor_char_boundary(2 * STRETCH)]);
                parse(&waiting[..end], sink)?;
                waiting.drain(..end);
            }
        }
        Ok(())
    });
    parse(&waiting, sink).and(read)
}

/// Markup hides a phrase from a scan of the source, as in `top \emph{secret}`. So chunks get each paragraph that has
/// some once more without it, as stored text.
pub(crate) fn store_words(source: &str, words_of: WordsOf, sink: &mut Sink<'_>) -> Result<()> {
    if !sink.wants_visibility(Visibility::Stored) {
        return Ok(());
    }
    sink.only(Only::Chunks, |sink| source.split("\n\n").filter_map(words_of).try_for_each(|words| sink.stored(&words)))
}

/// `text` without each stretch from `opener` to `closer`.
pub(crate) fn without(mut text: &str, opener: &str, closer: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once(opener)
        && let Some((_, after)) = rest.split_once(closer)
    {
        kept.push_str(before);
        text = after;
    }
    kept + text
}

/// Whether anything is wanted that only a parse tells.
pub(crate) fn wants_parse(sink: &Sink<'_>) -> bool {
    sink.wants_blocks() || sink.wants_links() || sink.wants_holds() || sink.wants_picture_bytes()
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// The last place where a block starts outside any other, or failing that a line.
fn end_of_stretch(text: &str) -> usize {
    let (mut at, mut best) = (0, 0);
    let (mut is_fenced, mut follows_blank) = (false, false);
    for line in text.split_inclusive('\n') {
        if follows_blank && !is_fenced && !line.starts_with(char::is_whitespace) {
            best = at;
        }
        is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
        follows_blank = line.trim_ascii().is_empty();
        at += line.len();
    }
    if best > STRETCH / 2 { best } else { text.rfind('\n').filter(|&end| end > STRETCH).map_or(at, |end| end + 1) }
}

pub(crate) fn mark(marks: Marks, is_on: bool, sink: &mut Sink<'_>) {
    sink.set_marks(if is_on { sink.marks() | marks } else { sink.marks() - marks });
}

/// Runs `write` with `marks` added.
pub(crate) fn marked<T>(marks: Marks, sink: &mut Sink<'_>, write: impl FnOnce(&mut Sink<'_>) -> T) -> T {
    let outer = sink.marks();
    sink.set_marks(outer | marks);
    let written = write(sink);
    sink.set_marks(outer);
    written
}

pub(crate) fn give_formula(latex: &str, display: bool, sink: &mut Sink<'_>) -> Result<()> {
    sink.formula(Formula { text: latex.into(), latex: latex.trim().into(), display })
}
