//! The rules of Microsoft's `ifilttst`. Those about unknown flags and break types are kept by the types themselves.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{ChunkKind, FilterError, PullFilter, StatChunk};
use crate::{Break, InitFlags, PropertyKey, keys};

/// A filter that only ever reports skipped items is stuck.
const MOST_ERRORS_IN_A_ROW: u32 = 1_000_000;

/// A rule that a filter broke.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule: V for validation, C for consistency, I for invalid input.
    pub rule: &'static str,
    /// What was seen.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.message)
    }
}

/// Runs the three passes of `ifilttst` with these arguments to `init`, and gives the first breach of each rule.
pub fn check(filter: &mut dyn PullFilter, flags: InitFlags, attributes: &[PropertyKey]) -> Vec<Finding> {
    let mut checker = Checker { filter, flags, attributes, findings: Vec::new() };
    // Each pass reads with another size of buffer, so equal results also show that the pieces abut.
    let first = checker.pass(4096, false);
    if checker.pass(1001, false) != first {
        checker.report("C1", "a second init with the same arguments gave other chunks".into());
    }
    if checker.pass(97, true) != first {
        checker.report("I6", "calling the wrong getters changed the chunks".into());
    }
    checker.findings
}

struct Checker<'a> {
    filter: &'a mut dyn PullFilter,
    flags: InitFlags,
    attributes: &'a [PropertyKey],
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn report(&mut self, rule: &'static str, message: String) {
        if self.findings.iter().all(|finding| finding.rule != rule) {
            self.findings.push(Finding { rule, message });
        }
    }

    fn expect<T: fmt::Debug>(&mut self, rule: &'static str, got: Result<T, FilterError>, wanted: FilterError) {
        if got.as_ref().err() != Some(&wanted) {
            self.report(rule, format!("expected {wanted:?}, got {got:?}"));
        }
    }

    /// Reads the whole document, and gives a digest of all that it saw.
    fn pass(&mut self, capacity: usize, misuse: bool) -> u64 {
        use FilterError::*;
        let mut digest = DefaultHasher::new();
        match self.filter.init(self.flags, self.attributes) {
            Ok(()) => {}
            Err(Password | Access) => return 0,
            Err(error) => {
                self.report("V1", format!("init failed: {error}"));
                return 0;
            }
        }
        let (mut buffer, mut previous, mut errors) = (vec![0; capacity], None, 0);
        loop {
            match self.filter.get_chunk() {
                Ok(chunk) if self.describes_itself_truly(&chunk, previous.as_ref()) => {
                    format!("{chunk:?}").hash(&mut digest);
                    match chunk.kind {
                        ChunkKind::Text => self.read_text(chunk.id, &mut buffer, misuse, &mut digest),
                        ChunkKind::Value => self.read_value(&mut buffer, misuse, &mut digest),
                    }
                    (previous, errors) = (Some(chunk), 0);
                }
                Ok(_) => return digest.finish(),
                Err(EndOfChunks) => break,
                Err(EmbeddingUnavailable | LinkUnavailable | Password | Access) if errors < MOST_ERRORS_IN_A_ROW => {
                    errors += 1
                }
                Err(error) => {
                    self.report("V7", format!("get_chunk gave {error:?}"));
                    return digest.finish();
                }
            }
        }
        let again = self.filter.get_chunk();
        self.expect("I5", again, EndOfChunks);
        digest.finish()
    }

    /// Checks a chunk's fields, and says whether it is safe to go on.
    fn describes_itself_truly(&mut self, chunk: &StatChunk, previous: Option<&StatChunk>) -> bool {
        let StatChunk { id, source, attribute, .. } = chunk;
        let is_contents = *attribute == keys::CONTENTS;
        let only_values = !self.attributes.is_empty() && !self.attributes.contains(&keys::CONTENTS);
        if only_values && source.chunk != 0 {
            self.report("V5", format!("chunk {id} has source {}, but only values were requested", source.chunk));
        } else if !only_values && (source.chunk > *id || (is_contents && source.chunk == 0)) {
            self.report(
                "V6",
                format!("chunk {id} has source {}, which is neither itself nor an earlier chunk", source.chunk),
            );
        }
        let classes =
            InitFlags::APPLY_INDEX_ATTRIBUTES | InitFlags::APPLY_OTHER_ATTRIBUTES | InitFlags::APPLY_CRAWL_ATTRIBUTES;
        let requested = match self.attributes {
            [] => is_contents || self.flags.intersects(classes),
            listed => listed.contains(attribute),
        };
        if !requested {
            self.report("V11", format!("chunk {id} has {attribute}, which was not requested"));
        }
        let glued = chunk.break_before == Break::None;
        if glued && previous.is_some_and(|previous| chunk.kind == ChunkKind::Value || previous.attribute != *attribute)
        {
            self.report("V4", format!("chunk {id} has no break before it, but is a value or changes the attribute"));
        }
        let last_id = previous.map_or(0, |previous| previous.id);
        if *id <= last_id {
            self.report("V2", format!("chunk id {id} follows {last_id}"));
        }
        *id > last_id
    }

    fn read_text(&mut self, id: u32, buffer: &mut [u16], misuse: bool, digest: &mut impl Hasher) {
        if misuse {
            let value = self.filter.get_value();
            self.expect("I1", value, FilterError::NoValues);
        }
        loop {
            match self.filter.get_text(buffer) {
                Ok(piece) if piece.length > buffer.len() || (piece.length == 0 && !piece.is_last) => {
                    return self.report(
                        "V8",
                        format!("chunk {id} gave {} units for a buffer of {}", piece.length, buffer.len()),
                    );
                }
                Ok(piece) => {
                    buffer[..piece.length].iter().for_each(|&unit| digest.write_u16(unit));
                    if piece.is_last {
                        let after = self.filter.get_text(buffer);
                        self.expect("V9", after, FilterError::NoMoreText);
                        break;
                    }
                }
                Err(FilterError::NoMoreText) => break,
                Err(error) => return self.report("V8", format!("get_text on chunk {id} gave {error:?}")),
            }
        }
        let again = self.filter.get_text(buffer);
        self.expect("I3", again, FilterError::NoMoreText);
    }

    fn read_value(&mut self, buffer: &mut [u16], misuse: bool, digest: &mut impl Hasher) {
        if misuse {
            let text = self.filter.get_text(buffer);
            self.expect("I2", text, FilterError::NoText);
        }
        match self.filter.get_value() {
            Ok(value) => format!("{value:?}").hash(digest),
            Err(FilterError::NoMoreValues) => {}
            Err(error) => return self.report("V10", format!("get_value gave {error:?}")),
        }
        for _ in 0..2 {
            let again = self.filter.get_value();
            self.expect("I4", again, FilterError::NoMoreValues);
        }
    }
}
