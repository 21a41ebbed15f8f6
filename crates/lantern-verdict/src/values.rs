//! The gate of a subject whose values are plain numbers.

use lantern_sampling::Interval;
use rayon::prelude::*;

use crate::{Bound, Bounded, Margin, Range};

/// A reference's bounds, and what the user allows on top of them.
#[derive(Clone, Copy)]
pub struct ValueGate<B> {
    /// The reference.
    pub bounds: B,
    /// The user's allowance.
    pub margin: Margin,
}

impl<B: Bounded> ValueGate<B> {
    /// The bound at `index`, with the margin.
    pub fn bound(&self, index: usize) -> Bound {
        self.bounds.bound(index).widened(self.margin)
    }

    /// Whether the value at `index` may be `value`.
    pub fn allows(&self, index: usize, value: f64) -> bool {
        self.ranges(index).any(|range| range.distance(value) == 0.0)
    }

    /// Whether some value at `index` lies within `other` too.
    #[inline]
    pub fn overlaps(&self, index: usize, other: Bound) -> bool {
        self.ranges(index).any(|range| range.overlaps(other))
    }

    /// Whether some value at `index` is allowed by `other` too.
    pub fn meets(&self, index: usize, other: &impl Bounded) -> bool {
        self.ranges(index).any(|our| pieces(other, index).any(|their| our.overlaps(their)))
    }

    /// The indices of the values that are not allowed, rising. There is one value for each bound.
    pub fn outside(&self, actual: &[f64]) -> Vec<usize> {
        self.indices().filter(|&index| !self.allows(index, actual[index])).collect()
    }

    /// Whether there is any. It stops at the first.
    pub fn rejects(&self, actual: &[f64]) -> bool {
        self.indices().any(|index| !self.allows(index, actual[index]))
    }

    /// Every index, for work in parallel.
    pub fn indices(&self) -> impl IndexedParallelIterator<Item = usize> + use<B> {
        (0..self.bounds.count()).into_par_iter().with_min_len(4096)
    }

    fn ranges(&self, index: usize) -> impl Iterator<Item = Bound> {
        pieces(&self.bounds, index).map(|piece| piece.widened(self.margin))
    }
}

/// The parts of one bound, or else the whole of it.
fn pieces(bounds: &impl Bounded, index: usize) -> impl Iterator<Item = Bound> {
    let (whole, pieces) = (bounds.bound(index), bounds.pieces(index));
    let piece = move |&Interval { low, high }: &Interval| Bound { low, high, ..whole };
    pieces.iter().map(piece).chain(pieces.is_empty().then_some(whole))
}
