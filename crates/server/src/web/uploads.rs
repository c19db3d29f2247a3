//! Files that a visitor sends: to be summed up, to be scanned, or to be kept for a while and read.

use askama::Template;
use axum::extract::{Request, State};
use axum::response::{Html, IntoResponse, Response};
use sieva::scan::{self, DocumentWarning, Match, Report, Rules};
use sieva::{Event, Record, Status, WarningKind, keys};

use super::document::{self, Asked, Subject};
use super::shelf::KEPT_FOR;
use super::wording::{self, Kind, Notice, Verdict, counted, plainly};
use super::{Frame, Link, show};
use crate::call::{Call, call};
use crate::guard::secret;
use crate::problem::Problem;
use crate::query::Query;
use crate::reply::Reply;
use crate::upload::{Upload, receive_fields};
use crate::{AppState, api};

/// How the address of an upload starts. The rest is all that it takes to read it.
pub(crate) const UPLOADED: &str = "/uploaded/";
/// The most documents that a scan's result names as not read.
const MOST_UNREAD: usize = 20;
const UNREAD_PICTURE: &str =
    "A picture may hold text, and was not read. The server's owner can install text recognition.";

const DETECTORS: [(&str, &str); 5] = [
    ("card", "Payment card numbers"),
    ("iban", "Bank accounts (IBAN)"),
    ("ssn", "US social security numbers"),
    ("email", "Email addresses"),
    ("key", "Private keys and tokens"),
];

const HOLDINGS: [(&str, &str); 7] = [
    ("Sieva.Holds=macros", "Macros"),
    ("Sieva.Holds=scripts", "Scripts"),
    ("Sieva.Holds=hidden_text", "Hidden text"),
    ("Sieva.Holds=tracked_changes", "Tracked changes"),
    ("Sieva.Holds=comments", "Comments"),
    ("Sieva.Holds=external_links", "Links to the outside"),
    ("Sieva.Holds=embedded_documents", "Documents inside"),
];

const QUOTES: [(char, char); 7] =
    [('"', '"'), ('“', '”'), ('„', '“'), ('”', '”'), ('«', '»'), ('\'', '\''), ('‘', '’')];

#[derive(Template)]
#[template(path = "upload.html")]
struct UploadPage {
    frame: Frame,
    kept_for: String,
    /// The name that a condition uses, and the one that people do.
    properties: Vec<(&'static str, String)>,
}

pub(super) async fn page(State(app): AppState) -> Html<String> {
    // Some have a second name that means the same.
    let names = sieva::property_names::short_names().filter(|name| !["tag", "filename"].contains(name));
    let label = |name| sieva::property_names::resolve(name).first().map(wording::label).unwrap_or_default();
    let properties = names.map(|name| (name, label(name))).chain([("type", "Type".into())]).collect();
    let frame = Frame::new(&app, "upload", "Read or scan files");
    Html(UploadPage { frame, kept_for: wording::duration(KEPT_FOR, 1), properties }.to_string())
}

/// Keeps a file, and sends the browser to its page.
pub(super) fn open(call: &Call, Upload { document, headers, query }: Upload, reply: &mut Reply) -> Result<(), Problem> {
    let (address, size) = (format!("{UPLOADED}{}", secret()?), document.size());
    if let Some(password) = query.get("password").filter(|password| !password.is_empty()) {
        call.app.kept.passwords.add(&headers, &address, password, reply)?;
    }
    call.app.kept.uploads.put(address.clone(), document, size);
    reply.redirect(&address)
}

pub(super) async fn visit(State(app): AppState, request: Request) -> Response {
    let address = request.uri().path().to_owned();
    let Some(document) = app.kept.uploads.get(&address) else {
        return Problem::not_found("this upload is no longer kept; drop the file here again").into_response();
    };
    let trail = vec![Link::new("/upload", "Uploads")];
    let subject = Subject { file: document.clone(), document, version: address.clone(), address, trail, place: None };
    match Asked::receive(request).await {
        Ok(asked) => call(app, move |call, reply| document::visit(call, subject, asked, reply)).await,
        Err(problem) => problem.into_response(),
    }
}

/// What one file of a batch is, and whether it can be read.
#[derive(Template)]
#[template(path = "summary.html")]
struct Summary {
    verdict: Verdict,
    facts: Vec<String>,
    notices: Vec<Notice>,
    wants_password: bool,
}

pub(super) fn read(call: &Call, Upload { document, .. }: Upload, reply: &mut Reply) -> Result<(), Problem> {
    let size = wording::size(document.size());
    let mut events = call.watch(call.engine.events(document, sieva::Request::everything())?);
    let (mut record, mut depth, mut has_text, mut wants_password) = (Record::new("", &[]), 0, false, false);
    while let Some(event) = events.next_event() {
        depth += usize::from(matches!(event, Event::Start { .. }));
        wants_password |= matches!(&event, Event::Warning(warning) if wording::wants_password(warning));
        let is_end = matches!(event, Event::End(_));
        if event.is_text() {
            has_text = true;
        } else if depth == 1 {
            record.take_in(event);
        }
        depth -= usize::from(is_end);
    }
    let title = record.properties.get(&keys::TITLE).map(ToString::to_string);
    let kind = Kind::of_type(call.engine.registry(), &record.content_type);
    let summary = Summary {
        verdict: Verdict::of(record.status, &record.warnings),
        facts: title.into_iter().chain([kind.name, size]).collect(),
        notices: wording::notices(&record.warnings, has_text),
        wants_password,
    };
    show(&summary, reply)
}

#[derive(Template)]
#[template(path = "scan.html")]
struct ScanResult<'a> {
    report: &'a Report,
    verdict: Verdict,
    /// How many matches there are, and how many of them are listed.
    count: String,
    wants_password: bool,
}

