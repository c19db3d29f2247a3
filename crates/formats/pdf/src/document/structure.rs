//! The structure tree (14.7, 14.8), climbed from the content that has text and never walked from its root.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sieva_core::{Locale, Role};

use super::tree;
use crate::layout::{TableCell, Tag};
use crate::syntax::{Dict, Object, text};

const MAX_DEPTH: usize = 64;
const MAX_KEPT: usize = 50_000;

/// An element, with all that it inherits.
#[derive(Clone, Default)]
struct Element {
    tag: Tag,
    list_depth: u8,
    /// The outermost table around it, the row of that, and the row's cells.
    table: u32,
    row: Option<(u32, Rc<[u32]>)>,
    replacement: Option<Rc<str>>,
}

struct Root<'a> {
    id: u32,
    role_map: Dict<'a>,
    /// The list of elements for each content stream, by its key.
    parents: FxHashMap<i64, Parents<'a>>,
}

enum Parents<'a> {
    Indirect(u32),
    Direct(Box<Object<'a>>),
}

pub struct Structure<'a> {
    catalog: Dict<'a>,
    root: OnceCell<Root<'a>>,
    outside: Element,
    /// The key of the last content stream, and the element of each of its sequences.
    stream: (Option<i64>, Vec<u32>),
    elements: FxHashMap<u32, Element>,
    replaced: FxHashSet<u32>,
    last_language: (Vec<u8>, Locale),
}

impl<'a> Root<'a> {
    fn read(catalog: &Dict<'a>) -> Self {
        let (root, mut parents) = (catalog.get("StructTreeRoot").dict(), FxHashMap::default());
        for leaf in tree::leaves(root.get("ParentTree"), "Nums") {
            let mut items = leaf.items();
            while let Some(key) = items.next().and_then(|key| key.int()) {
                let value = match items.next_reference() {
                    Some(id) => Some(Parents::Indirect(id)),
                    None => items.next().map(|list| Parents::Direct(list.into())),
                };
                parents.extend(value.map(|value| (key, value)));
            }
        }
        Self { id: root.id(), role_map: root.get("RoleMap").dict(), parents }
    }
}

impl<'a> Structure<'a> {
    pub fn new(catalog: &Dict<'a>, locale: Locale) -> Self {
        let outside = Element { tag: Tag { locale, ..Tag::default() }, ..Element::default() };
        let (root, stream, elements, replaced, last_language) = Default::default();
        Self { catalog: catalog.clone(), root, outside, stream, elements, replaced, last_language }
    }

    fn root(&self) -> &Root<'a> {
        self.root.get_or_init(|| Root::read(&self.catalog))
    }

    /// The locale of a `/Lang` string, which is nearly always the same as the last.
    pub fn locale(&mut self, language: &[u8]) -> Locale {
        if self.last_language.0 != language {
            self.last_language = (language.to_vec(), Locale::from_tag(&text::decode(language)));
        }
        self.last_language.1
    }

    /// The tag of a content stream's numbered sequence, and the text that replaces its glyphs, if any does.
    pub fn describe(&mut self, content: Option<(i64, usize)>) -> (Tag, Option<String>) {
        let Some((key, number)) = content else { return (self.outside.tag, None) };
        if self.stream.0 != Some(key) {
            let list = match self.root().parents.get(&key) {
                Some(Parents::Indirect(id)) => self.catalog.file().object(*id),
                Some(Parents::Direct(list)) => (**list).clone(),
                None => self.catalog.file().null(),
            };
            self.stream = (Some(key), list.items().ids().collect());
        }
        let id = self.stream.1.get(number).copied().unwrap_or(0);
        let Element { tag, replacement, .. } = self.element(id, 0);
        // An element may have several sequences, and its text stands for them all.
        (tag, replacement.map(|text| if self.replaced.insert(id) { text.to_string() } else { String::new() }))
    }

    fn element(&mut self, id: u32, depth: usize) -> Element {
        if id == 0 || id == self.root().id || depth > MAX_DEPTH {
            return self.outside.clone();
        } else if let Some(known) = self.elements.get(&id) {
            return known.clone();
        }
        let dict = self.catalog.file().object(id).dict();
        let mut element = self.element(dict.reference("P").unwrap_or(0), depth + 1);
        if let Some(language) = dict.get("Lang").string() {
            element.tag.locale = self.locale(&language);
        }
        element.replacement = dict.get("ActualText").text().filter(|text| !text.trim().is_empty()).map(Rc::from);
        let mut kind = dict.get("S");
        for _ in 0..8 {
            if element.specialise(&kind.name(), &dict) {
                break;
            }
            kind = self.root().role_map.get(kind.name());
        }
        if self.elements.len() >= MAX_KEPT {
            self.elements.clear();
        }
        self.elements.insert(id, element.clone());
        element
    }
}

impl Element {
    /// Turns a copy of the parent into the element `dict`. Says whether `kind` needs no further mapping.
    fn specialise(&mut self, kind: &[u8], dict: &Dict<'_>) -> bool {
        let (id, tag) = (dict.id(), &mut self.tag);
        match kind {
            b"H" | b"Title" => (tag.role, tag.block) = (Role::Heading(1), id),
            [b'H', level @ b'1'..=b'9'] => (tag.role, tag.block) = (Role::Heading(level - b'0'), id),
            b"L" => self.list_depth = self.list_depth.saturating_add(1),
            b"LI" => (tag.role, tag.block) = (Role::ListItem(self.list_depth.max(1)), id),
            b"Note" | b"FENote" => (tag.role, tag.block) = (Role::Note, id),
            // An item's label and its paragraph belong together.
            b"P" | b"Caption" | b"TOCI" if tag.role == Role::Body => tag.block = id,
            b"Table" if tag.cell.is_none() => self.table = id,
            b"TR" if tag.cell.is_none() => self.row = Some((id, dict.get("K").items().ids().collect())),
            b"TD" | b"TH" if tag.cell.is_none() => {
                tag.cell = self.row.as_ref().map(|(row, cells)| {
                    let column = cells.iter().position(|&cell| cell == id).unwrap_or(0) as u32;
                    TableCell { table: self.table, row: *row, column }
                });
            }
            b"" | b"P" | b"Span" | b"Lbl" | b"LBody" | b"Link" => {}
            _ => return false,
        }
        true
    }
}
