//! Tables: the sink is told which cell text belongs to, and writes the tabs and line ends between cells.

use super::Sink;
use crate::Cell;

/// Runs of empty cells and rows up to these lengths are written out. After a longer one a new chunk names its cell, so
/// that time and memory follow the cells that exist.
pub(super) const MAX_TABS: u32 = 64;
pub(super) const MAX_ROW_STEP: u32 = 3;

impl Sink<'_> {
    /// Starts a table at its first cell. A table inside another is flattened into the outer one's cell.
    pub fn begin_table(&mut self) {
        let settings = &mut self.document.settings;
        settings.table_depth += 1;
        if settings.table_depth == 1 {
            settings.cell = Cell::default();
            self.document.restyled = true;
            if let Some(open) = &mut self.open {
                open.leave_table();
            }
        }
        self.paragraph();
    }

    /// Ends the innermost table.
    pub fn end_table(&mut self) {
        self.document.settings.table_depth = self.document.settings.table_depth.saturating_sub(1);
        self.document.restyled = true;
        self.paragraph();
    }

    /// Whether a table is open.
    #[inline]
    pub fn in_table(&self) -> bool {
        self.document.settings.table_depth > 0
    }

    /// Moves to a cell of the open table, counted from 0. Tabs and line ends in its text become spaces.
    #[inline]
    pub fn cell(&mut self, row: u32, column: u32) {
        let settings = &mut self.document.settings;
        if settings.table_depth == 1 {
            settings.cell = Cell { row, column };
            self.document.moved = true;
        } else {
            self.space();
        }
    }

    /// Ends a cell, and moves to the one on its right.
    #[inline]
    pub fn next_cell(&mut self) {
        let Cell { row, column } = self.document.settings.cell;
        self.cell(row, column.saturating_add(1));
    }

    /// Ends a row, and moves to the first cell of the next.
    pub fn next_row(&mut self) {
        self.cell(self.document.settings.cell.row.saturating_add(1), 0);
        self.paragraph();
    }
}
