//! From stacking order to reading order.
//!
//! Authors mostly add shapes in the order they mean them to be read, so the stored order stands unless the layout
//! clearly contradicts it.

use sieva_drawing::Span;

/// More shapes than this in one group keep their stored order.
const MAX_ORDERED: usize = 300;

/// Where a shape lies: its start and end, across and down.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounds(pub(super) [[i64; 2]; 2]);

impl Bounds {
    pub(super) fn area(self) -> f64 {
        self.0.iter().map(|[start, end]| (end - start) as f64).product()
    }

    /// Whether it is above `other` in the same column, or to its left in the same row.
    fn precedes(self, other: Self) -> bool {
        let overlaps = |axis: usize| {
            let ([start, end], [other_start, other_end]) = (self.0[axis], other.0[axis]);
            2 * (end.min(other_end) - start.max(other_start)) > (end - start).min(other_end - other_start)
        };
        let ends_before = |axis: usize| self.0[axis][1] <= other.0[axis][0];
        (ends_before(1) && overlaps(0)) || (ends_before(0) && overlaps(1))
    }
}

/// Which shapes come first, wherever they lie.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Title,
    #[default]
    Content,
    Footer,
}

/// The held output of a shape or a group.
#[derive(Default)]
pub(super) struct Block {
    pub(super) rank: Rank,
    pub(super) bounds: Option<Bounds>,
    pub(super) spans: Vec<Span>,
}

/// The spans of the blocks in reading order.
pub(super) fn arrange(mut blocks: Vec<Block>) -> Vec<Span> {
    blocks.sort_by_key(|block| block.rank);
    for next in 1..if blocks.len() <= MAX_ORDERED { blocks.len() } else { 0 } {
        let precedes = |one: &Block, other: &Block| {
            one.rank < other.rank
                || (one.rank == other.rank
                    && one.bounds.zip(other.bounds).is_some_and(|(one, other)| one.precedes(other)))
        };
        let (placed, block) = (&blocks[..next], &blocks[next]);
        let earliest = placed.iter().rposition(|other| precedes(other, block)).map_or(0, |at| at + 1);
        if let Some(at) = (earliest..next).find(|&at| precedes(block, &placed[at])) {
            blocks[at..=next].rotate_right(1);
        }
    }
    blocks.into_iter().flat_map(|block| block.spans).collect()
}
