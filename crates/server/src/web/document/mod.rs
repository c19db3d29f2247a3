//! All that is at a document's address. Its parameters say which document of the file, and what of it:
//!
//! | | |
//! |---|---|
//! | `in` | each step to an embedded document |
//! | `view` | `stored`, `chunks`, `edit` or `scrub` |
//! | `page`, `sheet`, `cell`, `heading`, `note`, `part` | the `position` to open at |
//! | `find`, `q`, `show`, and `match` | what is `sought`, and which of its places to open at |
//! | `only` | more of the `text`, for a page that is open |
//! | `download`, `picture` | a file |

mod download;
mod edit;
mod page;
mod position;
mod sought;
mod text;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode};
use sieva::{Document, Status};

use super::rendition::{Contents, Keeping, Key, Mode, Rendition};
use super::{Folder, Frame, Link, Place};
use crate::call::Call;
use crate::problem::Problem;
use crate::query::Query;
use crate::reply::Reply;

/// A request for a page.
pub(super) struct Asked {
    pub query: Query,
    headers: HeaderMap,
    /// The fields, if a form was sent.
    form: Option<Query>,
}

impl Asked {
    pub(super) async fn receive(request: Request) -> Result<Self, Problem> {
        let (head, body) = request.into_parts();
        let form = if head.method == Method::POST { Some(crate::upload::receive_fields(body).await?) } else { None };
        Ok(Self { query: Query::of(&head.uri), headers: head.headers, form })
    }
}

/// A file that has a page.
pub(super) struct Subject {
    pub document: Document,
    /// The document without the files that go with it. A later volume can be downloaded, though it cannot be read.
    pub file: Document,
    pub address: String,
    /// It differs whenever the bytes may.
    pub version: String,
    /// The pages that lead to it.
    pub trail: Vec<Link>,
    /// Where it is in the folder, unless it was uploaded.
    pub place: Option<Place>,
}

impl Subject {
    pub(super) fn in_folder(folder: &Folder, place: Place) -> Self {
        let (document, version) = folder.whole_document(&place);
        Self {
            version,
            document,
            file: folder.document(&place),
            address: place.address(),
            trail: folder.trail(&place),
            place: Some(place),
        }
    }
}

/// One request about one document.
struct Visit {
    call: Call,
    subject: Subject,
    query: Query,
    key: Key,
    rendition: Arc<Rendition>,
    /// The documents that it is in, from the file inwards.
    containers: Vec<Contents>,
    contents: Contents,
}

pub(super) fn visit(mut call: Call, subject: Subject, asked: Asked, reply: &mut Reply) -> Result<(), Problem> {
    let (app, Asked { query, headers, form }) = (call.app.clone(), asked);
    let passwords = &app.kept.passwords;
    if let Some(form) = &form
        && query.get("view") != Some("edit")
    {
        match form.get("password") {
            Some(password) => passwords.add(&headers, &subject.address, password, reply)?,
            None => passwords.forget(&headers, &subject.address, reply)?,
        }
        return reply.redirect(&format!("{}{query}", subject.address));
    }
    let passwords = passwords.given(&headers, &subject.address);
    call.adjust(|options| options.passwords.extend(passwords.iter().cloned()));

    // The file itself need not be read to be sent.
    if query.get("download") == Some("original") && query.get("in").is_none() {
        return download::send(&subject.file, reply);
    }
    let visit = Visit::open(call, subject, query, passwords)?;
    if let Some(form) = visit.query.get("download") {
        return download::download(&visit, form, reply);
    }
    if let Some(number) = visit.query.number("picture")? {
        return download::picture(&visit, number, reply);
    }
    match visit.query.get("view") {
        Some("edit") => edit::edit(&visit, form.as_ref(), reply),
        Some("scrub") => edit::show_scrub(&visit, reply),
        _ if visit.query.get("only").is_some() => text::show_more(&visit, reply),
        _ => page::show(&visit, reply),
    }
}

/// The names that lead to a document from its file.
fn names(containers: &[Contents], contents: &Contents) -> Vec<String> {
    containers.iter().chain([contents]).skip(1).map(|document| document.name.clone()).collect()
}

