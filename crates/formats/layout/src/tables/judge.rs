//! Telling tables from what looks like one: charts, frames, lists, contents pages, formulas and columns of prose.

use super::{Evidence, Table, TableCell};
use crate::pieces::Text;
use crate::rules::Rules;
use crate::words;

/// Without rules or figures, some cell of a table's first row has no more.
const MOST_WORDS_OF_HEADER: usize = 3;

pub(super) fn is_table(table: &Table, evidence: Evidence, text: &Text, rules: &Rules) -> bool {
    let cells = &table.cells;
    let rows: Vec<&[TableCell]> = cells.chunk_by(|a, b| a.first.row == b.first.row).collect();
    let full_rows = rows.iter().filter(|row| row.len() > 1).count();
    let mut columns: Vec<u32> = cells.iter().map(|cell| cell.first.column).collect();
    columns.sort_unstable();
    columns.dedup();
    let words_of = |cell: &TableCell| text.of_piece(&cell.lines[0]);
    let count = |test: &dyn Fn(&TableCell) -> bool| cells.iter().filter(|cell| test(cell)).count();
    let covered: u32 = cells
        .iter()
        .map(|cell| (cell.last.row - cell.first.row + 1) * (cell.last.column - cell.first.column + 1))
        .sum();
    let fill = covered as f32 / (rows.len() * columns.len()).max(1) as f32;
    if rows.len() < 2 || full_rows == 0 || columns.len() < 2 || is_chart(table, fill, rules) {
        return false;
    }
    if evidence == Evidence::Grid {
        /// A cell of more lines is a column of a page that a frame surrounds.
        const MOST_LINES: usize = 30;
        let is_frame = cells.len() <= 6 && cells.iter().any(|cell| cell.lines.len() > MOST_LINES);
        return !is_frame && (fill > 0.25 || rows[0].len() == columns.len()) && (full_rows >= 2 || rows[0].len() > 1);
    }

    let figures = count(&|cell| cell.first.column > 0 && words::is_figure(words_of(cell)));
    let has_figures = 2 * figures >= full_rows;
    let is_formula = 4 * count(&|cell| cell.lines[0].style.is_math || words_of(cell).starts_with('=')) > cells.len()
        && figures < full_rows;
    let is_code = cells.iter().all(|cell| cell.lines[0].throughout.is_monospaced) && !has_figures;
    // A form to be filled in has a header over empty cells.
    if evidence == Evidence::Bounds
        && full_rows == 1
        && rows.len() > 3
        && rows[0].len() > 1
        && (rows[0][0].is_header || rows[0][0].lines[0].throughout.is_bold)
    {
        return cells.iter().all(|cell| words::count(words_of(cell)) <= 8);
    }
    if full_rows < 2 || is_formula || is_code || is_contents(&rows, columns.len(), text) {
        return false;
    }
    let is_label = |cell: &TableCell| {
        let words = words_of(cell);
        words.ends_with(':')
            || words::label(words).is_some_and(|(_, length)| length == words.len())
            || (words.len() <= 3 && evidence == Evidence::Alignment && !has_figures)
    };
    let labelled = rows.iter().filter(|row| row.len() > 1 && is_label(&row[0])).count();
    if columns.len() == 2 && 3 * labelled >= 2 * full_rows {
        return false;
    }
    if evidence == Evidence::Bounds {
        return fill > 0.35 && (has_figures || !is_prose(table, text));
    }
    let least_rows = match (columns.len(), has_figures) {
        (2, false) => 4,
        (2 | 3, _) | (_, false) => 3,
        _ => 2,
    };
    let bulleted = count(&|cell| words_of(cell).starts_with(words::is_bullet));
    // Titles over charts that stand side by side start with a line of text each, where a header has a few words.
    let is_titles = !has_figures
        && rows[0].len() > 1
        && rows[0].iter().all(|cell| words::count(words_of(cell)) > MOST_WORDS_OF_HEADER);
    full_rows >= least_rows
        && !is_titles
        && fill > 0.6
        && is_aligned(table)
        && 2 * bulleted < cells.len()
        && (has_figures || !is_prose(table, text))
}

