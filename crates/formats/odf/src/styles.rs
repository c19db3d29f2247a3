//! What styles say about language, visibility, lists and master pages: OpenDocument 1.3 part 3, 16.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sieva_core::{Error, Locale, Result};
use sieva_xml::{Element, Reader};

use crate::lists::ListStyle;
use crate::names::{STYLE, TEXT};

const MAX_ANCESTORS: usize = 32;
const MAX_BYTES: usize = 48 << 20;

/// The families of styles that we look up. Each has names of its own.
#[derive(Clone, Copy)]
pub(crate) enum Family {
    Paragraph,
    Text,
    Table,
    Cell,
    Page,
}

/// What a style says, or with its ancestors. What it leaves open is unknown or `None`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Style {
    /// For Western, Asian and complex scripts.
    pub(crate) locales: [Option<Locale>; 3],
    pub(crate) hidden: Option<bool>,
    pub(crate) has_number_format: bool,
    /// Whether it keeps a heading out of the outline numbering.
    pub(crate) has_own_list: bool,
}

impl Style {
    fn or(self, parent: Self) -> Self {
        Self {
            locales: [0, 1, 2].map(|script| self.locales[script].or(parent.locales[script])),
            hidden: self.hidden.or(parent.hidden),
            has_number_format: self.has_number_format || parent.has_number_format,
            has_own_list: self.has_own_list || parent.has_own_list,
        }
    }
}

#[derive(Default)]
struct Declared {
    style: Option<Box<Style>>,
    parent: Box<[u8]>,
    list: Box<[u8]>,
}

#[derive(Default)]
pub(crate) struct Styles {
    families: [HashMap<Box<[u8]>, Declared>; 5],
    /// Whether any style of a family says anything. Where none does, nothing need be looked up.
    matters: [bool; 5],
    pub(crate) default: Style,
    lists: HashMap<Box<[u8]>, Rc<ListStyle>>,
    pub(crate) outline: Rc<ListStyle>,
    pub(crate) used_masters: HashSet<Vec<u8>>,
    /// The language and country last parsed, since most styles repeat them.
    last_locales: [(String, Locale); 3],
    bytes: usize,
}

impl Styles {
    /// Reads the `office:styles` or `office:automatic-styles` that has just started.
    pub(crate) fn read(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let depth = xml.depth();
        while let Some(element) = xml.child(depth)? {
            match (element.ns, element.name) {
                (STYLE, b"style" | b"default-style") => self.read_style(xml)?,
                (TEXT, b"list-style") => {
                    let (name, list) = (element.raw(b"name").unwrap_or_default().into(), ListStyle::read(xml)?);
                    self.bytes += list.size();
                    self.lists.insert(name, list.into());
                }
                (TEXT, b"outline-style") => self.outline = ListStyle::read(xml)?.into(),
                _ => {}
            }
            if self.bytes > MAX_BYTES {
                return Err(Error::unsupported("there are too many styles to hold"));
            }
        }
        Ok(())
    }

    fn read_style(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let (mut declared, mut style, mut name, mut family) = (Declared::default(), Style::default(), None, &b""[..]);
        for attribute in xml.element().attributes() {
            match attribute.name {
                b"name" => name = Some(attribute.raw),
                b"family" => family = attribute.raw,
                b"parent-style-name" => declared.parent = attribute.raw.into(),
                b"list-style-name" => {
                    (declared.list, style.has_own_list) = (attribute.raw.into(), attribute.raw != b"Outline")
                }
                b"data-style-name" => style.has_number_format = attribute.raw != b"N0",
                b"master-page-name" if !self.used_masters.contains(attribute.raw) => {
                    self.bytes += attribute.raw.len() + 32;
                    self.used_masters.insert(attribute.raw.into());
                }
                _ => {}
            }
        }
        let family = match (family, name) {
            (b"paragraph", _) | (b"graphic" | b"graphics" | b"table-cell", None) => Family::Paragraph,
            (b"text", _) => Family::Text,
            (b"table", _) => Family::Table,
            (b"table-cell", _) => Family::Cell,
            (b"drawing-page", _) => Family::Page,
            _ => return Ok(()),
        };
        let (name, depth) = (name.map(Box::<[u8]>::from), xml.depth());
        while let Some(properties) = xml.child(depth)? {
            if matches!(
                properties.name,
                b"text-properties" | b"properties" | b"table-properties" | b"drawing-page-properties"
            ) {
                self.read_properties(&properties, &mut style);
            }
        }
        let Some(name) = name else {
            self.default = style.or(self.default);
            return Ok(());
        };
        declared.style = (style != Style::default()).then(|| Box::new(style));
        self.matters[family as usize] |= declared.style.is_some();
        self.bytes += 128
            + name.len()
            + declared.parent.len()
            + declared.list.len()
            + declared.style.iter().len() * size_of::<Style>();
        let styles = &mut self.families[family as usize];
        if declared.style.is_none() && declared.parent.is_empty() {
            styles.remove(&name);
        } else {
            styles.insert(name, declared);
        }
        Ok(())
    }

    fn read_properties(&mut self, properties: &Element<'_>, style: &mut Style) {
        let mut tags = [[&b""[..]; 2]; 3];
        for attribute in properties.attributes() {
            match attribute.name {
                b"language" => tags[0][0] = attribute.raw,
                b"country" => tags[0][1] = attribute.raw,
                b"language-asian" => tags[1][0] = attribute.raw,
                b"country-asian" => tags[1][1] = attribute.raw,
                b"language-complex" => tags[2][0] = attribute.raw,
                b"country-complex" => tags[2][1] = attribute.raw,
                b"display" => style.hidden = Some(matches!(attribute.raw, b"none" | b"false")),
                b"visibility" => style.hidden = Some(attribute.raw == b"hidden"),
                _ => {}
            }
        }
        for ((parts, (last_tag, last)), locale) in tags.iter().zip(&mut self.last_locales).zip(&mut style.locales) {
            if !parts[0].is_empty() {
                let tag = parts.join(&b'-');
                if tag != last_tag.as_bytes() {
                    *last_tag = String::from_utf8(tag).unwrap_or_default();
                    *last = Locale::from_tag(last_tag);
                }
                *locale = Some(*last);
            }
        }
    }

    fn lineage<'s>(&'s self, family: Family, name: &[u8]) -> impl Iterator<Item = &'s Declared> {
        let styles = &self.families[family as usize];
        let parent = |child: &&Declared| if child.parent.is_empty() { None } else { styles.get(&child.parent) };
        std::iter::successors(styles.get(name), parent).take(MAX_ANCESTORS)
    }

    /// What a style says together with its ancestors.
    pub(crate) fn named(&self, family: Family, name: &[u8]) -> Style {
        self.lineage(family, name)
            .filter_map(|declared| declared.style.as_deref().copied())
            .fold(Style::default(), Style::or)
    }

    /// What the style of an element says together with its ancestors, unless no style of the family says anything.
    #[inline]
    pub(crate) fn of(&self, family: Family, element: &Element<'_>) -> Option<Style> {
        if self.matters[family as usize] { Some(self.named(family, element.raw(b"style-name")?)) } else { None }
    }

    pub(crate) fn list(&self, name: &[u8]) -> Option<Rc<ListStyle>> {
        self.lists.get(name).cloned()
    }

    /// The list style that a paragraph's style names.
    pub(crate) fn list_of(&self, paragraph: &Element<'_>) -> Option<Rc<ListStyle>> {
        let mut lineage = self.lineage(Family::Paragraph, paragraph.raw(b"style-name")?);
        self.list(&lineage.find(|declared| !declared.list.is_empty())?.list)
    }
}
