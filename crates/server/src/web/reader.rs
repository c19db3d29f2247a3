//! Reads a file for its page: the tree of its documents, and one part of the text of one of them.

use std::fmt::Write;

use sieva::{Chunk, Event, Locale, Record, Section, Status, Visibility};

use crate::markup::{Blocks, escape};
use crate::problem::Problem;
use crate::query::Query;

/// The parameters that say what to show.
pub(super) const PARAMETERS: [&str; 7] = ["doc", "in", "at", "mark", "part", "view", "only"];

/// A part ends with the chunk that brings it to this weight: its text, and a fixed amount for each chunk.
const PART: usize = 100_000;
const CHUNK_WEIGHT: usize = 100;
const LARGEST_TREE: usize = 2000;

pub(super) struct Node {
    pub name: String,
    pub depth: usize,
    pub status: Status,
}

pub(super) struct Reader<'a> {
    query: &'a Query,
    wanted_number: Option<usize>,
    wanted_part: Option<usize>,
    pub tree: Vec<Node>,
    pub documents: usize,
    /// The numbers of the open documents.
    open: Vec<usize>,
    /// The number and the record, without its text, of the document that is shown.
    pub shown: Option<(usize, Record)>,
    current: Part,
    /// The part to show, once it is known.
    pub chosen: Option<Part>,
    pub parts: usize,
    /// The last known language, whose changes are marked.
    locale: Locale,
}

#[derive(Default)]
pub(super) struct Part {
    pub number: usize,
    pub html: String,
    has_match: bool,
    weight: usize,
    blocks: Blocks,
    section: Section,
}

impl<'a> Reader<'a> {
    pub(super) fn new(query: &'a Query) -> Result<Self, Problem> {
        let first_unless = |other| query.get(other).is_none().then_some(0);
        Ok(Self {
            query,
            wanted_number: query.number("doc")?.or(first_unless("in")),
            wanted_part: query.number("part")?.or(first_unless("mark")),
            tree: Vec::new(),
            documents: 0,
            open: Vec::new(),
            shown: None,
            current: Part::default(),
            chosen: None,
            parts: 0,
            locale: Locale::UNKNOWN,
        })
    }

    /// Whether the wanted part is whole and known not to be the last.
    pub(super) fn is_past_its_part(&self) -> bool {
        self.wanted_part.is_some_and(|wanted| self.parts > wanted + 1)
    }

    pub(super) fn take_in(&mut self, event: Event<'_>) {
        if let Event::Start { inner } = &event {
            let is_wanted = self
                .wanted_number
                .map_or_else(|| self.query.all("in").eq(inner.iter()), |number| number == self.documents);
            if is_wanted && self.shown.is_none() {
                self.shown = Some((self.documents, Record::new("", inner)));
            }
            if self.documents < LARGEST_TREE {
                self.tree.push(Node {
                    name: inner.last().cloned().unwrap_or_default(),
                    depth: inner.len(),
                    status: Status::Ok,
                });
            }
            self.open.push(self.documents);
            self.documents += 1;
        }
        let is_shown = self.shown.as_ref().map(|(number, _)| number) == self.open.last();
        if let Event::End(status) = event {
            self.open
                .pop()
                .and_then(|number| self.tree.get_mut(number))
                .into_iter()
                .for_each(|node| node.status = status);
        }
        if !is_shown {
            return;
        }
        match &event {
            Event::Chunk(chunk) if self.query.get("view") == Some("chunks") || chunk.text().is_some() => {
                self.chunk(chunk)
            }
            Event::End(_) => self.end_part(),
            _ => {}
        }
        if let Some((_, record)) = self.shown.as_mut().filter(|_| !event.is_text()) {
            record.take_in(event);
        }
    }

