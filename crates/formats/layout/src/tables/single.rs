//! Tables of one column: a box that rules part into rows.

use sieva_core::Cell;

use super::{Table, TableCell, pieces_in, remove};
use crate::geometry::Rect;
use crate::pieces::{self, Piece};
use crate::rules::{Rules, SNAP, between};

/// A box of fewer parts is a panel with a title.
const FEWEST_ROWS: usize = 4;
/// A part with more lines is a section of a page.
const MOST_LINES: usize = 3;

/// Takes the pieces in the box `rect` as a table, if each of its parts has a few lines and nothing beside them.
pub(super) fn take(rect: Rect, pieces: &mut Vec<Piece>, rules: &Rules) -> Option<Table> {
    let within = between(&rules.across, rect.top + SNAP, rect.bottom - SNAP).iter();
    let edges = Vec::from_iter(within.filter(|rule| rule.reaches(rect.left) && rule.reaches(rect.right)));
    if edges.len() + 1 < FEWEST_ROWS {
        return None;
    }
    let inside = pieces_in(rect, pieces);
    if pieces::rows(&inside).any(|row| row.len() > 1 || row[0].is_loose) {
        return None;
    }
    let part_of = |piece: &Piece| edges.partition_point(|edge| edge.at < piece.rect.centre().y);
    let parts = Vec::from_iter(inside.chunk_by(|a, b| part_of(a) == part_of(b)));
    if parts.len() <= edges.len() || parts.iter().any(|lines| lines.len() > MOST_LINES) {
        return None;
    }
    let cells = (0..).zip(parts).map(|(row, lines)| {
        let place = Cell { row, column: 0 };
        TableCell { first: place, last: place, is_header: row == 0, lines: lines.to_vec() }
    });
    let table = Table::new(rect, cells.collect(), 1);
    remove(&inside, pieces);
    Some(table)
}
