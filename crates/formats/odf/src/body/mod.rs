//! The walk through a document's elements. It keeps a stack of what is open and does not recurse, so depth costs little.
//!
//! Elements that it does not know are transparent, and text counts wherever a paragraph is open.

mod changes;
mod drawing;
mod table;
mod text;

use sieva_core::{Context, Error, ErrorKind, Gap, Locale, Result, Role, Sink, Visibility, WarningKind};
use sieva_xml::{Element, Event, Reader};

use crate::lists::Lists;
use crate::names::{DRAW, EXTENSION, FORM, MATH, OFFICE, PRESENTATION, STYLE, SVG, TABLE, TEXT};
use crate::output::{Look, Output, Route};
use crate::package::Package;
use crate::styles::{Style, Styles};

/// What the inside of an element inherits.
#[derive(Clone, Copy, Default)]
struct State {
    /// Its language is that for Western scripts.
    look: Look,
    /// The languages for Asian and complex scripts.
    other_locales: [Locale; 2],
    in_paragraph: bool,
    in_list: bool,
    in_chart: bool,
    /// Whether the shape is a title, so that its paragraphs are headings.
    in_title: bool,
}

impl State {
    fn apply(&mut self, style: Style) {
        let [western, asian, complex] = style.locales;
        self.look.locale = western.unwrap_or(self.look.locale);
        self.other_locales = [asian.unwrap_or(self.other_locales[0]), complex.unwrap_or(self.other_locales[1])];
        self.hide_if(style.hidden == Some(true));
    }

    fn hide_if(&mut self, hidden: bool) {
        self.look.visibility = self.look.visibility.max(Visibility::hidden_if(hidden));
    }
}

/// What the end of an element calls for, besides going back to the state before it.
#[derive(Clone, Copy)]
enum Ending {
    Nothing,
    Word,
    Paragraph,
    /// Of text that is a paragraph though it is no `text:p`.
    Label,
    /// Of the phonetic guide of a ruby.
    Guide,
    List,
    Table,
    Row,
    Cell,
    Page,
    MasterText,
}

/// What to do with an element that has started.
enum Step {
    Enter,
    Skip,
    Styles,
    Meta,
    BinaryObject,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Text,
    Spreadsheet,
    Presentation,
    Drawing,
}

pub(crate) struct Walk<'w> {
    context: &'w Context<'w>,
    package: Option<&'w Package<'w>>,
    output: &'w mut Output,
    /// The folder of the chart or formula being read, or nothing.
    folder: String,
    kind: Kind,
    styles: Styles,
    lists: Lists,
    tables: table::Tables,
    deletions: changes::Deletions,
    state: State,
    /// The open elements that matter, each with its depth and the state before it.
    open: Vec<(usize, Ending, State)>,
    depth: usize,
    /// Whether white space is to be dropped, as it is after other white space.
    after_space: bool,
    pages: u32,
    objects: u32,
    master: Vec<u8>,
    label: String,
}

impl<'w> Walk<'w> {
    pub(crate) fn new(context: &'w Context<'w>, package: Option<&'w Package<'w>>, output: &'w mut Output) -> Self {
        Self {
            context,
            package,
            output,
            folder: String::new(),
            kind: Kind::Text,
            styles: Styles::default(),
            lists: Lists::default(),
            tables: table::Tables::default(),
            deletions: changes::Deletions::default(),
            state: State::default(),
            open: Vec::new(),
            depth: 0,
            after_space: true,
            pages: 0,
            objects: 0,
            master: Vec::new(),
            label: String::new(),
        }
    }

    /// Reads the styles and the content of a packaged document.
    pub(crate) fn read_parts(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let content = format!("{}content.xml", self.folder);
        let package = self.package.filter(|package| package.has(&content));
        let package = package.ok_or_else(|| Error::damaged("content.xml is missing"))?;
        match package.read_xml(&format!("{}styles.xml", self.folder), |xml| self.read(xml, sink)) {
            Err(error) if error.kind() == ErrorKind::Encrypted => return Err(error),
            read => sink.recover("styles.xml", read)?,
        };
        package.read_xml(&content, |xml| self.read(xml, sink))
    }

    /// Reads the rest of an XML document.
    pub(crate) fn read(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.depth = xml.depth();
        let read = self.walk(xml, sink);
        self.depth = 0;
        if std::mem::take(&mut self.deletions).is_open() {
            sink.warn(WarningKind::Damaged, "a tracked deletion has no end, so the text after it was taken as deleted");
        }
        self.close(sink).and(read)
    }

    fn walk(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        loop {
            match xml.next()? {
                Event::Text(text) if self.state.in_paragraph => self.characters(text, sink)?,
                Event::Text(_) => {}
                Event::Start(element) => {
                    self.depth += 1;
                    match self.start(&element, sink)? {
                        Step::Enter => continue,
                        Step::Skip => xml.skip_element()?,
                        Step::Meta => crate::meta::read(xml, sink)?,
                        Step::BinaryObject => self.binary_object(xml, sink)?,
                        Step::Styles => {
                            let read = self.styles.read(xml);
                            sink.recover("styles", read)?;
                            xml.leave(self.depth)?;
                            self.output.used_masters.extend(self.styles.used_masters.drain());
                            self.state.apply(self.styles.default);
                        }
                    }
                    self.depth = xml.depth();
                    self.close(sink)?;
                }
                Event::End(_) => {
                    self.depth = xml.depth();
                    self.close(sink)?;
                }
                Event::Eof => return Ok(()),
            }
        }
    }

