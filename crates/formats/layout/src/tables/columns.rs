//! A table's columns: between its rules, and between the tracks of white space that run through its rows.

use super::Evidence;
use crate::geometry::Rect;
use crate::pieces::{self, Piece, Text};
use crate::rules::{Rules, SNAP, between};
use crate::words::{self, Label};

/// No table has more columns. Beyond that, pieces join their nearest.
const MOST_COLUMNS: usize = 200;
/// A wider gap than a word space.
const CELL_GAP: f32 = 0.5;

/// One column.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// What it takes up, up to its neighbours.
    pub left: f32,
    pub right: f32,
    /// Whether a rule is its left edge.
    pub is_ruled: bool,
}

/// The first and the last column that a box is in.
pub(super) fn range_of(rect: Rect, size: f32, columns: &[Column]) -> (usize, usize) {
    /// Text may reach this far into the next column.
    const OVERHANG: f32 = 0.5;
    let inset = (OVERHANG * size).min(rect.width() / 2.0);
    let at = |x: f32| columns.partition_point(|column| column.right < x).min(columns.len() - 1);
    // Glyphs that are set backward give a box whose right is left of its left.
    let (first, last) = (at(rect.left + inset), at(rect.right - inset));
    (first.min(last), first.max(last))
}

/// Cuts pieces where a rule runs through them or a leader ends, and between figures, and joins bullets and signs of
/// currency to what follows them.
pub(super) fn cut_into_cells(pieces: &[Piece], text: &mut Text, rules: &Rules) -> Vec<Piece> {
    /// Figures that stand further apart than this are not the groups of digits of one.
    const FIGURE_GAP: f32 = 0.55;
    let mut cut = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let words = text.of_piece(piece);
        if piece.is_loose || !words.contains(' ') {
            cut.push(piece.clone());
            continue;
        }
        let middle = piece.rect.centre().y;
        let crossing = between(&rules.down, piece.rect.left + SNAP, piece.rect.right - SNAP);
        let has_figures = words.bytes().any(|byte| byte.is_ascii_digit());
        if !has_figures && crossing.iter().all(|rule| !rule.reaches(middle)) {
            cut.push(piece.clone());
            continue;
        }
        let mut cuts = text.spaces(piece);
        cuts.retain(|&(at, end, start)| {
            let (before, after) = (
                words[..at].rsplit(' ').next().unwrap_or_default(),
                words[at + 1..].split(' ').next().unwrap_or_default(),
            );
            let is_ruled = crossing
                .iter()
                .any(|rule| rule.from < middle && middle < rule.to && (end - SNAP..=start + 1.0).contains(&rule.at));
            let ends_leader =
                (words[..at].ends_with("...") || words[..at].ends_with(". . .")) && !after.starts_with('.');
            let is_wide = start - end > FIGURE_GAP * piece.size() && !piece.style.is_monospaced;
            is_ruled || ends_leader || (is_wide && words::is_figure(before) && words::is_figure(after))
        });
        text.cut(piece, &cuts, &mut cut);
    }
    pieces::sort_into_rows(&mut cut);

    let is_prefix = |words: &str| {
        matches!(words, "$" | "€" | "£" | "¥") || words::label(words) == Some((Label::Bullet, words.len()))
    };
    let goes_on = |a: &Piece, b: &Piece| {
        let is_ruled =
            between(&rules.down, a.rect.right, b.rect.left).iter().any(|rule| rule.reaches(a.rect.centre().y));
        let next = text.of_piece(b);
        is_prefix(text.of_piece(a))
            && !is_prefix(next)
            && a.place.is_level_with(&b.place)
            && a.rect.left < b.rect.left
            && !is_ruled
            && (b.rect.left - a.rect.right < 2.5 * a.size() || words::is_figure(next))
    };
    let runs: Vec<_> = cut.chunk_by(goes_on).collect();
    runs.into_iter().map(|run| text.join(run)).collect()
}

