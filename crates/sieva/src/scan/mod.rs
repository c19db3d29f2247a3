//! Does a file contain certain phrases or patterns, or have certain properties?
//!
//! A [`Scanner`] looks at all of a file in one streaming pass: hidden, deleted and stored text, properties, link
//! targets and embedded documents. It never calls a file clean if any of it went unread.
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
mod detectors;
mod document;
mod escapes;
mod normal;
mod pages;
mod phrases;
mod report;
mod rules;
mod types;
mod window;

use std::collections::HashSet;
use std::ops::Range;

use regex::{Regex, RegexSet};
use sieva_core::{
    Error, Event, Holds, InitFlags, Location, Ocr, Property, PropertyKey, Request, Result, Status, Uuid, Value, keys,
};

pub use report::{DocumentWarning, Match, Report, Uninspected, Verdict};
pub use rules::Rules;

use crate::{Document, Engine, Events};
use condition::Condition;
use detectors::Detector;
use document::OpenDocument;
use phrases::Phrases;
use report::Collector;
use types::Types;
use window::Window;

/// Of two values for one key only the first is given. So those kept beside a file travel in a set of their own.
const BESIDE_SET: Uuid = Uuid::from_u128(0x6f0c_52d1_7b3e_4a59_9d84_1c27_e5a3_b860);
/// The rule that a report names for a type that is not allowed.
const ALLOW_TYPE: &str = "allow_type";

/// Compiled [`Rules`]. One scanner serves any number of files and threads.
pub struct Scanner {
    phrases: Phrases,
    pattern_set: RegexSet,
    patterns: Vec<Regex>,
    detectors: Vec<Detector>,
    conditions: Vec<Condition>,
    allowed_types: Option<Types>,
    skips_pictures: bool,
}

impl Scanner {
    /// Compiles `rules`. Fails, naming the rule, if one is malformed or if there are none.
    pub fn new(rules: &Rules) -> Result<Self> {
        if rules.is_empty() {
            return Err(Error::setup(
                "there are no rules: give a phrase, a word, a pattern, a condition, a type or something to detect",
            ));
        }
        let invalid = |error: regex::Error| Error::setup(format!("a pattern is invalid: {error}"));
        let patterns = rules.patterns.iter().map(|pattern| Regex::new(pattern).map_err(invalid));
        let allowed_types = (!rules.allow_types.is_empty()).then(|| Types::named(listed(&rules.allow_types)));
        Ok(Self {
            phrases: Phrases::new(&rules.phrases, &rules.words)?,
            patterns: patterns.collect::<Result<_>>()?,
            pattern_set: RegexSet::new(&rules.patterns).map_err(invalid)?,
            detectors: listed(&rules.detect).map(Detector::named).collect::<Result<_>>()?,
            conditions: rules.conditions.iter().map(|text| Condition::parse(text)).collect::<Result<_>>()?,
            allowed_types: allowed_types.transpose()?,
            skips_pictures: rules.skip_pictures,
        })
    }

    /// Scans one file. Fails only if no worker can be set up.
    pub fn scan(&self, engine: &Engine, document: impl Into<Document>) -> Result<Report> {
        let document = document.into();
        let path = document.name().to_owned();
        Ok(self.scan_events(path, &mut self.events(engine, document)?))
    }

    /// Starts reading all that a scan must see, whatever the engine's choice of text.
    pub fn events(&self, engine: &Engine, mut document: Document) -> Result<Events> {
        let ocr = if self.skips_pictures { Ocr::Auto } else { Ocr::All };
        let mut request = Request {
            include_deleted: true,
            include_stored: true,
            include_doubtful: true,
            ocr,
            ..Request::everything()
        };
        request.flags |= InitFlags::APPLY_CRAWL_ATTRIBUTES;
        for kept in document.label.properties.iter_mut().filter(|property| property.key.set != keys::STORAGE_SET) {
            kept.key = PropertyKey::named(BESIDE_SET, kept.key.to_string());
        }
        engine.adjusted(|options| options.exclude_hidden = false).events(document, request)
    }

