//! Follows the open elements of a page, and gives its text to the sink as a browser would lay it out.

use sieva_charset::SymbolFont;
use sieva_core::{Gap, Locale, Marks, Only, Result, Role, Sink, StoredText, Visibility};

use super::Html;
use super::blocks::List;
use super::diverted::Diverted;
use super::elements::{Kind, Name};
use super::objects::Objects;
use super::rules::Rules;
use super::table::Grid;
use super::tag::Tag;
use super::tokenizer::{Handler, Mode};
use crate::spacing::write_collapsed;

/// Browsers stop nesting at the same depth. The text of deeper elements is still read.
const MAX_DEPTH: usize = 512;
/// The most bytes held of a title, and of what waits for the end of a paragraph.
pub(super) const LONGEST_HELD: usize = 16 << 10;
/// The rest of a longer style sheet is pictures and fonts, and is not applied.
const LONGEST_SHEET: usize = 4 << 20;

pub(super) struct Page<'a, 's> {
    pub sink: &'a mut Sink<'s>,
    pub html: &'a Html<'a>,
    pub is_xml: bool,
    pub wants_blocks: bool,
    /// Whether the addresses of links must be looked at, even if no block shows them.
    pub reads_links: bool,
    pub open: Vec<Element>,
    pub style: Style,
    /// The style outside each open element that has one of its own.
    outer_styles: Vec<Style>,
    /// Whether text goes straight to the sink.
    is_direct: bool,
    /// The language of what no `lang` attribute covers.
    pub default_locale: Locale,
    pub rules: Rules,
    /// One for each open table.
    pub grids: Vec<Grid>,
    pub lists: Vec<List>,
    /// The title or the style sheet that is being read.
    pub title: Option<String>,
    pub sheet: Option<String>,
    /// What stands in for pictures, and the readings of ruby. They wait for the end of the paragraph, so as not to cut
    /// a sentence.
    pub alternatives: String,
    readings: String,
    pub stored: StoredText<'s>,
    pub objects: Objects<'s>,
    pub diverted: Option<Box<Diverted>>,
    /// How many replays of diverted content are under way.
    pub replays: u8,
    /// Whether a formula has ended, and no text has come since.
    pub follows_formula: bool,
    /// Whether this part of the page is outside the article that was asked for.
    pub is_muted: bool,
}

/// Where text goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Route {
    #[default]
    Direct,
    Reading,
    /// The mark of a note, which blocks have as a reference.
    ChunksOnly,
    /// A second rendering of something, or a fallback for it.
    Stored,
}

/// What an element passes on to its content.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub locale: Option<Locale>,
    pub role: Role,
    pub visibility: Visibility,
    /// These two also hide, but an element within may undo them.
    pub is_invisible: bool,
    pub has_no_size: bool,
    pub marks: Marks,
    pub font: Option<SymbolFont>,
    pub route: Route,
    pub preformatted: bool,
    pub foreign: bool,
    pub in_paragraph: bool,
    pub in_head_rows: bool,
    pub in_notes: bool,
    /// The depth of the children of a flex container or a grid.
    pub boxes_at: Option<u16>,
}

impl Style {
    pub(super) fn shown_as(&self) -> Visibility {
        self.visibility.max(Visibility::hidden_if(self.is_invisible | self.has_no_size))
    }
}

pub(super) struct Element {
    pub name: Name,
    pub kind: Kind,
    /// The gap at its edges.
    pub gap: Gap,
    /// Whether it has more to undo at its end than a gap.
    pub has_style: bool,
    pub has_block: bool,
}

