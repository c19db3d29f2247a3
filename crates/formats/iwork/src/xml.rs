//! iWork '09 and earlier: one XML file, in which all three programs share their text and their tables.

use std::io::Read;

use sieva_core::{Block, Cell, Error, Holds, PropertyKey, Result, Role, Section, Sink, Visibility, keys};
use sieva_xml::{Element, Event, Reader};

use crate::{KEYNOTE, NUMBERS, PAGES};

/// Deeper elements are refused, since each costs some of the stack.
const DEEPEST: usize = 200;

pub(crate) fn read(input: impl Read, sink: &mut Sink<'_>) -> Result<()> {
    let mut xml = Reader::new(input, &[]);
    sink.set_media_type(match xml.root()?.namespace_uri().rsplit('/').next() {
        Some("sl") => PAGES,
        Some("ls") => NUMBERS,
        Some("keynote2") => KEYNOTE,
        _ => return Err(Error::damaged("the index is not one of iWork's")),
    });
    let mut document = Document { xml, pages: None, slides: 0, sheets: 0, is_in_master: false };
    document.children(false, sink)?;
    sink.optional_property(keys::PAGE_COUNT, document.pages.map(i64::from));
    sink.optional_property(keys::SLIDE_COUNT, Some(i64::from(document.slides)).filter(|&count| count > 0));
    sink.optional_property(keys::SHEET_COUNT, Some(document.sheets).filter(|&count| count > 0));
    Ok(())
}

struct Document<'a> {
    xml: Reader<'a>,
    pages: Option<u32>,
    slides: u32,
    sheets: i64,
    is_in_master: bool,
}

