//! Tables and sheets: OpenDocument 1.3 part 3, 9.
//!
//! Repeating an empty cell or row only moves a counter. What has text is recorded, and given again.

use sieva_core::{Cell, Gap, Result, Role, Section, Sink, Visibility, WarningKind};
use sieva_xml::{Element, parse_number};

use super::{Ending, Kind, Step, Walk};
use crate::output::{Recording, Route};
use crate::styles::Family;

/// How many runs of text one repeated row or cell may grow to, and all of them in a document.
const MAX_COPIES: u64 = 100_000;
const MAX_TOTAL_COPIES: u64 = 20_000_000;
/// LibreOffice shows an unformatted number of up to this length with all its digits.
const SHOWN_IN_FULL: usize = 8;

/// The outermost table. Those inside it, and those in notes and headers, are flattened to their paragraphs.
#[derive(Default)]
pub(super) struct Tables {
    /// How many tables are open.
    nesting: u32,
    is_sheet: bool,
    columns: Vec<Columns>,
    at: Cell,
    rows_repeated: u32,
    columns_repeated: u32,
    /// Where in the recording the current cell starts.
    cell_start: usize,
    /// The depth of the paragraphs of the current cell, if its value has been given in their place.
    replaced_depth: Option<usize>,
    in_cell: bool,
    copies: u64,
}

/// Columns that are alike, up to `end`.
#[derive(Clone, Copy, Default)]
struct Columns {
    end: u32,
    hidden: bool,
    has_number_format: bool,
}

impl Tables {
    #[inline]
    pub(super) fn in_sheet(&self) -> bool {
        self.is_sheet && self.nesting > 0
    }

    pub(super) fn cell_of_sheet(&self) -> Option<Cell> {
        (self.in_sheet() && self.in_cell).then_some(self.at)
    }

    #[inline]
    pub(super) fn value_replaces_text(&self, depth: usize) -> bool {
        self.replaced_depth == Some(depth)
    }

    /// How many of `wanted` further copies of `pieces` runs of text to give.
    fn allow(&mut self, wanted: u32, pieces: usize, sink: &mut Sink<'_>) -> u32 {
        let room = MAX_COPIES.min(MAX_TOTAL_COPIES - self.copies);
        let allowed = room.checked_div(pieces as u64).unwrap_or(0).min(wanted.into());
        self.copies += allowed * pieces as u64;
        if pieces > 0 && allowed < wanted.into() {
            sink.warn(
                WarningKind::Repaired,
                "the same cells are repeated a great many times, and not all copies are given",
            );
        }
        allowed as u32
    }
}

fn is_collapsed(visibility: &[u8]) -> bool {
    matches!(visibility, b"collapse" | b"filter")
}