/// A member's name without its folders.
fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

impl Visit {
    fn open(call: Call, subject: Subject, query: Query, passwords: Vec<String>) -> Result<Self, Problem> {
        let mode = match query.get("view") {
            Some("stored") => Mode::WithStored,
            Some("chunks") => Mode::Chunks,
            _ => Mode::Text,
        };
        let mut key = Key { version: subject.version.clone(), passwords, mode, focus: Vec::new() };
        loop {
            let rendition = Rendition::of(&call, &key, || Ok(subject.document.clone()))?;
            let mut steps = Vec::from_iter(query.all("in"));
            // What is inside a protected container cannot be found until that has been opened.
            let (mut containers, is_found) = loop {
                match rendition.path(steps.iter().copied())? {
                    Some(path) => break (path, steps.len() == query.all("in").count()),
                    None => steps.pop(),
                };
            };
            let contents = containers.pop().unwrap_or_default();
            let is_locked = contents.wants_password && contents.body.parts.is_empty();
            if !is_found && !is_locked {
                return Err(Problem::not_found("the file has no such document in it: it may have been taken out"));
            }
            let names = names(&containers, &contents);
            if contents.keeping != Keeping::Nothing || key.focus == names {
                return Self { call, subject, query, key, rendition, containers, contents }.read_alone_if_blank();
            }
            key.focus = names;
        }
    }

    /// Among its container's blocks, a chart stands for the workbook behind it, which then has none of its own.
    fn read_alone_if_blank(mut self) -> Result<Self, Problem> {
        if self.containers.is_empty() || self.contents.status != Status::Ok || !self.contents.body.parts.is_empty() {
            return Ok(self);
        }
        let key =
            Key { version: format!("{} {:?}", self.key.version, self.inner()), focus: Vec::new(), ..self.key.clone() };
        match Rendition::of(&self.call, &key, || download::original(&self)) {
            Ok(alone) => {
                let Contents { body, pictures, keeping, .. } = alone.root()?;
                self.contents = Contents { body, pictures, keeping, ..self.contents };
                self.rendition = alone;
            }
            // It has no bytes of its own.
            Err(problem) if problem.status == StatusCode::UNPROCESSABLE_ENTITY => {}
            Err(problem) => return Err(problem),
        }
        Ok(self)
    }

    fn inner(&self) -> Vec<String> {
        names(&self.containers, &self.contents)
    }

    /// The name that it has as a file.
    fn file_name(&self) -> &str {
        base_name(if self.containers.is_empty() { self.subject.document.name() } else { &self.contents.name })
    }

    fn label(&self) -> &str {
        if self.containers.is_empty() { self.subject.document.name() } else { &self.contents.label }
    }

    /// The parameters that name the document.
    fn steps(&self) -> Query {
        let documents = self.containers.iter().chain([&self.contents]).skip(1);
        Query(documents.map(|document| ("in".into(), document.step.clone())).collect())
    }

    /// Those, and the view of its text.
    fn here(&self) -> Query {
        match self.key.mode {
            Mode::Text => self.steps(),
            Mode::WithStored => self.steps().with("view", "stored"),
            Mode::Chunks => self.steps().with("view", "chunks"),
        }
    }

    fn address(&self, query: Query) -> String {
        format!("{}{query}", self.subject.address)
    }

    fn frame(&self) -> Frame {
        Frame::new(&self.call.app, if self.subject.place.is_some() { "browse" } else { "upload" }, self.label())
    }

    /// The folders and the containers that lead to it.
    fn trail(&self) -> Vec<Link> {
        let (mut trail, steps) = (self.subject.trail.clone(), self.steps());
        for (depth, container) in self.containers.iter().enumerate() {
            let label = if depth == 0 { self.subject.document.name() } else { &container.label };
            trail.push(Link::new(self.address(Query(steps.0[..depth].into())), label));
        }
        trail
    }

    /// It differs if a page that is open may no longer be of the same text. It says nothing of the passwords.
    fn edition(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (&self.key.version, self.contents.status, self.contents.body.parts.len()).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }
}
