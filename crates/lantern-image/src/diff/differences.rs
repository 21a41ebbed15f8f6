//! The pixels in which two pictures differ.
//!
//! The pictures are tallied in bands, once. Later questions look only into the bands that differ,
//! so a small blemish in a large picture costs little.

use lantern_core::{Pixel, Size};
use rayon::prelude::*;

use super::LargestDifference;
use crate::Scope;
use crate::channel::Channel;
use crate::metrics::{NON_FINITE_LEVELS, Tally, largest_difference};

/// Pixels in one task. It is fixed, so sums of floats do not depend on the number of threads.
const BAND: usize = 1 << 16;

pub(super) struct Differences<'a, C> {
    pictures: [&'a [[C; 4]]; 2],
    scope: &'a Scope,
    /// The levels past which a pixel is significant.
    max: f64,
    bands: Vec<Tally>,
}

/// A judged pixel that differs.
pub(super) struct Difference {
    pub(super) index: usize,
    /// In its worst channel.
    pub(super) levels: f64,
    pub(super) is_significant: bool,
}

impl<'a, C: Channel> Differences<'a, C> {
    pub(super) fn new(pictures: [&'a [[C; 4]]; 2], scope: &'a Scope, max: f64) -> Self {
        let bands = pictures[0].par_chunks(BAND).zip(pictures[1].par_chunks(BAND)).enumerate();
        let bands = bands.map(|(band, (a, b))| scope.tally(band * BAND, a, b, max)).collect();
        Self { pictures, scope, max, bands }
    }

    pub(super) fn tally(&self) -> Tally {
        self.bands.iter().fold(Tally::EMPTY, Tally::add)
    }

    /// In row order.
    pub(super) fn iter(&self) -> impl Iterator<Item = Difference> {
        let bands = (0..self.bands.len()).filter(|&band| self.bands[band].differing() > 0);
        bands.flat_map(|band| self.in_band(band))
    }

    /// The first of the pixels that differ most. A NaN or an infinity outranks an allowed number.
    pub(super) fn worst(&self, size: Size) -> Option<LargestDifference> {
        let rank = |tally: &Tally| (tally.significant > 0, tally.max);
        let ahead = |best: usize, next| {
            if rank(&self.bands[next]) > rank(&self.bands[best]) { next } else { best }
        };
        let band = (0..self.bands.len()).reduce(ahead)?;
        let rank = |found: &Difference| (found.is_significant, found.levels);
        let ahead = |best, next| if rank(&next) > rank(&best) { next } else { best };
        let Difference { index, levels, .. } = self.in_band(band).reduce(ahead)?;
        let Pixel { x, y } = size.pixel_at(index);
        Some(LargestDifference { x, y, by: levels })
    }

    /// The mean difference in alpha, over the judged pixels.
    pub(super) fn alpha_mae(&self) -> f64 {
        let in_alpha = |Difference { index, .. }| {
            let [right, actual] = self.pair(index);
            right[3].difference(actual[3]).unwrap_or(NON_FINITE_LEVELS)
        };
        self.iter().map(in_alpha).sum::<f64>() / self.tally().pixels() as f64
    }

    fn in_band(&self, band: usize) -> impl Iterator<Item = Difference> {
        (band * BAND..self.pictures[0].len().min((band + 1) * BAND)).filter_map(|index| {
            let [right, actual] = self.pair(index);
            let levels = if right == actual { 0.0 } else { largest_difference(&right, &actual) };
            (levels > 0.0).then(|| {
                let is_finite = right.iter().zip(actual).all(|(a, b)| a.difference(b).is_some());
                Difference { index, levels, is_significant: levels > self.max || !is_finite }
            })
        })
    }

    fn pair(&self, index: usize) -> [[C; 4]; 2] {
        let [right, actual] = self.pictures.map(|pixels| pixels[index]);
        [right, self.scope.excuse_pixel(index, right, actual)]
    }
}
