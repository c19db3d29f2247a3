//! The pieces that no table has taken, into lines, stacks of lines, and paragraphs.

mod stack;

use std::ops::Range;

use self::stack::Stack;
pub(crate) use self::stack::is_full;
use crate::pieces::{self, Piece, Text};
use crate::rules::Rules;
use crate::words;

/// How many pieces back the line above one is looked for.
const REACH: usize = 48;
/// Baselines of one paragraph are no further apart than this, even when double-spaced.
const WIDEST_STEP: f32 = 2.6;
/// Sizes that differ by less than this share are the same.
const SAME_SIZE: f32 = 0.08;
/// A line of a column of prose is at least this many ems wide, and has this many words. Most cells have less.
const PROSE_WIDTH: f32 = 11.0;
const PROSE_WORDS: usize = 4;

/// Lines that belong together.
#[derive(Clone)]
pub(crate) struct Paragraph {
    /// In the page's list of lines.
    pub lines: Range<usize>,
    /// The left and right edges of the column that it is set in.
    pub margins: (f32, f32),
}

pub(crate) fn is_same_size(a: f32, b: f32) -> bool {
    (a - b).abs() <= SAME_SIZE * a.max(b)
}

/// For each piece, the one right above it, if each is the other's only neighbour that way.
fn links(pieces: &[Piece]) -> Vec<Option<usize>> {
    let mut above: Vec<Option<usize>> = vec![None; pieces.len()];
    let mut below_count = vec![0u8; pieces.len()];
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| !piece.is_loose) {
        let (mut nearest, mut count) = (None::<usize>, 0);
        for earlier in (index.saturating_sub(REACH)..index).rev() {
            let other = &pieces[earlier];
            let step = piece.place.baseline - other.place.baseline;
            if other.is_loose || step < 0.5 * piece.size().min(other.size()) {
                continue;
            }
            let is_higher_row = nearest
                .is_some_and(|nearest| pieces[nearest].place.baseline - other.place.baseline > 0.5 * other.size());
            if is_higher_row || step > WIDEST_STEP * piece.size().max(other.size()) {
                break;
            }
            if piece.rect.overlap_across(other.rect) > 0.0 {
                (nearest, count) = (Some(earlier), count + 1);
            }
        }
        if let (Some(nearest), 1) = (nearest, count) {
            above[index] = Some(nearest);
            below_count[nearest] = below_count[nearest].saturating_add(1);
        }
    }
    for link in &mut above {
        link.take_if(|nearest| below_count[*nearest] > 1);
    }
    above
}

/// For each piece, whether it is a line of running text: one of several long ones that fill a column.
pub(crate) fn prose_lines(text: &Text, pieces: &[Piece]) -> Vec<bool> {
    /// Ragged lines of one column differ by no more than this share of their width.
    const RAGGED: f32 = 0.25;
    let above = links(pieces);
    let is_long = |piece: &Piece| {
        piece.width() >= PROSE_WIDTH
            && words::count(text.of_piece(piece)) >= PROSE_WORDS
            && !words::has_leader(text.of_piece(piece))
    };
    // For each piece, the first of its run; and for each first, how many lines it has and how many go on with a sentence.
    let mut first: Vec<usize> = (0..pieces.len()).collect();
    let mut counts = vec![(1usize, 0usize); pieces.len()];
    for (index, piece) in pieces.iter().enumerate() {
        let Some(before) = above[index] else { continue };
        let other = &pieces[before];
        let is_full = other.rect.right > piece.rect.right - RAGGED * piece.rect.width()
            && (other.rect.left - piece.rect.left).abs() < 4.0 * piece.size();
        if is_full && is_same_size(piece.size(), other.size()) && is_long(other) {
            let words = text.of_piece(piece);
            let goes_on = words.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase());
            if goes_on || is_long(piece) {
                first[index] = first[before];
                counts[first[index]].0 += 1;
                counts[first[index]].1 += usize::from(goes_on);
            }
        }
    }
    let mut is_prose: Vec<bool> =
        first.iter().map(|&first| counts[first].0 >= 3 && 10 * counts[first].1 >= 4 * (counts[first].0 - 1)).collect();
    // A label that wraps in the first column of a table has figures beside it.
    for (index, pair) in pieces.windows(3).enumerate() {
        let is_row = pair[0].place.is_level_with(&pair[1].place) && pair[0].place.is_level_with(&pair[2].place);
        if is_prose[index]
            && is_row
            && counts[first[index]].0 <= 4
            && pair[1..].iter().all(|piece| words::is_figure(text.of_piece(piece)))
        {
            is_prose[index] = false;
        }
    }
    is_prose
}

