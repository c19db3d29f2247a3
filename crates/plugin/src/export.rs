//! A [`Filter`] inside a plug-in. It writes to a sink of its own, whose events are passed on to the host.

use std::io;

use sieva_core::frame::{self, BATCH_HEADER, STAGING_SIZE};
use sieva_core::{
    Break, Chunk, Content, Context, Decoder, Dispatch, Error, Event, Filter, Gap, InitFlags, Input, Label, Limits,
    Property, ReadAt, Request, Result, Role, Section, Sink, Source, Status, Value, ValueType, WarningKind,
};

use crate::abi::{FAILURES, GAPS, Host, TYPES, VISIBILITIES, c_string, number_of, roles, string};

/// Runs `filter` on the host's document.
///
/// # Safety
/// `host` keeps the promises of `sieva_plugin.h`.
pub unsafe fn run_exported(filter: &dyn Filter, host: &Host) -> u32 {
    // SAFETY: the list ends with null, and the strings outlive this call.
    let (label, passwords) = unsafe {
        let passwords = (0..).map(|index| *host.passwords.add(index)).take_while(|password| !password.is_null());
        (Label::named(string(host.name)), passwords.map(|password| string(password).into()).collect::<Vec<_>>())
    };
    let flags = InitFlags::APPLY_INDEX_ATTRIBUTES | InitFlags::CANON_PARAGRAPHS | InitFlags::HARD_LINE_BREAKS;
    let request = Request {
        flags,
        properties_only: host.wants_text == 0,
        include_deleted: true,
        unpack: true,
        ..Request::default()
    };
    // The host keeps the real limits.
    let context = Context::new(Limits { output: u64::MAX, ..Limits::default() }, 0).with_passwords(&passwords);
    let mut relay = Relay { host, decoder: Decoder::new(&request, 1), embedded: None, crashed: false };
    let dispatch = Only { filter, outcome: None.into() };
    let mut transport = |batch: &[u8]| relay.batch(&batch[BATCH_HEADER..]);
    _ = Sink::new(&request, &context, &dispatch, &mut vec![0; STAGING_SIZE], &mut transport)
        .run(Source::new(host, host.size), &label);
    if relay.crashed {
        // A panic cannot cross to the host, and this way it is reported as the crash that it is.
        std::process::abort();
    }
    dispatch.outcome.take().and_then(Result::err).map_or(0, |error| 1 + number_of(&FAILURES, error.kind()))
}

impl ReadAt for Host {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the buffer is valid for its length.
        let count = unsafe { (self.read_at)(self, offset, buffer.as_mut_ptr(), buffer.len()) };
        usize::try_from(count).map_err(|_| io::Error::other("the document cannot be read"))
    }
}

struct Only<'a> {
    filter: &'a dyn Filter,
    /// Set once the filter has started.
    outcome: std::cell::Cell<Option<Result<()>>>,
}

impl Dispatch for Only<'_> {
    fn dispatch(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if self.outcome.replace(Some(Ok(()))).is_some() {
            return Err(Error::unsupported("a plug-in can embed a document, but not inline or reopen one"));
        }
        let result = self.filter.extract(input, sink);
        self.outcome.set(Some(result.clone()));
        result
    }
}

struct Relay<'a> {
    host: &'a Host,
    decoder: Decoder,
    /// The name and the bytes so far of an embedded document.
    embedded: Option<(String, Vec<u8>)>,
    crashed: bool,
}

/// Calls a function of the host.
macro_rules! call {
    ($host:expr, $function:ident $(, $argument:expr)*) => {
        // SAFETY: every pointer passed is to a temporary or local that outlives the call.
        unsafe { ($host.$function)($host $(, $argument)*) }
    };
}

