//! What is particular to each kind of element: the blocks, lists, tables and links that it starts and ends.

use std::borrow::Cow;

use sieva_core::{Block, Holds, Result, Role, Visibility, keys};
use sieva_flow::{Counter, Numeral};

use super::Html;
use super::attributes::Attributes;
use super::diverted::Diverted;
use super::elements::Kind;
use super::look::symbol_font;
use super::page::{Element, Page, Route, Style};
use super::table::Grid;
use super::tag::Tag;
use super::tokenizer::Mode;

/// An open list.
pub(super) struct List {
    /// `None` for bullets.
    pub numeral: Numeral,
    pub counter: Counter,
    pub start: i32,
}

fn number<T: std::str::FromStr>(value: Option<Cow<'_, str>>) -> Option<T> {
    value?.trim().parse().ok()
}

fn numeral_of_type(value: Option<Cow<'_, str>>) -> Option<Numeral> {
    value.filter(|value| matches!(&**value, "1" | "a" | "A" | "i" | "I")).map(|value| Numeral::of_sample(&value, false))
}

impl Page<'_, '_> {
    /// Starts an element, and says how its content is to be read.
    pub(super) fn enter(
        &mut self,
        tag: &Tag<'_>,
        attributes: &Attributes<'_>,
        element: &mut Element,
        style: &mut Style,
    ) -> Result<Mode> {
        let mut block = None;
        match element.kind {
            _ if self.is_note(element.kind, attributes) => {
                block = Some(Block::Note { id: self.note_id("", attributes.id) });
                style.in_notes = false;
            }
            Kind::Anchor => self.start_link(tag, attributes, style)?,
            Kind::Root => {
                self.is_xml |= tag.attribute("xmlns").is_some();
                self.default_locale = style.locale.take().unwrap_or_default().or(self.default_locale);
            }
            Kind::Paragraph => style.in_paragraph = true,
            Kind::Heading if style.role.is_main_flow() => style.role = Role::Heading(tag.name.level()),
            Kind::Quotation => block = Some(Block::Quotation),
            Kind::Caption => block = Some(Block::Caption),
            Kind::Preformatted => {
                style.preformatted = true;
                block = Some(code_block(tag).unwrap_or_else(Block::code));
            }
            Kind::Code => self.start_code(tag, style),
            Kind::Font => style.font = tag.attribute("face").map_or(style.font, |face| symbol_font(&face)),
            Kind::Reading if style.shown_as() == Visibility::Shown => style.route = Route::Reading,
            Kind::Parenthesis => style.route = Route::Stored,
            Kind::Hidden => style.visibility = style.visibility.max(Visibility::Hidden),
            Kind::Foreign => style.foreign = true,
            Kind::Formula => self.divert(Diverted::formula(tag)),
            Kind::Fallback => self.divert(Diverted::Fallback(String::new())),
            Kind::List | Kind::OrderedList => {
                self.start_list(element.kind, tag, attributes);
                block = Some(Block::List);
            }
            Kind::Item => block = Some(Block::Item { label: self.next_label(tag, attributes, style) }),
            Kind::Table => {
                let is_layout = tag.attribute("role").is_some_and(|role| role == "presentation" || role == "none");
                self.grids.push(Grid::new(is_layout, self.open.len()));
            }
            Kind::RowGroup => self.start_row_group(tag, style),
            Kind::Row => self.grids.last_mut().into_iter().for_each(|grid| grid.start_row(style.in_head_rows)),
            Kind::Cell => self.start_cell(tag, style),
            Kind::Script => {
                let is_data = tag.attribute("type").is_some_and(|kind| kind.contains("json") || kind.contains("math/"));
                self.sink.holds(if is_data { Holds::empty() } else { Holds::SCRIPTS });
            }
            Kind::StyleSheet if !tag.attribute("media").is_some_and(|media| media.contains("print")) => {
                self.sheet = Some(String::new());
            }
            Kind::Title if style.foreign => {
                style.visibility = style.visibility.max(Visibility::Hidden);
                return Ok(Mode::Markup);
            }
            Kind::Title => (self.title, style.role) = (Some(String::new()), Role::Header),
            Kind::Literal => style.preformatted = true,
            Kind::Object => self.give_object(tag, "data")?,
            Kind::Frame => self.start_frame(tag)?,
            _ => {}
        }
        style.in_notes |= !attributes.is_inert && attributes.has_role(&["footnotes", "endnotes", "rearnotes"]);
        if let Some(block) = block {
            self.sink.open(block);
            style.role = self.sink.role();
            element.has_block = true;
        }
        Ok(tag.name.mode())
    }

