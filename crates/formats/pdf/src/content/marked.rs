//! Marked content (14.6): ties to the structure tree, layers, languages and replacement text.

use sieva_core::Locale;
use sieva_layout::{Style, TagKind};

use super::Interpreter;
use super::resources::Category;
use super::scanner::Operation;
use crate::syntax::{Dict, Object};

/// Sequences nested deeper than this are counted and not kept.
const MAX_DEPTH: usize = 1024;

/// What the open sequences say, each inheriting from the one around it.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// The stream's key in the parent tree, and the sequence's number in the stream.
    content: Option<(i64, usize)>,
    kind: Option<TagKind>,
    locale: Locale,
    is_switched_off: bool,
}

#[derive(Default)]
pub struct Marked<'a> {
    open: Vec<Mark>,
    unkept: usize,
    stream: Stream<'a>,
    /// Whether the page has the tag that the open sequences call for.
    is_applied: bool,
    /// The depth of the sequence whose glyphs are replaced, and the text until it has been given.
    replacement: Option<(usize, Option<String>)>,
}

/// What belongs to the content stream being run.
#[derive(Default)]
pub struct Stream<'a> {
    parents: Option<Object<'a>>,
    /// The sequences below this were opened by an enclosing stream.
    floor: usize,
}

impl<'a> Marked<'a> {
    /// Starts the content of a page or form, and returns what [`leave_stream`](Self::leave_stream) needs.
    pub fn enter_stream(&mut self, owner: &Dict<'a>) -> Stream<'a> {
        let parents = Some(owner.get("StructParents")).filter(|key| !key.is_null());
        std::mem::replace(&mut self.stream, Stream { parents, floor: self.open.len() })
    }

    pub fn leave_stream(&mut self, outer: Stream<'a>) {
        self.close_to(self.stream.floor);
        self.stream = outer;
    }

    fn close_to(&mut self, depth: usize) {
        self.open.truncate(depth);
        self.replacement.take_if(|(owner, _)| *owner > depth);
        self.is_applied = false;
    }

    pub fn is_switched_off(&self) -> bool {
        self.open.last().is_some_and(|mark| mark.is_switched_off)
    }

    /// The key of the stream and the number of the innermost sequence that the structure knows.
    pub fn content(&self) -> Option<(i64, usize)> {
        self.open.last()?.content
    }

    pub fn is_replacing(&self) -> bool {
        self.replacement.is_some()
    }

    pub fn take_replacement(&mut self) -> Option<String> {
        self.replacement.as_mut()?.1.take()
    }
}

impl Interpreter<'_> {
    pub(super) fn begin_marked(&mut self, operation: &Operation<'_>) {
        if self.marked.open.len() >= MAX_DEPTH {
            return self.marked.unkept += 1;
        }
        let mut mark = self.marked.open.last().copied().unwrap_or_default();
        let written = self.file.parse(operation.properties());
        let properties =
            if written.is_dict() { written } else { self.resources.get(Category::Properties, &written.name()) };
        let name = operation.name();
        if *name == *b"OC" {
            mark.is_switched_off |= self.layers.is_off(&properties);
        } else {
            let properties = properties.dict();
            if *name == *b"Artifact" {
                mark.content = None;
                mark.kind = match &*properties.get("Subtype").name() {
                    b"Header" => Some(TagKind::Header),
                    b"Footer" => Some(TagKind::Footer),
                    _ => None,
                };
            }
            let key = self.marked.stream.parents.as_ref().and_then(Object::int);
            mark.content = key.zip(properties.get("MCID").to()).or(mark.content);
            if let Some(language) = properties.get("Lang").string() {
                mark.locale = self.structure.locale(&language);
            }
            if !self.marked.is_replacing()
                && let Some(text) = properties.get("ActualText").text()
            {
                self.marked.replacement = Some((self.marked.open.len() + 1, Some(text)));
            }
        }
        self.marked.open.push(mark);
        self.marked.is_applied = false;
    }

    pub(super) fn end_marked(&mut self) {
        let depth = self.marked.open.len();
        if self.marked.unkept > 0 {
            self.marked.unkept -= 1;
        } else if depth > self.marked.stream.floor {
            // Replacement text may stand for a picture or for paths, and then no glyph has given it a place.
            if matches!(&self.marked.replacement, Some((owner, Some(_))) if *owner == depth) {
                let (position, _) = self.begin_run(false, 1.0, Style::default(), || 1);
                self.replace_glyph(position, 0.0);
                self.shown += 1;
            }
            self.marked.close_to(depth - 1);
        }
    }

    /// Gives the page the current tag. The structure tree is read only here, so only for content that has text.
    #[inline]
    pub(super) fn apply_marks(&mut self) {
        if std::mem::replace(&mut self.marked.is_applied, true) {
            return;
        }
        let mark = self.marked.open.last().copied().unwrap_or_default();
        let (mut tag, replacement) = self.structure.describe(mark.content);
        tag.kind = mark.kind.unwrap_or(tag.kind);
        tag.locale = mark.locale.or(tag.locale);
        if replacement.is_some() && !self.marked.is_replacing() {
            self.marked.replacement = Some((self.marked.open.len(), replacement));
        }
        self.page.set_tag(tag);
    }
}