impl<'a, 's> Page<'a, 's> {
    pub(super) fn new(html: &'a Html<'a>, is_xml: bool, sink: &'a mut Sink<'s>) -> Self {
        Self {
            html,
            is_xml,
            wants_blocks: sink.wants_blocks(),
            reads_links: sink.wants_links() || sink.wants_holds() || sink.wants_visibility(Visibility::Stored),
            open: Vec::with_capacity(32),
            style: Style { role: sink.role(), visibility: sink.visibility(), ..Style::default() },
            outer_styles: Vec::new(),
            is_direct: true,
            default_locale: sink.locale(),
            rules: Rules::default(),
            grids: Vec::new(),
            lists: Vec::new(),
            title: None,
            sheet: None,
            alternatives: String::new(),
            readings: String::new(),
            stored: StoredText::new(sink),
            objects: Objects::new(sink),
            diverted: None,
            replays: 0,
            follows_formula: false,
            is_muted: false,
            sink,
        }
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.end_diversion()?;
        self.boundary(Kind::Block)?;
        self.close_from(0)?;
        if self.html.is_in_markdown {
            return Ok(());
        }
        self.stored.give(self.sink)?;
        self.objects.embed_files(self.sink)
    }

    #[inline]
    pub(super) fn set_style(&mut self, style: Style) {
        self.style = style;
        self.sink.set_locale(style.locale.unwrap_or(self.default_locale));
        self.sink.set_role(style.role);
        self.sink.set_visibility(style.shown_as());
        self.sink.set_marks(style.marks);
        self.reroute();
    }

    /// Follows a change in anything that text may be subject to.
    #[inline]
    pub(super) fn reroute(&mut self) {
        let is_unchanged = self.style.route == Route::Direct && self.style.font.is_none() && self.title.is_none();
        self.is_direct = is_unchanged && self.diverted.is_none() && !self.follows_formula && !self.is_muted;
    }

    pub(super) fn divert(&mut self, diverted: Diverted) {
        self.diverted = Some(Box::new(diverted));
        self.is_direct = false;
    }

    pub(super) fn take_diverted(&mut self) -> Option<Diverted> {
        let diverted = self.diverted.take().map(|diverted| *diverted);
        self.reroute();
        diverted
    }

    /// Ends the open element at `index` and all inside it.
    pub(super) fn close_from(&mut self, index: usize) -> Result<()> {
        while self.open.len() > index {
            if self.open.last().is_some_and(|element| element.kind == Kind::Table) {
                self.give_table_footer()?;
            }
            let Some(element) = self.open.pop() else { break };
            self.sink.gap(element.gap);
            if element.has_style {
                self.leave(&element)?;
                let outer = self.outer_styles.pop().unwrap_or(self.style);
                self.set_style(outer);
            }
        }
        Ok(())
    }

    /// Ends the elements whose end tags the start of a `kind` stands for.
    #[inline]
    fn close_implied(&mut self, kind: Kind) -> Result<()> {
        if kind.closes_its_like() || (self.style.in_paragraph && kind.closes(Kind::Paragraph)) {
            let reach = self.open.iter().enumerate().rev().take_while(|(_, open)| !kind.is_stopped_by(open.kind));
            // Only items and the parts of tables end an element that has blocks still open in it.
            let near = if matches!(kind, Kind::Item | Kind::RowGroup | Kind::Row | Kind::Cell) { MAX_DEPTH } else { 4 };
            if let Some((index, _)) = reach.take(near).filter(|(_, open)| kind.closes(open.kind)).last() {
                self.close_from(index)?;
            }
        }
        Ok(())
    }

    /// Owes the gap at an element's edge. At that of a paragraph or a cell, first writes what has waited for it.
    #[inline]
    fn boundary(&mut self, kind: Kind) -> Result<()> {
        let is_waiting = !self.alternatives.is_empty() | !self.readings.is_empty();
        if is_waiting && (kind.gap() == Gap::Paragraph || kind == Kind::Cell) {
            self.write_waiting()?;
        }
        self.sink.gap(kind.gap());
        Ok(())
    }

    pub(super) fn write_waiting(&mut self) -> Result<()> {
        self.sink.set_marks(Marks::empty());
        if !self.readings.is_empty() {
            self.sink.space();
            write_collapsed(&self.readings, self.sink)?;
            self.readings.clear();
        }
        if !self.alternatives.is_empty() {
            self.sink.set_visibility(self.style.visibility.max(Visibility::Hidden));
            self.sink.only(Only::Chunks, |sink| {
                sink.space();
                write_collapsed(&self.alternatives, sink)
            })?;
            self.alternatives.clear();
        }
        self.set_style(self.style);
        Ok(())
    }

