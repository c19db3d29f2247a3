//! SubRip and WebVTT. As blocks, each cue is a paragraph whose first line is its times.

use sieva_core::{Filter, Format, Input, Marks, PerceivedType, Result, Signature, Sink};

use crate::source::{give_source, mark, store_words, without};

const ARROW: &str = "-->";
/// A longer run between brackets is text.
const LONGEST_TAG: usize = 256;

/// Reads `.srt` and `.vtt` files.
pub struct SubtitlesFilter;

static FORMATS: &[Format] = &[
    Format::new("text/vtt", &["vtt"])
        .signatures(&[Signature::LikelyText(|text| text.starts_with("WEBVTT"))])
        .perceived(PerceivedType::Text),
    Format::new("application/x-subrip", &["srt"])
        .signatures(&[Signature::LikelyText(|text| text.starts_with('1') && text.lines().take(2).any(is_timing))])
        .perceived(PerceivedType::Text),
];

fn is_timing(line: &str) -> bool {
    line.starts_with(|first: char| first.is_ascii_digit()) && line.contains(':') && line.contains(ARROW)
}

impl Filter for SubtitlesFilter {
    fn name(&self) -> &str {
        "subtitles"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn reads_in_order(&self) -> bool {
        true
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !sink.wants_text() {
            return Ok(());
        }
        let is_web = input.media_type == "text/vtt";
        give_source(
            input,
            sink.wants_blocks(),
            |text, sink| store_words(text, words_of, sink),
            sink,
            |text, sink| give_cues(text, is_web, sink),
        )
    }
}

fn words_of(cue: &str) -> Option<String> {
    if !cue.contains(['<', '{', '&']) {
        return None;
    }
    let text = Vec::from_iter(cue.lines().filter(|line| !is_timing(line))).join(" ");
    Some(htmlize::unescape(without(&without(&text, "<", ">"), "{\\", "}")).into())
}

fn give_cues(text: &str, is_web: bool, sink: &mut Sink<'_>) -> Result<()> {
    let mut lines = text.lines().map(str::trim).peekable();
    let (mut starts_block, mut is_note) = (true, false);
    while let Some(line) = lines.next() {
        let is_first = std::mem::replace(&mut starts_block, line.is_empty());
        if is_first {
            let word = line.split_ascii_whitespace().next().unwrap_or_default();
            is_note = is_web && matches!(word, "WEBVTT" | "NOTE" | "STYLE" | "REGION");
        }
        let may_be_name = is_first || line.bytes().all(|byte| byte.is_ascii_digit());
        if line.is_empty() {
            sink.set_marks(Marks::empty());
            sink.paragraph();
        } else if is_timing(line) {
            is_note = false;
            // What follows the second time places the cue on the screen.
            let (start, rest) = line.split_once(ARROW).unwrap_or_default();
            let (end, settings) = rest.trim_start().split_once(' ').unwrap_or((rest.trim_start(), ""));
            sink.stored(settings)?;
            sink.paragraph();
            sink.text(&format!("{} – {end}", start.trim_end()))?;
            sink.line();
        } else if is_note || (may_be_name && lines.peek().is_some_and(|next| is_timing(next))) {
            sink.stored(line)?;
        } else {
            give_cue(line, sink)?;
            sink.space();
        }
    }
    Ok(())
}

/// Gives the text of a cue, following the tags of SubRip and WebVTT and passing over those of SubStation Alpha.
pub fn give_cue(mut text: &str, sink: &mut Sink<'_>) -> Result<()> {
    while let Some(at) = text.find(['<', '{']) {
        sink.text(&htmlize::unescape(&text[..at]))?;
        text = &text[at..];
        let closer = if text.starts_with('<') { b'>' } else { b'}' };
        match text.bytes().take(LONGEST_TAG).position(|byte| byte == closer) {
            Some(end) if text.starts_with("{\\") || (closer == b'>' && follow_tag(&text[1..end], sink)?) => {
                text = &text[end + 1..];
            }
            _ => {
                sink.text(&text[..1])?;
                text = &text[1..];
            }
        }
    }
    sink.text(&htmlize::unescape(text))
}

/// Says whether it is a tag.
fn follow_tag(tag: &str, sink: &mut Sink<'_>) -> Result<bool> {
    let is_start = !tag.starts_with('/');
    let (name, annotation) = tag.split_once(' ').unwrap_or((tag, ""));
    match name.trim_start_matches('/').split('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "b" => mark(Marks::STRONG, is_start, sink),
        "i" => mark(Marks::EMPHASIS, is_start, sink),
        "v" if !annotation.is_empty() => sink.text(&format!("{}: ", htmlize::unescape(annotation.trim())))?,
        "rt" => sink.char(if is_start { '(' } else { ')' })?,
        "v" | "u" | "c" | "font" | "lang" | "ruby" => {}
        time => return Ok(time.contains(':') && time.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')),
    }
    Ok(true)
}
