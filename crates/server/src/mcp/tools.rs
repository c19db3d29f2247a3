//! The tools that a client of the protocol can call. Each answer is of bounded size, and says how to get the rest.

use std::fmt::Write;
use std::io;
use std::path::Path;

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use sieva::grep::{Line, Patterns};
use sieva::passages::{Passage, Sizes};
use sieva::render::json::{self, PropertiesOf};
use sieva::{Engine, Event, Record, Request, Section, Status};
use sieva_index::{Listing, Query, Store};

use crate::web::{Folder, Place};

const PART_SIZE: usize = 20_000;
const MOST_ENTRIES: usize = 500;
const MOST_LINES: usize = 100;
const HITS: usize = 20;
/// The bytes of a line that are shown on each side of its first match.
const AROUND_MATCH: usize = 150;

pub(super) type Answer = io::Result<String>;

pub(super) struct Library {
    pub engine: Engine,
    pub folder: Folder,
    pub index: Option<Store>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    /// The folder. The default is the top one.
    #[serde(default)]
    path: String,
    /// How many entries to pass over.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Read {
    /// The file.
    path: String,
    /// Which part of about 20,000 characters, from 1.
    part: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Properties {
    /// The file.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grep {
    /// A regular expression, as ripgrep takes it.
    pattern: String,
    /// A file or a folder. The default is the top folder.
    #[serde(default)]
    path: String,
    /// Whether to match in any letter case.
    #[serde(default)]
    ignore_case: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// Words, "phrases", prefixes*, AND, OR, NOT, and filters such as author:ada type:pdf date:2024.
    query: String,
    /// How many hits to pass over.
    #[serde(default)]
    offset: usize,
}

impl Library {
    /// An absolute path counts if it is in the folder. The system refuses whatever else leads out.
    fn place(&self, path: &str) -> Place {
        Place::from_path(Path::new(path).strip_prefix(&self.folder.path).unwrap_or(Path::new(path)))
    }

    pub(super) fn list(&self, List { path, offset }: List) -> Answer {
        let (entries, mut text) = (self.folder.list(&self.place(&path))?, String::new());
        for entry in entries.iter().skip(offset).take(MOST_ENTRIES) {
            _ = writeln!(text, "{}{}", entry.name.display(), if entry.is_folder { "/" } else { "" });
        }
        if entries.len().saturating_sub(offset) > MOST_ENTRIES {
            _ = write!(text, "[There are {} entries. For more, give offset {}.]", entries.len(), offset + MOST_ENTRIES);
        }
        Ok(text)
    }

    pub(super) fn read(&self, Read { path, part }: Read) -> Answer {
        let (wanted, document) = (part.unwrap_or(1).max(1), self.folder.whole_document(&self.place(&path)).0);
        let mut passages = self.engine.passages(document, &Sizes::new(PART_SIZE / 2, 0)?)?;
        let (mut text, mut part, mut size) = (String::new(), 1, 0);
        for passage in &mut passages {
            let passage = match passage {
                Err(error) if !text.is_empty() => return Ok(format!("{text}[The rest was not read: {error}]")),
                passage => passage?,
            };
            let block = format!("{}{}\n\n", place_of(&passage), passage.text);
            size += block.chars().count();
            if size > PART_SIZE {
                (part, size) = (part + 1, block.chars().count());
            }
            if part > wanted {
                return Ok(format!("{text}[For more, give part {part}.]"));
            } else if part == wanted {
                text += &block;
            }
        }
        if part < wanted {
            return Err(io::Error::other(format!("the last part is {part}")));
        }
        match passages.loss() {
            Some(warning) => Ok(format!("{text}[Not all of the document was read: {}]", warning.message)),
            None => Ok(text),
        }
    }

    pub(super) fn properties(&self, Properties { path }: Properties) -> Answer {
        let mut events = self.engine.events(self.folder.document(&self.place(&path)), Request::properties())?;
        let mut record = Record { path, ..Record::without_text(&mut events) };
        if let Some(error) = record.error().filter(|_| record.status != Status::Unsupported) {
            return Err(error.into());
        }
        record.properties.0.retain(|property| property.value.to_string().len() <= PART_SIZE / 10);
        let mut text = Vec::new();
        json::write(&PropertiesOf(&record), &mut text)?;
        String::from_utf8(text).map_err(io::Error::other)
    }