impl Relay<'_> {
    fn batch(&mut self, mut frames: &[u8]) -> io::Result<()> {
        while let Some(frame) = frame::split(&mut frames) {
            if Decoder::memory_request(frame).is_none() {
                let event = self.decoder.decode(frame)?;
                (self.event(event) == 0).then_some(()).ok_or(io::ErrorKind::BrokenPipe)?;
            }
        }
        Ok(())
    }

    fn event(&mut self, event: Event<'_>) -> i32 {
        let host = self.host;
        match (event, &mut self.embedded) {
            (Event::Start { inner }, embedded) => *embedded = inner.last().map(|name| (name.clone(), Vec::new())),
            (Event::Data(more), Some((_, bytes))) => bytes.extend_from_slice(&more),
            (Event::End(status), embedded) => {
                self.crashed |= status == Status::Crashed;
                if let Some((name, bytes)) = embedded.take() {
                    return call!(host, embed, c_string(&name).as_ptr(), bytes.as_ptr(), bytes.len());
                }
            }
            (Event::Warning(warning), _) if warning.kind.loses_content() => {
                let is_like = |&kind: &sieva_core::ErrorKind| Error::new(kind, "").warning_kind() == warning.kind;
                let unsupported = usize::from(warning.kind != WarningKind::Damaged);
                let kind = 1 + FAILURES.iter().position(is_like).unwrap_or(unsupported) as u32;
                call!(host, warn, kind, c_string(&warning.message).as_ptr());
            }
            (Event::Chunk(chunk), None) => {
                let (level, language) =
                    (chunk.role.level().unwrap_or(0), c_string(chunk.locale.tag().unwrap_or_default()));
                let (role, visibility) =
                    (number_of(&roles(level), chunk.role), number_of(&VISIBILITIES, chunk.visibility));
                call!(host, style, language.as_ptr(), role, level.into(), visibility);
                match &chunk.content {
                    Content::Text(text) => return self.text(&chunk, text),
                    Content::Value(property) => self.property(property),
                }
            }
            _ => {}
        }
        0
    }

    fn property(&self, Property { key, value }: &Property) {
        let (name, text) = (c_string(&key.name()), c_string(&value.to_string()));
        let value_type = match value {
            Value::Integer(_) => ValueType::U64,
            Value::Float(_) => ValueType::Float,
            Value::Bool(_) => ValueType::Bool,
            Value::Date(_) => ValueType::Date,
            _ => ValueType::Text,
        };
        match key.custom_name() {
            Some(_) => call!(self.host, custom_property, name.as_ptr(), number_of(&TYPES, value_type), text.as_ptr()),
            None => call!(self.host, property, name.as_ptr(), text.as_ptr()),
        }
    }

    fn text(&self, chunk: &Chunk<'_>, text: &str) -> i32 {
        let (host, mut cell) = (self.host, chunk.location.cell.filter(|_| chunk.role == Role::Table));
        let (kind, number, name) = match &chunk.location.section {
            Section::None => (0, 0, ""),
            Section::Page(page) => (1, *page, ""),
            Section::Slide(slide) => (2, *slide, ""),
            Section::Sheet(name) => (3, 0, name.as_str()),
        };
        call!(host, section, kind, number, c_string(name).as_ptr());
        if cell.is_none() || chunk.break_before == Break::Chapter {
            call!(host, end_table);
        }
        let ends: &[char] = if cell.is_some() { &['\u{2029}', '\t'] } else { &['\u{2029}', '\u{2028}'] };
        for piece in text.split_inclusive(ends) {
            let words = piece.trim_end_matches(ends);
            cell.into_iter().for_each(|cell| call!(host, cell, cell.row, cell.column));
            if call!(host, text, words.as_ptr(), words.len()) != 0 {
                return 1;
            }
            let gap = match &piece[words.len()..] {
                "\u{2029}" => Gap::Paragraph,
                "\u{2028}" => Gap::Line,
                _ => Gap::None,
            };
            call!(host, gap, number_of(&GAPS, gap));
            cell = cell.map(|cell| if gap == Gap::None { cell.next_in_row() } else { cell.first_in_next_row() });
        }
        0
    }
}
