//! What styles say about language, marks, visibility, lists and master pages: OpenDocument 1.3 part 3, 16.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sieva_charset::SymbolFont;
use sieva_core::{Error, Locale, Marks, Result};
use sieva_flow::{Emphasis, Purpose, is_code_style, points};
use sieva_xml::{Element, Reader};

use crate::lists::ListStyle;
use crate::names::{NUMBER, STYLE, TEXT};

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
    /// Of shapes, and of the parts of charts.
    Shape,
}

/// What a style says, or with its ancestors. What it leaves open is unknown or `None`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Style {
    /// For Western, Asian and complex scripts.
    pub(crate) locales: [Option<Locale>; 3],
    pub(crate) hidden: Option<bool>,
    pub(crate) emphasis: Emphasis,
    /// Its font, if it states one, and whether that is a symbol font.
    pub(crate) symbol_font: Option<Option<SymbolFont>>,
    pub(crate) purpose: Option<Purpose>,
    pub(crate) is_title: bool,
    /// See [`Styles::number_code`].
    pub(crate) number_format: Option<u32>,
    /// Whether it keeps a heading out of the outline numbering.
    pub(crate) has_own_list: bool,
}

impl Style {
    fn or(self, parent: Self) -> Self {
        Self {
            locales: [0, 1, 2].map(|script| self.locales[script].or(parent.locales[script])),
            hidden: self.hidden.or(parent.hidden),
            emphasis: self.emphasis.over(parent.emphasis),
            symbol_font: self.symbol_font.or(parent.symbol_font),
            purpose: self.purpose.or(parent.purpose),
            is_title: self.is_title || parent.is_title,
            number_format: self.number_format.or(parent.number_format),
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
    families: [HashMap<Box<[u8]>, Declared>; 6],
    /// Whether any style of a family says anything. Where none does, nothing need be looked up.
    matters: [bool; 6],
    pub(crate) default: Style,
    lists: HashMap<Box<[u8]>, Rc<ListStyle>>,
    pub(crate) outline: Rc<ListStyle>,
    pub(crate) used_masters: HashSet<Vec<u8>>,
    /// The language and country last parsed, since most styles repeat them.
    last_locales: [(String, Locale); 3],
    bytes: usize,
    /// Whether to read what only blocks show.
    pub(crate) wants_blocks: bool,
    pub(crate) has_marked_cells: bool,
    symbol_fonts: HashMap<Box<[u8]>, SymbolFont>,
    /// The number of each style of numbers by its name, and the format code of each.
    number_styles: HashMap<Box<[u8]>, u32>,
    number_codes: Vec<String>,
    /// The width and height of pages, by the name of their layout and of their master.
    layouts: HashMap<Box<[u8]>, [f32; 2]>,
    masters: HashMap<Box<[u8]>, [f32; 2]>,
}

impl Styles {
    /// Reads the styles, the automatic styles or the fonts that have just started.
    pub(crate) fn read(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let depth = xml.depth();
        while let Some(element) = xml.child(depth)? {
            match (element.ns, element.name) {
                (STYLE, b"style" | b"default-style") => self.read_style(xml)?,
                (TEXT, b"list-style") => {
                    let (name, list) = (element.raw(b"name").unwrap_or_default().into(), ListStyle::read(xml, self)?);
                    self.bytes += list.size();
                    self.lists.insert(name, list.into());
                }
                (TEXT, b"outline-style") => self.outline = ListStyle::read(xml, self)?.into(),
                (NUMBER, _) => {
                    let number = self.number_style(element.raw(b"name").unwrap_or_default());
                    let code = crate::number_style::read_code(xml)?;
                    self.bytes += code.len();
                    self.number_codes[number as usize] = code;
                }
                (STYLE, b"page-layout" | b"page-master") => {
                    let name: Box<[u8]> = element.raw(b"name").unwrap_or_default().into();
                    let Some(properties) = xml.child(depth + 1)? else { continue };
                    let side = |name| properties.attribute(name).and_then(|length| points(&length)).unwrap_or(0.0);
                    self.bytes += 64 + name.len();
                    self.layouts.insert(name, [side(b"page-width"), side(b"page-height")]);
                }
                (STYLE, b"font-face" | b"font-decl") => {
                    if let Some((name, font)) = element.raw(b"name").zip(symbol_family(&element).flatten()) {
                        self.bytes += 64 + name.len();
                        self.symbol_fonts.insert(name.into(), font);
                    }
                }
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
                b"data-style-name" if attribute.raw != b"N0" => {
                    style.number_format = Some(self.number_style(attribute.raw))
                }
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
            (b"graphic" | b"graphics" | b"presentation", Some(_)) if self.wants_blocks => Family::Shape,
            (b"chart", Some(_)) => Family::Shape,
            _ => return Ok(()),
        };
        match (family, name) {
            (Family::Paragraph, Some(b"Title")) => style.is_title = true,
            (Family::Paragraph, Some(name)) if self.wants_blocks => style.purpose = Purpose::of_style(name),
            (Family::Text, Some(name)) if self.wants_blocks && is_code_style(name) => {
                style.emphasis.set(Marks::CODE, true)
            }
            _ => {}
        }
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
        if matches!(family, Family::Cell | Family::Shape) {
            // These are read only for blocks, so they must not change plain text.
            let marks =
                if self.wants_blocks { Marks::STRONG | Marks::EMPHASIS | Marks::STRIKE } else { Marks::empty() };
            style.emphasis = style.emphasis.only(marks);
            self.has_marked_cells |= matches!(family, Family::Cell) && !style.emphasis.marks.is_empty();
        }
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
                b"font-weight" if self.wants_blocks => {
                    style.emphasis.set(Marks::STRONG, matches!(attribute.raw, b"bold" | [b'6'..=b'9', b'0', b'0']));
                }
                b"font-style" if self.wants_blocks => style.emphasis.set(Marks::EMPHASIS, attribute.raw != b"normal"),
                b"text-line-through-style" | b"text-crossing-out" => {
                    style.emphasis.set(Marks::STRIKE, attribute.raw != b"none")
                }
                b"text-position" => style.emphasis.shift(shift_of(attribute.raw)),
                // Saying of every style that its font is ordinary would make all of them matter.
                b"font-name" | b"font-family" => {
                    let font = self.font_of(properties);
                    style.symbol_font = font.filter(|font| font.is_some() || !self.symbol_fonts.is_empty());
                }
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

    /// The font that some properties state, if they do, and whether it is a symbol font.
    pub(crate) fn font_of(&self, properties: &Element<'_>) -> Option<Option<SymbolFont>> {
        let named =
            properties.raw(b"font-name").map(|name| self.symbol_fonts.get(name).copied().or(SymbolFont::named(name)));
        named.or_else(|| symbol_family(properties))
    }

    fn number_style(&mut self, name: &[u8]) -> u32 {
        *self.number_styles.entry(name.into()).or_insert_with(|| {
            self.bytes += 128 + name.len();
            self.number_codes.push(String::new());
            self.number_codes.len() as u32 - 1
        })
    }

    /// The format code of a style of numbers, or an empty string.
    pub(crate) fn number_code(&self, number: u32) -> &str {
        &self.number_codes[number as usize]
    }

    pub(crate) fn add_master(&mut self, name: &[u8], layout: Option<&[u8]>) {
        if self.bytes < MAX_BYTES
            && let Some(&size) = layout.and_then(|layout| self.layouts.get(layout))
        {
            self.bytes += 64 + name.len();
            self.masters.insert(name.into(), size);
        }
    }

    /// The width and height in points of the pages that follow a master, or zeros.
    pub(crate) fn page_size(&self, master: &[u8]) -> [f32; 2] {
        self.masters.get(master).copied().unwrap_or_default()
    }

    fn lineage<'s>(&'s self, family: Family, name: &[u8]) -> impl Iterator<Item = &'s Declared> {
        let styles = &self.families[family as usize];
        let parent = |child: &&Declared| if child.parent.is_empty() { None } else { styles.get(&child.parent) };
        std::iter::successors(styles.get(name), parent).take(MAX_ANCESTORS)
    }

    /// What a style says together with its ancestors.
    pub(crate) fn named(&self, family: Family, name: &[u8]) -> Style {
        if !self.matters[family as usize] {
            return Style::default();
        }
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

fn symbol_family(element: &Element<'_>) -> Option<Option<SymbolFont>> {
    element.attribute(b"font-family").map(|family| SymbolFont::named(family.trim_matches(['\'', '"']).as_bytes()))
}

/// The sign of a `style:text-position`. Text that is moved by less than a tenth of its height is only being lined up.
fn shift_of(position: &[u8]) -> i32 {
    let digits = position.split(|&byte| matches!(byte, b'%' | b'.' | b' ')).next().unwrap_or_default();
    match digits {
        b"super" => 1,
        b"sub" => -1,
        _ => sieva_xml::parse_number::<i32>(digits).unwrap_or(0) / 10,
    }
}
