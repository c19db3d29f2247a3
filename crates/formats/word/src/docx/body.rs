//! One loop over the events of a story. Whatever it does not know is transparent, so that content controls, smart
//! tags, hyperlinks and shapes may wrap anything, to any depth.

use std::collections::BTreeMap;

use sieva_charset::SymbolFont;
use sieva_core::{Block, Context, DateTime, Gap, Holds, Picture, Result, Role, Sink, Visibility, WarningKind, keys};
use sieva_drawing::{Equation, PartObjects};
use sieva_flow::{KeptPictures, Objects};
use sieva_opc::ns::{AML, M, MC, O, R, W};
use sieva_opc::{Part, mc};
use sieva_xml::{Element, Event, Reader, Recent};

use super::definitions::{Definitions, ParagraphProperties, TOGGLED, is_on};
use super::numbering;
use crate::model::{Aside, Flow, Joins, RunFormat};

/// Word allows no more columns than this.
const MAX_SPAN: u32 = 63;

pub(super) struct Body<'b, 'p, 's> {
    pub(super) flow: Flow<'b, 's>,
    /// `None` in Word 2003 XML.
    pub(super) part: Option<&'b Part<'b>>,
    pub(super) context: &'b Context<'b>,
    definitions: &'b mut Definitions<'p>,
    paragraph: Paragraph,
    pub(super) run: RunFormat,
    /// The depth of the outermost open deletion.
    deletion: Option<usize>,
    /// The depth of each open aside, and the paragraph and run that it interrupts.
    asides: Vec<(usize, Paragraph, RunFormat)>,
    /// For the cell of each open table, how many columns it spans, and what it continues.
    cells: Vec<(u32, Joins)>,
    /// The phonetic guide of the open ruby.
    guide: String,
    recent_paragraph: Recent<ParagraphProperties>,
    /// One for each state of the properties that a character style toggles: hidden, strong and emphasis.
    recent_runs: [Recent<RunFormat>; 8],
    /// What is known of the picture that comes next.
    pub(super) picture: Picture,
    /// Whether an embedded object is open, whose picture only shows what is read from the object itself.
    pub(super) in_object: bool,
    /// The pictures of Word 2003 XML, and the key of each by its name.
    pub(super) kept: &'b dyn Objects,
    pub(super) kept_keys: BTreeMap<Vec<u8>, String>,
    found: &'b mut Found,
}

/// What a story says of the rest of the document.
#[derive(Default)]
pub(super) struct Found {
    /// How many footnotes and endnotes it refers to, and how many comments.
    pub(super) notes: [u32; 2],
    pub(super) comments: u32,
    /// The page breaks that were typed, and those that Word noted when it last laid the document out.
    typed_breaks: u32,
    rendered_breaks: u32,
}

impl Found {
    pub(super) fn page_breaks(&self) -> u32 {
        self.typed_breaks.max(self.rendered_breaks)
    }
}

#[derive(Clone, Copy, Default)]
struct Paragraph {
    /// Whether its properties have been applied.
    started: bool,
    /// What its runs inherit.
    run: RunFormat,
    mark: Visibility,
}

/// Gives the rest of a part as a story of this role.
pub(super) fn read(
    xml: &mut Reader<'_>,
    part: Option<&Part<'_>>,
    context: &Context<'_>,
    definitions: &mut Definitions<'_>,
    role: Role,
    found: &mut Found,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let (related, kept) = (part.map(PartObjects::new), KeptPictures::new(context));
    let mut flow = Flow::new(sink, related.as_ref().map_or(&kept as &dyn Objects, |related| related), role);
    // Word 2003 stores in line what a package has in parts of its own.
    flow.keeps_asides_for_end = part.is_none();
    match role {
        Role::Header => flow.begin_block(Block::Header)?,
        Role::Footer => flow.begin_block(Block::Footer)?,
        _ => {}
    }
    let mut body = Body {
        flow,
        part,
        context,
        definitions,
        paragraph: Paragraph::default(),
        run: RunFormat::default(),
        deletion: None,
        asides: Vec::new(),
        cells: Vec::new(),
        guide: String::new(),
        recent_paragraph: Recent::default(),
        recent_runs: Default::default(),
        picture: Picture::default(),
        in_object: false,
        kept: &kept,
        kept_keys: BTreeMap::new(),
        found,
    };
    let read = body.read(xml);
    body.flow.finish().and(read)
}

