//! One loop over the events of a story. Whatever it does not know is transparent, so that content controls, smart
//! tags, hyperlinks and shapes may wrap anything, to any depth.

use sieva_core::{Context, Gap, Result, Role, Sink, Visibility};
use sieva_drawing::Equation;
use sieva_opc::ns::{AML, M, MC, O, W};
use sieva_opc::{Part, mc};
use sieva_xml::{Event, Reader, Recent};

use super::definitions::{Definitions, ParagraphProperties};
use super::numbering;
use crate::model::{Flow, RunFormat};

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
    /// For the cell of each open table, how many columns it spans beyond its first.
    spans: Vec<u32>,
    /// The phonetic guide of the open ruby.
    guide: String,
    recent_paragraph: Recent<ParagraphProperties>,
    /// For runs that inherit being shown, and being hidden: a character style toggles that.
    recent_runs: [Recent<RunFormat>; 2],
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
    sink: &mut Sink<'_>,
) -> Result<()> {
    let (paragraph, run, deletion, asides, spans, guide, recent_paragraph, recent_runs) = Default::default();
    let flow = Flow::new(sink, role);
    let mut body = Body {
        flow,
        part,
        context,
        definitions,
        paragraph,
        run,
        deletion,
        asides,
        spans,
        guide,
        recent_paragraph,
        recent_runs,
    };
    let read = body.read(xml);
    body.flow.finish().and(read)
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
                    (M, b"oMath") => self.equation(xml)?,
                    (AML, b"annotation") => match element.raw(b"type") {
                        Some(b"Word.Deletion") => self.begin_deletion(xml.depth()),
                        Some(b"Word.Comment") => self.begin_aside(xml.depth(), Role::Comment)?,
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
            b"br" | b"cr" => flow.gap(Gap::Line, deleted)?,
            b"noBreakHyphen" => flow.character('\u{2011}', run, deleted)?,
            b"sym" => {
                let code = u32::from_str_radix(&element.attribute(b"char").unwrap_or_default(), 16).unwrap_or(0);
                flow.symbol(&element.attribute(b"font").unwrap_or_default(), code, run, deleted)?;
            }
            b"delText" => xml.for_each_text(|text| flow.text(text, run, true))?,
            b"del" | b"moveFrom" => self.begin_deletion(depth),
            b"fldChar" => match element.raw(b"fldCharType") {
                Some(b"begin") => flow.begin_field(),
                Some(b"separate") => flow.separate_field(),
                _ => flow.end_field(run, deleted)?,
            },
            b"instrText" | b"delInstrText" => flow.instruction(xml.element_text()?),
            b"fldSimple" => {
                flow.begin_field();
                flow.instruction(&element.attribute(b"instr").unwrap_or_default());
                if !element.is_empty() {
                    flow.separate_field();
                }
            }
            b"ffData" => self.form_field(xml)?,
            b"hlink" => _ = element.attribute(b"dest").inspect(|target| flow.sink().link(target)),
            b"rt" => self.guide = format!(" ({})", xml.element_text()?.split_whitespace().collect::<String>()),
            b"tbl" => {
                self.spans.push(0);
                flow.begin_table()?;
            }
            b"tcPr" | b"trPr" => self.read_grid(xml)?,
            b"tblPr" | b"tblGrid" | b"tblPrEx" | b"sdtPr" | b"sdtEndPr" | b"pPrChange" | b"binData" => {
                xml.skip_element()?
            }
            b"txbxContent" => self.begin_aside(depth, Role::Body)?,
            b"footnote" | b"endnote" if element.raw(b"type").is_some_and(|kind| kind != b"normal") => {
                xml.skip_element()?;
            }
            b"altChunk" => self.alternative_chunk(xml)?,
            b"footnote" | b"endnote" if self.part.is_none() => self.begin_aside(depth, Role::Note)?,
            b"hdr" if self.part.is_none() => self.begin_aside(depth, Role::Header)?,
            b"ftr" if self.part.is_none() => self.begin_aside(depth, Role::Footer)?,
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
                let span = self.spans.last_mut().map_or(0, std::mem::take);
                (0..=span).try_for_each(|_| self.flow.next_cell())
            }
            b"tr" => self.flow.next_row(),
            b"tbl" => {
                self.spans.pop();
                self.flow.end_table()
            }
            b"fldSimple" => self.flow.end_field(&self.run, self.deletion.is_some()),
            b"ruby" => self.flow.text(&std::mem::take(&mut self.guide), &self.run, self.deletion.is_some()),
            _ => Ok(()),
        }
    }

    fn run_properties(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let hidden = self.run.hidden.filter(|&hidden| hidden);
        let own = self.recent_runs[usize::from(hidden.is_some())].read(xml, |xml| {
            let mut own = RunFormat { hidden, ..RunFormat::default() };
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
        if let Some(part) = self.part.filter(|_| format.list.is_some_and(|list| list != 0)) {
            self.definitions.load_lists(part, self.flow.sink())?;
            let tied = properties.style.and_then(|style| self.definitions.style_levels.get(&style));
            format.level = format.level.or(tied.copied());
        }
        let mark = match properties.mark_hidden.or(style.run.hidden) {
            _ if properties.mark_deleted || self.is_deleted() => Visibility::Deleted,
            hidden => Visibility::hidden_if(hidden == Some(true)),
        };
        self.flow.start_paragraph(format, mark, &mut self.definitions.lists);
        self.paragraph = Paragraph { started: true, run: style.run, mark };
        Ok(())
    }

    fn begin_deletion(&mut self, depth: usize) {
        self.deletion.get_or_insert(depth);
    }

    fn begin_aside(&mut self, depth: usize, role: Role) -> Result<()> {
        self.flow.begin_aside(role)?;
        self.asides.push((depth, std::mem::take(&mut self.paragraph), self.run));
        Ok(())
    }

    /// Reads the properties of a row or a cell.
    fn read_grid(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let depth = xml.depth();
        while let Some(property) = xml.child(depth)? {
            let count = || property.number(b"val").unwrap_or(0).min(MAX_SPAN);
            match (property.name, self.spans.last_mut()) {
                (b"gridSpan", Some(span)) => *span = count().saturating_sub(1),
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
        self.flow.text(&equation.text, &self.paragraph.run, self.deletion.is_some())?;
        self.flow.text(&equation.deleted, &self.paragraph.run, true)
    }
}