/// Whether curves or slanted lines are drawn over much of it, or bars among few words.
fn is_chart(table: &Table, fill: f32, rules: &Rules) -> bool {
    /// In points: a smaller path is a tick, a bullet or a rounded corner.
    const SMALL: f32 = 14.0;
    let drawn = rules
        .curves
        .iter()
        .filter(|curve| table.rect.contains(curve.centre()) && curve.area() < 0.9 * table.rect.area());
    let large = drawn.filter(|curve| curve.width().min(curve.height()) > SMALL).count();
    let shades: Vec<_> = rules.shades.iter().filter(|shade| table.rect.grown(SMALL).contains(shade.centre())).collect();
    let has_bars = are_bars(shades.iter().map(|shade| (shade.bottom, shade.width(), shade.top)).collect())
        || are_bars(shades.iter().map(|shade| (shade.left, shade.height(), shade.right)).collect());
    (large > 1 || has_bars) && fill < 0.75 || large > table.cells.len()
}

/// Whether some of these, each a base, a thickness and an end, are equally thick, stand on one base, and differ in length.
fn are_bars(shades: Vec<(f32, f32, f32)>) -> bool {
    const FEWEST: usize = 3;
    let mut rounded: Vec<_> = shades
        .into_iter()
        .map(|(base, thickness, end)| [base, thickness, end].map(|points| points.round() as i32))
        .collect();
    rounded.sort_unstable();
    rounded.dedup();
    rounded.chunk_by(|a, b| a[0] == b[0] && b[1] - a[1] <= 1).any(|bars| bars.len() >= FEWEST)
}

/// Whether the last column only counts up, as page numbers do, beside titles.
fn is_contents(rows: &[&[TableCell]], columns: usize, text: &Text) -> bool {
    let full = rows.iter().filter(|row| row.len() > 1);
    let last_words = full.clone().map(|row| text.of_piece(&row[row.len() - 1].lines[0]));
    let pages: Vec<u32> = last_words
        .filter_map(|words| words.trim_start_matches(['.', ' ']).parse().ok().or(words::roman(words).map(|_| 0)))
        .collect();
    let has_titles = full.clone().filter(|row| !words::is_figure(text.of_piece(&row[row.len() - 2].lines[0]))).count();
    let rising = pages.windows(2).filter(|pair| pair[0] <= pair[1]).count();
    let has_header = rows[0].len() == columns && rows[0][0].is_header && pages.len() < full.clone().count();
    columns <= 3
        && 10 * pages.len() >= 8 * full.count()
        && 10 * has_titles >= 8 * pages.len()
        && 10 * rising >= 9 * pages.len().saturating_sub(1)
        && !(has_header && pages.len() < 6)
}

/// Whether its cells are lines of running text that stand side by side.
fn is_prose(table: &Table, text: &Text) -> bool {
    const LONG: usize = 5;
    let is_long = |cell: &&TableCell| words::count(text.of_piece(&cell.lines[0])) >= LONG;
    let first_column = || table.cells.iter().filter(|cell| cell.first.column == 0);
    let running = table
        .cells
        .iter()
        .filter(|cell| text.of_piece(&cell.lines[0]).starts_with(char::is_lowercase))
        .filter(is_long)
        .count();
    2 * first_column().filter(is_long).count() > first_column().count()
        && 2 * table.cells.iter().filter(is_long).count() > table.cells.len()
        || 4 * running > table.cells.len()
}

/// Whether most cells share their left edge, right edge or centre with the cell above.
fn is_aligned(table: &Table) -> bool {
    const TOLERANCE: f32 = 0.35;
    let mut above = vec![None; table.columns as usize];
    let (mut compared, mut aligned) = (0, 0);
    for cell in table.cells.iter().filter(|cell| cell.first.column == cell.last.column) {
        let (rect, tolerance) = (cell.lines[0].rect, TOLERANCE * cell.lines[0].size());
        if let Some(other) = above[cell.first.column as usize].replace(rect) {
            let distances = [rect.left - other.left, rect.right - other.right, rect.centre().x - other.centre().x];
            compared += 1;
            aligned += usize::from(distances.iter().any(|distance| distance.abs() < tolerance));
        }
    }
    10 * aligned >= 6 * compared
}
