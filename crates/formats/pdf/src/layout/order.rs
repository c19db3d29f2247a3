//! Reading order, for the pages whose drawing order is not it.

use super::pieces::Piece;
use super::{Page, Place};

/// A line of a column of prose is at least this many ems wide. Most cells of tables are narrower.
const PROSE_WIDTH: f32 = 9.0;

pub(super) fn arrange(page: &Page, pieces: &mut Vec<Piece>) {
    sort_bands(page, pieces);
    let (mut at, mut budget) = (1, 200 * pieces.len());
    while at < pieces.len() && budget > 0 {
        if is_crossing(&pieces[at - 1].place, &pieces[at].place) {
            budget = budget.saturating_sub(separate_columns(page, pieces, at));
        }
        at += 1;
    }
}

/// Pieces that are drawn from the top down.
struct Flow {
    pieces: std::ops::Range<usize>,
    top: f32,
    bottom: f32,
    start: f32,
    end: f32,
    band: usize,
}

/// Puts what is wholly above other text before it, however late it is drawn: headers, titles, and the lines of writers
/// that work from the bottom up. Flows that stand side by side form a band, and keep their order.
fn sort_bands(page: &Page, pieces: &mut Vec<Piece>) {
    let Some(main) = main_direction(pieces) else { return };
    let upright = || pieces.iter().map(|piece| &piece.place).enumerate().filter(|(_, place)| place.direction == main);
    let (top, bottom) = upright()
        .fold((f32::MAX, f32::MIN), |(top, bottom), (_, place)| (top.min(place.baseline), bottom.max(place.baseline)));
    let (mut flows, mut last) = (Vec::<Flow>::new(), 0.0);
    for (index, &Place { start, end, baseline, size, .. }) in upright() {
        let (step, top_edge) = (baseline - std::mem::replace(&mut last, baseline), baseline - 0.7 * size);
        match flows.last_mut() {
            Some(flow) if step > -0.9 * size && step < (0.5 * (bottom - top)).max(10.0 * size) => {
                (flow.top, flow.bottom) = (flow.top.min(top_edge), flow.bottom.max(baseline));
                (flow.start, flow.end) = (flow.start.min(start), flow.end.max(end));
            }
            before => {
                let first = before.map_or(0, |flow| std::mem::replace(&mut flow.pieces.end, index).min(index));
                flows.push(Flow { pieces: first..pieces.len(), top: top_edge, bottom: baseline, start, end, band: 0 });
            }
        }
    }
    flows.sort_by(|a, b| a.top.total_cmp(&b.top));
    let (mut band, mut band_bottom) = (0, f32::MIN);
    for flow in &mut flows {
        band += usize::from(flow.top > band_bottom);
        (flow.band, band_bottom) = (band, band_bottom.max(flow.bottom));
    }
    flows.sort_by_key(|flow| (flow.band, flow.pieces.start));
    let reads_from_left = pieces.iter().all(|piece| piece.is_right_to_left != Some(true));
    for band in flows.chunk_by_mut(|a, b| a.band == b.band).filter(|_| reads_from_left) {
        if let [first, second] = band
            && second.end < first.start
            && second.top < first.top.midpoint(first.bottom)
        {
            std::mem::swap(first, second);
        }
    }
    if !flows.is_sorted_by_key(|flow| flow.pieces.start) {
        *pieces = flows.iter().flat_map(|flow| pieces[flow.pieces.clone()].iter().cloned()).collect();
    }
    let mut rest = &mut pieces[..];
    for band in flows.chunk_by(|a, b| a.band == b.band).filter(|_| reads_from_left) {
        let (own, after) = rest.split_at_mut(band.iter().map(|flow| flow.pieces.len()).sum());
        if is_grid(page, band, own) {
            sort_rows(own);
        }
        rest = after;
    }
}