    /// Scans what [`events`](Self::events) gives. The two steps let a caller make the reading interruptible.
    pub fn scan_events(&self, path: String, events: &mut Events) -> Report {
        let (mut found, mut open) = (Collector::new(path), Vec::<OpenDocument>::new());
        let recognises = events.recognises();
        while let Some(event) = events.next_event() {
            match (event, open.last_mut()) {
                (Event::Start { inner }, _) => open.push(OpenDocument::new(inner, self.reach())),
                (Event::Identified { media_type, .. }, Some(document)) => document.media_type = media_type,
                (Event::Warning(warning), Some(document)) => {
                    document.note(&warning);
                    found.add_warning(&document.inner, warning);
                }
                (Event::Chunk(chunk), Some(document)) => match chunk.property() {
                    Some(property) => {
                        document.is_recognised |= recognises && holds_pictures(property);
                        self.property(property, &chunk.location, &mut found);
                    }
                    None => {
                        document.push(&chunk);
                        let full = document.views.iter_mut().filter(|view| view.is_full());
                        full.for_each(|view| self.search(view, false, None, &mut found));
                    }
                },
                (Event::End(status), Some(document)) => {
                    self.end(document, status, &mut found);
                    open.pop();
                    if let Some(outer) = open.last_mut() {
                        outer.has_incomplete_child |= status != Status::Ok;
                    }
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

    fn property(&self, property: &Property, location: &Location, found: &mut Collector) {
        let kept_beside = from_beside(property);
        let property = kept_beside.as_ref().unwrap_or(property);
        let (name, value) = (property.key.name(), property.value.to_string());
        for condition in self.conditions.iter().filter(|condition| condition.holds_for(property)) {
            found.add(&condition.text, || Match::of_property(location, &name, &value));
        }
        // These words are ours, and not the document's.
        if property.key == keys::HOLDS {
            return;
        }
        for text in [Some(value.as_str()), property.key.custom_name()].into_iter().flatten() {
            let mut window = Window::new(self.reach());
            window.push_value(text, location);
            self.search(&mut window, true, Some(&name), found);
        }
    }

    fn search(&self, window: &mut Window, is_last: bool, property: Option<&str>, found: &mut Collector) {
        let (starts, text) = (window.searchable(is_last), window.text());
        // One match may be found in several ways.
        let mut reported = HashSet::new();
        let mut report = |rule: &str, range: Range<usize>| {
            if starts.contains(&range.start) && window.is_new(&range) && reported.insert((rule.as_ptr(), range.start)) {
                found.add(rule, || Match { property: property.map(Into::into), ..window.describe(range) });
            }
        };
        if window.has_news() {
            self.find(text, &mut report);
            if let Some(plain) = escapes::unescaped(text) {
                let origin = |offset: usize| plain.origins[offset] as usize;
                self.find(&plain.text, &mut |rule, range| report(rule, origin(range.start)..origin(range.end)));
            }
        }
        if window.omits.is_none() && self.phrases.longest() > 0 {
            for page_start in window.page_starts() {
                pages::find_across(&self.phrases, text, page_start, &mut |rule, range, left_out| {
                    // Lines that are marked as headers and footers are left out of another view, which has the match.
                    if window.has_main_text_in(left_out) {
                        report(rule, range);
                    }
                });
            }
        }
        window.advance(starts.end);
    }

    fn find(&self, text: &str, report: &mut dyn FnMut(&str, Range<usize>)) {
        self.phrases.find(text, &mut |rule, range| report(rule, range));
        for index in self.pattern_set.matches(text) {
            let pattern = &self.patterns[index];
            pattern.find_iter(text).filter(|hit| !hit.is_empty()).for_each(|hit| report(pattern.as_str(), hit.range()));
        }
        for detector in &self.detectors {
            detector.find(text).for_each(|range| report(detector.name, range));
        }
    }

    fn end(&self, document: &mut OpenDocument, status: Status, found: &mut Collector) {
        document.views.iter_mut().for_each(|view| self.search(view, true, None, found));
        let (location, media_type) =
            (Location { inner: document.inner.clone(), ..Location::default() }, &document.media_type);
        let of_type = || Match::of_property(&location, condition::CONTENT_TYPE, media_type);
        for condition in self.conditions.iter().filter(|condition| condition.holds_for_type(media_type)) {
            found.add(&condition.text, of_type);
        }
        // The type of a file that could not be opened is not known.
        if self.allowed_types.as_ref().is_some_and(|allowed| !allowed.contains(media_type))
            && status != Status::Unreadable
        {
            found.add(ALLOW_TYPE, of_type);
        }
        if location.inner.is_empty() {
            found.set_content_type(media_type);
        }
        if let Some(reason) = document.unread(status, self.skips_pictures) {
            found.add_uninspected(Uninspected { inner: location.inner.to_vec(), status, reason });
        }
    }
}

fn holds_pictures(property: &Property) -> bool {
    let has_name = |name: &String| Holds::PICTURES.names().contains(name);
    property.key == keys::HOLDS && matches!(&property.value, Value::Texts(names) if names.iter().any(has_name))
}

/// The names in lists whose items may themselves be lists.
fn listed(items: &[String]) -> impl Iterator<Item = &str> {
    items.iter().flat_map(|item| item.split(','))
}

/// A property that was kept beside the file, under its own key again.
fn from_beside(property: &Property) -> Option<Property> {
    if property.key.set != BESIDE_SET {
        return None;
    }
    let key: PropertyKey = property.key.custom_name()?.parse().ok()?;
    let value = property.value.clone();
    Some(Property { value: key.value_type().map_or(Some(value.clone()), |wanted| value.convert(wanted))?, key })
}
