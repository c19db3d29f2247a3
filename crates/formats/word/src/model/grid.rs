//! The columns of a table in DOC and RTF, where each row only says where its own cells end.
//!
//! A cell spans columns if other rows have edges within it, so the table is held back until all of them are known.

use sieva_core::{Cell, Result, Sink};
use sieva_flow::{Action, Objects, Script};

/// Edges that are closer, in twips, are the same one.
const TOLERANCE: i32 = 100;
/// Word allows 63 cells in a row.
const MAX_COLUMNS: usize = 1000;
const MAX_HELD_CELLS: usize = 100_000;

/// Whether a cell is the continuation of another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Joins {
    pub(crate) above: bool,
    pub(crate) left: bool,
}

/// What a row says of itself.
#[derive(Clone, Default)]
pub(crate) struct RowShape {
    pub(crate) left: i32,
    /// The right edge of each cell.
    pub(crate) cells: Vec<(i32, Joins)>,
    pub(crate) is_header: bool,
}

impl RowShape {
    pub(crate) fn add_cell(&mut self, right: i32, joins: Joins) {
        if self.cells.len() < MAX_COLUMNS {
            self.cells.push((right, joins));
        }
    }

    /// The edges between its cells.
    fn inner_edges(&self) -> impl Iterator<Item = i32> {
        self.cells[..self.cells.len().saturating_sub(1)].iter().map(|cell| cell.0)
    }

    /// Whether its cells are those of `other`, only a little wider or narrower.
    fn lines_up_with(&self, other: &Self) -> bool {
        let stays_left = |one: &Self, other: &Self| {
            one.inner_edges().zip(other.inner_edges().skip(1)).all(|(edge, next)| edge < next.saturating_sub(TOLERANCE))
        };
        self.cells.len() == other.cells.len() && stays_left(self, other) && stays_left(other, self)
    }
}

/// Finds the ranges of cells that are one.
#[derive(Default)]
pub(super) struct Merges {
    /// The first cell of the range that each column was last in, and that of the last cell.
    above: Vec<Option<Cell>>,
    left: Cell,
}

impl Merges {
    /// Takes the next cell, and gives its range so far if that is more than one cell.
    pub(super) fn add(&mut self, at: Cell, columns: u32, joins: Joins) -> Option<(Cell, Cell)> {
        let column = (at.column as usize).min(MAX_COLUMNS);
        let end = (column + columns.max(1) as usize).min(MAX_COLUMNS + 1);
        self.above.resize(self.above.len().max(end), None);
        let first = match self.above[column] {
            Some(above) if joins.above => above,
            _ if joins.left && at.column > 0 => self.left,
            _ => at,
        };
        self.above[column..end].fill(None);
        self.above[column] = Some(first);
        self.left = first;
        let last = Cell { column: at.column.saturating_add(columns.saturating_sub(1)), ..at };
        (first != last).then_some((first, last))
    }
}

/// An outermost table that is being held.
#[derive(Default)]
pub(super) struct Grid {
    script: Script,
    /// The shapes of the rows that are held.
    rows: Vec<RowShape>,
    held_cells: usize,
    /// The edges between the columns.
    edges: Vec<i32>,
    /// How far playing has come: how many tables are open, the place in the outermost, and its next free column.
    depth: u32,
    at: Cell,
    free_column: u32,
    merges: Merges,
}

impl Grid {
    pub(super) fn take(
        &mut self,
        action: Action,
        text: &str,
        objects: &dyn Objects,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let ends_row = action == Action::NextRow;
        self.script.push(action, text);
        let is_large = self.script.is_large() || self.held_cells > MAX_HELD_CELLS;
        if self.script.is_full() || (ends_row && is_large) { self.play(objects, sink) } else { Ok(()) }
    }

    /// Takes the shape of the row that is about to end.
    pub(super) fn shape_row(&mut self, row: &RowShape) {
        self.held_cells += row.cells.len() + 1;
        self.rows.push(row.clone());
    }

    fn find_edges(&mut self) {
        if self.edges.is_empty() && self.rows.iter().all(|row| row.lines_up_with(&self.rows[0])) {
            return;
        }
        self.edges.extend(self.rows.iter().flat_map(RowShape::inner_edges));
        self.edges.sort_unstable();
        self.edges.dedup_by(|next, kept| next.abs_diff(*kept) <= TOLERANCE.unsigned_abs());
        self.edges.truncate(MAX_COLUMNS);
    }

    /// Gives what is held.
    pub(super) fn play(&mut self, objects: &dyn Objects, sink: &mut Sink<'_>) -> Result<()> {
        self.find_edges();
        let (script, shapes) = (std::mem::take(&mut self.script), std::mem::take(&mut self.rows));
        self.held_cells = 0;
        let mut shapes = shapes.iter();
        let mut shape = shapes.next();
        if self.depth == 1 && self.at.column == 0 {
            self.enter_cell(shape, sink);
        }
        for (action, text) in script.actions(0..script.mark()) {
            match (action, self.depth) {
                (Action::NextCell, 1) => {
                    self.leave_cell(shape, sink);
                    self.at = self.at.next_in_row();
                }
                (Action::NextRow, 1) => {
                    (self.at, self.free_column) = (self.at.first_in_next_row(), 0);
                    shape = shapes.next();
                    sink.paragraph();
                }
                (Action::BeginTable, 0) => {
                    self.depth = 1;
                    sink.begin_table();
                }
                _ => {
                    self.depth += u32::from(*action == Action::BeginTable);
                    self.depth = self.depth.saturating_sub(u32::from(*action == Action::EndTable));
                    action.apply(text, objects, sink)?;
                    continue;
                }
            }
            sink.cell(self.at.row, self.at.column);
            self.enter_cell(shape, sink);
        }
        Ok(())
    }

    fn enter_cell(&mut self, shape: Option<&RowShape>, sink: &mut Sink<'_>) {
        if self.at.column == 0
            && let Some(shape) = shape
        {
            self.free_column = self.edges.partition_point(|&edge| edge <= shape.left.saturating_add(TOLERANCE)) as u32;
            sink.set_header_cell(shape.is_header);
        }
        sink.set_grid_column(self.free_column);
    }

    fn leave_cell(&mut self, shape: Option<&RowShape>, sink: &mut Sink<'_>) {
        let cell = shape.and_then(|shape| shape.cells.get(self.at.column as usize));
        let (right, joins) = cell.copied().unwrap_or((i32::MIN, Joins::default()));
        let last_column = self.edges.partition_point(|&edge| edge < right.saturating_sub(TOLERANCE)) as u32;
        let columns = last_column.saturating_sub(self.free_column) + 1;
        if let Some((first, last)) = self.merges.add(Cell { column: self.free_column, ..self.at }, columns, joins) {
            sink.merge(first, last);
        }
        self.free_column = self.free_column.saturating_add(columns);
    }
}