    /// Ends what [`enter`](Self::enter) started.
    pub(super) fn leave(&mut self, element: &Element) -> Result<()> {
        if element.has_block {
            self.sink.close();
        }
        match element.kind {
            Kind::Anchor => self.sink.set_link(None),
            Kind::List | Kind::OrderedList => _ = self.lists.pop(),
            Kind::Table if self.grids.pop().is_some_and(|grid| grid.is_begun) => self.sink.end_table(),
            Kind::Reading => self.end_reading(),
            Kind::Title => {
                let title = self.title.take().map(|title| Vec::from_iter(title.split_ascii_whitespace()).join(" "));
                self.sink.optional_property(keys::TITLE, title);
            }
            Kind::Script => self.stored.paragraph("")?,
            Kind::StyleSheet => {
                self.rules.add_sheet(&self.sheet.take().unwrap_or_default(), self.wants_blocks);
                self.stored.paragraph("")?;
            }
            _ => {}
        }
        Ok(())
    }

    fn is_note(&self, kind: Kind, attributes: &Attributes<'_>) -> bool {
        let is_marked = || attributes.has_role(&["footnote", "endnote", "rearnote"]);
        !attributes.id.is_empty()
            && matches!(kind, Kind::Block | Kind::Item)
            && (self.style.in_notes && kind == Kind::Item || is_marked())
    }

    /// The chapters of a book may each count their notes from 1.
    fn note_id(&self, file: &str, id: &str) -> String {
        let file = if file.is_empty() { self.html.chapter.unwrap_or_default() } else { file };
        format!("{}#{id}", file.rsplit('/').next().unwrap_or_default())
    }

    fn start_link(&mut self, tag: &Tag<'_>, attributes: &Attributes<'_>, style: &mut Style) -> Result<()> {
        let Some(address) = tag.attribute("href") else { return Ok(()) };
        let address = address.trim_ascii();
        if attributes.has_role(&["noteref"])
            && !self.is_muted
            && let Some((file, id)) = address.split_once('#')
        {
            style.route = Route::ChunksOnly;
            return self.sink.reference(&self.note_id(file, id));
        }
        if attributes.has_role(&["backlink"]) {
            style.route = Route::ChunksOnly;
            return Ok(());
        }
        self.follow(address, tag)
    }

    /// Takes a link that no block shows.
    #[inline(never)]
    pub(super) fn note_link(&mut self, tag: &Tag<'_>) -> Result<()> {
        tag.attribute("href").map_or(Ok(()), |address| self.follow(address.trim_ascii(), tag))
    }

    fn follow(&mut self, address: &str, tag: &Tag<'_>) -> Result<()> {
        if address.get(..11).is_some_and(|scheme| scheme.eq_ignore_ascii_case("javascript:")) {
            self.sink.holds(Holds::SCRIPTS);
        } else if !self.objects.keep_file(address, tag, Visibility::Stored, self.sink)? {
            let leads_within_book = self.html.chapter.is_some() && !address.contains(':');
            self.sink.set_link(Some(address).filter(|_| !leads_within_book));
        }
        Ok(())
    }

    /// Within preformatted text, `code` only names the language.
    fn start_code(&mut self, tag: &Tag<'_>, style: &mut Style) {
        if self.open.last().is_some_and(|outer| outer.kind == Kind::Preformatted && outer.has_block) {
            style.marks = self.style.marks;
            if let Some(block) = code_block(tag) {
                self.sink.close();
                self.sink.open(block);
            }
        }
    }

