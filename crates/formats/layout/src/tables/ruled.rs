//! Where rules mark out a table: as a grid, or as lines above, within and below it.

use super::columns;
use crate::geometry::Rect;
use crate::pieces::{self, Piece, Text};
use crate::rules::{Rule, Rules, SNAP, between};
use crate::words;

/// Keeps a drawing of countless lines from taking quadratic time.
const MOST_CROSSINGS: usize = 400_000;
/// No more areas than this are tried on one page.
const MOST_AREAS: usize = 200;

/// The boxes of the sets of rules that touch each other: those that part at least two columns, the smallest first, and
/// those that only have two sides.
pub(super) fn grids(rules: &Rules) -> (Vec<Rect>, Vec<Rect>) {
    let (across, down) = (&rules.across, &rules.down);
    let mut leaders: Vec<usize> = (0..across.len() + down.len()).collect();
    let mut budget = MOST_CROSSINGS;
    for (index, vertical) in down.iter().enumerate() {
        let first = across.partition_point(|rule| rule.at < vertical.from - SNAP);
        for (offset, horizontal) in between(across, vertical.from - SNAP, vertical.to + SNAP).iter().enumerate() {
            let Some(left) = budget.checked_sub(1) else { return Default::default() };
            budget = left;
            if horizontal.reaches(vertical.at) {
                let (a, b) = (leader(&mut leaders, first + offset), leader(&mut leaders, across.len() + index));
                leaders[a] = b;
            }
        }
    }
    let rect_of = |index: usize| match across.get(index) {
        Some(rule) => Rect::new([rule.from, rule.at, rule.to, rule.at]),
        None => {
            let rule = down[index - across.len()];
            Rect::new([rule.at, rule.from, rule.at, rule.to])
        }
    };
    let mut members: Vec<_> = (0..leaders.len()).map(|index| (leader(&mut leaders, index), index)).collect();
    members.sort_unstable();
    let mut grids = Vec::new();
    let mut boxes = Vec::new();
    for set in members.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() >= 3) {
        let Some(rect) = set.iter().map(|&(_, index)| rect_of(index)).reduce(Rect::union) else { continue };
        let is_inner = |&(_, index): &(usize, usize)| {
            index >= across.len()
                && (rect.left + 2.0 * SNAP..rect.right - 2.0 * SNAP).contains(&down[index - across.len()].at)
        };
        if set.iter().any(is_inner) {
            grids.push(rect);
        } else if boxes.len() < MOST_AREAS && set.iter().filter(|&&(_, index)| index >= across.len()).count() == 2 {
            boxes.push(rect);
        }
    }
    grids.sort_by(|a, b| a.area().total_cmp(&b.area()));
    join_stacked(&mut grids);
    grids.truncate(MOST_AREAS);
    (grids, boxes)
}