impl Document<'_> {
    /// Reads to the end of the element that has just started.
    fn children(&mut self, is_text: bool, sink: &mut Sink<'_>) -> Result<()> {
        if self.xml.depth() > DEEPEST {
            return Err(Error::damaged("the elements are nested too deeply"));
        }
        loop {
            match self.xml.next()? {
                Event::Start(_) => self.element(is_text, sink)?,
                Event::Text(text) if is_text => sink.text(text)?,
                Event::Text(_) => {}
                Event::End(_) | Event::Eof => return Ok(()),
            }
        }
    }

    fn in_role(&mut self, role: Role, sink: &mut Sink<'_>) -> Result<()> {
        sink.scoped(|sink| {
            sink.set_role(role);
            self.children(false, sink)
        })
    }

    fn element(&mut self, is_text: bool, sink: &mut Sink<'_>) -> Result<()> {
        let element = self.xml.element();
        match element.name {
            b"metadata" => self.metadata(sink),
            // What a new section or table would start with, and the hints in an empty box.
            b"section-prototypes"
            | b"tabular-prototypes"
            | b"stylesheet"
            | b"calc-engine"
            | b"ghost-text"
            | b"ghost-text-ref" => self.xml.skip_element(),
            name if self.is_in_master && (name.ends_with(b"-placeholder") || name == b"bullets") => {
                self.xml.skip_element()
            }
            b"theme-list" => {
                self.is_in_master = true;
                self.children(false, sink).map(|()| self.is_in_master = false)
            }
            b"slide" => {
                self.slides = self.slides.saturating_add(1);
                sink.set_section(Section::Slide(self.slides));
                sink.set_visibility(Visibility::hidden_if(element.flag(b"hidden") == Some(true)));
                self.children(false, sink)
            }
            b"workspace" => {
                self.sheets += 1;
                let name = element.attribute(b"workspace-name").unwrap_or_default();
                sink.set_section(Section::Sheet(name.to_string()));
                sink.paragraph_as(Role::Heading(1), &name)?;
                self.children(false, sink)
            }
            b"title-placeholder" => self.in_role(Role::Heading(1), sink),
            b"header" => self.in_role(Role::Header, sink),
            b"footer" => self.in_role(Role::Footer, sink),
            b"footnotes" => self.in_role(Role::Note, sink),
            b"sticky-note" | b"annotation" => self.in_role(Role::Comment, sink),
            b"notes" => sink.within(Block::SpeakerNotes, |sink| self.children(false, sink)),
            b"tabular-model" => {
                let name = element.attribute(b"name").unwrap_or_default();
                crate::table_name(&name, element.flag(b"name-is-visible") == Some(true), sink)?;
                self.children(false, sink)
            }
            b"grid" => {
                let columns = element.number(b"numcols").unwrap_or(1);
                sink.begin_table();
                let read = self.grid(columns, sink);
                sink.end_table();
                read
            }
            b"chart-row_names" | b"chart-column_names" => {
                self.strings()?.iter().try_for_each(|name| sink.paragraph_as(Role::Body, name))
            }
            b"chart-name" | b"category-title" | b"value-title" => {
                sink.paragraph_as(Role::Body, &element.attribute(b"string").unwrap_or_default())?;
                self.xml.skip_element()
            }
            // The body marks where each page starts, from 0, and floating shapes are grouped by their pages, from 1.
            b"page-start" | b"page-group" => {
                let started = element.number(b"page-index").map(|index: u32| index.saturating_add(1));
                self.pages = self.pages.max(started.or(element.number(b"page")));
                self.children(is_text, sink)
            }
            b"p" => self.children(true, sink).map(|()| sink.paragraph()),
            b"link" => {
                sink.set_link(element.attribute(b"href").as_deref());
                self.children(is_text, sink).map(|()| sink.set_link(None))
            }
            b"changed" | b"change" if element.raw(b"kind") == Some(b"deletion") => sink.scoped(|sink| {
                sink.holds(Holds::TRACKED_CHANGES);
                sink.set_visibility(Visibility::Deleted);
                self.children(is_text, sink)
            }),
            b"tab" | b"br" | b"lnbr" | b"crbr" | b"intratopicbr" => {
                if element.name == b"tab" {
                    sink.space()
                } else {
                    sink.line()
                }
                self.xml.skip_element()
            }
            b"text-storage" => self.children(false, sink),
            _ => self.children(is_text, sink),
        }
    }

    fn grid(&mut self, columns: u32, sink: &mut Sink<'_>) -> Result<()> {
        let grid = self.xml.depth();
        while let Some(part) = self.xml.child(grid)? {
            if part.name != b"datasource" {
                continue;
            }
            let mut last = None;
            while let Some(cell) = self.xml.child(grid + 1)? {
                let at = next_cell(last, cell.number(b"ct"), columns);
                last = Some(at);
                sink.cell(at.row, at.column);
                sink.text(&value_of(&cell))?;
                self.cell(sink)?;
            }
        }
        Ok(())
    }

    /// Reads what is inside a cell: its text, a formula's result, or the choice that was made in a menu.
    fn cell(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let (depth, mut choices, mut choice) = (self.xml.depth(), Vec::new(), None);
        while let Some(inner) = self.xml.descendant(depth)? {
            match inner.name {
                b"t" | b"n" => choice = inner.attribute(b"ID").map(|id| id.into_owned()),
                b"ct" if inner.raw(b"s").is_none() => {
                    self.children(false, sink)?;
                    continue;
                }
                b"proxied-cell-ref" => {
                    let chosen = inner.attribute(b"IDREF").unwrap_or_default();
                    sink.text(
                        choices.iter().find(|(id, _)| *id == chosen).map_or("", |(_, text): &(String, String)| text),
                    )?;
                    continue;
                }
                b"rn" | b"rd" | b"rb" | b"ct" => {}
                _ => continue,
            }
            let value =
                if inner.name == b"ct" { inner.attribute(b"s").unwrap_or_default().into() } else { value_of(&inner) };
            match &choice {
                Some(id) if !value.is_empty() => choices.push((id.clone(), value)),
                _ => sink.text(&value)?,
            }
        }
        Ok(())
    }

    fn metadata(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        const KEYS: [(&[u8], PropertyKey); 5] = [
            (b"title", keys::TITLE),
            (b"authors", keys::AUTHOR),
            (b"keywords", keys::KEYWORDS),
            (b"comment", keys::COMMENT),
            (b"copyright", keys::COPYRIGHT),
        ];
        let depth = self.xml.depth();
        while let Some(property) = self.xml.child(depth)? {
            if let Some((_, key)) = KEYS.into_iter().find(|(name, _)| *name == property.name) {
                sink.property(key, self.strings()?);
            }
        }
        Ok(())
    }

    fn strings(&mut self) -> Result<Vec<String>> {
        let (depth, mut strings) = (self.xml.depth(), Vec::new());
        while let Some(element) = self.xml.descendant(depth)? {
            strings.extend(element.attribute(b"string").filter(|text| !text.is_empty()).map(|text| text.into_owned()));
        }
        Ok(strings)
    }
}

/// A cell is the next one unless it gives a step: to the right, or from 128 on, back to the left in the next row.
fn next_cell(last: Option<Cell>, step: Option<u32>, columns: u32) -> Cell {
    match (last, step) {
        (None, step) => Cell { row: 0, column: step.unwrap_or(0) },
        (Some(last), Some(step @ ..128)) => Cell { column: last.column.saturating_add(step), ..last },
        (Some(last), Some(step)) => {
            Cell { column: last.column.saturating_add(step).saturating_sub(256), ..last.first_in_next_row() }
        }
        (Some(last), None) if last.next_in_row().column >= columns => last.first_in_next_row(),
        (Some(last), None) => last.next_in_row(),
    }
}

/// What the attributes of a cell or of a result say.
fn value_of(cell: &Element<'_>) -> String {
    let real = |name: &[u8]| cell.attribute(name)?.parse::<f64>().ok();
    if matches!(cell.name, b"cb" | b"b" | b"rb") {
        return if cell.flag(b"v") == Some(true) { "TRUE" } else { "FALSE" }.into();
    }
    let dated = || real(b"cell-date").map(crate::date).or_else(|| real(b"du").map(crate::duration));
    real(b"v").map(crate::number).or_else(dated).unwrap_or_default()
}