/// The id of a note, from its number among the footnotes or the endnotes.
fn note_id(name: &[u8], number: impl std::fmt::Display) -> String {
    format!("{}{number}", if name.starts_with(b"end") { "e" } else { "" })
}

fn comment(element: &Element<'_>) -> Block {
    let date = element.attribute(b"date").or(element.attribute(b"createdate"));
    Block::comment(element.attribute(b"author").unwrap_or_default(), date.and_then(|date| DateTime::parse(&date)))
}

impl Body<'_, '_, '_> {
    pub(super) fn is_deleted(&self) -> bool {
        self.deletion.is_some()
    }

    fn read(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        loop {
            match xml.next()? {
                Event::Start(element) => match (element.ns, element.name) {
                    (W, b"r") => {
                        self.ensure_paragraph()?;
                        self.run = self.paragraph.run;
                    }
                    (W, b"t") => xml.for_each_text(|text| self.flow.text(text, &self.run, self.deletion.is_some()))?,
                    (W, b"rPr") => self.run_properties(xml)?,
                    (W, b"p") => self.paragraph.started = false,
                    (W, b"pPr") => {
                        let properties =
                            self.recent_paragraph.read(xml, |xml| self.definitions.read_paragraph_properties(xml))?;
                        self.start_paragraph(properties)?;
                    }
                    (W, b"body") if !self.flow.sink().wants_text() => return Ok(()),
                    (W, _) => self.start(xml)?,
                    (MC, _) => mc::started(xml)?,
                    (M, b"oMath" | b"oMathPara") => self.equation(xml)?,
                    (AML, b"annotation") => match xml.element().raw(b"type") {
                        Some(b"Word.Deletion") => self.begin_deletion(xml.depth()),
                        Some(b"Word.Insertion") => self.flow.sink().holds(Holds::TRACKED_CHANGES),
                        Some(b"Word.Comment") => {
                            self.begin_aside(xml.depth(), Aside::Comment(comment(&xml.element())))?
                        }
                        _ => {}
                    },
                    (O, b"DocumentProperties" | b"CustomDocumentProperties") => {
                        sieva_opc::give_office_xml_properties(xml, self.flow.sink())?;
                    }
                    _ => self.drawing(xml)?,
                },
                Event::End(end) => {
                    match (end.ns, end.name) {
                        (W, b"r") => {}
                        (W, name) => self.end(name)?,
                        (MC, b"Choice") => mc::choice_ended(xml)?,
                        _ => {}
                    }
                    self.deletion.take_if(|depth| *depth > xml.depth());
                    if let Some((_, paragraph, run)) = self.asides.pop_if(|aside| aside.0 > xml.depth()) {
                        (self.paragraph, self.run) = (paragraph, run);
                        self.flow.end_aside()?;
                    }
                }
                Event::Text(_) => {}
                Event::Eof => return Ok(()),
            }
        }
    }

    fn start(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let (element, depth, deleted) = (xml.element(), xml.depth(), self.is_deleted());
        let (flow, run) = (&mut self.flow, &self.run);
        match element.name {
            b"tab" | b"ptab" => flow.character('\t', run, deleted)?,
            b"br" | b"cr" => {
                self.found.typed_breaks += u32::from(!deleted && element.raw(b"type") == Some(b"page"));
                flow.gap(Gap::Line, deleted)?;
            }
            // Each cell of a row notes the same break.
            b"lastRenderedPageBreak" if self.cells.is_empty() => self.found.rendered_breaks += 1,
            b"noBreakHyphen" => flow.character('\u{2011}', run, deleted)?,
            b"sym" => {
                let code = u32::from_str_radix(&element.attribute(b"char").unwrap_or_default(), 16).unwrap_or(0);
                flow.symbol(element.raw(b"font").and_then(SymbolFont::named), code, run, deleted)?;
            }
            b"delText" => xml.for_each_text(|text| flow.text(text, run, true))?,
            b"del" | b"moveFrom" => self.begin_deletion(depth),
            b"ins" | b"moveTo" => flow.sink().holds(Holds::TRACKED_CHANGES),
            b"fldChar" => match element.raw(b"fldCharType") {
                Some(b"begin") => flow.begin_field(),
                Some(b"separate") => flow.separate_field()?,
                _ => flow.end_field(run, deleted)?,
            },
            b"instrText" | b"delInstrText" => flow.instruction(xml.element_text()?)?,
            b"fldSimple" => {
                flow.begin_field();
                flow.instruction(&element.attribute(b"instr").unwrap_or_default())?;
                if !element.is_empty() {
                    flow.separate_field()?;
                }
            }
            b"ffData" => self.form_field(xml)?,
            b"hyperlink" | b"hlink" => self.hyperlink(&element)?,
            b"rt" => self.guide = format!(" ({})", xml.element_text()?.split_whitespace().collect::<String>()),
            b"tbl" => {
                self.cells.push((1, Joins::default()));
                flow.begin_table()?;
            }
            b"tcPr" | b"trPr" => self.read_grid(xml)?,
            b"tblPr" | b"tblGrid" | b"tblPrEx" | b"sdtPr" | b"sdtEndPr" | b"pPrChange" => xml.skip_element()?,
            b"txbxContent" => self.begin_aside(depth, Aside::TextBox)?,
            b"footnote" | b"endnote" if element.raw(b"type").is_some_and(|kind| kind != b"normal") => {
                xml.skip_element()?;
            }
            b"altChunk" => self.alternative_chunk(xml)?,
            b"footnote" | b"endnote" | b"footnoteReference" | b"endnoteReference" => self.note(&element, depth)?,
            b"comment" => flow.begin_block(comment(&element))?,
            b"commentReference" => self.found.comments += 1,
            b"hdr" if self.part.is_none() => self.begin_aside(depth, Aside::Header)?,
            b"ftr" if self.part.is_none() => self.begin_aside(depth, Aside::Footer)?,
            b"headerReference" | b"footerReference" => {
                let id = element.attribute_in(R, b"id").unwrap_or_default();
                if self.part.is_some_and(|part| !id.is_empty() && part.relationship(&id).is_none()) {
                    let message = format_args!("a header or footer: the relationship {id} is missing");
                    flow.sink().warn(WarningKind::Damaged, message);
                }
            }
            b"object" => self.in_object = true,
            b"attachedTemplate" => {
                let path = element.attribute(b"val").unwrap_or_default();
                if path.contains(['/', '\\']) {
                    flow.sink().holds(Holds::EXTERNAL_LINKS);
                }
                flow.sink().property(keys::TEMPLATE, path.rsplit(['/', '\\']).next().unwrap_or_default());
            }
            b"binData" => self.binary_data(xml)?,
            b"docSuppData" => self.macro_data(xml)?,
            b"wordDocument" if element.raw(b"macrosPresent") == Some(b"yes") => flow.sink().holds(Holds::MACROS),
            b"styles" => self.definitions.read_styles(xml)?,
            b"lists" => numbering::read(xml, self.definitions)?,
            b"docOleData" => self.ole_data(xml)?,
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &[u8]) -> Result<()> {
        match name {
            b"p" => {
                self.ensure_paragraph()?;
                self.paragraph.started = false;
                self.flow.end_paragraph(self.paragraph.mark)
            }
            b"tc" => {
                let next = (1, Joins::default());
                let (columns, joins) = self.cells.last_mut().map_or(next, |cell| std::mem::replace(cell, next));
                self.flow.end_cell(columns, joins)
            }
            b"tr" => self.flow.next_row(),
            b"tbl" => {
                self.cells.pop();
                self.flow.end_table()
            }
            b"hyperlink" | b"hlink" => self.flow.set_link(""),
            b"object" => {
                self.in_object = false;
                Ok(())
            }
            b"fldSimple" => self.flow.end_field(&self.run, self.deletion.is_some()),
            b"ruby" => self.flow.literal(&std::mem::take(&mut self.guide), &self.run, self.deletion.is_some()),
            _ => Ok(()),
        }
    }

    fn hyperlink(&mut self, element: &Element<'_>) -> Result<()> {
        // The relationships of a package tell what it holds.
        if !self.flow.sink().wants_links() && element.raw(b"dest").is_none() {
            return Ok(());
        }
        let related = self.part.zip(element.attribute_in(R, b"id")).and_then(|(part, id)| part.relationship(&id));
        let address = related.filter(|found| found.is_external).map(|found| found.target.into());
        let Some(address) = address.or(element.attribute(b"dest")) else { return Ok(()) };
        match element.attribute(b"anchor").or(element.attribute(b"bookmark")).filter(|place| !place.is_empty()) {
            Some(place) => self.flow.set_link(&format!("{address}#{place}")),
            None => self.flow.set_link(&address),
        }
    }

    /// A note or its mark. In Word 2003 a note stands in place of its mark.
    fn note(&mut self, element: &Element<'_>, depth: usize) -> Result<()> {
        let is_endnote = element.name.starts_with(b"end");
        let stated = element.number::<i64>(b"id");
        if self.part.is_some() && !element.name.ends_with(b"Reference") {
            return self
                .flow
                .begin_block(Block::Note { id: stated.map(|id| note_id(element.name, id)).unwrap_or_default() });
        }
        let count = &mut self.found.notes[usize::from(is_endnote)];
        *count = count.saturating_add(1);
        let id = note_id(element.name, stated.filter(|_| self.part.is_some()).unwrap_or((*count).into()));
        self.flow.reference(&id, &self.run, self.deletion.is_some())?;
        if self.part.is_some() {
            return Ok(());
        }
        self.begin_aside(depth, if is_endnote { Aside::Endnote(id) } else { Aside::Footnote(id) })
    }

    fn run_properties(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let hidden = self.run.hidden.filter(|&hidden| hidden);
        let toggled = self.run.emphasis.marks & TOGGLED;
        let own =
            self.recent_runs[usize::from(toggled.bits()) << 1 | usize::from(hidden.is_some())].read(xml, |xml| {
                let mut own = RunFormat { hidden, ..RunFormat::default() };
                own.emphasis.set(toggled, true);
                self.definitions.read_run_properties(xml, &mut own).map(|()| own)
            })?;
        self.run = own.over(&self.run);
        Ok(())
    }

    #[inline]
    fn ensure_paragraph(&mut self) -> Result<()> {
        if self.paragraph.started { Ok(()) } else { self.start_paragraph(ParagraphProperties::default()) }
    }

    fn start_paragraph(&mut self, properties: ParagraphProperties) -> Result<()> {
        let style = self.definitions.paragraph_style(properties.style);
        let mut format = properties.format.over(style.paragraph);
        if format.list.is_some_and(|list| list != 0)
            && let Some(part) = self.part
        {
            self.definitions.load_lists(part, self.flow.sink())?;
            let tied = properties.style.and_then(|style| self.definitions.style_levels.get(&style));
            format.level = format.level.or(tied.copied());
        }
        let mark = match properties.mark_hidden.or(style.run.hidden) {
            _ if properties.mark_deleted || self.is_deleted() => Visibility::Deleted,
            hidden => Visibility::hidden_if(hidden == Some(true)),
        };
        self.flow.start_paragraph(format, mark, &mut self.definitions.lists)?;
        self.found.typed_breaks += u32::from(properties.starts_page && self.cells.is_empty());
        self.paragraph = Paragraph { started: true, run: style.run, mark };
        Ok(())
    }

    fn begin_deletion(&mut self, depth: usize) {
        self.flow.sink().holds(Holds::TRACKED_CHANGES);
        self.deletion.get_or_insert(depth);
    }

    fn begin_aside(&mut self, depth: usize, aside: Aside) -> Result<()> {
        self.flow.begin_aside(aside)?;
        self.asides.push((depth, std::mem::take(&mut self.paragraph), self.run));
        Ok(())
    }

    /// Reads the properties of a row or a cell.
    fn read_grid(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let depth = xml.depth();
        while let Some(property) = xml.child(depth)? {
            let count = || property.number(b"val").unwrap_or(0).min(MAX_SPAN);
            match (property.name, self.cells.last_mut()) {
                (b"gridSpan", Some((columns, _))) => *columns = count().max(1),
                (b"vMerge" | b"vmerge", Some((_, joins))) => joins.above = property.raw(b"val") != Some(b"restart"),
                (b"hMerge" | b"hmerge", Some((_, joins))) => joins.left = property.raw(b"val") != Some(b"restart"),
                (b"tblHeader", _) if is_on(&property) => self.flow.set_header_row()?,
                (b"ins" | b"cellIns", _) => self.flow.sink().holds(Holds::TRACKED_CHANGES),
                (b"gridBefore", _) => (0..count()).try_for_each(|_| self.flow.next_cell())?,
                (b"del" | b"cellDel", _) => self.begin_deletion(depth - 1),
                _ => {}
            }
        }
        Ok(())
    }

    fn equation(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        self.ensure_paragraph()?;
        let equation = Equation::read(xml)?;
        self.flow.gap(Gap::Word, self.deletion.is_some())?;
        self.flow.formula(equation.formula, &self.paragraph.run, self.deletion.is_some())?;
        self.flow.literal(&equation.deleted, &self.paragraph.run, true)
    }
}