/// Where the first of some lines parts into cells, if it is the bold header of a form that has only its first column
/// filled in. No figures beneath show such columns, so the cells may stand closer than pieces do.
pub(super) fn gaps_in_header_of_form(lines: &[Piece], text: &Text) -> Vec<(usize, f32, f32)> {
    let [header, stubs @ ..] = lines else { return Vec::new() };
    if !header.throughout.is_bold || stubs.is_empty() {
        return Vec::new();
    }
    let mut gaps = text.spaces(header);
    gaps.retain(|&(_, end, start)| start - end > CELL_GAP * header.size());
    if gaps.first().is_some_and(|&(_, _, start)| stubs.iter().any(|stub| stub.rect.right > start)) {
        gaps.clear();
    }
    gaps
}

/// Cuts such a header into its cells, which go last.
pub(super) fn cut_header_of_form(pieces: &mut Vec<Piece>, text: &mut Text) {
    let gaps = gaps_in_header_of_form(pieces, text);
    if !gaps.is_empty() {
        let header = pieces.remove(0);
        text.cut(&header, &gaps, pieces);
    }
}

/// The columns of the pieces in `rect`, from the left.
pub(super) fn find(pieces: &[Piece], rect: Rect, evidence: Evidence, text: &Text, rules: &Rules) -> Vec<Column> {
    let mut edges = vec![rect.left];
    for rule in between(&rules.down, rect.left + 2.0 * SNAP, rect.right - 2.0 * SNAP) {
        let is_within = rule.to.min(rect.bottom) - rule.from.max(rect.top) > 2.0 * SNAP;
        if is_within && edges.last().is_some_and(|last| rule.at > last + SNAP) && edges.len() < MOST_COLUMNS {
            edges.push(rule.at);
        }
    }
    edges.push(rect.right);
    let ruled: Vec<_> = edges.windows(2).map(|pair| Column { left: pair[0], right: pair[1], is_ruled: true }).collect();

    // Each piece that lies within one ruled column, with its row.
    let mut within: Vec<Vec<(usize, &Piece)>> = vec![Vec::new(); ruled.len()];
    for (row, line) in pieces::rows(pieces).enumerate() {
        for piece in line {
            let (first, last) = range_of(piece.rect, piece.size(), &ruled);
            if first == last {
                within[first].push((row, piece));
            }
        }
    }
    let is_strict = evidence == Evidence::Grid;
    let mut columns: Vec<Column> = Vec::new();
    for (column, own) in ruled.iter().zip(&within) {
        // A gap between double rules, or the padding of a shaded cell, is no column.
        if let (true, Some(last)) = (own.is_empty() && column.right - column.left < 5.0 * SNAP, columns.last_mut()) {
            last.right = column.right;
            continue;
        }
        let mut left = column.left;
        for edge in tracks(own, is_strict, text).into_iter().chain([column.right]) {
            columns.push(Column { left, right: edge, is_ruled: left == column.left });
            left = edge;
        }
    }
    columns
}

/// A stretch that pieces fill, and the rows that they are in.
struct Filled {
    left: f32,
    right: f32,
    rows: Vec<usize>,
}