    fn start_list(&mut self, kind: Kind, tag: &Tag<'_>, attributes: &Attributes<'_>) {
        let mut list = List { numeral: Numeral::None, counter: Counter::default(), start: 1 };
        if kind == Kind::OrderedList {
            let [sample, start, reversed] = tag.values(["type", "start", "reversed"]);
            list.numeral = numeral_of_type(sample).unwrap_or_default();
            let start = number(start);
            list.start = start.unwrap_or(1);
            if reversed.is_some() {
                list.counter = Counter::reversed();
                // It counts down from the number of its items.
                if start.is_none() {
                    self.divert(Diverted::held(tag.name));
                }
            }
        }
        list.numeral = attributes.numeral.unwrap_or(list.numeral);
        self.lists.push(list);
    }

    fn next_label(&mut self, tag: &Tag<'_>, attributes: &Attributes<'_>, style: &Style) -> String {
        let mut label = String::new();
        // An item that is not displayed takes no number.
        if style.visibility > self.style.visibility {
            return label;
        }
        if let Some(list) = self.lists.last_mut().filter(|list| list.numeral != Numeral::None) {
            let [sample, value] = tag.values(["type", "value"]);
            let count = match number(value) {
                Some(value) => list.counter.count_as(0, value),
                None => list.counter.count(0, list.start),
            };
            attributes.numeral.or(numeral_of_type(sample)).unwrap_or(list.numeral).write(count, &mut label);
            label.extend((!label.is_empty()).then_some('.'));
        }
        label
    }

    /// HTML 4 puts a table's footer before its body, and a browser shows it last.
    fn start_row_group(&mut self, tag: &Tag<'_>, style: &mut Style) {
        style.in_head_rows = tag.name.is("thead");
        if tag.name.is("tfoot") && self.grids.last().is_some_and(Grid::awaits_body) {
            self.divert(Diverted::held(tag.name));
        }
    }

    fn start_cell(&mut self, tag: &Tag<'_>, style: &mut Style) {
        let is_header = std::mem::take(&mut style.in_head_rows) || tag.name.is("th");
        style.in_paragraph = false;
        let Some(grid) = self.grids.last_mut().filter(|grid| !grid.is_layout) else { return };

        // The table begins only here, so that its caption and any stray text stand before it.
        if !std::mem::replace(&mut grid.is_begun, true) {
            for stray in self.open.iter_mut().skip(grid.depth) {
                if std::mem::take(&mut stray.has_block) {
                    self.sink.close();
                }
            }
            self.sink.begin_table();
        }
        let [columns, rows] = tag.values(["colspan", "rowspan"]).map(|span| number(span).unwrap_or(1));
        let cell = grid.place(columns, rows);
        self.sink.cell(cell.row, cell.column);
        self.sink.set_header_cell(is_header);
        if (rows > 1 || columns > 1) && !self.is_muted {
            self.sink.span(rows.min(Grid::MOST_ROWS), columns.min(Grid::MOST_COLUMNS));
        }
    }

    fn start_frame(&mut self, tag: &Tag<'_>) -> Result<()> {
        self.give_object(tag, "src")?;
        if let Some(page) = tag.attribute("srcdoc").filter(|_| !self.is_muted) {
            let page = self.objects.whole_value(&page, self.sink)?;
            let html = Html { charset: None, is_xhtml: false, is_page: false, ..*self.html };
            let result = self.sink.inline_with(|sink| html.read(page.as_bytes().into(), sink));
            self.sink.recover("a frame", result)?;
        }
        self.divert(Diverted::Fallback(String::new()));
        Ok(())
    }
}

/// A block of code, if the element's classes name its language.
fn code_block(tag: &Tag<'_>) -> Option<Block> {
    let classes = tag.attribute("class")?;
    let mut classes = classes.split_ascii_whitespace();
    let language = classes.find_map(|class| class.strip_prefix("language-").or_else(|| class.strip_prefix("lang-")))?;
    Some(Block::Code { language: language.into() })
}
