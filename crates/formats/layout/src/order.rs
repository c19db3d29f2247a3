//! Reading order: from the structure where that is sound, and otherwise by cutting the page along its white space.
//!
//! Drawing order only settles what geometry leaves open, such as whether a grid of boxes is read across or down.

use std::ops::Range;

use crate::geometry::Rect;

/// Cuts nest no deeper than this.
const MAX_DEPTH: usize = 24;
/// In points: boxes may overlap this much and still be parted.
const SLACK: f32 = 1.5;

/// A paragraph or a table, as ordering sees it.
#[derive(Clone)]
pub(crate) struct Placed {
    pub index: usize,
    pub rect: Rect,
    /// When its first and its last line were drawn.
    pub first_drawn: usize,
    pub last_drawn: usize,
    /// Its place in the structure, if it has one.
    pub rank: Option<u128>,
    /// The bytes of its text.
    pub length: usize,
}

/// Sorts `items` into the order that they are read in. `thread` has the boxes of an article, in its order.
pub(crate) fn sort(items: &mut [Placed], thread: &[Rect], is_right_to_left: bool) {
    cut(items, is_right_to_left, 0);
    if is_structure_sound(items) {
        sort_keeping_followers(items, |item| item.rank);
    } else if !thread.is_empty() {
        sort_keeping_followers(items, |item| thread.iter().position(|bead| bead.contains(item.rect.centre())));
    }
}

/// Sorts by a key. An item that has none stays after the one before it.
fn sort_keeping_followers<K: Ord + Copy>(items: &mut [Placed], key: impl Fn(&Placed) -> Option<K>) {
    let mut last = None;
    let mut keyed: Vec<_> = items
        .iter()
        .map(|item| {
            last = key(item).or(last);
            (last, item.clone())
        })
        .collect();
    keyed.sort_by_key(|(key, _)| *key);
    for (slot, (_, item)) in items.iter_mut().zip(keyed) {
        *slot = item;
    }
}

/// Whether the structure covers most of the text, and seldom leads straight up a column.
fn is_structure_sound(items: &[Placed]) -> bool {
    let mut ranked: Vec<_> = items.iter().filter(|item| item.rank.is_some()).collect();
    let (covered, all) =
        (ranked.iter().map(|item| item.length).sum::<usize>(), items.iter().map(|item| item.length).sum::<usize>());
    ranked.sort_by_key(|item| item.rank);
    let goes_up = |pair: &&[&Placed]| {
        pair[1].rect.bottom < pair[0].rect.top
            && pair[0].rect.overlap_across(pair[1].rect) > 0.5 * pair[0].rect.width().min(pair[1].rect.width())
    };
    10 * covered >= 8 * all && 20 * ranked.windows(2).filter(goes_up).count() < ranked.len()
}

fn cut(items: &mut [Placed], is_right_to_left: bool, depth: usize) {
    if items.len() < 2 {
        return;
    }
    if depth < MAX_DEPTH {
        items.sort_by(|a, b| a.rect.top.total_cmp(&b.rect.top));
        let bands = join_bands(items, &parts(items, |rect| (rect.top, rect.bottom)));
        if bands.len() > 1 {
            for band in bands {
                cut(&mut items[band], is_right_to_left, depth + 1);
            }
            return;
        }
        let across = |rect: Rect| if is_right_to_left { (-rect.right, -rect.left) } else { (rect.left, rect.right) };
        items.sort_by(|a, b| across(a.rect).0.total_cmp(&across(b.rect).0));
        let columns = parts(items, across);
        if columns.len() > 1 {
            for column in columns {
                cut(&mut items[column], is_right_to_left, depth + 1);
            }
            return;
        }
    }
    items.sort_by_key(|item| item.first_drawn);
}

/// The runs of items, sorted by the start of their `extent`, that white space parts.
fn parts(items: &[Placed], extent: impl Fn(Rect) -> (f32, f32)) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut reach = f32::MIN;
    for (index, item) in items.iter().enumerate() {
        let (start, end) = extent(item.rect);
        match parts.last_mut() {
            Some(last) if start < reach - SLACK => last.end = index + 1,
            _ => parts.push(index..index + 1),
        }
        reach = reach.max(end);
    }
    parts
}

/// Items that stand side by side.
struct Band {
    items: Range<usize>,
    /// The stretches of the page's width that they fill.
    filled: Vec<(f32, f32)>,
    /// When the first and the last of them were begun.
    first_drawn: usize,
    last_drawn: usize,
}

/// Joins the bands that columns run through, where paragraphs of both columns happen to end at one height.
fn join_bands(items: &[Placed], bands: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut joined: Vec<Band> = Vec::new();
    for range in bands {
        let own = &items[range.clone()];
        let begun = own.iter().map(|item| item.first_drawn);
        let mut band = Band {
            items: range.clone(),
            filled: merged(own.iter().map(|item| (item.rect.left, item.rect.right)).collect()),
            first_drawn: begun.clone().min().unwrap_or(0),
            last_drawn: begun.max().unwrap_or(0),
        };
        while let Some(above) = joined.last() {
            let is_drawn_down = band.first_drawn < above.last_drawn || is_drawn_by_rows(&items[above.items.clone()]);
            if !is_drawn_down || above.filled.len().max(band.filled.len()) < 2 {
                break;
            }
            let filled = merged([&above.filled[..], &band.filled].concat());
            if filled.len() < 2 {
                break;
            }
            band = Band {
                items: above.items.start..band.items.end,
                filled,
                first_drawn: above.first_drawn.min(band.first_drawn),
                last_drawn: above.last_drawn.max(band.last_drawn),
            };
            joined.pop();
        }
        joined.push(band);
    }
    joined.into_iter().map(|band| band.items).collect()
}

/// Whether the lines of paragraphs that stand side by side were drawn in turn, so that drawing order says nothing.
fn is_drawn_by_rows(items: &[Placed]) -> bool {
    const LONG: usize = 100;
    matches!(items, [a, b, ..] if a.length.min(b.length) > LONG && a.first_drawn < b.last_drawn && b.first_drawn < a.last_drawn)
}

/// The stretches that remain when those that overlap are made one.
fn merged(mut stretches: Vec<(f32, f32)>) -> Vec<(f32, f32)> {
    stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
    stretches.dedup_by(|next, last| {
        let overlaps = next.0 < last.1 - SLACK;
        if overlaps {
            last.1 = last.1.max(next.1);
        }
        overlaps
    });
    stretches
}