/// Joins the pieces of each row that are one line: words far apart in justified text, a label and its item, a name and
/// its value, a title and its page number.
fn lines(text: &mut Text, pieces: &[Piece]) -> Vec<Piece> {
    if pieces::rows(pieces).all(|row| row.len() == 1) {
        return pieces.to_vec();
    }
    let is_prose = prose_lines(text, pieces);
    let mut ranges: Vec<Range<usize>> = Vec::with_capacity(pieces.len());
    let mut start = 0;
    for row in pieces::rows(pieces) {
        for index in start..start + row.len() {
            match ranges.last_mut() {
                Some(last) if index > start && is_one_line(text, pieces, &is_prose, index) => last.end = index + 1,
                _ => ranges.push(index..index + 1),
            }
        }
        start += row.len();
    }
    ranges.into_iter().map(|range| text.join(&pieces[range])).collect()
}

/// Whether the piece at `index` goes on with the line of the one before it.
fn is_one_line(text: &Text, pieces: &[Piece], is_prose: &[bool], index: usize) -> bool {
    /// A label stands no further from its item than this.
    const LABEL_GAP: f32 = 4.5;
    let (left, right) = (&pieces[index - 1], &pieces[index]);
    if left.is_loose || right.is_loose || left.size().max(right.size()) > 2.0 * left.size().min(right.size()) {
        return false;
    }
    let (words, gap) = (text.of_piece(left), (right.rect.left - left.rect.right) / right.size());
    let is_label = words::label(words).is_some_and(|(_, length)| length == words.len())
        || (words.len() <= 8 && words::is_figure(words) && !is_prose[index - 1]);
    let is_drawn_next = left.drawn.abs_diff(right.drawn) <= 1;
    if is_label && gap < LABEL_GAP && (is_drawn_next || gap < 2.0 && !is_prose[index]) || text.tag(left).is_label {
        return true;
    }
    let (left_block, right_block) = (text.tag(left).block, text.tag(right).block);
    let is_parted =
        is_prose[index - 1] && (is_prose[index] || right.width() > 6.0) || is_prose[index] && left.width() > 6.0;
    if is_parted && (!is_drawn_next || has_gutter(pieces, index)) {
        return false;
    }
    let is_value =
        (words.ends_with(':') || text.of_piece(right).starts_with(": ")) && !is_prose[index - 1] && !is_prose[index];
    is_value
        || (is_drawn_next && (left_block == right_block || gap < 2.0 || right.width() < 4.0))
        || (left_block == right_block && left_block != 0 && !is_parted)
}

/// Whether the gap before the piece at `index` goes on through the rows above and below it.
fn has_gutter(pieces: &[Piece], index: usize) -> bool {
    let (left, right) = (&pieces[index - 1], &pieces[index]);
    let middle = right.rect.left - 0.4 * right.size();
    let near = &pieces[index.saturating_sub(8)..pieces.len().min(index + 8)];
    let is_near = |piece: &&Piece| {
        !piece.is_loose
            && (0.5 * left.size()..WIDEST_STEP * left.size())
                .contains(&(piece.place.baseline - left.place.baseline).abs())
    };
    let crossing =
        near.iter().filter(is_near).filter(|piece| piece.rect.left < middle && middle < piece.rect.right).count();
    let beside = near
        .iter()
        .filter(is_near)
        .filter(|piece| (piece.rect.left - right.rect.left).abs() < 2.0 * right.size())
        .count();
    beside > crossing
}

