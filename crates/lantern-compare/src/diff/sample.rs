//! Tries faults on a few pixels, which rules out nearly all of them at no cost to speak of.

use rayon::prelude::*;

use crate::channel::Channel;
use crate::fault::{Layout, Observation, fit_gain};
use crate::image::Depth;
use crate::metrics::{NON_FINITE_LEVELS, Tally};
use crate::{GainOn, PictureFault};

/// About how many differing pixels a sample holds, and how many more from all over the picture.
const SAMPLE: usize = 1024;

/// Sums of errors that are closer than this are equal.
pub(super) const TIE: f64 = 1e-9;

/// Rows in one task when a fault is tried on the whole picture.
const BAND: usize = 16;

pub(super) struct Pictures<'a, C> {
    pub(super) right: &'a [[C; 4]],
    pub(super) actual: &'a [[C; 4]],
    pub(super) layout: Layout,
    /// The coarser of the two files' depths.
    pub(super) depth: Depth,
}

impl<C: Channel> Pictures<'_, C> {
    /// Measures the actual picture against the right one under `faults`.
    pub(super) fn tally(&self, faults: &[PictureFault]) -> Tally {
        let width = self.layout.width as usize;
        let recolorers = recolorers(faults);
        let bands = self.actual.par_chunks(BAND * width).enumerate();
        let tally_band = |faulty: &mut Vec<_>, (band, actual): (usize, &[[C; 4]])| {
            faulty.resize(actual.len(), [C::zeroed(); 4]);
            for (y, row) in (band * BAND..).zip(faulty.chunks_mut(width)) {
                self.layout.fill(faults, self.right, 0, y as u32, row);
                recolorers.iter().for_each(|recolor| recolor(row));
            }
            C::tally(faulty, actual, 0.0)
        };
        let tallies: Vec<_> = bands.map_init(Vec::new, tally_band).collect();
        tallies.iter().fold(Tally::EMPTY, Tally::add)
    }
}

fn recolorers<C: Channel>(faults: &[PictureFault]) -> Vec<impl Fn(&mut [[C; 4]]) + Sync> {
    faults.iter().filter(|fault| !fault.moves_pixels()).map(|&fault| C::recolorer(fault)).collect()
}

/// Some places in a pair of pictures. A fault must explain those that differ, and spare the rest.
pub(super) struct Sample<'a, C> {
    pictures: &'a Pictures<'a, C>,
    differing: Vec<usize>,
    anywhere: Vec<usize>,
}

impl<'a, C: Channel> Sample<'a, C> {
    pub(super) fn new(pictures: &'a Pictures<'a, C>, differing_pixels: u64) -> Self {
        let Pictures { right, actual, .. } = pictures;
        // An odd stride does not fall into step with the usual widths and patterns.
        let stride = (right.len() / SAMPLE) | 1;
        // The rarer differences are, the more are taken from each stretch that has any.
        let quota = (right.len() / differing_pixels.max(1) as usize).min(stride);
        let stretches = right.par_chunks(stride).zip(actual.par_chunks(stride)).enumerate();
        let differing: Vec<_> = stretches
            .flat_map_iter(|(stretch, (a, b))| {
                let [bytes_a, bytes_b] = [a, b].map(bytemuck::cast_slice::<_, u8>);
                let length = if bytes_a == bytes_b { 0 } else { a.len() };
                let places = (0..length).filter(|&at| a[at] != b[at]).take(quota);
                places.map(move |at| stretch * stride + at)
            })
            .collect();
        let anywhere = (stride / 2..right.len()).step_by(stride).collect();
        Self { pictures, differing: spread(&differing, SAMPLE), anywhere }
    }

    /// A smaller sample, with about `count` places of each kind.
    pub(super) fn thinned(&self, count: usize) -> Self {
        let (differing, anywhere) = (spread(&self.differing, count), spread(&self.anywhere, count));
        Self { pictures: self.pictures, differing, anywhere }
    }

    /// Each R, G and B value of the right picture under `faults`, with the actual value.
    fn values(&self, faults: &[PictureFault]) -> Vec<(C, C)> {
        let Pictures { right, actual, layout, .. } = *self.pictures;
        let places = || self.differing.iter().chain(&self.anywhere);
        let mut faulty = vec![[C::zeroed(); 4]; places().count()];
        for (pixel, &place) in faulty.chunks_mut(1).zip(places()) {
            let (x, y) = (place as u32 % layout.width, place as u32 / layout.width);
            layout.fill(faults, right, x, y, pixel);
        }
        recolorers(faults).iter().for_each(|recolor| recolor(&mut faulty));
        let pairs = faulty.into_iter().zip(places().map(|&place| actual[place]));
        pairs.flat_map(|(a, b)| a.into_iter().zip(b).take(3)).collect()
    }

    /// The sum of the differences that `faults` leave, in levels.
    pub(super) fn error(&self, faults: &[PictureFault]) -> f64 {
        let values = self.values(faults).into_iter();
        values.map(|(a, b)| a.difference(b).unwrap_or(NON_FINITE_LEVELS)).sum()
    }

    /// The gain that best follows `faults`, unless adding a constant would do as well. Over a
    /// narrow range of values the two cannot be told apart.
    pub(super) fn gain_after(&self, faults: &[PictureFault], on: GainOn) -> Option<PictureFault> {
        let depth = self.pictures.depth;
        let observe = |(right, actual): (C, C)| {
            let (right, actual) = (right.unit(), actual.unit());
            let clipped = actual == 1.0 && !depth.is_float();
            let seen = Observation { right, actual, step: depth.step(actual), clipped, count: 1 };
            (right.is_finite() && actual.is_finite()).then_some(seen)
        };
        let mut observations: Vec<_> =
            self.values(faults).into_iter().filter_map(observe).collect();
        let gain = fit_gain(&observations, on)?;

        observations.retain(|seen| !seen.clipped);
        let gain_errors =
            observations.iter().map(|seen| (gain.tone(seen.right) - seen.actual).abs());
        let offsets = observations.iter().map(|seen| seen.actual - seen.right).collect();
        (gain_errors.sum::<f64>() + TIE < deviation(offsets)).then_some(gain)
    }

    /// The sum of the differences left, in levels, when the best constant is added after `faults`.
    pub(super) fn offset_error(&self, faults: &[PictureFault]) -> f64 {
        let offsets = self.values(faults).into_iter().map(|(right, actual)| {
            let levels = right.difference(actual).unwrap_or(NON_FINITE_LEVELS);
            if actual.unit() < right.unit() { -levels } else { levels }
        });
        deviation(offsets.collect())
    }
}

/// The sum of the distances to the median.
fn deviation(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.iter().map(|value| (value - values[values.len() / 2]).abs()).sum()
}

fn spread(places: &[usize], count: usize) -> Vec<usize> {
    places.iter().copied().step_by((places.len() / count) | 1).collect()
}