    #[inline(never)]
    fn indirect_text(&mut self, text: &str) -> Result<()> {
        if self.diverted.is_some() {
            return self.divert_text(text);
        }
        if let Some(title) = self.title.as_mut().filter(|title| title.len() < LONGEST_HELD) {
            title.push_str(&text[..text.floor_char_boundary(LONGEST_HELD)]);
        }
        if self.is_muted {
            return Ok(());
        }
        if self.follows_formula && !text.trim_ascii().is_empty() {
            self.follows_formula = false;
            self.reroute();
        }
        let mut translated = String::new();
        if let Some(font) = self.style.font {
            font.translate(text, &mut translated);
        }
        let text = if translated.is_empty() { text } else { &translated };
        match self.style.route {
            Route::Direct if self.style.preformatted => self.sink.text(text),
            Route::Direct => write_collapsed(text, self.sink),
            Route::ChunksOnly => self.sink.only(Only::Chunks, |sink| write_collapsed(text, sink)),
            Route::Stored => self.stored.push(text),
            Route::Reading => {
                self.readings.push_str(text);
                if self.readings.len() > LONGEST_HELD { self.write_waiting() } else { Ok(()) }
            }
        }
    }

    /// Starts an element that may have more to it than a gap.
    #[inline(never)]
    fn start_styled(&mut self, kind: Kind, tag: &Tag<'_>) -> Result<Mode> {
        let mut element = Element { name: tag.name, kind, gap: kind.gap(), has_style: true, has_block: false };
        let mut style = self.style;
        let attributes = self.read_attributes(tag, &mut element, &mut style)?;
        self.sink.gap(element.gap);
        if kind.is_void() {
            return self.void_element(kind, tag, style).map(|()| Mode::Markup);
        }
        if attributes.is_inert && self.is_only_a_gap(kind) {
            return self.start_plain(Element { has_style: false, ..element }, tag);
        }
        let mode = self.enter(tag, &attributes, &mut element, &mut style)?;
        self.outer_styles.push(self.style);
        self.open.push(element);
        self.set_style(style);
        Ok(mode)
    }

    /// Starts an element that has nothing to undo at its end.
    #[inline(always)]
    fn start_plain(&mut self, element: Element, tag: &Tag<'_>) -> Result<Mode> {
        if (element.kind == Kind::Anchor) & self.reads_links {
            self.note_link(tag)?;
        }
        self.open.push(element);
        Ok(Mode::Markup)
    }

    #[inline(always)]
    fn is_only_a_gap(&self, kind: Kind) -> bool {
        matches!(kind, Kind::Inline | Kind::Block | Kind::Apart)
            | (matches!(kind, Kind::Strong | Kind::Emphasis | Kind::Anchor) & !self.wants_blocks)
    }

    pub(super) fn end_reading(&mut self) {
        // The readings of one word's letters make one word.
        if !self.readings.is_empty() && !self.readings.ends_with(' ') {
            self.readings.push(' ');
        }
    }
}

impl Handler for Page<'_, '_> {
    #[inline]
    fn text(&mut self, text: &str) -> Result<()> {
        match (self.is_direct, self.style.preformatted) {
            (false, _) => self.indirect_text(text),
            (true, true) => self.sink.text(text),
            (true, false) => write_collapsed(text, self.sink),
        }
    }

    #[inline]
    fn keeps_spaces(&self) -> bool {
        self.style.preformatted | !self.is_direct
    }

    #[inline]
    fn words(&mut self, text: &str) -> Result<()> {
        if self.is_direct { self.sink.text(text) } else { self.indirect_text(text) }
    }

    #[inline]
    fn space(&mut self, _: &str) {
        self.sink.space();
    }