/// Makes one grid of those that stand right above each other, as the shaded rows of a striped table do.
fn join_stacked(grids: &mut Vec<Rect>) {
    /// In points: a plain row of one or two lines between two shaded ones.
    const STRIPE: f32 = 26.0;
    /// In points: a grid that is taller is a table of its own.
    const TALLEST_ROW: f32 = 45.0;
    if grids.len() < 2 || grids.len() > MOST_AREAS {
        return;
    }
    grids.sort_by(|a, b| a.top.total_cmp(&b.top));
    let mut joined: Vec<Rect> = Vec::new();
    for &grid in &*grids {
        let above = joined
            .iter_mut()
            .rev()
            .find(|above| (above.left - grid.left).abs() <= SNAP && (above.right - grid.right).abs() <= SNAP);
        match above {
            Some(above)
                if grid.top - above.bottom <= if grid.height() <= TALLEST_ROW { STRIPE } else { 2.0 * SNAP } =>
            {
                *above = above.union(grid)
            }
            _ => joined.push(grid),
        }
    }
    joined.sort_by(|a, b| a.area().total_cmp(&b.area()));
    *grids = joined;
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

/// The boxes between rules of equal length that have rows of cells between them.
pub(super) fn bounded(text: &Text, pieces: &[Piece], rules: &Rules) -> Vec<Rect> {
    /// In points: a shorter rule underlines a word or a sum.
    const SHORTEST: f32 = 70.0;
    /// In points: how much the ends of one table's rules may differ.
    const RAGGED: f32 = 8.0;
    let long: Vec<Rule> =
        rules.across.iter().filter(|rule| rule.length() >= SHORTEST).take(4 * MOST_AREAS).copied().collect();
    let mut is_used = vec![false; long.len()];
    let mut areas = Vec::new();
    for (first, top) in long.iter().enumerate() {
        if is_used[first] {
            continue;
        }
        let mut bottom = top.at;
        let mut has_cells = false;
        let alike = long
            .iter()
            .enumerate()
            .skip(first + 1)
            .filter(|(_, rule)| (rule.from - top.from).abs() <= RAGGED && (rule.to - top.to).abs() <= RAGGED);
        let mut end = bottom;
        for (index, rule) in alike {
            match band(Rect::new([top.from - SNAP, bottom, top.to + SNAP, rule.at]), text, pieces) {
                Band::Other => break,
                Band::Label if !has_cells && bottom == top.at && rule.at - bottom > 40.0 => break,
                Band::Label => {}
                Band::Stub if has_cells && rule.at - end < 12.0 * (end - top.at) && end == bottom => end = rule.at,
                Band::Stub => break,
                Band::Cells => (has_cells, end) = (true, rule.at),
            }
            bottom = rule.at;
            is_used[index] = has_cells;
        }
        if has_cells {
            is_used[long.partition_point(|rule| rule.at < end)..]
                .iter_mut()
                .zip(&long[long.partition_point(|rule| rule.at < end)..])
                .for_each(|(is_used, rule)| {
                    *is_used &= rule.at <= end || (rule.from - top.from).abs() > RAGGED;
                });
            areas.push(Rect::new([top.from - SNAP, top.at, top.to + SNAP, end]));
        }
    }
    areas
}

/// What lies between two rules.
enum Band {
    Cells,
    /// Nothing, or a line or two that span the columns.
    Label,
    Stub,
    Other,
}

fn band(rect: Rect, text: &Text, pieces: &[Piece]) -> Band {
    /// A band with no text is at most this many points high.
    const TALLEST_EMPTY: f32 = 25.0;
    /// A piece that fills this much of the width, in this many words, is a line of prose.
    const PROSE_SHARE: f32 = 0.7;
    const PROSE_WORDS: usize = 7;
    /// Rows stand no further apart than this, nor from their rules.
    const WIDEST_GAP: f32 = 4.0;
    let start = pieces.partition_point(|piece| piece.rect.bottom < rect.top - piece.size());
    let near =
        pieces[start..].iter().take_while(|piece| piece.is_loose || piece.rect.top <= rect.bottom + piece.size());
    let inside: Vec<_> = near.filter(|piece| rect.contains(piece.rect.centre())).cloned().collect();
    let (mut single, mut several, mut prose, mut above) = (0, 0, 0, rect.top);
    for row in pieces::rows(&inside) {
        let (first, last) = (&row[0], &row[row.len() - 1]);
        let sticks_out =
            first.rect.left < rect.left - 2.0 * first.size() || last.rect.right > rect.right + 2.0 * last.size();
        if sticks_out
            || words::starts_caption(text.of_piece(first))
            || first.rect.top - above > WIDEST_GAP * first.size()
        {
            return Band::Other;
        }
        above = above.max(first.rect.bottom);
        prose += usize::from(row.iter().any(|piece| {
            piece.rect.width() > PROSE_SHARE * rect.width() && words::count(text.of_piece(piece)) >= PROSE_WORDS
        }));
        *if row.len() > 1 { &mut several } else { &mut single } += 1;
    }
    match inside.last() {
        None if rect.height() <= TALLEST_EMPTY => Band::Label,
        None => Band::Other,
        Some(last) if rect.bottom - above > WIDEST_GAP * last.size() => Band::Other,
        _ if several > 0 && 3 * prose <= several && single <= 4 * several + 2 => Band::Cells,
        _ if several == 0 && single <= 2 && prose == 0 => Band::Label,
        // The first column of a form that is yet to be filled in.
        _ if several == 0 && inside.iter().all(|piece| piece.rect.right < rect.centre().x) => Band::Stub,
        _ if several == 0 && !columns::gaps_in_header_of_form(&inside, text).is_empty() => Band::Cells,
        _ => Band::Other,
    }
}
