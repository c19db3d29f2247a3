//! Styles, and the properties that styles, paragraphs and runs have in common.

use std::collections::BTreeMap;

use sieva_charset::SymbolFont;
use sieva_core::{Error, Holds, Marks, Result, Sink, WarningKind};
use sieva_flow::{Purpose, is_code_style};
use sieva_opc::Part;
use sieva_opc::ns::{AML, W};
use sieva_xml::{Element, Reader};

use super::numbering;
use crate::model::{Lists, Locales, ParagraphFormat, RunFormat, Style, Styles, heading_level};

const MAX_STYLE_IDS: usize = 1 << 15;
const MAX_ID: usize = 253;
/// The marks that a character style turns off where the paragraph's style has turned them on.
pub(super) const TOGGLED: Marks = Marks::STRONG.union(Marks::EMPHASIS);
const STYLES_WINDOW: usize = 24 << 10;

/// What a document's stories share.
#[derive(Default)]
pub(super) struct Definitions<'p> {
    /// The styles part, which is read only as far as the text needs. Most of it is styles that nothing uses.
    unread_styles: Option<Box<Reader<'p>>>,
    /// Why it could not be read further.
    styles_failure: Option<Error>,
    styles: Styles,
    /// The number given to each style id.
    numbers: foldhash::HashMap<Vec<u8>, usize>,
    default_style: Option<usize>,
    default_run: RunFormat,
    locales: Locales,
    pub(super) lists: Lists,
    /// The numbering part, until a paragraph needs it.
    unread_numbering: Option<String>,
    /// The level that each style is tied to by a list.
    pub(super) style_levels: BTreeMap<usize, u8>,
    /// Whether the properties of a paragraph or a run have had a tracked change.
    has_revisions: bool,
}

/// The contents of a `w:pPr`.
#[derive(Clone, Copy, Default)]
pub(super) struct ParagraphProperties {
    pub(super) style: Option<usize>,
    pub(super) format: ParagraphFormat,
    pub(super) mark_hidden: Option<bool>,
    pub(super) mark_deleted: bool,
    pub(super) starts_page: bool,
}

/// An on/off property is on unless it says otherwise.
pub(super) fn is_on(element: &Element<'_>) -> bool {
    element.flag(b"val").unwrap_or(true)
}

impl<'p> Definitions<'p> {
    pub(super) fn of(main: &Part<'p>) -> Self {
        let package = main.package();
        let find = |kind: &str| main.targets(kind).chain([format!("word/{kind}.xml")]).find(|name| package.has(name));
        let mut this = Self { unread_numbering: find("numbering"), ..Self::default() };
        let open = |name: String| {
            let mut xml = package.xml(&name)?.with_window(STYLES_WINDOW);
            xml.root()?;
            Ok(Box::new(xml))
        };
        match find("styles").map(open).transpose() {
            Ok(xml) => this.unread_styles = xml,
            Err(error) => this.styles_failure = Some(error),
        }
        this.read_styles_while(|this| this.default_style.is_none());
        this
    }

    #[inline]
    fn read_styles_while(&mut self, is_lacking: impl Fn(&Self) -> bool) {
        while let Some(mut xml) = is_lacking(self).then(|| self.unread_styles.take()).flatten() {
            match self.read_next_style(&mut xml, 1) {
                Ok(more) => self.unread_styles = more.then_some(xml),
                Err(error) => self.styles_failure = Some(error),
            }
        }
    }

    /// Reports damage to the styles, which loses no text.
    pub(super) fn finish(self, sink: &mut Sink<'_>) -> Result<()> {
        if self.has_revisions {
            sink.holds(Holds::TRACKED_CHANGES);
        }
        match self.styles_failure {
            Some(error) if error.is_fatal() => return Err(error),
            Some(error) => sink.warn(WarningKind::Repaired, format_args!("some styles are unknown: {error}")),
            None => {}
        }
        Ok(())
    }

    fn style(&mut self, number: usize) -> Style {
        self.read_styles_while(|this| this.styles.lacks(number));
        self.styles.resolved(number)
    }

    /// No styles, and all text hidden.
    pub(super) fn hiding() -> Self {
        Self { default_run: RunFormat { hidden: Some(true), ..RunFormat::default() }, ..Self::default() }
    }

    /// Reads the numbering part, if that has not been done.
    pub(super) fn load_lists(&mut self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let Some(name) = self.unread_numbering.take() else { return Ok(()) };
        sink.attempt(&name, |_| {
            let mut xml = part.package().xml(&name)?;
            xml.root()?;
            numbering::read(&mut xml, self)
        })
    }

    /// The number of the style that an element's `w:val`, or other attribute, names.
    pub(super) fn style_number(&mut self, element: &Element<'_>, attribute: &[u8]) -> Option<usize> {
        let id = element.raw(attribute).filter(|id| id.len() <= MAX_ID)?;
        let next = self.numbers.len();
        self.numbers
            .get(id)
            .copied()
            .or_else(|| (next < MAX_STYLE_IDS).then(|| *self.numbers.entry(id.into()).or_insert(next)))
    }

    /// A paragraph style with all that it inherits, the document's defaults included.
    pub(super) fn paragraph_style(&mut self, number: Option<usize>) -> Style {
        let style = number.or(self.default_style).map(|number| self.style(number)).unwrap_or_default();
        let paragraph = ParagraphFormat { style_marks: style.run.emphasis.marks, ..style.paragraph };
        Style { run: style.run.over(&self.default_run), paragraph, ..style }
    }

    /// Reads the `w:styles` that has just started.
    pub(super) fn read_styles(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let depth = xml.depth();
        while self.read_next_style(xml, depth)? {}
        Ok(())
    }