impl Walk<'_> {
    pub(super) fn start_table(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        let is_outermost = self.tables.nesting == 1 && self.state.look.route == Route::Direct;
        match element.name {
            b"table-cell" | b"covered-table-cell" if is_outermost => self.begin_cell(element, sink)?,
            b"table-row" if is_outermost => {
                self.enter(Ending::Row);
                self.tables.rows_repeated = 1;
                for attribute in element.attributes() {
                    match attribute.name {
                        b"number-rows-repeated" => {
                            self.tables.rows_repeated = parse_number(attribute.raw).unwrap_or(1).max(1)
                        }
                        b"visibility" => self.state.hide_if(is_collapsed(attribute.raw)),
                        _ => {}
                    }
                }
                self.output.echo = (self.tables.rows_repeated > 1).then(Recording::default);
            }
            b"table-column" if is_outermost && self.tables.is_sheet && self.tables.columns.len() < 1 << 16 => {
                let start = self.tables.columns.last().map_or(0, |last| last.end);
                let style = element.raw(b"default-cell-style-name").map(|name| self.styles.named(Family::Cell, name));
                self.tables.columns.push(Columns {
                    end: start.saturating_add(element.number(b"number-columns-repeated").unwrap_or(1)),
                    hidden: element.raw(b"visibility").is_some_and(is_collapsed),
                    has_number_format: style.is_some_and(|style| style.has_number_format),
                });
            }
            b"table" | b"sub-table" if self.state.look.route == Route::Direct => self.begin_table(element, sink)?,
            b"tracked-changes" if sink.wants_visibility(Visibility::Deleted) => {
                self.begin_aside(Role::Body, sink);
                self.state.look.visibility = Visibility::Deleted;
            }
            b"help-message" | b"error-message" => {
                self.begin_aside(Role::Comment, sink);
                element.attribute(b"title").map_or(Ok(()), |title| self.aside(&title, false, sink))?;
            }
            b"title" | b"desc" => self.begin_description(sink),
            b"tracked-changes" | b"dde-links" => return Ok(Step::Skip),
            _ => {}
        }
        Ok(Step::Enter)
    }

    fn begin_table(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.enter(Ending::Table);
        (self.state.in_paragraph, self.state.in_list) = (false, false);
        self.tables.nesting += 1;
        if self.tables.nesting > 1 {
            self.gap(Gap::Paragraph, sink);
            return Ok(());
        }
        let is_sheet = self.kind == Kind::Spreadsheet;
        self.tables = Tables { nesting: 1, is_sheet, copies: self.tables.copies, ..Tables::default() };
        self.state.hide_if(self.styles.of(Family::Table, element).is_some_and(|style| style.hidden == Some(true)));
        if is_sheet {
            let name = element.attribute(b"name").unwrap_or_default();
            sink.set_section(Section::Sheet(name.as_ref().into()));
            sink.set_visibility(self.state.look.visibility);
            sink.set_locale(self.state.look.locale);
            sink.paragraph_as(Role::Heading(1), &name)?;
        }
        sink.begin_table();
        Ok(())
    }

    pub(super) fn end_table(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        self.tables.nesting -= 1;
        if self.tables.nesting > 0 {
            return Ok(());
        }
        sink.end_table();
        if self.tables.is_sheet { self.output.give_asides(sink) } else { Ok(()) }
    }

    fn begin_cell(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (mut repeated, mut number, mut style, mut is_plain_number) = (1, None, None, false);
        for attribute in element.attributes() {
            match attribute.name {
                b"number-columns-repeated" => repeated = parse_number(attribute.raw).unwrap_or(1).max(1),
                b"value" | b"string-value" | b"date-value" | b"time-value" | b"boolean-value" => {
                    number = Some(attribute)
                }
                // LibreOffice says in a second attribute of this name that a number is an error.
                b"value-type" => is_plain_number = attribute.raw == b"float",
                b"style-name" => style = Some(attribute.raw),
                _ => {}
            }
        }
        let tables = &mut self.tables;
        if element.is_empty() && number.is_none() {
            tables.at.column = tables.at.column.saturating_add(repeated);
            return Ok(());
        }
        let column = tables.columns.get(tables.columns.partition_point(|columns| columns.end <= tables.at.column));
        let column = column.copied().unwrap_or_default();
        (tables.columns_repeated, tables.in_cell, self.output.column) = (repeated, true, tables.at.column);
        sink.cell(tables.at.row, tables.at.column);
        if repeated > 1 || self.output.echo.is_some() {
            tables.cell_start = self.output.echo.get_or_insert_default().pieces.len();
        }
        self.enter(Ending::Cell);
        self.state.hide_if(column.hidden);
        let is_formatted =
            || style.map_or(column.has_number_format, |name| self.styles.named(Family::Cell, name).has_number_format);
        let is_rounded =
            |raw: &[u8]| self.tables.is_sheet && is_plain_number && raw.len() > SHOWN_IN_FULL && !is_formatted();
        if let Some(value) = number.filter(|value| element.is_empty() || is_rounded(value.raw)) {
            self.tables.replaced_depth = Some(self.depth + 1);
            // LibreOffice writes more digits than it takes to name the number.
            let text = value.value();
            let number =
                text.parse().ok().filter(|number: &f64| is_plain_number && (1e-15..1e30).contains(&number.abs()));
            self.write(&number.map_or(text, |number| number.to_string().into()), sink)?;
        }
        Ok(())
    }

    pub(super) fn end_cell(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let tables = &mut self.tables;
        if let Some(echo) = self.output.echo.as_mut().filter(|_| tables.columns_repeated > 1) {
            let cell = tables.cell_start..echo.pieces.len();
            for copy in 1..=tables.allow(tables.columns_repeated - 1, cell.len(), sink) {
                let column = tables.at.column.saturating_add(copy);
                sink.cell(tables.at.row, column);
                echo.pieces[cell.clone()].iter().try_for_each(|piece| piece.give(sink))?;
                if tables.rows_repeated > 1 {
                    echo.copy(cell.clone(), column);
                }
            }
            self.output.echo.take_if(|_| tables.rows_repeated <= 1);
        }
        tables.at.column = tables.at.column.saturating_add(tables.columns_repeated);
        (tables.in_cell, tables.replaced_depth) = (false, None);
        Ok(())
    }

    pub(super) fn end_row(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let tables = &mut self.tables;
        if let Some(echo) = self.output.echo.take() {
            for copy in 1..=tables.allow(tables.rows_repeated.saturating_sub(1), echo.pieces.len(), sink) {
                for piece in &echo.pieces {
                    sink.cell(tables.at.row.saturating_add(copy), piece.column);
                    piece.give(sink)?;
                }
            }
        }
        tables.at = Cell { row: tables.at.row.saturating_add(tables.rows_repeated), column: 0 };
        self.output.relieve(sink)
    }
}