/// Gives the lines of a page, those of each paragraph together, and the paragraphs.
pub(crate) fn find(text: &mut Text, pieces: &[Piece], rules: &Rules) -> (Vec<Piece>, Vec<Paragraph>) {
    let mut lines = lines(text, pieces);
    join_drop_caps(text, &mut lines);
    let above = links(&lines);
    let mut below: Vec<Option<usize>> = vec![None; lines.len()];
    for (index, link) in above.iter().enumerate() {
        if let Some(before) = *link {
            below[before] = Some(index);
        }
    }
    let usual = usual_step(&lines, &above);
    let mut sorted = Vec::with_capacity(lines.len());
    let mut paragraphs = Vec::new();
    for top in (0..lines.len()).filter(|&index| above[index].is_none() && !lines[index].is_loose) {
        let start = sorted.len();
        sorted.extend(std::iter::successors(Some(top), |&index| below[index]).map(|index| lines[index].clone()));
        Stack { text, rules, lines: &sorted[start..], start, usual }.split(&mut paragraphs);
    }

    // Text in other directions, and hidden text, keeps the order that it was drawn in.
    let mut loose: Vec<_> = lines.into_iter().filter(|line| line.is_loose).collect();
    loose.sort_by_key(|line| line.drawn);
    let loose: Vec<_> = loose
        .chunk_by(|a, b| a.place.is_level_with(&b.place) && a.place.start < b.place.start)
        .map(|line| text.join(line))
        .collect();
    let follows = |a: &Piece, b: &Piece| {
        a.place.direction == b.place.direction
            && is_same_size(a.size(), b.size())
            && (0.5..1.6).contains(&((b.place.baseline - a.place.baseline) / b.size()))
    };
    for run in loose.chunk_by(follows) {
        let margins = (f32::MIN, run.iter().map(|line| line.place.end).fold(f32::MIN, f32::max));
        paragraphs.push(Paragraph { lines: sorted.len()..sorted.len() + run.len(), margins });
        sorted.extend_from_slice(run);
    }
    (sorted, paragraphs)
}

/// Puts each large initial before the first of the lines beside it.
fn join_drop_caps(text: &mut Text, lines: &mut Vec<Piece>) {
    /// How much larger than its line a drop cap is, at least.
    const LARGER: f32 = 1.9;
    let mut index = 0;
    while let Some(initial) = lines.get(index) {
        let is_letter = initial.text.len() <= 5
            && text.of_piece(initial).chars().filter(|next| next.is_alphabetic()).count() == 1
            && text.of_piece(initial).ends_with(char::is_uppercase);
        let is_beside = |line: &Piece| {
            !line.is_loose
                && initial.size() > LARGER * line.size()
                && initial.rect.overlap_down(line.rect) > 0.5 * line.size()
                && (-0.5 * line.size()..1.5 * line.size()).contains(&(line.rect.left - initial.rect.right))
        };
        let near = index.saturating_sub(REACH)..lines.len().min(index + REACH);
        let Some(first) = near.filter(|_| is_letter && !initial.is_loose).find(|&other| is_beside(&lines[other]))
        else {
            index += 1;
            continue;
        };
        let (initial, line) = (initial.clone(), lines[first].clone());
        for span in &mut text.spans[initial.spans.clone()] {
            span.place = crate::page::Place { start: span.place.start, end: line.place.start, ..line.place };
        }
        text.spans[line.spans.start].follows_space = false;
        // The lines beside it count as starting at the margin.
        let near = index.saturating_sub(REACH)..lines.len().min(index + REACH);
        for other in lines[near].iter_mut().filter(|other| {
            (other.rect.left - line.rect.left).abs() < line.size() && other.rect.overlap_down(initial.rect) > 0.0
        }) {
            other.rect.left = initial.rect.left;
        }
        lines[first] = text.join(&[initial, line]);
        lines.remove(index);
    }
}

/// The distance between the baselines of a paragraph that is commonest on the page, in ems.
fn usual_step(lines: &[Piece], above: &[Option<usize>]) -> f32 {
    const DEFAULT: f32 = 1.3;
    let pairs = lines.iter().zip(above).filter_map(|(line, above)| Some((&lines[(*above)?], line)));
    let mut steps: Vec<f32> = pairs
        .filter(|(a, b)| is_same_size(a.size(), b.size()))
        .map(|(a, b)| (b.place.baseline - a.place.baseline) / b.size())
        .collect();
    match steps.len() {
        0..3 => DEFAULT,
        count => *steps.select_nth_unstable_by(count / 3, f32::total_cmp).1,
    }
}
