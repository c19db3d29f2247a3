//! The structure tree (14.7, 14.8), climbed from the content that has text and never walked from its root.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sieva_core::{Cell, Locale};
use sieva_layout::{Tag, TagKind, TaggedCell};

use super::tree;
use crate::syntax::{Dict, Object, text};

const MAX_DEPTH: usize = 64;
const MAX_KEPT: usize = 50_000;
/// How many role names may map to each other in a row.
const MAX_ALIASES: usize = 8;
/// No cell spans more rows or columns.
const MAX_SPAN: u32 = 1000;

/// An element, with all that it inherits.
#[derive(Clone, Default)]
struct Element {
    tag: Tag,
    list_depth: u8,
    /// Whether it is inside a paragraph or the like, so that its children are only runs of text.
    is_in_block: bool,
    /// Its children, each with its position, in order of their numbers. And how many bits of the rank are taken.
    children: Option<Rc<[(u32, u32)]>>,
    rank_bits: u32,
    /// The cells of the outermost table around it, by their numbers.
    cells: Option<Rc<FxHashMap<u32, TaggedCell>>>,
    replacement: Option<Rc<str>>,
    /// The number of the figure that it is in.
    figure: u32,
}

struct Root<'a> {
    id: u32,
    dict: Dict<'a>,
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
        Self { id: root.id(), role_map: root.get("RoleMap").dict(), dict: root, parents }
    }

    /// The standard type of an element (14.8.4), or its own if none is mapped to it.
    fn kind_of(&self, element: &Dict<'a>) -> Object<'a> {
        let mut kind = element.get("S");
        for _ in 0..MAX_ALIASES {
            let mapped = self.role_map.get(kind.name());
            if mapped.is_null() || mapped.name() == kind.name() {
                break;
            }
            // LibreOffice maps the style Title, which is a heading, to a plain paragraph.
            if kind.is("Title") {
                break;
            }
            kind = mapped;
        }
        kind
    }

    /// Gives each cell of a table its place in the grid, which the spans of those before it decide.
    fn cells_of(&self, table: &Dict<'a>) -> FxHashMap<u32, TaggedCell> {
        let mut rows = Vec::new();
        for child in table.get("K").items().map(|child| child.dict()) {
            match &*self.kind_of(&child).name() {
                b"TR" => rows.push((child, false)),
                group => rows.extend(
                    child
                        .get("K")
                        .items()
                        .map(|row| (row.dict(), group == b"THead"))
                        .filter(|(row, _)| self.kind_of(row).is("TR")),
                ),
            }
        }
        // For each column, the first row that no cell above covers.
        let (mut cells, mut free_from) = (FxHashMap::default(), Vec::<u32>::new());
        for (row, (element, is_in_head)) in (0..).zip(rows) {
            let mut column = 0;
            for cell in element.get("K").items().map(|cell| cell.dict()) {
                let kind = self.kind_of(&cell);
                if !(kind.is("TD") || kind.is("TH")) || column >= MAX_SPAN {
                    continue;
                }
                while free_from.get(column as usize).is_some_and(|&free| free > row) {
                    column += 1;
                }
                let attributes = cell.get("A");
                let span = |key: &str| {
                    attributes.items().find_map(|attribute| attribute.get(key).to()).unwrap_or(1u32).clamp(1, MAX_SPAN)
                };
                let last = Cell { row: row + span("RowSpan") - 1, column: column + span("ColSpan") - 1 };
                free_from.resize(free_from.len().max(last.column as usize + 1), 0);
                free_from[column as usize..=last.column as usize].fill(last.row + 1);
                cells.insert(
                    cell.id(),
                    TaggedCell {
                        table: table.id(),
                        first: Cell { row, column },
                        last,
                        is_header: is_in_head || kind.is("TH"),
                    },
                );
                column = last.column + 1;
            }
        }
        cells
    }
}

impl<'a> Structure<'a> {
    /// How many elements have given the text that replaces them.
    pub fn replacements_given(&self) -> usize {
        self.replaced.len()
    }

    pub fn new(catalog: &Dict<'a>, locale: Locale) -> Self {
        Self {
            catalog: catalog.clone(),
            root: OnceCell::new(),
            outside: Element { tag: Tag { locale, ..Tag::default() }, ..Element::default() },
            stream: (None, Vec::new()),
            elements: FxHashMap::default(),
            replaced: FxHashSet::default(),
            last_language: (Vec::new(), Locale::UNKNOWN),
        }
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
        let Some(id) = content.map(|content| self.element_of(content)) else { return (self.outside.tag, None) };
        let Element { tag, replacement, .. } = self.element(id, 0);
        // An element may have several sequences, and its text stands for them all.
        (tag, replacement.map(|text| if self.replaced.insert(id) { text.to_string() } else { String::new() }))
    }