/// Whether a band is a table of figures that is drawn column by column, or a form whose fields are drawn in no order.
fn is_grid(page: &Page, band: &[Flow], pieces: &[Piece]) -> bool {
    let first_span = |piece: &Piece| &page.spans[piece.spans.start];
    let is_plain = |piece: &Piece| {
        piece.place.direction == pieces[0].place.direction && page.tags[first_span(piece).tag].block == 0
    };
    if band.len() < 3 || !pieces.iter().all(is_plain) {
        return false;
    }
    let count = |test: &dyn Fn(&Piece) -> bool| pieces.iter().filter(|piece| test(piece)).count();
    let narrow = count(&|Piece { place, .. }| place.end - place.start < 1.5 * PROSE_WIDTH * place.size);
    let figures = count(&|piece| !page.text[first_span(piece).text.clone()].iter().any(|byte| *byte >= b'A'));
    let leftward = band.windows(2).filter(|pair| pair[1].start < pair[0].start).count();
    let is_scattered = band.len() >= 5 && 4 * leftward >= band.len() && pieces.len() <= 5 * band.len();
    let is_by_column = leftward == 0 && pieces.len() >= 3 * band.len() && 2 * figures > pieces.len();
    10 * narrow >= 8 * pieces.len() && (is_scattered || is_by_column)
}

fn sort_rows(pieces: &mut [Piece]) {
    pieces.sort_by(|a, b| a.place.baseline.total_cmp(&b.place.baseline));
    for row in pieces.chunk_by_mut(|a, b| b.place.baseline - a.place.baseline < 0.3 * a.place.size.min(b.place.size)) {
        row.sort_by(|a, b| a.place.start.total_cmp(&b.place.start));
    }
}

/// The direction of most of the text, by a majority vote.
fn main_direction(pieces: &[Piece]) -> Option<crate::geometry::Point> {
    let (mut leader, mut lead) = (pieces.first()?.place.direction, 0.0);
    for Piece { place, .. } in pieces {
        lead += (place.end - place.start) * if place.direction == leader { 1.0 } else { -1.0 };
        if lead < 0.0 {
            (leader, lead) = (place.direction, -lead);
        }
    }
    Some(leader)
}

/// Whether drawing steps from a line of one column to the line beside it.
fn is_crossing(from: &Place, to: &Place) -> bool {
    let is_wide = |place: &Place| place.end - place.start > PROSE_WIDTH * place.size;
    (to.start > from.end || to.end < from.start)
        && (to.baseline - from.baseline).abs() < 0.9 * from.size
        && from.direction == to.direction
        && is_wide(from)
        && is_wide(to)
}

/// If the gutter before the piece `at` separates columns of prose that are drawn row by row, puts the first column
/// before the second. Returns the number of pieces examined.
fn separate_columns(page: &Page, pieces: &mut [Piece], at: usize) -> usize {
    let (from, to) = (pieces[at - 1].place, pieces[at].place);
    let gutter = from.start.max(to.start) - 0.5 * to.size;
    let is_beside = |piece: &&Piece| {
        let place = &piece.place;
        place.direction == to.direction && (place.end < gutter || place.start > gutter - 2.5 * to.size)
    };
    // The region ends at text that runs across the gutter, such as a heading.
    let start = at - pieces[..at].iter().rev().take_while(is_beside).count();
    let end = at + pieces[at..].iter().take_while(is_beside).count();
    let region = &mut pieces[start..end];
    let reads_from_right =
        2 * region.iter().filter(|piece| piece.is_right_to_left == Some(true)).count() > region.len();
    let is_second = |piece: &Piece| (piece.place.end >= gutter) != reads_from_right;
    let crossings = region.windows(2).filter(|pair| !is_second(&pair[0]) && is_second(&pair[1])).count();
    let is_prose_on = |side: bool| is_prose(page, region.iter().filter(|piece| is_second(piece) == side));
    if crossings >= 3 && is_prose_on(false) && is_prose_on(true) {
        region.sort_by_key(is_second);
    }
    region.len()
}

/// Lines of prose mostly fill their column, and many start in the middle of a sentence. Cells do neither.
fn is_prose<'a>(page: &Page, column: impl Iterator<Item = &'a Piece> + Clone) -> bool {
    let width = |piece: &Piece| piece.place.end - piece.place.start;
    let widest = column.clone().map(width).fold(0.0, f32::max);
    let (mut count, mut full, mut continuing) = (0, 0, 0);
    for piece in column {
        let span = &page.spans[piece.spans.start];
        if page.tags[span.tag].cell.is_some() {
            return false;
        }
        let first = page.text[span.text.clone()].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        count += 1;
        full += usize::from(width(piece) > (0.7 * widest).max(PROSE_WIDTH * piece.place.size));
        continuing += usize::from(first.is_some_and(|first| first.is_alphabetic() && !first.is_uppercase()));
    }
    10 * full >= 6 * count && 10 * continuing >= 3 * count
}
