//! Which row and column each cell of a table lands in, given the spans of those before it.

use sieva_core::Cell;

/// The standard's own limit on `colspan`. Spans further right than this are ignored.
const MOST_COLUMNS: u32 = 1000;

#[derive(Default)]
pub(super) struct Grid {
    /// The current row, counted from 1, so that 0 is "before the first".
    rows: u32,
    next_column: u32,
    /// For each column, the last row that a cell from above reaches into.
    covered_to: Vec<u32>,
}

impl Grid {
    pub(super) fn start_row(&mut self) {
        self.rows = self.rows.saturating_add(1);
        self.next_column = 0;
    }

    pub(super) fn place(&mut self, column_span: u32, row_span: u32) -> Cell {
        self.rows = self.rows.max(1);
        while self.covered_to.get(self.next_column as usize).is_some_and(|&last| last >= self.rows) {
            self.next_column += 1;
        }
        let column = self.next_column;
        self.next_column = column.saturating_add(column_span.clamp(1, MOST_COLUMNS));
        if row_span > 1 && self.next_column <= MOST_COLUMNS {
            self.covered_to.resize(self.covered_to.len().max(self.next_column as usize), 0);
            self.covered_to[column as usize..self.next_column as usize].fill(self.rows.saturating_add(row_span - 1));
        }
        Cell { row: self.rows - 1, column }
    }
}
