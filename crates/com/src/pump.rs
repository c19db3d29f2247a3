//! Pulls from an installed filter and pushes into the sink, which then holds the result to the contract.

use std::collections::HashMap;

use sieva_core::pull::{ChunkKind, FilterError, PullFilter, StatChunk};
use sieva_core::{
    Break, Error, Gap, InitFlags, Locale, PropertyKey, Result, Sink, Value, ValueType, WarningKind, keys,
};

use crate::foreign::{Foreign, error_of};

/// A filter that gives nothing this many times in a row is stuck. Many repeat their last error for ever.
const MOST_EMPTY_ANSWERS: u32 = 1000;
const BUFFER_LENGTH: usize = 16 << 10;

pub(crate) fn pump(filter: &mut Foreign<'_>, sink: &mut Sink<'_>) -> Result<()> {
    // These are the flags of an indexer, which are the ones that filters are tested with.
    let mut flags = InitFlags::CANON_PARAGRAPHS | InitFlags::HARD_LINE_BREAKS | InitFlags::INDEXING_ONLY;
    flags.set(InitFlags::APPLY_INDEX_ATTRIBUTES, sink.wants_properties());
    filter.init(flags, &[]).map_err(|_| error_of(filter.last_code))?;
    let mut pump =
        Pump { filter, buffer: vec![0; BUFFER_LENGTH], properties: Vec::new(), places: HashMap::new(), previous: None };
    let result = pump.chunks(sink);
    for (key, locale, value) in pump.properties {
        sink.set_locale(locale);
        sink.property(key, value);
    }
    result
}

struct Pump<'f, 'a> {
    filter: &'f mut Foreign<'a>,
    buffer: Vec<u16>,
    /// Kept until the end, since one may come in several chunks.
    properties: Vec<(PropertyKey, Locale, Value)>,
    places: HashMap<PropertyKey, usize>,
    previous: Option<PropertyKey>,
}

impl Pump<'_, '_> {
    fn chunks(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let mut errors_in_a_row = 0;
        loop {
            match self.filter.get_chunk() {
                Ok(chunk) => {
                    errors_in_a_row = 0;
                    let read = self.chunk(&chunk, sink);
                    sink.recover("a chunk was lost", read)?;
                }
                Err(FilterError::EndOfChunks) => return Ok(()),
                Err(FilterError::LinkUnavailable) if errors_in_a_row < MOST_EMPTY_ANSWERS => errors_in_a_row += 1,
                Err(error) => {
                    let cause = error_of(self.filter.last_code);
                    let refuses_all = self.previous.is_none() && error != FilterError::EmbeddingUnavailable;
                    errors_in_a_row += 1;
                    if errors_in_a_row > MOST_EMPTY_ANSWERS || cause.is_fatal() {
                        return Err(cause);
                    }
                    // A filter may put off refusing its document until the first chunk is asked for.
                    if refuses_all
                        && matches!(cause.kind(), sieva_core::ErrorKind::Encrypted | sieva_core::ErrorKind::WrongFormat)
                    {
                        return Err(cause);
                    }
                    sink.warn(cause.warning_kind(), cause);
                }
            }
        }
    }

    fn chunk(&mut self, chunk: &StatChunk, sink: &mut Sink<'_>) -> Result<()> {
        let key = &chunk.attribute;
        // A change of attribute is a break, whatever the chunk says.
        let continues = self.previous.replace(key.clone()).as_ref() == Some(key);
        let gap = match chunk.break_before {
            Break::Chapter => Gap::Chapter,
            Break::None if continues => Gap::None,
            Break::Word | Break::Sentence if continues => Gap::Word,
            _ => Gap::Paragraph,
        };
        // Text under a key that means nothing to us is still the document's text.
        let is_named = key.value_type().is_some() || key.custom_name().is_some();
        if *key == keys::CONTENTS || (chunk.kind == ChunkKind::Text && !is_named) {
            sink.set_locale(chunk.locale);
            sink.gap(gap);
            return match chunk.kind {
                _ if !sink.wants_text() => Ok(()),
                ChunkKind::Text => self.text(|text| write(text, sink)),
                ChunkKind::Value => self.value()?.map_or(Ok(()), |value| write(&value.to_string(), sink)),
            };
        }
        if !sink.wants_property(key) {
            return Ok(());
        }
        let value = match chunk.kind {
            ChunkKind::Value => self.value()?,
            ChunkKind::Text => {
                let mut whole = String::new();
                self.text(|text| {
                    whole.push_str(text);
                    Ok(())
                })?;
                Some(whole.into())
            }
        };
        if value.is_some_and(|value| !self.keep(chunk, gap, value)) {
            sink.warn(WarningKind::Unsupported, format_args!("the installed filter gave {key} several values"));
        }
        Ok(())
    }

