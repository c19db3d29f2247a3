//! Does a file contain certain phrases or patterns, or have certain properties?
//!
//! A [`Scanner`] looks at all of a file in one streaming pass: hidden and deleted text, properties, link targets and
//! embedded documents. It never calls a file clean if any of it went unread.
//!
//! ```no_run
//! use sieva::scan::{Rules, Scanner, Verdict};
//!
//! let rules = Rules { phrases: vec!["top secret".into()], conditions: vec!["System.Author~ann".into()], ..Rules::default() };
//! let engine = sieva::Engine::new(sieva::Options::default())?;
//! let report = Scanner::new(&rules)?.scan(&engine, "upload.docx")?;
//! assert_eq!(report.verdict, Verdict::Clean);
//! # Ok::<(), sieva::Error>(())
//! ```

mod condition;
mod phrases;
mod report;
mod rules;
mod window;

use std::sync::Arc;

use regex::{Regex, RegexSet};
use sieva_core::{Chunk, Content, Error, Event, InitFlags, Location, Request, Result, Status, Visibility, Warning};

pub use report::{Match, Report, Uninspected, Verdict};
pub use rules::Rules;

use crate::{Document, Engine, Events};
use condition::Condition;
use phrases::Phrases;
use report::Collector;
use window::Window;

/// Compiled [`Rules`]. One scanner serves any number of files and threads.
pub struct Scanner {
    phrases: Phrases,
    pattern_set: RegexSet,
    patterns: Vec<Regex>,
    conditions: Vec<Condition>,
}

impl Scanner {
    /// Compiles `rules`. Fails, naming the rule, if one is malformed or if there are none.
    pub fn new(rules: &Rules) -> Result<Self> {
        if rules.is_empty() {
            return Err(Error::setup("there are no rules: give a phrase, a word, a pattern or a condition"));
        }
        let invalid = |error: regex::Error| Error::setup(format!("a pattern is invalid: {error}"));
        Ok(Self {
            phrases: Phrases::new(&rules.phrases, &rules.words)?,
            patterns: rules
                .patterns
                .iter()
                .map(|pattern| Regex::new(pattern).map_err(invalid))
                .collect::<Result<_>>()?,
            pattern_set: RegexSet::new(&rules.patterns).map_err(invalid)?,
            conditions: rules.conditions.iter().map(|text| Condition::parse(text)).collect::<Result<_>>()?,
        })
    }

    /// Scans one file. Fails only if no worker can be set up.
    pub fn scan(&self, engine: &Engine, document: impl Into<Document>) -> Result<Report> {
        let document = document.into();
        let path = document.name().to_owned();
        Ok(self.scan_events(path, &mut Self::events(engine, document)?))
    }

    /// Starts reading all that a scan must see, whatever the engine's choice of text.
    pub fn events(engine: &Engine, document: Document) -> Result<Events> {
        let mut request = Request { include_deleted: true, ..Request::everything() };
        request.flags |= InitFlags::APPLY_CRAWL_ATTRIBUTES;
        let revealing =
            engine.options().exclude_hidden.then(|| engine.adjusted(|options| options.exclude_hidden = false));
        revealing.as_ref().unwrap_or(engine).events(document, request)
    }

    /// Scans what [`events`](Self::events) gives. The two steps let a caller make the reading interruptible.
    pub fn scan_events(&self, path: String, events: &mut Events) -> Report {
        let (mut found, mut open) = (Collector::new(path), Vec::<OpenDocument>::new());
        while let Some(event) = events.next_event() {
            match (event, open.last_mut()) {
                (Event::Start { inner }, _) => open.push(OpenDocument::new(inner, self.reach())),
                (Event::Identified { media_type, .. }, Some(document)) => document.media_type = media_type,
                (Event::Warning(warning), Some(document)) if warning.kind.loses_content() => {
                    document.loss = Some(warning)
                }
                (Event::Chunk(chunk), Some(document)) => self.chunk(&chunk, document, &mut found),
                (Event::End(status), _) => {
                    open.pop().into_iter().for_each(|document| self.end(document, status, &mut found))
                }
                _ => {}
            }
        }
        found.finish()
    }

    /// The longest stretch of text that one match can be counted on to span.
    fn reach(&self) -> usize {
        window::LEAST_REACH + self.phrases.reach()
    }

    fn chunk(&self, chunk: &Chunk<'_>, document: &mut OpenDocument, found: &mut Collector) {
        match &chunk.content {
            Content::Text(text) => {
                // What lies between two words may be hidden or deleted, so the text is also read without it.
                if chunk.visibility != Visibility::Shown
                    && document.views.iter().all(|view| view.omits != Some(chunk.visibility))
                {
                    document.views.push(document.views[0].omitting(chunk.visibility));
                }
                for view in &mut document.views {
                    view.push(text, chunk);
                    if view.is_full() {
                        self.search(view, false, None, found);
                    }
                }
            }
            Content::Value(property) => {
                let name = property.key.name();
                let value = property.value.to_string();
                for condition in self.conditions.iter().filter(|condition| condition.holds_for(property)) {
                    found.add(&condition.text, || Match::of_property(&chunk.location, &name, &value));
                }
                for text in [Some(value.as_str()), property.key.custom_name()].into_iter().flatten() {
                    let mut window = Window::new(self.reach());
                    window.push(text, chunk);
                    self.search(&mut window, true, Some(&name), found);
                }
            }
        }
    }

    fn search(&self, window: &mut Window, is_last: bool, property: Option<&str>, found: &mut Collector) {
        let starts = window.searchable(is_last);
        let mut report = |rule: &str, range: std::ops::Range<usize>| {
            if starts.contains(&range.start) && window.is_new(&range) {
                found.add(rule, || Match { property: property.map(Into::into), ..window.describe(range) });
            }
        };
        self.phrases.find(window.text(), &mut report);
        for index in self.pattern_set.matches(window.text()) {
            let pattern = &self.patterns[index];
            pattern
                .find_iter(window.text())
                .filter(|hit| !hit.is_empty())
                .for_each(|hit| report(pattern.as_str(), hit.range()));
        }
        window.advance(starts.end);
    }

    fn end(&self, mut document: OpenDocument, status: Status, found: &mut Collector) {
        document.views.iter_mut().for_each(|view| self.search(view, true, None, found));
        let location = Location { inner: document.inner, ..Location::default() };
        for condition in self.conditions.iter().filter(|condition| condition.holds_for_type(&document.media_type)) {
            found.add(&condition.text, || Match::of_property(&location, condition::CONTENT_TYPE, &document.media_type));
        }
        let reason = match (document.media_type.split('/').next(), document.loss) {
            (_, Some(Warning { message, page: Some(page), .. })) => format!("page {page}: {message}"),
            (_, Some(warning)) => warning.message,
            _ if status != Status::Ok => status.to_string(),
            (Some("image"), _) if document.media_type != "image/svg+xml" => "what a picture shows is not read".into(),
            (Some("audio" | "video"), _) => "what a recording says or shows is not read".into(),
            _ => return,
        };
        found.add_uninspected(Uninspected { inner: location.inner.to_vec(), status, reason });
    }
}

struct OpenDocument {
    inner: Arc<[String]>,
    media_type: String,
    /// The last warning that something was not read.
    loss: Option<Warning>,
    /// All the text first, and then the text without what is hidden or deleted, once there is any such.
    views: Vec<Window>,
}

impl OpenDocument {
    fn new(inner: Arc<[String]>, reach: usize) -> Self {
        Self { inner, media_type: String::new(), loss: None, views: vec![Window::new(reach)] }
    }
}
