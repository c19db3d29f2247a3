//! Follows the open elements of a page, and gives its text to the sink as a browser would lay it out.

use std::borrow::Cow;

use sieva_core::{Gap, Locale, Result, Role, Sink, Visibility, keys};

use super::elements::{Kind, LITERALS, Name};
use super::meta;
use super::table::Grid;
use super::tag::Tag;
use super::tokenizer::{Handler, Mode};
use crate::spacing::write_collapsed;

/// Browsers stop nesting at the same depth. The text of deeper elements is still read.
const MAX_DEPTH: usize = 512;
/// The most bytes held of a title, and of the alternatives to pictures.
const LONGEST_HELD: usize = 16 << 10;

pub(super) struct Page<'a, 's> {
    sink: &'a mut Sink<'s>,
    is_xml: bool,
    wants_links: bool,
    open: Vec<Element>,
    style: Style,
    /// The style outside each open element that has one of its own.
    outer_styles: Vec<Style>,
    /// The language of what no `lang` attribute covers.
    default_locale: Locale,
    /// One for each open table, unless it only lays out the page.
    grids: Vec<Option<Grid>>,
    /// The number of a list item, which waits for the item's first text.
    label: Option<i64>,
    /// The title while it is being read.
    title: Option<String>,
    /// What stands in for pictures. It waits for the end of the paragraph, so as not to cut a sentence.
    alternatives: String,
}

/// What an element passes on to its content.
#[derive(Clone, Copy)]
struct Style {
    locale: Option<Locale>,
    role: Role,
    visibility: Visibility,
    list_level: u8,
    preformatted: bool,
    foreign: bool,
    in_paragraph: bool,
}

struct Element {
    name: Name,
    kind: Kind,
    /// Whether it has more to undo at its end than a gap.
    has_style: bool,
    /// For an ordered list, the number of its next item.
    next_number: i64,
}

impl<'a, 's> Page<'a, 's> {
    pub(super) fn new(sink: &'a mut Sink<'s>, is_xml: bool) -> Self {
        let (role, visibility, default_locale) = (sink.role(), sink.visibility(), sink.locale());
        let style = Style {
            locale: None,
            role,
            visibility,
            list_level: 0,
            preformatted: false,
            foreign: false,
            in_paragraph: false,
        };
        Self {
            wants_links: sink.wants_links(),
            sink,
            is_xml,
            open: Vec::with_capacity(32),
            style,
            outer_styles: Vec::new(),
            default_locale,
            grids: Vec::new(),
            label: None,
            title: None,
            alternatives: String::new(),
        }
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.boundary(Kind::Block)?;
        self.close_from(0);
        Ok(())
    }

    #[inline]
    fn set_style(&mut self, style: Style) {
        self.style = style;
        self.sink.set_locale(style.locale.unwrap_or(self.default_locale));
        self.sink.set_role(style.role);
        self.sink.set_visibility(style.visibility);
    }

    /// Ends the open element at `index` and all inside it.
    fn close_from(&mut self, index: usize) {
        while self.open.len() > index {
            let Some(element) = self.open.pop() else { break };
            match element.kind {
                Kind::Table if self.grids.pop().flatten().is_some() => self.sink.end_table(),
                Kind::Title => self.sink.optional_property(keys::TITLE, self.title.take().map(|title| squeeze(&title))),
                Kind::Item => self.label = None,
                _ => {}
            }
            self.sink.gap(element.kind.gap());
            if let Some(outer) = self.outer_styles.pop_if(|_| element.has_style) {
                self.set_style(outer);
            }
        }
    }

    /// Ends the elements whose end tags the start of a `kind` stands for.
    #[inline]
    fn close_implied(&mut self, kind: Kind) {
        let closes_its_like =
            matches!(kind, Kind::Item | Kind::Definition | Kind::Option | Kind::Row | Kind::Cell | Kind::Heading);
        if closes_its_like || (self.style.in_paragraph && kind.closes(Kind::Paragraph)) {
            let reach = self.open.iter().enumerate().rev().take_while(|(_, open)| !kind.is_stopped_by(open.kind));
            // Only items, rows and cells end an element that has blocks still open in it.
            let near = if matches!(kind, Kind::Item | Kind::Row | Kind::Cell) { MAX_DEPTH } else { 4 };
            if let Some((index, _)) = reach.take(near).filter(|(_, open)| kind.closes(open.kind)).last() {
                self.close_from(index);
            }
        }
    }

