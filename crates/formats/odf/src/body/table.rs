//! Tables and sheets: OpenDocument 1.3 part 3, 9.
//!
//! Repeating an empty cell or row only moves a counter. What has text is recorded, and given again.

use sieva_core::{Cell, Holds, Result, Role, Section, Sink, Visibility, WarningKind};
use sieva_flow::{Action, Script, Span};
use sieva_xml::{Element, parse_number};

use super::{Ending, Kind, Step, Walk};
use crate::output::Route;
use crate::styles::Family;

/// How many runs of text the repeated rows and cells of a document may grow to, and how many are given of a repeat
/// that would pass that.
const MAX_COPIES: u64 = 20_000_000;
const COPIES_PAST_LIMIT: u64 = 10_000;
/// Tables nested more deeply are flattened to their paragraphs.
const MAX_NESTING: usize = 32;

#[derive(Default)]
pub(super) struct Tables {
    pub(super) open: Vec<Table>,
    /// How many more are open than are followed.
    excess: u32,
    copies: u64,
    pub(super) sheets: u32,
    /// The depth of the paragraphs of the current cell, if its value has been given in their place.
    pub(super) replaced_depth: Option<usize>,
}

#[derive(Default)]
pub(super) struct Table {
    pub(super) is_sheet: bool,
    /// Whether what is repeated in it is given again.
    repeats: bool,
    has_header_row: bool,
    columns: Vec<Columns>,
    pub(super) at: Cell,
    rows_repeated: u32,
    columns_repeated: u32,
    /// Where in the echo the current cell starts.
    cell_start: usize,
    /// The column, the count and the echo of each run of cells in a repeated row.
    cells: Vec<(u32, u32, Span)>,
    in_cell: bool,
}

/// Columns that are alike, up to `end`.
#[derive(Clone, Copy, Default)]
pub(super) struct Columns {
    end: u32,
    hidden: bool,
    pub(super) style: crate::styles::Style,
}

impl Tables {
    /// Whether the innermost table is a sheet.
    #[inline]
    pub(super) fn in_sheet(&self) -> bool {
        self.open.last().is_some_and(|table| table.is_sheet)
    }

    pub(super) fn cell_of_sheet(&self) -> Option<Cell> {
        self.open.first().filter(|table| table.is_sheet && table.in_cell).map(|table| table.at)
    }

    /// How many of `wanted` further copies of `runs` runs of text to give.
    fn allow(&mut self, wanted: u32, runs: u64, sink: &mut Sink<'_>) -> u32 {
        if runs == 0 {
            return 0;
        }
        let room = MAX_COPIES.saturating_sub(self.copies);
        let mut allowed = u64::from(wanted);
        if allowed.saturating_mul(runs) > room {
            allowed = COPIES_PAST_LIMIT.min(room) / runs;
            sink.warn(
                WarningKind::Limit,
                "cells are repeated more than 20 million times, and not all copies are given",
            );
        }
        self.copies += allowed * runs;
        allowed as u32
    }
}

fn is_collapsed(visibility: &[u8]) -> bool {
    matches!(visibility, b"collapse" | b"filter")
}

/// What it costs to give a span again, in runs of text.
fn runs_in(echo: &Script, span: &Span) -> u64 {
    /// A run of text with its settings, its cell and its gaps.
    const ACTIONS_IN_RUN: usize = 12;
    if echo.has_content(span.clone()) { span.len().div_ceil(ACTIONS_IN_RUN) as u64 } else { 0 }
}