    pub(super) fn grep(&self, Grep { pattern, path, ignore_case }: Grep) -> Answer {
        let grep = sieva::grep::Grep::new(&Patterns { patterns: vec![pattern], ignore_case, ..Patterns::default() })?;
        let (start, mut lines, mut incomplete) = (self.place(&path), Vec::new(), 0);
        let mut waiting = vec![(self.folder.is_folder(&start)?, start)];
        while let Some((is_folder, place)) = waiting.pop().filter(|_| lines.len() <= MOST_LINES) {
            if !is_folder {
                incomplete += usize::from(self.grep_file(&grep, &place, &mut lines)? != Status::Ok);
                continue;
            }
            let entries = self.folder.list(&place).inspect_err(|_| incomplete += 1).unwrap_or_default();
            // A link to a folder may lead in a circle, and what it leads to is searched anyway.
            let entries = entries.into_iter().rev().filter(|entry| !(entry.is_folder && entry.is_link));
            waiting.extend(entries.map(|entry| (entry.is_folder, place.join(&entry.name))));
        }
        if lines.len() > MOST_LINES {
            lines.truncate(MOST_LINES);
            lines.push("[There are more. Narrow the pattern or the path.]".into());
        } else if lines.is_empty() {
            lines.push("[No line matches.]".into());
        }
        if incomplete > 0 {
            lines.push(format!("[Files that could not be read in full: {incomplete}.]"));
        }
        Ok(lines.join("\n"))
    }

    fn grep_file(&self, grep: &sieva::grep::Grep, place: &Place, lines: &mut Vec<String>) -> io::Result<Status> {
        let request = Request { exclude_hidden: true, ..sieva::grep::Grep::request() };
        let (mut events, mut search) =
            (self.engine.events(self.folder.whole_document(place).0, request)?, grep.search());
        let (path, mut status) = (place.relative().display().to_string(), Status::Ok);
        while let Some(event) = events.next_event().filter(|_| lines.len() <= MOST_LINES) {
            if let Event::End(ended) = event {
                status = ended;
            }
            search.take(&event, &mut |line: Line| {
                let at = line.matches.first().map_or(0, |first| first.start);
                let start = line.text.floor_char_boundary(at.saturating_sub(AROUND_MATCH));
                let end = line.text.floor_char_boundary(at + 2 * AROUND_MATCH);
                lines.push(format!("{}: {}", line.place_in(&path), &line.text[start..end]));
                Ok(())
            })?;
        }
        Ok(status)
    }

    pub(super) fn search(&self, Search { query, offset }: Search) -> Answer {
        let index = self.index.as_ref().ok_or_else(|| io::Error::other("the server has no index"))?;
        let query = Query::parse(&query).map_err(io::Error::other)?.within(&self.folder.path);
        let results = index.list(&query, &Listing { offset, limit: HITS, ..Listing::default() })?;
        let mut text = format!("Hits in all: {}\n", results.total);
        for hit in results.hits {
            let path = hit.path.strip_prefix(&self.folder.path).unwrap_or(&hit.path);
            let place = Some(format!(", {}", hit.location)).filter(|place| place.len() > 2).unwrap_or_default();
            _ = writeln!(text, "{}{place}: {}", path.display(), hit.snippet);
        }
        Ok(text)
    }
}

/// `[in budget.xlsx, page 3 to page 4]`, as a line.
fn place_of(passage: &Passage) -> String {
    let mut sections =
        passage.locations.iter().map(|place| &place.section).filter(|section| **section != Section::None);
    let mut parts = Vec::from_iter((!passage.inner.is_empty()).then(|| format!("in {}", passage.inner.join(" > "))));
    match (sections.next(), sections.next_back()) {
        (Some(first), Some(last)) if first != last => parts.push(format!("{first} to {last}")),
        (first, _) => parts.extend(first.map(Section::to_string)),
    }
    if parts.is_empty() { String::new() } else { format!("[{}]\n", parts.join(", ")) }
}