    fn start(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        Ok(match (element.ns, element.name) {
            (TEXT, _) => return self.start_text(element, sink),
            (TABLE | EXTENSION, name)
                if element.ns == TABLE || name.starts_with(b"table") || name.starts_with(b"covered") =>
            {
                return self.start_table(element, sink);
            }
            (DRAW | PRESENTATION | STYLE | FORM | MATH | SVG | EXTENSION, _) => {
                return self.start_drawing(element, sink);
            }
            (OFFICE, b"annotation") => {
                self.begin_aside(Role::Comment, sink);
                self.state.look.anchor = self.tables.cell_of_sheet();
                Step::Enter
            }
            // A flat document holds its charts and formulas as documents within it.
            (OFFICE, b"meta" | b"styles" | b"master-styles") if self.depth > 2 => Step::Skip,
            (OFFICE, b"meta") if sink.wants_properties() => Step::Meta,
            (OFFICE, b"styles" | b"automatic-styles") if sink.wants_text() => Step::Styles,
            (OFFICE, b"body" | b"master-styles") if sink.wants_text() => Step::Enter,
            (
                OFFICE,
                b"master-styles" | b"body" | b"styles" | b"automatic-styles" | b"meta" | b"settings" | b"scripts",
            ) => Step::Skip,
            (OFFICE, b"font-face-decls" | b"font-decls" | b"change-info" | b"binary-data" | b"event-listeners") => {
                Step::Skip
            }
            (OFFICE, b"chart") => {
                self.enter(Ending::Nothing);
                self.state.in_chart = true;
                Step::Enter
            }
            (OFFICE, name) => {
                // OpenOffice.org 1 names the kind in an attribute of the root.
                self.kind = match if self.depth == 1 { element.raw(b"class").unwrap_or(name) } else { name } {
                    _ if self.depth > 3 || !self.folder.is_empty() => self.kind,
                    b"spreadsheet" => Kind::Spreadsheet,
                    b"presentation" => Kind::Presentation,
                    b"drawing" => Kind::Drawing,
                    _ => self.kind,
                };
                Step::Enter
            }
            _ => Step::Enter,
        })
    }

    /// Lets the element that has started change the state until it ends.
    #[inline]
    fn enter(&mut self, ending: Ending) {
        self.open.push((self.depth, ending, self.state));
    }

    /// Ends the elements that are no longer open.
    #[inline]
    fn close(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        while let Some((_, ending, outer)) = self.open.pop_if(|(depth, ..)| *depth > self.depth) {
            match ending {
                Ending::Nothing => {}
                Ending::Word => self.gap(Gap::Word, sink),
                Ending::Paragraph => self.end_paragraph(&outer, sink)?,
                Ending::Label => self.gap(Gap::Paragraph, sink),
                Ending::Guide => self.write(")", sink)?,
                Ending::List => self.lists.end(),
                Ending::Table => self.end_table(sink)?,
                Ending::Row => self.end_row(sink)?,
                Ending::Cell => self.end_cell(sink)?,
                Ending::Page => self.output.give_asides(sink)?,
                Ending::MasterText => self.output.end_master_text(&self.master),
            }
            self.after_space &= self.state.look.route == outer.look.route;
            self.state = outer;
        }
        Ok(())
    }

    #[inline]
    fn gap(&mut self, gap: Gap, sink: &mut Sink<'_>) {
        self.output.gap(gap, self.state.look.route, sink);
        if self.deletions.is_open() {
            self.output.gap(gap, Route::Aside, sink);
        }
    }

    /// Starts text that lies beside the text around it.
    fn begin_aside(&mut self, role: Role, sink: &mut Sink<'_>) {
        self.enter(Ending::Nothing);
        self.state = State { in_paragraph: false, in_list: false, in_title: false, ..self.state };
        self.state.look.role = role;
        if self.state.look.route == Route::Direct {
            self.state.look.route = Route::Aside;
        }
        self.gap(Gap::Paragraph, sink);
    }

    /// Gives the value of an attribute as a paragraph beside the text.
    fn aside(&mut self, text: &str, hidden: bool, sink: &mut Sink<'_>) -> Result<()> {
        let mut look = self.state.look;
        look.visibility = look.visibility.max(Visibility::hidden_if(hidden));
        if look.route == Route::Direct {
            look.route = Route::Aside;
        }
        self.output.gap(Gap::Paragraph, look.route, sink);
        self.output.text(text, &look, sink)?;
        self.output.gap(Gap::Paragraph, look.route, sink);
        Ok(())
    }

    /// Starts what stands for a picture, a shape or a table where that cannot be seen.
    fn begin_description(&mut self, sink: &mut Sink<'_>) {
        self.begin_aside(Role::Body, sink);
        self.enter(Ending::Label);
        self.state.hide_if(true);
        self.state.in_paragraph = true;
    }
}