    #[inline(always)]
    fn start(&mut self, tag: &Tag<'_>) -> Result<Mode> {
        if self.diverted.is_some()
            && let Some(mode) = self.divert_start(tag)?
        {
            return Ok(mode);
        }
        let (name, kind) = (tag.name, tag.name.kind());
        self.boundary(kind)?;
        self.close_implied(kind)?;
        let may_close_itself = self.is_xml || self.style.foreign || matches!(kind, Kind::Foreign | Kind::Formula);
        let is_empty = may_close_itself && !kind.is_void() && tag.is_self_closing();
        let is_too_deep = self.open.len() >= MAX_DEPTH && !matches!(kind, Kind::Script | Kind::StyleSheet);
        if is_too_deep && !kind.is_void() {
            return Ok(Mode::Markup);
        }

        // Most elements only have a gap at their edges.
        let has_attributes = tag.has_attributes();
        let may_matter = tag.may_restyle
            | (has_attributes & (self.stored.is_wanted() | self.style.has_no_size))
            | (self.style.boxes_at == Some(self.open.len() as u16))
            || self.rules.may_cover(name, tag.may_be_named);
        if !may_matter && matches!(kind, Kind::Break | Kind::Rule | Kind::Void) {
            return Ok(Mode::Markup);
        }
        let mode = if !may_matter && self.is_only_a_gap(kind) {
            self.start_plain(Element { name, kind, gap: kind.gap(), has_style: false, has_block: false }, tag)?
        } else {
            self.start_styled(kind, tag)?
        };
        if is_empty { self.end_at_once(name) } else { Ok(mode) }
    }

    #[inline(always)]
    fn end(&mut self, name: Name) -> Result<()> {
        if self.diverted.is_some() && self.divert_end(name)? {
            return Ok(());
        }
        if let Some(innermost) = self.open.last().filter(|open| open.name == name) {
            let (kind, gap, has_style) = (innermost.kind, innermost.gap, innermost.has_style);
            self.boundary(kind)?;
            if has_style {
                return self.close_from(self.open.len() - 1);
            }
            self.sink.gap(gap);
            self.open.truncate(self.open.len() - 1);
            return Ok(());
        }
        self.end_outer(name)
    }

    #[inline]
    fn unshown(&mut self, text: &str) -> Result<()> {
        if let Some(sheet) = self.sheet.as_mut().filter(|sheet| sheet.len() < LONGEST_SHEET) {
            sheet.push_str(&text[..text.floor_char_boundary(LONGEST_SHEET)]);
        }
        self.stored.push(text)
    }

    fn long_value(&mut self, text: &str, is_first: bool) -> Result<()> {
        self.objects.keep_long_value(text, is_first, self.sink)
    }
}

impl Page<'_, '_> {
    #[inline(never)]
    fn end_at_once(&mut self, name: Name) -> Result<Mode> {
        self.end(name).map(|()| Mode::Markup)
    }

    /// Takes an end tag that is not the innermost element's.
    #[inline(never)]
    fn end_outer(&mut self, name: Name) -> Result<()> {
        let kind = name.kind();
        self.boundary(kind)?;
        // A stray inline end tag does not end the blocks that were opened inside its element.
        let is_inline = kind.gap() == Gap::None && kind != Kind::RowGroup;
        let stopped =
            |open: &Element| kind.is_stopped_by(open.kind) || (is_inline && open.kind.gap() == Gap::Paragraph);
        let mut reach = self.open.iter().enumerate().rev().take_while(|(_, open)| open.name == name || !stopped(open));
        match reach.find(|(_, open)| open.name == name) {
            Some((index, _)) => self.close_from(index),
            None => {
                self.end_marks(kind);
                Ok(())
            }
        }
    }

    /// Ends the marks of an element that cannot end yet, as in `<b><p>one</b> two`.
    fn end_marks(&mut self, kind: Kind) {
        let has_marks = |style: &Style| style.marks.intersects(kind.marks());
        if has_marks(&self.style) {
            let marked = self.outer_styles.iter_mut().rev().take_while(|style| has_marks(style));
            marked.for_each(|style| style.marks -= kind.marks());
            self.set_style(Style { marks: self.style.marks - kind.marks(), ..self.style });
        }
    }
}