    /// Adds a value to those of its key, and says whether it could.
    fn keep(&mut self, chunk: &StatChunk, gap: Gap, value: Value) -> bool {
        let key = &chunk.attribute;
        let place = *self.places.entry(key.clone()).or_insert(self.properties.len());
        let Some((.., kept)) = self.properties.get_mut(place) else {
            self.properties.push((key.clone(), chunk.locale, value));
            return true;
        };
        match (kept, value) {
            (kept, value) if *kept == value && gap != Gap::None => {}
            (Value::Texts(kept), value) => kept.extend(match value {
                Value::Texts(more) => more,
                other => vec![other.to_string()],
            }),
            (Value::Text(kept), value) => {
                let separator = if key.value_type() == Some(ValueType::Texts) { "; " } else { " " };
                let is_glued = gap == Gap::None && chunk.kind == ChunkKind::Text;
                kept.extend([if is_glued { "" } else { separator }, &value.to_string()]);
            }
            _ => return false,
        }
        true
    }

    fn value(&mut self) -> Result<Option<Value>> {
        match self.filter.get_value() {
            Ok(value) => Ok(Some(value)),
            Err(FilterError::NoMoreValues | FilterError::NoValues) => Ok(None),
            Err(_) => Err(error_of(self.filter.last_code)),
        }
    }

    /// Gives the current chunk's text, piece by piece.
    fn text(&mut self, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
        // A piece may end between the halves of a surrogate pair. The first half then waits at the buffer's start.
        let (mut waiting, mut empty_answers) = (0, 0);
        loop {
            let piece = match self.filter.get_text(&mut self.buffer[waiting..]) {
                Ok(piece) => piece,
                Err(FilterError::NoMoreText | FilterError::NoText) => return Ok(()),
                Err(_) => return Err(error_of(self.filter.last_code)),
            };
            let units = &self.buffer[..(waiting + piece.length).min(BUFFER_LENGTH - 1)];
            let half = units.last().copied().filter(|unit| (0xD800..0xDC00).contains(unit) && !piece.is_last);
            waiting = usize::from(half.is_some());
            take(&String::from_utf16_lossy(&units[..units.len() - waiting]))?;
            self.buffer[0] = half.unwrap_or(0);
            empty_answers = if piece.length == 0 { empty_answers + 1 } else { 0 };
            if piece.is_last {
                return Ok(());
            } else if empty_answers > MOST_EMPTY_ANSWERS {
                return Err(Error::damaged("the installed filter never ends its text"));
            }
        }
    }
}

/// Pushes text, with the characters that stand for breaks as gaps.
fn write(text: &str, sink: &mut Sink<'_>) -> Result<()> {
    let gap_of = |character| match character {
        '\u{1}' => Some(Gap::Word),
        '\u{B}' | '\u{2028}' => Some(Gap::Line),
        '\u{C}' | '\u{2029}' => Some(Gap::Paragraph),
        _ => None,
    };
    for run in text.split_inclusive(|character| gap_of(character).is_some()) {
        sink.text(run.trim_end_matches(|character| gap_of(character).is_some()))?;
        sink.gap(run.chars().next_back().and_then(gap_of).unwrap_or_default());
    }
    Ok(())
}
