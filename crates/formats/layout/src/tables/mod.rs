//! Tables. Those that the structure names come first, then those that rules mark out, and then those that only white
//! space does. Each takes its pieces out of the page's.

mod aligned;
mod columns;
mod judge;
mod rows;
mod ruled;
mod single;
mod tagged;

use sieva_core::Cell;

use crate::geometry::Rect;
use crate::pieces::{Piece, Text, sort_into_rows};
use crate::rules::Rules;

pub(crate) struct Table {
    pub rect: Rect,
    /// In order of their first row and column.
    pub cells: Vec<TableCell>,
    pub columns: u32,
    /// How many of its first rows repeat the header of the table that it continues.
    pub repeated_rows: u32,
    /// The text of the first row of the table that it continues.
    first_header: Option<Vec<String>>,
}

impl Table {
    fn new(rect: Rect, cells: Vec<TableCell>, columns: u32) -> Self {
        Self { rect, cells, columns, repeated_rows: 0, first_header: None }
    }

    /// Notes whether this, the rest of `before`, starts by repeating its header.
    pub fn find_repeated_header(&mut self, text: &Text, before: &Self, before_text: &Text) {
        let header = before.first_header.clone().unwrap_or_else(|| before.first_row(before_text));
        if header == self.first_row(text) {
            self.repeated_rows = self
                .cells
                .iter()
                .take_while(|cell| cell.first.row == 0 || cell.is_header)
                .map(|cell| cell.last.row + 1)
                .max()
                .unwrap_or(0);
        }
        self.first_header = Some(header);
    }

    fn first_row(&self, text: &Text) -> Vec<String> {
        self.cells
            .iter()
            .take_while(|cell| cell.first.row == 0)
            .map(|cell| text.of_piece(&cell.lines[0]).to_owned())
            .collect()
    }
}

pub(crate) struct TableCell {
    pub first: Cell,
    pub last: Cell,
    pub is_header: bool,
    /// From the top down.
    pub lines: Vec<Piece>,
}

/// What marks a table out, the surest last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    Alignment,
    /// Rules above and below.
    Bounds,
    /// Rules across and down.
    Grid,
}

pub(crate) fn find(text: &mut Text, pieces: &mut Vec<Piece>, rules: &Rules) -> Vec<Table> {
    let mut tables = tagged::find(text, pieces);
    if rules.across.len() >= 2 {
        let (grids, boxes) = ruled::grids(rules);
        for rect in grids {
            tables.extend(take(rect, Evidence::Grid, text, pieces, rules));
        }
        for rect in ruled::bounded(text, pieces, rules) {
            tables.extend(take(rect, Evidence::Bounds, text, pieces, rules));
        }
        for rect in boxes {
            tables.extend(single::take(rect, pieces, rules));
        }
    }
    for rect in aligned::find(text, pieces) {
        if tables.iter().all(|table| table.rect.intersection(rect).area() < 0.1 * rect.area()) {
            tables.extend(take(rect, Evidence::Alignment, text, pieces, rules));
        }
    }
    tables
}

/// Takes the pieces in `rect` as a table, if they make one.
fn take(rect: Rect, evidence: Evidence, text: &mut Text, pieces: &mut Vec<Piece>, rules: &Rules) -> Option<Table> {
    const FEWEST_CELLS: usize = 3;
    let inside = pieces_in(rect, pieces);
    if inside.len() < FEWEST_CELLS {
        return None;
    }
    let mut own = columns::cut_into_cells(&inside, text, rules);
    if evidence == Evidence::Bounds {
        columns::cut_header_of_form(&mut own, text);
    }
    sort_into_rows(&mut own);
    let columns = columns::find(&own, rect, evidence, text, rules);
    if columns.len() < 2 {
        return None;
    }
    let mut own = columns::cut_at_columns(&own, &columns, text);
    sort_into_rows(&mut own);
    let cells = rows::cells(&own, &columns, rect, evidence, text, rules);
    let table = Table::new(rect, cells, columns.len() as u32);
    if !judge::is_table(&table, evidence, text, rules) {
        return None;
    }
    remove(&inside, pieces);
    Some(table)
}

fn pieces_in(rect: Rect, pieces: &[Piece]) -> Vec<Piece> {
    let is_inside = |piece: &Piece| rect.contains(piece.rect.centre());
    // The rows are in order, so only a stretch of the page need be looked at.
    let start = pieces.partition_point(|piece| piece.rect.bottom < rect.top - piece.size());
    let near =
        pieces[start..].iter().take_while(|piece| piece.is_loose || piece.rect.top <= rect.bottom + 4.0 * piece.size());
    near.filter(|piece| is_inside(piece)).cloned().collect()
}

/// Takes some of the page's pieces, which are in its order, out of it.
fn remove(taken: &[Piece], pieces: &mut Vec<Piece>) {
    let mut taken = taken.iter().map(|piece| piece.spans.start).peekable();
    pieces.retain(|piece| taken.next_if_eq(&piece.spans.start).is_none());
}