    /// The alternative text of the figure that a sequence is in.
    pub fn description(&mut self, content: (i64, usize)) -> Option<String> {
        let id = self.element_of(content);
        let figure = self.element(id, 0).figure;
        self.catalog.file().object(figure).get("Alt").text().filter(|_| figure != 0)
    }

    fn element_of(&mut self, (key, number): (i64, usize)) -> u32 {
        if self.stream.0 != Some(key) {
            let list = match self.root().parents.get(&key) {
                Some(Parents::Indirect(id)) => self.catalog.file().object(*id),
                Some(Parents::Direct(list)) => (**list).clone(),
                None => self.catalog.file().null(),
            };
            self.stream = (Some(key), list.items().ids().collect());
        }
        self.stream.1.get(number).copied().unwrap_or(0)
    }

    fn element(&mut self, id: u32, depth: usize) -> Element {
        if id == 0 || depth > MAX_DEPTH {
            return self.outside.clone();
        } else if let Some(known) = self.elements.get(&id) {
            return known.clone();
        }
        let element = if id == self.root().id {
            Element { children: Some(children_of(&self.root().dict)), ..self.outside.clone() }
        } else {
            self.read_element(id, depth)
        };
        if self.elements.len() >= MAX_KEPT {
            // Those with many children are few, and dear to read again.
            self.elements
                .retain(|_, kept| kept.children.as_ref().is_some_and(|children| children.len() > MAX_KEPT / 100));
        }
        self.elements.insert(id, element.clone());
        element
    }

    fn read_element(&mut self, id: u32, depth: usize) -> Element {
        let dict = self.catalog.file().object(id).dict();
        let mut element = self.element(dict.reference("P").unwrap_or(0), depth + 1);
        element.take_rank(id);
        if let Some(language) = dict.get("Lang").string() {
            element.tag.locale = self.locale(&language);
        }
        element.replacement = dict.get("ActualText").text().filter(|text| !text.trim().is_empty()).map(Rc::from);
        let kind = self.root().kind_of(&dict);
        if kind.is("Table") && element.cells.is_none() {
            element.cells = Some(self.root().cells_of(&dict).into());
        }
        element.specialise(&kind.name(), id);
        if !element.is_in_block && element.cells.is_none() {
            element.children = Some(children_of(&dict));
        }
        element
    }
}

fn children_of(element: &Dict<'_>) -> Rc<[(u32, u32)]> {
    let mut children: Vec<_> = element.get("K").items().ids().zip(0..).collect();
    children.sort_unstable();
    children.into()
}

impl Element {
    /// Adds the position of the child `id` to the rank of a copy of its parent, in as few bits as that takes.
    fn take_rank(&mut self, id: u32) {
        let Some(children) = self.children.take() else { return };
        let position = children.binary_search_by_key(&id, |child| child.0).map_or(0, |index| children[index].1);
        self.rank_bits += usize::BITS - children.len().saturating_sub(1).leading_zeros();
        if position > 0
            && let Some(shift) = u128::BITS.checked_sub(self.rank_bits)
        {
            self.tag.rank |= u128::from(position) << shift;
        }
    }

    /// Turns a copy of the parent into the element `id`, whose standard type is `kind`.
    fn specialise(&mut self, kind: &[u8], id: u32) {
        let tag = &mut self.tag;
        let block = match kind {
            b"H" | b"Title" => Some(TagKind::Heading(1)),
            [b'H', level @ b'1'..=b'9'] => Some(TagKind::Heading(level - b'0')),
            b"Note" | b"FENote" => Some(TagKind::Note),
            b"Caption" => Some(TagKind::Caption),
            b"TOCI" => Some(TagKind::Contents),
            b"Code" if !self.is_in_block => Some(TagKind::Code),
            b"P" if !self.is_in_block || tag.kind == TagKind::Paragraph => Some(tag.kind),
            _ => None,
        };
        if let Some(block) = block {
            tag.kind = block;
            tag.block = id;
            self.is_in_block = true;
            return;
        }
        match kind {
            b"L" => self.list_depth = self.list_depth.saturating_add(1),
            b"LI" => {
                tag.list = Some((self.list_depth.max(1), id));
                tag.block = id;
            }
            b"Lbl" => tag.is_label = tag.list.is_some() && !self.is_in_block,
            b"BlockQuote" => {
                tag.kind = TagKind::Quotation;
                tag.block = id;
            }
            b"TD" | b"TH" if tag.cell.is_none() => {
                tag.cell = self.cells.as_ref().and_then(|cells| cells.get(&id)).copied();
                tag.block = id;
            }
            b"Figure" => self.figure = id,
            b"Div" | b"Sect" if !self.is_in_block && tag.list.is_none() => tag.block = id,
            _ => {}
        }
    }
}
