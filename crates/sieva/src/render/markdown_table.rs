//! Markdown tables. Their first row must be as wide as any, so rows are held back, up to a bound.

use std::collections::BTreeSet;

use sieva_core::Cell;

use super::markdown::{PARAGRAPH_END, escape};

/// The rows held are written once they cover this many cells, empty ones included, or hold this many bytes.
const MOST_CELLS: usize = 20_000;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Table {
    /// Whether a blank line must come before the next header.
    pub set_apart: bool,
    cells: Vec<(Cell, String)>,
    rows: usize,
    bytes: usize,
    /// The columns that have text. Those without are left out.
    columns: BTreeSet<u32>,
    /// How many columns the header that was last written has.
    header_width: Option<usize>,
    last: Option<Cell>,
}

impl Table {
    /// Takes the tab-separated lines of a chunk that starts at `cell`.
    pub(super) fn add(&mut self, mut cell: Cell, new_paragraph: bool, text: &str, out: &mut String) {
        let first = Cell {
            column: cell.column.saturating_add(text.bytes().take_while(|&byte| byte == b'\t').count() as u32),
            ..cell
        };
        if self.last.is_some_and(|last| first < last) {
            self.finish(out);
        }
        if let Some((_, content)) = self.cells.last_mut().filter(|(last, _)| new_paragraph && *last == first) {
            content.push_str("<br>");
        }
        for piece in text.split_inclusive(['\t', PARAGRAPH_END]) {
            self.add_to_cell(cell, piece.trim_end_matches(['\t', PARAGRAPH_END]), out);
            cell = if piece.ends_with('\t') { cell.next_in_row() } else { cell.first_in_next_row() };
        }
    }

    fn add_to_cell(&mut self, cell: Cell, words: &str, out: &mut String) {
        if words.is_empty() {
            return;
        }
        let new_row = self.last.is_none_or(|last| last.row != cell.row);
        if self.bytes > 4 * MOST_BYTES
            || (new_row && (self.bytes > MOST_BYTES || self.rows * self.columns.len() > MOST_CELLS))
        {
            self.write_rows(out);
        }
        if self.cells.last().is_none_or(|(last, _)| *last != cell) {
            self.cells.push((cell, String::new()));
            self.columns.insert(cell.column);
        }
        self.cells.last_mut().into_iter().for_each(|(_, content)| escape(words, false, content));
        (self.rows, self.bytes, self.last) =
            (self.rows + usize::from(new_row), self.bytes + words.len() + 32, Some(cell));
    }

    pub(super) fn finish(&mut self, out: &mut String) {
        if self.last.is_some() {
            self.write_rows(out);
            *self = Self { set_apart: true, ..Self::default() };
        }
    }

    fn write_rows(&mut self, out: &mut String) {
        for row in self.cells.chunk_by(|(left, _), (right, _)| left.row == right.row) {
            let is_header = self.header_width.replace(self.columns.len()) != Some(self.columns.len());
            if is_header && std::mem::replace(&mut self.set_apart, true) {
                out.push('\n');
            }
            let mut filled = row.iter().peekable();
            for &column in &self.columns {
                let content =
                    filled.next_if(|(cell, _)| cell.column == column).map_or("", |(_, content)| content.trim());
                out.extend(["| ", content, " "]);
            }
            out.push_str("|\n");
            if is_header {
                out.extend(std::iter::repeat_n("| --- ", self.columns.len()).chain(["|\n"]));
            }
        }
        self.cells.clear();
        (self.rows, self.bytes) = (0, 0);
        // Scattered cells would make every later row as wide as all of them together.
        if self.columns.len() > 256 {
            (self.columns, self.header_width) = (BTreeSet::new(), None);
        }
    }
}