/// Where white space parts pieces into columns. If `is_strict`, it must do so in many of their rows.
fn tracks(pieces: &[(usize, &Piece)], is_strict: bool, text: &Text) -> Vec<f32> {
    let parted: Vec<_> = pieces.chunk_by(|a, b| a.0 == b.0).filter(|row| row.len() > 1).collect();
    let row_count = pieces.chunk_by(|a, b| a.0 == b.0).count();
    if parted.is_empty() || (is_strict && (parted.len() < 2 || 3 * parted.len() < row_count)) {
        return Vec::new();
    }
    // Narrow pieces found the columns, so that a wide one that reaches over two is seen to span them.
    let mut by_width: Vec<_> = parted.iter().copied().flatten().collect();
    by_width.sort_by(|a, b| a.1.rect.width().total_cmp(&b.1.rect.width()));
    let mut filled: Vec<Filled> = Vec::new();
    for &&(row, piece) in &by_width {
        let Rect { left, right, .. } = piece.rect;
        let first = filled.partition_point(|other| other.right < left);
        let met = filled[first..].iter().take_while(|other| other.left <= right).count();
        // Stretches that no row has both of are one column whose cells are aligned in different ways.
        let is_one = met > 1 && filled[first..first + met].windows(2).all(|pair| shared_rows(&pair[0], &pair[1]) == 0);
        if met == 0 && filled.len() < MOST_COLUMNS {
            filled.insert(first, Filled { left, right, rows: vec![row] });
        } else if met == 1 || (is_one && met == 2) {
            if met == 2 {
                let next = filled.remove(first + 1);
                filled[first].right = next.right;
                filled[first].rows.extend(next.rows);
            }
            let own = &mut filled[first];
            own.left = own.left.min(left);
            own.right = own.right.max(right);
            own.rows.push(row);
        }
    }

    let has_figures = |stretch: &Filled| {
        let own = pieces.iter().filter(|(_, piece)| (stretch.left..=stretch.right).contains(&piece.rect.centre().x));
        2 * own.filter(|(_, piece)| words::is_figure(text.of_piece(piece))).count() > stretch.rows.len()
    };
    let least = |left: &Filled, right: &Filled| {
        if !is_strict {
            1
        } else if has_figures(right) {
            (left.rows.len().min(right.rows.len()) / 2).max(2)
        } else {
            (row_count / 2).max(3)
        }
    };
    let mut index = 1;
    while index < filled.len() {
        if shared_rows(&filled[index - 1], &filled[index]) >= least(&filled[index - 1], &filled[index]) {
            index += 1;
            continue;
        }
        // A stretch that could join either neighbour joins the nearer.
        let is_nearer_next = filled.get(index + 1).is_some_and(|next| {
            shared_rows(&filled[index], next) == 0
                && next.left - filled[index].right < filled[index].left - filled[index - 1].right
        });
        let kept = if is_nearer_next { index } else { index - 1 };
        let next = filled.remove(kept + 1);
        filled[kept].right = next.right;
        filled[kept].rows.extend(next.rows);
    }
    filled.windows(2).map(|pair| edge_between(&pair[0], &pair[1], pieces)).collect()
}

/// The edge between two columns: in the middle of what the pieces that do not bridge it leave free.
fn edge_between(left: &Filled, right: &Filled, pieces: &[(usize, &Piece)]) -> f32 {
    let ends =
        pieces.iter().map(|(_, piece)| piece.rect).filter(|rect| rect.left <= left.right && rect.right < right.left);
    ends.map(|rect| rect.right).fold(left.right, f32::max).midpoint(right.left)
}

fn shared_rows(a: &Filled, b: &Filled) -> usize {
    let mut rows = a.rows.clone();
    rows.sort_unstable();
    b.rows.iter().filter(|row| rows.binary_search(row).is_ok()).count()
}

/// Cuts the pieces that reach over two columns only because their cells stand close.
pub(super) fn cut_at_columns(pieces: &[Piece], columns: &[Column], text: &mut Text) -> Vec<Piece> {
    let mut cut = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let (first, last) = range_of(piece.rect, piece.size(), columns);
        let mut cuts = Vec::new();
        if first < last && !piece.is_loose {
            let (spaces, words) = (text.spaces(piece), text.of_piece(piece));
            let is_all_figures = words.split(' ').all(words::is_figure);
            for column in &columns[first..last] {
                let distance = |&&(_, end, start): &&(usize, f32, f32)| (end - column.right).max(column.right - start);
                let nearest = spaces.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                cuts.extend(nearest.filter(|space| {
                    distance(space) < piece.size()
                        && (is_all_figures || space.2 - space.1 > CELL_GAP * piece.size() && !piece.style.is_monospaced)
                }));
            }
            cuts.dedup_by_key(|cut: &mut (usize, f32, f32)| cut.0);
        }
        text.cut(piece, &cuts, &mut cut);
    }
    cut
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_that_runs_backward_has_its_columns_in_order() {
        let columns = [0.0, 100.0, 200.0].map(|left| Column { left, right: left + 100.0, is_ruled: false });
        assert_eq!(range_of(Rect { left: 250.0, top: 0.0, right: 150.0, bottom: 10.0 }, 10.0, &columns), (1, 2));
    }
}