    /// The style that the attributes common to all elements give.
    #[inline]
    fn styled_by(&self, tag: &Tag<'_>) -> Style {
        let mut style = self.style;
        if !tag.may_restyle {
            return style;
        }
        for (name, value) in tag.attributes() {
            let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
            if is("lang") || is("xml:lang") {
                style.locale = Some(Locale::from_tag(value));
            } else if is("hidden") || (is("style") && hides(value)) {
                style.visibility = style.visibility.max(Visibility::Hidden);
            }
        }
        style
    }

    fn void_element(&mut self, kind: Kind, tag: &Tag<'_>) -> Result<()> {
        match kind {
            Kind::Meta => {
                self.default_locale = meta::read(tag, self.sink).unwrap_or(self.default_locale);
                self.set_style(self.style);
            }
            Kind::Picture => {
                self.alternatives.extend(tag.attribute("alt").iter().flat_map(|text| [text, " "]));
                if self.alternatives.len() > LONGEST_HELD {
                    self.write_alternatives()?;
                }
            }
            Kind::Input => {
                let kind = tag.attribute("type").unwrap_or_default().to_ascii_lowercase();
                if !matches!(kind.as_str(), "hidden" | "password" | "checkbox" | "radio" | "image") {
                    let outer = self.style;
                    self.set_style(self.styled_by(tag));
                    self.text(&tag.attribute("value").unwrap_or_default())?;
                    self.sink.space();
                    self.set_style(outer);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Owes the gap at an element's edge. At that of a paragraph or a cell, first writes what has waited for it.
    #[inline]
    fn boundary(&mut self, kind: Kind) -> Result<()> {
        if !self.alternatives.is_empty() && (kind.gap() == Gap::Paragraph || kind == Kind::Cell) {
            self.write_alternatives()?;
        }
        self.sink.gap(kind.gap());
        Ok(())
    }

    #[inline]
    fn write_label(&mut self) -> Result<()> {
        self.label.take().map_or(Ok(()), |number| self.sink.text(&format!("{number}. ")))
    }

    fn write_alternatives(&mut self) -> Result<()> {
        self.sink.space();
        self.sink.set_visibility(self.style.visibility.max(Visibility::Hidden));
        write_collapsed(&std::mem::take(&mut self.alternatives), self.sink)?;
        self.sink.set_visibility(self.style.visibility);
        Ok(())
    }

    /// Does what is particular to an element of this kind, and says how its content is to be read.
    fn enter(&mut self, kind: Kind, tag: &Tag<'_>, style: &mut Style) -> Result<Mode> {
        let number = |value: Option<Cow<'_, str>>| value?.trim().parse::<u32>().ok();
        match kind {
            Kind::Anchor if self.wants_links => tag.attribute("href").iter().for_each(|href| self.sink.link(href)),
            Kind::Root => {
                self.is_xml |= tag.attribute("xmlns").is_some();
                self.default_locale = style.locale.take().unwrap_or_default().or(self.default_locale);
            }
            Kind::Paragraph => style.in_paragraph = true,
            Kind::Heading if style.role.is_main_flow() => style.role = Role::Heading(tag.name.level()),
            Kind::Preformatted => style.preformatted = true,
            Kind::Hidden => style.visibility = style.visibility.max(Visibility::Hidden),
            Kind::Foreign => style.foreign = true,
            Kind::List | Kind::OrderedList => style.list_level = style.list_level.saturating_add(1),
            Kind::Item => {
                if style.role.is_main_flow() {
                    style.role = Role::ListItem(style.list_level.max(1));
                }
                let list = self.open.iter_mut().rev().find(|open| matches!(open.kind, Kind::List | Kind::OrderedList));
                self.label = list.filter(|list| list.kind == Kind::OrderedList).map(|list| {
                    list.next_number = number(tag.attribute("value")).map_or(list.next_number, i64::from) + 1;
                    list.next_number - 1
                });
            }
            Kind::Table => {
                let is_layout = tag.attribute("role").is_some_and(|role| role == "presentation" || role == "none");
                self.grids.push((!is_layout).then(Grid::default));
                if !is_layout {
                    self.sink.begin_table();
                }
            }
            Kind::Row => self.grids.last_mut().into_iter().flatten().for_each(Grid::start_row),
            Kind::Cell => {
                style.in_paragraph = false;
                if let Some(Some(grid)) = self.grids.last_mut() {
                    let [columns, rows] = tag.values(["colspan", "rowspan"]).map(|span| number(span).unwrap_or(1));
                    let cell = grid.place(columns, rows);
                    self.sink.cell(cell.row, cell.column);
                }
            }
            Kind::Script => return Ok(Mode::Skip("script")),
            Kind::StyleSheet => return Ok(Mode::Skip("style")),
            Kind::Title if style.foreign => style.visibility = style.visibility.max(Visibility::Hidden),
            Kind::Title => {
                (self.title, style.role) = (Some(String::new()), Role::Header);
                return Ok(Mode::Literal { name: "title", references: true });
            }
            Kind::Literal => {
                let name = LITERALS.into_iter().find(|name| Name::of(name.as_bytes()) == tag.name).unwrap_or_default();
                style.preformatted = true;
                return Ok(Mode::Literal { name, references: name == "textarea" });
            }
            Kind::Frame => {
                if let Some(page) = tag.attribute("srcdoc") {
                    let result = self.sink.inline_with(|sink| super::read_html(page.as_bytes().into(), None, sink));
                    self.sink.recover("a frame", result)?;
                }
            }
            _ => {}
        }
        Ok(Mode::Markup)
    }
}

impl Handler for Page<'_, '_> {
    #[inline]
    fn text(&mut self, text: &str) -> Result<()> {
        if let Some(title) = self.title.as_mut().filter(|title| title.len() < LONGEST_HELD) {
            title.push_str(&text[..text.floor_char_boundary(LONGEST_HELD)]);
        }
        if self.label.is_some() && !text.trim_ascii().is_empty() {
            self.write_label()?;
        }
        if self.style.preformatted { self.sink.text(text) } else { write_collapsed(text, self.sink) }
    }

    #[inline]
    fn keeps_spaces(&self) -> bool {
        self.style.preformatted || self.title.is_some()
    }

    #[inline]
    fn words(&mut self, text: &str) -> Result<()> {
        self.write_label()?;
        self.sink.text(text)
    }

    #[inline]
    fn space(&mut self, _: &str) {
        self.sink.space();
    }

    #[inline(always)]
    fn start(&mut self, tag: &Tag<'_>) -> Result<Mode> {
        let (name, kind) = (tag.name, tag.name.kind());
        self.boundary(kind)?;
        self.close_implied(kind);
        if kind.is_void() {
            return self.void_element(kind, tag).map(|()| Mode::Markup);
        }
        if (self.is_xml || self.style.foreign || kind == Kind::Foreign) && tag.is_self_closing() {
            return Ok(Mode::Markup);
        }
        if self.open.len() >= MAX_DEPTH && !matches!(kind, Kind::Script | Kind::StyleSheet) {
            return Ok(Mode::Markup);
        }
        // Most elements only have a gap at their edges.
        let is_plain = matches!(kind, Kind::Inline | Kind::Block) | ((kind == Kind::Anchor) & !self.wants_links);
        if is_plain && !tag.may_restyle {
            self.open.push(Element { name, kind, has_style: false, next_number: 1 });
            return Ok(Mode::Markup);
        }
        let (outer, mut style) = (self.style, self.styled_by(tag));
        let mode = self.enter(kind, tag, &mut style)?;
        let start = (kind == Kind::OrderedList).then(|| tag.attribute("start")?.trim().parse::<i32>().ok());
        self.outer_styles.push(outer);
        self.open.push(Element { name, kind, has_style: true, next_number: start.flatten().unwrap_or(1).into() });
        self.set_style(style);
        Ok(mode)
    }

    #[inline(always)]
    fn end(&mut self, name: Name) -> Result<()> {
        if let Some(innermost) = self.open.last().filter(|open| open.name == name) {
            let (kind, has_style) = (innermost.kind, innermost.has_style);
            self.boundary(kind)?;
            if has_style {
                self.close_from(self.open.len() - 1)
            } else {
                self.open.truncate(self.open.len() - 1)
            }
            return Ok(());
        }
        let kind = name.kind();
        self.boundary(kind)?;
        // A stray inline end tag does not end the blocks that were opened inside its element.
        let stopped = |open: &Element| {
            kind.is_stopped_by(open.kind) || (kind.gap() == Gap::None && open.kind.gap() == Gap::Paragraph)
        };
        let mut reach = self.open.iter().enumerate().rev().take_while(|(_, open)| open.name == name || !stopped(open));
        if let Some((index, _)) = reach.find(|(_, open)| open.name == name) {
            self.close_from(index);
        }
        Ok(())
    }
}

/// Whether a `style` attribute takes its element off the screen.
fn hides(style: &str) -> bool {
    style.split(';').filter_map(|declaration| declaration.split_once(':')).any(|(property, value)| {
        let is = |text: &str, wanted: &str| text.trim_ascii().eq_ignore_ascii_case(wanted);
        let value = value.split('!').next().unwrap_or(value);
        (is(property, "display") && is(value, "none")) || (is(property, "visibility") && is(value, "hidden"))
    })
}

fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