    /// Reads the next child of the `w:styles` at `depth`, and says whether there was one.
    fn read_next_style(&mut self, xml: &mut Reader<'_>, depth: usize) -> Result<bool> {
        let Some(element) = xml.child(depth)? else { return Ok(false) };
        match element.name {
            b"docDefaults" => {
                let mut run = RunFormat::default();
                if xml.find(depth + 1, W, b"rPr")?.is_some() {
                    self.read_run_properties(xml, &mut run)?;
                }
                self.default_run = run;
            }
            b"style" if element.raw(b"type") != Some(b"table") => self.read_style(xml)?,
            _ => xml.skip_element()?,
        }
        Ok(true)
    }

    fn read_style(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let (depth, element) = (xml.depth(), xml.element());
        let Some(number) = self.style_number(&element, b"styleId") else { return Ok(()) };
        if element.flag(b"default") == Some(true) && element.raw(b"type") == Some(b"paragraph") {
            self.default_style = Some(number);
        }
        let is_for_characters = element.raw(b"type") == Some(b"character");
        let mut style = Style::default();
        while let Some(child) = xml.child(depth)? {
            match child.name {
                b"name" if is_for_characters && child.raw(b"val").is_some_and(is_code_style) => {
                    style.run.emphasis.set(Marks::CODE, true);
                }
                b"name" if !is_for_characters => {
                    let name = child.raw(b"val").unwrap_or_default();
                    style.paragraph.outline = heading_level(name);
                    style.paragraph.purpose = Purpose::of_style(name);
                }
                b"basedOn" => style.parent = self.style_number(&child, b"val"),
                b"pPr" => style.paragraph = self.read_paragraph_properties(xml)?.format.over(style.paragraph),
                b"rPr" => self.read_run_properties(xml, &mut style.run)?,
                _ => {}
            }
        }
        self.styles.define(number, style);
        Ok(())
    }

    /// Applies the `w:rPr` that has just started, and consumes its end.
    pub(super) fn read_run_properties(&mut self, xml: &mut Reader<'_>, run: &mut RunFormat) -> Result<()> {
        let depth = xml.depth();
        while let Some(property) = xml.child(depth)? {
            match property.name {
                b"rStyle" => {
                    if let Some(number) = self.style_number(&property, b"val") {
                        let style = self.style(number).run;
                        // Between a paragraph style and a character style, these toggle (17.7.3).
                        let hidden = (style.hidden == Some(true)) != (run.hidden == Some(true));
                        let cancelled = style.emphasis.marks & run.emphasis.marks & TOGGLED;
                        *run = RunFormat { hidden: style.hidden.map(|_| hidden).or(run.hidden), ..style.over(run) };
                        run.emphasis.set(cancelled, false);
                    }
                }
                b"rFonts" => run.symbol_font = property.raw(b"ascii").map(SymbolFont::named).or(run.symbol_font),
                b"b" => run.emphasis.set(Marks::STRONG, is_on(&property)),
                b"i" => run.emphasis.set(Marks::EMPHASIS, is_on(&property)),
                b"strike" => run.emphasis.set(Marks::STRIKE, is_on(&property)),
                b"dstrike" if is_on(&property) => run.emphasis.set(Marks::STRIKE, true),
                b"vertAlign" => run.emphasis.shift(match property.raw(b"val") {
                    Some(b"superscript") => 1,
                    Some(b"subscript") => -1,
                    _ => 0,
                }),
                b"position" => run.offset = property.number(b"val"),
                b"rPrChange" => self.has_revisions = true,
                b"vanish" => run.hidden = Some(is_on(&property)),
                b"rtl" | b"cs" => run.is_complex = Some(is_on(&property)),
                b"lang" => {
                    for attribute in property.attributes() {
                        let slot = match attribute.name {
                            b"val" => &mut run.latin,
                            b"eastAsia" | b"fareast" => &mut run.east_asian,
                            b"bidi" => &mut run.complex,
                            _ => continue,
                        };
                        *slot = self.locales.of_tag(attribute.raw).or(*slot);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the `w:pPr` that has just started.
    pub(super) fn read_paragraph_properties(&mut self, xml: &mut Reader<'_>) -> Result<ParagraphProperties> {
        let (depth, mut found) = (xml.depth(), ParagraphProperties::default());
        while let Some(property) = xml.descendant(depth)? {
            match (property.ns, property.name) {
                (W, b"pStyle") => found.style = self.style_number(&property, b"val"),
                (W, b"outlineLvl") => found.format.outline = property.number(b"val"),
                (W, b"numId" | b"ilfo") => found.format.list = property.number(b"val"),
                (W, b"ilvl") => found.format.level = property.number(b"val"),
                (W, b"vanish") => found.mark_hidden = Some(is_on(&property)),
                (W, b"framePr") => {
                    let place = property.raw(b"dropCap").or(property.raw(b"drop-cap"));
                    found.format.is_drop_cap = place.is_some_and(|place| place != b"none");
                }
                (W, b"pageBreakBefore") => found.starts_page = is_on(&property),
                (W, b"del" | b"moveFrom") => (found.mark_deleted, self.has_revisions) = (true, true),
                (W, b"ins" | b"moveTo" | b"pPrChange" | b"rPrChange") => {
                    self.has_revisions = true;
                    xml.skip_element()?;
                }
                // Word 2003 keeps headers in here, so the caller's loop takes over.
                (W, b"sectPr") => break,
                (AML, _) => {
                    found.mark_deleted |= property.raw(b"type") == Some(b"Word.Deletion");
                    xml.skip_element()?;
                }
                _ => {}
            }
        }
        Ok(found)
    }
}