impl Walk<'_, '_, '_> {
    pub(super) fn start_table(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        let is_followed = self.tables.excess == 0 && self.state.in_table;
        match (element.name, self.tables.open.last_mut().filter(|_| is_followed)) {
            (b"table-cell" | b"covered-table-cell", Some(table)) if !table.in_cell => self.begin_cell(element, sink)?,
            (b"table-row", Some(table)) if !table.in_cell => {
                let mut is_hidden = false;
                table.rows_repeated = 1;
                for attribute in element.attributes() {
                    match attribute.name {
                        b"number-rows-repeated" => {
                            table.rows_repeated = parse_number(attribute.raw).unwrap_or(1).max(1)
                        }
                        b"visibility" => is_hidden = is_collapsed(attribute.raw),
                        _ => {}
                    }
                }
                if table.repeats && table.rows_repeated > 1 {
                    self.output.begin_echo();
                }
                self.enter(Ending::Row);
                self.state.hide_if(is_hidden);
            }
            (b"table-header-rows", Some(_)) => {
                self.enter(Ending::HeaderRows);
                self.act(Action::HeaderCell(true), "", sink)?;
            }
            (b"table-column", Some(table)) if table.is_sheet && table.columns.len() < 1 << 16 => {
                let start = table.columns.last().map_or(0, |last| last.end);
                let style = element.raw(b"default-cell-style-name").map(|name| self.styles.named(Family::Cell, name));
                table.columns.push(Columns {
                    end: start.saturating_add(element.number(b"number-columns-repeated").unwrap_or(1)),
                    hidden: element.raw(b"visibility").is_some_and(is_collapsed),
                    style: style.unwrap_or_default(),
                });
            }
            (b"table" | b"sub-table", _) => self.begin_table(element, sink)?,
            (b"tracked-changes", _) => {
                sink.holds(if element.is_empty() { Holds::empty() } else { Holds::TRACKED_CHANGES });
                if !sink.wants_visibility(Visibility::Deleted) {
                    return Ok(Step::Skip);
                }
                self.begin_aside(Role::Body, sink)?;
                self.state.look.visibility = Visibility::Deleted;
            }
            (b"help-message" | b"error-message", _) => {
                self.begin_aside(Role::Comment, sink)?;
                element.attribute(b"title").map_or(Ok(()), |title| self.aside(&title, sink))?;
            }
            (b"title" | b"desc", _) => return Ok(Step::Description),
            (b"table-source" | b"cell-range-source", _) => {
                sink.linked_object(&element.attribute(b"href").unwrap_or_default())
            }
            (b"dde-links", _) => {
                sink.holds(Holds::EXTERNAL_LINKS);
                return Ok(Step::Skip);
            }
            _ => {}
        }
        Ok(Step::Enter)
    }

    fn begin_table(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.enter(Ending::Table);
        (self.state.in_paragraph, self.state.in_list, self.state.in_table) = (false, false, true);
        self.state.look.purpose = None;
        if self.state.look.role.is_main_flow() {
            self.state.look.role = Role::Body;
        }
        if let Some(frame) = self.frames.last_mut() {
            frame.has_content = true;
        }
        if self.tables.open.len() == MAX_NESTING {
            self.tables.excess += 1;
            return Ok(());
        }
        self.state.hide_if(self.styles.of(Family::Table, element).is_some_and(|style| style.hidden == Some(true)));
        let is_outermost =
            self.tables.open.is_empty() && self.folder.is_empty() && self.state.look.route == Route::Direct;
        let is_sheet = is_outermost && self.kind == Kind::Spreadsheet;
        let has_header_row = element.flag(b"use-first-row-styles") == Some(true);
        self.tables.open.push(Table { is_sheet, repeats: is_outermost, has_header_row, ..Table::default() });
        if is_sheet {
            self.tables.sheets = self.tables.sheets.saturating_add(1);
            let name = element.attribute(b"name").unwrap_or_default();
            sink.set_section(Section::Sheet(name.as_ref().into()));
            sink.set_visibility(self.state.look.visibility);
            sink.set_locale(self.state.look.locale);
            sink.set_marks(sieva_core::Marks::empty());
            sink.set_role(Role::Body);
            sink.paragraph_as(Role::Heading(1), &name)?;
            sink.begin_sheet();
            return Ok(());
        }
        self.output.open(Action::BeginTable, &self.state.look, sink)?;
        if has_header_row { self.act(Action::HeaderCell(true), "", sink) } else { Ok(()) }
    }

    pub(super) fn end_table(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        if self.tables.excess > 0 {
            self.tables.excess -= 1;
            return Ok(());
        }
        let table = self.tables.open.pop();
        self.output.structure(Action::EndTable, self.state.look.route, sink)?;
        if table.is_some_and(|table| table.is_sheet) { self.output.give_asides(sink) } else { Ok(()) }
    }

    fn begin_cell(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let cell = super::cell::Stated::of(element);
        let Some(table) = self.tables.open.last_mut() else { return Ok(()) };
        if element.is_empty() && !cell.has_content() {
            table.at.column = table.at.column.saturating_add(cell.repeated);
            return Ok(());
        }
        let column = table.columns.get(table.columns.partition_point(|columns| columns.end <= table.at.column));
        let column = column.copied().unwrap_or_default();
        (table.columns_repeated, table.in_cell) = (cell.repeated, true);
        self.output.structure(Action::Cell(table.at), self.state.look.route, sink)?;
        if table.repeats && (cell.repeated > 1 || table.rows_repeated > 1) {
            table.cell_start = self.output.begin_echo();
        }
        self.enter(Ending::Cell);
        self.state.hide_if(column.hidden);
        if cell.span != [1, 1] {
            self.act(Action::Span(cell.span[0], cell.span[1]), "", sink)?;
        }
        self.give_value(&cell, element.is_empty(), &column, sink)
    }

    pub(super) fn end_cell(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        self.give_owed_value(sink)?;
        self.tables.replaced_depth = None;
        let Some(table) = self.tables.open.last_mut() else { return Ok(()) };
        let (at, count) = (table.at, table.columns_repeated);
        table.at.column = at.column.saturating_add(count);
        table.in_cell = false;
        if !table.repeats || (count == 1 && table.rows_repeated <= 1) {
            return Ok(());
        }
        // A repeated row is given again as a whole, and so are the copies of its cells.
        self.output.settle(Route::Direct, sink)?;
        let (span, is_row_repeated) = (table.cell_start..self.output.begin_echo(), table.rows_repeated > 1);
        let echo = self.output.end_echo();
        let copies = self.tables.allow(count - 1, runs_in(&echo, &span), sink);
        self.repeat(&echo, &span, Cell { column: at.column.saturating_add(1), ..at }, copies, sink)?;
        if is_row_repeated && let Some(table) = self.tables.open.last_mut() {
            if echo.has_content(span.clone()) {
                table.cells.push((at.column, copies + 1, span));
            }
            self.output.resume_echo(echo);
        }
        Ok(())
    }

    /// Gives the content of a cell again in `count` cells from `first` on.
    fn repeat(&mut self, echo: &Script, span: &Span, first: Cell, count: u32, sink: &mut Sink<'_>) -> Result<()> {
        if echo.is_full() && count > 0 {
            sink.warn(WarningKind::Limit, "a repeated row holds more than 8 MiB, and its copies are not given in full");
        }
        for copy in 0..count {
            self.act(Action::Cell(Cell { column: first.column.saturating_add(copy), ..first }), "", sink)?;
            echo.actions(span.clone()).try_for_each(|(action, text)| self.act(action.clone(), text, sink))?;
        }
        Ok(())
    }

    pub(super) fn end_row(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let Some(table) = self.tables.open.last_mut() else { return Ok(()) };
        let (row, count, is_sheet) = (table.at.row, table.rows_repeated, table.is_sheet);
        table.at = Cell { row: row.saturating_add(count), column: 0 };
        let ends_header = std::mem::take(&mut table.has_header_row);
        if table.repeats && count > 1 {
            let (cells, echo) = (std::mem::take(&mut table.cells), self.output.end_echo());
            let runs = cells.iter().map(|(_, count, span)| u64::from(*count) * runs_in(&echo, span)).sum();
            for copy in 1..=self.tables.allow(count - 1, runs, sink) {
                for (column, count, span) in &cells {
                    self.repeat(&echo, span, Cell { row: row.saturating_add(copy), column: *column }, *count, sink)?;
                }
            }
        }
        if ends_header {
            self.act(Action::HeaderCell(false), "", sink)?;
        }
        if is_sheet && self.output.is_crowded() {
            sink.end_table();
            self.output.give_asides(sink)?;
            sink.begin_sheet();
        }
        Ok(())
    }
}