pub(super) fn scan(call: &Call, mut upload: Upload, reply: &mut Reply) -> Result<(), Problem> {
    upload.query = as_meant(upload.query);
    let report = api::scan(call, upload)?;
    let (words, tone) = match report.verdict {
        scan::Verdict::Clean => ("Clean", "good"),
        scan::Verdict::NotFullyInspected => ("Not fully inspected", "warn"),
        scan::Verdict::Match => ("Match", "bad"),
    };
    let (total, listed) = (wording::number(report.match_count), report.matches.len());
    let count = match report.match_count {
        1 => "1 match".into(),
        all if all == listed as u64 => format!("{total} matches"),
        _ => format!("{total} matches, of which {} are listed", wording::number(listed)),
    };
    let is_locked =
        |unread: &scan::Uninspected| unread.status == Status::Encrypted && unread.reason.contains("password");
    let wants_password = report.uninspected.iter().any(is_locked);
    show(&ScanResult { report: &report, verdict: Verdict { words, tone }, count, wants_password }, reply)
}

/// People put a phrase in quotes, as they do in a search, and do not mean the quotes.
fn as_meant(mut fields: Query) -> Query {
    let unquoted = |line: &str| {
        let inside = QUOTES.iter().find_map(|&(open, close)| line.trim().strip_prefix(open)?.strip_suffix(close));
        inside.unwrap_or(line).trim().to_owned()
    };
    for (name, value) in &mut fields.0 {
        if name == "phrase" || name == "word" {
            *value = value.lines().map(unquoted).collect::<Vec<_>>().join("\n");
        }
    }
    fields
}

fn label_in<'a>(labels: &[(&str, &'a str)], rule: &'a str) -> &'a str {
    labels.iter().find(|(name, _)| *name == rule).map_or(rule, |(_, label)| label)
}

impl ScanResult<'_> {
    fn rule<'a>(&self, found: &'a Match) -> &'a str {
        label_in(&HOLDINGS, label_in(&DETECTORS, &found.rule))
    }

    fn place(&self, found: &Match) -> String {
        let what = match (&found.property, found.visibility) {
            (Some(name), _) => {
                format!("the property {}", name.parse().map_or(name.clone(), |key| wording::label(&key)))
            }
            (None, sieva::Visibility::Shown) => "the text".into(),
            (None, unseen) => format!("{} text", unseen.name()),
        };
        let location = found.location.to_string();
        if location.is_empty() { what } else { format!("{location}, {what}") }
    }

    /// The context, cut around the match. That is in its middle, whatever else there is like it.
    fn pieces<'a>(&self, found: &'a Match) -> (&'a str, &'a str, &'a str) {
        let Match { context, text, .. } = found;
        let middle = context.len().saturating_sub(text.len()) / 2;
        match context.match_indices(text.as_str()).map(|(start, _)| start).min_by_key(|start| start.abs_diff(middle)) {
            Some(start) => (&context[..start], text, &context[start + text.len()..]),
            None => ("", text, ""),
        }
    }

    fn unread(&self) -> Vec<String> {
        let line = |unread: &scan::Uninspected| {
            let path: String = unread.inner.iter().map(|name| format!("{name} › ")).collect();
            let is_cause =
                |warning: &&DocumentWarning| warning.inner == unread.inner && unread.reason.ends_with(&warning.message);
            match self.report.warnings.iter().find(is_cause) {
                Some(cause) if cause.kind == WarningKind::NeedsOcr => path + UNREAD_PICTURE,
                _ => path + &plainly(&unread.reason),
            }
        };
        let mut lines: Vec<_> = self.report.uninspected.iter().take(MOST_UNREAD).map(line).collect();
        if let Some(further @ 1..) = self.report.uninspected.len().checked_sub(MOST_UNREAD) {
            lines.push(format!("And {}.", counted(further, "more document")));
        }
        lines
    }
}

#[derive(Template)]
#[template(path = "rules.html")]
struct Understood {
    /// What kind each rule is, and the rule.
    rules: Vec<(&'static str, String)>,
    has_own_rules: bool,
}

/// Says how the rules of the form are understood, or what is wrong with them.
pub(super) async fn rules(State(app): AppState, request: Request) -> Response {
    let fields = match receive_fields(request.into_body()).await {
        Ok(fields) => as_meant(fields),
        Err(problem) => return problem.into_response(),
    };
    call(app, move |call, reply| {
        let (given, has_own_rules) = (api::rules(&fields)?, call.app.scanner.is_some());
        if given.is_empty() && !has_own_rules {
            return Err(Problem::bad_request("say what to look for"));
        }
        api::scanner(&call.app, given.clone())?;
        let Rules { phrases, words, patterns, conditions, detect, .. } = given;
        let mut rules = Vec::new();
        rules.extend(phrases.into_iter().map(|phrase| ("The phrase, also inside longer words:", phrase)));
        rules.extend(words.into_iter().map(|word| ("As whole words:", word)));
        rules.extend(patterns.into_iter().map(|pattern| ("The regular expression:", pattern)));
        rules.extend(detect.iter().map(|name| ("Any of:", label_in(&DETECTORS, name).into())));
        rules.extend(conditions.iter().map(|condition| match label_in(&HOLDINGS, condition) {
            label if label != condition => ("A document that has:", label.into()),
            _ => ("A document whose properties meet:", condition.clone()),
        }));
        show(&Understood { rules, has_own_rules }, reply)
    })
    .await
}