    fn chunk(&mut self, chunk: &Chunk<'_>) {
        if self.current.weight >= PART {
            self.end_part();
        }
        self.parts = self.current.number + 1;
        self.current.weight += CHUNK_WEIGHT + chunk.text().map_or(0, str::len);
        let changes_language =
            chunk.locale.is_known() && std::mem::replace(&mut self.locale, chunk.locale) != chunk.locale;
        let may_be_chosen = self.wanted_part.map_or_else(
            || !self.chosen.as_ref().is_some_and(|part| part.has_match),
            |wanted| wanted == self.current.number,
        );
        if !may_be_chosen {
        } else if self.query.get("view") == Some("chunks") {
            write_row(chunk, &mut self.current.html);
        } else {
            let is_in_place = self.query.get("at").is_none_or(|place| place == chunk.location.section.to_string());
            let marks: Vec<&str> =
                self.query.all("mark").filter(|mark| is_in_place && !mark.is_empty()).take(16).collect();
            self.current.write_text(chunk, changes_language, &marks);
        }
    }

    /// Keeps the part if it is the wanted one. When looking for a match, the first part stands in until one is found.
    fn end_part(&mut self) {
        let next = Part { number: self.current.number + 1, ..Part::default() };
        let mut ended = std::mem::replace(&mut self.current, next);
        ended.blocks.close(&mut ended.html);
        if self.wanted_part.map_or(ended.has_match || ended.number == 0, |wanted| wanted == ended.number) {
            self.chosen = Some(ended);
        }
    }
}

impl Part {
    fn write_text(&mut self, chunk: &Chunk<'_>, mut changes_language: bool, marks: &[&str]) {
        let Self { html, blocks, section, has_match, .. } = self;
        if *section != chunk.location.section {
            blocks.close(html);
            section.clone_from(&chunk.location.section);
            html.push_str("<div class=\"section\" role=\"separator\">");
            escape(&if *section == Section::None { "elsewhere".into() } else { section.to_string() }, html);
            html.push_str("</div>");
        }
        blocks.chunk(chunk, html, |words, html| {
            let is_plain = chunk.visibility == Visibility::Shown && !chunk.locale.is_known();
            if !is_plain {
                _ = write!(html, "<span class=\"{}\" lang=\"", chunk.visibility.name());
                escape(chunk.locale.tag().unwrap_or_default(), html);
                html.push_str(if std::mem::take(&mut changes_language) { "\" data-change>" } else { "\">" });
            }
            write_marked(words, marks, has_match, html);
            html.push_str(if is_plain { "" } else { "</span>" });
        });
    }
}

/// Writes `words` with each of `marks` highlighted. The first highlight of a part is the one to scroll to.
fn write_marked(words: &str, marks: &[&str], has_match: &mut bool, html: &mut String) {
    let mut found: Vec<_> = marks.iter().flat_map(|mark| words.match_indices(mark)).collect();
    found.sort_unstable();
    let mut written = 0;
    for (start, mark) in found {
        if start >= written {
            escape(&words[written..start], html);
            html.push_str(if std::mem::replace(has_match, true) { "<mark>" } else { "<mark id=\"match\">" });
            escape(mark, html);
            html.push_str("</mark>");
            written = start + mark.len();
        }
    }
    escape(&words[written..], html);
}

fn write_row(chunk: &Chunk<'_>, html: &mut String) {
    let facts = [
        chunk.attribute().to_string(),
        format!("{:?} break", chunk.break_before).to_lowercase(),
        format!("{} ({})", chunk.locale.tag().unwrap_or("no language"), chunk.locale.lcid()),
        chunk.role.name().into(),
        chunk.visibility.name().into(),
        chunk.location.to_string(),
    ];
    _ = write!(html, "<div class=\"chunk\"><div><b>{}</b> ", chunk.id);
    escape(facts.join(" · ").trim_end_matches([' ', '·']), html);
    html.push_str("</div><pre>");
    escape(
        &chunk
            .property()
            .map_or_else(|| chunk.text().unwrap_or_default().into(), |property| property.value.to_string()),
        html,
    );
    html.push_str("</pre></div>");
}
